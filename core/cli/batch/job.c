/* Running one combination in a child process, which answers through a pipe. */
#include "cli/batch/job.h"

#include "base/inputs.h"
#include "cli/run/summary.h"
#include "graph/graph.h"
#include "output/measures.h"
#include "scene/simulation.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MESSAGE_SIZE = 1024
};

typedef struct child_run {
    const gz_plan *plan;
    size_t run;
    uint32_t threads;
    bool dry_run, warns;
    gz_recorder series[GZ_MOST_SERIES];
    gz_bytes rows[GZ_MOST_SERIES];
    graze_simulation *simulation;
    char first_error[MESSAGE_SIZE];
} child_run;

static void on_message(void *user, const graze_message *message) {
    child_run *self = user;
    if (message->severity != GRAZE_ERROR && self->warns) {
        gz_print_message(NULL, message);
    } else if (message->severity == GRAZE_ERROR && !self->first_error[0]) {
        char line[24] = "";
        if (message->line) {
            snprintf(line, sizeof line, ":%" PRIu64, message->line);
        }
        snprintf(self->first_error, sizeof self->first_error, "%s%s%s%s%s%s",
                 message->file ? message->file : "", line, message->file ? ": " : "", message->text,
                 message->hint ? "; " : "", message->hint ? message->hint : "");
    }
}

static graze_status load(child_run *self) {
    const gz_plan *plan = self->plan;
    graze_context *context = plan->call->context;
    graze_context_on_message(context, on_message, self);
    GZ_TRY(graze_context_set_threads(context, self->threads));
    for (size_t i = 0; i < plan->variations.count; i++) {
        const gz_variation *variation = &plan->variations.items[i];
        GZ_TRY(
            graze_context_override(context, variation->key, gz_value_in_run(variation, self->run)));
    }
    return graze_load_file(context, plan->scene, &self->simulation);
}

static graze_status put(json_t *result, const char *key, json_t *value) {
    return json_object_set_new(result, key, value) == 0 ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static graze_status put_poses(const child_run *self, json_t *result) {
    gz_engine *engine = &self->simulation->engine;
    GZ_TRY(put(result, "poses", json_array()));
    json_t *poses = json_object_get(result, "poses");
    for (size_t i = 0; i < self->plan->node_count; i++) {
        const gz_state *state;
        GZ_TRY(gz_state_in_node(&engine->world, self->plan->nodes[i], &state));
        double pose[GZ_POSE_NUMBERS] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN};
        if (state && state->kind == GZ_RIGID3 && state->size == 1) {
            memcpy(pose, state->x, sizeof pose);
        }
        if (state) {
            gz_store3(pose, gz_summarise_state(state).centroid);
        }
        for (size_t k = 0; k < GZ_POSE_NUMBERS; k++) {
            GZ_NEED(json_array_append_new(poses, gz_json_real(pose[k])) == 0);
        }
    }
    return GRAZE_OK;
}

/* Those from `first` on, that were read after so many reads. */
static graze_status put_files(json_t *result, size_t first, uint64_t reads) {
    json_t *files = json_object();
    GZ_TRY(put(result, "files", files));
    const gz_input *input;
    for (size_t i = first; (input = gz_input_at(i)); i++) {
        if (input->read_at > reads) {
            /* Fails for a path that is not UTF-8, which then is only guarded by its time. */
            json_object_set_new(files, input->path, gz_json_hash(input->hash));
        }
    }
    return GRAZE_OK;
}

static graze_status open_series(child_run *self) {
    gz_engine *engine = &self->simulation->engine;
    for (size_t i = 0; i < self->plan->series_count; i++) {
        FILE *memory = open_memstream(&self->rows[i].data, &self->rows[i].size);
        GZ_NEED(memory);
        self->series[i] = (gz_recorder){.format = self->plan->series[i].format,
                                        .engine = engine,
                                        .output = {&engine->runtime.report, memory}};
        const gz_format *format = self->series[i].format;
        GZ_TRY(format->start ? format->start(&self->series[i]) : GRAZE_OK);
    }
    return GRAZE_OK;
}

static graze_status put_series(child_run *self, json_t *result) {
    json_t *series = json_array();
    GZ_TRY(put(result, "series", series));
    for (size_t i = 0; i < self->plan->series_count; i++) {
        GZ_TRY(gz_output_flush(&self->series[i].output));
        GZ_NEED(json_array_append_new(series, gz_json_text(self->rows[i].data)) == 0);
    }
    return GRAZE_OK;
}

static graze_status take_steps(child_run *self) {
    const gz_plan *plan = self->plan;
    const gz_world *world = &self->simulation->engine.world;
    const uint64_t last = gz_last_step(plan->stop, world->dt);
    for (;;) {
        const bool sampled = plan->every ? world->step % plan->every == 0 : world->step == last;
        for (size_t i = 0; sampled && i < plan->series_count; i++) {
            GZ_TRY(gz_recorder_frame(&self->series[i]));
        }
        if (world->step == last) {
            return GRAZE_OK;
        }
        GZ_TRY(graze_step(self->simulation, 1));
    }
}

static graze_status simulate(child_run *self, json_t *result) {
    GZ_TRY(load(self));
    graze_simulation *simulation = self->simulation;
    const gz_world *world = &simulation->engine.world;
    const bool more_may_come = simulation->graph->load.has_spawn;
    for (size_t i = 0, state; i < self->plan->node_count && !more_may_come; i++) {
        GZ_TRY(gz_find_state(&simulation->engine, self->plan->nodes[i], &state));
    }
    if (self->dry_run) {
        return GRAZE_OK;
    }
    GZ_TRY(open_series(self));
    const graze_status stepped = take_steps(self);
    GZ_TRY(put_series(self, result));
    GZ_TRY(put(result, "steps", gz_json_count(world->step)));
    GZ_TRY(put(result, "time", gz_json_real(world->time)));
    GZ_TRY(put(result, "load_seconds", gz_json_real(simulation->load_seconds)));
    GZ_TRY(put(result, "step_seconds", gz_json_real(simulation->step_seconds)));
    GZ_TRY(stepped);
    GZ_TRY(put(result, "hash", gz_json_hash(graze_hash(simulation))));
    return put_poses(self, result);
}

static json_t *new_result(size_t run, const char *status, const char *message) {
    return json_pack("{s:o,s:s,s:o}", "run", gz_json_count(run), "status", status, "message",
                     gz_json_text(message));
}

/* The process ends right after, so nothing is freed. Returns whether it has answered. */
static bool answer(child_run *self, int pipe) {
    json_t *figures = json_object();
    size_t known = 0;
    while (!self->dry_run && gz_input_at(known)) {
        known++;
    }
    const uint64_t reads = gz_input_reads();
    const graze_status status = simulate(self, figures);
    const bool unexplained = status == GRAZE_OUT_OF_MEMORY && !self->first_error[0];
    json_t *result = new_result(self->run, gz_status_word(status),
                                unexplained ? "out of memory" : self->first_error);
    FILE *stream = fdopen(pipe, "w");
    return stream && put_files(figures, known, reads) == GRAZE_OK &&
           json_object_update(result, figures) == 0 &&
           json_dumpf(result, stream, JSON_COMPACT) == 0 && fflush(stream) == 0;
}

/* The batch alone decides when a run ends early, and no run outlives it. */
static void bind_to_parent(pid_t parent) {
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) {
        _exit(GZ_EXIT_FAILED);
    }
}

static graze_status refuse_to_start(const gz_plan *plan, int error) {
    gz_say(&plan->call->report, GRAZE_ERROR, GZ_NOWHERE, "cannot start a run: %s", strerror(error));
    return GRAZE_IO_ERROR;
}

static graze_status start(gz_job *job, child_run *wanted) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return refuse_to_start(wanted->plan, errno);
    }
    const pid_t parent = getpid(), child = fork();
    const int error = errno;
    if (child == 0) {
        bind_to_parent(parent);
        _exit(answer(wanted, ends[1]) ? GZ_EXIT_DONE : GZ_EXIT_FAILED);
    }
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return refuse_to_start(wanted->plan, error);
    }
    *job = (gz_job){wanted->run, child, ends[0]};
    return GRAZE_OK;
}

graze_status gz_job_start(gz_job *job, const gz_plan *plan, size_t run, uint32_t threads) {
    return start(job, &(child_run){.plan = plan, .run = run, .threads = threads});
}

/* Returns how the process ended. */
static int reap(gz_job *job) {
    int ending = 0;
    close(job->pipe);
    waitpid(job->process, &ending, 0);
    job->process = 0;
    return ending;
}

/* json_loadfd would make a system call for each byte. */
static size_t read_some(void *buffer, size_t size, void *job) {
    return (size_t)read(((gz_job *)job)->pipe, buffer, size);
}

json_t *gz_job_finish(gz_job *job) {
    json_t *result = json_load_callback(read_some, job, 0, NULL);
    const int ending = reap(job);
    const char *cause = WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it gave no result";
    return result ? result : new_result(job->run, "crashed", cause);
}

void gz_job_cancel(gz_job *job) {
    if (job->process) {
        kill(job->process, SIGKILL);
        reap(job);
    }
}

graze_status gz_dry_run(const gz_plan *plan, size_t run, bool warns, json_t **result) {
    gz_job job;
    GZ_TRY(start(&job, &(child_run){.plan = plan, .run = run, .dry_run = true, .warns = warns}));
    GZ_NEED(*result = gz_job_finish(&job));
    return GRAZE_OK;
}
