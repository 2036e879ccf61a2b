#include "world/topology.h"

#include "base/status.h"

/* The lattice cell nearest to `point`. Sets `outside` if it does not hold the point. */
static uint32_t nearest_cell(const gz_grid *grid, gz_vec3 point, gz_vec3 *fractions,
                             bool *outside) {
    const gz_vec3 offset = gz_sub(point, grid->origin);
    double rest[3];
    uint32_t cell = 0;
    *outside = false;
    for (int axis = 2; axis >= 0; axis--) {
        /* Rounded as SOFA does, since points often lie on the faces between cells. */
        const double step = gz_axis(grid->spacing, axis);
        const double along = step != 0 ? gz_axis(offset, axis) * step * (1 / (step * step)) : 0;
        const double index = gz_clamp(floor(along), 0, grid->points[axis] - 2);
        *outside |= index != floor(along);
        rest[axis] = along - index;
        cell = cell * (grid->points[axis] - 1) + (uint32_t)index;
    }
    *fractions = gz_load3(rest);
    return cell;
}

static gz_vec3 fractions_in_cell(const gz_grid *grid, uint32_t cell, gz_vec3 point) {
    const gz_vec3 offset = gz_sub(point, grid->origin);
    double rest[3];
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t cells = grid->points[axis] - 1;
        rest[axis] = gz_axis(offset, axis) / gz_axis(grid->spacing, axis) - cell % cells;
        cell /= cells;
    }
    return gz_load3(rest);
}

static uint32_t locate_in_sparse_grid(const gz_grid *grid, gz_vec3 point, gz_vec3 *fractions) {
    bool outside;
    const uint32_t held = grid->hexahedron_in_cell[nearest_cell(grid, point, fractions, &outside)];
    if (!outside && held != GZ_NONE) {
        return held;
    }
    uint32_t nearest = GZ_NONE;
    float least = INFINITY; /* In single precision, so that equal distances tie. */
    for (size_t i = 0; i < grid->boundary_cells.count; i++) {
        const uint32_t cell = grid->boundary_cells.values[i];
        const gz_vec3 place = fractions_in_cell(grid, cell, point);
        const float distance =
            (float)gz_length(gz_mul_each(gz_sub(place, gz_v3(0.5, 0.5, 0.5)), grid->spacing));
        if (distance < least || nearest == GZ_NONE) {
            least = distance;
            nearest = grid->hexahedron_in_cell[cell];
            *fractions = place;
        }
    }
    return nearest;
}

uint32_t gz_locate_in_grid(const gz_grid *grid, gz_vec3 point, gz_vec3 *fractions) {
    bool outside;
    if (grid->points[0] < 2 || grid->points[1] < 2 || grid->points[2] < 2) {
        return GZ_NONE;
    }
    if (!grid->hexahedron_in_cell) {
        return nearest_cell(grid, point, fractions, &outside);
    }
    if (!grid->finest) {
        return locate_in_sparse_grid(grid, point, fractions);
    }
    const uint32_t hexahedron = locate_in_sparse_grid(grid->finest, point, fractions);
    nearest_cell(grid, point, fractions, &outside);
    return hexahedron;
}
