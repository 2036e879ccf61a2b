/* Sort-tile-recursive ordering (Leutenegger, Lopez and Edgington, 1997) by counting sorts. Each
 * range is cut by whichever of its six bounds varies most, so that boxes part by shape as well as
 * by place, and by rank, so that no spacing of the boxes can unbalance the tree. */
#include "common/tree_order.h"

#include "common/survey.h"
#include "common/tree.h"

#include <math.h>

enum {
    MOST_BINS = 256,
    MOST_REFINEMENTS = 8,
    BOXES_PER_TASK = 2048,
};

typedef struct item {
    float bounds[7]; /* As in a graze_box; the fourth holds a bin's number. */
    uint32_t ticket;
} item;

/* Its items are in `from`; the same range of `to` is free. */
typedef struct range {
    item *from, *to;
    size_t first, count;
} range;

typedef struct cut {
    size_t bound, bins;
    float start, scale;
} cut;

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

static quad lower(quad a, quad b) {
#ifdef __x86_64__
    return __builtin_ia32_minps(a, b);
#else
    return (quad){fminf(a[0], b[0]), fminf(a[1], b[1]), fminf(a[2], b[2])};
#endif
}

static quad higher(quad a, quad b) {
    return -lower(-a, -b);
}

/* The second least and second greatest of a sample, which one stray cannot move. */
static void trimmed_range(const item *items, size_t count, size_t offset, quad *low, quad *high) {
    const size_t samples = count > 1024 ? 32 : 12;
    quad lowest = {INFINITY, INFINITY, INFINITY, INFINITY}, highest = -lowest;
    quad next_lowest = lowest, next_highest = highest;
    for (size_t i = 0; i < samples; i++) {
        const quad value = *(const quad *)(items[sample_place(i, count)].bounds + offset);
        next_lowest = lower(next_lowest, higher(lowest, value));
        next_highest = higher(next_highest, lower(highest, value));
        lowest = lower(lowest, value);
        highest = higher(highest, value);
    }
    *low = next_lowest;
    *high = next_highest;
}

static cut choose_cut(const item *items, size_t count) {
    quad low[2], high[2];
    trimmed_range(items, count, 0, &low[0], &high[0]);
    trimmed_range(items, count, 4, &low[1], &high[1]);
    cut best = {.bins = smaller(count / 2, MOST_BINS)};
    float widest = -1;
    for (size_t half = 0; half < 2; half++) {
        for (size_t k = 0; k < 3; k++) {
            const float spread = 0.5F * high[half][k] - 0.5F * low[half][k];
            best.bound = spread > widest ? 4 * half + k : best.bound;
            widest = spread > widest ? spread : widest;
        }
    }
    /* The sampled range takes the middle half of the bins. If it is empty, the scale is infinite:
     * the bins then part what is below, at and above its one value. */
    best.start =
        0.5F * low[best.bound / 4][best.bound % 4] + 0.5F * high[best.bound / 4][best.bound % 4];
    best.scale = fminf(0.25F * (float)best.bins / widest, 0x1p127F);
    return best;
}

static inline size_t bin_of(const cut *by, const item *one, float middle, float last) {
    const float bin = (one->bounds[by->bound] - by->start) * by->scale + middle;
    const float capped = bin < last ? bin : last;
    const int whole = (int)(capped > 0 ? capped : 0);
    return (size_t)whole;
}

/* Sorts `from` into `to` well enough that it can be cut at every multiple of `part`. `offset` is
 * how far into the first part the items begin. */
static void sort_for_cuts(item *from, item *to, size_t count, size_t offset, size_t part,
                          int refinements) {
    const cut by = choose_cut(from, count);
    const float middle = 0.5F * (float)by.bins, last = (float)(by.bins - 1);
    uint32_t ends[MOST_BINS + 1];
    memset(ends, 0, (by.bins + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++) {
        const uint32_t bin = (uint32_t)bin_of(&by, &from[i], middle, last);
        memcpy(&from[i].bounds[3], &bin, sizeof bin);
        ends[bin + 1]++;
    }
    for (size_t bin = 1; bin < by.bins; bin++) {
        ends[bin] += ends[bin - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[ends[*(const row_word *)&from[i].bounds[3]]++] = from[i];
    }
    for (size_t at = part - offset; at < count && refinements < MOST_REFINEMENTS; at += part) {
        const uint32_t bin = *(const row_word *)&to[at].bounds[3];
        const size_t first = bin ? ends[bin - 1] : 0, size = ends[bin] - first;
        if (first < at && size > part / 4 + 4 && size < count) {
            memcpy(from + first, to + first, size * sizeof *to);
            sort_for_cuts(from + first, to + first, size, (offset + first) % part, part,
                          refinements + 1);
            at += (first + size - 1 - at) / part * part;
        }
    }
}

/* Returns the size of the parts, which are then in `to`. */
static size_t split(const range *whole) {
    size_t part = FANOUT;
    while (4 * part < whole->count) {
        part *= 4;
    }
    sort_for_cuts(whole->from + whole->first, whole->to + whole->first, whole->count, 0, part, 0);
    return part;
}

static range part_of(const range *whole, size_t offset, size_t part) {
    return (range){whole->to, whole->from, whole->first + offset,
                   smaller(part, whole->count - offset)};
}

static void order_range(const range *whole, uint32_t *tickets) {
    if (whole->count <= FANOUT) {
        for (size_t i = whole->first; i < whole->first + whole->count; i++) {
            tickets[i] = whole->from[i].ticket;
        }
        return;
    }
    const size_t part = split(whole);
    for (size_t offset = 0; offset < whole->count; offset += part) {
        const range next = part_of(whole, offset, part);
        order_range(&next, tickets);
    }
}

/* One level of the recursion, with room for four parts of each range. */
typedef struct ordering {
    const range *ranges;
    range *parts;
    uint32_t *tickets;
} ordering;

static void split_task(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const ordering *job = context;
    const range *whole = &job->ranges[task];
    range *parts = &job->parts[4 * task];
    memset(parts, 0, 4 * sizeof *parts);
    if (whole->count <= FANOUT) {
        *parts = *whole;
        return;
    }
    const size_t part = split(whole);
    for (size_t offset = 0; offset < whole->count; offset += part) {
        *parts++ = part_of(whole, offset, part);
    }
}

static void finish_task(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const ordering *job = context;
    order_range(&job->ranges[task], job->tickets);
}

graze_status order_for_tree(const graze_host *host, const graze_box *boxes, size_t count,
                            uint32_t *tickets) {
    const range all = {graze_scratch(host, count, sizeof(item)),
                       graze_scratch(host, count, sizeof(item)), 0, count};
    REQUIRE_MEMORY(all.from && all.to);
    for (size_t i = 0; i < count; i++) {
        memcpy(&all.from[i], &boxes[i], sizeof(item));
        all.from[i].ticket = ticket_for(i);
    }
    ordering job = {.ranges = &all, .tickets = tickets};
    size_t ranges = 1;
    for (const size_t wanted = task_count(host, count, BOXES_PER_TASK, 16); ranges < wanted;) {
        REQUIRE_MEMORY(job.parts = graze_scratch(host, 4 * ranges, sizeof(range)));
        host->parallel_for(host, ranges, split_task, &job);
        job.ranges = job.parts;
        ranges *= 4;
    }
    host->parallel_for(host, ranges, finish_task, &job);
    return GRAZE_OK;
}
