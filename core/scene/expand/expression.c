#include "scene/expand/expression.h"

#include "base/elementary.h"
#include "base/hash.h"
#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    DEEPEST_BRACKETS = 256
};

/* Params that repeat one another's text could otherwise double it again and again. */
#define LONGEST_SUBSTITUTION ((size_t)1 << 26)

typedef struct evaluation {
    const gz_params *params;
    const char *at;
    char *problem; /* Empty until the first fault. */
    int depth;
} evaluation;

#define FAIL(state, ...)                                                                           \
    ((state)->problem[0] ? 0 : snprintf((state)->problem, GZ_PROBLEM_SIZE, __VA_ARGS__), NAN)

static size_t identifier_length(const char *text) {
    size_t length = 0;
    while (text[length] == '_' || gz_is_letter(text[length]) ||
           (length && gz_is_digit(text[length]))) {
        length++;
    }
    return length;
}

bool gz_is_identifier(const char *text) {
    return *text && !text[identifier_length(text)];
}

static bool take(evaluation *state, char symbol) {
    state->at = gz_skip_space(state->at);
    const bool found = !state->problem[0] && *state->at == symbol;
    state->at += found;
    return found;
}

/* From 0 up to 1. Scenes depend on these values, so they never change. */
static double fixed_random(double key) {
    uint64_t bits;
    key += 0; /* -0 is 0. */
    memcpy(&bits, &key, sizeof bits);
    return (double)(gz_splitmix64(bits) >> 11) * 0x1p-53;
}

static double sum(evaluation *state);

static double call(evaluation *state, gz_word name) {
    static const struct {
        const char *name;
        double (*apply)(double);
    } functions[] = {{"floor", floor}, {"sqrt", sqrt}, {"sin", gz_sin},
                     {"cos", gz_cos},  {"abs", fabs},  {"random", fixed_random}};
    double value = sum(state);
    const bool least = gz_word_is(name, "min");
    if (least || gz_word_is(name, "max")) {
        while (take(state, ',')) {
            const double other = sum(state);
            value = isnan(other) || (least ? other < value : other > value) ? other : value;
        }
        return value;
    }
    for (size_t i = 0; i < GZ_COUNT(functions); i++) {
        if (gz_word_is(name, functions[i].name)) {
            return isfinite(value) ? functions[i].apply(value) : NAN;
        }
    }
    return FAIL(state, "\"%.*s\" is none of floor, sqrt, sin, cos, abs, min, max and random",
                (int)name.length, name.text);
}

static double named_value(evaluation *state, gz_word name) {
    const gz_param *param = gz_find_param(state->params, name);
    if (param) {
        return param->text ? FAIL(state, "the Param \"%s\" is not a number", param->name)
                           : param->number;
    }
    if (gz_word_is(name, "pi")) {
        return GZ_PI;
    }
    char wanted[64], hint[GZ_HINT_SIZE];
    snprintf(wanted, sizeof wanted, "%.*s", (int)name.length, name.text);
    gz_suggestion suggestion = {.wanted = wanted};
    for (param = state->params->latest; param; param = param->earlier) {
        gz_suggest(&suggestion, param->name);
    }
    return FAIL(state, "\"%s\" is no earlier Param or Repeat index%s%s", wanted,
                suggestion.best[0] ? "; " : "", gz_suggestion_hint(&suggestion, hint));
}

static double operand(evaluation *state) {
    double sign = 1, value;
    for (bool minus; (minus = take(state, '-')) || take(state, '+');) {
        sign = minus ? -sign : sign;
    }
    const gz_word name = {state->at, identifier_length(state->at)};
    state->at += name.length;
    if (take(state, '(')) {
        value = name.length ? call(state, name) : sum(state);
        return take(state, ')') ? sign * value : FAIL(state, "a bracket is not closed");
    }
    if (name.length) {
        return sign * named_value(state, name);
    }
    const char *end = gz_scan_real(state->at, &value);
    state->at = end ? end : state->at;
    return end ? sign * value : FAIL(state, "a number or a name is missing");
}

static double product(evaluation *state) {
    double value = operand(state);
    for (;;) {
        if (take(state, '*')) {
            value *= operand(state);
        } else if (take(state, '/')) {
            value /= operand(state);
        } else if (take(state, '%')) {
            /* With the divisor's sign, so that (i - 1) % n stays in 0 to n - 1. */
            const double divisor = operand(state), rest = fmod(value, divisor);
            value = rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
        } else {
            return value;
        }
    }
}

static double sum(evaluation *state) {
    if (++state->depth > DEEPEST_BRACKETS) {
        return FAIL(state, "brackets nest past the limit of %d deep", DEEPEST_BRACKETS);
    }
    double value = product(state);
    for (bool minus; (minus = take(state, '-')) || take(state, '+');) {
        value += minus ? -product(state) : product(state);
    }
    state->depth--;
    return value;
}

graze_status gz_evaluate(const gz_params *params, gz_word expression, double *value,
                         char problem[GZ_PROBLEM_SIZE]) {
    char cause[GZ_PROBLEM_SIZE];
    cause[0] = '\0';
    evaluation state = {.params = params, .at = expression.text, .problem = cause};
    *value = sum(&state) + 0;
    if (gz_skip_space(state.at) != expression.text + expression.length) {
        *value = FAIL(&state, "\"%.1s\" is not expected", gz_skip_space(state.at));
    } else if (!isfinite(*value)) {
        *value = FAIL(&state, "the value is not a finite number");
    }
    if (cause[0]) {
        snprintf(problem, GZ_PROBLEM_SIZE, "in {%.*s}, %.180s",
                 expression.length < 60 ? (int)expression.length : 60, expression.text, cause);
    }
    return cause[0] ? GRAZE_BAD_INPUT : GRAZE_OK;
}

static bool append(gz_letters *letters, const char *text, size_t length) {
    const size_t used = letters->count;
    return gz_array_resize(letters, used + length) && memcpy(letters->items + used, text, length);
}

static const char *text_param(const gz_params *params, gz_word expression) {
    const char *start = gz_skip_space(expression.text);
    const gz_word name = {start, identifier_length(start)};
    const bool alone = gz_skip_space(start + name.length) == expression.text + expression.length;
    const gz_param *param = alone ? gz_find_param(params, name) : NULL;
    return param ? param->text : NULL;
}

graze_status gz_substitute(const gz_params *params, const char *text, gz_letters *result,
                           char problem[GZ_PROBLEM_SIZE]) {
    result->count = 0;
    size_t substituted = 0;
    for (const char *open; (open = strchr(text, '{'));) {
        const char *close = strchr(open, '}');
        if (!close || substituted > LONGEST_SUBSTITUTION) {
            snprintf(problem, GZ_PROBLEM_SIZE, "%s",
                     close ? "its Params are past the limit of 64 MiB of text" : "a { has no }");
            return GRAZE_BAD_INPUT;
        }
        const gz_word expression = {open + 1, (size_t)(close - open - 1)};
        char digits[GZ_REAL_TEXT_SIZE];
        const char *value = text_param(params, expression);
        if (!value) {
            double number;
            GZ_TRY(gz_evaluate(params, expression, &number, problem));
            value = gz_format_real(number, digits);
        }
        substituted += strlen(value);
        GZ_NEED(append(result, text, (size_t)(open - text)) &&
                append(result, value, strlen(value)));
        text = close + 1;
    }
    GZ_NEED(append(result, text, strlen(text) + 1));
    return GRAZE_OK;
}
