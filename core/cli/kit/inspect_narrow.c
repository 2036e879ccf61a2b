/* A narrow phase against the exact distance of every pair of elements. A spy in place of the
 * intersection method notes what it reports. */
#include "cli/kit/kinds.h"
#include "geometry/convex/distance.h"
#include "world/element.h"

typedef struct spy {
    gz_intersection stage;
    GZ_ARRAY(uint64_t) reported; /* A bit for each pair of elements. */
} spy;

static gz_pair_order as_given(const gz_intersection *stage, const gz_model *a, const gz_model *b) {
    (void)stage, (void)a, (void)b;
    return GZ_AS_GIVEN;
}

static bool note(const gz_intersection *stage, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts) {
    (void)a, (void)contacts;
    for (size_t i = 0; i < count; i++) {
        const size_t bit = (size_t)candidates[i].a * b->element_count + candidates[i].b;
        ((const spy *)stage)->reported.items[bit / 64] |= (uint64_t)1 << bit % 64;
    }
    return true;
}

static gz_fault find_missed(const spy *self, const gz_model *a, const gz_model *b,
                            gz_finding *finding) {
    const double reach = gz_reach(&self->stage, a, b);
    for (uint32_t i = 0; i < a->element_count; i++) {
        const gz_convex first = gz_model_any_element(a, i);
        for (uint32_t k = a == b ? i + 1 : 0; k < b->element_count; k++) {
            const size_t bit = (size_t)i * b->element_count + k;
            if (self->reported.items[bit / 64] >> bit % 64 & 1) {
                finding->checks++;
                continue;
            }
            const gz_convex second = gz_model_any_element(b, k);
            gz_separation gap;
            if (gz_distance_within(&first, &second, reach * (1 - 1e-6), &gap)) {
                return gz_blame(finding, GZ_WRONG_ANSWER,
                                "it missed element %u of the %s at line %llu and element %u of the "
                                "%s at line %llu, which are %g apart with a reach of %g",
                                i, a->source->tag, (unsigned long long)a->source->place.line, k,
                                b->source->tag, (unsigned long long)b->source->place.line,
                                gap.distance, reach);
            }
        }
    }
    return GZ_NO_FAULT;
}

static gz_fault inspect_pair(spy *self, gz_engine *engine, graze_pair pair, gz_finding *finding) {
    const gz_model *a = gz_model_at(&engine->world, pair.a),
                   *b = gz_model_at(&engine->world, pair.b);
    const size_t elements = (size_t)a->element_count * b->element_count;
    gz_contact_set none = {0};
    if (elements < 2 || !gz_array_resize(&self->reported, elements / 64 + 1)) {
        return GZ_NO_FAULT;
    }
    memset(self->reported.items, 0, self->reported.count * sizeof *self->reported.items);
    const graze_status status =
        engine->narrow_phase->collide(engine->narrow_phase, engine, &pair, 1, &none);
    return status ? gz_blame(finding, GZ_FAILED_CALL, "a pass failed with status %d", status)
                  : find_missed(self, a, b, finding);
}

gz_fault gz_inspect_narrow_phase(graze_simulation *simulation, gz_component *component,
                                 gz_finding *finding) {
    gz_engine *engine = &simulation->engine;
    if (engine->narrow_phase != component->product) {
        return GZ_NO_FAULT;
    }
    const graze_status status = gz_simulation_detect(simulation);
    if (status != GRAZE_OK) {
        return gz_blame(finding, GZ_FAILED_CALL, "a pass failed with status %d", status);
    }
    gz_intersection *own = engine->intersection;
    spy self = {
        .stage = {own->alarm_distance, own->contact_distance, .order = as_given, .test = note}};
    gz_fault fault = GZ_NO_FAULT;
    engine->intersection = &self.stage;
    for (size_t i = 0; i < engine->world.pairs.count && !fault; i++) {
        fault = inspect_pair(&self, engine, engine->world.pairs.items[i], finding);
    }
    engine->intersection = own;
    gz_array_free(&self.reported);
    return fault;
}
