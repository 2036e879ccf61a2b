/* The linear tetrahedron of a hyperelastic material, with its exact stiffness. */
#include "assembly.h"
#include "laws.h"

#include <string.h>

typedef struct tetrahedra {
    mat gradients; /* Of corners 1 to 3, at rest. */
    gz_lanes volume;
    mat deformation;                 /* As of the last force, */
    gz_lanes by[ENERGY_DERIVATIVES]; /* like these, which are times the volume. */
} tetrahedra;

/* A corner's gradient, that gradient deformed, and how the invariants change as the corner moves.
 */
typedef struct corner_rates {
    gz_lanes3 gradient, deformed, i1, i2, j;
} corner_rates;

static uint32_t prepare(elements *self, const double *rest) {
    tetrahedra *shape = self->shapes;
    uint32_t flat = GZ_NONE;
    for (size_t first = 0; first < self->count && flat == GZ_NONE; first += GZ_LANES, shape++) {
        const mat edges = tetrahedron_edges(self, first, rest);
        const gz_lanes six_volumes = determinant(edges), size = norm_squared(edges);
        shape->gradients = scale_mat(cofactors(edges), reciprocal(six_volumes));
        shape->volume = gz_load(self->shear + first) * gz_lanes_abs(six_volumes) / 6;
        flat = first_flat(first, six_volumes * six_volumes, size * size * size);
    }
    return flat;
}

static void find_rates(const tetrahedra *shape, corner_rates *corners) {
    const mat f = shape->deformation, adjugate = cofactors(f), left = product(f, transposed(f));
    for (int i = 0; i < 4; i++) {
        const gz_lanes3 gradient =
            i ? shape->gradients.row[i - 1] : opposite_of_rows(shape->gradients);
        const gz_lanes3 deformed = apply(f, gradient), twice = gz_add3(deformed, deformed);
        corners[i] = (corner_rates){gradient, deformed, twice,
                                    gz_sub3(gz_scale3(twice, trace(left)), apply(left, twice)),
                                    apply(adjugate, gradient)};
    }
}

static void apply_law(const hyperelastic_law *law, tetrahedra *shape) {
    const mat f = shape->deformation;
    const gz_lanes i1 = norm_squared(f), i2 = norm_squared(cofactors(f)), j = determinant(f);
    for (int lane = 0; lane < GZ_LANES; lane++) {
        double by[ENERGY_DERIVATIVES];
        differentiate_energy(law, i1[lane], i2[lane], j[lane], by);
        for (int i = 0; i < ENERGY_DERIVATIVES; i++) {
            shape->by[i][lane] = by[i] * shape->volume[lane];
        }
    }
}

GZ_INLINE gz_lanes3 combine(const corner_rates *corner, gz_lanes by_i1, gz_lanes by_i2,
                            gz_lanes by_j) {
    return gz_add3(gz_add3(gz_scale3(corner->i1, by_i1), gz_scale3(corner->i2, by_i2)),
                   gz_scale3(corner->j, by_j));
}

static gz_vec3 vector_in_lane(gz_lanes3 vectors, int lane) {
    return gz_v3(vectors.x[lane], vectors.y[lane], vectors.z[lane]);
}

static void put_in_lane(gz_lanes3 *vectors, int lane, gz_vec3 value) {
    vectors->x[lane] = value.x;
    vectors->y[lane] = value.y;
    vectors->z[lane] = value.z;
}

/* A lane at a time, as each has its own eigenvalue problem. Either output may be null. */
static void apply_principal_law(const hyperelastic_law *law, const tetrahedra *shape,
                                const corner_rates *corners, gz_lanes3 *forces, mat *hessians) {
    for (int lane = 0; lane < GZ_LANES; lane++) {
        const gz_lanes3 *f = shape->deformation.row;
        const principal_response response =
            respond_as_ogden(law, (gz_mat3){{vector_in_lane(f[0], lane), vector_in_lane(f[1], lane),
                                             vector_in_lane(f[2], lane)}});
        for (int i = 0, pair = 0; i < 4; i++) {
            const gz_vec3 own =
                gz_scale(vector_in_lane(corners[i].gradient, lane), shape->volume[lane]);
            if (forces) {
                put_in_lane(&forces[i], lane, principal_force(&response, own));
            }
            for (int j = i + 1; hessians && j < 4; j++, pair++) {
                const gz_mat3 block =
                    principal_hessian(&response, own, vector_in_lane(corners[j].gradient, lane));
                for (int k = 0; k < 3; k++) {
                    put_in_lane(&hessians[pair].row[k], lane, block.row[k]);
                }
            }
        }
    }
}

static bool is_principal(const elements *self) {
    return ((const hyperelastic_law *)self->law)->kind == OGDEN;
}

static void add_forces(const elements *self, const slab *part, double *f) {
    tetrahedra *shape = (tetrahedra *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        const mat edges = tetrahedron_edges(self, first, self->force.state->x);
        shape->deformation = product(transposed(edges), shape->gradients);
        corner_rates corners[4];
        gz_lanes3 forces[4] = {0};
        find_rates(shape, corners);
        if (is_principal(self)) {
            apply_principal_law(self->law, shape, corners, forces, NULL);
        } else {
            apply_law(self->law, shape);
            for (int i = 0; i < 4; i++) {
                forces[i] =
                    combine(&corners[i], -shape->by[BY_I1], -shape->by[BY_I2], -shape->by[BY_J]);
            }
        }
        scatter_forces(self, first, 4, forces, f);
    }
}

/* The second derivative of the energy by two corners. `left` is F F'. */
static mat hessian(const tetrahedra *shape, const mat *left, const corner_rates *a,
                   const corner_rates *b) {
    const gz_lanes *by = shape->by, zero = {0};
    const mat through_law =
        add_mat(add_mat(outer(a->i1, combine(b, by[BY_I1_I1], zero, by[BY_I1_J])),
                        outer(a->i2, gz_scale3(b->j, by[BY_I2_J]))),
                outer(a->j, combine(b, by[BY_I1_J], by[BY_I2_J], by[BY_J_J])));
    const gz_lanes along = gz_dot3(a->gradient, b->gradient), twice = 2 * by[BY_I2];
    const mat of_i2 = sub_mat(scale_mat(coupling(a->deformed, b->deformed, gz_splat(-2)), -twice),
                              scale_mat(*left, twice * along));
    const gz_lanes on_diagonal =
        2 * by[BY_I1] * along + twice * (trace(*left) * along - gz_dot3(a->deformed, b->deformed));
    const gz_lanes3 swept = apply(shape->deformation, gz_cross3(b->gradient, a->gradient));
    return add_mat(add_mat(through_law, of_i2),
                   add_mat(diagonal(on_diagonal), cross_matrix(gz_scale3(swept, by[BY_J]))));
}

static void add_stiffness(const elements *self, const slab *part, gz_mat3 *blocks, double factor) {
    const tetrahedra *shape = (const tetrahedra *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        const mat left = product(shape->deformation, transposed(shape->deformation));
        corner_rates corners[4];
        gz_lanes indices[4];
        pair_blocks staged[6], *next = staged;
        find_rates(shape, corners);
        gather_indices(self, first, 4, indices);
        mat principal[6];
        if (is_principal(self)) {
            apply_principal_law(self->law, shape, corners, NULL,
                                memset(principal, 0, sizeof principal));
        }
        for (int i = 0; i < 3; i++) {
            for (int j = i + 1; j < 4; j++, next++) {
                stage_blocks(next,
                             is_principal(self) ? principal[next - staged]
                                                : hessian(shape, &left, &corners[i], &corners[j]),
                             indices[i] > indices[j]);
            }
        }
        sum_staged(self, first, 6, staged);
    }
    flush_edges(self, part, blocks, factor);
}

const element_kernels *GZ_KERNEL(hyperelastic_kernels)(void) {
    static const element_kernels kernels = {.shape_bytes = sizeof(tetrahedra) / GZ_LANES,
                                            .prepare = prepare,
                                            .add_forces = add_forces,
                                            .add_stiffness = add_stiffness};
    return &kernels;
}
