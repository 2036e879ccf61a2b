/* Sparse grids: the cells of a lattice that a surface touches or encloses. */
#include "geometry/shape.h"
#include "graph/mesh_reader.h"
#include "grid_levels.h"

enum {
    MOST_FINER_LEVELS = 8,
    BRANCHING = 1 /* A variant. */
};

typedef struct sparse_grid {
    gz_topology topology;
    gz_grid grid, finest;
    lattice_settings lattice;
    const char *filename;
    int32_t finer_levels;
    level_rules rules;
} sparse_grid;

static graze_status find_surface(sparse_grid *self, gz_component *component, gz_engine *engine,
                                 const gz_mesh **surface) {
    *surface = &self->topology.mesh;
    if (self->filename) {
        return gz_shared_mesh(engine, component, self->filename, surface);
    }
    if (!self->topology.mesh.points.count) {
        return gz_refuse(component, "it needs a surface: a \"filename\", or a \"position\"");
    }
    return check_indices(&self->topology, component);
}

static graze_status choose_bounds(lattice_settings *lattice, const gz_component *component,
                                  graze_reals points) {
    if (gz_length_squared(gz_load3(lattice->min)) == 0 &&
        gz_length_squared(gz_load3(lattice->max)) == 0) {
        const gz_aabb box = gz_points_bounds(points.values, points.count / 3);
        const gz_vec3 size = gz_sub(box.max, box.min);
        const gz_vec3 margin = {size.x / 100, size.y / 100, size.z / 100};
        gz_store3(lattice->min, gz_sub(box.min, margin));
        gz_store3(lattice->max, gz_add(box.max, margin));
    }
    for (int axis = 0; axis < 3; axis++) {
        lattice->n[axis] = lattice->n[axis] < 2 ? 2 : lattice->n[axis];
        if (!(lattice->max[axis] - lattice->min[axis] > 1e-100)) {
            return gz_refuse(component,
                             "its bounds have no thickness along %c" GZ_HINT
                             "give a \"min\" and a greater \"max\"",
                             'x' + axis);
        }
    }
    return GRAZE_OK;
}

/* Makes `grid` find the hexahedron of each cell of `from`, that being `rises` levels above. */
static graze_status keep_lookup(gz_arena *arena, const level *from, int rises, gz_grid *grid) {
    const uint32_t cells = volume_of(cells_of(&from->grid));
    uint32_t *held = gz_arena_copy(arena, from->first_in_cell, cells, sizeof *held);
    uint32_t *boundary = GZ_NEW(arena, uint32_t, from->piece_count);
    GZ_NEED(held && boundary);
    size_t boundary_count = 0;
    for (uint32_t i = 0; i < from->piece_count; i++) {
        const piece *own = &from->pieces[i];
        for (int above = 0; above < rises; above++) {
            held[own->cell] = from[above].pieces[held[own->cell]].parent;
        }
        boundary[i] = own->cell; /* Overwritten below, unless there is no boundary. */
    }
    for (uint32_t i = 0; i < from->piece_count; i++) {
        if (from->pieces[i].boundary) {
            boundary[boundary_count++] = from->pieces[i].cell;
        }
    }
    *grid = from->grid;
    grid->hexahedron_in_cell = held;
    /* Without boundary cells, a point outside takes the nearest of all. */
    grid->boundary_cells =
        (graze_indices){boundary, boundary_count ? boundary_count : from->piece_count};
    return GRAZE_OK;
}

static graze_status fill_grid(sparse_grid *self, const gz_mesh *surface, level *levels,
                              gz_arena *scratch, gz_arena *arena) {
    const int top = self->finer_levels;
    GZ_TRY(make_finest_level(scratch, surface, self->rules, &levels[0]));
    for (int i = 0; i < top; i++) {
        GZ_TRY(make_coarser_level(scratch, &levels[i], self->rules, &levels[i + 1]));
    }
    const bool branched = self->rules.branching && (top > 0 || self->rules.joined_by_edges);
    GZ_TRY(make_level_mesh(scratch, arena, &levels[top], branched, &self->topology.mesh));
    GZ_TRY(keep_lookup(arena, &levels[top], 0, &self->grid));
    if (self->rules.branching && top > 0) {
        GZ_TRY(keep_lookup(arena, &levels[0], top, &self->finest));
        self->grid.finest = &self->finest;
    }
    double *factors = GZ_NEW(arena, double, levels[top].piece_count);
    GZ_NEED(factors);
    for (uint32_t i = 0; i < levels[top].piece_count; i++) {
        factors[i] = levels[top].pieces[i].stiffness;
    }
    self->grid.stiffness_factors = factors;
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    sparse_grid *self = instance;
    const gz_mesh *surface;
    level levels[MOST_FINER_LEVELS + 1] = {0};
    self->rules.branching = component->builder->variant == BRANCHING;
    GZ_TRY(find_surface(self, component, engine, &surface));
    apply_shorthands(&self->lattice, component);
    GZ_TRY(choose_bounds(&self->lattice, component, surface->points));
    GZ_TRY(
        lay_out_lattice(&self->lattice, component, (uint32_t)self->finer_levels, &levels[0].grid));
    gz_arena scratch = {0};
    const graze_status status = fill_grid(self, surface, levels, &scratch, &engine->arena);
    gz_arena_free(&scratch);
    GZ_TRY(status);
    const gz_mesh mesh = self->topology.mesh;
    if (!mesh.hexahedra.count) {
        return gz_refuse(component, "none of its cells lies in the surface");
    }
    self->topology = (gz_topology){mesh, (uint32_t)(mesh.points.count / 3), &self->grid,
                                   .columns = 2, .rows = 1};
    component->product = &self->topology;
    return GRAZE_OK;
}

#define SPARSE_ATTRIBUTES                                                                          \
    TOPOLOGY_FILENAME(sparse_grid, "The surface to fill, unless position and triangles give it."), \
        LATTICE_COUNTS(sparse_grid), LATTICE_BOUNDS(sparse_grid, "0 0 0"),                         \
        TOPOLOGY_ATTRIBUTES(sparse_grid, 0),                                                       \
        GRAZE_ATTRIBUTE(sparse_grid, rules.weighted, "fillWeighted", GRAZE_BOOL, "true",           \
                        "Give boundary cells half the stiffness."),                                \
        GRAZE_ATTRIBUTE(sparse_grid, rules.only_inside, "onlyInsideCells", GRAZE_BOOL, "false",    \
                        "Leave out the boundary cells."),                                          \
        GRAZE_ATTRIBUTE(sparse_grid, finer_levels, "nbVirtualFinerLevels", GRAZE_INT, "0",         \
                        "Fill a grid with its cells halved this often, and merge that back.",      \
                        .max = MOST_FINER_LEVELS),                                                 \
        GZ_LACKING("facets", ""),                                                                  \
        GZ_INERT("dataResolution voxelSize marchingCubeStep convolutionSize")

static const graze_attribute plain_attributes[] = {SPARSE_ATTRIBUTES};

static const graze_attribute branching_attributes[] = {
    SPARSE_ATTRIBUTES,
    GRAZE_ATTRIBUTE(sparse_grid, rules.joined_by_edges, "finestConnectivity", GRAZE_BOOL, "true",
                    "Join two boundary cells only where the surface passes between them."),
};

GZ_COMPONENT(plain_sparse_grid, sparse_grid, "SparseGridTopology", "SparseGrid",
             "The cells of a grid that a surface touches or encloses.", plain_attributes,
             .role = GZ_ROLE_TOPOLOGY, .build = build);
GZ_COMPONENT(branching_sparse_grid, sparse_grid, "SparseGridRamificationTopology",
             "SparseGridRamification",
             "A sparse grid in which separate parts of one cell move apart.", branching_attributes,
             .role = GZ_ROLE_TOPOLOGY, .build = build, .variant = BRANCHING);
