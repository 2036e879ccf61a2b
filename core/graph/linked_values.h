/* The value that a link gives an attribute, at the load and in the run. */
#pragma once

#include "graph/graph.h"

/* The numbers to a point or frame that this attribute holds, or 0 if it holds neither. */
size_t gz_item_width(const gz_component *component, const graze_attribute *attribute);
/* Turns frames into their centres, or points into frames that are not turned. With equal widths, or
 * either 0, the list stays as it is. */
graze_status gz_convert_items(gz_arena *arena, size_t from_width, size_t to_width,
                              graze_reals *list);
/* Lists the link among the graph's live ones, if its source may move. */
graze_status gz_note_live_link(gz_live_link link);
