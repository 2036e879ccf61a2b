/* graze bench */
#include "base/file.h"
#include "cli/bench/plot.h"
#include "cli/command.h"
#include "cli/peak_memory.h"
#include "collision/broad/driver.h"
#include "output/json.h"
#include "scene/language.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define SECONDS_EACH 3.0

typedef struct bench {
    gz_invocation *call;
    const char *trace;
    double seconds;
    GZ_ARRAY(gz_timing) timings;
    bool verification_failed;
} bench;

static graze_status time_class(bench *self, const gz_class *class) {
    GZ_NEED(gz_array_reserve(&self->timings, self->timings.count + 1));
    gz_timing *timing = &self->timings.items[self->timings.count];
    const graze_status status =
        gz_time_broad_phase(&self->call->runtime, class, self->trace, self->seconds, timing);
    if (status == GRAZE_OK) {
        self->timings.count++;
    } else {
        gz_array_free(&timing->frames);
    }
    return status;
}

static void put_times(gz_json *json, const gz_timing *timing) {
    gz_json_put(json, "broad_phase", gz_json_text(timing->name));
    gz_json_put(json, "first_ms", gz_json_real(timing->first_ms));
    gz_json_put(json, "median_ms", gz_json_real(timing->median_ms));
    gz_json_put(json, "mean_ms", gz_json_real(timing->mean_ms));
    gz_json_put(json, "ordered_ms", gz_json_real(timing->ordered_ms));
}

static void put_frames(gz_json *json, const gz_timing *timing) {
    gz_json_open_array(json, "frames");
    for (size_t i = 0; i < timing->frames.count; i++) {
        const gz_frame_result *frame = &timing->frames.items[i];
        gz_json_put(json, NULL,
                    json_pack("{so so}", "pairs", gz_json_count(frame->pairs), "checksum",
                              gz_json_hash(frame->checksum)));
    }
    gz_json_close(json);
    gz_json_open_array(json, "frame_ms");
    for (size_t i = 0; i < timing->frames.count; i++) {
        gz_json_put(json, NULL, gz_json_real(timing->frames.items[i].exact_ms));
    }
    gz_json_close(json);
}

static graze_status print_json(bench *self, bool ranking) {
    gz_json json = gz_json_start(&self->call->out);
    if (ranking) {
        gz_json_open_array(&json, "ranking");
        for (size_t i = 0; i < self->timings.count; i++) {
            gz_json_open_object(&json, NULL);
            put_times(&json, &self->timings.items[i]);
            put_frames(&json, &self->timings.items[i]);
            gz_json_close(&json);
        }
    } else {
        put_times(&json, self->timings.items);
        gz_json_put(&json, "peak_rss_mb", gz_json_real(gz_peak_rss_mb()));
        put_frames(&json, self->timings.items);
    }
    return gz_json_finish(&json);
}

static void print_table(const bench *self) {
    const gz_timing *fastest = self->timings.items;
    const gz_frame_result *last = &fastest->frames.items[fastest->frames.count - 1];
    printf("%s: %u frames; frame %zu has %zu boxes and %zu pairs\n", self->trace,
           fastest->frames_in_trace, fastest->frames.count, last->boxes, last->pairs);
    printf("%-30s %10s %10s %10s %10s %9s %7s\n", "broad phase", "median ms", "mean ms", "first ms",
           "ordered ms", "relative", "frames");
    for (const gz_timing *row = fastest; row < fastest + self->timings.count; row++) {
        printf("%-30s %10.4f %10.4f %10.4f %10.4f %9.2f %7zu\n", row->name, row->median_ms,
               row->mean_ms, row->first_ms, row->ordered_ms, row->median_ms / fastest->median_ms,
               row->frames.count);
    }
}

/* Whether the newest timing found the pairs of the first. */
static bool agrees(bench *self) {
    const gz_timing *first = self->timings.items, *last = first + self->timings.count - 1;
    for (size_t i = 0; i < first->frames.count && i < last->frames.count; i++) {
        const gz_frame_result *expected = &first->frames.items[i], *found = &last->frames.items[i];
        if (found->pairs != expected->pairs || found->checksum != expected->checksum) {
            gz_say(&self->call->report, GRAZE_ERROR, (gz_place){self->trace, 0},
                   "%s and %s find different pairs in frame %zu (%zu and %zu of them)" GZ_HINT
                   "graze plugin verify finds the few boxes that show a fault",
                   last->name, first->name, i + 1, found->pairs, expected->pairs);
            return false;
        }
    }
    return true;
}

static int by_median(const void *a, const void *b) {
    const double first = ((const gz_timing *)a)->median_ms,
                 second = ((const gz_timing *)b)->median_ms;
    return (first > second) - (first < second);
}

/* One that fails or disagrees with the first is left out, and the others are still ranked. */
static graze_status rank_the_others(bench *self, const gz_class *first) {
    GZ_TRY(
        gz_all_classes(self->call->context->registry, &self->call->report, &self->call->classes));
    for (size_t i = 0; i < self->call->classes.count; i++) {
        const gz_class *class = self->call->classes.items[i];
        if (class == first || !gz_is_broad_phase(class)) {
            continue;
        }
        const graze_status status = time_class(self, class);
        if (status == GRAZE_PLUGIN_FAILED) {
            self->verification_failed = true;
            continue;
        }
        GZ_TRY(status);
        if (!agrees(self)) {
            self->verification_failed = true;
            self->timings.count--;
            gz_array_free(&self->timings.items[self->timings.count].frames);
        }
    }
    qsort(self->timings.items, self->timings.count, sizeof(gz_timing), by_median);
    return GRAZE_OK;
}

static graze_status present(bench *self, bool all) {
    gz_invocation *call = self->call;
    const char *name = self->trace + gz_folder_length(self->trace);
    const char *plot = gz_option_text(call, "plot");
    char default_plot[NAME_MAX + sizeof ".svg"];
    if (all && !plot && !call->json) {
        snprintf(default_plot, sizeof default_plot, "%s.svg", name);
        plot = default_plot;
    }
    if (plot) {
        GZ_TRY(
            gz_plot_ranking(&call->report, plot, name, self->timings.items, self->timings.count));
    }
    if (call->json) {
        return print_json(self, all);
    }
    print_table(self);
    if (plot) {
        printf("wrote %s\n", plot);
    }
    return GRAZE_OK;
}

static graze_status run(bench *self) {
    gz_invocation *call = self->call;
    const bool all = gz_option_text(call, "all");
    const char *name = call->context->broad_phase;
    const gz_class *class;
    self->seconds = all ? SECONDS_EACH : INFINITY;
    GZ_TRY(gz_runtime_open(&self->call->runtime, call->context));
    GZ_TRY(gz_option_real(call, "seconds", 0, &self->seconds));
    GZ_TRY(gz_require_class(call->context->registry, &call->report, GZ_NOWHERE,
                            name ? name : gz_default_broad_phase, &class));
    GZ_TRY(time_class(self, class));
    GZ_TRY(all ? rank_the_others(self, class) : GRAZE_OK);
    return present(self, all);
}

static graze_status run_bench(gz_invocation *call) {
    bench self = {.call = call, .trace = call->arguments.items[0]};
    const graze_status status = run(&self);
    for (size_t i = 0; i < self.timings.count; i++) {
        gz_array_free(&self.timings.items[i].frames);
    }
    gz_array_free(&self.timings);
    return status == GRAZE_OK && self.verification_failed ? GRAZE_PLUGIN_FAILED : status;
}

static const gz_option options[] = {
    {"all", NULL, "Rank every loaded broad phase, and check that they find the same pairs."},
    {"plot", "F.svg", "Where to draw the times; with --all, TRACE.svg in this folder by default."},
    {"seconds", "S", "Stop a broad phase after so long; with --all, 3 by default."},
    {0},
};

const gz_command gz_bench_command = {
    .name = "bench",
    .usage = "TRACE",
    .summary = "Time a broad phase on a box trace, or rank them all.",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .takes = GZ_TAKES_JSON | GZ_TAKES_PLUGINS | GZ_TAKES_THREADS | GZ_TAKES_BROAD_PHASE,
    .options = options,
    .run = run_bench,
};
