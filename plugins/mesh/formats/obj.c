/* Wavefront OBJ: vertices, faces and lines. */
#include "base/number.h"
#include "loader.h"

#include <stdlib.h>

/* A face's corner, with -1 for a missing texture coordinate or normal. */
typedef struct corner {
    int64_t vertex, texture, normal;
    uint32_t serial;
} corner;

typedef struct obj_reader {
    parser *in;
    int64_t textures, normals; /* How many so far. */
    /* A face may come before its vertices, so the highest index is checked at the end. */
    int64_t highest;
    const char *highest_at;
    size_t fewest_corners; /* Of the faces so far; 0 before the first. */
    GZ_ARRAY(corner) uses; /* To split seams: elements then hold places in this list. */
} obj_reader;

/* Reads "/N" or "/", if that is next. */
static int64_t scan_extra_index(const char **at, int64_t count) {
    int64_t index = 0;
    if (**at == '/') {
        const char *end = gz_scan_integer(++*at, &index);
        *at = end ? end : *at;
    }
    return index < 0 ? count + index : index - 1;
}

static void read_corner(obj_reader *obj, gz_word word) {
    parser *in = obj->in;
    int64_t index = 0;
    const char *at = gz_scan_integer(word.text, &index);
    const int64_t texture = at ? scan_extra_index(&at, obj->textures) : 0;
    const int64_t normal = at ? scan_extra_index(&at, obj->normals) : 0;
    if (at != word.text + word.length) {
        in->at = word.text;
        reject_expecting(in, "a vertex index, as in 1, 1/2, 1//3 or 1/2/3");
        return;
    }
    const int64_t vertex = index < 0 ? (int64_t)point_count(in) + index : index - 1;
    if (vertex < 0 || vertex >= GZ_NONE) {
        add_corner(in, (double)index, 1, point_count(in));
        return;
    }
    if (vertex > obj->highest) {
        obj->highest = vertex;
        obj->highest_at = word.text;
    }
    uint32_t held = (uint32_t)vertex;
    if (in->source->options & GZ_SPLIT_SEAMS) {
        held = (uint32_t)obj->uses.count;
        allocated(in, gz_array_push(&obj->uses, (corner){vertex, texture, normal, held}));
    }
    allocated(in, gz_array_push(&in->corners, held));
}

static size_t count_slashes(gz_word word) {
    size_t count = 0;
    for (size_t i = 0; i < word.length; i++) {
        count += word.text[i] == '/';
    }
    return count;
}

/* The format has no counts, so a cut shows only in a last face that is unlike the others. Two
 * corners are otherwise an edge, as in SOFA. */
static void check_last_face(obj_reader *obj, gz_word first, gz_word last) {
    parser *in = obj->in;
    const size_t corners = in->corners.count;
    if ((corners == 2 && obj->fewest_corners != 2 && point_count(in) > 2) ||
        count_slashes(last) < count_slashes(first) ||
        (last.text[last.length - 1] == '/' && first.text[first.length - 1] != '/')) {
        reject(in, "the file ends in the middle of a face" GZ_HINT "it may have been cut short");
    } else if (corners < obj->fewest_corners) {
        warn_here(in, "the last face has fewer corners than any other, and no line end" GZ_HINT
                      "the file may have been cut short");
    }
}

static void read_face(obj_reader *obj) {
    parser *in = obj->in;
    gz_word first = {0}, last = {0};
    while (!exhausted(in)) {
        last = read_word(in);
        read_corner(obj, last);
        first = first.text ? first : last;
    }
    if (in->at == in->end && last.length && first.length) {
        check_last_face(obj, first, last);
    }
    if (!obj->fewest_corners || in->corners.count < obj->fewest_corners) {
        obj->fewest_corners = in->corners.count;
    }
    add_polygon(in);
}

static void read_statement(obj_reader *obj) {
    parser *in = obj->in;
    const gz_word keyword = read_word(in);
    if (is_keyword(keyword, "v")) {
        add_point(in, read_vector(in, FLOAT64_TYPE));
    } else if (is_keyword(keyword, "f") || is_keyword(keyword, "fo")) {
        read_face(obj);
    } else if (is_keyword(keyword, "l")) {
        while (!exhausted(in)) {
            read_corner(obj, read_word(in));
        }
        if (in->corners.count > 2) {
            warn_unlike_sofa(in, "this line is a chain of edges; SOFA makes faces of it");
        }
        add_polyline(in);
    } else if (is_keyword(keyword, "vt")) {
        obj->textures++;
    } else if (is_keyword(keyword, "vn")) {
        obj->normals++;
    } else if (keyword.length > 1 && strspn(keyword.text, "vfl") == 1 &&
               !gz_is_letter(keyword.text[1])) {
        in->at = keyword.text; /* To pass over it would shift every later index. */
        reject_expecting(in, "a space after the keyword");
    } else if (is_keyword(keyword, "surf")) {
        reject(in, "free-form surfaces are not read" GZ_HINT "export the model as polygons");
    }
}

static int compare_uses(const void *left, const void *right) {
    const corner *a = left, *b = right;
    const int64_t keys[3][2] = {
        {a->vertex, b->vertex}, {a->texture, b->texture}, {a->normal, b->normal}};
    for (int i = 0; i < 3; i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1] ? -1 : 1;
        }
    }
    return 0;
}

static void split_seams(obj_reader *obj) {
    parser *in = obj->in;
    corner *uses = obj->uses.items;
    uint32_t *point_of_use = gz_alloc(obj->uses.count, sizeof *point_of_use);
    if (!allocated(in, point_of_use != NULL)) {
        return;
    }
    real_list vertices = in->points;
    in->points = (real_list){0};
    qsort(uses, obj->uses.count, sizeof *uses, compare_uses);
    for (size_t i = 0; i < obj->uses.count; i++) {
        if (i == 0 || compare_uses(&uses[i - 1], &uses[i]) != 0) {
            add_point(in, gz_load3(vertices.items + 3 * uses[i].vertex));
        }
        point_of_use[uses[i].serial] = (uint32_t)point_count(in) - 1;
    }
    for (int kind = 0; kind < GZ_CELL_KINDS; kind++) {
        for (size_t i = 0; i < in->cells[kind].count; i++) {
            in->cells[kind].items[i] = point_of_use[in->cells[kind].items[i]];
        }
    }
    gz_array_free(&vertices);
    gz_free(point_of_use);
}

/* As SOFA stores them. */
static void put_lower_ends_first(index_list *edges) {
    for (size_t i = 0; i + 1 < edges->count; i += 2) {
        const uint32_t a = edges->items[i], b = edges->items[i + 1];
        edges->items[i] = a < b ? a : b;
        edges->items[i + 1] = a < b ? b : a;
    }
}

static void read_obj(parser *in) {
    obj_reader obj = {in, .highest = -1};
    begin_text(in);
    in->by_line = in->comments = true;
    do {
        read_statement(&obj);
    } while (next_line(in));
    if (obj.highest >= (int64_t)point_count(in)) {
        in->at = obj.highest_at;
        add_corner(in, (double)obj.highest + 1, 1, point_count(in));
    }
    if (parse_ok(in) && obj.uses.count) {
        split_seams(&obj);
    }
    put_lower_ends_first(&in->cells[GZ_EDGES]);
    gz_array_free(&obj.uses);
}

static const graze_attribute attributes[] = {
    LOADER_FILENAME,
    LOADER_SETTING(handle_seams, "handleSeams", GRAZE_BOOL, "false",
                   "Make a point for each texture coordinate and normal of a vertex."),
    LOADER_ATTRIBUTES("false"),
    GZ_INERT("loadMaterial defaultMaterial material materials faceList texcoordsIndex "
             "positionsDefinition texcoordsDefinition normalsIndex normalsDefinition texcoords "
             "computeMaterialFaces vertPosIdx vertNormIdx"),
};

FILE_LOADER(obj_loader, "MeshOBJLoader", "MeshObjLoader", ".obj", "Reads a Wavefront OBJ file.",
            attributes, read_obj, SPLITS_IN_PLACE);
