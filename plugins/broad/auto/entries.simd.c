/* Entering boxes in columns, and sorting a column for the sweep. */
#define AT_MOST_EIGHT_LANES
#include "auto/byte_lanes.h"
#include "auto/columns.h"
#include "auto/quantize.h"

enum {
    BOXES_AT_ONCE = 256, /* Their codes stay in the first cache until they are entered. */
};

#define MARK_U (UINT64_C(1) << (8 * MARKS + MARK_SHIFT))
#define MARK_V (MARK_U << 1)

/* How a box goes on beyond its first column. All but the last reach one column further at most. */
enum {
    INTO_U,
    INTO_V,
    INTO_BOTH,
    WIDE,
    SPILLS
};

typedef struct coded_boxes {
    uint64_t code[BOXES_AT_ONCE];
    uint32_t column[BOXES_AT_ONCE];
    uint32_t end_u[BOXES_AT_ONCE], end_v[BOXES_AT_ONCE]; /* From the first column's start. */
    uint32_t spilling[SPILLS][BOXES_AT_ONCE + GZ_LANES];
    size_t spill_count[SPILLS];
} coded_boxes;

GZ_INLINE unsigned lanes_above(ints value, int32_t limit) {
    return gz_mask_bits(value > limit);
}

/* `along` is a constant in each use, so the axes cost nothing to pick. */
GZ_INLINE void code_along(int along, const grid *shared, uint32_t barred, const graze_box *boxes,
                          size_t count, coded_boxes *restrict to) {
    const grid layout = *shared;
    const int axis_u = (along + 1) % 3, axis_v = (along + 2) % 3;
    const int32_t step_u = (int32_t)(layout.across[1].last / CELL_STEPS + 1);
    const ints top = splat_ints(UINT8_MAX);
    size_t spills[SPILLS] = {0};
    for (size_t i = 0; i < count; i += GZ_LANES) {
        const size_t present = smaller(count - i, GZ_LANES);
        const box_lanes box = load_box_run(boxes + i, present);
        const interval u = quantize(&layout.across[0], box.min[axis_u], box.max[axis_u]);
        const interval v = quantize(&layout.across[1], box.min[axis_v], box.max[axis_v]);
        const interval bins = quantize(&layout.along, box.min[along], box.max[along]);
        const ints end_u = u.high - (u.low & ~top), end_v = v.high - (v.low & ~top);
        const ints high_v = (ints)((unsigned_ints)min_ints(end_v, top) << 8 * HIGH_V);
        store_ints(to->column + i, (u.low >> 8) * step_u + (v.low >> 8));
        store_halves(to->code + i,
                     (u.low & top) | min_ints(end_u, top) << 8 * HIGH_U |
                         (v.low & top) << 8 * LOW_V | high_v,
                     bins.low | min_ints(bins.high - bins.low, top) << 8 * (LENGTH - FIRST_BIN) |
                         (box.flags & (int32_t)barred) << 8 * (MARKS - FIRST_BIN));
        store_ints(to->end_u + i, end_u);
        store_ints(to->end_v + i, end_v);
        const unsigned real = (1U << present) - 1;
        const unsigned wide = lanes_above(end_u | end_v, 2 * CELL_STEPS - 1) & real;
        const unsigned into_u = lanes_above(end_u, CELL_STEPS - 1) & (real ^ wide);
        const unsigned into_v = lanes_above(end_v, CELL_STEPS - 1) & (real ^ wide);
        const unsigned kinds[SPILLS] = {into_u, into_v, into_u & into_v, wide};
        GZ_UNROLLED for (int k = 0; k < SPILLS; k++) {
            if (k != WIDE || wide) {
                compress_store(to->spilling[k] + spills[k], lane_numbers() + (int32_t)i, kinds[k]);
                spills[k] += count_lanes(kinds[k]);
            }
        }
    }
    GZ_UNROLLED for (int k = 0; k < SPILLS; k++) {
        to->spill_count[k] = spills[k];
    }
}

static __attribute__((noinline)) void code_boxes(const grid *layout, uint32_t barred,
                                                 const graze_box *boxes, size_t count,
                                                 coded_boxes *to) {
    switch (layout->along.axis) {
    case 0:
        code_along(0, layout, barred, boxes, count, to);
        break;
    case 1:
        code_along(1, layout, barred, boxes, count, to);
        break;
    default:
        code_along(2, layout, barred, boxes, count, to);
    }
}

/* The last pass left the blocks in other threads' caches, and a store would wait for each line. */
GZ_INLINE void claim_block(const entry_stream *stream, size_t block) {
    const char *start = (const char *)(stream->entries + block * BLOCK_ENTRIES);
    GZ_UNROLLED for (size_t at = 0; at < BLOCK_ENTRIES * sizeof(column_entry); at += 64) {
#ifdef X86
        __asm__ volatile("prefetchw %0" : : "m"(start[at]));
#else
        __builtin_prefetch(start + at, 1);
#endif
    }
}

/* Once the blocks have run out, every column writes to the last. */
GZ_INLINE void put(entry_stream *to, uint32_t column, uint64_t code, uint32_t ticket) {
    uint32_t at = to->next_entry[column];
    to->entries[at].code = code;
    to->entries[at++].ticket = ticket;
    if (__builtin_expect(at % BLOCK_ENTRIES == 0, 0)) {
        to->blocks += to->blocks < to->most_blocks;
        to->next_block[at / BLOCK_ENTRIES - 1] = to->blocks - 1;
        to->full_blocks[column]++;
        claim_block(to, smaller(to->blocks + 1, to->most_blocks - 1));
        at = (to->blocks - 1) * BLOCK_ENTRIES;
    }
    to->next_entry[column] = at;
}

/* The entry of box `i` in the column that is `u` and `v` beyond its first. */
GZ_INLINE void put_further(entry_stream *to, const coded_boxes *from, uint32_t first, uint32_t i,
                           uint32_t u, uint32_t v, uint32_t step_u) {
    uint64_t code = from->code[i];
    if (u) {
        const uint64_t end = smaller(from->end_u[i] - u * CELL_STEPS, UINT8_MAX);
        code = (code & ~((uint64_t)UINT16_MAX << 8 * LOW_U)) | end << 8 * HIGH_U | MARK_U;
    }
    if (v) {
        const uint64_t end = smaller(from->end_v[i] - v * CELL_STEPS, UINT8_MAX);
        code = (code & ~((uint64_t)UINT16_MAX << 8 * LOW_V)) | end << 8 * HIGH_V | MARK_V;
    }
    put(to, from->column[i] + u * step_u + v, code, ticket_for(first + i));
}

static __attribute__((noinline)) void put_boxes(entry_stream *stream, const coded_boxes *from,
                                                uint32_t first, size_t count, uint32_t step_u) {
    entry_stream to = *stream;
    uint32_t ticket = ticket_for(first);
    const graze_box *coming = to.boxes + smaller(first + count, to.end - count);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++, ticket += ticket_for(1)) {
        if (i % 2 == 0) {
            __builtin_prefetch(coming + i);
        }
        put(&to, from->column[i], from->code[i], ticket);
    }
    GZ_UNROLLED for (int kind = 0; kind < WIDE; kind++) {
        for (size_t k = 0, end = from->spill_count[kind]; k < end; k++) {
            put_further(&to, from, first, from->spilling[kind][k], kind != INTO_V, kind != INTO_U,
                        step_u);
        }
    }
    for (size_t k = 0; k < from->spill_count[WIDE] && to.blocks < to.most_blocks; k++) {
        const uint32_t i = from->spilling[WIDE][k];
        for (uint32_t u = 0; u <= from->end_u[i] / CELL_STEPS; u++) {
            for (uint32_t v = !u; v <= from->end_v[i] / CELL_STEPS; v++) {
                put_further(&to, from, first, i, u, v, step_u);
            }
        }
    }
    stream->blocks = to.blocks;
}

bool AT_THIS_LEVEL(enter_boxes)(const grid *layout, uint32_t barred, entry_stream *shared) {
    entry_stream stream = *shared;
    stream.blocks = layout->columns;
    for (uint32_t column = 0; column < layout->columns; column++) {
        stream.next_entry[column] = column * BLOCK_ENTRIES;
        stream.full_blocks[column] = 0;
        if (stream.end - stream.first > BOXES_IN_REACH / 2) {
            claim_block(&stream, column);
        }
    }
    coded_boxes coded;
    for (size_t first = stream.first; first < stream.end && stream.blocks < stream.most_blocks;
         first += BOXES_AT_ONCE) {
        const size_t count = smaller(stream.end - first, BOXES_AT_ONCE);
        code_boxes(layout, barred, stream.boxes + first, count, &coded);
        put_boxes(&stream, &coded, (uint32_t)first, count, layout->across[1].last / CELL_STEPS + 1);
    }
    return stream.blocks < stream.most_blocks;
}

/* As first_bin_of, in one load. */
GZ_INLINE uint16_t stored_bin(const column_entry *entry) {
    const bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    uint16_t bin;
    memcpy(&bin, (const char *)entry + (little ? FIRST_BIN : CODE_BYTES - 2 - FIRST_BIN),
           sizeof bin);
    return bin;
}

/* All of it at once: it lies in a far cache or another thread's, and a block is soon counted. */
GZ_INLINE void prefetch_column(const entry_stream *stream, size_t column) {
    for (size_t left = entries_in(stream, column), block = column; left;) {
        const size_t count = smaller(left, BLOCK_ENTRIES);
        const char *start = (const char *)(stream->entries + block * BLOCK_ENTRIES);
        GZ_UNROLLED for (size_t at = 0; at < BLOCK_ENTRIES * sizeof(column_entry); at += 64) {
            __builtin_prefetch(start + at);
        }
        block = (left -= count) ? stream->next_block[block] : block;
    }
}

/* The two walks of a counting sort: one counts the entries of each bin, one places them. */
GZ_INLINE void walk_column(const entry_stream *stream, size_t column, const sorted_column *sorted,
                           uint64_t *restrict codes, bool placing) {
    uint32_t *restrict starts = sorted->starts, *restrict tickets = sorted->tickets;
    for (size_t left = entries_in(stream, column), block = column; left;) {
        const column_entry *restrict entries = stream->entries + block * BLOCK_ENTRIES;
        const size_t count = smaller(left, BLOCK_ENTRIES);
        if ((left -= count)) {
            block = stream->next_block[block];
        }
#pragma GCC unroll 8
        for (const column_entry *entry = entries; entry < entries + count; entry++) {
            uint32_t *start = &starts[stored_bin(entry)];
            if (placing) {
                const uint32_t to = --*start;
                codes[to] = entry->code;
                tickets[to] = entry->ticket;
            } else {
                ++*start;
            }
        }
    }
}

void AT_THIS_LEVEL(sort_column)(const grid *layout, const entry_stream *streams,
                                size_t stream_count, size_t column, uint64_t *codes,
                                sorted_column *sorted) {
    size_t count = 0;
    for (size_t i = 0; i < stream_count; i++) {
        count += entries_in(&streams[i], column);
        if (streams[stream_count - 1].end > BOXES_IN_REACH / 4) {
            prefetch_column(&streams[i], column);
        }
    }
    sorted->count = count;
    if (!count) {
        return;
    }
    const size_t bins = layout->along.last + 1;
    uint32_t *starts = sorted->starts;
    memset(starts, 0, (bins + GZ_LANES) * sizeof *starts);
    for (size_t i = 0; i < stream_count; i++) {
        walk_column(&streams[i], column, sorted, codes, false);
    }
    ints before = splat_ints(0);
    for (size_t bin = 0; bin <= bins; bin += GZ_LANES) {
        const ints sums = prefix_sums(load_ints(starts + bin));
        store_ints(starts + bin, sums + before);
        before += permute(sums, splat_ints(GZ_LANES - 1));
    }
    for (size_t i = 0; i < stream_count; i++) {
        walk_column(&streams[i], column, sorted, codes, true);
    }
    /* The padding bears every mark, and starts well beyond the last entry. */
    const uint64_t far_bin = (uint8_t)(first_bin_of(codes[count - 1]) + INT8_MAX);
    const uint64_t padding = (uint64_t)UINT8_MAX << 8 * MARKS | far_bin << 8 * FIRST_BIN;
    GZ_UNROLLED for (size_t i = 0; i < 3 * BYTE_LANES; i += GZ_LANES) {
        store_halves(codes + count + i, splat_ints(0), splat_ints((uint32_t)(padding >> 32)));
    }
    bytes longest = {0};
    for (size_t i = 0; i < count + 2 * BYTE_LANES; i += BYTE_LANES) {
        split_into_bytes(codes + i, sorted->planes + i, sorted->stride);
        longest += excess(load_bytes(sorted->planes + LENGTH * sorted->stride + i), longest);
    }
    sorted->longest = greatest_byte(longest);
}
