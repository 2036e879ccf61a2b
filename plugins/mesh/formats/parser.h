/* What the mesh readers share: a cursor over text or binary numbers, and the mesh so far.
 *
 * The first fault is reported and sticks. After it every read gives zero, so a reader need only
 * ask `parse_ok` in its loops. */
#pragma once

#include "base/text.h"
#include "base/words.h"
#include "graph/mesh_reader.h"

typedef GZ_ARRAY(double) real_list;
typedef GZ_ARRAY(uint32_t) index_list;

typedef enum number_encoding {
    AS_TEXT,
    AS_LITTLE_ENDIAN,
    AS_BIG_ENDIAN,
} number_encoding;

typedef struct number_type {
    char kind;    /* 'i', 'u' or 'f'; zero for none. */
    uint8_t size; /* In bytes. */
} number_type;

#define INT32_TYPE ((number_type){'i', 4})
#define UINT32_TYPE ((number_type){'u', 4})
#define FLOAT32_TYPE ((number_type){'f', 4})
#define FLOAT64_TYPE ((number_type){'f', 8})

/* A face of four corners or more, as a quad or as a fan of triangles. */
typedef struct polygon {
    gz_cell_kind kind;
    uint32_t count;
    size_t first;  /* In the cells of that kind. */
    size_t offset; /* Of its end, in the file. */
} polygon;

typedef struct parser {
    const gz_mesh_source *source;
    const char *start, *at, *end;
    gz_text text;
    graze_status status;
    number_encoding encoding; /* Unless it is text, a fault's place is a byte offset. */
    uint64_t fixed_line;      /* If not 0, the place of every fault. */
    bool by_line;             /* Only next_line passes the end of a line, or a \ before it. */
    bool comments;            /* From # to the end of the line. */
    bool compared;            /* It has told of SOFA, or SOFA lacks this format. */
    real_list points, radii;
    index_list cells[GZ_CELL_KINDS];
    index_list corners; /* Of the element being read. */
    GZ_ARRAY(polygon) polygons;
} parser;

/* Runs `read` on the source, and moves the mesh that it gathered into the arena. */
graze_status run_parser(const gz_mesh_source *source, void (*read)(parser *), gz_arena *arena,
                        gz_mesh *mesh);

static inline bool parse_ok(const parser *in) {
    return in->status == GRAZE_OK;
}

void reject(parser *in, const char *format, ...) GZ_PRINTF(2);
void warn_here(parser *in, const char *format, ...) GZ_PRINTF(2);
/* For the first thing in a file that SOFA reads otherwise, if SOFA would read the file. */
void warn_unlike_sofa(parser *in, const char *text);
/* Fails, quoting what stands at the cursor in place of `wanted`. */
void reject_expecting(parser *in, const char *wanted);
/* Returns `allocated`, and fails for want of memory if that is false. */
static inline bool allocated(parser *in, bool done) {
    if (!done && parse_ok(in)) {
        in->status = GRAZE_OUT_OF_MEMORY;
    }
    return done;
}

/* Decodes the source, and puts the cursor at the start of its text. */
void begin_text(parser *in);
/* Whether there is nothing more to read: in the line, if reading by line. */
bool exhausted(parser *in);
/* Goes just past the end of this line. False if nothing follows. */
bool next_line(parser *in);
/* Goes to the next word, whatever lines lie between. False if there is none. */
bool next_filled_line(parser *in);
/* How many lines from the cursor on have a word. The cursor stays. */
size_t count_filled_lines(parser *in);
/* Empty when exhausted. */
gz_word read_word(parser *in);
/* In either case. */
bool is_keyword(gz_word word, const char *keyword);
/* Takes the next word only if it is this one. */
bool accept_word(parser *in, const char *keyword);
void expect(parser *in, const char *keyword);

/* These read text, whatever the encoding. */
double read_real(parser *in);
int64_t read_integer(parser *in);
/* A number of things that are to follow in the file. */
size_t read_count(parser *in);

/* These follow the encoding. */
double read_value(parser *in, number_type type);
void skip_values(parser *in, number_type type, size_t count);
gz_vec3 read_vector(parser *in, number_type type);
/* Fails unless `value` is a whole number of things that could still follow in the file. */
size_t as_count(parser *in, double value);

static inline size_t point_count(const parser *in) {
    return in->points.count / 3;
}

void add_point(parser *in, gz_vec3 point);
/* Fails unless `index` is that of one of `count` points, numbered from `first`. */
void add_corner(parser *in, double index, uint32_t first, size_t count);
/* These take the corners gathered so far. A cell keeps the first of them. */
void add_cell(parser *in, gz_cell_kind kind);
/* An edge, a triangle, a quad or a fan of triangles. */
void add_polygon(parser *in);
/* Once all is read, cuts again each polygon whose triangles would fold over. */
void cut_concave_polygons(parser *in);
void add_polyline(parser *in);
void add_triangle_strip(parser *in);
