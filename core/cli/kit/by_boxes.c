/* Runs a broad phase through its cases. */
#include "cli/kit/verification.h"

/* A plugin that takes longer over the timed case tests all pairs, and would take minutes. */
static const double quadratic_seconds = 0.05;

static graze_status take_settings(gz_verification *self) {
    const graze_context *context = self->call->context;
    gz_override *own = GZ_NEW(&self->call->arena, gz_override, context->overrides.count);
    GZ_NEED(own);
    self->boxes.settings = own;
    self->boxes.setting_count = 0;
    for (size_t i = 0; i < context->overrides.count; i++) {
        own[self->boxes.setting_count] = context->overrides.items[i];
        self->boxes.setting_count +=
            gz_key_names(context->overrides.items[i].key, self->subject.name);
    }
    return GRAZE_OK;
}

graze_status gz_verify_by_boxes(gz_verification *self) {
    gz_report *report = &self->call->report;
    GZ_TRY(take_settings(self));
    for (size_t count = self->replay ? 1 : gz_case_count();
         self->cases_run < count && !self->finding.fault; self->cases_run++) {
        GZ_TRY(self->replay ? gz_read_case(report, &self->call->arena, self->replay, &self->boxes)
                            : gz_make_case(self->cases_run, self->seed, &self->boxes, self->title,
                                           sizeof self->title));
        GZ_TRY(gz_run_in_child(report, gz_try_boxes, &self->subject, &self->boxes, &self->finding));
        if (self->cases_run == gz_timed_case() && self->finding.seconds > quadratic_seconds) {
            self->remark = "it is too slow for the largest case, which was left out";
            count--;
        }
    }
    if (!self->finding.fault || self->finding.fault == GZ_NOT_LOADED) {
        return GRAZE_OK;
    }
    bool plain;
    GZ_TRY(gz_shrink_case(report, &self->subject, &self->boxes, &self->finding, &plain));
    GZ_TRY(gz_name_failure(self, plain ? "boxes" : "json"));
    return self->replay && strcmp(self->replay, self->saved) == 0
               ? GRAZE_OK
               : gz_save_case(report, &self->boxes, plain, self->saved);
}
