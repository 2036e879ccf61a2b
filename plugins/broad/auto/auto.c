/* The default broad phase: it picks a method for each pass by what the boxes are doing. */
#include "auto/calm.h"
#include "auto/ladder.h"
#include "auto/neighbours.h"
#include "common/lineup.h"

enum {
    FEW_BOXES = 64 /* Up to here, testing every pair is fastest. */
};

typedef struct auto_phase {
    intake in;
    bool started;
    dynamic_tree tree; /* While most boxes rest. */
    neighbours lists;  /* While crowded boxes barely move. */
    ladder moving;     /* Otherwise. */
    calm_watch watch;
} auto_phase;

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
    return all_wanted && is_calm(&self->watch, in) ? start_lists(self)
                                                   : climb_ladder(&self->moving, in, &self->tree);
}

/* Nothing says yet how the boxes move, so it builds what will be of use if they stay. */
static graze_status run_first(auto_phase *self) {
    const intake *in = &self->in;
    self->started = true;
    if (!columns_look_fit(&self->moving, in)) {
        return choose_and_run(self);
    }
    return !(in->pass->unwanted & GRAZE_BOX_UNCHANGED) && is_crowded(&self->watch, in)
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
