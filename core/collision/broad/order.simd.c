/* Packs pairs into keys, and ends their sort with no branch to mispredict. */
#include "collision/broad/id_lanes.h"

#include "collision/broad/order.h"

enum {
    NEIGHBOURS_AT_ONCE = 4,
    KEYS_AT_ONCE = 512,
};

void GZ_KERNEL(gz_pack_pairs)(gz_pair_span span, unsigned id_bits, uint32_t *keys) {
    size_t i = 0;
    for (; i + GZ_LANES <= span.count; i += GZ_LANES) {
        const gz_id_lanes ids = gz_load_pairs(span.pairs + i);
        const gz_ints swapped = (ids.a ^ ids.b) & (ids.a > ids.b);
        const gz_ints key = (gz_ints)((gz_words)(ids.a ^ swapped) << id_bits) | (ids.b ^ swapped);
        memcpy(keys + i, &key, sizeof key);
    }
    for (; i < span.count; i++) {
        const graze_pair pair = span.pairs[i];
        keys[i] = pair.a < pair.b ? pair.a << id_bits | pair.b : pair.b << id_bits | pair.a;
    }
}

/* Turns the bins' lengths into their starts, and returns the lengths joined by OR. */
GZ_INLINE uint32_t sum_bins(uint32_t *bins, size_t count) {
    typedef uint32_t four __attribute__((vector_size(16), aligned(4), may_alias));
    const four zero = {0};
    four joined = zero, before = zero;
    size_t bin = 0;
#pragma GCC unroll 2
    for (; bin + 4 <= count; bin += 4) {
        const four lengths = *(four *)(bins + bin);
        four sums = lengths + __builtin_shufflevector(zero, lengths, 3, 4, 5, 6);
        sums += __builtin_shufflevector(zero, sums, 2, 3, 4, 5);
        *(four *)(bins + bin) = sums - lengths + before;
        before += __builtin_shufflevector(sums, sums, 3, 3, 3, 3);
        joined |= lengths;
    }
    for (; bin < count; bin++) {
        joined |= bins[bin];
        before += bins[bin];
        bins[bin] = before[0] - bins[bin];
    }
    return joined[0] | joined[1] | joined[2] | joined[3];
}

uint32_t GZ_KERNEL(gz_distribute_keys)(uint32_t *restrict to, const uint32_t *restrict from,
                                       size_t count, unsigned shift, unsigned bits,
                                       uint32_t *restrict ends) {
    const uint32_t mask = (UINT32_C(1) << bits) - 1;
    memset(ends, 0, (mask + 1) * sizeof *ends);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        ends[from[i] >> shift & mask]++;
    }
    const uint32_t lengths = sum_bins(ends, mask + 1);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        const uint32_t key = from[i];
        to[ends[key >> shift & mask]++] = key;
    }
    return lengths;
}

void GZ_KERNEL(gz_sort_by_ids)(const uint32_t *restrict keys, uint32_t *restrict spare,
                               size_t count, unsigned id_bits, uint32_t *restrict bins,
                               graze_pair *restrict to) {
    const uint32_t mask = (UINT32_C(1) << id_bits) - 1;
    GZ_KERNEL(gz_distribute_keys)(spare, keys, count, 0, id_bits, bins);
    memset(bins, 0, (mask + 1) * sizeof *bins);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        bins[keys[i] >> id_bits]++;
    }
    sum_bins(bins, mask + 1);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        const uint32_t a = spare[i] >> id_bits;
        to[bins[a]++] = (graze_pair){a, spare[i] & mask};
    }
}

/* A key's place is where it stands, plus the lesser keys after it, less the greater ones before.
 * This is that shift for two vectors of keys. */
GZ_INLINE void find_shifts(const uint32_t *keys, int32_t loose, int32_t *shifts) {
    const gz_ints own[2] = {gz_load_ints(keys), gz_load_ints(keys + GZ_LANES)};
    gz_ints shift[2] = {{0}, {0}}, in_bin;
    size_t distance = 0;
    do {
        in_bin = (gz_ints){0};
        GZ_UNROLLED for (size_t half = 0; half < 2; half++) {
            gz_ints after = {0}, before = {0};
            GZ_UNROLLED for (size_t k = 1; k <= NEIGHBOURS_AT_ONCE; k++) {
                after = gz_load_ints(keys + half * GZ_LANES + distance + k);
                before = gz_load_ints(keys + half * GZ_LANES - distance - k);
                shift[half] += (before > own[half]) - (own[half] > after);
            }
            in_bin |=
                (((after ^ own[half]) & ~loose) == 0) | (((before ^ own[half]) & ~loose) == 0);
        }
        distance += NEIGHBOURS_AT_ONCE;
    } while (gz_mask_bits(in_bin) && distance < GZ_SHORT_BIN);
    memcpy(shifts, shift, sizeof shift);
}

static void settle_keys(const gz_binned_keys *binned, uint32_t *restrict to) {
    const int32_t loose = (int32_t)((UINT32_C(1) << binned->loose_bits) - 1);
    for (size_t first = 0, count = binned->count; first < count; first += KEYS_AT_ONCE) {
        const uint32_t *keys = binned->keys + first;
        const size_t some = count - first < KEYS_AT_ONCE ? count - first : KEYS_AT_ONCE;
        int32_t shifts[KEYS_AT_ONCE];
        for (size_t i = 0; i < some; i += 2 * GZ_LANES) {
            find_shifts(keys + i, loose, shifts + i);
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < some; i++) {
            (to + first + i)[shifts[i]] = keys[i];
        }
    }
}

void GZ_KERNEL(gz_finish_pairs)(const gz_binned_keys *binned, uint32_t *spare, graze_pair *to) {
    const size_t count = binned->count;
    for (size_t i = 0; i < GZ_KEY_PADDING; i++) {
        *(binned->keys - 1 - i) = UINT32_C(1) << GZ_KEY_BITS; /* Signed, it is below every key. */
        binned->keys[count + i] = INT32_MAX;
    }
    settle_keys(binned, spare);
    const unsigned id_bits = binned->id_bits;
    const uint32_t first_id = binned->first_id, mask = (UINT32_C(1) << id_bits) - 1;
    size_t i = 0;
    for (; i + GZ_LANES <= count; i += GZ_LANES) {
        const gz_ints keys = gz_load_ints(spare + i);
        gz_store_pairs(to + i,
                       (gz_id_lanes){(keys >> id_bits) + (int32_t)first_id, keys & (int32_t)mask});
    }
    for (; i < count; i++) {
        to[i] = (graze_pair){(spare[i] >> id_bits) + first_id, spare[i] & mask};
    }
}
