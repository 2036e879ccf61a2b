/* The Keyframes tag. What it sets depends on the time alone, so it keeps nothing between steps. */
#include "tags.h"

#include "graph/graph.h"
#include "step/stages.h"

typedef enum keyed_attribute {
    TARGET_SPEED,
    TARGET_POSITION,
    POSITION,
    ORIENTATION,
} keyed_attribute;

static const char *const attribute_names[] = {"targetSpeed", "targetPosition", "position",
                                              "orientation"};
static const size_t widths[] = {1, 1, 3, 4};

/* Of a body's distance from the origin, or in radians: one that is nearer to its path is on it. */
static const double rounding = 1e-12;

typedef struct keyframes_tag {
    gz_controller controller;
    const char *object;
    int32_t attribute;
    graze_reals times, values;
    bool loop;

    gz_component *target;
} keyframes_tag;

/* Between two keys. */
typedef struct key_span {
    const double *from, *to;
    double share;
} key_span;

static key_span span_at(const keyframes_tag *self, double time) {
    const double *times = self->times.values;
    size_t low = 0, high = self->times.count - 1;
    time = gz_clamp(time, times[low], times[high]);
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(times[middle] <= time ? &low : &high) = middle;
    }
    low = time == times[high] ? high : low;
    const size_t width = widths[self->attribute];
    return (key_span){self->values.values + low * width, self->values.values + high * width,
                      low < high ? (time - times[low]) / (times[high] - times[low]) : 0};
}

/* A number is x. */
static gz_vec3 value_at(const keyframes_tag *self, double time) {
    const key_span span = span_at(self, time);
    return self->attribute == POSITION
               ? gz_lerp(gz_load3(span.from), gz_load3(span.to), span.share)
               : gz_v3(*span.from + (*span.to - *span.from) * span.share, 0, 0);
}

static gz_quat load_quat(const double *q) {
    return gz_quat_unit((gz_quat){q[0], q[1], q[2], q[3]});
}

/* The shortest. */
static gz_vec3 turn_between(gz_quat from, gz_quat to) {
    const gz_quat q = gz_quat_mul(to, gz_quat_inverse(from));
    return gz_quat_rotation_vector(q.w < 0 ? (gz_quat){-q.x, -q.y, -q.z, -q.w} : q);
}

static gz_quat turn_at(const keyframes_tag *self, double time) {
    const key_span span = span_at(self, time);
    const gz_quat from = load_quat(span.from);
    const gz_vec3 arc = turn_between(from, load_quat(span.to));
    return gz_quat_unit(gz_quat_mul(gz_quat_from_rotation_vector(gz_scale(arc, span.share)), from));
}

static gz_vec3 way_between(const keyframes_tag *self, double from, double to) {
    return self->attribute == ORIENTATION ? turn_between(turn_at(self, from), turn_at(self, to))
                                          : gz_sub(value_at(self, to), value_at(self, from));
}

static double period_of(const keyframes_tag *self) {
    return self->times.values[self->times.count - 1];
}

static double looped(const keyframes_tag *self, double time) {
    return self->loop && time > 0 ? time - period_of(self) * floor(time / period_of(self)) : time;
}

/* Over a step. A loop that does not end where it starts jumps back, which is no motion. */
static gz_vec3 mean_rate(const keyframes_tag *self, double time, double dt) {
    gz_vec3 way = way_between(self, time, time + dt);
    if (self->loop && time + dt > period_of(self)) {
        way = gz_add(way, way_between(self, 0, time + dt - period_of(self)));
    }
    return gz_scale(way, 1 / dt);
}

static void steer_joint(const keyframes_tag *self, gz_joint *joint, const gz_world *world) {
    const double time = looped(self, world->time);
    joint->motor = self->attribute == TARGET_SPEED ? GZ_SPEED_MOTOR : GZ_POSITION_MOTOR;
    if (self->attribute == TARGET_SPEED) {
        joint->target_speed = value_at(self, looped(self, world->time + world->dt)).x;
    } else {
        joint->target = value_at(self, time).x;
        joint->target_speed = mean_rate(self, time, world->dt).x;
    }
}

/* A body that is off its path is put on it. */
static void steer_body(const keyframes_tag *self, gz_state *state, const gz_world *world) {
    const double time = looped(self, world->time);
    const gz_vec3 rate = mean_rate(self, time, world->dt);
    gz_pose pose = gz_load_pose(state->x);
    bool moves = gz_length_squared(rate) > 0;
    if (self->attribute == POSITION) {
        const gz_vec3 position = value_at(self, time);
        moves |= gz_length(gz_sub(position, pose.position)) > rounding * gz_length(position);
        pose.position = position;
    } else {
        const gz_quat turn = turn_at(self, time);
        moves |= gz_length(turn_between(pose.rotation, turn)) > rounding;
        pose.rotation = turn;
    }
    gz_store3(state->v + (self->attribute == POSITION ? 0 : 3), rate);
    if (moves) {
        gz_store_pose(state->x, pose);
        state->asleep = false;
    }
}

static graze_status control(gz_controller *controller, gz_engine *engine) {
    const keyframes_tag *self = (keyframes_tag *)controller;
    gz_state *state = self->target->product;
    if (self->attribute <= TARGET_POSITION) {
        steer_joint(self, self->target->product, &engine->world);
    } else if (state->body->motion == GZ_KINEMATIC) {
        steer_body(self, state, &engine->world);
    }
    return GRAZE_OK;
}

static graze_status check_keys(const keyframes_tag *self, const gz_component *component) {
    const size_t count = self->times.count, width = widths[self->attribute];
    if (!count || self->values.count != count * width) {
        return gz_refuse(component,
                         "there are %zu \"times\" and %zu numbers in \"values\"" GZ_HINT
                         "give one time or more, and for \"%s\" %zu number%s to each",
                         count, self->values.count, attribute_names[self->attribute], width,
                         width > 1 ? "s" : "");
    }
    for (size_t i = 0; i < count; i++) {
        const double *times = self->times.values, *q = self->values.values + i * width;
        if (i && !(times[i] > times[i - 1])) {
            return gz_refuse(component, "\"times\" must rise, but %g follows %g", times[i],
                             times[i - 1]);
        }
        if (width == 4 && !isnormal(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])) {
            return gz_refuse(
                component, "the orientation at time %g is zero, or cannot be normalised", times[i]);
        }
    }
    return self->loop && !(period_of(self) > 0)
               ? gz_refuse(component, "with \"loop\", the last time must be above 0")
               : GRAZE_OK;
}

static graze_status check_joint(const keyframes_tag *self, const gz_component *component) {
    if (component->node->graph->replaying) {
        return GRAZE_OK; /* Its attributes are not yet those that it had. */
    }
    if (!gz_given(self->target, "maxForce")) {
        return gz_refuse(component,
                         "the %s at line %llu has no motor" GZ_HINT
                         "a HingeJoint or SliderJoint has one if it has \"maxForce\"",
                         self->target->tag, (unsigned long long)self->target->place.line);
    }
    return GRAZE_OK;
}

static graze_status check_body(const keyframes_tag *self, const gz_component *component) {
    const gz_state *state = self->target->product;
    const bool kinematic =
        state && state->body &&
        (state->body->motion == GZ_KINEMATIC || component->node->graph->replaying);
    return kinematic ? GRAZE_OK
                     : gz_refuse(component,
                                 "the %s at line %llu is no kinematic RigidBody" GZ_HINT
                                 "give it motion=\"kinematic\", or move it by a joint's motor",
                                 self->target->tag, (unsigned long long)self->target->place.line);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    keyframes_tag *self = component->product = instance;
    const bool on_joint = self->attribute <= TARGET_POSITION;
    if (!self->object || !gz_given(component, "attribute")) {
        return gz_refuse(component, "\"%s\" is missing", self->object ? "attribute" : "object");
    }
    self->controller.control = control;
    GZ_TRY(gz_follow_link(component, self->object, on_joint ? GZ_ROLE_JOINT : GZ_ROLE_STATE,
                          &self->target));
    GZ_TRY(gz_build(self->target));
    GZ_TRY(on_joint ? check_joint(self, component) : check_body(self, component));
    return check_keys(self, component);
}

#define ROW(...) GRAZE_ATTRIBUTE(keyframes_tag, __VA_ARGS__)

static const graze_attribute attributes[] = {
    ROW(object, "object", GRAZE_TEXT, NULL,
        "A link to a joint with a motor, or to a kinematic RigidBody.", .flags = GZ_AS_WRITTEN),
    ROW(attribute, "attribute", GRAZE_CHOICE, NULL, "What it sets.",
        .choices = "targetSpeed targetPosition position orientation"),
    ROW(times, "times", GRAZE_REALS, NULL, "They must rise.", .unit = "s"),
    ROW(values, "values", GRAZE_REALS, NULL,
        "One for each time. Straight lines or shortest arcs join them, and the ends are held."),
    ROW(loop, "loop", GRAZE_BOOL, "false", "Whether it repeats, from time 0 to the last."),
};

GZ_COMPONENT(keyframes, keyframes_tag, "Keyframes", NULL,
             "Moves a motor's target, or a kinematic body, along a path in time.", attributes,
             .role = GZ_ROLE_CONTROLLER, .flags = GZ_OWN_TAG, .build = build);
