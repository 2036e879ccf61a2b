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

/* supported.c, for GZ_SUPPORTED. The second is how far the contact at `point` moves. */
bool lies_flat(const gz_convex *shape, gz_vec3 outwards, double least_cosine);
gz_vec3 way_over_supported(const gz_convex *shape, gz_vec3 outwards, gz_vec3 tilt, gz_vec3 point);
