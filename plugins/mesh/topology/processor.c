/* TopologicalChangeProcessor: removes, adds and cuts elements at the times that a file gives. */
#include "base/text.h"
#include "incision.h"
#include "remesher.h"
#include "script.h"

#include <float.h>
#include <string.h>

typedef struct processor {
    remesher_base base;
    const char *file;
    double shift, interval, snap, border_snap;
    bool loops, uses_lists, on_material;
    graze_indices lists[GZ_CELL_KINDS + 1]; /* To remove; the last has points. */
    script script;
    struct {
        uint64_t next;       /* The first command that has not run. */
        double loop_time;    /* What the rounds so far add to the file's times. */
        double removal_time; /* Of the lists. */
    } progress;
} processor;

#define SAY(self, engine, severity, each, ...)                                                     \
    gz_say(&(engine)->runtime.report, severity, (gz_place){(self)->file, (each)->line}, __VA_ARGS__)

/* As in SOFA, an index past the end is passed over. */
static graze_status remove_listed(const processor *self, const uint32_t *items, size_t count,
                                  gz_arena *scratch, gz_mesh_edit *edit, size_t *missing) {
    uint32_t *kept = GZ_NEW(scratch, uint32_t, count);
    GZ_NEED(kept);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        kept[found] = items[i];
        found += items[i] < removable_count(&self->base);
    }
    *missing = count - found;
    *edit = removal_of(&self->base, (graze_indices){kept, found});
    return GRAZE_OK;
}

static graze_status check_below(const processor *self, gz_engine *engine, const command *each,
                                double index, size_t limit, const char *what) {
    if (index < (double)limit) {
        return GRAZE_OK;
    }
    SAY(self, engine, GRAZE_ERROR, each, "it has the index %.0f, but there are %zu %s at time %g",
        index, limit, what, engine->world.time);
    return GRAZE_BAD_INPUT;
}

static graze_status add_elements(const processor *self, gz_engine *engine, const command *each,
                                 const uint32_t *indices, gz_mesh_edit *edit) {
    *edit = (gz_mesh_edit){each->cells, .origins = {indices, each->ancestors},
                           .added = {indices + each->ancestors, each->count}};
    for (size_t i = 0; i < each->ancestors + each->count; i++) {
        GZ_TRY(i < each->ancestors
                   ? check_below(self, engine, each, indices[i], removable_count(&self->base),
                                 "elements")
                   : check_below(self, engine, each, indices[i], self->base.state->size, "points"));
    }
    return GRAZE_OK;
}

static graze_status add_points(const processor *self, gz_engine *engine, const command *each,
                               gz_arena *scratch, gz_mesh_edit *edit) {
    const double *numbers = self->script.numbers.items + each->first;
    gz_birth *births = GZ_NEW(scratch, gz_birth, each->count / 3);
    GZ_NEED(births);
    *edit = (gz_mesh_edit){GZ_TRIANGLES, .births = births, .birth_count = each->count / 3};
    for (size_t i = 0; i < edit->birth_count; i++, numbers += 3) {
        GZ_TRY(
            check_below(self, engine, each, numbers[0], removable_count(&self->base), "triangles"));
        const uint32_t *corners =
            self->base.topology->mesh.triangles.values + 3 * (size_t)numbers[0];
        const double weights[] = {numbers[1], numbers[2], 1 - numbers[1] - numbers[2]};
        const size_t most =
            weights[0] >= gz_max(weights[1], weights[2]) ? 0 : 1 + (weights[2] > weights[1]);
        for (size_t k = 0; k < 3; k++) {
            births[i].ancestors[k] = corners[(most + k) % 3];
            births[i].weights[k] = weights[(most + k) % 3];
        }
    }
    return GRAZE_OK;
}

static incision surface_of(const processor *self, const double *points) {
    /* Below this a split would leave a sliver, and at a half every point is near some corner. */
    const double least_snap = 1e-6, most_snap = 0.45;
    const gz_state *state = self->base.state;
    return (incision){self->base.topology->mesh.triangles,
                      points,
                      state->size,
                      gz_position_width(state),
                      gz_clamp(self->snap, least_snap, most_snap),
                      gz_min(self->border_snap, most_snap)};
}

/* Moves a point of a path onto its triangle, and gives the same place of the material in `shape`.
 */
static graze_status find_on_surface(const processor *self, gz_engine *engine, const command *each,
                                    const double *point, const double *shape, gz_vec3 *place) {
    const incision how = surface_of(self, self->base.state->x);
    GZ_TRY(
        check_below(self, engine, each, gz_max(point[0], 0), how.triangles.count / 3, "triangles"));
    double weights[3];
    const size_t triangle = nearest_triangle(&how, gz_load3(point + 1),
                                             point[0] < 0 ? GZ_NONE : (uint32_t)point[0], weights);
    *place = (gz_vec3){0};
    for (size_t k = 0; k < 3; k++) {
        const size_t corner = how.triangles.values[3 * triangle + k];
        *place = gz_add_scaled(*place, gz_load3(shape + corner * how.stride), weights[k]);
    }
    return GRAZE_OK;
}

static graze_status cut(const processor *self, gz_engine *engine, const command *each,
                        gz_arena *scratch, gz_mesh_edit *edit) {
    const gz_state *state = self->base.state;
    const incision how = surface_of(self, self->on_material ? state->rest : state->x);
    const double *numbers = self->script.numbers.items + each->first;
    size_t reached = 0, count = each->count / 4;
    gz_vec3 *path = GZ_NEW(scratch, gz_vec3, count);
    GZ_NEED(path);
    for (size_t i = 0; i < count && how.triangles.count; i++) {
        path[i] = gz_load3(numbers + 4 * i + 1);
        GZ_TRY(self->on_material
                   ? GRAZE_OK
                   : find_on_surface(self, engine, each, numbers + 4 * i, state->x, &path[i]));
    }
    GZ_TRY(how.triangles.count ? incise(&how, path, count, scratch, edit, &reached) : GRAZE_OK);
    if (reached < count) {
        SAY(self, engine, GRAZE_WARNING, each,
            "the incision leaves the surface before its point %zu, and ends there", reached);
    }
    return GRAZE_OK;
}

static graze_status run_command(const processor *self, gz_engine *engine, const command *each,
                                gz_arena *scratch, gz_mesh_edit *edit) {
    if (each->kind >= ADD_POINTS) {
        return each->kind == INCISE ? cut(self, engine, each, scratch, edit)
                                    : add_points(self, engine, each, scratch, edit);
    }
    uint32_t *indices = GZ_NEW(scratch, uint32_t, each->ancestors + each->count);
    GZ_NEED(indices);
    for (size_t i = 0; i < each->ancestors + each->count; i++) {
        indices[i] = (uint32_t)self->script.numbers.items[each->first - each->ancestors + i];
    }
    if (each->kind == ADD_ELEMENTS) {
        return add_elements(self, engine, each, indices, edit);
    }
    size_t missing;
    GZ_TRY(remove_listed(self, indices, each->count, scratch, edit, &missing));
    if (missing) {
        SAY(self, engine, GRAZE_WARNING, each,
            "%zu of its indices are past the %zu elements that are left, and are passed over",
            missing, removable_count(&self->base));
    }
    return GRAZE_OK;
}

static bool changes_anything(const gz_mesh_edit *edit) {
    return edit->removed.count + edit->added.count + edit->lost_points.count + edit->birth_count;
}

static bool is_due(const processor *self, const gz_engine *engine, const command *each) {
    return each->time + self->progress.loop_time - (engine->world.time + self->shift) < DBL_EPSILON;
}

/* Of several times that fall into one step, SOFA runs only the last, and its files count on that:
 * the numbers of their elements would be others. */
static bool is_overtaken(const processor *self, const gz_engine *engine, const command *each) {
    const command *end = self->script.commands.items + self->script.commands.count, *later = each;
    while (later < end && later->block == each->block) {
        later++;
    }
    return later < end && is_due(self, engine, later);
}

static graze_status next_in_file(gz_remesher *remesher, gz_engine *engine, gz_arena *scratch,
                                 gz_mesh_edit *edit, bool *due) {
    processor *self = (processor *)remesher;
    const size_t count = self->script.commands.count;
    while (!*due && self->progress.next < count) {
        const command *each = &self->script.commands.items[self->progress.next];
        if (!is_due(self, engine, each)) {
            break;
        }
        if (is_overtaken(self, engine, each)) {
            SAY(self, engine, GRAZE_WARNING, each,
                "as in SOFA it is skipped, since the next \"T=\" falls into the same step" GZ_HINT
                "put both under one \"T=\", or keep the times more than dt apart");
        } else {
            GZ_TRY(run_command(self, engine, each, scratch, edit));
            *due = changes_anything(edit);
        }
        if (++self->progress.next == count && self->loops) {
            /* A round takes a step at least, so that a step ends. */
            self->progress.next = 0;
            const double now = engine->world.time + self->shift;
            self->progress.loop_time += self->script.last_time;
            if (is_due(self, engine, self->script.commands.items)) {
                self->progress.loop_time =
                    now + engine->world.dt / 2 - self->script.commands.items->time;
            }
        }
    }
    return GRAZE_OK;
}

static graze_status next_in_lists(gz_remesher *remesher, gz_engine *engine, gz_arena *scratch,
                                  gz_mesh_edit *edit, bool *due) {
    processor *self = (processor *)remesher;
    const graze_indices list = self->lists[self->base.kind];
    /* `next` is the first step that may have a removal. */
    if (engine->world.step < self->progress.next ||
        self->progress.removal_time >= engine->world.time) {
        return GRAZE_OK;
    }
    self->progress.next = self->interval != 0 ? engine->world.step + 1 : UINT64_MAX;
    self->progress.removal_time += self->interval;
    size_t missing;
    GZ_TRY(remove_listed(self, list.values, list.count, scratch, edit, &missing));
    *due = changes_anything(edit);
    return GRAZE_OK;
}

static graze_status check_lists(const processor *self) {
    for (gz_cell_kind kind = 0; kind <= GZ_CELL_KINDS; kind++) {
        if (self->lists[kind].count && kind != self->base.kind) {
            return gz_refuse(self->base.source, "it can remove only the %s of its topology",
                             self->base.kind < GZ_CELL_KINDS ? gz_cells_name(self->base.kind)
                                                             : "points");
        }
    }
    return GRAZE_OK;
}

static graze_status check_commands(processor *self, gz_engine *engine) {
    bool incises = false;
    for (size_t i = 0; i < self->script.commands.count; i++) {
        const command *each = &self->script.commands.items[i];
        const gz_cell_kind kind = each->kind == INCISE ? GZ_TRIANGLES : each->cells;
        if (each->kind != REMOVE && kind != self->base.kind) {
            SAY(self, engine, GRAZE_ERROR, each,
                "it needs a topology of %s, which the one at %s:%llu is not", gz_cells_name(kind),
                self->base.remesher.topology->place.file,
                (unsigned long long)self->base.remesher.topology->place.line);
            return GRAZE_BAD_INPUT;
        }
        incises |= each->kind == INCISE;
        for (size_t k = 0; each->kind == INCISE && self->on_material && k < each->count; k += 4) {
            double *point = self->script.numbers.items + each->first + k;
            gz_vec3 place;
            GZ_TRY(find_on_surface(self, engine, each, point, self->base.state->rest, &place));
            gz_store3(point + 1, place);
        }
    }
    if (incises) {
        gz_warn(self->base.source, "an incision follows the same path as in SOFA, but splits and "
                                   "numbers the triangles along it in another way");
    }
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    processor *self = instance;
    self->base.remesher.next_edit = self->uses_lists ? next_in_lists : next_in_file;
    GZ_TRY(find_remeshed_topology(&self->base));
    if (self->uses_lists) {
        return check_lists(self);
    }
    if (self->script.commands.count) { /* It is prepared again after a change of a list. */
        return GRAZE_OK;
    }
    if (!self->file) {
        return gz_refuse(component, "it needs a \"filename\", or useDataInputs=\"true\"");
    }
    gz_report *report = &engine->runtime.report;
    gz_text text = {0};
    graze_status status = gz_read_text(report, component->place, self->file, &text);
    if (status == GRAZE_OK) {
        status =
            strlen(text.data) == text.size
                ? read_script(&self->script, report, self->file, text.data)
                : gz_refuse(component, "\"%s\" is no text" GZ_HINT "if it is compressed, unpack it",
                            self->file);
    }
    gz_free(text.owned);
    return status == GRAZE_OK ? check_commands(self, engine) : status;
}

static void release(void *instance) {
    script_free(&((processor *)instance)->script);
}

static void archive(void *instance, gz_archive *archive) {
    processor *self = instance;
    gz_archive_field(archive, self->progress);
    gz_archive_require(archive, isfinite(self->progress.loop_time));
}

#define ROW(...) GRAZE_ATTRIBUTE(processor, __VA_ARGS__)
#define LIST(kind, many)                                                                           \
    ROW(lists[kind], many "ToRemove", GRAZE_INDICES, NULL,                                         \
        "With useDataInputs: the " many " to remove.")

static const graze_attribute attributes[] = {
    GZ_TOPOLOGY_LINK(processor, base.link),
    ROW(file, "filename", GRAZE_FILE, NULL, "The changes and their times."),
    ROW(shift, "shift", GRAZE_REAL, "0", "The file runs this much earlier.", .unit = "s"),
    ROW(loops, "loop", GRAZE_BOOL, "0", "Run the file again from its last time on."),
    ROW(on_material, "saveIndicesAtInit", GRAZE_BOOL, "0",
        "An incision's points are places on the first shape, and move with the material."),
    ROW(snap, "epsilonSnapPath", GRAZE_REAL, "0.1",
        "An incision moves onto a point or edge that is within this share of a triangle.",
        .flags = GRAZE_NOT_NEGATIVE),
    ROW(border_snap, "epsilonSnapBorder", GRAZE_REAL, "0.25",
        "The same for its ends, at a border or an earlier cut.", .flags = GRAZE_NOT_NEGATIVE),
    ROW(uses_lists, "useDataInputs", GRAZE_BOOL, "0",
        "Remove the listed elements, and read no file."),
    ROW(progress.removal_time, "timeToRemove", GRAZE_REAL, "0",
        "They go in the first step that starts after this.", .unit = "s"),
    ROW(interval, "interval", GRAZE_REAL, "0", "If not 0, they go again this often.", .unit = "s",
        .flags = GRAZE_NOT_NEGATIVE),
    LIST(GZ_CELL_KINDS, "points"),
    LIST(GZ_EDGES, "edges"),
    LIST(GZ_TRIANGLES, "triangles"),
    LIST(GZ_QUADS, "quads"),
    LIST(GZ_TETRAHEDRA, "tetrahedra"),
    LIST(GZ_HEXAHEDRA, "hexahedra"),
    GZ_INERT("listChanges"),
};

GZ_COMPONENT(change_processor, processor, "TopologicalChangeProcessor", NULL,
             "Removes, adds or cuts the elements of a topology, at given times.", attributes,
             .role = GZ_ROLE_REMESHER, .flags = GZ_BUILD_FIRST, .build = start_remesher,
             .prepare = prepare, .release = release, .archive = archive, .archive_version = 1,
             .changeable = "pointsToRemove edgesToRemove trianglesToRemove quadsToRemove "
                           "tetrahedraToRemove hexahedraToRemove");
