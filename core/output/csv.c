/* The fields of a CSV file. */
#include "output/csv.h"

#include "base/number.h"

#include <string.h>

static bool is_numbers(const char *text) {
    double number;
    while (*(text = gz_skip_space(text))) {
        text = gz_scan_real(text, &number);
        if (!text || (*text && *text != ' ')) {
            return false;
        }
    }
    return true;
}

static bool looks_like_formula(const char *text) {
    const char first = *gz_skip_space(text);
    return first && strchr("=+-@", first) && !is_numbers(text);
}

void gz_csv_text(gz_output *output, const char *text) {
    /* Some spreadsheets also split at semicolons and tabs. */
    const bool quoted = strpbrk(text, ",;\"\t\r\n");
    gz_output_text(output, quoted ? "\"" : "");
    gz_output_text(output, looks_like_formula(text) ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        gz_output_bytes(output, text, (size_t)(quote - text));
        gz_output_text(output, "\"\"");
    }
    gz_output_text(output, text);
    gz_output_text(output, quoted ? "\"" : "");
}

void gz_csv_reals(gz_output *output, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gz_output_text(output, ",");
        if (values) {
            gz_output_real(output, values[i]);
        }
    }
}
