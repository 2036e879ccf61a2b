/* The constant-strain triangle: a membrane, in a frame that turns with it. */
#include "assembly.h"
#include "frames.h"

/* The edges from corner 0 in the plane of a frame, and twice the area. */
typedef struct flat_shape {
    lanes bx, by, cx, cy, size;
} flat_shape;

typedef struct triangles {
    flat_shape rest;
    lanes weight;     /* The shear modulus times the volume. */
    vec gradients[2]; /* Of corners 1 and 2, in the world. */
    vec normal;
} triangles;

static size_t shape_bytes(const elements *self) {
    return self->count / LANES * sizeof(triangles);
}

LANE_INLINE flat_shape flatten(const elements *self, size_t first, const double *x, double factor,
                               mat *frame) {
    vec edges[2];
    gather_edges(x, self->corners + 3 * first, 3, 3, edges);
    const vec b = scale(edges[0], splat(factor)), c = scale(edges[1], splat(factor));
    *frame = self->method == SMALL ? diagonal(splat(1)) : frame_of_two_edges(b, c);
    const vec normal = cross(b, c);
    return (flat_shape){dot(frame->row[0], b), dot(frame->row[1], b), dot(frame->row[0], c),
                        dot(frame->row[1], c), root(dot(normal, normal))};
}

static uint32_t prepare(elements *self, const double *rest) {
    triangles *shape = self->shapes;
    uint32_t flat = GZ_NONE;
    for (size_t first = 0; first < self->count && flat == GZ_NONE; first += LANES, shape++) {
        mat frame;
        const flat_shape s = shape->rest = flatten(self, first, rest, self->rest_scale, &frame);
        const lanes bound = s.bx * s.bx + s.by * s.by + s.cx * s.cx + s.cy * s.cy;
        shape->weight = load_lanes(self->shear + first) * s.size / 2;
        flat = first_flat(first, s.size * s.size, bound * bound);
    }
    return flat;
}

LANE_INLINE vec in_world(mat frame, lanes x, lanes y) {
    return add(scale(frame.row[0], x), scale(frame.row[1], y));
}

static void add_forces(const elements *self, const slab *part, double *f) {
    triangles *shape = (triangles *)self->shapes + part->first / LANES;
    for (size_t first = part->first; first < part->end; first += LANES, shape++) {
        mat frame;
        const flat_shape now = flatten(self, first, self->force.state->x, 1, &frame);
        const flat_shape rest = shape->rest, basis = self->gradients_follow_shape ? now : rest;
        const lanes inverse = reciprocal(basis.size);
        const lanes gx[2] = {basis.cy * inverse, -basis.by * inverse};
        const lanes gy[2] = {-basis.cx * inverse, basis.bx * inverse};
        const lanes ux[2] = {rest.bx - now.bx, rest.cx - now.cx};
        const lanes uy[2] = {rest.by - now.by, rest.cy - now.cy};
        const lanes exx = gx[0] * ux[0] + gx[1] * ux[1], eyy = gy[0] * uy[0] + gy[1] * uy[1];
        const lanes pressure = load_lanes(self->ratio + first) * (exx + eyy);
        const lanes xx = shape->weight * (pressure + 2 * exx);
        const lanes yy = shape->weight * (pressure + 2 * eyy);
        const lanes xy =
            shape->weight * (gy[0] * ux[0] + gy[1] * ux[1] + gx[0] * uy[0] + gx[1] * uy[1]);
        vec forces[3];
        UNROLLED for (int i = 0; i < 2; i++) {
            forces[i + 1] = in_world(frame, xx * gx[i] + xy * gy[i], xy * gx[i] + yy * gy[i]);
            shape->gradients[i] = in_world(frame, gx[i], gy[i]);
        }
        forces[0] = negated(add(forces[1], forces[2]));
        shape->normal = frame.row[2];
        scatter_forces(self, first, 3, forces, f);
    }
}

static void add_stiffness(const elements *self, const slab *part, gz_mat3 *blocks, double factor) {
    const triangles *shape = (const triangles *)self->shapes + part->first / LANES;
    for (size_t first = part->first; first < part->end; first += LANES, shape++) {
        const vec *g = shape->gradients;
        const vec gradients[3] = {negated(add(g[0], g[1])), g[0], g[1]};
        const mat in_plane = sub_mat(diagonal(splat(1)), outer(shape->normal, shape->normal));
        lanes indices[3];
        pair_blocks staged[3], *next = staged;
        gather_indices(self, first, 3, indices);
        UNROLLED for (int i = 0; i < 2; i++) {
            const vec weighted = scale(gradients[i], shape->weight);
            UNROLLED for (int j = i + 1; j < 3; j++) {
                stage_blocks(
                    next++,
                    add_mat(coupling(weighted, gradients[j], load_lanes(self->ratio + first)),
                            scale_mat(in_plane, dot(weighted, gradients[j]))),
                    indices[i] > indices[j]);
            }
        }
        sum_staged(self, first, 3, staged);
    }
    flush_edges(self, part, blocks, factor);
}

const element_kernels *GZ_KERNEL(triangle_kernels)(void) {
    static const element_kernels kernels = {shape_bytes, prepare, add_forces, add_stiffness};
    return &kernels;
}
