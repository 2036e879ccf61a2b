/* STL, as text or binary. Equal vertices become one point. */
#include "base/hash.h"
#include "base/sort.h"
#include "loader.h"

#include <string.h>

enum {
    HEADER_BYTES = 80,
    FACET_BYTES = 50,
};

/* Many binary files start with "solid" too, so their length tells them best. */
static bool has_binary_length(const parser *in) {
    const size_t size = (size_t)(in->end - in->start);
    uint64_t facets = 0;
    for (int i = 3; size >= HEADER_BYTES + 4 && i >= 0; i--) {
        facets = facets << 8 | (uint8_t)in->start[HEADER_BYTES + i];
    }
    return size == HEADER_BYTES + 4 + FACET_BYTES * facets;
}

static void read_binary(parser *in) {
    const number_type byte = {'u', 1};
    in->encoding = AS_LITTLE_ENDIAN;
    in->start = in->at = in->source->data;
    in->end = in->start + in->source->size;
    skip_values(in, byte, HEADER_BYTES);
    const size_t facets = (size_t)read_value(in, UINT32_TYPE);
    for (size_t i = 0; i < facets && parse_ok(in); i++) {
        skip_values(in, FLOAT32_TYPE, 3);
        for (int corner = 0; corner < 3; corner++) {
            add_point(in, read_vector(in, FLOAT32_TYPE));
        }
        skip_values(in, byte, 2);
    }
    if (in->end - in->at >= FACET_BYTES) {
        reject(in, "the header counts %zu facets, but more follow", facets);
    }
}

static void read_facet(parser *in) {
    if (accept_word(in, "normal")) {
        skip_values(in, FLOAT32_TYPE, 3);
    }
    expect(in, "outer");
    expect(in, "loop");
    for (int corner = 0; corner < 3; corner++) {
        expect(in, "vertex");
        add_point(in, read_vector(in, FLOAT64_TYPE));
    }
    expect(in, "endloop");
    expect(in, "endfacet");
}

static void read_text(parser *in) {
    for (bool ended = false; !exhausted(in);) {
        if (accept_word(in, "facet")) {
            if (ended) {
                warn_unlike_sofa(in, "every solid is read; SOFA stops after the first");
            }
            read_facet(in);
        } else if (accept_word(in, "endsolid") || accept_word(in, "end")) {
            ended = true;
            next_line(in);
        } else if (accept_word(in, "solid") || accept_word(in, "color")) {
            next_line(in);
        } else {
            reject_expecting(in, "\"solid\", \"facet\" or \"endsolid\"");
        }
    }
}

static size_t hash_point(const double *point) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        hash = gz_splitmix64(hash ^ gz_key_of_number(point[axis]));
    }
    return (size_t)hash;
}

/* From three points a facet to triangles, leaving out those that merging collapses. */
static void merge_points(parser *in) {
    const size_t before = point_count(in), slot_count = 2 * before + 1;
    uint32_t *slots = gz_alloc(slot_count, sizeof *slots), kept = 0; /* A number + 1, or 0. */
    double *points = in->points.items;
    allocated(in, slots != NULL);
    for (size_t i = 0; slots && i < before && parse_ok(in); i++) {
        const gz_vec3 point = gz_load3(points + 3 * i);
        size_t slot = hash_point(points + 3 * i) % slot_count;
        for (; slots[slot]; slot = (slot + 1) % slot_count) {
            const gz_vec3 held = gz_load3(points + 3 * (size_t)(slots[slot] - 1));
            if (held.x == point.x && held.y == point.y && held.z == point.z) {
                break;
            }
        }
        if (!slots[slot]) {
            gz_store3(points + 3 * (size_t)kept, point);
            slots[slot] = ++kept;
        }
        add_corner(in, slots[slot], 1, kept);
        if (in->corners.count == 3) {
            const uint32_t *c = in->corners.items;
            if (c[0] != c[1] && c[1] != c[2] && c[2] != c[0]) {
                add_cell(in, GZ_TRIANGLES);
            } else if (in->encoding == AS_TEXT) {
                warn_unlike_sofa(in,
                                 "facets with two equal vertices are left out; SOFA keeps them");
            }
            in->corners.count = 0;
        }
    }
    in->points.count = 3 * (size_t)kept;
    gz_free(slots);
}

static void read_stl(parser *in) {
    bool binary = has_binary_length(in);
    if (!binary) {
        begin_text(in);
        binary = memchr(in->start, 0, in->text.size); /* Cut short, or padded. */
    }
    (binary ? read_binary : read_text)(in);
    merge_points(in);
}

static const graze_attribute attributes[] = {
    LOADER_FILENAME,
    LOADER_ATTRIBUTES("false"),
    GZ_LACKING("headerSize", "80"),
    GZ_INERT("forceBinary mergePositionUsingMap"),
};

FILE_LOADER(stl_loader, "MeshSTLLoader", "MeshStlLoader", ".stl",
            "Reads an STL file, as text or binary.", attributes, read_stl, SPLITS_LAST);
