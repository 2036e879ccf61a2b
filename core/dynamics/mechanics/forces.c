/* Sums the forces on a group, and assembles their stiffness.
 *
 * A mapped state's part of the force vector is zero unless its mapping is `loaded`, so one that
 * carries no force is never touched. */
#include "dynamics/mechanics/data.h"
#include "dynamics/results.h"

#include <string.h>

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

void gz_clear_blocks(const gz_group *group) {
    const gz_group_data *data = group->data;
    if (data->blocks) {
        memset(data->blocks, 0, (data->inner_count + data->outer.count + 1) * sizeof *data->blocks);
    }
}

static void add_force_fields(const gz_group *group, double *f) {
    const gz_group_data *data = group->data;
    if (data->has_stiffness) {
        gz_clear_blocks(group);
    }
    for (size_t i = 0; i < data->forces.count; i++) {
        gz_force *force = data->forces.items[i];
        force->add_force(force, f);
        if (data->has_stiffness && force->add_stiffness && force->stencil.places) {
            force->add_stiffness(force, data->blocks, 1);
        }
        gz_mark_loaded(force->state);
        gz_mark_loaded(force->second);
    }
}

static void pull_forces(const gz_group_data *data, double *f) {
    for (size_t i = data->mappings.count; i--;) {
        const gz_mapping *mapping = data->mappings.items[i];
        if (!mapping->loaded || !mapping->map_forces) {
            continue;
        }
        mapping->pull(mapping, f + mapping->output->offset, f + mapping->input->offset);
        for (uint32_t k = 0; k <= mapping->other_count; k++) {
            gz_mark_loaded(gz_input_of(mapping, k));
        }
        if (data->has_stiffness && mapping->stencil.places) {
            mapping->add_stiffness(mapping, f + mapping->output->offset, data->blocks);
        }
    }
}

const double *gz_compute_forces(gz_group *group, bool with_stiffness) {
    double *f = group->engine->mechanics->f;
    GZ_EACH_MEMBER(part, group) {
        start_forces(part, f);
        part->data->has_stiffness = with_stiffness;
    }
    GZ_EACH_MEMBER(part, group) {
        add_force_fields(part, f);
    }
    if (!gz_add_penalties(group, with_stiffness, f)) {
        return NULL;
    }
    GZ_EACH_MEMBER(part, group) {
        pull_forces(part->data, f);
    }
    return f;
}

const double *gz_last_forces(const gz_engine *engine, const gz_state *state) {
    const bool felt = state->group && (!state->mapping || state->mapping->loaded);
    return felt ? engine->mechanics->f + state->offset : NULL;
}
