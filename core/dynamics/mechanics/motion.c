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

/* All velocities and then all positions. Either array may be null. */
static void project(const gz_projections *list, bool only_new, double *x, double *v) {
    for (size_t i = 0; v && i < list->count; i++) {
        if (list->items[i]->project_velocity && !(only_new && list->items[i]->started)) {
            list->items[i]->project_velocity(list->items[i], v);
        }
    }
    for (size_t i = 0; x && i < list->count; i++) {
        if (list->items[i]->project_position && !(only_new && list->items[i]->started)) {
            list->items[i]->project_position(list->items[i], x);
        }
    }
}

/* An old one that depends on time, or that rounds, would move its state again. */
void gz_start_projections(gz_engine *engine) {
    const gz_projections *list = &engine->mechanics->projections;
    project(list, true, engine->world.x, engine->world.v);
    for (size_t i = 0; i < list->count; i++) {
        list->items[i]->started = true;
    }
}

void gz_update_group_mapped(gz_group *group) {
    const gz_world *world = &group->engine->world;
    GZ_EACH_MEMBER(part, group) {
        const gz_group_data *data = part->data;
        project(&data->projections, false, world->x, world->v);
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
    gz_mechanics *mechanics = engine->mechanics;
    gz_find_reactions(mechanics);
    project(&mechanics->projections, false, engine->world.x, engine->world.v);
    for (size_t i = 0; i < mechanics->projections.count; i++) {
        gz_projection *projection = mechanics->projections.items[i];
        if (projection->after_step) {
            projection->after_step(projection);
        }
    }
    for (size_t i = 0; i < mechanics->watchful.count; i++) {
        mechanics->watchful.items[i]->after_step(mechanics->watchful.items[i]);
    }
    for (size_t i = 0; i < mechanics->mappings.count; i++) {
        gz_mapping *mapping = mechanics->mappings.items[i];
        if (mapping->moves) {
            mapping->apply(mapping);
        }
    }
}
