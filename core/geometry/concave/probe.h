/* Two meshes are tested by passing each one's edges, with their vertices, over the other's faces.
 */
#pragma once

#include "geometry/concave/meeting.h"

/* One such pass. It works in the frame of the faces. */
typedef struct gz_probing {
    gz_meeting *meeting;
    int base;     /* Whose faces. */
    gz_pose pose; /* Of the mesh with the edges. */
    gz_mat3 turn;
    double reach;
    float rounding; /* Of a length in single precision. */
} gz_probing;

/* An edge that stands out. */
typedef struct gz_probe {
    uint32_t triangle, side; /* The side is 0, 1 or 2. */
    uint32_t tips;           /* A bit for each end whose vertex belongs to it. */
    const gz_face *face;
    gz_vec3 ends[2];
    float drops[2]; /* How far it may run down from each end that is still to push. */
} gz_probe;

/* What is still to be tested between a probe and a face. */
enum {
    GZ_TRY_FACE = 1, /* Shifted by the end: its vertex against the face. */
    GZ_TRY_SIDE = 4, /* Shifted by the side: the probe against that, and its corners. */
    GZ_TRY_CUT = 32,
    GZ_TRIES = 6,
};

/* A visitor, whose context is the gz_probing. `a` is a lane of the ridges' tree, or a triangle if
 * that mesh is a room; `b` is a pack of faces. */
GZ_DECLARE_KERNEL(bool, gz_probe_faces,
                  (void *probing, const gz_element_pair *pairs, size_t count));

void gz_probe_face(const gz_probing *pass, const gz_probe *probe, uint32_t triangle,
                   uint32_t tries);

/* Under a valley lies a wedge that is behind neither face. Each takes it, up to this many depths.
 */
#define GZ_WIDEST_WEDGE 8
/* The sine by which a vertex may lean and still face an edge, so that parallel edges meet at both
 * ends. */
#define GZ_NEARLY_LEVEL 0.05F
