/* Sums the forces on a group, and assembles their stiffness.
 *
 * A mapped state's part of the force vector is zero unless its mapping is `loaded`, so one that
 * carries no force is never touched. */
#include "stages/mechanics/data.h"

#include <string.h>

static void mark_loaded(const gz_state *state) {
    if (state && state->mapping && state->group) {
        state->mapping->loaded = true;
    }
}

/* Forces that do not depend on the state: gravity, the caller's, and those from outside. */
static void add_constant(const gz_group *group, const double *constant, double *f) {
    const size_t at = group->first;
    GZ_GROUP_KERNEL(group, gz_add_multiple)(group->count, f + at, 1, constant + at, f + at);
    for (size_t i = 0; i < group->data->mappings.count; i++) {
        gz_mapping *mapping = group->data->mappings.items[i];
        const size_t first = mapping->output->offset;
        for (size_t k = first; k < first + gz_state_numbers(mapping->output); k++) {
            if (constant[k] != 0) {
                f[k] += constant[k];
                mapping->loaded = true;
            }
        }
    }
}

static void start_forces(const gz_group *group, double *f) {
    const gz_mechanics *mechanics = group->engine->mechanics;
    memcpy(f + group->first, mechanics->weight + group->first, group->count * sizeof *f);
    for (size_t i = 0; i < group->data->mappings.count; i++) {
        gz_mapping *mapping = group->data->mappings.items[i];
        const size_t at = mapping->output->offset;
        /* A force of another group may have written here. */
        if (mapping->loaded || mapping->in_system || mechanics->groups_interact) {
            memcpy(f + at, mechanics->weight + at, gz_state_numbers(mapping->output) * sizeof *f);
        }
        mapping->loaded = mapping->in_system;
    }
    if (group->engine->world.applied) {
        add_constant(group, group->engine->world.applied, f);
    }
    if (mechanics->outside_forces_act) {
        add_constant(group, mechanics->outside_force, f);
    }
}

static bool anchor_in_chain(const gz_world *world, const gz_anchor *anchor,
                            const gz_group *leader) {
    return anchor->state != GZ_NONE && gz_in_chain(&world->states[anchor->state], leader);
}

static void push_anchor(const gz_group *leader, const gz_anchor *anchor, gz_vec3 force, double *f) {
    const gz_world *world = &leader->engine->world;
    if (anchor_in_chain(world, anchor, leader)) {
        gz_anchor_add_force(world, anchor, force, f);
        mark_loaded(&world->states[anchor->state]);
    }
}

static bool add_to_row(gz_group *leader, const gz_anchor *anchor, gz_vec3 direction,
                       gz_penalty_row *row) {
    const gz_world *world = &leader->engine->world;
    if (anchor_in_chain(world, anchor, leader)) {
        return gz_pull_anchor(world, anchor, direction, GZ_FORCE_ROW, &leader->data->terms,
                              row->first);
    }
    row->outside_speed += gz_dot(direction, gz_anchor_motion(world, anchor, world->v));
    return true;
}

static bool add_row(gz_group *leader, const gz_penalty *penalty) {
    gz_group_data *data = leader->data;
    gz_penalty_row row = {.first = (uint32_t)data->terms.count, .stiffness = penalty->stiffness};
    if (!add_to_row(leader, &penalty->a, gz_neg(penalty->normal), &row) ||
        !add_to_row(leader, &penalty->b, penalty->normal, &row)) {
        return false;
    }
    row.count = (uint32_t)data->terms.count - row.first;
    return !row.count || gz_array_push(&data->rows, row);
}

static bool add_penalties(gz_group *leader, bool with_stiffness, double *f) {
    gz_group_data *data = leader->data;
    const gz_engine *engine = leader->engine;
    data->rows.count = data->terms.count = 0;
    for (size_t i = 0; i < data->loads.count; i++) {
        const gz_load *load = &data->loads.items[i];
        const gz_penalty *penalty = &engine->mechanics->penalties.items[load->penalty];
        double force = load->force;
        if (load->implicit) {
            const double gap = gz_penalty_gap(&engine->world, penalty);
            if (!(gap < 0)) {
                continue;
            }
            force = -penalty->stiffness * gap;
            if (with_stiffness && !add_row(leader, penalty)) {
                return false;
            }
        }
        push_anchor(leader, &penalty->a, gz_scale(penalty->normal, -force), f);
        push_anchor(leader, &penalty->b, gz_scale(penalty->normal, force), f);
    }
    return true;
}

void gz_clear_blocks(gz_group_data *data) {
    memset(data->blocks, 0, (data->inner_count + data->outer.count + 1) * sizeof *data->blocks);
}

static void add_force_fields(gz_group_data *data, double *f) {
    if (data->has_stiffness) {
        gz_clear_blocks(data);
    }
    for (size_t i = 0; i < data->forces.count; i++) {
        gz_force *force = data->forces.items[i];
        const bool stiff = data->has_stiffness && force->add_stiffness && force->stencil.places;
        if (stiff && force->add_both) {
            force->add_both(force, f, data->blocks);
        } else {
            force->add_force(force, f);
            if (stiff) {
                force->add_stiffness(force, data->blocks, 1);
            }
        }
        mark_loaded(force->state);
        mark_loaded(force->second);
    }
}

static void pull_forces(const gz_group_data *data, double *f) {
    for (size_t i = data->mappings.count; i--;) {
        const gz_mapping *mapping = data->mappings.items[i];
        if (!mapping->loaded || !mapping->map_forces) {
            continue;
        }
        mapping->pull(mapping, f + mapping->output->offset, f + mapping->input->offset);
        mark_loaded(mapping->input);
        if (data->has_stiffness && mapping->stencil.places) {
            mapping->add_stiffness(mapping, f + mapping->output->offset, data->blocks);
        }
    }
}

const double *gz_compute_forces(gz_group *group, bool with_stiffness) {
    double *f = group->engine->mechanics->f;
    GZ_EACH_MEMBER(part, group) {
        start_forces(part, f);
        part->data->has_stiffness = with_stiffness && part->data->blocks;
    }
    GZ_EACH_MEMBER(part, group) {
        add_force_fields(part->data, f);
    }
    if (!add_penalties(group, with_stiffness, f)) {
        return NULL;
    }
    GZ_EACH_MEMBER(part, group) {
        pull_forces(part->data, f);
    }
    return f;
}
