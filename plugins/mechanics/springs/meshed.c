/* MeshSpringForceField and RegularGridSpringForceField: springs along a topology's elements. */
#include "springs.h"

#include <float.h>
#include <string.h>

typedef struct law {
    double stiffness, damping;
} law;

typedef struct meshed {
    spring_set set;
    law all, laws[GZ_CELL_KINDS];
    int32_t range[2];
    bool tension_only;
} meshed;

static const char *const stiffness_names[] = {"linesStiffness", "trianglesStiffness",
                                              "quadsStiffness", "tetrahedraStiffness",
                                              "cubesStiffness"};
static const char *const damping_names[] = {"linesDamping", "trianglesDamping", "quadsDamping",
                                            "tetrahedraDamping", "cubesDamping"};

/* Where a scene gives both, SOFA takes the one whose name comes later in the alphabet. */
static bool own_wins(const meshed *self, const char *own, const char *common) {
    const gz_component *component = self->set.force.source;
    return gz_given(component, own) && (!gz_given(component, common) || strcmp(own, common) > 0);
}

static law law_for(const meshed *self, gz_cell_kind kind) {
    const law own = self->laws[kind];
    return (law){own_wins(self, stiffness_names[kind], "stiffness") ? own.stiffness
                                                                    : self->all.stiffness,
                 own_wins(self, damping_names[kind], "damping") ? own.damping : self->all.damping};
}

/* The law is for a spring of unit length. */
static bool add_spring(meshed *self, uint32_t a, uint32_t b, law unit, double length) {
    const double scale = length > DBL_EPSILON ? length : 1;
    return gz_array_push(&self->set.springs,
                         (spring){a, b, unit.stiffness / scale, unit.damping / scale, length,
                                  .tension_only = self->tension_only});
}

static bool in_range(const meshed *self, uint32_t a, uint32_t b) {
    const int64_t lower = a < b ? a : b;
    return lower >= self->range[0] && (self->range[1] < 0 || lower <= self->range[1]);
}

static graze_status join_corners(meshed *self, const uint32_t *corners, uint32_t count, law unit) {
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = i + 1; j < count; j++) {
            const uint32_t a = corners[i], b = corners[j];
            bool is_new;
            GZ_TRY(is_new_pair(&self->set, a, b, &is_new));
            if (is_new && in_range(self, a, b)) {
                GZ_NEED(add_spring(self, a, b, unit, rest_distance(&self->set, a, b)));
            }
        }
    }
    return GRAZE_OK;
}

static graze_status list_on_mesh(meshed *self) {
    const gz_topology *topology = self->set.topology;
    for (gz_cell_kind kind = GZ_EDGES; kind < GZ_CELL_KINDS; kind++) {
        const law unit = law_for(self, kind);
        const graze_indices cells = topology->mesh.cells[kind];
        const uint32_t width = gz_corner_count(kind);
        for (size_t i = 0; (unit.stiffness != 0 || unit.damping != 0) && i < cells.count;
             i += width) {
            GZ_TRY(join_corners(self, cells.values + i, width, unit));
        }
    }
    return GRAZE_OK;
}

/* Joins every point to its neighbour one `step` away, if it has one. */
static bool join_neighbours(meshed *self, const gz_grid *grid, const int64_t step[3], law unit) {
    const int64_t n[3] = {grid->points[0], grid->points[1], grid->points[2]};
    const double length = gz_length(
        gz_mul_each(grid->spacing, gz_v3((double)step[0], (double)step[1], (double)step[2])));
    for (int64_t a = 0; n[0] && n[1] && a < n[0] * n[1] * n[2]; a++) {
        const int64_t x = a % n[0] + step[0], y = a / n[0] % n[1] + step[1];
        const int64_t z = a / n[0] / n[1] + step[2];
        if (x >= 0 && x < n[0] && y >= 0 && y < n[1] && z >= 0 && z < n[2] &&
            !add_spring(self, (uint32_t)a, (uint32_t)(x + n[0] * (y + n[1] * z)), unit, length)) {
            return false;
        }
    }
    return true;
}

static graze_status list_on_grid(meshed *self, const gz_component *component) {
    static const gz_cell_kind by_axes[] = {GZ_EDGES, GZ_QUADS, GZ_HEXAHEDRA};
    const gz_topology *topology = self->set.topology;
    if (topology->dynamic) {
        gz_warn(component, "as in SOFA, it has no springs on a container" GZ_HINT
                           "use a MeshSpringForceField");
        return GRAZE_OK;
    }
    if (!topology->grid || topology->grid->hexahedron_in_cell) {
        return gz_refuse(component,
                         "it needs a RegularGridTopology" GZ_HINT "use a MeshSpringForceField");
    }
    /* Of a point's 26 neighbours, the 13 that come after it. */
    for (int neighbour = 14; neighbour < 27; neighbour++) {
        const int64_t step[3] = {neighbour % 3 - 1, neighbour / 3 % 3 - 1, neighbour / 9 - 1};
        const law unit = law_for(self, by_axes[!!step[0] + !!step[1] + !!step[2] - 1]);
        if (unit.stiffness != 0 || unit.damping != 0) {
            GZ_NEED(join_neighbours(self, topology->grid, step, unit));
        }
    }
    return GRAZE_OK;
}

static graze_status derive_on_mesh(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    return finish_springs(instance, engine, list_on_mesh(instance));
}

static graze_status remesh_on_mesh(void *instance, gz_component *component, gz_engine *engine,
                                   const gz_remesh *remesh) {
    (void)engine;
    meshed *self = instance;
    if (self->set.topology->held_kinds != 1 << GZ_EDGES) {
        gz_warn_in_remesh(remesh, component,
                          "its springs come and go with their elements; in SOFA one goes only with "
                          "a point, and none comes");
    }
    return GRAZE_OK;
}

static graze_status build_on_grid(void *instance, gz_component *component, gz_engine *engine) {
    ((spring_set *)instance)->topology_link =
        gz_peek(component->node, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE);
    return build_mesh_springs(instance, component, engine);
}

static graze_status derive_on_grid(void *instance, gz_component *component, gz_engine *engine) {
    return finish_springs(instance, engine, list_on_grid(instance, component));
}

#define ROW(...) GRAZE_ATTRIBUTE(meshed, __VA_ARGS__)
/* NOLINTBEGIN(bugprone-macro-parentheses): `field` is part of a member's name. */
#define LAW(field, stiffness_name, damping_name, stiffness_default, damping_default, what)         \
    ROW(field.stiffness, stiffness_name, GRAZE_REAL, stiffness_default,                            \
        "Stiffness times rest length, " what ".", .unit = "N"),                                    \
        ROW(field.damping, damping_name, GRAZE_REAL, damping_default,                              \
            "Damping times rest length, " what ".", .unit = "N s")
/* NOLINTEND(bugprone-macro-parentheses) */
#define KIND(kind, prefix)                                                                         \
    LAW(laws[kind], prefix "Stiffness", prefix "Damping", NULL, NULL, "in " prefix)

static const graze_attribute mesh_attributes[] = {
    SPRING_ATTRIBUTES(meshed),
    GZ_TOPOLOGY_LINK(meshed, set.topology_link),
    LAW(all, "stiffness", "damping", "0", "0", "for every kind of element"),
    KIND(GZ_EDGES, "lines"),
    KIND(GZ_TRIANGLES, "triangles"),
    KIND(GZ_QUADS, "quads"),
    ROW(laws[GZ_TETRAHEDRA].stiffness, "tetrahedraStiffness", GRAZE_REAL, NULL,
        "Stiffness times rest length, in tetrahedra.", .aliases = "tetrasStiffness", .unit = "N"),
    ROW(laws[GZ_TETRAHEDRA].damping, "tetrahedraDamping", GRAZE_REAL, NULL,
        "Damping times rest length, in tetrahedra.", .aliases = "tetrasDamping", .unit = "N s"),
    KIND(GZ_HEXAHEDRA, "cubes"),
    ROW(tension_only, "noCompression", GRAZE_BOOL, "0", "The springs never push."),
    ROW(range, "localRange", GRAZE_INT, "-1 -1", "Keep the springs whose lower point is in here.",
        .width = 2),
    GZ_INERT("spring lengths elongationOnly enabled springsIndices1 springsIndices2"),
};

static const graze_attribute grid_attributes[] = {
    SPRING_ATTRIBUTES(meshed),
    LAW(all, "stiffness", "damping", "100", "5", "for every kind of element"),
    KIND(GZ_EDGES, "lines"),
    KIND(GZ_QUADS, "quads"),
    KIND(GZ_HEXAHEDRA, "cubes"),
    GZ_LACKING("spring", ""),
};

#define MESHED_CHANGEABLE                                                                          \
    "stiffness damping linesStiffness linesDamping trianglesStiffness trianglesDamping "           \
    "quadsStiffness quadsDamping tetrahedraStiffness tetrahedraDamping cubesStiffness "            \
    "cubesDamping noCompression rayleighStiffness"

GZ_COMPONENT(mesh_springs, meshed, "MeshSpringForceField", "ParallelMeshSpringForceField",
             "A spring between every two corners of each element.", mesh_attributes,
             .role = GZ_ROLE_FORCE, .flags = GZ_ANY_TEMPLATE, .build = build_mesh_springs,
             .derive = derive_on_mesh, .remesh = remesh_on_mesh, .changeable = MESHED_CHANGEABLE);
GZ_COMPONENT(grid_springs, meshed, "RegularGridSpringForceField", NULL,
             "Springs along the edges and diagonals of a regular grid.", grid_attributes,
             .role = GZ_ROLE_FORCE, .flags = GZ_ANY_TEMPLATE, .build = build_on_grid,
             .derive = derive_on_grid, .prepare = warn_if_assembled, .remesh = gz_remesh_nothing,
             .changeable = MESHED_CHANGEABLE);
