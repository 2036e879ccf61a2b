/* Sorts contacts through their keys: by insertion when few, else a byte at a time. */
#include "contact_order.h"

enum {
    FEW = 40,
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
};

static void sort_by_insertion(ranked_item *ranks, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const ranked_item held = ranks[i];
        size_t j = i;
        for (; j > 0 && ranks[j - 1].key > held.key; j--) {
            ranks[j] = ranks[j - 1];
        }
        ranks[j] = held;
    }
}

static void sort_by_digit(ranked_item *to, const ranked_item *from, size_t count, int shift) {
    uint32_t next[DIGITS] = {0}, total = 0;
    for (size_t i = 0; i < count; i++) {
        next[from[i].key >> shift & (DIGITS - 1)]++;
    }
    for (size_t digit = 0; digit < DIGITS; digit++) {
        const uint32_t size = next[digit];
        next[digit] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++) {
        to[next[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
    }
}

const ranked_item *sort_ranks(rank_list *list, size_t count) {
    ranked_item *ranks = list->items, *spare = ranks + count;
    if (count <= FEW) {
        sort_by_insertion(ranks, count);
        return ranks;
    }
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        differing |= ranks[i].key ^ ranks[0].key;
    }
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (differing >> shift & (DIGITS - 1)) {
            ranked_item *from = ranks;
            sort_by_digit(spare, from, count, shift);
            ranks = spare;
            spare = from;
        }
    }
    return ranks;
}

bool append_in_order(gz_contacts *sorted, const gz_contacts *found, uint32_t elements_b,
                     rank_list *scratch) {
    const size_t count = found->count;
    if (count > UINT32_MAX || !gz_array_reserve(scratch, 2 * count) ||
        !gz_array_reserve(sorted, sorted->count + count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const gz_contact *contact = &found->items[i];
        scratch->items[i] =
            (ranked_item){(uint64_t)contact->element_a * elements_b + contact->element_b, i};
    }
    const ranked_item *ranks = sort_ranks(scratch, count);
    for (size_t i = 0; i < count; i++) {
        sorted->items[sorted->count++] = found->items[ranks[i].index];
    }
    return true;
}
