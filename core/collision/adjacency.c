#include "collision/adjacency.h"

#include "world/mesh_parts.h"

#include <string.h>

/* Without those cut from quads, which own nothing and shape no cone. */
static graze_indices true_triangles(const gz_model *model) {
    if (model->mesh->topology) {
        return model->mesh->topology->mesh.triangles;
    }
    return model->kind == GZ_TRIANGLE
               ? (graze_indices){model->mesh->corners, 3 * (size_t)model->element_count}
               : (graze_indices){0};
}

static uint32_t vertex_count(const gz_model *model) {
    const uint32_t own = model->mesh->vertex_count;
    const uint32_t listed = model->mesh->topology ? model->mesh->topology->point_count : 0;
    return own > listed ? own : listed;
}

static uint32_t next_corner(const uint32_t *triangles, size_t corner) {
    return triangles[corner % 3 == 2 ? corner - 2 : corner + 1];
}

static bool claim_features(graze_indices triangles, uint8_t *owned, bool *claimed,
                           gz_cell_set *edges) {
    for (size_t i = 0; i < triangles.count; i++) {
        const uint32_t ends[2] = {triangles.values[i], next_corner(triangles.values, i)};
        const size_t known = edges->corners.count;
        uint32_t edge;
        if (!gz_cell_set_add(edges, ends, &edge)) {
            return false;
        }
        const int claims = (claimed[ends[0]] ? 0 : GZ_OWNS_CORNER) |
                           (edges->corners.count > known ? GZ_OWNS_EDGE : 0);
        owned[i / 3] |= (uint8_t)(claims << i % 3);
        claimed[ends[0]] = true;
    }
    return true;
}

static graze_status find_owners(const gz_model *model, gz_adjacency *found) {
    uint8_t *owned = GZ_NEW(&found->arena, uint8_t, model->element_count);
    bool *claimed = gz_alloc(vertex_count(model), sizeof *claimed);
    gz_cell_set edges = {.width = 2};
    const bool done =
        owned && claimed && claim_features(true_triangles(model), owned, claimed, &edges);
    gz_cell_set_free(&edges);
    gz_free(claimed);
    found->owned = owned;
    return done ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static graze_status find_neighbours(const gz_model *model, gz_adjacency *found) {
    const graze_indices edges =
        model->mesh->topology ? model->mesh->topology->mesh.edges : (graze_indices){0};
    return gz_list_neighbours(&found->arena, edges.values, edges.count, vertex_count(model),
                              &found->neighbours);
}

static void pair_wings(const gz_model *model, const gz_cell_set *lines, uint32_t *wings,
                       uint32_t *counts) {
    const graze_indices triangles = true_triangles(model);
    for (size_t i = 0; i < triangles.count; i++) {
        const uint32_t ends[2] = {triangles.values[i], next_corner(triangles.values, i)};
        const size_t line = gz_cell_set_find(lines, ends);
        if (line != GZ_NONE) {
            /* The first triangle takes its side, and the second whichever is left. */
            const size_t side = counts[line]++ ? wings[2 * line] != GZ_NONE
                                               : model->mesh->corners[2 * line] != ends[0];
            wings[2 * line + side] = (uint32_t)(i / 3);
        }
    }
    for (size_t line = 0; line < model->element_count; line++) {
        wings[2 * line] = counts[line] == 2 ? wings[2 * line] : GZ_NONE;
    }
}

static graze_status find_wings(const gz_model *model, gz_adjacency *found) {
    const size_t ends = 2 * (size_t)model->element_count;
    uint32_t *wings = GZ_NEW(&found->arena, uint32_t, ends);
    uint32_t *counts = gz_alloc(model->element_count, sizeof *counts);
    gz_cell_set lines = {.width = 2};
    const bool done =
        wings && counts && gz_cell_set_append(&lines, (graze_indices){model->mesh->corners, ends});
    if (done) {
        memset(wings, 0xFF, ends * sizeof *wings);
        pair_wings(model, &lines, wings, counts);
    }
    gz_cell_set_free(&lines);
    gz_free(counts);
    found->wings = wings;
    return done ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static graze_status find_fans(const gz_model *model, gz_adjacency *found) {
    const graze_indices triangles = true_triangles(model);
    return gz_bucket_by_key(&found->arena, triangles.values, triangles.count, 3,
                            vertex_count(model), &found->fans);
}

static graze_status find_surface(const gz_model *model, gz_adjacency *found) {
    const bool placed = model->flags & GZ_MODEL_PLACED;
    const gz_surface_source source = {.vertices = placed ? model->mesh->vertices : model->state->x,
                                      .stride = placed ? 3 : gz_position_width(model->state),
                                      .corners = model->mesh->corners,
                                      .vertex_count = model->mesh->vertex_count,
                                      .triangle_count = model->element_count,
                                      .rigid = placed};
    return gz_surface_build(&found->arena, &source, &found->surface);
}

graze_status gz_adjacency_require(gz_adjacency *self, const gz_model *model, unsigned parts) {
    const unsigned missing = parts & ~self->parts;
    self->triangles = true_triangles(model).values;
    GZ_TRY(missing & GZ_SURFACE ? find_surface(model, self) : GRAZE_OK);
    GZ_TRY(missing & GZ_OWNERS ? find_owners(model, self) : GRAZE_OK);
    GZ_TRY(missing & GZ_NEIGHBOURS ? find_neighbours(model, self) : GRAZE_OK);
    GZ_TRY(missing & GZ_FANS ? find_fans(model, self) : GRAZE_OK);
    GZ_TRY(missing & GZ_WINGS ? find_wings(model, self) : GRAZE_OK);
    self->parts |= parts;
    return GRAZE_OK;
}
