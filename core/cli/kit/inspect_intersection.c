/* An intersection method on every pair of elements that it has a test for: all at once, in reverse,
 * one by one, and with the models swapped. */
#include "cli/kit/kinds.h"
#include "collision/index.h"
#include "step/guest.h"
#include "step/views.h"

#include <stdlib.h>

enum {
    MOST_CANDIDATES = 20000
};

static const double tolerance = 1e-6;

typedef struct contact_list {
    graze_contact_sink sink;
    GZ_ARRAY(graze_contact_point) contacts;
} contact_list;

typedef struct inspection {
    graze_intersection functions;
    const void *instance;
    gz_engine *engine;
    gz_finding *finding;
    const gz_model_view *a, *b;
    GZ_ARRAY(graze_pair) elements;
    contact_list forwards, backwards, alone, swapped;
} inspection;

static void grow(graze_contact_sink *sink) {
    contact_list *list = (contact_list *)sink;
    const size_t count = list->contacts.items ? (size_t)(sink->next - list->contacts.items) : 0;
    if (!gz_array_reserve(&list->contacts, count + 1)) {
        _Exit(GRAZE_OUT_OF_MEMORY);
    }
    sink->next = list->contacts.items + count;
    sink->limit = list->contacts.items + list->contacts.capacity;
}

static void run_test(const inspection *self, bool swapped, const graze_pair *elements, size_t count,
                     contact_list *list) {
    const gz_model_view *a = swapped ? self->b : self->a, *b = swapped ? self->a : self->b;
    const gz_intersection *last = self->engine->intersection;
    const graze_candidates candidates = {sizeof candidates,
                                         &a->public,
                                         &b->public,
                                         elements,
                                         count,
                                         gz_reach(last, a->model, b->model),
                                         gz_resting_gap(last, a->model, b->model),
                                         gz_lend_manifold};
    list->sink = (graze_contact_sink){list->contacts.items, .grow = grow};
    grow(&list->sink);
    self->functions.test(self->instance, &candidates, &list->sink);
    list->contacts.count = (size_t)(list->sink.next - list->contacts.items);
}

static gz_fault blame(const inspection *self, graze_pair elements, const char *what) {
    const gz_component *a = self->a->model->source, *b = self->b->model->source;
    return gz_blame(
        self->finding, GZ_WRONG_ANSWER,
        "%s, for element %u of the %s at line %llu and element %u of the %s at line %llu", what,
        elements.a, a->tag, (unsigned long long)a->place.line, elements.b, b->tag,
        (unsigned long long)b->place.line);
}

/* Null for a sound one. */
static const char *flaw_of(const graze_contact_point *contact, graze_pair elements, double reach) {
    const graze_vec3 end = graze_plus_scaled(contact->on_a, contact->normal, contact->distance);
    const double slack = tolerance * (1 + graze_length(end));
    return contact->element_a != elements.a || contact->element_b != elements.b
               ? "a contact names other elements than its candidate's"
           : !(fabs(graze_length(contact->normal) - 1) <= tolerance) ? "a normal is not unit"
           : !(graze_length(graze_minus(end, contact->on_b)) <= slack)
               ? "on_b is not on_a + distance * normal"
           : contact->distance > reach + slack ? "a contact lies beyond the reach"
                                               : NULL;
}

/* Whether those of `list` for these elements are just the ones that they get alone. */
static bool has_same(const contact_list *list, graze_pair elements, const contact_list *alone) {
    size_t found = 0;
    for (size_t i = 0; i < list->contacts.count; i++) {
        const graze_contact_point *contact = &list->contacts.items[i];
        if (contact->element_a == elements.a && contact->element_b == elements.b &&
            (found == alone->contacts.count ||
             memcmp((const char *)contact, (const char *)&alone->contacts.items[found++],
                    sizeof *contact) != 0)) {
            return false;
        }
    }
    return found == alone->contacts.count;
}

static double least_distance(const contact_list *list) {
    double least = INFINITY;
    for (size_t i = 0; i < list->contacts.count; i++) {
        least = gz_min(least, list->contacts.items[i].distance);
    }
    return least;
}

/* Manifolds may differ in their lesser points, and a deep overlap has several best normals. */
static bool mirrors(const contact_list *own, const contact_list *swapped, double reach) {
    const double least = least_distance(own), other = least_distance(swapped);
    if (isinf(least) || isinf(other)) {
        return gz_min(least, other) > reach - tolerance;
    }
    const bool lone = own->contacts.count == 1 && swapped->contacts.count == 1;
    return fabs(least - other) <= 100 * tolerance * (1 + fabs(least)) &&
           (!lone || fabs(least) < tolerance ||
            graze_dot(own->contacts.items->normal, swapped->contacts.items->normal) < 0);
}

static gz_fault inspect_elements(inspection *self, graze_pair elements, bool either_way) {
    const double reach = gz_reach(self->engine->intersection, self->a->model, self->b->model);
    run_test(self, false, &elements, 1, &self->alone);
    self->finding->checks += self->alone.contacts.count;
    for (size_t i = 0; i < self->alone.contacts.count; i++) {
        const char *flaw = flaw_of(&self->alone.contacts.items[i], elements, reach);
        GZ_PASS(flaw ? blame(self, elements, flaw) : GZ_NO_FAULT);
    }
    if (!has_same(&self->forwards, elements, &self->alone) ||
        !has_same(&self->backwards, elements, &self->alone)) {
        return blame(self, elements,
                     "its contacts depend on the other candidates, or on their order");
    }
    if (either_way) {
        run_test(self, true, &(graze_pair){elements.b, elements.a}, 1, &self->swapped);
    }
    return either_way && !mirrors(&self->alone, &self->swapped, reach)
               ? blame(self, elements, "its contacts change when the models are swapped")
               : GZ_NO_FAULT;
}

static gz_fault inspect_models(inspection *self, const gz_model_view *a, const gz_model_view *b) {
    const uint32_t order = self->functions.order(self->instance, &a->public, &b->public);
    const uint32_t reverse = self->functions.order(self->instance, &b->public, &a->public);
    self->a = order == GRAZE_SWAPPED ? b : a;
    self->b = order == GRAZE_SWAPPED ? a : b;
    if ((order == GRAZE_NO_TEST) != (reverse == GRAZE_NO_TEST)) {
        return blame(self, (graze_pair){0, 0}, "it has a test only with the models one way round");
    }
    self->elements.count = 0;
    for (uint32_t i = 0; order != GRAZE_NO_TEST && i < self->a->model->element_count; i++) {
        for (uint32_t k = a == b ? i + 1 : 0;
             k < self->b->model->element_count && self->elements.count < MOST_CANDIDATES; k++) {
            if (!gz_array_push(&self->elements, (graze_pair){i, k})) {
                return gz_blame(self->finding, GZ_FAILED_CALL, "memory ran out");
            }
        }
    }
    graze_pair *elements = self->elements.items;
    const size_t count = self->elements.count;
    if (count) {
        run_test(self, false, elements, count, &self->forwards);
        for (size_t i = 0; i < count / 2; i++) {
            const graze_pair held = elements[i];
            elements[i] = elements[count - 1 - i];
            elements[count - 1 - i] = held;
        }
        run_test(self, false, elements, count, &self->backwards);
    }
    /* Then which comes first depends on their order in the scene. */
    const bool either_way = a != b && order == GRAZE_AS_GIVEN && reverse == GRAZE_AS_GIVEN;
    for (size_t i = 0; i < count; i++) {
        GZ_PASS(inspect_elements(self, elements[i], either_way));
    }
    return GZ_NO_FAULT;
}

static graze_status view_models(const inspection *self, gz_model_view *views) {
    for (uint32_t i = 0; i < self->engine->world.models.count; i++) {
        const gz_model *model = gz_model_at(&self->engine->world, i);
        gz_indexed_mesh *mesh = gz_index_mesh(self->engine->index, i);
        views[i] = model->source ? gz_view_model(model) : views[i];
        GZ_TRY(mesh && model->kind <= GZ_TRIANGLE && self->functions.needs
                   ? gz_view_adjacency(&views[i], &mesh->adjacency,
                                       self->functions.needs(self->instance, &views[i].public))
                   : GRAZE_OK);
    }
    return GRAZE_OK;
}

gz_fault gz_inspect_intersection(graze_simulation *simulation, gz_component *component,
                                 gz_finding *finding) {
    inspection self = {.instance = gz_guest_instance(component),
                       .engine = &simulation->engine,
                       .finding = finding};
    gz_guest_table(component->class, GRAZE_INTERSECTION_ID, GRAZE_INTERSECTION_VERSION,
                   &self.functions, sizeof self.functions);
    const uint32_t count = self.engine->intersection ? self.engine->world.models.count : 0;
    gz_model_view *views = gz_alloc(self.engine->world.models.count, sizeof *views);
    gz_fault fault = views && view_models(&self, views) == GRAZE_OK
                         ? GZ_NO_FAULT
                         : gz_blame(finding, GZ_FAILED_CALL, "memory ran out");
    for (uint32_t i = 0; views && i < count; i++) {
        for (uint32_t k = i; k < count && views[i].model && !fault; k++) {
            fault = views[k].model ? inspect_models(&self, &views[i], &views[k]) : GZ_NO_FAULT;
        }
    }
    gz_free(views);
    gz_array_free(&self.elements);
    gz_array_free(&self.forwards.contacts);
    gz_array_free(&self.backwards.contacts);
    gz_array_free(&self.alone.contacts);
    gz_array_free(&self.swapped.contacts);
    return fault;
}
