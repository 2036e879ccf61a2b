/* Moving states, and bringing projections and mapped states into line with them. */
#include "dynamics/mechanics/data.h"

#include <string.h>

void gz_move_state(const gz_state *state, const double *from, const double *v, double h,
                   double *to) {
    gz_kinds[state->kind].integrate(state->size, from, v, h, to);
}

void gz_move_group(gz_group *group, const double *from, const double *v, double h, double *to) {
    GZ_EACH_MEMBER(part, group) {
        size_t at = part->data->first_position, offset = part->first;
        for (gz_state_kind kind = 0; kind < GZ_STATE_KINDS; kind++) {
            const size_t count = part->data->points[kind];
            if (kind == GZ_VEC3) { /* The same, with the widest instructions. */
                GZ_GROUP_KERNEL(part, gz_add_multiple)
                (3 * count, from + at, h, v + offset, to + at);
            } else {
                gz_kinds[kind].integrate(count, from + at, v + offset, h, to + at);
            }
            at += count * gz_kinds[kind].position_width;
            offset += count * gz_kinds[kind].velocity_width;
        }
    }
}

void gz_copy_group_positions(const gz_group *group, const double *from, double *to) {
    GZ_EACH_MEMBER(part, group) {
        const size_t at = part->data->first_position;
        memmove(to + at, from + at, part->data->position_count * sizeof *to);
    }
}

static void project_velocities(gz_projection *const *projections, size_t count, double *v) {
    for (size_t i = 0; i < count; i++) {
        if (projections[i]->project_velocity) {
            projections[i]->project_velocity(projections[i], v);
        }
    }
}

static void project_positions(gz_projection *const *projections, size_t count, double *x) {
    for (size_t i = 0; i < count; i++) {
        if (projections[i]->project_position) {
            projections[i]->project_position(projections[i], x);
        }
    }
}

void gz_project_velocities(gz_engine *engine, double *v) {
    const gz_mechanics *mechanics = engine->mechanics;
    project_velocities(mechanics->projections.items, mechanics->projections.count, v);
}

void gz_project_positions(gz_engine *engine, double *x) {
    const gz_mechanics *mechanics = engine->mechanics;
    project_positions(mechanics->projections.items, mechanics->projections.count, x);
}

void gz_update_group_mapped(gz_group *group) {
    const gz_world *world = &group->engine->world;
    GZ_EACH_MEMBER(part, group) {
        const gz_group_data *data = part->data;
        project_velocities(data->projections.items, data->projections.count, world->v);
        project_positions(data->projections.items, data->projections.count, world->x);
        for (size_t i = 0; i < data->mappings.count; i++) {
            data->mappings.items[i]->apply(data->mappings.items[i]);
        }
    }
}

void gz_mechanics_update_mapped(gz_engine *engine) {
    const gz_mechanics *mechanics = engine->mechanics;
    for (size_t i = 0; i < mechanics->mappings.count; i++) {
        mechanics->mappings.items[i]->apply(mechanics->mappings.items[i]);
    }
}

void gz_push_to_mapped(gz_engine *engine, double *vector) {
    const gz_mechanics *mechanics = engine->mechanics;
    for (size_t i = 0; i < mechanics->mappings.count; i++) {
        const gz_mapping *mapping = mechanics->mappings.items[i];
        mapping->push(mapping, vector + mapping->input->offset, vector + mapping->output->offset);
    }
}

void gz_finish_motion(gz_engine *engine) {
    const gz_mechanics *mechanics = engine->mechanics;
    gz_project_velocities(engine, engine->world.v);
    gz_project_positions(engine, engine->world.x);
    for (size_t i = 0; i < mechanics->mappings.count; i++) {
        gz_mapping *mapping = mechanics->mappings.items[i];
        if (mapping->moves) {
            mapping->apply(mapping);
        }
    }
}
