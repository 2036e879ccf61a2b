/* graze plugin verify: tells of the first fault of each component of a library. */
#include "cli/kit/kit.h"
#include "cli/kit/verification.h"
#include "output/json.h"

#include <sys/mman.h>

enum {
    MOST_BOXES_SHOWN = 16,
    MOST_COMPONENTS = 256
};

/* Shared with the child that opens the library, as even that may crash. */
typedef struct roster {
    size_t count;
    gz_subject subjects[MOST_COMPONENTS];
} roster;

static gz_fault list_components(const gz_subject *library, const void *input, gz_finding *finding) {
    (void)finding;
    roster *found = (roster *)input;
    gz_report report = {.callback = gz_print_message};
    gz_registry *registry = gz_registry_create();
    gz_classes classes = {0};
    if (!registry || gz_load_library(registry, &report, GZ_NOWHERE, library->library, &classes)) {
        return GZ_NOT_LOADED;
    }
    for (size_t i = 0; i < classes.count && found->count < MOST_COMPONENTS; i++) {
        const gz_plugin_kind *kind = gz_plugin_kinds, *end = kind + GZ_PLUGIN_KINDS;
        while (kind < end && !gz_class_interface(classes.items[i], kind->id, kind->version)) {
            kind++;
        }
        if (kind < end) {
            gz_subject *subject = &found->subjects[found->count++];
            *subject = *library;
            subject->kind = kind;
            snprintf(subject->name, sizeof subject->name, "%s", classes.items[i]->about.name);
        }
    }
    if (!found->count) {
        gz_say(&report, GRAZE_ERROR, GZ_NOWHERE,
               "\"%s\" offers no public interface that this version of Graze has",
               library->library);
    }
    return found->count ? GZ_NO_FAULT : GZ_NOT_LOADED;
}

static bool is_broad(const gz_subject *subject) {
    return subject->kind == gz_plugin_kinds;
}

static void print_boxes(const gz_case *trial) {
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
}

static void print_reports(FILE *stream, const char *heading, const char *lines) {
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        fprintf(stream, "%s%.*s\n", heading, (int)(end - lines), lines);
    }
}

static void print_result(const gz_verification *self) {
    const gz_finding *finding = &self->finding;
    if (!finding->fault) {
        printf("%s passed: %zu cases %s\n", self->subject.name, self->cases_run,
               self->subject.kind->held_to);
        if (self->remark) {
            printf("  %s\n", self->remark);
        }
    } else if (is_broad(&self->subject)) {
        printf("%s FAILED: %s, in frame %zu\n  found with %s; shrunk to:\n", self->subject.name,
               finding->cause, finding->frame, self->title);
        print_boxes(&self->boxes);
    } else {
        printf("%s FAILED: %s\n  found with %s\n", self->subject.name, finding->cause, self->title);
    }
    print_reports(stdout, "  reported: ", finding->fault || self->replay ? finding->reports : "");
    if (finding->fault) {
        printf("  saved as %s, for --replay\n", self->saved);
    }
}

static json_t *result_as_json(const gz_verification *self) {
    json_t *failure = json_null();
    if (self->finding.fault) {
        failure =
            json_pack("{so so so sI sI so}", "cause", gz_json_text(self->finding.cause), "case",
                      gz_json_text(self->title), "reports", gz_json_text(self->finding.reports),
                      "frames", (json_int_t)self->boxes.frame_ends.count, "boxes",
                      (json_int_t)self->boxes.boxes.count, "trace", gz_json_text(self->saved));
    }
    return json_pack("{so ss sI so so}", "name", gz_json_text(self->subject.name), "kind",
                     self->subject.kind->name, "cases", (json_int_t)self->cases_run, "remark",
                     gz_json_text(self->remark), "failure", failure);
}

static graze_status check_settings(gz_invocation *call, const roster *found) {
    for (size_t i = 0; i < call->context->overrides.count; i++) {
        const char *key = call->context->overrides.items[i].key;
        size_t k = 0;
        while (k < found->count && !gz_key_names(key, found->subjects[k].name)) {
            k++;
        }
        if (k == found->count) {
            return gz_error(
                &call->report, GZ_NOWHERE,
                "\"%s\" is not of the form Class.attribute, for a class of the library" GZ_HINT
                "such as %s.attribute",
                key, found->subjects->name);
        }
    }
    return GRAZE_OK;
}

static bool is_scene(const char *path) {
    const char *dot = strrchr(path, '.');
    FILE *file = fopen(path, "rbe");
    const bool has_tag = file && getc(file) == '<'; /* --out may have given it any name. */
    if (file) {
        fclose(file);
    }
    return has_tag || (dot && strcmp(dot, ".scn") == 0);
}

typedef struct summary {
    json_t *components, *broad_phases;
    bool failed;
    gz_verification
        shown;          /* For a debugger: the first failure of a replay, or else its first run. */
    gz_finding refusal; /* Of a replay that no component could run. */
} summary;

static graze_status refuse_subject(gz_invocation *call, const char *name, const gz_finding *why) {
    print_reports(stderr, "", why->reports);
    return gz_error(&call->report, GZ_NOWHERE,
                    "%s cannot be verified: %s" GZ_HINT
                    "--set gives it attributes, and --replay takes a scene of your own",
                    name, *why->cause ? why->cause : "it does not load");
}

static graze_status verify_one(gz_verification *self, summary *all) {
    snprintf(self->title, sizeof self->title, "%s", self->replay ? self->replay : "");
    GZ_TRY(is_broad(&self->subject) ? gz_verify_by_boxes(self) : gz_verify_in_scenes(self));
    if (self->finding.fault == GZ_NOT_LOADED) {
        all->refusal = self->finding;
        return self->replay ? GRAZE_OK
                            : refuse_subject(self->call, self->subject.name, &self->finding);
    }
    if (!self->call->json) {
        print_result(self);
    }
    GZ_NEED(!json_array_append_new(all->components, result_as_json(self)));
    GZ_NEED(!is_broad(&self->subject) ||
            !json_array_append_new(all->broad_phases, result_as_json(self)));
    if (!all->shown.call || (self->finding.fault && !all->failed)) {
        const gz_case spent = all->shown.boxes;
        all->shown = *self;
        self->boxes = spent;
    }
    all->failed |= self->finding.fault != GZ_NO_FAULT;
    return GRAZE_OK;
}

static graze_status verify_all(gz_invocation *call, const char *path, roster *found, summary *all) {
    gz_verification each = {.call = call,
                            .subject = {.library = path, .seconds = 10},
                            .seed = 1,
                            .replay = gz_option_text(call, "replay")};
    GZ_NEED(found != MAP_FAILED && all->components && all->broad_phases);
    GZ_TRY(gz_option_count(call, "seed", 0, &each.seed));
    GZ_TRY(gz_option_real(call, "timeout", 0.01, &each.subject.seconds));
    gz_finding loading;
    GZ_TRY(gz_run_in_child(&call->report, list_components, &each.subject, found, &loading));
    if (loading.fault && loading.fault != GZ_NOT_LOADED) {
        gz_say(&call->report, GRAZE_ERROR, GZ_NOWHERE, "while \"%s\" was loading, %s", path,
               loading.cause);
        return GRAZE_PLUGIN_FAILED;
    }
    GZ_TRY(loading.fault ? GRAZE_BAD_INPUT : GRAZE_OK);
    const bool replays_scene = each.replay && is_scene(each.replay); /* It takes any key. */
    GZ_TRY(replays_scene ? GRAZE_OK : check_settings(call, found));
    for (size_t i = 0; i < found->count; i++) {
        gz_verification self = each;
        self.subject = found->subjects[i];
        const bool skipped = each.replay && replays_scene == is_broad(&self.subject);
        const graze_status status = skipped ? GRAZE_OK : verify_one(&self, all);
        gz_case_free(&self.boxes);
        GZ_TRY(status);
    }
    if (!all->shown.call) {
        strcpy(loading.cause, "a broad phase replays boxes, and any other kind a scene");
        return refuse_subject(call, path, all->refusal.fault ? &all->refusal : &loading);
    }
    GZ_TRY(call->json ? gz_json_print(&call->out, json_pack("{sb sO sO}", "passed", !all->failed,
                                                            "broad_phases", all->broad_phases,
                                                            "components", all->components))
                      : GRAZE_OK);
    return all->failed ? GRAZE_PLUGIN_FAILED : GRAZE_OK;
}

/* A replay ends by running its case again in this process, unless that would never end or would
 * end it with the plugin's own exit code. */
static void show_to_debugger(const summary *all) {
    const gz_verification *shown = &all->shown;
    const gz_finding *finding = &shown->finding;
    const bool broad = is_broad(&shown->subject);
    if (shown->replay && finding->fault != GZ_HANG &&
        (finding->fault != GZ_CRASH || finding->signal) &&
        gz_output_flush(&shown->call->out) == GRAZE_OK) {
        gz_run_and_exit(broad ? gz_try_boxes : gz_try_scene, &shown->subject,
                        broad ? (const void *)&shown->boxes : &shown->scene,
                        all->failed ? GZ_EXIT_FAILED : GZ_EXIT_DONE);
    }
}

graze_status gz_verify_plugin(gz_invocation *call, const char *library) {
    roster *found =
        mmap(NULL, sizeof *found, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    summary all = {.components = json_array(), .broad_phases = json_array()};
    const graze_status status = verify_all(call, library, found, &all);
    if (status == GRAZE_OK || status == GRAZE_PLUGIN_FAILED) {
        show_to_debugger(&all);
    }
    json_decref(all.components);
    json_decref(all.broad_phases);
    gz_case_free(&all.shown.boxes);
    if (found != MAP_FAILED) {
        munmap(found, sizeof *found);
    }
    return status;
}
