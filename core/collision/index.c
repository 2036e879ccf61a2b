/* Keeps the index in step with the world's models. */
#include "collision/index.h"

#include "collision/broad/services.h"
#include "world/element.h"

#include <search.h>

static int compare_meshes(const void *left, const void *right) {
    const uintptr_t a = (uintptr_t)((const gz_indexed_mesh *)left)->shared;
    const uintptr_t b = (uintptr_t)((const gz_indexed_mesh *)right)->shared;
    return (a > b) - (a < b);
}

static void release_mesh(gz_index *self, uint32_t slot) {
    gz_indexed_mesh *mesh = self->meshes.items[slot];
    self->meshes.items[slot] = NULL;
    if (!mesh || --mesh->instances) {
        return;
    }
    if (mesh->shared) {
        tdelete(mesh, &self->shared_meshes, compare_meshes);
    }
    self->mesh_count--;
    gz_tree_free(&mesh->tree);
    gz_arena_free(&mesh->adjacency.arena);
    gz_free(mesh->low);
    gz_free(mesh);
}

static graze_status acquire_mesh(gz_index *self, const gz_model *model) {
    const bool placed = model->flags & GZ_MODEL_PLACED;
    const gz_indexed_mesh fresh = {placed ? model->mesh : NULL, 1, model->element_count,
                                   .box = GZ_EMPTY_AABB};
    gz_indexed_mesh **known = placed ? tfind(&fresh, &self->shared_meshes, compare_meshes) : NULL;
    if (known) {
        (*known)->instances++;
        self->meshes.items[model->index] = *known;
        return GRAZE_OK;
    }
    gz_indexed_mesh *mesh = gz_alloc(1, sizeof *mesh);
    GZ_NEED(self->meshes.items[model->index] = mesh);
    *mesh = fresh;
    self->mesh_count++;
    if (!placed) {
        return GRAZE_OK;
    }
    mesh->box = gz_points_bounds(model->mesh->vertices, model->mesh->vertex_count);
    GZ_NEED(tsearch(mesh, &self->shared_meshes, compare_meshes));
    return model->kind == GZ_TRIANGLE ? gz_index_queue_tree(self, model) : GRAZE_OK;
}

static void clear_slot(gz_index *self, uint32_t slot) {
    self->engine->world.boxes[slot] = (graze_box){{1, 1, 1}, slot, {-1, -1, -1}, GRAZE_BOX_STATIC};
    self->slots.items[slot] =
        (gz_index_slot){.place = self->slots.items[slot].place, .rested = true};
}

graze_status gz_index_cover(gz_index *self) {
    gz_world *world = &self->engine->world;
    const size_t known = self->slots.count, count = world->models.count;
    if (world->boxes && known >= count) {
        return GRAZE_OK;
    }
    self->edited = true; /* `given` may point into the boxes. */
    GZ_NEED(gz_reserve_bulk(&world->boxes, &self->box_capacity, count, known, sizeof(graze_box)) &&
            gz_array_resize(&self->still, count) &&
            gz_array_reserve(&self->moved, count / 64 + 1) &&
            gz_array_reserve(&self->suspects, count / 64 + 1) &&
            gz_array_resize(&self->meshes, count) && gz_array_resize(&self->slots, count));
    for (uint32_t i = (uint32_t)known; i < count; i++) {
        self->meshes.items[i] = NULL;
        self->slots.items[i].place = 0;
        clear_slot(self, i);
    }
    return GRAZE_OK;
}

static graze_status add_models(gz_index *self, gz_slots added) {
    GZ_TRY(gz_index_cover(self));
    for (size_t i = 0; i < added.count; i++) {
        const gz_model *model = gz_model_at(&self->engine->world, added.items[i]);
        if (model->element_count > 1 || (model->element_count && gz_is_mesh(model))) {
            GZ_TRY(acquire_mesh(self, model));
        }
        GZ_TRY(gz_index_plan_box(self, model));
    }
    return GRAZE_OK;
}

graze_status gz_index_prepare(gz_index *self) {
    const gz_world *world = &self->engine->world;
    const gz_slot_changes *models = &world->changes.models;
    for (size_t i = 0; i < models->removed.count; i++) {
        if (models->removed.items[i] < self->slots.count) {
            release_mesh(self, models->removed.items[i]);
            clear_slot(self, models->removed.items[i]);
            self->edited = true;
        }
    }
    if (models->added.count || !world->boxes) {
        const graze_status status = add_models(self, models->added);
        gz_index_fit_trees(self);
        GZ_TRY(status);
    }
    for (size_t i = 0; i < models->changed.count; i++) {
        GZ_TRY(gz_index_plan_box(self, gz_model_at(world, models->changed.items[i])));
    }
    return GRAZE_OK;
}

void gz_index_review_joint(gz_index *self, const gz_joint *joint) {
    const gz_body *body = joint->bodies[0] && joint->bodies[1] ? joint->bodies[1]->body : NULL;
    for (uint32_t i = body ? body->first_model : 0;
         body && i < body->model_end && i < self->slots.count; i++) {
        self->slots.items[i].rested = false;
    }
}

void gz_index_free(gz_index *self) {
    for (uint32_t i = 0; i < self->slots.count; i++) {
        release_mesh(self, i);
    }
    gz_free(self->engine->world.boxes);
    self->engine->world.boxes = NULL;
    gz_array_free(&self->slots);
    gz_array_free(&self->still);
    gz_array_free(&self->moved);
    gz_array_free(&self->suspects);
    gz_array_free(&self->meshes);
    gz_array_free(&self->queue);
    gz_array_free(&self->packed);
    gz_array_free(&self->unpaired);
}
