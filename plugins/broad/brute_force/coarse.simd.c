/* The inner loop of brute force. */
#include "brute_force/coarse.h"

#include "common/lanes.h"

#define BYTES (4 * GZ_LANES)

enum {
    BLOCKS_PER_TILE = 48 /* They stay in the first cache while a block goes over them. */
};

typedef uint8_t bytes __attribute__((vector_size(BYTES), may_alias));

/* Zero where `a` is at most `b`. */
GZ_INLINE bytes excess(bytes a, bytes b) {
#ifdef X86
    return (bytes)X86(subs_epu8)((native_ints)a, (native_ints)b);
#else
    return (bytes)(a > b);
#endif
}

GZ_INLINE uint64_t zero_bytes(bytes value) {
#if GRAZE_SIMD_LEVEL == 2
    return _mm512_testn_epi8_mask((__m512i)value, (__m512i)value);
#elif defined(X86)
    return (uint32_t)X86(movemask_epi8)((native_ints)(value == 0));
#else
    uint64_t bits = 0;
    for (int lane = 0; lane < BYTES; lane++) {
        bits |= (uint64_t)(value[lane] == 0) << lane;
    }
    return bits;
#endif
}

/* A bit for each box of `others` that may overlap the one in every lane of `min` and `max`. */
GZ_INLINE uint64_t near_boxes(const bytes min[3], const bytes max[3], const coarse_block *others) {
    uint64_t near = 0;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < COARSE_LANES; lane += sizeof(bytes)) {
        bytes gap = {0};
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            gap |= excess(min[k], *(const bytes *)&others->max[k][lane]) |
                   excess(*(const bytes *)&others->min[k][lane], max[k]);
        }
        near |= zero_bytes(gap) << lane;
    }
    return near;
}

static void confirm(const intake *in, const graze_box *a, size_t first, uint64_t near,
                    graze_pair_sink *sink) {
    for (; near && first + (size_t)__builtin_ctzll(near) < in->count; near &= near - 1) {
        const graze_box *b = &in->boxes[first + (size_t)__builtin_ctzll(near)];
        if (graze_boxes_overlap(a, b) && graze_pair_wanted(in->pass, a, b)) {
            graze_pair_sink_append(sink, a->id, b->id);
        }
    }
}

void AT_THIS_LEVEL(test_block)(const intake *in, const coarse_block *blocks, size_t block,
                               graze_pair_sink *sink) {
    const size_t first = block * COARSE_LANES, block_count = parts_of(in->count, COARSE_LANES);
    const coarse_block *own = &blocks[block];
    for (size_t tile = block; tile < block_count; tile += BLOCKS_PER_TILE) {
        const size_t end = smaller(tile + BLOCKS_PER_TILE, block_count);
        for (size_t lane = 0; lane < smaller(in->count - first, COARSE_LANES); lane++) {
            const bytes zero = {0};
            const bytes min[3] = {own->min[0][lane] + zero, own->min[1][lane] + zero,
                                  own->min[2][lane] + zero};
            const bytes max[3] = {own->max[0][lane] + zero, own->max[1][lane] + zero,
                                  own->max[2][lane] + zero};
            uint64_t later = tile == block ? ~UINT64_C(1) << lane : UINT64_MAX;
            for (size_t other = tile; other < end; other++, later = UINT64_MAX) {
                const uint64_t near = near_boxes(min, max, &blocks[other]) & later;
                if (near) {
                    confirm(in, &in->boxes[first + lane], other * COARSE_LANES, near, sink);
                }
            }
        }
    }
}
