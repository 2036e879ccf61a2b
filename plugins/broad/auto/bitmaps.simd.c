/* Entering boxes in the bitmap index, and asking it for their partners. */
#include "auto/bitmaps.h"

#include "common/float4.h"
#include "common/lanes.h"
#include "common/survey.h"

#include <math.h>

enum {
    SAMPLES_A_BIN = 4,
    SAMPLES = SAMPLES_A_BIN * BITMAP_BINS,
    ENTERED_AT_ONCE = 64,
    MOST_WORDS = MOST_IN_BITMAPS / 32,
    WORDS_KEPT = GRAZE_PAIR_SINK_ROOM - MOST_WORDS,
};

/* It never falls as `value` rises, whatever the edges are, and that alone makes the pairs exact. */
GZ_INLINE unsigned count_at_most(const float *edges, size_t count, float value) {
    unsigned total = 0;
    GZ_UNROLLED for (size_t i = 0; i < count; i += GZ_LANES) {
        total +=
            count_lanes(gz_mask_bits(and_at_most(EVERYWHERE, gz_load(edges + i), gz_splat(value))));
    }
    return total;
}

GZ_INLINE uint64_t bin_of(const float *edges, float value) {
#if LANE_LEVEL == 1
    __m256i reached[4];
    GZ_UNROLLED for (size_t i = 0; i < 4; i++) {
        reached[i] = (__m256i)(gz_load(edges + i * GZ_LANES) <= value);
    }
    return count_lanes((unsigned)_mm256_movemask_epi8(_mm256_packs_epi16(
        _mm256_packs_epi32(reached[0], reached[1]), _mm256_packs_epi32(reached[2], reached[3]))));
#else
    return count_at_most(edges, BITMAP_BINS, value);
#endif
}

GZ_INLINE bitmap_entry entry_for(const bitmap_index *self, const graze_box *box) {
    uint64_t bins = 0;
    GZ_UNROLLED for (size_t k = 0; k < 3; k++) {
        bins |= (bin_of(self->edges[k], box->min[k]) | bin_of(self->edges[k], box->max[k]) << 8)
                << 16 * k;
    }
    return (bitmap_entry){bins ^ (BITMAP_BINS - 1) * UINT64_C(0x010001000100), box->id};
}

GZ_INLINE size_t row_of(uint64_t first_rows, size_t bound) {
    return (uint8_t)(first_rows >> 8 * bound);
}

GZ_INLINE uint32_t *row_at(const bitmap_index *self, size_t bound, size_t row) {
    return self->rows + (bound * BITMAP_BINS + row) * self->words;
}

/* Quantiles of a sample. The last edge stays infinite, as 32 bins need only 31. */
static void choose_edges(const intake *in, size_t axis, float *edges) {
    float sample[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        sample[i] = in->boxes[sample_place(i, in->count)].min[axis];
        edges[i / SAMPLES_A_BIN] = INFINITY;
    }
    for (size_t i = 0; i < SAMPLES; i++) {
        float *edge = &edges[(count_at_most(sample, SAMPLES, sample[i]) - 1) / SAMPLES_A_BIN];
        *edge = sample[i] < *edge ? sample[i] : *edge;
    }
    edges[0] = INFINITY;
}

void AT_THIS_LEVEL(bitmaps_fill)(bitmap_index *self, const intake *in) {
    for (size_t k = 0; k < 3; k++) {
        choose_edges(in, k, self->edges[k]);
    }
    for (size_t place = 0; place < in->count; place++) {
        self->entries[place] = entry_for(self, &in->boxes[place]);
    }
    for (size_t place = 0; place < in->count; place++) {
        const bitmap_entry entry = self->entries[place];
        GZ_UNROLLED for (size_t bound = 0; bound < BITMAP_BOUNDS; bound++) {
            row_at(self, bound, row_of(entry.first_rows, bound))[place / 32] |= UINT32_C(1)
                                                                                << place % 32;
        }
    }
    for (size_t bound = 0; bound < BITMAP_BOUNDS; bound++) {
        for (uint32_t *at = row_at(self, bound, 1), *end = row_at(self, bound, BITMAP_BINS);
             at < end; at += GZ_LANES) {
            store_ints(at, load_ints(at) | load_ints(at - self->words));
        }
    }
}

/* A box with a bound that has crossed into another bin. */
typedef struct crossing {
    uint64_t from, to; /* A byte for each bound. */
    size_t place;
} crossing;

/* Takes one bound from every box in each round. */
static void move_bits(const bitmap_index *self, crossing *list, size_t count) {
    while (count) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            crossing next = list[i];
            const unsigned bound = (unsigned)__builtin_ctzll(next.from ^ next.to) / 8;
            const size_t from = row_of(next.from, bound), to = row_of(next.to, bound);
            next.from ^= (uint64_t)(from ^ to) << 8 * bound;
            list[left] = next;
            left += next.from != next.to;
            for (size_t row = smaller(from, to), end = from + to - row; row < end; row++) {
                row_at(self, bound, row)[next.place / 32] ^= UINT32_C(1) << next.place % 32;
            }
        }
        count = left;
    }
}

void AT_THIS_LEVEL(bitmaps_enter)(const bitmap_index *self, const intake *in,
                                  const uint32_t *places, size_t count) {
    for (size_t first = 0; first < count; first += ENTERED_AT_ONCE) {
        crossing list[ENTERED_AT_ONCE];
        const size_t some = smaller(count - first, ENTERED_AT_ONCE);
        for (size_t i = 0; i < some; i++) {
            const size_t place = places[first + i];
            const bitmap_entry now = entry_for(self, &in->boxes[place]);
            list[i] = (crossing){self->entries[place].first_rows, now.first_rows, place};
            self->entries[place] = now;
        }
        /* Apart, so that no box's loads wait to learn where the last one's store goes. */
        size_t crossed = 0;
        for (size_t i = 0; i < some; i++) {
            const crossing next = list[crossed] = list[i];
            crossed += next.from != next.to;
        }
        move_bits(self, list, crossed);
    }
}

/* Words that are not zero. Each one's `source` is its number, above the place of the query. */
typedef struct word_list {
    uint32_t bits[GRAZE_PAIR_SINK_ROOM + GZ_LANES], source[GRAZE_PAIR_SINK_ROOM + GZ_LANES];
} word_list;

/* Takes one bit from every word in each round. Returns the number of misses. */
static size_t test_words(const intake *in, word_list *list, size_t count) {
    const graze_broad_pass pass = *in->pass;
    const graze_box *boxes = in->boxes;
    size_t misses = 0;
    while (count) {
        graze_pair *start = graze_pair_sink_reserve(pass.sinks[0], count), *to = start;
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t bits = list->bits[i], source = list->source[i];
            const graze_box *a = &boxes[source & UINT16_MAX];
            const graze_box *b = &boxes[32 * (source >> 16) + (uint32_t)__builtin_ctz(bits)];
            *to = (graze_pair){a->id, b->id};
            const bool meet =
                all_xyz((load4(a->min) <= load4(b->max)) & (load4(b->min) <= load4(a->max)));
            const bool wanted = !pass.any_flags || graze_pair_wanted(&pass, a, b);
            to += meet & wanted;
            list->source[left] = source;
            list->bits[left] = bits & (bits - 1);
            left += (bits & (bits - 1)) != 0;
        }
        pass.sinks[0]->next = to;
        misses += count - (size_t)(to - start);
        count = left;
    }
    return misses;
}

size_t AT_THIS_LEVEL(bitmaps_query)(const bitmap_index *self, const intake *in,
                                    const uint32_t *places, size_t count) {
    /* The boxes that have not asked yet, so that two changed ones pair once. */
    uint32_t open[MOST_WORDS + 1] = {0};
    memset(open, 0xff, in->count / 32 * sizeof *open);
    open[in->count / 32] = (UINT32_C(1) << in->count % 32) - 1;
    const size_t words = self->words;
    word_list list;
    size_t listed = 0, misses = 0;
    for (const uint32_t *place = places; place < places + count; place++) {
        const uint32_t *rows[BITMAP_BOUNDS];
        GZ_UNROLLED for (size_t bound = 0; bound < BITMAP_BOUNDS; bound++) {
            const size_t opposite = row_of(self->entries[*place].first_rows, bound ^ 1);
            rows[bound] = row_at(self, bound, BITMAP_BINS - 1 - opposite);
        }
        const ints own_word = splat_ints(*place / 32);
        const ints own_bit = splat_ints(UINT32_C(1) << *place % 32);
        /* All the loads come before the stores that wait on them. */
        ints found[MOST_WORDS / GZ_LANES];
        for (uint32_t word = 0; word < words; word += GZ_LANES) {
            ints bits =
                load_ints(open + word) & ~(own_bit & (lane_numbers() + (int32_t)word == own_word));
            store_ints(open + word, bits);
            GZ_UNROLLED for (size_t bound = 0; bound < BITMAP_BOUNDS; bound++) {
                bits &= load_ints(rows[bound] + word);
            }
            found[word / GZ_LANES] = bits;
        }
        for (uint32_t word = 0; word < words; word += GZ_LANES) {
            const ints bits = found[word / GZ_LANES], numbers = lane_numbers() + (int32_t)word;
            const unsigned some =
                gz_mask_bits(and_no_common_bit(EVERYWHERE, bits, bits)) ^ ((1U << GZ_LANES) - 1);
            compress_store(list.bits + listed, bits, some);
            compress_store(list.source + listed, numbers << 16 | (int32_t)*place, some);
            listed += count_lanes(some);
        }
        if (listed > WORDS_KEPT) {
            misses += test_words(in, &list, listed);
            listed = 0;
        }
    }
    return misses + test_words(in, &list, listed);
}
