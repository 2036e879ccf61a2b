/* Works out each mesh's adjacency once, at load. */
#include "surface.h"

#include "world/mesh_parts.h"

#include <string.h>

/* What a node holds. */
enum {
    HAS_LINES = 1,
    HAS_SELF_COLLIDING_FACES = 2,
};

typedef struct survey {
    gz_arena *arena;
    bool ownership, cones;
    uint8_t *nodes; /* By their order. */
} survey;

static const gz_topology *topology_of(const gz_model *model) {
    return model->mesh ? model->mesh->topology : NULL;
}

/* Without those cut from quads, which own nothing and shape no cone. */
static graze_indices true_triangles(const gz_model *model) {
    if (topology_of(model)) {
        return topology_of(model)->mesh.triangles;
    }
    return model->kind == GZ_TRIANGLE
               ? (graze_indices){model->mesh->corners, 3 * (size_t)model->element_count}
               : (graze_indices){0};
}

static uint32_t vertex_count(const gz_model *model) {
    const uint32_t own = model->mesh ? model->mesh->vertex_count : model->element_count;
    const uint32_t listed = topology_of(model) ? topology_of(model)->point_count : 0;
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
        const int claims =
            (claimed[ends[0]] ? 0 : OWNS_CORNER) | (edges->corners.count > known ? OWNS_EDGE : 0);
        owned[i / 3] |= (uint8_t)(claims << i % 3);
        claimed[ends[0]] = true;
    }
    return true;
}

static graze_status find_owners(gz_arena *arena, const gz_model *model, surface *found) {
    uint8_t *owned = GZ_NEW(arena, uint8_t, model->element_count);
    bool *claimed = gz_alloc(vertex_count(model), sizeof *claimed);
    gz_cell_set edges = {.width = 2};
    const bool done =
        owned && claimed && claim_features(true_triangles(model), owned, claimed, &edges);
    gz_cell_set_free(&edges);
    gz_free(claimed);
    found->owned = owned;
    return done ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static graze_status find_neighbours(gz_arena *arena, const gz_model *model, surface *found) {
    const graze_indices edges =
        topology_of(model) ? topology_of(model)->mesh.edges : (graze_indices){0};
    GZ_TRY(gz_bucket_by_key(arena, edges.values, edges.count, 1, vertex_count(model),
                            &found->neighbours));
    uint32_t *others = GZ_NEW(arena, uint32_t, edges.count);
    GZ_NEED(others);
    for (size_t i = 0; i < edges.count; i++) {
        others[i] = edges.values[found->neighbours.items[i] ^ 1];
    }
    found->neighbours.items = others;
    return GRAZE_OK;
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

static graze_status find_wings(gz_arena *arena, const gz_model *model, surface *found) {
    const size_t ends = 2 * (size_t)model->element_count;
    uint32_t *wings = GZ_NEW(arena, uint32_t, ends);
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

static bool has_lines_at_or_above(const survey *self, const gz_node *node) {
    while (node && !(self->nodes[node->order] & HAS_LINES)) {
        node = node->parent;
    }
    return node;
}

static graze_status survey_model(const survey *self, const gz_model *model, surface *found) {
    const graze_indices triangles = true_triangles(model);
    found->triangles = triangles.values;
    if (model->kind == GZ_TRIANGLE) {
        return self->ownership ? find_owners(self->arena, model, found) : GRAZE_OK;
    }
    if (model->kind == GZ_LINE && self->cones) {
        GZ_TRY(find_wings(self->arena, model, found));
    }
    if (model->kind == GZ_POINT) {
        found->beside_faces = self->nodes[model->node->order] & HAS_SELF_COLLIDING_FACES;
        found->has_cones = self->cones && has_lines_at_or_above(self, model->node);
    }
    if (found->has_cones) {
        GZ_TRY(gz_bucket_by_key(self->arena, triangles.values, triangles.count, 3,
                                vertex_count(model), &found->triangles_around));
    }
    return found->has_cones || model->flags & GZ_MODEL_SELF_COLLISION
               ? find_neighbours(self->arena, model, found)
               : GRAZE_OK;
}

static graze_status survey_models(const survey *self, const gz_world *world, surface_list *list) {
    const gz_model *last = NULL;
    surface *found = NULL;
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        if (model->kind > GZ_TRIANGLE) {
            continue;
        }
        const bool copy_of_last = last && last->flags & model->flags & GZ_MODEL_PLACED &&
                                  last->mesh->corners == model->mesh->corners;
        if (!copy_of_last) {
            GZ_NEED(found = GZ_NEW(self->arena, surface, 1));
            GZ_TRY(model->element_count ? survey_model(self, model, found) : GRAZE_OK);
        }
        list->of_model[i] = found;
        last = model;
    }
    return GRAZE_OK;
}

static void mark_nodes(uint8_t *nodes, const gz_world *world) {
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        const bool faces = model->kind == GZ_LINE || model->kind == GZ_TRIANGLE;
        if (model->kind == GZ_LINE) {
            nodes[model->node->order] |= HAS_LINES;
        }
        if (faces && model->flags & GZ_MODEL_SELF_COLLISION) {
            nodes[model->node->order] |= HAS_SELF_COLLIDING_FACES;
        }
    }
}

graze_status survey_surfaces(surface_list *list, gz_engine *engine, bool ownership, bool cones) {
    const gz_world *world = &engine->world;
    bool has_mesh = false;
    for (uint32_t i = 0; i < world->models.count; i++) {
        has_mesh |= gz_model_at(world, i)->kind <= GZ_TRIANGLE;
    }
    list->world = world;
    if (!has_mesh) {
        return GRAZE_OK;
    }
    GZ_NEED(list->of_model = GZ_NEW(&engine->arena, const surface *, world->models.count));
    const survey self = {&engine->arena, ownership, cones, gz_alloc(engine->root->end, 1)};
    GZ_NEED(self.nodes);
    mark_nodes(self.nodes, world);
    const graze_status status = survey_models(&self, world, list);
    gz_free(self.nodes);
    return status;
}
