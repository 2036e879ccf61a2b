/* Making and owning the graph: the loader's side of component.h. */
#pragma once

#include "base/name_map.h"
#include "graph/component.h"

/* A component's `progress`. */
enum {
    GZ_UNBUILT,
    GZ_READING,
    GZ_BUILDING,
    GZ_BUILT,
    GZ_UNREADABLE,
    GZ_BUILD_FAILED
};

struct gz_graph {
    gz_engine *engine;
    gz_runtime *runtime;
    gz_arena *arena;  /* The engine's. */
    gz_arena loading; /* Freed when loading ends. */
    const char *scene_path;
    gz_node *root;
    gz_name_map children;   /* By parent and name, the first of each name; while loading. */
    gz_name_map components; /* Likewise. */
    uint32_t depth;         /* Of builds that wait for one another. */
    uint32_t role_counts[GZ_ROLES];
};

static inline gz_role gz_role_of(const gz_component *component) {
    return component->builder->role;
}

/* Such as "topology". */
const char *gz_role_name(gz_role role);
/* Null for a class that is neither a broad phase nor a component of this build. */
const gz_builder *gz_class_builder(const gz_class *class);

/* The next component in document order, or with a null `component` the first. */
gz_component *gz_next_component(const gz_graph *graph, const gz_component *component);
/* The node with a path such as "/liver/surface" or "/Node[2]", or null. */
gz_node *gz_node_at(gz_node *root, const char *path, size_t length);
/* The same, but an error with a suggestion if there is none. */
graze_status gz_require_node(gz_node *root, const char *path, gz_node **found);

/* Frees what only loading needs. */
void gz_graph_end_loading(gz_graph *graph);
/* Releases every component that was built. */
void gz_graph_release(gz_graph *graph);
