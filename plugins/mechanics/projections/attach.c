/* AttachProjectiveConstraint: points of one state that copy those of another. */
#include "common.h"

#include <string.h>

typedef struct attachment {
    held_points held;
    gz_component *leader;
    graze_indices leading;
    graze_reals factors;
    bool turns_freely;
} attachment;

static void copy_velocities(const gz_projection *projection, double *v) {
    const attachment *self = (const attachment *)projection;
    const size_t count = self->turns_freely ? 3 : gz_velocity_width(projection->state);
    for (size_t i = 0; i < self->leading.count; i++) {
        const size_t slot = gz_slot(projection->watched, self->leading.values[i]);
        memmove(held_motion(&self->held, i, v), v + 3 * slot, count * sizeof *v);
    }
}

static void copy_positions(const gz_projection *projection, double *x) {
    const attachment *self = (const attachment *)projection;
    const size_t width = gz_position_width(projection->state);
    const double *leader = x + gz_position_offset(self->held.world, projection->watched);
    for (size_t i = 0; i < self->leading.count; i++) {
        memmove(held_position(&self->held, i, x), leader + self->leading.values[i] * width,
                (self->turns_freely ? 3 : width) * sizeof *x);
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    attachment *self = instance;
    gz_projection *projection = &self->held.projection;
    GZ_TRY(start_holding(&self->held, component, engine));
    GZ_TRY(gz_require_state_of(component, self->leader, projection->state->kind,
                               &projection->watched));
    GZ_TRY(gz_check_points(component, "indices1", self->leading, projection->watched));
    if (self->leading.count != self->held.indices.count) {
        return gz_refuse(component, "\"indices1\" has %zu points and \"indices2\" %zu",
                         self->leading.count, self->held.indices.count);
    }
    for (size_t i = 0; i < self->factors.count; i++) {
        if (self->factors.values[i] != 1) {
            return gz_refuse(component, "a \"constraintFactor\" other than 1 is not supported");
        }
    }
    fix_held(&self->held, self->turns_freely ? LINEAR_AXES : ALL_AXES);
    projection->project_velocity = copy_velocities;
    projection->project_position = copy_positions;
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(attachment, __VA_ARGS__)
static const graze_attribute attributes[] = {
    ROW(leader, "object1", GZ_LINK, NULL, "The state that leads.",
        .flags = GZ_LINK_TO(GZ_ROLE_STATE)),
    ROW(held.state, "object2", GZ_LINK, NULL, "The state that follows.",
        .flags = GZ_LINK_TO(GZ_ROLE_STATE)),
    ROW(leading, "indices1", GRAZE_INDICES, NULL, "The points that lead."),
    ROW(held.indices, "indices2", GRAZE_INDICES, NULL, "The point that follows each."),
    ROW(turns_freely, "freeRotations", GRAZE_BOOL, "0", "Frames copy only the centre."),
    GZ_LACKING("twoWay", "0"),
    GZ_LACKING("lastFreeRotation", "0"),
    GZ_LACKING("restRotations", "0"),
    GZ_LACKING("lastPos", "0 0 0"),
    GZ_LACKING("lastDir", "0 0 0"),
    GZ_LACKING("clamp", "0"),
    GZ_LACKING("minDistance", "-1"),
    GZ_LACKING("radius", "-1"),
    GZ_LACKING("positionFactor", "1"),
    GZ_LACKING("velocityFactor", "1"),
    GZ_LACKING("responseFactor", "1"),
    GZ_LACKING("endTime", "-1"),
    ROW(factors, "constraintFactor", GRAZE_REALS, NULL, "Must be all 1."),
    GZ_INERT("group"),
};

PROJECTION(attached, attachment, "Attach", "Makes points of one state copy those of another.",
           attributes, .build = build);
