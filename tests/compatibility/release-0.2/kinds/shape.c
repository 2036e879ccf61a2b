/* Frozen_shape: a convex shape for Graze. It starts as a dome: the half of a ball above y = 0. */
#include <graze/shape.h>

enum { SIDES = 12 };

typedef struct state {
    double radius;
    graze_vec3 rim[SIDES];
} state;

/* The host's sines have the same bits on every processor, which those of <math.h> have not. */
static graze_status create(void *self, const graze_host *host) {
    state *dome = (state *)self;
    for (int k = 0; k < SIDES; k++) {
        const double angle = 6.283185307179586 * k / SIDES;
        dome->rim[k] = graze_scale(graze_v3(host->cosine(angle), 0, host->sine(angle)), dome->radius);
    }
    return GRAZE_OK;
}

/* The farthest point along a unit direction. From this the host derives all else. */
static graze_vec3 support(const void *self, graze_vec3 direction) {
    const graze_vec3 level = graze_unit_or(graze_v3(direction.x, 0, direction.z), graze_v3(0, 0, 0));
    return graze_scale(direction.y > 0 ? direction : level, ((const state *)self)->radius);
}

/* Without this it would touch at one point, and rock on its flat side. */
static uint32_t face(const void *self, graze_vec3 direction, double least_cosine,
                     graze_corner corners[GRAZE_FACE_ROOM]) {
    if (-direction.y < least_cosine) {
        return 0;
    }
    for (uint32_t k = 0; k < SIDES; k++) {
        corners[k].at = ((const state *)self)->rim[k];
        corners[k].id = k;
    }
    return SIDES;
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(state, radius, "radius", GRAZE_REAL, "0.5", "Of the ball.", .unit = "m",
                    .flags = GRAZE_POSITIVE),
};

GRAZE_SHAPE_FINDER(finder, .support = support, .face = face)
static GRAZE_COMPONENT(component, state, finder, .name = "Frozen_shape", .summary = "A shape of my own.",
                       GRAZE_ATTRIBUTES(attributes), .create = create);
GRAZE_PLUGIN(&component);
