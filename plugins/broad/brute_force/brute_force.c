/* Tests every pair, one box against a vector of others. */
#include "common/lineup.h"

typedef struct brute_force {
    intake in;
    double region[6]; /* The pipeline reads it, and leaves out the models beyond. */
} brute_force;

static graze_status end_serially(void *self, graze_pair_sink *pairs) {
    (void)pairs;
    return test_all_pairs(self, false);
}

static graze_status end_in_parallel(void *self, graze_pair_sink *pairs) {
    (void)pairs;
    return test_all_pairs(self, true);
}

GRAZE_BROAD_PHASE_FINDER(find_serial, .traits = GRAZE_BROAD_EXACT, .begin = intake_begin,
                         .add = intake_add, .end = end_serially)
GRAZE_BROAD_PHASE_FINDER(find_parallel, .traits = GRAZE_BROAD_EXACT, .begin = intake_begin,
                         .add = intake_add, .end = end_in_parallel)

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(brute_force, region, "box", GRAZE_REAL, "0 0 0 0 0 0",
                    "Models outside this box (min xyz, max xyz) collide with nothing. It is off "
                    "unless min x is below max x.",
                    .width = 6, .unit = "m"),
    /* SOFA's thread settings; --threads takes their place. */
    {.name = "nbThreads", .aliases = "taskSchedulerType", .type = GRAZE_IGNORED},
};

static const graze_component serial = {
    .size = sizeof serial,
    .name = "BruteForceBroadPhase",
    .aliases = "BruteForceDetection",
    .summary = "Tests every pair of boxes.",
    GRAZE_ATTRIBUTES(attributes),
    .instance_size = sizeof(brute_force),
    .find_interface = find_serial,
};

static const graze_component parallel = {
    .size = sizeof parallel,
    .name = "ParallelBruteForceBroadPhase",
    .summary = "Tests every pair of boxes, on all threads.",
    GRAZE_ATTRIBUTES(attributes),
    .instance_size = sizeof(brute_force),
    .find_interface = find_parallel,
};

GRAZE_PLUGIN(&serial, &parallel);
