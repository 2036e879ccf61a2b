/* How the volume of a body's shapes is spread. */
#pragma once

#include "graph/engine.h"

/* Integrals of 1, x and x x^T over a volume: mass properties at a density of one. */
typedef struct volume_moments {
    double volume;
    gz_vec3 center;
    gz_mat3 spread; /* About the centre. */
} volume_moments;

/* Of all the body's shapes, in its frame. Where two overlap, both count. */
graze_status measure_body(gz_engine *engine, const gz_state *state, volume_moments *total);
