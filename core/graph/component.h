/* The scene graph of nodes and components: for loading and for messages, never for a step.
 *
 * A component is built once, in document order (a node's components, then its children), or
 * earlier if another needs it. Its attributes and links are filled in just before. */
#pragma once

#include "base/archive.h"
#include "base/vec3.h"
#include "host/attribute.h"
#include "host/registry.h"

typedef struct gz_edit gz_edit;
typedef struct gz_engine gz_engine;
typedef struct gz_graph gz_graph;
typedef struct gz_node gz_node;
typedef struct gz_component gz_component;
typedef struct gz_remesh gz_remesh;

/* What a component is to the others, with the type of its `product` where it has one. */
typedef enum gz_role {
    GZ_ROLE_ANY, /* In a link; and the role of an unknown tag. */
    GZ_ROLE_OTHER,
    GZ_ROLE_SPAWN,               /* gz_spawn */
    GZ_ROLE_DESPAWN,             /* gz_aabb */
    GZ_ROLE_REMESHER,            /* gz_remesher */
    GZ_ROLE_EXPORTER,            /* gz_exporter, if it is to write. */
    GZ_ROLE_VISUAL,              /* Never built, nor is a mapping onto it. */
    GZ_ROLE_STATE,               /* gz_state */
    GZ_ROLE_MODEL,               /* gz_model */
    GZ_ROLE_JOINT,               /* gz_joint */
    GZ_ROLE_CONTROLLER,          /* gz_controller */
    GZ_ROLE_ROBOT,               /* Stands for the nodes that the loader makes of its file. */
    GZ_ROLE_LOADER,              /* gz_mesh. Built only if something needs it. */
    GZ_ROLE_TOPOLOGY,            /* gz_topology */
    GZ_ROLE_TOPOLOGICAL_MAPPING, /* gz_topology_map */
    GZ_ROLE_SELECTION,
    GZ_ROLE_MASS,
    GZ_ROLE_FORCE,
    GZ_ROLE_MAPPING,
    GZ_ROLE_PROJECTION,
    GZ_ROLE_CONSTRAINT,
    GZ_ROLE_ODE_SOLVER,
    GZ_ROLE_LINEAR_SOLVER,
    GZ_ROLE_CONSTRAINT_SOLVER,
    GZ_ROLE_CORRECTION,
    GZ_ROLE_GROUP_MANAGER,
    GZ_ROLE_RIGID_SOLVER, /* This and the rest are the stages. */
    GZ_ROLE_CLOTH_SOLVER,
    GZ_ROLE_LOOP,           /* gz_loop */
    GZ_ROLE_PIPELINE,       /* gz_pipeline_settings */
    GZ_ROLE_BROAD_PHASE,    /* Has the public interface in place of a gz_builder. */
    GZ_ROLE_NARROW_PHASE,   /* gz_narrow_phase */
    GZ_ROLE_INTERSECTION,   /* gz_intersection */
    GZ_ROLE_CHAINED_METHOD, /* An intersection method that is asked before the scene's own. */
    GZ_ROLE_RESPONSE,       /* gz_response */
    GZ_ROLES,
} gz_role;

#define GZ_ROLE_BIT(role) ((uint64_t)1 << (role))

enum {
    GZ_OWN_TAG = 1,        /* Not SOFA's, so an unknown attribute is an error. */
    GZ_BUILD_ONLY = 2,     /* The instance is freed after loading; lists and texts are not. */
    GZ_BUILD_FIRST = 4,    /* Built before all that lack this flag. */
    GZ_ANY_ATTRIBUTES = 8, /* None is read or checked. */
    /* Its outputs follow from its inputs, so `build` may run again whenever a linked one moves. */
    GZ_ENGINE = 16,
    GZ_ANY_TEMPLATE = 32, /* It also serves the states of Vec1, Vec2, Vec6 and Rigid2. */
};

/* The interface of every component but a broad phase; a guest has its adapter's. Any function may
 * be null. */
typedef struct gz_builder {
    gz_role role;
    uint32_t flags;
    int variant; /* Tells apart the tags that share their functions. */
    /* Reads other components, and adds to the engine. A state's arrays may still move. */
    graze_status (*build)(void *self, gz_component *component, gz_engine *engine);
    /* Makes the tables that follow from its own attributes, in the engine's arena: after `build`,
     * and again after a change of one, when the arena is a new one and the last is about to go. */
    graze_status (*derive)(void *self, gz_component *component, gz_engine *engine);
    /* Derives tables from the world's `changes`, after every build, with the states laid out and
     * mapped; in document order, with the stages last. It runs in the epoch that adds the
     * component; for a stage in every epoch; and for a part of the mechanics again whenever they
     * change. */
    graze_status (*prepare)(void *self, gz_component *component, gz_engine *engine);
    /* The attributes that may be set in a run, by their first names. A new value is read into the
     * instance, or with GZ_BUILD_ONLY into one of defaults. Then `change` takes it over, and
     * `derive` and `prepare` run. What `change` writes elsewhere, it gives to gz_remember first. */
    const char *changeable;
    graze_status (*change)(void *self, gz_component *component, gz_engine *engine,
                           const graze_attribute *attribute);
    /* Follows a change of a state or topology that it was built on: renumbers its attributes, whose
     * lists are its own copies by then, and makes anew, in the engine's arena, all that it made the
     * last time. Then `derive` and `prepare` run. Without it, such a change is an error. With
     * GZ_BUILD_ONLY `self` is null. */
    graze_status (*remesh)(void *self, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh);
    /* Frees what is not in the engine's arena. Called if `build` was, even if that failed. */
    void (*release)(void *self);
    /* All that it carries from step to step, as a chunk of a checkpoint. */
    void (*archive)(void *self, gz_archive *archive);
    uint32_t archive_version;
} gz_builder;

#define GZ_BUILDER_ID "graze.builder"

/* Defines `symbol`, whose interfaces the function symbol_interface finds. */
#define GZ_DESCRIPTOR(symbol, instance, name_, aliases_, summary_, table)                          \
    const graze_component symbol = {.size = sizeof(graze_component),                               \
                                    .name = (name_),                                               \
                                    .aliases = (aliases_),                                         \
                                    .summary = (summary_),                                         \
                                    GRAZE_ATTRIBUTES(table),                                       \
                                    .instance_size = sizeof(instance),                             \
                                    .find_interface = symbol##_interface}

/* Defines `symbol`, for GRAZE_PLUGIN. The fields of its gz_builder come last, by designator. */
#define GZ_COMPONENT(symbol, instance, name_, aliases_, summary_, table, ...)                      \
    static const void *symbol##_interface(const char *id, uint32_t version) {                      \
        static const gz_builder builder = {__VA_ARGS__};                                           \
        return gz_asks_for(id, version, GZ_BUILDER_ID) ? &builder : NULL;                          \
    }                                                                                              \
    GZ_DESCRIPTOR(symbol, instance, name_, aliases_, summary_, table)

/* Internal interfaces have the project's version, so a plugin serves only its own build. */
static inline bool gz_asks_for(const char *id, uint32_t version, const char *offered) {
    return version == GZ_INTERNAL_VERSION && __builtin_strcmp(id, offered) == 0;
}

/* An attribute as the scene wrote it. */
typedef struct gz_setting {
    const char *name, *value;
} gz_setting;

struct gz_component {
    gz_node *node;
    gz_component *next; /* In its node. */
    gz_edit *edit;      /* That added it. */
    const gz_class *class;
    const gz_builder *builder;
    const char *tag;  /* As written: may be an alias. */
    const char *name; /* Null if it has none. */
    gz_place place;
    void *instance;
    void *product;
    gz_setting *settings;      /* While loading. */
    struct gz_change *changes; /* The attributes that were set in the run. */
    struct gz_said *said;      /* The warnings that it gives only once. */
    gz_arena *tables;          /* What it has derived from those, or null. */
    gz_arena *remeshed;        /* What it made in its last remesh, or null. */
    uint64_t given[2];         /* A bit for each row of its table that the scene set or linked. */
    uint32_t setting_count;
    uint32_t ordinal; /* The slot of a state, model or joint. */
    uint32_t serial;  /* Among the nodes and components of its edit. */
    uint8_t progress;
    bool implied : 1;
    bool linked : 1;  /* It is an end of one of the graph's `links`. */
    bool live : 1;    /* An attribute follows a value that moves. */
    bool removed : 1; /* It has left the graph, and is freed when this epoch ends. */
};

struct gz_node {
    gz_graph *graph;
    gz_edit *edit;
    gz_node *parent, *first_child, *next;
    gz_node *previous; /* Of the first child, the last. */
    gz_component *components;
    const char *name;
    const char *path; /* Null until gz_node_path is called. */
    gz_place place;
    const gz_vec3 *gravity; /* From the nearest Gravity component, or the root's. */
    uint64_t roles;         /* A bit for each role among its components. */
    uint32_t repeat;        /* 1, or 2 for the second sibling of this name, and so on. */
    uint32_t order;         /* Depth first, as of the last gz_number_nodes. */
    uint32_t serial;
    bool leaving;  /* Marked for a removal that is being checked. */
    bool sleeping; /* Nothing in it or below is solved, but its models collide. */
    bool active;   /* If not, it has no components. */
};

static inline bool gz_node_within(const gz_node *node, const gz_node *top) {
    while (node && node != top) {
        node = node->parent;
    }
    return node;
}

/* Returns their count. An epoch calls it only if the scene has mechanics, as it visits every node.
 */
uint32_t gz_number_nodes(gz_node *root);
/* The next node of `top`'s subtree, depth first, or null. */
gz_node *gz_next_node(const gz_node *node, const gz_node *top);
/* "/", "/liver/surface" or "/Node[2]"; null if memory runs out. */
const char *gz_node_path(gz_node *node);

typedef enum gz_scope {
    GZ_IN_NODE,
    GZ_AT_OR_ABOVE,
    GZ_AT_OR_BELOW,
} gz_scope;

/* The first component with this role, built or not, or null. */
gz_component *gz_peek(const gz_node *node, gz_role role, gz_scope scope);
/* Builds it unless that is done or under way. A failure has been reported already: pass it on. */
graze_status gz_build(gz_component *component);
/* gz_peek and gz_build. `found` is null if there is none, and its `product` is null if it is
 * itself waiting for the caller. */
graze_status gz_find(const gz_node *node, gz_role role, gz_scope scope, gz_component **found);
/* The product of `linked` if that is not null, else of gz_find's, but of a node's topologies the
 * last. An error if there is none. */
graze_status gz_require(const gz_component *asker, gz_component *linked, gz_role role,
                        gz_scope scope, void **product);

/* Whether the scene set or linked this attribute, under any of its names. */
bool gz_given(const gz_component *component, const char *attribute);
/* Takes it as not given, so that another attribute decides. */
void gz_withdraw(gz_component *component, const char *attribute);
/* While loading: the text that the scene wrote under exactly this name, or null. It serves for
 * "template", and tells a link (which starts with @) from a value. */
const char *gz_written(const gz_component *component, const char *name);
/* While loading: the component that a link such as "@../dofs" names, not built; else an error. */
graze_status gz_follow_link(const gz_component *from, const char *link, gz_role role,
                            gz_component **target);

/* "FILE:LINE: error: Class in /node: " and the text. */
void gz_say_of(const gz_component *component, graze_severity severity, const char *format, ...)
    GZ_PRINTF(3);
/* Has the value GRAZE_BAD_INPUT, to be returned. */
#define gz_refuse(component, ...)                                                                  \
    __extension__({                                                                                \
        gz_say_of(component, GRAZE_ERROR, __VA_ARGS__);                                            \
        GRAZE_BAD_INPUT;                                                                           \
    })
#define gz_warn(component, ...) gz_say_of(component, GRAZE_WARNING, __VA_ARGS__)
/* For `prepare` and a step, which come again: one warning for each component and format. */
void gz_warn_once(const gz_component *component, const char *format, ...) GZ_PRINTF(2);
/* Tells texts apart by their addresses. */
bool gz_is_first_mention(const gz_component *component, const char *text);
