/* ConeCollisionModel: a cone or a frustum along y, with its origin at half its height. */
#include <graze/shape.h>

enum {
    SIDES = 16, /* Of the polygon that stands for a flat end. */
    SIDE_ID = 2 * SIDES
};

typedef struct cone {
    double radius, top_radius, height;
    double cosines[SIDES], sines[SIDES];
} cone;

static graze_status create(void *instance, const graze_host *host) {
    cone *self = instance;
    for (int k = 0; k < SIDES; k++) {
        const double angle = 6.28318530717958647692 * k / SIDES;
        self->cosines[k] = host->cosine(angle);
        self->sines[k] = host->sine(angle);
    }
    return GRAZE_OK;
}

/* `out` is level, and unit or zero. */
static graze_vec3 on_rim(const cone *self, bool top, graze_vec3 out) {
    const double radius = top ? self->top_radius : self->radius;
    return graze_v3(out.x * radius, (top ? self->height : -self->height) / 2, out.z * radius);
}

static graze_vec3 support(const void *instance, graze_vec3 d) {
    const graze_vec3 out = graze_unit_or(graze_v3(d.x, 0, d.z), graze_v3(0, 0, 0));
    const graze_vec3 low = on_rim(instance, false, out), high = on_rim(instance, true, out);
    return graze_dot(high, d) > graze_dot(low, d) ? high : low;
}

static uint32_t face(const void *instance, graze_vec3 d, double least_cosine,
                     graze_corner corners[GRAZE_FACE_ROOM]) {
    const cone *self = instance;
    const graze_vec3 out = graze_unit_or(graze_v3(d.x, 0, d.z), graze_v3(1, 0, 0));
    const graze_vec3 side = graze_unit_or(
        graze_v3(out.x * self->height, self->radius - self->top_radius, out.z * self->height), out);
    const bool top = d.y > 0;
    /* A low cone's side may face the direction better than its flat top does. */
    if (fabs(d.y) < least_cosine || graze_dot(side, d) > fabs(d.y) ||
        (top && self->top_radius == 0)) {
        corners[0] = (graze_corner){on_rim(self, false, out), SIDE_ID};
        corners[1] = (graze_corner){on_rim(self, true, out), SIDE_ID + 1};
        return 2;
    }
    for (uint32_t k = 0; k < SIDES; k++) {
        const graze_vec3 round = {self->cosines[k], 0, top ? -self->sines[k] : self->sines[k]};
        corners[k] = (graze_corner){on_rim(self, top, round), top ? SIDES + k : k};
    }
    return SIDES;
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(cone, radius, "radius", GRAZE_REAL, "0.5", "Of its base, at -y.", .unit = "m",
                    .flags = GRAZE_POSITIVE),
    GRAZE_ATTRIBUTE(cone, top_radius, "topRadius", GRAZE_REAL, "0", "Of its top; 0 for a point.",
                    .unit = "m", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(cone, height, "height", GRAZE_REAL, "1",
                    "From base to top. Its origin is half way up.", .unit = "m",
                    .flags = GRAZE_POSITIVE),
};

GRAZE_SHAPE_FINDER(finder, .support = support, .face = face)
static GRAZE_COMPONENT(component, cone, finder, .name = "ConeCollisionModel",
                       .summary = "A cone or a frustum along y, or one at each frame.",
                       GRAZE_ATTRIBUTES(attributes), .create = create);
GRAZE_PLUGIN(&component);
