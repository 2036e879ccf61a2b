/* A mapping makes one state follow another. Motion goes down through its Jacobian J; forces and
 * constraint rows come up through J transposed. */
#pragma once

#include "dynamics/force.h"

/* One slot's part of a sparse row. */
typedef struct gz_term {
    gz_vec3 value;
    uint32_t slot;
} gz_term;

typedef GZ_ARRAY(gz_term) gz_terms;

enum {
    GZ_MOST_PARENTS = 16 /* Slots of the input that one slot of the output may depend on. */
};

/* One block of J: how a slot of an input, counted from its first, moves a slot of the output. */
typedef struct gz_jacobian_entry {
    const gz_state *state;
    uint32_t slot;
    gz_mat3 block;
} gz_jacobian_entry;

struct gz_mapping {
    gz_component *source;
    gz_state *input, *output;
    gz_state **others; /* Further inputs. A mapping that has any lists J in `entries`. */
    uint32_t other_count;
    uint32_t depth; /* The solver's: the longest chain of mappings above it. */
    /* Null, or `row_length` for each slot of the output. Then it needs no `pull_term`. */
    gz_jacobian_entry *entries;
    size_t row_length;
    bool map_forces, map_constraints;
    bool moves;     /* The solver's: something can move the input within a step. */
    bool in_system; /* The solver's: the output, or a state below it, has mass or stiffness. */
    bool loaded;    /* The solver's: some force acts on the output just now. */
    bool identity;  /* The output has the input's points, however a remesh changes them. */
    const uint32_t
        *copied;        /* If each output point is an input point of its own: which. Else null. */
    gz_stencil stencil; /* On the input, for `add_stiffness`. */
    /* Sets the output's `x` and `v` from the input's, and with them J. */
    void (*apply)(gz_mapping *self);
    /* out = J in, and in += Jt out, on the two states' slices of a vector. */
    void (*push)(const gz_mapping *self, const double *in, double *out);
    void (*pull)(const gz_mapping *self, const double *out, double *in);
    /* Jt on one term, whose slot counts from the output's first. Returns how many `parents` it
     * wrote; their slots count from the input's first. */
    uint32_t (*pull_term)(const gz_mapping *self, gz_term term, gz_term *parents);
    /* Adds the geometric stiffness: the derivative of Jt times the output's forces. May be null. */
    void (*add_stiffness)(const gz_mapping *self, const double *forces, gz_mat3 *blocks);
};

static inline gz_state *gz_input_of(const gz_mapping *mapping, uint32_t nth) {
    return nth ? mapping->others[nth - 1] : mapping->input;
}

/* Makes room for the `entries`, which `apply` is to fill, and sets `push` and `pull`. */
graze_status gz_use_jacobian(gz_arena *arena, gz_mapping *mapping, size_t rows, size_t row_length);
/* For such an `apply`: sets the output's velocities. */
void gz_map_velocities(const gz_mapping *mapping);

/* While building: marks the output as mapped, and applies the mapping. */
graze_status gz_add_mapping(gz_engine *engine, gz_mapping *mapping);
/* While building: new points are at the origin and at rest. */
graze_status gz_resize_state(gz_engine *engine, gz_state *state, size_t size);

typedef enum gz_row_kind {
    GZ_FORCE_ROW,
    GZ_CONSTRAINT_ROW,
} gz_row_kind;

/* Adds a term on any state to the row that starts at terms->items[first], as terms on unmapped
 * states, one for each slot. Slots are the world's. It adds nothing if a mapping on the way does
 * not pass this kind of row; otherwise the slots depend on the term's slot alone. Safe inside a
 * parallel task; false if memory runs out. */
bool gz_pull_term(const gz_state *state, gz_term term, gz_row_kind kind, gz_terms *terms,
                  size_t first);

/* The unmapped state that this one follows in the end, by first inputs: itself, if it is not
 * mapped. */
static inline gz_state *gz_master_state(gz_state *state) {
    while (state->mapping) {
        state = state->mapping->input;
    }
    return state;
}

static inline double gz_row_dot(const gz_term *terms, size_t count, const double *vector) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += gz_dot(terms[i].value, gz_load3(vector + 3 * (size_t)terms[i].slot));
    }
    return sum;
}

/* vector += factor * row */
static inline void gz_row_add(const gz_term *terms, size_t count, double factor, double *vector) {
    for (size_t i = 0; i < count; i++) {
        gz_accumulate3(vector + 3 * (size_t)terms[i].slot, gz_scale(terms[i].value, factor));
    }
}
