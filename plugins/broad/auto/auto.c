/* The default broad phase: it picks a method for each pass by what the boxes are doing. */
#include "auto/calm.h"
#include "auto/columns.h"
#include "auto/neighbours.h"

#include <math.h>

enum {
    FEW_BOXES = 64,     /* Up to here, testing every pair is fastest. */
    PLAN_LIFE = 32,     /* In passes. */
    LONGEST_EXILE = 64, /* The passes for which the tree stands in for columns that failed. */
};

/* About what the tree takes for a box, its rebuilds included, at each SIMD level. */
static const double tree_cycles[] = {400, 250, 200};

typedef struct auto_phase {
    intake in;
    bool started;
    dynamic_tree tree;
    neighbours lists;
    calm_watch watch;
    grid layout;
    size_t planned_count;
    unsigned plan_life; /* The passes left before the next survey. */
    double correction;  /* Of the cost model; 0 before the first plan. */
    unsigned exile, exile_left;
} auto_phase;

static bool differ(double a, double b, double factor) {
    return a > factor * b || b > factor * a;
}

static void plan(auto_phase *self) {
    const intake *in = &self->in;
    if (!self->plan_life || differ((double)in->count, (double)self->planned_count, 1.25)) {
        const survey found = survey_boxes(in->boxes, in->count);
        self->correction = self->correction > 0 ? self->correction : 1;
        self->layout = plan_grid(&found, in->count, in->host->simd, self->correction);
        self->planned_count = in->count;
        self->plan_life = PLAN_LIFE;
    }
    self->plan_life--;
}

/* Holds the model to the work that was really done, and ends a plan that no longer fits. */
static void learn(auto_phase *self, const column_work *work) {
    const graze_simd simd = self->in.host->simd;
    const double count = (double)self->in.count, entries = (double)work->entries / count;
    const double tests = fmax((double)work->tests / count - idle_tests(simd) * entries, 0);
    grid *layout = &self->layout;
    const bool fresh = self->plan_life + 1 == PLAN_LIFE;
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

static void exile_columns(auto_phase *self) {
    self->exile = self->exile ? (unsigned)smaller(4 * self->exile, LONGEST_EXILE) : 1;
    self->exile_left = self->exile - 1;
    self->plan_life = 0;
    self->correction = 1;
}

static graze_status columns_or_tree(auto_phase *self) {
    if (self->exile_left) {
        self->exile_left--;
        return dynamic_tree_find_pairs(&self->tree, &self->in);
    }
    plan(self);
    column_work work;
    const double patience = 2 * tree_cycles[self->in.host->simd];
    const graze_status status = sweep_columns(&self->in, &self->layout, patience, &work);
    if (status == GRAZE_OK && work.gave_up) {
        exile_columns(self);
        return dynamic_tree_find_pairs(&self->tree, &self->in);
    }
    self->tree.current = false;
    self->exile = 0;
    learn(self, &work);
    return status;
}

static graze_status start_lists(auto_phase *self) {
    dynamic_tree_release(&self->tree, self->in.host);
    return neighbours_start(&self->lists, &self->in, self->watch.margin, self->watch.pairs_per_box);
}

static graze_status choose_and_run(auto_phase *self) {
    const intake *in = &self->in;
    const bool all_wanted = !(in->pass->unwanted & GRAZE_BOX_UNCHANGED);
    if (self->lists.count && all_wanted && in->pass->same_ids) {
        const graze_status status = neighbours_follow(&self->lists, in);
        if (self->lists.count || status != GRAZE_OK) {
            return status;
        }
        note_unrest(&self->watch);
    }
    if (self->lists.lists) {
        neighbours_release(&self->lists, in->host);
    }
    if (few_have_changed(in)) {
        return dynamic_tree_find_pairs(&self->tree, in);
    }
    return all_wanted && is_calm(&self->watch, in) ? start_lists(self) : columns_or_tree(self);
}

static graze_status end(void *instance, graze_pair_sink *pairs) {
    (void)pairs;
    auto_phase *self = instance;
    const intake *in = &self->in;
    if (in->count <= FEW_BOXES) {
        self->tree.current = false;
        self->lists.count = 0;
        return test_all_pairs(in);
    }
    if (self->started) {
        return choose_and_run(self);
    }
    /* Nothing says yet how the boxes move. Either of these suits any, and is ready if they rest. */
    self->started = true;
    return in->pass->changed_count == in->count && is_crowded(&self->watch, in)
               ? start_lists(self)
               : dynamic_tree_find_pairs(&self->tree, in);
}

static void destroy(void *instance) {
    auto_phase *self = instance;
    dynamic_tree_release(&self->tree, self->in.host);
    neighbours_release(&self->lists, self->in.host);
}

GRAZE_BROAD_PHASE_FINDER(find_interface, .traits = GRAZE_BROAD_EXACT | GRAZE_BROAD_SKIPS_UNCHANGED,
                         .begin = intake_begin, .add = intake_add, .end = end)

static const graze_component component = {
    .size = sizeof component,
    .name = "AutoBroadPhase",
    .summary = "The default: picks the fastest method for the boxes at hand.",
    .instance_size = sizeof(auto_phase),
    .destroy = destroy,
    .find_interface = find_interface,
};

GRAZE_PLUGIN(&component);
