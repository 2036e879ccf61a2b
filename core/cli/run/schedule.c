/* The options that say where a run stops and what it samples. */
#include "cli/run/schedule.h"

#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    DEFAULT_STEPS = 100
};

graze_status gz_read_stop(gz_invocation *call, gz_stop *stop) {
    *stop = (gz_stop){gz_option_text(call, "time") ? INT64_MAX : DEFAULT_STEPS, INFINITY};
    GZ_TRY(gz_option_count(call, "steps", 0, &stop->steps));
    return gz_option_real(call, "time", 0, &stop->seconds);
}

uint64_t gz_last_step(gz_stop stop, double dt) {
    /* 0.07 / 0.01 is just above 7, and a dt of 0.016666 stands for a sixtieth. */
    const double slack = 0.01;
    const double steps = fmax(0, ceil(stop.seconds / dt - slack));
    return steps < (double)stop.steps ? (uint64_t)steps : stop.steps;
}

static int compare_steps(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static graze_status read_list(gz_invocation *call, const char *text, gz_samples *samples) {
    const char *rest = text;
    do {
        int64_t step = 0;
        rest = gz_scan_integer(gz_skip_space(rest), &step);
        rest = rest ? gz_skip_space(rest) : NULL;
        if (!rest || step < 0 || (*rest && *rest != ',')) {
            return gz_error(&call->report, GZ_NOWHERE,
                            "--sample takes step numbers such as 0,10,25, not \"%s\"", text);
        }
        GZ_NEED(gz_array_push(&samples->listed, (uint64_t)step));
    } while (*rest++);
    qsort(samples->listed.items, samples->listed.count, sizeof(uint64_t), compare_steps);
    return GRAZE_OK;
}

graze_status gz_read_samples(gz_invocation *call, gz_samples *samples) {
    GZ_TRY(gz_option_count(call, "every", 1, &samples->every));
    const char *list = gz_option_text(call, "sample");
    return list ? read_list(call, list, samples) : GRAZE_OK;
}

graze_status gz_check_samples(gz_invocation *call, const gz_samples *samples, uint64_t first,
                              uint64_t last) {
    if (samples->listed.count == 0) {
        return GRAZE_OK;
    }
    const uint64_t latest = samples->listed.items[samples->listed.count - 1];
    if (latest > last) {
        return gz_error(&call->report, GZ_NOWHERE,
                        "--sample asks for step %" PRIu64
                        ", but the run stops at step %" PRIu64 GZ_HINT "add --steps %" PRIu64,
                        latest, last, latest);
    }
    if (samples->listed.items[0] < first) {
        gz_warning(&call->report, GZ_NOWHERE,
                   "the run resumes at step %" PRIu64 ", so earlier samples are left out", first);
    }
    return GRAZE_OK;
}

bool gz_is_sampled(const gz_samples *samples, uint64_t step) {
    return (samples->every > 0 && step % samples->every == 0) ||
           (samples->listed.count > 0 &&
            bsearch(&step, samples->listed.items, samples->listed.count, sizeof step,
                    compare_steps));
}
