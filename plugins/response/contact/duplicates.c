/* Dropping the contacts that repeat others, in linear time. */
#include "manager.h"

#include "base/hash.h"

/* Contacts are one if the squares of the distances between their points add up to less. */
static const double same_place = 1e-8;
/* Cells of this width sort the contacts along an oblique axis, which no flat mesh is normal to. */
static const double cell_width = 1e-4;
static const gz_vec3 sorting_axis = {0.4719, 0.6913, 0.5471};

/* A hash table that is at most half full. */
static graze_status clear_buckets(contact_manager *self, uint32_t count) {
    size_t size = 4;
    while (size < 2 * (size_t)count) {
        size *= 2;
    }
    GZ_NEED(gz_array_resize(&self->buckets, size) && gz_array_reserve(&self->kept, count) &&
            gz_array_reserve(&self->chains, count));
    memset(self->buckets.items, 0xff, size * sizeof(uint32_t));
    return GRAZE_OK;
}

static size_t bucket_of(const contact_manager *self, uint64_t key) {
    return (size_t)(key * GZ_GOLDEN_RATIO >> 32) & (self->buckets.count - 1);
}

/* A tie goes to the one that SOFA meets first. */
static bool is_preferred(const contact_manager *self, const gz_touch *touch, const gz_contact *one,
                         const gz_contact *other) {
    return one->distance != other->distance
               ? one->distance < other->distance
               : contact_rank(self, touch, one) < contact_rank(self, touch, other);
}

graze_status keep_nearest_of_each_id(contact_manager *self, const gz_touch *touch) {
    self->kept.count = 0;
    if (touch->count == 1) {
        return gz_array_push(&self->kept, touch->first) ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
    }
    GZ_TRY(clear_buckets(self, touch->count));
    uint32_t *nearest = self->buckets.items, *buckets = self->chains.items;
    const gz_contact *contacts = self->engine->world.found.contacts.items + touch->first;
    for (uint32_t i = 0; i < touch->count; i++) {
        size_t at = bucket_of(self, contacts[i].id);
        while (nearest[at] != GZ_NONE && contacts[nearest[at]].id != contacts[i].id) {
            at = (at + 1) & (self->buckets.count - 1);
        }
        if (nearest[at] == GZ_NONE ||
            is_preferred(self, touch, &contacts[i], &contacts[nearest[at]])) {
            nearest[at] = i;
        }
        buckets[i] = (uint32_t)at;
    }
    for (uint32_t i = 0; i < touch->count; i++) {
        if (nearest[buckets[i]] == i) {
            self->kept.items[self->kept.count++] = touch->first + i;
        }
    }
    return GRAZE_OK;
}

static bool is_duplicate(const contact_manager *self, const gz_contact *contacts, uint32_t index,
                         uint64_t cell) {
    const gz_contact *contact = &contacts[index];
    for (uint64_t near = 0; near < 3; near++) {
        uint32_t other = self->buckets.items[bucket_of(self, cell + near - 1)];
        for (; other != GZ_NONE; other = self->chains.items[other]) {
            if (gz_length_squared(gz_sub(contact->on_a, contacts[other].on_a)) +
                    gz_length_squared(gz_sub(contact->on_b, contacts[other].on_b)) <
                same_place) {
                return true;
            }
        }
    }
    return false;
}

graze_status keep_first_in_each_place(contact_manager *self, const gz_touch *touch) {
    self->kept.count = 0;
    GZ_TRY(clear_buckets(self, touch->count));
    GZ_TRY(order_contacts(self, touch));
    const gz_contact *contacts = self->engine->world.found.contacts.items + touch->first;
    for (uint32_t k = 0; k < touch->count; k++) {
        const uint32_t i = self->elements.items[k].index;
        const double along = gz_dot(contacts[i].on_a, sorting_axis) / cell_width;
        const uint64_t cell = (uint64_t)(int64_t)(gz_clamp(along, -1e15, 1e15) + 1e15);
        if (!is_duplicate(self, contacts, i, cell)) {
            uint32_t *head = &self->buckets.items[bucket_of(self, cell)];
            self->chains.items[i] = *head;
            *head = i;
            self->kept.items[self->kept.count++] = touch->first + i;
        }
    }
    return GRAZE_OK;
}
