/* Boxes, capsules and Graze's other shapes under SOFA's methods. */
#include "method.h"

#include "world/element.h"

/* SOFA's boxes and capsules have one contact to a pair, and their scenes' stiffness counts on it.
 * It goes to the centre of pressure, so that a box that lies flat is not tipped. */
static void merge_points(gz_manifold *manifold, double rest) {
    double least = INFINITY, total = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        least = gz_min(least, manifold->points[i].distance);
    }
    const double level = gz_max(rest, least) + 1e-9 * (1 + fabs(least));
    gz_vec3 offset = {0, 0, 0};
    for (uint32_t i = 0; i < manifold->count; i++) {
        const double weight = gz_max(level - manifold->points[i].distance, 0);
        offset = gz_add_scaled(offset, gz_sub(manifold->points[i].on_a, manifold->points[0].on_a),
                               weight);
        total += weight;
    }
    manifold->count = 1;
    manifold->points[0] =
        (gz_manifold_point){gz_add_scaled(manifold->points[0].on_a, offset, 1 / total), least, 0};
}

bool test_solids(const method *self, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts) {
    const double reach = gz_reach(&self->stage, a, b);
    const double rest = self->stage.contact_distance + a->contact_distance + b->contact_distance;
    const bool whole_manifold =
        (a->flags | b->flags) & GZ_MODEL_PLACED && a->kind >= GZ_SPHERE && b->kind >= GZ_SPHERE;
    for (size_t i = 0; i < count; i++) {
        const gz_element_pair pair = candidates[i];
        const gz_convex first = gz_model_any_element(a, pair.a),
                        second = gz_model_any_element(b, pair.b);
        gz_manifold manifold;
        /* Two capsules of one chain that share a vertex always overlap there. */
        if ((a == b && a->mesh && gz_share_a_vertex(a, pair.a, b, pair.b)) ||
            !gz_find_manifold(&first, &second, reach, &manifold)) {
            continue;
        }
        if (!whole_manifold) {
            merge_points(&manifold, rest);
        }
        for (uint32_t k = 0; k < manifold.count; k++) {
            const gz_contact contact = {
                .on_a = manifold.points[k].on_a,
                .on_b = gz_manifold_on_b(&manifold, k),
                .normal = manifold.normal,
                .distance = manifold.points[k].distance,
                .element_a = pair.a,
                .element_b = pair.b,
                .id = id_in_larger(a, b, pair) * (whole_manifold ? GZ_MANIFOLD_POINTS : 1) + k,
            };
            if (!gz_array_push(contacts, contact)) {
                return false;
            }
        }
    }
    return true;
}
