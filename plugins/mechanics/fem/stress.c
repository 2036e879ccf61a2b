/* The von Mises stress of each element.
 *
 * By the divergence theorem an element's mean stress is -1/V times the sum of f x' over its
 * corners. So it follows from the very forces that move the body, whatever the material's law. */
#include "base/buckets.h"
#include "base/eigen.h"
#include "base/words.h"
#include "continuum.h"
#include "dynamics/results.h"
#include "world/element_size.h"

#include <string.h>

/* Sums over an element's corners, from its centre. X is at rest, x is now and f is the force. */
typedef struct moments {
    gz_mat3 rest_rest, now_rest, force_rest, force_now;
} moments;

static moments moments_of(const elements *mesh, const uint32_t *corners, const double *forces) {
    const gz_state *state = mesh->force.state;
    gz_vec3 rest_centre = {0}, centre = {0};
    for (size_t i = 0; i < mesh->width; i++) {
        rest_centre = gz_add(rest_centre, gz_load3(state->rest + 3 * (size_t)corners[i]));
        centre = gz_add(centre, gz_state_point(state, corners[i]));
    }
    const double share = 1.0 / mesh->width;
    moments sum = {0};
    for (size_t i = 0; i < mesh->width; i++) {
        const gz_vec3 rest = gz_scale(
            gz_add_scaled(gz_load3(state->rest + 3 * (size_t)corners[i]), rest_centre, -share),
            mesh->rest_scale);
        const gz_vec3 now = gz_add_scaled(gz_state_point(state, corners[i]), centre, -share);
        gz_add_block(&sum.rest_rest, gz_outer(rest, rest));
        gz_add_block(&sum.now_rest, gz_outer(now, rest));
        gz_add_block(&sum.force_rest, gz_outer(gz_load3(forces + 3 * i), rest));
        gz_add_block(&sum.force_now, gz_outer(gz_load3(forces + 3 * i), now));
    }
    return sum;
}

static double trace_of(gz_mat3 m) {
    return m.row[0].x + m.row[1].y + m.row[2].z;
}

/* Zero for a solid. */
static gz_vec3 rest_normal(const elements *mesh, const uint32_t *corners) {
    const double *rest = mesh->force.state->rest;
    const gz_vec3 origin = gz_load3(rest + 3 * (size_t)corners[0]), none = {0};
    return mesh->width > 3
               ? none
               : gz_unit_or(gz_cross(gz_sub(gz_load3(rest + 3 * (size_t)corners[1]), origin),
                                     gz_sub(gz_load3(rest + 3 * (size_t)corners[2]), origin)),
                            none);
}

/* By least squares, which is exact for a simplex. A triangle's takes its normal to zero. */
static gz_mat3 deformation_gradient(const moments *sum, gz_vec3 normal) {
    const gz_mat3 across = gz_mat3_scale(gz_outer(normal, normal), trace_of(sum->rest_rest));
    return gz_mat3_mul(sum->now_rest, gz_mat3_inverse(gz_mat3_add(sum->rest_rest, across)));
}

/* From the two greatest stretches, so it serves flat and inverted elements too. */
static gz_mat3 rotation_of(gz_mat3 f) {
    const gz_eigen squares = gz_symmetric_eigen(gz_mat3_mul(gz_mat3_transpose(f), f));
    const gz_vec3 s = squares.values;
    const int least = s.x < gz_min(s.y, s.z) ? 0 : s.y < s.z ? 1 : 2;
    const gz_vec3 a = gz_mat3_column(squares.vectors, (least + 1) % 3);
    const gz_vec3 b = gz_mat3_column(squares.vectors, (least + 2) % 3);
    const gz_vec3 p = gz_unit_or(gz_mat3_apply(f, a), a);
    const gz_vec3 q = gz_unit_or(gz_mat3_apply(f, b), gz_perpendicular(p));
    return gz_mat3_add(gz_mat3_add(gz_outer(p, a), gz_outer(q, b)),
                       gz_outer(gz_cross(p, q), gz_cross(a, b)));
}

/* Of the symmetric part. */
static double von_mises(gz_mat3 stress) {
    const double mean = trace_of(stress) / 3;
    const gz_mat3 deviator =
        gz_mat3_add(gz_mat3_scale(gz_mat3_add(stress, gz_mat3_transpose(stress)), 0.5),
                    gz_mat3_scale(GZ_MAT3_IDENTITY, -mean));
    return sqrt(1.5 * trace_of(gz_mat3_mul(deviator, deviator)));
}

static double stress_in(const continuum *self, size_t element, const double *forces) {
    const elements *mesh = &self->mesh;
    const gz_state *state = mesh->force.state;
    const uint32_t *corners = mesh->corners + element * mesh->width;
    const moments sum = moments_of(mesh, corners, forces + 3 * element * mesh->width);
    if (mesh->law && self->kind == GZ_TETRAHEDRA) { /* Cauchy's, as strains may be large. */
        const double volume = gz_element_size(self->kind, corners, state->x, 3);
        return volume > 0 ? von_mises(sum.force_now) / volume : 0;
    }
    const gz_vec3 normal = rest_normal(mesh, corners);
    const gz_mat3 f = deformation_gradient(&sum, normal);
    if (gz_word_index(self->stress_method, "2") == 0) {
        return mesh->shear[element] * von_mises(gz_mat3_mul(gz_mat3_transpose(f), f));
    }
    /* Linear elasticity holds in the element's own frame, and on its rest shape. */
    gz_mat3 stress = mesh->method == SMALL
                         ? sum.force_rest
                         : gz_mat3_mul(gz_mat3_transpose(rotation_of(f)), sum.force_rest);
    if (self->plane_strain) {
        const double poisson = mesh->ratio[element] / (2 + 2 * mesh->ratio[element]);
        gz_add_block(&stress, gz_mat3_scale(gz_outer(normal, normal), poisson * trace_of(stress)));
    }
    const double volume = gz_element_size(self->kind, corners, state->rest, 3) * self->thickness *
                          mesh->rest_scale * mesh->rest_scale;
    return volume > 0 ? von_mises(stress) / volume : 0;
}

/* Three numbers for each corner of each element; null if memory runs out. */
static const double *corner_forces(const elements *mesh, gz_arena *arena) {
    const uint32_t corners = mesh->count * mesh->width;
    elements apart = *mesh;
    apart.targets = gz_index_range(arena, 0, corners);
    apart.plastic.creep = 0; /* So the lasting strains stay as they are. */
    apart.plastic.most = INFINITY;
    double *forces = apart.targets ? GZ_NEW(arena, double, 3 * (size_t)corners) : NULL;
    for (uint32_t i = 0; forces && i < mesh->slab_count; i++) {
        mesh->kernels->add_forces(&apart, &mesh->slabs[i], forces);
    }
    return forces;
}

graze_status find_stresses(const gz_force *force, gz_stresses *stresses) {
    const continuum *self = (const continuum *)force;
    const elements *mesh = &self->mesh;
    const gz_cell_kind kind = !self->splits                ? self->kind
                              : self->kind == GZ_TRIANGLES ? GZ_QUADS
                                                           : GZ_HEXAHEDRA;
    const size_t cells = gz_cell_count(&self->topology->mesh, kind), points = force->state->size;
    const size_t pieces = cells ? self->element_count / cells : 1;
    gz_arena_reset(&stresses->scratch);
    const double *forces = corner_forces(mesh, &stresses->scratch);
    uint32_t *around = GZ_NEW(&stresses->scratch, uint32_t, points);
    GZ_NEED(forces && around && gz_array_resize(&stresses->of_elements, cells) &&
            gz_array_resize(&stresses->of_points, points));
    double *of_elements = memset(stresses->of_elements.items, 0, cells * sizeof(double));
    double *of_points = memset(stresses->of_points.items, 0, points * sizeof(double));
    stresses->corners = self->topology->mesh.cells[kind];
    for (size_t i = 0; i < self->element_count; i++) {
        const double stress = stress_in(self, i, forces);
        of_elements[mesh->origins[i] / pieces] += stress / (double)pieces;
        for (size_t k = i * mesh->width; k < (i + 1) * mesh->width; k++) {
            of_points[mesh->corners[k]] += stress;
            around[mesh->corners[k]]++;
        }
    }
    for (size_t i = 0; i < points; i++) {
        of_points[i] = around[i] ? of_points[i] / around[i] : NAN;
    }
    return GRAZE_OK;
}
