/* The load-time warning for objects that would pass through each other. */
#pragma once

#include "collision/stages.h"

/* Warns once for each two kinds of object that may pair, but have no test between them. */
graze_status gz_warn_of_untested_pairs(gz_engine *engine);
