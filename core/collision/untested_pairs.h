/* The warning for objects that would pass through each other. */
#pragma once

#include "collision/stages.h"

/* The kinds of object seen so far. A zeroed one is empty; free it with gz_array_free. */
typedef GZ_ARRAY(struct gz_object_kind) gz_object_kinds;

/* Looks at the objects added in this epoch. It warns once for each two kinds of object that may
 * pair, but have no test between them. */
graze_status gz_warn_of_untested_pairs(gz_object_kinds *kinds, const gz_engine *engine);
