/* Replays boxes. The clock runs from the boxes in memory to the pairs in memory. */
#include "cli/bench/timing.h"

#include "base/clock.h"
#include "collision/broad/driver.h"
#include "output/output.h"
#include "output/trace.h"

#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct reading {
    double busy; /* The processor time of this process. */
    long waits;  /* How often it has given the processor up. */
} reading;

static reading read_usage(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (reading){gz_seconds_on(CLOCK_PROCESS_CPUTIME_ID), usage.ru_nvcsw};
}

/* Wall time. Where one thread ran without waiting, what other programs took is left out. */
static double ms_since(double start, reading before, bool one_thread) {
    const double wall = gz_seconds() - start;
    const reading after = read_usage();
    return 1e3 * (one_thread && after.waits == before.waits ? fmin(wall, after.busy - before.busy)
                                                            : wall);
}

static graze_status time_frame(gz_broad_driver *driver, gz_given_boxes boxes, bool one_thread,
                               gz_frame_result *frame) {
    const graze_pair *pairs;
    frame->boxes = boxes.count;
    reading before = read_usage();
    double start = gz_seconds();
    GZ_TRY(gz_broad_driver_collect(driver, boxes));
    frame->exact_ms = ms_since(start, before, one_thread);
    before = read_usage();
    start = gz_seconds();
    GZ_TRY(gz_broad_driver_order(driver, &pairs, &frame->pairs));
    frame->ordered_ms = frame->exact_ms + ms_since(start, before, one_thread);
    frame->checksum = gz_pairs_checksum(pairs, frame->pairs);
    return GRAZE_OK;
}

/* Whoever has allocated it: the host, the plugin or a library of the plugin's. */
static size_t heap_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

typedef struct player {
    const gz_bench_case *what;
    gz_runtime runtime;
    gz_trace_reader reader; /* A workload uses just its boxes and its counts of frames. */
    gz_broad_driver *driver;
    gz_replay *replay;
} player;

static graze_status next_frame(player *self) {
    gz_trace_reader *reader = &self->reader;
    if (!self->what->recipe.workload) {
        return gz_trace_read_frame(reader);
    }
    GZ_NEED(gz_array_reserve(&reader->boxes, self->what->recipe.boxes));
    reader->boxes.count =
        gz_make_frame(&self->what->recipe, reader->frames_read++, reader->boxes.items);
    return GRAZE_OK;
}

/* No box is to straddle two cache lines, as none does in a simulation. */
static graze_status align_boxes(gz_trace_reader *reader) {
    if ((uintptr_t)reader->boxes.items % sizeof(graze_box)) {
        graze_box *aligned = gz_alloc_aligned(reader->boxes.capacity, sizeof *aligned);
        GZ_NEED(aligned);
        memcpy(aligned, reader->boxes.items, reader->boxes.count * sizeof *aligned);
        gz_free(reader->boxes.items);
        reader->boxes.items = aligned;
    }
    return GRAZE_OK;
}

static graze_status play_frames(player *self, size_t other_bytes) {
    const gz_trace_reader *reader = &self->reader;
    gz_replay_totals *totals = &self->replay->totals;
    totals->frames_in_source = reader->frames;
    gz_broad_driver_count(self->driver, &totals->counters);
    for (double seconds = self->what->seconds;
         reader->frames_read < reader->frames && (seconds > 0 || reader->frames_read < 2);) {
        for (size_t i = 0; reader->frames_read == 1 && i < totals->counters.count; i++) {
            totals->counters.items[i].total = 0;
        }
        totals->counters.reported = 0;
        const size_t before = heap_in_use();
        GZ_TRY(next_frame(self));
        GZ_TRY(align_boxes(&self->reader));
        GZ_NEED(gz_array_resize(&self->replay->frames, reader->frames_read));
        other_bytes += heap_in_use() - before;
        gz_frame_result *frame = &self->replay->frames.items[reader->frames_read - 1];
        GZ_TRY(time_frame(self->driver,
                          (gz_given_boxes){reader->boxes.items, reader->boxes.count, NULL},
                          gz_pool_threads(self->runtime.pool) == 1, frame));
        frame->candidates = totals->counters.reported;
        const size_t bytes = heap_in_use();
        if (bytes > other_bytes + totals->peak_bytes) {
            totals->peak_bytes = bytes - other_bytes;
        }
        seconds -= 1e-3 * frame->ordered_ms;
    }
    return GRAZE_OK;
}

static graze_status play(player *self, graze_context *context) {
    const gz_bench_case *what = self->what;
    gz_report *report = &self->runtime.report;
    GZ_TRY(graze_context_set_threads(context, what->threads));
    GZ_TRY(gz_runtime_open(&self->runtime, context));
    self->reader.frames = what->recipe.frames;
    if (!what->recipe.workload) {
        GZ_TRY(gz_trace_open(&self->reader, report, fopen(what->source, "rbe"), what->source));
    }
    if (!self->reader.frames) {
        return gz_error(report, ((gz_place){what->source, 0}), "the trace has no frames");
    }
    const size_t other_bytes = heap_in_use();
    GZ_TRY(gz_broad_driver_create(&self->runtime, what->class, what->attributes, &self->driver));
    return play_frames(self, other_bytes);
}

graze_status gz_replay_here(gz_report *report, graze_context *context, const gz_bench_case *what,
                            gz_replay *replay) {
    *replay = (gz_replay){0};
    player self = {.what = what, .replay = replay};
    const graze_status status = play(&self, context);
    gz_broad_driver_free(self.driver);
    gz_trace_close(&self.reader);
    report->errors += self.runtime.report.errors;
    gz_runtime_close(&self.runtime);
    return status;
}

/* What a child sends before its frames. */
typedef struct outcome {
    graze_status status;
    size_t errors, frames;
    gz_replay_totals totals;
} outcome;

static _Noreturn void replay_as_child(gz_report *report, graze_context *context,
                                      const gz_bench_case *what, FILE *parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO); /* What the plugin prints stays out of the JSON. */
    gz_replay replay;
    const graze_status status = gz_replay_here(report, context, what, &replay);
    const outcome sent = {status, report->errors, status == GRAZE_OK ? replay.frames.count : 0,
                          replay.totals};
    if (parent && fwrite(&sent, sizeof sent, 1, parent) && sent.frames) {
        fwrite(replay.frames.items, sizeof(gz_frame_result), sent.frames, parent);
    }
    fflush(NULL);
    _exit(0);
}

/* Sets `whole` if the child lived to send it all. */
static graze_status receive(gz_report *report, FILE *child, gz_replay *replay, bool *whole) {
    outcome sent;
    if (!(*whole = fread(&sent, sizeof sent, 1, child))) {
        return GRAZE_PLUGIN_FAILED;
    }
    report->errors = sent.errors;
    replay->totals = sent.totals;
    GZ_TRY(sent.status);
    GZ_NEED(gz_array_resize(&replay->frames, sent.frames));
    *whole =
        fread(replay->frames.items, sizeof(gz_frame_result), sent.frames, child) == sent.frames;
    return *whole ? GRAZE_OK : GRAZE_PLUGIN_FAILED;
}

graze_status gz_replay_apart(gz_report *report, graze_context *context, const gz_bench_case *what,
                             gz_replay *replay) {
    *replay = (gz_replay){0};
    int ends[2] = {-1, -1}, ending = 0;
    fflush(NULL);
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0) {
        close(ends[0]);
        replay_as_child(report, context, what, fdopen(ends[1], "wb"));
    }
    const int error = errno;
    close(ends[1]);
    FILE *from = child > 0 ? fdopen(ends[0], "rb") : NULL;
    bool whole = true;
    const graze_status status = from ? receive(report, from, replay, &whole) : GRAZE_OUT_OF_MEMORY;
    (void)(from ? fclose(from) : close(ends[0]));
    if (child < 0) {
        return gz_error(report, GZ_NOWHERE, "cannot start a process: %s", strerror(error));
    }
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (!whole) {
        gz_say(report, GRAZE_ERROR, (gz_place){what->source, 0},
               "%s crashed: %s" GZ_HINT "graze plugin verify finds the few boxes that show a fault",
               what->class->about.name,
               WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it ended the process");
    }
    return status;
}

graze_status gz_save_workload(gz_report *report, const gz_recipe *recipe, const char *path) {
    graze_box *boxes = gz_alloc(recipe->boxes, sizeof *boxes);
    GZ_NEED(boxes);
    gz_output out;
    const graze_status status = gz_output_open(&out, report, path);
    bool written = status == GRAZE_OK && gz_trace_write_header(out.stream, recipe->frames);
    for (uint32_t frame = 0; written && frame < recipe->frames; frame++) {
        written = gz_trace_write_frame(out.stream, boxes, gz_make_frame(recipe, frame, boxes));
    }
    if (status == GRAZE_OK && !written) {
        gz_output_fail(&out, errno);
    }
    gz_free(boxes);
    return gz_output_close(&out, status);
}
