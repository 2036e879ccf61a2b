/* The default broad phase: it picks a method for each pass by what the boxes are doing. */
#include "auto/coherence.h"
#include "auto/fallback.h"
#include "auto/neighbours.h"
#include "common/lineup.h"

enum {
    FEW_BOXES = 64, /* Up to here, testing every pair is fastest. */
    MANY_PAIRS = 5, /* For each box. Kept columns beside the lists of more take too much memory. */
};

typedef struct auto_phase {
    intake in;
    bool started;
    neighbours lists;     /* While the boxes move slowly. */
    fallback_chain chain; /* Otherwise. */
    coherence_test coherence;
    store room; /* Of `in`. */
} auto_phase;

/* Where most boxes move and are of like size, one margin for all leaves fewer pairs in doubt. */
static bool choose_margins(auto_phase *self, margin_rule *rule) {
    const intake *in = &self->in;
    const fallback_chain *chain = &self->chain;
    const bool in_columns = chain->current == COLUMNS;
    if (in_columns && !chain->plan.count) {
        return false;
    }
    if ((!in_columns || in->pass->changed_count <= in->count / 2) &&
        movers_are_slow(&self->coherence, in, plain_search_of(chain, in->host->simd), INFINITY)) {
        return rule->own = true;
    }
    return in_columns && !few_have_changed(in) &&
           is_coherent(&self->coherence, in, &chain->plan, rule->shared);
}

/* A shared margin is too thin for large boxes that tremble among small ones. */
static bool own_margins_would_pay(auto_phase *self) {
    const intake *in = &self->in;
    const neighbours *lists = &self->lists;
    return !lists->grown.rule.own && in->pass->changed_count <= in->count / 2 &&
           movers_are_slow(&self->coherence, in, lists->replaced,
                           lists->passes ? lists->cost : INFINITY);
}

static graze_status choose_and_run(auto_phase *self) {
    const intake *in = &self->in;
    neighbours *lists = &self->lists;
    if (neighbours_apply(lists, in)) {
        if (own_margins_would_pay(self)) {
            release_fallback_chain(&self->chain, in->host);
            return neighbours_start(lists, in, (margin_rule){.own = true}, &self->chain);
        }
        const graze_status status = neighbours_follow(lists, in);
        if (lists->current || status != GRAZE_OK) {
            if (lists->passes <= 1) {
                release_fallback_chain(&self->chain, in->host);
            }
            return status;
        }
        back_off(&self->coherence, lists->grown.rule, lists->passes);
    } else if (lists->current && lists->partial) {
        back_off(&self->coherence, lists->grown.rule, lists->passes);
    }
    if (lists->grown.boxes) {
        neighbours_release(lists, in->host);
    }
    margin_rule rule = {0};
    if (!choose_margins(self, &rule)) {
        return run_fallback_chain(&self->chain, in, false);
    }
    if (!rule.own) {
        release_fallback_chain(&self->chain, in->host);
    }
    return neighbours_start(lists, in, rule, &self->chain);
}

/* The first pass cannot tell how the boxes move, so it builds what pays if they hardly do. */
static graze_status run_first(auto_phase *self) {
    self->started = true;
    REQUIRE_MEMORY(run_fallback_chain(&self->chain, &self->in, true) == GRAZE_OK);
    margin_rule rule = {0};
    if (self->chain.current != COLUMNS || !is_crowded(&self->in, &self->chain.plan, rule.shared)) {
        return GRAZE_OK;
    }
    if (self->chain.pairs > MANY_PAIRS && !self->chain.bitmaps.current) {
        release_fallback_chain(&self->chain, self->in.host);
    }
    return neighbours_start(&self->lists, &self->in, rule, &self->chain);
}

static graze_status end(void *instance, graze_pair_sink *pairs) {
    (void)pairs;
    auto_phase *self = instance;
    const intake *in = &self->in;
    self->in.room = &self->room;
    if (in->count <= FEW_BOXES) {
        skip_fallback_chain(&self->chain);
        self->lists.current = false;
        return test_all_pairs(in);
    }
    return self->started ? choose_and_run(self) : run_first(self);
}

static void destroy(void *instance) {
    auto_phase *self = instance;
    release_fallback_chain(&self->chain, self->in.host);
    neighbours_release(&self->lists, self->in.host);
    store_release(&self->room, self->in.host);
}

BROAD_PHASE(component, auto_phase, "AutoBroadPhase",
            "The default: picks the fastest method for the boxes at hand.",
            GRAZE_BROAD_EXACT | GRAZE_BROAD_SKIPS_UNCHANGED | GRAZE_BROAD_TAKES_RAW_BOXES, end,
            .destroy = destroy);

GRAZE_PLUGIN(&component);
