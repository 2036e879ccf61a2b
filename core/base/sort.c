/* A least-significant-digit radix sort that skips the bytes in which all keys agree; a merge sort
 * where that would take more passes. */
#include "base/sort.h"

enum {
    SHORT_RUN = 16,       /* Insertion is fastest up to here. */
    ITEMS_PER_DIGIT = 12, /* With fewer for each byte that differs, the histograms cost too much. */
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
};

static void insertion_sort(gz_keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const gz_keyed held = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > held.key; at--) {
            items[at] = items[at - 1];
        }
        items[at] = held;
    }
}

static void merge_sort(gz_keyed *items, gz_keyed *spare, size_t count) {
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return;
    }
    const size_t half = count / 2;
    merge_sort(items, spare, half);
    merge_sort(items + half, spare, count - half);
    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half; left < half;) {
        const size_t from_right = right < count && items[right].key < spare[left].key;
        items[left + right - half] = from_right ? items[right] : spare[left];
        right += from_right;
        left += 1 - from_right;
    }
}

static void sort_by_digit(gz_keyed *to, const gz_keyed *from, size_t count, int shift) {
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

void gz_sort_by_key(gz_keyed *items, gz_keyed *spare, size_t count) {
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        differing |= items[i].key ^ items[0].key;
    }
    int shifts[sizeof differing];
    size_t passes = 0;
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (differing >> shift & (DIGITS - 1)) {
            shifts[passes++] = shift;
        }
    }
    if (count < passes * ITEMS_PER_DIGIT) {
        merge_sort(items, spare, count);
        return;
    }
    gz_keyed *const buffers[2] = {items, spare};
    for (size_t pass = 0; pass < passes; pass++) {
        sort_by_digit(buffers[(pass + 1) % 2], buffers[pass % 2], count, shifts[pass]);
    }
    if (passes % 2) {
        memcpy(items, spare, count * sizeof *items);
    }
}
