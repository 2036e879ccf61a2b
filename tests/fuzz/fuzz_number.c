/* Numbers, against the C library's reading, and an attribute of each type. */
#include "base/number.h"
#include "fuzz/harness.h"
#include "host/attribute.h"

#include <math.h>

/* A range such as 0-99999999 is sound but slow. */
static bool has_long_range(const char *text) {
    for (const char *at = text; (at = strpbrk(at, "0123456789"));) {
        const size_t digits = strspn(at, "0123456789");
        if (digits > 5 && (at[digits] == '-' || (at > text && at[-1] == '-'))) {
            return true;
        }
        at += digits;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = fuzz_text(data, size);
    double value;
    char written[GZ_REAL_TEXT_SIZE];
    if (gz_parse_real(text, &value)) {
        fuzz_expect(isfinite(value) && value == strtod(text, NULL));
        fuzz_expect(strtod(gz_format_real(value, written), NULL) == value);
    }
    gz_arena arena = {0};
    for (uint32_t type = GRAZE_BOOL; type <= GRAZE_CHOICE + 1; type++) {
        const graze_attribute attribute = {.type = type <= GRAZE_CHOICE ? type : GZ_UNSUPPORTED,
                                           .width = 1 + (uint32_t)size % 3,
                                           .flags = size % 2 ? GZ_AS_FLOAT : GRAZE_NOT_ALL_ZERO,
                                           .fallback = "0 true",
                                           .choices = "a b"};
        gz_parsing parsing = {.arena = &arena};
        double field[3];
        if (type != GRAZE_INDICES || !has_long_range(text)) {
            fuzz_expect(gz_parse_attribute(&attribute, text, field, &parsing) == GRAZE_OK ||
                        parsing.problem[0]);
        }
    }
    gz_arena_free(&arena);
    return 0;
}
