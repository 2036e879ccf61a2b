#include "scene/expand/assembly.h"

#include "graph/engine.h"
#include "scene/language.h"

#include <string.h>

static graze_status is_taken(const gz_node *node, uint32_t repeat, bool *taken) {
    gz_graph *graph = node->graph;
    const char *key =
        repeat > 1 ? gz_arena_format(&graph->loading, "%s[%u]", node->name, repeat) : node->name;
    GZ_NEED(key);
    *taken = gz_name_map_get(&graph->children, node->parent, key, strlen(key));
    return GRAZE_OK;
}

/* Raises `repeat` to a number that no living sibling of its name has, just after one that is taken.
 * The search doubles its stride and then bisects, as there may be very many. */
static graze_status find_free_repeat(gz_node *node) {
    uint32_t low = node->repeat;
    bool taken;
    GZ_TRY(is_taken(node, node->repeat, &taken));
    for (uint32_t stride = 1; taken; stride *= 2) {
        low = node->repeat;
        GZ_TRY(is_taken(node, node->repeat += stride, &taken));
    }
    while (node->repeat - low > 1) {
        const uint32_t middle = low + (node->repeat - low) / 2;
        GZ_TRY(is_taken(node, middle, &taken));
        *(taken ? &low : &node->repeat) = middle;
    }
    return GRAZE_OK;
}

/* Its older siblings come and go, so the journal keeps the number that it gets. */
static graze_status number_top_node(gz_loader *loader, gz_node *node) {
    gz_edit *edit = node->edit;
    if (loader->top_nodes++ < edit->repeats.count) {
        node->repeat = edit->repeats.items[loader->top_nodes - 1];
        return GRAZE_OK;
    }
    if (loader->keeps_name && node->repeat == 1) {
        node->repeat += (uint32_t)(edit->copy % INT32_MAX); /* As in a Repeat. */
    }
    GZ_TRY(find_free_repeat(node));
    GZ_NEED(gz_array_push(&edit->repeats, node->repeat));
    return GRAZE_OK;
}

graze_status gz_add_node(gz_loader *loader, gz_open_node *parent, const char *name, gz_place place,
                         gz_open_node *added) {
    gz_graph *graph = loader->graph;
    gz_edit *edit = graph->edit;
    /* Asked for as bytes, or the arena would pad it to a cache line. */
    gz_node *node = gz_arena_alloc(graph->arena, sizeof *node, 1);
    gz_node *above = parent ? parent->node : NULL;
    name = name && *name ? gz_arena_text(graph->arena, name, strlen(name)) : "Node";
    GZ_NEED(node && name);
    *node = (gz_node){.graph = graph,
                      .edit = edit,
                      .parent = above,
                      .previous = node,
                      .name = name,
                      .place = place,
                      .repeat = 1,
                      .order = above ? above->order : 0,
                      .serial = edit->parts++,
                      .active = true};
    *added = (gz_open_node){.node = node};
    edit->living++;
    edit->first_node = edit->first_node ? edit->first_node : node;
    if (!above) {
        graph->engine->root = graph->root = node;
        return GRAZE_OK;
    }
    if (above->first_child) {
        node->previous = above->first_child->previous;
        above->first_child->previous = node->previous->next = node;
    } else {
        above->first_child = node;
    }

    const size_t length = strlen(name);
    const gz_node *first = gz_name_map_get(&graph->children, above, name, length);
    const gz_node *latest =
        first || edit->parent ? gz_name_map_get(&loader->namesakes, above, name, length) : NULL;
    node->repeat = latest ? latest->repeat + 1 : first ? 2 : 1;
    if (above == edit->parent) {
        node->repeat = latest ? node->repeat : 1;
        GZ_TRY(number_top_node(loader, node));
    }
    GZ_NEED(node->repeat == 1 || gz_name_map_put(&loader->namesakes, above, name, length, node));
    return node->repeat == 1 || graph->indexed ? gz_index_node(node) : GRAZE_OK;
}

gz_open_node gz_reopen_node(gz_node *node) {
    gz_open_node open = {node, node->components};
    while (open.last_component && open.last_component->next) {
        open.last_component = open.last_component->next;
    }
    return open;
}

graze_status gz_add_node_settings(gz_loader *loader, gz_node *node, gz_place place,
                                  gz_setting *settings, uint32_t count) {
    static const gz_builder builder = {.role = GZ_ROLE_OTHER};
    if (count == 0 || (count == 1 && strcmp(settings->name, "name") == 0)) {
        return GRAZE_OK;
    }
    GZ_NEED(gz_array_push(&loader->node_settings, (gz_component){.node = node,
                                                                 .class = &gz_language[GZ_TAG_NODE],
                                                                 .builder = &builder,
                                                                 .tag = "Node",
                                                                 .place = place,
                                                                 .settings = settings,
                                                                 .setting_count = count}));
    return GRAZE_OK;
}

graze_status gz_add_component(gz_loader *loader, gz_open_node *parent, gz_component draft) {
    gz_graph *graph = loader->graph;
    gz_component *component = gz_arena_copy(graph->arena, &draft, 1, sizeof draft);
    GZ_NEED(component);
    gz_edit *edit = component->edit = graph->edit;
    component->node = parent->node;
    component->serial = edit->parts++;
    edit->living++;
    if (parent->node == edit->parent && !edit->first_component) {
        edit->first_component = component;
    }
    *(parent->last_component ? &parent->last_component->next : &parent->node->components) =
        component;
    parent->last_component = component;
    const char *name = gz_written(component, "name");
    const size_t length = name ? strlen(name) : 0;
    if (length) {
        GZ_NEED(component->name = gz_arena_text(graph->arena, name, length));
        GZ_NEED(
            gz_name_map_get(&graph->components, parent->node, name, length) ||
            gz_name_map_put(&graph->components, parent->node, component->name, length, component));
    }
    return GRAZE_OK;
}

graze_status gz_replace_setting(gz_graph *graph, gz_component *component, gz_setting setting) {
    /* A fresh array, since the components of a Repeat share their element's. */
    gz_setting *settings = GZ_NEW(&graph->loading, gz_setting, component->setting_count + 1);
    GZ_NEED(settings);
    const graze_component *about = component->class ? &component->class->about : NULL;
    const graze_attribute *row = about ? gz_find_attribute(about, setting.name) : NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < component->setting_count; i++) {
        const gz_setting *old = &component->settings[i];
        if (row ? gz_find_attribute(about, old->name) != row
                : strcmp(old->name, setting.name) != 0) {
            settings[count++] = *old;
        }
    }
    settings[count] = setting;
    component->settings = settings;
    component->setting_count = count + 1;
    return GRAZE_OK;
}
