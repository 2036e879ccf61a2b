/* Boxes, capsules and Graze's other shapes under SOFA's methods. */
#include "method.h"

#include "geometry/convex/manifold.h"

static gz_convex place_element(const gz_model *model, uint32_t element) {
    if (model->kind >= GZ_SPHERE) {
        const gz_shape shape = gz_model_shape(model, element);
        return gz_place_shape(&shape, gz_model_pose(model, element));
    }
    const size_t count = (size_t)(model->kind - GZ_POINT) + 1;
    gz_vec3 corners[3];
    for (size_t k = 0; k < count; k++) {
        corners[k] =
            gz_model_vertex(model, count > 1 ? model->mesh->corners[element * count + k] : element);
    }
    return gz_place_corners(corners, (int)count);
}

/* Two capsules of one chain that share a vertex always overlap there. */
static bool joined_end_to_end(const gz_model *a, const gz_model *b, gz_element_pair pair) {
    if (a != b || !a->mesh) {
        return false;
    }
    const uint32_t *first = a->mesh->corners + 2 * (size_t)pair.a;
    const uint32_t *second = a->mesh->corners + 2 * (size_t)pair.b;
    return first[0] == second[0] || first[0] == second[1] || first[1] == second[0] ||
           first[1] == second[1];
}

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
        const gz_convex first = place_element(a, pair.a), second = place_element(b, pair.b);
        gz_manifold manifold;
        if (joined_end_to_end(a, b, pair) || !gz_find_manifold(&first, &second, reach, &manifold)) {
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
