/* Finds how far the boxes have the ids that are expected of them. */
#pragma once

#include "common/intake.h"

enum {
    IDS_AT_ONCE = 64
};

/* Skips from `first`, IDS_AT_ONCE places at a time and not beyond `end`, while each box has the id
 * that `ids` holds for its place; or, if that is null, the place itself. Returns where it stops. */
typedef size_t skip_ids_kernel(const graze_box *boxes, const uint32_t *ids, size_t first,
                               size_t end);
AT_EACH_LEVEL(skip_ids_kernel, skip_same_ids);
