/* A model's elements: the vertices that they stand on, and each as a convex shape in the world. */
#pragma once

#include "geometry/concave/shells.h"
#include "geometry/convex/convex.h"
#include "world/model.h"

/* Points, lines or triangles, as opposed to solids. */
static inline bool gz_is_mesh(const gz_model *model) {
    return model->kind <= GZ_TRIANGLE;
}

/* A capsule on an edge has two. Any other solid stands on one point or frame. */
static inline uint32_t gz_corners_per_element(const gz_model *model) {
    return model->kind == GZ_TRIANGLE ? 3 : model->mesh && model->mesh->corners ? 2 : 1;
}

/* The number of the vertex at one corner of an element. */
static inline uint32_t gz_element_vertex(const gz_model *model, uint32_t element, uint32_t corner) {
    const size_t corners = gz_corners_per_element(model);
    return corners > 1 ? model->mesh->corners[element * corners + corner] : element;
}

/* Of a mesh; for solids, their number. */
static inline uint32_t gz_vertex_count(const gz_model *model) {
    return gz_is_mesh(model) ? model->mesh->vertex_count : model->element_count;
}

static inline bool gz_is_rigid_mesh(const gz_model *model) {
    return model->kind == GZ_TRIANGLE && model->flags & GZ_MODEL_PLACED && model->element_count;
}

/* Of a rigid mesh. */
static inline gz_triangles gz_triangles_of(const gz_model *model) {
    return (gz_triangles){model->mesh->vertices, model->mesh->corners, model->mesh->vertex_count,
                          model->element_count};
}

/* For two models on one state. */
bool gz_share_a_vertex(const gz_model *a, uint32_t element_a, const gz_model *b,
                       uint32_t element_b);
/* Where the corners of a mesh's element are in the world. Returns how many it has. */
uint32_t gz_element_corners(const gz_model *mesh, uint32_t element, gz_vec3 corners[3]);

/* Any element; gz_model_element is quicker for the common ones. */
gz_convex gz_model_any_element(const gz_model *model, uint32_t element);

static inline gz_convex gz_model_element(const gz_model *model, uint32_t element) {
    if (!(model->flags & GZ_MODEL_PLACED) || !model->shapes || (model->state && model->local)) {
        return gz_model_any_element(model, element);
    }
    const gz_pose pose = model->state   ? gz_load_pose(model->state->x)
                         : model->local ? *model->local
                                        : GZ_POSE_IDENTITY;
    return gz_place_shape(model->shapes, pose);
}

/* The tightest box around a solid element, in the world. */
static inline gz_aabb gz_solid_bounds(const gz_model *model, uint32_t element) {
    if (model->kind == GZ_SPHERE && !(model->flags & GZ_MODEL_PLACED)) {
        return gz_ball_bounds(gz_state_point(model->state, element), model->shapes[element].size.x);
    }
    const gz_shape shape = gz_model_shape(model, element);
    return gz_shape_bounds(&shape, gz_model_pose(model, element));
}
