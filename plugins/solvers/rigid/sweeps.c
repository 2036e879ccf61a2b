/* Sweeps against elements, and against whole meshes through the collision index. */
#include "sweeps.h"

#include "collision/index.h"
#include "world/element.h"

typedef struct mesh_search {
    sweep *path;
    const gz_model *model;
} mesh_search;

static void try_target(sweep *path, const gz_convex *shape, uint32_t element) {
    const gz_sweep target = {.start = *shape};
    gz_impact impact;
    bool meets = gz_time_of_impact(&target, &path->mover, path->gap, path->slack, &impact);
    if (meets && impact.time == 0) {
        const double half = impact.nearest.distance / 2; /* Give or take a quarter of that. */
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
    gz_index_find_near(self->engine->index, search.model,
                       (gz_aabb){gz_min_each(from, to), gz_max_each(from, to)},
                       gz_convex_radius(mover) + path->gap + path->slack, try_triangles, &search);
    return path->met;
}
