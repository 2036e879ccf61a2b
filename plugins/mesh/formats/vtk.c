/* VTK's cells, and its legacy format up to version 5.1: polygonal data and unstructured grids. */
#include "vtk.h"

#include "loader.h"

#include <string.h>
#include <strings.h>

number_type vtk_number_type(parser *in, gz_word name) {
    static const struct {
        const char *names[4];
        number_type type;
    } types[] = {
        {{"Int8", "char", "signed_char", "vtktypeint8"}, {'i', 1}},
        {{"UInt8", "unsigned_char", "vtktypeuint8"}, {'u', 1}},
        {{"Int16", "short", "vtktypeint16"}, {'i', 2}},
        {{"UInt16", "unsigned_short", "vtktypeuint16"}, {'u', 2}},
        {{"Int32", "int", "vtktypeint32"}, {'i', 4}},
        {{"vtkIdType"}, {'i', 4}},
        {{"UInt32", "unsigned_int", "vtktypeuint32"}, {'u', 4}},
        {{"Int64", "long", "vtktypeint64"}, {'i', 8}},
        {{"UInt64", "unsigned_long", "vtktypeuint64"}, {'u', 8}},
        {{"Float32", "float", "vtktypefloat32"}, {'f', 4}},
        {{"Float64", "double", "vtktypefloat64"}, {'f', 8}},
    };
    for (size_t i = 0; i < 4 * GZ_COUNT(types); i++) {
        if (types[i / 4].names[i % 4] && is_keyword(name, types[i / 4].names[i % 4])) {
            return types[i / 4].type;
        }
    }
    reject(in, "\"%.*s\" is no type of number that is read", (int)(name.length % 64), name.text);
    return INT32_TYPE;
}

void append_values(parser *in, number_type type, size_t count, real_list *list) {
    for (size_t i = 0; i < count && parse_ok(in); i++) {
        const double value = read_value(in, type);
        allocated(in, gz_array_push(list, value));
    }
}

/* Pixels and voxels number their corners by rows, and not around each face. */
static void reorder_corners(index_list *corners) {
    for (size_t i = 0; i + 3 < corners->count; i += 4) {
        const uint32_t third = corners->items[i + 2];
        corners->items[i + 2] = corners->items[i + 3];
        corners->items[i + 3] = third;
    }
}

/* Higher orders list their corners first. Returns false for a type that is left out. */
static bool add_vtk_cell(parser *in, int type) {
    static const uint8_t types_of_kind[GZ_CELL_KINDS][7] = {
        [GZ_EDGES] = {3, 21, 35, 68, 75},
        [GZ_TRIANGLES] = {5, 22, 34, 69, 76},
        [GZ_QUADS] = {8, 9, 23, 28, 30, 70, 77},
        [GZ_TETRAHEDRA] = {10, 24, 71, 78},
        [GZ_HEXAHEDRA] = {11, 12, 25, 29, 33, 72, 79},
    };
    if (type == VTK_PIXEL || type == VTK_VOXEL) {
        reorder_corners(&in->corners);
    }
    for (gz_cell_kind kind = 0; type && kind < GZ_CELL_KINDS; kind++) {
        if (memchr(types_of_kind[kind], type, sizeof *types_of_kind)) {
            add_cell(in, kind);
            return true;
        }
    }
    if (type == VTK_POLY_LINE) {
        warn_unlike_sofa(in, "its polylines become edges; in SOFA they give none");
        add_polyline(in);
    } else if (type == VTK_TRIANGLE_STRIP) {
        warn_unlike_sofa(in,
                         "its strips face as VTK defines; SOFA turns them over or leaves them out");
        add_triangle_strip(in);
    } else if (type == VTK_POLYGON || type == VTK_QUADRATIC_POLYGON) {
        in->corners.count /= type == VTK_POLYGON ? 1 : 2;
        add_polygon(in);
    } else {
        in->corners.count = 0;
        return type <= VTK_POLY_VERTEX;
    }
    return true;
}

void add_vtk_cells(parser *in, vtk_cells *cells, size_t first_point) {
    if (!cells->type && cells->types.count != cells->ends.count) {
        reject(in, "there are %zu cells, but %zu cell types", cells->ends.count,
               cells->types.count);
    }
    bool warned = false;
    for (size_t i = 0, next = 0; i < cells->ends.count && parse_ok(in); i++) {
        const double end = cells->ends.items[i];
        if (end < (double)next || end > (double)cells->connectivity.count) {
            reject(in, "cell %zu ends at the offset %.15g, outside its list", i, end);
        }
        for (; parse_ok(in) && next < (size_t)end; next++) {
            add_corner(in, cells->connectivity.items[next], 0, point_count(in) - first_point);
            if (parse_ok(in)) {
                in->corners.items[in->corners.count - 1] += (uint32_t)first_point;
            }
        }
        const int type = cells->type ? cells->type : (int)gz_clamp(cells->types.items[i], 0, 255);
        if (!cells->type && type == VTK_POLYGON && in->corners.count == 4) {
            warn_unlike_sofa(
                in, "a polygon cell of four corners is a quad; in SOFA it is two triangles");
        }
        if (!add_vtk_cell(in, type) && !warned) {
            warned = true;
            warn_here(in,
                      "cells of type %d are left out" GZ_HINT "mesh with tetrahedra or hexahedra",
                      type);
        }
    }
    cells->connectivity.count = cells->ends.count = cells->types.count = 0;
}

void free_vtk_cells(vtk_cells *cells) {
    gz_array_free(&cells->connectivity);
    gz_array_free(&cells->ends);
    gz_array_free(&cells->types);
}

/* Binary data starts on the line after its keywords. */
static void begin_data(parser *in) {
    if (in->encoding != AS_TEXT) {
        const char *end = memchr(in->at, '\n', (size_t)(in->end - in->at));
        in->at = end ? end + 1 : in->end;
    }
}

static number_type begin_typed_data(parser *in) {
    const number_type type = vtk_number_type(in, read_word(in));
    begin_data(in);
    return type;
}

/* It ends at an empty line, but each of an array's `width` components has one for its name. */
static void skip_metadata(parser *in, size_t width) {
    if (accept_word(in, "METADATA")) {
        in->by_line = true;
        while (next_line(in) && !exhausted(in)) {
            for (size_t i = accept_word(in, "COMPONENT_NAMES") ? width : 0; i > 0; i--) {
                next_line(in);
            }
        }
        in->by_line = false;
    }
}

/* The top two bits of its length tell whether that takes 8, 4, 2 or 1 bytes. */
static void skip_binary_string(parser *in) {
    const number_type byte = {'u', 1};
    const unsigned first = (unsigned)read_value(in, byte);
    double length = first & 63;
    for (unsigned i = 1; i < 8U >> (first >> 6); i++) {
        length = 256 * length + read_value(in, byte);
    }
    skip_values(in, byte, as_count(in, length));
}

static void skip_array(parser *in, size_t count) {
    const bool binary = in->encoding != AS_TEXT;
    const bool strings = accept_word(in, "string") || accept_word(in, "utf8_string");
    if (strings && binary) {
        begin_data(in);
        for (size_t i = 0; i < count && parse_ok(in); i++) {
            skip_binary_string(in);
        }
    } else if (strings || accept_word(in, "variant")) {
        for (size_t i = 0; i <= count && next_line(in); i++) { /* A line each, maybe empty. */
        }
    } else if (accept_word(in, "bit")) {
        begin_data(in);
        skip_values(in, (number_type){'u', 1}, binary ? (count + 7) / 8 : count);
    } else {
        skip_values(in, begin_typed_data(in), count);
    }
}

static void skip_field(parser *in) {
    read_word(in);
    for (size_t left = read_count(in); left && parse_ok(in); left--) {
        if (is_keyword(read_word(in), "NULL_ARRAY")) {
            continue;
        }
        const size_t width = read_count(in);
        const int64_t tuples = read_integer(in);
        /* Eight bits may share a byte. */
        as_count(in, floor((double)width * (double)tuples / 8));
        skip_array(in, parse_ok(in) ? width * (size_t)tuples : 0);
        skip_metadata(in, width);
    }
}

static void read_cell_list(parser *in, vtk_cells *cells, bool with_offsets) {
    const size_t count = read_count(in), size = read_count(in);
    if (with_offsets) {
        expect(in, "OFFSETS");
        const number_type type = begin_typed_data(in);
        skip_values(in, type, count > 0);
        append_values(in, type, count - (count > 0), &cells->ends);
        skip_metadata(in, 1);
        expect(in, "CONNECTIVITY");
        append_values(in, begin_typed_data(in), size, &cells->connectivity);
        return;
    }
    begin_data(in);
    for (size_t i = 0; i < count && parse_ok(in); i++) {
        for (size_t left = as_count(in, read_value(in, INT32_TYPE)); left && parse_ok(in); left--) {
            /* Checked here too, so that a fault has its own line. */
            const double index = read_value(in, INT32_TYPE);
            add_corner(in, index, 0, point_count(in));
            allocated(in, gz_array_push(&cells->connectivity, index));
        }
        in->corners.count = 0;
        allocated(in, gz_array_push(&cells->ends, (double)cells->connectivity.count));
    }
}

static void read_section(parser *in, vtk_cells *cells, bool with_offsets) {
    static const struct {
        const char *keyword;
        int type;
    } lists[] = {{"VERTICES", VTK_POLY_VERTEX},
                 {"LINES", VTK_POLY_LINE},
                 {"POLYGONS", VTK_POLYGON},
                 {"TRIANGLE_STRIPS", VTK_TRIANGLE_STRIP},
                 {"CELLS", 0}};
    for (size_t i = 0; i < GZ_COUNT(lists); i++) {
        if (accept_word(in, lists[i].keyword)) {
            cells->type = lists[i].type;
            read_cell_list(in, cells, with_offsets);
            if (cells->type) {
                add_vtk_cells(in, cells, 0);
            }
            return;
        }
    }
    if (accept_word(in, "POINTS")) {
        const size_t count = read_count(in);
        append_values(in, begin_typed_data(in), 3 * count, &in->points);
    } else if (accept_word(in, "CELL_TYPES")) {
        const size_t count = read_count(in);
        begin_data(in);
        append_values(in, INT32_TYPE, count, &cells->types);
        add_vtk_cells(in, cells, 0);
    } else if (accept_word(in, "FIELD")) {
        skip_field(in);
    } else {
        reject_expecting(in, "a keyword such as POINTS, POLYGONS or CELLS");
    }
}

static void read_legacy(parser *in) {
    static const char *const opening[] = {"#", "vtk", "DataFile", "Version"};
    for (size_t i = 0; i < GZ_COUNT(opening); i++) {
        expect(in, opening[i]);
    }
    const bool with_offsets = read_real(in) >= 5;
    next_line(in);
    next_line(in); /* The title. */
    const bool binary = accept_word(in, "BINARY");
    if (!binary) {
        expect(in, "ASCII");
    }
    expect(in, "DATASET");
    if (!accept_word(in, "POLYDATA") && !accept_word(in, "UNSTRUCTURED_GRID")) {
        reject_expecting(in, "POLYDATA or UNSTRUCTURED_GRID");
    }
    in->encoding = binary ? AS_BIG_ENDIAN : AS_TEXT;
    vtk_cells cells = {0};
    while (!exhausted(in) && !accept_word(in, "POINT_DATA") && !accept_word(in, "CELL_DATA")) {
        const bool is_points = strncasecmp(in->at, "POINTS", strlen("POINTS")) == 0;
        read_section(in, &cells, with_offsets);
        skip_metadata(in, is_points ? 3 : 1);
    }
    add_vtk_cells(in, &cells, 0);
    free_vtk_cells(&cells);
}

static void read_vtk(parser *in) {
    begin_text(in);
    (!exhausted(in) && *in->at == '<' ? read_vtk_xml : read_legacy)(in);
}

static const graze_attribute attributes[] = {LOADER_FILENAME, LOADER_ATTRIBUTES("false")};

FILE_LOADER(vtk_loader, "MeshVTKLoader", NULL, ".vtk .vtu .vtp",
            "Reads polygonal data or an unstructured grid from a VTK file, legacy or XML.",
            attributes, read_vtk, SPLITS_LAST);
