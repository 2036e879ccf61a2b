/* Expanding nodes, Params and Repeats. */
#include "base/number.h"
#include "scene/expand/expansion.h"
#include "scene/language.h"
#include "scene/xml/repair.h"

#include <math.h>
#include <string.h>

enum {
    MOST_COMPONENTS = 20000000,
    MOST_OTHERS = 3 * MOST_COMPONENTS
};

graze_status gz_expand_value(gz_expansion *walk, const gz_element *element, gz_setting setting,
                             const char **value) {
    gz_loader *loader = walk->loader;
    *value = setting.value;
    if (!strchr(setting.value, '{')) {
        return GRAZE_OK;
    }
    char problem[GZ_PROBLEM_SIZE];
    const graze_status status =
        gz_substitute(&loader->params, setting.value, &loader->substituted, problem);
    *value = loader->substituted.items;
    return status == GRAZE_BAD_INPUT ? gz_error(loader->report, element->place, "%s: \"%s\": %s",
                                                element->tag, setting.name, problem)
                                     : status;
}

graze_status gz_expand_settings(gz_expansion *walk, const gz_element *element,
                                gz_setting **settings) {
    gz_arena *arena = &walk->loader->graph->loading;
    *settings = element->settings;
    for (uint32_t i = 0; i < element->setting_count; i++) {
        const char *value;
        GZ_TRY(gz_expand_value(walk, element, element->settings[i], &value));
        if (value == element->settings[i].value) {
            continue;
        }
        if (*settings == element->settings) {
            GZ_NEED(*settings = gz_arena_copy(arena, *settings, element->setting_count,
                                              sizeof(gz_setting)));
        }
        GZ_NEED((*settings)[i].value = gz_arena_text(arena, value, strlen(value)));
    }
    return GRAZE_OK;
}

graze_status gz_expand_node_settings(gz_expansion *walk, const gz_element *element, gz_node *node) {
    if (element->setting_count == 1 && gz_element_value(element, "name")) {
        return GRAZE_OK;
    }
    gz_setting *settings;
    GZ_TRY(gz_expand_settings(walk, element, &settings));
    return gz_add_node_settings(walk->loader, node, element->place, settings,
                                element->setting_count);
}

static graze_status check_limit(gz_expansion *walk, const gz_element *element) {
    if (walk->components <= MOST_COMPONENTS && walk->others <= MOST_OTHERS) {
        return GRAZE_OK;
    }
    walk->past_limit = true;
    return gz_error(walk->loader->report, element->place,
                    "%s: the scene is past the limit of 20 million components", element->tag);
}

static graze_status expand_node(gz_expansion *walk, const gz_element *element, const char *name,
                                gz_open_node *parent) {
    gz_loader *loader = walk->loader;
    gz_open_node open = {0};
    if (!walk->counting) {
        const char *own_name = gz_element_value(element, "name");
        if (!name) {
            loader->keeps_name = !own_name || !strchr(own_name, '{');
        }
        if (!name && own_name && parent) {
            GZ_TRY(gz_expand_value(walk, element, (gz_setting){"name", own_name}, &name));
        }
        gz_node *namesake =
            walk->merging && name
                ? gz_name_map_get(&loader->graph->children, parent->node, name, strlen(name))
                : NULL;
        if (namesake && namesake->edit == loader->graph->edit) {
            open = gz_reopen_node(namesake);
        } else {
            GZ_TRY(gz_add_node(loader, parent, name, element->place, &open));
        }
    }
    const gz_param *mark = loader->params.latest;
    graze_status status = gz_expand_children(walk, element, &open);
    /* Last, so that the root's dt can be one of the Params inside it. */
    if (status == GRAZE_OK && !walk->counting) {
        status = gz_expand_node_settings(walk, element, open.node);
    }
    gz_forget_params(&loader->params, mark);
    return status;
}

static graze_status check_attribute_names(gz_report *report, const gz_element *element) {
    const graze_component *about = &gz_language[gz_language_tag(element->tag)].about;
    graze_status status = GRAZE_OK;
    for (uint32_t i = 0; i < element->setting_count; i++) {
        if (!gz_find_attribute(about, element->settings[i].name)) {
            status = gz_error(report, element->place,
                              "%s: unknown attribute \"%s\"" GZ_HINT "it takes \"%s\" and \"%s\"",
                              element->tag, element->settings[i].name, about->attributes[0].name,
                              about->attributes[1].name);
        }
    }
    return status;
}

static graze_status refuse_name(gz_report *report, const gz_element *element, const char *what) {
    return gz_error(report, element->place,
                    "%s: \"%s\" must be letters, digits and _, with no digit first", element->tag,
                    what);
}

static graze_status expand_param(gz_expansion *walk, const gz_element *element) {
    gz_loader *loader = walk->loader;
    const char *name = gz_element_value(element, "name"),
               *text = gz_element_value(element, "value");
    GZ_TRY(check_attribute_names(loader->report, element));
    if (!name || !gz_is_identifier(name)) {
        return refuse_name(loader->report, element, "name");
    }
    const char *given = gz_param_override(loader, name);
    if ((!given && !text) || element->first_child) {
        return gz_error(loader->report, element->place,
                        "Param: \"%s\" needs a \"value\", and holds no elements", name);
    }
    GZ_TRY(gz_expand_value(walk, element, (gz_setting){name, given ? given : text}, &text));
    char problem[GZ_PROBLEM_SIZE];
    double number;
    /* "1 -2" is two numbers, though it could be read as a difference. */
    const char *rest = text;
    bool list = true;
    for (gz_word word; list && gz_next_word(&rest, &word);) {
        list = gz_scan_real(word.text, &number) == word.text + word.length;
    }
    const bool numeric = list ? gz_parse_real(text, &number)
                              : gz_evaluate(&loader->params, (gz_word){text, strlen(text)}, &number,
                                            problem) == GRAZE_OK;
    GZ_NEED(numeric || (text = gz_arena_text(&loader->graph->loading, text, strlen(text))));
    const gz_param param = {
        .name = name, .text = numeric ? NULL : text, .number = numeric ? number : 0};
    return gz_declare_param(&loader->params, &loader->graph->loading, param);
}

static graze_status read_count(gz_expansion *walk, const gz_element *element, uint64_t *count) {
    const char *written = gz_element_value(element, "count"), *text;
    double number;
    GZ_TRY(gz_expand_value(walk, element, (gz_setting){"count", written ? written : ""}, &text));
    walk->computed_counts += written && text != written;
    if (!gz_parse_real(text, &number) || number < 0 || number != floor(number)) {
        return gz_error(walk->loader->report, element->place,
                        "Repeat: \"count\" is \"%.40s\", but takes a whole number from 0 up", text);
    }
    *count = number > MOST_OTHERS ? MOST_OTHERS + 1 : (uint64_t)number;
    return GRAZE_OK;
}

graze_status gz_expand_round(gz_expansion *walk, const gz_element *element, uint64_t round,
                             gz_open_node *parent) {
    gz_params *params = &walk->loader->params;
    const gz_param *mark = params->latest;
    const char *name = gz_element_value(element, "index");
    if (name && !gz_is_identifier(name)) {
        return refuse_name(walk->loader->report, element, "index");
    }
    if (name) {
        const gz_param index = {.name = name, .number = (double)round};
        GZ_TRY(gz_declare_param(params, &walk->loader->graph->loading, index));
    }
    const graze_status status = gz_expand_children(walk, element, parent);
    gz_forget_params(params, mark);
    return status;
}

static graze_status expand_repeat(gz_expansion *walk, const gz_element *element,
                                  gz_open_node *parent) {
    const char *index = gz_element_value(element, "index");
    uint64_t count;
    GZ_TRY(check_attribute_names(walk->loader->report, element));
    if (index && !gz_is_identifier(index)) {
        return refuse_name(walk->loader->report, element, "index");
    }
    GZ_TRY(read_count(walk, element, &count));
    walk->others += count;
    GZ_TRY(check_limit(walk, element));
    const gz_expansion before = *walk;
    for (uint64_t round = 0; round < count; round++) {
        GZ_TRY(gz_expand_round(walk, element, round, parent));
        if (walk->counting && walk->computed_counts == before.computed_counts) {
            /* Every round is as large as the first. */
            walk->components += (walk->components - before.components) * (count - 1);
            walk->others += (walk->others - before.others) * (count - 1);
            break;
        }
    }
    return check_limit(walk, element);
}

graze_status gz_expand_element(gz_expansion *walk, gz_element *element, const char *name,
                               gz_open_node *parent) {
    if (walk->depth >= GZ_DEEPEST_NESTING) {
        walk->past_limit = true;
        return gz_error(walk->loader->report, element->place,
                        "elements nest past the limit of %d deep", GZ_DEEPEST_NESTING);
    }
    const int tag = element->class ? GZ_LANGUAGE_TAGS : gz_language_tag(element->tag);
    *(tag == GZ_LANGUAGE_TAGS ? &walk->components : &walk->others) += 1;
    GZ_TRY(check_limit(walk, element));
    walk->depth++;
    const graze_status status = tag == GZ_TAG_NODE     ? expand_node(walk, element, name, parent)
                                : tag == GZ_TAG_PARAM  ? expand_param(walk, element)
                                : tag == GZ_TAG_REPEAT ? expand_repeat(walk, element, parent)
                                : tag == GZ_TAG_INCLUDE
                                    ? gz_expand_include(walk, element, parent)
                                    : gz_expand_component(walk, element, name, parent);
    walk->depth--;
    return status;
}

graze_status gz_expand_children(gz_expansion *walk, const gz_element *element,
                                gz_open_node *parent) {
    for (gz_element *child = element->first_child; child; child = child->next) {
        const graze_status status = gz_expand_element(walk, child, NULL, parent);
        if (status != GRAZE_OK && (status != GRAZE_BAD_INPUT || walk->past_limit)) {
            return status;
        }
    }
    return GRAZE_OK;
}

graze_status gz_expand(gz_loader *loader, gz_element *root, const gz_spawn *spawn) {
    const gz_edit *edit = loader->graph->edit;
    const gz_inclusion scene = {.root = root};
    GZ_TRY(spawn ? gz_enter_spawn_scope(loader, spawn->content) : GRAZE_OK);
    for (int pass = 0; pass < 2; pass++) {
        gz_expansion walk = {.loader = loader,
                             .counting = pass == 0,
                             .inclusion = spawn ? spawn->content->inclusion : &scene};
        gz_open_node parent = edit->parent ? gz_reopen_node(edit->parent) : (gz_open_node){0};
        GZ_TRY(spawn          ? gz_expand_round(&walk, spawn->content->element, edit->copy, &parent)
               : edit->parent ? gz_expand_children(&walk, root, &parent)
                              : gz_expand_element(&walk, root, NULL, NULL));
    }
    return GRAZE_OK;
}
