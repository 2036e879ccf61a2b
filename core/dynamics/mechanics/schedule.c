/* One step of every group: joins those that touch, assigns the penalties, and runs the solvers.
 *
 * Groups that do not read each other give the same result in any order, so how they are shared
 * among threads never matters. */
#include "dynamics/mechanics/data.h"

#include "base/union_find.h"

#include <string.h>

enum {
    WORK_PER_TASK = 256, /* In blocks of the matrix: about ten microseconds of a solve. */
    WORK_PER_GROUP = 24,
    FEWEST_TASKS_WORTH = 4
};

static gz_group *group_of(const gz_world *world, const gz_anchor *anchor) {
    return anchor->state == GZ_NONE ? NULL : gz_state_at(world, anchor->state)->group;
}

static uint32_t root_of(const gz_mechanics *mechanics, const gz_group *group) {
    return gz_find_root(&mechanics->groups->data->parent, sizeof *group->data, group->index);
}

static bool can_join(const gz_group *a, const gz_group *b) {
    return a->ode_solver->implicit && !a->ode_solver->next && !b->ode_solver->next &&
           a->ode_solver->advance == b->ode_solver->advance && a->linear_solver->joins &&
           a->linear_solver->solve == b->linear_solver->solve;
}

static void join_touching(gz_engine *engine) {
    gz_mechanics *mechanics = engine->mechanics;
    gz_group *groups = mechanics->groups;
    for (uint32_t i = 0; i < mechanics->group_count; i++) {
        groups[i].joined = NULL;
        groups[i].data->last = &groups[i];
        groups[i].data->parent = i;
    }
    for (size_t i = 0; i < mechanics->lasting->penalties.count; i++) {
        const gz_constraint_row *penalty = &mechanics->lasting->penalties.items[i];
        gz_group *a = group_of(&engine->world, &penalty->a);
        gz_group *b = group_of(&engine->world, &penalty->b);
        if (penalty->group == GZ_NONE && a && b && can_join(a, b)) {
            const uint32_t p = root_of(mechanics, a), q = root_of(mechanics, b);
            groups[p < q ? q : p].data->parent = p < q ? p : q;
        }
    }
    for (gz_group *group = groups; group < groups + mechanics->group_count; group++) {
        gz_group *leader = group->data->leader = &groups[root_of(mechanics, group)];
        if (leader != group) {
            leader->data->last = leader->data->last->joined = group;
        }
    }
}

static gz_group *leader_or_null(const gz_group *group) {
    return group ? group->data->leader : NULL;
}

static bool moved_by_other(gz_world *world, const gz_anchor *anchor, const gz_group *leader) {
    const gz_group *group =
        anchor->state == GZ_NONE ? NULL : gz_master_state(gz_state_at(world, anchor->state))->group;
    return group && group->data->leader != leader;
}

gz_group *gz_penalty_owner(const gz_engine *engine, const gz_constraint_row *penalty) {
    const gz_mechanics *mechanics = engine->mechanics;
    if (penalty->group != GZ_NONE) {
        return mechanics->groups[penalty->group].data->leader;
    }
    gz_group *a =
        mechanics->joins_groups ? leader_or_null(group_of(&engine->world, &penalty->a)) : NULL;
    return a && a == leader_or_null(group_of(&engine->world, &penalty->b)) ? a : NULL;
}

/* Sets `in_order` if one group will read another while it solves. */
static graze_status assign_penalty(gz_engine *engine, uint32_t index, bool with_outside_forces,
                                   bool *in_order) {
    gz_mechanics *mechanics = engine->mechanics;
    gz_world *world = &engine->world;
    const gz_constraint_row *penalty = &mechanics->lasting->penalties.items[index];
    gz_group *owner = gz_penalty_owner(engine, penalty);
    if (owner) {
        *in_order = *in_order || moved_by_other(world, &penalty->a, owner) ||
                    moved_by_other(world, &penalty->b, owner);
        GZ_NEED(gz_array_push(&owner->data->loads, (gz_penalty_load){index, .implicit = true}));
        return GRAZE_OK;
    }
    const double gap = with_outside_forces ? gz_row_gap(world, penalty) : 0;
    if (gap < 0) {
        gz_group *a = leader_or_null(group_of(world, &penalty->a));
        gz_group *b = leader_or_null(group_of(world, &penalty->b));
        const gz_penalty_load load = {index, .force = -penalty->stiffness * gap};
        GZ_NEED(!a || gz_array_push(&a->data->loads, load));
        GZ_NEED(!b || b == a || gz_array_push(&b->data->loads, load));
    }
    return GRAZE_OK;
}

static void sum_outside_forces(gz_engine *engine) {
    gz_mechanics *mechanics = engine->mechanics;
    memset(mechanics->outside_force, 0, engine->world.deformable_velocities * sizeof(double));
    for (size_t i = 0; i < mechanics->forces.count; i++) {
        mechanics->forces.items[i]->add_force(mechanics->forces.items[i], mechanics->outside_force);
    }
}

static size_t work_of(const gz_group *leader) {
    size_t work = 2 * leader->data->loads.count;
    GZ_EACH_MEMBER(part, leader) {
        work += WORK_PER_GROUP + part->count / 3 + part->data->work + part->data->outer.count;
    }
    return leader->data->leader == leader ? work : 0;
}

/* One batch if the step is short, or if one group is most of it and so does better to split. */
static graze_status cut_batches(gz_mechanics *mechanics, bool in_order) {
    gz_index_array *batches = &mechanics->batches;
    size_t total = 0, most = 0, in_batch = WORK_PER_TASK;
    GZ_NEED(gz_array_reserve(batches, (size_t)mechanics->group_count + 1));
    batches->items[0] = 0;
    batches->count = 0;
    for (uint32_t i = 0; !in_order && i < mechanics->group_count; i++) {
        const size_t work = work_of(&mechanics->groups[i]);
        if (in_batch >= WORK_PER_TASK) {
            batches->items[batches->count++] = i;
            in_batch = 0;
        }
        in_batch += work;
        total += work;
        most = work > most ? work : most;
    }
    if (total < (size_t)FEWEST_TASKS_WORTH * WORK_PER_TASK || 4 * most > 3 * total) {
        batches->count = 1;
    }
    batches->items[batches->count] = mechanics->group_count;
    return GRAZE_OK;
}

typedef struct solve_job {
    gz_mechanics *mechanics;
    double *x, *v;
} solve_job;

static graze_status run_solvers(gz_group *group, double *x, double *v) {
    gz_start_reactions(group);
    for (gz_ode_solver *solver = group->ode_solver; solver; solver = solver->next) {
        GZ_TRY(solver->advance(solver, group, x, v));
    }
    return GRAZE_OK;
}

static void move_followers(const gz_group *group) {
    GZ_EACH_MEMBER(part, group) {
        for (size_t i = 0; i < part->data->followers.count; i++) {
            const gz_state *state = part->data->followers.items[i], *leader = state->leader;
            const size_t width = gz_position_width(state), theirs = gz_position_width(leader);
            for (size_t k = 0; k < state->size; k++) {
                memcpy(state->x + k * width, leader->x + k * theirs,
                       (width < theirs ? width : theirs) * sizeof(double));
            }
        }
    }
}

static void solve_batch(void *context, size_t task, uint32_t worker) {
    const solve_job *job = context;
    const uint32_t *batch = job->mechanics->batches.items + task;
    (void)worker;
    for (uint32_t i = batch[0]; i < batch[1]; i++) {
        gz_group *group = &job->mechanics->groups[i];
        const bool runs = group->data->leader == group && group->count;
        group->data->status = runs ? run_solvers(group, job->x, job->v) : GRAZE_OK;
        if (runs) {
            move_followers(group);
        }
    }
}

static graze_status first_failure(const gz_mechanics *mechanics) {
    for (uint32_t i = 0; i < mechanics->group_count; i++) {
        const gz_group *group = &mechanics->groups[i];
        if (group->data->status == GRAZE_DIVERGED) {
            gz_say_of(group->source, GRAZE_ERROR,
                      "its linear system has no solution in step %llu" GZ_HINT
                      "check that every free point has mass",
                      (unsigned long long)group->engine->world.step + 1);
        }
        GZ_TRY(group->data->status);
    }
    return GRAZE_OK;
}

graze_status gz_solve_groups(gz_engine *engine, double *x, double *v, bool with_outside_forces) {
    gz_mechanics *mechanics = engine->mechanics;
    if (!mechanics->group_count) {
        return GRAZE_OK;
    }
    if (mechanics->joins_groups) {
        join_touching(engine);
    }
    for (uint32_t i = 0; i < mechanics->group_count; i++) {
        mechanics->groups[i].data->loads.count = 0;
    }
    bool in_order = mechanics->groups_interact || mechanics->group_count == 1 ||
                    gz_pool_threads(engine->runtime.pool) == 1;
    for (uint32_t i = 0; i < mechanics->lasting->penalties.count; i++) {
        GZ_TRY(assign_penalty(engine, i, with_outside_forces, &in_order));
    }
    mechanics->outside_forces_act = with_outside_forces && mechanics->forces.count;
    if (mechanics->outside_forces_act) {
        sum_outside_forces(engine);
    }
    GZ_TRY(cut_batches(mechanics, in_order));
    solve_job job = {mechanics, x, v};
    gz_parallel_for(engine->runtime.pool, mechanics->batches.count, solve_batch, &job);
    return first_failure(mechanics);
}
