/* One step of a world. Edits are committed between steps, by the scene. */
#pragma once

#include "collision/pass.h"
#include "step/stages.h"

/* Adds to the engine's `seconds`. A result that is not finite is reported, as GRAZE_DIVERGED. */
graze_status gz_step(gz_engine *engine, gz_collision_pass *pass);
/* A state with a number that is not finite, unmapped if there is one; or null. */
const gz_state *gz_diverged_state(const gz_engine *engine);
