/* Gmsh's MSH, versions 1, 2 and 4, as text or binary: nodes, and the corners of elements. */
#include "loader.h"

#include <stdlib.h>
#include <string.h>

typedef struct node_tag {
    double tag;
    uint32_t point;
} node_tag;

typedef struct gmsh_reader {
    parser *in;
    double version;
    number_type size_type; /* Of the counts and tags of version 4. */
    GZ_ARRAY(node_tag) tags;
    bool warned;
} gmsh_reader;

enum {
    POINT = GZ_CELL_KINDS,
    UNREAD, /* A prism or a pyramid. */
};

/* By type number. Higher orders list their corners first. */
static const struct {
    uint8_t kind, nodes;
} element_types[] = {
    [1] = {GZ_EDGES, 2},        [2] = {GZ_TRIANGLES, 3},    [3] = {GZ_QUADS, 4},
    [4] = {GZ_TETRAHEDRA, 4},   [5] = {GZ_HEXAHEDRA, 8},    [6] = {UNREAD, 6},
    [7] = {UNREAD, 5},          [8] = {GZ_EDGES, 3},        [9] = {GZ_TRIANGLES, 6},
    [10] = {GZ_QUADS, 9},       [11] = {GZ_TETRAHEDRA, 10}, [12] = {GZ_HEXAHEDRA, 27},
    [13] = {UNREAD, 18},        [14] = {UNREAD, 14},        [15] = {POINT, 1},
    [16] = {GZ_QUADS, 8},       [17] = {GZ_HEXAHEDRA, 20},  [18] = {UNREAD, 15},
    [19] = {UNREAD, 13},        [20] = {GZ_TRIANGLES, 9},   [21] = {GZ_TRIANGLES, 10},
    [22] = {GZ_TRIANGLES, 12},  [23] = {GZ_TRIANGLES, 15},  [24] = {GZ_TRIANGLES, 15},
    [25] = {GZ_TRIANGLES, 21},  [26] = {GZ_EDGES, 4},       [27] = {GZ_EDGES, 5},
    [28] = {GZ_EDGES, 6},       [29] = {GZ_TETRAHEDRA, 20}, [30] = {GZ_TETRAHEDRA, 35},
    [31] = {GZ_TETRAHEDRA, 56}, [36] = {GZ_QUADS, 16},      [37] = {GZ_QUADS, 25},
    [92] = {GZ_HEXAHEDRA, 64},  [93] = {GZ_HEXAHEDRA, 125},
};

static void read_format(gmsh_reader *gmsh) {
    parser *in = gmsh->in;
    gmsh->version = read_real(in);
    const bool binary = read_integer(in) != 0;
    gmsh->size_type = (number_type){'u', read_integer(in) == 4 ? 4 : 8};
    if (floor(gmsh->version) != 2 && floor(gmsh->version) != 4) {
        reject(in, "MSH version %g is not read" GZ_HINT "save it as version 2.2 or 4.1",
               gmsh->version);
    }
    if (binary && next_line(in)) {
        in->encoding = *in->at ? AS_LITTLE_ENDIAN : AS_BIG_ENDIAN;
        if (read_value(in, INT32_TYPE) != 1) {
            reject(in, "expected the number 1, which tells the byte order");
        }
    }
    expect(in, "$EndMeshFormat");
}

static double read_tag(gmsh_reader *gmsh) {
    return read_value(gmsh->in, gmsh->version > 4 ? gmsh->size_type : INT32_TYPE);
}

static size_t read_size(gmsh_reader *gmsh) {
    return as_count(gmsh->in, read_value(gmsh->in, gmsh->size_type));
}

static void read_node_tag(gmsh_reader *gmsh) {
    const node_tag node = {read_tag(gmsh), (uint32_t)gmsh->tags.count};
    allocated(gmsh->in, gz_array_push(&gmsh->tags, node));
}

/* Reads the head of a section, and returns its number of blocks, or before version 4 of items. */
static size_t open_section(gmsh_reader *gmsh) {
    parser *in = gmsh->in;
    const size_t items = gmsh->version < 4 ? read_count(in) : 0;
    if (in->encoding != AS_TEXT) {
        next_line(in);
    }
    if (gmsh->version < 4) {
        return items;
    }
    const size_t blocks = read_size(gmsh);
    skip_values(in, gmsh->size_type, gmsh->version > 4 ? 3 : 1);
    return blocks;
}

static void read_node_block(gmsh_reader *gmsh) {
    parser *in = gmsh->in;
    const bool tags_first = gmsh->version > 4;
    const double first = read_value(in, INT32_TYPE), second = read_value(in, INT32_TYPE);
    const bool parametric = read_value(in, INT32_TYPE) != 0;
    const size_t extras = parametric ? as_count(in, tags_first ? first : second) : 0;
    const size_t count = read_size(gmsh);
    for (size_t i = 0; tags_first && i < count && parse_ok(in); i++) {
        read_node_tag(gmsh);
    }
    for (size_t i = 0; i < count && parse_ok(in); i++) {
        if (!tags_first) {
            read_node_tag(gmsh);
        }
        add_point(in, read_vector(in, FLOAT64_TYPE));
        skip_values(in, FLOAT64_TYPE, extras);
    }
}

static int compare_tags(const void *left, const void *right) {
    const node_tag *a = left, *b = right;
    return (a->tag > b->tag) - (a->tag < b->tag);
}

static void read_nodes(gmsh_reader *gmsh) {
    parser *in = gmsh->in;
    if (gmsh->tags.count) {
        reject(in, "there is a second section of nodes");
    }
    for (size_t left = open_section(gmsh); left && parse_ok(in); left--) {
        if (gmsh->version >= 4) {
            read_node_block(gmsh);
        } else {
            read_node_tag(gmsh);
            add_point(in, read_vector(in, FLOAT64_TYPE));
        }
    }
    expect(in, gmsh->version < 2 ? "$ENDNOD" : "$EndNodes");
    if (gmsh->tags.count) {
        qsort(gmsh->tags.items, gmsh->tags.count, sizeof(node_tag), compare_tags);
    }
    for (size_t i = 1; i < gmsh->tags.count; i++) {
        if (gmsh->tags.items[i].tag == gmsh->tags.items[i - 1].tag) {
            reject(in, "two nodes have the number %.15g", gmsh->tags.items[i].tag);
        }
    }
}

static void read_corner(gmsh_reader *gmsh) {
    const node_tag wanted = {read_tag(gmsh), 0};
    const node_tag *node = gmsh->tags.count ? bsearch(&wanted, gmsh->tags.items, gmsh->tags.count,
                                                      sizeof wanted, compare_tags)
                                            : NULL;
    if (node) {
        add_corner(gmsh->in, node->point, 0, point_count(gmsh->in));
    } else {
        reject(gmsh->in, "an element has the vertex index %.15g, but no node has it", wanted.tag);
    }
}

static void read_element_nodes(gmsh_reader *gmsh, double type) {
    parser *in = gmsh->in;
    const size_t known = GZ_COUNT(element_types);
    const size_t row = type > 0 && type < (double)known ? (size_t)type : 0;
    if (!element_types[row].nodes) {
        reject(in, "elements of type %.15g are not read", type);
    }
    for (int i = 0; i < element_types[row].nodes; i++) {
        read_corner(gmsh);
    }
    if (element_types[row].kind < GZ_CELL_KINDS) {
        add_cell(in, element_types[row].kind);
    } else if (element_types[row].kind == UNREAD && !gmsh->warned) {
        gmsh->warned = true;
        warn_here(in,
                  "prisms and pyramids are left out" GZ_HINT "mesh with tetrahedra or hexahedra");
    }
    in->corners.count = 0;
}

/* Each element starts with its own number, and `labels` more. */
static void read_elements_alike(gmsh_reader *gmsh, size_t count, double type, size_t labels) {
    for (size_t i = 0; i < count && parse_ok(gmsh->in); i++) {
        read_tag(gmsh);
        skip_values(gmsh->in, INT32_TYPE, labels);
        read_element_nodes(gmsh, type);
    }
}

/* Returns how many it read of what the section counts. */
static size_t read_element_group(gmsh_reader *gmsh) {
    parser *in = gmsh->in;
    if (gmsh->version >= 4) {
        skip_values(in, INT32_TYPE, 2);
        const double type = read_value(in, INT32_TYPE);
        read_elements_alike(gmsh, read_size(gmsh), type, 0);
        return 1;
    }
    if (in->encoding != AS_TEXT) {
        const double type = read_value(in, INT32_TYPE);
        const size_t count = as_count(in, read_value(in, INT32_TYPE));
        read_elements_alike(gmsh, count, type, as_count(in, read_value(in, INT32_TYPE)));
        return count;
    }
    read_tag(gmsh);
    const double type = read_real(in);
    skip_values(in, INT32_TYPE, gmsh->version < 2 ? 3 : read_count(in));
    read_element_nodes(gmsh, type);
    return 1;
}

static void read_elements(gmsh_reader *gmsh) {
    const size_t count = open_section(gmsh);
    for (size_t done = 0; done < count && parse_ok(gmsh->in);) {
        done += read_element_group(gmsh);
    }
    expect(gmsh->in, gmsh->version < 2 ? "$ENDELM" : "$EndElements");
}

static void skip_section(parser *in, gz_word name) {
    char closing[64] = "$End";
    if (name.text[0] != '$' || name.length + 4 > sizeof closing) {
        in->at = name.text;
        reject_expecting(in, "a section such as $Nodes");
        return;
    }
    memcpy(closing + 4, name.text + 1, name.length - 1);
    const char *found = memmem(in->at, (size_t)(in->end - in->at), closing, name.length + 3);
    if (found) {
        in->at = found + name.length + 3;
    } else {
        reject(in, "this section has no %s", closing);
    }
}

static void read_gmsh(parser *in) {
    gmsh_reader gmsh = {in, .version = 1};
    begin_text(in);
    while (!exhausted(in)) {
        const gz_word name = read_word(in);
        if (is_keyword(name, "$MeshFormat")) {
            read_format(&gmsh);
        } else if (is_keyword(name, "$Nodes") || is_keyword(name, "$NOD")) {
            read_nodes(&gmsh);
        } else if (is_keyword(name, "$Elements") || is_keyword(name, "$ELM")) {
            read_elements(&gmsh);
        } else {
            skip_section(in, name);
        }
    }
    gz_array_free(&gmsh.tags);
}

static const graze_attribute attributes[] = {LOADER_FILENAME, LOADER_ATTRIBUTES("true")};

FILE_LOADER(gmsh_loader, "MeshGmshLoader", NULL, ".msh .gmsh",
            "Reads a Gmsh file of version 1, 2 or 4.", attributes, read_gmsh);
