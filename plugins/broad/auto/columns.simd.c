/* Entering boxes in columns, and ordering the columns for the sweep. */
#include "auto/columns.h"

#include "common/box_lanes.h"

enum {
    BOXES_AT_ONCE = 256, /* Their entries are counted while still in the first cache. */
    MARK_U = 1,
    MARK_V = 2,
};

GZ_INLINE ints quantize(const quantizer *by, gz_lanes coordinate) {
    const gz_lanes steps = gz_lanes_max((coordinate - by->start) * by->scale, gz_splat(0));
    return __builtin_convertvector(gz_lanes_min(steps, gz_splat((float)by->last)), ints);
}

GZ_INLINE gz_lanes on_axis(const gz_lanes xyz[3], int axis) {
    return axis == 0 ? xyz[0] : axis == 1 ? xyz[1] : xyz[2];
}

GZ_INLINE size_t add_entries(const entry_stream *to, size_t count, ints keys, ints tickets,
                             unsigned bits) {
    compress_store(to->keys + count, keys, bits);
    compress_store(to->tickets + count, tickets, bits);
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

GZ_INLINE size_t enter_vector(const grid *layout, const entry_stream *to, size_t count,
                              const graze_box *boxes, size_t place) {
    const size_t present = smaller(to->end - place, GZ_LANES);
    const box_lanes box = load_box_run(boxes + place, present);
    const quantizer *by_u = &layout->across[0], *by_v = &layout->across[1];
    const ints u = quantize(by_u, on_axis(box.min, by_u->axis));
    const ints v = quantize(by_v, on_axis(box.min, by_v->axis));
    const ints more_u = quantize(by_u, on_axis(box.max, by_u->axis)) - u;
    const ints more_v = quantize(by_v, on_axis(box.max, by_v->axis)) - v;
    const int32_t step_v = 1 << POSITION_BITS, step_u = (int32_t)(by_v->last + 1) * step_v;
    const ints keys =
        u * step_u + v * step_v + quantize(&layout->along, on_axis(box.min, layout->along.axis));
    const ints tickets = (lane_numbers() + (int32_t)place) << TICKET_SHIFT;
    const unsigned real = (1U << present) - 1;
    const unsigned next_u = gz_mask_bits(and_below(EVERYWHERE, splat_ints(0), more_u)) & real;
    const unsigned next_v = gz_mask_bits(and_below(EVERYWHERE, splat_ints(0), more_v)) & real;
    store_ints(to->keys + count, keys);
    store_ints(to->tickets + count, tickets);
    count = add_entries(to, count + present, keys + step_v, tickets | MARK_V, next_v);
    const ints keys_u = keys + ((more_u > 0) & step_u);
    count = add_entries(to, count, keys_u, tickets | MARK_U, next_u);
    count = add_entries(to, count, keys_u + step_v, tickets | MARK_U | MARK_V, next_u & next_v);
    unsigned wide = gz_mask_bits(and_below(EVERYWHERE, splat_ints(1), more_u | more_v)) & real;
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
        for (; place < end; place += GZ_LANES) {
            count = enter_vector(&layout, &to, count, boxes, place);
            if (count + 4 * GZ_LANES > to.capacity) {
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

/* A column has its share of the batch's bins by its length, so crowded ones are ordered finely. */
static void find_bins(const column_batch *batch, uint32_t bins_per_entry, row_word *bin_of) {
    for (size_t first = batch->first, end; first < batch->end; first = end) {
        end = batch->starts[(batch->entries[first].key >> POSITION_BITS) + 1];
        const uint32_t base = (uint32_t)(first - batch->first) * bins_per_entry;
        const float scale = (float)(int32_t)((end - first) * bins_per_entry) / (1 << POSITION_BITS);
        for (size_t i = first; i < end; i += GZ_LANES) {
            const ints low = load_ints(batch->entries + i),
                       high = load_ints(batch->entries + i + GZ_LANES / 2);
            const ints position = odd_lanes(low, high) & ((1 << POSITION_BITS) - 1);
            const gz_lanes along = __builtin_convertvector(position, gz_lanes) * scale;
            store_ints(bin_of + i - batch->first,
                       __builtin_convertvector(along, ints) + splat_ints(base));
        }
    }
}

static void sort_into_bins(const column_batch *batch, uint32_t bins_per_entry, const lineup *line) {
    const column_entry *restrict entries = batch->entries + batch->first;
    const size_t count = batch->end - batch->first, bin_count = count * bins_per_entry;
    /* The rows of the boxes are free until the boxes are fetched. */
    row_word *restrict bin_of = lineup_row(line, 0), *restrict bins = lineup_row(line, 1);
    find_bins(batch, bins_per_entry, bin_of);
    memset(bins, 0, (bin_count + GZ_LANES) * sizeof *bins);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        bins[bin_of[i]]++;
    }
    ints before = splat_ints(0);
    for (size_t bin = 0; bin < bin_count; bin += GZ_LANES) {
        const ints sums = prefix_sums(load_ints(bins + bin));
        store_ints(bins + bin, sums + before);
        before += permute(sums, splat_ints(GZ_LANES - 1));
    }
    row_word *restrict tickets = lineup_row(line, ROW_TICKET);
    row_word *restrict floors = lineup_row(line, ROW_FLOOR);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const column_entry entry = entries[i];
        const uint32_t to = --bins[bin_of[i]];
        tickets[to] = entry.ticket;
        floors[to] = entry.key;
    }
}

void AT_THIS_LEVEL(line_up_columns)(const column_batch *batch, const grid *layout,
                                    const graze_box *boxes, lineup *line) {
    const size_t count = batch->end - batch->first;
    sort_into_bins(batch, layout->bins_per_entry, line);
    AT_THIS_LEVEL(lineup_fill)(line, boxes, count);
    const quantizer by = layout->along;
    const float *ends = line->rows + (size_t)(ROW_MAX + by.axis) * line->stride;
    row_word *floors = lineup_row(line, ROW_FLOOR), *reaches = lineup_row(line, ROW_REACH);
    /* The least key still to come ends a run exactly, though the order within a bin is loose. */
    ints lowest = splat_ints(INT32_MAX);
    for (size_t i = parts_of(count, GZ_LANES) * GZ_LANES; i > 0;) {
        i -= GZ_LANES;
        const ints keys = load_ints(floors + i), coming = suffix_min(keys);
        store_ints(floors + i, min_ints(coming, lowest));
        lowest = min_ints(lowest, permute(coming, splat_ints(0)));
        const ints column = keys & -(1 << POSITION_BITS);
        store_ints(reaches + i, column | (quantize(&by, gz_load(ends + i)) + 1));
    }
}
