/* Reading a mesh file with the plugin that knows its extension. */
#pragma once

#include "graph/engine.h"

/* `asked_from` is where the file was named. The mesh's lists are put in `arena`. */
graze_status gz_read_mesh(gz_runtime *runtime, gz_arena *arena, gz_place asked_from,
                          const char *path, gz_mesh *mesh);
/* The same, once for each path in a scene. */
graze_status gz_shared_mesh(gz_engine *engine, const gz_component *asker, const char *path,
                            const gz_mesh **mesh);

/* Options that only a reader can follow, since they need what the mesh no longer holds. */
enum {
    GZ_SPLIT_QUADS = 1, /* Where they stand among the other faces. */
    GZ_SPLIT_SEAMS = 2, /* A point for each texture coordinate and normal of a vertex. */
};

typedef struct gz_mesh_source {
    gz_report *report;
    const char *path; /* For messages. */
    const char *data; /* Followed by a zero byte. */
    size_t size;
    uint32_t options;
    const gz_component *asker; /* Null outside a scene. */
} gz_mesh_source;

/* An interface of each loader that reads files. Every index of its mesh names one of its points. */
typedef struct gz_mesh_format {
    graze_status (*parse)(const gz_mesh_source *source, gz_arena *arena, gz_mesh *mesh);
} gz_mesh_format;

#define GZ_MESH_FORMAT_ID "graze.mesh-format"

/* The format that the extension of `path` stands for, in either case. */
graze_status gz_find_mesh_format(gz_runtime *runtime, gz_place asked_from, const char *path,
                                 const gz_mesh_format **format);
/* As gz_shared_mesh, whatever the extension. */
graze_status gz_shared_mesh_as(gz_engine *engine, const gz_component *asker, const char *path,
                               const gz_mesh_format *format, uint32_t options,
                               const gz_mesh **mesh);
