/* Tests every pair of boxes. */
#include <graze/broad_phase.h>

typedef struct brute_force {
    const graze_broad_pass *pass;
    graze_box *boxes;
    size_t count;
} brute_force;

static graze_status begin(void *self, const graze_broad_pass *pass) {
    brute_force *seen = self;
    *seen = (brute_force){pass, graze_scratch(pass->host, pass->count, sizeof(graze_box)), 0};
    return seen->boxes ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static graze_status add(void *self, const graze_box *boxes, size_t count) {
    brute_force *seen = self;
    memcpy(seen->boxes + seen->count, boxes, count * sizeof *boxes);
    seen->count += count;
    return GRAZE_OK;
}

static graze_status end(void *self, graze_pair_sink *pairs) {
    const brute_force *seen = self;
    for (const graze_box *a = seen->boxes; a < seen->boxes + seen->count; a++) {
        for (const graze_box *b = a + 1; b < seen->boxes + seen->count; b++) {
            if (graze_boxes_overlap(a, b) && graze_pair_wanted(seen->pass, a, b)) {
                graze_pair_sink_append(pairs, a->id, b->id);
            }
        }
    }
    return GRAZE_OK;
}

GRAZE_BROAD_PHASE_PLUGIN(brute_force, "BruteForceBroadPhase", "Tests every pair of boxes.",
                         .traits = GRAZE_BROAD_EXACT, .begin = begin, .add = add, .end = end);
