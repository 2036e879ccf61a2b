/* Dropping the contacts that repeat others, in linear time. */
#include "ties.h"

#include <string.h>

/* Contacts are one if the squares of the distances between their points add up to less. */
static const double same_place = 1e-8;
/* Cells of this width sort the contacts along an oblique axis, which no flat mesh is normal to. */
static const double cell_width = 1e-4;
static const gz_vec3 sorting_axis = {0.4719, 0.6913, 0.5471};

static bool clear_sieve(contact_sieve *sieve, uint32_t count) {
    size_t size = 4;
    while (size < 2 * (size_t)count) {
        size *= 2;
    }
    sieve->kept.count = 0;
    if (!gz_array_resize(&sieve->table, size) || !gz_array_reserve(&sieve->kept, count) ||
        !gz_array_resize(&sieve->links, count)) {
        return false;
    }
    memset(sieve->table.items, 0xff, size * sizeof(uint32_t));
    return true;
}

static size_t bucket_of(const contact_sieve *sieve, uint64_t key) {
    return (size_t)(key * 0x9e3779b97f4a7c15u >> 32) & (sieve->table.count - 1);
}

bool sieve_by_id(contact_sieve *sieve, const gz_contact *contacts, const gz_touch *touch) {
    if (touch->count == 1) {
        sieve->kept.count = 0;
        return gz_array_push(&sieve->kept, touch->first);
    }
    if (!clear_sieve(sieve, touch->count)) {
        return false;
    }
    uint32_t *nearest = sieve->table.items, *buckets = sieve->links.items;
    contacts += touch->first;
    for (uint32_t i = 0; i < touch->count; i++) {
        size_t at = bucket_of(sieve, contacts[i].id);
        while (nearest[at] != GZ_NONE && contacts[nearest[at]].id != contacts[i].id) {
            at = (at + 1) & (sieve->table.count - 1);
        }
        if (nearest[at] == GZ_NONE || contacts[i].distance < contacts[nearest[at]].distance) {
            nearest[at] = i;
        }
        buckets[i] = (uint32_t)at;
    }
    for (uint32_t i = 0; i < touch->count; i++) {
        if (nearest[buckets[i]] == i) {
            sieve->kept.items[sieve->kept.count++] = touch->first + i;
        }
    }
    return true;
}

static bool has_twin(const contact_sieve *sieve, const gz_contact *contacts, uint32_t index,
                     uint64_t cell) {
    const gz_contact *contact = &contacts[index];
    for (uint64_t near = 0; near < 3; near++) {
        uint32_t other = sieve->table.items[bucket_of(sieve, cell + near - 1)];
        for (; other != GZ_NONE; other = sieve->links.items[other]) {
            if (gz_length_squared(gz_sub(contact->on_a, contacts[other].on_a)) +
                    gz_length_squared(gz_sub(contact->on_b, contacts[other].on_b)) <
                same_place) {
                return true;
            }
        }
    }
    return false;
}

bool sieve_by_place(contact_sieve *sieve, const gz_contact *contacts, const gz_touch *touch) {
    if (!clear_sieve(sieve, touch->count) || !order_contacts(&sieve->order, contacts, touch)) {
        return false;
    }
    contacts += touch->first;
    for (uint32_t k = 0; k < touch->count; k++) {
        const uint32_t i = sieve->order.sorted.items[k].index;
        const double along = gz_dot(contacts[i].on_a, sorting_axis) / cell_width;
        const uint64_t cell = (uint64_t)(int64_t)(gz_clamp(along, -1e15, 1e15) + 1e15);
        if (!has_twin(sieve, contacts, i, cell)) {
            uint32_t *head = &sieve->table.items[bucket_of(sieve, cell)];
            sieve->links.items[i] = *head;
            *head = i;
            sieve->kept.items[sieve->kept.count++] = touch->first + i;
        }
    }
    return true;
}

void free_sieve(contact_sieve *sieve) {
    gz_array_free(&sieve->order.sorted);
    gz_array_free(&sieve->order.spare);
    gz_array_free(&sieve->kept);
    gz_array_free(&sieve->table);
    gz_array_free(&sieve->links);
}
