/* A response on made-up contacts: light and deep, at rest and moving, between grains and on walls.
 */
#include "cli/kit/kinds.h"
#include "step/guest.h"

#include <graze/response.h>

enum {
    CONTACTS = 600,
    STEPS = 3 /* Of each, so that its memory is used. */
};

static graze_side make_side(uint64_t *seed, bool is_wall, bool is_flat) {
    const double radius = pow(10, gz_jitter(seed) - 2);
    const double friction = gz_max(gz_jitter(seed), 0), bounce = 1.5 * gz_jitter(seed);
    return (graze_side){sizeof(graze_side), is_wall ? INFINITY : 1e4 * radius * radius * radius,
                        is_wall || is_flat ? INFINITY : radius, friction, gz_clamp(bounce, 0, 1)};
}

/* Null for a sound one. */
static const char *flaw_of(const graze_touch *touch, const graze_reaction *reaction, bool is_new) {
    const graze_vec3 force = reaction->force;
    const double push = graze_dot(force, touch->normal), slack = 1e-9 * graze_length(force);
    const graze_vec3 slip = graze_plus_scaled(touch->velocity, touch->normal,
                                              -graze_dot(touch->velocity, touch->normal));
    double sum = graze_length(force) + reaction->stiffness;
    for (size_t k = 0; k < GZ_COUNT(reaction->memory); k++) {
        sum += reaction->memory[k];
    }
    return !isfinite(sum)            ? "its force, stiffness or memory is not finite"
           : reaction->stiffness < 0 ? "its stiffness is negative"
           : push < -slack           ? "it pulls"
           : is_new && graze_dot(force, slip) > slack * graze_length(touch->velocity)
               ? "its friction drives the slip on"
               : NULL;
}

gz_fault gz_inspect_response(graze_simulation *simulation, gz_component *component,
                             gz_finding *finding) {
    const void *instance = gz_guest_instance(component);
    graze_response functions;
    gz_guest_table(component->class, GRAZE_RESPONSE_ID, GRAZE_RESPONSE_VERSION, &functions,
                   sizeof functions);
    uint64_t seed = graze_hash(simulation);
    for (int i = 0; i < CONTACTS; i++) {
        const graze_side a = make_side(&seed, i % 5 == 1, i % 25 == 2);
        const graze_side b = make_side(&seed, i % 5 == 2, false);
        const graze_vec3 normal = i % 7 ? gz_any_direction(&seed) : graze_v3(0, 1, 0);
        const graze_vec3 heading = i % 3 ? gz_any_direction(&seed) : normal;
        const double speed = i % 4 ? copysign(pow(10, 2 * gz_jitter(&seed) - 1), i % 8 - 4) : 0;
        const graze_touch touch = {sizeof touch,
                                   &a,
                                   &b,
                                   normal,
                                   graze_scale(heading, speed),
                                   pow(10, 3 * gz_jitter(&seed) - 7),
                                   simulation->engine.world.dt};
        graze_reaction reaction = {.size = sizeof reaction};
        for (int step = 0; step < STEPS; step++, finding->checks++) {
            reaction.force = graze_v3(0, 0, 0);
            reaction.stiffness = 0;
            functions.react(instance, &touch, &reaction);
            const char *flaw = flaw_of(&touch, &reaction, step == 0);
            if (flaw) {
                const graze_vec3 v = touch.velocity, f = reaction.force;
                return gz_blame(
                    finding, GZ_WRONG_ANSWER,
                    "%s: the force is (%g %g %g) for the normal (%g %g %g), the velocity "
                    "(%g %g %g), the depth %g, the masses %g and %g, and the radii %g and %g",
                    flaw, f.x, f.y, f.z, normal.x, normal.y, normal.z, v.x, v.y, v.z, touch.depth,
                    a.mass, b.mass, a.radius, b.radius);
            }
        }
    }
    return GZ_NO_FAULT;
}
