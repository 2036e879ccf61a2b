/* Spawn and Despawn. The core adds the copies and removes the bodies. */
#include "graph/spawn.h"
#include "geometry/shape.h"
#include "graph/component.h"

static graze_status build_spawn(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    gz_spawn *self = instance;
    if (!gz_given(component, "count")) {
        self->count = INFINITY;
        if (self->every == 0) {
            return gz_refuse(
                component,
                "with no \"count\" it goes on for ever, so \"every\" must be above zero");
        }
    }
    if (self->count != floor(self->count)) {
        return gz_refuse(component, "\"count\" is %g, but takes a whole number from 0 up",
                         self->count);
    }
    self->content = component->product;
    component->product = self;
    return GRAZE_OK;
}

static const graze_attribute spawn_attributes[] = {
    GRAZE_ATTRIBUTE(gz_spawn, index, "index", GRAZE_TEXT, NULL,
                    "The name of the counter, which starts at 0."),
    GRAZE_ATTRIBUTE(gz_spawn, count, "count", GRAZE_REAL, NULL,
                    "How many copies; by default there is no end.", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(gz_spawn, every, "every", GRAZE_REAL, "0.1",
                    "The time from one copy to the next.", .unit = "s",
                    .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(gz_spawn, start, "start", GRAZE_REAL, "0", "The time of the first copy.",
                    .unit = "s"),
};

GZ_COMPONENT(spawn_component, gz_spawn, "Spawn", NULL,
             "Adds its content to its node again and again, as the run goes on.", spawn_attributes,
             .role = GZ_ROLE_SPAWN, .flags = GZ_OWN_TAG, .build = build_spawn);

static graze_status derive_despawn(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    const gz_aabb *box = component->product = instance;
    return gz_given(component, "box") && box->min.x <= box->max.x && box->min.y <= box->max.y &&
                   box->min.z <= box->max.z
               ? GRAZE_OK
               : gz_refuse(component,
                           "it needs a \"box\": the lowest corner, and then the highest");
}

static const graze_attribute despawn_attributes[] = {
    GRAZE_ATTRIBUTE(gz_aabb, min, "box", GRAZE_REAL, NULL,
                    "The lowest corner, and then the highest.", .width = 6, .unit = "m"),
};

GZ_COMPONENT(
    despawn_component, gz_aabb, "Despawn", NULL,
    "After each step, removes the node of every dynamic RigidBody whose centre is outside a box.",
    despawn_attributes, .role = GZ_ROLE_DESPAWN, .flags = GZ_OWN_TAG, .derive = derive_despawn,
    .changeable = "box");
