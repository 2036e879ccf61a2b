/* Ogden's material, with one term: W = mu / alpha^2 (J^(-alpha/3) sum(s^alpha) - 3) + k/2 (ln J)^2
 * in the principal stretches s. Its stiffness is diagonal in their axes (Ogden, "Non-linear elastic
 * deformations", 1984, section 6.1). */
#include "base/eigen.h"
#include "base/elementary.h"
#include "laws.h"

principal_response respond_as_ogden(const hyperelastic_law *law, gz_mat3 f) {
    const double mu = law->parameters.values[0], alpha = law->parameters.values[1],
                 bulk = law->parameters.values[2];
    const gz_eigen squares = gz_symmetric_eigen(gz_mat3_mul(gz_mat3_transpose(f), f));
    const double log_j = gz_log(gz_mat3_determinant(f));
    principal_response r = {.material = gz_mat3_transpose(squares.vectors)};
    double s[3], power[3], mean = 0;
    for (int i = 0; i < 3; i++) {
        s[i] = sqrt(gz_axis(squares.values, i));
        power[i] = isnan(log_j) ? log_j : gz_exp(alpha * (gz_log(s[i]) - log_j / 3));
        mean += power[i] / 3;
        r.spatial.row[i] = gz_scale(gz_mat3_apply(f, r.material.row[i]), 1 / s[i]);
    }
    for (int i = 0; i < 3; i++) {
        r.stress[i] = (mu / alpha * (power[i] - mean) + bulk * log_j) / s[i];
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            const double own = i == j ? power[i] : 0;
            r.stretching[i][j] =
                (mu * (own - (power[i] + power[j] - mean) / 3) + bulk) / (s[i] * s[j]) -
                (i == j ? r.stress[i] / s[i] : 0);
        }
    }
    /* Nearer than this, the quotient of differences loses more digits than its limit does. */
    const double equal = 1e-8;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            const double twist = (r.stress[i] + r.stress[j]) / (s[i] + s[j]);
            const double flip = fabs(s[i] - s[j]) > equal * s[i]
                                    ? (r.stress[i] - r.stress[j]) / (s[i] - s[j])
                                    : r.stretching[i][i] - r.stretching[i][j];
            r.shearing[i][j] = i == j ? 0 : (flip + twist) / 2;
            r.crossing[i][j] = i == j ? 0 : (flip - twist) / 2;
        }
    }
    return r;
}

gz_vec3 principal_force(const principal_response *r, gz_vec3 gradient) {
    const gz_vec3 along = gz_mul_each(gz_mat3_apply(r->material, gradient), gz_load3(r->stress));
    return gz_neg(gz_mat3_apply_transposed(r->spatial, along));
}

gz_mat3 principal_hessian(const principal_response *r, gz_vec3 first, gz_vec3 second) {
    double a[3], b[3], h[3][3] = {0};
    gz_store3(a, gz_mat3_apply(r->material, first));
    gz_store3(b, gz_mat3_apply(r->material, second));
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            h[i][j] += r->stretching[i][j] * a[i] * b[j] + r->crossing[i][j] * a[j] * b[i];
            h[i][i] += r->shearing[i][j] * a[j] * b[j];
        }
    }
    const gz_mat3 in_axes = {{gz_load3(h[0]), gz_load3(h[1]), gz_load3(h[2])}};
    return gz_mat3_mul(gz_mat3_transpose(r->spatial), gz_mat3_mul(in_axes, r->spatial));
}
