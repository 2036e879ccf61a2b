/* The order in which SOFA meets the contacts of two models.
 *
 * A constraint solver that stops early leaves a result that depends on the order of its rows.
 * SOFA's comes from a descent of two median-split trees, each built once, so it can be worked out
 * from every element's place in its tree, however the contacts were found. */
#include "manager.h"

#include "world/element.h"

enum {
    USUAL_DEPTH = 6,  /* SOFA's default. */
    LARGEST_LEAF = 4, /* As in SOFA. */
};

static gz_aabb element_box(const gz_model *model, uint32_t element) {
    gz_vec3 corners[3];
    const uint32_t count = gz_is_mesh(model) ? gz_element_corners(model, element, corners) : 0;
    gz_aabb box = count ? GZ_EMPTY_AABB : gz_solid_bounds(model, element);
    for (uint32_t i = 0; i < count; i++) {
        box = gz_aabb_with(box, corners[i]);
    }
    const gz_vec3 margin = gz_scale(gz_v3(1, 1, 1), model->contact_distance);
    return (gz_aabb){gz_sub(box.min, margin), gz_add(box.max, margin)};
}

typedef struct tree_builder {
    gz_aabb *boxes;
    gz_keyed *spare;
    tree_path *paths;
    uint32_t depth;
} tree_builder;

static void split_node(const tree_builder *tree, gz_keyed *elements, uint32_t count,
                       tree_path path) {
    if (count <= LARGEST_LEAF || path.split_count == tree->depth) {
        while ((count - 1) >> path.index_bits) {
            path.index_bits++;
        }
        for (; path.index < count; path.index++) {
            tree->paths[elements[path.index].index] = path;
        }
        return;
    }
    gz_aabb bounds = GZ_EMPTY_AABB;
    for (uint32_t i = 0; i < count; i++) {
        const gz_aabb box = tree->boxes[elements[i].index];
        bounds = gz_aabb_with(gz_aabb_with(bounds, box.min), box.max);
    }
    const gz_vec3 size = gz_sub(bounds.max, bounds.min);
    const int axis = size.x > size.y ? (size.x > size.z ? 0 : 2) : (size.y > size.z ? 1 : 2);
    for (uint32_t i = 0; i < count; i++) {
        const gz_aabb box = tree->boxes[elements[i].index];
        elements[i].key = gz_key_of_number(gz_axis(gz_add(box.min, box.max), axis));
    }
    gz_sort_by_key(elements, tree->spare, count);
    const uint32_t half = (count + 1) / 2, bit = 1u << (31 - path.split_count++);
    split_node(tree, elements, half, path);
    path.splits |= bit;
    split_node(tree, elements + half, count - half, path);
}

graze_status find_tree_paths(contact_manager *self, const gz_model *model) {
    const uint32_t count = model->element_count;
    if (count <= 1) {
        return GRAZE_OK;
    }
    const gz_pipeline_settings *settings = self->engine->pipeline->product;
    const int32_t depth = settings->depth < 0 ? USUAL_DEPTH : settings->depth;
    tree_builder tree = {.depth = depth < MOST_SPLITS ? (uint32_t)depth : MOST_SPLITS};
    GZ_NEED(gz_array_reserve(&self->elements, 2 * (size_t)count));
    GZ_NEED(tree.paths = self->models.items[model->index].paths =
                gz_alloc(count, sizeof *tree.paths));
    GZ_NEED(tree.boxes = gz_alloc(count, sizeof *tree.boxes));
    tree.spare = self->elements.items + count;
    for (uint32_t i = 0; i < count; i++) {
        tree.boxes[i] = element_box(model, i);
        self->elements.items[i].index = i;
    }
    split_node(&tree, self->elements.items, count, (tree_path){0});
    gz_free(tree.boxes);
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

/* Both trees go down a level at a time. Pairs of nodes wait on a stack, so the last comes first;
 * pairs of elements are tested at once. */
static uint64_t visit_rank(const tree_path *a, const tree_path *b) {
    const unsigned last = a->split_count > b->split_count ? a->split_count : b->split_count;
    digits sum = {0};
    for (unsigned level = 0; level <= last; level++) {
        add_digit(&sum, a, level, level < last);
        add_digit(&sum, b, level, level < last);
    }
    return sum.value << (64 - sum.count) % 64; /* The first digit counts most. */
}

static const tree_path *path_of(const contact_manager *self, uint32_t model, uint32_t element) {
    static const tree_path no_tree;
    const tree_path *paths = self->models.items[model].paths;
    return paths ? &paths[element] : &no_tree;
}

uint64_t contact_rank(const contact_manager *self, const gz_touch *touch,
                      const gz_contact *contact) {
    return visit_rank(path_of(self, touch->a, contact->element_a),
                      path_of(self, touch->b, contact->element_b));
}

graze_status order_contacts(contact_manager *self, const gz_touch *touch) {
    GZ_NEED(gz_array_reserve(&self->elements, 2 * (size_t)touch->count));
    const gz_contact *contacts = self->engine->world.found.contacts.items + touch->first;
    gz_keyed *sorted = self->elements.items;
    for (uint32_t i = 0; i < touch->count; i++) {
        sorted[i] = (gz_keyed){contact_rank(self, touch, &contacts[i]), i};
    }
    gz_sort_by_key(sorted, sorted + touch->count, touch->count);
    return GRAZE_OK;
}
