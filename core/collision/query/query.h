/* Questions about the scene as it stands: rays, sweeps, overlaps and distances.
 *
 * They search the index's trees, under trees of their own over the models. They write nothing that
 * a step reads, and no answer depends on the shape of a tree: a tie goes to the lowest model, and
 * then to the lowest element. */
#pragma once

#include "collision/index.h"
#include "geometry/ray/ray.h"

/* A model as it now stands, or a caller's shape. */
typedef struct gz_target {
    gz_convex placed;      /* With a `mesh`, only its kind and the frame of the tree. */
    gz_indexed_mesh *mesh; /* Null for a lone solid. */
    const gz_model *model; /* Null for a caller's shape. */
    uint32_t slot;         /* The model's, or GZ_NONE. */
    uint32_t lane;         /* Of its box, in its group's tree. */
} gz_target;

/* A run of targets, with a tree over their boxes unless it is empty. */
typedef struct gz_target_group {
    uint32_t first, count;
    gz_tree tree;
} gz_target_group;

enum {
    /* One large box would swell every box above it, so the large ones have their own tree. */
    GZ_TARGET_GROUPS = 2
};

/* What a kind of query needs of the meshes. Each includes those before it. */
typedef enum gz_query_needs {
    GZ_NEEDS_TREES,
    GZ_NEEDS_INSIDES,
    GZ_NEEDS_ORIENTED_BOXES, /* Of rigid meshes. */
} gz_query_needs;

/* A zeroed one is empty. */
typedef struct gz_query_index {
    GZ_ARRAY(gz_target) targets; /* The groups, and then the planes. */
    GZ_ARRAY(float) low, high;   /* Their boxes. */
    gz_target_group groups[GZ_TARGET_GROUPS];
    uint32_t first_plane;
    gz_slots places;    /* Of each model among the targets, or GZ_NONE. */
    gz_slots deforming; /* The targets on a MechanicalObject. */
    gz_slots moved;     /* The states that were set since the last update. */
    uint64_t epoch, step, restores;
    bool listed, all_moved;
    gz_query_needs met; /* For every mesh that is listed. */

    GZ_ARRAY(graze_pair) overlaps; /* The last call's. */
    GZ_ARRAY(struct gz_overlap_task) tasks;
} gz_query_index;

typedef struct gz_overlap_task {
    GZ_ARRAY(graze_pair) pairs;
    bool out_of_memory;
} gz_overlap_task;

/* Catches up with edits, steps, restores and moves. */
graze_status gz_query_index_update(gz_query_index *self, gz_engine *engine, gz_query_needs needs);
/* For a position that was set between steps. `self` may be null. Never fails. */
void gz_query_index_note_move(gz_query_index *self, const gz_state *state);
void gz_query_index_free(gz_query_index *self);

typedef struct gz_node_list {
    const gz_node *const *nodes;
    size_t count;
} gz_node_list;

/* What the questions of one call share. Any number of tasks may use it at once. */
typedef struct gz_question {
    const gz_query_index *index;
    graze_simd simd;
    bool hollow;   /* A closed mesh is only its surface. */
    bool filtered; /* Else the rest is not read. */
    uint32_t layers;
    gz_node_list only, ignored; /* Each with all that is below it. An empty `only` is no limit. */
} gz_question;

bool gz_passes_filter(const gz_question *question, const gz_model *model);

static inline bool gz_is_asked_for(const gz_question *question, const gz_target *target) {
    return !question->filtered || gz_passes_filter(question, target->model);
}

/* The targets at or below a node, in document order. Start with {top}. */
typedef struct gz_target_cursor {
    const gz_node *top, *node;
    const gz_component *component;
} gz_target_cursor;

/* Null after the last. */
const gz_target *gz_next_target(const gz_query_index *self, gz_target_cursor *cursor);

/* At most GZ_WAVE_RAYS at once. `shapes` is null for rays; else each starts at its ray's start. */
void gz_cast(const gz_question *question, const gz_ray *rays, const gz_target *shapes,
             uint32_t count, graze_hit *hits);

/* A shape, or else all that is at or below a node. Such a node is never its own answer. */
typedef struct gz_subject {
    const gz_target *shape;
    const gz_node *node;
} gz_subject;

graze_distance gz_find_nearest(const gz_question *question, const gz_target *shape, double reach);
/* Where one node is below the other, the upper stands for the rest of its models. */
graze_distance gz_find_between(const gz_question *question, const gz_node *a, const gz_node *b,
                               double reach);
/* Adds (`number`, model) for each model that the subject overlaps, in the models' order. */
void gz_find_overlaps(const gz_question *question, gz_subject subject, uint32_t number,
                      gz_overlap_task *task);
