/* Nearest points by SOFA's rules: its margins decide which contacts a scene gets. */
#include "nearest.h"
#include "base/lanes.h"

#include <float.h>

/* How far from its border a point must be to count as inside an element. */
#define INSIDE 1e-6

enum {
    RUN_SIZE = 64 /* Probes whose hits fit in one word. */
};

typedef struct nearest {
    gz_lanes3 on_first, on_second;
    gz_mask valid;
} nearest;

/* a + b * s */
GZ_INLINE gz_lanes3 plus_scaled(gz_lanes3 a, gz_lanes3 b, gz_lanes s) {
    return (gz_lanes3){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}

/* Two numbers from every other point, starting at the first, side by side. */
GZ_INLINE gz_lanes side_by_side(const double *const *points, int axis) {
#if GRAZE_SIMD_LEVEL == 2
    const __m256d low = _mm256_loadu2_m128d(points[2] + axis, points[0] + axis);
    const __m256d high = _mm256_loadu2_m128d(points[6] + axis, points[4] + axis);
    return _mm512_insertf64x4(_mm512_castpd256_pd512(low), high, 1);
#elif GRAZE_SIMD_LEVEL == 1
    return _mm256_loadu2_m128d(points[2] + axis, points[0] + axis);
#else
    return (gz_lanes){points[0][axis], points[0][axis + 1]};
#endif
}

/* Indices that interleave the first, or the second, of each two numbers of two vectors. */
#define FIRST_OF_TWO(lane) ((lane) / 2 * 2 + (lane) % 2 * GZ_LANES)
#define SECOND_OF_TWO(lane) (FIRST_OF_TWO(lane) + 1)

/* One vertex of each lane's probe, in the world. */
GZ_INLINE gz_lanes3 gather(const point_source *source, const probe *probes, int which) {
#define POINT_OF(lane) (source->x + source->stride * probes[lane].vertex[which])
    const double *const points[] = {GZ_EACH_LANE(POINT_OF)};
    const gz_lanes even_xy = side_by_side(points, 0), odd_xy = side_by_side(points + 1, 0);
    const gz_lanes even_yz = side_by_side(points, 1), odd_yz = side_by_side(points + 1, 1);
    const gz_lanes3 own = {__builtin_shufflevector(even_xy, odd_xy, GZ_EACH_LANE(FIRST_OF_TWO)),
                           __builtin_shufflevector(even_xy, odd_xy, GZ_EACH_LANE(SECOND_OF_TWO)),
                           __builtin_shufflevector(even_yz, odd_yz, GZ_EACH_LANE(SECOND_OF_TWO))};
    if (__builtin_expect(!source->placed, 1)) {
        return own;
    }
    const gz_vec3 *rows = source->turn.row;
    const gz_lanes3 turn[3] = {gz_splat3(rows[0]), gz_splat3(rows[1]), gz_splat3(rows[2])};
    return gz_add3(gz_apply3(turn, own), gz_splat3(source->shift));
}

#define ALL_LANES (gz_splat(0) == 0)

GZ_INLINE gz_mask between(gz_lanes t, double margin) {
    return (t >= margin) & (t <= 1 - margin);
}

/* A lane that is not a number, from an element with no length, becomes 0. */
GZ_INLINE gz_lanes clamped(gz_lanes t) {
    return gz_select(t > 0, gz_select(t < 1, t, gz_splat(1)), gz_splat(0));
}

GZ_INLINE nearest point_point(const probing *terms, const probe *probes) {
    return (nearest){gather(terms->first, probes, 0), gather(terms->second, probes, 3), ALL_LANES};
}

GZ_INLINE nearest line_point(const probing *terms, const probe *probes, bool inside) {
    const gz_lanes3 a = gather(terms->first, probes, 0), point = gather(terms->second, probes, 3);
    const gz_lanes3 ab = gz_sub3(gather(terms->first, probes, 1), a);
    const gz_lanes t = gz_dot3(gz_sub3(point, a), ab) / gz_dot3(ab, ab);
    return (nearest){plus_scaled(a, ab, inside ? t : clamped(t)), point,
                     inside ? between(t, INSIDE) : ALL_LANES};
}

/* Parallel lines meet at their midpoints. */
GZ_INLINE nearest line_line(const probing *terms, const probe *probes) {
    const gz_lanes3 a = gather(terms->first, probes, 0), c = gather(terms->second, probes, 2);
    const gz_lanes3 ab = gz_sub3(gather(terms->first, probes, 1), a), ac = gz_sub3(c, a);
    const gz_lanes3 cd = gz_sub3(gather(terms->second, probes, 3), c);
    const gz_lanes ab_ab = gz_dot3(ab, ab), cd_cd = gz_dot3(cd, cd), ab_cd = gz_dot3(ab, cd);
    const gz_lanes ab_ac = gz_dot3(ab, ac), cd_ac = gz_dot3(cd, ac);
    const gz_lanes determinant = ab_ab * cd_cd - ab_cd * ab_cd;
    const gz_mask skew =
        (determinant > terms->parallel_limit) | (determinant < -terms->parallel_limit);
    const gz_lanes s =
        gz_select(skew, (ab_ac * cd_cd - cd_ac * ab_cd) / determinant, gz_splat(0.5));
    const gz_lanes t =
        gz_select(skew, (ab_ac * ab_cd - cd_ac * ab_ab) / determinant, gz_splat(0.5));
    return (nearest){plus_scaled(a, ab, s), plus_scaled(c, cd, t),
                     between(s, terms->end_margin) & between(t, terms->end_margin)};
}

/* A point p against a triangle abc, and its foot a + u ab + v ac in their plane. */
typedef struct projection {
    gz_lanes3 a, ab, ac, p;
    gz_lanes ab_ab, ac_ac, ab_ac, ap_ab, ap_ac, u, v;
} projection;

GZ_INLINE projection project(const probing *terms, const probe *probes) {
    projection it;
    it.a = gather(terms->first, probes, 0);
    it.ab = gz_sub3(gather(terms->first, probes, 1), it.a);
    it.ac = gz_sub3(gather(terms->first, probes, 2), it.a);
    it.p = gather(terms->second, probes, 3);
    const gz_lanes3 ap = gz_sub3(it.p, it.a);
    it.ab_ab = gz_dot3(it.ab, it.ab);
    it.ac_ac = gz_dot3(it.ac, it.ac);
    it.ab_ac = gz_dot3(it.ab, it.ac);
    it.ap_ab = gz_dot3(ap, it.ab);
    it.ap_ac = gz_dot3(ap, it.ac);
    const gz_lanes determinant = it.ab_ab * it.ac_ac - it.ab_ac * it.ab_ac;
    it.u = (it.ap_ab * it.ac_ac - it.ap_ac * it.ab_ac) / determinant;
    it.v = (it.ap_ac * it.ab_ab - it.ap_ab * it.ab_ac) / determinant;
    return it;
}

GZ_INLINE gz_mask falls_inside(const projection *it, double margin) {
    return (it->u >= margin) & (it->v >= margin) & (it->u + it->v <= 1 - margin);
}

GZ_INLINE gz_lanes3 on_triangle(const projection *it, gz_lanes u, gz_lanes v) {
    return plus_scaled(plus_scaled(it->a, it->ab, u), it->ac, v);
}

GZ_INLINE nearest inside_triangle_point(const probing *terms, const probe *probes) {
    const projection it = project(terms, probes);
    return (nearest){on_triangle(&it, it.u, it.v), it.p, falls_inside(&it, INSIDE)};
}

/* The nearest point of the whole triangle, unless that is on a feature of another's. */
GZ_INLINE nearest owned_triangle_point(const probing *terms, const probe *probes) {
    const projection it = project(terms, probes);
    const gz_lanes along_ab = it.ap_ab / it.ab_ab, along_ac = it.ap_ac / it.ac_ac;
    const gz_lanes along_bc =
        (it.ap_ac - it.ap_ab + it.ab_ab - it.ab_ac) / (it.ab_ab + it.ac_ac - 2 * it.ab_ac);
    const gz_mask past_a_on_ab = along_ab >= DBL_EPSILON, past_a_on_ac = along_ac >= DBL_EPSILON;

    /* The regions, each taken only where those before it are not. */
    const gz_mask face = falls_inside(&it, DBL_EPSILON);
    const gz_mask at_a = ~face & ~past_a_on_ab & ~past_a_on_ac;
    const gz_mask on_ab =
        ~face & past_a_on_ab & (along_ab < 1 - DBL_EPSILON) & ~(it.v >= DBL_EPSILON);
    const gz_mask on_ac =
        ~(face | on_ab) & past_a_on_ac & (along_ac < 1 - DBL_EPSILON) & ~(it.u >= DBL_EPSILON);
    const gz_mask rest = ~(face | at_a | on_ab | on_ac);
    const gz_mask at_b = rest & ~(along_bc >= DBL_EPSILON);
    const gz_mask at_c = rest & (along_bc > 1 - DBL_EPSILON);
    const gz_mask on_bc = rest & ~(at_b | at_c);

    const gz_mask feature = (at_a & GZ_OWNS_CORNER) | (at_b & GZ_OWNS_CORNER << 1) |
                            (at_c & GZ_OWNS_CORNER << 2) | (on_ab & GZ_OWNS_EDGE) |
                            (on_bc & GZ_OWNS_EDGE << 1) | (on_ac & GZ_OWNS_EDGE << 2);
#define OWNED_BY(lane) probes[lane].owned
    const int64_t owned __attribute__((vector_size(GZ_LANES_BYTES))) = {GZ_EACH_LANE(OWNED_BY)};
    const gz_lanes towards_c = clamped(along_bc), zero = gz_splat(0);
    const gz_lanes u =
        gz_select(face, it.u, gz_select(on_ab, along_ab, gz_select(rest, 1 - towards_c, zero)));
    const gz_lanes v =
        gz_select(face, it.v, gz_select(on_ac, along_ac, gz_select(rest, towards_c, zero)));
    return (nearest){on_triangle(&it, u, v), it.p, (feature & ~owned) == 0};
}

GZ_INLINE nearest nearest_by(element_test test, const probing *terms, const probe *probes) {
    switch (test) {
    case POINT_POINT:
        return point_point(terms, probes);
    case LINE_POINT:
    case INSIDE_LINE_POINT:
        return line_point(terms, probes, test == INSIDE_LINE_POINT);
    case INSIDE_LINE_LINE:
        return line_line(terms, probes);
    case INSIDE_TRIANGLE_POINT:
        return inside_triangle_point(terms, probes);
    default:
        return owned_triangle_point(terms, probes);
    }
}

GZ_INLINE gz_lanes radii(const point_source *source, const probe *probes, int which) {
    const gz_shape *spheres = source->spheres;
    if (!spheres) {
        return gz_splat(0);
    }
#define RADIUS_OF(lane) spheres[probes[lane].vertex[which]].size.x
    return (gz_lanes){GZ_EACH_LANE(RADIUS_OF)};
}

GZ_INLINE gz_vec3 lane_of(const gz_lanes3 *a, size_t lane) {
    return gz_v3(a->x[lane], a->y[lane], a->z[lane]);
}

typedef struct outcome {
    gz_lanes3 on_first, on_second;
    gz_lanes squared_distance;
} outcome;

/* Returns a bit for each probe that hits. No branch in here depends on the geometry. */
GZ_INLINE uint64_t find_by(element_test test, const probing *terms, const probe *probes,
                           size_t count, outcome *outcomes) {
    uint64_t hits = 0;
    for (size_t i = 0; i < count; i += GZ_LANES) {
        const nearest found = nearest_by(test, terms, probes + i);
        const gz_lanes3 gap = gz_sub3(found.on_second, found.on_first);
        const gz_lanes squared = gz_dot3(gap, gap);
        const gz_lanes reach =
            terms->reach + radii(terms->first, probes + i, 0) + radii(terms->second, probes + i, 3);
        const gz_mask near = test == POINT_POINT && terms->closed ? squared <= reach * reach
                                                                  : squared < reach * reach;
        hits |= (uint64_t)gz_mask_bits(found.valid & near) << i;
        *outcomes++ = (outcome){found.on_first, found.on_second, squared};
    }
    return hits & UINT64_MAX >> (RUN_SIZE - count);
}

static uint64_t find_in_run(const probing *terms, const probe *probes, size_t count,
                            outcome *outcomes) {
    /* A constant test makes a loop of its own. */
    switch (terms->test) {
    case POINT_POINT:
        return find_by(POINT_POINT, terms, probes, count, outcomes);
    case LINE_POINT:
        return find_by(LINE_POINT, terms, probes, count, outcomes);
    case INSIDE_LINE_POINT:
        return find_by(INSIDE_LINE_POINT, terms, probes, count, outcomes);
    case INSIDE_LINE_LINE:
        return find_by(INSIDE_LINE_LINE, terms, probes, count, outcomes);
    case INSIDE_TRIANGLE_POINT:
        return find_by(INSIDE_TRIANGLE_POINT, terms, probes, count, outcomes);
    default:
        return find_by(OWNED_TRIANGLE_POINT, terms, probes, count, outcomes);
    }
}

size_t GZ_KERNEL(find_nearest)(const probing *terms, probe *probes, size_t count, probe_hit *hits) {
    for (size_t i = count; i % GZ_LANES; i++) {
        probes[i] = (probe){0}; /* Every source has a vertex 0. */
    }
    probe_hit *next = hits;
    for (size_t first = 0; first < count; first += RUN_SIZE) {
        outcome outcomes[RUN_SIZE / GZ_LANES];
        const size_t size = count - first < RUN_SIZE ? count - first : RUN_SIZE;
        for (uint64_t bits = find_in_run(terms, probes + first, size, outcomes); bits;
             bits &= bits - 1) {
            const size_t index = (size_t)__builtin_ctzll(bits), lane = index % GZ_LANES;
            const outcome *found = &outcomes[index / GZ_LANES];
            *next++ = (probe_hit){lane_of(&found->on_first, lane), lane_of(&found->on_second, lane),
                                  found->squared_distance[lane], probes + first + index};
        }
    }
    return (size_t)(next - hits);
}
