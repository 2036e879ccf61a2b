/* The constant-strain triangle: a membrane, in a frame that turns with it. */
#include "assembly.h"
#include "frames.h"

/* The edges from corner 0 in the plane of a frame, and twice the area. */
typedef struct flat_shape {
    gz_lanes bx, by, cx, cy, size;
} flat_shape;

typedef struct triangles {
    flat_shape rest;
    gz_lanes weight;        /* The shear modulus times the volume. */
    gz_lanes3 gradients[2]; /* Of corners 1 and 2, in the world. */
    gz_lanes3 normal;
} triangles;

GZ_INLINE flat_shape flatten(const elements *self, size_t first, const double *x, double factor,
                             mat *frame) {
    gz_lanes3 edges[2];
    gather_edges(x, self->corners + 3 * first, 3, 3, edges);
    const gz_lanes3 b = gz_scale3(edges[0], gz_splat(factor)),
                    c = gz_scale3(edges[1], gz_splat(factor));
    *frame = self->method == SMALL ? diagonal(gz_splat(1)) : frame_of_two_edges(b, c);
    const gz_lanes3 normal = gz_cross3(b, c);
    return (flat_shape){gz_dot3(frame->row[0], b), gz_dot3(frame->row[1], b),
                        gz_dot3(frame->row[0], c), gz_dot3(frame->row[1], c),
                        gz_lanes_sqrt(gz_dot3(normal, normal))};
}

static uint32_t prepare(elements *self, const double *rest) {
    triangles *shape = self->shapes;
    uint32_t flat = GZ_NONE;
    for (size_t first = 0; first < self->count && flat == GZ_NONE; first += GZ_LANES, shape++) {
        mat frame;
        const flat_shape s = shape->rest = flatten(self, first, rest, self->rest_scale, &frame);
        const gz_lanes bound = s.bx * s.bx + s.by * s.by + s.cx * s.cx + s.cy * s.cy;
        shape->weight = gz_load(self->shear + first) * s.size / 2;
        flat = first_flat(first, s.size * s.size, bound * bound);
    }
    return flat;
}

GZ_INLINE gz_lanes3 in_world(mat frame, gz_lanes x, gz_lanes y) {
    return gz_add3(gz_scale3(frame.row[0], x), gz_scale3(frame.row[1], y));
}

static void add_forces(const elements *self, const slab *part, double *f) {
    triangles *shape = (triangles *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        mat frame;
        const flat_shape now = flatten(self, first, self->force.state->x, 1, &frame);
        const flat_shape rest = shape->rest, basis = self->gradients_follow_shape ? now : rest;
        const gz_lanes inverse = reciprocal(basis.size);
        const gz_lanes gx[2] = {basis.cy * inverse, -basis.by * inverse};
        const gz_lanes gy[2] = {-basis.cx * inverse, basis.bx * inverse};
        const gz_lanes ux[2] = {rest.bx - now.bx, rest.cx - now.cx};
        const gz_lanes uy[2] = {rest.by - now.by, rest.cy - now.cy};
        const gz_lanes exx = gx[0] * ux[0] + gx[1] * ux[1], eyy = gy[0] * uy[0] + gy[1] * uy[1];
        const gz_lanes pressure = gz_load(self->ratio + first) * (exx + eyy);
        const gz_lanes xx = shape->weight * (pressure + 2 * exx);
        const gz_lanes yy = shape->weight * (pressure + 2 * eyy);
        const gz_lanes xy =
            shape->weight * (gy[0] * ux[0] + gy[1] * ux[1] + gx[0] * uy[0] + gx[1] * uy[1]);
        gz_lanes3 forces[3];
        GZ_UNROLLED for (int i = 0; i < 2; i++) {
            forces[i + 1] = in_world(frame, xx * gx[i] + xy * gy[i], xy * gx[i] + yy * gy[i]);
            shape->gradients[i] = in_world(frame, gx[i], gy[i]);
        }
        forces[0] = negated(gz_add3(forces[1], forces[2]));
        shape->normal = frame.row[2];
        scatter_forces(self, first, 3, forces, f);
    }
}

static void add_stiffness(const elements *self, const slab *part, gz_mat3 *blocks, double factor) {
    const triangles *shape = (const triangles *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        const gz_lanes3 *g = shape->gradients;
        const gz_lanes3 gradients[3] = {negated(gz_add3(g[0], g[1])), g[0], g[1]};
        const mat in_plane = sub_mat(diagonal(gz_splat(1)), outer(shape->normal, shape->normal));
        gz_lanes indices[3];
        pair_blocks staged[3], *next = staged;
        gather_indices(self, first, 3, indices);
        GZ_UNROLLED for (int i = 0; i < 2; i++) {
            const gz_lanes3 weighted = gz_scale3(gradients[i], shape->weight);
            GZ_UNROLLED for (int j = i + 1; j < 3; j++) {
                stage_blocks(next++,
                             add_mat(coupling(weighted, gradients[j], gz_load(self->ratio + first)),
                                     scale_mat(in_plane, gz_dot3(weighted, gradients[j]))),
                             indices[i] > indices[j]);
            }
        }
        sum_staged(self, first, 3, staged);
    }
    flush_edges(self, part, blocks, factor);
}

const element_kernels *GZ_KERNEL(triangle_kernels)(void) {
    static const element_kernels kernels = {.shape_bytes = sizeof(triangles) / GZ_LANES,
                                            .prepare = prepare,
                                            .add_forces = add_forces,
                                            .add_stiffness = add_stiffness};
    return &kernels;
}
