/* Reads and answers the lines of a query file. */
#include "cli/queries.h"

#include "base/file.h"
#include "base/number.h"
#include "base/words.h"
#include "geometry/mesh/continuous.h"
#include "graph/mesh_reader.h"
#include "world/mesh_parts.h"

#include <string.h>

enum {
    MOST_ERRORS = 20,
    MOST_QUOTED = 40, /* Bytes of a word in a message. */
};

/* Products of several lengths must stay within a double. */
static const double largest = 1e30;

typedef struct parser {
    gz_runtime *runtime;
    gz_queries *queries;
    gz_place place;
    const char *rest; /* Of the line. */
    GZ_ARRAY(char) line;
    GZ_ARRAY(double) numbers;
} parser;

#define refuse(self, ...) gz_error(&(self)->runtime->report, (self)->place, __VA_ARGS__)

static int quoted(gz_word word) {
    return word.length < MOST_QUOTED ? (int)word.length : MOST_QUOTED;
}

static graze_status take_word(parser *self, const char *what, gz_word *word) {
    return gz_next_word(&self->rest, word) ? GRAZE_OK
                                           : refuse(self, "the line ends before %s", what);
}

/* Gives the place of the next word among `choices`. */
static graze_status take_choice(parser *self, const char *what, const char *choices, int *index) {
    gz_word word;
    GZ_TRY(take_word(self, what, &word));
    char text[MOST_QUOTED + 1] = {0};
    memcpy(text, word.text, (size_t)quoted(word));
    *index = gz_word_index(choices, text);
    return *index >= 0 ? GRAZE_OK
                       : refuse(self, "\"%s\" is not %s" GZ_HINT "the choices are: %s", text, what,
                                choices);
}

/* Into `numbers`. */
static graze_status take_numbers(parser *self, const char *what, size_t count) {
    self->numbers.count = 0;
    GZ_NEED(gz_array_reserve(&self->numbers, 1));
    for (size_t i = 0; i < count; i++) {
        gz_word word;
        double value = 0;
        if (!gz_next_word(&self->rest, &word)) {
            return refuse(self, "%s needs %zu numbers, but the line ends after %zu", what, count,
                          i);
        }
        if (gz_scan_real(word.text, &value) != word.text + word.length) {
            return refuse(self, "\"%.*s\" in %s is not a finite number", quoted(word), word.text,
                          what);
        }
        if (fabs(value) > largest) {
            return refuse(self, "%.*s in %s is past the limit of 1e30", quoted(word), word.text,
                          what);
        }
        GZ_NEED(gz_array_push(&self->numbers, value));
    }
    return GRAZE_OK;
}

static graze_status take_pose(parser *self, gz_pose *pose) {
    GZ_TRY(take_numbers(self, "a pose (X Y Z QX QY QZ QW)", 7));
    *pose = gz_load_pose(self->numbers.items);
    const gz_quat q = pose->rotation;
    if (fabs(q.x) + fabs(q.y) + fabs(q.z) + fabs(q.w) < 1e-100) {
        return refuse(self, "a pose's quaternion is zero" GZ_HINT "no rotation is 0 0 0 1");
    }
    pose->rotation = gz_quat_unit(q);
    return GRAZE_OK;
}

static graze_status take_hull(parser *self, const gz_hull **hull) {
    gz_word word;
    int64_t count = 0;
    GZ_TRY(take_word(self, "a hull's count of points", &word));
    if (gz_scan_integer(word.text, &count) != word.text + word.length || count < 1 ||
        count > INT32_MAX) {
        return refuse(self, "\"%.*s\" is not a hull's count of points", quoted(word), word.text);
    }
    GZ_TRY(take_numbers(self, "the hull", 3 * (size_t)count));
    const graze_status status =
        gz_hull_build(&self->queries->arena, self->numbers.items, (size_t)count, hull);
    return status == GRAZE_BAD_INPUT ? refuse(self, "no hull can be made of these points") : status;
}

static graze_status take_shape(parser *self, gz_shape *shape) {
    static const struct {
        const char *what;
        size_t count;
    } sizes[] = {{"a sphere (R)", 1},
                 {"a box (HX HY HZ)", 3},
                 {"a capsule (R HALF_LENGTH)", 2},
                 {"a cylinder (R HALF_LENGTH)", 2},
                 {"an ellipsoid (A B C)", 3}};
    int index = 0;
    GZ_TRY(take_choice(self, "a shape", "sphere box capsule cylinder ellipsoid hull", &index));
    *shape = (gz_shape){.kind = (gz_shape_kind)(GZ_SPHERE + index)};
    if (shape->kind == GZ_HULL) {
        return take_hull(self, &shape->hull);
    }
    GZ_TRY(take_numbers(self, sizes[index].what, sizes[index].count));
    double size[3] = {0, 0, 0};
    for (size_t k = 0; k < self->numbers.count; k++) {
        size[k] = self->numbers.items[k];
        if (size[k] < 0) {
            return refuse(self, "%s has a negative size", sizes[index].what);
        }
    }
    shape->size = gz_load3(size);
    return GRAZE_OK;
}

static graze_status take_named_mesh(parser *self, const gz_rigid_mesh **mesh) {
    gz_word name;
    GZ_TRY(take_word(self, "a mesh's name", &name));
    *mesh = gz_name_map_get(&self->queries->names, NULL, name.text, name.length);
    return *mesh ? GRAZE_OK
                 : refuse(self, "no mesh is named \"%.*s\"" GZ_HINT "load it first: mesh NAME FILE",
                          quoted(name), name.text);
}

/* The rest of the line, which may have spaces in it, as a path from the query file's folder. */
static graze_status take_path(parser *self, const char **path) {
    gz_word file, more;
    GZ_TRY(take_word(self, "the mesh's file", &file));
    while (gz_next_word(&self->rest, &more)) {
        file.length = (size_t)(more.text - file.text) + more.length;
    }
    const size_t folder = file.text[0] == '/' ? 0 : gz_folder_length(self->place.file);
    *path = gz_arena_format(&self->queries->arena, "%.*s%.*s", (int)folder, self->place.file,
                            (int)file.length, file.text);
    return *path ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static graze_status load_mesh(parser *self) {
    gz_queries *queries = self->queries;
    gz_word name;
    const char *path = NULL;
    gz_mesh read = {0};
    GZ_TRY(take_word(self, "the mesh's name", &name));
    GZ_TRY(take_path(self, &path));
    GZ_TRY(gz_read_mesh(self->runtime, &queries->arena, self->place, path, &read));
    GZ_TRY(gz_triangulate(&queries->arena, &read));
    if (read.triangles.count == 0) {
        return refuse(self, "%s has no triangle", path);
    }
    gz_rigid_mesh *mesh = GZ_NEW(&queries->arena, gz_rigid_mesh, 1);
    const char *key = gz_arena_text(&queries->arena, name.text, name.length);
    GZ_NEED(mesh && key && gz_array_push(&queries->meshes, mesh));
    *mesh = (gz_rigid_mesh){.vertices = read.points.values,
                            .corners = read.triangles.values,
                            .vertex_count = (uint32_t)(read.points.count / 3),
                            .triangle_count = (uint32_t)(read.triangles.count / 3)};
    GZ_NEED(gz_rigid_mesh_build(mesh, GZ_VOLUME_AABB, self->runtime->simd));
    GZ_NEED(gz_name_map_put(&queries->names, NULL, key, name.length, mesh));
    return GRAZE_OK;
}

static graze_status take_vector(parser *self, const char *what, double vector[3]) {
    GZ_TRY(take_numbers(self, what, 3));
    memcpy(vector, self->numbers.items, 3 * sizeof *vector);
    return GRAZE_OK;
}

static graze_status take_probe(parser *self, graze_probe *probe) {
    gz_shape shape;
    gz_pose pose;
    GZ_TRY(take_shape(self, &shape));
    GZ_TRY(take_pose(self, &pose));
    *probe = (graze_probe){.kind = shape.kind - GZ_SPHERE,
                           .point_count = shape.hull ? shape.hull->vertex_count : 0,
                           .points = shape.hull ? &shape.hull->vertices->x : NULL};
    gz_store3(probe->sizes, shape.size);
    gz_store_pose(probe->pose, pose);
    return GRAZE_OK;
}

/* A path may have spaces in it, if the next starts with a slash. */
static graze_status take_nodes(parser *self, const char *nodes[2]) {
    for (int side = 0; side < 2; side++) {
        gz_word path, more;
        GZ_TRY(take_word(self, side ? "the second node" : "the first node", &path));
        while ((side || strstr(self->rest, " /")) && *gz_skip_space(self->rest) != '/' &&
               gz_next_word(&self->rest, &more)) {
            path.length = (size_t)(more.text - path.text) + more.length;
        }
        GZ_NEED(nodes[side] = gz_arena_text(&self->queries->arena, path.text, path.length));
    }
    return GRAZE_OK;
}

static graze_status take_scene_operands(parser *self, gz_query *query) {
    if (!self->queries->has_scene) {
        return refuse(self, "this query asks a scene" GZ_HINT "give one with --scene FILE");
    }
    query->line = self->place.line;
    if (query->kind == GZ_QUERY_BETWEEN) {
        return take_nodes(self, query->nodes);
    }
    GZ_TRY(query->kind == GZ_QUERY_RAY
               ? take_vector(self, "the ray's start (X Y Z)", query->probe.pose)
               : take_probe(self, &query->probe));
    return query->kind <= GZ_QUERY_SWEEP ? take_vector(self, "the vector (DX DY DZ)", query->vector)
                                         : GRAZE_OK;
}

static graze_status take_operands(parser *self, gz_query *query) {
    if (query->kind >= GZ_QUERY_RAY) {
        return take_scene_operands(self, query);
    }
    if (query->kind == GZ_QUERY_MESH) {
        return load_mesh(self);
    }
    if (query->kind == GZ_QUERY_VERTEX_FACE || query->kind == GZ_QUERY_EDGE_EDGE) {
        GZ_TRY(take_numbers(self, "the motion", 24));
        memcpy(query->points, self->numbers.items, sizeof query->points);
        return GRAZE_OK;
    }
    for (int side = 0; side < 2; side++) {
        GZ_TRY(query->kind == GZ_QUERY_DISTANCE ? take_shape(self, &query->shapes[side])
                                                : take_named_mesh(self, &query->meshes[side]));
        GZ_TRY(take_pose(self, &query->poses[side]));
    }
    return GRAZE_OK;
}

static graze_status parse_line(parser *self, const char *text, size_t length) {
    if (memchr(text, 0, length)) {
        return refuse(self,
                      "the line has a zero byte" GZ_HINT "a query file is ASCII or UTF-8 text");
    }
    GZ_NEED(gz_array_resize(&self->line, length + 1));
    memcpy(self->line.items, text, length);
    self->line.items[length] = 0;
    self->rest = gz_skip_space(self->line.items);
    if (*self->rest == 0 || *self->rest == '#') {
        return GRAZE_OK;
    }
    int kind = 0;
    GZ_TRY(take_choice(self, "a query",
                       "vf ee distance mesh meshes ray sweep overlap nearest between", &kind));
    gz_query query = {.kind = (gz_query_kind)kind};
    GZ_TRY(take_operands(self, &query));
    gz_word extra;
    if (gz_next_word(&self->rest, &extra)) {
        return refuse(self, "\"%.*s\" follows the end of the query", quoted(extra), extra.text);
    }
    GZ_NEED(gz_array_push(&self->queries->list, query));
    return GRAZE_OK;
}

graze_status gz_parse_queries(gz_runtime *runtime, const char *path, const char *text, size_t size,
                              gz_queries *queries) {
    parser self = {.runtime = runtime, .queries = queries, .place = {path, 0}};
    graze_status status = GRAZE_OK;
    size_t at = 0;
    for (int errors = 0; at < size && errors < MOST_ERRORS && status != GRAZE_OUT_OF_MEMORY;) {
        size_t length = 0;
        while (at + length < size && text[at + length] != '\n' && text[at + length] != '\r') {
            length++;
        }
        self.place.line++;
        const graze_status of_line = parse_line(&self, text + at, length);
        status = of_line == GRAZE_OK ? status : of_line;
        errors += of_line != GRAZE_OK;
        at += length;
        at += at + 1 < size && text[at] == '\r' && text[at + 1] == '\n' ? 2 : 1;
    }
    gz_array_free(&self.line);
    gz_array_free(&self.numbers);
    return status;
}

void gz_queries_free(gz_queries *queries) {
    for (size_t i = 0; i < queries->meshes.count; i++) {
        gz_rigid_mesh_free(queries->meshes.items[i]);
    }
    gz_array_free(&queries->meshes);
    gz_array_free(&queries->list);
    gz_name_map_free(&queries->names);
    gz_arena_free(&queries->arena);
}

void gz_answer_query(const gz_query *query, graze_simd simd, gz_answer *answer) {
    const gz_pose *poses = query->poses;
    if (query->kind == GZ_QUERY_VERTEX_FACE) {
        answer->hit = gz_vertex_face_impact(query->points, query->points + 4, &answer->time);
    } else if (query->kind == GZ_QUERY_EDGE_EDGE) {
        answer->hit = gz_edge_edge_impact(query->points, query->points + 4, &answer->time);
    } else if (query->kind == GZ_QUERY_DISTANCE) {
        const gz_convex a = gz_place_shape(&query->shapes[0], poses[0]);
        const gz_convex b = gz_place_shape(&query->shapes[1], poses[1]);
        answer->nearest = gz_distance(&a, &b);
    } else if (query->kind == GZ_QUERY_MESHES) {
        answer->pairs =
            gz_count_crossings(query->meshes[0], poses[0], query->meshes[1], poses[1], simd);
    }
}
