/* Islands: dynamic bodies joined by constraints. An island sleeps and wakes as one, and takes one
 * number of substeps. The active ones are found afresh in each step, by union-find. */
#include "solver.h"

#include "base/union_find.h"

#include <string.h>

static const float time_to_sleep = 0.5F; /* Seconds. */
/* A heavy body on a light one converges slowly, and sinks in by their ratio over the square of the
 * substeps. So each fourfold of the ratio beyond this doubles them. */
static const float easy_mass_ratio = 4;

static inline void constrain(solver *self, uint32_t body, uint32_t other, bool pressed, bool on_top,
                             bool below) {
    body_notes *notes = &self->notes[body];
    island_node *node = &self->islands[body];
    if (!is_dynamic(self, body)) {
        return;
    }
    notes->solved = true;
    notes->pressed |= pressed;
    if (is_dynamic(self, other)) {
        node->heaviest = below ? node->heaviest : notes->mass;
        node->lightest = on_top ? node->lightest : notes->mass;
    } else if (self->notes[other].disturbed) {
        notes->rest_time = 0;
    }
}

/* Any constraint between two bodies, a contact or a joint. `flags` are those of a link. */
static inline void join(solver *self, uint32_t a, uint32_t b, uint32_t flags) {
    constrain(self, a, b, flags & LINK_PRESSED, flags & LINK_A_ON_TOP, flags & LINK_B_ON_TOP);
    constrain(self, b, a, flags & LINK_PRESSED, flags & LINK_B_ON_TOP, flags & LINK_A_ON_TOP);
    if (is_dynamic(self, a) && is_dynamic(self, b)) {
        const uint32_t one = gz_find_root(&self->islands->parent, sizeof *self->islands, a);
        const uint32_t other = gz_find_root(&self->islands->parent, sizeof *self->islands, b);
        self->islands[one > other ? one : other].parent = one > other ? other : one;
    }
}

/* A parent always has the lower index, so one pass upwards reaches every root. */
static void gather_at_roots(solver *self) {
    for (uint32_t i = 0; i < self->active_count; i++) {
        body_notes *notes = &self->notes[self->active[i]];
        island_node *node = &self->islands[self->active[i]];
        if (notes->disturbed) {
            notes->rest_time = 0;
        }
        node->parent = self->islands[node->parent].parent;
        island_node *root = &self->islands[node->parent];
        root->restless |= !self->sleep || notes->rest_time < time_to_sleep;
        root->heaviest = node->heaviest > root->heaviest ? node->heaviest : root->heaviest;
        root->lightest = node->lightest < root->lightest ? node->lightest : root->lightest;
    }
}

static uint8_t level_for(const solver *self, const island_node *root) {
    uint8_t level = 0;
    for (float easy = easy_mass_ratio * root->lightest;
         self->adapts && level < LEVELS - 1 && root->heaviest > easy; easy *= 4) {
        level++;
    }
    return level;
}

static void set_asleep(solver *self, uint32_t body, bool asleep) {
    gz_state *state = state_of(self, body);
    self->notes[body].slept = state->asleep = asleep;
    self->notes[body].steps_asleep = 0;
    if (asleep) {
        memset(state->v, 0, 6 * sizeof *state->v);
        predict_path(self, body);
    }
}

static void list_members(solver *self, const uint32_t counts[LEVELS]) {
    self->member_count = 0;
    for (uint32_t level = 0; level < LEVELS; self->member_count += counts[level++]) {
        self->levels[level].first_member = self->levels[level].member_end = self->member_count;
    }
    for (uint32_t i = 0; i < self->active_count; i++) {
        const body_notes *notes = &self->notes[self->active[i]];
        if (notes->solved) {
            self->members[self->levels[notes->level].member_end++] = self->active[i];
        }
    }
}

void form_islands(solver *self) {
    for (uint32_t i = 0; i < self->active_count; i++) {
        const uint32_t body = self->active[i];
        self->islands[body] = (island_node){.parent = body, .lightest = INFINITY, .active = true};
        self->notes[body].solved = self->notes[body].pressed = false;
    }
    for (size_t i = 0; i < self->links.count; i++) {
        const touch_link *link = &self->links.items[i];
        if (link->manifolds || (link->flags & LINK_DISMISSED)) {
            join(self, link->a, link->b, link->flags);
        }
    }
    gather_at_roots(self);
    uint32_t counts[LEVELS] = {0};
    for (uint32_t i = 0; i < self->active_count; i++) {
        const uint32_t body = self->active[i];
        body_notes *notes = &self->notes[body];
        const island_node *root = &self->islands[self->islands[body].parent];
        if (notes->motion == GZ_DYNAMIC) {
            if (notes->slept == root->restless) {
                set_asleep(self, body, !root->restless);
            }
            notes->solved &= root->restless;
            notes->level = level_for(self, root);
            counts[notes->level] += notes->solved;
        }
    }
    list_members(self, counts);
}
