#include "step/contact_row.h"

#include "dynamics/penalty.h"

static gz_anchor anchor_on_edge(const gz_model *model, uint32_t edge, gz_vec3 point) {
    const uint32_t *ends = model->mesh->corners + 2 * (size_t)edge;
    const gz_vec3 start = gz_state_point(model->state, ends[0]);
    const gz_vec3 along = gz_sub(gz_state_point(model->state, ends[1]), start);
    const double span = gz_length_squared(along);
    const double t = span > 0 ? gz_clamp(gz_dot(gz_sub(point, start), along) / span, 0, 1) : 0;
    return (gz_anchor){model->state->index, 2, {ends[0], ends[1]}, .weights = {1 - t, t}};
}

/* The point's coordinates along the edges from `origin` to `first` and to `second`. */
static void plane_coordinates(const gz_state *state, uint32_t origin, uint32_t first,
                              uint32_t second, gz_vec3 point, double uv[2]) {
    const gz_vec3 start = gz_state_point(state, origin), to_point = gz_sub(point, start);
    const gz_vec3 e = gz_sub(gz_state_point(state, first), start);
    const gz_vec3 f = gz_sub(gz_state_point(state, second), start);
    const double ee = gz_dot(e, e), ef = gz_dot(e, f), ff = gz_dot(f, f);
    const double pe = gz_dot(to_point, e), pf = gz_dot(to_point, f);
    const double determinant = ee * ff - ef * ef;
    if (determinant > 1e-14 * ee * ff) {
        uv[0] = (ff * pe - ef * pf) / determinant;
        uv[1] = (ee * pf - ef * pe) / determinant;
    } else { /* A face without area counts as its longer edge. */
        uv[0] = ee >= ff && ee > 0 ? pe / ee : 0;
        uv[1] = ee < ff ? pf / ff : 0;
    }
}

static gz_anchor anchor_on_face(const gz_model *model, uint32_t face, gz_vec3 point,
                                gz_face_anchors faces) {
    const gz_topology *topology = model->mesh->topology;
    const size_t quads = topology ? topology->mesh.quads.count / 4 : 0;
    const size_t triangles = model->element_count - 2 * quads;
    double uv[2];
    if (!topology || face < triangles || faces == GZ_ON_TRIANGLES) {
        const uint32_t *c = model->mesh->corners + 3 * (size_t)face;
        plane_coordinates(model->state, c[0], c[1], c[2], point, uv);
        return (gz_anchor){model->state->index,
                           3,
                           {c[0], c[1], c[2]},
                           .weights = {1 - uv[0] - uv[1], uv[0], uv[1]}};
    }
    const uint32_t *c = topology->mesh.quads.values + 4 * ((face - triangles) / 2);
    plane_coordinates(model->state, c[0], c[1], c[3], point, uv);
    const double u = uv[0], v = uv[1];
    return (gz_anchor){model->state->index,
                       4,
                       {c[0], c[1], c[2], c[3]},
                       .weights = {(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v}};
}

static gz_anchor anchor_at(const gz_model *model, uint32_t element, gz_vec3 point,
                           gz_face_anchors faces) {
    const gz_state *state = model->state;
    if (!state) {
        return (gz_anchor){GZ_NONE, 1, .weights = {point.x, point.y, point.z}};
    }
    if (state->kind == GZ_RIGID3) {
        const uint32_t frame = model->flags & GZ_MODEL_PLACED ? 0 : element;
        const gz_vec3 local = gz_to_local(gz_load_pose(state->x + 7 * (size_t)frame), point);
        return (gz_anchor){state->index, 1, {frame}, .weights = {local.x, local.y, local.z}};
    }
    if (model->kind == GZ_LINE || model->kind == GZ_CAPSULE) {
        return anchor_on_edge(model, element, point);
    }
    return model->kind == GZ_TRIANGLE ? anchor_on_face(model, element, point, faces)
                                      : gz_anchor_on(state, element);
}

/* On a state of points, the anchor of a sphere or capsule lies a radius below the surface. */
static double anchor_depth(const gz_model *model, uint32_t element) {
    const bool on_points = model->state && model->state->kind != GZ_RIGID3;
    return on_points && model->shapes ? model->shapes[element].size.x : 0;
}

double gz_rest_distance(const gz_engine *engine, const gz_model *a, uint32_t element_a,
                        const gz_model *b, uint32_t element_b) {
    return gz_resting_gap(engine->intersection, a, b) + anchor_depth(a, element_a) +
           anchor_depth(b, element_b);
}

gz_constraint_row gz_contact_row(const gz_engine *engine, const gz_touch *touch, uint32_t contact,
                                 gz_constraint_law law, gz_face_anchors faces) {
    const gz_world *world = &engine->world;
    const gz_model *a = gz_model_at(world, touch->a), *b = gz_model_at(world, touch->b);
    const gz_contact *found = &world->found.contacts.items[contact];
    return (gz_constraint_row){
        .a = anchor_at(a, found->element_a, found->on_a, faces),
        .b = anchor_at(b, found->element_b, found->on_b, faces),
        .normal = found->normal,
        .rest = gz_rest_distance(engine, a, found->element_a, b, found->element_b),
        .contact = contact,
        .models = {touch->a, touch->b},
        .id = found->id,
        .law = law};
}

gz_mat3 gz_contact_axes(gz_vec3 normal) {
    const gz_vec3 n = normal, across = gz_cross(n, gz_v3(n.z, n.x, n.y));
    const double length = gz_length(across);
    const gz_vec3 s = length > 1e-6 ? gz_scale(across, 1 / length) : gz_perpendicular(n);
    return (gz_mat3){{n, gz_cross(s, n), s}};
}
