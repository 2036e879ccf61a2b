/* Reading a mesh file with the plugin that knows its extension. */
#pragma once

#include "stages/engine.h"

/* `asked_from` is where the file was named. The mesh's lists are put in `arena`. */
graze_status gz_read_mesh(gz_runtime *runtime, gz_arena *arena, gz_place asked_from,
                          const char *path, gz_mesh *mesh);
/* The same, once for each path in a scene. */
graze_status gz_shared_mesh(gz_engine *engine, const gz_component *asker, const char *path,
                            const gz_mesh **mesh);
