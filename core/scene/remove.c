/* Removing nodes: what would go is marked, the marks are checked, and only then does anything
 * change. */
#include "collision/index.h"
#include "dynamics/mapping.h"
#include "dynamics/mechanics.h"
#include "scene/edit.h"

typedef struct removal {
    gz_graph *graph;
    gz_node *const *nodes;
    size_t count;
    size_t components, joints; /* That may go. */
    bool linked;
} removal;

static void mark(removal *self, bool leaving) {
    for (size_t i = 0; i < self->count; i++) {
        for (gz_node *node = self->nodes[i]; node; node = gz_next_node(node, self->nodes[i])) {
            node->leaving = leaving;
            for (const gz_component *at = node->components; at; at = at->next) {
                self->components++;
                self->joints += gz_role_of(at) == GZ_ROLE_JOINT;
                self->linked |= at->linked;
            }
        }
    }
}

static bool leaves(const gz_component *component) {
    return component->node->leaving || component->removed;
}

/* Joints go with the states that they hold, and then controllers with their joints. `removed` marks
 * them until they are detached. */
static void mark_joints(removal *self, gz_role held, bool leaving) {
    for (size_t i = 0; self->linked && i < self->graph->links.count; i++) {
        const gz_link link = self->graph->links.items[i];
        if (leaves(link.to) && !link.from->node->leaving && gz_role_of(link.to) == held &&
            gz_is_joint(link.from)) {
            link.from->removed = leaving;
            self->joints += gz_role_of(link.from) == GZ_ROLE_JOINT;
        }
    }
}

/* The component that stays and cannot do without this one, though no link says so; or null. */
static const gz_component *user_of(const gz_component *component) {
    const gz_role role = gz_role_of(component);
    if (role == GZ_ROLE_MODEL) {
        const gz_state *state = ((const gz_model *)component->product)->state;
        return state && state->body ? state->source : NULL;
    }
    if (role == GZ_ROLE_MAPPING) {
        const gz_mapping *mapping = component->product;
        return mapping ? mapping->output->source : NULL;
    }
    const gz_component *solver = role == GZ_ROLE_LINEAR_SOLVER || role == GZ_ROLE_CORRECTION
                                     ? gz_peek(component->node, GZ_ROLE_ODE_SOLVER, GZ_AT_OR_ABOVE)
                                     : NULL;
    return solver && gz_peek(solver->node, role, GZ_AT_OR_BELOW) == component ? solver : NULL;
}

static graze_status check_user(const gz_component *used, const gz_component *user) {
    if (!user || leaves(user) || !leaves(used)) {
        return GRAZE_OK;
    }
    const char *path = gz_node_path(user->node);
    GZ_NEED(path);
    return gz_refuse(used,
                     "it cannot be removed, as the %s in %s (line %llu) needs it" GZ_HINT
                     "remove that node first, or one that holds both",
                     user->tag, path, (unsigned long long)user->place.line);
}

static graze_status check_node(const gz_node *node) {
    if (!node->parent) {
        return gz_error(&node->graph->runtime->report, node->place,
                        "the root node cannot be removed" GZ_HINT
                        "give each object a node of its own");
    }
    for (const gz_component *at = node->components; at; at = at->next) {
        const gz_role role = gz_role_of(at);
        if (gz_is_stage(at) || role == GZ_ROLE_CONSTRAINT_SOLVER || role == GZ_ROLE_GROUP_MANAGER) {
            return gz_refuse(at, "a %s cannot be removed in a run", gz_role_name(role));
        }
        GZ_TRY(check_user(at, user_of(at)));
    }
    return GRAZE_OK;
}

static graze_status check(const removal *self) {
    for (size_t i = 0; i < self->count; i++) {
        for (const gz_node *node = self->nodes[i]; node;
             node = gz_next_node(node, self->nodes[i])) {
            GZ_TRY(check_node(node));
        }
    }
    for (size_t i = 0; self->linked && i < self->graph->links.count; i++) {
        GZ_TRY(check_user(self->graph->links.items[i].to, self->graph->links.items[i].from));
    }
    gz_changes *changes = &self->graph->engine->world.changes;
    GZ_NEED(gz_array_reserve(&changes->states.removed, self->components) &&
            gz_array_reserve(&changes->models.removed, self->components) &&
            gz_array_reserve(&changes->joints.removed, self->joints));
    return GRAZE_OK;
}

static void vacate(gz_engine *engine, const gz_component *component) {
    gz_world *world = &engine->world;
    gz_changes *changes = &world->changes;
    changes->mechanics |= gz_is_mechanics(component);
    if (gz_role_of(component) == GZ_ROLE_STATE) {
        changes->states.removed.items[changes->states.removed.count++] = component->ordinal;
        gz_table_give_back(&world->states, component->ordinal, sizeof(gz_state));
    } else if (gz_role_of(component) == GZ_ROLE_MODEL) {
        changes->models.removed.items[changes->models.removed.count++] = component->ordinal;
        gz_table_give_back(&world->models, component->ordinal, sizeof(gz_model));
    } else if (gz_role_of(component) == GZ_ROLE_JOINT) {
        changes->joints.removed.items[changes->joints.removed.count++] = component->ordinal;
        gz_index_review_joint(engine->index, component->product);
        gz_table_give_back(&world->joints, component->ordinal, sizeof(gz_joint));
    }
}

static void detach(const removal *self) {
    gz_graph *graph = self->graph;
    for (size_t i = 0; self->linked && i < graph->links.count; i++) {
        gz_component *joint = graph->links.items[i].from;
        if (joint->removed && !gz_is_gone(joint->edit->gone, joint->serial)) {
            vacate(graph->engine, joint);
            gz_detach_component(joint);
        }
    }
    for (size_t i = 0; i < self->count; i++) {
        gz_node *top = self->nodes[i];
        if (top->parent->leaving) {
            continue;
        }
        for (const gz_node *node = top; node; node = gz_next_node(node, top)) {
            for (const gz_component *at = node->components; at; at = at->next) {
                vacate(graph->engine, at);
            }
        }
        gz_detach_node(top);
    }
}

graze_status gz_remove_nodes(graze_simulation *simulation, gz_node *const *nodes, size_t count) {
    removal self = {.graph = simulation->graph, .nodes = nodes, .count = count};
    mark(&self, true);
    mark_joints(&self, GZ_ROLE_STATE, true);
    mark_joints(&self, GZ_ROLE_JOINT, true);
    graze_status status = check(&self);
    if (status != GRAZE_OK) {
        mark_joints(&self, GZ_ROLE_JOINT, false);
        mark_joints(&self, GZ_ROLE_STATE, false);
        mark(&self, false);
        return status;
    }
    detach(&self);
    /* Only the mechanics can fail here, as they are derived again. */
    status = gz_prepare_epoch(simulation);
    simulation->failure = status == GRAZE_OK ? simulation->failure : status;
    gz_end_epoch(simulation);
    return status;
}
