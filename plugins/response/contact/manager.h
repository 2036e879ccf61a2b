/* A contact manager: it hands each touching pair of models to its response. */
#pragma once

#include "laws.h"
#include "step/stages.h"
#include "ties.h"

/* A penalty that pushed at the start of the step. */
typedef struct pressing {
    uint32_t penalty;
    double gap;
} pressing;

/* A contact that is solved as a constraint, for one step. */
typedef struct frictional {
    contact_tie tie;
    const contact_law *law;
    uint64_t pair;
    uint32_t touch, contact;
} frictional;

/* A contact that holds its two points `offset` apart, and may outlive its detection. */
typedef struct stuck {
    contact_tie tie;
    gz_vec3 offset, impulse;
    gz_touch touch; /* `first` is its contact in this step, or GZ_NONE. */
} stuck;

/* A contact's last impulse, as the first guess of the next step. */
typedef struct remembered {
    uint64_t pair, id;
    gz_vec3 impulse;
} remembered;

/* Models numbered from 1 as they are first met. */
typedef struct model_numbers {
    uint32_t *of_model;
    uint32_t last;
    uint64_t pairs_met;
    graze_pair first;
} model_numbers;

typedef struct contact_manager {
    gz_response response;
    gz_constraint constraint;
    const char *response_name, *parameters, *rules, *variables;

    gz_engine *engine;
    law_book book;
    contact_sieve sieve;
    uint32_t *model_groups; /* The index of the solver group at each model's node, or GZ_NONE. */
    uint32_t pipeline_group;
    bool solves_late; /* The solvers run before the collision pass. */

    GZ_ARRAY(pressing) pressings;
    GZ_ARRAY(uint32_t) pushed_contacts; /* For each of the world's pushes. */
    model_numbers near, touching;       /* By the first pair of boxes, and the first contact. */
    GZ_ARRAY(ranked) queue;
    GZ_ARRAY(frictional) frictionals;
    bool remembers;
    GZ_ARRAY(remembered) memory, next_memory; /* Sorted. */
    GZ_ARRAY(stuck) stucks, earlier_stucks;   /* By pair. */
} contact_manager;

/* Ascends in the order of the world's touches. */
static inline uint64_t pair_key(const gz_touch *touch) {
    const uint64_t a = touch->a, b = touch->b;
    return a < b ? a << 32 | b : b << 32 | a;
}

static inline double penalty_stiffness(const gz_model *a, const gz_model *b, double rest) {
    return a->stiffness * b->stiffness / (rest != 0 ? rest : 1);
}

/* penalty.c */
graze_status add_penalties(contact_manager *self, const gz_touch *touch);
graze_status add_stick_springs(contact_manager *self, const stuck *held);
graze_status note_pressings(contact_manager *self);
void measure_penalties(const contact_manager *self);

/* bodies.c */
graze_status add_body_penalty(contact_manager *self, gz_penalty penalty);
/* An error if a RigidBody can meet another model under any law but the penalty. */
graze_status check_bodies(const contact_manager *self);

/* queue.c: fills the queue with the touches, in the order in which they are solved. */
graze_status queue_touches(contact_manager *self);

/* friction.c */
graze_status tie_frictionals(contact_manager *self);
graze_status constrain_frictionals(contact_manager *self, gz_constraint_set *set);
graze_status keep_frictionals(contact_manager *self, const gz_constraint_block *blocks);

/* stick.c */
graze_status update_stucks(contact_manager *self);
graze_status constrain_stucks(contact_manager *self, gz_constraint_set *set);
void keep_stucks(contact_manager *self, const gz_constraint_block *blocks);
