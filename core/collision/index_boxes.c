/* Bounds every model in one loop, by a method chosen for each when it is added. */
#include "base/scans.h"
#include "collision/index.h"
#include "world/element.h"
#include "world/pair_filter.h"

#include <float.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MODELS_PER_TASK = 1024, /* Whole words of bits. */
    FEW_MOVED = 4,          /* Up to one model in this many, the broad phase is told which. */
};

typedef enum bounds_method {
    NO_BOX,
    FROZEN,     /* Not `moving`: it keeps its first box. */
    ONE_SPHERE, /* Centred on its state's first point. */
    ALL_POINTS, /* Every point of its state is in some element. */
    ELEMENTS,
    TURNED_BOX, /* A rigid mesh is never refitted: its own box is turned. */
} bounds_method;

typedef struct update {
    gz_index *index;
    _Atomic size_t moved;
} update;

static gz_aabb bound_corners(const gz_model *model) {
    const double *x = model->state->x;
    const uint32_t *corners = model->mesh->corners;
    gz_aabb boxes[2] = {GZ_EMPTY_AABB, GZ_EMPTY_AABB}; /* Two chains overlap in the processor. */
    for (size_t i = 0, j = (size_t)model->element_count * gz_corners_per_element(model); i < j--;
         i++) {
        boxes[0] = gz_aabb_with(boxes[0], gz_load3(x + 3 * (size_t)corners[i]));
        boxes[1] = gz_aabb_with(boxes[1], gz_load3(x + 3 * (size_t)corners[j]));
    }
    return gz_aabb_union(boxes[0], boxes[1]);
}

static gz_aabb bound_elements(const gz_model *model) {
    if (!model->shapes && !(model->flags & GZ_MODEL_PLACED) && model->mesh->corners) {
        return bound_corners(model);
    }
    gz_aabb box = GZ_EMPTY_AABB;
    for (uint32_t i = 0; i < model->element_count && model->shapes; i++) {
        box = gz_aabb_union(box, gz_solid_bounds(model, i));
    }
    for (uint32_t i = 0; i < model->element_count && !model->shapes; i++) {
        for (uint32_t k = 0; k < gz_corners_per_element(model); k++) {
            box = gz_aabb_with(box, gz_model_vertex(model, gz_element_vertex(model, i, k)));
        }
    }
    return box;
}

static gz_aabb bound_turned(const gz_model *model, gz_aabb own) {
    const gz_shape box = {.kind = GZ_BOX, .size = gz_scale(gz_sub(own.max, own.min), 0.5)};
    gz_pose pose = gz_model_pose(model, 0);
    pose.position = gz_to_world(pose, gz_lerp(own.min, own.max, 0.5));
    return gz_shape_bounds(&box, pose);
}

static gz_aabb bound_points(const gz_index *self, const gz_state *state) {
    gz_aabb box;
    GZ_KERNEL_FOR(self->engine->runtime.simd, gz_find_extremes)
    (state->x, state->size, &box.min, &box.max);
    return box;
}

static inline gz_aabb bound(const gz_index *self, const gz_model *model, bounds_method method) {
    switch (method) {
    case ONE_SPHERE:
        return gz_ball_bounds(gz_load3(model->state->x), model->shapes->size.x);
    case ALL_POINTS:
        return bound_points(self, model->state);
    case TURNED_BOX:
        return bound_turned(model, self->meshes.items[model->index]->box);
    default:
        return bound_elements(model);
    }
}

/* The next float up unless it is exact, and finite even for NaN. */
static inline float round_up(double value) {
    const float nearest = (float)gz_clamp(value, -FLT_MAX, FLT_MAX);
    int32_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    bits += ((nearest < value) & (nearest < FLT_MAX)) * (bits >> 31 | 1);
    float rounded;
    memcpy(&rounded, &bits, sizeof rounded);
    return rounded;
}

static inline void refit(const gz_index *self, const gz_model *model, bounds_method method) {
    const gz_aabb tight = bound(self, model, method);
    const double margin = gz_box_margin(self->engine, model);
    graze_box *box = &self->engine->world.boxes[model->index];
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = -round_up(margin - gz_axis(tight.min, axis));
        const float max = round_up(gz_axis(tight.max, axis) + margin);
        box->max[axis] = max > box->min[axis] ? max : box->min[axis];
    }
}

static void update_models(void *context, size_t task, uint32_t worker) {
    (void)worker;
    update *job = context;
    const gz_index *self = job->index;
    const gz_world *world = &self->engine->world;
    const size_t first = task * MODELS_PER_TASK, left = world->models.count - first;
    const size_t end = first + (left < MODELS_PER_TASK ? left : MODELS_PER_TASK);
    size_t moved = 0;
    memset(self->moved.items + first / 64, 0, (end - first + 63) / 64 * sizeof(uint64_t));
    for (size_t i = first; i < end; i++) {
        gz_index_slot *slot = &self->slots.items[i];
        /* A body moves in the step that puts it to sleep, so it is still only from the next. */
        const bool rests = !slot->asleep || *slot->asleep, still = rests && slot->rested;
        self->still.items[i] = still;
        if (!still) {
            slot->rested = rests;
            slot->seen = true;
            self->moved.items[i / 64] |= UINT64_C(1) << i % 64;
            moved++;
            if (slot->asleep && slot->bounds_method > FROZEN) {
                refit(self, gz_model_at(world, i), slot->bounds_method);
            }
        }
    }
    if (moved) {
        atomic_fetch_add_explicit(&job->moved, moved, memory_order_relaxed);
    }
}

static graze_status list_models(gz_index *self) {
    uint32_t first = 0, end = 0;
    self->given_count = self->unpaired.count = 0;
    for (uint32_t i = 0; i < self->slots.count; i++) {
        GZ_NEED(!self->slots.items[i].unpaired || gz_array_push(&self->unpaired, i));
        if (self->slots.items[i].bounds_method != NO_BOX) {
            first = self->given_count++ ? first : i;
            end = i + 1;
        }
    }
    const bool has_gaps = self->given_count < end - first;
    GZ_NEED(!has_gaps || gz_array_reserve(&self->packed, self->given_count));
    self->given = self->engine->world.boxes + first;
    self->edited = false;
    return GRAZE_OK;
}

/* Boxes keep their places, as the broad phase's driver is quickest then: the last fills a gap. */
static graze_status pack_boxes(gz_index *self) {
    const graze_box *boxes = self->engine->world.boxes;
    for (uint32_t i = 0; i < self->slots.count; i++) {
        gz_index_slot *slot = &self->slots.items[i];
        if (slot->bounds_method == NO_BOX && slot->place) {
            const graze_box last = self->packed.items[--self->packed.count];
            self->packed.items[slot->place - 1] = last;
            self->slots.items[last.id].place = slot->place;
            slot->place = 0;
        } else if (slot->bounds_method != NO_BOX && !slot->place) {
            GZ_NEED(gz_array_push(&self->packed, boxes[i]));
            slot->place = (uint32_t)self->packed.count;
        } else if (slot->place && !self->still.items[i]) {
            self->packed.items[slot->place - 1] = boxes[i];
        }
    }
    self->given = self->packed.items;
    return GRAZE_OK;
}

/* While no box comes or goes. */
static void list_suspects(gz_index *self) {
    const graze_box *boxes = self->engine->world.boxes;
    self->suspects.count = self->given_count / 64 + 1;
    memset(self->suspects.items, 0, self->suspects.count * sizeof(uint64_t));
    for (size_t i = 0; (i = gz_index_next_moved(self, i)) != SIZE_MAX; i++) {
        const gz_index_slot *slot = &self->slots.items[i];
        if (slot->bounds_method == NO_BOX) {
            continue;
        }
        const size_t place = self->packed.items ? slot->place - 1 : i - self->given->id;
        self->given[place] = boxes[i];
        self->suspects.items[place / 64] |= UINT64_C(1) << place % 64;
    }
}

graze_status gz_index_update_boxes(gz_index *self, bool *moved) {
    const size_t count = self->engine->world.models.count;
    update job = {.index = self};
    self->moved.count = (count + 63) / 64;
    self->suspects.count = 0;
    gz_parallel_for(self->engine->runtime.pool, (count + MODELS_PER_TASK - 1) / MODELS_PER_TASK,
                    update_models, &job);
    if (!(*moved = job.moved)) {
        return GRAZE_OK;
    }
    if (!self->edited && job.moved <= count / FEW_MOVED) {
        list_suspects(self);
        return GRAZE_OK;
    }
    GZ_TRY(self->edited ? list_models(self) : GRAZE_OK);
    return self->packed.items ? pack_boxes(self) : GRAZE_OK;
}

static graze_status choose_for_deforming(const gz_model *model, bounds_method *method) {
    bool *used = gz_alloc(model->state->size, sizeof *used);
    GZ_NEED(used);
    for (uint32_t i = 0; i < model->element_count; i++) {
        for (uint32_t k = 0; k < gz_corners_per_element(model); k++) {
            used[gz_element_vertex(model, i, k)] = true;
        }
    }
    *method = memchr(used, false, model->state->size) ? ELEMENTS : ALL_POINTS;
    gz_free(used);
    return GRAZE_OK;
}

graze_status gz_index_plan_box(gz_index *self, const gz_model *model) {
    const bool takes_part = model->flags & GZ_MODEL_ACTIVE && model->element_count;
    bounds_method method = model->state ? TURNED_BOX : ELEMENTS;
    if (!takes_part || model->kind == GZ_PLANE) {
        method = NO_BOX;
    } else if (model->shapes) {
        const bool centred = model->kind == GZ_SPHERE && model->state && !model->local;
        method = centred && model->element_count == 1 ? ONE_SPHERE : ELEMENTS;
    } else if (model->state && !(model->flags & GZ_MODEL_PLACED)) {
        GZ_TRY(choose_for_deforming(model, &method));
    }
    const uint32_t flags = model->flags & GZ_MODEL_SIMULATED ? 0 : GRAZE_BOX_STATIC;
    self->engine->world.boxes[model->index] =
        (graze_box){{1, 1, 1}, model->index, {-1, -1, -1}, flags};
    if (method != NO_BOX) {
        refit(self, model, method);
        method = model->flags & GZ_MODEL_MOVING ? method : FROZEN;
    }
    /* A plane has no state even in a node that has one, so its owner says too little there. */
    const bool filtered = (model->kind == GZ_PLANE && !model->state &&
                           gz_peek(model->source->node, GZ_ROLE_STATE, GZ_AT_OR_ABOVE)) ||
                          model->group_count || (model->flags & GZ_MODEL_SENSOR) ||
                          model->layers != UINT32_MAX || model->collides_with != UINT32_MAX;
    const uint32_t no_state = GZ_NONE - 1, owner = model->state ? model->state->index : no_state;
    gz_index_slot *slot = &self->slots.items[model->index];
    *slot = (gz_index_slot){.asleep = model->state ? &model->state->asleep : NULL,
                            .owner = filtered ? GZ_NONE : owner,
                            .bounds_method = (uint8_t)method,
                            .place = slot->place,
                            .seen = slot->seen,
                            .unpaired = (takes_part && model->kind == GZ_PLANE) ||
                                        gz_judge_pair(model, model) == GZ_PAIR_KEPT};
    self->edited = true;
    return GRAZE_OK;
}
