/* The ConvexIntersection tag. */
#include "collision/broad/services.h"
#include "method.h"
#include "world/element.h"

#include <string.h>

static gz_pair_order order(const gz_intersection *self, const gz_model *a, const gz_model *b) {
    (void)self;
    if ((a->kind == GZ_PLANE && b->kind == GZ_PLANE) || (a == b && a->flags & GZ_MODEL_PLACED)) {
        return GZ_NO_TEST;
    }
    return b->kind == GZ_TRIANGLE && a->kind != GZ_TRIANGLE ? GZ_SWAPPED : GZ_AS_GIVEN;
}

static void expect(const gz_intersection *base, uint32_t soon, uint32_t later) {
    const convex_model *models = ((const convex_method *)base)->models;
    const double *frame = models[soon].frame;
    __builtin_prefetch(&models[later]);
    if (frame) {
        __builtin_prefetch(frame);
        __builtin_prefetch(frame + 6);
    }
}

/* The seven numbers of its pose, unless that is a product of two poses or the identity. */
static const double *stored_pose(const gz_model *model) {
    if (model->state) {
        return model->local ? NULL : model->state->x;
    }
    return model->local ? &model->local->position.x : NULL;
}

static graze_status prepare_model(gz_intersection *base, gz_index *index, const gz_model *model) {
    convex_method *self = (convex_method *)base;
    GZ_NEED(gz_reserve_bulk(&self->models, &self->capacity, index->slots.count, self->capacity,
                            sizeof *self->models));
    convex_model *cached = &self->models[model->index];
    *cached = (convex_model){0};
    if (model->kind == GZ_TRIANGLE && model->element_count) {
        gz_adjacency *adjacency = &gz_index_mesh(index, model->index)->adjacency;
        cached->surface = &adjacency->surface;
        GZ_TRY(gz_is_rigid_mesh(model) ? gz_index_require_rigid(index, model) : GRAZE_OK);
        cached->rigid = adjacency->rigid;
        GZ_TRY(gz_adjacency_require(adjacency, model, GZ_SURFACE));
    } else if (model->flags & GZ_MODEL_PLACED && model->shapes) {
        cached->shape = *model->shapes;
        cached->frame = stored_pose(model);
    }
    return renew_searches(self, index, model->index);
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    gz_intersection *method = instance;
    if (strcmp(component->tag, "BulletIntersection") == 0 &&
        !gz_given(component, "contactDistance")) {
        method->contact_distance = 0.2;
    }
    if (!gz_given(component, "alarmDistance")) {
        const gz_intersection *usual = component->class->defaults;
        method->alarm_distance = gz_max(usual->alarm_distance, method->contact_distance);
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    gz_intersection *method = instance;
    ((convex_method *)instance)->simd = engine->runtime.simd;
    method->prepare_model = prepare_model;
    method->order = order;
    method->test = convex_test;
    method->takes_whole = convex_takes_whole;
    method->thin = convex_thin;
    method->expect = expect;
    component->product = method;
    return GRAZE_OK;
}

static void release(void *instance) {
    convex_method *self = instance;
    for (size_t i = 0; i < self->searches.count; i++) {
        forget_searches(&self->searches.items[i]);
    }
    gz_array_free(&self->searches);
    gz_free(self->models);
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(convex_method, base.alarm_distance, "alarmDistance", GRAZE_REAL, "0.02",
                    "The widest gap that is reported. Left unset, it is at least contactDistance.",
                    .unit = "m", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(convex_method, base.contact_distance, "contactDistance", GRAZE_REAL, "0",
                    "The gap that the response keeps. As BulletIntersection, the default is 0.2.",
                    .unit = "m", .flags = GRAZE_NOT_NEGATIVE),
};

GZ_COMPONENT(
    convex_intersection, convex_method, "ConvexIntersection", "BulletIntersection",
    "Exact signed distances and contact manifolds between all shapes and meshes. A rigid mesh "
    "is tested on its true surface, concave or not: only a step under 0.1% of the smaller "
    "body's radius may go unfelt, and two open meshes touch 1% of it apart.",
    attributes, .role = GZ_ROLE_INTERSECTION, .flags = GZ_OWN_TAG, .build = build,
    .release = release, .derive = derive, .changeable = "alarmDistance contactDistance");

GRAZE_PLUGIN(&convex_intersection);
