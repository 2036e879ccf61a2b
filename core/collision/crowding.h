/* Refusing a pass whose pairs would take all memory, as when many bodies are left at one point. */
#pragma once

#include "graph/engine.h"

/* Before the broad phase, when many models have been added: looks for such a heap around a few. */
graze_status gz_probe_for_crowds(const gz_world *world);
/* After it, when the world has its pairs. */
graze_status gz_limit_pairs(const gz_world *world);
