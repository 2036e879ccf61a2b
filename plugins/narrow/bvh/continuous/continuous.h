/* Keeps deforming triangles from passing through anything within a step. */
#pragma once

#include "collision/stages.h"

typedef struct continuous_pass continuous_pass;

/* Leaves `created` null if the scene has no deforming triangles. Free it even if this fails. */
graze_status continuous_create(gz_engine *engine, continuous_pass **created);
void continuous_free(continuous_pass *pass);
/* Notes where everything stands. */
void continuous_begin(continuous_pass *pass);
/* Corrects the positions and velocities that the step has led to. */
graze_status continuous_end(continuous_pass *pass);
