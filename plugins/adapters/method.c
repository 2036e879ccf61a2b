#include "method.h"

#include "dynamics/mechanics.h"

_Static_assert(sizeof(graze_contact_point) == sizeof(gz_contact) &&
                   offsetof(graze_contact_point, id) == offsetof(gz_contact, id) &&
                   sizeof(graze_pair) == sizeof(gz_element_pair),
               "a guest reads and writes the core's own arrays");

typedef struct contact_sink {
    graze_contact_sink public;
    gz_contacts *contacts;
    bool failed;
    graze_contact_point spare; /* Takes what comes once memory has run out. */
} contact_sink;

static inline void open_sink(contact_sink *sink) {
    gz_contacts *contacts = sink->contacts;
    sink->failed = sink->failed || !gz_array_reserve(contacts, contacts->count + 1);
    graze_contact_point *items = (graze_contact_point *)contacts->items;
    sink->public.next = sink->failed ? &sink->spare : items + contacts->count;
    sink->public.limit = sink->failed ? &sink->spare + 1 : items + contacts->capacity;
}

static void close_sink(contact_sink *sink) {
    if (!sink->failed) {
        sink->contacts->count = (size_t)((gz_contact *)sink->public.next - sink->contacts->items);
    }
}

static void grow(graze_contact_sink *public) {
    close_sink((contact_sink *)public);
    open_sink((contact_sink *)public);
}

static const graze_model *view_of(const hosted_method *self, const gz_model *model) {
    return &self->views.items[model->index].public;
}

static gz_pair_order order(const gz_intersection *stage, const gz_model *a, const gz_model *b) {
    const hosted_method *self = (const hosted_method *)stage;
    const uint32_t given =
        self->functions.order(self->guest.self, view_of(self, a), view_of(self, b));
    return given == GRAZE_NO_TEST ? GZ_NO_TEST : given == GRAZE_SWAPPED ? GZ_SWAPPED : GZ_AS_GIVEN;
}

static bool makes_sense(const gz_contact *contact, const gz_model *a, const gz_model *b) {
    const gz_vec3 sum = gz_add(gz_add(contact->on_a, contact->on_b), contact->normal);
    return (contact->element_a < a->element_count) & (contact->element_b < b->element_count) &
           (fabs(sum.x + sum.y + sum.z + contact->distance) < INFINITY);
}

static bool test(const gz_intersection *stage, const gz_model *a, const gz_model *b,
                 const gz_element_pair *elements, size_t count, gz_contacts *contacts) {
    hosted_method *self = (hosted_method *)stage;
    const gz_intersection *last = self->guest.engine->intersection;
    const graze_candidates candidates = {.size = sizeof candidates,
                                         .a = view_of(self, a),
                                         .b = view_of(self, b),
                                         .elements = (const graze_pair *)elements,
                                         .count = count,
                                         .reach = gz_reach(last, a, b),
                                         .rest = gz_resting_gap(last, a, b),
                                         .manifold = gz_lend_manifold};
    const size_t first = contacts->count;
    contact_sink sink; /* Not zeroed, for the sake of lone elements. */
    sink.public.grow = grow;
    sink.contacts = contacts;
    sink.failed = false;
    open_sink(&sink);
    self->functions.test(self->guest.self, &candidates, &sink.public);
    close_sink(&sink);
    bool sound = true;
    for (size_t i = first; i < contacts->count; i++) {
        sound &= makes_sense(&contacts->items[i], a, b);
    }
    if (!sound) {
        contacts->count = first;
        self->misreported = true;
    }
    return !sink.failed;
}

static graze_status conclude(gz_intersection *stage) {
    hosted_method *self = (hosted_method *)stage;
    if (!atomic_exchange(&self->misreported, false)) {
        return GRAZE_OK;
    }
    gz_say_of(self->guest.source, GRAZE_ERROR,
              "it gave a contact that is not finite, or on an element that its model lacks");
    return GRAZE_PLUGIN_FAILED;
}

static void expect(const gz_intersection *stage, uint32_t soon, uint32_t later) {
    const gz_model_view *views = ((const hosted_method *)stage)->views.items;
    __builtin_prefetch(&views[later]);
    __builtin_prefetch(views[soon].public.vertices);
    __builtin_prefetch(views[soon].public.sizes);
}

static graze_status prepare_model(gz_intersection *stage, gz_index *index, const gz_model *model) {
    hosted_method *self = (hosted_method *)stage;
    GZ_NEED(gz_array_resize(&self->views, index->slots.count));
    gz_model_view *view = &self->views.items[model->index];
    gz_indexed_mesh *mesh = gz_index_mesh(index, model->index);
    *view = gz_view_model(model);
    return mesh && model->kind <= GZ_TRIANGLE && self->functions.needs
               ? gz_view_adjacency(view, &mesh->adjacency,
                                   self->functions.needs(self->guest.self, &view->public))
               : GRAZE_OK;
}

graze_status build_method(void *instance, gz_component *component, gz_engine *engine) {
    hosted_method *self = component->product = instance;
    self->stage = (gz_intersection){.prepare_model = prepare_model,
                                    .order = order,
                                    .test = test,
                                    .expect = expect,
                                    .conclude = conclude};
    gz_guest_table(component->class, GRAZE_INTERSECTION_ID, GRAZE_INTERSECTION_VERSION,
                   &self->functions, sizeof self->functions);
    return gz_create_guest(&self->guest, component, engine,
                           !self->functions.order  ? "order"
                           : !self->functions.test ? "test"
                                                   : NULL);
}

void release_method(void *instance) {
    hosted_method *self = instance;
    gz_destroy_guest(&self->guest);
    gz_array_free(&self->views);
}

static graze_status take_distance(const gz_component *component, gz_engine *engine,
                                  const char *name, double *distance) {
    const graze_attribute *row = gz_find_attribute(&component->class->about, name);
    if (row && row->type == GRAZE_REAL) {
        GZ_TRY(component->progress == GZ_BUILT ? gz_remember(engine, distance, sizeof *distance)
                                               : GRAZE_OK);
        memcpy(distance, (const char *)component->instance + row->offset, sizeof *distance);
    }
    return GRAZE_OK;
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    gz_intersection *stage = instance;
    GZ_TRY(take_distance(component, engine, "alarmDistance", &stage->alarm_distance));
    GZ_TRY(take_distance(component, engine, "contactDistance", &stage->contact_distance));
    return stage->alarm_distance < 0 ? gz_refuse(component, "\"alarmDistance\" is below zero")
                                     : GRAZE_OK;
}

static const graze_attribute attributes[] = {GZ_INERT("")};

GZ_ADAPTER_COMPONENT(last_method_adapter, hosted_method, GRAZE_INTERSECTION_ID GZ_LAST_IN_CHAIN,
                     attributes, .role = GZ_ROLE_INTERSECTION, .build = build_method,
                     .derive = derive, .release = release_method);
