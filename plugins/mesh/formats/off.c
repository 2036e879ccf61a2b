/* Geomview's Object File Format, with or without colours, normals and texture coordinates. */
#include "loader.h"

#include <string.h>

static void read_header(parser *in) {
    next_filled_line(in);
    const gz_word word = read_word(in);
    const size_t prefix = strspn(word.text, "STCN");
    if (word.length == prefix + 3 && is_keyword((gz_word){word.text + prefix, 3}, "OFF")) {
        if (accept_word(in, "BINARY")) {
            reject(in, "binary OFF is not read" GZ_HINT "save it as text");
        }
        return;
    }
    /* The keyword is optional, and some writers join the first count to it. */
    in->at = word.text + (gz_starts_with(word.text, "OFF") ? 3 : 0);
}

static void read_off(parser *in) {
    begin_text(in);
    in->by_line = in->comments = true;
    read_header(in);
    next_filled_line(in);
    const size_t points = read_count(in), faces = read_count(in);
    for (size_t i = 0; i < points + faces && parse_ok(in); i++) {
        next_line(in);
        next_filled_line(in);
        if (i < points) {
            add_point(in, read_vector(in, FLOAT64_TYPE));
            continue;
        }
        for (size_t left = read_count(in); left && parse_ok(in); left--) {
            add_corner(in, read_real(in), 0, points);
        }
        (in->corners.count == 1 ? add_polyline : add_polygon)(in);
    }
}

static const graze_attribute attributes[] = {LOADER_FILENAME, LOADER_ATTRIBUTES("false")};

FILE_LOADER(off_loader, "MeshOffLoader", "MeshOFFLoader", ".off", "Reads an OFF file.", attributes,
            read_off);
