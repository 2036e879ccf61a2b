/* The default broad phase: it picks a method for each pass by what the boxes are doing. */
#include "auto/coherence.h"
#include "auto/fallback.h"
#include "auto/neighbours.h"
#include "common/lineup.h"

enum {
    FEW_BOXES = 64 /* Up to here, testing every pair is fastest. */
};

typedef struct auto_phase {
    intake in;
    bool started;
    neighbours lists;     /* While the boxes move slowly. */
    fallback_chain chain; /* Otherwise. */
    coherence_test coherence;
    store room; /* Of `in`. */
} auto_phase;

static graze_status start_lists(auto_phase *self, const float margin[3]) {
    release_fallback_chain(&self->chain, self->in.host);
    return neighbours_start(&self->lists, &self->in, margin, self->chain.plan.layout.work);
}

static graze_status choose_and_run(auto_phase *self) {
    const intake *in = &self->in;
    const bool few = few_have_changed(in);
    if (self->lists.current && !few && in->pass->same_ids) {
        const graze_status status = neighbours_follow(&self->lists, in);
        if (self->lists.current || status != GRAZE_OK) {
            return status;
        }
        back_off(&self->coherence);
    }
    if (self->lists.grown.items) {
        neighbours_release(&self->lists, in->host);
    }
    float margin[3];
    return !few && self->chain.current == COLUMNS && self->chain.plan.count &&
                   is_coherent(&self->coherence, in, &self->chain.plan, margin)
               ? start_lists(self, margin)
               : run_fallback_chain(&self->chain, in, false);
}

/* The first pass cannot tell how the boxes move, so it builds what pays if they hardly do. */
static graze_status run_first(auto_phase *self) {
    self->started = true;
    REQUIRE_MEMORY(run_fallback_chain(&self->chain, &self->in, true) == GRAZE_OK);
    float margin[3];
    return self->chain.current == COLUMNS && is_crowded(&self->in, &self->chain.plan, margin)
               ? start_lists(self, margin)
               : GRAZE_OK;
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
