#include "collision/gaps.h"

#include "base/cpu.h"
#include "collision/kept_contacts.h"
#include "collision/model_pairs.h"
#include "world/pair_filter.h"

#include <float.h>
#include <string.h>

/* Many thin pieces of compounds lie within the alarm distance of each other, as grains do. */
static bool is_thin_piece(const gz_gaps *self, const gz_model *model) {
    const gz_aabb box = gz_shape_bounds(model->shapes, GZ_POSE_IDENTITY);
    const gz_vec3 size = gz_sub(box.max, box.min);
    return model->state->body->model_end - model->state->body->first_model > 1 &&
           2 * gz_min(size.x, gz_min(size.y, size.z)) < self->alarm_distance;
}

static void note_model(gz_gaps *self, const gz_world *world, uint32_t slot) {
    if (slot < self->small.count) {
        const gz_model *model = slot < world->models.count ? gz_model_at(world, slot) : NULL;
        const bool small =
            model && model->state && model->state->body && model->shapes &&
            model->kind != GZ_PLANE &&
            (gz_shape_radius(model->shapes) < self->alarm_distance || is_thin_piece(self, model));
        self->small_count = self->small_count - self->small.items[slot] + small;
        self->small.items[slot] = small;
    }
}

graze_status gz_gaps_prepare(gz_gaps *self, const gz_engine *engine) {
    const gz_world *world = &engine->world;
    const gz_slot_changes *models = &world->changes.models;
    const bool all = self->alarm_distance != engine->intersection->alarm_distance;
    self->owed = false;
    while (models->added.count && self->small.count < world->models.count) {
        GZ_NEED(gz_array_push(&self->small, false));
    }
    self->alarm_distance = engine->intersection->alarm_distance;
    for (uint32_t i = 0; all && i < self->small.count; i++) {
        note_model(self, world, i);
    }
    const gz_slots lists[] = {models->removed, models->added, models->changed};
    for (size_t k = 0; k < GZ_COUNT(lists); k++) {
        for (size_t i = 0; i < lists[k].count; i++) {
            note_model(self, world, lists[k].items[i]);
        }
    }
    return GRAZE_OK;
}

void gz_gaps_free(gz_gaps *self) {
    if (self->driver) {
        gz_broad_driver_free(self->driver);
    }
    gz_array_free(&self->small);
    gz_array_free(&self->x);
    gz_array_free(&self->boxes);
    gz_array_free(&self->keys);
    gz_array_free(&self->pairs);
    gz_contact_set_free(&self->found);
}

void gz_gaps_begin(gz_gaps *self, gz_engine *engine) {
    self->narrowed = self->small_count > 0;
    if (self->narrowed) {
        engine->intersection->alarm_distance =
            gz_min(self->alarm_distance, engine->intersection->contact_distance);
    }
}

static bool is_kept(const gz_gaps *self, const gz_engine *engine, uint32_t slot) {
    return self->complete && engine->index->still.items[slot];
}

static bool add_pair(gz_gaps *self, const gz_engine *engine, uint32_t a, uint32_t b) {
    const gz_world *world = &engine->world;
    return (is_kept(self, engine, a) && is_kept(self, engine, b)) ||
           gz_judge_pair(gz_model_at(world, a), gz_model_at(world, b)) != GZ_PAIR_KEPT ||
           gz_joint_parting(world, gz_model_at(world, a)->state, gz_model_at(world, b)->state) ||
           gz_array_push(&self->keys, (gz_keyed){gz_touch_key((gz_touch){.a = a, .b = b}), 0});
}

/* Also lists the pairs that no broad phase reports: those of planes, and of a model with itself. */
static graze_status widen_boxes(gz_gaps *self, const gz_engine *engine) {
    const gz_world *world = &engine->world;
    const double *region = gz_collision_region(engine);
    self->boxes.count = self->keys.count = 0;
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        graze_box box = world->boxes[i];
        if (model->kind == GZ_PLANE || gz_box_is_empty(&box) ||
            !gz_box_in_region(engine, model, &box, region)) {
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            box.min[axis] = nextafterf(box.min[axis] - (float)self->alarm_distance / 2, -FLT_MAX);
            box.max[axis] = nextafterf(box.max[axis] + (float)self->alarm_distance / 2, FLT_MAX);
        }
        GZ_NEED(gz_array_push(&self->boxes, box) && add_pair(self, engine, i, i));
    }
    for (uint32_t i = 0; i < world->models.count; i++) {
        for (size_t k = 0; gz_model_at(world, i)->kind == GZ_PLANE && k < self->boxes.count; k++) {
            GZ_NEED(add_pair(self, engine, i, self->boxes.items[k].id));
        }
    }
    return GRAZE_OK;
}

static graze_status list_pairs(gz_gaps *self, gz_engine *engine) {
    if (!self->driver) {
        GZ_TRY(gz_broad_driver_create(&engine->runtime, engine->broad_phase->class,
                                      engine->broad_phase->instance, &self->driver));
    }
    GZ_TRY(widen_boxes(self, engine));
    const graze_pair *overlapping;
    size_t count;
    GZ_TRY(gz_broad_driver_find_pairs(self->driver, self->boxes.items, self->boxes.count,
                                      &overlapping, &count));
    for (size_t i = 0; i < count; i++) {
        GZ_NEED(add_pair(self, engine, overlapping[i].a, overlapping[i].b));
    }
    count = self->keys.count;
    GZ_NEED(gz_array_reserve(&self->keys, 2 * count + 1) && gz_array_resize(&self->pairs, count));
    gz_sort_by_key(self->keys.items, self->keys.items + count, count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = self->keys.items[i].key;
        self->pairs.items[i] = (graze_pair){(uint32_t)(key >> 32), (uint32_t)key};
    }
    return GRAZE_OK;
}

/* The tree of a mesh that deforms would not go back with its points. */
static bool has_only_bodies(const gz_world *world) {
    for (uint32_t i = 0; i < world->states.count; i++) {
        if (gz_state_at(world, i)->source && !gz_state_at(world, i)->body) {
            return false;
        }
    }
    return true;
}

static graze_status put_off(gz_gaps *self, const gz_world *world, bool was_owed) {
    if (!was_owed || !world->unchanged) {
        GZ_NEED(gz_array_resize(&self->x, world->position_count));
        memcpy(self->x.items, world->x, world->position_count * sizeof *world->x);
    }
    self->owed = self->unread = true;
    return GRAZE_OK;
}

graze_status gz_gaps_find(gz_gaps *self, gz_engine *engine) {
    const gz_world *world = &engine->world;
    const bool was_owed = self->owed && self->restores == world->restores;
    self->complete &= self->restores == world->restores;
    self->restores = world->restores;
    self->owed = false;
    if (!self->narrowed || self->unread || (self->complete && world->unchanged)) {
        return GRAZE_OK;
    }
    if (self->on_demand && (was_owed || has_only_bodies(world))) {
        return put_off(self, world, was_owed);
    }
    GZ_TRY(list_pairs(self, engine));
    gz_intersection *method = engine->intersection;
    const double narrow = method->alarm_distance;
    method->alarm_distance = self->alarm_distance;
    const graze_status status = engine->narrow_phase->collide(
        engine->narrow_phase, engine, self->pairs.items, self->pairs.count, &self->found);
    method->alarm_distance = narrow;
    gz_contact_set *found = &self->found;
    if (status || !gz_array_resize(&found->forces, found->contacts.count)) {
        found->touches.count = found->contacts.count = 0;
        return status ? status : GRAZE_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < found->forces.count; i++) {
        found->forces.items[i] = gz_v3(0, 0, 0);
    }
    return GRAZE_OK;
}

graze_status gz_gaps_end(gz_gaps *self, gz_engine *engine) {
    self->complete = !self->narrowed || !self->unread;
    self->unread = self->on_demand = false;
    if (!self->narrowed) {
        return GRAZE_OK;
    }
    self->narrowed = false;
    engine->intersection->alarm_distance = self->alarm_distance;
    const gz_touches *known = &engine->world.found.touches;
    gz_contact_set *found = &self->found;
    size_t kept = 0, next = 0;
    found->contacts.count = 0;
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch touch = found->touches.items[i];
        while (next < known->count && gz_touch_key(known->items[next]) < gz_touch_key(touch)) {
            next++;
        }
        if (next == known->count || gz_touch_key(known->items[next]) != gz_touch_key(touch)) {
            found->touches.items[kept++] = touch;
            found->contacts.count += touch.count;
        }
    }
    found->touches.count = kept;
    return kept ? gz_merge_contacts(&engine->world.found, found) : GRAZE_OK;
}

static void swap_positions(gz_gaps *self, const gz_world *world) {
    for (size_t i = 0; i < self->x.count; i++) {
        const double own = self->x.items[i];
        self->x.items[i] = world->x[i];
        world->x[i] = own;
    }
}

graze_status gz_gaps_catch_up(gz_gaps *self, gz_engine *engine) {
    if (!self->owed || self->restores != engine->world.restores) {
        return GRAZE_OK;
    }
    const uint64_t mode = gz_enter_float_mode();
    swap_positions(self, &engine->world);
    gz_gaps_begin(self, engine);
    const graze_status found = gz_gaps_find(self, engine), merged = gz_gaps_end(self, engine);
    swap_positions(self, &engine->world);
    gz_restore_float_mode(mode);
    self->owed = found || merged;
    self->complete = !self->owed;
    return found ? found : merged;
}
