/* Forces and stiffness of springs, four at a time. */
#include "springs.h"

#include "base/lanes.h"

/* b - a for the batch's four springs, as x, y and z. */
static inline void differences(const spring_batch *batch, const double *a, const double *b,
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

static inline stretch measure(const spring_batch *batch, const gz_state *first,
                              const gz_state *second) {
    stretch s;
    gz_four rate[4];
    differences(batch, first->x, second->x, gz_position_width(first), s.u);
    differences(batch, first->v, second->v, gz_velocity_width(first), rate);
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

static inline void add_pulls(const spring_batch *batch, const stretch *s, size_t lanes,
                             size_t stride, double *on_first, double *on_second) {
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

static inline void add_to_block(gz_mat3 *blocks, uint32_t place, uint32_t ignored, gz_four head,
                                gz_four middle, double last) {
    if (place != ignored) {
        double *numbers = &blocks[place].row[0].x;
        gz_store4(numbers, gz_load4(numbers) + head);
        gz_store4(numbers + 4, gz_load4(numbers + 4) + middle);
        blocks[place].row[2].z += last;
    }
}

static inline void add_blocks(const stretch *s, size_t lanes, size_t slots, const uint32_t *places,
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

void GZ_KERNEL(add_springs)(const spring_job *job, size_t first_batch, size_t end_batch) {
    const spring_set *set = job->set;
    double *f = job->f;
    gz_mat3 *blocks = job->blocks;
    const double factor = job->factor;
    const gz_state first = *set->force.state, second = *far_state(set);
    const gz_stencil stencil = set->force.stencil;
    const size_t slots = gz_slots_per_point(&first);
    const spring_batch *batch = set->batches + first_batch;
    for (size_t done = 4 * first_batch; done < 4 * end_batch; done += 4, batch++) {
        const stretch s = measure(batch, &first, &second);
        const size_t lanes = stencil.count - done;
        if (f) {
            add_pulls(batch, &s, lanes, 3 * slots, f + first.offset, f + second.offset);
        }
        if (blocks) {
            add_blocks(&s, lanes, slots, stencil.places + 4 * slots * slots * done, stencil.ignored,
                       blocks, factor);
        }
    }
}
