/* What a broad phase has reported, on its way to the exact, sorted list. */
#pragma once

#include "collision/broad/changes.h"
#include "collision/broad/pairs.h"

typedef struct gz_answer {
    const graze_broad_pass *pass;
    const gz_box_history *history;
    gz_pair_list *lists; /* One a thread. */
    size_t kept;         /* So many at the start of the first list are not of the answer. */
    bool exact;          /* The plugin says that it has no extras and no repeats. */
} gz_answer;

/* Moves the exact pairs to the first list, behind the kept ones and in order. Pairs that come in
 * order are only read. GRAZE_PLUGIN_FAILED comes with a `stranger`: not two of the pass's boxes. */
graze_status gz_settle_answer(const gz_answer *answer, graze_pair *stranger, bool *was_in_order);
