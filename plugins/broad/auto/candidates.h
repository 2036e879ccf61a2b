/* The pairs of a neighbour list, kept in the host's order so that it need not sort. Only those that
 * are in doubt are tested in each pass; the others are copied out as they are. */
#pragma once

#include "common/rows.h"

#define IN_DOUBT (UINT32_C(1) << 31) /* In a candidate's `a`. */

static inline graze_pair without_doubt(graze_pair candidate) {
    return (graze_pair){candidate.a & ~IN_DOUBT, candidate.b};
}

/* From a box's id to its place. Ids that count up from the first need no table. */
typedef struct place_map {
    const uint32_t *table;
    uint32_t first_id;
} place_map;

static inline uint32_t place_of(place_map map, uint32_t id) {
    return map.table ? map.table[id] : id - map.first_id;
}

/* A zeroed one is empty. */
typedef struct candidate_pairs {
    store pairs;
    size_t count;
    size_t doubtful; /* With the padding of the groups. */
    store live;      /* A bit for each that overlaps. */
    store groups;    /* doubtful_group, chunk by chunk. */
    store chunks;    /* Where each one's groups start, and their end. */
} candidate_pairs;

/* Drops the pairs of which an id has 0 in `stays`, not 1. */
void candidates_sift(candidate_pairs *self, const uint8_t *stays);
/* Merges sorted pairs in. */
graze_status candidates_add(candidate_pairs *self, const graze_host *host, const graze_pair *fresh,
                            size_t count);
/* Reports those that overlap and are wanted. */
graze_status candidates_report(candidate_pairs *self, const intake *in, place_map places);
void candidates_release(candidate_pairs *self, const graze_host *host);

/* The kernels behind these. */

enum {
    CHUNK_PAIRS = 4096, /* Candidates that one thread retests and copies. */
    GROUP_PAIRS = 64,
    CANDIDATES_AHEAD = 512, /* The distance of a prefetch. So many of padding follow the last. */
};

/* A chunk's last group is filled up with repeats. */
typedef struct doubtful_group {
    uint64_t overlapping;        /* A bit for each, as last tested. */
    uint16_t index[GROUP_PAIRS]; /* Among the chunk's candidates. */
} doubtful_group;

typedef struct candidate_chunk {
    const graze_pair *pairs;
    uint64_t *live;
    doubtful_group *groups;
    size_t group_count;
} candidate_chunk;

/* Brings the `live` bits up to date, and returns how many are set. */
typedef size_t retest_kernel(const intake *in, place_map places, candidate_chunk chunk);
AT_EACH_LEVEL(retest_kernel, retest_chunk);

/* Writes the `count` live candidates. */
typedef void copy_live_kernel(candidate_chunk chunk, size_t count, graze_pair *to);
AT_EACH_LEVEL(copy_live_kernel, copy_live);
