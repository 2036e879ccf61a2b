/* The walk over the elements, shared by expand.c (nodes, Param, Repeat), expand_include.c and
 * expand_component.c. It runs twice: first only counting, so that a scene past the limits is
 * refused before it takes any memory. */
#pragma once

#include "scene/expand/assembly.h"

/* An include under way. */
typedef struct gz_inclusion gz_inclusion;
struct gz_inclusion {
    const gz_inclusion *outer;
    const gz_element *root;
    const gz_setting *settings; /* To replace on the included components. */
    bool *used;
    uint32_t setting_count;
    uint32_t depth;
};

typedef struct gz_expansion {
    gz_loader *loader;
    bool counting;
    bool past_limit;
    uint64_t components, others; /* Counted so far; the others are nodes, includes and repeats. */
    uint64_t computed_counts;    /* How often a Repeat's count or an href has been an expression. */
    uint32_t depth;
    const gz_inclusion *inclusion;
    bool in_spawn; /* Counting the content of one. */
    bool merging;  /* Into nodes and components of the same name. */
} gz_expansion;

/* A Spawn's element, with what was in scope there. It lasts as long as the Spawn. */
typedef struct gz_spawn_content {
    const gz_element *element;
    const gz_inclusion *inclusion;
    const gz_param *params; /* The outermost first. */
    size_t param_count;
} gz_spawn_content;

graze_status gz_keep_spawn_content(gz_expansion *walk, const gz_element *element, void **content);
graze_status gz_enter_spawn_scope(gz_loader *loader, const gz_spawn_content *content);
/* The children of a Repeat or Spawn, with its index at `round`. */
graze_status gz_expand_round(gz_expansion *walk, const gz_element *element, uint64_t round,
                             gz_open_node *parent);

/* `parent` is unused while counting. Errors are reported, and the walk goes on. */
graze_status gz_expand_children(gz_expansion *walk, const gz_element *element,
                                gz_open_node *parent);
/* `name`, if not null, replaces the element's own. */
graze_status gz_expand_element(gz_expansion *walk, gz_element *element, const char *name,
                               gz_open_node *parent);
graze_status gz_expand_component(gz_expansion *walk, gz_element *element, const char *name,
                                 gz_open_node *parent);
/* With `element->included` set, includes that root; else the file in "href". */
graze_status gz_expand_include(gz_expansion *walk, gz_element *element, gz_open_node *parent);

/* The setting's value with its expressions worked out. It lasts until the next call. */
graze_status gz_expand_value(gz_expansion *walk, const gz_element *element, gz_setting setting,
                             const char **value);
/* All of the element's settings likewise, to keep. They may be the element's own array. */
graze_status gz_expand_settings(gz_expansion *walk, const gz_element *element,
                                gz_setting **settings);
/* Keeps those of a Node, unless it has only a name. Later ones for the same node override them. */
graze_status gz_expand_node_settings(gz_expansion *walk, const gz_element *element, gz_node *node);
/* Applies the attributes of the includes under way to a component. */
graze_status gz_apply_inclusions(gz_expansion *walk, gz_component *draft);
