/* TransformEngine: scales, turns and shifts a list of points or frames. */
#include "base/words.h"
#include "graph/engine.h"

typedef struct transform {
    graze_reals input, output;
    double translation[3], rotation[3], quaternion[4], scale[3];
    bool inverse, frames;
} transform;

static gz_pose apply(const transform *self, gz_pose motion, gz_pose item) {
    const gz_vec3 scale = gz_load3(self->scale);
    if (!self->inverse) {
        item.position = gz_mul_each(item.position, scale);
        return gz_pose_mul(motion, item);
    }
    item = gz_pose_relative(motion, item);
    item.position = gz_mul_each(item.position, gz_v3(1 / scale.x, 1 / scale.y, 1 / scale.z));
    return item;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    transform *self = instance;
    const char *kind = gz_written(component, "template");
    self->frames |= kind && gz_starts_with(kind, "Rigid");
    const size_t stride = self->frames ? 7 : 3;
    if (self->input.count % stride) {
        return gz_refuse(component,
                         "\"input_position\" has %zu numbers, which is no multiple of %zu",
                         self->input.count, stride);
    }
    if (self->inverse && self->scale[0] * self->scale[1] * self->scale[2] == 0) {
        return gz_refuse(component, "a \"scale\" of zero has no inverse");
    }
    const double *q = self->quaternion;
    const double rounded = 0.01; /* More than a few written digits are off by. */
    if (fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) > rounded) {
        gz_warn_once(component,
                     "its \"quaternion\" is scaled to unit length; in SOFA it distorts the points");
    }
    const gz_pose motion = {gz_load3(self->translation),
                            gz_quat_mul(gz_quat_unit((gz_quat){q[0], q[1], q[2], q[3]}),
                                        gz_quat_from_degrees(gz_load3(self->rotation)))};
    double *output = GZ_NEW(&engine->arena, double, self->input.count);
    GZ_NEED(output);
    for (size_t i = 0; i < self->input.count; i += stride) {
        const double *item = self->input.values + i;
        if (stride == 7) {
            gz_store_pose(output + i, apply(self, motion, gz_load_pose(item)));
        } else {
            gz_store3(output + i,
                      apply(self, motion, (gz_pose){gz_load3(item), GZ_QUAT_IDENTITY}).position);
        }
    }
    self->output = (graze_reals){output, self->input.count};
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(transform, input, "input_position", GRAZE_REALS, NULL,
                    "Points, or frames if the template is Rigid3."),
    GRAZE_ATTRIBUTE(transform, output, "output_position", GRAZE_REALS, NULL, "The result.",
                    .flags = GZ_OUTPUT),
    GRAZE_ATTRIBUTE(transform, scale, "scale", GRAZE_REAL, "1 1 1", "Applied first.", .width = 3),
    GRAZE_ATTRIBUTE(transform, rotation, "rotation", GRAZE_REAL, "0 0 0",
                    "About x, then y, then z.", .width = 3, .unit = "degrees"),
    GRAZE_ATTRIBUTE(transform, quaternion, "quaternion", GRAZE_REAL, "0 0 0 1",
                    "A further rotation, as x y z w.", .width = 4, .flags = GRAZE_NOT_ALL_ZERO),
    GRAZE_ATTRIBUTE(transform, translation, "translation", GRAZE_REAL, "0 0 0", "Applied last.",
                    .width = 3, .unit = "m"),
    GRAZE_ATTRIBUTE(transform, inverse, "inverse", GRAZE_BOOL, "false", "Undo the transform."),
};

GZ_COMPONENT(transform_engine, transform, "TransformEngine", NULL,
             "Scales, turns and shifts a list of points or frames.", attributes,
             .role = GZ_ROLE_OTHER, .flags = GZ_ENGINE, .build = build);
