#include "step/coupling.h"

bool gz_couple(gz_coupling *self, const gz_state *state) {
    if (gz_coupled(self, state->index)) {
        return true;
    }
    while (self->places.count <= state->index) {
        if (!gz_array_push(&self->places, GZ_NONE)) {
            return false;
        }
    }
    const gz_pose pose = gz_body_pose(state);
    const gz_vec3 moments = state->body->moments;
    const gz_mat3 turn = gz_quat_matrix(pose.rotation);
    const gz_mat3 inverse = gz_mat3_diagonal(gz_v3(1 / moments.x, 1 / moments.y, 1 / moments.z));
    const gz_coupled_body body = {
        .center = pose.position,
        .inverse_inertia = gz_mat3_mul(gz_mat3_mul(turn, inverse), gz_mat3_transpose(turn)),
        .inverse_mass = 1 / state->body->mass,
        .state = state->index};
    self->places.items[state->index] = (uint32_t)self->bodies.count;
    return gz_array_push(&self->bodies, body);
}

void gz_coupling_free(gz_coupling *self) {
    gz_array_free(&self->bodies);
    gz_array_free(&self->places);
}
