/* graze batch: a run for each combination of some values, on every core or under mpirun. */
#include "base/cpu.h"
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

static graze_status run_batch(gz_invocation *call) {
    if (is_under_mpirun()) {
        return become_mpi_program(call);
    }
    const uint32_t cores = call->context->threads ? call->context->threads : gz_core_count();
    gz_plan plan;
    GZ_TRY(gz_plan_read(&plan, call));
    return gz_dispatch_batch(&plan, cores, cores, NULL);
}

static const gz_option options[] = {
    {"vary", "KEY=A,B,C", "run with each of these values, for a KEY as in --set; repeatable"},
    {"out", "FILE", "write a CSV row for each combination"},
    {"node", "PATH", "add this node's final centroid to the rows; repeatable"},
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
