/* Zeller's delta debugging, over frames and then over ids. */
#include "cli/kit/trial.h"

#include "base/clock.h"
#include "base/cpu.h"

#include <math.h>

enum {
    SECONDS_TO_SHRINK = 20,
    /* A fault that needs very many ids, such as an overflow, gets only a few tries. */
    MANY_IDS = 8000,
    TRIES_WITH_MANY = 8
};

typedef struct shrinker {
    gz_report *report;
    gz_subject subject;
    gz_case *best, candidate;
    gz_finding *finding;
    double deadline;
    size_t failed_with_many;
} shrinker;

/* What to leave out of the best case so far. */
typedef struct cut {
    size_t first_frame, frame_end;
    uint32_t first_id, id_end; /* Higher ids move down to close the gap. */

    bool make_plain;
} cut;

static graze_status apply_cut(const gz_case *from, cut without, gz_case *to) {
    to->boxes.count = to->frame_ends.count = 0;
    to->batch = without.make_plain ? 0 : from->batch;
    to->threads = without.make_plain ? 1 : from->threads;
    to->simd = without.make_plain ? gz_widest_simd() : from->simd;
    to->settings = from->settings;
    to->setting_count = without.make_plain ? 0 : from->setting_count;
    for (size_t frame = 0; frame < from->frame_ends.count; frame++) {
        if (frame >= without.first_frame && frame < without.frame_end) {
            continue;
        }
        const size_t start = to->boxes.count;
        for (size_t i = gz_frame_start(from, frame); i < from->frame_ends.items[frame]; i++) {
            graze_box box = from->boxes.items[i];
            if (box.id >= without.first_id && box.id < without.id_end) {
                continue;
            }
            if (box.id >= without.id_end) {
                box.id -= without.id_end - without.first_id;
            }
            if (without.make_plain) {
                box.id = (uint32_t)(to->boxes.count - start);
                box.flags = 0;
            }
            GZ_NEED(gz_array_push(&to->boxes, box));
        }
        GZ_NEED(gz_array_push(&to->frame_ends, to->boxes.count));
    }
    return GRAZE_OK;
}

static graze_status try_cut(shrinker *self, cut without, bool *kept) {
    *kept = false;
    if (gz_seconds() > self->deadline && !without.make_plain) {
        return GRAZE_OK;
    }
    gz_finding finding;
    GZ_TRY(apply_cut(self->best, without, &self->candidate));
    GZ_TRY(gz_run_in_child(self->report, gz_try_boxes, &self->subject, &self->candidate, &finding));
    *kept = finding.fault == self->finding->fault;
    if (*kept) {
        const gz_case previous = *self->best;
        *self->best = self->candidate;
        self->candidate = previous;
        *self->finding = finding;
    }
    return GRAZE_OK;
}

static graze_status cut_frames(shrinker *self) {
    bool kept;
    GZ_TRY(try_cut(self, (cut){.first_frame = self->finding->frame + 1, .frame_end = SIZE_MAX},
                   &kept));
    GZ_TRY(try_cut(self, (cut){.frame_end = self->finding->frame}, &kept));
    for (size_t frame = self->best->frame_ends.count;
         frame-- > 0 && self->best->frame_ends.count > 1;) {
        GZ_TRY(try_cut(self, (cut){.first_frame = frame, .frame_end = frame + 1}, &kept));
    }
    return GRAZE_OK;
}

static uint32_t id_limit(const gz_case *trial) {
    uint32_t limit = 0;
    for (size_t i = 0; i < trial->boxes.count; i++) {
        limit = trial->boxes.items[i].id >= limit ? trial->boxes.items[i].id + 1 : limit;
    }
    return limit;
}

static graze_status cut_ids(shrinker *self) {
    for (uint32_t width = id_limit(self->best); width > 1;) {
        width = (width + 1) / 2;
        for (uint32_t first = 0; first < id_limit(self->best) && gz_seconds() < self->deadline;) {
            bool kept;
            GZ_TRY(try_cut(self, (cut){.first_id = first, .id_end = first + width}, &kept));
            if (!kept && id_limit(self->best) > MANY_IDS &&
                ++self->failed_with_many >= TRIES_WITH_MANY) {
                self->deadline = 0;
            }
            first += kept ? 0 : width;
        }
    }
    return GRAZE_OK;
}

static graze_status shrink(shrinker *self, bool *plain) {
    GZ_TRY(try_cut(self, (cut){.make_plain = true}, plain));
    for (size_t before = SIZE_MAX; self->best->boxes.count < before;) {
        before = self->best->boxes.count;
        GZ_TRY(cut_frames(self));
        GZ_TRY(cut_ids(self));
    }
    return *plain ? GRAZE_OK : try_cut(self, (cut){.make_plain = true}, plain);
}

graze_status gz_shrink_case(gz_report *report, const gz_subject *subject, gz_case *failing,
                            gz_finding *finding, bool *plain) {
    shrinker self = {.report = report,
                     .subject = *subject,
                     .best = failing,
                     .finding = finding,
                     .deadline = gz_seconds() + SECONDS_TO_SHRINK};
    if (finding->fault == GZ_HANG) {
        self.subject.seconds = fmin(subject->seconds, 0.5); /* Every success is a wait this long. */
    }
    const graze_status status = shrink(&self, plain);
    gz_case_free(&self.candidate);
    return status;
}
