#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t c_locale;
static pthread_once_t c_locale_once = PTHREAD_ONCE_INIT;

static void make_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static locale_t the_c_locale(void) {
    pthread_once(&c_locale_once, make_c_locale);
    return c_locale;
}

enum {
    EXACT_DIGITS = 15,
    EXACT_POWERS = 22
};

static const char *scan_digits(const char *text, uint64_t *digits, int64_t *count) {
    for (; gz_is_digit(*text); text++, ++*count) {
        *digits = *digits * 10 + (uint64_t)(*text - '0');
    }
    return text;
}

const char *gz_scan_real(const char *text, double *value) {
    static const double powers[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    uint64_t digits = 0;
    int64_t whole = 0, fraction = 0, exponent = 0;
    const char *end = scan_digits(text + (*text == '-' || *text == '+'), &digits, &whole);
    if (*end == '.') {
        end = scan_digits(end + 1, &digits, &fraction);
    }
    if (whole + fraction == 0) {
        return NULL;
    }
    if (*end == 'e' || *end == 'E') {
        const char *after = gz_scan_integer(end + 1, &exponent);
        end = after ? after : end;
    }
    /* Clinger's fast path: the digits and the power are both exact, so one rounding is right. */
    if (whole + fraction <= EXACT_DIGITS && exponent >= fraction - EXACT_POWERS &&
        exponent <= fraction + EXACT_POWERS) {
        const int64_t power = exponent - fraction;
        const double size =
            power < 0 ? (double)digits / powers[-power] : (double)digits * powers[power];
        *value = *text == '-' ? -size : size;
        return end;
    }
    *value = strtod_l(text, NULL, the_c_locale());
    return isfinite(*value) ? end : NULL;
}

const char *gz_scan_integer(const char *text, int64_t *value) {
    const char *end = text + (*text == '-' || *text == '+');
    if (!gz_is_digit(*end)) {
        return NULL;
    }
    int64_t size = 0;
    for (; gz_is_digit(*end); end++) {
        if (__builtin_mul_overflow(size, 10, &size) ||
            __builtin_add_overflow(size, *end - '0', &size)) {
            return NULL;
        }
    }
    *value = *text == '-' ? -size : size;
    return end;
}

bool gz_parse_real(const char *text, double *value) {
    const char *end = gz_scan_real(gz_skip_space(text), value);
    return end && !*gz_skip_space(end);
}

bool gz_parse_integer(const char *text, int64_t *value) {
    const char *end = gz_scan_integer(gz_skip_space(text), value);
    return end && !*gz_skip_space(end);
}

/* Most numbers that people write have few decimals. This prints them several times faster than
 * printf, which counts where a Repeat substitutes expressions into 100,000 nodes. */
static bool format_millionths(double value, char text[GZ_REAL_TEXT_SIZE]) {
    const double millionths = floor(fabs(value) * 1e6 + 0.5);
    if (!(millionths < 1e15) || millionths / 1e6 != fabs(value)) {
        return false;
    }
    char backwards[GZ_REAL_TEXT_SIZE];
    size_t length = 0;
    uint64_t rest = (uint64_t)millionths;
    for (int place = -6; rest || place <= 0; place++, rest /= 10) {
        if (place == 0 && length) {
            backwards[length++] = '.';
        }
        if (place >= 0 || length || rest % 10) {
            backwards[length++] = (char)('0' + rest % 10);
        }
    }
    if (signbit(value)) {
        *text++ = '-';
    }
    while (length) {
        *text++ = backwards[--length];
    }
    *text = '\0';
    return true;
}

char *gz_format_real(double value, char text[GZ_REAL_TEXT_SIZE]) {
    if (format_millionths(value, text)) {
        return text;
    }
    const locale_t callers = uselocale(the_c_locale());
    const bool may_be_short = fabs(value) < 1e-3 || fabs(value) >= 1e9;
    snprintf(text, GZ_REAL_TEXT_SIZE, may_be_short ? "%.15g" : "%.17g", value);
    if (may_be_short && strtod(text, NULL) != value) {
        snprintf(text, GZ_REAL_TEXT_SIZE, "%.17g", value);
    }
    uselocale(callers);
    return text;
}
