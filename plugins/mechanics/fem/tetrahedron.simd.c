/* The linear tetrahedron, in a frame that turns with it. */
#include "assembly.h"
#include "frames.h"

typedef struct tetrahedra {
    mat rest;            /* Its edges from corner 0, in its own frame. */
    mat gradients;       /* Of corners 1 to 3, in the world, times six times the volume. */
    gz_lanes weight;     /* The shear modulus over 36 times the volume. */
    gz_lanes handedness; /* The sign of its volume at rest. */
} tetrahedra;

static uint32_t prepare(elements *self, const double *rest) {
    tetrahedra *shape = self->shapes;
    uint32_t flat = GZ_NONE;
    for (size_t first = 0; first < self->count && flat == GZ_NONE; first += GZ_LANES, shape++) {
        const mat edges = tetrahedron_edges(self, first, rest);
        const gz_lanes six_volumes = determinant(edges), size = norm_squared(edges);
        shape->rest = product(edges, transposed(frame_of_edges(self->method, edges)));
        shape->weight = gz_load(self->shear + first) / (6 * gz_lanes_abs(six_volumes));
        shape->handedness = gz_select(six_volumes < 0, gz_splat(-1), gz_splat(1));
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
    const gz_lanes volume = determinant(*edges) * shape->handedness;
    const gz_mask crushed = volume < 1e-6 * determinant(shape->rest);
    const mat usual = polar_factor(edges);
    if (!gz_mask_bits(crushed)) {
        return usual;
    }
    const mat nearest = polar_factor(&gradient);
    const gz_mask mirrors = determinant(nearest) * shape->handedness < 0;
    return select_mat(
        crushed, select_mat(mirrors, mirrored_where_thinnest(&nearest, &gradient), nearest), usual);
}

/* Takes the lasting part out of six strains. Muller and Gross, "Interactive virtual materials". */
static void yield(const elements *self, size_t first, gz_lanes *strain) {
    const plasticity *law = &self->plastic;
    gz_lanes kept[6], elastic = {0}, lasting = {0};
    for (size_t i = 0; i < 6; i++) {
        kept[i] = gz_load(law->strains + i * self->count + first);
        elastic += (strain[i] - kept[i]) * (strain[i] - kept[i]);
    }
    const gz_lanes creep =
        gz_select(elastic > law->yield * law->yield, gz_splat(law->creep), gz_splat(0));
    for (size_t i = 0; i < 6; i++) {
        kept[i] += creep * (strain[i] - kept[i]);
        lasting += kept[i] * kept[i];
    }
    const gz_lanes limit =
        gz_select(lasting > law->most * law->most, law->most / gz_lanes_sqrt(lasting), gz_splat(1));
    for (size_t i = 0; i < 6; i++) {
        kept[i] *= limit;
        strain[i] -= kept[i];
        gz_store(law->strains + i * self->count + first, kept[i]);
    }
}

/* From the gradient of the displacement that would restore the rest shape. */
GZ_INLINE mat stress_of(const elements *self, size_t first, mat h, gz_lanes weight) {
    gz_lanes e[6] = {h.row[0].x,
                     h.row[1].y,
                     h.row[2].z,
                     h.row[0].y + h.row[1].x,
                     h.row[1].z + h.row[2].y,
                     h.row[0].z + h.row[2].x};
    if (self->plastic.strains) {
        yield(self, first, e);
    }
    const gz_lanes pressure = gz_load(self->ratio + first) * (e[0] + e[1] + e[2]);
    const gz_lanes xy = weight * e[3], yz = weight * e[4], xz = weight * e[5];
    return (mat){{{weight * (pressure + 2 * e[0]), xy, xz},
                  {xy, weight * (pressure + 2 * e[1]), yz},
                  {xz, yz, weight * (pressure + 2 * e[2])}}};
}

static void add_forces(const elements *self, const slab *part, double *f) {
    tetrahedra *shape = (tetrahedra *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        const mat edges = tetrahedron_edges(self, first, self->force.state->x);
        const mat frame = self->method >= SVD ? frame_of_gradient(self->method, shape, &edges)
                                              : frame_of_edges(self->method, edges);
        const mat local = product(edges, transposed(frame));
        const mat gradients = cofactors(self->gradients_follow_shape ? local : shape->rest);
        const mat h = product(transposed(sub_mat(shape->rest, local)), gradients);
        const mat pulls =
            product(product(gradients, stress_of(self, first, h, shape->weight)), frame);
        shape->gradients = product(gradients, frame);
        const gz_lanes3 forces[4] = {opposite_of_rows(pulls), pulls.row[0], pulls.row[1],
                                     pulls.row[2]};
        scatter_forces(self, first, 4, forces, f);
    }
}

static void add_stiffness(const elements *self, const slab *part, gz_mat3 *blocks, double factor) {
    const tetrahedra *shape = (const tetrahedra *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        const gz_lanes3 *g = shape->gradients.row;
        const gz_lanes3 gradients[4] = {opposite_of_rows(shape->gradients), g[0], g[1], g[2]};
        const gz_lanes ratio = gz_load(self->ratio + first);
        gz_lanes indices[4];
        pair_blocks staged[6], *next = staged;
        gather_indices(self, first, 4, indices);
        GZ_UNROLLED for (int i = 0; i < 3; i++) {
            const gz_lanes3 weighted = gz_scale3(gradients[i], shape->weight);
            GZ_UNROLLED for (int j = i + 1; j < 4; j++) {
                stage_blocks(next++, solid_coupling(weighted, gradients[j], ratio),
                             indices[i] > indices[j]);
            }
        }
        sum_staged(self, first, 6, staged);
    }
    flush_edges(self, part, blocks, factor);
}

const element_kernels *GZ_KERNEL(tetrahedron_kernels)(void) {
    static const element_kernels kernels = {sizeof(tetrahedra) / GZ_LANES, 0, prepare, add_forces,
                                            add_stiffness};
    return &kernels;
}
