#include "collision/crowding.h"

#include "world/pair_filter.h"

enum {
    /* A pass may have this many pairs, or so many for each model if that is more. */
    MOST_PAIRS = 8000000,
    MOST_PAIRS_EACH = 1000,
    FEWEST_IN_A_CROWD = 4000, /* Fewer cannot have that many. */
    PROBES = 8
};

static bool is_too_many(const gz_world *world, size_t pairs) {
    return pairs > MOST_PAIRS && pairs > (size_t)MOST_PAIRS_EACH * world->models.count;
}

static graze_status refuse(const gz_world *world, uint32_t slot, size_t others) {
    const graze_box *box = &world->boxes[slot];
    return gz_refuse(
        gz_model_at(world, slot)->source,
        "it meets %zu other models near (%g, %g, %g), and the pairs are past the limit "
        "of 8 million and of %d for each model" GZ_HINT
        "give each body a position of its own, or use a smaller alarmDistance",
        others, (box->min[0] + box->max[0]) / 2.0, (box->min[1] + box->max[1]) / 2.0,
        (box->min[2] + box->max[2]) / 2.0, MOST_PAIRS_EACH);
}

static bool holds_centre(const graze_box *box, const graze_box *other) {
    bool holds = true;
    for (int axis = 0; axis < 3 && holds; axis++) {
        const float centre = (other->min[axis] + other->max[axis]) / 2;
        holds = box->min[axis] <= centre && centre <= box->max[axis];
    }
    return holds;
}

/* Boxes that share a point all overlap each other. */
graze_status gz_probe_for_crowds(const gz_world *world) {
    const uint32_t count = world->models.count;
    for (uint32_t probe = 0; probe < PROBES && count >= FEWEST_IN_A_CROWD; probe++) {
        const uint32_t slot = (uint32_t)((uint64_t)count * (2 * probe + 1) / PROBES / 2);
        const gz_model *previous = gz_model_at(world, slot);
        size_t others = 0;
        for (uint32_t i = 0; i < count && previous->source; i++) {
            const gz_model *model = gz_model_at(world, i);
            if (i != slot && holds_centre(&world->boxes[i], &world->boxes[slot]) && model->source &&
                gz_judge_pair(previous, model) == GZ_PAIR_KEPT) {
                previous = model;
                others++;
            }
        }
        if (is_too_many(world, others * (others + 1) / 2)) {
            return refuse(world, slot, others);
        }
    }
    return GRAZE_OK;
}

/* The pairs are sorted, so the longest run of one first model is in the thick of it. */
graze_status gz_limit_pairs(const gz_world *world) {
    if (!is_too_many(world, world->pairs.count)) {
        return GRAZE_OK;
    }
    const graze_pair *pairs = world->pairs.items;
    size_t longest = 0, worst = 0;
    for (size_t i = 0, first = 0; i < world->pairs.count; i++) {
        first = pairs[i].a == pairs[first].a ? first : i;
        if (i + 1 - first > longest) {
            longest = i + 1 - first;
            worst = first;
        }
    }
    return refuse(world, pairs[worst].a, longest);
}
