/* Plans the columns, corrects the cost model by the work done, and falls back when they fail. */
#include "auto/fallback.h"

#include "auto/rods.h"

#include <math.h>

enum {
    PLAN_LIFE = 32, /* In passes, as are the next two. */
    FIRST_BACKOFF = 8,
    LONGEST_BACKOFF = 128,
};

/* For each box, at each SIMD level: about twice what the tree takes. */
static const double budget_cycles[] = {700, 400, 320};

static bool differ(double a, double b, double factor) {
    return a > factor * b || b > factor * a;
}

static void plan(fallback_chain *self, const intake *in) {
    if (!self->plan_life || differ((double)in->count, (double)self->planned_count, 1.25)) {
        const survey found = survey_boxes(in->boxes, in->count);
        self->correction = self->correction > 0 ? self->correction : 1;
        self->layout = plan_grid(&found, in->count, in->host->simd, self->correction);
        self->planned_count = in->count;
        self->plan_life = PLAN_LIFE;
    }
}

bool columns_look_fit(fallback_chain *self, const intake *in) {
    plan(self, in);
    const graze_simd simd = in->host->simd;
    return grid_cost(simd, self->layout.entries, self->layout.tests) < budget_cycles[simd];
}

/* Corrects the cost model by the work that was really done, and ends a plan that no longer fits. */
static void learn(fallback_chain *self, const intake *in, const column_work *work) {
    const graze_simd simd = in->host->simd;
    const double count = (double)in->count, entries = (double)work->entries / count;
    const double tests = fmax((double)work->tests / count - idle_tests(simd) * entries, 0);
    grid *layout = &self->layout;
    const bool fresh = self->plan_life-- == PLAN_LIFE;
    if (differ(grid_cost(simd, entries, tests), grid_cost(simd, layout->entries, layout->tests),
               1.15)) {
        self->plan_life = 0;
    }
    if (fresh) {
        const double error = (tests + 2) / (layout->tests + 2);
        self->correction = fmin(fmax(self->correction * error, 0.25), 8);
        layout->entries = entries;
        layout->tests = tests;
    }
}

static graze_status try_columns(fallback_chain *self, const intake *in) {
    column_work work;
    plan(self, in);
    REQUIRE_MEMORY(sweep_columns(in, &self->layout, budget_cycles[in->host->simd], &work) ==
                   GRAZE_OK);
    if (!work.gave_up) {
        self->backoff = 0;
        learn(self, in, &work);
        return GRAZE_OK;
    }
    /* An old plan may just be stale, so only the failure of a fresh one starts a back-off. */
    const bool fresh = self->plan_life == PLAN_LIFE;
    const unsigned backoff =
        self->backoff ? (unsigned)smaller(4 * self->backoff, LONGEST_BACKOFF) : FIRST_BACKOFF;
    *self = fresh ? (fallback_chain){.current = RODS, .backoff = backoff, .backoff_left = backoff}
                  : (fallback_chain){.current = TREE};
    return GRAZE_OK;
}

graze_status run_fallback_chain(fallback_chain *self, const intake *in, dynamic_tree *last_resort) {
    if (self->backoff_left) {
        self->backoff_left--;
    } else {
        self->current = COLUMNS;
        REQUIRE_MEMORY(try_columns(self, in) == GRAZE_OK);
    }
    if (self->current == RODS) {
        column_work work;
        REQUIRE_MEMORY(sweep_rods(in, budget_cycles[in->host->simd], &work) == GRAZE_OK);
        self->current = work.gave_up ? TREE : RODS;
    }
    last_resort->current &= self->current == TREE;
    return self->current == TREE ? dynamic_tree_find_pairs(last_resort, in) : GRAZE_OK;
}
