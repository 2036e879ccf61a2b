/* Finds the boxes that have left a shared margin. */
#include "auto/margins.h"

#include "common/lanes.h"

enum {
    WORDS_PER_BOX = sizeof(graze_box) / sizeof(float),
    /* Two boxes: a whole number of vectors at every level. */
    PATTERN_WORDS = 2 * WORDS_PER_BOX,
    BOXES_AT_ONCE = 16,
};

/* What to do with each word of two boxes. */
typedef struct pattern {
    uint32_t bound[PATTERN_WORDS], flags[PATTERN_WORDS];
    float least[PATTERN_WORDS], most[PATTERN_WORDS]; /* From the grown bound. */
} pattern;

static pattern pattern_for(const float margin[3], float share) {
    pattern made = {0};
    for (size_t word = 0; word < PATTERN_WORDS; word++) {
        if (word % 4 < 3) {
            const float near = (1 - share) * margin[word % 4], far = (1 + share) * margin[word % 4];
            const bool is_min = word % WORDS_PER_BOX < 4;
            made.bound[word] = UINT32_MAX;
            made.least[word] = is_min ? near : -far;
            made.most[word] = is_min ? far : -near;
        } else if (word % WORDS_PER_BOX == WORDS_PER_BOX - 1) {
            made.flags[word] = GRAZE_BOX_STATIC | SET_BITS;
        }
    }
    return made;
}

/* A bit for each word of two boxes, set if it is out of bounds in any of `count` boxes. */
GZ_INLINE unsigned escaped_words(const graze_box *boxes, const graze_box *grown, size_t count,
                                 const pattern *by) {
    unsigned words = 0;
    GZ_UNROLLED for (size_t word = 0; word < PATTERN_WORDS; word += GZ_LANES) {
        const ints bound = load_ints(by->bound + word);
        const gz_lanes least = gz_load(by->least + word), most = gz_load(by->most + word);
        gz_mask above = EVERYWHERE, below = EVERYWHERE;
        ints differences = {0};
        GZ_UNROLLED for (size_t i = 0; i < count; i += 2) {
            const ints now = load_ints((const char *)(boxes + i) + word * sizeof(float));
            const ints old = load_ints((const char *)(grown + i) + word * sizeof(float));
            const gz_lanes outer = (gz_lanes)(old & bound);
            above = and_at_most(above, outer + least, (gz_lanes)now);
            below = and_at_most(below, (gz_lanes)now, outer + most);
            differences |= now ^ old;
        }
        const unsigned inside =
            gz_mask_bits(above & below) | gz_mask_bits(and_no_common_bit(EVERYWHERE, bound, bound));
        const unsigned same =
            gz_mask_bits(and_no_common_bit(EVERYWHERE, differences, load_ints(by->flags + word)));
        words |= ((inside & same) ^ ((1U << GZ_LANES) - 1)) << word;
    }
    return words;
}

size_t AT_THIS_LEVEL(find_movers)(const graze_box *boxes, const graze_box *grown, size_t count,
                                  const float margin[3], float share, uint64_t *movers) {
    const pattern by = pattern_for(margin, share);
    size_t total = 0;
    memset(movers, 0, parts_of(count, 64) * sizeof *movers);
    for (size_t first = 0; first < count; first += BOXES_AT_ONCE) {
        const size_t end = smaller(first + BOXES_AT_ONCE, count);
        if (end - first == BOXES_AT_ONCE &&
            !escaped_words(boxes + first, grown + first, BOXES_AT_ONCE, &by)) {
            continue;
        }
        uint64_t bits = 0;
        for (size_t i = first; i < end; i += 2) {
            const size_t repeated = i + 1 == count; /* An odd last box goes with the one before. */
            const unsigned words =
                escaped_words(boxes + i - repeated, grown + i - repeated, 2, &by);
            const unsigned two = ((uint8_t)words != 0) + 2U * (words >> WORDS_PER_BOX != 0);
            bits |= (uint64_t)(two >> repeated) << i % 64;
        }
        movers[first / 64] |= bits;
        total += (size_t)__builtin_popcountll(bits);
    }
    return total;
}
