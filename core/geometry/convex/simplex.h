/* The point nearest the origin on a segment, a triangle or a tetrahedron. */
#pragma once

#include "geometry/convex/convex.h"

typedef struct gz_nearest {
    gz_vec3 point;     /* At right angles to its edge or face, however short it is. */
    double weights[4]; /* Of the corners; zero for those that it does not need. */
} gz_nearest;

gz_nearest gz_nearest_on_segment(gz_vec3 a, gz_vec3 b);
gz_nearest gz_nearest_on_triangle(gz_vec3 a, gz_vec3 b, gz_vec3 c);
/* The origin must be on d's side of the face a b c. All four weights are set only if it is inside.
 */
gz_nearest gz_nearest_on_tetrahedron(gz_vec3 a, gz_vec3 b, gz_vec3 c, gz_vec3 d);

/* An edge of a triangle, from its nearer corner; or one corner twice. */
typedef struct gz_rim_feature {
    int first, second;
} gz_rim_feature;

/* The one that holds a point of the world, which is on the triangle's rim. */
gz_rim_feature gz_rim_feature_at(const gz_convex *triangle, gz_vec3 point);
