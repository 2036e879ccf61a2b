/* Samples how crowded and how still the boxes are. */
#include "auto/coherence.h"

#include <math.h>

#define MARGIN_SHARE 0.045  /* Of a typical box. */
#define LARGEST_MARGIN 1e30 /* It cannot carry a finite bound to infinity. */
/* In pairs a box. Below this range the columns are as fast; above it the lists grow too large. */
#define LEAST_CROWDED 2.5
#define MOST_CROWDED 64.0
#define TESTS_PER_PAIR 50.0 /* So many tests of the columns take as long as a pair. */

enum {
    SAMPLE_INTERVAL = 16,
    MOST_DOUBLINGS = 4,
    MOST_MOVED = 2,
};

bool suits_lists(column_work work) {
    return work.pairs + work.tests / TESTS_PER_PAIR > LEAST_CROWDED && work.pairs < MOST_CROWDED;
}

void choose_margin(const survey *world, float margin[3]) {
    for (int k = 0; k < 3; k++) {
        margin[k] = (float)fmin(MARGIN_SHARE * world->axes[k].size, LARGEST_MARGIN);
    }
}

static bool has_stayed(const graze_box *then, const graze_box *now) {
    bool stayed = then->id == now->id;
    for (int k = 0; k < 3; k++) {
        const float leeway = (float)MARGIN_SHARE / 2 * (then->max[k] - then->min[k]);
        stayed &= fabsf(now->min[k] - then->min[k]) <= leeway &&
                  fabsf(now->max[k] - then->max[k]) <= leeway;
    }
    return stayed;
}

bool is_coherent(coherence_test *self, const intake *in) {
    self->any_seen &= in->pass->same_ids != 0;
    if (self->wait) {
        self->wait--;
        return false;
    }
    size_t moved = 0;
    for (size_t i = 0; i < SAMPLED_BOXES; i++) {
        const graze_box *box = &in->boxes[sample_place(i, in->count)];
        moved += !self->any_seen || !has_stayed(&self->seen[i], box);
        self->seen[i] = *box;
    }
    self->any_seen = true;
    self->wait = (uint32_t)SAMPLE_INTERVAL << self->failures;
    return moved <= MOST_MOVED;
}

void back_off(coherence_test *self) {
    self->failures += self->failures < MOST_DOUBLINGS;
    self->any_seen = false;
    self->wait = 0;
}
