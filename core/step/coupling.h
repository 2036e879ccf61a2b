/* Rows on rigid bodies that are not the rigid solver's own, such as contacts with a deformable
 * object. That solver takes them as one more pass in each substep, beside its contacts and joints,
 * and keeps all their bodies in one island. The rows stay fixed over the step. */
#pragma once

#include "world/world.h"

typedef struct gz_coupled_body {
    gz_vec3 velocity, spin; /* The rigid solver's, before and after each call. */
    /* At the start of the step, in world axes. */
    gz_vec3 center;
    gz_mat3 inverse_inertia;
    double inverse_mass;
    double load; /* The mass with which the rows resist it; 0 if it asks for no more substeps. */
    uint32_t state;
} gz_coupled_body;

typedef struct gz_coupling gz_coupling;
struct gz_coupling {
    /* Starts substeps of length `h` at `time` within the step, and applies the present forces for
     * the first. What was solved from that time on is forgotten. */
    void (*start)(gz_coupling *self, double time, double h);
    /* Improves this substep's forces, and applies their change. */
    void (*solve)(gz_coupling *self);
    /* The forces are final for this substep. The rigid solver repeats their effect in the next. */
    void (*end_substep)(gz_coupling *self);

    GZ_ARRAY(gz_coupled_body) bodies; /* All dynamic. */
    gz_slots places;                  /* By state: where it is, or once was, in `bodies`. */
    bool restless;                    /* The bodies may not sleep. */
};

static inline bool gz_is_dynamic_body(const gz_state *state) {
    return state && state->body && state->body->motion == GZ_DYNAMIC;
}

/* Its contacts are never the rigid solver's own. */
static inline bool gz_is_deformable(const gz_model *model) {
    return (model->flags & (GZ_MODEL_PLACED | GZ_MODEL_SIMULATED)) == GZ_MODEL_SIMULATED;
}

/* Null if the state in this slot, which may be GZ_NONE, is not listed. */
static inline gz_coupled_body *gz_coupled(const gz_coupling *self, uint32_t state) {
    const uint32_t place = state < self->places.count ? self->places.items[state] : GZ_NONE;
    return place < self->bodies.count && self->bodies.items[place].state == state
               ? &self->bodies.items[place]
               : NULL;
}

/* Lists a dynamic body, unless it is there. False if memory runs out. */
bool gz_couple(gz_coupling *self, const gz_state *state);
void gz_coupling_free(gz_coupling *self);
