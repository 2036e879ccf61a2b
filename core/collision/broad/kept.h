/* The pairs that the host keeps, in order, while their boxes rest. */
#pragma once

#include "collision/broad/changes.h"

/* What the last merge added. A box that moves mostly moves again, so the next pass finds most stale
 * pairs here and need not look every pair up. A zeroed one knows nothing. */
typedef struct gz_last_merge {
    bool known;
    bool deferred; /* `places` are those of the stale pairs, which are still in the list. */
    GZ_ARRAY(uint32_t) movers; /* Ids, none of which had a pair before it. */
    GZ_ARRAY(uint32_t) places; /* Of the added pairs. */
} gz_last_merge;

/* Drops the pairs of boxes that have changed or gone, and lowers `count` to those that stay. If
 * they are very few in a long list it sets `deferred` instead, and leaves them to
 * gz_replace_stale_pairs. */
graze_status gz_drop_stale_pairs(const graze_host *host, gz_box_history *history,
                                 gz_last_merge *last, graze_pair *pairs, size_t *count);
/* Merges the sorted pairs that follow the `kept` ones into them. Any that are kept have been
 * through gz_drop_stale_pairs. */
graze_status gz_merge_with_kept(const graze_host *host, gz_last_merge *last, graze_pair *pairs,
                                size_t kept, size_t added);
/* Puts the sorted pairs that follow the `kept` ones in the stead of the deferred stale ones. Only
 * the stretches whose place changes are moved: none, if the movers have kept their partners. */
graze_status gz_replace_stale_pairs(const graze_host *host, gz_last_merge *last, graze_pair *pairs,
                                    size_t kept, size_t added);
void gz_last_merge_free(gz_last_merge *last);
