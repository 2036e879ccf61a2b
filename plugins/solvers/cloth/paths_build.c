/* Lists the vertices, edges, faces and solids of the models that take part. */
#include "dynamics/mapping.h"
#include "paths.h"
#include "step/stages.h"
#include "world/mesh_parts.h"

/* The clearance, as a share of the mean edge. */
#define CLEARANCE_SHARE 0.02

static bool takes_part(const gz_model *model) {
    return model->flags & GZ_MODEL_ACTIVE && model->element_count;
}

bool is_cloth(const gz_model *model) {
    if (!takes_part(model) || model->kind != GZ_TRIANGLE || model->flags & GZ_MODEL_PLACED) {
        return false;
    }
    const gz_state *master = gz_master_state(model->state);
    return master->kind == GZ_VEC3 && master->group;
}

bool has_cloth(const gz_world *world) {
    for (uint32_t i = 0; i < world->models.count; i++) {
        if (is_cloth(gz_model_at(world, i))) {
            return true;
        }
    }
    return false;
}

/* Points and lines add nothing to the triangles of their own node. */
static bool is_covered(const gz_world *world, const gz_model *model) {
    uint32_t i = model->index;
    while (i > 0 && gz_model_at(world, i - 1)->object == model->object) {
        i--;
    }
    for (; i < world->models.count && gz_model_at(world, i)->object == model->object; i++) {
        const gz_model *other = gz_model_at(world, i);
        if (gz_is_mesh(other) && other->kind > model->kind && takes_part(other)) {
            return true;
        }
    }
    return false;
}

static bool add_feature(feature_set *set, const uint32_t *vertices, uint32_t width, uint32_t first,
                        uint32_t element) {
    for (uint32_t k = 0; k < width; k++) {
        if (!gz_array_push(&set->vertices, first + vertices[k])) {
            return false;
        }
    }
    set->count++;
    return gz_array_push(&set->elements, element);
}

/* Adds the distinct corners or sides of a mesh's elements. */
static bool add_parts(feature_set *set, const swept_model *entry, uint32_t width) {
    const gz_model *model = entry->model;
    const uint32_t corners = gz_corners_per_element(model);
    gz_cell_set parts = {.width = width};
    bool done = true;
    for (uint32_t i = 0; done && i < model->element_count; i++) {
        for (uint32_t k = 0; done && k < corners; k++) {
            const uint32_t part[2] = {gz_element_vertex(model, i, k),
                                      gz_element_vertex(model, i, (k + 1) % corners)};
            const size_t known = parts.corners.count;
            uint32_t number;
            done = gz_cell_set_add(&parts, part, &number) &&
                   (parts.corners.count == known ||
                    add_feature(set, parts.corners.items + known, width, entry->first_vertex, i));
        }
    }
    gz_cell_set_free(&parts);
    return done;
}

static bool add_features(feature_set *sets, const swept_model *entry) {
    const gz_model *model = entry->model;
    bool done = true;
    for (uint32_t i = 0; done && model->kind >= GZ_TRIANGLE && i < model->element_count; i++) {
        done = model->kind == GZ_TRIANGLE
                   ? add_feature(&sets[FACES], model->mesh->corners + 3 * (size_t)i, 3,
                                 entry->first_vertex, i)
                   : add_feature(&sets[model->kind == GZ_PLANE ? PLANES : SOLIDS], &i, 1,
                                 entry->first_vertex, i);
    }
    return done &&
           (!gz_is_mesh(model) || (add_parts(&sets[VERTICES], entry, 1) &&
                                   (model->kind == GZ_POINT || add_parts(&sets[EDGES], entry, 2))));
}

double sum_of_perimeters(const gz_model *model) {
    double total = 0;
    for (uint32_t i = 0; i < model->element_count; i++) {
        gz_vec3 corners[3];
        gz_element_corners(model, i, corners);
        for (uint32_t k = 0; k < 3; k++) {
            total += gz_length(gz_sub(corners[k], corners[(k + 1) % 3]));
        }
    }
    return total;
}

/* It stays below the response's own gap, so that the response still acts. */
static double clearance_of(const gz_model *cloth, const gz_engine *engine, double perimeters) {
    const double edge = perimeters / (3.0 * cloth->element_count);
    const double skin = engine->response && engine->response->rigid_contacts ? GZ_SKIN_SHARE : 0;
    const double rest =
        gz_max(engine->intersection->contact_distance + cloth->contact_distance, skin * edge);
    return gz_min(CLEARANCE_SHARE * edge, engine->response && rest > 0 ? rest / 2 : INFINITY);
}

static graze_status add_model(path_set *self, gz_engine *engine, const gz_model *model,
                              const double *perimeters) {
    swept_model entry = {model, self->vertex_count, OTHERS, INFINITY, NULL};
    if (is_cloth(model)) {
        entry.side = CLOTH;
        self->cloth_meets_cloth |=
            self->features[CLOTH][FACES].count || model->flags & GZ_MODEL_SELF_COLLISION;
        entry.clearance = clearance_of(model, engine, perimeters[model->index]);
        self->widest_clearance = gz_max(self->widest_clearance, entry.clearance);
    } else if (!gz_is_mesh(model)) {
        GZ_NEED(entry.turns = GZ_NEW(&self->arena, gz_quat, 2 * (size_t)model->element_count));
    }
    GZ_NEED(gz_vertex_count(model) < UINT32_MAX - self->vertex_count);
    self->vertex_count += gz_vertex_count(model);
    GZ_NEED(add_features(self->features[entry.side], &entry) &&
            gz_array_push(&self->models, entry));
    return GRAZE_OK;
}

static graze_status make_room(path_set *self, gz_arena *arena) {
    const size_t count = self->vertex_count;
    GZ_NEED(self->owner = GZ_NEW(arena, uint32_t, count));
    GZ_NEED(self->start = GZ_NEW(arena, gz_vec3, count));
    GZ_NEED(self->end = GZ_NEW(arena, gz_vec3, count));
    GZ_NEED(self->low = GZ_NEW(arena, float, 3 * count + 1));
    GZ_NEED(self->high = GZ_NEW(arena, float, 3 * count + 1));
    GZ_NEED(self->suspect = GZ_NEW(arena, bool, count));
    for (uint32_t i = 0; i < self->models.count; i++) {
        const swept_model *entry = &self->models.items[i];
        for (uint32_t k = 0; k < gz_vertex_count(entry->model); k++) {
            self->owner[entry->first_vertex + k] = i;
        }
    }
    for (int side = 0; side < PARTIES; side++) {
        for (int kind = 0; kind < PLANES; kind++) {
            feature_set *set = &self->features[side][kind];
            GZ_NEED(!set->count || gz_tree_create(&set->tree, set->count, GZ_VOLUME_AABB));
        }
    }
    return GRAZE_OK;
}

graze_status paths_create(path_set *self, gz_engine *engine, const double *perimeters) {
    const gz_world *world = &engine->world;
    self->simd = engine->runtime.simd;
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        if (takes_part(model) && (model->kind >= GZ_TRIANGLE || !is_covered(world, model))) {
            GZ_TRY(add_model(self, engine, model, perimeters));
        }
    }
    return make_room(self, &self->arena);
}

void paths_free(path_set *self) {
    for (int side = 0; side < PARTIES; side++) {
        for (int kind = 0; kind < FEATURE_KINDS; kind++) {
            gz_array_free(&self->features[side][kind].vertices);
            gz_array_free(&self->features[side][kind].elements);
            gz_tree_free(&self->features[side][kind].tree);
        }
    }
    gz_array_free(&self->models);
    gz_arena_free(&self->arena);
}
