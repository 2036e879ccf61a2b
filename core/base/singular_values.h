/* The singular value decomposition of a small dense matrix. */
#pragma once

#include <stddef.h>

/* One-sided Jacobi (Hestenes 1958). `rows` holds a square matrix, and `basis` is as large.
 * Afterwards the rows of `basis` are orthonormal, and row i of `rows` is row i of `basis` times the
 * matrix. These are orthogonal, and their lengths are the singular values, in no order. */
void gz_orthogonalise_rows(double *rows, double *basis, size_t size);
double gz_dense_dot(const double *a, const double *b, size_t size);
