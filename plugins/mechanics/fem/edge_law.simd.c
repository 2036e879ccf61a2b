/* Triangles as coupled springs. Delingette, "Triangular springs for modeling nonlinear membranes",
 * 2008. Edge i lies opposite corner i, and runs from corner i + 1 to corner i + 2. */
#include "assembly.h"
#include "laws.h"

typedef struct triangles {
    gz_lanes3 rest[3];
    mat springs; /* From the edges' changes to their tensions. */
    gz_lanes area, weight;
    mat blocks[3]; /* For each edge: the energy's derivative by its start and its end. */
} triangles;

GZ_INLINE void edges_at(const elements *self, size_t first, const double *x, gz_lanes3 *edges) {
    gz_lanes3 from_first[2];
    gather_edges(x, self->corners + 3 * first, 3, 3, from_first);
    edges[0] = gz_sub3(from_first[1], from_first[0]);
    edges[1] = negated(from_first[1]);
    edges[2] = from_first[0];
}

static double lame_first(const edge_law *law) {
    return law->young * law->poisson / (1 - law->poisson * law->poisson);
}

static double twice_shear(const edge_law *law) {
    return law->young / (1 + law->poisson);
}

static void set_springs(const edge_law *law, triangles *shape) {
    const double lambda = lame_first(law), mu = twice_shear(law);
    const gz_lanes3 *e = shape->rest;
    const gz_lanes per_area = shape->weight * reciprocal(shape->area);
    gz_lanes cotangents[3];
    for (int i = 0; i < 3; i++) {
        cotangents[i] = -gz_dot3(e[(i + 1) % 3], e[(i + 2) % 3]) * reciprocal(2 * shape->area);
        shape->blocks[i] = sub_mat(
            scale_mat(
                add_mat(scale_mat(outer(e[(i + 2) % 3], e[(i + 1) % 3]), gz_splat(-lambda / 4)),
                        scale_mat(outer(e[(i + 1) % 3], e[(i + 2) % 3]), gz_splat(-mu / 8))),
                per_area),
            diagonal(shape->weight * cotangents[i] * (lambda + mu) / 2));
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            gz_lanes size = gz_splat(1);
            if (law->measure == LENGTHS) {
                size = 2 * gz_lanes_sqrt(gz_dot3(e[i], e[i]) * gz_dot3(e[j], e[j]));
            }
            AXIS(shape->springs.row[i], j) =
                (2 * cotangents[i] * cotangents[j] * (lambda + mu) + (i == j ? mu : -mu)) * size *
                per_area * (i == j || law->angular ? 1.0 / 16 : 0);
        }
    }
}

static uint32_t prepare(elements *self, const double *rest) {
    triangles *shape = self->shapes;
    uint32_t flat = GZ_NONE;
    for (size_t first = 0; first < self->count && flat == GZ_NONE; first += GZ_LANES, shape++) {
        edges_at(self, first, rest, shape->rest);
        const gz_lanes3 normal = gz_cross3(shape->rest[1], shape->rest[2]);
        const gz_lanes size =
            gz_dot3(shape->rest[1], shape->rest[1]) + gz_dot3(shape->rest[2], shape->rest[2]);
        shape->area = gz_lanes_sqrt(gz_dot3(normal, normal)) / 2;
        shape->weight = gz_load(self->shear + first);
        set_springs(self->law, shape);
        flat = first_flat(first, gz_dot3(normal, normal), size * size);
    }
    return flat;
}

static void pull_linearly(const triangles *shape, const gz_lanes3 *edges, gz_lanes3 *forces) {
    for (int i = 0; i < 3; i++) {
        const gz_lanes3 change = gz_sub3(edges[i], shape->rest[i]);
        forces[(i + 1) % 3] = gz_sub3(forces[(i + 1) % 3], apply(shape->blocks[i], change));
        forces[(i + 2) % 3] =
            gz_add3(forces[(i + 2) % 3], apply_transposed(shape->blocks[i], change));
    }
}

static void pull_springs(edge_measure measure, triangles *shape, const gz_lanes3 *edges,
                         gz_lanes3 *forces) {
    gz_lanes3 changes, along[3];
    gz_lanes inverses[3];
    for (int i = 0; i < 3; i++) {
        const gz_lanes now = gz_dot3(edges[i], edges[i]),
                       before = gz_dot3(shape->rest[i], shape->rest[i]);
        AXIS(changes, i) = now - before;
        inverses[i] = gz_splat(1);
        if (measure == LENGTHS) {
            AXIS(changes, i) = gz_lanes_sqrt(now) - gz_lanes_sqrt(before);
            inverses[i] = reciprocal(gz_lanes_sqrt(now));
        }
        along[i] = gz_scale3(edges[i], inverses[i]);
    }
    const gz_lanes3 tensions = apply(shape->springs, changes);
    const mat springs = scale_mat(shape->springs, gz_splat(measure == LENGTHS ? 1 : 2));
    for (int i = 0; i < 3; i++) {
        const int start = (i + 1) % 3, end = (i + 2) % 3;
        const gz_lanes3 pull = gz_scale3(along[i], AXIS(tensions, i));
        forces[start] = gz_add3(forces[start], pull);
        forces[end] = gz_sub3(forces[end], pull);
        /* Moving the end lengthens edge i and shortens edge `start`. */
        const gz_lanes3 on_own = gz_sub3(gz_scale3(along[i], AXIS(springs.row[i], i)),
                                         gz_scale3(along[start], AXIS(springs.row[i], start)));
        const gz_lanes3 on_other = gz_sub3(gz_scale3(along[i], AXIS(springs.row[end], i)),
                                           gz_scale3(along[start], AXIS(springs.row[end], start)));
        const gz_lanes turning = AXIS(tensions, i) * inverses[i];
        const gz_lanes3 lengthwise =
            measure == LENGTHS ? gz_sub3(on_own, gz_scale3(along[i], turning)) : on_own;
        shape->blocks[i] = sub_mat(
            sub_mat(outer(along[end], on_other), outer(along[i], lengthwise)), diagonal(turning));
    }
}

/* Its stiffness is blended towards an isotropic one as the area goes, which keeps it definite. */
static void resist_collapse(const edge_law *law, triangles *shape, const gz_lanes3 *edges,
                            gz_lanes3 *forces) {
    const gz_lanes3 across = gz_cross3(edges[1], edges[2]), normal = unit(across);
    const gz_lanes kept = gz_dot3(across, normal) / (2 * shape->area);
    const gz_lanes lost = gz_select(kept < 1, 1 - kept, gz_splat(0));
    const gz_lanes modulus = 3 * (lame_first(law) + twice_shear(law)) * shape->weight * lost * lost;
    gz_lanes3 growth[3];
    for (int i = 0; i < 3; i++) {
        growth[i] = gz_scale3(gz_cross3(normal, edges[i]), gz_splat(0.5));
        forces[i] = gz_add3(forces[i], gz_scale3(growth[i], modulus * lost));
    }
    for (int i = 0; i < 3; i++) {
        const gz_lanes3 a = gz_scale3(growth[(i + 1) % 3], 3 * modulus / shape->area),
                        b = growth[(i + 2) % 3];
        shape->blocks[i] = add_mat(shape->blocks[i], add_mat(outer(gz_scale3(a, kept), b),
                                                             diagonal(lost * gz_dot3(a, b))));
    }
}

static void add_forces(const elements *self, const slab *part, double *f) {
    const edge_law *law = self->law;
    triangles *shape = (triangles *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        gz_lanes3 edges[3], forces[3];
        memset(forces, 0, sizeof forces);
        edges_at(self, first, self->force.state->x, edges);
        if (law->measure == DISPLACEMENTS) {
            pull_linearly(shape, edges, forces);
        } else {
            pull_springs(law->measure, shape, edges, forces);
        }
        if (law->resists_collapse && law->angular) {
            resist_collapse(law, shape, edges, forces);
        }
        scatter_forces(self, first, 3, forces, f);
    }
}

static void add_stiffness(const elements *self, const slab *part, gz_mat3 *blocks, double factor) {
    const triangles *shape = (const triangles *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        gz_lanes indices[3];
        pair_blocks staged[3];
        gather_indices(self, first, 3, indices);
        stage_blocks(&staged[0], shape->blocks[2], indices[0] > indices[1]);
        stage_blocks(&staged[1], shape->blocks[1], indices[2] > indices[0]);
        stage_blocks(&staged[2], shape->blocks[0], indices[1] > indices[2]);
        sum_staged(self, first, 3, staged);
    }
    flush_edges(self, part, blocks, factor);
}

const element_kernels *GZ_KERNEL(edge_law_kernels)(void) {
    static const element_kernels kernels = {.shape_bytes = sizeof(triangles) / GZ_LANES,
                                            .prepare = prepare,
                                            .add_forces = add_forces,
                                            .add_stiffness = add_stiffness};
    return &kernels;
}
