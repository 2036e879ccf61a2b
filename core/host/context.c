/* Creating a context, and a runtime from it. */
#include "host/context.h"

#include "base/cpu.h"
#include "host/registry.h"

graze_status gz_context_create(graze_context **context) {
    GZ_NEED(*context = gz_alloc(1, sizeof **context));
    (*context)->registry = gz_registry_create();
    if (!(*context)->registry) {
        gz_context_free(*context);
        *context = NULL;
        return GRAZE_OUT_OF_MEMORY;
    }
    return GRAZE_OK;
}

void gz_context_free(graze_context *context) {
    if (!context) {
        return;
    }
    gz_registry_free(context->registry);
    gz_array_free(&context->paths);
    gz_array_free(&context->overrides);
    gz_arena_free(&context->texts);
    gz_free(context);
}

graze_status gz_runtime_open(gz_runtime *runtime, const graze_context *context) {
    *runtime = (gz_runtime){.context = context, .report = gz_context_report(context)};
    GZ_TRY(gz_choose_simd(&runtime->report, &runtime->simd));
    GZ_NEED(runtime->pool = gz_pool_create(context->threads));
    return GRAZE_OK;
}

void gz_runtime_close(gz_runtime *runtime) {
    gz_pool_free(runtime->pool);
    runtime->pool = NULL;
}
