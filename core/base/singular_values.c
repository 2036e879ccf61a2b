/* The one-sided Jacobi method (Hestenes, 1958): rotates pairs of rows until all are orthogonal. */
#include "base/singular_values.h"

#include <math.h>
#include <stdbool.h>

enum {
    MOST_SWEEPS = 60
};

double gz_dense_dot(const double *a, const double *b, size_t size) {
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

static void rotate(double *a, double *b, size_t size, double cosine, double sine) {
    for (size_t i = 0; i < size; i++) {
        const double first = a[i];
        a[i] = cosine * first - sine * b[i];
        b[i] = sine * first + cosine * b[i];
    }
}

/* Returns whether any two rows were not yet orthogonal. */
static bool sweep(double *rows, double *basis, size_t n) {
    bool changed = false;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = i + 1; j < n; j++) {
            double *a = rows + i * n, *b = rows + j * n;
            const double aa = gz_dense_dot(a, a, n), bb = gz_dense_dot(b, b, n),
                         ab = gz_dense_dot(a, b, n);
            if (!(ab * ab > 1e-28 * aa * bb)) {
                continue;
            }
            const double zeta = (bb - aa) / (2 * ab);
            const double tangent = copysign(1, zeta) / (fabs(zeta) + sqrt(1 + zeta * zeta));
            const double cosine = 1 / sqrt(1 + tangent * tangent);
            rotate(a, b, n, cosine, cosine * tangent);
            rotate(basis + i * n, basis + j * n, n, cosine, cosine * tangent);
            changed = true;
        }
    }
    return changed;
}

void gz_orthogonalise_rows(double *rows, double *basis, size_t size) {
    for (size_t i = 0; i < size * size; i++) {
        basis[i] = i % (size + 1) == 0;
    }
    for (int i = 0; i < MOST_SWEEPS && sweep(rows, basis, size); i++) {
    }
}
