#include "graph/mesh_reader.h"

#include "base/file.h"
#include "base/words.h"
#include "graph/shared.h"

#include <stdio.h>
#include <string.h>

static graze_status list_extensions(gz_runtime *runtime, char known[GZ_PROBLEM_SIZE]) {
    gz_classes all = {0};
    const graze_status status = gz_all_classes(runtime->context->registry, &runtime->report, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->extensions) {
            const size_t used = strlen(known);
            snprintf(known + used, GZ_PROBLEM_SIZE - used, " %s", all.items[i]->extensions);
        }
    }
    gz_array_free(&all);
    return status;
}

graze_status gz_find_mesh_format(gz_runtime *runtime, gz_place asked_from, const char *path,
                                 const gz_mesh_format **format) {
    const char *dot = strrchr(path, '.');
    char extension[16] = "";
    for (size_t i = 0; dot && dot[i] && i + 1 < sizeof extension; i++) {
        extension[i] = gz_lower_case(dot[i]);
    }
    const gz_class *class;
    GZ_TRY(gz_find_class(runtime->context->registry, &runtime->report, extension, &class));
    *format = class ? gz_class_interface(class, GZ_MESH_FORMAT_ID, GZ_INTERNAL_VERSION) : NULL;
    if (*format) {
        return GRAZE_OK;
    }
    char known[GZ_PROBLEM_SIZE] = "";
    GZ_TRY(list_extensions(runtime, known));
    return gz_error(&runtime->report, asked_from,
                    "\"%s\" has no extension of a mesh format" GZ_HINT "Graze reads%s", path,
                    known);
}

static graze_status read_as(gz_mesh_source source, const gz_mesh_format *format,
                            gz_place asked_from, gz_arena *arena, gz_mesh *mesh) {
    gz_bytes bytes;
    GZ_TRY(gz_read_file(source.report, asked_from, source.path, &bytes));
    source.data = bytes.data;
    source.size = bytes.size;
    const graze_status status = format->parse(&source, arena, mesh);
    gz_free(bytes.data);
    if (status == GRAZE_BAD_INPUT && asked_from.file) {
        gz_say(source.report, GRAZE_NOTE, asked_from, "this is where \"%s\" is named", source.path);
    }
    return status;
}

graze_status gz_read_mesh(gz_runtime *runtime, gz_arena *arena, gz_place asked_from,
                          const char *path, gz_mesh *mesh) {
    const gz_mesh_format *format;
    GZ_TRY(gz_find_mesh_format(runtime, asked_from, path, &format));
    const gz_mesh_source source = {.report = &runtime->report, .path = path};
    return read_as(source, format, asked_from, arena, mesh);
}

graze_status gz_shared_mesh_as(gz_engine *engine, const gz_component *asker, const char *path,
                               const gz_mesh_format *format, uint32_t options,
                               const gz_mesh **mesh) {
    gz_graph *graph = asker->node->graph;
    const char *key = gz_arena_format(&graph->loading, "%u %s", options, path);
    gz_shared *file;
    GZ_NEED(key);
    GZ_TRY(gz_share(engine, format, key, strlen(key), &file));
    if (!file->made) {
        if (file->failed_in == graph->attempts) {
            return GRAZE_BAD_INPUT; /* Reported already. */
        }
        file->failed_in = graph->attempts;
        const gz_mesh_source source = {&engine->runtime.report, path, .options = options,
                                       .asker = asker};
        gz_mesh *read = GZ_NEW(file->arena, gz_mesh, 1);
        GZ_NEED(read);
        GZ_TRY(read_as(source, format, asker->place, file->arena, read));
        file->made = read;
    }
    *mesh = file->made;
    return GRAZE_OK;
}

graze_status gz_shared_mesh(gz_engine *engine, const gz_component *asker, const char *path,
                            const gz_mesh **mesh) {
    const gz_mesh_format *format;
    GZ_TRY(gz_find_mesh_format(&engine->runtime, asker->place, path, &format));
    return gz_shared_mesh_as(engine, asker, path, format, 0, mesh);
}
