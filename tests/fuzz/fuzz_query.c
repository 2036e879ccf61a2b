/* Query files, and the answers to those that read. */
#include "cli/queries.h"
#include "fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gz_runtime *runtime = fuzz_runtime();
    gz_queries queries = {0};
    const graze_status status =
        gz_parse_queries(runtime, SAMPLES "scenes/fuzz.txt", fuzz_text(data, size), size, &queries);
    fuzz_expect_explained(status);
    for (size_t i = 0; status == GRAZE_OK && i < queries.list.count; i++) {
        gz_answer answer;
        gz_answer_query(&queries.list.items[i], runtime->simd, &answer);
    }
    gz_queries_free(&queries);
    return 0;
}
