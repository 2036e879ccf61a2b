/* The order of a tree's boxes. */
#pragma once

#include "common/intake.h"

/* Writes the ticket of each box, so that every aligned run of 16, 64, 256 ... lies close together.
 * `room` is aligned memory to work in, as large as the boxes. */
void order_for_tree(const graze_host *host, const graze_box *boxes, size_t count, void *room,
                    uint32_t *tickets);
