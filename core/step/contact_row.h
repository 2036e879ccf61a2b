/* From a detected contact to a row, anchored on the elements that its points lie on. */
#pragma once

#include "collision/stages.h"

/* What a point on a triangle that was cut from a quad follows. */
typedef enum gz_face_anchors {
    GZ_ON_TRIANGLES,
    GZ_ON_QUADS, /* As in SOFA. It is the contact's point only on a parallelogram. */
} gz_face_anchors;

/* The distance between the anchors of two elements that rest on each other. */
double gz_rest_distance(const gz_engine *engine, const gz_model *a, uint32_t element_a,
                        const gz_model *b, uint32_t element_b);
/* Fills in all but the stiffness and the group. */
gz_constraint_row gz_contact_row(const gz_engine *engine, const gz_touch *touch, uint32_t contact,
                                 gz_constraint_law law, gz_face_anchors faces);
/* The normal, then two tangents. */
gz_mat3 gz_contact_axes(gz_vec3 normal);
