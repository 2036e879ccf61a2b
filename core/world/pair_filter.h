/* Which two models may collide at all, wherever they are. */
#pragma once

#include "world/model.h"

typedef enum gz_pair_verdict {
    GZ_PAIR_KEPT,
    GZ_PAIR_INACTIVE,
    GZ_PAIR_EMPTY,
    GZ_PAIR_ONE_BODY,
    GZ_PAIR_BOTH_STATIC,
    GZ_PAIR_BOTH_PLANES,
    GZ_PAIR_BOTH_SENSORS,
    GZ_PAIR_NO_SELF_COLLISION,
    GZ_PAIR_SHARED_GROUP,
    GZ_PAIR_LAYERS_APART,
} gz_pair_verdict;

/* The first rule that drops the pair. `a` and `b` may be one model. */
gz_pair_verdict gz_judge_pair(const gz_model *a, const gz_model *b);
/* The rule in a user's words, and what to change. Null for a pair that is kept. */
const char *gz_verdict_cause(gz_pair_verdict verdict);
const char *gz_verdict_remedy(gz_pair_verdict verdict);
