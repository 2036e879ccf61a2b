/* Ranking contacts by the places of their elements in SOFA's trees. */
#include "order.h"

#include <string.h>

enum {
    USUAL_DEPTH = 6,
    MOST_SPLITS = 28,
    LARGEST_UNSPLIT = 4,
    SHORT_RUN = 12
};

void sort_ranked(ranked *items, ranked *spare, size_t count) {
    if (count <= SHORT_RUN) {
        for (size_t i = 1; i < count; i++) {
            const ranked item = items[i];
            size_t at = i;
            for (; at > 0 && items[at - 1].rank > item.rank; at--) {
                items[at] = items[at - 1];
            }
            items[at] = item;
        }
        return;
    }
    const size_t half = count / 2;
    sort_ranked(items, spare, half);
    sort_ranked(items + half, spare, count - half);
    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half; left < half;) {
        const bool later = right < count && items[right].rank < spare[left].rank;
        items[left + right - half] = later ? items[right] : spare[left];
        right += later;
        left += !later;
    }
}

static gz_aabb element_box(const gz_model *model, uint32_t element) {
    gz_aabb box = GZ_EMPTY_AABB;
    if (model->kind > GZ_TRIANGLE) {
        const gz_shape shape = gz_model_shape(model, element);
        box = gz_shape_bounds(&shape, gz_model_pose(model, element));
    }
    const size_t corners = model->kind > GZ_TRIANGLE ? 0 : 1 + (size_t)model->kind - GZ_POINT;
    for (size_t i = 0; i < corners; i++) {
        const uint32_t vertex =
            corners == 1 ? element : model->mesh->corners[corners * element + i];
        box = gz_aabb_with(box, gz_model_vertex(model, vertex));
    }
    const gz_vec3 margin = gz_scale(gz_v3(1, 1, 1), model->contact_distance);
    return (gz_aabb){gz_sub(box.min, margin), gz_add(box.max, margin)};
}

/* Ascends as the number does. */
static uint64_t rank_of(double number) {
    uint64_t bits;
    number += 0.0; /* Both zeros are one. */
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

typedef struct planting {
    gz_aabb *boxes;
    ranked *spare;
    tree_path *paths;
    uint32_t depth;
} planting;

static void split_cell(const planting *tree, ranked *elements, uint32_t count, tree_path path) {
    if (count <= LARGEST_UNSPLIT || path.split_count == tree->depth) {
        while ((count - 1) >> path.index_bits) {
            path.index_bits++;
        }
        for (; path.index < count; path.index++) {
            tree->paths[elements[path.index].index] = path;
        }
        return;
    }
    gz_aabb cell = GZ_EMPTY_AABB;
    for (uint32_t i = 0; i < count; i++) {
        const gz_aabb box = tree->boxes[elements[i].index];
        cell = gz_aabb_with(gz_aabb_with(cell, box.min), box.max);
    }
    const gz_vec3 size = gz_sub(cell.max, cell.min);
    const int axis = size.x > size.y ? (size.x > size.z ? 0 : 2) : (size.y > size.z ? 1 : 2);
    for (uint32_t i = 0; i < count; i++) {
        const gz_aabb box = tree->boxes[elements[i].index];
        elements[i].rank = rank_of(gz_axis(gz_add(box.min, box.max), axis));
    }
    sort_ranked(elements, tree->spare, count);
    const uint32_t half = (count + 1) / 2, bit = 1u << (31 - path.split_count++);
    split_cell(tree, elements, half, path);
    path.splits |= bit;
    split_cell(tree, elements + half, count - half, path);
}

static graze_status plant_tree(contact_order *self, const gz_model *model, planting tree) {
    const uint32_t count = model->element_count;
    GZ_NEED(gz_array_resize(&self->sorted, count) && gz_array_resize(&self->spare, count));
    GZ_NEED(tree.boxes = gz_alloc(count, sizeof *tree.boxes));
    tree.spare = self->spare.items;
    for (uint32_t i = 0; i < count; i++) {
        tree.boxes[i] = element_box(model, i);
        self->sorted.items[i].index = i;
    }
    split_cell(&tree, self->sorted.items, count, (tree_path){0});
    gz_free(tree.boxes);
    return GRAZE_OK;
}

graze_status plant_trees(contact_order *self, gz_engine *engine) {
    const gz_world *world = &engine->world;
    const gz_pipeline_settings *settings = engine->pipeline->product;
    const int32_t depth = settings->depth < 0 ? USUAL_DEPTH : settings->depth;
    GZ_NEED(self->paths = GZ_NEW(&engine->arena, const tree_path *, world->models.count));
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        planting tree = {.depth = depth < MOST_SPLITS ? (uint32_t)depth : MOST_SPLITS};
        GZ_NEED(self->paths[i] = tree.paths =
                    GZ_NEW(&engine->arena, tree_path, model->element_count));
        if (model->element_count > 1) {
            GZ_TRY(plant_tree(self, model, tree));
        }
    }
    return GRAZE_OK;
}

typedef struct digits {
    uint64_t value;
    unsigned count;
} digits;

static inline void add_digit(digits *sum, const tree_path *path, unsigned level, bool descending) {
    const unsigned bits = level < path->split_count    ? 1
                          : level == path->split_count ? path->index_bits
                                                       : 0;
    const uint64_t digit = level < path->split_count ? path->splits >> (31 - level) : path->index;
    sum->value = sum->value << bits | ((descending ? ~digit : digit) & (((uint64_t)1 << bits) - 1));
    sum->count += bits;
}

/* Both trees go down a level at a time. Pairs of cells wait on a stack, so the last comes first;
 * pairs of elements are tested at once. */
static uint64_t visit_rank(const tree_path *a, const tree_path *b) {
    const unsigned last = a->split_count > b->split_count ? a->split_count : b->split_count;
    digits sum = {0};
    for (unsigned level = 0; level <= last; level++) {
        add_digit(&sum, a, level, level < last);
        add_digit(&sum, b, level, level < last);
    }
    return sum.value << (-sum.count & 63);
}

bool order_contacts(contact_order *self, const gz_contact *contacts, const gz_touch *touch) {
    if (!gz_array_resize(&self->sorted, touch->count) ||
        !gz_array_resize(&self->spare, touch->count)) {
        return false;
    }
    const tree_path *a = self->paths[touch->a], *b = self->paths[touch->b];
    for (uint32_t i = 0; i < touch->count; i++) {
        const gz_contact *contact = &contacts[touch->first + i];
        self->sorted.items[i] =
            (ranked){visit_rank(&a[contact->element_a], &b[contact->element_b]), i};
    }
    sort_ranked(self->sorted.items, self->spare.items, touch->count);
    return true;
}
