/* Frozen_controller: a controller for Graze. It holds a body at a height, by PID control. */
#include <graze/controller.h>

typedef struct state {
    const graze_state_view *body;
    double height, rate;
    double integral; /* Of the error. It comes to bear the body's weight. */
} state;

/* Once before each step. */
static graze_status control(void *self, graze_orders *orders) {
    state *pid = (state *)self;
    const graze_state_view *body = pid->body;
    const double error = pid->height - graze_position_of(body, 0).y, w = pid->rate;
    pid->integral += error * body->dt;

    double force[6] = {0, 0, 0, 0, 0, 0}; /* The torque comes after it. */
    force[1] = body->mass * w * (w * w * pid->integral + 3 * w * error - 3 * body->velocities[1]);
    orders->apply_force(orders, body, 0, force);
    return GRAZE_OK;
}

/* All that it carries from step to step goes into checkpoints here, and comes back here. */
static void archive(void *self, graze_archive *chunk) {
    state *pid = (state *)self;
    chunk->bytes(chunk, &pid->integral, sizeof pid->integral);
}

static graze_status create(void *self, const graze_host *host) {
    return ((state *)self)->body->is_body ? GRAZE_OK : graze_refuse(host, "it needs a RigidBody");
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(state, body, "object", GRAZE_STATE, NULL, "Without it: the nearest body."),
    GRAZE_ATTRIBUTE(state, height, "height", GRAZE_REAL, "1", "Where the body is to hover.",
                    .unit = "m", .flags = GRAZE_CHANGEABLE),
    GRAZE_ATTRIBUTE(state, rate, "rate", GRAZE_REAL, "8", "How fast it gets there.", .unit = "1/s",
                    .flags = GRAZE_POSITIVE),
};

GRAZE_CONTROLLER_FINDER(finder, .control = control)
static GRAZE_COMPONENT(component, state, finder, .name = "Frozen_controller",
                       .summary = "A controller of my own.", GRAZE_ATTRIBUTES(attributes),
                       .create = create, .archive = archive);
GRAZE_PLUGIN(&component);
