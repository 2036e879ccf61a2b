/* Triangles as coupled springs. Delingette, "Triangular springs for modeling nonlinear membranes",
 * 2008. Edge i lies opposite corner i, and runs from corner i + 1 to corner i + 2. */
#include "assembly.h"
#include "laws.h"

typedef struct triangles {
    vec rest[3];
    mat springs; /* From the edges' changes to their tensions. */
    lanes area, weight;
    mat blocks[3]; /* For each edge: the energy's derivative by its start and its end. */
} triangles;

static size_t shape_bytes(const elements *self) {
    return self->count / LANES * sizeof(triangles);
}

LANE_INLINE void edges_at(const elements *self, size_t first, const double *x, vec *edges) {
    vec from_first[2];
    gather_edges(x, self->corners + 3 * first, 3, 3, from_first);
    edges[0] = sub(from_first[1], from_first[0]);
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
    const vec *e = shape->rest;
    const lanes per_area = shape->weight * reciprocal(shape->area);
    lanes cotangents[3];
    for (int i = 0; i < 3; i++) {
        cotangents[i] = -dot(e[(i + 1) % 3], e[(i + 2) % 3]) * reciprocal(2 * shape->area);
        shape->blocks[i] = sub_mat(
            scale_mat(add_mat(scale_mat(outer(e[(i + 2) % 3], e[(i + 1) % 3]), splat(-lambda / 4)),
                              scale_mat(outer(e[(i + 1) % 3], e[(i + 2) % 3]), splat(-mu / 8))),
                      per_area),
            diagonal(shape->weight * cotangents[i] * (lambda + mu) / 2));
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            lanes size = splat(1);
            if (law->measure == LENGTHS) {
                size = 2 * root(dot(e[i], e[i]) * dot(e[j], e[j]));
            }
            shape->springs.row[i].at[j] =
                (2 * cotangents[i] * cotangents[j] * (lambda + mu) + (i == j ? mu : -mu)) * size *
                per_area * (i == j || law->angular ? 1.0 / 16 : 0);
        }
    }
}

static uint32_t prepare(elements *self, const double *rest) {
    triangles *shape = self->shapes;
    uint32_t flat = GZ_NONE;
    for (size_t first = 0; first < self->count && flat == GZ_NONE; first += LANES, shape++) {
        edges_at(self, first, rest, shape->rest);
        const vec normal = cross(shape->rest[1], shape->rest[2]);
        const lanes size =
            dot(shape->rest[1], shape->rest[1]) + dot(shape->rest[2], shape->rest[2]);
        shape->area = root(dot(normal, normal)) / 2;
        shape->weight = load_lanes(self->shear + first);
        set_springs(self->law, shape);
        flat = first_flat(first, dot(normal, normal), size * size);
    }
    return flat;
}

static void pull_linearly(const triangles *shape, const vec *edges, vec *forces) {
    for (int i = 0; i < 3; i++) {
        const vec change = sub(edges[i], shape->rest[i]);
        forces[(i + 1) % 3] = sub(forces[(i + 1) % 3], apply(shape->blocks[i], change));
        forces[(i + 2) % 3] = add(forces[(i + 2) % 3], apply_transposed(shape->blocks[i], change));
    }
}

static void pull_springs(edge_measure measure, triangles *shape, const vec *edges, vec *forces) {
    vec changes, along[3];
    lanes inverses[3];
    for (int i = 0; i < 3; i++) {
        const lanes now = dot(edges[i], edges[i]), before = dot(shape->rest[i], shape->rest[i]);
        changes.at[i] = now - before;
        inverses[i] = splat(1);
        if (measure == LENGTHS) {
            changes.at[i] = root(now) - root(before);
            inverses[i] = reciprocal(root(now));
        }
        along[i] = scale(edges[i], inverses[i]);
    }
    const vec tensions = apply(shape->springs, changes);
    const mat springs = scale_mat(shape->springs, splat(measure == LENGTHS ? 1 : 2));
    for (int i = 0; i < 3; i++) {
        const int start = (i + 1) % 3, end = (i + 2) % 3;
        const vec pull = scale(along[i], tensions.at[i]);
        forces[start] = add(forces[start], pull);
        forces[end] = sub(forces[end], pull);
        /* Moving the end lengthens edge i and shortens edge `start`. */
        const vec on_own = sub(scale(along[i], springs.row[i].at[i]),
                               scale(along[start], springs.row[i].at[start]));
        const vec on_other = sub(scale(along[i], springs.row[end].at[i]),
                                 scale(along[start], springs.row[end].at[start]));
        const lanes turning = tensions.at[i] * inverses[i];
        const vec lengthwise = measure == LENGTHS ? sub(on_own, scale(along[i], turning)) : on_own;
        shape->blocks[i] = sub_mat(
            sub_mat(outer(along[end], on_other), outer(along[i], lengthwise)), diagonal(turning));
    }
}

/* Its stiffness is blended towards an isotropic one as the area goes, which keeps it definite. */
static void resist_collapse(const edge_law *law, triangles *shape, const vec *edges, vec *forces) {
    const vec across = cross(edges[1], edges[2]), normal = unit(across);
    const lanes kept = dot(across, normal) / (2 * shape->area);
    const lanes lost = pick(kept < 1, 1 - kept, splat(0));
    const lanes modulus = 3 * (lame_first(law) + twice_shear(law)) * shape->weight * lost * lost;
    vec growth[3];
    for (int i = 0; i < 3; i++) {
        growth[i] = scale(cross(normal, edges[i]), splat(0.5));
        forces[i] = add(forces[i], scale(growth[i], modulus * lost));
    }
    for (int i = 0; i < 3; i++) {
        const vec a = scale(growth[(i + 1) % 3], 3 * modulus / shape->area),
                  b = growth[(i + 2) % 3];
        shape->blocks[i] = add_mat(shape->blocks[i],
                                   add_mat(outer(scale(a, kept), b), diagonal(lost * dot(a, b))));
    }
}

static void add_forces(const elements *self, const slab *part, double *f) {
    const edge_law *law = self->law;
    triangles *shape = (triangles *)self->shapes + part->first / LANES;
    for (size_t first = part->first; first < part->end; first += LANES, shape++) {
        vec edges[3], forces[3];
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
    const triangles *shape = (const triangles *)self->shapes + part->first / LANES;
    for (size_t first = part->first; first < part->end; first += LANES, shape++) {
        lanes indices[3];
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
    static const element_kernels kernels = {shape_bytes, prepare, add_forces, add_stiffness};
    return &kernels;
}
