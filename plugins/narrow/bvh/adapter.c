/* Runs a guest with the interface of graze/narrow_phase.h in place of the trees. */
#include "schedule.h"

#include "step/guest.h"
#include "step/stages.h"
#include "step/views.h"

#include <graze/narrow_phase.h>
#include <stdatomic.h>

typedef struct hosted_search {
    gz_narrow_phase stage;
    gz_guest guest;
    graze_narrow_phase functions;
    schedule work;
    GZ_ARRAY(gz_model_view) views; /* By slot. One that is not in this pass has no `model`. */
    GZ_ARRAY(const graze_model *) searched;
    atomic_bool invented; /* It has named an element that does not exist. */
} hosted_search;

typedef struct element_sink {
    graze_pair_sink public;
    workspace *scratch;
    bool failed;
} element_sink;

/* If memory runs out it starts over, in the room that it has. */
static void grow(graze_pair_sink *public) {
    element_sink *sink = (element_sink *)public;
    __typeof__(sink->scratch->reported) *pairs = &sink->scratch->reported;
    const size_t count = (size_t)(public->next - pairs->items);
    sink->failed |= !gz_array_reserve(pairs, count + GRAZE_PAIR_SINK_ROOM);
    public->next = pairs->items + (sink->failed ? 0 : count);
    public->limit = pairs->items + pairs->capacity;
}

/* Leaves the valid pairs of the first `count` in the scratch's `keys`, in order. */
static bool sort_reported(hosted_search *self, const gz_model *a, const gz_model *b, size_t count,
                          workspace *scratch) {
    if (!gz_array_reserve(&scratch->keys, 2 * count)) {
        return false;
    }
    scratch->keys.count = 0;
    for (size_t i = 0; i < count; i++) {
        graze_pair pair = scratch->reported.items[i];
        pair = a == b && pair.a > pair.b ? (graze_pair){pair.b, pair.a} : pair;
        if (pair.a >= a->element_count || pair.b >= b->element_count) {
            self->invented = true;
        } else if (a != b || pair.a != pair.b) {
            scratch->keys.items[scratch->keys.count++] =
                (gz_keyed){(uint64_t)pair.a * b->element_count + pair.b, 0};
        }
    }
    gz_sort_by_key(scratch->keys.items, scratch->keys.items + count, scratch->keys.count);
    return true;
}

bool search_as_guest(hosted_search *self, const gz_model *a, const gz_model *b,
                     const gz_tree_search *search, workspace *scratch) {
    if (!gz_array_reserve(&scratch->reported, GRAZE_PAIR_SINK_ROOM)) {
        return false;
    }
    graze_pair *start = scratch->reported.items;
    element_sink sink = {{start, start + scratch->reported.capacity, grow}, scratch, false};
    self->functions.search(self->guest.self, &self->views.items[a->index].public,
                           &self->views.items[b->index].public, search->reach, &sink.public);
    if (sink.failed ||
        !sort_reported(self, a, b, (size_t)(sink.public.next - scratch->reported.items), scratch)) {
        return false;
    }
    const gz_keyed *keys = scratch->keys.items;
    gz_element_pair batch[GRAZE_PAIR_SINK_ROOM];
    for (size_t i = 0; i < scratch->keys.count;) {
        size_t count = 0;
        for (; i < scratch->keys.count && count < GZ_COUNT(batch); i++) {
            batch[count] = (gz_element_pair){(uint32_t)(keys[i].key / b->element_count),
                                             (uint32_t)(keys[i].key % b->element_count)};
            count += i == 0 || keys[i].key != keys[i - 1].key;
        }
        if (count && !search->visit(search->context, batch, count)) {
            return false;
        }
    }
    return true;
}

static graze_status list_models(hosted_search *self, const pass_input *input, size_t count) {
    const gz_world *world = input->world;
    GZ_NEED(gz_array_resize(&self->views, world->models.count));
    for (size_t i = 0; i < self->views.count; i++) {
        self->views.items[i].model = NULL;
    }
    for (const graze_pair *pair = input->pairs; pair < input->pairs + count; pair++) {
        const gz_model *a = gz_model_at(world, pair->a), *b = gz_model_at(world, pair->b);
        if ((a->element_count > 1 || b->element_count > 1) && !is_taken_whole(input, *pair) &&
            input->method->order(input->method, a, b) != GZ_NO_TEST) {
            self->views.items[pair->a].model = a;
            self->views.items[pair->b].model = b;
        }
    }
    self->searched.count = 0;
    for (gz_model_view *view = self->views.items; view < self->views.items + self->views.count;
         view++) {
        if (view->model) {
            *view = gz_view_model(view->model);
            GZ_NEED(gz_array_push(&self->searched, &view->public));
        }
    }
    return GRAZE_OK;
}

static graze_status collide(gz_narrow_phase *stage, gz_engine *engine, const graze_pair *pairs,
                            size_t count, gz_contact_set *found) {
    hosted_search *self = (hosted_search *)stage;
    if (!count) {
        return GRAZE_OK;
    }
    const pass_input input = {engine->intersection, &engine->world, pairs,
                              engine->index,        NULL,           self};
    GZ_TRY(list_models(self, &input, count));
    if (self->functions.begin && self->searched.count) {
        const graze_narrow_pass pass = {sizeof pass, engine->world.models.count,
                                        &self->guest.services.host, self->searched.items,
                                        self->searched.count};
        gz_enter_guest(&self->guest, false);
        GZ_TRY(
            gz_leave_guest(&self->guest, "begin", self->functions.begin(self->guest.self, &pass)));
    }
    GZ_TRY(schedule_run(&self->work, engine->runtime.pool, &input, count, found));
    if (atomic_exchange(&self->invented, false)) {
        gz_say_of(self->guest.source, GRAZE_ERROR, "it reported an element that its model lacks");
        return GRAZE_PLUGIN_FAILED;
    }
    return conclude_tests(engine->intersection);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    hosted_search *self = component->product = instance;
    self->stage.collide = collide;
    gz_guest_table(component->class, GRAZE_NARROW_PHASE_ID, GRAZE_NARROW_PHASE_VERSION,
                   &self->functions, sizeof self->functions);
    GZ_TRY(schedule_create(&self->work, engine->runtime.pool));
    return gz_create_guest(&self->guest, component, engine,
                           self->functions.search ? NULL : "search");
}

static void release(void *instance) {
    hosted_search *self = instance;
    gz_destroy_guest(&self->guest);
    schedule_free(&self->work);
    gz_array_free(&self->views);
    gz_array_free(&self->searched);
}

static const graze_attribute attributes[] = {GZ_INERT("")};

GZ_ADAPTER_COMPONENT(narrow_phase_adapter, hosted_search, GRAZE_NARROW_PHASE_ID, attributes,
                     .role = GZ_ROLE_NARROW_PHASE, .build = build, .release = release);
