#include "graph/data_path.h"

#include "base/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Does nothing once `path` is set, so that the first folder wins. */
static graze_status try_folder(gz_arena *arena, const char *folder, size_t folder_length,
                               const char *name, const char **path) {
    char whole[PATH_MAX];
    const bool needs_slash = folder_length && folder[folder_length - 1] != '/';
    const int length = snprintf(whole, sizeof whole, "%.*s%s%s", (int)folder_length, folder,
                                needs_slash ? "/" : "", name);
    if (*path || length < 0 || (size_t)length >= sizeof whole) {
        return GRAZE_OK;
    }
    if (!gz_is_file(whole)) {
        for (char *at = whole + folder_length; (at = strchr(at, '\\'));) {
            *at = '/';
        }
    }
    if (gz_is_file(whole)) {
        GZ_NEED(*path = gz_arena_text(arena, whole, (size_t)length));
    }
    return GRAZE_OK;
}

graze_status gz_find_on_path(gz_arena *arena, const char *variable, const char *name,
                             const char **path) {
    *path = NULL;
    for (const char *folders = getenv(variable); folders && *folders;) {
        const size_t length = strcspn(folders, ":");
        if (length) {
            GZ_TRY(try_folder(arena, folders, length, name, path));
        }
        folders += length + (folders[length] == ':');
    }
    return GRAZE_OK;
}

graze_status gz_find_data_file(const gz_graph *graph, const char *naming_file, const char *name,
                               const char **path) {
    *path = NULL;
    if (*name == '/') {
        return try_folder(graph->arena, "", 0, name, path);
    }
    GZ_TRY(try_folder(graph->arena, naming_file, gz_folder_length(naming_file), name, path));
    GZ_TRY(try_folder(graph->arena, graph->scene_path, gz_folder_length(graph->scene_path), name,
                      path));
    const graze_context *context = graph->runtime->context;
    for (size_t i = 0; i < context->paths.count; i++) {
        const char *folder = context->paths.items[i];
        GZ_TRY(try_folder(graph->arena, folder, strlen(folder), name, path));
    }
    return *path ? GRAZE_OK : gz_find_on_path(graph->arena, "GRAZE_DATA_PATH", name, path);
}
