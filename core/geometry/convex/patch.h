/* A contact patch on its way to a manifold: cut to size, and then thinned to four points. */
#pragma once

#include "geometry/convex/feature.h"
#include "geometry/convex/manifold.h"

enum {
    GZ_PATCH_CORNERS = 2 * GZ_FEATURE_CORNERS
};

/* Cuts a polygon, a segment or a point back to where normal . x <= offset, and returns the new
 * count. A new corner takes over the id of the one that it stands for, so that ids outlast a corner
 * wavering about the cut; a further one gets an id made from that and `cut`. */
int gz_cut_patch(gz_corner *corners, int count, gz_vec3 normal, double offset, uint32_t cut);

/* Sets the manifold's points to those of `points` that span the most, the deepest among them. Its
 * normal must be set. Depths within `tolerance` count as equal. */
void gz_thin_patch(const gz_manifold_point *points, int count, double tolerance,
                   gz_manifold *manifold);
/* Unless a point is as deep already, adds this one, or has it stand for the nearest. */
void gz_keep_deepest(gz_manifold *manifold, gz_manifold_point deepest, double tolerance);

/* The manifold of two boxes that lie face to face. False if they do not. */
bool gz_stacked_boxes(const gz_convex *a, const gz_convex *b, double reach, gz_manifold *manifold);

/* Flags in an id. */
#define GZ_CORNER_OF_A 0x80000000U
#define GZ_MADE_BY_CUT 0x40000000U /* It stands for no corner of the shape. */
