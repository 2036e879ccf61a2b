/* The other files that a scene asks for: included documents and required plugins. */
#include "graph/data_path.h"
#include "scene/language.h"
#include "scene/loader.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct known_document {
    gz_element *root;
} known_document;

graze_status gz_load_document(gz_loader *loader, gz_place asked_from, const char *path,
                              gz_element **root) {
    gz_graph *graph = loader->graph;
    char resolved[PATH_MAX];
    const char *key = realpath(path, resolved) ? resolved : path;
    known_document *known = gz_name_map_get(&loader->documents, NULL, key, strlen(key));
    if (known) {
        *root = known->root;
        return *root ? GRAZE_OK : GRAZE_BAD_INPUT;
    }
    *root = NULL;
    GZ_NEED(known = GZ_NEW(&graph->loading, known_document, 1));
    GZ_NEED(key = gz_arena_text(&graph->loading, key, strlen(key)));
    GZ_NEED(gz_name_map_put(&loader->documents, NULL, key, strlen(key), known));
    gz_bytes bytes;
    GZ_TRY(gz_read_file(loader->report, asked_from, path, &bytes));
    GZ_TRY(gz_parse_document(loader->report, path, bytes, &graph->edit->documents, graph->arena,
                             root));
    known->root = *root;
    return GRAZE_OK;
}

static graze_status find_plugin(gz_arena *arena, const char *name, const char **path) {
    static const char *const forms[] = {"%s.so", "lib%s.so", "%s"};
    *path = NULL;
    /* A scene chooses among the libraries on the path, and cannot reach outside it. */
    for (size_t i = 0; i < GZ_COUNT(forms) && !*path && !strpbrk(name, "/\\"); i++) {
        const char *file = gz_arena_format(arena, forms[i], name);
        GZ_NEED(file);
        GZ_TRY(gz_find_on_path(arena, "GRAZE_PLUGIN_PATH", file, path));
    }
    return GRAZE_OK;
}

graze_status gz_require_plugins(gz_loader *loader, const gz_element *element) {
    gz_registry *registry = loader->context->registry;
    const char *names = gz_element_value(element, "pluginName");
    names = names ? names : gz_element_value(element, "name");
    for (gz_word word; gz_next_word(&names, &word);) {
        const char *name = gz_arena_text(&loader->graph->loading, word.text, word.length), *path;
        const gz_class *class;
        GZ_NEED(name);
        GZ_TRY(find_plugin(&loader->graph->loading, name, &path));
        if (path) {
            GZ_TRY(gz_load_library(registry, loader->report, element->place, path, NULL));
        } else if (!gz_is_sofa_library(name)) {
            GZ_TRY(gz_find_class(registry, loader->report, name, &class));
            if (!class) {
                gz_warning(loader->report, element->place,
                           "the plugin \"%s\" is not in a folder of GRAZE_PLUGIN_PATH", name);
            }
        }
    }
    return GRAZE_OK;
}
