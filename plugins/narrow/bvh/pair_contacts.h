/* From pairs of models to their contacts, on one thread. */
#pragma once

#include "base/sort.h"
#include "element_pass.h"

/* What every task of one pass reads. */
typedef struct pass_input {
    const gz_intersection *method;
    const gz_world *world;
    const graze_pair *pairs;
    const gz_index *index;
    const element_pass *elements;
    struct hosted_search *guest; /* It searches in place of the trees, or is null. */
} pass_input;

/* One thread's scratch. */
typedef struct workspace {
    _Alignas(64) gz_contacts unsorted;
    GZ_ARRAY(gz_keyed) keys;
    GZ_ARRAY(graze_pair) reported; /* By a guest. */
    size_t candidates;             /* Tested so far. */
} workspace;

static inline bool is_taken_whole(const pass_input *input, graze_pair pair) {
    const gz_intersection *method = input->method;
    return method->takes_whole && method->takes_whole(method, gz_model_at(input->world, pair.a),
                                                      gz_model_at(input->world, pair.b));
}

static inline graze_status conclude_tests(gz_intersection *method) {
    return method->conclude ? method->conclude(method) : GRAZE_OK;
}

/* Each is false if memory runs out. */

/* Hands the search's visitor what the guest reports for two models, each pair once. */
bool search_as_guest(struct hosted_search *self, const gz_model *a, const gz_model *b,
                     const gz_tree_search *search, workspace *scratch);
/* Appends the touches and contacts of `count` pairs, from number `first`. */
bool collide_pairs(const pass_input *input, size_t first, size_t count, workspace *scratch,
                   gz_contact_set *found);
/* Appends one share of the contacts between two trees, in no order. */
bool collide_slice(const pass_input *input, size_t index, uint32_t slice, uint32_t slices,
                   workspace *scratch, gz_contacts *unsorted);
/* Appends a pair's touch and contacts, given all of those in the scratch's `unsorted`. */
bool conclude_pair(const pass_input *input, size_t index, workspace *scratch,
                   gz_contact_set *found);
