#include "graph/link.h"

#include "base/number.h"
#include "base/words.h"

#include <string.h>

/* Where a path has led: a node, a component, or both where a name fits one of each. */
typedef struct spot {
    gz_node *node;
    gz_component *component;
} spot;

/* SOFA calls an unnamed component by its class and a counter. */
static gz_component *unnamed_component(const gz_node *node, gz_word name) {
    size_t stem = name.length;
    while (stem && gz_is_digit(name.text[stem - 1])) {
        stem--;
    }
    int64_t wanted = 1;
    if (stem < name.length && !gz_scan_integer(name.text + stem, &wanted)) {
        return NULL;
    }
    for (gz_component *component = node->components; component; component = component->next) {
        if (!component->name &&
            gz_word_is((gz_word){name.text, stem}, component->class->about.name) && --wanted <= 0) {
            return component;
        }
    }
    return NULL;
}

static spot look_in(const gz_node *node, gz_word name) {
    const gz_graph *graph = node->graph;
    spot found = {gz_name_map_get(&graph->children, node, name.text, name.length),
                  gz_name_map_get(&graph->components, node, name.text, name.length)};
    for (gz_component *at = node->edit == graph->last_edit ? NULL : node->components;
         at && !found.component; at = at->next) {
        found.component = at->name && gz_word_is(name, at->name) ? at : NULL;
    }
    if (!found.node && !found.component) {
        found.component = unnamed_component(node, name);
    }
    return found;
}

static gz_component *later(gz_component *from, int64_t places) {
    for (; from && places > 0; places--) {
        from = from->next;
    }
    return from;
}

/* -1 if `to` does not follow `from` in a node. */
static int64_t places_between(const gz_component *from, const gz_component *to) {
    int64_t places = 0;
    for (; from && from != to; from = from->next) {
        places++;
    }
    return from ? places : -1;
}

/* "[-1]" is the component before `from`. The list leads only forwards, so the count starts at a
 * bookmark that trails the last such link: else a node of many would take quadratic time. */
static gz_component *neighbour(const gz_component *from, const char *text) {
    const int64_t trail = 16;
    int64_t offset;
    const char *end = gz_scan_integer(text + 1, &offset);
    if (!end || *end != ']' || offset > INT32_MAX) {
        return NULL;
    }
    gz_graph *graph = from->node->graph;
    gz_component *start = graph->bookmark;
    int64_t places = start && start->node == from->node ? places_between(start, from) : -1;
    if (places < 0 || places + offset < 0) {
        start = from->node->components;
        places = places_between(start, from);
    }
    graph->bookmark = later(start, places - trail);
    return places + offset < 0 ? NULL : later(start, places + offset);
}

static spot walk(const gz_component *from, const char *path, const char *end) {
    if (*path == '[') {
        return (spot){.component = neighbour(from, path)};
    }
    spot at = {.node = *path == '/' ? from->node->graph->root : from->node};
    for (bool bare = *path != '/'; path < end && (at.node || at.component); bare = false) {
        const char *slash = memchr(path, '/', (size_t)(end - path));
        const gz_word name = {path, (size_t)((slash ? slash : end) - path)};
        path = slash ? slash + 1 : end;
        if (gz_word_is(name, "..")) {
            at = (spot){.node = at.node ? at.node->parent : at.component->node};
        } else if (name.length && !gz_word_is(name, ".")) {
            const gz_node *node = at.node;
            at = (spot){0};
            for (; node && !at.node && !at.component; node = bare ? node->parent : NULL) {
                at = look_in(node, name);
            }
        }
    }
    return at;
}

static bool has_role(const gz_component *component, gz_role role) {
    return component && (role == GZ_ROLE_ANY || gz_role_of(component) == role);
}

/* A path to a node stands for its component of that role, or for the state or topology it uses. */
static gz_component *component_at(spot at, gz_role role) {
    if (has_role(at.component, role) || !at.node) {
        return at.component;
    }
    const bool inherited = role == GZ_ROLE_ANY || role == GZ_ROLE_STATE || role == GZ_ROLE_TOPOLOGY;
    return gz_peek(at.node, role == GZ_ROLE_ANY ? GZ_ROLE_STATE : role,
                   inherited ? GZ_AT_OR_ABOVE : GZ_IN_NODE);
}

static const char *path_of(const char *link, const char **end) {
    const char *path = gz_skip_space(link);
    path += *path == '@';
    for (*end = path + strlen(path); *end > path && gz_is_space((*end)[-1]);) {
        --*end;
    }
    return path;
}

gz_component *gz_link_target(const gz_component *from, const char *link, gz_role role) {
    const char *end, *path = path_of(link, &end);
    return component_at(walk(from, path, end), role);
}

static graze_status refuse_link(const gz_component *from, const char *link, gz_role role) {
    const char *slash = strrchr(link, '/');
    char wanted[96] = "", hint[GZ_HINT_SIZE];
    const char *name = slash ? slash + 1 : link + (*link == '@');
    const size_t length = strcspn(name, ".");
    strncat(wanted, name, length < sizeof wanted ? length : sizeof wanted - 1);
    gz_suggestion suggestion = {.wanted = wanted};
    for (const gz_node *node = from->node; node; node = node->parent) {
        for (const gz_component *other = node->components; other; other = other->next) {
            if (other->name && strcmp(other->name, wanted) != 0) {
                gz_suggest(&suggestion, other->name);
            }
        }
    }
    return gz_refuse(from, "the link \"%s\" leads to no %s" GZ_HINT "%s", link, gz_role_name(role),
                     gz_suggestion_hint(&suggestion, hint));
}

graze_status gz_follow_link(const gz_component *from, const char *link, gz_role role,
                            gz_component **target) {
    gz_component *found = gz_link_target(from, link, role);
    *target = has_role(found, role) ? found : NULL;
    if (found && found->progress == GZ_UNREADABLE) {
        *target = NULL;
        return GRAZE_BAD_INPUT;
    }
    if (found && !*target) {
        return gz_refuse(from, "the link \"%s\" leads to a %s, but needs a %s", link, found->tag,
                         gz_role_name(role));
    }
    return found ? gz_note_link(from, found) : refuse_link(from, link, role);
}

graze_status gz_follow_attribute_link(const gz_component *from, const char *link,
                                      gz_component **target, const char **attribute) {
    const char *end, *path = path_of(link, &end), *dot = memrchr(path, '.', (size_t)(end - path));
    *attribute = NULL;
    if (dot && dot + 1 < end && !strchr(dot, '/')) {
        *attribute = gz_arena_text(&from->node->graph->loading, dot + 1, (size_t)(end - dot - 1));
        GZ_NEED(*attribute);
        end = dot;
    }
    *target = component_at(walk(from, path, end), GZ_ROLE_ANY);
    return *target ? GRAZE_OK : refuse_link(from, link, GZ_ROLE_ANY);
}
