/* Gmsh's MSH, versions 1, 2 and 4, as text or binary: nodes, and the corners of elements. */
#include "base/hash.h"
#include "base/sort.h"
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
    real_list groups[GZ_CELL_KINDS]; /* Before version 4, the physical group of each cell. */
    bool warned;
} gmsh_reader;

enum {
    POINT = GZ_CELL_KINDS,
    UNREAD, /* A prism or a pyramid. */
};

/* Runs of type numbers, with the node count of each. Higher orders list their corners first. */
static const struct {
    uint8_t first, kind;
    uint16_t nodes[14];
} element_types[] = {
    {1, GZ_EDGES, {2}},
    {2, GZ_TRIANGLES, {3}},
    {3, GZ_QUADS, {4}},
    {4, GZ_TETRAHEDRA, {4}},
    {5, GZ_HEXAHEDRA, {8}},
    {6, UNREAD, {6, 5}},
    {8, GZ_EDGES, {3}},
    {9, GZ_TRIANGLES, {6}},
    {10, GZ_QUADS, {9}},
    {11, GZ_TETRAHEDRA, {10}},
    {12, GZ_HEXAHEDRA, {27}},
    {13, UNREAD, {18, 14}},
    {15, POINT, {1}},
    {16, GZ_QUADS, {8}},
    {17, GZ_HEXAHEDRA, {20}},
    {18, UNREAD, {15, 13}},
    {20, GZ_TRIANGLES, {9, 10, 12, 15, 15, 21}},
    {26, GZ_EDGES, {4, 5, 6}},
    {29, GZ_TETRAHEDRA, {20, 35, 56, 22, 28}},
    {36, GZ_QUADS, {16, 25, 36, 12, 16, 20}},
    {42, GZ_TRIANGLES, {28, 36, 45, 55, 66}},
    {47, GZ_QUADS, {49, 64, 81, 100, 121}},
    {52, GZ_TRIANGLES, {18, 21, 24, 27, 30}},
    {57, GZ_QUADS, {24, 28, 32, 36, 40}},
    {62, GZ_EDGES, {7, 8, 9, 10, 11}},
    {71, GZ_TETRAHEDRA, {84, 120, 165, 220, 286}},
    {79, GZ_TETRAHEDRA, {34, 40, 46, 52, 58}},
    {90, UNREAD, {40, 75}},
    {92, GZ_HEXAHEDRA, {64, 125, 216, 343, 512, 729, 1000, 32, 44, 56, 68, 80, 92, 104}},
    {106, UNREAD, {126, 196, 288, 405, 550, 24, 33, 42, 51, 60, 69, 78, 30, 55}},
    {120, UNREAD, {91, 140, 204, 285, 385, 21, 29, 37, 45, 53, 61, 69}},
    {137, GZ_TETRAHEDRA, {16}},
};

/* Returns the number of its nodes, or 0 for an unknown type. */
static int look_up_type(double type, uint8_t *kind) {
    size_t row = GZ_COUNT(element_types) - 1;
    while (row > 0 && element_types[row].first > type) {
        row--;
    }
    const double place = type - element_types[row].first;
    const size_t room = GZ_COUNT(element_types[row].nodes);
    *kind = element_types[row].kind;
    return place >= 0 && place < (double)room ? element_types[row].nodes[(size_t)place] : 0;
}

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
    if (gmsh->version >= 4 && node.tag != node.point + 1.0) {
        warn_unlike_sofa(
            gmsh->in,
            "elements find this node by its number; SOFA takes the nodes to be numbered in order, from 1");
    }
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

/* After a node of $ParametricNodes: its entity's dimension and number, and its place on a curve or
 * surface. */
static void skip_parameters(parser *in) {
    const double dimension = read_value(in, INT32_TYPE);
    skip_values(in, INT32_TYPE, 1);
    skip_values(in, FLOAT64_TYPE, dimension == 1 || dimension == 2 ? (size_t)dimension : 0);
}

/* A file may have several such sections. */
static void read_nodes(gmsh_reader *gmsh, bool parametric) {
    parser *in = gmsh->in;
    for (size_t left = open_section(gmsh); left && parse_ok(in); left--) {
        if (gmsh->version >= 4) {
            read_node_block(gmsh);
        } else {
            read_node_tag(gmsh);
            add_point(in, read_vector(in, FLOAT64_TYPE));
        }
        if (parametric) {
            skip_parameters(in);
        }
    }
    expect(in, parametric ? "$EndParametricNodes" : gmsh->version < 2 ? "$ENDNOD" : "$EndNodes");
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

/* The first of the `labels` before its nodes is an element's physical group. */
static void read_element(gmsh_reader *gmsh, double type, size_t labels) {
    parser *in = gmsh->in;
    const double group = labels ? read_value(in, INT32_TYPE) : 0;
    skip_values(in, INT32_TYPE, labels ? labels - 1 : 0);
    uint8_t kind;
    const int nodes = look_up_type(type, &kind);
    if (!nodes) {
        reject(in, "elements of type %.15g are not read", type);
    }
    for (int i = 0; i < nodes; i++) {
        read_corner(gmsh);
    }
    if (kind < GZ_CELL_KINDS) {
        add_cell(in, kind);
        allocated(in, gz_array_push(&gmsh->groups[kind], group));
    } else if (kind == UNREAD && !gmsh->warned) {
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
        read_element(gmsh, type, labels);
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
    read_element(gmsh, type, gmsh->version < 2 ? 3 : read_count(in));
    return 1;
}

static void read_elements(gmsh_reader *gmsh) {
    const size_t count = open_section(gmsh);
    for (size_t done = 0; done < count && parse_ok(gmsh->in);) {
        done += read_element_group(gmsh);
    }
    expect(gmsh->in, gmsh->version < 2 ? "$ENDELM" : "$EndElements");
}

/* Of the set of its corners, since a group may turn an element over. */
static uint64_t key_of_cell(const uint32_t *corners, size_t width) {
    uint64_t key = 0;
    for (size_t i = 0; i < width; i++) {
        key += gz_splitmix64(corners[i]);
    }
    return key;
}

/* Versions 1 and 2 write an element once for each physical group that it is in. */
static void drop_repeats(parser *in, gz_cell_kind kind, real_list groups) {
    const size_t width = gz_corner_count(kind), count = groups.count;
    uint32_t *corners = in->cells[kind].items;
    gz_keyed *sorted = gz_alloc(2 * count, sizeof *sorted);
    if (!allocated(in, sorted != NULL)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        sorted[i] = (gz_keyed){key_of_cell(corners + width * i, width), (uint32_t)i};
    }
    gz_sort_by_key(sorted, sorted + count, count);
    for (size_t i = 1, first = 0; i < count; i++) {
        first = sorted[i].key == sorted[first].key ? first : i;
        if (groups.items[sorted[i].index] != groups.items[sorted[first].index]) {
            corners[width * sorted[i].index] = GZ_NONE;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (corners[width * i] != GZ_NONE) {
            memmove(corners + width * kept++, corners + width * i, width * sizeof *corners);
        }
    }
    if (kept < count) {
        warn_unlike_sofa(
            in, "an element in several physical groups counts once; in SOFA once for each");
    }
    in->cells[kind].count = width * kept;
    gz_free(sorted);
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
            read_nodes(&gmsh, false);
        } else if (is_keyword(name, "$ParametricNodes")) {
            read_nodes(&gmsh, true);
        } else if (is_keyword(name, "$Elements") || is_keyword(name, "$ELM")) {
            read_elements(&gmsh);
        } else {
            skip_section(in, name);
        }
    }
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        if (gmsh.version < 4 && gmsh.groups[kind].count && parse_ok(in)) {
            drop_repeats(in, kind, gmsh.groups[kind]);
        }
        gz_array_free(&gmsh.groups[kind]);
    }
    gz_array_free(&gmsh.tags);
}

static const graze_attribute attributes[] = {LOADER_FILENAME, LOADER_ATTRIBUTES("true")};

FILE_LOADER(gmsh_loader, "MeshGmshLoader", NULL, ".msh .gmsh",
            "Reads a Gmsh file of version 1, 2 or 4.", attributes, read_gmsh, IGNORES_FLIPS);
