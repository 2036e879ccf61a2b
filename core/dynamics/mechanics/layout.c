/* Forms the solver groups, and lays the states out so that each group's unknowns are contiguous. */
#include "dynamics/mechanics/data.h"

#include <string.h>

enum {
    MOST_MAPPING_DEPTH = 256,
    GAP = 3,          /* One unused slot. */
    SPARE_NUMBERS = 8 /* After the end of a vector. */
};

static gz_node *next_solver_node(gz_node *node, const gz_node *root, uint32_t from_order) {
    while (node && (node->order < from_order || !gz_peek(node, GZ_ROLE_ODE_SOLVER, GZ_IN_NODE))) {
        node = gz_next_node(node, root);
    }
    return node;
}

static graze_status find_solvers(gz_group *group) {
    const gz_component *solver = gz_peek(group->node, GZ_ROLE_ODE_SOLVER, GZ_IN_NODE);
    gz_ode_solver *last = group->ode_solver = solver->product;
    group->data->implicit = last->implicit;
    for (const gz_component *other = solver->next; other; other = other->next) {
        if (other->builder && other->builder->role == GZ_ROLE_ODE_SOLVER) {
            gz_warn(other,
                    "the node already has an ODE solver, so it will move twice in each step");
            last = last->next = other->product;
            group->data->implicit |= last->implicit;
        }
    }
    const gz_component *linear = group->ode_solver->linear_solver;
    linear = linear ? linear : gz_peek(group->node, GZ_ROLE_LINEAR_SOLVER, GZ_AT_OR_BELOW);
    if (linear && !gz_node_within(linear->node, group->node)) {
        return gz_refuse(solver, "its linear solver must stand in its node or below");
    }
    if (!linear && group->data->implicit) {
        return gz_refuse(solver, "it needs a linear solver" GZ_HINT "add a CGLinearSolver");
    }
    group->linear_solver = linear ? linear->product : NULL;
    return GRAZE_OK;
}

/* A solver below another one never runs. */
static graze_status form_groups(gz_engine *engine) {
    gz_mechanics *mechanics = engine->mechanics;
    gz_node *root = engine->root, *first = next_solver_node(root, root, 0);
    uint32_t count = 0;
    for (gz_node *node = first; node; node = next_solver_node(node, root, node->end)) {
        count++;
    }
    gz_group_data *data = GZ_NEW(&engine->arena, gz_group_data, count + 1);
    GZ_NEED(data && (mechanics->groups = GZ_NEW(&engine->arena, gz_group, count + 1)));
    graze_status status = GRAZE_OK;
    for (gz_node *node = first; node; node = next_solver_node(node, root, node->end)) {
        const uint32_t index = mechanics->group_count++;
        gz_group *group = &mechanics->groups[index];
        *group = (gz_group){.engine = engine, .node = node, .index = index, .data = &data[index]};
        data[index].leader = group;
        status = find_solvers(group) == GRAZE_OK ? status : GRAZE_BAD_INPUT;
    }
    return status;
}

gz_group *gz_groups(gz_engine *engine, uint32_t *count) {
    *count = engine->mechanics->group_count;
    return engine->mechanics->groups;
}

gz_group *gz_group_at(gz_engine *engine, const gz_node *node) {
    gz_group *groups = engine->mechanics->groups;
    uint32_t low = 0, high = engine->mechanics->group_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (gz_node_within(node, groups[middle].node)) {
            return &groups[middle];
        }
        if (node->order < groups[middle].node->order) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return NULL;
}

static uint32_t mapping_depth(const gz_mapping *mapping) {
    uint32_t depth = 0;
    for (; mapping->input->mapping && depth < MOST_MAPPING_DEPTH; depth++) {
        mapping = mapping->input->mapping;
    }
    return depth;
}

static graze_status sort_mappings(gz_engine *engine) {
    gz_mapping **mappings = engine->mechanics->mappings.items;
    const size_t count = engine->mechanics->mappings.count;
    if (!count) {
        return GRAZE_OK;
    }
    size_t next[MOST_MAPPING_DEPTH + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const uint32_t depth = mapping_depth(mappings[i]);
        if (depth == MOST_MAPPING_DEPTH) {
            return gz_refuse(mappings[i]->source, "a chain of mappings is past the limit of %d",
                             MOST_MAPPING_DEPTH);
        }
        next[depth + 1]++;
    }
    for (uint32_t depth = 1; depth < MOST_MAPPING_DEPTH; depth++) {
        next[depth] += next[depth - 1];
    }
    gz_mapping **given = gz_arena_copy(&engine->arena, mappings, count, sizeof *mappings);
    GZ_NEED(given);
    for (size_t i = 0; i < count; i++) {
        mappings[next[mapping_depth(given[i])]++] = given[i];
    }
    return GRAZE_OK;
}

static graze_status assign_groups(gz_engine *engine) {
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        gz_state *state = gz_state_at(&engine->world, i);
        state->group = state->body ? NULL : gz_group_at(engine, state->source->node);
    }
    for (size_t i = 0; i < engine->mechanics->mappings.count; i++) {
        gz_mapping *mapping = engine->mechanics->mappings.items[i];
        gz_group *group = mapping->output->group;
        if (group && group == mapping->input->group) {
            GZ_NEED(gz_array_push(&group->data->mappings, mapping));
        } else {
            mapping->output->group = NULL;
        }
    }
    return GRAZE_OK;
}

static void place_state(gz_world *world, gz_state *state) {
    const size_t positions = state->size * gz_position_width(state);
    double *x = world->x + world->position_count, *v = world->v + world->velocity_count;
    if (state->size) {
        memcpy(x, state->x, positions * sizeof *x);
        memcpy(v, state->v, gz_state_numbers(state) * sizeof *v);
    }
    state->x = x;
    state->v = v;
    state->offset = world->velocity_count;
    world->position_count += positions;
    world->velocity_count += gz_state_numbers(state);
}

/* The kernels read one number past a point, which must not be one that another thread writes. */
static void leave_gap(gz_world *world) {
    world->position_count += GAP;
    world->velocity_count += GAP;
}

/* A group's states lie together in document order. Returns the index after them. */
static uint32_t place_group(gz_world *world, gz_group *group, uint32_t from) {
    gz_group_data *data = group->data;
    uint32_t end = from;
    while (end < world->states.count &&
           gz_state_at(world, end)->source->node->order < group->node->end) {
        end++;
    }
    group->first = world->velocity_count;
    data->first_position = world->position_count;
    for (gz_state_kind kind = GZ_VEC3; kind <= GZ_RIGID3; kind++) {
        data->point_numbers = world->velocity_count - group->first;
        for (uint32_t i = from; i < end; i++) {
            gz_state *state = gz_state_at(world, i);
            if (state->group == group && !state->mapped && state->kind == kind) {
                place_state(world, state);
            }
        }
    }
    group->count = world->velocity_count - group->first;
    data->position_count = world->position_count - data->first_position;
    leave_gap(world);
    return end;
}

static graze_status allocate_world(gz_engine *engine) {
    gz_world *world = &engine->world;
    const size_t gaps = engine->mechanics->group_count + engine->mechanics->mappings.count;
    size_t positions = SPARE_NUMBERS + GAP * gaps, velocities = positions;
    for (uint32_t i = 0; i < world->states.count; i++) {
        const gz_state *state = gz_state_at(world, i);
        positions += state->size * gz_position_width(state);
        velocities += gz_state_numbers(state);
        if (velocities > INT32_MAX) {
            return gz_refuse(state->source, "the scene is past the limit of %d unknowns",
                             INT32_MAX);
        }
    }
    GZ_NEED(world->x = GZ_NEW(&engine->arena, double, positions));
    GZ_NEED(world->v = GZ_NEW(&engine->arena, double, velocities));
    world->position_count = world->velocity_count = 0;
    return GRAZE_OK;
}

graze_status gz_lay_out_states(gz_engine *engine) {
    gz_world *world = &engine->world;
    gz_mechanics *mechanics = engine->mechanics;
    GZ_TRY(form_groups(engine));
    GZ_TRY(sort_mappings(engine));
    GZ_TRY(assign_groups(engine));
    GZ_TRY(allocate_world(engine));
    for (uint32_t i = 0, from = 0; i < mechanics->group_count; i++) {
        from = place_group(world, &mechanics->groups[i], from);
    }
    for (uint32_t i = 0; i < world->states.count; i++) {
        if (!gz_state_at(world, i)->group && !gz_state_at(world, i)->mapped) {
            place_state(world, gz_state_at(world, i));
        }
    }
    for (size_t i = 0; i < mechanics->mappings.count; i++) {
        leave_gap(world);
        place_state(world, mechanics->mappings.items[i]->output);
    }
    return GRAZE_OK;
}

double *gz_new_vector(gz_engine *engine) {
    return GZ_NEW(&engine->arena, double, engine->world.position_count + SPARE_NUMBERS);
}

double *gz_work_vector(gz_engine *engine, uint32_t which) {
    double **vector = &engine->mechanics->work[which];
    return *vector ? *vector : (*vector = gz_new_vector(engine));
}
