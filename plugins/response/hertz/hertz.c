/* HertzMindlinResponse: Hertz's normal force, Mindlin's no-slip tangential spring cut off by
 * Coulomb friction, and the damping of Tsuji, Tanaka and Ishida (Powder Technology 71, 1992), under
 * which a bounce does not depend on the speed. */
#include <graze/response.h>

enum {
    INTERVALS = 256, /* Of the table, from a restitution of 0 to 1. */
    BISECTIONS = 32
};

/* A bounce of 0 would need endless damping, and so an endlessly short step. */
static const double least_restitution = 0.1;
static const double quarter_turn = 1.57079632679489661923;

typedef struct hertz {
    double young, poisson;
    double damping_ratios[INTERVALS + 1];
} hertz;

/* The law maps onto a linear spring and dashpot (Antypov and Elliott, EPL 94, 2011), which lets go
 * when its force is zero (Schwager and Pöschel, Granular Matter 9, 2007). Its damping ratio is
 * cos t, or for a negative t, cosh t. Returns the logarithm of its restitution. */
static double log_of_bounce(const graze_host *host, double t, double *ratio) {
    const double growth = host->exponential(t);
    *ratio = t > 0 ? host->cosine(t) : (growth + 1 / growth) / 2;
    return t == 0 ? -2 : -2 * t * *ratio / (t > 0 ? host->sine(t) : (growth - 1 / growth) / 2);
}

static graze_status create(void *instance, const graze_host *host) {
    hertz *self = instance;
    for (int i = 0; i < INTERVALS; i++) {
        const double wanted = host->logarithm(fmax((double)i / INTERVALS, least_restitution));
        double low = -2, high = quarter_turn;
        for (int k = 0; k < BISECTIONS; k++) {
            const double middle = (low + high) / 2;
            *(log_of_bounce(host, middle, &self->damping_ratios[i]) < wanted ? &low : &high) =
                middle;
        }
    }
    return GRAZE_OK;
}

static double damping_ratio(const hertz *self, double restitution) {
    const double place = restitution * INTERVALS;
    const int below = place < INTERVALS ? (int)place : INTERVALS - 1;
    const double *ratios = self->damping_ratios + below;
    return ratios[0] + (ratios[1] - ratios[0]) * (place - below);
}

/* The spring's stretch, in the first three numbers of the memory, turns with the normal. */
static graze_vec3 tangential_force(const graze_touch *touch, double stiffness, double damping,
                                   double limit, double *memory) {
    const graze_vec3 normal = touch->normal, last = graze_load3(memory), none = {0, 0, 0};
    const graze_vec3 slip =
        graze_plus_scaled(touch->velocity, normal, -graze_dot(touch->velocity, normal));
    const graze_vec3 level = graze_plus_scaled(last, normal, -graze_dot(last, normal));
    graze_vec3 stretch = graze_plus_scaled(
        graze_scale(graze_unit_or(level, none), graze_length(last)), slip, touch->dt);
    graze_vec3 force = graze_plus_scaled(graze_scale(stretch, -stiffness), slip, -damping);
    if (graze_length(force) > limit) {
        force = graze_scale(force, limit / graze_length(force));
    }
    if (stiffness * graze_length(stretch) > limit) {
        stretch = graze_scale(stretch, limit / (stiffness * graze_length(stretch)));
    }
    memory[0] = stretch.x, memory[1] = stretch.y, memory[2] = stretch.z;
    return force;
}

static void react(const void *instance, const graze_touch *touch, graze_reaction *reaction) {
    const hertz *self = instance;
    const graze_side *a = touch->a, *b = touch->b;
    const double curvature = 1 / a->radius + 1 / b->radius, mass = 1 / (1 / a->mass + 1 / b->mass);
    /* Of the circle of contact. Two meshes have no curvature, and touch as if at sharp corners. */
    const double radius = curvature > 0 ? sqrt(touch->depth / curvature) : touch->depth;
    const double nu = self->poisson;
    const double normal_stiffness = radius * self->young / (1 - nu * nu);
    const double shear_stiffness = 2 * radius * self->young / ((2 - nu) * (1 + nu));
    const double ratio = damping_ratio(self, fmax(a->restitution, b->restitution));
    const double normal_damping = ratio * sqrt(10.0 / 3 * normal_stiffness * mass);
    const double shear_damping = fmin(ratio, 1) * sqrt(10.0 / 3 * shear_stiffness * mass * 2 / 7);

    const double push = fmax(2.0 / 3 * normal_stiffness * touch->depth -
                                 normal_damping * graze_dot(touch->velocity, touch->normal),
                             0);
    const graze_vec3 friction =
        tangential_force(touch, shear_stiffness, shear_damping,
                         sqrt(a->friction * b->friction) * push, reaction->memory);
    reaction->force = graze_plus_scaled(friction, touch->normal, push);
    /* A ball's surface yields 7/2 times as easily as its centre, and damping shortens the step. */
    const double damped = ratio + sqrt(1 + ratio * ratio);
    reaction->stiffness =
        damped * damped *
        fmax(normal_stiffness, a->friction * b->friction > 0 ? 3.5 * shear_stiffness : 0);
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(hertz, young, "youngModulus", GRAZE_REAL, "1e7", "Of every body and wall.",
                    .unit = "Pa", .flags = GRAZE_POSITIVE | GRAZE_CHANGEABLE),
    GRAZE_ATTRIBUTE(hertz, poisson, "poissonRatio", GRAZE_REAL, "0.3", "Likewise.", .min = 0,
                    .max = 0.5, .flags = GRAZE_CHANGEABLE),
};

GRAZE_RESPONSE_FINDER(finder, .react = react)
static GRAZE_COMPONENT(component, hertz, finder, .name = "HertzMindlinResponse",
                       .summary = "Elastic contact between grains, with friction and damping.",
                       GRAZE_ATTRIBUTES(attributes), .create = create);
GRAZE_PLUGIN(&component);
