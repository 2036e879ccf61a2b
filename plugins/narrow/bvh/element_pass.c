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

static bool deforms(const gz_model *model) {
    return model->element_count > 1 && !(model->flags & GZ_MODEL_PLACED);
}

void element_pass_prepare(element_pass *self, const gz_engine *engine) {
    const gz_slots added = engine->world.changes.models.added;
    for (size_t i = 0; i < added.count; i++) {
        self->stale |= deforms(gz_model_at(&engine->world, added.items[i])) &&
                       gz_broad_phase_traits(engine->broad_phase->class) & GRAZE_BROAD_ON_ELEMENTS;
    }
}

/* An id stays with its object, so new ids need a new instance of the broad phase. */
static graze_status assign_ids(element_pass *self, gz_engine *engine) {
    const uint32_t count = engine->world.models.count;
    gz_broad_driver_free(self->driver);
    self->driver = NULL;
    GZ_NEED(gz_array_resize(&self->first_id, count) && gz_array_resize(&self->parts, count));
    uint64_t ids = 0;
    for (uint32_t i = 0; i < count; i++) {
        const gz_model *model = gz_model_at(&engine->world, i);
        self->first_id.items[i] = (uint32_t)ids;
        ids += deforms(model) ? model->element_count : 0;
    }
    self->stale = false;
    if (ids >= GZ_BOX_ID_LIMIT) {
        return GRAZE_OK; /* The trees give the same contacts. */
    }
    const gz_component *broad = engine->broad_phase;
    return gz_broad_driver_create(&engine->runtime, broad->class, broad->instance, &self->driver);
}

void element_pass_free(element_pass *self) {
    gz_broad_driver_free(self->driver);
    gz_array_free(&self->first_id);
    gz_array_free(&self->parts);
    gz_array_free(&self->boxes);
    gz_array_free(&self->owners);
    gz_array_free(&self->run_starts);
    gz_array_free(&self->candidates);
}

bool element_pass_covers(const element_pass *self, const gz_model *a, const gz_model *b) {
    return self->driver && deforms(a) && deforms(b);
}

static void choose_models(element_pass *self, const gz_engine *engine, const graze_pair *pairs,
                          size_t count) {
    const gz_intersection *method = engine->intersection;
    memset(self->parts.items, 0, self->parts.count);
    for (size_t i = 0; i < count; i++) {
        const gz_model *a = gz_model_at(&engine->world, pairs[i].a);
        const gz_model *b = gz_model_at(&engine->world, pairs[i].b);
        if (element_pass_covers(self, a, b) && method->order(method, a, b) != GZ_NO_TEST) {
            const uint8_t part = a->object == b->object ? TAKES_PART | MEETS_OWN_NODE : TAKES_PART;
            self->parts.items[pairs[i].a] |= part;
            self->parts.items[pairs[i].b] |= part;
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

/* Neighbouring models of one node make one set, unless they collide with each other. */
static graze_status gather_boxes(element_pass *self, const gz_engine *engine) {
    const gz_model *first_of_node = NULL;
    self->boxes.count = 0;
    for (uint32_t i = 0; i < self->parts.count; i++) {
        if (!self->parts.items[i]) {
            continue;
        }
        const gz_model *model = gz_model_at(&engine->world, i);
        const gz_indexed_mesh *mesh = gz_index_mesh(engine->index, i);
        first_of_node =
            first_of_node && first_of_node->object == model->object ? first_of_node : model;
        const uint32_t set = first_of_node->index + 1;
        uint32_t flags = model->flags & GZ_MODEL_SIMULATED ? 0 : GRAZE_BOX_STATIC;
        if (!(self->parts.items[i] & MEETS_OWN_NODE) && set < MOST_SETS) {
            flags |= set << GRAZE_BOX_SET_SHIFT;
        }
        const size_t first = self->boxes.count;
        GZ_NEED(gz_array_resize(&self->boxes, first + model->element_count));
        add_boxes(self->boxes.items + first, &mesh->tree,
                  gz_reach(engine->intersection, model, model) / 2 + mesh->radius,
                  self->first_id.items[i], flags);
    }
    return GRAZE_OK;
}

/* The last model whose ids start at or below this one, by bisection. */
static uint32_t model_with_id(const element_pass *self, uint32_t id) {
    size_t first = 0;
    for (size_t count = self->first_id.count; count > 1; count -= count / 2) {
        first += self->first_id.items[first + count / 2] <= id ? count / 2 : 0;
    }
    return (uint32_t)first;
}

static int compare_pairs(const void *left, const void *right) {
    const graze_pair *a = left, *b = right;
    return a->a != b->a ? (a->a > b->a) - (a->a < b->a) : (a->b > b->b) - (a->b < b->b);
}

/* Fills `owners`, and counts the candidates of pair i in `run_starts[i + 2]`. */
static void find_owners(element_pass *self, const graze_pair *pairs, size_t count,
                        const graze_pair *found) {
    graze_pair last = {GZ_NONE, GZ_NONE};
    uint32_t owner = GZ_NONE;
    for (size_t i = 0; i < self->owners.count; i++) {
        const graze_pair pair = {model_with_id(self, found[i].a), model_with_id(self, found[i].b)};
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

graze_status element_pass_run(element_pass *self, gz_engine *engine, const graze_pair *pairs,
                              size_t count) {
    GZ_TRY(self->stale ? assign_ids(self, engine) : GRAZE_OK);
    if (!self->driver) {
        return GRAZE_OK;
    }
    choose_models(self, engine, pairs, count);
    GZ_TRY(gather_boxes(self, engine));
    const graze_pair *found;
    size_t found_count;
    GZ_TRY(gz_broad_driver_find_pairs(self->driver, self->boxes.items, self->boxes.count, &found,
                                      &found_count));
    GZ_NEED(gz_array_resize(&self->owners, found_count) &&
            gz_array_resize(&self->candidates, found_count) &&
            gz_array_resize(&self->run_starts, count + 2));

    size_t *starts = self->run_starts.items;
    memset(starts, 0, (count + 2) * sizeof *starts);
    find_owners(self, pairs, count, found);
    for (size_t i = 2; i < count + 2; i++) {
        starts[i] += starts[i - 1];
    }
    for (size_t i = 0; i < found_count; i++) {
        const uint32_t owner = self->owners.items[i];
        if (owner != GZ_NONE) {
            self->candidates.items[starts[owner + 1]++] =
                (gz_element_pair){found[i].a - self->first_id.items[pairs[owner].a],
                                  found[i].b - self->first_id.items[pairs[owner].b]};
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
