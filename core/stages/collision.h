/* The collision stages after the broad phase. Each struct is a component's `product`, and the
 * first member of its instance or of something that it owns. */
#pragma once

#include "world/world.h"

typedef struct gz_pipeline_settings {
    bool continuous; /* Deforming meshes end each step without crossing. */
} gz_pipeline_settings;

typedef struct gz_element_pair {
    uint32_t a, b;
} gz_element_pair;

typedef enum gz_pair_order {
    GZ_NO_TEST,
    GZ_AS_GIVEN,
    GZ_SWAPPED,
} gz_pair_order;

/* The exact tests between elements. */
typedef struct gz_intersection gz_intersection;
struct gz_intersection {
    double alarm_distance, contact_distance;
    /* Asked with the earlier model first, or with one model twice. */
    gz_pair_order (*order)(const gz_intersection *self, const gz_model *a, const gz_model *b);
    /* Adds the candidates' contacts in their order; the models are in `order`'s. It applies the
     * adjacency rules within a node. Runs inside parallel tasks; false if memory runs out. */
    bool (*test)(const gz_intersection *self, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts);
};

/* The widest gap between two surfaces that still gives a contact. */
static inline double gz_reach(const gz_intersection *method, const gz_model *a, const gz_model *b) {
    return method->alarm_distance + a->contact_distance + b->contact_distance + a->speculative +
           b->speculative;
}

typedef struct gz_narrow_phase gz_narrow_phase;
struct gz_narrow_phase {
    /* Appends the touches and contacts of these sorted model pairs to `found`, in an order that
     * depends on the geometry alone. */
    graze_status (*collide)(gz_narrow_phase *self, gz_engine *engine, const graze_pair *pairs,
                            size_t count, gz_contact_set *found);
};

typedef struct gz_response gz_response;
struct gz_response {
    /* Turns the world's contacts into forces or constraints for this step. */
    graze_status (*respond)(gz_response *self, gz_engine *engine);
    /* After the solve, writes the forces of the world's contacts. May be null. */
    void (*measure)(gz_response *self, gz_engine *engine);
};
