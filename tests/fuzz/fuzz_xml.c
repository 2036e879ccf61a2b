/* Encodings, the repair pass and the element tree. */
#include "fuzz/harness.h"
#include "scene/xml/document.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gz_arena arena = {0};
    gz_element *root;
    const gz_bytes bytes = {gz_alloc(size + 1, 1), size};
    memcpy(bytes.data, data, size);
    const graze_status status =
        gz_parse_document(&fuzz_runtime()->report, "fuzz", bytes, &arena, &arena, &root);
    fuzz_expect_explained(status);
    fuzz_expect(status != GRAZE_OK || (root && root->place.line > 0));
    gz_arena_free(&arena);
    return 0;
}
