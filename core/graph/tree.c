/* Walking the graph, and naming its parts. */
#include "graph/graph.h"

#include "base/file.h"
#include "base/words.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_SHOWN_PATH = 400
};

gz_node *gz_next_node(const gz_node *node, const gz_node *top) {
    if (node->first_child) {
        return node->first_child;
    }
    while (node != top && !node->next) {
        node = node->parent;
    }
    return node == top ? NULL : node->next;
}

gz_component *gz_next_component(const gz_graph *graph, const gz_component *component) {
    if (component && component->next) {
        return component->next;
    }
    const gz_node *node = component ? gz_next_node(component->node, graph->root) : graph->root;
    while (node && !node->components) {
        node = gz_next_node(node, graph->root);
    }
    return node ? node->components : NULL;
}

static const char *repeat_suffix(const gz_node *node, char text[16]) {
    snprintf(text, 16, "[%u]", node->repeat);
    return node->repeat > 1 ? text : "";
}

const char *gz_node_path(gz_node *node) {
    if (!node->parent) {
        return "/";
    }
    if (!node->path) {
        char suffix[16];
        const char *above = node->parent->parent ? gz_node_path(node->parent) : "";
        node->path = above ? gz_arena_format(node->graph->arena, "%s/%s%s", above, node->name,
                                             repeat_suffix(node, suffix))
                           : NULL;
    }
    return node->path;
}

/* The length of the node's own part of a path if `path` starts with it, else 0. */
static size_t match_part(const gz_node *node, const char *path, size_t length) {
    char text[16];
    const size_t name = strlen(node->name);
    if (name > length || memcmp(path, node->name, name) != 0) {
        return 0;
    }
    const char *suffix = repeat_suffix(node, text);
    const size_t whole = name + strlen(suffix);
    const bool same = whole <= length && memcmp(path + name, suffix, whole - name) == 0;
    return same && (whole == length || path[whole] == '/') ? whole : 0;
}

gz_node *gz_node_at(gz_node *root, const char *path, size_t length) {
    for (; length && *path == '/'; length--) {
        path++;
    }
    if (!length) {
        return root;
    }
    for (gz_node *child = root->first_child; child; child = child->next) {
        const size_t part = match_part(child, path, length);
        gz_node *found = part ? gz_node_at(child, path + part, length - part) : NULL;
        if (found) {
            return found;
        }
    }
    return NULL;
}

graze_status gz_require_node(gz_node *root, const char *path, gz_node **found) {
    gz_node *first = root->first_child;
    if ((*found = gz_node_at(root, path, strlen(path)))) {
        return GRAZE_OK;
    }
    gz_suggestion suggestion = {.wanted = path + gz_folder_length(path)};
    gz_node *nearest = NULL;
    for (gz_node *node = first; node; node = gz_next_node(node, root)) {
        const size_t before = nearest ? suggestion.edits : SIZE_MAX;
        gz_suggest(&suggestion, node->name);
        nearest = suggestion.best[0] && suggestion.edits < before ? node : nearest;
    }
    const char *meant = nearest ? gz_node_path(nearest) : NULL;
    return gz_error(&root->graph->runtime->report, ((gz_place){root->place.file, 0}),
                    "there is no node \"%s\"" GZ_HINT "%s%s%s", path,
                    meant ? "did you mean \"" : "a node is named by its path below the root",
                    meant ? meant : "", meant ? "\"?" : "");
}

gz_component *gz_peek(const gz_node *node, gz_role role, gz_scope scope) {
    const gz_node *top = node;
    while (node && !(node->roles >> role & 1)) {
        node = scope == GZ_AT_OR_ABOVE   ? node->parent
               : scope == GZ_AT_OR_BELOW ? gz_next_node(node, top)
                                         : NULL;
    }
    gz_component *component = node ? node->components : NULL;
    while (component && gz_role_of(component) != role) {
        component = component->next;
    }
    return component;
}

const char *gz_role_name(gz_role role) {
    static const char *const names[GZ_ROLES] = {
        [GZ_ROLE_ANY] = "component",
        [GZ_ROLE_OTHER] = "setting",
        [GZ_ROLE_VISUAL] = "visual component",
        [GZ_ROLE_STATE] = "state",
        [GZ_ROLE_MODEL] = "collision model",
        [GZ_ROLE_LOADER] = "loader",
        [GZ_ROLE_TOPOLOGY] = "topology",
        [GZ_ROLE_TOPOLOGICAL_MAPPING] = "topological mapping",
        [GZ_ROLE_SELECTION] = "selection",
        [GZ_ROLE_MASS] = "mass",
        [GZ_ROLE_FORCE] = "force field",
        [GZ_ROLE_MAPPING] = "mapping",
        [GZ_ROLE_PROJECTION] = "projective constraint",
        [GZ_ROLE_CONSTRAINT] = "Lagrangian constraint",
        [GZ_ROLE_ODE_SOLVER] = "ODE solver",
        [GZ_ROLE_LINEAR_SOLVER] = "linear solver",
        [GZ_ROLE_CONSTRAINT_SOLVER] = "constraint solver",
        [GZ_ROLE_CORRECTION] = "constraint correction",
        [GZ_ROLE_GROUP_MANAGER] = "group manager",
        [GZ_ROLE_RIGID_SOLVER] = "rigid solver",
        [GZ_ROLE_LOOP] = "animation loop",
        [GZ_ROLE_PIPELINE] = "collision pipeline",
        [GZ_ROLE_BROAD_PHASE] = "broad phase",
        [GZ_ROLE_NARROW_PHASE] = "narrow phase",
        [GZ_ROLE_INTERSECTION] = "intersection method",
        [GZ_ROLE_RESPONSE] = "response",
    };
    return names[role];
}

void gz_say_of(const gz_component *component, graze_severity severity, const char *format, ...) {
    char subject[LONGEST_SHOWN_PATH + 100];
    const char *path = gz_node_path(component->node);
    snprintf(subject, sizeof subject, "%s%.80s in %.*s", component->implied ? "the implied " : "",
             component->tag, LONGEST_SHOWN_PATH, path ? path : component->node->name);
    va_list arguments;
    va_start(arguments, format);
    gz_vreport(&component->node->graph->runtime->report, severity, component->place, subject,
               format, arguments);
    va_end(arguments);
}
