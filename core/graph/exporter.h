/* A scene's wish for files: the product of a component of GZ_ROLE_EXPORTER. `output` writes them.
 */
#pragma once

#include "graph/component.h"
#include "world/mesh.h"

typedef enum gz_quantity {
    GZ_NO_QUANTITY,
    GZ_POSITIONS, /* These four are a state's, */
    GZ_REST_POSITIONS,
    GZ_VELOCITIES,
    GZ_FORCES,
    GZ_POINT_STRESSES, /* and these two a force field's. */
    GZ_ELEMENT_STRESSES,
    GZ_REAL_LIST,
    GZ_INDEX_LIST,
} gz_quantity;

typedef struct gz_export_field {
    const char *name;
    gz_quantity quantity;
    gz_component *source;
    const void *list; /* A graze_reals or a graze_indices, which may change in the run. */
} gz_export_field;

typedef struct gz_export_fields {
    gz_export_field *items;
    size_t count;
} gz_export_fields;

typedef enum gz_export_kind {
    GZ_EXPORT_GRID, /* These three write a file each time, */
    GZ_EXPORT_MESH,
    GZ_EXPORT_SURFACE,
    GZ_EXPORT_STATE, /* and these two add to theirs. */
    GZ_EXPORT_TRACKS,
} gz_export_kind;

typedef enum gz_mesh_format {
    GZ_ALL_FORMATS,
    GZ_VTK_XML,
    GZ_VTK_LEGACY,
    GZ_NETGEN,
    GZ_TETGEN,
    GZ_GMSH,
    GZ_OBJ,
    GZ_STL_TEXT,
    GZ_STL_BINARY,
} gz_mesh_format;

typedef struct gz_exporter {
    gz_export_kind kind;
    gz_component *source, *state;
    const char *filename;

    int32_t format; /* A gz_mesh_format. */
    int32_t every;  /* In steps; 0 for never. */
    bool at_begin, at_end, overwrite;
    gz_export_field points;
    gz_export_field cells[GZ_CELL_KINDS]; /* By gz_cell_kind. */
    gz_export_fields on_points, on_cells;

    bool holds[GZ_FORCES + 1]; /* By quantity. */
    graze_reals times;
    double period; /* From the first of `times` on; 0 for every step; or negative for none. */
    graze_indices tracked;
} gz_exporter;
