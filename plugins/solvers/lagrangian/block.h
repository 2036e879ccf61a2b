/* The arithmetic of one block, for inlining into each solver's loop. */
#pragma once

#include "problem.h"

enum {
    RESPONSE_GROUP = 8 /* A response's length is a multiple of this. */
};

static inline uint32_t response_length(const compliance_block *owner) {
    return (3 * owner->touched_count + RESPONSE_GROUP - 1) / RESPONSE_GROUP * RESPONSE_GROUP;
}

GZ_INLINE gz_four to_four(gz_vec3 a) {
    return (gz_four){a.x, a.y, a.z, 0};
}

GZ_INLINE gz_vec3 to_vec3(gz_four a) {
    return gz_v3(a[0], a[1], a[2]);
}

GZ_INLINE double four_dot(gz_four a, gz_four b) {
    const gz_four terms = a * b;
    return terms[0] + terms[1] + terms[2];
}

GZ_INLINE gz_four combine(const gz_four vectors[3], double x, double y, double z) {
    return vectors[0] * x + vectors[1] * y + vectors[2] * z;
}

GZ_INLINE gz_four weighted_motion(const problem *self, const solver_block *at) {
    const link_weights *weights = self->weights + at->first_link;
    const uint32_t *places = self->places + at->first_link;
    gz_four even = {0}, odd = {0};
    uint32_t i = 0;
    for (; i + 1 < at->link_count; i += 2) {
        even += *(const gz_four *)(self->motion + places[i]) * weights[i].jacobian;
        odd += *(const gz_four *)(self->motion + places[i + 1]) * weights[i + 1].jacobian;
    }
    if (i < at->link_count) {
        even += *(const gz_four *)(self->motion + places[i]) * weights[i].jacobian;
    }
    return even + odd;
}

/* What the impulses so far add to the block's violation, added to `sum`. */
GZ_INLINE gz_four add_displacement(const problem *self, const solver_block *at, gz_four sum) {
    const block_link *links = self->links + at->first_link;
    const uint32_t *places = self->places + at->first_link;
    sum += at->impulse * at->regularization;
    if (at->weighted) {
        const gz_four motion = weighted_motion(self, at);
        return sum + combine(links->jacobian, motion[0], motion[1], motion[2]);
    }
    for (uint32_t i = 0; i < at->link_count; i++) {
        const double *motion = self->motion + places[i];
        sum += combine(links[i].jacobian, motion[0], motion[1], motion[2]);
    }
    return sum;
}

/* The first row alone, of a block that has no impulse. It need not be assembled. */
GZ_INLINE double gap_of(const problem *self, const solver_block *at) {
    const gz_four *normals = self->normals + at->first_link;
    const uint32_t *places = self->places + at->first_link;
    gz_four even = {0}, odd = {0};
    uint32_t i = 0;
    for (; i + 1 < at->link_count; i += 2) {
        even += normals[i] * gz_load4(self->motion + places[i]);
        odd += normals[i + 1] * gz_load4(self->motion + places[i + 1]);
    }
    if (i < at->link_count) {
        even += normals[i] * gz_load4(self->motion + places[i]);
    }
    even += odd;
    return (at->free[0] + even[0]) + (even[1] + even[2]);
}

GZ_INLINE gz_four violation_of(const problem *self, const solver_block *at) {
    return add_displacement(self, at, at->free);
}

GZ_INLINE void add_response(double *motion, const response_column *part, gz_four change) {
    const size_t count = part->length * sizeof(double) / sizeof(gz_lanes);
    const gz_lanes *rows = (const gz_lanes *)part->response;
    gz_lanes *sum = (gz_lanes *)(motion + part->place);
    for (size_t i = 0; i < count; i++) {
        sum[i] +=
            rows[i] * change[0] + rows[count + i] * change[1] + rows[2 * count + i] * change[2];
    }
}

/* The block must be assembled. Returns the change. */
GZ_INLINE gz_four set_impulse(problem *self, solver_block *at, gz_four impulse) {
    const gz_four change = impulse - at->impulse;
    const block_link *links = self->links + at->first_link;
    const uint32_t *places = self->places + at->first_link;
    const uint32_t count = at->uncoupled_count;
    double *motion = self->motion;
    at->impulse = impulse;
    if (at->weighted) {
        const link_weights *weights = self->weights + at->first_link;
        const gz_four push = combine(links->response, change[0], change[1], change[2]);
        for (uint32_t i = 0; i < count; i++) {
            *(gz_four *)(motion + places[i]) += push * weights[i].response;
        }
        return change;
    }
    for (uint32_t i = 0; i < count; i++) {
        *(gz_four *)(motion + places[i]) +=
            combine(links[i].response, change[0], change[1], change[2]);
    }
    for (uint32_t i = 0; i < at->column_count; i++) {
        add_response(motion, &self->columns[at->first_column + i], change);
    }
    return change;
}

GZ_INLINE bool is_zero(gz_four a) {
    return a[0] == 0 && a[1] == 0 && a[2] == 0;
}

/* The normal impulse first, then the tangential ones within its cone (Duriez et al. 2006). */
GZ_INLINE gz_four coulomb_impulse(const solver_block *at, gz_four violation) {
    const double push = -violation[0] * at->normal_step, normal = at->impulse[0] + push;
    if (!(normal > 0)) {
        return (gz_four){0};
    }
    gz_four impulse = at->impulse - (violation + at->delassus[0] * push) * at->tangent_step;
    const double tangential = impulse[1] * impulse[1] + impulse[2] * impulse[2];
    const double most = at->friction * normal;
    if (tangential > most * most) {
        impulse *= most / sqrt(tangential);
    }
    impulse[0] = normal;
    return impulse;
}

/* Uzawa's steps on the augmented Lagrangian (Alart and Curnier 1991). */
GZ_INLINE gz_four augmented_impulse(const solver_block *at, gz_four violation) {
    gz_four impulse = at->impulse - violation * at->gain;
    const double normal = impulse[0];
    if (!(normal > 0)) {
        return (gz_four){0};
    }
    const double tangential = sqrt(impulse[1] * impulse[1] + impulse[2] * impulse[2]);
    if (tangential > at->friction * normal) {
        impulse *= at->friction * normal / tangential;
    }
    impulse[0] = normal;
    return impulse;
}

/* The impulse that the block's law asks for, with the other blocks as they are. */
GZ_INLINE gz_four wanted_impulse(const solver_block *at, gz_four violation) {
    if (at->law == GZ_COULOMB) {
        return coulomb_impulse(at, violation);
    }
    if (at->law == GZ_UNILATERAL) {
        return (gz_four){gz_max(at->impulse[0] - violation[0] * at->normal_step, 0)};
    }
    if (at->law == GZ_BILATERAL) {
        return at->impulse - combine(at->inverse, violation[0], violation[1], violation[2]);
    }
    return augmented_impulse(at, violation);
}
