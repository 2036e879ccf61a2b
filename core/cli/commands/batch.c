/* graze batch: a run for each combination of some values, on every core or on many ranks. */
#include "base/cpu.h"
#include "base/number.h"
#include "cli/batch/dispatch.h"
#include "host/registry.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_under_mpirun(void) {
    const char *ranks = getenv("OMPI_COMM_WORLD_SIZE");
    return ranks && strcmp(ranks, "1") != 0;
}

/* Only that program links MPI, so that this one runs without it. Returns only on failure. */
static graze_status become_mpi_program(gz_invocation *call) {
    char program[PATH_MAX];
    snprintf(program, sizeof program, "%s/lib/graze/graze-batch-mpi", gz_install_prefix());
    size_t count = 0;
    while (call->argv[count]) {
        count++;
    }
    char **words = GZ_NEW(&call->arena, char *, count + 2);
    GZ_NEED(words);
    words[0] = program;
    memcpy(words + 1, call->argv, count * sizeof *words);
    execv(program, words);
    return gz_error(&call->report, GZ_NOWHERE,
                    "cannot run %s: %s" GZ_HINT
                    "build Graze with Open MPI installed, or leave out mpirun",
                    program, strerror(errno));
}

/* Other launchers may not speak to Open MPI, so their ranks share the work through the journal. */
static void find_rank(gz_plan *plan) {
    static const char *const variables[][2] = {{"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < GZ_COUNT(variables) && !getenv("OMPI_COMM_WORLD_SIZE"); i++) {
        const char *own = getenv(variables[i][0]), *all = getenv(variables[i][1]);
        int64_t rank, ranks;
        if (own && all && gz_parse_integer(own, &rank) && gz_parse_integer(all, &ranks) &&
            rank >= 0 && rank < ranks && ranks <= INT32_MAX) {
            plan->rank = (uint32_t)rank;
            plan->ranks = (uint32_t)ranks;
            return;
        }
    }
}

static graze_status run_batch(gz_invocation *call) {
    if (is_under_mpirun()) {
        return become_mpi_program(call);
    }
    gz_plan plan;
    GZ_TRY(gz_plan_read(&plan, call));
    find_rank(&plan);
    if (plan.rank >= plan.variations.combinations) {
        return GRAZE_OK;
    }
    const uint32_t usual = plan.ranks > 1 ? 1 : gz_core_count();
    const uint32_t cores = call->context->threads ? call->context->threads : usual;
    return gz_dispatch_batch(&plan, cores, cores, NULL);
}

static const gz_option options[] = {
    {"vary", "KEY=A,B,C", "run with each of these values, for a KEY as in --set; repeatable"},
    {"out", "FILE", "write a CSV row for each combination"},
    {"node", "PATH", "add this node's final pose to the rows; repeatable"},
    {"states", "FILE", "write every run's positions and velocities as one CSV table"},
    {"contacts", "FILE", "likewise, every contact and its force"},
    {"forces", "FILE", "likewise, the total contact force on each state"},
    {"stresses", "FILE", "likewise, the von Mises stress of each finite element"},
    {"reactions", "FILE", "likewise, the force with which each constraint holds its points"},
    {"joints", "FILE", "likewise, each joint's position, speed and load"},
    {"every", "N", "those tables hold step 0 and every Nth step (default: the last)"},
    GZ_STOP_OPTIONS,
    {0},
};

const gz_command gz_batch_command = {
    .name = "batch",
    .usage = "SCENE",
    .summary = "Run a scene once for each combination of some values.",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .takes = GZ_TAKES_JSON | GZ_TAKES_SCENE_OPTIONS,
    .options = options,
    .run = run_batch,
};
