/* Full grids: a box, or that box bent into a cylinder or a ball. */
#include "lattice.h"

/* The variants. A bare grid's points stay as they were given. */
enum {
    BARE,
    BOX,
    CYLINDER,
    BALL
};

typedef struct full_grid {
    gz_topology topology;
    gz_grid grid;
    lattice_settings lattice;
    double origin[3], axis[3], radius, length;
    bool with_quads, with_triangles, with_edges, with_hexahedra;
} full_grid;

/* Lists the elements that span the axes in each word of `spans`: "x y z" gives every edge. */
static graze_status list_cells(full_grid *self, gz_arena *arena, gz_cell_kind kind,
                               const char *spans) {
    const uint32_t width = gz_corner_count(kind), axes = width == 8 ? 3 : width / 2;
    const lattice_index points = points_of(&self->grid);
    uint32_t *all =
        GZ_NEW(arena, uint32_t, (size_t)volume_of(points) * width * (axes == 3 ? 1 : 3));
    GZ_NEED(all);
    size_t count = 0;
    for (const char *span = spans; *span; span += axes + (span[axes] == ' ')) {
        lattice_index starts = points;
        for (uint32_t k = 0; k < axes; k++) {
            starts.along[span[k] - 'x']--;
        }
        for (uint32_t i = 0; i < volume_of(starts); i++) {
            const lattice_index start = unflatten(starts, i);
            for (uint32_t corner = 0; corner < width; corner++) {
                lattice_index at = start;
                for (uint32_t k = 0; k < axes; k++) {
                    at.along[span[k] - 'x'] += corner_of((lattice_index){{0}}, corner).along[k];
                }
                all[count++] = flatten(points, at);
            }
        }
    }
    self->topology.mesh.cells[kind] = (graze_indices){all, count};
    return GRAZE_OK;
}

static graze_status list_elements(full_grid *self, gz_arena *arena) {
    gz_mesh *mesh = &self->topology.mesh;
    *mesh = (gz_mesh){.points = mesh->points};
    GZ_TRY(list_cells(self, arena, GZ_HEXAHEDRA, "xyz"));
    if (self->with_quads || self->with_triangles) {
        GZ_TRY(list_cells(self, arena, GZ_QUADS, "xy xz yz"));
    }
    if (self->with_triangles) {
        GZ_TRY(gz_list_parts(arena, mesh, (gz_parts){GZ_QUADS, GZ_TRIANGLES, GZ_QUAD_HALVES, false},
                             &mesh->triangles));
    }
    if (self->with_edges && mesh->triangles.count) {
        return gz_add_missing_parts(arena, mesh,
                                    (gz_parts){GZ_TRIANGLES, GZ_EDGES, GZ_TRIANGLE_EDGES, false});
    }
    return self->with_edges ? list_cells(self, arena, GZ_EDGES, "x y z") : GRAZE_OK;
}

/* From -radius to radius along the first `round_axes`, with each square shell made round. */
static gz_vec3 place_round(const full_grid *self, lattice_index at, int round_axes) {
    double p[3] = {0}, shell = 0;
    for (int axis = 0; axis < round_axes; axis++) {
        const uint32_t cells = self->grid.points[axis] - 1;
        p[axis] = cells ? at.along[axis] * 2 * self->radius / cells - self->radius : 0;
        shell = gz_max(shell, fabs(p[axis]));
    }
    gz_vec3 local = gz_scale(gz_unit_or(gz_load3(p), gz_v3(0, 0, 0)), shell);
    if (round_axes == 2 && self->grid.points[2] > 1) {
        local.z = at.along[2] * self->length / (self->grid.points[2] - 1);
    }
    const gz_vec3 z = gz_unit_or(gz_load3(self->axis), gz_v3(0, 0, 1));
    const gz_vec3 hint = z.y * z.y + z.z * z.z < 1e-12 ? gz_v3(0, 1, 0) : gz_v3(1, 0, 0);
    const gz_vec3 y = gz_unit_or(gz_cross(z, hint), hint);
    return gz_add(gz_load3(self->origin),
                  gz_mat3_apply_transposed((gz_mat3){{gz_cross(y, z), y, z}}, local));
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    full_grid *self = instance;
    const int form = component->builder->variant;
    apply_shorthands(&self->lattice, component);
    GZ_TRY(lay_out_lattice(&self->lattice, component, 0, &self->grid));
    if (form == BOX && self->lattice.cell_width > 0) {
        gz_warn(component, "\"cellWidth\" divides its bounds; SOFA keeps the spacing that \"n\" "
                           "gives, and so grows past them");
    }
    if (gz_written(component, "p0")) {
        self->grid.origin = gz_load3(self->origin);
    }
    const lattice_index counts = points_of(&self->grid), cells = cells_of(&self->grid);
    if (form != BARE) {
        double *points = GZ_NEW(&engine->arena, double, 3 * (size_t)volume_of(counts));
        GZ_NEED(points);
        for (uint32_t i = 0; i < volume_of(counts); i++) {
            const lattice_index at = unflatten(counts, i);
            gz_store3(points + 3 * (size_t)i, form == BOX
                                                  ? lattice_point(&self->grid, at)
                                                  : place_round(self, at, form == BALL ? 3 : 2));
        }
        self->topology.mesh.points = (graze_reals){points, 3 * (size_t)volume_of(counts)};
    }
    GZ_TRY(list_elements(self, &engine->arena));
    self->topology.grid = form == BOX ? &self->grid : NULL;
    self->topology.point_count = volume_of(counts);
    self->topology.rows = cells.along[1] ? cells.along[1] : 1;
    self->topology.columns = cells.along[0] ? cells.along[0] : self->topology.rows;
    return complete_topology(&self->topology, component, engine, WHERE_NONE_IS_GIVEN);
}

#define GRID_ATTRIBUTES(outputs)                                                                   \
    LATTICE_COUNTS(full_grid), TOPOLOGY_ATTRIBUTES(full_grid, outputs),                            \
        GRAZE_ATTRIBUTE(full_grid, with_quads, "computeQuadList", GRAZE_BOOL, "true",              \
                        "List the quads between cells."),                                          \
        GRAZE_ATTRIBUTE(full_grid, with_triangles, "computeTriangleList", GRAZE_BOOL, "true",      \
                        "List two triangles for each quad; their diagonals are edges too."),       \
        GRAZE_ATTRIBUTE(full_grid, with_edges, "computeEdgeList", GRAZE_BOOL, "true",              \
                        "List the edges in the grid's own order."),                                \
        GRAZE_ATTRIBUTE(full_grid, with_hexahedra, "computeHexaList", GRAZE_BOOL, "true",          \
                        "Only for links: the hexahedra are always listed.",                        \
                        .flags = GZ_ADDED_LATER),                                                  \
        GZ_INERT("computePointList createTexCoords")

#define ROUND_ATTRIBUTES(center_help)                                                              \
    GRID_ATTRIBUTES(GZ_OUTPUT),                                                                    \
        GRAZE_ATTRIBUTE(full_grid, origin, "center", GRAZE_REAL, "0 0 0", center_help, .width = 3, \
                        .unit = "m"),                                                              \
        GRAZE_ATTRIBUTE(full_grid, axis, "axis", GRAZE_REAL, "0 0 1",                              \
                        "The direction of the grid's third index.", .width = 3,                    \
                        .flags = GRAZE_NOT_ALL_ZERO),                                              \
        GRAZE_ATTRIBUTE(full_grid, radius, "radius", GRAZE_REAL, "1", "The radius.", .unit = "m",  \
                        .flags = GRAZE_NOT_NEGATIVE)

static const graze_attribute bare_attributes[] = {GRID_ATTRIBUTES(0)};

static const graze_attribute box_attributes[] = {
    GRID_ATTRIBUTES(GZ_OUTPUT),
    LATTICE_BOUNDS(full_grid, "1 1 1"),
    GRAZE_ATTRIBUTE(full_grid, origin, "p0", GRAZE_REAL, NULL,
                    "The first point, if it is not to be at min.", .width = 3, .unit = "m"),
};

static const graze_attribute cylinder_attributes[] = {
    ROUND_ATTRIBUTES("The centre of the first end."),
    GRAZE_ATTRIBUTE(full_grid, length, "length", GRAZE_REAL, "1", "Along the axis.", .unit = "m"),
};

static const graze_attribute ball_attributes[] = {ROUND_ATTRIBUTES("The centre.")};

GZ_COMPONENT(bare_grid, full_grid, "GridTopology", "Grid",
             "The elements of a grid, between points that are given.", bare_attributes,
             .role = GZ_ROLE_TOPOLOGY, .build = build, .variant = BARE);
GZ_COMPONENT(regular_grid, full_grid, "RegularGridTopology", "RegularGrid",
             "A box, a sheet or a line of equal cells.", box_attributes, .role = GZ_ROLE_TOPOLOGY,
             .build = build, .variant = BOX);
GZ_COMPONENT(cylinder_grid, full_grid, "CylinderGridTopology", "CylinderGrid",
             "A grid in the shape of a cylinder.", cylinder_attributes, .role = GZ_ROLE_TOPOLOGY,
             .build = build, .variant = CYLINDER);
GZ_COMPONENT(sphere_grid, full_grid, "SphereGridTopology", "SphereGrid",
             "A grid in the shape of a ball.", ball_attributes, .role = GZ_ROLE_TOPOLOGY,
             .build = build, .variant = BALL);
