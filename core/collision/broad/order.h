/* The one order that a broad phase's pairs end in: by lower id, then by higher. */
#pragma once

#include "base/cpu.h"

/* Sorts pairs that have the lower id first, all below `id_limit`. The first `sorted` are in order
 * already. It works in the host's scratch memory. */
graze_status gz_sort_pairs(const graze_host *host, graze_pair *pairs, size_t sorted, size_t count,
                           uint32_t id_limit);
/* Merges `left` sorted pairs into `count` others, which have room for them behind. */
void gz_merge_pairs(graze_pair *pairs, size_t count, const graze_pair *added, size_t left);

enum {
    GZ_PARTNER_PADDING = 16,
    GZ_LONG_PARTNER_LIST = 128,
};

/* The higher ids of the pairs, grouped by the lower id. */
typedef struct gz_partner_lists {
    const uint32_t *starts;   /* Of each id's list, and their end. */
    const uint32_t *partners; /* With GZ_PARTNER_PADDING more after them. */
} gz_partner_lists;

/* Writes the pairs of the lower ids from `first` to `end` where their lists are: in order, but for
 * the lists longer than GZ_LONG_PARTNER_LIST. Returns whether there are such. */
GZ_DECLARE_KERNEL(bool, gz_rank_partners,
                  (const gz_partner_lists *lists, uint32_t first, uint32_t end, graze_pair *pairs));
