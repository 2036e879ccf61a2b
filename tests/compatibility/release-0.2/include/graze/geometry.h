/* Bounding volumes: fitting them round points, and testing whether two overlap.
 *
 * These functions need no context and keep nothing, so any thread may call them at any time. The
 * structs are plain values and will not change. An orientation is a quaternion, x y z w, that turns
 * the volume's own axes into the world's; it is normalised on use, and must not be zero. */
#ifndef GRAZE_GEOMETRY_H
#define GRAZE_GEOMETRY_H

#include <graze/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graze_sphere {
    double center[3];
    double radius;
} graze_sphere;

typedef struct graze_aabb {
    double min[3];
    double max[3];
} graze_aabb;

typedef struct graze_obb {
    double center[3];
    double orientation[4];
    double extents[3]; /* Half sizes. */
} graze_obb;

/* A rectangle in the plane. */
typedef struct graze_obb2 {
    double center[2];
    double axis[2];    /* The direction of its first side: the cosine and sine of its angle. */
    double extents[2]; /* Half sizes: along `axis`, and across it. */
} graze_obb2;

typedef struct graze_ellipsoid {
    double center[3];
    double orientation[4];
    double radii[3];
} graze_ellipsoid;

/* A fit holds all `count` points, which are x y z each, and may be flat, in a line or all the same.
 * It returns GRAZE_BAD_INPUT, and leaves the volume alone, for a null pointer, for no points, or
 * for a number that is not finite or is beyond 1e50. */

/* About the points' centre of mass, out to the farthest. */
graze_status graze_fit_centroid_sphere(const double *points, size_t count, graze_sphere *sphere);
graze_status graze_fit_smallest_sphere(const double *points, size_t count, graze_sphere *sphere);
/* `pose`, unless null, places the points first: x y z, and then an orientation. */
graze_status graze_fit_aabb(const double *points, size_t count, const double *pose,
                            graze_aabb *box);
/* These two seek the least volume, and may return GRAZE_OUT_OF_MEMORY. */
graze_status graze_fit_obb(const double *points, size_t count, graze_obb *box);
graze_status graze_fit_ellipsoid(const double *points, size_t count, graze_ellipsoid *ellipsoid);

/* The box round `box` placed at `pose`: looser than a new fit, but it needs no points. Always refit
 * the original, since a box refitted again and again grows. */
graze_aabb graze_refit_aabb(const graze_aabb *box, const double pose[7]);

/* Volumes are closed, so those that touch overlap. So may two that only rounding parts. */
bool graze_spheres_overlap(const graze_sphere *a, const graze_sphere *b);
bool graze_aabbs_overlap(const graze_aabb *a, const graze_aabb *b);
bool graze_obbs_overlap(const graze_obb *a, const graze_obb *b);
bool graze_obb2s_overlap(const graze_obb2 *a, const graze_obb2 *b);
bool graze_ellipsoids_overlap(const graze_ellipsoid *a, const graze_ellipsoid *b);

#ifdef __cplusplus
}
#endif
#endif
