/* How the volume of a body's shapes is spread. */
#pragma once

#include "graph/engine.h"

/* Of all the body's shapes, in its frame. Where two overlap, both count. */
graze_status measure_body(gz_engine *engine, const gz_state *state, gz_moments *total);
