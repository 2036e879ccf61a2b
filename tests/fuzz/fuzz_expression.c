/* The {...} expressions. */
#include "fuzz/harness.h"
#include "scene/expand/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gz_arena arena = {0};
    gz_params params = {0};
    gz_letters result = {0};
    char problem[GZ_PROBLEM_SIZE] = "";
    gz_declare_param(&params, &arena, (gz_param){.name = "i", .number = 3});
    gz_declare_param(&params, &arena, (gz_param){.name = "name", .text = "a text"});
    const graze_status status = gz_substitute(&params, fuzz_text(data, size), &result, problem);
    fuzz_expect(status == GRAZE_OK ? !strchr(result.items, '{') : problem[0] != '\0');
    gz_array_free(&result);
    gz_name_map_free(&params.by_name);
    gz_arena_free(&arena);
    return 0;
}
