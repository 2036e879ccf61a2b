/* ImpulseResponse. The rigid solver takes the contacts among placed shapes as they are found. Those
 * of a deformable model become rows here, and are solved together with its substeps. */
#pragma once

#include "coupled.h"
#include "world/warm_start.h"

typedef struct soft_model {
    double size;   /* The mean edge or diameter of its elements, when it was added. */
    double travel; /* Of its fastest point in this step, if nothing stops it. */
    bool used;     /* False for a placed model, and in a vacant slot. */
} soft_model;

/* Those of one touch are sorted by id. */
typedef struct cached_impulse {
    uint64_t id;
    gz_vec3 impulse; /* On b, in world axes. */
} cached_impulse;

/* What deformable objects did to a body when they last woke it. */
typedef struct body_load {
    uint64_t state;
    gz_vec3 force, torque;
} body_load;

typedef struct load_sum {
    body_load load;
    double forces, torques; /* The sums of their sizes. */
    gz_pose frame;          /* Of the body, at the start of the step. */
} load_sum;

typedef struct impulse_response {
    gz_response stage;
    gz_constraint constraint; /* For a loop that solves constraints, which then does all. */
    gz_engine *engine;
    coupled_problem coupled;
    GZ_ARRAY(soft_model) models; /* By slot, up to the last that has been deformable. */
    GZ_ARRAY(gz_constraint_row) rows, candidates;
    GZ_ARRAY(gz_keyed) order;
    GZ_WARM_START(cached_impulse) cache;
    GZ_ARRAY(body_load) loads;
    GZ_ARRAY(load_sum) sums; /* Like the coupled bodies. */
    bool loads_changed;      /* In the last step. */

    /* While the contacts are solved the world has the positions that the step began with, and this
     * those that the loop gave. At other times it has the former. */
    double *other_positions;
    bool rewound;
} impulse_response;

static inline const soft_model *soft_model_in(const impulse_response *self, uint32_t slot) {
    const bool soft = slot < self->models.count && self->models.items[slot].used &&
                      gz_is_deformable(gz_model_at(&self->engine->world, slot));
    return soft ? &self->models.items[slot] : NULL;
}

/* soft_contacts.c */
graze_status note_soft_model(impulse_response *self, const gz_model *model);
void look_ahead(impulse_response *self);
/* How far this point of a model may go in the step. */
double travel_of(const impulse_response *self, const gz_model *model, gz_vec3 point);
double size_of_pair(const impulse_response *self, graze_pair models);
double rest_gap(const impulse_response *self, const gz_model *a, const gz_model *b);
graze_status constrain_soft_rows(impulse_response *self, gz_constraint_set *set);
/* Reports their forces, and caches them. */
graze_status keep_soft_rows(impulse_response *self, const gz_constraint_block *blocks);
gz_vec3 force_of_row(const gz_constraint_row *row, const gz_constraint_block *block);

/* soft_rows.c: fills `rows`. */
graze_status find_soft_rows(impulse_response *self);

/* body_loads.c: once the bodies are listed; then by the set's impulses; then, once the bodies have
 * moved, to keep those. */
graze_status start_loads(impulse_response *self);
bool loads_have_changed(impulse_response *self);
void remember_loads(impulse_response *self);
