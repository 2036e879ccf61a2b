/* Touches are judged where the step has left the bodies, and by the forces that they bore in it. */
#include "step/events.h"

#include "collision/kept_contacts.h"
#include "step/stages.h"
#include "world/pair_filter.h"

#include <string.h>

/* In metres, beyond the gap at which two would rest: they have parted. Without it, a body that
 * trembles on another would begin and end in every step. */
static const double parted = 1e-3;

enum {
    TOUCHED = 1, /* Before this step. */
    MET = 2,     /* In it. */
    NEAR = 4,    /* After it. */
};

struct gz_meeting {
    graze_pair models;
    uint32_t marks;
    double speculative[2]; /* As the step left them. */
};
typedef struct gz_meeting meeting;

static uint64_t key_of(graze_pair pair) {
    return (uint64_t)pair.a << 32 | pair.b;
}

static graze_pair ordered(uint32_t a, uint32_t b) {
    return a < b ? (graze_pair){a, b} : (graze_pair){b, a};
}

static bool is_pushed(const gz_contact_set *set, const gz_touch *touch) {
    bool pushed = false;
    for (uint32_t i = touch->first; i < touch->first + touch->count; i++) {
        pushed |= gz_length_squared(set->forces.items[i]) > 0;
    }
    return pushed;
}

graze_status gz_guess_touching(gz_engine *engine) {
    const gz_contact_set *found = &engine->world.found;
    gz_events *self = engine->events;
    self->touching.count = 0;
    for (size_t i = 0; i < found->touches.count && engine->world.step; i++) {
        const gz_touch *touch = &found->touches.items[i];
        if (is_pushed(found, touch) || gz_least_distance(found, touch) < 0) {
            GZ_NEED(gz_array_push(&self->touching, ordered(touch->a, touch->b)));
        }
    }
    return GRAZE_OK;
}

graze_status gz_record_events(gz_engine *engine) {
    if (engine->events) {
        return GRAZE_OK;
    }
    GZ_NEED(engine->events = gz_alloc(1, sizeof *engine->events));
    const graze_status status = gz_guess_touching(engine);
    if (status != GRAZE_OK) {
        gz_free_events(engine);
    }
    return status;
}

void gz_clear_events(gz_events *events) {
    events->list.count = events->names.count = 0;
}

void gz_free_events(gz_engine *engine) {
    gz_events *self = engine->events;
    if (self) {
        gz_array_free(&self->list);
        gz_array_free(&self->names);
        gz_array_free(&self->touching);
        gz_array_free(&self->start);
        gz_array_free(&self->pairs);
        gz_array_free(&self->meetings);
        gz_array_free(&self->keys);
        gz_contact_set_free(&self->found);
        gz_free(self);
    }
    engine->events = NULL;
}

void gz_forget_removed(gz_engine *engine) {
    gz_events *self = engine->events;
    const gz_table *models = &engine->world.models;
    if (self && engine->world.changes.models.removed.count) {
        size_t kept = 0;
        for (size_t i = 0; i < self->touching.count; i++) {
            const graze_pair pair = self->touching.items[kept] = self->touching.items[i];
            kept += gz_table_holds(models, pair.a) && gz_table_holds(models, pair.b);
        }
        self->touching.count = kept;
    }
}

graze_status gz_start_events(gz_engine *engine) {
    const gz_world *world = &engine->world;
    GZ_NEED(gz_array_resize(&engine->events->start, world->position_count));
    if (world->position_count) {
        memcpy(engine->events->start.items, world->x, world->position_count * sizeof *world->x);
    }
    return GRAZE_OK;
}

static graze_status add_event(gz_engine *engine, gz_event_kind kind, const char *a, const char *b) {
    gz_events *self = engine->events;
    gz_event event = {kind, engine->world.step, .time = engine->world.time};
    GZ_NEED(a && b);
    for (int side = 0; side < 2; side++) {
        const size_t size = strlen(side ? b : a) + 1, start = event.names[side] = self->names.count;
        GZ_NEED(gz_array_resize(&self->names, start + size));
        memcpy(self->names.items + start, side ? b : a, size);
    }
    GZ_NEED(gz_array_push(&self->list, event));
    return GRAZE_OK;
}

/* The pairs of the step's last pass, and those that touched. Both lists are sorted. */
static graze_status list_meetings(gz_engine *engine) {
    gz_events *self = engine->events;
    const gz_world *world = &engine->world;
    GZ_NEED(gz_array_reserve(&self->meetings, world->pairs.count + self->touching.count));
    self->meetings.count = 0;
    for (size_t i = 0, k = 0; i < world->pairs.count || k < self->touching.count;) {
        const uint64_t found = i < world->pairs.count ? key_of(world->pairs.items[i]) : UINT64_MAX;
        const uint64_t old =
            k < self->touching.count ? key_of(self->touching.items[k]) : UINT64_MAX;
        const graze_pair pair = found < old ? world->pairs.items[i] : self->touching.items[k];
        const gz_model *a = gz_model_at(world, pair.a), *b = gz_model_at(world, pair.b);
        i += found <= old;
        k += old <= found;
        if (a->object != b->object) {
            self->meetings.items[self->meetings.count++] =
                (meeting){pair, old <= found ? TOUCHED : 0, {a->speculative, b->speculative}};
        }
    }
    return GRAZE_OK;
}

/* Its touches rise as the meetings do. Only the step's own contacts have forces. */
static void mark_touches(gz_engine *engine, const gz_contact_set *set) {
    gz_events *self = engine->events;
    meeting *at = self->meetings.items, *end = at + self->meetings.count;
    for (size_t i = 0; i < set->touches.count; i++) {
        const gz_touch *touch = &set->touches.items[i];
        while (at < end && key_of(at->models) < gz_touch_key(*touch)) {
            at++;
        }
        if (at == end || key_of(at->models) != gz_touch_key(*touch)) {
            continue;
        }
        const double gap = gz_least_distance(set, touch);
        const double rest =
            gz_resting_gap(engine->intersection, gz_model_at(&engine->world, touch->a),
                           gz_model_at(&engine->world, touch->b));
        if (set == &self->found) {
            at->marks |= (gap < 0 ? MET : 0U) | (gap <= rest + parted ? NEAR : 0U);
        } else {
            at->marks |= gap < 0 || is_pushed(set, touch) ? MET : 0;
        }
    }
}

static bool sleeps(const gz_model *model) {
    return !model->state || model->state->asleep;
}

/* Two that sleep stay as they were, unless they have only now met. */
static graze_status measure_gaps(gz_engine *engine) {
    gz_events *self = engine->events;
    gz_world *world = &engine->world;
    const gz_intersection *method = engine->intersection;
    GZ_NEED(gz_array_reserve(&self->pairs, self->meetings.count));
    self->pairs.count = self->found.touches.count = self->found.contacts.count = 0;
    for (meeting *at = self->meetings.items; at < self->meetings.items + self->meetings.count;
         at++) {
        gz_model *a = gz_model_at(world, at->models.a), *b = gz_model_at(world, at->models.b);
        if (gz_judge_pair(a, b) != GZ_PAIR_KEPT || gz_joint_parting(world, a->state, b->state)) {
            continue;
        }
        if (sleeps(a) && sleeps(b) && (at->marks & MET || !(at->marks & TOUCHED))) {
            at->marks |= at->marks & MET ? NEAR : 0;
        } else {
            a->speculative = b->speculative =
                gz_max(parted + (method->contact_distance - method->alarm_distance) / 2, 0);
            self->pairs.items[self->pairs.count++] = at->models;
        }
    }
    const graze_status status = engine->narrow_phase->collide(
        engine->narrow_phase, engine, self->pairs.items, self->pairs.count, &self->found);
    for (const meeting *at = self->meetings.items; at < self->meetings.items + self->meetings.count;
         at++) {
        gz_model_at(world, at->models.a)->speculative = at->speculative[0];
        gz_model_at(world, at->models.b)->speculative = at->speculative[1];
    }
    GZ_TRY(status);
    mark_touches(engine, &self->found);
    return GRAZE_OK;
}

static graze_status sweep_sensors(gz_engine *engine) {
    gz_events *self = engine->events;
    for (meeting *at = self->meetings.items; at < self->meetings.items + self->meetings.count;
         at++) {
        const gz_model *a = gz_model_at(&engine->world, at->models.a),
                       *b = gz_model_at(&engine->world, at->models.b);
        if (((a->flags | b->flags) & GZ_MODEL_SENSOR) && (a->flags & b->flags & GZ_MODEL_PLACED) &&
            !(at->marks & (TOUCHED | MET)) && !(sleeps(a) && sleeps(b))) {
            bool crosses;
            GZ_TRY(gz_crosses_sensor(engine, at->models, &crosses));
            at->marks |= crosses ? MET : 0;
        }
    }
    return GRAZE_OK;
}

/* The meetings of two nodes' models. Each that touches afterwards gets the mark TOUCHED. */
static graze_status judge_nodes(gz_engine *engine, const gz_keyed *first, const gz_keyed *end) {
    meeting *meetings = engine->events->meetings.items;
    uint32_t marks = 0;
    for (const gz_keyed *at = first; at < end; at++) {
        marks |= meetings[at->index].marks;
    }
    const bool touches = marks & (TOUCHED | MET);
    for (const gz_keyed *at = first; at < end; at++) {
        meetings[at->index].marks = touches && (meetings[at->index].marks & NEAR) ? TOUCHED : 0;
    }
    gz_node *a = gz_model_at(&engine->world, meetings[first->index].models.a)->source->node;
    gz_node *b = gz_model_at(&engine->world, meetings[first->index].models.b)->source->node;
    GZ_TRY(touches && !(marks & TOUCHED)
               ? add_event(engine, GZ_BEGIN, gz_node_path(a), gz_node_path(b))
               : GRAZE_OK);
    return touches && !(marks & NEAR) ? add_event(engine, GZ_END, gz_node_path(a), gz_node_path(b))
                                      : GRAZE_OK;
}

static graze_status find_touches(gz_engine *engine) {
    gz_events *self = engine->events;
    GZ_TRY(list_meetings(engine));
    mark_touches(engine, &engine->world.found);
    GZ_TRY(measure_gaps(engine));
    GZ_TRY(engine->rigid_solver && engine->rigid_solver->continuous ? sweep_sensors(engine)
                                                                    : GRAZE_OK);
    GZ_NEED(gz_array_reserve(&self->keys, 2 * self->meetings.count) &&
            gz_array_reserve(&self->touching, self->meetings.count));
    gz_keyed *keys = self->keys.items;
    size_t count = 0;
    for (uint32_t i = 0; i < self->meetings.count; i++) {
        const meeting *at = &self->meetings.items[i];
        keys[count] = (gz_keyed){key_of(ordered(gz_model_at(&engine->world, at->models.a)->object,
                                                gz_model_at(&engine->world, at->models.b)->object)),
                                 i};
        count += at->marks != 0;
    }
    gz_sort_by_key(keys, keys + count, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end].key == keys[first].key) {
            end++;
        }
        GZ_TRY(judge_nodes(engine, keys + first, keys + end));
    }
    self->touching.count = 0;
    for (size_t i = 0; i < self->meetings.count; i++) {
        self->touching.items[self->touching.count] = self->meetings.items[i].models;
        self->touching.count += self->meetings.items[i].marks & TOUCHED;
    }
    return GRAZE_OK;
}

graze_status gz_find_events(gz_engine *engine) {
    const gz_world *world = &engine->world;
    GZ_TRY(engine->narrow_phase && engine->intersection ? find_touches(engine) : GRAZE_OK);
    for (uint32_t i = 0; i < world->joints.count; i++) {
        const gz_joint *joint = gz_joint_at(world, i);
        GZ_TRY(joint->history.broke == world->step ? add_event(engine, GZ_BREAK, joint->path, "")
                                                   : GRAZE_OK);
    }
    return GRAZE_OK;
}
