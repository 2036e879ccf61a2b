/* Lays a tree out, and sorts its elements by median splits. */
#include "base/memory.h"
#include "geometry/tree/tree_kernels.h"

#include <string.h>

/* A tree is rebuilt once the squared size of its leaves has grown by this factor. */
#define DECAY_LIMIT 2.5F

typedef struct gz_tree_centre {
    float at[3];
    uint32_t element;
} gz_tree_centre;

/* Spare lanes repeat the last element, so that a refit needs no special case. */
static void pad_order(gz_tree *tree) {
    for (size_t lane = tree->levels[0].lanes; lane % GZ_TREE_WIDTH; lane++) {
        tree->order[lane] = tree->order[lane - 1];
    }
}

bool gz_tree_create(gz_tree *tree, uint32_t count, gz_volume volume) {
    *tree = (gz_tree){.volume = volume};
    uint32_t packs = 0, lanes = count;
    do {
        tree->levels[tree->depth++] = (gz_tree_level){.first = packs, .lanes = lanes};
        lanes = gz_packs_for(lanes);
        packs += lanes;
    } while (lanes > 1);

    tree->boxes = gz_alloc_aligned(packs, sizeof *tree->boxes);
    tree->order = gz_alloc_aligned(gz_packs_for(count), GZ_TREE_WIDTH * sizeof *tree->order);
    tree->centres = gz_alloc_aligned(count, sizeof *tree->centres);
    if (volume != GZ_VOLUME_AABB) {
        tree->volumes = gz_alloc_aligned(packs, sizeof *tree->volumes);
    }
    if (!tree->boxes || !tree->order || !tree->centres) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        tree->order[i] = i;
    }
    pad_order(tree);
    return volume == GZ_VOLUME_AABB || tree->volumes;
}

void gz_tree_free(gz_tree *tree) {
    gz_free(tree->boxes);
    gz_free(tree->volumes);
    gz_free(tree->order);
    gz_free(tree->centres);
    *tree = (gz_tree){0};
}

static int widest_axis(const gz_tree_centre *centres, size_t count) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            low[k] = low[k] < centres[i].at[k] ? low[k] : centres[i].at[k];
            high[k] = high[k] > centres[i].at[k] ? high[k] : centres[i].at[k];
        }
    }
    const gz_vec3 size = gz_sub(gz_v3(high[0], high[1], high[2]), gz_v3(low[0], low[1], low[2]));
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

/* Puts those below the pivot first, or with `or_at` those not above it, and returns their end. It
 * is Lomuto's partition, which needs no branch on a comparison. */
static inline size_t partition(gz_tree_centre *centres, size_t first, size_t end, int axis,
                               float pivot, bool or_at) {
    for (size_t i = first; i < end; i++) {
        /* Moved whole, as a load that spans two recent stores must wait for both. */
        uint32_t __attribute__((vector_size(sizeof *centres))) held, other;
        const float at = centres[i].at[axis];
        memcpy(&held, centres + i, sizeof held);
        memcpy(&other, centres + first, sizeof other);
        memcpy(centres + i, &other, sizeof other);
        memcpy(centres + first, &held, sizeof held);
        first += or_at ? at <= pivot : at < pivot;
    }
    return first;
}

/* Puts the `rank` lowest first (Hoare's FIND). Scattered pivots keep regular meshes linear. */
static void select_lowest(gz_tree_centre *centres, size_t count, size_t rank, int axis) {
    uint64_t scatter = count;
    for (size_t left = 0, right = count; left < rank && rank < right;) {
        float three[3];
        for (int k = 0; k < 3; k++) {
            scatter = scatter * 6364136223846793005U + 1442695040888963407U;
            three[k] = centres[left + ((scatter >> 32) * (right - left) >> 32)].at[axis];
        }
        const float pivot =
            (float)gz_clamp(three[0], gz_min(three[1], three[2]), gz_max(three[1], three[2]));
        size_t middle = partition(centres, left, right, axis, pivot, false);
        if (middle == left) {
            left = partition(centres, left, right, axis, pivot, true);
        } else {
            left = middle <= rank ? middle : left;
            right = middle <= rank ? right : middle;
        }
    }
}

/* Halves the range between whole subtrees, until each part is one pack. */
static void split(gz_tree_centre *centres, size_t count) {
    while (count > GZ_TREE_WIDTH) {
        size_t subtree = GZ_TREE_WIDTH;
        while (subtree * GZ_TREE_WIDTH < count) {
            subtree *= GZ_TREE_WIDTH;
        }
        const size_t first_part = (count + subtree - 1) / subtree / 2 * subtree;
        select_lowest(centres, count, first_part, widest_axis(centres, count));
        split(centres, first_part);
        centres += first_part;
        count -= first_part;
    }
}

/* Reorders the elements by the boxes that level 0 now holds. */
static void sort_elements(gz_tree *tree) {
    const uint32_t count = tree->levels[0].lanes;
    for (uint32_t i = 0; i < count; i++) {
        const gz_box_pack *pack = &tree->boxes[i / GZ_TREE_WIDTH];
        tree->centres[i].element = tree->order[i];
        for (int axis = 0; axis < 3; axis++) {
            const float sum =
                pack->min[axis][i % GZ_TREE_WIDTH] + pack->max[axis][i % GZ_TREE_WIDTH];
            tree->centres[i].at[axis] = isfinite(sum) ? sum : 0;
        }
    }
    split(tree->centres, count);
    for (uint32_t i = 0; i < count; i++) {
        tree->order[i] = tree->centres[i].element;
    }
    pad_order(tree);
}

static void refit(gz_tree *tree, const gz_elements *elements, graze_simd simd) {
    GZ_KERNEL_FOR(simd, gz_tree_bound_elements)(tree, elements);
    GZ_KERNEL_FOR(simd, gz_tree_bound_levels)(tree);
}

void gz_tree_fit(gz_tree *tree, const gz_elements *elements, graze_simd simd) {
    refit(tree, elements, simd);
    if (tree->depth > 1 &&
        (!tree->builds || tree->levels[1].spread > DECAY_LIMIT * tree->built_spread)) {
        sort_elements(tree);
        refit(tree, elements, simd);
        tree->built_spread = tree->levels[1].spread;
        tree->builds++;
    }
    if (tree->volumes) {
        gz_tree_fit_volumes(tree, elements);
    }
}

void gz_lone_tree_fit(gz_lone_tree *lone, gz_aabb box, gz_volume volume) {
    const float low[] = {(float)box.min.x, (float)box.min.y, (float)box.min.z};
    const float high[] = {(float)box.max.x, (float)box.max.y, (float)box.max.z};
    const gz_vec3 far = gz_max_each(gz_abs_each(box.min), gz_abs_each(box.max));
    lone->tree = (gz_tree){
        .boxes = &lone->box,
        .order = lone->order,
        .volume = volume,
        .depth = 1,
        .magnitude = (float)gz_max(far.x, gz_max(far.y, far.z)),
        .levels = {{.lanes = 1}},
    };
    for (int lane = 0; lane < GZ_TREE_WIDTH; lane++) {
        lone->order[lane] = 0;
        for (int axis = 0; axis < 3; axis++) {
            lone->box.min[axis][lane] = low[axis];
            lone->box.max[axis][lane] = high[axis];
        }
    }
    if (volume != GZ_VOLUME_AABB) {
        lone->tree.volumes = &lone->volume;
        gz_tree_fit_volumes(&lone->tree, &(gz_elements){low, high, NULL, 1});
    }
}

bool gz_tree_find_pairs(const gz_tree_search *search, graze_simd simd) {
    return GZ_KERNEL_FOR(simd, gz_tree_walk)(search);
}
