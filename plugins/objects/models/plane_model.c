/* A half-space. */
#include "solid_models.h"

typedef struct plane_tag {
    model_tag tag;
    double normal[3], height;
} plane_tag;

static graze_status build_plane(void *instance, gz_component *component, gz_engine *engine) {
    const plane_tag *plane = instance;
    draft self;
    GZ_TRY(begin_model(&self, &plane->tag, component, engine, GZ_PLANE, 0));
    if (self.model->state && self.model->state->body->motion == GZ_DYNAMIC) {
        return gz_refuse(component,
                         "a plane has no mass, so it cannot be part of a dynamic body" GZ_HINT
                         "use a box, or motion=\"kinematic\"");
    }
    const gz_vec3 given = gz_load3(plane->normal), sizes = gz_abs_each(given);
    const double largest = gz_max(sizes.x, gz_max(sizes.y, sizes.z));
    const gz_vec3 normal =
        gz_unit_or(gz_v3(given.x / largest, given.y / largest, given.z / largest), gz_v3(0, 1, 0));
    gz_shape *shape;
    GZ_TRY(allocate_shapes(&self, &shape));
    return place_within(&self, (gz_pose){gz_scale(normal, plane->height), gz_turn_y_to(normal)});
}

static const graze_attribute plane_attributes[] = {
    GRAZE_ATTRIBUTE(plane_tag, normal, "normal", GRAZE_REAL, "0 1 0",
                    "Points out of the solid side. It is normalised.", .width = 3,
                    .flags = GRAZE_NOT_ALL_ZERO),
    GRAZE_ATTRIBUTE(plane_tag, height, "d", GRAZE_REAL, "0", "It is solid where normal . x <= d.",
                    .unit = "m"),
    MODEL_ROWS,
};

GZ_COMPONENT(plane_model, plane_tag, "PlaneCollisionModel", NULL, "A solid half of space.",
             plane_attributes, MODEL_BUILDER, .flags = GZ_BUILD_ONLY | GZ_OWN_TAG,
             .build = build_plane);
