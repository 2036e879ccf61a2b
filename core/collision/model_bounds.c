/* Bounds every model in one loop, by a plan chosen for each at load. */
#include "collision/model_bounds.h"

#include <float.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MODELS_PER_TASK = 1024
};

typedef enum bounds_method {
    NO_BOX,
    FROZEN,
    ONE_SPHERE, /* Centred on its state's first point. */
    SOLIDS,
    ALL_POINTS, /* Every point of its state is in some element. */
    CORNERS,
    TURNED_BOX, /* A rigid mesh is never refitted: its own box is turned. */
} bounds_method;

struct gz_bounds_plan {
    uint32_t mesh_box; /* For TURNED_BOX. */
    uint8_t method;
    bool rested; /* At the last pass. */
};

typedef struct update {
    gz_model_bounds *bounds;
    atomic_bool moved;
} update;

static const gz_aabb nothing = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static inline gz_aabb around(gz_vec3 center, gz_vec3 half) {
    return (gz_aabb){gz_sub(center, half), gz_add(center, half)};
}

static inline gz_aabb joined(gz_aabb a, gz_aabb b) {
    return (gz_aabb){gz_min_each(a.min, b.min), gz_max_each(a.max, b.max)};
}

static inline gz_aabb with_point(gz_aabb box, gz_vec3 point) {
    return joined(box, (gz_aabb){point, point});
}

static size_t corner_count(const gz_model *model) {
    return (size_t)model->element_count * (model->kind == GZ_TRIANGLE ? 3 : 2);
}

static gz_aabb bound_points(const double *points, size_t count) {
    gz_aabb box = nothing;
    for (size_t i = 0; i < count; i++) {
        box = with_point(box, gz_load3(points + 3 * i));
    }
    return box;
}

static gz_aabb bound_corners(const gz_model *model) {
    const uint32_t *corners = model->kind == GZ_POINT ? NULL : model->mesh->corners;
    const size_t count = corners ? corner_count(model) : model->element_count;
    gz_aabb box = nothing;
    for (size_t i = 0; i < count; i++) {
        box = with_point(box, gz_model_vertex(model, corners ? corners[i] : (uint32_t)i));
    }
    return box;
}

static gz_aabb bound_solids(const gz_model *model) {
    gz_aabb box = nothing;
    const bool centred = model->kind == GZ_SPHERE && !(model->flags & GZ_MODEL_PLACED);
    for (uint32_t i = 0; i < model->element_count; i++) {
        if (centred) {
            const double radius = model->shapes[i].size.x;
            box =
                joined(box, around(gz_state_point(model->state, i), gz_v3(radius, radius, radius)));
        } else {
            const gz_shape shape = gz_model_shape(model, i);
            box = joined(box, gz_shape_bounds(&shape, gz_model_pose(model, i)));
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

static inline gz_aabb bound(const gz_model_bounds *bounds, const gz_model *model,
                            gz_bounds_plan plan) {
    switch (plan.method) {
    case ONE_SPHERE: {
        const double radius = model->shapes->size.x;
        return around(gz_load3(model->state->x), gz_v3(radius, radius, radius));
    }
    case SOLIDS:
        return bound_solids(model);
    case ALL_POINTS:
        return bound_points(model->state->x, model->state->size);
    case TURNED_BOX:
        return bound_turned(model, bounds->mesh_boxes.items[plan.mesh_box]);
    default:
        return bound_corners(model);
    }
}

/* The next float up unless it is exact, and finite even for NaN. */
static inline float round_up(double value) {
    const float nearest = (float)gz_clamp(value, -FLT_MAX, FLT_MAX);
    int32_t bits;
    memcpy(&bits, &nearest, sizeof bits);
    bits += (nearest < value && nearest < FLT_MAX) * (bits < 0 ? -1 : 1);
    float rounded;
    memcpy(&rounded, &bits, sizeof rounded);
    return rounded;
}

static inline void refit(const gz_model_bounds *bounds, size_t index) {
    const gz_world *world = &bounds->engine->world;
    const gz_model *model = gz_model_at(world, index);
    const gz_aabb tight = bound(bounds, model, bounds->plans[index]);
    const double margin = gz_box_margin(bounds->engine, model);
    graze_box *box = &world->boxes[index];
    for (int axis = 0; axis < 3; axis++) {
        box->min[axis] = -round_up(margin - gz_axis(tight.min, axis));
        const float max = round_up(gz_axis(tight.max, axis) + margin);
        box->max[axis] = max > box->min[axis] ? max : box->min[axis];
    }
}

static void update_models(void *context, size_t task, uint32_t worker) {
    (void)worker;
    update *job = context;
    const gz_model_bounds *bounds = job->bounds;
    const gz_world *world = &bounds->engine->world;
    const size_t first = task * MODELS_PER_TASK, left = world->models.count - first;
    const size_t end = first + (left < MODELS_PER_TASK ? left : MODELS_PER_TASK);
    bool moved = false;
    for (size_t i = first; i < end; i++) {
        const gz_state *state = gz_model_at(world, i)->state;
        gz_bounds_plan *plan = &bounds->plans[i];
        /* A body moves in the step that puts it to sleep, so it is still only from the next. */
        const bool rests = !state || state->asleep;
        bounds->still[i] = rests && plan->rested;
        plan->rested = rests;
        if (!bounds->still[i]) {
            moved = true;
            if (state && plan->method > FROZEN) {
                refit(bounds, i);
            }
        }
    }
    if (moved) {
        atomic_store_explicit(&job->moved, true, memory_order_relaxed);
    }
}

bool gz_model_bounds_update(gz_model_bounds *bounds) {
    const gz_world *world = &bounds->engine->world;
    update job = {.bounds = bounds};
    gz_parallel_for(bounds->engine->runtime.pool,
                    (world->models.count + MODELS_PER_TASK - 1) / MODELS_PER_TASK, update_models,
                    &job);
    if (job.moved && bounds->packed) {
        for (size_t i = 0; i < bounds->given_count; i++) {
            bounds->given[i] = world->boxes[bounds->given[i].id];
        }
    }
    return job.moved;
}

static graze_status plan_deforming(const gz_model *model, gz_bounds_plan *plan) {
    plan->method = ALL_POINTS;
    if (model->kind == GZ_POINT) {
        return GRAZE_OK;
    }
    bool *used = gz_alloc(model->state->size, sizeof *used);
    GZ_NEED(used);
    for (size_t i = 0; i < corner_count(model); i++) {
        used[model->mesh->corners[i]] = true;
    }
    if (memchr(used, false, model->state->size)) {
        plan->method = CORNERS;
    }
    gz_free(used);
    return GRAZE_OK;
}

static graze_status plan_model(gz_model_bounds *bounds, const gz_model *model,
                               gz_bounds_plan *plan) {
    const bool placed = model->flags & GZ_MODEL_PLACED;
    if (!(model->flags & GZ_MODEL_ACTIVE) || !model->element_count || model->kind == GZ_PLANE) {
        plan->method = NO_BOX;
    } else if (model->shapes) {
        const bool centred = model->kind == GZ_SPHERE && model->state && !model->local;
        plan->method = centred && model->element_count == 1 ? ONE_SPHERE : SOLIDS;
    } else if (!placed) {
        return plan_deforming(model, plan);
    } else if (model->state) {
        *plan = (gz_bounds_plan){(uint32_t)bounds->mesh_boxes.count, .method = TURNED_BOX};
        GZ_NEED(gz_array_push(&bounds->mesh_boxes,
                              bound_points(model->mesh->vertices, model->mesh->vertex_count)));
    } else {
        plan->method = CORNERS;
    }
    return GRAZE_OK;
}

static graze_status choose_given(gz_model_bounds *bounds) {
    const gz_world *world = &bounds->engine->world;
    size_t first = 0, end = 0;
    for (size_t i = 0; i < world->models.count; i++) {
        if (bounds->plans[i].method != NO_BOX) {
            first = bounds->given_count++ ? first : i;
            end = i + 1;
        }
    }
    bounds->packed = bounds->given_count < end - first;
    if (!bounds->packed) {
        bounds->given = world->boxes + first;
        return GRAZE_OK;
    }
    GZ_NEED(bounds->given = gz_alloc_aligned(bounds->given_count, sizeof *bounds->given));
    for (size_t i = first, count = 0; i < end; i++) {
        if (bounds->plans[i].method != NO_BOX) {
            bounds->given[count++] = world->boxes[i];
        }
    }
    return GRAZE_OK;
}

graze_status gz_model_bounds_create(gz_model_bounds *bounds, gz_engine *engine) {
    gz_world *world = &engine->world;
    bounds->engine = engine;
    GZ_NEED(world->boxes = gz_alloc_aligned(world->models.count, sizeof *world->boxes));
    GZ_NEED(bounds->plans = gz_alloc(world->models.count, sizeof *bounds->plans));
    GZ_NEED(bounds->still = gz_alloc(world->models.count, sizeof *bounds->still));
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        const uint32_t flags = model->flags & GZ_MODEL_SIMULATED ? 0 : GRAZE_BOX_STATIC;
        world->boxes[i] = (graze_box){{1, 1, 1}, i, {-1, -1, -1}, flags};
        GZ_TRY(plan_model(bounds, model, &bounds->plans[i]));
        if (bounds->plans[i].method != NO_BOX) {
            refit(bounds, i);
            if (!(model->flags & GZ_MODEL_MOVING)) {
                bounds->plans[i].method = FROZEN;
            }
        }
    }
    return choose_given(bounds);
}

void gz_model_bounds_free(gz_model_bounds *bounds) {
    if (bounds->engine) {
        gz_free(bounds->engine->world.boxes);
        bounds->engine->world.boxes = NULL;
    }
    if (bounds->packed) {
        gz_free(bounds->given);
    }
    gz_array_free(&bounds->mesh_boxes);
    gz_free(bounds->plans);
    gz_free(bounds->still);
}
