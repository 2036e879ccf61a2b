/* The lengths of a body that the solver's tolerances are parts of. */
#pragma once

#include "solver.h"

/* Bodies in a row often share a mesh, which is then measured once. */
typedef struct measured_mesh {
    const gz_model_mesh *mesh;
    gz_vec3 center;              /* Of its body, in its own frame. */
    double radius, reach, width; /* Its own; from that centre; half that of its walls. */
} measured_mesh;

/* See `collider`. */
double curvature_of(const gz_shape *shape);
/* Sets the sizes in its notes and colliders. */
void measure_body(solver *self, uint32_t body, measured_mesh *last);

/* A normal that has turned by `tilt`, taken as the sine: a wheel's contact then moves by exactly
 * its radius times that, and so stays under its hub. */
static inline gz_vec3 tilted_by(gz_vec3 normal, gz_vec3 tilt) {
    return gz_unit_or(gz_add_scaled(tilt, normal, sqrt(gz_max(1 - gz_length_squared(tilt), 0))),
                      normal);
}

/* supported.c, for GZ_SUPPORTED. The second is how far the contact at `point` moves. */
bool lies_flat(const gz_convex *shape, gz_vec3 outwards, double least_cosine);
gz_vec3 way_over_supported(const gz_convex *shape, gz_vec3 outwards, gz_vec3 tilt, gz_vec3 point);
