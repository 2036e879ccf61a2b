/* Sort-tile-recursive ordering (Leutenegger, Lopez and Edgington, 1997) by counting sorts. Boxes
 * are first parted by shape, so that long ones do not swell the leaves of the others. Each range
 * is then cut across its widest axis, by rank, so that no spacing can unbalance the tree. */
#include "common/tree_order.h"

#include "common/float4.h"
#include "common/survey.h"
#include "common/tree.h"

#include <math.h>

enum {
    SHAPES = 8, /* A bit for each axis along which a box is long. */
    WAYS = 4,
    MOST_BINS = 128,
    MOST_REFINEMENTS = 8,
    CACHED_ITEMS = 1024,
    BOXES_PER_TASK = 2048,
    MOST_RANGES = 256,
};

typedef union item {
    struct {
        float centre[3];
        uint32_t ticket;
    };
    int4 bits;
} item;

/* Its items are in `from`. The same range of `to` is free, as is that of the tickets. */
typedef struct range {
    item *from, *to;
    size_t first, count;
} range;

typedef struct cut {
    size_t axis, bins;
    float middle, scale;
} cut;

/* Goes by the second least and second greatest of a sample, which one outlier cannot move. */
static cut choose_cut(const item *items, size_t count) {
    const size_t samples = count > CACHED_ITEMS ? 32 : 12;
    float4 lowest = INFINITY + (float4){0}, highest = -lowest, low = lowest, high = highest;
    for (size_t i = 0; i < samples; i++) {
        const float4 value = xyz_of(&items[sample_place(i, count)]);
        low = min4(low, max4(lowest, value));
        high = max4(high, min4(highest, value));
        lowest = min4(lowest, value);
        highest = max4(highest, value);
    }
    const float4 spread = high - low, middle = 0.5F * (low + high);
    const size_t wider = spread[1] > spread[0];
    const size_t axis = spread[2] > spread[wider] ? 2 : wider;
    /* The sampled range takes the middle half of the bins. If it is empty the scale is vast, and
     * the bins part what is below, at and above its one value. */
    const size_t bins = smaller(count / 2, MOST_BINS);
    const float scale = 0.5F * (float)bins / spread[axis];
    return (cut){axis, bins, middle[axis], scale < 0x1p127F ? scale : 0x1p127F};
}

static void count_bins(const cut *by, const item *items, size_t count, uint32_t *restrict bin_of,
                       uint32_t *restrict population) {
    const float *keys = items->centre + by->axis;
    const float4 last = (float)(by->bins - 1) + (float4){0};
    const float middle = by->middle, scale = by->scale, half = 0.5F * (float)by->bins;
    for (size_t done = 0; done < count; done += 4) {
        const size_t i = smaller(done, count - 4);
        const float4 key = {keys[4 * i], keys[4 * i + 4], keys[4 * i + 8], keys[4 * i + 12]};
        const float4 bin = min4(max4((key - middle) * scale + half, (float4){0}), last);
        const int4 whole = __builtin_convertvector(bin, int4);
        memcpy(bin_of + i, &whole, sizeof whole);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        population[bin_of[i]]++;
    }
}

/* `ends` has each bin's population, and gets where it ends. */
static void distribute(const item *restrict from, item *restrict to, size_t count,
                       const uint32_t *restrict bin_of, uint32_t *restrict ends, size_t bins) {
    for (uint32_t bin = 0, start = 0; bin < bins; bin++) {
        start += ends[bin];
        ends[bin] = start - ends[bin];
    }
    if (count > CACHED_ITEMS) {
        for (size_t i = 0; i < count; i++) {
            item *slot = &to[ends[bin_of[i]]++];
            __builtin_prefetch(slot + 4, 1);
            *slot = from[i];
        }
        return;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        to[ends[bin_of[i]]++] = from[i];
    }
}

/* Sorts a range into `to`, well enough that it can be cut at every multiple of `part`. */
static void sort_for_cuts(range whole, size_t part, uint32_t *tickets, int refinements) {
    const cut by = choose_cut(whole.from + whole.first, whole.count);
    uint32_t ends[MOST_BINS];
    memset(ends, 0, by.bins * sizeof *ends);
    count_bins(&by, whole.from + whole.first, whole.count, tickets + whole.first, ends);
    distribute(whole.from + whole.first, whole.to + whole.first, whole.count, tickets + whole.first,
               ends, by.bins);
    const size_t crowd = part / 4 + 4;
    for (size_t bin = 0, first = 0; bin < by.bins; first = ends[bin++]) {
        const range crowded = {whole.from, whole.to, whole.first + first, ends[bin] - first};
        if (crowded.count > crowd && crowded.first % part + crowded.count > part &&
            crowded.count < whole.count && refinements < MOST_REFINEMENTS) {
            memcpy(whole.from + crowded.first, whole.to + crowded.first,
                   crowded.count * sizeof(item));
            sort_for_cuts(crowded, part, tickets, refinements + 1);
        }
    }
}

static bool is_final(const range *whole) {
    return whole->count < FANOUT / 2 || whole->first % FANOUT + whole->count <= FANOUT;
}

/* Fills up to WAYS parts, and returns their number. */
static size_t split(const range *whole, uint32_t *tickets, range *parts) {
    const size_t end = whole->first + whole->count;
    size_t part = FANOUT, count = 0;
    while ((whole->first ^ (end - 1)) >= WAYS * part) {
        part *= WAYS;
    }
    sort_for_cuts(*whole, part, tickets, 0);
    for (size_t first = whole->first, next; first < end; first = next) {
        next = smaller((first | (part - 1)) + 1, end);
        parts[count++] = (range){whole->to, whole->from, first, next - first};
    }
    return count;
}

static void order_range(const range *whole, uint32_t *tickets) {
    if (is_final(whole)) {
        for (size_t i = whole->first; i < whole->first + whole->count; i++) {
            tickets[i] = whole->from[i].ticket;
        }
        return;
    }
    range parts[WAYS];
    for (size_t i = 0, count = split(whole, tickets, parts); i < count; i++) {
        order_range(&parts[i], tickets);
    }
}

/* A box is long if it is well above the mean and wider than a leaf of small boxes would be. */
static float4 long_sizes(const graze_box *boxes, size_t count) {
    const survey found = survey_boxes(boxes, count);
    const double leaf_share = 1 / sqrt((double)count / FANOUT);
    float4 limit = {0};
    for (int k = 0; k < 3; k++) {
        limit[k] = (float)fmax(1.9 * found.axes[k].size, leaf_share * found.axes[k].extent);
    }
    return limit;
}

/* Returns the number of shapes that occur. Long ones come first: where two nodes meet, the bounds
 * of the later sift the earlier, and those of compact boxes sift best. */
static size_t part_by_shape(const graze_box *boxes, range all, uint32_t *shape_of, range *parts) {
    const float4 limit = long_sizes(boxes, all.count);
    uint32_t ends[SHAPES] = {0}, odd_ones = 0;
    for (size_t i = 0; i < all.count; i++) {
        const float4 min = xyz_of(boxes[i].min), max = xyz_of(boxes[i].max);
        const int4 bits = (max - min > limit) & (int4){1, 2, 4, 0};
        const uint32_t shape = (uint32_t)(bits[0] | bits[1] | bits[2]);
        all.from[i].bits =
            (int4)(0.125F * min + 0.125F * max) | (int4){0, 0, 0, (int32_t)ticket_for(i)};
        shape_of[i] = SHAPES - 1 - shape;
        odd_ones += shape != 0;
    }
    if (!odd_ones) {
        *parts = all;
        return 1;
    }
    for (size_t i = 0; i < all.count; i++) {
        ends[shape_of[i]]++;
    }
    distribute(all.from, all.to, all.count, shape_of, ends, SHAPES);
    size_t count = 0;
    for (size_t shape = 0, first = 0; shape < SHAPES; first = ends[shape++]) {
        parts[count] = (range){all.to, all.from, first, ends[shape] - first};
        count += ends[shape] > first;
    }
    return count;
}

/* One level of the recursion. */
typedef struct ordering {
    range ranges[MOST_RANGES], parts[MOST_RANGES];
    uint32_t *tickets;
} ordering;

static void split_task(void *context, size_t task, uint32_t worker) {
    (void)worker;
    ordering *job = context;
    range *parts = memset(&job->parts[WAYS * task], 0, WAYS * sizeof *parts);
    if (is_final(&job->ranges[task])) {
        *parts = job->ranges[task];
    } else {
        split(&job->ranges[task], job->tickets, parts);
    }
}

static void finish_task(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const ordering *job = context;
    order_range(&job->ranges[task], job->tickets);
}

void order_for_tree(const graze_host *host, const graze_box *boxes, size_t count, void *room,
                    uint32_t *tickets) {
    ordering job;
    job.tickets = tickets;
    size_t ranges =
        part_by_shape(boxes, (range){room, (item *)room + count, 0, count}, tickets, job.ranges);
    const size_t wanted = task_count(host, count, BOXES_PER_TASK, 8);
    for (size_t reached = 1; reached < wanted && WAYS * ranges <= MOST_RANGES; reached *= 2) {
        host->parallel_for(host, ranges, split_task, &job);
        const size_t parts = WAYS * ranges;
        ranges = 0;
        for (size_t i = 0; i < parts; i++) {
            job.ranges[ranges] = job.parts[i];
            ranges += job.parts[i].count > 0;
        }
    }
    host->parallel_for(host, ranges, finish_task, &job);
}
