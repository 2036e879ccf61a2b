/* Sweeps against elements, and against whole meshes through their trees. */
#include "sweeps.h"

#include "world/element.h"

typedef struct mesh_search {
    sweep *path;
    const gz_model *model;
} mesh_search;

static graze_status plant_tree(solver *self, const gz_model *model) {
    const gz_model_mesh *mesh = model->mesh;
    GZ_NEED(gz_array_push(&self->trees, (gz_tree){0}));
    gz_tree *tree = &self->trees.items[self->trees.count - 1];
    GZ_NEED(gz_tree_create(tree, model->element_count, GZ_VOLUME_AABB));
    const size_t count = 3 * (size_t)mesh->vertex_count;
    float *rounded = gz_alloc(count + 1, sizeof *rounded);
    GZ_NEED(rounded);
    for (size_t i = 0; i < count; i++) {
        rounded[i] = (float)mesh->vertices[i];
    }
    gz_tree_fit(tree, &(gz_elements){rounded, rounded, mesh->corners, 3},
                self->engine->runtime.simd);
    gz_free(rounded);
    return GRAZE_OK;
}

graze_status plant_trees(solver *self) {
    const gz_slots *added = &self->world->changes.models.added;
    const gz_model_mesh *last = NULL;
    for (size_t i = 0; i < added->count && self->impulses; i++) {
        const gz_model *model = gz_model_at(self->world, added->items[i]);
        if (self->colliders.items[model->index].mesh) {
            GZ_NEED(gz_array_resize(&self->tree_of, self->colliders.count));
            GZ_TRY(model->mesh == last ? GRAZE_OK : plant_tree(self, model));
            last = model->mesh;
            self->tree_of.items[model->index] = (uint32_t)self->trees.count - 1;
        }
    }
    return GRAZE_OK;
}

void free_trees(solver *self) {
    for (size_t i = 0; i < self->trees.count; i++) {
        gz_tree_free(&self->trees.items[i]);
    }
    gz_array_free(&self->trees);
    gz_array_free(&self->tree_of);
}

static void try_target(sweep *path, const gz_convex *shape, uint32_t element) {
    const gz_sweep target = {.start = *shape};
    gz_impact impact;
    bool meets = gz_time_of_impact(&target, &path->mover, path->gap, path->slack, &impact);
    if (meets && impact.time == 0) {
        const double half = impact.nearest.distance / 2;
        meets = path->halves_gap && half > 0 &&
                gz_time_of_impact(&target, &path->mover, half, half / 4, &impact);
    }
    if (meets && (!path->met || impact.time < path->impact.time ||
                  (impact.time == path->impact.time && element < path->element))) {
        path->met = true;
        path->impact = impact;
        path->target = *shape;
        path->element = element;
    }
}

bool sweep_element(sweep *path, const gz_model *model, uint32_t element) {
    const gz_convex shape = gz_model_element(model, element);
    try_target(path, &shape, element);
    return path->met;
}

/* A triangle along which the mover slides is passed over: it would be met by its edge. */
static bool try_triangles(void *context, const gz_element_pair *pairs, size_t count) {
    const mesh_search *search = context;
    sweep *path = search->path;
    for (size_t i = 0; i < count; i++) {
        const gz_convex triangle = gz_model_element(search->model, pairs[i].b);
        const gz_vec3 area = gz_cross(triangle.corners[1], triangle.corners[2]);
        if (fabs(gz_dot(area, path->mover.move)) > path->slack * gz_length(area)) {
            try_target(path, &triangle, pairs[i].b);
        }
    }
    return true;
}

bool sweep_mesh(const solver *self, sweep *path, uint32_t model) {
    mesh_search search = {path, gz_model_at(self->world, model)};
    const gz_pose frame = gz_model_pose(search.model, 0);
    const gz_convex *mover = &path->mover.start;
    const gz_vec3 from = gz_to_local(frame, mover->center);
    const gz_vec3 to = gz_add(from, gz_unrotate(frame.rotation, path->mover.move));
    gz_lone_tree line;
    gz_lone_tree_fit(&line, (gz_aabb){gz_min_each(from, to), gz_max_each(from, to)},
                     GZ_VOLUME_AABB);
    const gz_tree_search query = {.a = &line.tree,
                                  .b = &self->trees.items[self->tree_of.items[model]],
                                  .reach = gz_convex_radius(mover) + path->gap + path->slack,
                                  .visit = try_triangles,
                                  .context = &search};
    gz_tree_find_pairs(&query, self->engine->runtime.simd);
    return path->met;
}
