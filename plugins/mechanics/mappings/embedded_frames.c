/* Frames that are embedded in tetrahedra. A frame's axes are material lines, made orthonormal. */
#include "base/eigen.h"
#include "common.h"

static gz_mat3 edge_columns(const double *x, const uint32_t *corners) {
    gz_mat3 edges;
    for (int k = 0; k < 3; k++) {
        edges.row[k] =
            gz_sub(gz_load3(x + 3 * (size_t)corners[k + 1]), gz_load3(x + 3 * (size_t)corners[0]));
    }
    return gz_mat3_transpose(edges);
}

/* The rotation of the polar decomposition: m (m'm)^(-1/2). */
static gz_quat nearest_rotation(gz_mat3 m) {
    const gz_eigen square = gz_symmetric_eigen(gz_mat3_mul(gz_mat3_transpose(m), m));
    const gz_vec3 s = square.values;
    if (!(gz_min(gz_min(s.x, s.y), s.z) > 0)) {
        return GZ_QUAT_IDENTITY;
    }
    const gz_mat3 shrink = gz_mat3_diagonal(gz_v3(1 / sqrt(s.x), 1 / sqrt(s.y), 1 / sqrt(s.z)));
    const gz_mat3 turn = gz_mat3_mul(
        m, gz_mat3_mul(square.vectors, gz_mat3_mul(shrink, gz_mat3_transpose(square.vectors))));
    return gz_quat_unit(gz_quat_from_matrix(turn));
}

/* As in SOFA, a frame's spin is the sum of x cross v over the corners. */
static void apply(gz_mapping *mapping) {
    const mapping_base *self = (mapping_base *)mapping;
    for (size_t i = 0; i < mapping->output->size; i++) {
        const uint32_t *corners = self->weighted.parents + 4 * i;
        gz_pose pose = {.rotation = nearest_rotation(gz_mat3_mul(
                            edge_columns(mapping->input->x, corners), self->material_axes[i]))};
        for (size_t k = 0; k < 4; k++) {
            const gz_vec3 x = gz_state_point(mapping->input, corners[k]);
            const double weight = self->weighted.weights[4 * i + k];
            pose.position = gz_add_scaled(pose.position, x, weight);
            mapping->entries[8 * i + k] = (gz_jacobian_entry){
                mapping->input, corners[k], gz_mat3_scale(GZ_MAT3_IDENTITY, weight)};
            mapping->entries[8 * i + 4 + k] =
                (gz_jacobian_entry){mapping->input, corners[k], gz_cross_matrix(x)};
        }
        gz_store_pose(mapping->output->x + 7 * i, pose);
    }
    gz_map_velocities(mapping);
}

graze_status add_embedded_frames(mapping_base *self, gz_engine *engine, const double *vertices,
                                 const double *frames) {
    gz_mapping *mapping = &self->mapping;
    const size_t count = mapping->output->size;
    const gz_node *node = mapping->output->source->node;
    GZ_NEED(self->material_axes = GZ_NEW(&engine->arena, gz_mat3, count));
    for (size_t i = 0; i < count; i++) {
        const gz_mat3 to_local =
            gz_mat3_inverse(edge_columns(vertices, self->weighted.parents + 4 * i));
        gz_mat3 axes = gz_mat3_transpose(
            gz_mat3_mul(to_local, gz_quat_matrix(gz_load_pose(frames + 7 * i).rotation)));
        for (int k = 0; k < 3; k++) {
            axes.row[k] = gz_unit_or(axes.row[k], axes.row[k]);
        }
        self->material_axes[i] = gz_mat3_transpose(axes);
    }
    if (mapping->map_forces && (gz_peek(node, GZ_ROLE_FORCE, GZ_AT_OR_BELOW) ||
                                gz_peek(node, GZ_ROLE_MASS, GZ_AT_OR_BELOW))) {
        gz_warn(mapping->source,
                "as in SOFA, how a frame's torque reaches the tetrahedron depends on "
                "where the origin is" GZ_HINT "forces on the centres are exact");
    }
    GZ_TRY(gz_use_jacobian(&engine->arena, mapping, 2 * count, 4));
    mapping->apply = apply;
    return finish_mapping(self, engine, count);
}
