/* A box in each lane: loading, testing, and writing out the pairs. For *.simd.c files. */
#pragma once

#include "common/lanes.h"
#include "common/rows.h"

typedef struct box_lanes {
    gz_lanes min[3], max[3];
    ints id, flags;
} box_lanes;

#ifdef X86
/* One half of every fourth box. */
GZ_INLINE gz_lanes load_quarters(const graze_box *const box[], size_t offset) {
#define HALF(i) _mm_loadu_ps((const float *)((const char *)box[i] + offset))
#if LANE_LEVEL == 2
    const __m512 two = _mm512_insertf32x4(_mm512_castps128_ps512(HALF(0)), HALF(4), 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(two, HALF(8), 2), HALF(12), 3);
#elif LANE_LEVEL == 1
    return _mm256_set_m128(HALF(4), HALF(0));
#else
    return HALF(0);
#endif
#undef HALF
}

GZ_INLINE void load_halves(const graze_box *const box[], size_t offset, gz_lanes xyz[3],
                           ints *word) {
    const gz_lanes a = load_quarters(box, offset), b = load_quarters(box + 1, offset);
    const gz_lanes c = load_quarters(box + 2, offset), d = load_quarters(box + 3, offset);
    const gz_lanes ab_low = X86(unpacklo_ps)(a, b), ab_high = X86(unpackhi_ps)(a, b);
    const gz_lanes cd_low = X86(unpacklo_ps)(c, d), cd_high = X86(unpackhi_ps)(c, d);
    xyz[0] = X86(shuffle_ps)(ab_low, cd_low, 0x44);
    xyz[1] = X86(shuffle_ps)(ab_low, cd_low, 0xee);
    xyz[2] = X86(shuffle_ps)(ab_high, cd_high, 0x44);
    *word = (ints)X86(shuffle_ps)(ab_high, cd_high, 0xee);
}
#else
GZ_INLINE void load_halves(const graze_box *const box[], size_t offset, gz_lanes xyz[3],
                           ints *word) {
    for (int lane = 0; lane < GZ_LANES; lane++) {
        const gz_lanes half = gz_load((const float *)((const char *)box[lane] + offset));
        for (int k = 0; k < 3; k++) {
            xyz[k][lane] = half[k];
        }
        (*word)[lane] = ((ints)half)[3];
    }
}
#endif

GZ_INLINE box_lanes load_boxes(const graze_box *const box[GZ_LANES]) {
    box_lanes lanes;
    load_halves(box, offsetof(graze_box, min), lanes.min, &lanes.id);
    load_halves(box, offsetof(graze_box, max), lanes.max, &lanes.flags);
    return lanes;
}

/* Lanes past `count` repeat the last box. */
GZ_INLINE box_lanes load_box_run(const graze_box *boxes, size_t count) {
    const graze_box *box[GZ_LANES];
    if (count >= GZ_LANES) {
#pragma GCC unroll 16
        for (size_t lane = 0; lane < GZ_LANES; lane++) {
            box[lane] = &boxes[lane];
        }
        return load_boxes(box);
    }
#pragma GCC unroll 16
    for (size_t lane = 0; lane < GZ_LANES; lane++) {
        box[lane] = &boxes[smaller(lane, count - 1)];
    }
    return load_boxes(box);
}

/* Each lane's flags gain the marks of its ticket. */
GZ_INLINE box_lanes load_ticketed(const graze_box *boxes, const uint32_t *tickets) {
    const graze_box *box[GZ_LANES];
#pragma GCC unroll 16
    for (size_t lane = 0; lane < GZ_LANES; lane++) {
        box[lane] = ticketed_box(boxes, tickets[lane]);
    }
    box_lanes lanes = load_boxes(box);
    lanes.flags |= (load_ints(tickets) & TICKET_MARKS) << MARK_SHIFT;
    return lanes;
}

/* Rows are `stride` numbers apart, in the order of ROW_MIN to ROW_FLAGS. */
GZ_INLINE box_lanes load_rows(const float *at, size_t stride) {
    return (box_lanes){
        {gz_load(at), gz_load(at + stride), gz_load(at + 2 * stride)},
        {gz_load(at + 3 * stride), gz_load(at + 4 * stride), gz_load(at + 5 * stride)},
        load_ints(at + ROW_ID * stride),
        load_ints(at + ROW_FLAGS * stride)};
}

/* The one box at `at`, in every lane. */
GZ_INLINE box_lanes splat_rows(const float *at, size_t stride) {
    return (box_lanes){
        {gz_splat(at[0]), gz_splat(at[stride]), gz_splat(at[2 * stride])},
        {gz_splat(at[3 * stride]), gz_splat(at[4 * stride]), gz_splat(at[5 * stride])},
        splat_ints(*(const row_word *)(at + ROW_ID * stride)),
        splat_ints(*(const row_word *)(at + ROW_FLAGS * stride))};
}

GZ_INLINE box_lanes splat_box(const graze_box *box) {
    return (box_lanes){{gz_splat(box->min[0]), gz_splat(box->min[1]), gz_splat(box->min[2])},
                       {gz_splat(box->max[0]), gz_splat(box->max[1]), gz_splat(box->max[2])},
                       splat_ints(box->id),
                       splat_ints(box->flags)};
}

GZ_INLINE void store_rows(float *at, size_t stride, const box_lanes *lanes) {
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        *(gz_lanes *)(at + (ROW_MIN + k) * stride) = lanes->min[k];
        *(gz_lanes *)(at + (ROW_MAX + k) * stride) = lanes->max[k];
    }
    store_ints(at + ROW_ID * stride, lanes->id);
    store_ints(at + ROW_FLAGS * stride, lanes->flags);
}

/* The lanes, of `where`, in which the two boxes overlap and make a wanted pair. */
GZ_INLINE unsigned pairing_lanes(gz_mask where, const box_lanes *a, const box_lanes *b,
                                 pair_filter filter) {
    gz_mask other = and_no_common_bit(EVERYWHERE, a->flags & (int32_t)filter.barred, b->flags);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        where = and_at_most(where, b->min[k], a->max[k]);
        other = and_at_most(other, a->min[k], b->max[k]);
    }
    unsigned bits = gz_mask_bits(where & other);
    if (filter.any_sets) {
        const ints set = splat_ints(SET_BITS);
        bits &= ~gz_mask_bits(and_no_common_bit(EVERYWHERE, a->flags ^ b->flags, set)) |
                gz_mask_bits(and_no_common_bit(EVERYWHERE, a->flags, set));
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
} hits;

static inline void write_hits(hits *self, size_t count) {
    graze_pair *restrict to = graze_pair_sink_reserve(self->sink, GRAZE_PAIR_SINK_ROOM);
    for (size_t i = 0; i < count; i += GZ_LANES) {
        for (size_t lane = 0; lane < GZ_LANES; lane++) {
            to[i + lane] = (graze_pair){self->a[i + lane], self->b[i + lane]};
        }
    }
    self->sink->next += count;
}

/* Takes and returns the number waiting, which so stays in a register. End with write_hits. */
GZ_INLINE size_t add_hits(hits *self, size_t count, ints a, ints b, unsigned bits) {
    compress_store(self->a + count, a, bits);
    compress_store(self->b + count, b, bits);
    count += count_lanes(bits);
    if (__builtin_expect(count > HITS_AT_ONCE, 0)) {
        write_hits(self, count);
        return 0;
    }
    return count;
}
