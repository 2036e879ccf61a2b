/* The work in hand on one pair of gz_find_mesh_contacts. */
#pragma once

#include "geometry/concave/mesh_contact.h"

enum {
    GZ_HOST,
    GZ_GUEST,
};

enum {
    GZ_MOST_GATHERED = 512,  /* More are thinned as they come. */
    GZ_MOST_CROSSINGS = 128, /* More are sampled. */
};

/* An edge that passes through a face, or a face that cuts the convex guest. */
typedef struct gz_cut {
    gz_vec3 at;
    uint32_t triangles[2];
    uint8_t corners[2];
    double span, steepness; /* The edge's or the face's length, and the sine at which it enters. */
    double depth;           /* No shorter move parts the two pieces; 0 if that is not known. */
} gz_cut;

typedef struct gz_meeting {
    const gz_concave_mesh *meshes[2]; /* The guest's is null if it is `convex`. */
    gz_facing facings[2];
    const gz_mesh_pair *pair;
    gz_pose pose;
    gz_mat3 turn; /* Of that pose. */
    gz_convex convex;
    double size;   /* The smaller one's radius. */
    double noise;  /* A length that rounding can explain. */
    double slack;  /* A length too small to matter. */
    double margin; /* Between two sheets; else 0. */

    double gap, depth; /* Points are gathered from -depth to gap. */
    bool overflowed;
    uint32_t count;
    gz_mesh_point points[GZ_MOST_GATHERED];
    uint32_t cut_count, cuts_seen, cut_stride;
    gz_cut cuts[GZ_MOST_CROSSINGS];
} gz_meeting;

/* Puts the guest `shift` from where the pair has it. */
void gz_place_guest(gz_meeting *self, gz_vec3 shift);
/* A point in the guest's material. */
gz_vec3 gz_inside_guest(const gz_meeting *self);
/* Visits the triangles within `reach`: the guest's as `a`, and the host's as `b`. */
void gz_search_meeting(const gz_meeting *self, double reach, gz_pair_visitor *visit, void *context);

/* A visitor for that, whose context is the meeting. It gathers the points and the cuts. */
bool gz_meet_convex(void *meeting, const gz_element_pair *pairs, size_t count);
/* After that: a face that the guest is not yet over may not give the least distance. */
void gz_vet_foreseen(gz_meeting *self);
void gz_add_point(gz_meeting *self, const gz_mesh_point *point);
void gz_add_cut(gz_meeting *self, gz_cut cut);

/* Drops the points that another makes needless or wrong. */
void gz_dismiss_points(gz_meeting *self);
/* Leaves at most GZ_MOST_MESH_POINTS. */
void gz_thin_points(gz_meeting *self);
/* Drops the cuts that the points account for. */
void gz_explain_cuts(gz_meeting *self);

/* Between two meshes: no less than their gap, and seldom much more. */
double gz_bound_gap(const gz_meeting *self);

typedef struct gz_exit {
    gz_vec3 normal;
    double depth;
    bool found; /* Else the depth is only a bound. */
} gz_exit;

/* The shortest of several moves of the guest that undo the cuts. */
gz_exit gz_find_exit(gz_meeting *self);

/* 1 where the front of a face pushes, -1 where its back does, and 0 for both. */
static inline double gz_front_of(const gz_meeting *self, int who, const gz_face *face) {
    return face->sheet ? 0 : self->facings[who] == GZ_INWARDS ? -1 : 1;
}

static inline gz_vec3 gz_corner_of(const gz_meeting *self, int who, uint32_t triangle, uint32_t k) {
    const gz_vec3 own = gz_mesh_corner(self->meshes[who], triangle, k);
    return who == GZ_HOST ? own : gz_add(self->pose.position, gz_mat3_apply(self->turn, own));
}

static inline gz_vec3 gz_normal_of(const gz_meeting *self, int who, uint32_t triangle) {
    const gz_vec3 own = self->meshes[who]->faces[triangle].normal;
    return who == GZ_HOST ? own : gz_mat3_apply(self->turn, own);
}

/* A triangle, or the convex guest. */
static inline gz_convex gz_piece_of(const gz_meeting *self, int who, uint32_t triangle) {
    if (!self->meshes[who]) {
        return self->convex;
    }
    return gz_place_corners((gz_vec3[]){gz_corner_of(self, who, triangle, 0),
                                        gz_corner_of(self, who, triangle, 1),
                                        gz_corner_of(self, who, triangle, 2)},
                            3);
}

static inline uint8_t gz_corners_of_side(uint32_t k) {
    return (uint8_t)(GZ_WHOLE_FACE ^ 1 << (k + 2) % 3);
}
