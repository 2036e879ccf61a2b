/* Concave meshes of about unit radius, for tests. They last as long as the test program. */
#pragma once

#include "geometry/concave/rigid_mesh.h"
#include "geometry/convex/convex.h"
#include "support/testing.h"

typedef struct part {
    GZ_ARRAY(double) vertices;
    GZ_ARRAY(uint32_t) corners;
    gz_tree tree;
    gz_arena arena;
} part;

/* Turns `count` points (radius, height) about y. A closed profile runs anticlockwise. */
part *turned_part(const double *profile, size_t count, bool closed, uint32_t segments);
/* Draws out, along z, an anticlockwise outline (x, y) that its first point can see all of. */
part *drawn_part(const double *outline, size_t count, double half_length);

part *block_part(gz_vec3 half);
/* An L whose legs, 0.1 thick, run from (0, 0) to 1.2 along x and y. */
part *bracket_part(void);
/* Lies flat. Its middle line has radius 1. */
part *ring_part(double tube, uint32_t segments, uint32_t sides);
/* Stands on y = 0, 1.2 high, from radius 0.5 up to 0.8, with walls 0.05 thick across. */
part *cup_part(uint32_t segments);
/* Lies flat: 12 teeth out to radius 1, a bore of 0.3, and 0.3 thick. */
part *gear_part(void);
/* An open half ball of radius 1, below y = 0. */
part *bowl_part(uint32_t segments);

/* Adds a copy of `other`, scaled along each axis and then moved. */
void add_to_part(part *self, const part *other, gz_vec3 scale, gz_vec3 shift);
gz_triangles triangles_of(const part *self);
const gz_concave_mesh *mesh_of(part *self);
gz_convex triangle_at(const gz_concave_mesh *mesh, uint32_t triangle, gz_pose pose);
/* Writes NAME.obj in the scratch folder, and gives the tag's text for a scene. */
const char *model_of(const part *self, const char *name);
