/* What a step works on. An island is active unless all its bodies are dormant, its touches are
 * those of the last step, and nothing active touches it. Any other keeps its roots and cached
 * forces, and costs a glance at each body and touch. Working on such an island would change
 * nothing, so a run that is resumed with every island active has the bits of an unbroken one. */
#include "solver.h"

static inline bool is_active(const solver *self, uint32_t body) {
    return self->islands[self->islands[body].parent].active;
}

static inline void activate(solver *self, uint32_t body) {
    self->islands[self->islands[body].parent].active |= is_dynamic(self, body);
}

static inline touch_link link_of(const solver *self, gz_touch touch, uint32_t cached) {
    const collider *colliders = self->colliders.items;
    return (touch_link){touch, colliders[touch.a].body, colliders[touch.b].body, .cached = cached};
}

static void notice(solver *self, touch_link link, bool wakes) {
    if (wakes) {
        wake(self, link.a);
        wake(self, link.b);
    }
    activate(self, link.a);
    activate(self, link.b);
}

/* Whatever leant on the other is now without support. */
static void notice_loss(solver *self, gz_touch lost) {
    notice(self, link_of(self, lost, GZ_NONE), bore_force(self, lost));
}

/* Whether a new touch comes from a fixed shape that was added inside a sleeping body. */
static bool intrudes(const solver *self, const touch_link *link) {
    const collider *colliders = self->colliders.items;
    bool overlaps = false;
    if (self->notes[link->a].slept && self->notes[link->b].slept &&
        !colliders[link->touch.a].sensor && !colliders[link->touch.b].sensor) {
        const gz_contact *contacts = contacts_of(self, link) + link->touch.first;
        for (uint32_t i = 0; i < link->touch.count; i++) {
            overlaps |= contacts[i].distance < rest_gap_of(self, link);
        }
    }
    return overlaps;
}

/* Both lists rise by key, so one walk matches them. */
static void match_touches(solver *self) {
    const gz_contact_set *found = &self->world->found;
    const gz_touch *cached = self->cache.touches.items;
    const size_t count = self->cache.touches.count;
    uint32_t next = 0;
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch touch = found->touches.items[i];
        while (next < count && gz_touch_key(cached[next]) < gz_touch_key(touch)) {
            notice_loss(self, cached[next++]);
        }
        const bool known = next < count && gz_touch_key(cached[next]) == gz_touch_key(touch);
        const touch_link link = link_of(self, touch, known ? next++ : GZ_NONE);
        self->matches.items[i] = link.cached;
        if (!known || cached[link.cached].count != touch.count ||
            is_active(self, link.a) != is_active(self, link.b)) {
            notice(self, link, !known && intrudes(self, &link));
        }
    }
    while (next < count) {
        notice_loss(self, cached[next++]);
    }
}

static void plan_move(solver *self, cache_move move) {
    cache_move *last = self->moves.count ? &self->moves.items[self->moves.count - 1] : NULL;
    if (last && last->from + last->count == move.from && last->to + last->count == move.to) {
        last->count += move.count;
    } else {
        self->moves.items[self->moves.count++] = move;
    }
}

graze_status list_links(solver *self) {
    const gz_contact_set *found = &self->world->found;
    const size_t count = found->touches.count;
    GZ_NEED(gz_array_resize(&self->matches, count) && gz_array_reserve(&self->links, count) &&
            gz_array_reserve(&self->moves, count));
    match_touches(self);
    self->links.count = self->moves.count = 0;
    for (size_t i = 0; i < count; i++) {
        const touch_link link = link_of(self, found->touches.items[i], self->matches.items[i]);
        const gz_touch *was =
            link.cached == GZ_NONE ? NULL : &self->cache.touches.items[link.cached];
        if (is_active(self, link.a) || is_active(self, link.b) || !was ||
            was->count != link.touch.count) {
            self->links.items[self->links.count++] = link;
        } else if (was->first != link.touch.first) {
            plan_move(self, (cache_move){was->first, link.touch.first, was->count});
        }
    }
    return GRAZE_OK;
}

/* Each is marked itself, as any of them may become a root. store_bodies clears the marks. */
void list_active_bodies(solver *self) {
    self->active_count = self->kinematic_count = 0;
    for (uint32_t body = 0; body < self->body_count; body++) {
        if (is_active(self, body)) {
            self->islands[body].active = true;
            self->active[self->active_count++] = body;
            if (self->notes[body].motion == GZ_KINEMATIC) {
                self->kinematic[self->kinematic_count++] = body;
            }
        }
    }
}
