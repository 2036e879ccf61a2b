/* The arithmetic of one cell, for inlining into each solver's loop. */
#pragma once

#include "problem.h"

#define CELL_INLINE static inline __attribute__((always_inline))

enum {
    RESPONSE_GROUP = 8 /* A response's length is a multiple of this. */
};

static inline uint32_t response_length(const domain *owner) {
    return (3 * owner->touched_count + RESPONSE_GROUP - 1) / RESPONSE_GROUP * RESPONSE_GROUP;
}

CELL_INLINE quad to_quad(gz_vec3 a) {
    return (quad){a.x, a.y, a.z, 0};
}

CELL_INLINE gz_vec3 to_vec3(quad a) {
    return gz_v3(a[0], a[1], a[2]);
}

CELL_INLINE double quad_dot(quad a, quad b) {
    const quad terms = a * b;
    return terms[0] + terms[1] + terms[2];
}

CELL_INLINE quad combine(const quad vectors[3], double x, double y, double z) {
    return vectors[0] * x + vectors[1] * y + vectors[2] * z;
}

CELL_INLINE quad weighted_motion(const problem *self, const cell *at) {
    const link_weights *weights = self->weights + at->first_link;
    const uint32_t *places = self->places + at->first_link;
    quad even = {0}, odd = {0};
    uint32_t i = 0;
    for (; i + 1 < at->link_count; i += 2) {
        even += *(const quad *)(self->motion + places[i]) * weights[i].column;
        odd += *(const quad *)(self->motion + places[i + 1]) * weights[i + 1].column;
    }
    if (i < at->link_count) {
        even += *(const quad *)(self->motion + places[i]) * weights[i].column;
    }
    return even + odd;
}

/* What the impulses so far add to the cell's violation, added to `sum`. */
CELL_INLINE quad add_displacement(const problem *self, const cell *at, quad sum) {
    const cell_link *links = self->links + at->first_link;
    const uint32_t *places = self->places + at->first_link;
    sum += at->impulse * at->regularization;
    if (at->weighted) {
        const quad motion = weighted_motion(self, at);
        return sum + combine(links->columns, motion[0], motion[1], motion[2]);
    }
    for (uint32_t i = 0; i < at->link_count; i++) {
        const double *motion = self->motion + places[i];
        sum += combine(links[i].columns, motion[0], motion[1], motion[2]);
    }
    return sum;
}

/* The first row alone, of a cell that has no impulse. It need not be known. */
CELL_INLINE double gap_of(const problem *self, const cell *at) {
    typedef quad unaligned __attribute__((aligned(8)));
    const quad *normals = self->normals + at->first_link;
    const uint32_t *places = self->places + at->first_link;
    quad even = {0}, odd = {0};
    uint32_t i = 0;
    for (; i + 1 < at->link_count; i += 2) {
        even += normals[i] * *(const unaligned *)(self->motion + places[i]);
        odd += normals[i + 1] * *(const unaligned *)(self->motion + places[i + 1]);
    }
    if (i < at->link_count) {
        even += normals[i] * *(const unaligned *)(self->motion + places[i]);
    }
    even += odd;
    return (at->free[0] + even[0]) + (even[1] + even[2]);
}

CELL_INLINE quad violation_of(const problem *self, const cell *at) {
    return add_displacement(self, at, at->free);
}

CELL_INLINE void add_response(double *motion, const reach *part, quad change) {
#ifdef GRAZE_SIMD_LEVEL
    typedef double lanes __attribute__((vector_size(16 << GRAZE_SIMD_LEVEL), may_alias));
#else
    typedef double lanes __attribute__((vector_size(16), may_alias));
#endif
    const size_t count = part->length * sizeof(double) / sizeof(lanes);
    const lanes *rows = (const lanes *)part->response;
    lanes *sum = (lanes *)(motion + part->place);
    for (size_t i = 0; i < count; i++) {
        sum[i] +=
            rows[i] * change[0] + rows[count + i] * change[1] + rows[2 * count + i] * change[2];
    }
}

/* The cell must be known. Returns the change. */
CELL_INLINE quad set_impulse(problem *self, cell *at, quad impulse) {
    const quad change = impulse - at->impulse;
    const cell_link *links = self->links + at->first_link;
    const uint32_t *places = self->places + at->first_link;
    const uint32_t count = at->uncoupled_count;
    double *motion = self->motion;
    at->impulse = impulse;
    if (at->weighted) {
        const link_weights *weights = self->weights + at->first_link;
        const quad push = combine(links->response, change[0], change[1], change[2]);
        for (uint32_t i = 0; i < count; i++) {
            *(quad *)(motion + places[i]) += push * weights[i].response;
        }
        return change;
    }
    for (uint32_t i = 0; i < count; i++) {
        *(quad *)(motion + places[i]) +=
            combine(links[i].response, change[0], change[1], change[2]);
    }
    for (uint32_t i = 0; i < at->reach_count; i++) {
        add_response(motion, &self->reaches[at->first_reach + i], change);
    }
    return change;
}

CELL_INLINE bool is_zero(quad a) {
    return a[0] == 0 && a[1] == 0 && a[2] == 0;
}

/* The normal impulse first, then the tangential ones within its cone (Duriez et al. 2006). */
CELL_INLINE quad coulomb_impulse(const cell *at, quad violation) {
    const double push = -violation[0] * at->normal_step, normal = at->impulse[0] + push;
    if (!(normal > 0)) {
        return (quad){0};
    }
    quad impulse = at->impulse - (violation + at->compliance[0] * push) * at->tangent_step;
    const double rub = impulse[1] * impulse[1] + impulse[2] * impulse[2];
    const double most = at->friction * normal;
    if (rub > most * most) {
        impulse *= most / sqrt(rub);
    }
    impulse[0] = normal;
    return impulse;
}

/* Uzawa's steps on the augmented Lagrangian. */
CELL_INLINE quad augmented_impulse(const cell *at, quad violation) {
    quad impulse = at->impulse - violation * at->gain;
    const double normal = impulse[0];
    if (!(normal > 0)) {
        return (quad){0};
    }
    const double rub = sqrt(impulse[1] * impulse[1] + impulse[2] * impulse[2]);
    if (rub > at->friction * normal) {
        impulse *= at->friction * normal / rub;
    }
    impulse[0] = normal;
    return impulse;
}

/* The impulse that the cell's law asks for, with the other cells as they are. */
CELL_INLINE quad wanted_impulse(const cell *at, quad violation) {
    if (at->law == GZ_COULOMB) {
        return coulomb_impulse(at, violation);
    }
    if (at->law == GZ_UNILATERAL) {
        return (quad){gz_max(at->impulse[0] - violation[0] * at->normal_step, 0)};
    }
    if (at->law == GZ_BILATERAL) {
        return at->impulse - combine(at->inverse, violation[0], violation[1], violation[2]);
    }
    return augmented_impulse(at, violation);
}
