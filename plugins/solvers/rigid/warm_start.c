/* Carrying forces from one step's contacts to the next. The world's `forces` hold them meanwhile,
 * which is also how sleeping contacts keep theirs. */
#include "solver.h"

#include <string.h>

static inline uint32_t feature_of(const gz_contact *contact) {
    return contact->id ^ contact->element_a * 0x9e3779b1U ^ contact->element_b * 0x85ebca6bU;
}

static size_t first_old_from(const solver *self, uint64_t key) {
    size_t low = 0, high = self->old_touches.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (gz_touch_key(self->old_touches.items[middle]) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Whatever leant on the other is now without support. */
static void notice_loss(solver *self, gz_touch lost) {
    const remembered_contact *old = self->old_contacts.items + lost.first;
    for (uint32_t i = 0; i < lost.count; i++) {
        if (gz_length_squared(widen(old[i].force)) > 0) {
            const uint32_t ends[2] = {self->surfaces[lost.a].body, self->surfaces[lost.b].body};
            for (int end = 0; end < 2; end++) {
                if (is_dynamic(self, ends[end])) {
                    atomic_store_explicit(&self->notes[ends[end]].disturbed, true,
                                          memory_order_relaxed);
                }
            }
            return;
        }
    }
}

/* Contacts keep their order, so the search goes on from the last match. */
static uint32_t find_feature(const remembered_contact *old, uint32_t count, uint32_t from,
                             uint32_t feature) {
    enum {
        LONGEST_SEARCH = 64
    };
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
static void recall_touch(solver *self, gz_touch touch, gz_touch was) {
    const gz_contact *contacts = self->world->found.contacts.items + touch.first;
    const remembered_contact *old = self->old_contacts.items + was.first;
    gz_vec3 *forces = self->world->found.forces.items + touch.first, spare = {0, 0, 0};
    uint32_t heirs[MANIFOLD_POINTS], heir_count = 0;
    for (uint32_t i = 0, next = 0; i < touch.count; i++) {
        const uint32_t match = find_feature(old, was.count, next, feature_of(&contacts[i]));
        forces[i] = match == GZ_NONE ? gz_v3(0, 0, 0) : widen(old[match].force);
        spare = gz_sub(spare, forces[i]);
        if (match != GZ_NONE) {
            next = match + 1;
        } else if (heir_count < MANIFOLD_POINTS &&
                   contacts[i].distance <= rest_gap_of(self, &touch)) {
            heirs[heir_count++] = i;
        }
    }
    for (uint32_t i = 0; i < was.count && heir_count; i++) {
        spare = gz_add(spare, widen(old[i].force));
    }
    for (uint32_t i = 0; i < heir_count; i++) {
        forces[heirs[i]] = gz_scale(spare, 1.0 / heir_count);
    }
}

static inline bool is_kept(const solver *self, size_t index) {
    const gz_touch *touch = &self->world->found.touches.items[index];
    return self->notes[self->surfaces[touch->a].body].steps_asleep == DORMANT &&
           self->notes[self->surfaces[touch->b].body].steps_asleep == DORMANT &&
           index < self->old_touches.count &&
           memcmp(touch, &self->old_touches.items[index], sizeof *touch) == 0;
}

static void recall_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    const gz_contact_set *found = &self->world->found;
    const gz_touch *touches = found->touches.items, *old = self->old_touches.items;
    size_t next = first ? first_old_from(self, gz_touch_key(touches[first - 1]) + 1) : 0;
    for (size_t i = first; i < end; i++) {
        const uint64_t key = gz_touch_key(touches[i]);
        while (next < self->old_touches.count && gz_touch_key(old[next]) < key) {
            notice_loss(self, old[next++]);
        }
        if (is_kept(self, i)) {
            self->links.items[i].flags |= LINK_KEPT;
            next++;
            continue;
        }
        self->links.items[i].flags = 0;
        if (next < self->old_touches.count && gz_touch_key(old[next]) == key) {
            recall_touch(self, touches[i], old[next++]);
        }
    }
}

void remember_touch(solver *self, uint32_t index) {
    const gz_contact_set *found = &self->world->found;
    const gz_touch touch = self->old_touches.items[index] = found->touches.items[index];
    for (uint32_t i = touch.first; i < touch.first + touch.count; i++) {
        self->old_contacts.items[i].feature = feature_of(&found->contacts.items[i]);
        narrow(self->old_contacts.items[i].force, found->forces.items[i]);
    }
}

void drop_contact(solver *self, uint32_t contact) {
    self->manifold_of.items[contact] = UNUSED;
    self->world->found.forces.items[contact] = gz_v3(0, 0, 0);
}

graze_status recall_forces(solver *self) {
    const gz_contact_set *found = &self->world->found;
    const size_t count = found->touches.count;
    GZ_NEED(gz_array_resize(&self->links, count));
    for_ranges(self, 0, count, TOUCH_GRAIN, recall_range, NULL);
    size_t past =
        count ? first_old_from(self, gz_touch_key(found->touches.items[count - 1]) + 1) : 0;
    while (past < self->old_touches.count) {
        notice_loss(self, self->old_touches.items[past++]);
    }
    GZ_NEED(gz_array_resize(&self->old_touches, count) &&
            gz_array_resize(&self->old_contacts, found->contacts.count));
    return GRAZE_OK;
}
