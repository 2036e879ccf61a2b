/* Makes and refits the meshes' trees. */
#include "base/scans.h"
#include "collision/index.h"
#include "world/element.h"

/* Fewer elements than this are refitted sooner than a second thread wakes. */
enum {
    ELEMENTS_WORTH_THREADS = 20000
};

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

static graze_status create_tree(gz_indexed_mesh *mesh, const gz_model *model, gz_volume volume) {
    const size_t numbers = 3 * (size_t)gz_vertex_count(model) + 1;
    mesh->radius = common_radius(model);
    const bool boxes = !gz_is_mesh(model) && mesh->radius == 0;
    gz_tree_free(&mesh->tree); /* Of an attempt that ran out of memory. */
    GZ_NEED(gz_tree_create(&mesh->tree, model->element_count, volume) &&
            (mesh->low = gz_alloc(numbers, (boxes ? 2 : 1) * sizeof *mesh->low)));
    mesh->high = mesh->low + (boxes ? numbers : 0);
    mesh->low[0] = NAN; /* So that the first reading finds a change. */
    return GRAZE_OK;
}

graze_status gz_index_queue_tree(gz_index *self, const gz_model *model) {
    gz_indexed_mesh *mesh = gz_index_mesh(self, model->index);
    if (!mesh || mesh->queued || (mesh->shared && mesh->low)) {
        return GRAZE_OK;
    }
    GZ_NEED(gz_array_reserve(&self->queue, self->mesh_count));
    if (!mesh->low) {
        const gz_narrow_phase *narrow = self->engine->narrow_phase;
        GZ_TRY(create_tree(mesh, model, narrow ? (gz_volume)narrow->volume : GZ_VOLUME_AABB));
    }
    mesh->queued = true;
    self->queue.items[self->queue.count++] = model;
    return GRAZE_OK;
}

/* Reads the model's present shape, and tells whether it has changed. */
static bool read_vertices(gz_indexed_mesh *mesh, const gz_model *model, graze_simd simd) {
    if (mesh->low == mesh->high) {
        const double *vertices = mesh->shared ? model->mesh->vertices : model->state->x;
        return GZ_KERNEL_FOR(simd, gz_round_numbers)(mesh->low, vertices,
                                                     3 * (size_t)gz_vertex_count(model));
    }
    bool changed = false;
    for (uint32_t i = 0; i < model->element_count; i++) {
        const gz_aabb box = gz_solid_bounds(model, i);
        changed |= gz_round_point(mesh->low + 3 * (size_t)i, box.min);
        changed |= gz_round_point(mesh->high + 3 * (size_t)i, box.max);
    }
    return changed;
}

static void fit_tree(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const gz_index *self = context;
    const gz_model *model = self->queue.items[task];
    gz_indexed_mesh *mesh = self->meshes.items[model->index];
    const graze_simd simd = self->engine->runtime.simd;
    mesh->queued = false;
    if (read_vertices(mesh, model, simd)) {
        const uint32_t arity = gz_is_mesh(model) ? gz_corners_per_element(model) : 1;
        const uint32_t *corners = arity > 1 ? model->mesh->corners : NULL;
        gz_tree_fit(&mesh->tree, &(gz_elements){mesh->low, mesh->high, corners, arity}, simd);
    }
}

void gz_index_fit_trees(gz_index *self) {
    size_t elements = 0;
    for (size_t i = 0; i < self->queue.count; i++) {
        elements += self->queue.items[i]->element_count;
    }
    gz_parallel_for(elements >= ELEMENTS_WORTH_THREADS ? self->engine->runtime.pool : NULL,
                    self->queue.count, fit_tree, self);
    self->queue.count = 0;
}

graze_status gz_index_require_rigid(gz_index *self, const gz_model *model) {
    gz_indexed_mesh *mesh = gz_index_mesh(self, model->index);
    const gz_triangles source = gz_triangles_of(model);
    return mesh->adjacency.rigid ? GRAZE_OK
                                 : gz_concave_mesh_build(&mesh->adjacency.arena, &source,
                                                         &mesh->tree, &mesh->adjacency.rigid);
}
