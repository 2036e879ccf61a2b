/* Reading numbers the same way in every locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline bool gz_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool gz_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline const char *gz_skip_space(const char *text) {
    while (gz_is_space(*text)) {
        text++;
    }
    return text;
}

/* Each reads a decimal number at the very start of `text` and returns where it ends, or null if
 * there is none or it is out of range. NaN and infinity are no numbers. */
const char *gz_scan_real(const char *text, double *value);
const char *gz_scan_integer(const char *text, int64_t *value);

/* Whether all of `text`, white space apart, is one number. */
bool gz_parse_real(const char *text, double *value);
bool gz_parse_integer(const char *text, int64_t *value);

enum {
    GZ_REAL_TEXT_SIZE = 32
};
/* A short text that reads back as the same double. Returns `text`. */
char *gz_format_real(double value, char text[GZ_REAL_TEXT_SIZE]);
