/* Expanding a component's tag, or a shorthand for several. */
#include "graph/data_path.h"
#include "scene/expand/expansion.h"
#include "scene/language.h"
#include "scene/urdf/urdf.h"

#include <string.h>

/* SOFA reads an unknown tag X as an include of Objects/X.xml. */
static graze_status look_up(gz_loader *loader, gz_element *element) {
    element->looked_up = true;
    GZ_TRY(gz_find_class(loader->context->registry, loader->report, element->tag, &element->class));
    if (element->class) {
        return strcmp(element->tag, gz_plugin_request_tag) == 0
                   ? gz_require_plugins(loader, element)
                   : GRAZE_OK;
    }
    const char *file = gz_arena_format(&loader->graph->loading, "Objects/%s.xml", element->tag);
    GZ_NEED(file);
    GZ_TRY(gz_find_data_file(loader->graph, element->place.file, file, &file));
    return file ? gz_load_document(loader, element->place, file, &element->included) : GRAZE_OK;
}

static bool takes(const gz_component *part, const char *attribute) {
    return part->class && gz_find_attribute(&part->class->about, attribute);
}

static graze_status add_shorthand(gz_loader *loader, const gz_shorthand *shorthand,
                                  const gz_component *written, gz_open_node *parent) {
    gz_component parts[GZ_SHORTHAND_PARTS];
    size_t count = 0;
    for (; count < GZ_SHORTHAND_PARTS && shorthand->parts[count].tag; count++) {
        const gz_shorthand_part *part = &shorthand->parts[count];
        parts[count] = (gz_component){.tag = part->tag, .place = written->place};
        GZ_TRY(gz_find_class(loader->context->registry, loader->report, part->tag,
                             &parts[count].class));
        for (size_t i = 0; i < GZ_SHORTHAND_SETTINGS && part->settings[i].name; i++) {
            GZ_TRY(gz_replace_setting(loader->graph, &parts[count], part->settings[i]));
        }
    }
    for (uint32_t i = 0; count && i < written->setting_count; i++) {
        const gz_setting setting = written->settings[i];
        size_t taker = 0;
        while (taker < count && !takes(&parts[taker], setting.name)) {
            taker++;
        }
        GZ_TRY(gz_replace_setting(loader->graph, &parts[taker % count], setting));
    }
    for (size_t i = 0; i < count; i++) {
        GZ_TRY(gz_add_component(loader, parent, parts[i]));
    }
    return GRAZE_OK;
}

static graze_status merge(gz_graph *graph, gz_component *into, const gz_component *draft) {
    for (uint32_t i = 0; i < draft->setting_count; i++) {
        GZ_TRY(gz_replace_setting(graph, into, draft->settings[i]));
    }
    return GRAZE_OK;
}

static graze_status add(gz_expansion *walk, const gz_component *draft, gz_open_node *parent) {
    gz_loader *loader = walk->loader;
    const gz_shorthand *shorthand = draft->class ? NULL : gz_find_shorthand(draft->tag);
    if (shorthand) {
        return add_shorthand(loader, shorthand, draft, parent);
    }
    const char *name = walk->merging ? gz_written(draft, "name") : NULL;
    gz_component *namesake =
        name ? gz_name_map_get(&loader->graph->components, parent->node, name, strlen(name)) : NULL;
    return namesake && namesake->class == draft->class ? merge(loader->graph, namesake, draft)
                                                       : gz_add_component(loader, parent, *draft);
}

/* The content of a Spawn counts once. The stages that are implied depend on its states. */
static graze_status count_component(gz_expansion *walk, const gz_element *element, gz_role role) {
    if (role == GZ_ROLE_STATE && walk->in_spawn) {
        const char *name = element->class->about.name;
        GZ_NEED(
            gz_name_map_put(&walk->loader->state_classes, NULL, name, strlen(name), (void *)name));
    }
    if (role != GZ_ROLE_SPAWN) {
        return GRAZE_OK;
    }
    const bool was_in_spawn = walk->in_spawn;
    walk->in_spawn = true;
    const graze_status status = gz_expand_round(walk, element, 0, NULL);
    walk->in_spawn = was_in_spawn;
    return status;
}

graze_status gz_expand_component(gz_expansion *walk, gz_element *element, const char *name,
                                 gz_open_node *parent) {
    gz_loader *loader = walk->loader;
    if (!element->looked_up) {
        GZ_TRY(look_up(loader, element));
    }
    if (element->included) {
        const graze_status status = gz_expand_include(walk, element, parent);
        if (loader->graph->edit->spawn) { /* It outlives the documents that one copy reads. */
            element->looked_up = false;
            element->included = NULL;
        }
        return status;
    }
    if (walk->counting && !walk->in_spawn && !element->first_child) {
        return GRAZE_OK;
    }
    const gz_builder *builder = element->class ? gz_class_builder(element->class) : NULL;
    if (walk->counting) {
        return builder ? count_component(walk, element, builder->role) : GRAZE_OK;
    }
    const bool spawns = builder && builder->role == GZ_ROLE_SPAWN;
    const bool visual = builder && builder->role == GZ_ROLE_VISUAL;
    if (element->first_child && builder && !visual && !spawns) {
        gz_say(loader->report, GRAZE_ERROR, element->first_child->place,
               "<%s> is inside <%s>, which holds no elements" GZ_HINT "end <%s ...> with />",
               element->first_child->tag, element->tag, element->tag);
    }
    gz_component draft = {.class = element->class,
                          .tag = element->tag,
                          .place = element->place,
                          .settings = element->settings,
                          .setting_count = element->setting_count};
    const graze_status status =
        visual ? GRAZE_OK : gz_expand_settings(walk, element, &draft.settings);
    GZ_NEED(status != GRAZE_OUT_OF_MEMORY);
    /* It keeps its place after a bad expression, so that its users add no errors of their own. */
    draft.progress = status == GRAZE_OK ? GZ_UNBUILT : GZ_UNREADABLE;
    GZ_TRY(gz_apply_inclusions(walk, &draft));
    GZ_TRY(spawns ? gz_keep_spawn_content(walk, element, &draft.product) : GRAZE_OK);
    if (name) {
        GZ_TRY(gz_replace_setting(loader->graph, &draft, (gz_setting){"name", name}));
    }
    if (builder && builder->role == GZ_ROLE_ROBOT && status == GRAZE_OK) {
        GZ_TRY(gz_add_component(loader, parent, draft));
        return gz_add_robot(loader, parent->last_component, parent);
    }
    return add(walk, &draft, parent);
}
