/* The collision stages after the broad phase. Each struct is a component's `product`, and the
 * first member of its instance or of something that it owns. */
#pragma once

#include "geometry/tree/tree.h"
#include "graph/engine.h"

typedef struct gz_pipeline_settings {
    bool continuous; /* Deforming meshes end each step without crossing. */
    int32_t depth;
    /* The cloth solver's, or null: whether it keeps this model from everything else. */
    bool (*is_swept)(const gz_model *model);
} gz_pipeline_settings;

static inline bool gz_is_swept(const gz_engine *engine, const gz_model *model) {
    const gz_pipeline_settings *settings = engine->pipeline->product;
    return settings->is_swept && settings->is_swept(model);
}

typedef enum gz_pair_order {
    GZ_NO_TEST,
    GZ_AS_GIVEN,
    GZ_SWAPPED,
} gz_pair_order;

/* The exact tests between elements. */
typedef struct gz_intersection gz_intersection;
struct gz_intersection {
    double alarm_distance, contact_distance;
    /* Derives what its tests need of a model that the index holds: when the model is added or
     * changed, and again when the states' arrays have moved or the mechanics have changed. */
    graze_status (*prepare_model)(gz_intersection *self, gz_index *index, const gz_model *model);
    /* Asked with the earlier model first, or with one model twice. */
    gz_pair_order (*order)(const gz_intersection *self, const gz_model *a, const gz_model *b);
    /* Adds the candidates' contacts; the models are in `order`'s. Candidates come in any order and
     * over several calls, so each one's contacts depend on it alone, and one beyond gz_reach has
     * none. It applies the adjacency rules within a node. Runs inside parallel tasks; false if
     * memory runs out. */
    bool (*test)(const gz_intersection *self, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts);
    /* May be null. True for two models, in either order, that it searches by itself: `test` is then
     * called once, with the candidate (0, 0), and gives all their contacts in order. */
    bool (*takes_whole)(const gz_intersection *self, const gz_model *a, const gz_model *b);
    /* May be null. Given all the contacts of two models of which one has several elements, sorted
     * by element, it merges or drops some and returns how many are left. Inside parallel tasks. */
    size_t (*thin)(const gz_intersection *self, const gz_model *a, const gz_model *b,
                   gz_contact *contacts, size_t count);
    /* May be null. Names two models that coming tests will take, to be fetched into the cache. */
    void (*expect)(const gz_intersection *self, uint32_t soon, uint32_t later);
    /* May be null. After a pass: reports what its tests could not. */
    graze_status (*conclude)(gz_intersection *self);
    struct gz_chain *chain; /* Null unless chained methods have wrapped these functions. */
};

/* The widest gap between two surfaces that still gives a contact. */
static inline double gz_reach(const gz_intersection *method, const gz_model *a, const gz_model *b) {
    return method->alarm_distance + a->contact_distance + b->contact_distance + a->speculative +
           b->speculative;
}

/* The gap at which a response holds two surfaces. */
static inline double gz_resting_gap(const gz_intersection *method, const gz_model *a,
                                    const gz_model *b) {
    return method->contact_distance + a->contact_distance + b->contact_distance;
}

typedef struct gz_narrow_phase gz_narrow_phase;
struct gz_narrow_phase {
    int32_t volume; /* The gz_volume of the index's trees. */
    /* Appends the touches and contacts of these sorted model pairs to `found`, in an order that
     * depends on the geometry alone. */
    graze_status (*collide)(gz_narrow_phase *self, gz_engine *engine, const graze_pair *pairs,
                            size_t count, gz_contact_set *found);
};
