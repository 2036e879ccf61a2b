/* Nearest points by SOFA's rules: its margins decide which contacts a scene gets. */
#include "nearest.h"
#include "lanes.h"

#include <float.h>

/* How far from its border a point must be to count as inside an element. */
#define INSIDE 1e-6

enum {
    RUN_SIZE = 64 /* Probes whose hits fit in one word. */
};

typedef struct nearest {
    lanes3 on_first, on_second;
    mask valid;
} nearest;

/* a + b * s */
INLINE lanes3 plus_scaled(lanes3 a, lanes3 b, lanes s) {
    return (lanes3){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}

/* Two numbers from every other point, starting at the first, side by side. */
INLINE lanes side_by_side(const double *const *points, int axis) {
#if GRAZE_SIMD_LEVEL == 2
    const __m256d low = _mm256_loadu2_m128d(points[2] + axis, points[0] + axis);
    const __m256d high = _mm256_loadu2_m128d(points[6] + axis, points[4] + axis);
    return _mm512_insertf64x4(_mm512_castpd256_pd512(low), high, 1);
#elif GRAZE_SIMD_LEVEL == 1
    return _mm256_loadu2_m128d(points[2] + axis, points[0] + axis);
#else
    return (lanes){points[0][axis], points[0][axis + 1]};
#endif
}

/* Indices that interleave the first, or the second, of each two numbers of two vectors. */
#define FIRST_OF_TWO(lane) ((lane) / 2 * 2 + (lane) % 2 * LANES)
#define SECOND_OF_TWO(lane) (FIRST_OF_TWO(lane) + 1)

/* One vertex of each lane's probe, in the world. */
INLINE lanes3 gather(const point_source *source, const probe *probes, int which) {
#define POINT_OF(lane) (source->x + source->stride * probes[lane].vertex[which])
    const double *const points[] = {EACH_LANE(POINT_OF)};
    const lanes even_xy = side_by_side(points, 0), odd_xy = side_by_side(points + 1, 0);
    const lanes even_yz = side_by_side(points, 1), odd_yz = side_by_side(points + 1, 1);
    const lanes3 own = {__builtin_shufflevector(even_xy, odd_xy, EACH_LANE(FIRST_OF_TWO)),
                        __builtin_shufflevector(even_xy, odd_xy, EACH_LANE(SECOND_OF_TWO)),
                        __builtin_shufflevector(even_yz, odd_yz, EACH_LANE(SECOND_OF_TWO))};
    if (__builtin_expect(!source->placed, 1)) {
        return own;
    }
    const graze_vec3 *rows = source->turn.row;
    const lanes3 turn[3] = {splat3(rows[0]), splat3(rows[1]), splat3(rows[2])};
    return add3(apply3(turn, own), splat3(source->shift));
}

#define ALL_LANES (splat(0) == 0)

INLINE mask between(lanes t, double margin) {
    return (t >= margin) & (t <= 1 - margin);
}

/* A lane that is not a number, from an element with no length, becomes 0. */
INLINE lanes clamped(lanes t) {
    return select_lanes(t > 0, select_lanes(t < 1, t, splat(1)), splat(0));
}

INLINE nearest point_point(const probing *terms, const probe *probes) {
    return (nearest){gather(terms->first, probes, 0), gather(terms->second, probes, 3), ALL_LANES};
}

INLINE nearest line_point(const probing *terms, const probe *probes, bool inside) {
    const lanes3 a = gather(terms->first, probes, 0), point = gather(terms->second, probes, 3);
    const lanes3 ab = sub3(gather(terms->first, probes, 1), a);
    const lanes t = dot3(sub3(point, a), ab) / dot3(ab, ab);
    return (nearest){plus_scaled(a, ab, inside ? t : clamped(t)), point,
                     inside ? between(t, INSIDE) : ALL_LANES};
}

/* Parallel lines meet at their midpoints. */
INLINE nearest line_line(const probing *terms, const probe *probes) {
    const lanes3 a = gather(terms->first, probes, 0), c = gather(terms->second, probes, 2);
    const lanes3 ab = sub3(gather(terms->first, probes, 1), a), ac = sub3(c, a);
    const lanes3 cd = sub3(gather(terms->second, probes, 3), c);
    const lanes ab_ab = dot3(ab, ab), cd_cd = dot3(cd, cd), ab_cd = dot3(ab, cd);
    const lanes ab_ac = dot3(ab, ac), cd_ac = dot3(cd, ac);
    const lanes determinant = ab_ab * cd_cd - ab_cd * ab_cd;
    const mask skew =
        (determinant > terms->parallel_limit) | (determinant < -terms->parallel_limit);
    const lanes s = select_lanes(skew, (ab_ac * cd_cd - cd_ac * ab_cd) / determinant, splat(0.5));
    const lanes t = select_lanes(skew, (ab_ac * ab_cd - cd_ac * ab_ab) / determinant, splat(0.5));
    return (nearest){plus_scaled(a, ab, s), plus_scaled(c, cd, t),
                     between(s, terms->end_margin) & between(t, terms->end_margin)};
}

/* A point p against a triangle abc, and its foot a + u ab + v ac in their plane. */
typedef struct projection {
    lanes3 a, ab, ac, p;
    lanes ab_ab, ac_ac, ab_ac, ap_ab, ap_ac, u, v;
} projection;

INLINE projection project(const probing *terms, const probe *probes) {
    projection it;
    it.a = gather(terms->first, probes, 0);
    it.ab = sub3(gather(terms->first, probes, 1), it.a);
    it.ac = sub3(gather(terms->first, probes, 2), it.a);
    it.p = gather(terms->second, probes, 3);
    const lanes3 ap = sub3(it.p, it.a);
    it.ab_ab = dot3(it.ab, it.ab);
    it.ac_ac = dot3(it.ac, it.ac);
    it.ab_ac = dot3(it.ab, it.ac);
    it.ap_ab = dot3(ap, it.ab);
    it.ap_ac = dot3(ap, it.ac);
    const lanes determinant = it.ab_ab * it.ac_ac - it.ab_ac * it.ab_ac;
    it.u = (it.ap_ab * it.ac_ac - it.ap_ac * it.ab_ac) / determinant;
    it.v = (it.ap_ac * it.ab_ab - it.ap_ab * it.ab_ac) / determinant;
    return it;
}

INLINE mask falls_inside(const projection *it, double margin) {
    return (it->u >= margin) & (it->v >= margin) & (it->u + it->v <= 1 - margin);
}

INLINE lanes3 on_triangle(const projection *it, lanes u, lanes v) {
    return plus_scaled(plus_scaled(it->a, it->ab, u), it->ac, v);
}

INLINE nearest inside_triangle_point(const probing *terms, const probe *probes) {
    const projection it = project(terms, probes);
    return (nearest){on_triangle(&it, it.u, it.v), it.p, falls_inside(&it, INSIDE)};
}

/* The nearest point of the whole triangle, unless that is on a feature of another's. */
INLINE nearest owned_triangle_point(const probing *terms, const probe *probes) {
    const projection it = project(terms, probes);
    const lanes along_ab = it.ap_ab / it.ab_ab, along_ac = it.ap_ac / it.ac_ac;
    const lanes along_bc =
        (it.ap_ac - it.ap_ab + it.ab_ab - it.ab_ac) / (it.ab_ab + it.ac_ac - 2 * it.ab_ac);
    const mask past_a_on_ab = along_ab >= DBL_EPSILON, past_a_on_ac = along_ac >= DBL_EPSILON;

    /* The regions, each taken only where those before it are not. */
    const mask face = falls_inside(&it, DBL_EPSILON);
    const mask at_a = ~face & ~past_a_on_ab & ~past_a_on_ac;
    const mask on_ab = ~face & past_a_on_ab & (along_ab < 1 - DBL_EPSILON) & ~(it.v >= DBL_EPSILON);
    const mask on_ac =
        ~(face | on_ab) & past_a_on_ac & (along_ac < 1 - DBL_EPSILON) & ~(it.u >= DBL_EPSILON);
    const mask rest = ~(face | at_a | on_ab | on_ac);
    const mask at_b = rest & ~(along_bc >= DBL_EPSILON);
    const mask at_c = rest & (along_bc > 1 - DBL_EPSILON);
    const mask on_bc = rest & ~(at_b | at_c);

    const mask feature = (at_a & OWNS_CORNER) | (at_b & OWNS_CORNER << 1) |
                         (at_c & OWNS_CORNER << 2) | (on_ab & OWNS_EDGE) |
                         (on_bc & OWNS_EDGE << 1) | (on_ac & OWNS_EDGE << 2);
#define OWNED_BY(lane) probes[lane].owned
    const int64_t owned __attribute__((vector_size(LANES_BYTES))) = {EACH_LANE(OWNED_BY)};
    const lanes towards_c = clamped(along_bc), zero = splat(0);
    const lanes u = select_lanes(
        face, it.u, select_lanes(on_ab, along_ab, select_lanes(rest, 1 - towards_c, zero)));
    const lanes v = select_lanes(
        face, it.v, select_lanes(on_ac, along_ac, select_lanes(rest, towards_c, zero)));
    return (nearest){on_triangle(&it, u, v), it.p, (feature & ~owned) == 0};
}

INLINE nearest nearest_by(element_test test, const probing *terms, const probe *probes) {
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

INLINE lanes radii(const point_source *source, const probe *probes, int which) {
    const double *spheres = source->radii;
    const size_t stride = source->radius_stride;
    if (!spheres) {
        return splat(0);
    }
#define RADIUS_OF(lane) spheres[probes[lane].vertex[which] * stride]
    return (lanes){EACH_LANE(RADIUS_OF)};
}

INLINE graze_vec3 lane_of(const lanes3 *a, size_t lane) {
    return graze_v3(a->x[lane], a->y[lane], a->z[lane]);
}

typedef struct outcome {
    lanes3 on_first, on_second;
    lanes squared_distance;
} outcome;

/* Returns a bit for each probe that hits. No branch in here depends on the geometry. */
INLINE uint64_t find_by(element_test test, const probing *terms, const probe *probes, size_t count,
                        outcome *outcomes) {
    uint64_t hits = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const nearest found = nearest_by(test, terms, probes + i);
        const lanes3 gap = sub3(found.on_second, found.on_first);
        const lanes squared = dot3(gap, gap);
        const lanes reach =
            terms->reach + radii(terms->first, probes + i, 0) + radii(terms->second, probes + i, 3);
        const mask near = test == POINT_POINT && terms->closed ? squared <= reach * reach
                                                               : squared < reach * reach;
        hits |= (uint64_t)mask_bits(found.valid & near) << i;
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

#define JOIN(a, b) a##_##b
#define WITH_SUFFIX(name, suffix) JOIN(name, suffix)

size_t WITH_SUFFIX(find_nearest, GRAZE_SIMD_SUFFIX)(const probing *terms, probe *probes,
                                                    size_t count, probe_hit *hits) {
    for (size_t i = count; i % LANES; i++) {
        probes[i] = (probe){0}; /* Every source has a vertex 0. */
    }
    probe_hit *next = hits;
    for (size_t first = 0; first < count; first += RUN_SIZE) {
        outcome outcomes[RUN_SIZE / LANES];
        const size_t size = count - first < RUN_SIZE ? count - first : RUN_SIZE;
        for (uint64_t bits = find_in_run(terms, probes + first, size, outcomes); bits;
             bits &= bits - 1) {
            const size_t index = (size_t)__builtin_ctzll(bits), lane = index % LANES;
            const outcome *found = &outcomes[index / LANES];
            *next++ = (probe_hit){lane_of(&found->on_first, lane), lane_of(&found->on_second, lane),
                                  found->squared_distance[lane], probes + first + index};
        }
    }
    return (size_t)(next - hits);
}
