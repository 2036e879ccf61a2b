/* Entering boxes in columns, and ordering the columns for the sweep. */
#include "auto/columns.h"

#include "common/box_lanes.h"

enum {
    BOXES_AT_ONCE = 256, /* Their entries are counted while still in the first cache. */
    MARK_U = 1,
    MARK_V = 2,
};

INLINE ints measure(const ruler *by, floats coordinate) {
    const floats steps = greatest((coordinate - by->start) * by->scale, all_floats(0));
    return __builtin_convertvector(least(steps, all_floats((float)by->last)), ints);
}

INLINE floats on_axis(const floats xyz[3], int axis) {
    return axis == 0 ? xyz[0] : axis == 1 ? xyz[1] : xyz[2];
}

INLINE size_t add_entries(const entry_stream *to, size_t count, ints keys, ints tickets,
                          unsigned bits) {
    store_chosen(to->keys + count, keys, bits);
    store_chosen(to->tickets + count, tickets, bits);
    return count + count_lanes(bits);
}

/* The entries of a box beyond its first two columns each way. */
static size_t add_outer_entries(const entry_stream *to, size_t count, uint32_t key, uint32_t ticket,
                                uint32_t more_u, uint32_t more_v, uint32_t step_u) {
    if (count + (size_t)(more_u + 1) * (more_v + 1) > to->capacity) {
        return to->capacity;
    }
    for (uint32_t u = 0; u <= more_u; u++) {
        for (uint32_t v = u < 2 ? 2 : 0; v <= more_v; v++) {
            to->keys[count] = key + u * step_u + (v << POSITION_BITS);
            to->tickets[count++] = ticket | (u ? MARK_U : 0) | (v ? MARK_V : 0);
        }
    }
    return count;
}

INLINE size_t enter_vector(const grid *layout, const entry_stream *to, size_t count,
                           const graze_box *boxes, size_t place) {
    const size_t present = smaller(to->end - place, LANES);
    const box_lanes box = load_box_run(boxes + place, present);
    const ruler *by_u = &layout->across[0], *by_v = &layout->across[1];
    const ints u = measure(by_u, on_axis(box.min, by_u->axis));
    const ints v = measure(by_v, on_axis(box.min, by_v->axis));
    const ints more_u = measure(by_u, on_axis(box.max, by_u->axis)) - u;
    const ints more_v = measure(by_v, on_axis(box.max, by_v->axis)) - v;
    const int32_t step_v = 1 << POSITION_BITS, step_u = (int32_t)(by_v->last + 1) * step_v;
    const ints keys =
        u * step_u + v * step_v + measure(&layout->along, on_axis(box.min, layout->along.axis));
    const ints tickets = (lane_numbers() + (int32_t)place) << TICKET_SHIFT;
    const unsigned real = (1U << present) - 1;
    const unsigned next_u = lane_bits(and_below(EVERYWHERE, all_ints(0), more_u)) & real;
    const unsigned next_v = lane_bits(and_below(EVERYWHERE, all_ints(0), more_v)) & real;
    store_ints(to->keys + count, keys);
    store_ints(to->tickets + count, tickets);
    count = add_entries(to, count + present, keys + step_v, tickets | MARK_V, next_v);
    const ints keys_u = keys + ((more_u > 0) & step_u);
    count = add_entries(to, count, keys_u, tickets | MARK_U, next_u);
    count = add_entries(to, count, keys_u + step_v, tickets | MARK_U | MARK_V, next_u & next_v);
    unsigned wide = lane_bits(and_below(EVERYWHERE, all_ints(1), more_u | more_v)) & real;
    for (; wide; wide &= wide - 1) {
        const int lane = __builtin_ctz(wide);
        count = add_outer_entries(to, count, (uint32_t)keys[lane], (uint32_t)tickets[lane],
                                  (uint32_t)more_u[lane], (uint32_t)more_v[lane], (uint32_t)step_u);
    }
    return count;
}

bool AT_THIS_LEVEL(enter_boxes)(const grid *shared, const graze_box *boxes, entry_stream *stream) {
    const grid layout = *shared;
    const entry_stream to = *stream;
    size_t count = 0;
    for (size_t place = to.first; place < to.end;) {
        const size_t counted = count, end = smaller(place + BOXES_AT_ONCE, to.end);
        for (; place < end; place += LANES) {
            count = enter_vector(&layout, &to, count, boxes, place);
            if (count + 4 * LANES > to.capacity) {
                return false;
            }
        }
#pragma GCC unroll 4
        for (size_t i = counted; i < count; i++) {
            to.per_column[to.keys[i] >> POSITION_BITS]++;
        }
    }
    stream->count = count;
    return true;
}

/* A column has a bin for each of its entries, so crowded columns are ordered more finely. */
static void sort_into_bins(const column_batch *batch, const lineup *line) {
    const column_entry *restrict entries = batch->entries + batch->first;
    const uint32_t *restrict starts = batch->starts;
    const uint32_t first = (uint32_t)batch->first, count = (uint32_t)batch->end - first;
    /* The rows of the boxes are free until the boxes are fetched. */
    row_word *restrict bin_of = lineup_row(line, 0), *restrict bins = lineup_row(line, 1);
    memset(bins, 0, count * sizeof *bins);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t *column = starts + (entries[i].key >> POSITION_BITS);
        const uint64_t position = (uint16_t)entries[i].key;
        const uint32_t bin =
            column[0] - first + (uint32_t)(position * (column[1] - column[0]) >> POSITION_BITS);
        bin_of[i] = bin;
        bins[bin]++;
    }
    uint32_t end = 0;
#pragma GCC unroll 4
    for (size_t bin = 0; bin < count; bin++) {
        bins[bin] = end += bins[bin];
    }
    row_word *restrict tickets = lineup_row(line, ROW_TICKET);
    row_word *restrict floors = lineup_row(line, ROW_FLOOR);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t to = --bins[bin_of[i]];
        tickets[to] = entries[i].ticket;
        floors[to] = entries[i].key;
    }
}

void AT_THIS_LEVEL(line_up_columns)(const column_batch *batch, const ruler *along,
                                    const graze_box *boxes, lineup *line) {
    const size_t count = batch->end - batch->first;
    sort_into_bins(batch, line);
    /* The least key still to come ends a run exactly, though the order within a bin is loose. */
    row_word *floors = lineup_row(line, ROW_FLOOR), *reaches = lineup_row(line, ROW_REACH);
    uint32_t lowest = UINT32_MAX;
#pragma GCC unroll 4
    for (size_t i = count; i-- > 0;) {
        floors[i] = lowest = floors[i] < lowest ? floors[i] : lowest;
    }
    AT_THIS_LEVEL(lineup_fill)(line, boxes, count);
    const ruler by = *along;
    const float *ends = line->rows + (size_t)(ROW_MAX + by.axis) * line->stride;
    for (size_t i = 0; i < count; i += LANES) {
        const ints column = load_ints(floors + i) & -(1 << POSITION_BITS);
        store_ints(reaches + i, column | (measure(&by, load_floats(ends + i)) + 1));
    }
}
