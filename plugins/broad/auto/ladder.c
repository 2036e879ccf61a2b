/* Plans the columns, learns from the work that they take, and steps in when they fail. */
#include "auto/ladder.h"

#include "auto/rods.h"

#include <math.h>

enum {
    PLAN_LIFE = 32,
    FIRST_EXILE = 8,
    LONGEST_EXILE = 128,
};

/* For each box, at each SIMD level: about twice what the tree takes. */
static const double budget_cycles[] = {700, 400, 320};

static bool differ(double a, double b, double factor) {
    return a > factor * b || b > factor * a;
}

static void plan(ladder *self, const intake *in) {
    if (!self->plan_life || differ((double)in->count, (double)self->planned_count, 1.25)) {
        const survey found = survey_boxes(in->boxes, in->count);
        self->correction = self->correction > 0 ? self->correction : 1;
        self->layout = plan_grid(&found, in->count, in->host->simd, self->correction);
        self->planned_count = in->count;
        self->plan_life = PLAN_LIFE;
    }
}

bool columns_look_fit(ladder *self, const intake *in) {
    plan(self, in);
    const graze_simd simd = in->host->simd;
    return grid_cost(simd, self->layout.entries, self->layout.tests) < budget_cycles[simd];
}

/* Holds the model to the work that was really done, and ends a plan that no longer fits. */
static void learn(ladder *self, const intake *in, const column_work *work) {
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

static graze_status try_columns(ladder *self, const intake *in) {
    column_work work;
    plan(self, in);
    REQUIRE_MEMORY(sweep_columns(in, &self->layout, budget_cycles[in->host->simd], &work) ==
                   GRAZE_OK);
    if (!work.gave_up) {
        self->exile = 0;
        learn(self, in, &work);
        return GRAZE_OK;
    }
    /* An old plan may only have been overtaken by events: then the next pass makes a new one. */
    const bool fresh = self->plan_life == PLAN_LIFE;
    const unsigned exile =
        self->exile ? (unsigned)smaller(4 * self->exile, LONGEST_EXILE) : FIRST_EXILE;
    *self = fresh ? (ladder){.rung = RODS, .exile = exile, .exile_left = exile}
                  : (ladder){.rung = TREE};
    return GRAZE_OK;
}

graze_status climb_ladder(ladder *self, const intake *in, dynamic_tree *last_resort) {
    if (self->exile_left) {
        self->exile_left--;
    } else {
        self->rung = COLUMNS;
        REQUIRE_MEMORY(try_columns(self, in) == GRAZE_OK);
    }
    if (self->rung == RODS) {
        column_work work;
        REQUIRE_MEMORY(sweep_rods(in, budget_cycles[in->host->simd], &work) == GRAZE_OK);
        self->rung = work.gave_up ? TREE : RODS;
    }
    last_resort->current &= self->rung == TREE;
    return self->rung == TREE ? dynamic_tree_find_pairs(last_resort, in) : GRAZE_OK;
}
