/* Stiffness of rank one, from penalties and from forces' gradients, as rows on unmapped slots. */
#include "dynamics/mechanics/anchor.h"
#include "dynamics/mechanics/data.h"

/* Fixed slots never change in a solve, so they leave only their speed. */
static inline bool finish_row(const gz_group *leader, gz_penalty_row row) {
    const double *mobility = leader->engine->mechanics->mobility, *v = leader->engine->world.v;
    gz_terms *terms = &leader->data->terms;
    for (size_t i = row.first; i < terms->count; i++) {
        const gz_term term = terms->items[i];
        const double *free = mobility + 3 * (size_t)term.slot;
        if (free[0] + free[1] + free[2] == 0) {
            row.outside_speed += gz_row_dot(&term, 1, v);
        } else {
            terms->items[row.first + row.count++] = term;
            leader->data->rows_reach_out |= 3 * (size_t)term.slot - leader->first >= leader->count;
        }
    }
    terms->count = row.first + row.count;
    return !row.count || gz_array_push(&leader->data->rows, row);
}

/* Pushes the anchor along `direction`, and adds it to the row unless that is null. */
static inline bool add_side(const gz_group *leader, const gz_anchor *anchor, gz_vec3 direction,
                            double force, gz_penalty_row *row, double *f) {
    const gz_world *world = &leader->engine->world;
    const gz_state *state = anchor->state == GZ_NONE ? NULL : gz_state_at(world, anchor->state);
    if (!state || !gz_in_chain(state, leader)) {
        if (row) {
            row->outside_speed += gz_dot(direction, gz_anchor_motion(world, anchor, world->v));
        }
        return true;
    }
    gz_terms *terms = &leader->data->terms;
    gz_term own[4];
    const uint32_t count = anchor_terms(state, anchor, direction, own);
    gz_row_add(own, count, force, f);
    gz_mark_loaded(state);
    for (uint32_t i = 0; row && i < count; i++) {
        if (!(state->mapping ? gz_pull_term(state, own[i], GZ_FORCE_ROW, terms, row->first)
                             : gz_array_push(terms, own[i]))) {
            return false;
        }
    }
    return true;
}

static bool add_load(const gz_group *leader, const gz_penalty_load *load, bool with_rows,
                     double *f) {
    const gz_world *world = &leader->engine->world;
    const gz_constraint_row *penalty =
        &leader->engine->mechanics->lasting->penalties.items[load->penalty];
    double force = load->force;
    if (load->implicit) {
        const gz_vec3 apart =
            gz_sub(anchor_position(world, &penalty->b), anchor_position(world, &penalty->a));
        const double gap = gz_dot(apart, penalty->normal) - penalty->rest;
        if (!(gap < 0)) {
            return true;
        }
        force = -penalty->stiffness * gap;
    }
    gz_penalty_row row = {.first = (uint32_t)leader->data->terms.count,
                          .stiffness = penalty->stiffness};
    gz_penalty_row *wanted = with_rows && load->implicit ? &row : NULL;
    return add_side(leader, &penalty->a, gz_neg(penalty->normal), force, wanted, f) &&
           add_side(leader, &penalty->b, penalty->normal, force, wanted, f) &&
           (!wanted || finish_row(leader, row));
}

static bool add_gradient(const gz_group *leader, const gz_force *force) {
    gz_terms *terms = &leader->data->terms;
    const gz_penalty_row row = {.first = (uint32_t)terms->count,
                                .stiffness = force->gradient_stiffness};
    for (uint32_t i = 0; i < force->state->size; i++) {
        const gz_term term = {force->gradient[i], gz_slot(force->state, i)};
        if (!gz_pull_term(force->state, term, GZ_FORCE_ROW, terms, terms->count)) {
            return false;
        }
    }
    return finish_row(leader, row);
}

bool gz_add_penalties(gz_group *leader, bool with_rows, double *f) {
    gz_group_data *data = leader->data;
    bool enough = true;
    data->rows.count = data->terms.count = 0;
    data->rows_reach_out = false;
    for (size_t i = 0; enough && i < data->loads.count; i++) {
        enough = add_load(leader, &data->loads.items[i], with_rows, f);
    }
    GZ_EACH_MEMBER(part, leader) {
        for (size_t i = 0; enough && with_rows && i < part->data->forces.count; i++) {
            const gz_force *force = part->data->forces.items[i];
            enough = !force->gradient || force->state->group != part || add_gradient(leader, force);
        }
    }
    return enough;
}
