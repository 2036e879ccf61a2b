/* What the queries ask of one target, and of a pair. */
#pragma once

#include "collision/query/query.h"
#include "geometry/tree/tree_nearest.h"
#include "world/element.h"

/* What queries have worked out of a triangle mesh. It lives as long as the mesh's adjacency. */
typedef struct gz_enclosure {
    bool closed;                 /* An even number of triangles meet at each edge. */
    bool oriented;               /* As many of them run along it one way as the other. */
    const gz_volume_pack *boxes; /* Oriented, of a rigid mesh; null until a distance is asked. */
    const uint32_t *seeds;       /* A triangle of each connected piece. */
    uint32_t seed_count;
} gz_enclosure;

graze_status gz_require_enclosure(gz_indexed_mesh *mesh, const gz_model *model);
/* Whether the target is a closed mesh with this point inside. On the surface, either may result. */
bool gz_encloses(const gz_question *question, const gz_target *target, gz_vec3 point);

static inline bool gz_has_inside(const gz_question *question, const gz_target *target) {
    return target->mesh && target->placed.kind == GZ_TRIANGLE && !question->hollow &&
           target->mesh->enclosure->closed;
}

static inline const gz_volume_pack *gz_oriented_boxes(const gz_target *target) {
    return target->mesh && target->mesh->enclosure ? target->mesh->enclosure->boxes : NULL;
}

static inline gz_vec3 gz_into_frame(const gz_target *target, gz_vec3 point) {
    return gz_into_axes(&target->placed, gz_sub(point, target->placed.center));
}

static inline gz_vec3 gz_out_of_frame(const gz_target *target, gz_vec3 point) {
    return gz_add(target->placed.center, gz_out_of_axes(&target->placed, point));
}

/* A mesh's vertex, in the frame of its tree. */
static inline const double *gz_own_vertex(const gz_model *model, uint32_t vertex) {
    const double *all = model->flags & GZ_MODEL_PLACED ? model->mesh->vertices : model->state->x;
    return all + 3 * (size_t)vertex;
}

static inline void gz_own_corners(const gz_model *model, uint32_t triangle, const double *at[3]) {
    for (size_t k = 0; k < 3; k++) {
        at[k] = gz_own_vertex(model, model->mesh->corners[3 * (size_t)triangle + k]);
    }
}

/* In the world. */
gz_convex gz_target_element(const gz_target *target, uint32_t element);
/* A box in the target's frame which, grown by gz_target_rounding, holds it. Not for a plane. */
gz_aabb gz_own_box(const gz_target *target);

static inline double gz_target_rounding(const gz_target *target) {
    return target->mesh ? target->mesh->radius : target->placed.rounding;
}

/* The box round `own`, which is in the target's frame, along the axes of `frame`, or of the world
 * if that is null. It takes in the target's rounding. */
gz_aabb gz_turned_box(const gz_target *target, gz_aabb own, const gz_target *frame);

/* The nearest place that a search has found so far. */
typedef struct gz_gap {
    gz_separation between; /* Until one is found, only `distance` is set: the reach. */
    uint32_t elements[2];
    bool found;
} gz_gap;

/* The signed distance between two targets, if it is `reach` or less; `reach` is not negative. */
gz_gap gz_measure(const gz_question *question, const gz_target *a, const gz_target *b,
                  double reach);
/* Whether that distance is 0 or less. */
bool gz_targets_overlap(const gz_question *question, const gz_target *a, const gz_target *b);
/* As gz_measure, for the surfaces of meshes alone. */
gz_gap gz_measure_surfaces(graze_simd simd, const gz_target *a, const gz_target *b, double reach);

/* Whether some piece of `a` lies inside the closed mesh `b`, given that their surfaces are apart.
 */
bool gz_lies_inside(const gz_question *question, const gz_target *a, const gz_target *b);
/* Lowers `gap`, whose distance is 0 or less, to the deepest part of `a` in the closed mesh `b`. */
void gz_measure_depth(const gz_question *question, const gz_target *a, const gz_target *b,
                      gz_gap *gap);
