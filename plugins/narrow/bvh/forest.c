/* Makes and refits the models' trees. */
#include "forest.h"

/* Fewer elements than this are refitted sooner than a second thread wakes. */
enum {
    ELEMENTS_WORTH_THREADS = 20000
};

static bool is_rigid(const gz_model *model) {
    return model->flags & GZ_MODEL_PLACED;
}

/* `rigid_trees` finds a placed mesh's tree by the address of its elements, which copies share. */
static bool assign_trees(forest *self, const gz_world *world, gz_name_map *rigid_trees) {
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        self->tree_of_model[i] = GZ_NONE;
        if (model->element_count < 2) {
            continue;
        }
        model_tree *entry =
            is_rigid(model) ? gz_name_map_get(rigid_trees, model->mesh, "", 0) : NULL;
        if (!entry) {
            entry = &self->trees[self->count++];
            entry->model = model;
            if (is_rigid(model) && !gz_name_map_put(rigid_trees, model->mesh, "", 0, entry)) {
                return false;
            }
        }
        self->tree_of_model[i] = (uint32_t)(entry - self->trees);
    }
    return true;
}

graze_status forest_plan(forest *self, gz_engine *engine, gz_volume volume) {
    const gz_world *world = &engine->world;
    self->volume = volume;
    self->simd = engine->runtime.simd;
    size_t most_trees = 0;
    for (uint32_t i = 0; i < world->models.count; i++) {
        most_trees += gz_model_at(world, i)->element_count > 1;
    }
    if (!most_trees) {
        return GRAZE_OK;
    }
    GZ_NEED(self->tree_of_model = GZ_NEW(&engine->arena, uint32_t, world->models.count));
    GZ_NEED(self->trees = gz_alloc(most_trees, sizeof *self->trees));
    gz_name_map rigid_trees = {0};
    const bool assigned = assign_trees(self, world, &rigid_trees);
    gz_name_map_free(&rigid_trees);
    GZ_NEED(assigned && gz_array_reserve(&self->due, self->count));
    return GRAZE_OK;
}

static void fell(model_tree *entry) {
    gz_tree_free(&entry->tree);
    gz_free(entry->low);
    entry->low = entry->high = NULL;
    entry->pass = 0;
}

void forest_free(forest *self) {
    for (uint32_t i = 0; i < self->count; i++) {
        fell(&self->trees[i]);
    }
    gz_free(self->trees);
    gz_array_free(&self->due);
}

static double common_radius(const gz_model *model) {
    if (model->kind != GZ_SPHERE || model->state->kind != GZ_VEC3) {
        return 0;
    }
    for (uint32_t i = 1; i < model->element_count; i++) {
        if (model->shapes[i].size.x != model->shapes[0].size.x) {
            return 0;
        }
    }
    return model->shapes[0].size.x;
}

static graze_status plant(model_tree *entry, gz_volume volume) {
    const size_t numbers = 3 * (size_t)vertex_count(entry->model) + 1;
    entry->radius = common_radius(entry->model);
    const bool boxes = !is_mesh(entry->model) && entry->radius == 0;
    entry->low = gz_alloc(numbers, (boxes ? 2 : 1) * sizeof *entry->low);
    if (!entry->low || !gz_tree_create(&entry->tree, entry->model->element_count, volume)) {
        fell(entry);
        return GRAZE_OUT_OF_MEMORY;
    }
    entry->high = entry->low + (boxes ? numbers : 0);
    entry->low[0] = NAN; /* So that the first look finds a change. */
    return GRAZE_OK;
}

static gz_aabb solid_bounds(const gz_model *model, uint32_t element) {
    if (model->kind == GZ_SPHERE) {
        const gz_vec3 centre = gz_state_point(model->state, element);
        const double radius = model->shapes[element].size.x;
        const gz_vec3 half = {radius, radius, radius};
        return (gz_aabb){gz_sub(centre, half), gz_add(centre, half)};
    }
    const gz_shape shape = gz_model_shape(model, element);
    return gz_shape_bounds(&shape, gz_model_pose(model, element));
}

/* Reads the model's present shape, and tells whether it has changed. */
static bool look(model_tree *entry, graze_simd simd) {
    const gz_model *model = entry->model;
    if (entry->low == entry->high) {
        const double *vertices = is_rigid(model) ? model->mesh->vertices : model->state->x;
        return GZ_KERNEL_FOR(simd, round_numbers)(entry->low, vertices,
                                                  3 * (size_t)vertex_count(model));
    }
    bool changed = false;
    for (uint32_t i = 0; i < model->element_count; i++) {
        const gz_aabb box = solid_bounds(model, i);
        changed |= round_point(entry->low + 3 * (size_t)i, box.min);
        changed |= round_point(entry->high + 3 * (size_t)i, box.max);
    }
    return changed;
}

static void refit(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const forest *self = context;
    model_tree *entry = self->due.items[task];
    const gz_model *model = entry->model;
    if (look(entry, self->simd)) {
        const bool joined = model->kind == GZ_LINE || model->kind == GZ_TRIANGLE;
        const gz_elements elements = {entry->low, entry->high, joined ? model->mesh->corners : NULL,
                                      joined ? corners_per_element(model) : 1};
        gz_tree_fit(&entry->tree, &elements, self->simd);
    }
}

static graze_status need(forest *self, uint32_t model) {
    model_tree *entry = forest_tree(self, model);
    if (!entry || entry->pass == self->pass || (entry->pass && is_rigid(entry->model))) {
        return GRAZE_OK;
    }
    if (!entry->low) {
        GZ_TRY(plant(entry, self->volume));
    }
    entry->pass = self->pass;
    self->due.items[self->due.count++] = entry;
    return GRAZE_OK;
}

static void refit_due(forest *self, gz_pool *pool) {
    size_t elements = 0;
    for (size_t i = 0; i < self->due.count; i++) {
        elements += self->due.items[i]->model->element_count;
    }
    if (elements >= ELEMENTS_WORTH_THREADS) {
        gz_parallel_for(pool, self->due.count, refit, self);
        return;
    }
    for (size_t i = 0; i < self->due.count; i++) {
        refit(self, i, 0);
    }
}

graze_status forest_update(forest *self, gz_engine *engine, const graze_pair *pairs, size_t count) {
    const gz_intersection *method = engine->intersection;
    const gz_world *world = &engine->world;
    graze_status status = GRAZE_OK;
    self->pass++;
    self->due.count = 0;
    for (size_t i = 0; i < count && self->count && status == GRAZE_OK; i++) {
        const graze_pair pair = pairs[i];
        if ((forest_tree(self, pair.a) || forest_tree(self, pair.b)) &&
            method->order(method, gz_model_at(world, pair.a), gz_model_at(world, pair.b)) !=
                GZ_NO_TEST) {
            status = need(self, pair.a);
            status = status == GRAZE_OK ? need(self, pair.b) : status;
        }
    }
    refit_due(self, engine->runtime.pool);
    return status;
}
