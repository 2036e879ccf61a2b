/* Carries out the runs of `graze bench`, holds them to each other and sums them up. */
#include "cli/bench/study.h"

#include <math.h>
#include <stdlib.h>

size_t gz_end_of_size(const gz_study *self, size_t first) {
    size_t end = first;
    while (end < self->runs.count &&
           self->runs.items[end].what.recipe.boxes == self->runs.items[first].what.recipe.boxes) {
        end++;
    }
    return end;
}

static bool agrees(gz_study *self, const gz_bench_run *run, const gz_replay *found,
                   const gz_bench_run *first) {
    const gz_replay *expected = first->replays;
    for (size_t i = 0; i < expected->frames.count && i < found->frames.count; i++) {
        const gz_frame_result *owed = &expected->frames.items[i], *own = &found->frames.items[i];
        if (own->pairs != owed->pairs || own->checksum != owed->checksum) {
            gz_say(&self->call->report, GRAZE_ERROR, (gz_place){run->what.source, 0},
                   "%s and %s find different pairs in frame %zu (%zu and %zu of them)" GZ_HINT
                   "graze plugin verify finds the few boxes that show a fault",
                   run->label, first->label, i + 1, own->pairs, owed->pairs);
            return false;
        }
    }
    return true;
}

/* `first` is the first run of its box count that has not failed. */
static graze_status repeat_run(gz_study *self, gz_bench_run *run, size_t repeat,
                               const gz_bench_run *first) {
    gz_invocation *call = self->call;
    gz_replay *replay = &run->replays[repeat];
    /* A lone run stays in this process, where a debugger can follow it. */
    if (self->runs.count * self->repeats == 1) {
        return gz_replay_here(&call->report, call->context, &run->what, replay);
    }
    const graze_status status = gz_replay_apart(&call->report, call->context, &run->what, replay);
    if (status == GRAZE_OUT_OF_MEMORY) {
        gz_say(&call->report, GRAZE_ERROR, (gz_place){run->what.source, 0}, "%s ran out of memory",
               run->label);
    } else if (status != GRAZE_PLUGIN_FAILED) {
        GZ_TRY(status);
    }
    run->failed = status != GRAZE_OK || !agrees(self, run, replay, first);
    self->any_failed |= run->failed;
    return GRAZE_OK;
}

/* The runs take turns, so that a slow spell of the machine falls on all alike. */
static graze_status run_size(gz_study *self, gz_bench_run *runs, size_t count) {
    const gz_bench_run *first = runs;
    for (size_t k = 0; k < count * self->repeats; k++) {
        if (!runs[k % count].failed) {
            while (first->failed) {
                first++;
            }
            GZ_TRY(repeat_run(self, &runs[k % count], k / count, first));
        }
    }
    return GRAZE_OK;
}

static int ascending(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double mean_of(const double *values, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += values[i];
    }
    return total / (double)count;
}

static gz_spread spread_of(double *values, size_t count) {
    const double mean = mean_of(values, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += (values[i] - mean) * (values[i] - mean);
    }
    qsort(values, count, sizeof *values, ascending);
    return (gz_spread){(values[(count - 1) / 2] + values[count / 2]) / 2, values[0],
                       values[count - 1], count > 1 ? sqrt(squares / (double)(count - 1)) : 0};
}

static graze_status summarise(gz_bench_run *run, size_t repeats, size_t frames) {
    const size_t skipped = frames > 1, count = run->frames_timed = frames - skipped;
    double *exact = gz_alloc(2 * count + 5 * repeats, sizeof *exact);
    GZ_NEED(exact);
    double *ordered = exact + count, *firsts = ordered + count, *medians = firsts + repeats;
    double *means = medians + repeats, *ordereds = means + repeats, *worsts = ordereds + repeats;
    for (size_t k = 0; k < repeats; k++) {
        const gz_replay *replay = &run->replays[k];
        for (size_t i = 0; i < count; i++) {
            exact[i] = replay->frames.items[skipped + i].exact_ms;
            ordered[i] = replay->frames.items[skipped + i].ordered_ms;
        }
        const gz_spread over_frames = spread_of(exact, count);
        firsts[k] = replay->frames.items[0].exact_ms;
        medians[k] = over_frames.median;
        means[k] = mean_of(exact, count);
        ordereds[k] = spread_of(ordered, count).median;
        worsts[k] = over_frames.most;
        if (replay->totals.peak_bytes > run->peak_bytes) {
            run->peak_bytes = replay->totals.peak_bytes;
        }
    }
    run->first_ms = spread_of(firsts, repeats);
    run->median_ms = spread_of(medians, repeats);
    run->mean_ms = spread_of(means, repeats);
    run->ordered_ms = spread_of(ordereds, repeats);
    run->worst_ms = spread_of(worsts, repeats);
    gz_free(exact);
    for (size_t i = 0; i < frames; i++) {
        const gz_frame_result *frame = &run->replays->frames.items[i];
        run->boxes = frame->boxes > run->boxes ? frame->boxes : run->boxes;
        run->pairs += i < skipped ? 0 : (double)frame->pairs;
        run->candidates += i < skipped ? 0 : (double)frame->candidates;
    }
    run->pairs /= (double)count;
    run->candidates /= (double)count;
    return GRAZE_OK;
}

static graze_status summarise_size(const gz_study *self, gz_bench_run *runs, size_t count) {
    size_t frames = SIZE_MAX;
    for (size_t k = 0; k < count * self->repeats; k++) {
        const size_t reached = runs[k % count].replays[k / count].frames.count;
        frames = reached < frames ? reached : frames;
    }
    for (size_t i = 0; i < count; i++) {
        GZ_TRY(summarise(&runs[i], self->repeats, frames));
    }
    return GRAZE_OK;
}

static int by_size_and_median(const void *a, const void *b) {
    const gz_bench_run *first = a, *second = b;
    const uint32_t own = first->what.recipe.boxes, other = second->what.recipe.boxes;
    return own != other ? (own > other) - (own < other)
                        : ascending(&first->median_ms.median, &second->median_ms.median);
}

static void free_replays(const gz_study *self, gz_bench_run *run) {
    for (size_t k = 0; run->replays && k < self->repeats; k++) {
        gz_array_free(&run->replays[k].frames);
    }
}

graze_status gz_run_study(gz_study *self) {
    gz_bench_run *runs = self->runs.items;
    for (size_t first = 0; first < self->runs.count; first += self->series_count) {
        GZ_TRY(run_size(self, runs + first, self->series_count));
    }
    size_t kept = 0;
    for (size_t i = 0; i < self->runs.count; i++) {
        if (runs[i].failed) {
            free_replays(self, &runs[i]);
        } else {
            runs[kept++] = runs[i];
        }
    }
    self->runs.count = kept;
    for (size_t first = 0, end; first < kept; first = end) {
        end = gz_end_of_size(self, first);
        GZ_TRY(summarise_size(self, runs + first, end - first));
    }
    qsort(runs, kept, sizeof *runs, by_size_and_median);
    return GRAZE_OK;
}

void gz_free_study(gz_study *self) {
    for (size_t i = 0; i < self->runs.count; i++) {
        free_replays(self, &self->runs.items[i]);
    }
    gz_array_free(&self->runs);
}
