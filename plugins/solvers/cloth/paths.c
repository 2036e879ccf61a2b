/* Reads the ends of every path from the world, and keeps the trees around them. */
#include "paths.h"

/* A model with no state is read once. */
static bool needs_reading(const path_set *self, const swept_model *entry) {
    return entry->model->state || !self->fitted;
}

/* `turn` gets a solid's rotation; that of a sphere does not matter. */
static gz_vec3 read_vertex(const gz_model *model, uint32_t index, gz_quat *turn) {
    if (gz_is_mesh(model)) {
        return gz_model_vertex(model, index);
    }
    const gz_pose pose = gz_model_pose(model, index);
    *turn = model->kind == GZ_SPHERE ? GZ_QUAT_IDENTITY : pose.rotation;
    return pose.position;
}

void paths_read_starts(path_set *self) {
    for (size_t i = 0; i < self->models.count; i++) {
        const swept_model *entry = &self->models.items[i];
        const uint32_t count = needs_reading(self, entry) ? gz_vertex_count(entry->model) : 0;
        for (uint32_t k = 0; k < count; k++) {
            gz_quat unused, *turn = entry->turns ? &entry->turns[2 * (size_t)k] : &unused;
            self->start[entry->first_vertex + k] = read_vertex(entry->model, k, turn);
        }
    }
}

/* What a solid covers about its origin, at any time of the step. */
static gz_aabb solid_extent(const swept_model *entry, uint32_t element) {
    const gz_shape shape = gz_model_shape(entry->model, element);
    const gz_quat from = entry->turns[2 * (size_t)element],
                  to = entry->turns[2 * (size_t)element + 1];
    if (from.x == to.x && from.y == to.y && from.z == to.z && from.w == to.w) {
        return gz_shape_bounds(&shape, (gz_pose){{0, 0, 0}, to});
    }
    const double radius = gz_shape_radius(&shape);
    return (gz_aabb){{-radius, -radius, -radius}, {radius, radius, radius}};
}

/* Tells whether the box around any of the model's paths has changed. */
static bool read_model_ends(path_set *self, const swept_model *entry, bool suspect_all) {
    const gz_model *model = entry->model;
    bool changed = false;
    for (uint32_t k = 0; k < gz_vertex_count(model); k++) {
        const size_t vertex = entry->first_vertex + k;
        gz_quat unused, *turn = entry->turns ? &entry->turns[2 * (size_t)k + 1] : &unused;
        const gz_vec3 start = self->start[vertex], end = read_vertex(model, k, turn);
        const gz_vec3 last = self->end[vertex];
        self->suspect[vertex] |=
            suspect_all || end.x != last.x || end.y != last.y || end.z != last.z;
        self->end[vertex] = end;
        const gz_aabb extent = entry->turns && model->kind != GZ_PLANE
                                   ? solid_extent(entry, k)
                                   : (gz_aabb){{0, 0, 0}, {0, 0, 0}};
        changed |=
            gz_round_point(self->low + 3 * vertex, gz_add(gz_min_each(start, end), extent.min));
        changed |=
            gz_round_point(self->high + 3 * vertex, gz_add(gz_max_each(start, end), extent.max));
    }
    return changed;
}

void paths_read_ends(path_set *self, bool suspect_all) {
    bool changed[PARTIES] = {!self->fitted, !self->fitted};
    for (size_t i = 0; i < self->models.count; i++) {
        const swept_model *entry = &self->models.items[i];
        if (needs_reading(self, entry)) {
            changed[entry->side] |= read_model_ends(self, entry, suspect_all);
        }
    }
    for (int side = 0; side < PARTIES; side++) {
        for (feature_kind kind = VERTICES; changed[side] && kind < PLANES; kind++) {
            feature_set *set = &self->features[side][kind];
            const gz_elements paths = {self->low, self->high, set->vertices.items,
                                       feature_width(kind)};
            if (set->count) {
                gz_tree_fit(&set->tree, &paths, self->simd);
            }
        }
    }
    self->fitted = true;
}
