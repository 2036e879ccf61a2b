/* The built-in workloads of `graze bench`. */
#pragma once

#include <graze/broad_phase.h>

typedef struct gz_workload gz_workload;

/* Null past the last. */
const char *gz_workload_name(size_t index);
/* Null if there is none. */
const gz_workload *gz_find_workload(const char *name);

typedef struct gz_recipe {
    const gz_workload *workload;
    uint32_t boxes, frames;
    uint64_t seed;
} gz_recipe;

/* Fills at most the recipe's number of boxes, and returns how many. */
size_t gz_make_frame(const gz_recipe *recipe, uint32_t frame, graze_box *boxes);
