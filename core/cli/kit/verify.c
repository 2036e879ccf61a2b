/* graze plugin verify: runs the cases, and tells of the first fault of each broad phase. */
#include "base/cpu.h"
#include "cli/kit/kit.h"
#include "cli/kit/trial.h"
#include "output/json.h"
#include "output/trace.h"

#include <errno.h>

enum {
    MOST_BOXES_SHOWN = 16,
    TEXT_SIZE = 256
};

typedef struct verification {
    gz_invocation *call;
    gz_subject subject;
    uint64_t seed;
    gz_case trial;
    gz_finding finding;
    size_t cases_run;
    bool plain;
    char title[TEXT_SIZE], cause[TEXT_SIZE], trace[TEXT_SIZE];
} verification;

static graze_status read_frames(gz_trace_reader *reader, gz_case *trial) {
    while (reader->frames_read < reader->frames) {
        GZ_TRY(gz_trace_read_frame(reader));
        for (size_t i = 0; i < reader->boxes.count; i++) {
            GZ_NEED(gz_array_push(&trial->boxes, reader->boxes.items[i]));
        }
        GZ_NEED(gz_array_push(&trial->frame_ends, trial->boxes.count));
    }
    return GRAZE_OK;
}

static graze_status read_case(verification *self, const char *path) {
    gz_report *report = &self->call->report;
    gz_case_free(&self->trial);
    self->trial = (gz_case){.threads = 1};
    GZ_TRY(gz_choose_simd(report, &self->trial.simd));
    snprintf(self->title, TEXT_SIZE, "%s", path);
    gz_trace_reader reader;
    graze_status status = gz_trace_open(&reader, report, fopen(path, "rbe"), path);
    status = status == GRAZE_OK ? read_frames(&reader, &self->trial) : status;
    gz_trace_close(&reader);
    return status;
}

static graze_status run_cases(verification *self) {
    const char *replay = gz_option_text(self->call, "replay");
    self->finding.fault = GZ_NO_FAULT;
    for (self->cases_run = 0;
         self->cases_run < (replay ? 1 : gz_case_count()) && !self->finding.fault;
         self->cases_run++) {
        GZ_TRY(replay ? read_case(self, replay)
                      : gz_make_case(self->cases_run, self->seed, &self->trial, self->title,
                                     TEXT_SIZE));
        GZ_TRY(gz_try_case(&self->call->report, &self->subject, &self->trial, &self->finding));
    }
    return self->finding.fault == GZ_NOT_LOADED ? GRAZE_BAD_INPUT : GRAZE_OK;
}

static void describe_fault(const gz_finding *finding, char text[TEXT_SIZE]) {
    static const char *const of_pairs[] = {
        [GZ_MISSED_PAIR] = "it missed the pair %u, %u",
        [GZ_EXTRA_PAIR] = "it says it is exact, but reported the unwanted pair %u, %u",
        [GZ_REPEATED_PAIR] = "it says it is exact, but reported the pair %u, %u twice",
        [GZ_UNKNOWN_ID] = "it reported the pair %u, %u, which has an id that no box has"};
    if (finding->fault <= GZ_UNKNOWN_ID) {
        snprintf(text, TEXT_SIZE, of_pairs[finding->fault], finding->pair.a, finding->pair.b);
    } else if (finding->fault == GZ_FAILED_CALL) {
        snprintf(text, TEXT_SIZE, "a call failed with status %d", finding->code);
    } else if (finding->fault == GZ_HANG) {
        snprintf(text, TEXT_SIZE, "it hung, with no answer within the timeout");
    } else if (finding->code > 0) {
        snprintf(text, TEXT_SIZE, "it crashed (%s)", strsignal(finding->code));
    } else {
        snprintf(text, TEXT_SIZE, "it crashed (exit code %d)", -finding->code);
    }
}

static graze_status save_trace(verification *self) {
    const gz_case *trial = &self->trial;
    const char *chosen = gz_option_text(self->call, "out");
    snprintf(self->trace, TEXT_SIZE, chosen ? "%s" : "%s-failure.boxes",
             chosen ? chosen : self->finding.name);
    gz_output output;
    const graze_status status =
        gz_output_open(&output, &self->call->report, chosen ? chosen : self->trace);
    bool written = status == GRAZE_OK &&
                   gz_trace_write_header(output.stream, (uint32_t)trial->frame_ends.count);
    for (size_t frame = 0; written && frame < trial->frame_ends.count; frame++) {
        const size_t start = gz_frame_start(trial, frame);
        written = gz_trace_write_frame(output.stream, trial->boxes.items + start,
                                       trial->frame_ends.items[frame] - start);
    }
    if (status == GRAZE_OK && !written) {
        gz_output_fail(&output, errno);
    }
    return gz_output_close(&output, status);
}

static void print_failure(const verification *self) {
    const gz_case *trial = &self->trial;
    printf("%s FAILED: %s, in frame %zu\n  found with %s; shrunk to:\n", self->finding.name,
           self->cause, self->finding.frame, self->title);
    for (size_t frame = 0; frame < trial->frame_ends.count; frame++) {
        const size_t start = gz_frame_start(trial, frame),
                     count = trial->frame_ends.items[frame] - start;
        printf("  frame %zu: %zu box%s\n", frame, count, count == 1 ? "" : "es");
        for (size_t i = 0; i < count && count <= MOST_BOXES_SHOWN; i++) {
            const graze_box *box = &trial->boxes.items[start + i];
            printf("    id %u, flags %#x: (%.9g %.9g %.9g) to (%.9g %.9g %.9g)\n", box->id,
                   box->flags, box->min[0], box->min[1], box->min[2], box->max[0], box->max[1],
                   box->max[2]);
        }
    }
    printf("  saved as %s, for --replay\n", self->trace);
    if (!self->plain) {
        printf("  it also needs what a trace does not keep: these ids and flags, %u thread(s), or "
               "batches of %zu\n",
               trial->threads, trial->batch);
    }
}

static graze_status verify_one(verification *self, json_t *results) {
    GZ_TRY(run_cases(self));
    json_t *failure = json_null();
    if (!self->finding.name[0]) {
        describe_fault(&self->finding, self->cause);
        gz_say(&self->call->report, GRAZE_ERROR, GZ_NOWHERE, "while \"%s\" was loading, %s",
               self->subject.library, self->cause);
        return GRAZE_PLUGIN_FAILED;
    }
    if (self->finding.fault) {
        GZ_TRY(gz_shrink_case(&self->call->report, &self->subject, &self->trial, &self->finding,
                              &self->plain));
        describe_fault(&self->finding, self->cause);
        GZ_TRY(save_trace(self));
        failure =
            json_pack("{ss so sI sI so}", "cause", self->cause, "case", gz_json_text(self->title),
                      "frames", (json_int_t)self->trial.frame_ends.count, "boxes",
                      (json_int_t)self->trial.boxes.count, "trace", gz_json_text(self->trace));
    }
    if (!self->call->json && self->finding.fault) {
        print_failure(self);
    } else if (!self->call->json) {
        printf("%s passed: %zu cases agree with brute force\n", self->finding.name,
               self->cases_run);
    }
    GZ_NEED(!json_array_append_new(
        results, json_pack("{so sI so}", "name", gz_json_text(self->finding.name), "cases",
                           (json_int_t)self->cases_run, "failure", failure)));
    return GRAZE_OK;
}

static graze_status verify_all(verification *self, json_t *results) {
    gz_invocation *call = self->call;
    GZ_NEED(results);
    GZ_TRY(gz_option_count(call, "seed", 0, &self->seed));
    GZ_TRY(gz_option_real(call, "timeout", 0.01, &self->subject.seconds));
    bool passed = true;
    do {
        GZ_TRY(verify_one(self, results));
        passed = passed && !self->finding.fault;
    } while (++self->subject.index < self->finding.broad_phases);
    if (call->json) {
        GZ_TRY(gz_json_print(&call->out,
                             json_pack("{sb sO}", "passed", passed, "broad_phases", results)));
    }
    return passed ? GRAZE_OK : GRAZE_PLUGIN_FAILED;
}

graze_status gz_verify_plugin(gz_invocation *call, const char *library) {
    verification self = {.call = call,
                         .subject = {.library = library, .settings = call->context, .seconds = 10},
                         .seed = 1};
    json_t *results = json_array();
    const graze_status status = verify_all(&self, results);
    json_decref(results);
    gz_case_free(&self.trial);
    return status;
}
