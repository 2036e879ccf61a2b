#include "step/views.h"

#include "geometry/convex/manifold.h"
#include "graph/component.h"
#include "world/element.h"

#include <float.h>

_Static_assert((int)GRAZE_TRIANGLES == GZ_TRIANGLE && (int)GRAZE_CYLINDERS == GZ_CYLINDER &&
                   (int)GRAZE_PLANES == GZ_PLANE && (int)GRAZE_SHAPES == GZ_SUPPORTED,
               "the public kinds are the core's");
_Static_assert((int)GRAZE_MANIFOLD_ROOM >= GZ_MANIFOLD_POINTS, "a manifold fits");
_Static_assert(sizeof(gz_shape) % sizeof(double) == 0, "sizes have a stride");

graze_state_view gz_view_state(const gz_world *world, const gz_state *state) {
    const uint32_t width = (uint32_t)gz_velocity_width(state);
    return (graze_state_view){
        .size = sizeof(graze_state_view),
        .count = state->size,
        .position_width = (uint32_t)gz_position_width(state),
        .velocity_width = width,
        .positions = state->x,
        .velocities = state->v,
        .axes = state->axes ? state->axes : (1U << width) - 1,
        .is_body = state->body != NULL,
        .mass = state->body && state->body->motion == GZ_DYNAMIC ? state->body->mass : 0,
        .gravity = gz_public_vec3(*state->source->node->gravity),
        .time = world->time,
        .dt = world->dt};
}

static const gz_model *model_of(const graze_model *view) {
    return ((const gz_model_view *)view)->model;
}

static graze_pose pose_of(const graze_model *view, uint32_t element) {
    const gz_pose pose = gz_model_pose(model_of(view), element);
    const gz_quat q = pose.rotation;
    return (graze_pose){gz_public_vec3(pose.position), {q.x, q.y, q.z, q.w}};
}

/* Rounds away from the box. What is not a number gives the widest. */
static float rounded_out(double edge, double side) {
    const double beyond = side * edge + 2 * FLT_EPSILON * fabs(edge) + FLT_MIN;
    return (float)(side * gz_max(gz_min(beyond, FLT_MAX), -FLT_MAX));
}

static graze_box bounds_of(const graze_model *view, uint32_t element, double margin) {
    const gz_model *model = model_of(view);
    gz_aabb exact = GZ_EMPTY_AABB;
    if (gz_is_mesh(model)) {
        gz_vec3 corners[3];
        for (uint32_t k = gz_element_corners(model, element, corners); k--;) {
            exact = gz_aabb_with(exact, corners[k]);
        }
    } else {
        exact = gz_solid_bounds(model, element);
    }
    graze_box box = {.id = element};
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = rounded_out(gz_axis(exact.min, axis) - margin, -1);
        box.max[axis] = rounded_out(gz_axis(exact.max, axis) + margin, 1);
    }
    return box;
}

/* Whether the node has a model of this kind with all of these flags. */
static bool node_has(const gz_node *node, gz_shape_kind kind, uint32_t flags) {
    for (const gz_component *at = gz_peek(node, GZ_ROLE_MODEL, GZ_IN_NODE); at; at = at->next) {
        const gz_model *model =
            at->builder && at->builder->role == GZ_ROLE_MODEL ? at->product : NULL;
        if (model && model->kind == kind && (model->flags & flags) == flags) {
            return true;
        }
    }
    return false;
}

static uint32_t flags_of_points(const gz_node *node) {
    const bool beside = node_has(node, GZ_LINE, GZ_MODEL_SELF_COLLISION) ||
                        node_has(node, GZ_TRIANGLE, GZ_MODEL_SELF_COLLISION);
    while (node && !node_has(node, GZ_LINE, 0)) {
        node = node->parent;
    }
    return (beside ? GRAZE_MODEL_BESIDE_FACES : 0U) | (node ? GRAZE_MODEL_UNDER_LINES : 0U);
}

gz_model_view gz_view_model(const gz_model *model) {
    const bool placed = !model->state || model->flags & GZ_MODEL_PLACED;
    const graze_model view = {
        .size = sizeof view,
        .id = model->index,
        .kind = model->kind,
        .flags = (placed ? GRAZE_MODEL_PLACED : 0U) |
                 (model->flags & GZ_MODEL_SELF_COLLISION ? GRAZE_MODEL_SELF_COLLIDES : 0U) |
                 (model->flags & GZ_MODEL_BOTH_SIDES ? GRAZE_MODEL_TWO_SIDED : 0U) |
                 (model->kind == GZ_POINT ? flags_of_points(model->source->node) : 0),
        .element_count = model->element_count,
        .node = model->object,
        .state = model->state ? model->state->index : GRAZE_NONE,
        .vertex_stride = placed ? 3 : (uint32_t)gz_position_width(model->state),
        .vertices = !placed       ? model->state->x
                    : model->mesh ? model->mesh->vertices
                                  : NULL,
        .corners = model->mesh ? model->mesh->corners : NULL,
        .sizes = model->shapes ? &model->shapes->size.x : NULL,
        .size_stride = sizeof(gz_shape) / sizeof(double),
        .contact_distance = model->contact_distance,
        .pose = pose_of,
        .bounds = bounds_of};
    return (gz_model_view){view, model};
}

graze_status gz_view_adjacency(gz_model_view *view, gz_adjacency *adjacency, uint32_t needs) {
    const gz_shape_kind kind = view->model->kind;
    const unsigned parts =
        (needs & GRAZE_NEEDS_OWNERS && kind == GZ_TRIANGLE ? GZ_OWNERS : 0U) |
        (needs & GRAZE_NEEDS_NEIGHBOURS && kind <= GZ_LINE ? GZ_NEIGHBOURS : 0U) |
        (needs & GRAZE_NEEDS_FANS && kind == GZ_POINT ? GZ_FANS : 0U) |
        (needs & GRAZE_NEEDS_WINGS && kind == GZ_LINE ? GZ_WINGS : 0U);
    GZ_TRY(parts ? gz_adjacency_require(adjacency, view->model, parts) : GRAZE_OK);
    graze_model *shown = &view->public;
    if (parts & GZ_NEIGHBOURS) {
        shown->neighbours = (graze_lists){adjacency->neighbours.first, adjacency->neighbours.items};
    }
    if (parts & GZ_FANS) {
        shown->fans = (graze_lists){adjacency->fans.first, adjacency->fans.items};
    }
    shown->triangles = parts & (GZ_FANS | GZ_WINGS) ? adjacency->triangles : NULL;
    shown->wings = parts & GZ_WINGS ? adjacency->wings : NULL;
    shown->owners = parts & GZ_OWNERS ? adjacency->owned : NULL;
    return GRAZE_OK;
}

uint32_t gz_lend_manifold(const graze_model *a, const graze_model *b, graze_pair elements,
                          double reach, graze_contact_point contacts[GRAZE_MANIFOLD_ROOM]) {
    if (a->kind == GRAZE_PLANES && b->kind == GRAZE_PLANES) {
        return 0;
    }
    const gz_convex first = gz_model_any_element(model_of(a), elements.a),
                    second = gz_model_any_element(model_of(b), elements.b);
    gz_manifold manifold;
    if (!gz_find_manifold(&first, &second, reach, &manifold)) {
        return 0;
    }
    for (uint32_t k = 0; k < manifold.count; k++) {
        contacts[k] = (graze_contact_point){.on_a = gz_public_vec3(manifold.points[k].on_a),
                                            .on_b = gz_public_vec3(gz_manifold_on_b(&manifold, k)),
                                            .normal = gz_public_vec3(manifold.normal),
                                            .distance = manifold.points[k].distance,
                                            .element_a = elements.a,
                                            .element_b = elements.b,
                                            .id = manifold.points[k].id};
    }
    return manifold.count;
}
