/* Adding nodes and components to the graph, in the order of the text. */
#pragma once

#include "scene/loader.h"

/* A node that is being filled. */
typedef struct gz_open_node {
    gz_node *node;
    gz_component *last_component;
} gz_open_node;

/* With a null `parent`, the root. */
graze_status gz_add_node(gz_loader *loader, gz_open_node *parent, const char *name, gz_place place,
                         gz_open_node *added);
gz_open_node gz_reopen_node(gz_node *node);
/* Keeps the settings, which later ones for the same node override. */
graze_status gz_add_node_settings(gz_loader *loader, gz_node *node, gz_place place,
                                  gz_setting *settings, uint32_t count);
/* `draft` gives the tag, class, place and settings. */
graze_status gz_add_component(gz_loader *loader, gz_open_node *parent, gz_component draft);
