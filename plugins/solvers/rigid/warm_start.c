/* Warm starting: carrying forces from one step's contacts to the next, matched by their features
 * (Catto, "Iterative dynamics with temporal coherence", 2005). */
#include "solver.h"

#include <string.h>

enum {
    LONGEST_SEARCH = 64 /* Or a touch of two meshes would cost the square of its contacts. */
};

bool bore_force(const solver *self, gz_touch cached) {
    bool bore = false;
    for (uint32_t i = cached.first; i < cached.first + cached.count && !bore; i++) {
        bore = gz_length_squared(from_floats(self->cache.contacts.items[i].force)) > 0;
    }
    return bore;
}

/* Contacts keep their order, so the search goes on from the last match. */
static uint32_t find_feature(const cached_contact *old, uint32_t count, uint32_t from,
                             uint32_t feature) {
    for (uint32_t tried = 0, i = from; tried < count && tried < LONGEST_SEARCH; tried++, i++) {
        i = i < count ? i : 0;
        if (old[i].feature == feature) {
            return i;
        }
    }
    return GZ_NONE;
}

/* Where features have changed, the force of those that are gone goes to the new ones that touch:
 * flush boxes change features all the time, and must not lose their load. */
void recall_link(solver *self, const touch_link *link, gz_touch was) {
    const gz_contact *contacts = self->now->contacts + link->touch.first;
    const cached_contact *old = self->cache.contacts.items + was.first;
    gz_vec3 *forces = self->now->warm_forces.items + link->touch.first, spare = {0, 0, 0};
    uint32_t unmatched[MANIFOLD_POINTS], count = 0;
    for (uint32_t i = 0, next = 0; i < link->touch.count; i++) {
        const uint32_t match = find_feature(old, was.count, next, feature_of(&contacts[i]));
        forces[i] = match == GZ_NONE ? gz_v3(0, 0, 0) : from_floats(old[match].force);
        spare = gz_sub(spare, forces[i]);
        if (match != GZ_NONE) {
            next = match + 1;
        } else if (count < MANIFOLD_POINTS && contacts[i].distance <= rest_gap_of(self, link)) {
            unmatched[count++] = i;
        }
    }
    for (uint32_t i = 0; i < was.count && count; i++) {
        spare = gz_add(spare, from_floats(old[i].force));
    }
    for (uint32_t i = 0; i < count; i++) {
        forces[unmatched[i]] = gz_scale(spare, 1.0 / count);
    }
}

__attribute__((flatten)) static void recall_range(solver *self, const void *context, size_t first,
                                                  size_t end) {
    (void)context;
    for (const touch_link *link = self->now->links.items + first; first < end; first++, link++) {
        const bool known = link->cached != GZ_NONE;
        recall_link(self, link, known ? self->cache.touches.items[link->cached] : (gz_touch){0});
    }
}

/* The runs keep their order, so none overwrites another if each direction leads with its front. */
static void move_cached_contacts(solver *self) {
    cached_contact *contacts = self->cache.contacts.items;
    const size_t count = self->moves.count;
    for (size_t i = 0; i < count; i++) {
        const cache_move down = self->moves.items[i], up = self->moves.items[count - 1 - i];
        if (down.to < down.from) {
            memmove(contacts + down.to, contacts + down.from, down.count * sizeof *contacts);
        }
        if (up.to > up.from) {
            memmove(contacts + up.to, contacts + up.from, up.count * sizeof *contacts);
        }
    }
}

graze_status recall_forces(solver *self) {
    const gz_contact_set *found = &self->world->found;
    const size_t touches = found->touches.count, contacts = found->contacts.count;
    GZ_NEED(gz_array_resize(&self->now->warm_forces, contacts) &&
            gz_array_resize(&self->cache.touches, touches) &&
            gz_array_resize(&self->cache.contacts, contacts));
    for_ranges(self, 0, self->now->links.count, LINK_GRAIN, recall_range, NULL);
    move_cached_contacts(self);
    if (touches) {
        memcpy(self->cache.touches.items, found->touches.items, touches * sizeof(gz_touch));
    }
    return GRAZE_OK;
}

void cache_forces(solver *self, const touch_link *link) {
    const gz_contact *contacts = self->now->contacts;
    for (uint32_t i = link->touch.first; i < link->touch.first + link->touch.count; i++) {
        self->cache.contacts.items[i].feature = feature_of(&contacts[i]);
        to_floats(self->cache.contacts.items[i].force, self->now->warm_forces.items[i]);
    }
}
