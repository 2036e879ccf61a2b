#include "script.h"

#include "base/number.h"
#include "base/words.h"

#include <string.h>

typedef struct reader {
    script *script;
    gz_report *report;
    const char *file, *at;
    uint64_t line;
} reader;

#define REFUSE(self, ...)                                                                          \
    gz_error((self)->report, ((gz_place){(self)->file, (self)->line}), __VA_ARGS__)

/* Passes white space and comments, and returns the character after them. */
static char peek(reader *self) {
    for (bool comment = false; *self->at; self->at++) {
        const char c = *self->at;
        const bool ends_line = c == '\n' || (c == '\r' && self->at[1] != '\n');
        comment = (comment || c == '#') && !ends_line;
        self->line += ends_line;
        if (!comment && !gz_is_space(c)) {
            break;
        }
    }
    return *self->at;
}

/* A word ends after "=", so "T=0.1" is two. */
static gz_word next_word(reader *self) {
    peek(self);
    gz_word word = {self->at, strcspn(self->at, "=# \t\n\v\f\r")};
    word.length += word.text[word.length] == '=';
    self->at += word.length;
    return word;
}

static bool at_number(reader *self) {
    double number;
    peek(self);
    return gz_scan_real(self->at, &number);
}

static graze_status read_number(reader *self, double *number) {
    const gz_word word = next_word(self);
    return gz_scan_real(word.text, number) == self->at
               ? GRAZE_OK
               : REFUSE(self, "a number is expected, not \"%.*s\"",
                        (int)(word.length < 40 ? word.length : 40), word.text);
}

static bool is_index(double number) {
    return number >= 0 && number < GZ_NONE && number == (uint32_t)number;
}

static graze_status read_numbers(reader *self, size_t most) {
    for (double number; most-- && at_number(self);) {
        GZ_TRY(read_number(self, &number));
        GZ_NEED(gz_array_push(&self->script->numbers, number));
    }
    return GRAZE_OK;
}

static graze_status read_element_kind(reader *self, command *each) {
    static const char *const names[][2] = {
        {"Edge", "Edges"},           {"Triangle", "Triangles"},
        {"Quad", "Quads"},           {"Tetrahedron", "Tetrahedra"},
        {"Hexahedron", "Hexahedra"}, {"PointInTriangle", "PointsInTriangle"}};
    const gz_word word = next_word(self);
    for (size_t i = 0; i < GZ_COUNT(names); i++) {
        if (gz_word_is(word, names[i][0]) || gz_word_is(word, names[i][1])) {
            each->kind = i < GZ_CELL_KINDS ? ADD_ELEMENTS : ADD_POINTS;
            each->cells = i < GZ_CELL_KINDS ? (gz_cell_kind)i : GZ_TRIANGLES;
            return GRAZE_OK;
        }
    }
    return REFUSE(self, "\"ADD=\" takes Edges, Triangles, Quads, Tetrahedra, Hexahedra or "
                        "PointsInTriangle");
}

/* A path may leave out its triangles. */
static graze_status widen_path(script *self, command *each) {
    const size_t points = each->count / 3;
    GZ_NEED(gz_array_resize(&self->numbers, each->first + 4 * points));
    double *numbers = self->numbers.items + each->first;
    for (size_t i = points; i--;) {
        memmove(numbers + 4 * i + 1, numbers + 3 * i, 3 * sizeof *numbers);
        numbers[4 * i] = -1;
    }
    each->count = 4 * points;
    return GRAZE_OK;
}

/* As in SOFA, numbers past those that the count asks for are dropped. */
static graze_status check_numbers(reader *self, command *each, size_t items) {
    const size_t width = each->kind == REMOVE         ? 1
                         : each->kind == ADD_ELEMENTS ? gz_corner_count(each->cells)
                         : each->kind == ADD_POINTS   ? 3
                                                      : 4;
    const gz_place place = {self->file, each->line};
    if (each->kind == INCISE && each->count >= 3 * items && each->count < 4 * items) {
        return widen_path(self->script, each);
    }
    if (each->kind == REMOVE && each->count + 1 == items) {
        gz_warning(self->report, place,
                   "one of its %zu indices is missing; as in SOFA, it is taken to be 0", items);
        GZ_NEED(gz_array_push(&self->script->numbers, 0));
        each->count++;
    }
    if (each->count < items * width || (each->ancestors && each->ancestors != items)) {
        return gz_error(self->report, place, "its count needs %zu numbers, but %zu follow",
                        items * width, each->count);
    }
    if (each->count > items * width) {
        gz_warning(self->report, place, "its count needs %zu numbers; the other %zu are ignored",
                   items * width, each->count - items * width);
    }
    each->count = items * width;
    for (size_t i = each->first - each->ancestors; i < each->first + each->count; i++) {
        const bool indexes = each->kind < ADD_POINTS || (i - each->first) % width == 0;
        if (indexes && !is_index(self->script->numbers.items[i])) {
            return gz_error(self->report, place, "%g is no index", self->script->numbers.items[i]);
        }
    }
    return GRAZE_OK;
}

static graze_status read_command(reader *self, gz_word word, command each) {
    each.line = self->line;
    each.kind = gz_word_is(word, "INCISE=") ? INCISE : REMOVE;
    if (gz_word_is(word, "ADD=")) {
        GZ_TRY(read_element_kind(self, &each));
    } else if (each.kind == REMOVE && !gz_word_is(word, "REMOVE=")) {
        return REFUSE(self, "\"%.*s\" is no command" GZ_HINT "use T=, REMOVE=, ADD= or INCISE=",
                      (int)(word.length < 40 ? word.length : 40), word.text);
    }
    double items;
    GZ_TRY(read_number(self, &items));
    if (!is_index(items)) {
        return REFUSE(self, "%g is no count", items);
    }
    const size_t start = self->script->numbers.count;
    if (each.kind == ADD_ELEMENTS && peek(self) && gz_starts_with(self->at, "Ancestor")) {
        next_word(self);
        GZ_TRY(read_numbers(self, (size_t)items));
    }
    each.first = self->script->numbers.count;
    each.ancestors = each.first - start;
    GZ_TRY(read_numbers(self, SIZE_MAX));
    each.count = self->script->numbers.count - each.first;
    GZ_TRY(check_numbers(self, &each, (size_t)items));
    GZ_NEED(gz_array_push(&self->script->commands, each));
    return GRAZE_OK;
}

graze_status read_script(script *self, gz_report *report, const char *file, const char *text) {
    reader in = {self, report, file, text, 1};
    command next = {0};
    GZ_NEED(gz_array_reserve(&self->numbers, 1));
    while (peek(&in)) {
        const gz_word word = next_word(&in);
        if (gz_word_is(word, "T=")) {
            GZ_TRY(read_number(&in, &next.time));
            self->last_time = next.time;
            next.block++;
        } else {
            GZ_TRY(read_command(&in, word, next));
        }
    }
    return GRAZE_OK;
}

void script_free(script *self) {
    gz_array_free(&self->commands);
    gz_array_free(&self->numbers);
}
