#include "fuzz/harness.h"

static size_t errors;

static void read_message(void *user, const graze_message *message) {
    (void)user;
    fuzz_expect(strlen(message->text) > 0 && !strchr(message->text, '\n'));
    errors += message->severity == GRAZE_ERROR;
}

gz_runtime *fuzz_runtime(void) {
    static graze_context *context;
    static gz_runtime runtime;
    static gz_classes classes;
    if (!context) {
        fuzz_expect(graze_context_create(&context) == GRAZE_OK);
        graze_context_on_message(context, read_message, NULL);
        graze_context_set_threads(context, 1);
        fuzz_expect(gz_runtime_open(&runtime, context) == GRAZE_OK);
        fuzz_expect(gz_all_classes(context->registry, &runtime.report, &classes) == GRAZE_OK);
    }
    errors = runtime.report.errors = 0;
    return &runtime;
}

char *fuzz_text(const uint8_t *data, size_t size) {
    static char *text;
    free(text);
    text = calloc(size + 1, 1);
    fuzz_expect(text);
    return memcpy(text, data, size);
}

void fuzz_expect_explained(graze_status status) {
    fuzz_expect(status == GRAZE_OK ? errors == 0 : status == GRAZE_OUT_OF_MEMORY || errors > 0);
    errors = 0;
}

static long allocations_left;

static bool ration(void) {
    return allocations_left-- > 0;
}

void fuzz_ration(long allocations) {
    allocations_left = allocations;
    gz_set_allocation_gate(ration);
}
