/* Figures derived from the states and contacts, which several outputs share. */
#pragma once

#include "graph/engine.h"

/* Plain means and bounds over a state's points or frame centres; zero if it has none. */
typedef struct gz_state_summary {
    gz_vec3 centroid, min, max, velocity;
} gz_state_summary;

gz_state_summary gz_summarise_state(const gz_state *state);

typedef struct gz_contact_total {
    gz_vec3 centre, force, torque;
} gz_contact_total;

/* Fills one total for each state. What acts on a mapped state also acts on the one it follows. */
void gz_total_contact_forces(const gz_world *world, gz_contact_total *totals);

/* Over the points that a constraint holds. The torque is about their centroid. */
typedef struct gz_reaction_total {
    size_t points;                       /* 0 for a component that gives no reactions. */
    gz_vec3 displacement, force, torque; /* The first is their mean, from rest. */
} gz_reaction_total;

graze_status gz_total_reaction(const gz_engine *engine, const gz_component *component,
                               gz_reaction_total *total);

/* In joules. What springs and elements store is left out. */
typedef struct gz_energy {
    double kinetic;
    double gravitational; /* Zero at the origin. */
} gz_energy;

gz_energy gz_measure_energy(const gz_engine *engine);

/* The first state in the node with this path. Null if there is none. */
graze_status gz_state_in_node(const gz_world *world, const char *node, const gz_state **found);
/* Its number; else an error, with a suggestion. */
graze_status gz_find_state(gz_engine *engine, const char *node, size_t *index);

static inline uint32_t gz_count_objects(const gz_table *table) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        count += gz_table_holds(table, i);
    }
    return count;
}

static inline size_t gz_count_contacts(const gz_world *world) {
    return world->found.contacts.count;
}

/* A plane, or a model with nothing to collide, has no box. */
static inline bool gz_is_bounded(const graze_box *box) {
    return box->min[0] <= box->max[0];
}

static inline const char *gz_phase_name(gz_phase phase) {
    static const char *const names[GZ_PHASES] = {"bounds", "broad", "narrow", "response", "solve"};
    return names[phase];
}
