/* Nearest points by SOFA's rules: its margins decide which contacts a scene gets. */
#include "lanes.h"

#include <float.h>

/* How far from its border a point must be to count as inside an element. */
#define INSIDE 1e-6

enum {
    RUN_SIZE = 64 /* Probes whose hits fit in one word. */
};

typedef struct nearest {
    lanes3 on_first, on_second;
    lane_flags valid;
} nearest;

#define ALL_LANES (~(lane_flags){0})

LANE_FUNCTION lane_flags between(lanes t, double margin) {
    return (t >= margin) & (t <= 1 - margin);
}

/* A lane that is not a number, from an element with no length, becomes 0. */
LANE_FUNCTION lanes clamped(lanes t) {
    return choose(t > 0, choose(t < 1, t, spread(1)), spread(0));
}

LANE_FUNCTION nearest point_point(const probing *terms, const probe *probes) {
    return (nearest){gather(terms->first, probes, 0), gather(terms->second, probes, 3), ALL_LANES};
}

LANE_FUNCTION nearest line_point(const probing *terms, const probe *probes, bool inside) {
    const lanes3 a = gather(terms->first, probes, 0), point = gather(terms->second, probes, 3);
    const lanes3 ab = minus(gather(terms->first, probes, 1), a);
    const lanes t = dot(minus(point, a), ab) / dot(ab, ab);
    return (nearest){plus_scaled(a, ab, inside ? t : clamped(t)), point,
                     inside ? between(t, INSIDE) : ALL_LANES};
}

/* Parallel lines meet at their midpoints. */
LANE_FUNCTION nearest line_line(const probing *terms, const probe *probes) {
    const lanes3 a = gather(terms->first, probes, 0), c = gather(terms->second, probes, 2);
    const lanes3 ab = minus(gather(terms->first, probes, 1), a), ac = minus(c, a);
    const lanes3 cd = minus(gather(terms->second, probes, 3), c);
    const lanes ab_ab = dot(ab, ab), cd_cd = dot(cd, cd), ab_cd = dot(ab, cd);
    const lanes ab_ac = dot(ab, ac), cd_ac = dot(cd, ac);
    const lanes determinant = ab_ab * cd_cd - ab_cd * ab_cd;
    const lane_flags skew =
        (determinant > terms->parallel_limit) | (determinant < -terms->parallel_limit);
    const lanes s = choose(skew, (ab_ac * cd_cd - cd_ac * ab_cd) / determinant, spread(0.5));
    const lanes t = choose(skew, (ab_ac * ab_cd - cd_ac * ab_ab) / determinant, spread(0.5));
    return (nearest){plus_scaled(a, ab, s), plus_scaled(c, cd, t),
                     between(s, terms->end_margin) & between(t, terms->end_margin)};
}

/* A point p against a triangle abc, and its foot a + u ab + v ac in their plane. */
typedef struct projection {
    lanes3 a, ab, ac, p;
    lanes ab_ab, ac_ac, ab_ac, ap_ab, ap_ac, u, v;
} projection;

LANE_FUNCTION projection project(const probing *terms, const probe *probes) {
    projection it;
    it.a = gather(terms->first, probes, 0);
    it.ab = minus(gather(terms->first, probes, 1), it.a);
    it.ac = minus(gather(terms->first, probes, 2), it.a);
    it.p = gather(terms->second, probes, 3);
    const lanes3 ap = minus(it.p, it.a);
    it.ab_ab = dot(it.ab, it.ab);
    it.ac_ac = dot(it.ac, it.ac);
    it.ab_ac = dot(it.ab, it.ac);
    it.ap_ab = dot(ap, it.ab);
    it.ap_ac = dot(ap, it.ac);
    const lanes determinant = it.ab_ab * it.ac_ac - it.ab_ac * it.ab_ac;
    it.u = (it.ap_ab * it.ac_ac - it.ap_ac * it.ab_ac) / determinant;
    it.v = (it.ap_ac * it.ab_ab - it.ap_ab * it.ab_ac) / determinant;
    return it;
}

LANE_FUNCTION lane_flags falls_inside(const projection *it, double margin) {
    return (it->u >= margin) & (it->v >= margin) & (it->u + it->v <= 1 - margin);
}

LANE_FUNCTION lanes3 on_triangle(const projection *it, lanes u, lanes v) {
    return plus_scaled(plus_scaled(it->a, it->ab, u), it->ac, v);
}

LANE_FUNCTION nearest inside_triangle_point(const probing *terms, const probe *probes) {
    const projection it = project(terms, probes);
    return (nearest){on_triangle(&it, it.u, it.v), it.p, falls_inside(&it, INSIDE)};
}

/* The nearest point of the whole triangle, unless that is on a feature of another's. */
LANE_FUNCTION nearest owned_triangle_point(const probing *terms, const probe *probes) {
    const projection it = project(terms, probes);
    const lanes along_ab = it.ap_ab / it.ab_ab, along_ac = it.ap_ac / it.ac_ac;
    const lanes along_bc =
        (it.ap_ac - it.ap_ab + it.ab_ab - it.ab_ac) / (it.ab_ab + it.ac_ac - 2 * it.ab_ac);
    const lane_flags past_a_on_ab = along_ab >= DBL_EPSILON, past_a_on_ac = along_ac >= DBL_EPSILON;

    /* The regions, each taken only where those before it are not. */
    const lane_flags face = falls_inside(&it, DBL_EPSILON);
    const lane_flags at_a = ~face & ~past_a_on_ab & ~past_a_on_ac;
    const lane_flags on_ab =
        ~face & past_a_on_ab & (along_ab < 1 - DBL_EPSILON) & ~(it.v >= DBL_EPSILON);
    const lane_flags on_ac =
        ~(face | on_ab) & past_a_on_ac & (along_ac < 1 - DBL_EPSILON) & ~(it.u >= DBL_EPSILON);
    const lane_flags rest = ~(face | at_a | on_ab | on_ac);
    const lane_flags at_b = rest & ~(along_bc >= DBL_EPSILON);
    const lane_flags at_c = rest & (along_bc > 1 - DBL_EPSILON);
    const lane_flags on_bc = rest & ~(at_b | at_c);

    const lane_flags feature = (at_a & GZ_OWNS_CORNER) | (at_b & GZ_OWNS_CORNER << 1) |
                               (at_c & GZ_OWNS_CORNER << 2) | (on_ab & GZ_OWNS_EDGE) |
                               (on_bc & GZ_OWNS_EDGE << 1) | (on_ac & GZ_OWNS_EDGE << 2);
#define OWNED_BY(lane) probes[lane].owned
    const lane_flags owned = {EACH_LANE(OWNED_BY)};
    const lanes towards_c = clamped(along_bc), zero = spread(0);
    const lanes u = choose(face, it.u, choose(on_ab, along_ab, choose(rest, 1 - towards_c, zero)));
    const lanes v = choose(face, it.v, choose(on_ac, along_ac, choose(rest, towards_c, zero)));
    return (nearest){on_triangle(&it, u, v), it.p, (feature & ~owned) == 0};
}

LANE_FUNCTION nearest nearest_by(element_test test, const probing *terms, const probe *probes) {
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

LANE_FUNCTION lanes radii(const point_source *source, const probe *probes, int which) {
    const gz_shape *spheres = source->spheres;
    if (!spheres) {
        return spread(0);
    }
#define RADIUS_OF(lane) spheres[probes[lane].vertex[which]].size.x
    return (lanes){EACH_LANE(RADIUS_OF)};
}

LANE_FUNCTION gz_vec3 lane_of(const lanes3 *a, size_t lane) {
    return gz_v3(a->x[lane], a->y[lane], a->z[lane]);
}

typedef struct outcome {
    lanes3 on_first, on_second;
    lanes squared_distance;
} outcome;

/* Returns a bit for each probe that hits. No branch in here depends on the geometry. */
LANE_FUNCTION uint64_t find_by(element_test test, const probing *terms, const probe *probes,
                               size_t count, outcome *outcomes) {
    uint64_t hits = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const nearest found = nearest_by(test, terms, probes + i);
        const lanes3 gap = minus(found.on_second, found.on_first);
        const lanes squared = dot(gap, gap);
        const lanes reach =
            terms->reach + radii(terms->first, probes + i, 0) + radii(terms->second, probes + i, 3);
        const lane_flags near = test == POINT_POINT && terms->closed ? squared <= reach * reach
                                                                     : squared < reach * reach;
        hits |= (uint64_t)lane_bits(found.valid & near) << i;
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
