/* The loop of a batch, and what it prints. */
#include "cli/batch/dispatch.h"

#include "base/clock.h"
#include "cli/run/interrupt.h"
#include "cli/run/progress.h"
#include "output/json.h"

#include <poll.h>

enum {
    LOCAL_POLL_MS = 200,
    REMOTE_POLL_MS = 2 /* A remote worker idles until the next look. */
};

typedef struct dispatcher {
    gz_ledger ledger;
    const gz_remote_workers *remote;
    gz_job *jobs;
    struct pollfd *pipes;
    uint32_t job_count, threads_each;
} dispatcher;

static graze_status start_jobs(dispatcher *self) {
    for (uint32_t i = 0; i < self->job_count; i++) {
        gz_job *job = &self->jobs[i];
        size_t run;
        if (!job->process && gz_ledger_take(&self->ledger, &run)) {
            GZ_TRY(gz_job_start(job, self->ledger.plan, run, self->threads_each));
        }
        self->pipes[i] = (struct pollfd){.fd = job->process ? job->pipe : -1, .events = POLLIN};
    }
    return GRAZE_OK;
}

static graze_status gather_results(dispatcher *self) {
    poll(self->pipes, self->job_count, self->remote ? REMOTE_POLL_MS : LOCAL_POLL_MS);
    for (uint32_t i = 0; i < self->job_count; i++) {
        if (self->pipes[i].revents) {
            GZ_TRY(gz_ledger_add(&self->ledger, gz_job_finish(&self->jobs[i])));
        }
    }
    return self->remote ? self->remote->serve(self->remote->self, &self->ledger) : GRAZE_OK;
}

static graze_status do_runs(dispatcher *self, uint32_t jobs, uint32_t threads) {
    gz_ledger *ledger = &self->ledger;
    const size_t left = ledger->left;
    self->job_count = left > 0 && left < jobs ? (uint32_t)left : jobs;
    self->threads_each = threads / self->job_count;
    GZ_NEED(self->jobs = GZ_NEW(&ledger->plan->call->arena, gz_job, self->job_count));
    GZ_NEED(self->pipes = GZ_NEW(&ledger->plan->call->arena, struct pollfd, self->job_count));
    gz_catch_interrupts();
    gz_progress progress =
        gz_progress_start("run", ledger->done, ledger->plan->variations.combinations);
    graze_status status = GRAZE_OK;
    while (status == GRAZE_OK && ledger->left > 0 && !gz_interrupted()) {
        status = start_jobs(self);
        status = status == GRAZE_OK ? gather_results(self) : status;
        gz_progress_show(&progress, ledger->done);
    }
    gz_progress_clear(&progress);
    for (uint32_t i = 0; i < self->job_count; i++) {
        gz_job_cancel(&self->jobs[i]);
    }
    return status;
}

static graze_status print_summary(const gz_ledger *ledger, double seconds) {
    const gz_plan *plan = ledger->plan;
    if (plan->call->json) {
        return gz_json_print(&plan->call->out,
                             json_pack("{s:o,s:o,s:o,s:o}", "runs", gz_json_count(ledger->done),
                                       "failed", gz_json_count(ledger->failed), "resumed",
                                       gz_json_count(ledger->resumed), "seconds",
                                       gz_json_real(seconds)));
    }
    if (!ledger->journal_path) {
        return GRAZE_OK; /* The table may be on the standard output. */
    }
    printf("%s: %zu runs in %.2f s, %zu failed", plan->scene, ledger->done, seconds,
           ledger->failed);
    if (ledger->resumed > 0) {
        printf(", %zu done before an interruption", ledger->resumed);
    }
    printf("\nwrote %s%s\n", plan->table,
           plan->node_count ? "" : " (--node PATH adds where a body ends up)");
    for (size_t i = 0; i < plan->series_count; i++) {
        printf("wrote %s\n", plan->series[i].path);
    }
    return GRAZE_OK;
}

graze_status gz_dispatch_batch(const gz_plan *plan, uint32_t jobs, uint32_t threads,
                               const gz_remote_workers *remote) {
    const double started = gz_seconds();
    dispatcher self = {.remote = remote};
    gz_ledger *ledger = &self.ledger;
    graze_status status = gz_ledger_open(ledger, plan);
    status = status == GRAZE_OK ? do_runs(&self, jobs, threads) : status;
    bool concluded = false, complete = false;
    if (status == GRAZE_OK && ledger->left == 0) {
        status = gz_ledger_gather(ledger, &complete);
    }
    if (status == GRAZE_OK && ledger->left > 0) {
        plan->call->signal = gz_interrupted();
        gz_say(&plan->call->report, GRAZE_NOTE, GZ_NOWHERE,
               "interrupted after %zu of %zu runs" GZ_HINT "the same command goes on from there",
               ledger->done, plan->variations.combinations);
    } else if (status == GRAZE_OK && !complete) {
        gz_say(&plan->call->report, GRAZE_NOTE, GZ_NOWHERE,
               "rank %u of %u has done its share; the last to finish writes the table", plan->rank,
               plan->ranks);
    } else if (status == GRAZE_OK) {
        status = gz_write_batch_table(ledger);
        concluded = status == GRAZE_OK || ledger->refused == plan->variations.combinations;
        status = status == GRAZE_OK ? print_summary(ledger, gz_seconds() - started) : status;
    }
    gz_ledger_close(ledger, concluded);
    return status;
}
