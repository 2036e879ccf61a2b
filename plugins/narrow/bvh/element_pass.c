/* Gives a broad phase one box for each element, and sorts its answer by pair of models. */
#include "element_pass.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    TAKES_PART = 1,
    MEETS_OWN_NODE = 2,
    MOST_SETS = 1 << (32 - GRAZE_BOX_SET_SHIFT),
};

static bool deforms(const model_tree *entry) {
    return entry && !(entry->model->flags & GZ_MODEL_PLACED);
}

graze_status element_pass_plan(element_pass *self, gz_engine *engine, const forest *trees) {
    const gz_component *broad = engine->broad_phase;
    if (!trees->count || !broad || !gz_broad_phase_takes_elements(broad->class)) {
        return GRAZE_OK;
    }
    GZ_NEED(self->first_id = GZ_NEW(&engine->arena, uint32_t, trees->count + 1));
    GZ_NEED(self->parts = GZ_NEW(&engine->arena, uint8_t, trees->count));
    uint64_t ids = 0;
    for (uint32_t i = 0; i < trees->count; i++) {
        ids += deforms(&trees->trees[i]) ? trees->trees[i].model->element_count : 0;
        self->first_id[i + 1] = (uint32_t)ids;
    }
    if (ids >= GZ_BOX_ID_LIMIT) {
        return GRAZE_OK; /* The trees give the same contacts. */
    }
    return gz_broad_driver_create(&engine->runtime, broad->class, broad->instance, &self->driver);
}

void element_pass_free(element_pass *self) {
    if (self->driver) {
        gz_broad_driver_free(self->driver);
    }
    gz_array_free(&self->boxes);
    gz_array_free(&self->owners);
    gz_array_free(&self->run_starts);
    gz_array_free(&self->candidates);
}

bool element_pass_covers(const element_pass *self, const forest *trees, graze_pair pair) {
    return self->driver && deforms(forest_tree(trees, pair.a)) &&
           deforms(forest_tree(trees, pair.b));
}

static void choose_trees(element_pass *self, const gz_engine *engine, const forest *trees,
                         const graze_pair *pairs, size_t count) {
    const gz_intersection *method = engine->intersection;
    memset(self->parts, 0, trees->count);
    for (size_t i = 0; i < count; i++) {
        const gz_model *a = gz_model_at(&engine->world, pairs[i].a);
        const gz_model *b = gz_model_at(&engine->world, pairs[i].b);
        if (element_pass_covers(self, trees, pairs[i]) &&
            method->order(method, a, b) != GZ_NO_TEST) {
            const uint8_t part = a->node == b->node ? TAKES_PART | MEETS_OWN_NODE : TAKES_PART;
            self->parts[trees->tree_of_model[pairs[i].a]] |= part;
            self->parts[trees->tree_of_model[pairs[i].b]] |= part;
        }
    }
}

/* `edge` was rounded to nearest, and so is the result: the room covers both. */
static float pushed_out(float edge, double margin, double side) {
    const double pushed = edge + side * (margin + 2 * FLT_EPSILON * (fabsf(edge) + margin));
    return (float)gz_clamp(pushed, -FLT_MAX, FLT_MAX);
}

static void add_boxes(graze_box *boxes, const gz_tree *tree, double margin, uint32_t first_id,
                      uint32_t flags) {
    for (uint32_t lane = 0; lane < tree->levels[0].lanes; lane++) {
        const gz_box_pack *pack = &tree->boxes[lane / GZ_TREE_WIDTH];
        graze_box *box = &boxes[tree->order[lane]];
        box->id = first_id + tree->order[lane];
        box->flags = flags;
        for (int axis = 0; axis < 3; axis++) {
            box->min[axis] = pushed_out(pack->min[axis][lane % GZ_TREE_WIDTH], margin, -1);
            box->max[axis] = pushed_out(pack->max[axis][lane % GZ_TREE_WIDTH], margin, 1);
        }
    }
}

static graze_status gather_boxes(element_pass *self, const gz_intersection *method,
                                 const forest *trees) {
    self->boxes.count = 0;
    for (uint32_t i = 0; i < trees->count; i++) {
        const gz_model *model = trees->trees[i].model;
        if (!self->parts[i]) {
            continue;
        }
        const uint32_t set = model->node->order + 1;
        uint32_t flags = model->flags & GZ_MODEL_SIMULATED ? 0 : GRAZE_BOX_STATIC;
        if (!(self->parts[i] & MEETS_OWN_NODE) && set < MOST_SETS) {
            flags |= set << GRAZE_BOX_SET_SHIFT;
        }
        const size_t first = self->boxes.count;
        GZ_NEED(gz_array_resize(&self->boxes, first + model->element_count));
        add_boxes(self->boxes.items + first, &trees->trees[i].tree,
                  gz_reach(method, model, model) / 2 + trees->trees[i].radius, self->first_id[i],
                  flags);
    }
    return GRAZE_OK;
}

static uint32_t tree_with_id(const element_pass *self, uint32_t count, uint32_t id) {
    uint32_t first = 0;
    for (; count > 1; count -= count / 2) {
        first += self->first_id[first + count / 2] <= id ? count / 2 : 0;
    }
    return first;
}

static int compare_pairs(const void *left, const void *right) {
    const graze_pair *a = left, *b = right;
    return a->a != b->a ? (a->a > b->a) - (a->a < b->a) : (a->b > b->b) - (a->b < b->b);
}

/* Fills `owners`, and counts the candidates of pair i in `run_starts[i + 2]`. */
static void find_owners(element_pass *self, const forest *trees, const graze_pair *pairs,
                        size_t count, const graze_pair *found) {
    graze_pair last = {GZ_NONE, GZ_NONE};
    uint32_t owner = GZ_NONE;
    for (size_t i = 0; i < self->owners.count; i++) {
        const graze_pair pair = {
            trees->trees[tree_with_id(self, trees->count, found[i].a)].model->index,
            trees->trees[tree_with_id(self, trees->count, found[i].b)].model->index};
        if (compare_pairs(&pair, &last)) {
            const graze_pair *listed = bsearch(&pair, pairs, count, sizeof pair, compare_pairs);
            owner = listed ? (uint32_t)(listed - pairs) : GZ_NONE;
            last = pair;
        }
        self->owners.items[i] = owner;
        if (owner != GZ_NONE) {
            self->run_starts.items[owner + 2]++;
        }
    }
}

graze_status element_pass_run(element_pass *self, gz_engine *engine, const forest *trees,
                              const graze_pair *pairs, size_t count) {
    if (!self->driver) {
        return GRAZE_OK;
    }
    choose_trees(self, engine, trees, pairs, count);
    GZ_TRY(gather_boxes(self, engine->intersection, trees));
    const graze_pair *found;
    size_t found_count;
    GZ_TRY(gz_broad_driver_find_pairs(self->driver, self->boxes.items, self->boxes.count, &found,
                                      &found_count));
    GZ_NEED(gz_array_resize(&self->owners, found_count) &&
            gz_array_resize(&self->candidates, found_count) &&
            gz_array_resize(&self->run_starts, count + 2));

    size_t *starts = self->run_starts.items;
    memset(starts, 0, (count + 2) * sizeof *starts);
    find_owners(self, trees, pairs, count, found);
    for (size_t i = 2; i < count + 2; i++) {
        starts[i] += starts[i - 1];
    }
    for (size_t i = 0; i < found_count; i++) {
        const uint32_t owner = self->owners.items[i];
        if (owner != GZ_NONE) {
            self->candidates.items[starts[owner + 1]++] = (gz_element_pair){
                found[i].a - self->first_id[trees->tree_of_model[pairs[owner].a]],
                found[i].b - self->first_id[trees->tree_of_model[pairs[owner].b]]};
        }
    }
    return GRAZE_OK;
}

bool element_pass_visit(const element_pass *self, size_t index, const gz_tree_search *search) {
    gz_element_pair batch[256];
    const size_t slices = search->slices ? search->slices : 1;
    const size_t end = self->run_starts.items[index + 1];
    for (size_t first = self->run_starts.items[index] + search->slice * GZ_COUNT(batch);
         first < end; first += slices * GZ_COUNT(batch)) {
        const size_t count = end - first < GZ_COUNT(batch) ? end - first : GZ_COUNT(batch);
        for (size_t i = 0; i < count; i++) {
            const gz_element_pair pair = self->candidates.items[first + i];
            batch[i] = search->swapped ? (gz_element_pair){pair.b, pair.a} : pair;
        }
        if (!search->visit(search->context, batch, count)) {
            return false;
        }
    }
    return true;
}
