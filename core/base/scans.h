/* Passes over a whole array of numbers, which every step makes. */
#pragma once

#include "base/cpu.h"
#include "base/vec3.h"

GZ_DECLARE_KERNEL(bool, gz_all_finite, (const double *numbers, size_t count));
/* The least and the greatest of each coordinate. */
GZ_DECLARE_KERNEL(void, gz_find_extremes,
                  (const double *points, size_t count, gz_vec3 *least, gz_vec3 *most));
/* Rounds to single precision, and tells whether that changed anything in `rounded`. */
GZ_DECLARE_KERNEL(bool, gz_round_numbers, (float *rounded, const double *numbers, size_t count));
