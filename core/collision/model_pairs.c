/* The pairs of models that go to the narrow phase. */
#include "collision/model_pairs.h"

#include "collision/broad/driver.h"
#include "world/pair_filter.h"

typedef struct half_space {
    gz_vec3 normal;
    double height;
} half_space;

const double *gz_collision_region(const gz_engine *engine) {
    const gz_component *named =
        engine->pipeline ? gz_peek(engine->pipeline->node, GZ_ROLE_BROAD_PHASE, GZ_AT_OR_BELOW)
                         : NULL;
    return named && named->instance ? gz_broad_phase_region(named->class, named->instance) : NULL;
}

bool gz_box_in_region(const graze_box *box, const double *region) {
    bool meets = true;
    for (int axis = 0; axis < 3 && region && !gz_box_is_empty(box); axis++) {
        meets &= box->max[axis] >= region[axis] && box->min[axis] <= region[3 + axis];
    }
    return meets;
}

static void keep_within_region(gz_world *world, const double *region) {
    size_t kept = 0;
    for (size_t i = 0; i < world->pairs.count; i++) {
        const graze_pair pair = world->pairs.items[kept] = world->pairs.items[i];
        kept += gz_box_in_region(&world->boxes[pair.a], region) &&
                gz_box_in_region(&world->boxes[pair.b], region);
    }
    world->pairs.count = kept;
}

static half_space grown_plane(const gz_engine *engine, const gz_model *plane) {
    const gz_pose pose = gz_model_pose(plane, 0);
    const gz_vec3 normal = gz_rotate(pose.rotation, gz_v3(0, 1, 0));
    return (half_space){normal, gz_dot(normal, pose.position) + gz_box_margin(engine, plane)};
}

static inline bool dips_into(const graze_box *box, half_space solid) {
    const gz_vec3 lowest = {solid.normal.x > 0 ? box->min[0] : box->max[0],
                            solid.normal.y > 0 ? box->min[1] : box->max[1],
                            solid.normal.z > 0 ? box->min[2] : box->max[2]};
    return gz_dot(solid.normal, lowest) <= solid.height && !gz_box_is_empty(box);
}

static inline bool precedes(graze_pair first, graze_pair second) {
    return first.a != second.a ? first.a < second.a : first.b < second.b;
}

/* The extra pairs from `middle` on are merged into those before; both runs are sorted. */
static graze_status merge_extra(gz_model_pairs *pairs, size_t middle) {
    const size_t count = pairs->extra.count, added = count - middle;
    GZ_NEED(gz_array_reserve(&pairs->extra, count + added));
    graze_pair *all = pairs->extra.items, *aside = all + count;
    __builtin_memcpy(aside, all + middle, added * sizeof *all);
    for (size_t old = middle, left = added; left;) {
        const bool take_old = old && precedes(aside[left - 1], all[old - 1]);
        const size_t to = old + left - 1;
        all[to] = take_old ? all[--old] : aside[--left];
    }
    return GRAZE_OK;
}

static graze_status add_plane_pairs(gz_model_pairs *pairs, const gz_engine *engine,
                                    uint32_t plane) {
    const gz_world *world = &engine->world;
    const half_space solid = grown_plane(engine, gz_model_at(world, plane));
    const size_t before = pairs->extra.count;
    for (uint32_t i = 0; i < world->models.count; i++) {
        if (dips_into(&world->boxes[i], solid) &&
            gz_judge_pair(gz_model_at(world, plane), gz_model_at(world, i)) == GZ_PAIR_KEPT) {
            const graze_pair pair = i < plane ? (graze_pair){i, plane} : (graze_pair){plane, i};
            GZ_NEED(gz_array_push(&pairs->extra, pair));
        }
    }
    return merge_extra(pairs, before);
}

static graze_status find_extra(gz_model_pairs *pairs, const gz_engine *engine) {
    const gz_index *index = engine->index;
    pairs->extra.count = 0;
    for (size_t i = 0; i < index->unpaired.count; i++) {
        const uint32_t model = index->unpaired.items[i];
        if (gz_model_at(&engine->world, model)->kind == GZ_PLANE) {
            GZ_TRY(add_plane_pairs(pairs, engine, model));
        } else {
            GZ_NEED(gz_array_push(&pairs->extra, (graze_pair){model, model}));
            GZ_TRY(merge_extra(pairs, pairs->extra.count - 1));
        }
    }
    return GRAZE_OK;
}

graze_status gz_model_pairs_update(gz_model_pairs *pairs, gz_engine *engine,
                                   const graze_pair *overlapping, size_t count) {
    gz_world *world = &engine->world;
    GZ_TRY(find_extra(pairs, engine));
    GZ_NEED(gz_array_reserve(&world->pairs, count + pairs->extra.count));
    const graze_pair *extra = pairs->extra.items, *extra_end = extra + pairs->extra.count;
    const gz_index_slot *slots = engine->index->slots.items;
    graze_pair *kept = world->pairs.items;
    for (size_t i = 0; i < count; i++) {
        const graze_pair pair = overlapping[i];
        while (extra < extra_end && precedes(*extra, pair)) {
            *kept++ = *extra++;
        }
        const uint32_t a = slots[pair.a].owner, b = slots[pair.b].owner;
        if ((a != b && a != GZ_NONE && b != GZ_NONE) ||
            gz_judge_pair(gz_model_at(world, pair.a), gz_model_at(world, pair.b)) == GZ_PAIR_KEPT) {
            *kept++ = pair;
        }
    }
    while (extra < extra_end) {
        *kept++ = *extra++;
    }
    world->pairs.count = (size_t)(kept - world->pairs.items);
    if (pairs->region) {
        keep_within_region(world, pairs->region);
    }
    return GRAZE_OK;
}
