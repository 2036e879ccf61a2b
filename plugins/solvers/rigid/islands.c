/* Islands: dynamic bodies joined by contacts. An island sleeps and wakes as one, and takes one
 * number of substeps. They are found afresh in each step, by union-find. */
#include "solver.h"

#include <string.h>

static const float time_to_sleep = 0.5F;
/* A heavy body on a light one converges slowly, and sinks in by their ratio over the square of the
 * substeps. So each fourfold of the ratio beyond this doubles them. */
static const float easy_mass_ratio = 4;

static inline uint32_t root_of(island_node *nodes, uint32_t body) {
    while (nodes[body].parent != body) {
        body = nodes[body].parent = nodes[nodes[body].parent].parent;
    }
    return body;
}

static inline void weigh(solver *self, uint32_t body, bool presses, bool is_pressed) {
    island_node *node = &self->islands[body];
    const float mass = self->notes[body].mass;
    node->heaviest = presses ? mass : node->heaviest;
    node->lightest = is_pressed ? mass : node->lightest;
}

static void join(solver *self, touch_link link) {
    body_notes *a = &self->notes[link.a], *b = &self->notes[link.b];
    a->tier = b->tier = 0;
    a->pressed |= link.flags & LINK_PRESSED;
    b->pressed |= link.flags & LINK_PRESSED;
    if (a->motion != GZ_DYNAMIC || b->motion != GZ_DYNAMIC) {
        const bool a_moves = a->motion == GZ_DYNAMIC;
        if (atomic_load_explicit(a_moves ? &b->disturbed : &a->disturbed, memory_order_relaxed)) {
            (a_moves ? a : b)->rest_time = 0;
        }
        return;
    }
    weigh(self, link.a, !(link.flags & LINK_B_ON_TOP), !(link.flags & LINK_A_ON_TOP));
    weigh(self, link.b, !(link.flags & LINK_A_ON_TOP), !(link.flags & LINK_B_ON_TOP));
    const uint32_t one = root_of(self->islands, link.a), other = root_of(self->islands, link.b);
    self->islands[one > other ? one : other].parent = one > other ? other : one;
}

/* A parent always has the lower index, so one pass upwards reaches every root. */
static void gather_at_roots(solver *self) {
    for (uint32_t i = 0; i < self->fixed; i++) {
        body_notes *notes = &self->notes[i];
        island_node *node = &self->islands[i];
        if (atomic_load_explicit(&notes->disturbed, memory_order_relaxed)) {
            notes->rest_time = 0;
        }
        node->parent = self->islands[node->parent].parent;
        island_node *root = &self->islands[node->parent];
        root->restless |= !self->sleep || notes->rest_time < time_to_sleep;
        root->heaviest = node->heaviest > root->heaviest ? node->heaviest : root->heaviest;
        root->lightest = node->lightest < root->lightest ? node->lightest : root->lightest;
    }
}

static uint8_t tier_for(const solver *self, const island_node *root) {
    uint8_t level = 0;
    for (float easy = easy_mass_ratio * root->lightest;
         self->adapts && level < TIERS - 1 && root->heaviest > easy; easy *= 4) {
        level++;
    }
    return level;
}

static void set_asleep(solver *self, uint32_t body, bool asleep) {
    gz_state *state = gz_state_at(self->world, body);
    self->notes[body].slept = state->asleep = asleep;
    self->notes[body].steps_asleep = 0;
    if (asleep) {
        memset(state->v, 0, 6 * sizeof *state->v);
    }
}

static void list_members(solver *self, const uint32_t counts[TIERS]) {
    for (uint32_t level = 0, next = 0; level < TIERS; next += counts[level++]) {
        self->tiers[level].first_member = self->tiers[level].member_end = next;
    }
    for (uint32_t i = 0; i < self->fixed; i++) {
        if (is_dynamic(self, i) && self->notes[i].tier < TIERS) {
            self->members[self->tiers[self->notes[i].tier].member_end++] = i;
        }
    }
}

void form_islands(solver *self) {
    for (uint32_t i = 0; i < self->fixed; i++) {
        self->islands[i] = (island_node){.parent = i, .lightest = INFINITY};
        self->notes[i].tier = TIERS;
        self->notes[i].pressed = false;
    }
    for (size_t i = 0; i < self->links.count; i++) {
        if (self->links.items[i].manifolds || (self->links.items[i].flags & LINK_DISMISSED)) {
            join(self, self->links.items[i]);
        }
    }
    gather_at_roots(self);
    uint32_t counts[TIERS + 1] = {0};
    for (uint32_t i = 0; i < self->fixed; i++) {
        body_notes *notes = &self->notes[i];
        const island_node *root = &self->islands[self->islands[i].parent];
        if (notes->motion == GZ_DYNAMIC) {
            if (notes->slept == root->restless) {
                set_asleep(self, i, !root->restless);
            }
            notes->tier = notes->tier < TIERS && root->restless ? tier_for(self, root) : TIERS;
            counts[notes->tier]++;
        }
    }
    list_members(self, counts);
}
