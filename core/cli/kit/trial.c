#include "cli/kit/trial.h"

#include "base/cpu.h"
#include "cli/bench/settings.h"
#include "cli/kit/guard.h"
#include "collision/broad/driver.h"

#include <stdlib.h>
#include <time.h>

/* A small case ends with rounds of its last frame, in each of which the heap must not grow. */
enum {
    SMALL_CASE = 10,
    PASSES_IN_ROUND = 8,
    ROUNDS = 16
};

static int by_ids(const void *first, const void *second) {
    const graze_pair *a = first, *b = second;
    return a->a != b->a ? (a->a < b->a ? -1 : 1) : (a->b > b->b) - (a->b < b->b);
}

static graze_pair lower_first(uint32_t a, uint32_t b) {
    return a < b ? (graze_pair){a, b} : (graze_pair){b, a};
}

static bool is_expected(const gz_raw_pass *raw, const graze_box *a, const graze_box *b) {
    return a != b && graze_boxes_overlap(a, b) && graze_pair_wanted(raw->pass, a, b);
}

static gz_fault judge_reported(const gz_raw_pass *raw, const graze_pair *sorted,
                               const graze_box **by_id, bool exact, gz_finding *finding) {
    for (size_t i = 0; i < raw->pair_count; i++) {
        const graze_pair pair = sorted[i];
        if (pair.b >= raw->pass->id_limit || !by_id[pair.a] || !by_id[pair.b]) {
            return gz_blame(finding, GZ_UNKNOWN_ID,
                            "it reported the pair %u, %u, which has an id that no box has", pair.a,
                            pair.b);
        }
        if (exact && !is_expected(raw, by_id[pair.a], by_id[pair.b])) {
            return gz_blame(finding, GZ_EXTRA_PAIR,
                            "it says it is exact, but reported the unwanted pair %u, %u", pair.a,
                            pair.b);
        }
        if (exact && i && by_ids(&sorted[i - 1], &pair) == 0) {
            return gz_blame(finding, GZ_REPEATED_PAIR,
                            "it says it is exact, but reported the pair %u, %u twice", pair.a,
                            pair.b);
        }
    }
    return GZ_NO_FAULT;
}

static int by_low_x(const void *first, const void *second) {
    const graze_box *a = first, *b = second;
    return (a->min[0] > b->min[0]) - (a->min[0] < b->min[0]);
}

/* It tests every pair that overlaps along x. `boxes` is room for a copy of the pass's. */
static gz_fault judge_missed(const gz_raw_pass *raw, const graze_pair *sorted, graze_box *boxes,
                             gz_finding *finding) {
    const size_t count = raw->pass->count;
    for (size_t i = 0; i < count; i++) {
        boxes[i] = raw->boxes[i];
    }
    qsort(boxes, count, sizeof *boxes, by_low_x);
    for (const graze_box *a = boxes; a < boxes + count; a++) {
        for (const graze_box *b = a + 1; b < boxes + count && b->min[0] <= a->max[0]; b++) {
            const graze_pair pair = lower_first(a->id, b->id);
            if (is_expected(raw, a, b) &&
                !bsearch(&pair, sorted, raw->pair_count, sizeof *sorted, by_ids)) {
                return gz_blame(finding, GZ_MISSED_PAIR, "it missed the pair %u, %u", pair.a,
                                pair.b);
            }
        }
    }
    return GZ_NO_FAULT;
}

static gz_fault failed_call(gz_finding *finding, graze_status status) {
    return gz_blame(finding, GZ_FAILED_CALL, "a call failed with status %d", status);
}

static gz_fault judge(const gz_raw_pass *raw, bool exact, gz_finding *finding) {
    graze_pair *sorted = gz_alloc(raw->pair_count, sizeof *sorted);
    graze_box *boxes = gz_alloc(raw->pass->count, sizeof *boxes);
    const graze_box **by_id = gz_alloc(raw->pass->id_limit, sizeof *by_id);
    gz_fault fault;
    if (sorted && boxes && by_id) {
        for (size_t i = 0; i < raw->pass->count; i++) {
            by_id[raw->boxes[i].id] = &raw->boxes[i];
        }
        for (size_t i = 0; i < raw->pair_count; i++) {
            sorted[i] = lower_first(raw->pairs[i].a, raw->pairs[i].b);
        }
        qsort(sorted, raw->pair_count, sizeof *sorted, by_ids);
        fault = judge_reported(raw, sorted, by_id, exact, finding);
        fault = fault ? fault : judge_missed(raw, sorted, boxes, finding);
    } else {
        fault = failed_call(finding, GRAZE_OUT_OF_MEMORY);
    }
    gz_free(sorted);
    gz_free(boxes);
    gz_free((void *)by_id);
    return fault;
}

static gz_fault run_frame(gz_broad_driver *driver, const gz_class *class, const gz_case *trial,
                          size_t frame, gz_finding *finding) {
    const size_t start = gz_frame_start(trial, frame);
    const clock_t before = clock();
    gz_raw_pass raw;
    finding->frame = frame;
    const graze_status status =
        gz_broad_driver_run_raw(driver, trial->boxes.items + start,
                                trial->frame_ends.items[frame] - start, trial->batch, &raw);
    finding->seconds += (double)(clock() - before) / CLOCKS_PER_SEC;
    const gz_fault fault =
        status ? failed_call(finding, status)
               : judge(&raw, gz_broad_phase_traits(class) & GRAZE_BROAD_EXACT, finding);
    GZ_PASS(gz_guard_end_pass(finding)); /* An overrun may be the cause of the other fault. */
    return fault;
}

static gz_fault watch_heap(gz_broad_driver *driver, const gz_class *class, const gz_case *trial,
                           gz_finding *finding) {
    size_t before = 0, growth = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int pass = 0; pass < PASSES_IN_ROUND; pass++) {
            GZ_PASS(run_frame(driver, class, trial, trial->frame_ends.count - 1, finding));
        }
        const size_t now = gz_heap_bytes();
        if (now <= before) {
            return GZ_NO_FAULT;
        }
        growth = now - before;
        before = now;
    }
    return gz_blame(finding, GZ_LEAK, "it leaks: the heap grows by about %zu bytes in each pass",
                    growth / PASSES_IN_ROUND);
}

gz_fault gz_try_boxes(const gz_subject *subject, const void *input, gz_finding *finding) {
    const gz_case *trial = input;
    const gz_class *class;
    graze_context *context = gz_open_subject(subject, finding, &class);
    if (!context) {
        return GZ_NOT_LOADED;
    }
    context->threads = trial->threads;
    context->overrides.items = (gz_override *)trial->settings;
    context->overrides.count = trial->setting_count;
    gz_report report = gz_context_report(context);
    gz_arena arena = {0};
    void *attributes;
    if (gz_configure(&report, context, &arena, class, &attributes) != GRAZE_OK) {
        return GZ_NOT_LOADED;
    }
    gz_runtime runtime;
    gz_broad_driver *driver = NULL;
    graze_status status = gz_runtime_open(&runtime, context);
    runtime.simd = trial->simd;
    if (status || (status = gz_broad_driver_create(&runtime, class, attributes, &driver))) {
        return failed_call(finding, status);
    }
    gz_enter_float_mode();
    const size_t frames = trial->frame_ends.count;
    for (size_t frame = 0; frame < frames; frame++) {
        GZ_PASS(run_frame(driver, class, trial, frame, finding));
    }
    if (frames && trial->boxes.count - gz_frame_start(trial, frames - 1) <= SMALL_CASE) {
        GZ_PASS(watch_heap(driver, class, trial, finding));
    }
    gz_broad_driver_free(driver);
    gz_runtime_close(&runtime);
    return gz_guard_conclude(finding);
}
