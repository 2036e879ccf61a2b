/* The ConvexIntersection tag. */
#include "collision/stages.h"
#include "method.h"

#include <string.h>

static gz_pair_order order(const gz_intersection *self, const gz_model *a, const gz_model *b) {
    (void)self;
    if ((a->kind == GZ_PLANE && b->kind == GZ_PLANE) || (a == b && a->flags & GZ_MODEL_PLACED)) {
        return GZ_NO_TEST;
    }
    return b->kind == GZ_TRIANGLE && a->kind != GZ_TRIANGLE ? GZ_SWAPPED : GZ_AS_GIVEN;
}

static void expect(const gz_intersection *base, uint32_t soon, uint32_t later) {
    const convex_model *digests = ((const convex_method *)base)->digests;
    const double *frame = digests[soon].frame;
    __builtin_prefetch(&digests[later]);
    if (frame) {
        __builtin_prefetch(frame);
        __builtin_prefetch(frame + 6);
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    gz_intersection *method = instance;
    if (strcmp(component->tag, "BulletIntersection") == 0 &&
        !gz_given(component, "contactDistance")) {
        method->contact_distance = 0.2;
    }
    if (!gz_given(component, "alarmDistance")) {
        method->alarm_distance = gz_max(method->alarm_distance, method->contact_distance);
    }
    method->order = order;
    method->test = convex_test;
    method->thin = convex_thin;
    method->expect = expect;
    component->product = method;
    return GRAZE_OK;
}

/* Models that share a mesh share its surface, which `built` remembers. */
static graze_status find_surface(gz_arena *arena, gz_name_map *built, const gz_model *model,
                                 const gz_surface **found) {
    *found = gz_name_map_get(built, model->mesh, "", 0);
    if (*found) {
        return GRAZE_OK;
    }
    const bool placed = model->flags & GZ_MODEL_PLACED;
    const gz_surface_source source = {.vertices = placed ? model->mesh->vertices : model->state->x,
                                      .stride = placed ? 3 : gz_position_width(model->state),
                                      .corners = model->mesh->corners,
                                      .vertex_count =
                                          placed ? model->mesh->vertex_count : model->state->size,
                                      .triangle_count = model->element_count,
                                      .rigid = placed};
    gz_surface *surface = GZ_NEW(arena, gz_surface, 1);
    GZ_NEED(surface && (!placed || gz_name_map_put(built, model->mesh, "", 0, surface)));
    *found = surface;
    return gz_surface_build(arena, &source, surface);
}

/* Null if its pose is a product of two, or of none. */
static const double *standing_frame(const gz_model *model) {
    if (model->state) {
        return model->local ? NULL : model->state->x;
    }
    return (const double *)model->local;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    convex_method *self = instance;
    const gz_world *world = &engine->world;
    self->digests = GZ_NEW(&engine->arena, convex_model, world->models.count);
    GZ_NEED(self->digests);
    gz_name_map built = {0};
    graze_status status = GRAZE_OK;
    for (uint32_t i = 0; i < world->models.count && status == GRAZE_OK; i++) {
        const gz_model *model = gz_model_at(world, i);
        convex_model *digest = &self->digests[i];
        if (model->kind == GZ_TRIANGLE && model->element_count > 0) {
            status = find_surface(&engine->arena, &built, model, &digest->surface);
        } else if (model->flags & GZ_MODEL_PLACED && model->shapes) {
            digest->shape = *model->shapes;
            digest->frame = standing_frame(model);
        }
    }
    gz_name_map_free(&built);
    return status;
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(convex_method, base.alarm_distance, "alarmDistance", GRAZE_REAL, "0.02",
                    "The widest gap that is reported. Left unset, it is at least contactDistance.",
                    .unit = "m", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(convex_method, base.contact_distance, "contactDistance", GRAZE_REAL, "0",
                    "The gap that the response keeps. As BulletIntersection, the default is 0.2.",
                    .unit = "m", .flags = GRAZE_NOT_NEGATIVE),
};

GZ_COMPONENT(convex_intersection, convex_method, "ConvexIntersection", "BulletIntersection",
             "Exact signed distances and contact manifolds between all shapes and meshes.",
             attributes, .role = GZ_ROLE_INTERSECTION, .flags = GZ_OWN_TAG, .build = build,
             .prepare = prepare);

GRAZE_PLUGIN(&convex_intersection);
