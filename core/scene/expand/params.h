/* The Params and Repeat indices in scope. A zeroed gz_params is empty. */
#pragma once

#include "base/arena.h"
#include "base/name_map.h"
#include "base/status.h"
#include "base/words.h"

typedef struct gz_param gz_param;
struct gz_param {
    const char *name;
    const char *text; /* Null if it is a number. */
    double number;
    gz_param *hidden, *earlier;
};

typedef struct gz_params {
    gz_name_map by_name;
    gz_param *latest, *unused;
} gz_params;

/* The new param hides any of its name, and keeps its name and text without a copy. */
graze_status gz_declare_param(gz_params *params, gz_arena *arena, gz_param given);
const gz_param *gz_find_param(const gz_params *params, gz_word name);
/* Ends the scope of all that were declared since `latest` was `mark`. */
void gz_forget_params(gz_params *params, const gz_param *mark);
