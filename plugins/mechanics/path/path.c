/* PathController: a target runs along a polyline, and a body is made to follow it. */
#include <graze/controller.h>

typedef struct follower {
    const graze_state_view *body;
    graze_reals points;
    double speed, response_time, most_force;
    bool loop;

    double length;
    double travelled; /* Not a function of the time, as the speed may change in a run. */
} follower;

static size_t segment_count(const follower *self) {
    return self->points.count / 3 - !self->loop;
}

static graze_vec3 point_of(const follower *self, size_t index) {
    return graze_load3(self->points.values + 3 * index % self->points.count);
}

static graze_vec3 segment_of(const follower *self, size_t index) {
    return graze_minus(point_of(self, index + 1), point_of(self, index));
}

static graze_status create(void *instance, const graze_host *host) {
    follower *self = instance;
    if (!self->body->is_body) {
        return graze_refuse(host, "it needs a RigidBody, but the state is a MechanicalObject");
    }
    for (size_t i = 0; self->points.count && i < segment_count(self); i++) {
        self->length += graze_length(segment_of(self, i));
    }
    return self->length > 0 && isfinite(self->length)
               ? GRAZE_OK
               : graze_refuse(host, "\"points\" needs two points or more that differ");
}

static double along_path(const follower *self, double way) {
    return self->loop ? way - self->length * floor(way / self->length)
                      : fmin(fmax(way, 0), self->length);
}

static graze_vec3 target_at(const follower *self, double way) {
    size_t i = 0;
    for (; i + 1 < segment_count(self) && way > graze_length(segment_of(self, i)); i++) {
        way -= graze_length(segment_of(self, i));
    }
    return graze_plus_scaled(point_of(self, i),
                             graze_unit_or(segment_of(self, i), graze_v3(0, 0, 0)), way);
}

/* A critically damped spring to the target, which also bears the body's weight. It is taken
 * implicitly (Tan, Liu and Turk, "Stable Proportional-Derivative Controllers", 2011). */
static graze_vec3 pull_towards(const follower *self, graze_vec3 target, graze_vec3 velocity) {
    const graze_state_view *body = self->body;
    const double rate = 1 / self->response_time, dt = body->dt;
    const graze_vec3 lag = graze_minus(target, graze_position_of(body, 0));
    const graze_vec3 slip = graze_minus(velocity, graze_velocity_of(body, 0));
    const graze_vec3 acceleration =
        graze_scale(graze_plus_scaled(graze_scale(lag, rate), slip, 2 + rate * dt),
                    rate / ((1 + rate * dt) * (1 + rate * dt)));
    const graze_vec3 force = graze_scale(graze_minus(acceleration, body->gravity), body->mass);
    const double size = graze_length(force);
    return self->most_force > 0 && size > self->most_force
               ? graze_scale(force, self->most_force / size)
               : force;
}

static graze_status control(void *instance, graze_orders *orders) {
    follower *self = instance;
    const graze_state_view *body = self->body;
    const graze_vec3 from = target_at(self, self->travelled);
    self->travelled = along_path(self, self->travelled + self->speed * body->dt);
    const graze_vec3 v =
        graze_scale(graze_minus(target_at(self, self->travelled), from), 1 / body->dt);
    if (body->mass > 0) {
        const graze_vec3 f = pull_towards(self, from, v);
        orders->apply_force(orders, body, 0, (const double[]){f.x, f.y, f.z, 0, 0, 0});
    } else {
        const double *turn = body->positions + 3, *spin = body->velocities + 3;
        orders->set_state(
            orders, body, 0,
            (const double[]){from.x, from.y, from.z, turn[0], turn[1], turn[2], turn[3]},
            (const double[]){v.x, v.y, v.z, spin[0], spin[1], spin[2]});
    }
    return GRAZE_OK;
}

static void archive(void *instance, graze_archive *chunk) {
    follower *self = instance;
    chunk->bytes(chunk, &self->travelled, sizeof self->travelled);
}

#define ROW(...) GRAZE_ATTRIBUTE(follower, __VA_ARGS__)
static const graze_attribute attributes[] = {
    ROW(body, "object", GRAZE_STATE, NULL, "A link to a RigidBody. Without it: the nearest."),
    ROW(points, "points", GRAZE_REALS, "0 0 0 1 0 0", "The corners of the path, from its start.",
        .width = 3, .unit = "m"),
    ROW(speed, "speed", GRAZE_REAL, "1", "Along the path; negative to go back.", .unit = "m/s",
        .flags = GRAZE_CHANGEABLE),
    ROW(loop, "loop", GRAZE_BOOL, "false", "Whether the path closes. If not, it stops at its end."),
    ROW(response_time, "responseTime", GRAZE_REAL, "0.05",
        "In about this time a dynamic body makes up a lag. Any other is put on the path.",
        .unit = "s", .flags = GRAZE_POSITIVE | GRAZE_CHANGEABLE),
    ROW(most_force, "maxForce", GRAZE_REAL, "0", "On a dynamic body; 0 for no limit.", .unit = "N",
        .flags = GRAZE_NOT_NEGATIVE | GRAZE_CHANGEABLE),
};

GRAZE_CONTROLLER_FINDER(finder, .control = control)
static GRAZE_COMPONENT(component, follower, finder, .name = "PathController",
                       .summary = "Drives a RigidBody along a path at a given speed.",
                       GRAZE_ATTRIBUTES(attributes), .create = create, .archive = archive);
GRAZE_PLUGIN(&component);
