/* NewProximityIntersection's triangle against a line or a triangle: several probes a candidate,
 * for the corners and edges that each triangle owns. */
#include "batch.h"

/* Where each kind of probe starts among a candidate's parts. */
enum {
    CORNERS_OF_A = 0,
    CORNERS_OF_B = 3,
    EDGE_PAIRS = 6,
};

typedef struct probe_list {
    probe items[MOST_PROBES + PROBE_LANES];
    size_t count;
} probe_list;

/* Writes every probe and keeps the wanted, which spares a branch that cannot be predicted. */
static inline void add_if(probe_list *list, bool wanted, probe added) {
    list->items[list->count] = added;
    list->count += wanted;
}

static bool run_list(const batch *self, element_test test, probe_order order, probe_list *list) {
    const size_t count = list->count;
    list->count = 0;
    return run_probes(self, test, order, list->items, count);
}

static const uint8_t *owned_by(const batch *self, const gz_model *model) {
    return surface_of(&self->rules->surfaces, model)->owned;
}

bool test_triangle_line(const batch *self) {
    const uint8_t *owned = owned_by(self, self->a);
    probe_list corners, ends, edges;
    corners.count = ends.count = edges.count = 0;
    for (uint8_t i = 0; i < (uint8_t)self->count; i++) {
        const gz_element_pair pair = self->candidates[i];
        const uint32_t *face = triangle_at(self->a, pair.a), *line = line_at(self->b, pair.b);
        const uint8_t owns = owned[pair.a];
        for (int k = 0; k < 3; k++) {
            add_if(&corners, owns & OWNS_CORNER << k,
                   (probe){{line[0], line[1], 0, face[k]}, i, 0, 0});
            add_if(&edges, self->rules->line_line && owns & OWNS_EDGE << k,
                   (probe){{face[k], face[(k + 1) % 3], line[0], line[1]}, i, 0, 0});
        }
        for (int k = 0; k < 2; k++) {
            add_if(&ends, true, (probe){{face[0], face[1], face[2], line[k]}, i, owns, 0});
        }
    }
    return run_list(self, LINE_POINT, B_FIRST, &corners) &&
           run_list(self, OWNED_TRIANGLE_POINT, A_FIRST, &ends) &&
           run_list(self, INSIDE_LINE_LINE, A_FIRST, &edges);
}

static bool share_a_vertex(const uint32_t *a, const uint32_t *b) {
    bool shared = false;
    for (int k = 0; k < 3; k++) {
        shared |= (a[k] == b[0]) | (a[k] == b[1]) | (a[k] == b[2]);
    }
    return shared;
}

static void add_edge_pairs(probe_list *list, uint8_t candidate, const uint32_t *a, unsigned owns_a,
                           const uint32_t *b, unsigned owns_b) {
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            add_if(list, owns_a >> i & owns_b >> j & OWNS_EDGE,
                   (probe){{a[i], a[(i + 1) % 3], b[j], b[(j + 1) % 3]},
                           candidate,
                           0,
                           (uint8_t)(EDGE_PAIRS + 3 * i + j)});
        }
    }
}

bool test_triangle_triangle(const batch *self) {
    const uint8_t *owned_a = owned_by(self, self->a), *owned_b = owned_by(self, self->b);
    probe_list of_a, of_b, edges;
    of_a.count = of_b.count = edges.count = 0;
    for (uint8_t i = 0; i < (uint8_t)self->count; i++) {
        const gz_element_pair pair = self->candidates[i];
        const uint32_t *a = triangle_at(self->a, pair.a), *b = triangle_at(self->b, pair.b);
        if (self->a == self->b && share_a_vertex(a, b)) {
            continue;
        }
        const uint8_t owns_a = owned_a[pair.a], owns_b = owned_b[pair.b];
#pragma GCC unroll 3
        for (uint8_t k = 0; k < 3; k++) {
            /* SOFA tests a's first corner whoever owns it, and its scenes are tuned to that. */
            add_if(&of_a, (owns_a | OWNS_CORNER) & OWNS_CORNER << k,
                   (probe){{b[0], b[1], b[2], a[k]}, i, owns_b, CORNERS_OF_A + k});
            add_if(&of_b, owns_b & OWNS_CORNER << k,
                   (probe){{a[0], a[1], a[2], b[k]}, i, owns_a, CORNERS_OF_B + k});
        }
        if (self->rules->line_line) {
            add_edge_pairs(&edges, i, a, owns_a, b, owns_b);
        }
    }
    return run_list(self, OWNED_TRIANGLE_POINT, B_FIRST, &of_a) &&
           run_list(self, OWNED_TRIANGLE_POINT, A_FIRST, &of_b) &&
           run_list(self, INSIDE_LINE_LINE, A_FIRST, &edges);
}
