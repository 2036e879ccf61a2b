/* What the files of this folder share: the derived mechanics of a scene. */
#pragma once

#include "dynamics/mass.h"
#include "dynamics/mechanics/kernels.h"
#include "dynamics/penalty.h"
#include "dynamics/projection.h"
#include "dynamics/solver.h"

enum {
    GZ_MOST_RANGES = 16
};

typedef GZ_ARRAY(uint32_t) gz_index_array;
typedef GZ_ARRAY(gz_projection *) gz_projections;

typedef struct gz_slot_pair {
    uint32_t row, column;
} gz_slot_pair;

typedef GZ_ARRAY(gz_slot_pair) gz_slot_pairs;

/* Compressed rows, made from a list of pairs that may repeat. */
typedef struct gz_pattern {
    gz_index_array starts, columns;
    gz_index_array places; /* For each pair, where its block is. */
    gz_index_array order;  /* The pairs, sorted. */
} gz_pattern;

/* A block of the mass matrix, less what lies on the diagonal. */
typedef struct gz_mass_block {
    gz_slot_pair slots;
    gz_mat3 block;
    const gz_state *state;
    uint32_t place;
    double rayleigh_mass;
} gz_mass_block;

/* A penalty as one group feels it. */
typedef struct gz_penalty_load {
    uint32_t penalty;
    bool implicit;
    double force; /* If it is not implicit. */
} gz_penalty_load;

/* A pair that has a mapped slot, a column outside the group, or no mirror image. */
typedef struct gz_outer_pair {
    gz_slot_pair slots;
    const gz_state *row_state, *column_state;
} gz_outer_pair;

/* A force that multiplies by its own stiffness. */
typedef struct gz_multiplier {
    gz_force *force;
    const uint32_t
        *originals; /* If its points are copies of unmapped ones: their slots. Else null. */
} gz_multiplier;

typedef struct gz_assembly gz_assembly;

typedef struct gz_group_data {
    GZ_ARRAY(gz_force *) forces;
    GZ_ARRAY(gz_mapping *) mappings; /* Inputs before outputs. */
    gz_projections projections;      /* Those with functions. */
    GZ_ARRAY(gz_mass_block) couplings;
    GZ_ARRAY(gz_state *) followers; /* Whose `leader` is one of its states. */
    /* Its unmapped states lie in the order of their kinds. */
    size_t first_position, position_count, points[GZ_STATE_KINDS];

    /* K: `inner_count` blocks between unmapped slots, as in gz_block_product; then one for each of
     * the `outer` pairs; then the one that is ignored. Null without any. */
    gz_mat3 *blocks;
    /* The forces whose part of K is not in `blocks`, as they multiply for themselves. Those on
     * unmapped points, or on copies of them, come first. */
    GZ_ARRAY(gz_multiplier) multipliers;
    uint32_t inner_multipliers;
    /* Null unless, beside those, `blocks` has only its diagonal. Then it lists the rows whose block
     * of the system matrix is not zero: few, where they come from a floor or a wall. */
    uint32_t *stiff_rows, stiff_row_count;
    const uint32_t *starts, *columns;
    uint32_t inner_count, range_count;
    size_t work; /* Of a product on the unmapped slots, in blocks or the like. */
    gz_row_range *ranges;
    gz_pool *pool; /* For the ranges. Null if they are too small to gain by threads. */
    GZ_ARRAY(gz_outer_pair) outer;
    bool implicit;    /* Some ODE solver of it is. */
    bool maps_system; /* Some mapping is `in_system`. */
    bool has_stiffness;
    double scale;            /* Of the blocks in the system matrix. */
    double multiplier_scale; /* Of the multipliers' K in it, but for their own Rayleigh terms. */
    gz_weights weights;
    double to_force; /* As given to gz_note_system in this solve, or 0. */

    GZ_ARRAY(gz_penalty_load) loads;
    GZ_ARRAY(gz_penalty_row) rows;
    gz_terms terms;
    bool rows_reach_out; /* Some term is on a slot that is not this group's own. */
    uint32_t parent;     /* In the union-find of touching groups. */
    gz_group *leader;    /* The first of its chain. */
    gz_group *last;      /* Of a leader's chain. */
    graze_status status;
    gz_assembly *assembly;
} gz_group_data;

/* A force, mass, mapping or projection, which lies within its component's instance. */
typedef struct gz_part {
    gz_role role;
    const gz_component *source;
    void *product;
} gz_part;

typedef struct gz_saved_bytes {
    void *memory;
    const void *copy;
    size_t size;
} gz_saved_bytes;

/* What an epoch has replaced, until it ends. */
typedef struct gz_undo {
    GZ_ARRAY(gz_saved_bytes) saved;
    gz_arena copies;
    gz_mechanics *mechanics;
    double *arrays, *applied; /* The first is one block for `x` and `v`. */
} gz_undo;

/* What lasts from one derivation to the next. */
typedef struct gz_lasting {
    GZ_ARRAY(gz_part) parts;
    size_t committed_parts;
    bool loaded; /* Before that there is nothing to go back to. */
    bool records_reactions;
    gz_penalties penalties;
    size_t body_slots; /* That the world's arrays have room for. */
    gz_undo undo;
} gz_lasting;

/* Vectors, null unless reactions are recorded. */
typedef struct gz_reactions {
    double *total;
    double *direct;             /* The part that gz_add_reaction has given. */
    double *right_side, *start; /* As given to gz_note_system. */
    double *change;
} gz_reactions;

/* One derivation. */
struct gz_mechanics {
    gz_lasting *lasting;
    gz_arena arena;
    GZ_ARRAY(gz_force *) forces;     /* Those under no solver. */
    GZ_ARRAY(gz_force *) watchful;   /* Those with an `after_step`. */
    GZ_ARRAY(gz_mapping *) mappings; /* Inputs before outputs. */
    gz_projections projections;      /* Those with functions. */
    gz_group *groups;
    uint32_t group_count;
    bool joins_groups;
    bool groups_interact; /* A group reaches outside itself, so they are solved in order. */
    bool outside_forces_act;
    gz_index_array batches; /* The first group of each task. */

    /* Vectors, null without a group. The last three are null unless the scene has such a thing. */
    double *f, *mass, *weight, *diagonal, *scratch;
    double *mobility; /* 1, or 0 where a projection fixes it. */
    double *outside_force, *mass_damping, *separate_gravity;
    double *fours, *sums; /* For the multipliers: four numbers to a slot. Sums are left zero. */
    gz_work work;
    gz_reactions reactions;
};

#define GZ_EACH_MEMBER(member, group)                                                              \
    for (const gz_group *(member) = (group); (member); (member) = (member)->joined)

static inline size_t gz_state_numbers(const gz_state *state) {
    return state->size * gz_velocity_width(state);
}

/* Until then it has arrays of its own. */
static inline bool gz_is_laid_out(const gz_world *world, const gz_state *state) {
    return world->v && state->v == world->v + state->offset;
}

static inline bool gz_in_chain(const gz_state *state, const gz_group *leader) {
    return state->group && state->group->data->leader == leader;
}

static inline void gz_mark_loaded(const gz_state *state) {
    if (state && state->mapping && state->group) {
        state->mapping->loaded = true;
    }
}

/* The next registered part with this role whose node is active, or null. `at` starts at 0. */
void *gz_next_part(const gz_engine *engine, gz_role role, size_t *at);

/* The stages of a derivation, in order. */
graze_status gz_form_groups(gz_engine *engine);
graze_status gz_lay_out_states(gz_engine *engine, const gz_mechanics *earlier);
graze_status gz_assign_parts(gz_engine *engine);
graze_status gz_plan_stiffness(gz_engine *engine);
void gz_start_projections(gz_engine *engine);
/* In place of them, where only rigid bodies have changed. */
graze_status gz_place_bodies(gz_engine *engine);

/* Makes the products with the system matrix pass through the mappings above this state. */
void gz_include_in_system(const gz_state *state);

/* Those that are missing, if reactions are recorded. */
graze_status gz_allocate_reactions(gz_engine *engine);
/* Before a chain is solved, and once every group has its final velocities. */
void gz_start_reactions(gz_group *group);
void gz_find_reactions(gz_mechanics *mechanics);
/* For one group of a chain: copies the unmapped part of `p` into `fours`. */
void gz_group_widen(const gz_group *group, const double *p);
/* For one group of a chain: out = s * diagonal * p + sums, or without a diagonal out += sums. */
void gz_group_take_sums(const gz_group *group, double s, const double *diagonal, const double *p,
                        double *out);
/* Each is two passes for the price of one hand-over to the threads. The first sets p = r + s * p
 * and widens it. The second takes the sums with the system's diagonal, masks, and returns p . out.
 */
void gz_group_turn_and_widen(const gz_group *group, const double *r, double s, double *p);
double gz_group_finish_product(const gz_group *group, const double *p, double *out);
/* Multiply by the `mobility`. The second returns p . q, with the new q. */
void gz_group_mask(const gz_group *group, double *vector);
double gz_group_mask_and_dot(const gz_group *group, const double *p, double *q);
/* gz_project, with the choice to leave out those that spare an assembled matrix. */
void gz_project_for(gz_group *group, bool for_matrix, double *vector);
/* gz_multiply_system, without the projection. */
void gz_multiply_unprojected(gz_group *group, double *p, double *out);

void gz_clear_blocks(const gz_group *group);
/* Adds the forces of a chain's penalties. With `with_rows` it lists their stiffness as rows, and
 * that of its forces' gradients. False if memory runs out. */
bool gz_add_penalties(gz_group *leader, bool with_rows, double *f);

/* Rows and columns must be below `size`. */
bool gz_compress_pairs(const gz_slot_pair *pairs, size_t count, uint32_t size, gz_pattern *pattern);
void gz_pattern_free(gz_pattern *pattern);
void gz_assembly_free(gz_assembly *assembly);

#define GZ_GROUP_KERNEL(group, name) GZ_KERNEL_FOR((group)->engine->runtime.simd, name)
