/* Jacobi's cyclic rotations, which keep small eigenvalues accurate beside large ones. */
#include "base/eigen.h"

#include <stdbool.h>

/* The rotation in the plane of axes p and q that clears their off-diagonal entry. */
static gz_mat3 clearing(int p, int q, double pp, double qq, double pq) {
    const double ratio = (qq - pp) / (2 * pq);
    const double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
    double turn[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    turn[p][p] = turn[q][q] = 1 / sqrt(tangent * tangent + 1);
    turn[p][q] = tangent * turn[p][p];
    turn[q][p] = -turn[p][q];
    return (gz_mat3){{gz_load3(turn[0]), gz_load3(turn[1]), gz_load3(turn[2])}};
}

gz_eigen gz_symmetric_eigen(gz_mat3 matrix) {
    gz_mat3 vectors = GZ_MAT3_IDENTITY;
    for (int step = 0, settled = 0; step < 48 && settled < 3; step++) {
        const int p = step % 3, q = (step + 1) % 3;
        const double pp = gz_axis(matrix.row[p], p), qq = gz_axis(matrix.row[q], q);
        const double pq = gz_axis(matrix.row[p], q);
        const bool clear = fabs(pq) <= 1e-15 * sqrt(fabs(pp)) * sqrt(fabs(qq));
        settled = clear ? settled + 1 : 0;
        if (!clear) {
            const gz_mat3 turn = clearing(p, q, pp, qq, pq);
            matrix = gz_mat3_mul(gz_mat3_transpose(turn), gz_mat3_mul(matrix, turn));
            vectors = gz_mat3_mul(vectors, turn);
        }
    }
    return (gz_eigen){{matrix.row[0].x, matrix.row[1].y, matrix.row[2].z}, vectors};
}
