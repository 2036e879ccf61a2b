/* Values that a scene gives at key times, and that change linearly between them. */
#pragma once

#include "graph/component.h"

typedef struct gz_key_span {
    size_t before, after; /* The keys on either side; both the last one once it has `ended`. */
    double fraction, duration;
    bool begun, ended;
} gz_key_span;

static inline gz_key_span gz_find_key_span(graze_reals times, double time) {
    size_t after = 0;
    while (after < times.count && times.values[after] <= time) {
        after++;
    }
    if (!after) {
        return (gz_key_span){0};
    }
    if (after == times.count) {
        return (gz_key_span){after - 1, after - 1, .begun = true, .ended = true};
    }
    const double start = times.values[after - 1], duration = times.values[after] - start;
    return (gz_key_span){after - 1, after, (time - start) / duration, duration, .begun = true};
}

/* Number `k` of the value, which has `width` numbers at each key. */
static inline double gz_between_keys(gz_key_span span, graze_reals values, size_t width, size_t k) {
    const double from = values.values[span.before * width + k];
    return from + (values.values[span.after * width + k] - from) * span.fraction;
}

static inline graze_status gz_check_keys(const gz_component *asker, graze_reals times,
                                         const char *name, graze_reals values, size_t width) {
    if (values.count < times.count * width) {
        return gz_refuse(asker, "\"%s\" has %zu numbers, but %zu key times need %zu each", name,
                         values.count, times.count, width);
    }
    return GRAZE_OK;
}
