/* Boxes, capsules and Graze's other shapes under SOFA's methods. */
#include "method.h"

/* SOFA's boxes and capsules have one contact to a pair, and their scenes' stiffness counts on it.
 * It goes to the centre of pressure, so that a box that lies flat is not tipped. */
static void merge_points(graze_contact_point *points, uint32_t count, double rest) {
    double least = INFINITY, total = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = points[i].distance < least ? points[i].distance : least;
    }
    const double level = (rest > least ? rest : least) + 1e-9 * (1 + fabs(least));
    graze_vec3 offset = {0, 0, 0};
    for (uint32_t i = 0; i < count; i++) {
        const double weight = level > points[i].distance ? level - points[i].distance : 0;
        offset = graze_plus_scaled(offset, graze_minus(points[i].on_a, points->on_a), weight);
        total += weight;
    }
    points->on_a = graze_plus_scaled(points->on_a, offset, 1 / total);
    points->on_b = graze_plus_scaled(points->on_a, points->normal, least);
    points->distance = least;
}

/* Two capsules of one chain that share a vertex always overlap there. */
static bool share_a_vertex(const graze_model *model, graze_pair pair) {
    const size_t width = model->kind == GRAZE_TRIANGLES ? 3 : 2;
    bool shared = false;
    for (size_t k = 0; model->corners && k < width * width; k++) {
        shared |= model->corners[pair.a * width + k / width] ==
                  model->corners[pair.b * width + k % width];
    }
    return shared;
}

void test_solids(const graze_candidates *candidates, graze_contact_sink *contacts) {
    const graze_model *a = candidates->a, *b = candidates->b;
    const bool whole_manifold = (a->flags | b->flags) & GRAZE_MODEL_PLACED &&
                                a->kind >= GRAZE_SPHERES && b->kind >= GRAZE_SPHERES;
    for (size_t i = 0; i < candidates->count; i++) {
        const graze_pair pair = candidates->elements[i];
        graze_contact_point points[GRAZE_MANIFOLD_ROOM];
        uint32_t count = a == b && share_a_vertex(a, pair)
                             ? 0
                             : candidates->manifold(a, b, pair, candidates->reach, points);
        if (count && !whole_manifold) {
            merge_points(points, count, candidates->rest);
            count = 1;
        }
        for (uint32_t k = 0; k < count; k++) {
            points[k].id =
                id_in_larger(a, b, pair) * (whole_manifold ? GRAZE_MANIFOLD_ROOM : 1) + k;
            graze_contact_sink_append(contacts, &points[k]);
        }
    }
}
