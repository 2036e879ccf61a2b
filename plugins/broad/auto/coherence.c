/* Samples how fast the boxes move, and chooses the margin for which neighbour lists cost least. */
#include "auto/coherence.h"

#include "auto/list_costs.h"

#include <math.h>

#define LEAST_MARGIN 0.045  /* Of a typical box. */
#define LARGEST_MARGIN 1e30 /* It cannot carry a finite bound to infinity. */
#define CROWDED 2.5         /* In pairs a box. */
#define TESTS_PER_PAIR 50.0 /* So many tests of the columns take as long as a pair. */
/* For each box. Above these the lists take too much memory. */
#define MOST_PAIRS 64.0
#define MOST_EXTRA_CANDIDATES 2.5 /* And half the pairs. */
#define WORTH_TRYING 0.7          /* Of the columns' cost: the estimate is rough. */
#define UNSEEN_SPEED 1.5          /* The fastest box of all, over the fastest of a sample. */

enum {
    FIRST_SPAN = 3, /* In passes, as are the next two. */
    LONGEST_SPAN = 24,
    LONGEST_LIFE = 96,
    MOST_DOUBLINGS = 5,
};

typedef struct sampled_sizes {
    float each[SAMPLED_BOXES][3];
    float typical[3]; /* Near the median: the mean would let a few long boxes widen every margin. */
    float least[3];
} sampled_sizes;

static float middle_of(float a, float b, float c) {
    const float low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c < high ? c : high;
}

/* Tukey's median of medians, over `count` boxes: a power of three. */
static float typical_of(const sampled_sizes *sizes, int axis, size_t first, size_t count) {
    const size_t third = count / 3;
    return !third ? sizes->each[first][axis]
                  : middle_of(typical_of(sizes, axis, first, third),
                              typical_of(sizes, axis, first + third, third),
                              typical_of(sizes, axis, first + 2 * third, third));
}

static sampled_sizes sample_sizes(const intake *in) {
    sampled_sizes sizes;
    for (size_t i = 0; i < SAMPLED_BOXES; i++) {
        const graze_box *box = &in->boxes[sample_place(i, in->count)];
        for (int k = 0; k < 3; k++) {
            sizes.each[i][k] = box->max[k] - box->min[k];
        }
    }
    for (int k = 0; k < 3; k++) {
        sizes.typical[k] = typical_of(&sizes, k, 0, SAMPLED_BOXES);
        sizes.least[k] = sizes.typical[k];
        for (size_t i = 0; i < SAMPLED_BOXES; i++) {
            sizes.least[k] = sizes.each[i][k] < sizes.least[k] ? sizes.each[i][k] : sizes.least[k];
        }
    }
    return sizes;
}

/* Two boxes meet as often as their Minkowski sum is large. This is by what factor the margin makes
 * it larger; 1 for points. */
static double growth_for(const survey *world, const sampled_sizes *sizes, const float margin[3]) {
    double plain = 0, grown = 0;
    for (size_t i = 0; i < SAMPLED_BOXES; i++) {
        double before = 1, after = 1;
        for (int k = 0; k < 3; k++) {
            const double sum = (double)sizes->each[i][k] + sizes->each[(i + 1) % SAMPLED_BOXES][k];
            before *= world->axes[k].extent > 0 ? sum : 1;
            after *= world->axes[k].extent > 0 ? sum + 4 * (double)margin[k] : 1;
        }
        plain += before;
        grown += after;
    }
    return plain > 0 ? grown / plain : 1;
}

static float margin_for(float size, double travel) {
    return (float)fmin(fmax(LEAST_MARGIN * size, travel), LARGEST_MARGIN);
}

bool is_crowded(const intake *in, const column_plan *plan, float margin[3]) {
    const sampled_sizes sizes = sample_sizes(in);
    const column_work work = plan->layout.work;
    for (int k = 0; k < 3; k++) {
        margin[k] = margin_for(sizes.typical[k], 0);
    }
    return work.pairs + work.tests / TESTS_PER_PAIR > CROWDED && work.pairs < MOST_PAIRS;
}

/* For a pass, with a renewal after every `life` passes. */
static double cost_of_lists(const column_plan *plan, graze_simd simd, const sampled_sizes *sizes,
                            const float margin[3], double life) {
    const column_work work = plan->layout.work;
    const double growth = growth_for(&plan->world, sizes, margin);
    double by_chance = plan->world.clumping * (double)plan->count / 2; /* As if spread evenly. */
    /* Near misses are of small boxes in dense spots, which a margin swells far more. */
    double near = work.misses / 64;
    for (int k = 0; k < 3; k++) {
        const axis_survey *axis = &plan->world.axes[k];
        const double reach = sizes->typical[k] + 2 * (double)margin[k];
        near *= sizes->least[k] > 0 ? 1 + 2 * (double)margin[k] / sizes->least[k] : 1;
        by_chance *= axis->extent > 0 ? fmin(2 * reach / axis->extent, 1) : 1;
    }
    const double candidates = fmax(by_chance, growth * work.pairs + near);
    if (!(candidates <= 1.5 * work.pairs + MOST_EXTRA_CANDIDATES) || work.pairs > MOST_PAIRS) {
        return INFINITY;
    }
    return upkeep_cost(candidates, candidates - work.pairs / growth) +
           renewal_cost(grid_cost(simd, work), candidates, 1) / life;
}

/* `drift` is how far the boxes have gone in `span` passes. */
static bool choose_margin(const intake *in, const column_plan *plan, const float drift[3],
                          unsigned span, float margin[3]) {
    const graze_simd simd = in->host->simd;
    const sampled_sizes sizes = sample_sizes(in);
    const double limit = WORTH_TRYING * search_cost(simd, plan->layout.work);
    double least = limit;
    for (unsigned life = SHORTEST_LIFE; life <= LONGEST_LIFE; life *= 2) {
        float tried[3];
        for (int k = 0; k < 3; k++) {
            /* Boxes that tremble drift as far in a short span as in a long one. */
            const double spans = fmax((double)life / span, 1);
            tried[k] = margin_for(sizes.typical[k], UNSEEN_SPEED * spans * drift[k]);
        }
        const double cost = cost_of_lists(plan, simd, &sizes, tried, life);
        if (cost < least) {
            least = cost;
            memcpy(margin, tried, sizeof tried);
        }
    }
    return least < limit;
}

bool is_coherent(coherence_test *self, const intake *in, const column_plan *plan, float margin[3]) {
    self->any_seen &= in->pass->same_ids != 0;
    if (self->any_seen && ++self->age < self->span) {
        return false;
    }
    float drift[3] = {0};
    for (size_t i = 0; i < SAMPLED_BOXES; i++) {
        const graze_box *now = &in->boxes[sample_place(i, in->count)], *then = &self->seen[i];
        for (int k = 0; self->any_seen && k < 3; k++) {
            const float low = fabsf(now->min[k] - then->min[k]);
            const float high = fabsf(now->max[k] - then->max[k]), most = low > high ? low : high;
            drift[k] = most > drift[k] ? most : drift[k];
        }
        self->seen[i] = *now;
    }
    const bool pays = self->any_seen && choose_margin(in, plan, drift, self->age, margin);
    const size_t longer = self->any_seen ? smaller(2 * self->span, LONGEST_SPAN) : 0;
    const size_t least = (size_t)FIRST_SPAN << self->failures;
    self->span = (unsigned)(longer > least ? longer : least);
    self->age = 0;
    self->any_seen = !pays;
    return pays;
}

void back_off(coherence_test *self) {
    self->failures += self->failures < MOST_DOUBLINGS;
    self->any_seen = false;
}
