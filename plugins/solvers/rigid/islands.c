/* Islands: dynamic bodies joined by constraints. An island sleeps and wakes as one, and keeps one
 * pace. The active ones are found afresh in each step, by union-find. */
#include "solver.h"

#include "base/union_find.h"

#include <string.h>

/* A heavy body on a light one converges slowly, and sinks in by their ratio over the square of the
 * substeps. So each fourfold of the ratio beyond this doubles them. */
static const float easy_mass_ratio = 4;

static inline void constrain(solver *self, uint32_t body, uint32_t other, uint32_t flags,
                             bool on_top, bool below) {
    body_notes *notes = &self->notes[body];
    island_node *node = &self->islands[body];
    if (!is_dynamic(self, body)) {
        return;
    }
    notes->solved = true;
    notes->pressed |= flags & LINK_PRESSED;
    if ((flags & LINK_DRIVEN) && (flags & LINK_PRESSED)) {
        notes->rest_time = 0;
    }
    if (is_dynamic(self, other)) {
        node->heaviest = below ? node->heaviest : notes->mass;
        node->lightest = on_top ? node->lightest : notes->mass;
    } else if (self->notes[other].disturbed) {
        notes->rest_time = 0;
    }
}

/* Any constraint between two bodies, a contact or a joint. `flags` are those of a link. */
static inline void join(solver *self, uint32_t a, uint32_t b, uint32_t flags) {
    constrain(self, a, b, flags, flags & LINK_A_ON_TOP, flags & LINK_B_ON_TOP);
    constrain(self, b, a, flags, flags & LINK_B_ON_TOP, flags & LINK_A_ON_TOP);
    if (is_dynamic(self, a) && is_dynamic(self, b)) {
        const uint32_t one = gz_find_root(&self->islands->parent, sizeof *self->islands, a);
        const uint32_t other = gz_find_root(&self->islands->parent, sizeof *self->islands, b);
        self->islands[one > other ? one : other].parent = one > other ? other : one;
    }
}

/* A load on a body that something else holds too is like a heavy body on a light one. Its rows are
 * solved to convergence in each pass, so it may be this many times heavier. */
static void weigh_coupled(solver *self, uint32_t body, double load, bool restless) {
    (void)restless;
    const float leeway = 4;
    island_node *node = &self->islands[body];
    if (self->notes[body].solved && load > 0) {
        node->heaviest = fmaxf(node->heaviest, (float)load / leeway);
        node->lightest = self->notes[body].mass;
    }
}

static void join_coupled(solver *self, uint32_t body, double load, bool restless) {
    (void)restless;
    self->notes[body].pressed |= load > 0;
    join(self, first_coupled(self), body, LINK_A_ON_TOP | LINK_B_ON_TOP);
}

static graze_status join_tied(solver *self, uint32_t link, uint32_t other, void *context) {
    (void)context;
    join(self, link, other, LINK_A_ON_TOP | LINK_B_ON_TOP);
    return GRAZE_OK;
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
        root->restless |=
            !self->sleep || !self->impulses || notes->rest_time < (float)self->sleep_time;
        root->heaviest = node->heaviest > root->heaviest ? node->heaviest : root->heaviest;
        root->lightest = node->lightest < root->lightest ? node->lightest : root->lightest;
    }
}

static uint8_t firmness_for(const solver *self, const island_node *root) {
    uint8_t level = 0;
    for (float easy = easy_mass_ratio * root->lightest;
         self->adapts && level < FINEST_LEVEL && root->heaviest > easy; easy *= 4) {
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
    }
}

/* A root comes before the rest of its island. */
static graze_status add_to_pace(solver *self, uint32_t body, uint32_t root) {
    body_notes *notes = &self->notes[body];
    if (body == root) {
        const double dt = self->world->dt;
        notes->pace = (uint32_t)self->paces.count;
        const island_node *node = &self->islands[root];
        GZ_NEED(gz_array_push(&self->paces,
                              (island_pace){dt, dt, .mass_ratio = node->heaviest / node->lightest,
                                            .least_firmness = firmness_for(self, node)}));
    }
    notes->pace = self->notes[root].pace;
    island_pace *pace = pace_of(self, body);
    pace->bodies++;
    pace->held += notes->held;
    self->whole.moving.items[self->whole.moving.count++] = body;
    return GRAZE_OK;
}

graze_status form_islands(solver *self) {
    for (uint32_t i = 0; i < self->active_count; i++) {
        const uint32_t body = self->active[i];
        self->islands[body] = (island_node){.parent = body, .lightest = INFINITY, .active = true};
        self->notes[body].solved = self->notes[body].pressed = self->notes[body].divided = false;
    }
    for (size_t i = 0; i < self->whole.links.count; i++) {
        const touch_link *link = &self->whole.links.items[i];
        if (link->flags & LINK_NEAR) {
            join(self, link->a, link->b, link->flags);
        }
    }
    GZ_TRY(visit_ties(self, join_tied, NULL));
    visit_coupled(self, weigh_coupled);
    visit_coupled(self, join_coupled);
    gather_at_roots(self);
    GZ_NEED(gz_array_reserve(&self->whole.moving, self->active_count));
    self->whole.moving.count = self->paces.count = 0;
    for (uint32_t i = 0; i < self->active_count; i++) {
        const uint32_t body = self->active[i], root = self->islands[body].parent;
        body_notes *notes = &self->notes[body];
        if (notes->motion == GZ_DYNAMIC) {
            const bool restless = self->islands[root].restless;
            if (notes->slept == restless) {
                set_asleep(self, body, !restless);
            }
            notes->solved &= restless;
            GZ_TRY(notes->solved ? add_to_pace(self, body, root) : GRAZE_OK);
        }
    }
    return GRAZE_OK;
}
