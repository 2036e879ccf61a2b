/* Replays a trace. The clock runs from the boxes in memory to the pairs in memory. */
#include "cli/bench/timing.h"

#include "base/clock.h"
#include "host/broad_driver.h"
#include "output/trace.h"

#include <errno.h>
#include <stdlib.h>

static graze_status time_frame(gz_broad_driver *driver, const gz_trace_reader *reader,
                               gz_frame_result *frame) {
    const graze_pair *pairs;
    frame->boxes = reader->boxes.count;
    const double start = gz_seconds();
    GZ_TRY(gz_broad_driver_collect(driver, reader->boxes.items, frame->boxes));
    frame->exact_ms = 1e3 * (gz_seconds() - start);
    GZ_TRY(gz_broad_driver_order(driver, &pairs, &frame->pairs));
    frame->ordered_ms = 1e3 * (gz_seconds() - start);
    frame->checksum = gz_pairs_checksum(pairs, frame->pairs);
    return GRAZE_OK;
}

static graze_status replay(gz_broad_driver *driver, gz_trace_reader *reader, double seconds,
                           gz_timing *timing) {
    if (!reader->frames) {
        return gz_error(reader->report, ((gz_place){reader->name, 0}), "the trace has no frames");
    }
    timing->frames_in_trace = reader->frames;
    while (reader->frames_read < reader->frames && (seconds > 0 || reader->frames_read < 2)) {
        gz_frame_result frame;
        GZ_TRY(gz_trace_read_frame(reader));
        GZ_TRY(time_frame(driver, reader, &frame));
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
    FILE *file = fopen(trace, "rbe");
    if (!file) {
        return gz_error(&runtime->report, ((gz_place){trace, 0}), "cannot read the trace: %s",
                        strerror(errno));
    }
    gz_trace_reader reader;
    gz_broad_driver *driver = NULL;
    graze_status status = gz_trace_open(&reader, &runtime->report, file, trace);
    if (status == GRAZE_OK) {
        status = gz_broad_driver_create(runtime, class, NULL, &driver);
    }
    if (status == GRAZE_OK) {
        status = replay(driver, &reader, seconds, timing);
    }
    gz_broad_driver_free(driver);
    gz_trace_close(&reader);
    fclose(file);
    return status == GRAZE_OK ? summarise(timing) : status;
}
