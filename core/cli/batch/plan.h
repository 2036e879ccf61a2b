/* The runs of a batch: one for each combination of the varied values. */
#pragma once

#include "cli/run/schedule.h"
#include "cli/variation.h"
#include "output/recorder.h"

/* A table of `graze run`, to which every run adds its rows. */
typedef struct gz_series {
    const char *option, *path;
    const gz_format *format;
} gz_series;

enum {
    GZ_MOST_SERIES = 6
};

typedef struct gz_plan {
    gz_invocation *call;
    const char *scene, *table;
    gz_stop stop;
    gz_variations variations;
    const char **nodes; /* Whose poses the table holds. */
    gz_series series[GZ_MOST_SERIES];
    size_t series_count;
    uint64_t every; /* Steps between the samples of a series; 0 for only the last. */
    /* Of processes that share the batch through its journal, taking the runs in turn. */
    uint32_t rank, ranks;
    size_t node_count;
} gz_plan;

/* The plan lasts as long as the invocation. */
graze_status gz_plan_read(gz_plan *plan, gz_invocation *call);
