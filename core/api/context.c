/* graze.h: the context. */
#include "api/null.h"
#include "host/registry.h"

#include <string.h>

const char *graze_version(void) {
    return GZ_VERSION;
}

graze_status graze_context_create(graze_context **context) {
    GZ_REQUIRE_HANDLE(context);
    GZ_NEED(*context = gz_alloc(1, sizeof **context));
    (*context)->registry = gz_registry_create();
    if (!(*context)->registry) {
        gz_free(*context);
        *context = NULL;
    }
    return *context ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

void graze_context_free(graze_context *context) {
    if (!context) {
        return;
    }
    gz_registry_free(context->registry);
    gz_array_free(&context->paths);
    gz_array_free(&context->overrides);
    gz_arena_free(&context->texts);
    gz_free(context);
}

void graze_context_on_message(graze_context *context, graze_message_callback *callback,
                              void *user) {
    if (!context) {
        return;
    }
    context->callback = callback;
    context->user = user;
}

graze_status graze_context_set_threads(graze_context *context, uint32_t threads) {
    GZ_REQUIRE_HANDLE(context);
    gz_report report = gz_context_report(context);
    if (threads > GZ_MOST_THREADS) {
        return gz_error(&report, GZ_NOWHERE, "the limit is %d threads", GZ_MOST_THREADS);
    }
    context->threads = threads;
    return GRAZE_OK;
}

static const char *keep(graze_context *context, const char *text) {
    return gz_arena_text(&context->texts, text, strlen(text));
}

static graze_status allocated(const graze_context *context, bool succeeded) {
    gz_report report = gz_context_report(context);
    return gz_conclude(&report, GZ_NOWHERE, succeeded ? GRAZE_OK : GRAZE_OUT_OF_MEMORY);
}

graze_status graze_context_add_path(graze_context *context, const char *folder) {
    GZ_REQUIRE_HANDLE(context);
    gz_report report = gz_context_report(context);
    GZ_REQUIRE(&report, folder);
    const char *kept = keep(context, folder);
    return allocated(context, kept && gz_array_push(&context->paths, kept));
}

graze_status graze_context_load_plugin(graze_context *context, const char *library) {
    GZ_REQUIRE_HANDLE(context);
    gz_report report = gz_context_report(context);
    GZ_REQUIRE(&report, library);
    return gz_conclude(&report, GZ_NOWHERE,
                       gz_load_library(context->registry, &report, GZ_NOWHERE, library, NULL));
}

graze_status graze_context_set_broad_phase(graze_context *context, const char *name) {
    GZ_REQUIRE_HANDLE(context);
    context->broad_phase = name ? keep(context, name) : NULL;
    return allocated(context, !name || context->broad_phase);
}

graze_status graze_context_override(graze_context *context, const char *key, const char *value) {
    GZ_REQUIRE_HANDLE(context);
    gz_report report = gz_context_report(context);
    GZ_REQUIRE(&report, key);
    GZ_REQUIRE(&report, value);
    const gz_override kept = {keep(context, key), keep(context, value)};
    return allocated(context, kept.key && kept.value && gz_array_push(&context->overrides, kept));
}
