/* Gathering one step into a grid, and writing it in VTK's XML format with raw appended arrays. */
#include "output/vtk/grid.h"

#include "output/contact_view.h"

#include <string.h>

enum {
    VTK_VERTEX = 1,
    VTK_LINE = 3,
    VTK_TRIANGLE = 5,
    VTK_QUAD = 9,
    VTK_TETRA = 10,
    VTK_HEXAHEDRON = 12
};

/* The values of the cell array "part". */
enum {
    PART_STATE,
    PART_MODEL,
    PART_CONTACT
};

/* Round shapes are cut more coarsely in a crowd, which would otherwise fill the disk. */
enum {
    FINE_SIDES = 24,
    COARSE_SIDES = 8,
    CROWD = 500
};

typedef struct cell_owner {
    uint8_t part;
    uint32_t index;
    size_t first_point;
} cell_owner;

static const gz_vec3 zero = {0, 0, 0};
static const float no_stress = -1; /* Marks a cell that no force field has as an element. */

static graze_status add_point(gz_vtk_grid *grid, gz_vec3 point, gz_vec3 velocity, gz_vec3 force) {
    GZ_NEED(gz_array_push(&grid->points, point));
    for (int axis = 0; axis < 3; axis++) {
        GZ_NEED(gz_array_push(&grid->velocities, (float)gz_axis(velocity, axis)));
        GZ_NEED(gz_array_push(&grid->forces, (float)gz_axis(force, axis)));
    }
    return GRAZE_OK;
}

static graze_status add_typed_cells(gz_vtk_grid *grid, cell_owner owner, gz_cells cells,
                                    uint8_t type) {
    for (size_t cell = 0; cell < cells.count; cell++) {
        for (size_t at = cell * cells.width; at < (cell + 1) * cells.width; at++) {
            const size_t point = owner.first_point + (cells.corners ? cells.corners[at] : at);
            GZ_NEED(gz_array_push(&grid->corners, (int64_t)point));
        }
        GZ_NEED(gz_array_push(&grid->ends, (int64_t)grid->corners.count));
        GZ_NEED(gz_array_push(&grid->types, type));
        GZ_NEED(gz_array_push(&grid->parts, owner.part));
        GZ_NEED(gz_array_push(&grid->owners, owner.index));
    }
    return GRAZE_OK;
}

static graze_status add_cells(gz_vtk_grid *grid, cell_owner owner, gz_cells cells) {
    static const uint8_t types[] = {[1] = VTK_VERTEX, [2] = VTK_LINE, [3] = VTK_TRIANGLE};
    return add_typed_cells(grid, owner, cells, types[cells.width]);
}

/* Only those of the highest dimension. */
static graze_status add_state_cells(gz_vtk_grid *grid, cell_owner owner, const gz_state *state) {
    const gz_mesh mesh = gz_state_mesh(state);
    if (mesh.tetrahedra.count + mesh.hexahedra.count > 0) {
        GZ_TRY(add_typed_cells(grid, owner, gz_cells_of(mesh.tetrahedra, 4), VTK_TETRA));
        return add_typed_cells(grid, owner, gz_cells_of(mesh.hexahedra, 8), VTK_HEXAHEDRON);
    }
    if (mesh.triangles.count + mesh.quads.count > 0) {
        GZ_TRY(add_cells(grid, owner, gz_cells_of(mesh.triangles, 3)));
        return add_typed_cells(grid, owner, gz_cells_of(mesh.quads, 4), VTK_QUAD);
    }
    return add_cells(grid, owner, gz_edges_or_points(state, mesh));
}

static graze_status add_states(gz_vtk_grid *grid, const gz_world *world) {
    GZ_NEED(gz_array_resize(&grid->first_points, world->states.count) &&
            gz_array_resize(&grid->first_cells, world->states.count));
    for (uint32_t i = 0; i < world->states.count; i++) {
        const gz_state *state = gz_state_at(world, i);
        if (!state->source) {
            continue;
        }
        grid->first_points.items[i] = grid->points.count;
        grid->first_cells.items[i] = grid->types.count;
        GZ_TRY(add_state_cells(grid, (cell_owner){PART_STATE, i, grid->points.count}, state));
        for (size_t k = 0; k < state->size; k++) {
            const gz_vec3 velocity = gz_load3(state->v + k * gz_velocity_width(state));
            GZ_TRY(add_point(grid, gz_state_point(state, k), velocity, zero));
        }
    }
    return GRAZE_OK;
}

static gz_vec3 velocity_at(const gz_model *model, uint32_t piece, gz_vec3 point) {
    const gz_state *state = model->state;
    if (!state) {
        return zero;
    }
    const bool on_edge = model->kind == GZ_CAPSULE && model->mesh;
    const size_t index = state->body ? 0 : on_edge ? model->mesh->corners[2 * piece] : piece;
    const double *v = state->v + index * gz_velocity_width(state);
    const gz_vec3 spin = state->kind == GZ_RIGID3 ? gz_load3(v + 3) : zero;
    return gz_add(gz_load3(v), gz_cross(spin, gz_sub(point, gz_state_center(state, index))));
}

static graze_status add_piece(gz_vtk_grid *grid, const gz_world *world, uint32_t index,
                              uint32_t piece, double half_size) {
    const gz_model *model = gz_model_at(world, index);
    const bool crowded = world->models.count > CROWD || model->element_count > CROWD;
    gz_cell_mesh surface;
    GZ_TRY(gz_piece_mesh(&grid->tessellator, model, piece, crowded ? COARSE_SIDES : FINE_SIDES,
                         half_size, &surface));
    GZ_TRY(add_cells(grid, (cell_owner){PART_MODEL, index, grid->points.count}, surface.cells));
    const gz_pose pose = gz_model_pose(model, piece);
    for (size_t i = 0; i < surface.vertex_count; i++) {
        const gz_vec3 point = gz_to_world(pose, gz_load3(surface.vertices + 3 * i));
        GZ_TRY(add_point(grid, point, velocity_at(model, piece, point), zero));
    }
    return GRAZE_OK;
}

static graze_status add_models(gz_vtk_grid *grid, const gz_world *world, double half_size) {
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        if (!model->source) {
            continue;
        }
        if (gz_is_deforming(model)) {
            const size_t first = grid->first_points.items[model->state->index];
            GZ_TRY(add_cells(grid, (cell_owner){PART_MODEL, i, first}, gz_model_cells(model)));
            continue;
        }
        for (uint32_t piece = 0; piece < gz_piece_count(model); piece++) {
            GZ_TRY(add_piece(grid, world, i, piece, half_size));
        }
    }
    return GRAZE_OK;
}

static graze_status add_contacts(gz_vtk_grid *grid, const gz_contact_set *found) {
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch *touch = &found->touches.items[i];
        const cell_owner owner = {PART_CONTACT, gz_touch_models(touch).b, grid->points.count};
        GZ_TRY(add_cells(grid, owner, (gz_cells){NULL, touch->count, 1}));
        for (uint32_t k = 0; k < touch->count; k++) {
            const gz_contact_view contact = gz_view_contact(found, touch, k);
            GZ_TRY(add_point(grid, contact.position, zero, contact.force));
        }
    }
    return GRAZE_OK;
}

/* The half size of a plane's square: well past every point so far. */
static double plane_half_size(const gz_vtk_grid *grid) {
    double farthest = 0;
    for (size_t i = 0; i < grid->points.count; i++) {
        farthest = gz_max(farthest, gz_length(grid->points.items[i]));
    }
    return 1 + 1.5 * farthest;
}

static graze_status add_reactions(gz_vtk_grid *grid, const gz_engine *engine) {
    GZ_NEED(gz_array_resize(&grid->reactions, 3 * grid->points.count));
    memset(grid->reactions.items, 0, grid->reactions.count * sizeof(float));
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        const gz_state *state = gz_state_at(&engine->world, i);
        const double *found = gz_reactions_on(engine, state);
        for (size_t k = 0; found && k < 3 * (size_t)state->size; k++) {
            grid->reactions.items[3 * grid->first_points.items[i] + k] =
                (float)found[k / 3 * gz_velocity_width(state) + k % 3];
        }
    }
    return GRAZE_OK;
}

/* Where a force field's elements are its state's cells, each shows its own stress. */
static void add_element_stresses(void *context, const gz_force *force, const gz_stresses *found) {
    gz_vtk_grid *grid = context;
    const gz_mesh mesh = gz_state_mesh(force->state);
    const bool solid = mesh.tetrahedra.count + mesh.hexahedra.count > 0;
    size_t cell = grid->first_cells.items[force->state->index];
    for (gz_cell_kind kind = solid ? GZ_TETRAHEDRA : GZ_TRIANGLES, last = kind + 1; kind <= last;
         kind++) {
        const size_t end = cell + gz_cell_count(&mesh, kind);
        for (size_t k = cell; mesh.cells[kind].values == found->corners.values && k < end; k++) {
            float *sum = &grid->cell_stresses.items[k];
            *sum = (*sum == no_stress ? 0 : *sum) + (float)found->of_elements.items[k - cell];
        }
        cell = end;
    }
}

static float mean_corner_stress(const gz_vtk_grid *grid, size_t cell) {
    const int64_t first = cell ? grid->ends.items[cell - 1] : 0, end = grid->ends.items[cell];
    float mean = 0;
    for (int64_t k = first; k < end; k++) {
        mean += grid->point_stresses.items[grid->corners.items[k]] / (float)(end - first);
    }
    return mean;
}

static graze_status add_stresses(gz_vtk_grid *grid, const gz_engine *engine) {
    GZ_NEED(gz_array_resize(&grid->cell_stresses, grid->types.count) &&
            gz_array_resize(&grid->point_stresses, grid->points.count));
    for (size_t cell = 0; cell < grid->types.count; cell++) {
        grid->cell_stresses.items[cell] = no_stress;
    }
    GZ_TRY(gz_find_stress_field(engine, &grid->field, add_element_stresses, grid));
    memset(grid->point_stresses.items, 0, grid->points.count * sizeof(float));
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        const gz_state *state = gz_state_at(&engine->world, i);
        for (size_t k = 0; k < state->size; k++) {
            const double stress = gz_stress_at(&grid->field, state, k);
            grid->point_stresses.items[grid->first_points.items[i] + k] =
                isnan(stress) ? 0 : (float)stress;
        }
    }
    for (size_t cell = 0; cell < grid->types.count; cell++) {
        if (grid->cell_stresses.items[cell] == no_stress) {
            grid->cell_stresses.items[cell] = mean_corner_stress(grid, cell);
        }
    }
    return GRAZE_OK;
}

graze_status gz_vtk_grid_fill(gz_vtk_grid *grid, const gz_engine *engine) {
    const gz_world *world = &engine->world;
    grid->points.count = grid->velocities.count = grid->forces.count = 0;
    grid->corners.count = grid->ends.count = 0;
    grid->types.count = grid->parts.count = grid->owners.count = 0;
    GZ_TRY(add_states(grid, world));
    if (grid->epoch != world->epoch) {
        grid->epoch = world->epoch;
        grid->plane_half_size = gz_max(grid->plane_half_size, plane_half_size(grid));
    }
    GZ_TRY(add_models(grid, world, grid->plane_half_size));
    GZ_TRY(add_contacts(grid, &world->found));
    GZ_TRY(add_reactions(grid, engine));
    return add_stresses(grid, engine);
}

typedef struct data_array {
    const char *before; /* The tags between it and the array before. */
    const char *name, *type;
    int components;
    const void *items;
    uint64_t size;
} data_array;

#define BYTES_OF(array) (array).items, (array).count * sizeof *(array).items

void gz_vtk_grid_write(const gz_vtk_grid *grid, gz_output *output) {
    const data_array arrays[] = {
        {"<Points>\n", "Points", "Float64", 3, BYTES_OF(grid->points)},
        {"</Points>\n<PointData>\n", "velocity", "Float32", 3, BYTES_OF(grid->velocities)},
        {"", "force", "Float32", 3, BYTES_OF(grid->forces)},
        {"", "reaction", "Float32", 3, BYTES_OF(grid->reactions)},
        {"", "stress", "Float32", 1, BYTES_OF(grid->point_stresses)},
        {"</PointData>\n<CellData>\n", "part", "UInt8", 1, BYTES_OF(grid->parts)},
        {"", "index", "UInt32", 1, BYTES_OF(grid->owners)},
        {"", "stress", "Float32", 1, BYTES_OF(grid->cell_stresses)},
        {"</CellData>\n<Cells>\n", "connectivity", "Int64", 1, BYTES_OF(grid->corners)},
        {"", "offsets", "Int64", 1, BYTES_OF(grid->ends)},
        {"", "types", "UInt8", 1, BYTES_OF(grid->types)},
    };
    gz_output_format(output,
                     "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" "
                     "byte_order=\"%s\" header_type=\"UInt64\">\n<UnstructuredGrid>\n"
                     "<Piece NumberOfPoints=\"%zu\" NumberOfCells=\"%zu\">\n",
                     __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "BigEndian" : "LittleEndian",
                     grid->points.count, grid->types.count);
    size_t offset = 0;
    for (const data_array *array = arrays; array < arrays + GZ_COUNT(arrays); array++) {
        gz_output_format(output,
                         "%s<DataArray Name=\"%s\" type=\"%s\" NumberOfComponents=\"%d\" "
                         "format=\"appended\" offset=\"%zu\"/>\n",
                         array->before, array->name, array->type, array->components, offset);
        offset += sizeof array->size + array->size;
    }
    gz_output_text(output,
                   "</Cells>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_");
    for (const data_array *array = arrays; array < arrays + GZ_COUNT(arrays); array++) {
        gz_output_bytes(output, &array->size, sizeof array->size);
        gz_output_bytes(output, array->items, array->size);
    }
    gz_output_text(output, "\n</AppendedData>\n</VTKFile>\n");
}

void gz_vtk_grid_free(gz_vtk_grid *grid) {
    gz_array_free(&grid->points);
    gz_array_free(&grid->velocities);
    gz_array_free(&grid->forces);
    gz_array_free(&grid->reactions);
    gz_array_free(&grid->point_stresses);
    gz_array_free(&grid->cell_stresses);
    gz_stress_field_free(&grid->field);
    gz_array_free(&grid->first_cells);
    gz_array_free(&grid->corners);
    gz_array_free(&grid->ends);
    gz_array_free(&grid->types);
    gz_array_free(&grid->parts);
    gz_array_free(&grid->owners);
    gz_array_free(&grid->first_points);
    gz_tessellator_free(&grid->tessellator);
}
