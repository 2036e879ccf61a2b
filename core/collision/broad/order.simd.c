/* Packs pairs into keys, and ends their sort with no branch to mispredict. */
#include "collision/broad/id_lanes.h"

#include "collision/broad/order.h"

enum {
    NEIGHBOURS_AT_ONCE = 4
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

/* A key's place is where it stands, plus the lesser keys after it, less the greater ones before. */
static void settle_keys(const gz_binned_keys *binned, uint32_t *restrict to) {
    const uint32_t *keys = binned->keys;
    const size_t count = binned->count;
    const int32_t loose = (int32_t)((UINT32_C(1) << binned->loose_bits) - 1);
    for (size_t i = 0; i < count; i += GZ_LANES) {
        const gz_ints own = gz_load_ints(keys + i), lowest = own & ~loose, highest = own | loose;
        gz_ints shift = {0}, after = {0}, before = {0};
        size_t distance = 0;
        do {
            GZ_UNROLLED for (int k = 0; k < NEIGHBOURS_AT_ONCE; k++) {
                after = gz_load_ints(keys + i + ++distance);
                before = gz_load_ints(keys + i - distance);
                shift += (before > own) - (own > after);
            }
        } while (gz_mask_bits((after <= highest) | (before >= lowest)) && distance < GZ_SHORT_BIN);
        int32_t shifts[GZ_LANES];
        memcpy(shifts, &shift, sizeof shifts);
        if (i + GZ_LANES <= count) {
            GZ_UNROLLED for (ptrdiff_t lane = 0; lane < GZ_LANES; lane++) {
                (to + i)[lane + shifts[lane]] = (keys + i)[lane];
            }
        } else {
            for (ptrdiff_t lane = 0; lane < (ptrdiff_t)(count - i); lane++) {
                (to + i)[lane + shifts[lane]] = (keys + i)[lane];
            }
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
