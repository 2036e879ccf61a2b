/* graze run: steps a scene, and writes what was asked for. */
#include "base/clock.h"
#include "base/inputs.h"
#include "cli/run/interrupt.h"
#include "cli/run/outputs.h"
#include "cli/run/progress.h"
#include "cli/run/summary.h"
#include "collision/gaps.h"
#include "output/checkpoint.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    DEFAULT_CHECKPOINT_SECONDS = 60
};

typedef struct run {
    gz_invocation *call;
    const char *scene;
    gz_stop stop;
    gz_samples samples;
    gz_run_outputs outputs;
    const char *checkpoint;
    double checkpoint_seconds, checkpoint_due;
    bool checkpoint_saved;

    const gz_world *world;
    uint64_t first, last;
    gz_json json;
} run;

static graze_status read_options(run *self) {
    self->checkpoint = gz_option_text(self->call, "checkpoint");
    self->checkpoint_seconds = DEFAULT_CHECKPOINT_SECONDS;
    GZ_TRY(gz_option_real(self->call, "checkpoint-every", 0, &self->checkpoint_seconds));
    if (!self->checkpoint && gz_option_text(self->call, "checkpoint-every")) {
        return gz_error(&self->call->report, GZ_NOWHERE, "--checkpoint-every needs --checkpoint");
    }
    GZ_TRY(gz_read_stop(self->call, &self->stop));
    GZ_TRY(gz_read_samples(self->call, &self->samples));
    return gz_choose_outputs(self->call, &self->outputs);
}

static graze_status load(run *self) {
    GZ_TRY(gz_simulation_load(self->call->context, self->scene, NULL, &self->call->simulation));
    self->world = &self->call->simulation->engine.world;
    const char *resume = gz_option_text(self->call, "resume");
    if (resume) {
        GZ_TRY(gz_checkpoint_resume(self->call->simulation, resume));
        gz_forget_input(resume); /* --checkpoint may replace it. */
    }
    self->first = self->world->step;
    self->last = gz_last_step(self->stop, self->world->dt);
    if (self->first > self->last) {
        return gz_error(&self->call->report, ((gz_place){resume, 0}),
                        "the checkpoint is at step %" PRIu64
                        ", past the stop at step %" PRIu64 GZ_HINT
                        "--steps and --time count from the scene's start",
                        self->first, self->last);
    }
    return gz_check_samples(self->call, &self->samples, self->first, self->last);
}

/* Everything that can refuse the run. */
static graze_status prepare(run *self) {
    GZ_TRY(read_options(self));
    GZ_TRY(load(self));
    if (self->checkpoint) {
        GZ_TRY(gz_output_probe(&self->call->report, self->checkpoint));
        self->checkpoint_due = gz_seconds() + self->checkpoint_seconds;
    }
    gz_catch_interrupts();
    return gz_open_outputs(&self->outputs, &self->call->simulation->engine, self->scene,
                           self->last - self->first);
}

static graze_status write_step(run *self, bool last) {
    const uint64_t step = self->world->step;
    if (self->checkpoint && (last || gz_seconds() >= self->checkpoint_due)) {
        GZ_TRY(gz_checkpoint_save(self->call->simulation, self->checkpoint));
        self->checkpoint_due = gz_seconds() + self->checkpoint_seconds;
        self->checkpoint_saved = true;
    }
    GZ_TRY(gz_write_outputs(&self->outputs, &self->samples, step, last));
    const bool sampled =
        gz_has_samples(&self->samples) ? gz_is_sampled(&self->samples, step) : last;
    return self->call->json && sampled ? gz_json_frame(&self->json, self->world) : GRAZE_OK;
}

static bool reads_contacts(const run *self, uint64_t step) {
    const bool recorded = gz_option_text(self->call, "record") != NULL;
    if (!gz_has_samples(&self->samples)) {
        return recorded || step == self->last;
    }
    const bool listed = recorded || self->call->json || gz_option_text(self->call, "contacts");
    return step == self->last || (listed && gz_is_sampled(&self->samples, step));
}

static graze_status take_steps(run *self, gz_progress *progress) {
    for (;;) {
        const bool last = self->world->step == self->last || gz_interrupted();
        GZ_TRY(write_step(self, last));
        if (last) {
            return GRAZE_OK;
        }
        gz_gaps_of(self->call->simulation->pass)->unread =
            !reads_contacts(self, self->world->step + 1);
        GZ_TRY(gz_simulation_step(self->call->simulation));
        gz_progress_show(progress, self->world->step);
    }
}

static bool stopped_early(const run *self) {
    return self->world->step < self->last;
}

static graze_status print_json(run *self, graze_status status) {
    const bool interrupted = status == GRAZE_OK && stopped_early(self);
    gz_json_close(&self->json);
    gz_json_put(&self->json, "status",
                gz_json_text(interrupted ? "interrupted" : gz_status_word(status)));
    gz_json_summary(&self->json, self->call->simulation);
    return gz_json_finish(&self->json);
}

static graze_status print_text(run *self) {
    gz_print_summary(&self->call->out, self->scene, self->call->simulation,
                     self->world->step - self->first);
    for (size_t i = 0; i < self->outputs.count; i++) {
        gz_output_format(&self->call->out, "wrote %s\n", self->outputs.items[i].path);
    }
    const gz_exports *exports = &self->outputs.exports;
    if (exports->folder) {
        gz_output_format(&self->call->out, "exported %zu file%s to %s\n", exports->files,
                         exports->files == 1 ? "" : "s", exports->folder);
    }
    if (self->checkpoint_saved) {
        gz_output_format(&self->call->out, "wrote %s\n", self->checkpoint);
    }
    return gz_output_flush(&self->call->out);
}

/* The steps before a divergence are kept, as they show its cause. */
static bool has_results(graze_status status) {
    return status == GRAZE_OK || status == GRAZE_DIVERGED;
}

static graze_status simulate(run *self) {
    gz_progress progress = gz_progress_start("step", self->first, self->last);
    if (self->call->json) {
        progress.enabled = progress.enabled && !isatty(STDOUT_FILENO);
        self->json = gz_json_start(&self->call->out);
        gz_json_open_array(&self->json, "frames");
    }
    graze_status status = take_steps(self, &progress);
    gz_progress_clear(&progress);
    for (size_t i = 0; i < self->outputs.count; i++) {
        self->outputs.items[i].stopped_by = status != GRAZE_OK    ? gz_status_word(status)
                                            : stopped_early(self) ? "interrupted"
                                                                  : NULL;
    }
    const graze_status closed = gz_close_outputs(
        &self->outputs, has_results(status) ? gz_output_flush(&self->call->out) : status);
    status = closed == GRAZE_OK ? status : closed;
    if (self->call->json) {
        GZ_TRY(print_json(self, status));
    } else if (has_results(status)) {
        GZ_TRY(print_text(self));
    }
    return status;
}

static graze_status run_scene(gz_invocation *call) {
    run self = {.call = call, .scene = call->arguments.items[0]};
    graze_status status = prepare(&self);
    status = status == GRAZE_OK ? simulate(&self) : gz_close_outputs(&self.outputs, status);
    if (status == GRAZE_OK && stopped_early(&self)) {
        gz_say(&call->report, GRAZE_NOTE, GZ_NOWHERE, "interrupted at step %" PRIu64 "%s%s",
               self.world->step, self.checkpoint ? GZ_HINT "go on with --resume " : "",
               self.checkpoint ? self.checkpoint : "");
        call->signal = gz_interrupted();
    }
    gz_array_free(&self.samples.listed);
    return status;
}

static const gz_option options[] = {
    GZ_STOP_OPTIONS,
    {"sample", "STEPS", "the steps that outputs hold, such as 0,10,25 (default: the last)"},
    {"every", "N", "outputs hold step 0 and every Nth step"},
    {"states", "FILE", "write positions and velocities as CSV"},
    {"contacts", "FILE", "write every contact and its force as CSV"},
    {"forces", "FILE", "write the total contact force on each state as CSV"},
    {"stresses", "FILE", "write the von Mises stress of each finite element as CSV"},
    {"reactions", "FILE", "write the force with which each constraint holds its points as CSV"},
    {"joints", "FILE", "write each joint's position, speed and load as CSV"},
    {"events", "FILE", "write when touches begin and end, and joints break, as CSV"},
    {"record", "FILE", "write a player for a browser (.html) or a series for ParaView (.pvd)"},
    {"export-dir", "DIR",
     "let the scene's exporters, such as VTKExporter, write below this folder"},
    {"trace", "FILE", "write the boxes that the broad phase saw, for `graze bench`"},
    {"checkpoint", "FILE", "save the simulation at the end, when interrupted, and now and then"},
    {"checkpoint-every", "SECONDS", "wall time between checkpoints (default 60)"},
    {"resume", "FILE", "go on from a checkpoint, with the same bits as an unbroken run"},
    {0},
};

const gz_command gz_run_command = {
    .name = "run",
    .usage = "SCENE",
    .summary = "Simulate a scene.",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .takes = GZ_TAKES_JSON | GZ_TAKES_SCENE_OPTIONS,
    .options = options,
    .run = run_scene,
};
