/* How masses, forces, mappings and solvers meet. */
#pragma once

#include "stages/engine.h"

/* Before any build: sets the engine's `mechanics`. */
graze_status gz_mechanics_create(gz_engine *engine);
/* After every build: forms the solver groups, moves every state (a RigidBody's too) into the
 * world's arrays, and applies the projections and mappings. */
graze_status gz_mechanics_compile(gz_engine *engine);
/* Brings mapped states up to date, after a caller or a checkpoint has changed the others. */
void gz_mechanics_update_mapped(gz_engine *engine);
void gz_mechanics_free(gz_engine *engine);
