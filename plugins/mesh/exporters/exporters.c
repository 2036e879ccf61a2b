/* SOFA's exporters, as tags. The files are written by the program that steps the scene. */
#include "dynamics/mechanics.h"
#include "fields.h"
#include "graph/settings.h"

typedef struct exporter {
    gz_exporter wish;
    bool enabled, xml, binary;
    bool takes[GZ_CELL_KINDS];
    const char *position, *listed[GZ_CELL_KINDS], *point_fields, *cell_fields;
    gz_component *topology;
} exporter;

/* Its attributes are read only if it is to write, so that they cannot stop any other run. */
static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    exporter *self = instance;
    if (!engine->runtime.context->exports) {
        gz_warn(component,
                "it writes no file" GZ_HINT "give `graze run` a folder with --export-dir");
        return GRAZE_OK;
    }
    self->enabled = true;
    GZ_TRY(gz_apply_settings(component));
    self->wish.kind = (gz_export_kind)component->builder->variant;
    self->wish.source = component;
    if (!self->wish.filename) {
        self->wish.filename = component->name ? component->name : component->class->about.name;
    }
    component->product = self->enabled ? &self->wish : NULL;
    return GRAZE_OK;
}

static graze_status find_state(exporter *self, gz_component *component) {
    gz_state *state;
    GZ_TRY(gz_require_state(component, NULL, &state));
    self->wish.state = state->source;
    return gz_note_link(component, state->source);
}

static bool exports_a_picture(const exporter *self, const gz_component *component) {
    const gz_node *node = component->node;
    return names_a_picture(component, self->position) ||
           (!self->position && node->parent && gz_peek(node, GZ_ROLE_VISUAL, GZ_IN_NODE) &&
            !gz_peek(node, GZ_ROLE_STATE, GZ_IN_NODE) &&
            !gz_peek(node, GZ_ROLE_TOPOLOGY, GZ_IN_NODE));
}

static graze_status find_points(exporter *self, gz_component *component,
                                const gz_topology *topology) {
    gz_export_field *points = &self->wish.points;
    if (self->position) {
        return read_field(component, "position", self->position,
                          (graze_attribute){.type = GRAZE_REALS, .width = 3}, points);
    }
    if (topology && !gz_peek(component->node, GZ_ROLE_STATE, GZ_AT_OR_ABOVE)) {
        *points = (gz_export_field){"position", GZ_REAL_LIST, component, &topology->mesh.points};
        return GRAZE_OK;
    }
    GZ_TRY(find_state(self, component));
    *points = (gz_export_field){"position", GZ_POSITIONS, self->wish.state, NULL};
    return GRAZE_OK;
}

static graze_status find_cells(exporter *self, gz_component *component,
                               const gz_topology *topology) {
    const bool lists = self->listed[GZ_TRIANGLES] || self->listed[GZ_QUADS];
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        const bool face = kind == GZ_TRIANGLES || kind == GZ_QUADS;
        const char *name = gz_cells_name(kind);
        if (self->listed[kind]) {
            const graze_attribute row = {.type = GRAZE_INDICES, .width = gz_corner_count(kind)};
            GZ_TRY(read_field(component, name, self->listed[kind], row, &self->wish.cells[kind]));
        } else if (topology &&
                   (self->wish.kind == GZ_EXPORT_SURFACE ? face && !lists : self->takes[kind])) {
            self->wish.cells[kind] =
                (gz_export_field){name, GZ_INDEX_LIST, component, &topology->mesh.cells[kind]};
        }
    }
    return GRAZE_OK;
}

static graze_status prepare_mesh(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    exporter *self = instance;
    gz_exporter *wish = component->product;
    if (!wish) {
        return GRAZE_OK;
    }
    if (exports_a_picture(self, component)) {
        gz_warn(component, "it writes no file, as Graze does not move SOFA's visual models" GZ_HINT
                           "export a MechanicalObject with the same mesh and mapping");
        component->product = NULL;
        return GRAZE_OK;
    }
    if (!wish->every && !wish->at_begin && !wish->at_end) {
        gz_warn(component, "it writes no file, as it names no time" GZ_HINT
                           "set exportEveryNumberOfSteps, exportAtBegin or exportAtEnd");
    }
    const gz_topology *topology = NULL;
    if (self->topology || gz_peek(component->node, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE)) {
        GZ_TRY(gz_require_topology(component, self->topology, NULL, &topology));
    }
    if (wish->kind == GZ_EXPORT_GRID) {
        wish->format = self->xml ? GZ_VTK_XML : GZ_VTK_LEGACY;
    } else if (wish->kind == GZ_EXPORT_SURFACE) { /* SOFA's switch does the opposite of its name. */
        wish->format = self->binary ? GZ_STL_TEXT : GZ_STL_BINARY;
    }
    GZ_TRY(find_points(self, component, topology));
    GZ_TRY(find_cells(self, component, topology));
    GZ_TRY(read_fields(component, self->point_fields, &wish->on_points));
    return read_fields(component, self->cell_fields, &wish->on_cells);
}

static graze_status prepare_series(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    gz_exporter *wish = component->product;
    if (!wish) {
        return GRAZE_OK;
    }
    if (gz_given(component, "time") && !gz_given(component, "period")) {
        wish->period = -1;
    }
    GZ_TRY(find_state(instance, component));
    return gz_check_points(component, "indices", wish->tracked, wish->state->product);
}

#define ROW(...) GRAZE_ATTRIBUTE(exporter, __VA_ARGS__)
#define FILE_NAME(name)                                                                            \
    ROW(wish.filename, name, GRAZE_TEXT, NULL, "Below --export-dir. Without it: its own name.")
#define VALUE(field, name, help) ROW(field, name, GRAZE_TEXT, NULL, help, .flags = GZ_AS_WRITTEN)

#define MESH_ATTRIBUTES                                                                            \
    FILE_NAME("filename"),                                                                         \
        ROW(wish.every, "exportEveryNumberOfSteps", GRAZE_INT, "0",                                \
            "Steps between files; 0 for none.", .flags = GRAZE_NOT_NEGATIVE),                      \
        ROW(wish.at_begin, "exportAtBegin", GRAZE_BOOL, "0", "Write the scene as loaded."),        \
        ROW(wish.at_end, "exportAtEnd", GRAZE_BOOL, "0", "Write the last step."),                  \
        ROW(enabled, "enable", GRAZE_BOOL, "1", "If not, it writes nothing."),                     \
        VALUE(position, "position",                                                                \
              "The points, or a link to them. Without it: the nearest state's."),                  \
        GZ_TOPOLOGY_LINK(exporter, topology)

#define CELL_ATTRIBUTES(usual)                                                                     \
    ROW(takes[GZ_EDGES], "edges", GRAZE_BOOL, "1", "Write the edges."),                            \
        ROW(takes[GZ_TRIANGLES], "triangles", GRAZE_BOOL, usual, "Write the triangles."),          \
        ROW(takes[GZ_QUADS], "quads", GRAZE_BOOL, usual, "Write the quads."),                      \
        ROW(takes[GZ_TETRAHEDRA], "tetras", GRAZE_BOOL, usual, "Write the tetrahedra."),           \
        ROW(takes[GZ_HEXAHEDRA], "hexas", GRAZE_BOOL, usual, "Write the hexahedra.")

static const graze_attribute grid_attributes[] = {
    MESH_ATTRIBUTES,
    CELL_ATTRIBUTES("0"),
    ROW(xml, "XMLformat", GRAZE_BOOL, "1", "VTK's XML format, or else its legacy one."),
    ROW(wish.overwrite, "overwrite", GRAZE_BOOL, "0", "One file, with no number."),
    VALUE(point_fields, "pointsDataFields", "Such as \"dofs.velocity vm=fem.vonMisesPerNode\"."),
    VALUE(cell_fields, "cellsDataFields", "Such as \"fem.vonMisesPerElement\"."),
};

static const graze_attribute mesh_attributes[] = {
    MESH_ATTRIBUTES,
    CELL_ATTRIBUTES("1"),
    ROW(wish.format, "format", GRAZE_CHOICE, "ALL", "Of the files.",
        .choices = "ALL vtkxml vtk netgen tetgen gmsh obj"),
};

static const graze_attribute surface_attributes[] = {
    MESH_ATTRIBUTES,
    VALUE(listed[GZ_TRIANGLES], "triangle",
          "Triangles, or a link to them, in place of the topology's."),
    VALUE(listed[GZ_QUADS], "quad", "Likewise; each is cut in two."),
    ROW(binary, "binaryformat", GRAZE_BOOL, "1", "As in SOFA, 1 writes text and 0 writes binary."),
};

static const graze_attribute state_attributes[] = {
    FILE_NAME("filename"),
    ROW(wish.holds[GZ_POSITIONS], "writeX", GRAZE_BOOL, "1", "Write the positions."),
    ROW(wish.holds[GZ_REST_POSITIONS], "writeX0", GRAZE_BOOL, "0", "Write the rest positions."),
    ROW(wish.holds[GZ_VELOCITIES], "writeV", GRAZE_BOOL, "0", "Write the velocities."),
    ROW(wish.holds[GZ_FORCES], "writeF", GRAZE_BOOL, "0", "Write the forces of the last solve."),
    ROW(wish.times, "time", GRAZE_REALS, NULL, "When to write; with a period, when to start.",
        .unit = "s", .flags = GRAZE_NOT_NEGATIVE),
    ROW(wish.period, "period", GRAZE_REAL, "0", "Between records; 0 for every step.", .unit = "s",
        .flags = GRAZE_NOT_NEGATIVE),
    GZ_LACKING("stopAt", "0"),
    GZ_INERT("DOFsX DOFsV keperiod"),
};

static const graze_attribute track_attributes[] = {
    FILE_NAME("fileName"),
    ROW(wish.tracked, "indices", GRAZE_INDICES, NULL, "The points to follow."),
    ROW(wish.holds[GZ_POSITIONS], "ExportPositions", GRAZE_BOOL, "0", "Write NAME_x.txt."),
    ROW(wish.holds[GZ_VELOCITIES], "ExportVelocities", GRAZE_BOOL, "0", "Write NAME_v.txt."),
    ROW(wish.holds[GZ_FORCES], "ExportForces", GRAZE_BOOL, "0", "Write NAME_f.txt."),
    GZ_INERT(
        "PositionsColor VelocitiesColor ForcesColor TrajectoriesColor TrajectoriesPrecision sizeFactor"),
};

#define EXPORTER(symbol, name, summary, table, kind, prepare_)                                     \
    GZ_COMPONENT(symbol, exporter, name, NULL, summary, table, .role = GZ_ROLE_EXPORTER,           \
                 .flags = GZ_ANY_ATTRIBUTES | GZ_ANY_TEMPLATE, .variant = (kind), .build = build,  \
                 .prepare = (prepare_))

EXPORTER(grid_exporter, "VTKExporter", "Writes a mesh with values on it, for ParaView.",
         grid_attributes, GZ_EXPORT_GRID, prepare_mesh);
EXPORTER(mesh_exporter, "MeshExporter", "Writes a mesh, in several formats.", mesh_attributes,
         GZ_EXPORT_MESH, prepare_mesh);
EXPORTER(surface_exporter, "STLExporter", "Writes a surface as STL.", surface_attributes,
         GZ_EXPORT_SURFACE, prepare_mesh);
EXPORTER(state_writer, "WriteState",
         "Writes a state at given times, compressed if the name ends in .gz.", state_attributes,
         GZ_EXPORT_STATE, prepare_series);
EXPORTER(monitor, "Monitor", "Writes some points of a state after every step, for gnuplot.",
         track_attributes, GZ_EXPORT_TRACKS, prepare_series);

GRAZE_PLUGIN(&grid_exporter, &mesh_exporter, &surface_exporter, &state_writer, &monitor);
