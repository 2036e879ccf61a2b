/* NewProximityIntersection's triangle against a line or a triangle: several probes a candidate,
 * for the corners and edges that each triangle owns. */
#include "batch.h"

/* Where each kind of probe starts among a candidate's parts. */
enum {
    CORNERS_OF_A = 0,
    CORNERS_OF_B = 3,
    EDGE_PAIRS = 6,
};

/* Writes every probe and keeps the wanted, which spares a branch that cannot be predicted. */
static inline probe *add_if(probe *next, bool wanted, probe added) {
    *next = added;
    return next + wanted;
}

typedef struct triangle {
    uint32_t corner[3];
    uint8_t owned;
} triangle;

static inline triangle read_triangle(const uint32_t *corners, const uint8_t *owned,
                                     size_t element) {
    const uint32_t *at = corners + 3 * element;
    return (triangle){{at[0], at[1], at[2]}, owned[element]};
}

static inline probe against_face(triangle face, uint32_t vertex, size_t candidate, int part) {
    return (probe){{face.corner[0], face.corner[1], face.corner[2], vertex},
                   (uint8_t)candidate,
                   face.owned,
                   (uint8_t)part};
}

/* Each edge that the triangle owns, against a line. Their parts are three apart. */
static inline probe *add_edges(probe *next, triangle face, uint32_t from, uint32_t to,
                               size_t candidate, int part) {
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        next = add_if(next, face.owned & OWNS_EDGE << k,
                      (probe){{face.corner[k], face.corner[(k + 1) % 3], from, to},
                              (uint8_t)candidate,
                              0,
                              (uint8_t)(part + 3 * k)});
    }
    return next;
}

void test_triangle_line(const batch *self) {
    const uint32_t *faces = self->a->corners;
    const uint8_t *owned = self->a->owners;
    probe corners[3 * BATCH_SIZE], ends[2 * BATCH_SIZE], edges[3 * BATCH_SIZE];
    probe *corner = corners, *end = ends, *edge = edges;
    for (size_t i = 0, count = self->count; i < count; i++) {
        const triangle face = read_triangle(faces, owned, self->candidates[i].a);
        const uint32_t *line = self->b->corners + 2 * (size_t)self->candidates[i].b;
        const uint32_t from = line[0], to = line[1];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            corner = add_if(corner, face.owned & OWNS_CORNER << k,
                            (probe){{from, to, 0, face.corner[k]}, (uint8_t)i, 0, 0});
        }
        *end++ = against_face(face, from, i, 0);
        *end++ = against_face(face, to, i, 0);
        edge = self->rules->line_line ? add_edges(edge, face, from, to, i, 0) : edge;
    }
    run_probes(self, LINE_POINT, B_FIRST, corners, (size_t)(corner - corners));
    run_probes(self, OWNED_TRIANGLE_POINT, A_FIRST, ends, (size_t)(end - ends));
    run_probes(self, INSIDE_LINE_LINE, A_FIRST, edges, (size_t)(edge - edges));
}

static inline bool share_a_vertex(triangle a, triangle b) {
    bool shared = false;
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++) {
        shared |= a.corner[k / 3] == b.corner[k % 3];
    }
    return shared;
}

void test_triangle_triangle(const batch *self) {
    const uint32_t *faces_a = self->a->corners, *faces_b = self->b->corners;
    const uint8_t *owned_a = self->a->owners, *owned_b = self->b->owners;
    const bool one_model = self->a == self->b, with_edges = self->rules->line_line;
    probe corners_a[3 * BATCH_SIZE], corners_b[3 * BATCH_SIZE], edges[9 * BATCH_SIZE];
    probe *of_a = corners_a, *of_b = corners_b, *edge = edges;
    for (size_t i = 0, count = self->count; i < count; i++) {
        const triangle a = read_triangle(faces_a, owned_a, self->candidates[i].a);
        const triangle b = read_triangle(faces_b, owned_b, self->candidates[i].b);
        if (one_model && share_a_vertex(a, b)) {
            continue;
        }
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            /* SOFA tests a's first corner whoever owns it, and its scenes are tuned to that. */
            of_a = add_if(of_a, (a.owned | OWNS_CORNER) & OWNS_CORNER << k,
                          against_face(b, a.corner[k], i, CORNERS_OF_A + k));
            of_b = add_if(of_b, b.owned & OWNS_CORNER << k,
                          against_face(a, b.corner[k], i, CORNERS_OF_B + k));
        }
        for (int k = 0; k < 3 && with_edges; k++) {
            probe *added =
                add_edges(edge, a, b.corner[k], b.corner[(k + 1) % 3], i, EDGE_PAIRS + k);
            edge = b.owned & OWNS_EDGE << k ? added : edge;
        }
    }
    run_probes(self, OWNED_TRIANGLE_POINT, B_FIRST, corners_a, (size_t)(of_a - corners_a));
    run_probes(self, OWNED_TRIANGLE_POINT, A_FIRST, corners_b, (size_t)(of_b - corners_b));
    run_probes(self, INSIDE_LINE_LINE, A_FIRST, edges, (size_t)(edge - edges));
}
