/* The forces with which projective constraints hold their points.
 *
 * A projection drops the rows of the held directions from a solver's system. What those rows lack
 * for a balance is the reaction, with the same inertia and damping as the motion has. */
#include "dynamics/mechanics/data.h"
#include "dynamics/results.h"

graze_status gz_allocate_reactions(gz_engine *engine) {
    gz_reactions *self = &engine->mechanics->reactions;
    double **const vectors[] = {&self->direct, &self->right_side, &self->start, &self->change,
                                &self->total};
    for (size_t i = 0; engine->mechanics->lasting->records_reactions && i < GZ_COUNT(vectors);
         i++) {
        GZ_NEED(*vectors[i] || (*vectors[i] = gz_new_vector(engine)));
    }
    return GRAZE_OK;
}

graze_status gz_record_reactions(gz_engine *engine) {
    engine->mechanics->lasting->records_reactions = true;
    return gz_allocate_reactions(engine);
}

bool gz_records_reactions(const gz_engine *engine) {
    return engine->mechanics->reactions.total;
}

void gz_start_reactions(gz_group *group) {
    const gz_reactions *self = &group->engine->mechanics->reactions;
    if (self->total) {
        gz_group_clear(group, self->direct);
        group->data->to_force = 0;
    }
}

void gz_note_system(gz_group *group, const double *b, const double *start, double to_force) {
    const gz_reactions *self = &group->engine->mechanics->reactions;
    if (!self->total) {
        return;
    }
    gz_group_copy(group, b, self->right_side);
    if (start) {
        gz_group_copy(group, start, self->start);
    } else {
        gz_group_clear(group, self->start);
    }
    group->data->to_force = to_force;
}

void gz_add_reaction(gz_engine *engine, uint32_t slot, gz_vec3 force) {
    const gz_reactions *self = &engine->mechanics->reactions;
    if (self->total) {
        gz_accumulate3(self->direct + 3 * (size_t)slot, force);
    }
}

/* The velocities are the final ones, so they hold what a constraint solver has corrected. */
static void find_imbalance(gz_group *group, const gz_reactions *self) {
    if (group->data->to_force == 0) {
        gz_group_scale(group, group->engine->mechanics->f, -1, self->total);
        return;
    }
    gz_group_add_scaled(group, group->engine->world.v, -1, self->start, self->change);
    gz_project(group, self->change);
    gz_multiply_unprojected(group, self->change, self->total);
    gz_group_add_scaled(group, self->total, -1, self->right_side, self->total);
    gz_group_scale(group, self->total, group->data->to_force, self->total);
}

void gz_find_reactions(gz_mechanics *mechanics) {
    const gz_reactions *self = &mechanics->reactions;
    for (uint32_t i = 0; self->total && i < mechanics->group_count; i++) {
        gz_group *group = &mechanics->groups[i];
        if (group->data->leader == group && group->count) {
            find_imbalance(group, self);
            gz_group_copy(group, self->total, self->change);
            gz_project(group, self->change);
            gz_group_add_scaled(group, self->total, -1, self->change, self->total);
            gz_group_add_scaled(group, self->total, 1, self->direct, self->total);
        }
    }
}

const double *gz_reactions_on(const gz_engine *engine, const gz_state *state) {
    const double *total = engine->mechanics->reactions.total;
    return total && state->group && !state->mapped ? total + state->offset : NULL;
}
