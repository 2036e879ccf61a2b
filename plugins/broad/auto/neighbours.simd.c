/* The loops of the neighbour lists. */
#define AT_MOST_EIGHT_LANES
#include "auto/neighbours.h"

#include "auto/four_pairs.h"

enum {
    GROUPS_AHEAD = 4,
    WORDS_PER_BOX = sizeof(graze_box) / sizeof(float),
    /* Two boxes: a whole number of vectors at every level. */
    PATTERN_WORDS = 2 * WORDS_PER_BOX,
};

/* What to do with each word of two boxes. Upper bounds are negated, so all are tested alike. */
typedef struct pattern {
    uint32_t bound[PATTERN_WORDS], sign[PATTERN_WORDS], flags[PATTERN_WORDS];
    float nearest[PATTERN_WORDS], furthest[PATTERN_WORDS]; /* From the grown bound, inwards. */
} pattern;

static pattern pattern_for(const float margin[3], float share) {
    pattern made = {0};
    for (size_t word = 0; word < PATTERN_WORDS; word++) {
        if (word % 4 < 3) {
            made.bound[word] = UINT32_MAX;
            made.sign[word] = word % WORDS_PER_BOX < 4 ? 0 : UINT32_C(1) << 31;
            made.nearest[word] = (1 - share) * margin[word % 4];
            made.furthest[word] = (1 + share) * margin[word % 4];
        } else if (word % WORDS_PER_BOX == WORDS_PER_BOX - 1) {
            made.flags[word] = GRAZE_BOX_STATIC | SET_BITS;
        }
    }
    return made;
}

/* A bit for each word of a vector that is out of bounds. */
GZ_INLINE unsigned escaped_words(const void *box, const void *grown, const pattern *by,
                                 size_t word) {
    const ints now = load_ints((const float *)box + word),
               old = load_ints((const float *)grown + word);
    const ints bound = load_ints(by->bound + word), sign = load_ints(by->sign + word);
    const gz_lanes value = (gz_lanes)((now & bound) ^ sign),
                   outer = (gz_lanes)((old & bound) ^ sign);
    gz_mask fits = and_no_common_bit(EVERYWHERE, now ^ old, load_ints(by->flags + word));
    fits = and_at_most(fits, outer + gz_load(by->nearest + word), value);
    fits = and_at_most(fits, value, outer + gz_load(by->furthest + word));
    return gz_mask_bits(fits) ^ ((1U << GZ_LANES) - 1);
}

size_t AT_THIS_LEVEL(find_movers)(const graze_box *boxes, const graze_box *grown, size_t count,
                                  const float margin[3], float share, uint64_t *movers) {
    const pattern by = pattern_for(margin, share);
    size_t total = 0;
    memset(movers, 0, parts_of(count, 64) * sizeof *movers);
    for (size_t done = 0; done < count; done += 2) {
        const size_t first = smaller(done, count - 2);
        unsigned words = 0;
#pragma GCC unroll 4
        for (size_t word = 0; word < PATTERN_WORDS; word += GZ_LANES) {
            words |= escaped_words(boxes + first, grown + first, &by, word) << word;
        }
        for (size_t i = first; words; words >>= WORDS_PER_BOX, i++) {
            const bool moved = i >= done && (words & ((1 << WORDS_PER_BOX) - 1));
            movers[i / 64] |= (uint64_t)moved << i % 64;
            total += moved;
        }
    }
    return total;
}

GZ_INLINE unsigned retest_four(const graze_box *boxes, const graze_pair *tickets) {
    int4 apart[4];
    GZ_UNROLLED for (size_t i = 0; i < 4; i++) {
        apart[i] = apart_on_axes(box_at(boxes, tickets[i].a), box_at(boxes, tickets[i].b));
    }
    return overlapping_of_four(apart);
}

GZ_INLINE void retest(const graze_box *boxes, doubtful_group *groups, size_t count, bool prefetch,
                      uint64_t *live) {
    for (doubtful_group *group = groups; group < groups + count; group++) {
        if (prefetch && group + GROUPS_AHEAD < groups + count) {
            GZ_UNROLLED for (size_t i = 0; i < GROUP_PAIRS; i++) {
                __builtin_prefetch(box_at(boxes, group[GROUPS_AHEAD].tickets[i].b));
            }
        }
        const unsigned now =
            retest_four(boxes, group->tickets) | retest_four(boxes, group->tickets + 4) << 4;
        if (now != group->overlapping) {
            for (unsigned flips = now ^ group->overlapping; flips; flips &= flips - 1) {
                const unsigned index = group->index[__builtin_ctz(flips)];
                live[index / 64] ^= UINT64_C(1) << index % 64;
            }
            group->overlapping = now;
        }
    }
}

size_t AT_THIS_LEVEL(retest_chunk)(const intake *in, doubtful_group *groups, size_t count,
                                   uint64_t *live) {
    if (in->count > BOXES_IN_REACH) {
        retest(in->boxes, groups, count, true, live);
    } else {
        retest(in->boxes, groups, count, false, live);
    }
    size_t total = 0;
    for (size_t word = 0; word < CHUNK_PAIRS / 64; word++) {
        total += (size_t)__builtin_popcountll(live[word]);
    }
    return total;
}

/* Writes those of 64 candidates that `bits` names, and up to four pairs of junk after them. */
GZ_INLINE graze_pair *copy_live_64(const graze_pair *from, uint64_t bits, graze_pair *to) {
    GZ_UNROLLED for (size_t i = 0; i < 64; i += 4, bits >>= 4) {
        to = store_chosen_pairs(to, *(const four_pairs *)(from + i) & INT32_MAX, bits & 15);
    }
    return to;
}

void AT_THIS_LEVEL(copy_live)(const graze_pair *candidates, const uint64_t *live, size_t count,
                              graze_pair *to) {
    /* Junk must not pass the end, where another thread's pairs begin. */
    const graze_pair *end = to + count;
    for (; end - to >= 64 + 4; candidates += 64) {
        to = copy_live_64(candidates, *live++, to);
    }
    for (; to < end; candidates += 64) {
        for (uint64_t bits = *live++; bits; bits &= bits - 1) {
            *to++ = without_doubt(candidates[__builtin_ctzll(bits)]);
        }
    }
}
