/* The part of parser.h that gathers points and elements. */
#include "parser.h"

void add_point(parser *in, gz_vec3 point) {
    if (parse_ok(in) && allocated(in, gz_array_resize(&in->points, in->points.count + 3))) {
        gz_store3(in->points.items + in->points.count - 3, point);
    }
}

void add_corner(parser *in, double index, uint32_t first, size_t count) {
    if (!(index >= first && index - first < (double)count && index == floor(index))) {
        reject(in,
               "the vertex index %.15g is out of range: there are %zu vertices, numbered from %u",
               index, count, first);
    }
    if (parse_ok(in)) {
        allocated(in, gz_array_push(&in->corners, (uint32_t)(index - first)));
    }
}

static void take_corner(parser *in, gz_cell_kind kind, size_t which) {
    allocated(in, gz_array_push(&in->cells[kind], in->corners.items[which]));
}

static void take_triangle(parser *in, size_t a, size_t b, size_t c) {
    take_corner(in, GZ_TRIANGLES, a);
    take_corner(in, GZ_TRIANGLES, b);
    take_corner(in, GZ_TRIANGLES, c);
}

void add_cell(parser *in, gz_cell_kind kind) {
    if (in->corners.count < gz_corner_count(kind)) {
        reject(in, "an element has %zu vertices, but %s take %u", in->corners.count,
               gz_cells_name(kind), gz_corner_count(kind));
    }
    for (size_t i = 0; i < gz_corner_count(kind) && parse_ok(in); i++) {
        take_corner(in, kind, i);
    }
    in->corners.count = 0;
}

void add_polygon(parser *in) {
    const size_t count = in->corners.count;
    if (count <= 3) {
        add_cell(in, count == 2 ? GZ_EDGES : GZ_TRIANGLES);
        return;
    }
    const bool quad = count == 4 && !(in->source->options & GZ_SPLIT_QUADS);
    const gz_cell_kind kind = quad ? GZ_QUADS : GZ_TRIANGLES;
    const polygon added = {kind, (uint32_t)count, in->cells[kind].count,
                           (size_t)(in->at - in->start)};
    allocated(in, gz_array_push(&in->polygons, added));
    if (quad) {
        add_cell(in, GZ_QUADS);
    }
    for (size_t i = 2; i < in->corners.count; i++) {
        take_triangle(in, 0, i - 1, i);
    }
    in->corners.count = 0;
}

void add_polyline(parser *in) {
    for (size_t i = 1; i < in->corners.count; i++) {
        take_corner(in, GZ_EDGES, i - 1);
        take_corner(in, GZ_EDGES, i);
    }
    in->corners.count = 0;
}

void add_triangle_strip(parser *in) {
    for (size_t i = 2; i < in->corners.count; i++) {
        take_triangle(in, i - 2 + i % 2, i - 1 - i % 2, i);
    }
    in->corners.count = 0;
}
