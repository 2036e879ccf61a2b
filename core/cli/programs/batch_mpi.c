/* `graze batch` under mpirun. Rank 0 dispatches the batch, and runs jobs too. Each other rank sends
 * it a result (at first an empty one), and gets its next run in return. */
#include "cli/batch/dispatch.h"
#include "cli/batch/survey.h"
#include "host/context.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#define NO_MORE_RUNS UINT64_MAX

enum {
    ROOT = 0,
    TAG = 0
};

extern const gz_command gz_batch_command;

static void give_run(int rank, uint64_t run) {
    MPI_Send(&run, 1, MPI_UINT64_T, rank, TAG, MPI_COMM_WORLD);
}

static graze_status receive_result(gz_ledger *ledger, MPI_Status *arrival) {
    int size;
    MPI_Get_count(arrival, MPI_CHAR, &size);
    char *text = gz_alloc((size_t)size + 1, 1);
    GZ_NEED(text);
    MPI_Recv(text, size, MPI_CHAR, arrival->MPI_SOURCE, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const graze_status status = size ? gz_ledger_add(ledger, json_loads(text, 0, NULL)) : GRAZE_OK;
    gz_free(text);
    return status;
}

/* `self` counts the workers that have not been dismissed. */
static graze_status serve_workers(void *self, gz_ledger *ledger) {
    int *workers = self, arrived;
    MPI_Status arrival;
    while (MPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &arrived, &arrival), arrived) {
        GZ_TRY(receive_result(ledger, &arrival));
        size_t run;
        const bool more = gz_ledger_take(ledger, &run);
        give_run(arrival.MPI_SOURCE, more ? run : NO_MORE_RUNS);
        *workers -= !more;
    }
    return GRAZE_OK;
}

static graze_status dispatch(const gz_plan *plan, uint32_t threads) {
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int workers = ranks - 1;
    GZ_TRY(gz_dispatch_batch(plan, 1, threads, &(gz_remote_workers){serve_workers, &workers}));
    /* After a short batch, some have yet to ask for their first run. */
    for (; !plan->call->signal && workers > 0; workers--) {
        MPI_Status arrival;
        MPI_Recv(NULL, 0, MPI_CHAR, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &arrival);
        give_run(arrival.MPI_SOURCE, NO_MORE_RUNS);
    }
    return GRAZE_OK;
}

static uint64_t trade_for_run(const char *result) {
    uint64_t run;
    MPI_Sendrecv(result, (int)strlen(result), MPI_CHAR, ROOT, TAG, &run, 1, MPI_UINT64_T, ROOT, TAG,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return run;
}

static graze_status work(const gz_plan *plan, uint32_t threads) {
    GZ_TRY(gz_survey_files(plan, false));
    for (uint64_t run = trade_for_run(""); run != NO_MORE_RUNS;) {
        gz_job job;
        GZ_TRY(gz_job_start(&job, plan, run, threads));
        json_t *result = gz_job_finish(&job);
        char *text = json_dumps(result, JSON_COMPACT);
        json_decref(result);
        GZ_NEED(text);
        run = trade_for_run(text);
        free(text);
    }
    return GRAZE_OK;
}

static graze_status run_rank(gz_invocation *call) {
    gz_plan plan;
    GZ_TRY(gz_plan_read(&plan, call));
    const uint32_t threads = call->context->threads ? call->context->threads : 1;
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* A rank that fails or is interrupted just exits, and mpirun then ends the others. */
    GZ_TRY(rank == ROOT ? dispatch(&plan, threads) : work(&plan, threads));
    if (!call->signal) {
        MPI_Finalize();
    }
    return GRAZE_OK;
}

int main(int argc, char **argv) {
    gz_command command = gz_batch_command;
    command.run = run_rank;
    return gz_invoke_command(&command, argc, argv);
}
