/* The tests along a lineup. */
#include "common/lineup.h"

#include "common/box_lanes.h"

void AT_THIS_LEVEL(lineup_fill)(lineup *line, const graze_box *boxes, size_t count) {
    row_word *tickets = lineup_row(line, ROW_TICKET);
    float *rows = line->rows;
    const size_t stride = line->stride;
    line->count = count;
    store_ints(tickets + count, splat_ints(0));
    for (size_t i = 0; i < count; i += GZ_LANES) {
        const box_lanes lanes = load_ticketed(boxes, tickets + i);
        store_rows(rows + i, stride, &lanes);
    }
    for (size_t i = count; i < count + 2 * GZ_LANES; i += GZ_LANES) {
        store_ints(lineup_row(line, ROW_FLOOR) + i, splat_ints(INT32_MAX));
    }
}

void AT_THIS_LEVEL(lineup_scan)(const lineup *line, size_t first, const graze_box *probe,
                                uint32_t reach, graze_pair_sink *sink) {
    const box_lanes box = splat_box(probe);
    const size_t stride = line->stride, skipped = first % GZ_LANES;
    const pair_filter filter = line->filter;
    unsigned in_run = ~0U << skipped;
    for (const float *at = line->rows + first - skipped;; at += GZ_LANES, in_run = ~0U) {
        const row_word *floors = (const row_word *)(at + ROW_FLOOR * stride);
        const box_lanes others = load_rows(at, stride);
        const gz_mask near = and_below(EVERYWHERE, load_ints(floors), splat_ints(reach));
        const unsigned bits = pairing_lanes(near, &box, &others, filter) & in_run;
        if (bits) {
            graze_pair *pair = graze_pair_sink_reserve(sink, GZ_LANES);
            const row_word *ids = (const row_word *)(at + ROW_ID * stride);
            for (unsigned left = bits; left; left &= left - 1) {
                *pair++ = (graze_pair){probe->id, ids[__builtin_ctz(left)]};
            }
            sink->next = pair;
        }
        if ((int32_t)floors[GZ_LANES - 1] >= (int32_t)reach) {
            return;
        }
    }
}

GZ_INLINE gz_mask within_reach(const lineup *line, const float *at, ints reach) {
    return and_below(EVERYWHERE, load_ints(at + ROW_FLOOR * line->stride), reach);
}

/* Tests `boxes` against the entries at `at`, then `pace` further on, and so forth, while more than
 * `enough` lanes are in reach. */
GZ_INLINE void run_along(const lineup *line, const float *at, size_t pace, unsigned enough,
                         const box_lanes *boxes, ints reach, pair_filter filter, hits *found,
                         size_t *waiting) {
    gz_mask near;
    do {
        near = within_reach(line, at, reach);
        const box_lanes others = load_rows(at, line->stride);
        const unsigned bits = pairing_lanes(near, boxes, &others, filter);
        *waiting = add_hits(found, *waiting, boxes->id, others.id, bits);
        at += pace;
    } while (count_lanes(gz_mask_bits(near)) > enough);
}

/* The few entries from `first` on whose runs are far longer than the others'. */
GZ_INLINE unsigned long_runs(const lineup *line, size_t first, ints reach) {
    for (size_t distance = 16;; distance *= 2) {
        const float *at = line->rows + smaller(first + distance, line->count);
        const unsigned bits = gz_mask_bits(within_reach(line, at, reach));
        if (count_lanes(bits) <= GZ_LANES / 4) {
            at = line->rows + smaller(first + distance + distance / 2, line->count);
            return gz_mask_bits(within_reach(line, at, reach));
        }
    }
}

/* Lane k tests entry i + k against i + k + 1, then i + k + 2, and so on. Short runs thus fill the
 * lanes, which one box against a vector of others would leave half empty. */
GZ_INLINE void sweep(const lineup *shared, size_t first, size_t end, hits *found, bool any_sets) {
    const lineup line = *shared;
    const pair_filter filter = {line.filter.barred, any_sets};
    const row_word *reaches = lineup_row(&line, ROW_REACH);
    size_t waiting = 0;
    for (size_t i = first; i < end; i += GZ_LANES) {
        const ints present = lane_numbers() < (int32_t)(end - i);
        ints reach = (load_ints(reaches + i) & present) | (INT32_MIN & ~present);
        for (unsigned left = long_runs(&line, i, reach); left; left &= left - 1) {
            const int lane = __builtin_ctz(left);
            const float *own = line.rows + i + lane;
            const box_lanes box = splat_rows(own, line.stride);
            run_along(&line, own + 1, GZ_LANES, GZ_LANES - 1, &box,
                      splat_ints(reaches[i + (size_t)lane]), filter, found, &waiting);
            const ints done = lane_numbers() == lane;
            reach = (reach & ~done) | (INT32_MIN & done);
        }
        const box_lanes boxes = load_rows(line.rows + i, line.stride);
        run_along(&line, line.rows + i + 1, 1, 0, &boxes, reach, filter, found, &waiting);
    }
    write_hits(found, waiting);
}

void AT_THIS_LEVEL(lineup_sweep)(const lineup *line, size_t first, size_t end,
                                 graze_pair_sink *sink) {
    hits found;
    found.sink = sink;
    if (line->filter.any_sets) {
        sweep(line, first, end, &found, true);
    } else {
        sweep(line, first, end, &found, false);
    }
}
