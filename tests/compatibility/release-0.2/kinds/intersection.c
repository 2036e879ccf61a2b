/* Frozen_intersection: an intersection method for Graze. It tests spheres against planes, which it gives a
 * round hole to fall through. All other pairs go on to the scene's own method. */
#include <graze/intersection.h>

typedef struct state {
    double hole;
} state;

static uint32_t order(const void *self, const graze_model *a, const graze_model *b) {
    (void)self;
    if (a->kind == GRAZE_PLANES && b->kind == GRAZE_SPHERES) {
        return GRAZE_AS_GIVEN;
    }
    return a->kind == GRAZE_SPHERES && b->kind == GRAZE_PLANES ? GRAZE_SWAPPED : GRAZE_NO_TEST;
}

/* The nearest point of a plane with a hole, in the plane's own frame. */
static graze_vec3 nearest_to(graze_vec3 point, double hole) {
    const graze_vec3 below = graze_v3(point.x, 0, point.z);
    return graze_length(below) < hole ? graze_scale(graze_unit_or(below, graze_v3(1, 0, 0)), hole)
                                      : below;
}

/* On many threads at once. Each pair's contacts must depend on that pair alone. */
static void test(const void *self, const graze_candidates *pairs, graze_contact_sink *contacts) {
    const graze_pose plane = pairs->a->pose(pairs->a, 0);
    for (size_t i = 0; i < pairs->count; i++) {
        const uint32_t sphere = pairs->elements[i].b;
        const double radius = pairs->b->sizes[sphere * pairs->b->size_stride];
        const graze_vec3 centre = pairs->b->pose(pairs->b, sphere).position;
        const graze_vec3 own = graze_unrotate(plane.rotation, graze_minus(centre, plane.position));
        const graze_vec3 way = graze_minus(own, nearest_to(own, ((const state *)self)->hole));

        graze_contact_point contact;
        contact.normal = graze_rotate(plane.rotation, graze_unit_or(way, graze_v3(0, 1, 0)));
        contact.distance = graze_length(way) - radius;
        contact.on_b = graze_plus_scaled(centre, contact.normal, -radius);
        contact.on_a = graze_plus_scaled(contact.on_b, contact.normal, -contact.distance);
        contact.element_a = contact.reserved = 0;
        contact.element_b = contact.id = sphere;
        if (contact.distance <= pairs->reach) {
            graze_contact_sink_append(contacts, &contact);
        }
    }
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(state, hole, "hole", GRAZE_REAL, "0.5", "Its radius, about the plane's center.",
                    .unit = "m", .flags = GRAZE_NOT_NEGATIVE),
};

GRAZE_INTERSECTION_FINDER(finder, .order = order, .test = test)
static GRAZE_COMPONENT(component, state, finder, .name = "Frozen_intersection",
                       .summary = "An intersection method of my own.", GRAZE_ATTRIBUTES(attributes));
GRAZE_PLUGIN(&component);
