/* The loops of the broad-phase driver that touch every box or every pair. */
#pragma once

#include "base/cpu.h"

/* The flags that are the caller's to set. */
#define GZ_CALLER_FLAGS (GRAZE_BOX_STATIC | UINT32_MAX << GRAZE_BOX_SET_SHIFT)

typedef struct gz_box_tally {
    size_t changed;
    uint32_t any_flags; /* Of at least the changed boxes. */
    bool displaced;     /* Some place holds another id than before. */
    bool unsound;       /* Some box is inverted or not finite. */
} gz_box_tally;

/* Brings `known` up to `boxes` wherever the two have the same id, and leaves the other places
 * alone. `changed` has a bit for each place that differed the last time, and gets those that now
 * do. If there are `suspects`, only they may differ. */
GZ_DECLARE_KERNEL(gz_box_tally, gz_update_boxes,
                  (graze_box * known, const graze_box *boxes, size_t count, uint64_t *changed,
                   const uint64_t *suspects));

/* Tallies boxes, at least one, without a history. They are `displaced` unless their ids count up
 * from `first_id`. */
GZ_DECLARE_KERNEL(gz_box_tally, gz_vet_boxes,
                  (const graze_box *boxes, size_t count, uint32_t first_id));

typedef struct gz_pair_tally {
    bool doubtful;     /* Some pair has an id twice, or one outside the range. */
    bool out_of_order; /* They do not rise, or some pair has its higher id first. */
} gz_pair_tally;

GZ_DECLARE_KERNEL(gz_pair_tally, gz_inspect_pairs,
                  (const graze_pair *pairs, size_t count, uint32_t first_id, uint32_t id_count));

enum {
    GZ_MOST_WOKEN = 6 /* To scan for more takes as long as to look every pair up. */
};

/* Unless `stale` is null, the stale pairs are those that have a bit there, a woken id, or an id
 * above `highest_id`. */
typedef struct gz_stale_hints {
    const uint64_t *stale;
    int32_t highest_id;
    size_t woken_count;
    uint32_t woken[GZ_MOST_WOKEN + 1];
} gz_stale_hints;

/* Keeps the pairs of which both ids have 1 in `stays`, not 0, and returns how many. */
GZ_DECLARE_KERNEL(size_t, gz_keep_pairs,
                  (graze_pair * pairs, size_t count, const uint8_t *stays,
                   const gz_stale_hints *hints));

/* Writes the numbers of the bits that are set, and up to one more of junk. Returns how many are.
 * It takes four at a time whether or not there are so many, as a branch on each would mispredict.
 */
static inline size_t gz_list_bits(const uint64_t *words, size_t word_count, uint32_t *to) {
    size_t count = 0;
    for (size_t word = 0; word < word_count; word++) {
        uint64_t bits = words[word];
        do {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++, bits &= bits - 1) {
                to[count] = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(bits | 1ULL << 63);
                count += bits != 0;
            }
        } while (bits);
    }
    return count;
}

static inline bool gz_box_is_sound(const graze_box *box) {
    bool sound = true;
    for (int k = 0; k < 3; k++) {
        sound &= (box->min[k] >= -__FLT_MAX__) & (box->min[k] <= box->max[k]) &
                 (box->max[k] <= __FLT_MAX__);
    }
    return sound;
}

/* Bit for bit, but for the flags that the host sets. */
static inline bool gz_same_box(const graze_box *a, const graze_box *b) {
    const size_t before_flags = offsetof(graze_box, flags);
    return memcmp((const char *)a, (const char *)b, before_flags) == 0 &&
           !((a->flags ^ b->flags) & GZ_CALLER_FLAGS);
}
