#include "voxels.h"

static gz_vec3 point_of(const gz_mesh *mesh, uint32_t index) {
    return gz_load3(mesh->points.values + 3 * (size_t)index);
}

static uint32_t cell_holding(const gz_grid *grid, gz_vec3 point, bool *within) {
    gz_vec3 place;
    const uint32_t cell = gz_locate_in_grid(grid, point, &place);
    *within = gz_min(place.x, gz_min(place.y, place.z)) >= 0 &&
              gz_max(place.x, gz_max(place.y, place.z)) < 1;
    return cell;
}

static bool separates(gz_vec3 axis, const gz_vec3 *corners) {
    const double a = gz_dot(axis, corners[0]), b = gz_dot(axis, corners[1]);
    const double c = gz_dot(axis, corners[2]);
    const double reach = (fabs(axis.x) + fabs(axis.y) + fabs(axis.z)) / 2;
    return gz_min(a, gz_min(b, c)) > reach || gz_max(a, gz_max(b, c)) < -reach;
}

/* Against the unit cube about the origin (Akenine-Moller, "Fast 3D triangle-box overlap testing",
 * 2001). */
static bool touches_cube(const gz_vec3 *corners) {
    for (int i = 0; i < 3; i++) {
        const gz_vec3 axis = GZ_MAT3_IDENTITY.row[i];
        if (separates(axis, corners)) {
            return false;
        }
        for (int j = 0; j < 3; j++) {
            if (separates(gz_cross(axis, gz_sub(corners[(j + 1) % 3], corners[j])), corners)) {
                return false;
            }
        }
    }
    return !separates(gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0])),
                      corners);
}

/* Rounded to single precision, so that a face in the plane between two cells touches both. */
static bool touches_cell(const gz_grid *grid, lattice_index cell, const gz_vec3 *triangle) {
    const gz_vec3 centre = gz_add_scaled(lattice_point(grid, cell), grid->spacing, 0.5);
    gz_vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        const gz_vec3 offset = gz_sub(triangle[i], centre);
        corners[i] = gz_v3((float)(offset.x / grid->spacing.x), (float)(offset.y / grid->spacing.y),
                           (float)(offset.z / grid->spacing.z));
    }
    return touches_cube(corners);
}

static void mark_triangle(const gz_grid *grid, const gz_vec3 *triangle, uint8_t *cells) {
    const lattice_index counts = cells_of(grid);
    bool within;
    const lattice_index low = unflatten(
        counts, cell_holding(grid, gz_min_each(triangle[0], gz_min_each(triangle[1], triangle[2])),
                             &within));
    const lattice_index high = unflatten(
        counts, cell_holding(grid, gz_max_each(triangle[0], gz_max_each(triangle[1], triangle[2])),
                             &within));
    for (uint32_t z = low.along[2]; z <= high.along[2]; z++) {
        for (uint32_t y = low.along[1]; y <= high.along[1]; y++) {
            for (uint32_t x = low.along[0]; x <= high.along[0]; x++) {
                const lattice_index at = {{x, y, z}};
                if (!cells[flatten(counts, at)] && touches_cell(grid, at, triangle)) {
                    cells[flatten(counts, at)] = CELL_BOUNDARY;
                }
            }
        }
    }
}

static void mark_surface(const gz_grid *grid, const gz_mesh *surface, uint8_t *cells) {
    for (uint32_t i = 0; i < surface->points.count / 3; i++) {
        bool within;
        const uint32_t cell = cell_holding(grid, point_of(surface, i), &within);
        cells[cell] |= within ? CELL_BOUNDARY : 0;
    }
    for (gz_cell_kind kind = GZ_TRIANGLES; kind <= GZ_QUADS; kind++) {
        for (size_t i = 0; i < surface->cells[kind].count; i += gz_corner_count(kind)) {
            const uint32_t *face = surface->cells[kind].values + i;
            for (uint32_t last = 2; last < gz_corner_count(kind); last++) {
                const gz_vec3 triangle[3] = {point_of(surface, face[0]),
                                             point_of(surface, face[last - 1]),
                                             point_of(surface, face[last])};
                mark_triangle(grid, triangle, cells);
            }
        }
    }
}

static void flood_from_border(lattice_index counts, uint8_t *cells, uint32_t *pending) {
    size_t waiting = 0;
    for (uint32_t i = 0; i < volume_of(counts); i++) {
        const lattice_index at = unflatten(counts, i);
        for (int axis = 0; axis < 3 && !cells[i]; axis++) {
            if (at.along[axis] == 0 || at.along[axis] == counts.along[axis] - 1) {
                cells[pending[waiting++] = i] = CELL_OUTSIDE;
            }
        }
    }
    while (waiting) {
        const lattice_index from = unflatten(counts, pending[--waiting]);
        for (int side = 0; side < 6; side++) {
            lattice_index at = from;
            at.along[side / 2] += side % 2 ? 1 : UINT32_MAX;
            if (at.along[side / 2] < counts.along[side / 2] && !cells[flatten(counts, at)]) {
                cells[pending[waiting++] = flatten(counts, at)] = CELL_OUTSIDE;
            }
        }
    }
}

uint8_t *classify_cells(gz_arena *scratch, const gz_grid *grid, const gz_mesh *surface) {
    uint8_t *cells = GZ_NEW(scratch, uint8_t, volume_of(cells_of(grid)));
    uint32_t *pending = GZ_NEW(scratch, uint32_t, volume_of(cells_of(grid)));
    if (!cells || !pending) {
        return NULL;
    }
    mark_surface(grid, surface, cells);
    flood_from_border(cells_of(grid), cells, pending);
    return cells;
}

/* `a` and `b` are in units of cells. */
static void pierce_along(lattice_index counts, int axis, gz_vec3 a, gz_vec3 b, uint8_t *cells) {
    const double from = gz_axis(a, axis), to = gz_axis(b, axis);
    const double first = gz_clamp(ceil(gz_min(from, to)), 1, counts.along[axis]);
    const double last = gz_clamp(floor(gz_max(from, to)), 0, counts.along[axis] - 1);
    for (uint32_t plane = (uint32_t)first; from != to && plane <= (uint32_t)last; plane++) {
        const gz_vec3 crossing = gz_lerp(a, b, (plane - from) / (to - from));
        lattice_index at;
        bool within = true;
        for (int k = 0; k < 3; k++) {
            const double index = k == axis ? plane : floor(gz_axis(crossing, k));
            within &= index >= 0 && index < counts.along[k];
            at.along[k] = within ? (uint32_t)index : 0;
        }
        cells[flatten(counts, at)] |= (uint8_t)(within ? CELL_PIERCED << axis : 0);
    }
}

static gz_vec3 in_cells(const gz_grid *grid, gz_vec3 point) {
    const gz_vec3 offset = gz_sub(point, grid->origin), size = grid->spacing;
    return gz_v3(offset.x / size.x, offset.y / size.y, offset.z / size.z);
}

/* As in SOFA, an edge reaches back by its own length, and a face's last edge does not count. */
void mark_pierced_faces(const gz_grid *grid, const gz_mesh *surface, uint8_t *cells) {
    for (gz_cell_kind kind = GZ_EDGES; kind <= GZ_QUADS; kind++) {
        const graze_indices corners = surface->cells[kind];
        for (size_t i = 0; i < corners.count; i++) {
            if (i % gz_corner_count(kind) == 0) {
                continue;
            }
            const gz_vec3 a = in_cells(grid, point_of(surface, corners.values[i - 1]));
            const gz_vec3 b = in_cells(grid, point_of(surface, corners.values[i]));
            for (int axis = 0; axis < 3; axis++) {
                pierce_along(cells_of(grid), axis, gz_lerp(a, b, -1), b, cells);
            }
        }
    }
}
