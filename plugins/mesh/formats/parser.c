#include "parser.h"

#include "base/number.h"
#include "graph/sofa_scene.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static graze_status move_mesh(const parser *in, gz_arena *arena, gz_mesh *mesh) {
    const double *points = gz_arena_copy(arena, in->points.items, in->points.count, sizeof *points);
    const double *radii = gz_arena_copy(arena, in->radii.items, in->radii.count, sizeof *radii);
    GZ_NEED(points && radii);
    *mesh = (gz_mesh){.points = {points, in->points.count}, .radii = {radii, in->radii.count}};
    for (int kind = 0; kind < GZ_CELL_KINDS; kind++) {
        const index_list *from = &in->cells[kind];
        const uint32_t *copy = gz_arena_copy(arena, from->items, from->count, sizeof *copy);
        GZ_NEED(copy);
        mesh->cells[kind] = (graze_indices){copy, from->count};
    }
    return GRAZE_OK;
}

graze_status run_parser(const gz_mesh_source *source, void (*read)(parser *), gz_arena *arena,
                        gz_mesh *mesh) {
    parser in = {source, source->data, source->data, .end = source->data + source->size};
    *mesh = (gz_mesh){0};
    read(&in);
    if (parse_ok(&in) && !in.points.count) {
        in.at = in.start;
        reject(&in, "the mesh has no points");
    }
    cut_concave_polygons(&in);
    const graze_status status = parse_ok(&in) ? move_mesh(&in, arena, mesh) : in.status;
    gz_free(in.text.owned);
    gz_array_free(&in.points);
    gz_array_free(&in.radii);
    gz_array_free(&in.corners);
    gz_array_free(&in.polygons);
    for (int kind = 0; kind < GZ_CELL_KINDS; kind++) {
        gz_array_free(&in.cells[kind]);
    }
    return status;
}

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* Lines end in LF, CRLF or CR. */
static const char *past_line_end(const char *at) {
    return at + 1 + (at[0] == '\r' && at[1] == '\n');
}

static void say(const parser *in, graze_severity severity, const char *format, va_list arguments) {
    gz_place place = {in->source->path, 1};
    char offset[48] = "";
    if (in->fixed_line) {
        place.line = in->fixed_line;
    } else if (in->encoding != AS_TEXT) {
        place.line = (uint64_t)(in->at - in->start);
        snprintf(offset, sizeof offset, "at byte %zu", (size_t)place.line);
    } else {
        const char *last = in->at == in->end && in->at > in->start ? in->at - 1 : in->at;
        place.line = gz_line_at(in->start, (size_t)(last - in->start));
    }
    gz_vreport(in->source->report, severity, place, offset[0] ? offset : NULL, format, arguments);
}

void reject(parser *in, const char *format, ...) {
    if (parse_ok(in)) {
        va_list arguments;
        va_start(arguments, format);
        say(in, GRAZE_ERROR, format, arguments);
        va_end(arguments);
        in->status = GRAZE_BAD_INPUT;
    }
}

void warn_here(parser *in, const char *format, ...) {
    if (parse_ok(in)) {
        va_list arguments;
        va_start(arguments, format);
        say(in, GRAZE_WARNING, format, arguments);
        va_end(arguments);
    }
}

void warn_unlike_sofa(parser *in, const char *text) {
    const gz_component *asker = in->source->asker;
    const gz_role role = asker ? gz_role_of(asker) : GZ_ROLE_ANY;
    if (!in->compared && (role == GZ_ROLE_LOADER || role == GZ_ROLE_TOPOLOGY) &&
        gz_sofa_could_run(asker)) {
        warn_here(in, "%s", text);
    }
    in->compared = true;
}

void reject_expecting(parser *in, const char *wanted) {
    const gz_word found = read_word(in);
    if (!found.length) {
        reject(in, "expected %s, but the %s ends", wanted, in->at < in->end ? "line" : "file");
        return;
    }
    const bool comma =
        gz_is_digit(found.text[found.length - 1]) && memchr(found.text, ',', found.length) != NULL;
    char shown[41] = "";
    for (size_t i = 0; i < found.length && i + 1 < sizeof shown; i++) {
        shown[i] = (char)(found.text[i] >= ' ' && found.text[i] <= '~' ? found.text[i] : '?');
    }
    reject(in, "expected %s, but found \"%s\"" GZ_HINT "%s", wanted, shown,
           comma ? "numbers take a decimal point, and spaces between them" : "");
}

void begin_text(parser *in) {
    const gz_mesh_source *source = in->source;
    in->status =
        gz_decode_text(source->report, source->path, source->data, source->size, NULL, &in->text);
    in->start = in->at = in->text.data;
    in->end = in->start + in->text.size;
}

static void go_to_line_end(parser *in) {
    while (in->at < in->end && !is_line_end(*in->at)) {
        in->at++;
    }
}

/* The start of the next line if `at` is a backslash that ends its own, else null. */
static const char *continuation(const char *at) {
    if (*at != '\\') {
        return NULL;
    }
    at += 1 + strspn(at + 1, " \t");
    return is_line_end(*at) ? past_line_end(at) : NULL;
}

bool exhausted(parser *in) {
    while (in->at < in->end && parse_ok(in)) {
        const char c = *in->at, *continued;
        if (in->by_line && is_line_end(c)) {
            break;
        }
        if (gz_is_space(c)) {
            in->at++;
        } else if (c == '#' && in->comments) {
            go_to_line_end(in);
        } else if (in->by_line && (continued = continuation(in->at))) {
            in->at = continued;
        } else {
            return false;
        }
    }
    return true;
}

bool next_line(parser *in) {
    go_to_line_end(in);
    if (in->at < in->end) {
        in->at = past_line_end(in->at);
    }
    return parse_ok(in) && in->at < in->end;
}

bool next_filled_line(parser *in) {
    while (exhausted(in)) {
        if (!next_line(in)) {
            return false;
        }
    }
    return true;
}

size_t count_filled_lines(parser *in) {
    const char *start = in->at;
    size_t count = 0;
    for (; next_filled_line(in); next_line(in)) {
        count++;
    }
    in->at = start;
    return count;
}

static bool ends_word(const parser *in, const char *at) {
    return at == in->end || gz_is_space(*at) || (*at == '#' && in->comments) ||
           (in->by_line && continuation(at));
}

gz_word read_word(parser *in) {
    const bool none = exhausted(in);
    const char *start = in->at;
    while (!none && !ends_word(in, in->at)) {
        in->at++;
    }
    return (gz_word){start, (size_t)(in->at - start)};
}

bool is_keyword(gz_word word, const char *keyword) {
    return word.length == strlen(keyword) && strncasecmp(word.text, keyword, word.length) == 0;
}

bool accept_word(parser *in, const char *keyword) {
    const char *before = in->at;
    if (is_keyword(read_word(in), keyword)) {
        return true;
    }
    in->at = before;
    return false;
}

void expect(parser *in, const char *keyword) {
    if (!accept_word(in, keyword)) {
        char quoted[64];
        snprintf(quoted, sizeof quoted, "\"%s\"", keyword);
        reject_expecting(in, quoted);
    }
}

/* `end` is where a scan stopped, or null if it found nothing. */
static bool take_number(parser *in, const char *end, const char *wanted) {
    if (!end || !ends_word(in, end)) {
        reject_expecting(in, wanted);
        return false;
    }
    in->at = end;
    return true;
}

double read_real(parser *in) {
    double value = 0;
    const char *end = exhausted(in) ? NULL : gz_scan_real(in->at, &value);
    return take_number(in, end, "a finite number") ? value : 0;
}

int64_t read_integer(parser *in) {
    int64_t value = 0;
    const char *end = exhausted(in) ? NULL : gz_scan_integer(in->at, &value);
    return take_number(in, end, "a whole number") ? value : 0;
}

size_t as_count(parser *in, double value) {
    if (!(value >= 0 && value <= (double)(in->end - in->at) && value == floor(value))) {
        reject(in, "a count of %.15g cannot be right, with %zu bytes left in the file", value,
               (size_t)(in->end - in->at));
    }
    return parse_ok(in) ? (size_t)value : 0;
}

size_t read_count(parser *in) {
    return as_count(in, (double)read_integer(in));
}

static double decode(uint64_t bits, number_type type) {
    const union {
        uint32_t bits;
        float value;
    } as_float = {(uint32_t)bits};
    double as_double;
    memcpy(&as_double, &bits, sizeof bits);
    if (type.kind == 'f') {
        return type.size == sizeof(float) ? as_float.value : as_double;
    }
    const uint64_t sign = (uint64_t)1 << ((8U * type.size - 1) & 63);
    return type.kind == 'i' ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

static bool have_bytes(parser *in, size_t count, size_t size) {
    if (size && count > (size_t)(in->end - in->at) / size) {
        reject(in, "the file ends in the middle of its data");
    }
    return parse_ok(in);
}

double read_value(parser *in, number_type type) {
    if (in->encoding == AS_TEXT) {
        return read_real(in);
    }
    if (!have_bytes(in, 1, type.size)) {
        return 0;
    }
    uint64_t bits = 0;
    for (int i = 0; i < type.size; i++) {
        bits = bits << 8 | (uint8_t)in->at[in->encoding == AS_BIG_ENDIAN ? i : type.size - 1 - i];
    }
    const double value = decode(bits, type);
    if (!isfinite(value)) {
        reject(in, "expected a finite number, but found %g", value);
        return 0;
    }
    in->at += type.size;
    return value;
}

void skip_values(parser *in, number_type type, size_t count) {
    if (in->encoding != AS_TEXT) {
        in->at += have_bytes(in, count, type.size) ? count * type.size : 0;
        return;
    }
    for (size_t i = 0; i < count && parse_ok(in); i++) {
        if (!read_word(in).length) {
            reject_expecting(in, "a number");
        }
    }
}

gz_vec3 read_vector(parser *in, number_type type) {
    const double x = read_value(in, type), y = read_value(in, type);
    return gz_v3(x, y, read_value(in, type));
}
