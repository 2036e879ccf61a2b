/* Frozen_response: a response for Graze. It starts as a linear spring and dashpot, with friction that is
 * viscous up to Coulomb's limit. */
#include <graze/response.h>

typedef struct state {
    double stiffness, damping_ratio;
} state;

/* On many threads at once. What a contact must remember goes in reaction->memory. */
static void react(const void *self, const graze_touch *touch, graze_reaction *reaction) {
    const state *law = (const state *)self;
    const double mass = 1 / (1 / touch->a->mass + 1 / touch->b->mass);
    const double damping = 2 * law->damping_ratio * sqrt(law->stiffness * mass);
    const double parting = graze_dot(touch->velocity, touch->normal);
    const double push = fmax(law->stiffness * touch->depth - damping * parting, 0);

    const graze_vec3 slip = graze_plus_scaled(touch->velocity, touch->normal, -parting);
    const double limit = sqrt(touch->a->friction * touch->b->friction) * push;
    const double friction = fmin(damping * graze_length(slip), limit);

    reaction->force = graze_plus_scaled(graze_scale(touch->normal, push),
                                        graze_unit_or(slip, graze_v3(0, 0, 0)), -friction);
    reaction->stiffness = law->stiffness;
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(state, stiffness, "stiffness", GRAZE_REAL, "1e4", "Of each contact.",
                    .unit = "N/m", .flags = GRAZE_POSITIVE | GRAZE_CHANGEABLE),
    GRAZE_ATTRIBUTE(state, damping_ratio, "dampingRatio", GRAZE_REAL, "0.2", "1 is critical.",
                    .min = 0, .max = 1),
};

GRAZE_RESPONSE_FINDER(finder, .react = react)
static GRAZE_COMPONENT(component, state, finder, .name = "Frozen_response",
                       .summary = "A contact law of my own.", GRAZE_ATTRIBUTES(attributes));
GRAZE_PLUGIN(&component);
