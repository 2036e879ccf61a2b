/* Makes a collision model of a guest with the interface of graze/shape.h. */
#include "solid_models.h"

#include "geometry/shapes/supported.h"
#include "step/guest.h"

typedef struct hosted_shape {
    model_tag tag;
    gz_guest guest;
    gz_supported shape;
} hosted_shape;

/* Shapes of one class with the same outline are measured once. */
static graze_status measure(const draft *self, gz_supported *shape) {
    gz_vec3 outline[GZ_OUTLINE_POINTS];
    gz_sample_outline(shape, outline);
    gz_shared *shared;
    GZ_TRY(share_made(self, outline, sizeof outline, &shared));
    if (!shared->made) {
        gz_supported_facts *facts = GZ_NEW(shared->arena, gz_supported_facts, 1);
        GZ_NEED(facts);
        const graze_status status = gz_measure_supported(shared->arena, shape, outline, facts);
        if (status == GRAZE_BAD_INPUT) {
            return gz_refuse(self->component,
                             "its support points are not finite, or enclose no volume" GZ_HINT
                             "check its sizes, and try `graze plugin verify`");
        }
        GZ_TRY(status);
        shared->made = facts;
    }
    shape->facts = shared->made;
    shape->hull = *shape->facts->hull;
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    hosted_shape *own = instance;
    gz_supported *shape = &own->shape;
    draft self;
    GZ_TRY(begin_model(&self, &own->tag, component, engine, GZ_SUPPORTED, ON_FRAMES));
    gz_guest_table(component->class, GRAZE_SHAPE_ID, GRAZE_SHAPE_VERSION, &shape->functions,
                   sizeof shape->functions);
    GZ_TRY(gz_create_guest(&own->guest, component, engine,
                           shape->functions.support ? NULL : "support"));
    shape->instance = own->guest.self;
    GZ_TRY(measure(&self, shape));
    gz_shape *shapes;
    GZ_TRY(allocate_shapes(&self, &shapes));
    for (uint32_t i = 0; i < self.model->element_count; i++) {
        shapes[i].hull = &shape->hull;
    }
    return GRAZE_OK;
}

static void release(void *instance) {
    gz_destroy_guest(&((hosted_shape *)instance)->guest);
}

static const graze_attribute attributes[] = {MODEL_ROWS};

GZ_ADAPTER_COMPONENT(shape_adapter, hosted_shape, GRAZE_SHAPE_ID, attributes, MODEL_BUILDER,
                     .build = build, .release = release);
