/* The linear tetrahedron, in a frame that turns with it. */
#include "assembly.h"
#include "fans.h"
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
static mat frame_of_gradient(const elements *self, const tetrahedra *shape, const mat *edges) {
    const mat gradient = product(transposed(cofactors(shape->rest)), *edges);
    if (self->method == POLAR_OF_GRADIENT) {
        return polar_factor(&gradient);
    }
    const gz_lanes volume = determinant(*edges) * shape->handedness;
    const gz_mask crushed = volume < 1e-6 * determinant(shape->rest);
    const mat usual = polar_factor(edges);
    if (!gz_mask_bits(crushed)) {
        return usual;
    }
    __atomic_store_n(&((elements *)self)->crushed, true, __ATOMIC_RELAXED);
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
        const mat frame = self->method >= SVD ? frame_of_gradient(self, shape, &edges)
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

static graze_status plan_products(elements *self, gz_arena *arena) {
    const tetrahedra *shapes = self->shapes;
    double *weights = gz_alloc(self->count, sizeof *weights);
    GZ_NEED(weights);
    for (size_t first = 0; first < self->count; first += GZ_LANES) {
        gz_store(weights + first, shapes[first / GZ_LANES].weight);
    }
    const graze_status status = make_fans(self, weights, arena);
    gz_free(weights);
    self->multiplies = true;
    return status;
}

static void turn_blades(const elements *self, const slab *part, size_t first_blade,
                        size_t end_blade) {
    const tetrahedra *shape = (const tetrahedra *)self->shapes + part->first / GZ_LANES;
    const fans *all = self->fans;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        GZ_UNROLLED for (size_t i = 0; i < 4; i++) {
            gz_four each[GZ_LANES];
            gz_split_points(i ? shape->gradients.row[i - 1] : opposite_of_rows(shape->gradients),
                            each);
            GZ_UNROLLED for (size_t lane = 0; lane < GZ_LANES; lane++) {
                gz_store4(all->gradients[4 * (first + lane) + i], each[lane]);
            }
        }
    }
    for (size_t k = first_blade; k < end_blade; k++) {
        for (size_t i = 0; i < 3; i++) {
            for (size_t lane = 0; lane < WIDEST_LANES; lane += GZ_LANES) {
                const gz_lanes3 g = gz_gather_points((const double *)all->gradients, 4,
                                                     all->corners[k].of[i] + lane, 1);
                GZ_UNROLLED for (int axis = 0; axis < 3; axis++) {
                    gz_store(all->blades[k].gradients[i][axis] + lane, gz_axis3(g, axis));
                }
            }
        }
    }
}

GZ_INLINE mat blade_gradients(const fan_blade *blade, size_t lane) {
    mat g;
    GZ_UNROLLED for (int i = 0; i < 3; i++) {
        g.row[i] = (gz_lanes3){gz_load(blade->gradients[i][0] + lane),
                               gz_load(blade->gradients[i][1] + lane),
                               gz_load(blade->gradients[i][2] + lane)};
    }
    return g;
}

typedef struct symmetric {
    gz_lanes xx, yy, zz, xy, yz, xz;
} symmetric;

GZ_INLINE mat in_full(symmetric s) {
    return (mat){{{s.xx, s.xy, s.xz}, {s.xy, s.yy, s.yz}, {s.xz, s.yz, s.zz}}};
}

/* From how far a blade's three corners lag behind the axis's first end. */
GZ_INLINE symmetric blade_stress(const fan_blade *blade, size_t lane, double factor, mat lag) {
    const mat g = blade_gradients(blade, lane);
    const mat h = product(transposed(lag), g);
    const gz_lanes shear = gz_load(blade->shear + lane) * factor, twice = shear + shear;
    const gz_lanes pressure = gz_load(blade->bulk + lane) * factor * trace(h);
    const gz_lanes xy = shear * (h.row[0].y + h.row[1].x), yz = shear * (h.row[1].z + h.row[2].y);
    const gz_lanes xz = shear * (h.row[0].z + h.row[2].x);
    return (symmetric){pressure + twice * h.row[0].x,
                       pressure + twice * h.row[1].y,
                       pressure + twice * h.row[2].z,
                       xy,
                       yz,
                       xz};
}

enum {
    BLADES_IN_CACHE = 1024, /* More are fetched ahead. */
    BLADES_AHEAD = 6
};

/* A vector of fans, part of the way round. */
typedef struct fan_walk {
    gz_lanes3 origin, axis_lag, rim_lag;
    gz_lanes3 on_axis, on_rim, on_rims;
} fan_walk;

GZ_INLINE gz_lanes3 lag_of(const fan_walk *walk, const double *p, const uint32_t *points) {
    return gz_sub3(walk->origin, gz_gather_points(p, 1, points, 1));
}

GZ_INLINE void fetch_ahead(const fans *all, size_t at, size_t fetched) {
    if (at + BLADES_AHEAD < fetched) {
        GZ_UNROLLED for (size_t line = 0; line < sizeof(fan_blade); line += 64) {
            __builtin_prefetch((const char *)(all->blades + at + BLADES_AHEAD) + line);
        }
    }
}

#if GZ_LANES == 8
GZ_INLINE mat blade_forces(const fan_blade *blade, size_t lane, double factor, mat lag) {
    const mat g = blade_gradients(blade, lane);
    return product(g, in_full(blade_stress(blade, lane, factor, lag)));
}
#else
GZ_INLINE gz_lanes3 blade_force(const fan_blade *blade, size_t lane, int corner, mat stress) {
    return apply_transposed(stress, blade_gradients(blade, lane).row[corner]);
}

/* Sixteen registers cannot hold a walk and a blade, and spills lengthen the chain from point to
 * force. In three short loops, the processor overlaps blades. The sums keep the order of the single
 * loop. Returns the points where the fans end. */
GZ_INLINE const uint32_t *walk_in_passes(const fans *all, const fan_slice *slice, double factor,
                                         const double *p, fan_walk *walks, double *sums) {
    const size_t first = slice->first_blade, count = slice->end_blade - first;
    const fan_blade *blades = all->blades + first;
    uint32_t(*rims)[WIDEST_LANES] = all->rims + first;
    const uint32_t *rim = slice->first_rim;
    const size_t fetched = all->blade_count > BLADES_IN_CACHE ? all->blade_count : 0;
    gz_lanes3 lags[LONGEST_FAN + 1][GZ_VECTORS_TO_EIGHT];
    symmetric stresses[LONGEST_FAN][GZ_VECTORS_TO_EIGHT];
    GZ_EACH_PART(k) {
        lags[0][k] = walks[k].rim_lag;
    }
    for (size_t i = 0; i < count; i++) {
        GZ_EACH_PART(k) {
            lags[i + 1][k] = lag_of(&walks[k], p, rims[i] + k * GZ_LANES);
        }
    }
    for (size_t i = 0; i < count; i++) {
        fetch_ahead(all, first + i, fetched);
        GZ_EACH_PART(k) {
            stresses[i][k] = blade_stress(blades + i, k * GZ_LANES, factor,
                                          (mat){{walks[k].axis_lag, lags[i][k], lags[i + 1][k]}});
        }
    }
    for (size_t i = 0; i < count; rim = rims[i++]) {
        GZ_EACH_PART(k) {
            fan_walk *walk = &walks[k];
            const size_t lane = k * GZ_LANES;
            const mat stress = in_full(stresses[i][k]);
            /* Each force is found where it is used, so that fewer are held at once. */
            const gz_lanes3 done = gz_add3(walk->on_rim, blade_force(blades + i, lane, 1, stress));
            gz_add_to_fours(sums, rim + lane, done);
            walk->on_rims = gz_add3(walk->on_rims, done);
            walk->on_axis = gz_add3(walk->on_axis, blade_force(blades + i, lane, 0, stress));
            walk->on_rim = blade_force(blades + i, lane, 2, stress);
        }
    }
    return rim;
}
#endif

GZ_INLINE void multiply_slice(const fans *all, const fan_slice *slice, double factor,
                              const double *p, double *sums) {
    fan_walk walks[GZ_VECTORS_TO_EIGHT];
    GZ_EACH_PART(k) {
        fan_walk *walk = &walks[k];
        walk->origin = gz_gather_points(p, 1, slice->axis[0] + k * GZ_LANES, 1);
        walk->axis_lag = lag_of(walk, p, slice->axis[1] + k * GZ_LANES);
        walk->rim_lag = lag_of(walk, p, slice->first_rim + k * GZ_LANES);
        walk->on_axis = walk->on_rim = walk->on_rims = (gz_lanes3){0};
    }
#if GZ_LANES == 8
    const uint32_t *rim = slice->first_rim;
    const size_t fetched = all->blade_count > BLADES_IN_CACHE ? all->blade_count : 0;
    for (size_t at = slice->first_blade, end = slice->end_blade; at < end; rim = all->rims[at++]) {
        fetch_ahead(all, at, fetched);
        GZ_EACH_PART(k) {
            fan_walk *walk = &walks[k];
            const gz_lanes3 next = lag_of(walk, p, all->rims[at] + k * GZ_LANES);
            const mat pulls = blade_forces(all->blades + at, k * GZ_LANES, factor,
                                           (mat){{walk->axis_lag, walk->rim_lag, next}});
            const gz_lanes3 done = gz_add3(walk->on_rim, pulls.row[1]);
            gz_add_to_fours(sums, rim + k * GZ_LANES, done);
            walk->on_rims = gz_add3(walk->on_rims, done);
            walk->on_axis = gz_add3(walk->on_axis, pulls.row[0]);
            walk->on_rim = pulls.row[2];
            walk->rim_lag = next;
        }
    }
#else
    const uint32_t *rim = walk_in_passes(all, slice, factor, p, walks, sums);
#endif
    GZ_EACH_PART(k) {
        gz_add_to_fours(sums, rim + k * GZ_LANES, walks[k].on_rim);
    }
    GZ_EACH_PART(k) {
        gz_add_to_fours(sums, slice->axis[1] + k * GZ_LANES, walks[k].on_axis);
    }
    GZ_EACH_PART(k) {
        gz_add_to_fours(
            sums, slice->axis[0] + k * GZ_LANES,
            opposite_of_rows((mat){{walks[k].on_axis, walks[k].on_rim, walks[k].on_rims}}));
    }
}

static void multiply(const elements *self, const slab *part, double factor, const double *p,
                     double *sums) {
    const fans *all = self->fans;
    const uint32_t *first = all->first_slice + (part - self->slabs);
    if (all->stale && first[0] < first[1]) {
        turn_blades(self, part, all->slices[first[0]].first_blade,
                    all->slices[first[1] - 1].end_blade);
    }
    for (size_t i = first[0]; i < first[1]; i++) {
        multiply_slice(all, all->slices + i, factor, p, sums);
    }
}

const element_kernels *GZ_KERNEL(tetrahedron_kernels)(void) {
    static const element_kernels kernels = {sizeof(tetrahedra) / GZ_LANES,
                                            0,
                                            prepare,
                                            add_forces,
                                            add_stiffness,
                                            plan_products,
                                            multiply};
    return &kernels;
}
