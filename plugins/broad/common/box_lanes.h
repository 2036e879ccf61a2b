/* A box in each lane: loading, testing, and writing out the pairs. For *.simd.c files. */
#pragma once

#include "common/lanes.h"
#include "common/rows.h"

typedef struct box_lanes {
    floats min[3], max[3];
    ints id, flags;
} box_lanes;

#ifdef X86
/* One half of every fourth box. */
INLINE floats load_quarters(const graze_box *const box[], size_t offset) {
#define HALF(i) _mm_loadu_ps((const float *)((const char *)box[i] + offset))
#if GRAZE_SIMD_LEVEL == 2
    const __m512 two = _mm512_insertf32x4(_mm512_castps128_ps512(HALF(0)), HALF(4), 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(two, HALF(8), 2), HALF(12), 3);
#elif GRAZE_SIMD_LEVEL == 1
    return _mm256_set_m128(HALF(4), HALF(0));
#else
    return HALF(0);
#endif
#undef HALF
}

INLINE void load_halves(const graze_box *const box[], size_t offset, floats xyz[3], ints *word) {
    const floats a = load_quarters(box, offset), b = load_quarters(box + 1, offset);
    const floats c = load_quarters(box + 2, offset), d = load_quarters(box + 3, offset);
    const floats ab_low = X86(unpacklo_ps)(a, b), ab_high = X86(unpackhi_ps)(a, b);
    const floats cd_low = X86(unpacklo_ps)(c, d), cd_high = X86(unpackhi_ps)(c, d);
    xyz[0] = X86(shuffle_ps)(ab_low, cd_low, 0x44);
    xyz[1] = X86(shuffle_ps)(ab_low, cd_low, 0xee);
    xyz[2] = X86(shuffle_ps)(ab_high, cd_high, 0x44);
    *word = (ints)X86(shuffle_ps)(ab_high, cd_high, 0xee);
}
#else
INLINE void load_halves(const graze_box *const box[], size_t offset, floats xyz[3], ints *word) {
    for (int lane = 0; lane < LANES; lane++) {
        const floats half = load_floats((const float *)((const char *)box[lane] + offset));
        for (int k = 0; k < 3; k++) {
            xyz[k][lane] = half[k];
        }
        (*word)[lane] = ((ints)half)[3];
    }
}
#endif

INLINE box_lanes load_boxes(const graze_box *const box[LANES]) {
    box_lanes lanes;
    load_halves(box, offsetof(graze_box, min), lanes.min, &lanes.id);
    load_halves(box, offsetof(graze_box, max), lanes.max, &lanes.flags);
    return lanes;
}

/* Lanes past `count` repeat the last box. */
INLINE box_lanes load_box_run(const graze_box *boxes, size_t count) {
    const graze_box *box[LANES];
    if (count >= LANES) {
#pragma GCC unroll 16
        for (size_t lane = 0; lane < LANES; lane++) {
            box[lane] = &boxes[lane];
        }
        return load_boxes(box);
    }
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++) {
        box[lane] = &boxes[smaller(lane, count - 1)];
    }
    return load_boxes(box);
}

/* Each lane's flags gain the marks of its ticket. */
INLINE box_lanes load_ticketed(const graze_box *boxes, const uint32_t *tickets) {
    const graze_box *box[LANES];
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++) {
        box[lane] = ticketed_box(boxes, tickets[lane]);
    }
    box_lanes lanes = load_boxes(box);
    lanes.flags |= (load_ints(tickets) & TICKET_MARKS) << MARK_SHIFT;
    return lanes;
}

/* Rows are `stride` numbers apart, in the order of ROW_MIN to ROW_FLAGS. */
INLINE box_lanes load_rows(const float *at, size_t stride) {
    return (box_lanes){
        {load_floats(at), load_floats(at + stride), load_floats(at + 2 * stride)},
        {load_floats(at + 3 * stride), load_floats(at + 4 * stride), load_floats(at + 5 * stride)},
        load_ints(at + ROW_ID * stride),
        load_ints(at + ROW_FLAGS * stride)};
}

/* The one box at `at`, in every lane. */
INLINE box_lanes spread_rows(const float *at, size_t stride) {
    return (box_lanes){
        {all_floats(at[0]), all_floats(at[stride]), all_floats(at[2 * stride])},
        {all_floats(at[3 * stride]), all_floats(at[4 * stride]), all_floats(at[5 * stride])},
        all_ints(*(const row_word *)(at + ROW_ID * stride)),
        all_ints(*(const row_word *)(at + ROW_FLAGS * stride))};
}

INLINE box_lanes spread_box(const graze_box *box) {
    return (box_lanes){{all_floats(box->min[0]), all_floats(box->min[1]), all_floats(box->min[2])},
                       {all_floats(box->max[0]), all_floats(box->max[1]), all_floats(box->max[2])},
                       all_ints(box->id),
                       all_ints(box->flags)};
}

INLINE void store_rows(float *at, size_t stride, const box_lanes *lanes) {
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        *(floats *)(at + (ROW_MIN + k) * stride) = lanes->min[k];
        *(floats *)(at + (ROW_MAX + k) * stride) = lanes->max[k];
    }
    store_ints(at + ROW_ID * stride, lanes->id);
    store_ints(at + ROW_FLAGS * stride, lanes->flags);
}

/* The lanes, of `where`, in which the two boxes overlap and make a wanted pair. */
INLINE unsigned pairing_lanes(lane_test where, const box_lanes *a, const box_lanes *b,
                              pair_filter filter) {
    lane_test other = and_no_common_bit(EVERYWHERE, a->flags & (int32_t)filter.barred, b->flags);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        where = and_at_most(where, b->min[k], a->max[k]);
        other = and_at_most(other, a->min[k], b->max[k]);
    }
    unsigned bits = lane_bits(where & other);
    if (filter.any_sets) {
        const ints set = all_ints(SET_BITS);
        bits &= ~lane_bits(and_no_common_bit(EVERYWHERE, a->flags ^ b->flags, set)) |
                lane_bits(and_no_common_bit(EVERYWHERE, a->flags, set));
    }
    return bits;
}

enum {
    HITS_AT_ONCE = GRAZE_PAIR_SINK_ROOM - 2 * 16
};

/* Ids on their way to a sink: filling two plain lists takes no branch and no shuffle. */
typedef struct hits {
    uint32_t a[GRAZE_PAIR_SINK_ROOM], b[GRAZE_PAIR_SINK_ROOM];
    graze_pair_sink *sink;
    size_t written;
} hits;

static inline void write_hits(hits *self, size_t count) {
    graze_pair *restrict to = graze_pair_sink_reserve(self->sink, GRAZE_PAIR_SINK_ROOM);
    for (size_t i = 0; i < count; i += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            to[i + lane] = (graze_pair){self->a[i + lane], self->b[i + lane]};
        }
    }
    self->sink->next += count;
    self->written += count;
}

/* Takes and returns the number waiting, which so stays in a register. End with write_hits. */
INLINE size_t add_hits(hits *self, size_t count, ints a, ints b, unsigned bits) {
    store_chosen(self->a + count, a, bits);
    store_chosen(self->b + count, b, bits);
    count += count_lanes(bits);
    if (__builtin_expect(count > HITS_AT_ONCE, 0)) {
        write_hits(self, count);
        return 0;
    }
    return count;
}
