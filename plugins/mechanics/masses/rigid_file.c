/* Reads a .rigid file: a header line, then a keyword and its numbers on each line. */
#include "base/number.h"
#include "base/text.h"
#include "base/words.h"
#include "common.h"

#include <string.h>

static bool read_numbers(const char *text, size_t count, double *numbers) {
    for (size_t i = 0; text && i < count; i++) {
        text = gz_scan_real(gz_skip_space(text), numbers + i);
    }
    return text && (!*text || gz_is_space(*text));
}

static graze_status read_lines(gz_report *report, const char *path, const char *text,
                               rigid_mass *result) {
    gz_place place = {path, 1};
    for (const char *end; (end = strchr(text, '\n'));) {
        const char *rest = text = end + 1;
        gz_word word;
        place.line++;
        if (text[strspn(text, " \t\r")] == '\n' || !gz_next_word(&rest, &word)) {
            continue;
        }
        double n[9];
        if (gz_word_is(word, "inrt")) {
            if (!read_numbers(rest, 9, n)) {
                return gz_error(report, place, "\"inrt\" needs nine numbers");
            }
            result->inertia = (gz_mat3){{gz_load3(n), gz_load3(n + 3), gz_load3(n + 6)}};
        } else if (gz_word_is(word, "vertexMass") || gz_word_is(word, "mass")) {
            if (!read_numbers(rest, 1, &result->mass) || result->mass < 0) {
                return gz_error(report, place, "the mass must be a number, and not negative");
            }
        }
    }
    return GRAZE_OK;
}

graze_status read_rigid_file(const gz_component *asker, gz_engine *engine, const char *path,
                             rigid_mass *result) {
    gz_report *report = &engine->runtime.report;
    gz_text text;
    graze_status status = gz_read_text(report, asker->place, path, &text);
    status = status == GRAZE_OK ? read_lines(report, path, text.data, result) : status;
    gz_free(text.owned);
    return status;
}
