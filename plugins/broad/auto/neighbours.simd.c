/* The loops of the neighbour lists. */
#include "auto/neighbours.h"

#include "common/float4.h"
#include "common/lanes.h"

enum {
    PAIRS_AHEAD = 24,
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

GZ_INLINE void retest(const graze_box *boxes, const graze_pair *places, size_t count, bool prefetch,
                      graze_pair_sink *sink) {
    for (size_t first = 0; first < count; first += GRAZE_PAIR_SINK_ROOM) {
        graze_pair *to = graze_pair_sink_reserve(sink, GRAZE_PAIR_SINK_ROOM);
        for (size_t i = first; i < smaller(first + GRAZE_PAIR_SINK_ROOM, count); i++) {
            if (prefetch && i + PAIRS_AHEAD < count) {
                __builtin_prefetch(&boxes[places[i + PAIRS_AHEAD].a]);
                __builtin_prefetch(&boxes[places[i + PAIRS_AHEAD].b]);
            }
            const graze_box *a = &boxes[places[i].a], *b = &boxes[places[i].b];
            const bool overlap =
                all_xyz((load4(a->min) <= load4(b->max)) & (load4(b->min) <= load4(a->max)));
            *to = (graze_pair){a->id, b->id};
            to += overlap;
        }
        sink->next = to;
    }
}

void AT_THIS_LEVEL(retest_pairs)(const intake *in, const graze_pair *places, size_t count,
                                 graze_pair_sink *sink) {
    if (in->count > CACHED_BOXES) {
        retest(in->boxes, places, count, true, sink);
    } else {
        retest(in->boxes, places, count, false, sink);
    }
}

/* A box within its margin contains its grown box less two margins, summed just as find_movers sums
 * them. If two such cores overlap, so do the boxes, whatever the rounding. */
size_t AT_THIS_LEVEL(classify_pairs)(const neighbours *self, const graze_box *boxes,
                                     graze_pair *pairs, size_t count, graze_pair_sink *doubtful) {
    const graze_box *grown = self->grown.items;
    const float4 inset = 2 * (float4){self->margin[0], self->margin[1], self->margin[2], 0};
    graze_pair *sure = pairs;
    for (size_t first = 0; first < count; first += GRAZE_PAIR_SINK_ROOM) {
        graze_pair *unsure = graze_pair_sink_reserve(doubtful, GRAZE_PAIR_SINK_ROOM);
        for (size_t i = first; i < smaller(first + GRAZE_PAIR_SINK_ROOM, count); i++) {
            const graze_pair pair = pairs[i];
            const graze_box *a = &grown[pair.a], *b = &grown[pair.b];
            const bool certain = all_xyz((xyz_of(a->min) + inset <= xyz_of(b->max) - inset) &
                                         (xyz_of(b->min) + inset <= xyz_of(a->max) - inset));
            *sure = (graze_pair){boxes[pair.a].id, boxes[pair.b].id};
            *unsure = pair;
            sure += certain;
            unsure += !certain;
        }
        doubtful->next = unsure;
    }
    return (size_t)(sure - pairs);
}
