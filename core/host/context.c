#include "host/context.h"

#include "base/cpu.h"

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
