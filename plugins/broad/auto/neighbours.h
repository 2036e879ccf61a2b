/* Neighbour lists (Verlet, 1967) for crowded boxes that barely move, as in a pile. Each box may
 * shift within a margin, and only one that leaves it looks for partners. The candidates are kept in
 * the host's order, so it need not sort. Those that overlap by more than two margins are copied out
 * untested, and only the doubtful ones are tested again. */
#pragma once

#include "auto/fallback.h"

/* A zeroed one is empty. */
typedef struct neighbours {
    float margin[3];
    size_t count;         /* Of the boxes that the lists are for; 0 if there are no lists. */
    store grown;          /* By place: the box with its margin. */
    store places;         /* By id. */
    fallback_chain chain; /* Over `grown`. */
    store candidates;     /* The pairs of grown boxes, sorted. */
    size_t candidate_count;
    store live;   /* A bit for each candidate that overlaps. */
    store groups; /* doubtful_group, chunk by chunk. */
    store chunks; /* Where each one's groups start, and their end. */
} neighbours;

/* Makes the lists anew, and reports the pairs in place of any so far. */
graze_status neighbours_start(neighbours *self, const intake *in, const float margin[3]);
/* Reports the pairs. If the lists have ceased to fit or to pay, it instead sets `count` to 0. */
graze_status neighbours_follow(neighbours *self, const intake *in);
void neighbours_release(neighbours *self, const graze_host *host);

/* The kernels behind these. */

enum {
    CHUNK_PAIRS = 4096, /* Candidates that one thread retests and copies. */
    GROUP_PAIRS = 8,
};

#define IN_DOUBT (UINT32_C(1) << 31) /* In a candidate's `a`. */

static inline graze_pair without_doubt(graze_pair candidate) {
    return (graze_pair){candidate.a & ~IN_DOUBT, candidate.b};
}

/* A chunk's last group is filled up with pairs of one box, which always overlap. */
typedef struct doubtful_group {
    graze_pair tickets[GROUP_PAIRS];
    uint16_t index[GROUP_PAIRS]; /* Among the chunk's candidates. */
    uint32_t overlapping;        /* A bit for each, as last tested. */
} doubtful_group;

/* Sets a bit for each box that has moved more than `share` of the margin from the middle of its
 * grown box, or has other static or set bits. Returns their number. */
typedef size_t find_movers_kernel(const graze_box *boxes, const graze_box *grown, size_t count,
                                  const float margin[3], float share, uint64_t *movers);
AT_EACH_LEVEL(find_movers_kernel, find_movers);

/* Brings a chunk's `live` bits up to date, and returns how many are set. */
typedef size_t retest_kernel(const intake *in, doubtful_group *groups, size_t count,
                             uint64_t *live);
AT_EACH_LEVEL(retest_kernel, retest_chunk);

/* Writes a chunk's `count` live candidates. */
typedef void copy_live_kernel(const graze_pair *candidates, const uint64_t *live, size_t count,
                              graze_pair *to);
AT_EACH_LEVEL(copy_live_kernel, copy_live);
