/* The sweep along a column, on bytes, and the exact test of what it finds. */
#define AT_MOST_EIGHT_LANES
#include "auto/codes.h"
#include "auto/four_pairs.h"

enum {
    STEPS_AT_ONCE = 4,           /* Between two looks at whether any run goes on. */
    MOST_ALONE = BYTE_LANES / 8, /* More long entries in a vector are swept with the others. */
    STEPS_KEPT = 256,
    LOG_ROOM = STEPS_KEPT + STEPS_AT_ONCE + GZ_LANES,
    PAIRS_AHEAD = 24,
    PADDING_MARK = 0x80, /* No box has it, so as one's own it bars just the padding. */
};

#define MANY_CANDIDATES 0.25 /* For each box. */

/* Whether so many boxes will be tested that each is best prefetched as the sweep reaches it. The
 * sweep then hides the wait, which is long if the box lies in another thread's cache. */
GZ_INLINE bool sweep_prefetches(const column_sweep *self) {
    const column_work *work = &self->layout->work;
    return self->in->count > BOXES_IN_REACH && work->pairs + work->misses > MANY_CANDIDATES;
}

/* A side of a candidate is a ticket, or an index into `tickets` if there are any. */
GZ_INLINE const graze_box *box_of(const graze_box *boxes, const uint32_t *tickets, uint32_t side) {
    return box_at(boxes, tickets ? tickets[side] : side);
}

/* Writes the ids of all four, and returns a bit for each pair that overlaps. */
GZ_INLINE unsigned test_four(const graze_box *boxes, const uint32_t *tickets,
                             const candidate_list *list, size_t first, graze_pair *to) {
    const graze_box *sides[8];
    GZ_UNROLLED for (size_t i = 0; i < 4; i++) {
        sides[2 * i] = box_of(boxes, tickets, list->a[first + i]);
        sides[2 * i + 1] = box_of(boxes, tickets, list->b[first + i]);
    }
    return test_four_pairs(sides, (four_pairs *)to);
}

static size_t drop_unwanted(const intake *in, const uint32_t *tickets, candidate_list *list,
                            size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t a = list->a[kept] = list->a[i], b = list->b[kept] = list->b[i];
        kept += graze_pair_wanted(in->pass, box_of(in->boxes, tickets, a),
                                  box_of(in->boxes, tickets, b));
    }
    return kept;
}

GZ_INLINE void test_list(column_sweep *self, const uint32_t *tickets, candidate_list *list,
                         size_t listed) {
    const graze_box *boxes = self->in->boxes;
    const bool prefetch = self->in->count > BOXES_IN_REACH && !(tickets && sweep_prefetches(self));
    const size_t count = filter_of(self->in->pass).any_sets
                             ? drop_unwanted(self->in, tickets, list, listed)
                             : listed;
    memset(list->a + count, 0, (PAIRS_AHEAD + 4) * sizeof *list->a);
    memset(list->b + count, 0, (PAIRS_AHEAD + 4) * sizeof *list->b);
    size_t pairs = 0;
    for (size_t first = 0; first < count; first += GRAZE_PAIR_SINK_ROOM) {
        graze_pair *start = graze_pair_sink_reserve(self->sink, GRAZE_PAIR_SINK_ROOM), *to = start;
        const size_t some = smaller(count - first, GRAZE_PAIR_SINK_ROOM);
        /* The gaps are closed afterwards, so that no load waits to learn where a store goes. */
        uint8_t overlapping[GRAZE_PAIR_SINK_ROOM / 4];
        size_t i = 0;
        do {
            if (prefetch) {
                GZ_UNROLLED for (size_t k = PAIRS_AHEAD; k < PAIRS_AHEAD + 4; k++) {
                    __builtin_prefetch(box_of(boxes, tickets, list->a[first + i + k]));
                    __builtin_prefetch(box_of(boxes, tickets, list->b[first + i + k]));
                }
            }
            overlapping[i / 4] = (uint8_t)test_four(boxes, tickets, list, first + i, start + i);
        } while ((i += 4) < some);
        overlapping[i / 4 - 1] &= (uint8_t)(15 >> (i - some));
        for (size_t k = 0; k < i; k += 4) {
            to = store_chosen_pairs(to, *(const four_pairs *)(start + k), overlapping[k / 4]);
        }
        self->sink->next = to;
        pairs += (size_t)(to - start);
    }
    self->pairs += pairs;
    self->misses += listed - pairs;
}

void AT_THIS_LEVEL(test_candidates)(column_sweep *self) {
    test_list(self, NULL, &self->candidates, self->waiting);
    self->waiting = 0;
}

/* The steps of a sweep that found something: each of its bits is a candidate, of the entries that
 * lie so much further than `own` and `other`. */
typedef struct step_log {
    uint32_t bits[LOG_ROOM], own[LOG_ROOM], other[LOG_ROOM];
} step_log;

/* The number of the one bit that is set in each lane: the exponent that it has as a float. */
GZ_INLINE ints bit_numbers(ints bit) {
    return ((ints) __builtin_convertvector(bit, gz_lanes) >> 23 & 0xff) - 127;
}

/* Takes one bit from every step in each round, so that there is no branch to mispredict. */
static __attribute__((nonnull)) void test_steps(column_sweep *self, const uint32_t *tickets,
                                                step_log *log, size_t count) {
    candidate_list list;
    size_t listed = 0;
    while (count) {
        size_t left = 0;
        store_ints(log->bits + count, splat_ints(0));
        store_ints(log->own + count, splat_ints(0));
        store_ints(log->other + count, splat_ints(0));
        for (size_t i = 0; i < count; i += GZ_LANES) {
            const ints bits = load_ints(log->bits + i),
                       rest = bits & (ints)((unsigned_ints)bits - 1);
            const ints own = load_ints(log->own + i), other = load_ints(log->other + i);
            const ints lane = bit_numbers(bits ^ rest);
            store_ints(list.a + listed + i, own + lane);
            store_ints(list.b + listed + i, other + lane);
            const unsigned more = gz_mask_bits(rest == 0) ^ ((1U << GZ_LANES) - 1);
            compress_store(log->bits + left, rest, more);
            compress_store(log->own + left, own, more);
            compress_store(log->other + left, other, more);
            left += count_lanes(more);
        }
        if ((listed += count) >= CANDIDATES_AT_ONCE || !left) {
            test_list(self, tickets, &list, listed);
            listed = 0;
        }
        count = left;
    }
}

/* One entry against a vector of others at a time. */
static void sweep_alone(column_sweep *self, const sorted_column *column, size_t entry) {
    const size_t stride = column->stride;
    const uint8_t *at = column->planes + entry;
    const size_t bin = (size_t)at[FIRST_BIN_HIGH * stride] << 8 | at[FIRST_BIN * stride];
    const size_t end =
        column->starts[last_bin(self, bin, at[LENGTH * stride], column->tickets[entry]) + 1];
    const code_lanes own = splat_code(at, stride);
    for (size_t other = entry + 1; other < end; other += BYTE_LANES) {
        uint64_t bits = zero_lanes(apart_from(&own, column->planes + other, stride));
        bits &= (UINT64_C(1) << smaller(end - other, BYTE_LANES)) - 1;
        for (; bits; bits &= bits - 1) {
            self->candidates.a[self->waiting] = column->tickets[entry];
            self->candidates.b[self->waiting++] =
                column->tickets[other + (size_t)__builtin_ctzll(bits)];
        }
        if (self->waiting >= CANDIDATES_AT_ONCE) {
            AT_THIS_LEVEL(test_candidates)(self);
        }
    }
    self->tests += end - entry;
}

/* Lane k tests entry first + k against the next, then the one after, and so on while any lane is in
 * reach. Bins are compared by their low byte, which can only let too much through. */
GZ_INLINE size_t sweep_together(column_sweep *self, const sorted_column *column, size_t first,
                                uint32_t lanes, step_log *log, size_t logged) {
    const size_t stride = column->stride;
    const uint8_t *at = column->planes + first, *end = column->planes + column->count;
    const code_lanes own = {load_bytes(at + LOW_U * stride), load_bytes(at + HIGH_U * stride),
                            load_bytes(at + LOW_V * stride), load_bytes(at + HIGH_V * stride),
                            load_bytes(at + MARKS * stride) | PADDING_MARK};
    const bytes bin = load_bytes(at + FIRST_BIN * stride);
    const bytes length = load_bytes(at + LENGTH * stride);
    uint32_t other = (uint32_t)first;
    bytes beyond = {0};
    do {
        GZ_UNROLLED for (int step = 0; step < STEPS_AT_ONCE; step++) {
            beyond = excess(load_bytes(++at + FIRST_BIN * stride) - bin, length);
            const uint32_t bits = zero_lanes(beyond | apart_from(&own, at, stride)) & lanes;
            log->bits[logged] = bits;
            log->own[logged] = (uint32_t)first;
            log->other[logged] = ++other;
            logged += bits != 0;
        }
        if (__builtin_expect(logged >= STEPS_KEPT, 0)) {
            test_steps(self, column->tickets, log, logged);
            logged = 0;
        }
    } while (zero_lanes(beyond) & lanes && at + 1 < end);
    self->tests += (other - first) * BYTE_LANES;
    return logged;
}

bool AT_THIS_LEVEL(sweep_column)(column_sweep *self, const sorted_column *shared) {
    const sorted_column column = *shared;
    const bytes longest = splat_bytes((uint8_t)(self->layout->long_entry - 1));
    const bool prefetch = sweep_prefetches(self);
    step_log log;
    size_t logged = 0;
    for (size_t first = 0; first < column.count; first += BYTE_LANES) {
        const bytes length = load_bytes(column.planes + LENGTH * column.stride + first);
        const uint32_t real =
            (uint32_t)((UINT64_C(1) << smaller(column.count - first, BYTE_LANES)) - 1);
        uint32_t together = zero_lanes(excess(length, longest)) & real;
        if (__builtin_popcount(real ^ together) > MOST_ALONE) {
            together = zero_lanes(excess(length, splat_bytes(LONGEST_CODED - 1))) & real;
        }
        const size_t end = prefetch ? smaller(first + BYTE_LANES, column.count) : 0;
#pragma GCC unroll 8
        for (size_t i = first; i < end; i++) {
            __builtin_prefetch(box_at(self->in->boxes, column.tickets[i]));
        }
        logged = sweep_together(self, &column, first, together, &log, logged);
        for (uint32_t alone = real ^ together; alone; alone &= alone - 1) {
            sweep_alone(self, shared, first + (size_t)__builtin_ctz(alone));
        }
        if (sweep_effort(self) > self->budget) {
            return false;
        }
    }
    if (logged) {
        test_steps(self, column.tickets, &log, logged);
    }
    return true;
}
