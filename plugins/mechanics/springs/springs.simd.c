/* Forces and stiffness of springs, four at a time. */
#include "springs.h"

#include "base/lanes.h"

/* b - a for the batch's four springs, as x, y and z. */
GZ_INLINE void differences(const spring_batch *batch, const double *a, const double *b,
                           size_t stride, gz_four out[4]) {
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++) {
        out[lane] = gz_load4(b + stride * batch->b[lane]) - gz_load4(a + stride * batch->a[lane]);
    }
    gz_transpose4(out, out + 1, out + 2, out + 3);
}

/* The stiffness of each spring is axial * u uT + lateral * I. */
typedef struct stretch {
    gz_four u[4], tension, axial, lateral;
} stretch;

GZ_INLINE stretch measure(const spring_batch *batch, const gz_state *first, const gz_state *second,
                          bool frames) {
    stretch s;
    gz_four rate[4];
    differences(batch, first->x, second->x, frames ? 7 : 3, s.u);
    differences(batch, first->v, second->v, frames ? 6 : 3, rate);
    const gz_four length = gz_sqrt4(s.u[0] * s.u[0] + s.u[1] * s.u[1] + s.u[2] * s.u[2]);
    const gz_four_mask taut = length > gz_load4(batch->slack);
    const gz_four inverse = gz_keep4(taut, 1 / length);
    const gz_four stiffness = gz_keep4(taut, gz_load4(batch->stiffness));
    s.u[0] *= inverse;
    s.u[1] *= inverse;
    s.u[2] *= inverse;
    s.tension = stiffness * (length - gz_load4(batch->length)) +
                gz_load4(batch->damping) * (s.u[0] * rate[0] + s.u[1] * rate[1] + s.u[2] * rate[2]);
    s.lateral = s.tension * inverse;
    s.axial = stiffness - s.lateral;
    return s;
}

GZ_INLINE void add_pulls(const spring_batch *batch, const stretch *s, size_t lanes, size_t stride,
                         double *on_first, double *on_second) {
    gz_four pulls[4] = {s->u[0] * s->tension, s->u[1] * s->tension, s->u[2] * s->tension, {0}};
    gz_transpose4(pulls, pulls + 1, pulls + 2, pulls + 3);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < 4; lane++) {
        if (lane < lanes) {
            gz_accumulate_first3(on_first + stride * batch->a[lane], pulls[lane]);
            gz_accumulate_first3(on_second + stride * batch->b[lane], -pulls[lane]);
        }
    }
}

GZ_INLINE void add_to_block(gz_mat3 *blocks, uint32_t place, uint32_t ignored, gz_four head,
                            gz_four middle, double last) {
    if (place != ignored) {
        double *numbers = &blocks[place].row[0].x;
        gz_store4(numbers, gz_load4(numbers) + head);
        gz_store4(numbers + 4, gz_load4(numbers + 4) + middle);
        blocks[place].row[2].z += last;
    }
}

GZ_INLINE void add_blocks(const stretch *s, size_t lanes, size_t slots, const uint32_t *places,
                          uint32_t ignored, gz_mat3 *blocks, double factor) {
    const size_t across = slots, down = 2 * slots * slots;
    const gz_four x = s->u[0], y = s->u[1], z = s->u[2];
    const gz_four axial = s->axial * factor, lateral = s->lateral * factor;
    const gz_four xy = axial * x * y, xz = axial * x * z, yz = axial * y * z;
    gz_four head[4] = {axial * x * x + lateral, xy, xz, xy};
    gz_four middle[4] = {axial * y * y + lateral, yz, xz, yz};
    const gz_four last = axial * z * z + lateral;
    gz_transpose4(head, head + 1, head + 2, head + 3);
    gz_transpose4(middle, middle + 1, middle + 2, middle + 3);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < 4; lane++, places += 2 * down) {
        if (lane >= lanes) {
            return;
        }
        const gz_four a = head[lane], b = middle[lane];
        add_to_block(blocks, places[0], ignored, -a, -b, -last[lane]);
        add_to_block(blocks, places[across], ignored, a, b, last[lane]);
        add_to_block(blocks, places[down], ignored, a, b, last[lane]);
        add_to_block(blocks, places[down + across], ignored, -a, -b, -last[lane]);
    }
}

GZ_INLINE void add_edge_blocks(const stretch *s, size_t lanes, const uint32_t *places,
                               uint32_t ignored, gz_edge_block *edges, double factor) {
    const gz_four x = s->u[0], y = s->u[1], z = s->u[2];
    const gz_four axial = s->axial * factor, lateral = s->lateral * factor;
    const gz_four ax = axial * x, ay = axial * y, az = axial * z, yz = ay * z, zx = az * x;
    gz_four head[4] = {ax * x + lateral, ay * y + lateral, az * z + lateral, ax * y};
    gz_transpose4(head, head + 1, head + 2, head + 3);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < 4; lane++, places += 4) {
        /* Two ends on one point have the same place. */
        if (lane < lanes && places[1] != places[2]) {
            gz_edge_block *to = edges + (places[1] < ignored ? places[1] : places[2]);
            gz_two tail;
            gz_store4(&to->xx, gz_load4(&to->xx) + head[lane]);
            memcpy(&tail, &to->yz, sizeof tail);
            tail += (gz_two){yz[lane], zx[lane]};
            memcpy(&to->yz, &tail, sizeof tail);
        }
    }
}

/* A batch's root and quotient take so long that the processor must have others to work on
 * meanwhile. So a few are measured first, and then added. */
enum {
    BATCHES_AT_ONCE = 8
};

GZ_INLINE void add_batches(const spring_job *job, size_t first_batch, size_t end_batch,
                           bool frames) {
    const spring_set *set = job->set;
    double *f = job->f;
    gz_mat3 *blocks = job->blocks;
    const double factor = job->factor;
    const gz_state first = *set->force.state, second = *far_state(set);
    const gz_stencil stencil = set->force.stencil;
    const size_t slots = frames ? 2 : 1;
    for (size_t start = first_batch; start < end_batch; start += BATCHES_AT_ONCE) {
        const size_t count =
            end_batch - start < BATCHES_AT_ONCE ? end_batch - start : BATCHES_AT_ONCE;
        const spring_batch *batches = set->batches + start;
        stretch measured[BATCHES_AT_ONCE];
        for (size_t i = 0; i < count; i++) {
            measured[i] = measure(batches + i, &first, &second, frames);
        }
        for (size_t i = 0; i < count; i++) {
            const size_t done = 4 * (start + i), lanes = stencil.count - done;
            if (f) {
                add_pulls(batches + i, measured + i, lanes, 3 * slots, f + first.offset,
                          f + second.offset);
            }
            if (blocks && stencil.edge_blocks) {
                add_edge_blocks(measured + i, lanes, stencil.places + 4 * done, stencil.ignored,
                                stencil.edge_blocks, factor);
            } else if (blocks) {
                add_blocks(measured + i, lanes, slots, stencil.places + 4 * slots * slots * done,
                           stencil.ignored, blocks, factor);
            }
        }
    }
}

void GZ_KERNEL(add_springs)(const spring_job *job, size_t first_batch, size_t end_batch) {
    if (job->set->force.state->kind == GZ_RIGID3) {
        add_batches(job, first_batch, end_batch, true);
    } else {
        add_batches(job, first_batch, end_batch, false);
    }
}
