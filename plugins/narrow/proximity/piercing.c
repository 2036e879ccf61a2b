/* DiscreteIntersection's one test on meshes: a line through a triangle. */
#include "batch.h"

#include <float.h>

/* Möller and Trumbore, "Fast, Minimum Storage Ray-Triangle Intersection". Borders count. */
static bool pierces(const graze_vec3 face[3], graze_vec3 from, graze_vec3 to, graze_vec3 *point) {
    const graze_vec3 ab = graze_minus(face[1], face[0]), ac = graze_minus(face[2], face[0]);
    const graze_vec3 along = graze_minus(to, from), offset = graze_minus(from, face[0]);
    const graze_vec3 across_ac = graze_cross(along, ac), across_ab = graze_cross(offset, ab);
    const double volume = graze_dot(ab, across_ac);
    const double sizes = squared_length(ab) * squared_length(ac) * squared_length(along);
    if (!(volume * volume > 64 * DBL_EPSILON * DBL_EPSILON * sizes)) {
        return false;
    }
    const double u = graze_dot(offset, across_ac) / volume,
                 v = graze_dot(along, across_ab) / volume;
    const double t = graze_dot(ac, across_ab) / volume;
    *point = graze_plus_scaled(from, along, t);
    return u >= 0 && v >= 0 && u + v <= 1 && t >= 0 && t <= 1;
}

void test_piercing(const batch *self) {
    const graze_model *a = self->a, *b = self->b;
    for (size_t i = 0; i < self->count; i++) {
        const graze_pair pair = self->candidates[i];
        const uint32_t *corners = a->corners + 3 * (size_t)pair.a,
                       *ends = b->corners + 2 * (size_t)pair.b;
        const graze_vec3 face[3] = {graze_vertex_of(a, corners[0]), graze_vertex_of(a, corners[1]),
                                    graze_vertex_of(a, corners[2])};
        graze_vec3 point;
        if (pierces(face, graze_vertex_of(b, ends[0]), graze_vertex_of(b, ends[1]), &point)) {
            graze_contact_sink_append(self->contacts,
                                      &(graze_contact_point){.on_a = point,
                                                             .on_b = point,
                                                             .normal = face_normal(a, corners),
                                                             .element_a = pair.a,
                                                             .element_b = pair.b,
                                                             .id = pair.b});
        }
    }
}
