/* Mends the last pass's order by insertion while that is cheap, and else sorts by radix. */
#include "sweep/order.h"

enum {
    SHIFTS_PER_BOX = 2, /* Past this, the radix sort is faster. */
    MOST_DOUBLINGS = 5,
    DIGIT_BITS = 8,
    DIGITS = 4,
};

/* False if it gave up. */
static bool mend(sweep_entry *entries, const intake *in, int axis) {
    size_t shifts = 0;
    for (size_t i = 0; i < in->count; i++) {
        sweep_entry entry = entries[i];
        entry.key = key_of(ticketed_box(in->boxes, entry.ticket)->min[axis]);
        size_t j = i;
        for (; j && entries[j - 1].key > entry.key; j--) {
            entries[j] = entries[j - 1];
        }
        entries[j] = entry;
        shifts += i - j;
        if (shifts > SHIFTS_PER_BOX * (i + in->count / 8)) {
            return false;
        }
    }
    return true;
}

static size_t digit_of(sweep_entry entry, size_t digit) {
    return ((uint32_t)entry.key ^ UINT32_C(1) << 31) >> DIGIT_BITS * digit &
           ((1 << DIGIT_BITS) - 1);
}

static void radix_sort(sweep_entry *entries, sweep_entry *spare, const intake *in, int axis) {
    uint32_t starts[DIGITS][1 << DIGIT_BITS] = {0};
    const size_t count = in->count;
    for (size_t i = 0; i < count; i++) {
        entries[i] = (sweep_entry){key_of(in->boxes[i].min[axis]), ticket_for(i)};
#pragma GCC unroll 4
        for (size_t digit = 0; digit < DIGITS; digit++) {
            starts[digit][digit_of(entries[i], digit)]++;
        }
    }
    for (size_t digit = 0; digit < DIGITS; digit++) {
        const sweep_entry *from = digit % 2 ? spare : entries;
        sweep_entry *to = digit % 2 ? entries : spare;
        uint32_t start = 0;
        for (size_t value = 0; value < 1 << DIGIT_BITS; value++) {
            start += starts[digit][value];
            starts[digit][value] = start - starts[digit][value];
        }
        for (size_t i = 0; i < count; i++) {
            to[starts[digit][digit_of(from[i], digit)]++] = from[i];
        }
    }
}

const sweep_entry *sort_along(sweep_sequence *self, const intake *in, int axis) {
    const bool reuse = self->reusable && in->pass->same_ids && axis == self->axis;
    self->reusable = false;
    self->axis = axis;
    sweep_entry *entries = store_reserve(&self->entries, in->host, in->count, 0, sizeof *entries);
    sweep_entry *spare = graze_scratch(in->host, in->count, sizeof *spare);
    if (!entries || !spare) {
        return NULL;
    }
    if (self->backoff_left) {
        self->backoff_left--;
    } else if (reuse && mend(entries, in, axis)) {
        self->failures = 0;
        return entries;
    } else if (reuse) {
        self->failures += self->failures < MOST_DOUBLINGS;
        self->backoff_left = (1U << self->failures) - 1;
    }
    radix_sort(entries, spare, in, axis);
    return entries;
}
