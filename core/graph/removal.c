/* Taking parts out of the graph, and freeing them. Nothing here allocates. */
#include "graph/engine.h"
#include "graph/settings.h"
#include "graph/shared.h"

#include <string.h>

static void mark_gone(gz_edit *edit, uint32_t serial) {
    if (edit->gone) {
        edit->gone[serial / 8] |= (uint8_t)(1U << serial % 8);
    }
}

static void mark_removed(gz_component *component) {
    component->removed = true;
    mark_gone(component->edit, component->serial);
}

void gz_detach_node(gz_node *top) {
    gz_graph *graph = top->graph;
    for (gz_node *node = top; node; node = gz_next_node(node, top)) {
        const char *key = node->repeat > 1 ? gz_path_tail(node) : node->name;
        if (key) {
            gz_name_map_remove(&graph->children, node->parent, key, strlen(key), node);
        }
        node->active = false;
        mark_gone(node->edit, node->serial);
        for (gz_component *at = node->components; at; at = at->next) {
            mark_removed(at);
        }
    }
    top->edit->first_node = top->edit->first_node == top ? top->next : top->edit->first_node;
    gz_node **first = &top->parent->first_child;
    (top->next ? top->next : *first)->previous = top->previous;
    *(top == *first ? first : &top->previous->next) = top->next;
    top->next = graph->leaving_nodes;
    graph->leaving_nodes = top;
}

void gz_detach_component(gz_component *component) {
    gz_node *node = component->node;
    gz_component **link = &node->components;
    while (*link != component) {
        link = &(*link)->next;
    }
    *link = component->next;
    if (component->edit->first_component == component) {
        component->edit->first_component = component->next;
    }
    gz_note_roles(node);
    mark_removed(component);
    component->next = node->graph->leaving_components;
    node->graph->leaving_components = component;
}

static void drop_removed(gz_component **items, size_t *count) {
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        items[kept] = items[i];
        kept += !items[i]->removed;
    }
    *count = kept;
}

static void drop_links(gz_graph *graph) {
    size_t kept = 0;
    for (size_t i = 0; i < graph->links.count; i++) {
        const gz_link link = graph->links.items[kept] = graph->links.items[i];
        gz_edit *edit = link.from->edit;
        const bool broken = link.from->removed || link.to->removed;
        kept += !broken;
        if (broken && edit->living && link.to->edit != edit && link.to->edit != &graph->load) {
            gz_stop_sharing(graph, edit);
        }
    }
    graph->links.count = kept;
}

/* An edit that has nothing left moves from the graph's list to `spent`. */
static void lose_part(gz_graph *graph, gz_edit *edit, gz_edit **spent) {
    if (--edit->living == 0) {
        edit->previous->next = edit->next;
        *(edit->next ? &edit->next->previous : &graph->last_edit) = edit->previous;
        edit->next = *spent;
        *spent = edit;
    }
}

static void free_changes(gz_change **list) {
    for (gz_change *change; (change = *list);) {
        *list = change->next;
        gz_free(change);
    }
}

void gz_delete_arena(gz_arena *arena) {
    if (arena) {
        gz_arena_free(arena);
        gz_free(arena);
    }
}

static void release(gz_component *component) {
    gz_release_component(component);
    free_changes(&component->changes);
    while (component->said) {
        gz_said *said = component->said;
        component->said = said->next;
        gz_free(said);
    }
    gz_delete_arena(component->tables);
    gz_delete_arena(component->remeshed);
}

static void drop_history(gz_graph *graph, bool all) {
    size_t kept = 0;
    for (size_t i = 0; i < graph->history.count; i++) {
        gz_past_edit past = graph->history.items[i];
        if (all || past.component->removed) {
            free_changes(&past.changes);
            gz_free(past.memory);
        } else {
            graph->history.items[kept++] = past;
        }
    }
    graph->history.count = kept;
}

static void drop_live_links(gz_graph *graph) {
    size_t kept = 0;
    for (size_t i = 0; i < graph->live_links.count; i++) {
        const gz_live_link link = graph->live_links.items[kept] = graph->live_links.items[i];
        kept += !link.to->removed && !link.from->removed;
    }
    graph->live_links.count = kept;
}

static void free_edit(gz_graph *graph, gz_edit *edit) {
    gz_drop_shared(graph, edit);
    gz_array_free(&edit->repeats);
    gz_array_free(&edit->snapshots);
    gz_arena_free(&edit->documents);
    gz_arena_free(&edit->paths);
    if (edit != &graph->load) {
        gz_arena_free(&edit->arena);
        gz_free(edit);
    }
}

/* Returns whether any was linked. */
static bool release_list(gz_graph *graph, gz_component *first, gz_edit **spent) {
    bool linked = false;
    for (gz_component *at = first; at; at = at->next) {
        linked |= at->linked;
        release(at);
        lose_part(graph, at->edit, spent);
    }
    return linked;
}

void gz_graph_end_building(gz_graph *graph) {
    for (size_t i = 0; i < graph->added.count; i++) {
        gz_component *at = graph->added.items[i];
        if (at->builder->flags & GZ_BUILD_ONLY) {
            gz_release_component(at);
        }
        if (at->removed || !gz_keeps_settings(at)) {
            at->settings = NULL;
            at->setting_count = 0;
        }
    }
    gz_array_free(&graph->added);
    graph->bookmark = NULL;
    if (!graph->indexed) {
        gz_name_map_free(&graph->children);
    }
    gz_name_map_free(&graph->components);
    gz_arena_free(&graph->loading);
}

void gz_graph_end_epoch(gz_graph *graph) {
    gz_edit *spent = NULL;
    gz_graph_end_building(graph);
    for (gz_edit *edit = graph->last_edit, *previous; edit && edit->pending; edit = previous) {
        previous = edit->previous;
        edit->pending = false;
        if (!edit->has_spawn) {
            gz_arena_free(&edit->documents);
        }
        if (previous) {
            lose_part(graph, edit, &spent);
        }
    }
    bool linked = release_list(graph, graph->leaving_components, &spent);
    for (gz_node *top = graph->leaving_nodes; top; top = top->next) {
        for (gz_node *node = top; node; node = gz_next_node(node, top)) {
            linked |= release_list(graph, node->components, &spent);
            lose_part(graph, node->edit, &spent);
        }
    }
    if (graph->leaving_nodes || graph->leaving_components) {
        drop_removed(graph->stages.items, &graph->stages.count);
        drop_removed(graph->spawners.items, &graph->spawners.count);
        drop_removed(graph->engine->controllers.items, &graph->engine->controllers.count);
        drop_history(graph, false);
        drop_live_links(graph);
    }
    if (linked) {
        drop_links(graph);
    }
    graph->leaving_nodes = NULL;
    graph->leaving_components = NULL;
    for (gz_edit *edit; (edit = spent);) {
        spent = edit->next;
        free_edit(graph, edit);
    }
}

void gz_graph_release(gz_graph *graph) {
    for (gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        release(at);
    }
    drop_history(graph, true);
    graph->indexed = false;
    gz_graph_end_epoch(graph);
    for (gz_edit *edit; (edit = graph->last_edit);) {
        graph->last_edit = edit->previous;
        free_edit(graph, edit);
    }
    free_changes(&graph->root_changes);
    gz_name_map_free(&graph->shared);
    gz_array_free(&graph->links);
    gz_array_free(&graph->live_links);
    gz_arena_free(&graph->live_values);
    gz_array_free(&graph->history);
    gz_array_free(&graph->stages);
    gz_array_free(&graph->spawners);
    gz_array_free(&graph->engine->controllers);
}
