#include "host/attribute.h"

#include "base/number.h"
#include "base/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A few characters of ranges could otherwise ask for gigabytes. */
enum {
    MOST_INDICES = 100000000
};

#define PROBLEM(parsing, ...)                                                                      \
    (snprintf((parsing)->problem, GZ_PROBLEM_SIZE, __VA_ARGS__), GRAZE_BAD_INPUT)

const graze_attribute *gz_find_attribute(const graze_component *about, const char *name) {
    for (size_t i = 0; i < about->attribute_count; i++) {
        const char *own = about->attributes[i].name;
        if (*own == *name && strcmp(own, name) == 0) {
            return &about->attributes[i];
        }
    }
    for (size_t i = 0; i < about->attribute_count; i++) {
        if (gz_word_index(about->attributes[i].aliases, name) >= 0) {
            return &about->attributes[i];
        }
    }
    return NULL;
}

static size_t width_of(const graze_attribute *attribute) {
    return attribute->width ? attribute->width : 1;
}

size_t gz_field_size(const graze_attribute *attribute) {
    switch (attribute->type) {
    case GRAZE_BOOL:
        return sizeof(bool);
    case GRAZE_INT:
    case GRAZE_CHOICE:
        return width_of(attribute) * sizeof(int32_t);
    case GRAZE_REAL:
        return width_of(attribute) * sizeof(double);
    case GRAZE_REALS:
    case GRAZE_INDICES:
        return sizeof(graze_reals);
    case GRAZE_TEXT:
    case GRAZE_FILE:
    case GZ_LINK:
        return sizeof(void *);
    default:
        return 0;
    }
}

static bool is_list(const graze_attribute *attribute) {
    return attribute->type == GRAZE_REALS || attribute->type == GRAZE_INDICES;
}

static bool is_numeric(const graze_attribute *attribute) {
    return attribute->type >= GRAZE_INT && attribute->type <= GRAZE_INDICES;
}

static int shown_length(gz_word word) {
    return word.length < 40 ? (int)word.length : 40;
}

static graze_status check_number(const graze_attribute *attribute, double value,
                                 gz_parsing *parsing) {
    const bool whole = attribute->type == GRAZE_INT || attribute->type == GRAZE_INDICES;
    const double low = attribute->type == GRAZE_INT ? INT32_MIN : 0;
    const double high = attribute->type == GRAZE_INT ? INT32_MAX : UINT32_MAX - 1;
    if (whole && (value != floor(value) || value < low || value > high)) {
        return PROBLEM(parsing, "holds %.15g, but takes whole numbers from %.0f to %.0f", value,
                       low, high);
    }
    if ((attribute->flags & GRAZE_NOT_NEGATIVE) && value < 0) {
        return PROBLEM(parsing, "holds %g, but cannot be negative", value);
    }
    if ((attribute->flags & GRAZE_POSITIVE) && value <= 0) {
        return PROBLEM(parsing, "holds %g, but must be above zero", value);
    }
    if (attribute->min < attribute->max && (value < attribute->min || value > attribute->max)) {
        return PROBLEM(parsing, "holds %g, but must be from %g to %g", value, attribute->min,
                       attribute->max);
    }
    if ((attribute->flags & GZ_AS_FLOAT) && !isfinite((float)value)) {
        return PROBLEM(parsing, "holds %g, which is too large", value);
    }
    return GRAZE_OK;
}

/* Numbers on their way into a field, one at a time. */
typedef struct filling {
    const graze_attribute *attribute;
    gz_parsing *parsing;
    void *numbers;
    size_t count, room;
    bool any_nonzero;
} filling;

static graze_status start_filling(filling *fill, void *field, size_t count) {
    const graze_attribute *attribute = fill->attribute;
    const size_t width = width_of(attribute);
    if (!is_list(attribute)) {
        fill->numbers = field;
        fill->parsing->surplus = count > width;
        fill->parsing->dropped = count > width && (attribute->flags & GZ_AS_FLOAT);
        fill->room = fill->parsing->dropped ? 0 : width;
        return count >= width ? GRAZE_OK
                              : PROBLEM(fill->parsing, "has %zu number%s, but needs %zu", count,
                                        count == 1 ? "" : "s", width);
    }
    if (count % width) {
        return PROBLEM(fill->parsing, "has %zu numbers, but they come in groups of %zu", count,
                       width);
    }
    const bool reals = attribute->type == GRAZE_REALS;
    fill->room = count;
    fill->numbers =
        gz_arena_alloc(fill->parsing->arena, count, reals ? sizeof(double) : sizeof(uint32_t));
    GZ_NEED(fill->numbers);
    if (reals) {
        *(graze_reals *)field = (graze_reals){fill->numbers, count};
    } else {
        *(graze_indices *)field = (graze_indices){fill->numbers, count};
    }
    return GRAZE_OK;
}

static graze_status fill_with(filling *fill, double value) {
    if (fill->count == fill->room) {
        return GRAZE_OK;
    }
    const graze_attribute *attribute = fill->attribute;
    GZ_TRY(check_number(attribute, value, fill->parsing));
    if (attribute->type == GRAZE_INT) {
        ((int32_t *)fill->numbers)[fill->count] = (int32_t)value;
    } else if (attribute->type == GRAZE_INDICES) {
        ((uint32_t *)fill->numbers)[fill->count] = (uint32_t)value;
    } else {
        ((double *)fill->numbers)[fill->count] =
            attribute->flags & GZ_AS_FLOAT ? (double)(float)value : value;
    }
    fill->any_nonzero |= fabs(value) > 1e-150;
    if (++fill->count == fill->room && (attribute->flags & GRAZE_NOT_ALL_ZERO) &&
        !fill->any_nonzero) {
        return PROBLEM(fill->parsing, "cannot be all zero");
    }
    return GRAZE_OK;
}

/* One word of a list of numbers: `count` of them, from `first`. */
typedef struct run {
    double first, stride;
    size_t count;
} run;

/* "3-7", or with a stride "0-10-2". */
static bool read_range(gz_word word, run *numbers) {
    int64_t parts[3] = {0, 0, 1};
    const char *at = word.text;
    int count = 0;
    while (count < 3 && gz_is_digit(*at) && (at = gz_scan_integer(at, &parts[count++]))) {
        if (at == word.text + word.length && count > 1 && parts[2] > 0) {
            const int64_t span = parts[1] - parts[0];
            *numbers = (run){(double)parts[0], (double)(span < 0 ? -parts[2] : parts[2]),
                             (size_t)((span < 0 ? -span : span) / parts[2]) + 1};
            return true;
        }
        if (*at++ != '-') {
            break;
        }
    }
    return false;
}

static graze_status read_word(const filling *fill, gz_word word, run *numbers) {
    *numbers = (run){.count = 1};
    if (gz_scan_real(word.text, &numbers->first) == word.text + word.length ||
        (fill->attribute->type == GRAZE_INDICES && read_range(word, numbers))) {
        return GRAZE_OK;
    }
    return PROBLEM(fill->parsing, "holds \"%.*s\", which is not a finite number%s",
                   shown_length(word), word.text,
                   memchr(word.text, ',', word.length)
                       ? " (the decimal mark is a point, and spaces separate numbers)"
                       : "");
}

static graze_status parse_numbers(filling *fill, const char *text, void *field) {
    const bool counted_by_words = fill->attribute->type == GRAZE_REALS;
    size_t count = 0;
    gz_word word;
    run numbers = {.count = 1};
    for (const char *rest = text; gz_next_word(&rest, &word); count += numbers.count) {
        /* A list of reals can be long, so it is scanned once unless its length looks wrong. */
        if (!counted_by_words || memchr(word.text, ',', word.length)) {
            GZ_TRY(read_word(fill, word, &numbers));
        }
        if (numbers.count > 1 && count + numbers.count > MOST_INDICES) {
            return PROBLEM(fill->parsing, "is past the limit of %d indices", MOST_INDICES);
        }
    }
    if (count == 0 && !is_list(fill->attribute)) {
        return GRAZE_OK;
    }
    GZ_TRY(start_filling(fill, field, count));
    while (gz_next_word(&text, &word)) {
        GZ_TRY(read_word(fill, word, &numbers));
        GZ_TRY(fill_with(fill, numbers.first));
        for (size_t i = 1; i < numbers.count; i++) {
            GZ_TRY(fill_with(fill, numbers.first + (double)i * numbers.stride));
        }
    }
    return GRAZE_OK;
}

/* SOFA writes a matrix as [1 0 0,0 1 0,0 0 1]. Only there is a comma no decimal mark. */
static graze_status blank_matrix_marks(gz_arena *arena, const char **text) {
    char *copy = gz_arena_text(arena, *text, strlen(*text));
    GZ_NEED(*text = copy);
    for (char *open = copy, *close; (open = strchr(open, '[')) && (close = strchr(open, ']'));) {
        for (; open <= close; open++) {
            if (strchr("[,]", *open)) {
                *open = ' ';
            }
        }
    }
    return GRAZE_OK;
}

static graze_status parse_bool(const char *text, bool *field, gz_parsing *parsing) {
    double number;
    text = gz_skip_space(text);
    if (gz_parse_real(text, &number)) {
        *field = fabs(number) >= 1;
    } else if (*text && strchr("tTfF", *text)) {
        *field = *text == 't' || *text == 'T';
    } else if (*text) {
        return PROBLEM(parsing, "holds \"%.40s\", but takes true, false, 1 or 0", text);
    }
    return GRAZE_OK;
}

static graze_status parse_choice(const graze_attribute *attribute, const char *text, int32_t *field,
                                 gz_parsing *parsing) {
    const int index = gz_word_index(attribute->choices, text);
    if (index >= 0) {
        *field = index;
    }
    return index >= 0 || !*text ? GRAZE_OK
                                : PROBLEM(parsing, "holds \"%.40s\", but takes one of: %s", text,
                                          attribute->choices ? attribute->choices : "");
}

static bool read_truth(gz_word word, double *value) {
    const bool yes = word.length == 4 && strncasecmp(word.text, "true", 4) == 0;
    *value = yes;
    return yes || (word.length == 5 && strncasecmp(word.text, "false", 5) == 0) ||
           gz_scan_real(word.text, value) == word.text + word.length;
}

/* Word by word, with "0", "0.0" and "false" alike. An empty text means the default. */
static bool means_default(const char *text, const char *fallback) {
    gz_word given, usual;
    if (!*gz_skip_space(text)) {
        return true;
    }
    while (gz_next_word(&text, &given)) {
        double a, b;
        if (!gz_next_word(&fallback, &usual) ||
            !((read_truth(given, &a) && read_truth(usual, &b) && a == b) ||
              (given.length == usual.length && !memcmp(given.text, usual.text, given.length)))) {
            return false;
        }
    }
    return !gz_next_word(&fallback, &usual);
}

graze_status gz_parse_attribute(const graze_attribute *attribute, const char *text, void *instance,
                                gz_parsing *parsing) {
    void *field = (char *)instance + attribute->offset;
    parsing->surplus = false;
    if (is_numeric(attribute)) {
        if (strchr(text, '[')) {
            GZ_TRY(blank_matrix_marks(parsing->arena, &text));
        }
        return parse_numbers(&(filling){.attribute = attribute, .parsing = parsing}, text, field);
    }
    switch (attribute->type) {
    case GRAZE_BOOL:
        return parse_bool(text, field, parsing);
    case GRAZE_CHOICE:
        return parse_choice(attribute, text, field, parsing);
    case GRAZE_TEXT:
    case GRAZE_FILE:
        *(const char **)field = *text ? gz_arena_text(parsing->arena, text, strlen(text)) : NULL;
        return !*text || *(const char **)field ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
    case GZ_UNSUPPORTED:
        return means_default(text, attribute->fallback)
                   ? GRAZE_OK
                   : PROBLEM(parsing, "is not supported, and \"%.40s\" would change the physics",
                             text);
    default:
        return GRAZE_OK;
    }
}

static double number_in(const graze_attribute *attribute, const void *field, size_t index) {
    switch (attribute->type) {
    case GRAZE_INT:
        return ((const int32_t *)field)[index];
    case GRAZE_REAL:
        return ((const double *)field)[index];
    case GRAZE_REALS:
        return ((const graze_reals *)field)->values[index];
    default:
        return ((const graze_indices *)field)->values[index];
    }
}

static graze_status copy_numbers(filling *fill, void *field, const graze_attribute *source,
                                 const void *from) {
    const graze_attribute *attribute = fill->attribute;
    const size_t count = source->type == GRAZE_REALS     ? ((const graze_reals *)from)->count
                         : source->type == GRAZE_INDICES ? ((const graze_indices *)from)->count
                                                         : width_of(source);
    if (is_list(attribute) && attribute->type == source->type && count % width_of(attribute) == 0) {
        for (size_t i = 0; i < count; i++) {
            GZ_TRY(check_number(attribute, number_in(source, from, i), fill->parsing));
        }
        memcpy(field, from, gz_field_size(attribute));
        return GRAZE_OK;
    }
    GZ_TRY(start_filling(fill, field, count));
    for (size_t i = 0; i < count; i++) {
        GZ_TRY(fill_with(fill, number_in(source, from, i)));
    }
    return GRAZE_OK;
}

graze_status gz_copy_attribute(const graze_attribute *attribute, void *instance,
                               const graze_attribute *source, const void *source_instance,
                               gz_parsing *parsing) {
    void *field = (char *)instance + attribute->offset;
    const void *from = (const char *)source_instance + source->offset;
    parsing->surplus = false;
    if (is_numeric(attribute) && is_numeric(source)) {
        return copy_numbers(&(filling){.attribute = attribute, .parsing = parsing}, field, source,
                            from);
    }
    const bool same_choices = source->type != GRAZE_CHOICE ||
                              (attribute->choices && !strcmp(attribute->choices, source->choices));
    if (attribute->type == source->type && same_choices) {
        memcpy(field, from, gz_field_size(attribute));
        return GRAZE_OK;
    }
    char ours[GZ_PROBLEM_SIZE], theirs[GZ_PROBLEM_SIZE];
    return PROBLEM(parsing, "(%s) cannot be linked to \"%s\" (%s)",
                   gz_describe_type(attribute, ours), source->name,
                   gz_describe_type(source, theirs));
}

graze_status gz_own_value(const graze_attribute *attribute, void *instance, gz_arena *arena) {
    void *field = (char *)instance + attribute->offset;
    graze_reals *reals = field;
    graze_indices *indices = field;
    const char **text = field;
    if (attribute->type == GRAZE_REALS && reals->count) {
        GZ_NEED(reals->values = gz_arena_copy(arena, reals->values, reals->count, sizeof(double)));
    } else if (attribute->type == GRAZE_INDICES && indices->count) {
        GZ_NEED(indices->values =
                    gz_arena_copy(arena, indices->values, indices->count, sizeof(uint32_t)));
    } else if (attribute->type == GRAZE_TEXT && *text) {
        GZ_NEED(*text = gz_arena_text(arena, *text, strlen(*text)));
    }
    return GRAZE_OK;
}

const char *gz_describe_type(const graze_attribute *attribute, char text[GZ_PROBLEM_SIZE]) {
    static const char *const names[] = {[GRAZE_IGNORED] = "ignored",
                                        [GRAZE_BOOL] = "true or false",
                                        [GRAZE_INT] = "integer",
                                        [GRAZE_REAL] = "number",
                                        [GRAZE_REALS] = "list of numbers",
                                        [GRAZE_INDICES] = "list of indices",
                                        [GRAZE_TEXT] = "text",
                                        [GRAZE_FILE] = "file",
                                        [GRAZE_CHOICE] = "one of"};
    const char *name = attribute->type < GZ_COUNT(names) ? names[attribute->type]
                       : attribute->type == GZ_LINK      ? "link"
                                                         : "not supported";
    if (attribute->type == GRAZE_CHOICE) {
        snprintf(text, GZ_PROBLEM_SIZE, "%s: %s", name, attribute->choices);
    } else if (!is_numeric(attribute) || attribute->width < 2) {
        snprintf(text, GZ_PROBLEM_SIZE, "%s", name);
    } else if (is_list(attribute)) {
        snprintf(text, GZ_PROBLEM_SIZE, "%s, %u to an item", name, attribute->width);
    } else {
        snprintf(text, GZ_PROBLEM_SIZE, "%u %ss", attribute->width, name);
    }
    return text;
}
