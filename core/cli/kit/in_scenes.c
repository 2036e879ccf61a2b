/* Runs a guest through the scenes of its kind. A failure is saved as its scene. */
#include "cli/kit/verification.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SEEDS_PER_SCENE = 3,
    SEED_RANGE = 1000000 /* A scene's numbers are reals, and it adds to its seed. */
};

/* Its name, and its settings as attributes, so that a saved scene needs no --set. */
static graze_status write_tag(gz_verification *self, const char **tag) {
    const graze_context *context = self->call->context;
    char *text = NULL;
    size_t size;
    gz_output output = {.report = &self->call->report, .stream = open_memstream(&text, &size)};
    GZ_NEED(output.stream);
    gz_output_text(&output, self->subject.name);
    for (size_t i = 0; i < context->overrides.count; i++) {
        const gz_override setting = context->overrides.items[i];
        bool last = gz_key_names(setting.key, self->subject.name);
        for (size_t k = i + 1; k < context->overrides.count; k++) {
            last &= strcmp(context->overrides.items[k].key, setting.key) != 0;
        }
        if (last) {
            gz_output_text(&output, " ");
            gz_output_xml(&output, strchr(setting.key, '.') + 1);
            gz_output_text(&output, "=\"");
            gz_output_xml(&output, setting.value);
            gz_output_text(&output, "\"");
        }
    }
    const bool written = fclose(output.stream) == 0 && !output.error;
    *tag = written ? gz_arena_text(&self->call->arena, text, size) : NULL;
    free(text);
    GZ_NEED(*tag);
    return GRAZE_OK;
}

/* Leaves the case's `path` null past the last. */
static graze_status make_case(gz_verification *self, const char *tag, size_t number) {
    gz_arena *arena = &self->call->arena;
    char file[GZ_NAME_SIZE], seed[GZ_NAME_SIZE], *text;
    snprintf(file, sizeof file, "case-%zu.scn", number / SEEDS_PER_SCENE + 1);
    snprintf(seed, sizeof seed, "%" PRIu64,
             (self->seed % SEED_RANGE * SEEDS_PER_SCENE + number % SEEDS_PER_SCENE) * 10000);
    const char *path = gz_kit_path(arena, self->subject.kind, file);
    GZ_NEED(path);
    self->scene = (gz_scene_case){0};
    if (number && access(path, F_OK) != 0) {
        return GRAZE_OK;
    }
    const gz_override words[] = {{"@SEED@", seed}, {"@TAG@", tag}};
    GZ_TRY(gz_read_template(&self->call->report, arena, path, words, GZ_COUNT(words), &text));
    /* Its first line is a comment that says what it holds. */
    const char *title = text + strspn(text, "<!- "), *end = strstr(title, " -->");
    snprintf(self->title, sizeof self->title, "%.*s", end ? (int)(end - title) : 0, title);
    GZ_TRY(gz_name_failure(self, "scn"));
    self->scene = (gz_scene_case){self->saved, text, NULL};
    return GRAZE_OK;
}

static graze_status save_scene(gz_verification *self) {
    gz_output output;
    const graze_status status = gz_output_open(&output, &self->call->report, self->saved);
    gz_output_text(&output, self->scene.text);
    return gz_output_close(&output, status);
}

static graze_status try_case(gz_verification *self) {
    return gz_run_in_child(&self->call->report, gz_try_scene, &self->subject, &self->scene,
                           &self->finding);
}

graze_status gz_verify_in_scenes(gz_verification *self) {
    if (self->replay) {
        self->scene = (gz_scene_case){self->saved = self->replay, NULL, self->call->context};
        self->cases_run = 1;
        return try_case(self);
    }
    const char *tag;
    gz_finding refusal = {0};
    size_t checks = 0;
    GZ_TRY(write_tag(self, &tag));
    for (size_t number = 0;; number++) {
        GZ_TRY(make_case(self, tag, number));
        if (!self->scene.path) {
            break;
        }
        GZ_TRY(try_case(self));
        if (self->finding.fault == GZ_NOT_LOADED) { /* Such as frames, for a force on points. */
            refusal = refusal.fault ? refusal : self->finding;
            continue;
        }
        self->cases_run++;
        checks += self->finding.checks;
        if (self->finding.fault) {
            return save_scene(self);
        }
    }
    self->finding = self->cases_run ? (gz_finding){0} : refusal;
    self->remark = self->subject.kind->inspect && !checks
                       ? "it gave nothing to compare in them; give --replay a scene that uses it"
                   : refusal.fault ? "it refuses the other scenes, which were left out"
                                   : NULL;
    return GRAZE_OK;
}
