/* DiscreteIntersection's one test on meshes: a line through a triangle. */
#include "batch.h"
#include "world/element.h"

#include <float.h>

/* Möller and Trumbore, "Fast, Minimum Storage Ray-Triangle Intersection". Borders count. */
static bool pierces(const gz_vec3 face[3], gz_vec3 from, gz_vec3 to, gz_vec3 *point) {
    const gz_vec3 ab = gz_sub(face[1], face[0]), ac = gz_sub(face[2], face[0]);
    const gz_vec3 along = gz_sub(to, from), offset = gz_sub(from, face[0]);
    const gz_vec3 across_ac = gz_cross(along, ac), across_ab = gz_cross(offset, ab);
    const double volume = gz_dot(ab, across_ac);
    const double sizes = gz_length_squared(ab) * gz_length_squared(ac) * gz_length_squared(along);
    if (!(volume * volume > 64 * DBL_EPSILON * DBL_EPSILON * sizes)) {
        return false;
    }
    const double u = gz_dot(offset, across_ac) / volume, v = gz_dot(along, across_ab) / volume;
    const double t = gz_dot(ac, across_ab) / volume;
    *point = gz_add_scaled(from, along, t);
    return u >= 0 && v >= 0 && u + v <= 1 && t >= 0 && t <= 1;
}

bool test_piercing(const batch *self) {
    for (size_t i = 0; i < self->count; i++) {
        const gz_element_pair pair = self->candidates[i];
        const uint32_t *corners = self->a->mesh->corners + 3 * (size_t)pair.a;
        gz_vec3 face[3], ends[3], point;
        gz_element_corners(self->a, pair.a, face);
        gz_element_corners(self->b, pair.b, ends);
        if (pierces(face, ends[0], ends[1], &point) &&
            !gz_array_push(self->contacts, (gz_contact){.on_a = point,
                                                        .on_b = point,
                                                        .normal = face_normal(self->a, corners),
                                                        .element_a = pair.a,
                                                        .element_b = pair.b,
                                                        .id = pair.b})) {
            return false;
        }
    }
    return true;
}
