/* When each exporter writes, and under which name. Numbers follow from the step alone, so a resumed
 * run goes on with the same series. */
#include "output/export/exports.h"

#include "base/words.h"
#include "graph/graph.h"
#include "output/export/formats.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum {
    NEW_FOLDER_MODE = 0777
};

static bool climbs(const char *name) {
    for (const char *at = name; (at = strstr(at, "..")); at += 2) {
        if ((at == name || at[-1] == '/') && (!at[2] || at[2] == '/')) {
            return true;
        }
    }
    return false;
}

/* Makes the folders of `path`. From `own` on the scene has named its parts, which must be no links.
 */
static graze_status make_folders(const gz_exporter *exporter, char *path, size_t own) {
    for (size_t i = 1, length = strlen(path); i <= length; i++) {
        if (path[i] && path[i] != '/') {
            continue;
        }
        struct stat facts;
        path[i] = '\0';
        if (i > own && lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode)) {
            return gz_refuse(exporter->source,
                             "\"%s\" is a symbolic link, which may lead out of --export-dir", path);
        }
        if (i < length && mkdir(path, NEW_FOLDER_MODE) != 0 && errno != EEXIST) {
            gz_say_of(exporter->source, GRAZE_ERROR, "cannot make the folder \"%s\": %s", path,
                      strerror(errno));
            return GRAZE_IO_ERROR;
        }
        path[i] = i < length ? '/' : '\0';
    }
    return GRAZE_OK;
}

static graze_status find_path(gz_exports *exports, const gz_exporter *exporter, const char *name,
                              const char **found) {
    if (climbs(name)) {
        return gz_refuse(exporter->source,
                         "\"%s\" would lead out of --export-dir" GZ_HINT "leave out the \"..\"",
                         name);
    }
    char *path =
        gz_arena_format(&exports->scratch, "%s/%s", exports->folder, name + strspn(name, "/"));
    GZ_NEED(*found = path);
    GZ_TRY(make_folders(exporter, path, strlen(exports->folder)));
    for (size_t i = 0; i < exports->spared.count; i++) {
        if (gz_is_same_file(path, exports->spared.items[i])) {
            return gz_refuse(exporter->source, "\"%s\" is the file of another output", path);
        }
    }
    return GRAZE_OK;
}

graze_status gz_open_export(gz_exports *exports, const gz_exporter *exporter, const char *name,
                            gz_output *output) {
    const char *path;
    *output = (gz_output){0};
    GZ_TRY(find_path(exports, exporter, name, &path));
    exports->files++;
    return gz_output_open(output, &exports->engine->runtime.report, path);
}

static size_t highest_cells(const gz_mesh *mesh) {
    const size_t solids = gz_cell_count(mesh, GZ_TETRAHEDRA) + gz_cell_count(mesh, GZ_HEXAHEDRA);
    const size_t faces = gz_cell_count(mesh, GZ_TRIANGLES) + gz_cell_count(mesh, GZ_QUADS);
    return solids              ? solids
           : faces             ? faces
           : mesh->edges.count ? mesh->edges.count / 2
                               : mesh->points.count / 3;
}

/* %n is the step, %p the points, %e the cells of the highest dimension and %E all cells. */
static const char *with_counts(gz_arena *arena, const char *name, const gz_mesh *mesh,
                               uint64_t step) {
    static const char letters[] = "npeE";
    const uint64_t counts[] = {step, mesh->points.count / 3, highest_cells(mesh),
                               gz_all_cells(mesh)};
    for (size_t i = 0; name && name[i]; i++) {
        const char *letter = name[i] == '%' && name[i + 1] ? strchr(letters, name[i + 1]) : NULL;
        if (letter) {
            name = gz_arena_format(arena, "%.*s%" PRIu64 "%s", (int)i, name,
                                   counts[letter - letters], name + i + 2);
        }
    }
    return name;
}

/* SOFA calls a legacy file .vtu too, unless the scene has called it .vtk. */
static const char *grid_name(gz_arena *arena, const gz_exporter *exporter, uint64_t number) {
    const char *name = exporter->filename;
    const bool legacy = exporter->format == GZ_VTK_LEGACY;
    const char *extension = legacy && gz_ends_with(name, ".vtk") ? ".vtk" : ".vtu";
    const int stem = (int)(strlen(name) - (gz_ends_with(name, extension) ? strlen(extension) : 0));
    return exporter->overwrite ? gz_arena_format(arena, "%.*s%s", stem, name, extension)
                               : gz_arena_format(arena, "%.*s%s%" PRIu64 "%s", stem, name,
                                                 legacy ? "_" : "", number, extension);
}

/* SOFA's. `again` is the export at the end. Null if memory runs out. */
static const char *name_of(gz_exports *exports, const gz_exporter *exporter, const gz_mesh *mesh,
                           const char *extension, bool again) {
    gz_arena *arena = &exports->scratch;
    const uint64_t step = exporter->every ? exports->engine->world.step : 0; /* As SOFA counts. */
    const uint64_t rounds = exporter->every ? step / (uint64_t)exporter->every : 0;
    const char *name = exporter->filename;
    if (exporter->kind == GZ_EXPORT_GRID) {
        const uint64_t written = exporter->at_begin + rounds + again;
        return grid_name(arena, exporter, written ? written - 1 : 0);
    }
    name = exporter->kind == GZ_EXPORT_MESH ? with_counts(arena, name, mesh, step) : name;
    return !name             ? NULL
           : exporter->every ? gz_arena_format(arena, "%s%05" PRIu64 "%s", name, rounds, extension)
                             : gz_arena_format(arena, "%s%s", name, extension);
}

/* With `dry` it only checks that it could. */
static graze_status export_mesh(gz_exports *exports, const gz_exporter *exporter, bool again,
                                bool dry) {
    gz_exported_mesh gathered;
    GZ_TRY(gz_gather_mesh(exports->engine, exporter, &exports->scratch, &gathered));
    for (const gz_mesh_file *file = gz_mesh_files; file->write; file++) {
        if (exporter->format == GZ_ALL_FORMATS ? file->format > GZ_OBJ
                                               : (int32_t)file->format != exporter->format) {
            continue;
        }
        const char *name = name_of(exports, exporter, &gathered.mesh, file->extension, again),
                   *path;
        GZ_NEED(name);
        if (dry) {
            GZ_TRY(find_path(exports, exporter, name, &path));
            GZ_TRY(gz_output_probe(&exports->engine->runtime.report, path));
            continue;
        }
        gz_output output;
        const graze_status status = gz_open_export(exports, exporter, name, &output);
        if (status == GRAZE_OK) {
            file->write(&output, &gathered);
        }
        GZ_TRY(gz_output_close(&output, status));
    }
    return GRAZE_OK;
}

static graze_status refuse_namesake(const gz_exports *exports, const gz_exporter *exporter) {
    for (size_t i = 0; i < exports->exporters.count; i++) {
        const gz_exporter *other = exports->exporters.items[i];
        const bool alike = other->kind == exporter->kind && (other->format == exporter->format ||
                                                             !other->format || !exporter->format);
        if (alike && !strcmp(other->filename, exporter->filename)) {
            return gz_refuse(exporter->source,
                             "the one at line %llu writes \"%s\" too" GZ_HINT
                             "give each its own file name",
                             (unsigned long long)other->source->place.line, exporter->filename);
        }
    }
    return GRAZE_OK;
}

static graze_status list_exporters(gz_exports *exports) {
    exports->epoch = exports->engine->world.epoch;
    exports->exporters.count = 0;
    for (const gz_component *at = NULL;
         (at = gz_next_component(exports->engine->root->graph, at));) {
        if (gz_role_of(at) == GZ_ROLE_EXPORTER && at->product) {
            GZ_TRY(refuse_namesake(exports, at->product));
            GZ_NEED(gz_array_push(&exports->exporters, at->product));
        }
    }
    return GRAZE_OK;
}

graze_status gz_exports_open(gz_exports *exports, gz_engine *engine) {
    if (!exports->folder) {
        return GRAZE_OK;
    }
    exports->engine = engine;
    exports->first_step = engine->world.step;
    GZ_TRY(list_exporters(exports));
    for (size_t i = 0; i < exports->exporters.count; i++) {
        const gz_exporter *exporter = exports->exporters.items[i];
        GZ_TRY(exporter->kind >= GZ_EXPORT_STATE ? gz_export_series(exports, exporter, false, true)
                                                 : export_mesh(exports, exporter, false, true));
    }
    return GRAZE_OK;
}

/* The run that saved a checkpoint has written its step. */
static bool is_due(const gz_exports *exports, const gz_exporter *exporter) {
    const uint64_t step = exports->engine->world.step;
    return step == 0 ? exporter->at_begin
                     : step > exports->first_step && exporter->every &&
                           step % (uint64_t)exporter->every == 0;
}

graze_status gz_exports_write(gz_exports *exports, bool last) {
    if (exports->engine && exports->epoch != exports->engine->world.epoch) {
        GZ_TRY(list_exporters(exports));
    }
    for (size_t i = 0; i < exports->exporters.count; i++) {
        const gz_exporter *exporter = exports->exporters.items[i];
        gz_arena_reset(&exports->scratch);
        if (exporter->kind >= GZ_EXPORT_STATE) {
            GZ_TRY(gz_export_series(exports, exporter, last, false));
            continue;
        }
        GZ_TRY(is_due(exports, exporter) ? export_mesh(exports, exporter, false, false) : GRAZE_OK);
        GZ_TRY(last && exporter->at_end ? export_mesh(exports, exporter, true, false) : GRAZE_OK);
    }
    return GRAZE_OK;
}

graze_status gz_exports_close(gz_exports *exports, graze_status status) {
    status = gz_close_streams(exports, status);
    gz_array_free(&exports->spared);
    gz_array_free(&exports->exporters);
    gz_arena_free(&exports->lasting);
    gz_arena_free(&exports->scratch);
    return status;
}
