/* The principal axes of a symmetric 3x3 matrix. */
#pragma once

#include "base/vec3.h"

typedef struct gz_eigen {
    gz_vec3 values;  /* In no order. A diagonal matrix keeps its axes. */
    gz_mat3 vectors; /* A rotation, whose columns go with the values. */
} gz_eigen;

gz_eigen gz_symmetric_eigen(gz_mat3 matrix);
