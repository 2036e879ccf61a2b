/* The dynamic bounding-volume tree as a broad phase. */
#include "common/dynamic_tree.h"

typedef struct tree_phase {
    intake in;
    dynamic_tree tree;
} tree_phase;

static graze_status end(void *instance, graze_pair_sink *pairs) {
    (void)pairs;
    tree_phase *self = instance;
    self->tree.current &= self->in.count > 0;
    return self->in.count ? dynamic_tree_find_pairs(&self->tree, &self->in) : GRAZE_OK;
}

static void destroy(void *instance) {
    tree_phase *self = instance;
    dynamic_tree_release(&self->tree, self->in.host);
}

BROAD_PHASE(component, tree_phase, "TreeBroadPhase",
            "Keeps the boxes in a dynamic bounding-volume tree.",
            GRAZE_BROAD_EXACT | GRAZE_BROAD_SKIPS_UNCHANGED, end, .destroy = destroy);

GRAZE_PLUGIN(&component);
