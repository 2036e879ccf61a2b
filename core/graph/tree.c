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

gz_node *gz_next_added_node(const gz_graph *graph, const gz_node *node) {
    const gz_edit *edit = graph->edit;
    return node == edit->parent || !node
               ? edit->first_node
               : gz_next_node(node, edit->parent ? edit->parent : graph->root);
}

static gz_component *first_component_from(const gz_node *node, const gz_node *top) {
    while (node && !node->components) {
        node = gz_next_node(node, top);
    }
    return node ? node->components : NULL;
}

gz_component *gz_next_component(const gz_graph *graph, const gz_component *component) {
    if (component && component->next) {
        return component->next;
    }
    return first_component_from(
        component ? gz_next_node(component->node, graph->root) : graph->root, graph->root);
}

gz_component *gz_next_added(const gz_graph *graph, const gz_component *component) {
    const gz_edit *edit = graph->edit;
    gz_component *next = component ? component->next : edit->first_component;
    return next
               ? next
               : first_component_from(gz_next_added_node(graph, component ? component->node : NULL),
                                      edit->parent ? edit->parent : graph->root);
}

uint32_t gz_number_nodes(gz_node *root) {
    uint32_t count = 0;
    for (gz_node *node = root; node; node = gz_next_node(node, root)) {
        node->order = count++;
    }
    return count;
}

void gz_note_roles(gz_node *node) {
    node->roles = 0;
    for (const gz_component *at = node->components; at; at = at->next) {
        node->roles |= at->builder ? GZ_ROLE_BIT(gz_role_of(at)) : 0;
    }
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
        node->path = above ? gz_arena_format(&node->edit->paths, "%s/%s%s", above, node->name,
                                             repeat_suffix(node, suffix))
                           : NULL;
    }
    return node->path;
}

const char *gz_path_tail(const gz_node *node) {
    return node->path ? node->path + (node->parent->parent ? strlen(node->parent->path) : 0) + 1
                      : NULL;
}

graze_status gz_index_node(gz_node *node) {
    GZ_NEED(node->repeat == 1 || gz_node_path(node));
    const char *key = node->repeat > 1 ? gz_path_tail(node) : node->name;
    GZ_NEED(gz_name_map_put(&node->graph->children, node->parent, key, strlen(key), node));
    return GRAZE_OK;
}

graze_status gz_index_nodes(gz_graph *graph) {
    for (gz_node *node = graph->root;
         !graph->indexed && (node = gz_next_node(node, graph->root));) {
        GZ_TRY(gz_index_node(node));
    }
    graph->indexed = true;
    return GRAZE_OK;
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
    const char *slash = memchr(path, '/', length);
    size_t part = slash ? (size_t)(slash - path) : length;
    gz_node *child = gz_name_map_get(&root->graph->children, root, path, part);
    gz_node *found = child ? gz_node_at(child, path + part, length - part) : NULL;
    /* The graph may have no index, and a name may hold a slash. */
    for (gz_node *other = root->first_child; other && !found; other = other->next) {
        part = other == child ? 0 : match_part(other, path, length);
        found = part ? gz_node_at(other, path + part, length - part) : NULL;
    }
    return found;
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
        [GZ_ROLE_SPAWN] = "spawner",
        [GZ_ROLE_DESPAWN] = "despawner",
        [GZ_ROLE_REMESHER] = "remesher",
        [GZ_ROLE_EXPORTER] = "exporter",
        [GZ_ROLE_VISUAL] = "visual component",
        [GZ_ROLE_STATE] = "state",
        [GZ_ROLE_MODEL] = "collision model",
        [GZ_ROLE_JOINT] = "joint",
        [GZ_ROLE_CONTROLLER] = "controller",
        [GZ_ROLE_ROBOT] = "robot",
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
        [GZ_ROLE_CLOTH_SOLVER] = "cloth solver",
        [GZ_ROLE_LOOP] = "animation loop",
        [GZ_ROLE_PIPELINE] = "collision pipeline",
        [GZ_ROLE_BROAD_PHASE] = "broad phase",
        [GZ_ROLE_NARROW_PHASE] = "narrow phase",
        [GZ_ROLE_INTERSECTION] = "intersection method",
        [GZ_ROLE_CHAINED_METHOD] = "chained intersection method",
        [GZ_ROLE_RESPONSE] = "response",
    };
    return names[role];
}

static void say_of(const gz_component *component, graze_severity severity, const char *format,
                   va_list arguments) {
    char subject[LONGEST_SHOWN_PATH + 100];
    const char *path = gz_node_path(component->node);
    snprintf(subject, sizeof subject, "%s%.80s in %.*s", component->implied ? "the implied " : "",
             component->tag, LONGEST_SHOWN_PATH, path ? path : component->node->name);
    gz_vreport(&component->node->graph->runtime->report, severity, component->place, subject,
               format, arguments);
}

void gz_say_of(const gz_component *component, graze_severity severity, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_of(component, severity, format, arguments);
    va_end(arguments);
}

void gz_warn_once(const gz_component *component, const char *format, ...) {
    if (gz_is_first_mention(component, format)) {
        va_list arguments;
        va_start(arguments, format);
        say_of(component, GRAZE_WARNING, format, arguments);
        va_end(arguments);
    }
}

bool gz_is_first_mention(const gz_component *component, const char *text) {
    for (const gz_said *said = component->said; said; said = said->next) {
        if (said->text == text) {
            return false;
        }
    }
    gz_said *said = gz_alloc(1, sizeof *said);
    if (said) { /* Otherwise it is only said again. */
        *said = (gz_said){component->said, text};
        ((gz_component *)component)->said = said;
    }
    return true;
}
