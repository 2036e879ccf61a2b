/* Samples how fast the boxes move, and chooses the margin for which neighbour lists cost least. */
#include "auto/coherence.h"

#include <math.h>

#define LEAST_MARGIN 0.045  /* Of a typical box. */
#define CROWDED 2.5         /* In pairs a box. */
#define TESTS_PER_PAIR 50.0 /* So many tests of the columns take as long as a pair. */
/* For each box. Above these the lists take too much memory. */
#define MOST_PAIRS 64.0
#define MOST_EXTRA_CANDIDATES 2.5 /* And half the pairs. */
#define WORTH_TRYING 0.7          /* Of the columns' cost: the estimate is rough. */
#define OWN_GROWTH 1.5            /* The candidates of a box with its own margin, over its pairs. */
#define PAYBACK 32.0              /* The passes in which such lists are to earn their making. */
#define GROWING_COST 60.0         /* Of a grown box, with the first touch of its memory. */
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
    return upkeep_cost(candidates, candidates - work.pairs / growth, 1, false) +
           renewal_cost(grid_cost(simd, work), candidates, 1) / life;
}

/* `drift` is how far the boxes have gone in `span` passes. */
static bool choose_margin(const intake *in, const column_plan *plan, const float drift[3],
                          unsigned span, float margin[3]) {
    const graze_simd simd = in->host->simd;
    const sampled_sizes sizes = sample_sizes(in);
    const column_work work = plan->layout.work;
    const double limit =
        WORTH_TRYING * search_cost((plain_search){grid_cost(simd, work), work.pairs}, 1);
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

static void sample_movers(mover_sample *self, const intake *in) {
    const size_t words = parts_of(in->count, 64);
    for (size_t i = 0; i < SAMPLED_MOVERS; i++) {
        const size_t start = sample_place(i, in->count);
        size_t word = start / 64;
        uint64_t bits = in->pass->changed[word] >> start % 64 << start % 64;
        while (!bits) {
            bits = in->pass->changed[word = word + 1 < words ? word + 1 : 0];
        }
        self->places[i] = 64 * word + (size_t)__builtin_ctzll(bits);
        self->seen[i] = in->boxes[self->places[i]];
    }
}

/* How much of its own margin a sampled box has used since the last pass, up to all. One that has
 * stopped counts as all, since another has started in its stead. */
static double margin_used(const mover_sample *self, const intake *in, size_t i) {
    if (self->places[i] >= in->count || in->boxes[self->places[i]].flags & GRAZE_BOX_UNCHANGED ||
        in->boxes[self->places[i]].id != self->seen[i].id) {
        return 1;
    }
    const graze_box *now = &in->boxes[self->places[i]], *then = &self->seen[i];
    double most = 0;
    for (int k = 0; k < 3; k++) {
        const double shift = fmax(fabs((double)now->min[k] - then->min[k]),
                                  fabs((double)now->max[k] - then->max[k]));
        const double margin = OWN_MARGIN * ((double)then->max[k] - then->min[k]);
        most = fmax(most, shift < margin ? shift / margin : shift > 0);
    }
    return most;
}

/* For a pass. Boxes are renewed in batches, once they have used half their margins. */
static double cost_of_renewals(const mover_sample *self, const intake *in, plain_search plain,
                               double candidates, double share) {
    double mean = 0, most = 0;
    for (size_t i = 0; i < SAMPLED_MOVERS; i++) {
        const double used = margin_used(self, in, i);
        mean += used / SAMPLED_MOVERS;
        most = fmax(most, used);
    }
    const double how_often = fmin(2 * UNSEEN_SPEED * most, 1);
    const double renewed = how_often > 0 ? share * fmin(2 * mean / how_often, 1) : 0;
    return how_often * renewal_cost(plain.sweep * swept_share(renewed), candidates, renewed);
}

bool movers_are_slow(coherence_test *test, const intake *in, plain_search plain, double rival) {
    mover_sample *self = &test->movers;
    const bool seen = self->any_seen;
    self->any_seen = false;
    if (self->wait) {
        self->wait--;
        return false;
    }
    const double share = (double)in->pass->changed_count / (double)in->count;
    const double doubtful = OWN_GROWTH * plain.pairs * fmin(2 * share, 1);
    const bool partial = few_have_changed(in);
    const double candidates = partial ? doubtful : plain.pairs + (1 - 1 / OWN_GROWTH) * doubtful;
    const double start =
        GROWING_COST +
        renewal_cost(plain.sweep * (partial ? swept_share(share) : 1), candidates, 1);
    const double left =
        WORTH_TRYING * fmin(search_cost(plain, share), rival) - start / PAYBACK -
        upkeep_cost(candidates, doubtful, share, in->pass->unwanted & GRAZE_BOX_UNCHANGED);
    if (!(left > 0) || candidates > MOST_PAIRS) {
        return false;
    }
    if (!seen) {
        sample_movers(self, in);
        self->any_seen = true;
        return false;
    }
    self->wait = self->span = (unsigned)smaller(2 * self->span + 1, LONGEST_SPAN);
    return cost_of_renewals(self, in, plain, candidates, share) < left;
}

void back_off(coherence_test *self, margin_rule rule, size_t lasted) {
    self->failures =
        lasted > LONGEST_LIFE ? 0 : (unsigned)smaller(self->failures + 1, MOST_DOUBLINGS);
    self->any_seen = false;
    if (rule.own) {
        self->movers = (mover_sample){.wait = (uint32_t)FIRST_SPAN << self->failures};
    }
}
