/* Building components on demand, and releasing them. */
#include "graph/graph.h"
#include "graph/settings.h"

#include <graze/broad_phase.h>
#include <string.h>

enum {
    DEEPEST_WAIT = 512
};

const gz_builder *gz_class_builder(const gz_class *class) {
    static const gz_builder broad_phase = {.role = GZ_ROLE_BROAD_PHASE};
    return gz_class_interface(class, GRAZE_BROAD_PHASE_ID, GRAZE_BROAD_PHASE_VERSION)
               ? &broad_phase
               : gz_class_interface(class, GZ_BUILDER_ID, GZ_INTERNAL_VERSION);
}

gz_edit *gz_enter_edit(gz_graph *graph, gz_edit *edit) {
    gz_edit *previous = graph->edit;
    if (edit != previous) {
        previous->arena = *graph->arena;
        *graph->arena = edit->arena;
        graph->edit = edit;
    }
    return previous;
}

graze_status gz_note_link(const gz_component *from, gz_component *to) {
    if (!from || !from->edit || from == to) {
        return GRAZE_OK;
    }
    /* What stands above it cannot go without it; but the journal must hear of an older state. */
    const bool older_state = from->edit != to->edit && gz_role_of(to) == GZ_ROLE_STATE;
    const bool may_change = to->node->graph->has_remesher &&
                            (gz_role_of(to) == GZ_ROLE_STATE || gz_role_of(to) == GZ_ROLE_TOPOLOGY);
    /* The journal makes additions again before any remesh. */
    if (may_change && to->remeshed) {
        return gz_refuse(from, "it cannot be added to the %s at line %llu, whose mesh has changed",
                         to->tag, (unsigned long long)to->place.line);
    }
    if (older_state || may_change || gz_is_joint(to) || !gz_node_within(from->node, to->node)) {
        const gz_link link = {(gz_component *)from, to};
        GZ_NEED(gz_array_push(&to->node->graph->links, link));
        link.from->linked = to->linked = true;
    }
    return GRAZE_OK;
}

static graze_status read_instance(gz_component *component) {
    gz_graph *graph = component->node->graph;
    if (graph->depth > DEEPEST_WAIT) {
        return gz_refuse(component, "its links are past the limit of %d in a chain", DEEPEST_WAIT);
    }
    gz_arena *arena = component->builder->flags & GZ_BUILD_ONLY ? &graph->loading : graph->arena;
    GZ_NEED(component->instance = gz_arena_copy(arena, component->class->defaults, 1,
                                                component->class->about.instance_size));
    return component->builder->flags & GZ_ANY_ATTRIBUTES ? GRAZE_OK : gz_apply_settings(component);
}

graze_status gz_build(gz_component *component) {
    if (!component->node->active) {
        return gz_refuse(component, "it is linked to, but its node is not activated");
    }
    gz_graph *graph = component->node->graph;
    gz_component *asker = graph->asker;
    GZ_TRY(gz_note_link(asker, component));
    if (component->progress != GZ_UNBUILT || gz_role_of(component) == GZ_ROLE_VISUAL) {
        return component->progress > GZ_BUILT ? GRAZE_BAD_INPUT : GRAZE_OK;
    }
    gz_edit *outer = gz_enter_edit(graph, component->edit);
    graph->asker = component;
    graph->depth++;
    component->progress = GZ_READING;
    graze_status status = read_instance(component);
    component->progress = status == GRAZE_OK ? GZ_BUILDING : GZ_UNREADABLE;
    if (status == GRAZE_OK) {
        if (component->builder->build) {
            status = component->builder->build(component->instance, component, graph->engine);
        }
        if (status == GRAZE_OK && component->builder->derive) {
            status = component->builder->derive(component->instance, component, graph->engine);
        }
        component->progress = status == GRAZE_OK ? GZ_BUILT : GZ_BUILD_FAILED;
    }
    if (status != GRAZE_OK && !component->edit->pending) {
        /* An older loader, which nothing had needed: a failed edit leaves it as it was. */
        gz_release_component(component);
        component->progress = GZ_UNBUILT;
        component->product = NULL;
        memset(component->given, 0, sizeof component->given);
    }
    graph->depth--;
    graph->asker = asker;
    gz_enter_edit(graph, outer);
    return status;
}

graze_status gz_find(const gz_node *node, gz_role role, gz_scope scope, gz_component **found) {
    *found = gz_peek(node, role, scope);
    return *found ? gz_build(*found) : GRAZE_OK;
}

/* As in SOFA, of several topologies in a node the last is the one that its users get. */
static gz_component *default_partner(const gz_node *node, gz_role role, gz_scope scope) {
    gz_component *found = gz_peek(node, role, scope);
    for (gz_component *at = found; at && role == GZ_ROLE_TOPOLOGY; at = at->next) {
        found = gz_role_of(at) == role ? at : found;
    }
    return found;
}

graze_status gz_require(const gz_component *asker, gz_component *linked, gz_role role,
                        gz_scope scope, void **product) {
    static const char *const places[] = {[GZ_IN_NODE] = "in its node",
                                         [GZ_AT_OR_ABOVE] = "in its node or above",
                                         [GZ_AT_OR_BELOW] = "in its node or below"};
    *product = NULL;
    gz_component *found = linked ? linked : default_partner(asker->node, role, scope);
    /* The tag that is missing may be one that was already reported as unknown. */
    if (!found && gz_peek(asker->node, GZ_ROLE_ANY, GZ_IN_NODE)) {
        return GRAZE_BAD_INPUT;
    }
    if (!found) {
        return gz_refuse(asker, "there is no %s %s", gz_role_name(role), places[scope]);
    }
    GZ_TRY(gz_build(found));
    *product = found->product;
    return *product ? GRAZE_OK
                    : gz_refuse(asker, "it and the %s at line %llu each need the other first",
                                found->tag, (unsigned long long)found->place.line);
}

void gz_release_component(gz_component *component) {
    const bool begun = component->progress == GZ_BUILT || component->progress == GZ_BUILD_FAILED;
    if (begun && component->instance && component->builder->release) {
        component->builder->release(component->instance);
    }
    component->instance = NULL;
}
