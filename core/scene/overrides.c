/* The caller's overrides: a Param's name, "Class.attribute" or "/node/component.attribute". */
#include "scene/expand/assembly.h"
#include "scene/language.h"
#include "scene/load.h"

#include <string.h>

const char *gz_param_override(gz_loader *loader, const char *name) {
    const char *value = NULL;
    for (size_t i = 0; i < loader->override_count; i++) {
        if (strcmp(loader->context->overrides.items[i].key, name) == 0) {
            value = loader->context->overrides.items[i].value;
            loader->override_used[i] = true;
        }
    }
    return value;
}

/* A key cut at its last dot. */
typedef struct address {
    gz_word target;
    gz_setting setting;
} address;

static bool address_of(const gz_override *override, address *found) {
    const char *dot = strrchr(override->key, '.');
    if (dot) {
        *found =
            (address){{override->key, (size_t)(dot - override->key)}, {dot + 1, override->value}};
    }
    return dot;
}

gz_node *gz_node_of_key(gz_graph *graph, gz_word target, const char *attribute) {
    if (!gz_find_attribute(&gz_language[GZ_TAG_NODE].about, attribute)) {
        return NULL;
    }
    return gz_word_is(target, "Node") ? graph->root
           : *target.text == '/'      ? gz_node_at(graph->root, target.text, target.length)
                                      : NULL;
}

graze_status gz_override_nodes(gz_loader *loader) {
    gz_graph *graph = loader->graph;
    for (size_t i = 0; i < loader->override_count; i++) {
        address to;
        gz_node *node = address_of(&loader->context->overrides.items[i], &to)
                            ? gz_node_of_key(graph, to.target, to.setting.name)
                            : NULL;
        if (node && node->edit == graph->edit) {
            gz_setting *setting = gz_arena_copy(&graph->loading, &to.setting, 1, sizeof *setting);
            GZ_NEED(setting);
            GZ_TRY(gz_add_node_settings(loader, node, node->place, setting, 1));
            loader->override_used[i] = true;
        }
    }
    return GRAZE_OK;
}

bool gz_is_of_class(const gz_component *component, const char *name) {
    const graze_component *about = &component->class->about;
    return strcmp(about->name, name) == 0 || gz_word_index(about->aliases, name) >= 0;
}

bool gz_is_called(const gz_component *component, const char *name) {
    return (component->name && strcmp(component->name, name) == 0) ||
           gz_is_of_class(component, name);
}

graze_status gz_require_attribute(const gz_component *component, const char *name) {
    const graze_component *about = &component->class->about;
    if (gz_find_attribute(about, name) || gz_word_index("template src", name) >= 0) {
        return GRAZE_OK;
    }
    gz_suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < about->attribute_count; i++) {
        gz_suggest(&suggestion, about->attributes[i].name);
    }
    char hint[GZ_HINT_SIZE];
    return gz_refuse(component, "there is no attribute \"%s\" to set" GZ_HINT "%s", name,
                     gz_suggestion_hint(&suggestion, hint));
}

static graze_status set_attribute(gz_loader *loader, size_t index, gz_component *component,
                                  gz_setting setting) {
    loader->override_used[index] = true;
    GZ_TRY(gz_require_attribute(component, setting.name));
    return gz_replace_setting(loader->graph, component, setting);
}

static graze_status apply(gz_loader *loader, size_t index, address to) {
    gz_graph *graph = loader->graph;
    char *target = gz_arena_text(&graph->loading, to.target.text, to.target.length);
    GZ_NEED(target);
    if (*target != '/') {
        for (gz_component *at = NULL; (at = gz_next_added(graph, at));) {
            if (gz_is_of_class(at, target)) {
                GZ_TRY(set_attribute(loader, index, at, to.setting));
            }
        }
        return GRAZE_OK;
    }
    const char *name = strrchr(target, '/') + 1;
    const gz_node *node = gz_node_at(graph->root, target, (size_t)(name - target));
    for (gz_component *at = node ? node->components : NULL; at; at = at->next) {
        if (at->edit == graph->edit && gz_is_called(at, name)) {
            return set_attribute(loader, index, at, to.setting);
        }
    }
    return GRAZE_OK;
}

graze_status gz_override_early(gz_loader *loader, gz_component *component) {
    gz_graph *graph = loader->graph;
    for (size_t i = 0; i < loader->override_count; i++) {
        address to;
        if (!address_of(&loader->context->overrides.items[i], &to)) {
            continue;
        }
        const char *target = gz_arena_text(&graph->loading, to.target.text, to.target.length);
        GZ_NEED(target);
        const char *name = *target == '/' ? strrchr(target, '/') + 1 : NULL;
        if (name ? gz_node_at(graph->root, target, (size_t)(name - target)) == component->node &&
                       gz_is_called(component, name)
                 : gz_is_of_class(component, target)) {
            GZ_TRY(gz_replace_setting(graph, component, to.setting));
        }
    }
    return GRAZE_OK;
}

graze_status gz_override_components(gz_loader *loader) {
    for (size_t i = 0; i < loader->override_count; i++) {
        const gz_override *override = &loader->context->overrides.items[i];
        address to;
        if (!loader->override_used[i] && address_of(override, &to)) {
            GZ_NEED(apply(loader, i, to) != GRAZE_OUT_OF_MEMORY);
        }
        loader->graph->overrides_used[i] |= loader->override_used[i];
    }
    return GRAZE_OK;
}

void gz_refuse_unused_overrides(gz_graph *graph) {
    const graze_context *context = graph->runtime->context;
    for (size_t i = 0; i < context->overrides.count; i++) {
        if (!graph->overrides_used[i]) {
            gz_say(&graph->runtime->report, GRAZE_ERROR, (gz_place){graph->scene_path, 0},
                   "there is nothing to set by the key \"%s\"" GZ_HINT
                   "a key is a Param's name, Class.attribute or /node/component.attribute",
                   context->overrides.items[i].key);
        }
    }
}
