/* The contacts of a rigid mesh with another, or with a convex shape, on their exact surfaces. */
#pragma once

#include "geometry/concave/rigid_mesh.h"
#include "geometry/convex/convex.h"

enum {
    /* Each has nearly one normal and one gap, up to four corners, and its deepest point. */
    GZ_MOST_PATCHES = 12,
    GZ_MOST_MESH_POINTS = 5 * GZ_MOST_PATCHES,
};

/* The host is a mesh, and all is in its frame. Its guest is a mesh at `pose`, or else `shape`. */
typedef struct gz_mesh_pair {
    const gz_concave_mesh *host, *guest;
    gz_pose pose;
    const gz_shape *shape;
    graze_simd simd;
} gz_mesh_pair;

typedef struct gz_mesh_point {
    gz_vec3 at;     /* On the host. Its partner is `distance` further along the normal. */
    gz_vec3 normal; /* Unit, out of the host. */
    double distance;
    uint32_t triangles[2]; /* The host's and the guest's. */
    uint8_t corners[2];    /* Of those, the features that meet. */
    uint32_t id;           /* Kept while those features meet. */
} gz_mesh_point;

typedef struct gz_mesh_scale {
    double size;  /* The smaller one's radius. */
    double slack; /* A length too small to matter. */
    bool guest_is_smaller;
} gz_mesh_scale;

gz_mesh_scale gz_scale_of_pair(const gz_mesh_pair *pair);

/* Finds the nearest contact if its gap is within `reach`, and all those that the two could close
 * by moving `travel`. Returns how many, in the order of their triangles. It allocates nothing. */
uint32_t gz_find_mesh_contacts(const gz_mesh_pair *pair, double travel, double reach,
                               gz_mesh_point found[GZ_MOST_MESH_POINTS]);

/* Two sheets have no inside by which to tell a slight overlap from a gap, so they touch this far
 * apart: a share of the smaller one's radius. */
#define GZ_SHEET_MARGIN 0.01
/* Of the same radius: a step in a surface that is lower than this may not be felt. */
#define GZ_MESH_TOLERANCE 1e-3
