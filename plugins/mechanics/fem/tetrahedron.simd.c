/* The linear tetrahedron, in a frame that turns with it. */
#include "assembly.h"
#include "frames.h"

typedef struct tetrahedra {
    mat rest;         /* Its edges from corner 0, in its own frame. */
    mat gradients;    /* Of corners 1 to 3, in the world, times six times the volume. */
    lanes weight;     /* The shear modulus over 36 times the volume. */
    lanes handedness; /* The sign of its volume at rest. */
} tetrahedra;

static size_t shape_bytes(const elements *self) {
    return self->count / LANES * sizeof(tetrahedra);
}

static uint32_t prepare(elements *self, const double *rest) {
    tetrahedra *shape = self->shapes;
    uint32_t flat = GZ_NONE;
    for (size_t first = 0; first < self->count && flat == GZ_NONE; first += LANES, shape++) {
        const mat edges = tetrahedron_edges(self, first, rest);
        const lanes six_volumes = determinant(edges), size = norm_squared(edges);
        shape->rest = product(edges, transposed(frame_of_edges(self->method, edges)));
        shape->weight = load_lanes(self->shear + first) / (6 * magnitude(six_volumes));
        shape->handedness = pick(six_volumes < 0, splat(-1), splat(1));
        flat = first_flat(first, six_volumes * six_volumes, size * size * size);
    }
    return flat;
}

/* The methods that look at the deformation gradient, and not at the edges alone. */
static mat frame_of_gradient(corotation method, const tetrahedra *shape, const mat *edges) {
    const mat gradient = product(transposed(cofactors(shape->rest)), *edges);
    if (method == POLAR_OF_GRADIENT) {
        return polar_factor(&gradient);
    }
    const lanes volume = determinant(*edges) * shape->handedness;
    const lane_mask crushed = volume < 1e-6 * determinant(shape->rest);
    const mat usual = polar_factor(edges);
    if (!any(crushed)) {
        return usual;
    }
    const mat nearest = polar_factor(&gradient);
    const lane_mask mirrors = determinant(nearest) * shape->handedness < 0;
    return pick_mat(
        crushed, pick_mat(mirrors, mirrored_where_thinnest(&nearest, &gradient), nearest), usual);
}

/* Takes the lasting part out of six strains. Muller and Gross, "Interactive virtual materials". */
static void yield(const elements *self, size_t first, lanes *strain) {
    const plasticity *law = &self->plastic;
    lanes kept[6], elastic = {0}, lasting = {0};
    for (size_t i = 0; i < 6; i++) {
        kept[i] = load_lanes(law->strains + i * self->count + first);
        elastic += (strain[i] - kept[i]) * (strain[i] - kept[i]);
    }
    const lanes creep = pick(elastic > law->yield * law->yield, splat(law->creep), splat(0));
    for (size_t i = 0; i < 6; i++) {
        kept[i] += creep * (strain[i] - kept[i]);
        lasting += kept[i] * kept[i];
    }
    const lanes limit = pick(lasting > law->most * law->most, law->most / root(lasting), splat(1));
    for (size_t i = 0; i < 6; i++) {
        kept[i] *= limit;
        strain[i] -= kept[i];
        memcpy(law->strains + i * self->count + first, &kept[i], sizeof kept[i]);
    }
}

/* From the gradient of the displacement that would restore the rest shape. */
LANE_INLINE mat stress_of(const elements *self, size_t first, mat h, lanes weight) {
    lanes e[6] = {h.row[0].at[0],
                  h.row[1].at[1],
                  h.row[2].at[2],
                  h.row[0].at[1] + h.row[1].at[0],
                  h.row[1].at[2] + h.row[2].at[1],
                  h.row[0].at[2] + h.row[2].at[0]};
    if (self->plastic.strains) {
        yield(self, first, e);
    }
    const lanes pressure = load_lanes(self->ratio + first) * (e[0] + e[1] + e[2]);
    const lanes xy = weight * e[3], yz = weight * e[4], xz = weight * e[5];
    return (mat){{{{weight * (pressure + 2 * e[0]), xy, xz}},
                  {{xy, weight * (pressure + 2 * e[1]), yz}},
                  {{xz, yz, weight * (pressure + 2 * e[2])}}}};
}

static void add_forces(const elements *self, const slab *part, double *f) {
    tetrahedra *shape = (tetrahedra *)self->shapes + part->first / LANES;
    for (size_t first = part->first; first < part->end; first += LANES, shape++) {
        const mat edges = tetrahedron_edges(self, first, self->force.state->x);
        const mat frame = self->method >= SVD ? frame_of_gradient(self->method, shape, &edges)
                                              : frame_of_edges(self->method, edges);
        const mat local = product(edges, transposed(frame));
        const mat gradients = cofactors(self->gradients_follow_shape ? local : shape->rest);
        const mat h = product(transposed(sub_mat(shape->rest, local)), gradients);
        const mat pulls =
            product(product(gradients, stress_of(self, first, h, shape->weight)), frame);
        shape->gradients = product(gradients, frame);
        const vec forces[4] = {opposite_of_rows(pulls), pulls.row[0], pulls.row[1], pulls.row[2]};
        scatter_forces(self, first, 4, forces, f);
    }
}

static void add_stiffness(const elements *self, const slab *part, gz_mat3 *blocks, double factor) {
    const tetrahedra *shape = (const tetrahedra *)self->shapes + part->first / LANES;
    for (size_t first = part->first; first < part->end; first += LANES, shape++) {
        const vec *g = shape->gradients.row;
        const vec gradients[4] = {opposite_of_rows(shape->gradients), g[0], g[1], g[2]};
        const lanes ratio = load_lanes(self->ratio + first);
        lanes indices[4];
        pair_blocks staged[6], *next = staged;
        gather_indices(self, first, 4, indices);
        UNROLLED for (int i = 0; i < 3; i++) {
            const vec weighted = scale(gradients[i], shape->weight);
            UNROLLED for (int j = i + 1; j < 4; j++) {
                stage_blocks(next++, solid_coupling(weighted, gradients[j], ratio),
                             indices[i] > indices[j]);
            }
        }
        sum_staged(self, first, 6, staged);
    }
    flush_edges(self, part, blocks, factor);
}

const element_kernels *GZ_KERNEL(tetrahedron_kernels)(void) {
    static const element_kernels kernels = {shape_bytes, prepare, add_forces, add_stiffness};
    return &kernels;
}
