/* Replays a trace. The clock runs from the boxes in memory to the pairs in memory. */
#include "cli/bench/timing.h"

#include "base/clock.h"
#include "collision/broad/driver.h"
#include "output/trace.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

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

static graze_status time_frame(gz_broad_driver *driver, const gz_trace_reader *reader,
                               bool one_thread, gz_frame_result *frame) {
    const graze_pair *pairs;
    frame->boxes = reader->boxes.count;
    reading before = read_usage();
    double start = gz_seconds();
    GZ_TRY(gz_broad_driver_collect(driver, (gz_given_boxes){reader->boxes.items, frame->boxes, NULL}));
    frame->exact_ms = ms_since(start, before, one_thread);
    before = read_usage();
    start = gz_seconds();
    GZ_TRY(gz_broad_driver_order(driver, &pairs, &frame->pairs));
    frame->ordered_ms = frame->exact_ms + ms_since(start, before, one_thread);
    frame->checksum = gz_pairs_checksum(pairs, frame->pairs);
    return GRAZE_OK;
}

static graze_status replay(gz_broad_driver *driver, gz_trace_reader *reader, bool one_thread,
                           double seconds, gz_timing *timing) {
    if (!reader->frames) {
        return gz_error(reader->report, ((gz_place){reader->name, 0}), "the trace has no frames");
    }
    timing->frames_in_trace = reader->frames;
    while (reader->frames_read < reader->frames && (seconds > 0 || reader->frames_read < 2)) {
        gz_frame_result frame;
        GZ_TRY(gz_trace_read_frame(reader));
        GZ_TRY(time_frame(driver, reader, one_thread, &frame));
        GZ_NEED(gz_array_push(&timing->frames, frame));
        seconds -= 1e-3 * frame.ordered_ms;
    }
    return GRAZE_OK;
}

static int ascending(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static graze_status summarise(gz_timing *timing) {
    const size_t skipped = timing->frames.count > 1, count = timing->frames.count - skipped;
    double *exact = gz_alloc(2 * count, sizeof *exact);
    GZ_NEED(exact);
    double *ordered = exact + count;
    for (size_t i = 0; i < count; i++) {
        exact[i] = timing->frames.items[skipped + i].exact_ms;
        ordered[i] = timing->frames.items[skipped + i].ordered_ms;
        timing->mean_ms += exact[i] / (double)count;
    }
    timing->first_ms = timing->frames.items[0].exact_ms;
    timing->median_ms = median(exact, count);
    timing->ordered_ms = median(ordered, count);
    gz_free(exact);
    return GRAZE_OK;
}

graze_status gz_time_broad_phase(gz_runtime *runtime, const gz_class *class, const char *trace,
                                 double seconds, gz_timing *timing) {
    *timing = (gz_timing){.name = class->about.name};
    gz_trace_reader reader;
    gz_broad_driver *driver = NULL;
    graze_status status = gz_trace_open(&reader, &runtime->report, fopen(trace, "rbe"), trace);
    if (status == GRAZE_OK) {
        status = gz_broad_driver_create(runtime, class, NULL, &driver);
    }
    if (status == GRAZE_OK) {
        status = replay(driver, &reader, gz_pool_threads(runtime->pool) == 1, seconds, timing);
    }
    gz_broad_driver_free(driver);
    gz_trace_close(&reader);
    return status == GRAZE_OK ? summarise(timing) : status;
}
