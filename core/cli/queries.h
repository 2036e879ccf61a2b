/* A file of geometry queries, read and made ready to answer. */
#pragma once

#include "base/name_map.h"
#include "geometry/convex/distance.h"
#include "geometry/mesh/crossing.h"
#include "host/context.h"

typedef enum gz_query_kind {
    GZ_QUERY_VERTEX_FACE,
    GZ_QUERY_EDGE_EDGE,
    GZ_QUERY_DISTANCE,
    GZ_QUERY_MESH, /* Only loads one. */
    GZ_QUERY_MESHES,
    GZ_QUERY_RAY, /* This and the rest ask a scene. */
    GZ_QUERY_SWEEP,
    GZ_QUERY_OVERLAP,
    GZ_QUERY_NEAREST,
    GZ_QUERY_BETWEEN,
} gz_query_kind;

typedef struct gz_query {
    gz_query_kind kind;
    union {
        gz_vec3 points[8]; /* Four at the start, and the same at the end. */
        struct {
            gz_pose poses[2];
            gz_shape shapes[2];
            const gz_rigid_mesh *meshes[2];
        };
        struct {
            graze_probe probe; /* A ray starts at its position. */
            double vector[3];
            const char *nodes[2];
            uint64_t line;
        };
    };
} gz_query;

typedef union gz_answer {
    struct {
        bool hit;
        double time;
    };
    gz_separation nearest;
    uint64_t pairs;
    graze_hit first;
    graze_distance distance;
    struct {
        const graze_pair *overlaps;
        size_t overlap_count;
    };
} gz_answer;

/* A zeroed one is empty. */
typedef struct gz_queries {
    GZ_ARRAY(gz_query) list; /* One for each line that is neither blank nor a comment. */
    GZ_ARRAY(gz_rigid_mesh *) meshes;
    bool has_scene; /* Set by the caller. */
    gz_name_map names;
    gz_arena arena;
} gz_queries;

/* `text` has `size` bytes and then a zero. Messages name `path`, and meshes are sought beside it.
 * Free the queries even if this fails. */
graze_status gz_parse_queries(gz_runtime *runtime, const char *path, const char *text, size_t size,
                              gz_queries *queries);
void gz_queries_free(gz_queries *queries);

void gz_answer_query(const gz_query *query, graze_simd simd, gz_answer *answer);
