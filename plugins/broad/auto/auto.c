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
    dynamic_tree tree;     /* While most boxes rest. */
    neighbours lists;      /* While crowded boxes barely move. */
    fallback_chain moving; /* Otherwise. */
    coherence_test coherence;
} auto_phase;

static graze_status start_lists(auto_phase *self) {
    dynamic_tree_release(&self->tree, self->in.host);
    return neighbours_start(&self->lists, &self->in, self->coherence.margin,
                            self->coherence.pairs_per_box);
}

static graze_status choose_and_run(auto_phase *self) {
    const intake *in = &self->in;
    const bool all_wanted = !(in->pass->unwanted & GRAZE_BOX_UNCHANGED);
    if (self->lists.count && all_wanted && in->pass->same_ids) {
        const graze_status status = neighbours_follow(&self->lists, in);
        if (self->lists.count || status != GRAZE_OK) {
            return status;
        }
        back_off(&self->coherence);
    }
    if (self->lists.lists) {
        neighbours_release(&self->lists, in->host);
    }
    if (few_have_changed(in)) {
        return dynamic_tree_find_pairs(&self->tree, in);
    }
    return all_wanted && is_coherent(&self->coherence, in)
               ? start_lists(self)
               : run_fallback_chain(&self->moving, in, &self->tree);
}

/* The first pass cannot tell how the boxes move, so it builds what pays if they rest. */
static graze_status run_first(auto_phase *self) {
    const intake *in = &self->in;
    self->started = true;
    if (!columns_look_fit(&self->moving, in)) {
        return choose_and_run(self);
    }
    return !(in->pass->unwanted & GRAZE_BOX_UNCHANGED) && is_crowded(&self->coherence, in)
               ? start_lists(self)
               : dynamic_tree_find_pairs(&self->tree, in);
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
    return self->started ? choose_and_run(self) : run_first(self);
}

static void destroy(void *instance) {
    auto_phase *self = instance;
    dynamic_tree_release(&self->tree, self->in.host);
    neighbours_release(&self->lists, self->in.host);
}

BROAD_PHASE(component, auto_phase, "AutoBroadPhase",
            "The default: picks the fastest method for the boxes at hand.",
            GRAZE_BROAD_EXACT | GRAZE_BROAD_SKIPS_UNCHANGED, end, .destroy = destroy);

GRAZE_PLUGIN(&component);
