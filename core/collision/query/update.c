/* Keeps the targets and their trees in step with the world, at the cost of what has changed. */
#include "collision/query/target.h"
#include "geometry/tree/tree_kernels.h"

enum {
    TARGETS_PER_TASK = 1024,
    /* A box is large if it is this many powers of two wider than the geometric mean. */
    LARGE_OCTAVES = 4,
    /* Once more than one state in so many was set, fitting everything is quicker. */
    FEW_MOVES = 16,
    PLANES = GZ_TARGET_GROUPS
};

static void place(gz_target *target) {
    const gz_model *model = target->model;
    if (!target->mesh) {
        target->placed = gz_model_element(model, 0);
        return;
    }
    const gz_pose pose = target->mesh->shared ? gz_model_pose(model, 0) : GZ_POSE_IDENTITY;
    target->placed = gz_place_shape(&(gz_shape){.kind = model->kind}, pose);
}

static gz_aabb world_box(const gz_target *target) {
    return target->mesh ? gz_turned_box(target, gz_own_box(target), NULL)
                        : gz_solid_bounds(target->model, 0);
}

/* Tells whether its box has changed. */
static bool refresh(gz_query_index *self, size_t index) {
    gz_target *target = &self->targets.items[index];
    place(target);
    if (index >= self->first_plane) {
        return false;
    }
    const gz_aabb box = world_box(target);
    const bool changed = gz_round_point(self->low.items + 3 * index, box.min);
    return gz_round_point(self->high.items + 3 * index, box.max) || changed;
}

static void refresh_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    gz_query_index *self = context;
    for (size_t i = task * TARGETS_PER_TASK;
         i < self->targets.count && i < (task + 1) * TARGETS_PER_TASK; i++) {
        if (!self->listed || self->targets.items[i].model->state) {
            refresh(self, i);
        }
    }
}

static void fit_all(gz_query_index *self, gz_engine *engine) {
    gz_parallel_for(engine->runtime.pool,
                    (self->targets.count + TARGETS_PER_TASK - 1) / TARGETS_PER_TASK, refresh_some,
                    self);
    for (gz_target_group *group = self->groups; group < self->groups + GZ_TARGET_GROUPS; group++) {
        if (!group->count) {
            continue;
        }
        const size_t at = 3 * (size_t)group->first;
        const uint32_t builds = group->tree.builds;
        gz_tree_fit(&group->tree,
                    &(gz_elements){self->low.items + at, self->high.items + at, NULL, 1},
                    engine->runtime.simd);
        for (uint32_t i = 0; i < group->count && (!self->listed || builds != group->tree.builds);
             i++) {
            self->targets.items[group->first + group->tree.order[i]].lane = i;
        }
    }
}

/* Refits the boxes from one target up to the root. */
static void fit_one(gz_query_index *self, size_t index) {
    if (!refresh(self, index)) {
        return;
    }
    gz_tree *tree = &self->groups[index >= self->groups[1].first].tree;
    const float *low = self->low.items + 3 * index, *high = self->high.items + 3 * index;
    for (int axis = 0; axis < 3; axis++) {
        float min = low[axis], max = high[axis];
        uint32_t lane = self->targets.items[index].lane;
        for (uint32_t level = 0; level < tree->depth; level++, lane /= GZ_TREE_WIDTH) {
            gz_box_pack *pack = tree->boxes + tree->levels[level].first + lane / GZ_TREE_WIDTH;
            const uint32_t own = lane % GZ_TREE_WIDTH,
                           used = tree->levels[level].lanes - (lane - own);
            pack->min[axis][own] = min;
            pack->max[axis][own] = max;
            for (uint32_t i = 0; i < GZ_TREE_WIDTH && i < used; i++) {
                min = pack->min[axis][i] < min ? pack->min[axis][i] : min;
                max = pack->max[axis][i] > max ? pack->max[axis][i] : max;
            }
        }
        tree->magnitude = (float)gz_max(tree->magnitude, gz_max(-min, max));
    }
}

static void fit_moved(gz_query_index *self, const gz_world *world) {
    for (size_t i = 0; i < self->moved.count; i++) {
        const gz_body *body = gz_state_at(world, self->moved.items[i])->body;
        for (uint32_t slot = body->first_model; slot < body->model_end; slot++) {
            if (self->places.items[slot] != GZ_NONE) {
                fit_one(self, self->places.items[slot]);
            }
        }
    }
    /* A mapping may tie any of these to a body. */
    for (size_t i = 0; i < self->deforming.count; i++) {
        fit_one(self, self->deforming.items[i]);
    }
}

static bool is_target(const gz_model *model) {
    return model->flags & GZ_MODEL_ACTIVE && model->element_count;
}

/* The power of two that is nearest to its width. */
static int octave_of(const gz_index *index, const gz_model *model) {
    const gz_indexed_mesh *mesh = gz_index_mesh(index, model->index);
    const gz_aabb box = mesh ? gz_tree_bounds(&mesh->tree) : gz_solid_bounds(model, 0);
    int octave;
    frexp(gz_length(gz_sub(box.max, box.min)), &octave);
    return octave;
}

/* Puts each model's group in `places` for now, and counts each group's members. */
static void choose_groups(gz_query_index *self, const gz_engine *engine, uint32_t counts[]) {
    const gz_world *world = &engine->world;
    int32_t *octaves = (int32_t *)self->places.items;
    int64_t sum = 0, bounded = 0;
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        if (is_target(model) && model->kind != GZ_PLANE) {
            sum += octaves[i] = octave_of(engine->index, model);
            bounded++;
        }
    }
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        if (!is_target(model)) {
            self->places.items[i] = GZ_NONE;
            continue;
        }
        self->places.items[i] =
            model->kind == GZ_PLANE ? PLANES : (octaves[i] - LARGE_OCTAVES) * bounded > sum;
        counts[self->places.items[i]]++;
    }
}

/* A tree of the right size is kept, with its order: fitting sorts it again if that has gone bad. */
static bool resize_group(gz_target_group *group, uint32_t first, uint32_t count) {
    group->first = first;
    if (count != group->count) {
        gz_tree_free(&group->tree);
        group->count = 0;
        if (count && !gz_tree_create(&group->tree, count, GZ_VOLUME_AABB)) {
            return false;
        }
    }
    group->count = count;
    return true;
}

static graze_status list_targets(gz_query_index *self, gz_engine *engine) {
    const gz_world *world = &engine->world;
    uint32_t counts[PLANES + 1] = {0};
    GZ_NEED(gz_array_resize(&self->places, world->models.count));
    choose_groups(self, engine, counts);
    uint32_t next[PLANES + 1] = {0, counts[0], counts[0] + counts[1]};
    self->first_plane = next[PLANES];
    const size_t numbers = 3 * (size_t)self->first_plane + 1;
    GZ_NEED(gz_array_resize(&self->targets, self->first_plane + counts[PLANES]) &&
            gz_array_resize(&self->low, numbers) && gz_array_resize(&self->high, numbers) &&
            resize_group(&self->groups[0], next[0], counts[0]) &&
            resize_group(&self->groups[1], next[1], counts[1]));
    memset(self->low.items, 0, numbers * sizeof(float));
    memset(self->high.items, 0, numbers * sizeof(float));
    self->deforming.count = 0;
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        if (self->places.items[i] != GZ_NONE) {
            const uint32_t at = self->places.items[i] = next[self->places.items[i]]++;
            self->targets.items[at] =
                (gz_target){.mesh = gz_index_mesh(engine->index, i), .model = model, .slot = i};
            GZ_NEED(!model->state || model->state->body || gz_array_push(&self->deforming, at));
        }
    }
    GZ_NEED(gz_array_reserve(&self->moved, self->targets.count / FEW_MOVES + 1));
    return GRAZE_OK;
}

static graze_status fit_meshes(gz_query_index *self, gz_engine *engine) {
    graze_status status = GRAZE_OK;
    const size_t count = self->listed ? self->deforming.count : engine->world.models.count;
    for (size_t i = 0; i < count && status == GRAZE_OK; i++) {
        const gz_model *model = self->listed ? self->targets.items[self->deforming.items[i]].model
                                             : gz_model_at(&engine->world, i);
        status = is_target(model) ? gz_index_queue_tree(engine->index, model) : GRAZE_OK;
    }
    gz_index_fit_trees(engine->index);
    return status;
}

static graze_status require_oriented_boxes(gz_indexed_mesh *mesh) {
    gz_tree tree = mesh->tree;
    tree.volume = GZ_VOLUME_OBB;
    GZ_NEED(tree.volumes = GZ_NEW(&mesh->adjacency.arena, gz_volume_pack,
                                  tree.levels[tree.depth - 1].first + 1));
    gz_tree_fit_volumes(&tree, &(gz_elements){mesh->low, mesh->low, mesh->shared->corners, 3});
    ((gz_enclosure *)mesh->enclosure)->boxes = tree.volumes;
    return GRAZE_OK;
}

static graze_status meet_needs(gz_query_index *self, gz_query_needs needs) {
    for (size_t i = 0; i < self->targets.count; i++) {
        const gz_target *target = &self->targets.items[i];
        if (target->placed.kind == GZ_TRIANGLE) {
            GZ_TRY(gz_require_enclosure(target->mesh, target->model));
            if (needs == GZ_NEEDS_ORIENTED_BOXES && target->mesh->shared &&
                !gz_oriented_boxes(target)) {
                GZ_TRY(require_oriented_boxes(target->mesh));
            }
        }
    }
    self->met = needs;
    return GRAZE_OK;
}

graze_status gz_query_index_update(gz_query_index *self, gz_engine *engine, gz_query_needs needs) {
    const gz_world *world = &engine->world;
    self->listed = self->listed && self->epoch == world->epoch;
    self->all_moved |=
        !self->listed || self->step != world->step || self->restores != world->restores;
    if (self->all_moved || self->moved.count) {
        GZ_TRY(fit_meshes(self, engine));
        if (!self->listed) {
            self->met = GZ_NEEDS_TREES;
            GZ_TRY(list_targets(self, engine));
        }
        if (self->all_moved) {
            fit_all(self, engine);
        } else {
            fit_moved(self, world);
        }
        self->listed = true;
        self->all_moved = false;
        self->moved.count = 0;
        self->epoch = world->epoch;
        self->step = world->step;
        self->restores = world->restores;
    }
    return needs > self->met ? meet_needs(self, needs) : GRAZE_OK;
}

void gz_query_index_note_move(gz_query_index *self, const gz_state *state) {
    if (self && state->body && self->moved.count < self->moved.capacity) {
        self->moved.items[self->moved.count++] = state->index;
    } else if (self) {
        self->all_moved = true;
    }
}

void gz_query_index_free(gz_query_index *self) {
    if (!self) {
        return;
    }
    for (size_t i = 0; i < GZ_TARGET_GROUPS; i++) {
        gz_tree_free(&self->groups[i].tree);
    }
    for (size_t i = 0; i < self->tasks.count; i++) {
        gz_array_free(&self->tasks.items[i].pairs);
    }
    gz_array_free(&self->targets);
    gz_array_free(&self->low);
    gz_array_free(&self->high);
    gz_array_free(&self->places);
    gz_array_free(&self->deforming);
    gz_array_free(&self->moved);
    gz_array_free(&self->overlaps);
    gz_array_free(&self->tasks);
    gz_free(self);
}
