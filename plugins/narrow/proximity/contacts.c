/* Turns the hits of probes into contacts, with SOFA's ids. */
#include "batch.h"
#include "cones.h"

/* Nearer than this, two points give no direction. */
#define COINCIDENT 1e-15

static uint32_t contact_id(const batch *self, graze_pair pair, uint32_t part) {
    switch (self->test) {
    case OWNED_TRIANGLE_TRIANGLE: /* Parts 0 to 2 are a's corners; b has 12 ids to a triangle. */
        return part < 3 ? 3 * pair.a + part : 3 * self->a->element_count + 12 * pair.b + part - 3;
    case POINT_POINT:
        return self->a->kind != self->b->kind && self->rules->kind == MIN_PROXIMITY
                   ? pair.a
                   : id_in_larger(self->a, self->b, pair);
    case INSIDE_LINE_LINE:
        return id_in_larger(self->a, self->b, pair);
    default:
        return pair.b;
    }
}

/* Some unit vector at right angles to `a`. */
static graze_vec3 perpendicular(graze_vec3 a) {
    return graze_unit_or(fabs(a.x) > fabs(a.z) ? graze_v3(-a.y, a.x, 0) : graze_v3(0, -a.z, a.y),
                         graze_v3(1, 0, 0));
}

/* From the first feature to the second, where they touch. */
static graze_vec3 normal_at_touch(const batch *self, element_test test, const graze_model *first,
                                  const probe *source) {
    if (self->rules->kind == MIN_PROXIMITY || test == POINT_POINT) {
        return graze_v3(1, 0, 0);
    }
    if (test == INSIDE_TRIANGLE_POINT || test == OWNED_TRIANGLE_POINT) {
        return face_normal(first, source->vertex);
    }
    const graze_model *second = first == self->a ? self->b : self->a;
    const graze_vec3 along = graze_minus(graze_vertex_of(first, source->vertex[1]),
                                         graze_vertex_of(first, source->vertex[0]));
    if (test != INSIDE_LINE_LINE) {
        return perpendicular(along);
    }
    const graze_vec3 across = graze_minus(graze_vertex_of(second, source->vertex[3]),
                                          graze_vertex_of(second, source->vertex[2]));
    return graze_unit_or(graze_cross(along, across), perpendicular(along));
}

static double radius_of(const point_source *source, uint32_t element) {
    return source->radii ? source->radii[element * source->radius_stride] : 0;
}

static graze_contact_point contact_at(const batch *self, element_test test, probe_order order,
                                      const probe_hit *hit) {
    const graze_pair pair = self->candidates[hit->source->candidate];
    const graze_model *first = order == A_FIRST ? self->a : self->b;
    const double distance = sqrt(hit->squared_distance);
    graze_vec3 normal = distance > COINCIDENT
                            ? graze_scale(graze_minus(hit->on_second, hit->on_first), 1 / distance)
                            : normal_at_touch(self, test, first, hit->source);
    if (self->rules->surface_normals && test == INSIDE_TRIANGLE_POINT && !self->of_b.radii) {
        normal = face_normal(first, hit->source->vertex);
    }
    if (order == B_FIRST) {
        normal = negated(normal);
    }
    const double radius_a = radius_of(&self->of_a, pair.a),
                 radius_b = radius_of(&self->of_b, pair.b);
    return (graze_contact_point){
        .on_a =
            graze_plus_scaled(order == A_FIRST ? hit->on_first : hit->on_second, normal, radius_a),
        .on_b =
            graze_plus_scaled(order == A_FIRST ? hit->on_second : hit->on_first, normal, -radius_b),
        .normal = normal,
        .distance = distance - radius_a - radius_b,
        .element_a = pair.a,
        .element_b = pair.b,
        .id = contact_id(self, pair, hit->source->part),
    };
}

/* The method that filters has no B_FIRST probes. */
static bool passes_cones(const batch *self, const probe_hit *hit) {
    const graze_pair pair = self->candidates[hit->source->candidate];
    return cones_accept(self->rules, self->a, self->b, pair,
                        graze_minus(hit->on_second, hit->on_first));
}

void run_probes(const batch *self, element_test test, probe_order order, probe *probes,
                size_t count) {
    if (!count) {
        return;
    }
    const method *rules = self->rules;
    const probing terms = {
        .test = test,
        .first = order == A_FIRST ? &self->of_a : &self->of_b,
        .second = order == A_FIRST ? &self->of_b : &self->of_a,
        .reach = self->reach,
        .closed = self->of_a.radii && self->of_b.radii && rules->kind <= MIN_PROXIMITY,
        .parallel_limit = rules->parallel_limit,
        .end_margin = rules->end_margin,
    };
    /* Wide lanes only slow a lone probe down. */
    const graze_simd simd = count > 2 ? rules->simd : GRAZE_SIMD_SCALAR;
    probe_hit hits[MOST_PROBES];
    const size_t found = finder_for(simd)(&terms, probes, count, hits);
    for (size_t i = 0; i < found; i++) {
        if (!rules->cones.on || passes_cones(self, &hits[i])) {
            const graze_contact_point contact = contact_at(self, test, order, &hits[i]);
            graze_contact_sink_append(self->contacts, &contact);
        }
    }
}
