/* What a step works on. An island is active unless all its bodies are dormant, its touches are
 * those of the last step, and nothing active touches it. Any other keeps its roots and cached
 * forces, and costs a glance at each body and touch. Working on such an island would change
 * nothing, so a run that is resumed with every island active has the bits of an unbroken one. */
#include "solver.h"

static inline bool is_active(const solver *self, uint32_t body) {
    return self->islands[self->islands[body].parent].active;
}

static inline touch_link link_of(const solver *self, gz_touch touch) {
    const collider *colliders = self->colliders.items;
    return (touch_link){touch, colliders[touch.a].body, colliders[touch.b].body, .cached = GZ_NONE};
}

/* True if the body is dynamic and its island was not active before. */
static inline bool activate(solver *self, uint32_t body, bool wakes) {
    if (wakes) {
        wake(self, body);
    }
    bool *active = &self->islands[self->islands[body].parent].active;
    const bool newly = !*active && is_dynamic(self, body);
    *active |= newly;
    return newly;
}

static inline bool activate_both(solver *self, const touch_link *link, bool wakes) {
    const bool a = activate(self, link->a, wakes);
    return activate(self, link->b, wakes) || a;
}

/* Whatever leant on the other is now without support. */
static bool notice_loss(solver *self, gz_touch lost) {
    const touch_link link = link_of(self, lost);
    return activate_both(self, &link, bore_force(self, lost));
}

/* Whether a new touch comes from a fixed shape that was added inside a sleeping body. */
static bool intrudes(const solver *self, const touch_link *link) {
    const collider *colliders = self->colliders.items;
    bool overlaps = false;
    if (self->notes[link->a].slept && self->notes[link->b].slept &&
        !colliders[link->touch.a].sensor && !colliders[link->touch.b].sensor) {
        const gz_contact *contacts = self->whole.contacts + link->touch.first;
        for (uint32_t i = 0; i < link->touch.count; i++) {
            overlaps |= contacts[i].distance < rest_gap_of(self, link);
        }
    }
    return overlaps;
}

static void plan_move(solver *self, cache_move move) {
    cache_move *last = self->moves.count ? &self->moves.items[self->moves.count - 1] : NULL;
    if (last && last->from + last->count == move.from && last->to + last->count == move.to) {
        last->count += move.count;
    } else {
        self->moves.items[self->moves.count++] = move;
    }
}

/* The touches and the cache both rise by key, so one walk matches them. True if it has activated an
 * island, whose earlier touches it may have passed over. */
static bool walk_touches(solver *self, bool spreads) {
    const gz_touches found = self->world->found.touches, cache = self->cache.touches;
    const collider *colliders = self->colliders.items;
    bool activated = false;
    uint32_t next = 0;
    self->whole.links.count = self->moves.count = 0;
    for (size_t i = 0; i < found.count; i++) {
        const uint64_t key = gz_touch_key(found.items[i]);
        while (next < cache.count && gz_touch_key(cache.items[next]) < key) {
            activated |= notice_loss(self, cache.items[next++]);
        }
        const bool known = next < cache.count && gz_touch_key(cache.items[next]) == key;
        const gz_touch was = known ? cache.items[next] : (gz_touch){0};
        const gz_touch touch = found.items[i];
        const uint32_t body_a = colliders[touch.a].body, body_b = colliders[touch.b].body;
        const uint32_t cached = known ? next++ : GZ_NONE;
        const bool a = is_active(self, body_a), b = is_active(self, body_b);
        if (a || b || !known || was.count != touch.count) {
            touch_link *link = &self->whole.links.items[self->whole.links.count++];
            *link = (touch_link){.a = body_a, .b = body_b, .cached = cached};
            link->touch = found.items[i];
            const bool wakes = !known && intrudes(self, link);
            activated |= spreads && (wakes || !a || !b) && activate_both(self, link, wakes);
        } else if (was.first != touch.first) {
            plan_move(self, (cache_move){was.first, touch.first, was.count});
        }
    }
    while (next < cache.count) {
        activated |= notice_loss(self, cache.items[next++]);
    }
    return activated;
}

static void activate_coupled(solver *self, uint32_t body, double load, bool restless) {
    (void)load;
    activate(self, body, restless);
}

/* Two dormant islands share no constraint, so activity need not spread in the second walk. */
graze_status list_links(solver *self) {
    const size_t count = self->world->found.touches.count;
    self->whole.contacts = self->world->found.contacts.items;
    self->whole.contact_count = self->world->found.contacts.count;
    GZ_NEED(gz_array_reserve(&self->whole.links, count) && gz_array_reserve(&self->moves, count));
    visit_coupled(self, activate_coupled);
    if (walk_touches(self, true)) {
        walk_touches(self, false);
    }
    return GRAZE_OK;
}

/* Each is marked itself, as any of them may become a root. store_bodies clears the marks. */
graze_status list_active_bodies(solver *self) {
    self->whole.kinematic.count = self->active_count = 0;
    for (uint32_t body = 0; body < self->body_count; body++) {
        if (is_active(self, body)) {
            self->islands[body].active = true;
            self->active[self->active_count++] = body;
            if (self->notes[body].motion == GZ_KINEMATIC) {
                GZ_NEED(gz_array_push(&self->whole.kinematic, body));
            }
        }
    }
    return GRAZE_OK;
}
