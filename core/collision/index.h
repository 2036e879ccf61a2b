/* The collision index: a box for every model, and for every mesh one tree and one adjacency, which
 * its instances share. The collision pass owns it and keeps it in step with the world's edits. */
#pragma once

#include "collision/adjacency.h"
#include "collision/stages.h"

/* What is derived from a model's points, lines or triangles, or from its several solids. */
typedef struct gz_indexed_mesh {
    const gz_model_mesh *shared; /* The placed mesh that its instances have in common, or null. */
    uint32_t instances, element_count;
    gz_aabb box;       /* Of a placed mesh, in its own frame. */
    gz_tree tree;      /* In that frame too; else in the world. Made when it is first required. */
    float *low, *high; /* The vertices that the tree was fitted to, or the boxes of solids. */
    double radius; /* If not 0, the elements are spheres of this size, and the tree has centres. */
    bool queued;
    gz_adjacency adjacency;
    const struct gz_enclosure *enclosure; /* Null until a query needs it. */
} gz_indexed_mesh;

typedef struct gz_index_slot {
    const bool *asleep; /* Its state's flag, so that a sleeper's model is never read; or null. */
    /* Equal for two models on one state or on none, and GZ_NONE for one with groups or layers. Only
     * such pairs need the whole of gz_judge_pair. */
    uint32_t owner;
    uint32_t place; /* Of its box in `packed`, from 1; or 0. */
    uint8_t bounds_method;
    bool rested;   /* Its state was asleep, or it had none, in the last pass. */
    bool seen;     /* A pass has run since it was added, so it may be in pairs and touches. */
    bool unpaired; /* A plane, or it collides with itself: no broad phase reports such pairs. */
} gz_index_slot;

struct gz_index {
    gz_engine *engine;
    /* By model, like the world's `boxes`. */
    GZ_ARRAY(gz_index_slot) slots;
    GZ_ARRAY(bool) still;     /* It is exactly as it was in the pass before. */
    GZ_ARRAY(uint64_t) moved; /* The opposite, as a bit for each. */
    GZ_ARRAY(gz_indexed_mesh *) meshes;
    size_t box_capacity;

    size_t mesh_count;
    void *shared_meshes; /* A tsearch tree, by `shared`. */
    GZ_ARRAY(const gz_model *) queue;

    bool edited;      /* The lists below are made again when something next moves. */
    graze_box *given; /* The boxes that are not empty: part of the world's, or else `packed`. */
    size_t given_count;
    /* A bit for each of them that may have changed since the last pass; empty if any may have. */
    GZ_ARRAY(uint64_t) suspects;
    GZ_ARRAY(graze_box) packed;
    GZ_ARRAY(uint32_t) unpaired;
};

/* Follows the world's `changes`. Removals never fail, and allocate nothing. */
graze_status gz_index_prepare(gz_index *self);
/* Gives every slot of the world an entry, even one that a refused edit has left vacant. */
graze_status gz_index_cover(gz_index *self);
/* The next pass tests the shapes of its bodies again, even if they sleep. */
void gz_index_review_joint(gz_index *self, const gz_joint *joint);
void gz_index_free(gz_index *self);

/* Null for a lone solid, and for a model without elements. */
static inline gz_indexed_mesh *gz_index_mesh(const gz_index *self, uint32_t model) {
    return self->mesh_count ? self->meshes.items[model] : NULL;
}

/* Null unless the model has several elements, and so is searched through a tree. */
static inline gz_indexed_mesh *gz_index_compound(const gz_index *self, uint32_t model) {
    gz_indexed_mesh *mesh = gz_index_mesh(self, model);
    return mesh && mesh->element_count > 1 ? mesh : NULL;
}

/* Boxes. */

/* Chooses how to bound a new or changed model, and bounds it. */
graze_status gz_index_plan_box(gz_index *self, const gz_model *model);
/* Refits the boxes of all that may have moved. `moved` is false if every model is still. */
graze_status gz_index_update_boxes(gz_index *self, bool *moved);

/* The first model from this one on that is not still, or a number past the last. */
static inline size_t gz_index_next_moved(const gz_index *self, size_t model) {
    for (size_t word = model / 64; word < self->moved.count; model = 64 * ++word) {
        const uint64_t bits = self->moved.items[word] >> model % 64;
        if (bits) {
            return model + (size_t)__builtin_ctzll(bits);
        }
    }
    return SIZE_MAX;
}

/* How far a model's box extends beyond its elements. */
static inline double gz_box_margin(const gz_engine *engine, const gz_model *model) {
    const double alarm = engine->intersection ? engine->intersection->alarm_distance : 0;
    return model->contact_distance + alarm / 2 + model->speculative;
}

static inline bool gz_box_is_empty(const graze_box *box) {
    return box->min[0] > box->max[0];
}

/* Trees. That of a placed triangle mesh is always ready; any other is queued, then fitted. */

graze_status gz_index_queue_tree(gz_index *self, const gz_model *model);
/* Fits the queued trees to their models' present shapes. Call it even if queueing failed. */
void gz_index_fit_trees(gz_index *self);

/* Makes a placed triangle mesh ready for whole tests, once for all its instances. */
graze_status gz_index_require_rigid(gz_index *self, const gz_model *model);

/* Searches. They only read, so parallel tasks may call them. */

/* Completes and runs `search`, which holds the reach, the slice and the visitor: on the elements of
 * two models, or of one among themselves. */
bool gz_index_find_pairs(const gz_index *self, const gz_model *a, const gz_model *b,
                         gz_tree_search search);
/* Reports, as `b`, the elements within `reach` of a box that is given in the frame of the tree. */
bool gz_index_find_near(const gz_index *self, const gz_model *model, gz_aabb box, double reach,
                        gz_pair_visitor *visit, void *context);
