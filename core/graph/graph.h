/* Making and owning the graph: the loader's side of component.h. */
#pragma once

#include "base/name_map.h"
#include "graph/component.h"
#include "world/mesh_edit.h"
#include "world/table.h"

/* A component's `progress`. */
enum {
    GZ_UNBUILT,
    GZ_READING,
    GZ_BUILDING,
    GZ_BUILT,
    GZ_UNREADABLE,
    GZ_BUILD_FAILED
};

/* One addition to the graph. The first is the load. It is freed with the last of its parts. */
struct gz_edit {
    gz_edit *previous, *next;
    gz_arena arena;     /* While the edit is current, the engine holds it. */
    gz_arena documents; /* Its XML elements, while loading or if a Spawn needs them. */
    /* Of its nodes. A message may ask for one while the engine holds a short-lived arena. */
    gz_arena paths;
    struct gz_hold *holds; /* On what it shares with other edits. */
    uint32_t parts,
        living;    /* Nodes and components: made, and not yet freed; while pending, one more. */
    uint8_t *gone; /* A bit for each part that has been removed, by serial. */
    uint32_t first_state, first_model, first_joint;
    bool pending;    /* Not yet committed. */
    bool overridden; /* The caller's overrides apply to it. */
    bool has_spawn;

    /* What it adds to `parent`: a text, or a copy of a Spawn's content, or else the rigid solver.
     */
    gz_node *parent;
    const char *xml;
    gz_component *spawn;
    uint64_t copy;
    /* While it is pending: where its share of the parent's lists begins. */
    gz_node *first_node;
    gz_component *first_component;
    /* What its builds took from the world of that moment, for the journal. */
    GZ_ARRAY(uint32_t) repeats; /* Of its nodes in `parent`. */
    GZ_ARRAY(struct gz_snapshot) snapshots;
};

/* The positions and then the velocities of a state, as an edit found them. */
typedef struct gz_snapshot {
    gz_id state;
    double *numbers;
    size_t count;
} gz_snapshot;

/* An attribute that was set in the run. One allocation holds it and its texts. */
typedef struct gz_change {
    struct gz_change *next;
    gz_component *component; /* Null for the root node. */
    gz_setting setting;
} gz_change;

typedef struct gz_said {
    struct gz_said *next;
    const char *text;
} gz_said;

/* A remesh of the topology `component`; or else, with `changes`, attributes that were set before
 * the next remesh, and so by the numbers of that time. */
typedef struct gz_past_edit {
    gz_component *component;
    gz_change *changes;
    gz_mesh_edit edit;
    void *memory; /* Holds the edit's lists. */
} gz_past_edit;

/* An attribute that is linked to one whose value may move. */
typedef struct gz_live_link {
    gz_component *to, *from;
    const graze_attribute *attribute, *source;
    uint8_t from_width, to_width; /* See gz_item_width. */
    bool warned;
} gz_live_link;

/* `from` was built on `to`, and might outlive it or have to follow its remeshes. */
typedef struct gz_link {
    gz_component *from, *to;
} gz_link;

typedef GZ_ARRAY(gz_component *) gz_components;

struct gz_graph {
    gz_engine *engine;
    gz_runtime *runtime;
    gz_arena *arena;  /* The engine's. */
    gz_arena loading; /* Freed before the stages are prepared. */
    const char *scene_path;
    gz_node *root;
    gz_edit load, *edit, *last_edit; /* The first, the current and the latest. */
    uint64_t attempts;               /* At an edit, failed ones too. */
    /* By parent and name, the first of each name while loading. Once `indexed`, every node by the
     * last part of its path. */
    gz_name_map children;
    gz_name_map components; /* By node and name, those of the edit that is loading. */
    gz_name_map shared;
    GZ_ARRAY(gz_link) links;
    GZ_ARRAY(gz_live_link) live_links; /* Those to a component before those from it. */
    gz_arena live_values;              /* What they give in one round. */
    GZ_ARRAY(gz_past_edit) history;
    gz_components added;            /* In this epoch. */
    gz_components stages, spawners; /* The second has the despawners and remeshers too. */
    gz_component *asker;            /* The innermost build under way. */
    gz_component *bookmark;         /* Of links by position, while building. */
    uint32_t depth;                 /* Of builds that wait for one another. */
    uint32_t state_slots, model_slots, joint_slots; /* The tables' counts at the last commit. */
    /* Detached in this epoch, and chained by `next`: subtrees, and components of nodes that stay.
     */
    gz_node *leaving_nodes;
    gz_component *leaving_components;
    gz_change *root_changes;
    bool *overrides_used;
    bool indexed, has_mechanics, has_changes, has_remesher;
    bool replaying;       /* A journal. Attributes that were set in the run come last. */
    bool stages_prepared; /* In this epoch, so a rollback must reach them. */
};

static inline gz_role gz_role_of(const gz_component *component) {
    return component->builder->role;
}

static inline bool gz_is_stage(const gz_component *component) {
    return gz_role_of(component) >= GZ_ROLE_RIGID_SOLVER;
}

/* It goes when a state or joint that it links to is removed. */
static inline bool gz_is_joint(const gz_component *component) {
    const gz_role role = gz_role_of(component);
    return role == GZ_ROLE_CONSTRAINT || role == GZ_ROLE_FORCE || role == GZ_ROLE_PROJECTION ||
           role == GZ_ROLE_JOINT || role == GZ_ROLE_CONTROLLER;
}

static inline bool gz_is_gone(const uint8_t *gone, uint32_t serial) {
    return gone[serial / 8] >> serial % 8 & 1;
}

/* Makes the edit current, and returns the one that was. */
gz_edit *gz_enter_edit(gz_graph *graph, gz_edit *edit);

/* Such as "topology". */
const char *gz_role_name(gz_role role);
/* Null for a class that is neither a broad phase nor a component of this build. */
const gz_builder *gz_class_builder(const gz_class *class);

/* The next component in document order, or with a null `component` the first. */
gz_component *gz_next_component(const gz_graph *graph, const gz_component *component);
/* The same for the nodes and the components of the current edit, while it is the latest. */
gz_node *gz_next_added_node(const gz_graph *graph, const gz_node *node);
gz_component *gz_next_added(const gz_graph *graph, const gz_component *component);
void gz_note_roles(gz_node *node);
/* The last part of its path, or null if gz_node_path has not been called. */
const char *gz_path_tail(const gz_node *node);
/* Puts the node in `children` under the last part of its path. */
graze_status gz_index_node(gz_node *node);
/* Does so for every node, once. */
graze_status gz_index_nodes(gz_graph *graph);
/* The node with a path such as "/liver/surface" or "/Node[2]", or null. */
gz_node *gz_node_at(gz_node *root, const char *path, size_t length);
/* The same, but an error with a suggestion if there is none. */
graze_status gz_require_node(gz_node *root, const char *path, gz_node **found);

/* Notes that `from`, which may be null, is built on `to`. */
graze_status gz_note_link(const gz_component *from, gz_component *to);
/* Frees one that came from gz_alloc, or does nothing with null. */
void gz_delete_arena(gz_arena *arena);
/* Calls its `release` if it was built, and forgets the instance. */
void gz_release_component(gz_component *component);

/* The rest never allocates. These two take a subtree, or one component, out of the graph. */
void gz_detach_node(gz_node *top);
void gz_detach_component(gz_component *component);
/* Frees what only the added components' `build` and `prepare` need. */
void gz_graph_end_building(gz_graph *graph);
/* The same, and also what is detached, and each edit that has nothing left. */
void gz_graph_end_epoch(gz_graph *graph);
void gz_graph_release(gz_graph *graph);
