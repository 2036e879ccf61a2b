/* Loaders that make their mesh: a unit square and a unit line. */
#include "loader.h"
#include "world/mesh_parts.h"

#include <stdlib.h>

typedef struct creator {
    loader loader;
    int32_t resolution[2], pattern;
} creator;

enum {
    QUADS,
    ALTERNATING,
    RISING,
    FALLING,
};

static graze_status place_points(creator *self, gz_component *component, gz_arena *arena) {
    const size_t columns = (size_t)self->resolution[0], rows = (size_t)self->resolution[1];
    if (columns * rows > 20000000) {
        return gz_refuse(component, "its \"resolution\" is past the limit of 20 million points");
    }
    double *points = GZ_NEW(arena, double, 3 * columns * rows);
    GZ_NEED(points);
    for (size_t i = 0; i < columns * rows; i++) {
        const size_t x = i % columns, y = i / columns;
        points[3 * i] = (double)x / (double)(columns - 1);
        points[3 * i + 1] = y ? (double)y / (double)(rows - 1) : 0;
    }
    self->loader.mesh.points = (graze_reals){points, 3 * columns * rows};
    return GRAZE_OK;
}

static int compare_edges(const void *left, const void *right) {
    const uint32_t *a = left, *b = right;
    const int end = a[0] == b[0];
    return (a[end] > b[end]) - (a[end] < b[end]);
}

static graze_status build_square(void *instance, gz_component *component, gz_engine *engine) {
    static const uint8_t corners[][6] = {
        [QUADS] = {0, 1, 2, 3}, [RISING] = {0, 1, 2, 0, 2, 3}, [FALLING] = {0, 1, 3, 1, 2, 3}};
    creator *self = instance;
    GZ_TRY(place_points(self, component, &engine->arena));
    const uint32_t n = (uint32_t)self->resolution[0], width = self->pattern == QUADS ? 4 : 6;
    const uint32_t cells = (n - 1) * ((uint32_t)self->resolution[1] - 1);
    uint32_t *faces = GZ_NEW(&engine->arena, uint32_t, (size_t)cells * width);
    GZ_NEED(faces);
    for (uint32_t i = 0; i < cells * width; i++) {
        const uint32_t x = i / width % (n - 1), y = i / width / (n - 1);
        const uint32_t square[4] = {0, 1, n + 1, n};
        const int pattern = self->pattern != ALTERNATING ? self->pattern
                            : (x + y) % 2                ? FALLING
                                                         : RISING;
        faces[i] = x + n * y + square[corners[pattern][i % width]];
    }
    gz_mesh *mesh = &self->loader.mesh;
    const gz_cell_kind kind = width == 4 ? GZ_QUADS : GZ_TRIANGLES;
    *mesh = (gz_mesh){.points = mesh->points};
    mesh->cells[kind] = (graze_indices){faces, (size_t)cells * width};
    GZ_TRY(gz_add_missing_parts(
        &engine->arena, mesh,
        (gz_parts){kind, GZ_EDGES, width == 4 ? GZ_QUAD_EDGES : GZ_TRIANGLE_EDGES, false}));
    qsort((uint32_t *)mesh->edges.values, mesh->edges.count / 2, 2 * sizeof(uint32_t),
          compare_edges);
    if (self->loader.flip_normals) {
        gz_warn(component, "its faces are flipped; SOFA ignores \"flipNormals\" on this tag");
    }
    return finish_mesh(&self->loader, component, engine);
}

static graze_status build_line(void *instance, gz_component *component, gz_engine *engine) {
    creator *self = instance;
    self->resolution[1] = 1;
    GZ_TRY(place_points(self, component, &engine->arena));
    const uint32_t count = 2 * ((uint32_t)self->resolution[0] - 1);
    uint32_t *ends = GZ_NEW(&engine->arena, uint32_t, count);
    GZ_NEED(ends);
    for (uint32_t i = 0; i < count; i++) {
        ends[i] = (i + 1) / 2;
    }
    self->loader.mesh = (gz_mesh){.points = self->loader.mesh.points, .edges = {ends, count}};
    const graze_reals made = self->loader.mesh.points;
    GZ_TRY(finish_mesh(&self->loader, component, engine));
    if (self->loader.mesh.points.values != made.values && !self->loader.only_attached_points) {
        gz_warn(component, "its line is transformed; SOFA leaves it from 0 to 1 along x");
    }
    return GRAZE_OK;
}

static const graze_attribute square_attributes[] = {
    GRAZE_ATTRIBUTE(creator, resolution, "resolution", GRAZE_INT, "2 2", "Points along x and y.",
                    .width = 2, .min = 2, .max = 20e6),
    GRAZE_ATTRIBUTE(creator, pattern, "trianglePattern", GRAZE_INT, "2",
                    "0: quads. Triangles with diagonals that 1: alternate, 2: rise, 3: fall.",
                    .max = FALLING),
    LOADER_ATTRIBUTES("false"),
    GZ_INERT("filename"),
};

static const graze_attribute line_attributes[] = {
    GRAZE_ATTRIBUTE(creator, resolution[0], "resolution", GRAZE_INT, "2", "Points along x.",
                    .min = 2, .max = 20e6),
    LOADER_ATTRIBUTES("false"),
    GZ_INERT("filename"),
};

GZ_COMPONENT(square_creator, creator, "GridMeshCreator", NULL, "Makes a mesh of the unit square.",
             square_attributes, .role = GZ_ROLE_LOADER, .build = build_square);
GZ_COMPONENT(line_creator, creator, "StringMeshCreator", NULL,
             "Makes a line of unit length along x.", line_attributes, .role = GZ_ROLE_LOADER,
             .build = build_line);
