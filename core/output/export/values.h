/* What an exporter writes at the present step, gathered into plain arrays. */
#pragma once

#include "graph/engine.h"
#include "graph/exporter.h"

typedef struct gz_column {
    const char *name;
    const double *values;
    size_t count, width; /* Items, and numbers to an item. */
} gz_column;

typedef struct gz_exported_mesh {
    gz_mesh mesh;
    gz_column *on_points, *on_cells; /* Each has an item for every point, or for every cell. */
    size_t point_columns, cell_columns;
} gz_exported_mesh;

/* One of a state's quantities, with the numbers to a point that its template has. */
graze_status gz_state_column(const gz_engine *engine, const gz_state *state, gz_quantity quantity,
                             gz_arena *arena, gz_column *column);
/* An error if a list does not fit the mesh. */
graze_status gz_gather_mesh(const gz_engine *engine, const gz_exporter *exporter, gz_arena *arena,
                            gz_exported_mesh *gathered);

static inline size_t gz_all_cells(const gz_mesh *mesh) {
    size_t count = 0;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        count += gz_cell_count(mesh, kind);
    }
    return count;
}
