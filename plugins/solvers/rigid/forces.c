/* From the lanes to the warm-start cache, and to the forces that the step reports. */
#include "lanes.h"

/* The impulse that stops a body, repeated over a longer substep, would throw it back. It lasts two
 * substeps at most. So after a blow or a brief interval, a cached force is no more than this many
 * times what it was before those, plus a weight. */
static const double force_growth = 2;

/* The largest force that can be a steady load on top of the last, or infinity. */
static inline double steady_allowance(const solver *self, const touch_link *link) {
    const uint32_t body = dynamic_end(self, link);
    const island_pace *pace = pace_of(self, body);
    const bool after_blow =
        pace->level == ITERATED_LEVEL || (pace->watched && has_lone_mover(pace));
    if (!after_blow && 2 * self->notes[body].substep > pace->nominal) {
        return INFINITY;
    }
    const gz_vec3 pull = gz_sub(from_floats(self->outlooks[link->b].pull),
                                from_floats(self->outlooks[link->a].pull));
    return (gz_length(self->world->gravity) + gz_length(pull)) /
           (self->bodies[link->a].inverse_mass + self->bodies[link->b].inverse_mass);
}

/* Each contact's force in the last substep, and its impulse over them all. */
__attribute__((always_inline)) static inline uint32_t read_lane(const solver *self,
                                                                manifold_ref which,
                                                                uint32_t *contacts, gz_vec3 *last,
                                                                gz_vec3 *totals) {
    const touch_link *link = &self->now->links.items[which.link];
    const lane_place at = place_of(self, which);
    const gz_vec3 normal = lane_of(at.data->normal, at.lane);
    const double rate = 1 / self->notes[dynamic_end(self, link)].substep;
    const double allowance = steady_allowance(self, link);
    const uint32_t count = manifold_contacts(self, which, contacts);
    for (uint32_t i = 0; i < count; i++) {
        const point_rows *point = &at.data->points[i];
        last[i] = gz_scale(
            gz_add_scaled(lane_of(point->friction, at.lane), normal, point->impulse.lane[at.lane]),
            rate);
        totals[i] = lane_of(point->total, at.lane);
        if (allowance < INFINITY) {
            const double most =
                force_growth * gz_max(gz_length(self->now->warm_forces.items[contacts[i]]),
                                      point->earlier.lane[at.lane] * rate) +
                allowance;
            const double size = gz_length(last[i]);
            last[i] = size > most ? gz_scale(last[i], most / size) : last[i];
        }
    }
    return count;
}

/* The step's contact with the same feature; else for two that have just met an unused one; else
 * the nearest. */
static uint32_t reported_as(const solver *self, const touch_link *home, const gz_contact *contact) {
    const bool met = home->flags & LINK_MET;
    const gz_contact *listed = self->whole.contacts;
    uint32_t best = home->touch.first;
    double least = INFINITY;
    for (uint32_t i = best; i < home->touch.first + home->touch.count; i++) {
        if (feature_of(&listed[i]) == feature_of(contact)) {
            return i;
        }
        const bool unused = met && gz_length_squared(self->world->found.forces.items[i]) == 0;
        const double apart = unused ? -1 : gz_length_squared(gz_sub(listed[i].on_a, contact->on_a));
        best = apart < least ? i : best;
        least = gz_min(apart, least);
    }
    return best;
}

static touch_link *home_of(const solver *self, const touch_link *link) {
    return &self->whole.links.items[self->candidates.items[link->cached].link];
}

static void add_impulse(solver *self, const touch_link *link, uint32_t index, gz_vec3 impulse) {
    if (gz_length_squared(impulse) == 0) {
        return;
    }
    touch_link *home = home_of(self, link);
    const gz_contact *contact = &self->part.contacts[index];
    home->flags |= home->flags & LINK_PRESSED ? 0 : LINK_MET;
    const uint32_t slot = reported_as(self, home, contact);
    gz_vec3 *sum = &self->world->found.forces.items[slot];
    if ((home->flags & LINK_MET) && gz_length_squared(*sum) == 0) {
        self->world->found.contacts.items[slot] = *contact;
    }
    *sum = gz_add_scaled(*sum, impulse, 1 / self->world->dt);
}

static bool counts(const solver *self, const touch_link *link) {
    return !pace_of(self, dynamic_end(self, link))->again;
}

/* The cache has room for as many contacts as the step began with. Any more share the last place,
 * under a feature that none has, so that their force is spread over them again. */
static void keep_link(solver *self, size_t first, size_t end) {
    const touch_link *link = &self->part.links.items[self->part.manifolds.items[first].link];
    const gz_touch home = home_of(self, link)->touch;
    cached_contact *cached = self->cache.contacts.items + home.first;
    uint32_t kept = 0;
    for (size_t m = first; m < end; m++) {
        uint32_t contacts[MANIFOLD_POINTS];
        gz_vec3 last[MANIFOLD_POINTS], totals[MANIFOLD_POINTS];
        const uint32_t count =
            read_lane(self, self->part.manifolds.items[m], contacts, last, totals);
        for (uint32_t i = 0; i < count; i++) {
            add_impulse(self, link, contacts[i], totals[i]);
            if (gz_length_squared(last[i]) > 0) {
                const bool full = kept == home.count;
                cached_contact *own = &cached[full ? kept - 1 : kept++];
                own->feature = full ? GZ_NONE : feature_of(&self->part.contacts[contacts[i]]);
                to_floats(own->force, gz_add(from_floats(own->force), last[i]));
            }
        }
    }
    self->candidates.items[link->cached].bore = kept > 0;
    if (self->any_traction) {
        self->whole.torques.items[self->candidates.items[link->cached].link] =
            self->part.torques.items[self->part.manifolds.items[first].link];
    }
}

/* A link belongs to the range that has its first manifold. */
static void keep_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    const manifold_ref *all = self->part.manifolds.items;
    for (size_t i = first; i < end; i++) {
        if ((i == 0 || all[i - 1].link != all[i].link) &&
            counts(self, &self->part.links.items[all[i].link])) {
            size_t past = i + 1;
            while (past < self->part.manifolds.count && all[past].link == all[i].link) {
                past++;
            }
            keep_link(self, i, past);
        }
    }
}

static void forget_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (candidate *own = self->candidates.items + first; first < end; first++, own++) {
        if (own->bore && counts(self, &self->whole.links.items[own->link])) {
            const gz_touch home = self->whole.links.items[own->link].touch;
            for (uint32_t i = home.first; i < home.first + home.count; i++) {
                self->cache.contacts.items[i] = (cached_contact){.feature = GZ_NONE};
            }
            own->bore = false;
        }
    }
}

void keep_interval_forces(solver *self) {
    gather_torques(self);
    for_ranges(self, 0, self->candidates.count, 4 * LINK_GRAIN, forget_range, NULL);
    for_ranges(self, 0, self->part.manifolds.count, LINK_GRAIN, keep_range, NULL);
    for (size_t i = 0; i < self->part.impacts.count; i++) {
        const bounce_impulse *blow = &self->part.impacts.items[i];
        const touch_link *link = &self->part.links.items[blow->link];
        if (counts(self, link)) {
            add_impulse(self, link, blow->contact, from_floats(blow->impulse));
        }
    }
}

static void report_solved(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    const double rate = 1 / self->world->dt;
    for (size_t m = first; m < end; m++) {
        uint32_t contacts[MANIFOLD_POINTS];
        gz_vec3 last[MANIFOLD_POINTS], totals[MANIFOLD_POINTS];
        const uint32_t count =
            read_lane(self, self->whole.manifolds.items[m], contacts, last, totals);
        for (uint32_t i = 0; i < count; i++) {
            to_floats(self->cache.contacts.items[contacts[i]].force, last[i]);
            self->world->found.forces.items[contacts[i]] = gz_scale(totals[i], rate);
        }
    }
}

/* A link that is not solved reports its cached forces. One that has just woken does so too, until
 * its lanes are read: the pipeline has not cleared them. A divided one has summed its own. */
static void report_unsolved(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (const touch_link *link = self->whole.links.items + first; first < end; first++, link++) {
        if (!(link->flags & LINK_DIVIDED) &&
            ((link->flags & LINK_ASLEEP) || !(link->flags & LINK_SOLVED))) {
            memcpy(self->world->found.forces.items + link->touch.first,
                   self->whole.warm_forces.items + link->touch.first,
                   link->touch.count * sizeof(gz_vec3));
        }
    }
}

void store_forces(solver *self) {
    const interval *whole = &self->whole;
    gather_torques(self);
    for_ranges(self, 0, whole->links.count, 4 * LINK_GRAIN, report_unsolved, NULL);
    for_ranges(self, 0, whole->manifolds.count, 2 * LINK_GRAIN, report_solved, NULL);
    for (size_t i = 0; i < whole->impacts.count; i++) {
        const bounce_impulse *blow = &whole->impacts.items[i];
        gz_vec3 *force = &self->world->found.forces.items[blow->contact];
        *force = gz_add_scaled(*force, from_floats(blow->impulse), 1 / self->world->dt);
    }
}
