/* Geomview's Object File Format, with or without colours, normals and texture coordinates. */
#include "loader.h"

#include <string.h>

/* Returns whether the keyword says that a vertex has more than its place. */
static bool read_header(parser *in) {
    next_filled_line(in);
    const gz_word word = read_word(in);
    const size_t prefix = strspn(word.text, "STCN");
    if (word.length == prefix + 3 && is_keyword((gz_word){word.text + prefix, 3}, "OFF")) {
        if (accept_word(in, "BINARY")) {
            reject(in, "binary OFF is not read" GZ_HINT "save it as text");
        }
        return prefix > 0;
    }
    /* The keyword is optional, and some writers join the first count to it. */
    in->at = word.text + (gz_starts_with(word.text, "OFF") ? 3 : 0);
    return false;
}

/* The format lets vertices flow freely over lines, but writers also add values that the keyword
 * does not announce. So a line is a vertex if the first has room for one, and there are enough. */
static bool has_a_line_for_each(parser *in, size_t items) {
    const char *start = in->at;
    next_line(in);
    const size_t lines = count_filled_lines(in);
    next_filled_line(in);
    read_word(in);
    read_word(in);
    const bool has_room = !exhausted(in);
    in->at = start;
    return has_room && lines >= items;
}

static void read_off(parser *in) {
    begin_text(in);
    in->comments = in->by_line = true;
    const bool has_extras = read_header(in);
    in->by_line = false;
    const size_t points = read_count(in), faces = read_count(in);
    in->by_line = true;
    const bool lined = has_extras || has_a_line_for_each(in, points + faces);
    if (!lined) {
        read_word(in); /* The count of edges. */
    }
    for (size_t i = 0; i < points && parse_ok(in); i++) {
        in->by_line = lined;
        if (lined) {
            next_line(in);
            next_filled_line(in);
        }
        add_point(in, read_vector(in, FLOAT64_TYPE));
    }
    /* A face's colour goes on to the end of its line. */
    for (size_t i = 0; i < faces && parse_ok(in); i++) {
        if (lined || i > 0) {
            next_line(in);
        }
        next_filled_line(in);
        for (size_t left = read_count(in); left && parse_ok(in); left--) {
            add_corner(in, read_real(in), 0, points);
        }
        if (in->corners.count == 2 || in->corners.count > 4) {
            warn_unlike_sofa(in, "this face is read; SOFA takes only triangles and quads");
        }
        (in->corners.count == 1 ? add_polyline : add_polygon)(in);
    }
    if (next_line(in) && next_filled_line(in)) {
        warn_here(in, "the header counts no more faces, so the rest of the file is left out");
    }
}

static const graze_attribute attributes[] = {LOADER_FILENAME, LOADER_ATTRIBUTES("false")};

FILE_LOADER(off_loader, "MeshOffLoader", "MeshOFFLoader", ".off", "Reads an OFF file.", attributes,
            read_off, SPLITS_LAST);
