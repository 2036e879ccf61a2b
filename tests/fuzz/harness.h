/* What the fuzz targets share. Each is a program under libFuzzer: see scripts/fuzz. */
#pragma once

#include "host/registry.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLES SOURCE_DIR "/tests/samples/"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* On one thread, with every plugin open, and with no errors counted yet. */
gz_runtime *fuzz_runtime(void);
/* A terminated copy, valid until the next call. */
char *fuzz_text(const uint8_t *data, size_t size);
/* A large input is sound but slow, so memory is made to run out early, until the gate is unset. */
void fuzz_ration(long allocations);

/* Aborts unless `status` is success, or a refusal that came with a message. */
void fuzz_expect_explained(graze_status status);

static inline void fuzz_expect(bool holds) {
    if (!holds) {
        abort();
    }
}
