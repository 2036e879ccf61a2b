/* Everything that can be hit, as one list of vertices with the straight path of each over a step.
 * A solid has one vertex: its origin. */
#pragma once

#include "collision/stages.h"
#include "world/element.h"

/* Cloth is a triangle model whose vertices a solver moves one by one. */
typedef enum party {
    CLOTH,
    OTHERS,
    PARTIES,
} party;

/* The first three have 1, 2 and 3 vertices; the others have one. */
typedef enum feature_kind {
    VERTICES,
    EDGES,
    FACES,
    SOLIDS,
    PLANES,
    FEATURE_KINDS,
} feature_kind;

typedef struct feature_set {
    GZ_ARRAY(uint32_t) vertices;
    GZ_ARRAY(uint32_t) elements; /* For each, the first of its model's that it belongs to. */
    uint32_t count;
    gz_tree tree; /* Around their paths. None for planes. */
} feature_set;

typedef struct swept_model {
    const gz_model *model;
    uint32_t first_vertex;
    party side;
    double clearance; /* The gap that a correction leaves; infinite but for cloth. */
    gz_quat *turns;   /* Of each solid: at the start, then at the end. */
} swept_model;

typedef struct path_set {
    GZ_ARRAY(swept_model) models;
    feature_set features[PARTIES][FEATURE_KINDS];
    uint32_t vertex_count;
    uint32_t *owner; /* Each vertex's place in `models`. */
    gz_vec3 *start, *end;
    float *low, *high;
    bool *suspect; /* Some pair with this vertex has to be looked at again. */
    double widest_clearance;
    bool cloth_meets_cloth; /* There are several, or one with self collision. */
    bool fitted;
    graze_simd simd;
    gz_arena arena; /* Also of the tables that follow from these. */
} path_set;

bool is_cloth(const gz_model *model);
bool has_cloth(const gz_world *world);
/* Of a triangle model's elements, as they now are. */
double sum_of_perimeters(const gz_model *model);
/* `perimeters` has that sum for each cloth, by slot. Free it even if this fails. */
graze_status paths_create(path_set *self, gz_engine *engine, const double *perimeters);
void paths_free(path_set *self);
void paths_read_starts(path_set *self);
/* Also refits the trees, and suspects the vertices that have moved since the last call, or all. */
void paths_read_ends(path_set *self, bool suspect_all);

static inline uint32_t feature_width(feature_kind kind) {
    return kind <= FACES ? (uint32_t)kind + 1 : 1;
}

static inline const swept_model *owner_of_vertex(const path_set *self, uint32_t vertex) {
    return &self->models.items[self->owner[vertex]];
}
