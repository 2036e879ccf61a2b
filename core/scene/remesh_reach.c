/* Finding what a change of one topology reaches. */
#include "dynamics/mapping.h"
#include "scene/remesh.h"

static gz_state *state_above(const gz_component *topology) {
    const gz_component *found = gz_peek(topology->node, GZ_ROLE_STATE, GZ_AT_OR_ABOVE);
    return found ? found->product : NULL;
}

static bool is_reached(const gz_remesh *remesh, const gz_component *component) {
    return gz_role_of(component) == GZ_ROLE_STATE ? gz_remeshed(remesh, component->product) != NULL
                                                  : gz_role_of(component) == GZ_ROLE_TOPOLOGY &&
                                                        gz_cell_map(remesh, component->product, 0);
}

/* The topology's state, and its copies. */
static graze_status find_states(const gz_component *topology, gz_remesh *remesh) {
    const gz_graph *graph = topology->node->graph;
    gz_state *own = state_above(topology);
    while (own && own->mapping && own->mapping->identity) {
        own = own->mapping->input;
    }
    if (!own || own->body || own->size < ((const gz_topology *)topology->product)->point_count) {
        return gz_refuse(topology, "to change in a run, it needs a MechanicalObject with its "
                                   "points, in its node or above");
    }
    GZ_NEED(gz_array_push(&remesh->states, (gz_remeshed_state){.state = own}));
    for (size_t next = 0; next < remesh->states.count; next++) {
        for (size_t i = 0; i < graph->links.count; i++) {
            const gz_component *from = graph->links.items[i].from;
            const gz_mapping *mapping = gz_role_of(from) == GZ_ROLE_MAPPING ? from->product : NULL;
            if (mapping && mapping->identity && !gz_remeshed(remesh, mapping->output) &&
                mapping->input == remesh->states.items[next].state) {
                GZ_NEED(
                    gz_array_push(&remesh->states, (gz_remeshed_state){.state = mapping->output}));
            }
        }
    }
    return GRAZE_OK;
}

static graze_status add_topology(gz_remesh *remesh, gz_component *source,
                                 const gz_topology_map *mapping) {
    GZ_NEED(is_reached(remesh, source) ||
            gz_array_push(&remesh->topologies,
                          (gz_remeshed_topology){.source = source, .mapping = mapping}));
    return GRAZE_OK;
}

static graze_status find_mapped_topologies(const gz_graph *graph, gz_remesh *remesh) {
    for (size_t next = 0; next < remesh->topologies.count; next++) {
        for (size_t i = 0; i < graph->links.count; i++) {
            const gz_component *from = graph->links.items[i].from;
            const gz_topology_map *mapping =
                gz_role_of(from) == GZ_ROLE_TOPOLOGICAL_MAPPING ? from->product : NULL;
            if (!mapping || mapping->input != remesh->topologies.items[next].source) {
                continue;
            }
            if (!mapping->pass_on || !gz_remeshed(remesh, state_above(mapping->output))) {
                return gz_refuse(from, "its input changes in the run, which it can follow only if "
                                       "its output has the same points" GZ_HINT
                                       "share the input's state, or use an IdentityMapping");
            }
            GZ_TRY(add_topology(remesh, mapping->output, mapping));
        }
    }
    return GRAZE_OK;
}

/* Those on the same points lose an element only with one of its points. */
static graze_status find_other_topologies(gz_remesh *remesh) {
    for (size_t i = 0; i < remesh->states.count; i++) {
        const gz_state *state = remesh->states.items[i].state;
        gz_node *top = state->source->node;
        for (gz_node *node = top; node; node = gz_next_node(node, top)) {
            for (gz_component *at = node->components; at; at = at->next) {
                const gz_topology *other = gz_role_of(at) == GZ_ROLE_TOPOLOGY ? at->product : NULL;
                if (other && state_above(at) == state &&
                    (other->mesh.points.count ? other->point_count == state->size
                                              : other->point_count <= state->size)) {
                    GZ_TRY(add_topology(remesh, at, NULL));
                }
            }
        }
    }
    return GRAZE_OK;
}

static bool is_listed(const gz_components *list, const gz_component *component) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == component) {
            return true;
        }
    }
    return false;
}

static graze_status find_followers(const gz_graph *graph, const gz_remesh *remesh,
                                   gz_components *followers) {
    graze_status outcome = GRAZE_OK;
    for (size_t i = 0; i < graph->links.count; i++) {
        const gz_link link = graph->links.items[i];
        const gz_role role = gz_role_of(link.from);
        if ((role != GZ_ROLE_MODEL && (role < GZ_ROLE_MASS || role > GZ_ROLE_CORRECTION)) ||
            !is_reached(remesh, link.to) || is_listed(followers, link.from)) {
            continue;
        }
        GZ_NEED(gz_array_push(followers, link.from));
        if (!link.from->builder->remesh) {
            outcome =
                gz_refuse(link.from, "it cannot follow the changes of the topology at line %llu",
                          (unsigned long long)remesh->topologies.items->source->place.line);
        }
    }
    return outcome;
}

graze_status gz_find_remeshed(gz_component *topology, gz_remesh *remesh, gz_components *followers) {
    const gz_graph *graph = topology->node->graph;
    GZ_TRY(find_states(topology, remesh));
    GZ_TRY(add_topology(remesh, topology, NULL));
    GZ_TRY(find_mapped_topologies(graph, remesh));
    GZ_TRY(find_other_topologies(remesh));
    const gz_mapping *above = remesh->states.items->state->mapping;
    if (above) {
        return gz_refuse(above->source, "the points of its output cannot change in a run");
    }
    return find_followers(graph, remesh, followers);
}

graze_status gz_check_remeshers(gz_graph *graph) {
    for (size_t i = 0; graph->has_remesher && i < graph->added.count; i++) {
        const gz_component *at = graph->added.items[i];
        if (gz_role_of(at) == GZ_ROLE_REMESHER && !at->removed) {
            gz_remesh remesh = {0};
            gz_components followers = {0};
            const graze_status status =
                gz_find_remeshed(((gz_remesher *)at->product)->topology, &remesh, &followers);
            gz_array_free(&remesh.topologies);
            gz_array_free(&remesh.states);
            gz_array_free(&followers);
            GZ_TRY(status);
        }
    }
    return GRAZE_OK;
}
