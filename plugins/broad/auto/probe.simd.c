/* Looks boxes up in kept columns. It works through lists, a stage at a time, so that many lines are
 * on their way from memory at once. */
#define AT_MOST_EIGHT_LANES
#include "auto/codes.h"

enum {
    PROBES_AT_ONCE = 64,
    WINDOW = 64, /* Entries that a probe tests at once: most need no more. */
    WINDOWS_KEPT = 2 * PROBES_AT_ONCE,
};

typedef struct probe {
    const sorted_column *column;
    uint8_t code[CODE_BYTES]; /* But FIRST_BIN has the low byte of its last bin. */
    uint32_t ticket;
    uint32_t first, end; /* The bins of the entries that may reach it; then those entries. */
} probe;

typedef struct window {
    uint64_t bits;
    const uint32_t *tickets;
    uint32_t own;
} window;

/* Takes one bit from every window in each round, and drops the boxes that are not in place. */
static void list_candidates(column_sweep *self, const uint8_t *in_place, window *windows,
                            size_t count) {
    while (count) {
        size_t left = 0, waiting = self->waiting;
        for (size_t i = 0; i < count; i++) {
            window next = windows[i];
            const uint32_t other = next.tickets[__builtin_ctzll(next.bits)];
            self->candidates.a[waiting] = next.own;
            self->candidates.b[waiting] = other;
            waiting += in_place[other >> TICKET_SHIFT];
            next.bits &= next.bits - 1;
            windows[left] = next;
            left += next.bits != 0;
        }
        if ((self->waiting = waiting) >= CANDIDATES_AT_ONCE) {
            AT_THIS_LEVEL(test_candidates)(self);
        }
        count = left;
    }
}

static void find_entries(probe *probes, size_t count) {
    for (probe *next = probes; next < probes + count; next++) {
        const sorted_column *column = next->column;
        next->first = column->starts[next->first];
        next->end = column->starts[next->end];
        __builtin_prefetch(column->tickets + (next->first + next->end) / 2);
    }
}

static void run_probes(column_sweep *self, const uint8_t *in_place, probe *probes, size_t count) {
    window windows[WINDOWS_KEPT];
    size_t kept = 0, tests = 0;
    find_entries(probes, count);
    for (const probe *next = probes; next < probes + count; next++) {
        const size_t stride = next->column->stride;
        const code_lanes own = splat_code(next->code, 1);
        const bytes last = splat_bytes(next->code[FIRST_BIN]);
        const bytes length = splat_bytes(next->code[LENGTH]);
        size_t first = next->first;
        do {
            uint64_t bits = 0;
            GZ_UNROLLED for (size_t lane = 0; lane < WINDOW; lane += BYTE_LANES) {
                const uint8_t *at = next->column->planes + first + lane;
                const bytes gap = excess(last - load_bytes(at + FIRST_BIN * stride),
                                         load_bytes(at + LENGTH * stride));
                bits |= (uint64_t)zero_lanes(excess(gap, length) | apart_from(&own, at, stride))
                        << lane;
            }
            const size_t left = next->end - first;
            bits &= left < WINDOW ? (UINT64_C(1) << left) - 1 : UINT64_MAX;
            windows[kept] = (window){bits, next->column->tickets + first, next->ticket};
            if ((kept += bits != 0) == WINDOWS_KEPT) {
                list_candidates(self, in_place, windows, kept);
                kept = 0;
            }
            tests += WINDOW;
        } while ((first += WINDOW) < next->end);
    }
    list_candidates(self, in_place, windows, kept);
    self->tests += tests;
}

GZ_INLINE void make_probe(const column_sweep *self, const sorted_column *column, uint64_t code,
                          uint32_t ticket, probe *made) {
    const uint32_t bin = first_bin_of(code);
    const uint32_t last = (uint32_t)last_bin(self, bin, (uint8_t)(code >> 8 * LENGTH), ticket);
    const uint32_t reach = column->longest < LONGEST_CODED ? column->longest : bin;
    GZ_UNROLLED for (int k = 0; k < CODE_BYTES; k++) {
        made->code[k] = (uint8_t)(code >> 8 * k);
    }
    made->code[FIRST_BIN] = (uint8_t)last;
    made->column = column;
    made->ticket = ticket;
    made->first = bin - (uint32_t)smaller(reach, bin);
    made->end = last + 1;
    __builtin_prefetch(column->starts + made->first);
    __builtin_prefetch(column->starts + made->end);
}

bool AT_THIS_LEVEL(probe_some_columns)(column_sweep *self, const kept_columns *kept,
                                       const probe_set *probes, const entry_stream *stream,
                                       size_t first, size_t end) {
    probe waiting[PROBES_AT_ONCE];
    size_t count = 0;
    for (size_t number = first; number < end; number++) {
        const sorted_column *column = &kept->columns[number];
        const size_t total = column->count ? entries_in(stream, number) : 0;
        for (size_t i = 0, block = number; i < total; i++) {
            block = i && i % BLOCK_ENTRIES == 0 ? stream->next_block[block] : block;
            const column_entry entry = stream->entries[block * BLOCK_ENTRIES + i % BLOCK_ENTRIES];
            const uint32_t place = probes->places[entry.ticket >> TICKET_SHIFT];
            make_probe(self, column, entry.code, ticket_for(place), &waiting[count]);
            if (++count == PROBES_AT_ONCE) {
                run_probes(self, probes->in_place, waiting, count);
                count = 0;
                if (sweep_effort(self) > self->budget) {
                    return false;
                }
            }
        }
    }
    run_probes(self, probes->in_place, waiting, count);
    return true;
}
