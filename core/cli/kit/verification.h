/* The verifying of one component: by boxes if it is a broad phase, and else in scenes. */
#pragma once

#include "cli/command.h"
#include "cli/kit/kinds.h"
#include "cli/kit/trial.h"

/* The input of gz_try_scene. */
typedef struct gz_scene_case {
    const char *path;
    const char *text;              /* In place of the file, or null. */
    const graze_context *settings; /* Its overrides apply to the scene; or null. */
} gz_scene_case;

typedef struct gz_verification {
    gz_invocation *call;
    gz_subject subject;
    uint64_t seed;
    const char *replay; /* Or null. */

    size_t cases_run;
    const char *remark; /* On what was left out; or null. */
    gz_finding finding;
    /* The last case: the failure, if there is one. */
    gz_case boxes;
    gz_scene_case scene;
    char title[GZ_CAUSE_SIZE];
    const char *saved; /* The failure's file. */
} gz_verification;

/* Each runs cases until one fails, and saves that. */
graze_status gz_verify_by_boxes(gz_verification *self);
graze_status gz_verify_in_scenes(gz_verification *self);
gz_experiment gz_try_scene;

/* Sets `saved`: by --out, or else with this extension. */
static inline graze_status gz_name_failure(gz_verification *self, const char *extension) {
    const char *chosen = gz_option_text(self->call, "out");
    GZ_NEED(self->saved = chosen ? chosen
                                 : gz_arena_format(&self->call->arena, "%s-failure.%s",
                                                   self->subject.name, extension));
    return GRAZE_OK;
}

/* Whether a key of --set is "NAME.attribute". */
static inline bool gz_key_names(const char *key, const char *name) {
    return strncmp(key, name, strlen(name)) == 0 && key[strlen(name)] == '.';
}
