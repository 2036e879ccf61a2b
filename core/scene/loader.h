/* What the steps of one load share. */
#pragma once

#include "base/words.h"
#include "graph/graph.h"
#include "graph/spawn.h"
#include "scene/expand/expression.h"
#include "scene/xml/document.h"

typedef struct gz_loader {
    gz_graph *graph;
    gz_report *report;
    const graze_context *context;
    gz_name_map documents; /* Root elements, by real path. */
    gz_name_map namesakes; /* The latest child node, by parent and name. */
    gz_params params;
    gz_letters substituted;
    gz_name_map state_classes; /* By name, those that the content of a Spawn holds. */
    size_t override_count;     /* Zero where they do not apply. */
    bool *override_used;
    size_t top_nodes; /* Added to the edit's parent so far. */
    bool keeps_name;  /* The next node's name is the same in each copy of its Spawn. */
    /* A node's own attributes are held like a component's, for the nodes that have any. */
    GZ_ARRAY(gz_component) node_settings;
} gz_loader;

/* The root element of a file, which is read once. Null after an error, which it reports once. */
graze_status gz_load_document(gz_loader *loader, gz_place asked_from, const char *path,
                              gz_element **root);
/* Opens the libraries that a RequiredPlugin names, if they are on GRAZE_PLUGIN_PATH. */
graze_status gz_require_plugins(gz_loader *loader, const gz_element *element);

/* Turns the elements into the graph's nodes and components, going on after an error where it can.
 * A component with an unknown tag gets no class. Either `root` or `spawn` is null. */
graze_status gz_expand(gz_loader *loader, gz_element *root, const gz_spawn *spawn);

/* The value that the caller gave this Param, or null. */
const char *gz_param_override(gz_loader *loader, const char *name);
/* What the part of a key before its last dot names: a node, if that has this attribute, or null; */
gz_node *gz_node_of_key(gz_graph *graph, gz_word target, const char *attribute);
/* components of a class; or, within a node, one of this name or class. */
bool gz_is_of_class(const gz_component *component, const char *name);
bool gz_is_called(const gz_component *component, const char *name);
/* An error, with a suggestion, unless a key may name this attribute. */
graze_status gz_require_attribute(const gz_component *component, const char *name);
graze_status gz_override_nodes(gz_loader *loader);
/* For a component that is read while the scene is expanded. The overrides are applied again later.
 */
graze_status gz_override_early(gz_loader *loader, gz_component *component);
graze_status gz_override_components(gz_loader *loader);

/* Reads the nodes' attributes, and leaves only the components that take part, each with a builder.
 */
graze_status gz_settle_graph(gz_loader *loader);
/* Adds the stages that the scene leaves out. */
/* Whether it has a MechanicalObject, and no RigidBody. */
bool gz_is_deformable_subtree(const gz_node *top);
graze_status gz_imply_stages(gz_loader *loader);
/* Under the default response, gives each new ODE solver a correction for its contacts. */
graze_status gz_imply_corrections(gz_loader *loader);
graze_status gz_imply_rigid_solver(gz_loader *loader, gz_place place);

/* Adds a setting in place of any for the same attribute. */
graze_status gz_replace_setting(gz_graph *graph, gz_component *component, gz_setting setting);
