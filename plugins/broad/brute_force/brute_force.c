/* Tests every pair: first on bounds of one byte, one box against many, then exactly. */
#include "brute_force/coarse.h"
#include "common/lineup.h"
#include "common/survey.h"

enum {
    FEW_BOXES = 768, /* Up to here, making the bytes takes longer than it saves. */
    STEPS = 256,
};

typedef struct brute_force {
    intake in;
    double region[6]; /* The host applies it: GRAZE_BROAD_HAS_REGION. */
} brute_force;

typedef struct coarse_job {
    const intake *in;
    coarse_block *blocks;
    float steps[3][STEPS]; /* The lower bounds of a sample, in order: a byte counts those passed. */
} coarse_job;

/* Shell's sort with Ciura's gaps, since qsort may allocate. */
static void sort_steps(float steps[STEPS]) {
    static const size_t gaps[] = {57, 23, 10, 4, 1};
    for (size_t pass = 0; pass < sizeof gaps / sizeof *gaps; pass++) {
        for (size_t gap = gaps[pass], i = gap; i < STEPS; i++) {
            const float held = steps[i];
            size_t at = i;
            for (; at >= gap && steps[at - gap] > held; at -= gap) {
                steps[at] = steps[at - gap];
            }
            steps[at] = held;
        }
    }
}

static uint8_t byte_for(const float *steps, float coordinate) {
    size_t passed = 0;
#pragma GCC unroll 8
    for (size_t stride = STEPS / 2; stride; stride /= 2) {
        passed += stride * (steps[passed + stride] <= coordinate);
    }
    return (uint8_t)passed;
}

static void coarsen_block(void *context, size_t block, uint32_t worker) {
    (void)worker;
    const coarse_job *job = context;
    for (size_t lane = 0; lane < COARSE_LANES; lane++) {
        const graze_box *box =
            &job->in->boxes[smaller(block * COARSE_LANES + lane, job->in->count - 1)];
        for (size_t k = 0; k < 3; k++) {
            job->blocks[block].min[k][lane] = byte_for(job->steps[k], box->min[k]);
            job->blocks[block].max[k][lane] = byte_for(job->steps[k], box->max[k]);
        }
    }
}

static void pair_block(void *context, size_t block, uint32_t worker) {
    const coarse_job *job = context;
    test_block_kernel *kernel = AT_HOST_LEVEL(job->in->host, test_block);
    kernel(job->in, job->blocks, block, job->in->pass->sinks[worker]);
}

static void serial_for(const graze_host *host, size_t count, graze_task *task, void *context) {
    (void)host;
    for (size_t i = 0; i < count; i++) {
        task(context, i, 0);
    }
}

static graze_status find_pairs(const intake *in, bool parallel) {
    if (in->count <= FEW_BOXES) {
        return test_all_pairs(in);
    }
    const size_t blocks = parts_of(in->count, COARSE_LANES);
    coarse_job job = {.in = in, .blocks = graze_scratch(in->host, blocks, sizeof(coarse_block))};
    REQUIRE_MEMORY(job.blocks);
    for (size_t k = 0; k < 3; k++) {
        for (size_t i = 0; i < STEPS; i++) {
            job.steps[k][i] = in->boxes[sample_place(i, in->count)].min[k];
        }
        sort_steps(job.steps[k]);
    }
    (parallel ? in->host->parallel_for : serial_for)(in->host, blocks, coarsen_block, &job);
    (parallel ? in->host->parallel_for : serial_for)(in->host, blocks, pair_block, &job);
    return GRAZE_OK;
}

static graze_status end_serially(void *self, graze_pair_sink *pairs) {
    (void)pairs;
    return find_pairs(self, false);
}

static graze_status end_in_parallel(void *self, graze_pair_sink *pairs) {
    (void)pairs;
    return find_pairs(self, true);
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(brute_force, region, "box", GRAZE_REAL, "0 0 0 0 0 0",
                    "Models outside this box (min xyz, max xyz) collide with nothing. It is off "
                    "unless min x is below max x.",
                    .width = 6, .unit = "m"),
    /* SOFA's thread settings; --threads takes their place. */
    {.name = "nbThreads", .aliases = "taskSchedulerType", .type = GRAZE_IGNORED},
};

BROAD_PHASE(serial, brute_force, "BruteForceBroadPhase", "Tests every pair of boxes.",
            GRAZE_BROAD_EXACT | GRAZE_BROAD_HAS_REGION, end_serially, GRAZE_ATTRIBUTES(attributes),
            .aliases = "BruteForceDetection");
BROAD_PHASE(parallel, brute_force, "ParallelBruteForceBroadPhase",
            "Tests every pair of boxes, on all threads.",
            GRAZE_BROAD_EXACT | GRAZE_BROAD_HAS_REGION, end_in_parallel,
            GRAZE_ATTRIBUTES(attributes));

GRAZE_PLUGIN(&serial, &parallel);
