/* Finding the files that a scene names. */
#pragma once

#include "graph/graph.h"

/* Searches beside `naming_file`, beside the scene, in the context's paths and in GRAZE_DATA_PATH.
 * Backslashes count as slashes. `path` is null if there is no such file. */
graze_status gz_find_data_file(const gz_graph *graph, const char *naming_file, const char *name,
                               const char **path);
/* Searches the folders in an environment variable, which colons separate. */
graze_status gz_find_on_path(gz_arena *arena, const char *variable, const char *name,
                             const char **path);

#define GZ_DATA_PATH_HINT                                                                          \
    GZ_HINT "it is sought beside the scene, then in each --path and in GRAZE_DATA_PATH"
