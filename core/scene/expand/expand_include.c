/* Expanding an include. */
#include "graph/data_path.h"
#include "scene/expand/expansion.h"
#include "scene/language.h"

#include <string.h>

enum {
    DEEPEST_INCLUDES = 64
};

/* `a` sets "a" on any component, and `n__a` only on one named n. */
static bool addresses(const char *key, const char *component_name, const char *attribute) {
    const size_t length = component_name ? strlen(component_name) : 0;
    const bool named =
        length && strncmp(key, component_name, length) == 0 && gz_starts_with(key + length, "__");
    return strcmp(named ? key + length + 2 : key, attribute) == 0;
}

graze_status gz_apply_inclusions(gz_expansion *walk, gz_component *draft) {
    const char *name = gz_written(draft, "name");
    const gz_setting *shared = draft->settings;
    for (const gz_inclusion *include = walk->inclusion; include; include = include->outer) {
        for (uint32_t k = 0; k < include->setting_count; k++) {
            const gz_setting *given = &include->settings[k];
            for (uint32_t i = 0; i < draft->setting_count; i++) {
                if (strcmp(given->name, "name") == 0 ||
                    !addresses(given->name, name, draft->settings[i].name)) {
                    continue;
                }
                if (draft->settings == shared) {
                    GZ_NEED(draft->settings = gz_arena_copy(&walk->loader->graph->loading, shared,
                                                            draft->setting_count, sizeof *shared));
                }
                draft->settings[i].value = given->value;
                include->used[k] = true;
            }
        }
    }
    return GRAZE_OK;
}

static graze_status find_root(gz_expansion *walk, gz_element *element, gz_element **root) {
    gz_loader *loader = walk->loader;
    if ((*root = element->included)) {
        return GRAZE_OK;
    }
    const char *written = gz_element_value(element, "href"), *href, *path;
    if (!written) {
        return gz_error(loader->report, element->place, "include: \"href\" is missing");
    }
    GZ_TRY(gz_expand_value(walk, element, (gz_setting){"href", written}, &href));
    GZ_TRY(gz_find_data_file(loader->graph, element->place.file, href, &path));
    if (!path) {
        return gz_error(loader->report, element->place,
                        "include: cannot find the file \"%s\"" GZ_DATA_PATH_HINT, href);
    }
    GZ_TRY(gz_load_document(loader, element->place, path, root));
    /* The elements of a Spawn outlive the documents that one copy reads. */
    element->included = href == written && !loader->graph->edit->spawn ? *root : NULL;
    walk->computed_counts += href != written;
    return GRAZE_OK;
}

static graze_status check_depth(gz_expansion *walk, const gz_element *element,
                                const gz_element *root) {
    walk->past_limit = walk->inclusion->depth == DEEPEST_INCLUDES;
    for (const gz_inclusion *outer = walk->inclusion; outer; outer = outer->outer) {
        if (outer->root == root) {
            return gz_error(walk->loader->report, element->place, "\"%s\" includes itself",
                            root->place.file);
        }
    }
    return walk->past_limit ? gz_error(walk->loader->report, element->place,
                                       "includes nest past the limit of %d deep", DEEPEST_INCLUDES)
                            : GRAZE_OK;
}

static graze_status insert_root(gz_expansion *walk, gz_element *root, const char *name,
                                gz_open_node *parent) {
    const char *own_name =
        gz_language_tag(root->tag) == GZ_TAG_NODE ? gz_element_value(root, "name") : NULL;
    /* The include's name for it comes first. */
    const int renamed = name && gz_language_tag(root->tag) == GZ_TAG_NODE
                            ? gz_word_index("_Group_ _Merge_", name)
                            : -1;
    const int kind = renamed >= 0 ? renamed + 1
                     : own_name   ? gz_word_index("Group _Group_ _Merge_", own_name)
                                  : -1;
    if (kind < 0) {
        return gz_expand_element(walk, root, name, parent);
    }
    const bool was_merging = walk->merging;
    walk->merging = kind == 2;
    graze_status status = gz_expand_children(walk, root, parent);
    if (status == GRAZE_OK && walk->merging && !walk->counting) {
        status = gz_expand_node_settings(walk, root, parent->node);
    }
    walk->merging = was_merging;
    return status;
}

graze_status gz_expand_include(gz_expansion *walk, gz_element *element, gz_open_node *parent) {
    gz_element *root;
    GZ_TRY(find_root(walk, element, &root));
    GZ_TRY(check_depth(walk, element, root));
    if (element->first_child) {
        return gz_error(walk->loader->report, element->first_child->place,
                        "an include holds no elements");
    }
    gz_inclusion inclusion = {
        .outer = walk->inclusion, .root = root, .depth = walk->inclusion->depth + 1};
    gz_element expanded = {0};
    if (!walk->counting) {
        GZ_TRY(gz_expand_settings(walk, element, &expanded.settings));
        inclusion.settings = expanded.settings;
        inclusion.setting_count = expanded.setting_count = element->setting_count;
        GZ_NEED(inclusion.used =
                    GZ_NEW(&walk->loader->graph->loading, bool, element->setting_count));
    }
    const char *written_name = gz_element_value(element, "name");
    walk->loader->keeps_name = !written_name || !strchr(written_name, '{');
    walk->inclusion = &inclusion;
    const graze_status status =
        insert_root(walk, root, gz_element_value(&expanded, "name"), parent);
    walk->inclusion = inclusion.outer;
    for (uint32_t i = 0; status == GRAZE_OK && i < inclusion.setting_count; i++) {
        const char *name = inclusion.settings[i].name;
        if (!inclusion.used[i] && gz_word_index("href name template", name) < 0) {
            gz_warning(walk->loader->report, element->place,
                       "\"%s\" has no effect, as no component in \"%s\" spells it out", name,
                       root->place.file);
        }
    }
    return status;
}
