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

/* The vertices of a vector of probes, in the world. */
typedef struct corners {
    lanes3 at[4];
} corners;

#define MIX __builtin_shufflevector

#if LANES == 8
INLINE lanes two_points(const double *first, const double *second) {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_maskz_loadu_pd(7, first)),
                              _mm256_maskz_loadu_pd(7, second), 1);
}
#endif

INLINE lanes3 read_points(const double *x, size_t stride, const probe *probes, int which) {
#define POINT(lane) (x + stride * probes[lane].vertex[which])
#if LANES == 8
    const lanes a = two_points(POINT(0), POINT(2)), b = two_points(POINT(1), POINT(3));
    const lanes c = two_points(POINT(4), POINT(6)), d = two_points(POINT(5), POINT(7));
    const lanes low_xz = MIX(a, b, 0, 8, 2, 10, 4, 12, 6, 14),
                low_y = MIX(a, b, 1, 9, 3, 11, 5, 13, 7, 15);
    const lanes high_xz = MIX(c, d, 0, 8, 2, 10, 4, 12, 6, 14),
                high_y = MIX(c, d, 1, 9, 3, 11, 5, 13, 7, 15);
    return (lanes3){MIX(low_xz, high_xz, 0, 1, 4, 5, 8, 9, 12, 13),
                    MIX(low_y, high_y, 0, 1, 4, 5, 8, 9, 12, 13),
                    MIX(low_xz, high_xz, 2, 3, 6, 7, 10, 11, 14, 15)};
#elif LANES == 4
    const lanes even_xy = _mm256_loadu2_m128d(POINT(2), POINT(0)),
                odd_xy = _mm256_loadu2_m128d(POINT(3), POINT(1));
    const lanes even_yz = _mm256_loadu2_m128d(POINT(2) + 1, POINT(0) + 1);
    const lanes odd_yz = _mm256_loadu2_m128d(POINT(3) + 1, POINT(1) + 1);
    return (lanes3){MIX(even_xy, odd_xy, 0, 4, 2, 6), MIX(even_xy, odd_xy, 1, 5, 3, 7),
                    MIX(even_yz, odd_yz, 1, 5, 3, 7)};
#else
    const double *a = POINT(0), *b = POINT(1);
    return (lanes3){{a[0], b[0]}, {a[1], b[1]}, {a[2], b[2]}};
#endif
}

/* One vertex of every probe. In a loop of its own it needs few registers, and the arithmetic that
 * follows is short enough for the processor to overlap its quotients. */
INLINE void gather(const point_source *source, const probe *probes, size_t count, int which,
                   corners *found) {
    const double *x = source->x;
    const size_t stride = source->stride;
    for (size_t i = 0; i < count; i += LANES) {
        found[i / LANES].at[which] = read_points(x, stride, probes + i, which);
    }
    for (size_t i = 0; __builtin_expect(source->placed, 0) && i < count; i += LANES) {
        const graze_vec3 *rows = source->turn.row;
        const lanes3 turn[3] = {splat3(rows[0]), splat3(rows[1]), splat3(rows[2])};
        lanes3 *point = &found[i / LANES].at[which];
        *point = add3(apply3(turn, *point), splat3(source->shift));
    }
}

static void gather_corners(const probing *terms, const probe *probes, size_t count,
                           corners *found) {
    gather(terms->first, probes, count, 0, found);
    if (terms->test != POINT_POINT) {
        gather(terms->first, probes, count, 1, found);
    }
    if (terms->test >= INSIDE_LINE_LINE) {
        gather(terms->test == INSIDE_LINE_LINE ? terms->second : terms->first, probes, count, 2,
               found);
    }
    gather(terms->second, probes, count, 3, found);
}

#define ALL_LANES (splat(0) == 0)

INLINE mask between(lanes t, double margin) {
    return (t >= margin) & (t <= 1 - margin);
}

/* A lane that is not a number, from an element with no length, becomes 0. */
INLINE lanes clamped(lanes t) {
    return select_lanes(t > 0, select_lanes(t < 1, t, splat(1)), splat(0));
}

INLINE nearest point_point(const lanes3 *at) {
    return (nearest){at[0], at[3], ALL_LANES};
}

INLINE nearest line_point(const lanes3 *at, bool inside) {
    const lanes3 a = at[0], point = at[3];
    const lanes3 ab = sub3(at[1], a);
    const lanes t = dot3(sub3(point, a), ab) / dot3(ab, ab);
    return (nearest){plus_scaled(a, ab, inside ? t : clamped(t)), point,
                     inside ? between(t, INSIDE) : ALL_LANES};
}

/* Parallel lines meet at their midpoints. */
INLINE nearest line_line(const probing *terms, const lanes3 *at) {
    const lanes3 a = at[0], c = at[2];
    const lanes3 ab = sub3(at[1], a), ac = sub3(c, a);
    const lanes3 cd = sub3(at[3], c);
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

INLINE projection project(const lanes3 *at) {
    projection it;
    it.a = at[0];
    it.ab = sub3(at[1], it.a);
    it.ac = sub3(at[2], it.a);
    it.p = at[3];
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

INLINE nearest inside_triangle_point(const lanes3 *at) {
    const projection it = project(at);
    return (nearest){on_triangle(&it, it.u, it.v), it.p, falls_inside(&it, INSIDE)};
}

/* The nearest point of the whole triangle, unless that is on a feature of another's. */
INLINE nearest owned_triangle_point(const lanes3 *at, const probe *probes) {
    const projection it = project(at);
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

INLINE nearest nearest_by(element_test test, const probing *terms, const lanes3 *at,
                          const probe *probes) {
    switch (test) {
    case POINT_POINT:
        return point_point(at);
    case LINE_POINT:
    case INSIDE_LINE_POINT:
        return line_point(at, test == INSIDE_LINE_POINT);
    case INSIDE_LINE_LINE:
        return line_line(terms, at);
    case INSIDE_TRIANGLE_POINT:
        return inside_triangle_point(at);
    default:
        return owned_triangle_point(at, probes);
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
INLINE uint64_t find_by(element_test test, const probing *terms, const corners *vertices,
                        const probe *probes, size_t count, outcome *outcomes) {
    uint64_t hits = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const nearest found = nearest_by(test, terms, vertices[i / LANES].at, probes + i);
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
    corners vertices[RUN_SIZE / LANES];
    gather_corners(terms, probes, count, vertices);
    /* A constant test makes a loop of its own. */
    switch (terms->test) {
    case POINT_POINT:
        return find_by(POINT_POINT, terms, vertices, probes, count, outcomes);
    case LINE_POINT:
        return find_by(LINE_POINT, terms, vertices, probes, count, outcomes);
    case INSIDE_LINE_POINT:
        return find_by(INSIDE_LINE_POINT, terms, vertices, probes, count, outcomes);
    case INSIDE_LINE_LINE:
        return find_by(INSIDE_LINE_LINE, terms, vertices, probes, count, outcomes);
    case INSIDE_TRIANGLE_POINT:
        return find_by(INSIDE_TRIANGLE_POINT, terms, vertices, probes, count, outcomes);
    default:
        return find_by(OWNED_TRIANGLE_POINT, terms, vertices, probes, count, outcomes);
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
