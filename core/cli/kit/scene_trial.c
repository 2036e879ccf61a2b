/* One scene with a guest in it: its kind's inspection before and after some steps, and the same
 * bits from a checkpoint and on more threads. */
#include "base/cpu.h"
#include "cli/kit/guard.h"
#include "cli/kit/verification.h"
#include "graph/graph.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    STEPS = 6, /* Before the checkpoint, and again after it. */
    THREADS = 3,
    MOST_INSPECTED = 4
};

typedef struct scene_trial {
    const gz_subject *subject;
    const gz_scene_case *scene;
    const gz_class *class;
    graze_context *context;
    graze_simulation *simulation;
    gz_finding *finding;
} scene_trial;

/* In place of the last. */
static gz_fault load(scene_trial *self, uint32_t threads) {
    const gz_scene_case *scene = self->scene;
    graze_simulation_free(self->simulation);
    self->simulation = NULL;
    self->context->threads = threads;
    const graze_status status =
        scene->text ? graze_load_string(self->context, scene->text, scene->path, &self->simulation)
                    : graze_load_file(self->context, scene->path, &self->simulation);
    return status ? gz_blame(self->finding, GZ_FAILED_CALL, "the scene loaded once, but not again")
                  : GZ_NO_FAULT;
}

static gz_fault inspect(scene_trial *self) {
    gz_inspection *inspection = self->subject->kind->inspect;
    size_t found = 0;
    gz_enter_float_mode();
    for (gz_component *at = NULL;
         found < MOST_INSPECTED && (at = gz_next_component(self->simulation->graph, at));) {
        found += at->class == self->class;
        GZ_PASS(at->class == self->class && inspection
                    ? inspection(self->simulation, at, self->finding)
                    : GZ_NO_FAULT);
    }
    return found ? GZ_NO_FAULT
                 : gz_blame(self->finding, GZ_NOT_LOADED, "the scene does not use it");
}

/* The contacts count too, as some scenes have no response. */
static gz_fault advance(scene_trial *self, uint64_t *bits) {
    const graze_status status = graze_step(self->simulation, STEPS);
    const gz_contacts *contacts = &self->simulation->engine.world.found.contacts;
    *bits = XXH3_64bits_withSeed(contacts->items, contacts->count * sizeof *contacts->items,
                                 graze_hash(self->simulation));
    return status ? gz_blame(self->finding, GZ_FAILED_CALL, "a step failed with status %d", status)
                  : GZ_NO_FAULT;
}

static gz_fault repeat(scene_trial *self, uint64_t expected, const char *cause) {
    uint64_t bits;
    GZ_PASS(advance(self, &bits));
    return bits == expected ? GZ_NO_FAULT : gz_blame(self->finding, GZ_WRONG_ANSWER, "%s", cause);
}

static gz_fault resume(scene_trial *self, const void *checkpoint, size_t size, uint64_t expected) {
    if (graze_restore(self->simulation, checkpoint, size) != GRAZE_OK) {
        return gz_blame(self->finding, GZ_FAILED_CALL, "its checkpoint could not be restored");
    }
    return repeat(self, expected,
                  "it gave other bits after a resume, so it keeps something from step to step that "
                  "no checkpoint holds");
}

static gz_fault compare_runs(scene_trial *self) {
    uint64_t midway, last;
    void *checkpoint;
    size_t size;
    GZ_PASS(load(self, 1));
    GZ_PASS(advance(self, &midway));
    if (graze_save(self->simulation, &checkpoint, &size) != GRAZE_OK) {
        return gz_blame(self->finding, GZ_FAILED_CALL, "its checkpoint could not be saved");
    }
    GZ_PASS(advance(self, &last));
    GZ_PASS(inspect(self));

    GZ_PASS(load(self, 1));
    GZ_PASS(repeat(self, midway,
                   "it gave other bits in a second run, so it depends on a global, the clock or "
                   "an address"));
    GZ_PASS(resume(self, checkpoint, size, last));
    GZ_PASS(resume(self, checkpoint, size, last)); /* Now from a later step. */
    GZ_PASS(load(self, 1));
    GZ_PASS(resume(self, checkpoint, size, last));
    GZ_PASS(load(self, THREADS));
    const char *by_threads = "it gave other bits on three threads than on one";
    GZ_PASS(repeat(self, midway, by_threads));
    return repeat(self, last, by_threads);
}

gz_fault gz_try_scene(const gz_subject *subject, const void *input, gz_finding *finding) {
    scene_trial self = {subject, input, .finding = finding};
    self.context = gz_open_subject(subject, finding, &self.class);
    if (self.context && self.scene->settings) {
        self.context->overrides = self.scene->settings->overrides;
    }
    if (!self.context || load(&self, 1)) {
        return gz_blame(finding, GZ_NOT_LOADED, "no scene with it loads");
    }
    gz_fault fault = inspect(&self);
    fault = fault ? fault : compare_runs(&self);
    graze_simulation_free(self.simulation);
    GZ_PASS(gz_guard_end_pass(finding)); /* An overrun may be the cause of the other fault. */
    return fault ? fault : gz_guard_conclude(finding);
}
