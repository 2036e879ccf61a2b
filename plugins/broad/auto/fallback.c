/* Plans the columns, corrects the cost model by the work done, and falls back when they fail. */
#include "auto/fallback.h"

#include "auto/rods.h"

#include <math.h>

enum {
    PLAN_LIFE = 64, /* In passes, as are the next two. */
    FIRST_BACKOFF = 8,
    LONGEST_BACKOFF = 128,
    MOST_UNFOLDINGS = 4,
    FAIR_SAMPLE = 32, /* In boxes. */
};

/* In box volumes for each box. Folded so far, a world gives about one false candidate for eight
 * boxes. Each unfolding gives eight times the room. */
#define FOLDED_ROOM 32.0
#define MOST_MISSES 1.0 /* For each box, and as many again for each pair. */

/* For each box, at each SIMD level: about what the tree takes, in the measure of grid_cost. */
static const double budget_cycles[] = {260, 150, 150};

static bool differ(double a, double b, double factor) {
    return a > factor * b || b > factor * a;
}

static void renew_plan(column_plan *self, const intake *in) {
    if (!self->life || differ((double)in->count, (double)self->count, 1.25)) {
        const double room = ldexp(FOLDED_ROOM, 3 * (int)self->unfoldings);
        self->world = survey_folded(in->boxes, in->count, room);
        self->correction = self->correction > 0 ? self->correction : 1;
        self->layout = plan_grid(&self->world, in->count, in->host->simd, self->correction);
        self->count = in->count;
        self->life = PLAN_LIFE;
    }
}

/* Ends a folded plan, if the next can have more room. */
static bool unfold(column_plan *self) {
    const grid *layout = &self->layout;
    if (self->unfoldings == MOST_UNFOLDINGS ||
        !(layout->along.folded || layout->across[0].folded || layout->across[1].folded)) {
        return false;
    }
    self->unfoldings++;
    self->life = 0;
    return true;
}

static double useful_tests(column_work work) {
    return fmax(work.tests - IDLE_TESTS * work.entries, 0) + IDLE_TESTS;
}

/* Corrects the cost model by the work that was really done, and ends a plan that no longer fits. */
static void learn(column_plan *self, graze_simd simd, column_work expected) {
    const column_work done = self->layout.work;
    if (self->life-- == PLAN_LIFE) {
        const double error = useful_tests(done) / useful_tests(expected);
        const double correction = fmin(fmax(self->correction * error, 0.25), 32);
        self->life = differ(correction, self->correction, 1.5) ? 0 : self->life;
        self->correction = correction;
        self->first_cost = grid_cost(simd, done);
        if (done.misses > MOST_MISSES * (1 + done.pairs)) {
            unfold(self);
        }
    } else if (differ(grid_cost(simd, done), self->first_cost, 1.2)) {
        self->life = 0;
    }
}

static void back_off_from_columns(fallback_chain *self, method next) {
    self->backoff =
        self->backoff ? (unsigned)smaller(4 * self->backoff, LONGEST_BACKOFF) : FIRST_BACKOFF;
    self->backoff_left = self->backoff;
    self->current = next;
}

/* Where the host keeps the pairs at rest, a sweep finds only a sample. */
static void note_pairs(fallback_chain *self, const intake *in) {
    const bool host_keeps = in->pass->unwanted & GRAZE_BOX_UNCHANGED;
    if (!host_keeps || in->pass->changed_count >= FAIR_SAMPLE) {
        const double resting =
            host_keeps ? 1 - (double)in->pass->changed_count / (double)in->count : 0;
        self->pairs = self->plan.layout.work.pairs / (1 - resting * resting);
    }
}

static graze_status try_columns(fallback_chain *self, const intake *in, bool keep) {
    const graze_simd simd = in->host->simd;
    column_plan *plan = &self->plan;
    for (bool again = true; again;) {
        renew_plan(plan, in);
        const column_work expected = plan->layout.work;
        bool gave_up;
        REQUIRE_MEMORY(sweep_columns(in, &plan->layout, budget_cycles[simd],
                                     keep ? &self->resting.kept : NULL, &gave_up) == GRAZE_OK);
        if (!gave_up) {
            self->current = COLUMNS;
            self->backoff = 0;
            learn(plan, simd, expected);
            note_pairs(self, in);
            return keep ? resting_start(&self->resting, in, &plan->world) : GRAZE_OK;
        }
        /* An old plan may just be stale, and a folded one too tight. */
        again = plan->life < PLAN_LIFE || unfold(plan);
        plan->life = 0;
    }
    back_off_from_columns(self, RODS);
    /* To try every folding again takes many passes' time, so it waits for the longest backoff. */
    *plan = (column_plan){.unfoldings = self->backoff < LONGEST_BACKOFF ? plan->unfoldings : 0};
    return GRAZE_OK;
}

/* Sets `done` if the pass needs no new columns. */
static graze_status try_resting(fallback_chain *self, const intake *in, bool *done) {
    if (!self->bitmaps.current && resting_is_stale(&self->resting)) {
        if ((*done = self->current == COLUMNS && resting_scan(&self->resting, in))) {
            return GRAZE_OK;
        }
        REQUIRE_MEMORY(bitmaps_build(&self->bitmaps, in) == GRAZE_OK);
    }
    if ((*done = bitmaps_follow(&self->bitmaps, in))) {
        self->tree.current = self->resting.current = false;
    } else if (!resting_is_stale(&self->resting)) {
        bool gave_up;
        REQUIRE_MEMORY(resting_follow(&self->resting, in, budget_cycles[in->host->simd],
                                      &gave_up) == GRAZE_OK);
        *done = !gave_up;
        if (gave_up) {
            back_off_from_columns(self, TREE);
        }
    }
    return GRAZE_OK;
}

graze_status run_fallback_chain(fallback_chain *self, const intake *in, bool may_rest) {
    const bool few = few_have_changed(in);
    bool done = false;
    REQUIRE_MEMORY(!few || try_resting(self, in, &done) == GRAZE_OK);
    if (done) {
        return GRAZE_OK;
    }
    self->bitmaps.current = self->resting.current = false;
    REQUIRE_MEMORY(!may_rest || bitmaps_build(&self->bitmaps, in) == GRAZE_OK);
    const bool keep = few || (may_rest && !self->bitmaps.current);
    /* While few boxes change the tree is cheap, and trying the columns again is not. */
    if (self->current == COLUMNS || (!few && !self->backoff_left--)) {
        REQUIRE_MEMORY(try_columns(self, in, keep) == GRAZE_OK);
    }
    if (self->current == RODS && !few) {
        bool gave_up;
        REQUIRE_MEMORY(sweep_rods(in, budget_cycles[in->host->simd], &gave_up) == GRAZE_OK);
        self->current = gave_up ? TREE : RODS;
    }
    if (self->current == COLUMNS || (self->current == RODS && !few)) {
        self->tree.current = false;
        return GRAZE_OK;
    }
    if (!self->tree.current) { /* The columns' memory would lie idle beside the tree's. */
        resting_release(&self->resting, in->host);
        store_release(in->room, in->host);
    }
    graze_count(in->pass, "tree_passes", 1);
    return dynamic_tree_find_pairs(&self->tree, in);
}

plain_search plain_search_of(const fallback_chain *self, graze_simd simd) {
    return self->current == COLUMNS
               ? (plain_search){grid_cost(simd, self->plan.layout.work), self->pairs}
               : (plain_search){budget_cycles[simd], fmax(self->pairs, 1)};
}

void skip_fallback_chain(fallback_chain *self) {
    self->tree.current = self->resting.current = self->bitmaps.current = false;
}

void hand_over_fallback_chain(fallback_chain *self, fallback_chain *to) {
    *to = *self;
    self->bitmaps = (bitmap_index){0};
    self->resting = (resting_boxes){0};
    self->tree = (dynamic_tree){0};
}

void release_fallback_chain(fallback_chain *self, const graze_host *host) {
    store_release(&self->bitmaps.memory, host);
    self->bitmaps.current = false;
    resting_release(&self->resting, host);
    dynamic_tree_release(&self->tree, host);
}
