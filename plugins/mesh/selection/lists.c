/* Components that join lists or pick from them. */
#include "base/buckets.h"
#include "graph/engine.h"
#include "world/mesh.h"

enum {
    MOST_MESHES = 8,
    MOST_VALUES = 20000000,
};

typedef struct merger {
    gz_mesh parts[MOST_MESHES], whole;
    graze_indices ranges[2];
    int32_t part_count, point_count;
    bool once;
} merger;

static graze_status merge_cells(merger *self, gz_component *component, gz_arena *arena,
                                gz_cell_kind kind) {
    size_t count = 0;
    for (int part = 0; part < self->part_count; part++) {
        count += self->parts[part].cells[kind].count;
    }
    uint32_t *next = GZ_NEW(arena, uint32_t, count), first = 0;
    GZ_NEED(next);
    self->whole.cells[kind] = (graze_indices){next, count};
    for (int part = 0; part < self->part_count; part++) {
        const graze_indices own = self->parts[part].cells[kind];
        const uint32_t points = (uint32_t)(self->parts[part].points.count / 3);
        for (size_t i = 0; i < own.count; i++) {
            if (own.values[i] >= points) {
                return gz_refuse(component, "\"%s%d\" holds the index %u, but there are %u points",
                                 gz_cells_name(kind), part + 1, own.values[i], points);
            }
            *next++ = first + own.values[i];
        }
        first += points;
    }
    return GRAZE_OK;
}

static graze_status merge_meshes(void *instance, gz_component *component, gz_engine *engine) {
    merger *self = instance;
    size_t count = 0;
    for (int part = 0; part < self->part_count; part++) {
        count += self->parts[part].points.count;
    }
    double *next = GZ_NEW(&engine->arena, double, count);
    GZ_NEED(next);
    self->whole.points = (graze_reals){next, count};
    self->point_count = (int32_t)(count / 3);
    for (int part = 0; part < self->part_count; part++) {
        for (size_t i = 0; i < self->parts[part].points.count; i++) {
            *next++ = self->parts[part].points.values[i];
        }
    }
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        GZ_TRY(merge_cells(self, component, &engine->arena, kind));
    }
    return GRAZE_OK;
}

static graze_status merge_points(void *instance, gz_component *component, gz_engine *engine) {
    merger *self = instance;
    if (self->once && component->live) {
        gz_warn(component,
                "it follows its moving points; with \"noUpdate\" SOFA keeps the first ones");
    }
    self->part_count = 2;
    GZ_TRY(merge_meshes(instance, component, engine));
    const size_t count = (size_t)self->point_count, first = self->parts[0].points.count / 3;
    const uint32_t *numbers = gz_index_range(&engine->arena, 0, (uint32_t)count);
    GZ_NEED(numbers);
    self->ranges[0] = (graze_indices){numbers, first};
    self->ranges[1] = (graze_indices){numbers + first, count - first};
    return GRAZE_OK;
}

typedef struct picker {
    graze_reals input, output;
    graze_indices indices;
    double value, filling;
} picker;

static graze_status pick_points(void *instance, gz_component *component, gz_engine *engine) {
    picker *self = instance;
    if (!gz_given(component, "position")) {
        void *found;
        GZ_TRY(gz_require(component, NULL, GZ_ROLE_STATE, GZ_AT_OR_ABOVE, &found));
        const gz_state *state = found;
        if (state->kind != GZ_VEC3) {
            return gz_refuse(component, "it takes points, but the state holds frames");
        }
        self->input = (graze_reals){state->rest, 3 * (size_t)state->size};
    }
    double *points = GZ_NEW(&engine->arena, double, 3 * self->indices.count);
    bool *taken = GZ_NEW(&engine->arena, bool, self->input.count / 3);
    GZ_NEED(points && taken);
    self->output = (graze_reals){points, 0};
    for (size_t i = 0; i < self->indices.count; i++) {
        const size_t index = self->indices.values[i];
        if (index >= self->input.count / 3) {
            return gz_refuse(component, "\"indices\" holds %zu, but there are %zu points", index,
                             self->input.count / 3);
        }
        if (!taken[index]) {
            gz_store3(points + self->output.count, gz_load3(self->input.values + 3 * index));
            self->output.count += 3;
            taken[index] = true;
        }
    }
    return GRAZE_OK;
}

static graze_status set_values(void *instance, gz_component *component, gz_engine *engine) {
    picker *self = instance;
    size_t count = self->input.count;
    for (size_t i = 0; i < self->indices.count; i++) {
        count = self->indices.values[i] < count ? count : (size_t)self->indices.values[i] + 1;
    }
    if (count > MOST_VALUES) {
        return gz_refuse(component, "its list is past the limit of 20 million values");
    }
    double *values = GZ_NEW(&engine->arena, double, count);
    GZ_NEED(values);
    for (size_t i = 0; i < count; i++) {
        values[i] = i < self->input.count ? self->input.values[i] : self->filling;
    }
    for (size_t i = 0; i < self->indices.count; i++) {
        values[self->indices.values[i]] = self->value;
    }
    self->output = (graze_reals){values, count};
    return GRAZE_OK;
}

#define PART_POINTS(number)                                                                        \
    GZ_MESH_LIST(merger, parts[(number)-1], points, "position" #number, NULL, GRAZE_REALS, 3, 0,   \
                 "The points of part " #number ".")

#define PART_CELLS(number, list, width)                                                            \
    GZ_MESH_LIST(merger, parts[(number)-1], list, #list #number, NULL, GRAZE_INDICES, width, 0,    \
                 "The " #list " of part " #number ".")

#define PART(number)                                                                               \
    PART_POINTS(number), PART_CELLS(number, edges, 2), PART_CELLS(number, triangles, 3),           \
        PART_CELLS(number, quads, 4), PART_CELLS(number, tetrahedra, 4),                           \
        PART_CELLS(number, hexahedra, 8)

static const graze_attribute mesh_attributes[] = {
    GRAZE_ATTRIBUTE(merger, part_count, "nbMeshes", GRAZE_INT, "2", "How many parts there are.",
                    .max = MOST_MESHES),
    GRAZE_ATTRIBUTE(merger, point_count, "npoints", GRAZE_INT, NULL, "How many points they have.",
                    .flags = GZ_OUTPUT),
    GZ_MESH_LIST(merger, whole, points, "position", NULL, GRAZE_REALS, 3, GZ_OUTPUT,
                 "All the points."),
    GZ_CELL_ATTRIBUTES(merger, whole, GZ_OUTPUT),
    PART(1),
    PART(2),
    PART(3),
    PART(4),
    PART(5),
    PART(6),
    PART(7),
    PART(8),
};

static const graze_attribute point_attributes[] = {
    PART_POINTS(1),
    PART_POINTS(2),
    GZ_MESH_LIST(merger, whole, points, "points", NULL, GRAZE_REALS, 3, GZ_OUTPUT,
                 "All the points."),
    GRAZE_ATTRIBUTE(merger, ranges[0], "indices1", GRAZE_INDICES, NULL,
                    "The new numbers of the first part.", .flags = GZ_OUTPUT),
    GRAZE_ATTRIBUTE(merger, ranges[1], "indices2", GRAZE_INDICES, NULL,
                    "The new numbers of the second.", .flags = GZ_OUTPUT),
    GZ_LACKING("mappingX2", ""),
    GRAZE_ATTRIBUTE(merger, once, "noUpdate", GRAZE_BOOL, "0",
                    "Has no effect, and warns if the points move.", .flags = GZ_ADDED_LATER),
};

static const graze_attribute picking_attributes[] = {
    GRAZE_ATTRIBUTE(picker, input, "position", GRAZE_REALS, NULL,
                    "The points; by default the state's at rest.", .width = 3),
    GRAZE_ATTRIBUTE(picker, indices, "indices", GRAZE_INDICES, NULL, "Those to pick."),
    GRAZE_ATTRIBUTE(picker, output, "indices_position", GRAZE_REALS, NULL,
                    "The picked points, each once.", .width = 3, .flags = GZ_OUTPUT),
};

static const graze_attribute setting_attributes[] = {
    GRAZE_ATTRIBUTE(picker, input, "inputValues", GRAZE_REALS, NULL, "The list to start from."),
    GRAZE_ATTRIBUTE(picker, indices, "indices", GRAZE_INDICES, NULL, "The places to set."),
    GRAZE_ATTRIBUTE(picker, value, "value", GRAZE_REAL, "0", "What they are set to."),
    GRAZE_ATTRIBUTE(picker, filling, "defaultValue", GRAZE_REAL, "1",
                    "For other places past the end of the list."),
    GRAZE_ATTRIBUTE(picker, output, "outputValues", GRAZE_REALS, NULL, "The result.",
                    .flags = GZ_OUTPUT),
};

#define LIST_COMPONENT(symbol, instance, name, summary, table, function)                           \
    GZ_COMPONENT(symbol, instance, name, NULL, summary, table, .role = GZ_ROLE_OTHER,              \
                 .flags = GZ_ENGINE, .build = (function))

LIST_COMPONENT(mesh_merger, merger, "MergeMeshes", "Joins meshes into one.", mesh_attributes,
               merge_meshes);
LIST_COMPONENT(point_merger, merger, "MergePoints", "Joins two lists of points.", point_attributes,
               merge_points);
LIST_COMPONENT(point_picker, picker, "PointsFromIndices", "Picks points by their numbers.",
               picking_attributes, pick_points);
LIST_COMPONENT(value_setter, picker, "IndexValueMapper", "Sets some places of a list to one value.",
               setting_attributes, set_values);
