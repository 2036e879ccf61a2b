/* Stanford's polygon format, as text or binary: vertices, faces, edges and triangle strips. */
#include "loader.h"

typedef enum meaning {
    IS_X,
    IS_Y,
    IS_Z,
    IS_EDGE_END,
    IS_POLYGON,
    IS_STRIPS,
    IS_UNUSED,
} meaning;

typedef struct property {
    number_type type, count_type; /* The second is none unless it is a list. */
    meaning meaning;
} property;

typedef struct element {
    gz_word name;
    size_t count, first_property, end_property;
} element;

typedef struct ply_reader {
    parser *in;
    GZ_ARRAY(element) elements;
    GZ_ARRAY(property) properties;
    size_t vertices;
    bool warned;
    unsigned axes; /* A bit for each coordinate that vertices have. */
} ply_reader;

static number_type read_type(parser *in) {
    static const struct {
        const char *name, *sized_name;
        number_type type;
    } types[] = {
        {"char", "int8", {'i', 1}},     {"uchar", "uint8", {'u', 1}},
        {"short", "int16", {'i', 2}},   {"ushort", "uint16", {'u', 2}},
        {"int", "int32", {'i', 4}},     {"uint", "uint32", {'u', 4}},
        {"float", "float32", {'f', 4}}, {"double", "float64", {'f', 8}},
    };
    for (size_t i = 0; i < GZ_COUNT(types); i++) {
        if (accept_word(in, types[i].name) || accept_word(in, types[i].sized_name)) {
            return types[i].type;
        }
    }
    reject_expecting(in, "a type such as float or uchar");
    return INT32_TYPE;
}

static meaning meaning_of(gz_word owner, gz_word name, bool list) {
    static const struct {
        const char *owner, *name;
        meaning meaning;
    } known[] = {
        {"vertex", "x", IS_X},
        {"vertex", "y", IS_Y},
        {"vertex", "z", IS_Z},
        {"edge", "vertex1", IS_EDGE_END},
        {"edge", "vertex2", IS_EDGE_END},
        {"face", "vertex_indices", IS_POLYGON},
        {"face", "vertex_index", IS_POLYGON},
        {"tristrips", "vertex_indices", IS_STRIPS},
    };
    for (size_t i = 0; i < GZ_COUNT(known); i++) {
        if (is_keyword(owner, known[i].owner) && is_keyword(name, known[i].name) &&
            list == (known[i].meaning >= IS_POLYGON)) {
            return known[i].meaning;
        }
    }
    return IS_UNUSED;
}

static void declare_property(ply_reader *ply) {
    parser *in = ply->in;
    if (!ply->elements.count) {
        reject(in, "a property comes before any element");
        return;
    }
    element *owner = &ply->elements.items[ply->elements.count - 1];
    property added = {0};
    if (accept_word(in, "list")) {
        added.count_type = read_type(in);
    }
    added.type = read_type(in);
    added.meaning = meaning_of(owner->name, read_word(in), added.count_type.kind);
    ply->axes |= 1U << added.meaning;
    allocated(in, gz_array_push(&ply->properties, added));
    owner->end_property = ply->properties.count;
}

static void declare_element(ply_reader *ply) {
    const gz_word name = read_word(ply->in);
    const element added = {name, read_count(ply->in), ply->properties.count, ply->properties.count};
    ply->vertices += is_keyword(name, "vertex") ? added.count : 0;
    allocated(ply->in, gz_array_push(&ply->elements, added));
}

static void read_header(ply_reader *ply) {
    parser *in = ply->in;
    number_encoding encoding = AS_TEXT;
    expect(in, "ply");
    while (parse_ok(in) && !accept_word(in, "end_header")) {
        if (accept_word(in, "format")) {
            if (accept_word(in, "binary_little_endian")) {
                encoding = AS_LITTLE_ENDIAN;
            } else if (accept_word(in, "binary_big_endian")) {
                encoding = AS_BIG_ENDIAN;
            } else {
                expect(in, "ascii");
            }
        } else if (accept_word(in, "element")) {
            declare_element(ply);
        } else if (accept_word(in, "property")) {
            declare_property(ply);
        } else if (!accept_word(in, "comment") && !accept_word(in, "obj_info") &&
                   (ply->elements.count || exhausted(in))) {
            /* Before the first element it can do no harm, and old Blenders sign there. */
            reject_expecting(in, "a line of the header, or \"end_header\"");
        }
        next_line(in);
    }
    if ((ply->axes & 7) != 7) {
        reject(in, "the vertices need the properties x, y and z");
    }
    next_line(in);
    in->encoding = encoding;
}

static void read_list(ply_reader *ply, property list) {
    parser *in = ply->in;
    const size_t count = as_count(in, read_value(in, list.count_type));
    if (list.meaning == IS_UNUSED) {
        skip_values(in, list.type, count);
        return;
    }
    for (size_t i = 0; i < count && parse_ok(in); i++) {
        const double index = read_value(in, list.type);
        if (index == -1 && list.meaning == IS_STRIPS) {
            add_triangle_strip(in);
        } else {
            add_corner(in, index, 0, ply->vertices);
        }
    }
    (list.meaning == IS_STRIPS ? add_triangle_strip : add_polygon)(in);
}

static void read_item(ply_reader *ply, const element *kind) {
    parser *in = ply->in;
    double point[3] = {0};
    for (size_t i = kind->first_property; i < kind->end_property && parse_ok(in); i++) {
        const property next = ply->properties.items[i];
        if (next.count_type.kind) {
            read_list(ply, next);
        } else if (next.meaning <= IS_Z) {
            point[next.meaning] = read_value(in, next.type);
        } else if (next.meaning == IS_EDGE_END) {
            add_corner(in, read_value(in, next.type), 0, ply->vertices);
        } else {
            skip_values(in, next.type, 1);
        }
    }
    add_polyline(in);
    if (is_keyword(kind->name, "vertex")) {
        add_point(in, gz_load3(point));
    }
}

/* Text has a line for each item. Files with more or fewer lines are read as a flow of values. */
static bool has_a_line_for_each(ply_reader *ply, bool *has_enough) {
    size_t items = 0;
    for (size_t i = 0; i < ply->elements.count; i++) {
        items += ply->elements.items[i].count;
    }
    const size_t lines = ply->in->encoding == AS_TEXT ? count_filled_lines(ply->in) : 0;
    *has_enough = lines > 0 && lines >= items;
    return *has_enough && lines == items;
}

static void end_line(ply_reader *ply) {
    parser *in = ply->in;
    in->by_line = true;
    if (!exhausted(in) && !ply->warned) {
        ply->warned = true;
        warn_here(in, "the line has more values than the header declares, and they are left out");
    }
    next_line(in);
    next_filled_line(in);
}

static void read_ply(parser *in) {
    in->compared = true;
    ply_reader ply = {.in = in};
    begin_text(in);
    read_header(&ply);
    bool ends_lines;
    const bool lined = has_a_line_for_each(&ply, &ends_lines);
    if (lined) {
        next_filled_line(in);
    }
    for (size_t i = 0; i < ply.elements.count; i++) {
        const element *kind = &ply.elements.items[i];
        if (kind->count && kind->first_property == kind->end_property) {
            reject(in, "the element \"%.*s\" has no properties", (int)kind->name.length,
                   kind->name.text);
        }
        for (size_t left = kind->count; left && parse_ok(in); left--) {
            in->by_line = lined;
            read_item(&ply, kind);
            if (ends_lines) {
                end_line(&ply);
            }
        }
    }
    in->by_line = false;
    if (in->encoding == AS_TEXT && !exhausted(in)) {
        if (ends_lines) {
            warn_here(in, "the header counts no more items, so the rest of the file is left out");
        } else {
            reject(in, "the file has fewer lines than the header counts items, but more values");
        }
    }
    gz_array_free(&ply.elements);
    gz_array_free(&ply.properties);
}

static const graze_attribute attributes[] = {LOADER_FILENAME, LOADER_ATTRIBUTES("false")};

FILE_LOADER(ply_loader, "MeshPLYLoader", NULL, ".ply", "Reads a PLY file, as text or binary.",
            attributes, read_ply, SPLITS_IN_PLACE);
