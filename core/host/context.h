/* What a caller has set up, and what one simulation or command runs on. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/pool.h"
#include "base/report.h"

typedef struct gz_registry gz_registry;

typedef struct gz_override {
    const char *key, *value;
} gz_override;

struct graze_context {
    gz_arena texts;
    graze_message_callback *callback;
    void *user;
    uint32_t threads;        /* 0 for every core. */
    const char *broad_phase; /* Null leaves the choice to the scene. */
    bool exports;            /* The caller writes the files of the scene's exporters. */
    GZ_ARRAY(const char *) paths;
    GZ_ARRAY(gz_override) overrides;
    gz_registry *registry;
};

static inline gz_report gz_context_report(const graze_context *context) {
    return (gz_report){.callback = context->callback, .user = context->user};
}

/* Used by one thread at a time. */
typedef struct gz_runtime {
    const graze_context *context;
    gz_report report;
    gz_pool *pool;
    graze_simd simd;
} gz_runtime;

/* Close it even if opening fails. */
graze_status gz_runtime_open(gz_runtime *runtime, const graze_context *context);
void gz_runtime_close(gz_runtime *runtime);
