/* Forms the solver groups, and orders the mappings. */
#include "dynamics/mechanics/data.h"

enum {
    MOST_MAPPING_DEPTH = 256
};

/* A solver below another one never runs. */
static gz_component *outermost_solver(const gz_node *node) {
    gz_component *outermost = NULL;
    for (gz_component *found; node && (found = gz_peek(node, GZ_ROLE_ODE_SOLVER, GZ_AT_OR_ABOVE));
         node = found->node->parent) {
        outermost = found;
    }
    return outermost;
}

gz_group *gz_group_at(gz_engine *engine, const gz_node *node) {
    const gz_component *solver =
        engine->mechanics->group_count && !node->sleeping ? outermost_solver(node) : NULL;
    return solver ? ((gz_ode_solver *)solver->product)->group : NULL;
}

gz_group *gz_groups(gz_engine *engine, uint32_t *count) {
    *count = engine->mechanics->group_count;
    return engine->mechanics->groups;
}

/* The first ODE solver of the next node that has one, from the root if `after` is null. */
static gz_component *next_solver(const gz_node *root, const gz_component *after) {
    for (const gz_node *node = after ? gz_next_node(after->node, root) : root; node;
         node = gz_next_node(node, root)) {
        gz_component *solver = gz_peek(node, GZ_ROLE_ODE_SOLVER, GZ_IN_NODE);
        if (solver) {
            return solver;
        }
    }
    return NULL;
}

static graze_status find_solvers(gz_group *group) {
    const gz_component *solver = group->source;
    gz_ode_solver *last = group->ode_solver = solver->product;
    last->group = group;
    group->data->implicit = last->implicit;
    for (const gz_component *other = solver->next; other; other = other->next) {
        if (other->builder && other->builder->role == GZ_ROLE_ODE_SOLVER) {
            if (!last->next) {
                gz_warn(other,
                        "the node already has an ODE solver, so it will move twice in each step");
            }
            last = last->next = other->product;
            group->data->implicit |= last->implicit;
        }
    }
    const gz_component *linear = group->ode_solver->linear_solver;
    linear = linear ? linear : gz_peek(group->node, GZ_ROLE_LINEAR_SOLVER, GZ_AT_OR_BELOW);
    if (linear && outermost_solver(linear->node) != solver) {
        return gz_refuse(solver, "its linear solver must stand in its node or below");
    }
    if (!linear && group->data->implicit) {
        return gz_refuse(solver, "it needs a linear solver" GZ_HINT "add a CGLinearSolver");
    }
    group->linear_solver = linear ? linear->product : NULL;
    return GRAZE_OK;
}

static graze_status list_groups(gz_engine *engine) {
    gz_mechanics *mechanics = engine->mechanics;
    gz_component *first = next_solver(engine->root, NULL);
    uint32_t count = 0;
    /* A correction may ask one that never runs. */
    for (gz_component *at = first; at; at = next_solver(engine->root, at)) {
        gz_ode_solver *solver = at->product;
        if (solver->set_factors) {
            solver->set_factors(solver, engine->world.dt);
        }
        count += at == outermost_solver(at->node) && !at->node->sleeping;
    }
    gz_group_data *data = GZ_NEW(&mechanics->arena, gz_group_data, count + 1);
    GZ_NEED(data && (mechanics->groups = GZ_NEW(&mechanics->arena, gz_group, count + 1)));
    graze_status status = GRAZE_OK;
    for (gz_component *at = first; at; at = next_solver(engine->root, at)) {
        if (at != outermost_solver(at->node) || at->node->sleeping) {
            continue;
        }
        const uint32_t index = mechanics->group_count++;
        gz_group *group = data[index].leader = &mechanics->groups[index];
        *group = (gz_group){
            engine, at, at->node, .work = &mechanics->work, .index = index, .data = &data[index]};
        status = find_solvers(group) == GRAZE_OK ? status : GRAZE_BAD_INPUT;
    }
    mechanics->joins_groups = count && gz_peek(engine->root, GZ_ROLE_GROUP_MANAGER, GZ_AT_OR_BELOW);
    return status;
}

static graze_status assign_states(gz_engine *engine) {
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        gz_state *state = gz_state_at(&engine->world, i);
        if (!state->source || state->body) {
            continue;
        }
        GZ_TRY(gz_remember(engine, state, sizeof *state));
        state->group = gz_group_at(engine, state->source->node);
        if (state->mapping && state->mapping->source->removed) {
            state->mapping = NULL;
            state->mapped = false;
        }
    }
    return GRAZE_OK;
}

/* The longest chain of mappings above this one. It alone decides their order. */
static uint32_t mapping_depth(const gz_mapping *mapping) {
    uint32_t depth = 0;
    for (uint32_t i = 0; i <= mapping->other_count; i++) {
        const gz_mapping *above = gz_input_of(mapping, i)->mapping;
        const uint32_t own = above ? above->depth + 1 : 0;
        depth = own > depth ? own : depth;
    }
    return depth;
}

/* Each round settles at least one more link of every chain. A cycle runs into the limit. */
static void find_depths(gz_engine *engine) {
    gz_mapping *mapping;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t at = 0; (mapping = gz_next_part(engine, GZ_ROLE_MAPPING, &at));) {
            const uint32_t depth = mapping_depth(mapping),
                           limited = depth < MOST_MAPPING_DEPTH ? depth : MOST_MAPPING_DEPTH;
            changed |= limited != mapping->depth;
            mapping->depth = limited;
        }
    }
}

/* A counting sort by depth. */
static graze_status list_mappings(gz_engine *engine) {
    find_depths(engine);
    size_t next[MOST_MAPPING_DEPTH + 1] = {0};
    gz_mapping *mapping;
    for (size_t at = 0; (mapping = gz_next_part(engine, GZ_ROLE_MAPPING, &at));) {
        const uint32_t depth = mapping->depth;
        if (depth == MOST_MAPPING_DEPTH) {
            return gz_refuse(mapping->source, "a chain of mappings is past the limit of %d",
                             MOST_MAPPING_DEPTH);
        }
        next[depth + 1]++;
    }
    for (uint32_t depth = 1; depth <= MOST_MAPPING_DEPTH; depth++) {
        next[depth] += next[depth - 1];
    }
    GZ_NEED(gz_array_resize(&engine->mechanics->mappings, next[MOST_MAPPING_DEPTH]));
    for (size_t at = 0; (mapping = gz_next_part(engine, GZ_ROLE_MAPPING, &at));) {
        engine->mechanics->mappings.items[next[mapping->depth]++] = mapping;
    }
    return GRAZE_OK;
}

graze_status gz_form_groups(gz_engine *engine) {
    GZ_TRY(list_groups(engine));
    GZ_TRY(assign_states(engine));
    GZ_TRY(list_mappings(engine));
    for (size_t i = 0; i < engine->mechanics->mappings.count; i++) {
        gz_mapping *mapping = engine->mechanics->mappings.items[i];
        gz_group *group = mapping->output->group;
        mapping->in_system = mapping->loaded = false;
        mapping->stencil.places = NULL;
        for (uint32_t k = 0; k < mapping->other_count; k++) {
            if (gz_master_state(mapping->others[k])->group !=
                    gz_master_state(mapping->input)->group ||
                mapping->others[k]->group != mapping->input->group) {
                return gz_refuse(
                    mapping->source,
                    "its inputs must all stand under one ODE solver, or all under none");
            }
        }
        if (group && group == mapping->input->group) {
            GZ_NEED(gz_array_push(&group->data->mappings, mapping));
        } else {
            mapping->output->group = NULL;
        }
    }
    return GRAZE_OK;
}
