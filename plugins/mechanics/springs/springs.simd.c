/* Forces and stiffness of springs, four at a time. */
#include "springs.h"

#include "stages/lanes.h"

/* b - a for the batch's four springs, as x, y and z. */
static inline void differences(const spring_batch *batch, const double *a, const double *b,
                               size_t stride, gz_four out[4]) {
#pragma GCC unroll 4
    for (int lane = 0; lane < 4; lane++) {
        out[lane] = gz_load4(b + stride * batch->b[lane]) - gz_load4(a + stride * batch->a[lane]);
    }
    gz_transpose4(out, out + 1, out + 2, out + 3);
}

static inline void accumulate(double *p, gz_four value) {
    typedef double two __attribute__((vector_size(16)));
    two low;
    memcpy(&low, p, sizeof low);
    low += (two){value[0], value[1]};
    memcpy(p, &low, sizeof low);
    p[2] += value[2];
}

void GZ_KERNEL(add_spring_forces)(gz_force *force, double *f) {
    const spring_set *set = (spring_set *)force;
    const gz_state first = *force->state, second = *far_state(set);
    const size_t x_stride = gz_position_width(&first), v_stride = gz_velocity_width(&first);
    const size_t count = force->stencil.count;
    for (size_t done = 0; done < count; done += 4) {
        spring_batch *batch = &set->batches[done / 4];
        gz_four u[4], rate[4];
        differences(batch, first.x, second.x, x_stride, u);
        differences(batch, first.v, second.v, v_stride, rate);
        const gz_four length = gz_sqrt4(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
        const gz_four_mask taut = length > gz_load4(batch->slack);
        const gz_four inverse = gz_keep4(taut, 1 / length);
        const gz_four stiffness = gz_keep4(taut, gz_load4(batch->stiffness));
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            gz_store4(batch->u[axis], u[axis] *= inverse);
        }
        const gz_four tension =
            stiffness * (length - gz_load4(batch->length)) +
            gz_load4(batch->damping) * (u[0] * rate[0] + u[1] * rate[1] + u[2] * rate[2]);
        gz_store4(batch->lateral, tension * inverse);
        gz_store4(batch->axial, stiffness - tension * inverse);
        gz_four pulls[4] = {u[0] * tension, u[1] * tension, u[2] * tension, {0}};
        gz_transpose4(pulls, pulls + 1, pulls + 2, pulls + 3);
#pragma GCC unroll 4
        for (size_t lane = 0; lane < 4; lane++) {
            if (done + lane < count) {
                accumulate(f + first.offset + v_stride * batch->a[lane], pulls[lane]);
                accumulate(f + second.offset + v_stride * batch->b[lane], -pulls[lane]);
            }
        }
    }
}

static inline void add_to_block(gz_mat3 *block, gz_four head, gz_four middle, double last) {
    double *numbers = &block->row[0].x;
    gz_store4(numbers, gz_load4(numbers) + head);
    gz_store4(numbers + 4, gz_load4(numbers + 4) + middle);
    block->row[2].z += last;
}

void GZ_KERNEL(add_spring_stiffness)(gz_force *force, gz_mat3 *blocks, double factor) {
    const spring_set *set = (spring_set *)force;
    const size_t count = force->stencil.count, slots = gz_slots_per_point(force->state);
    const size_t across = slots, down = 2 * slots * slots, each = 4 * slots * slots;
    const uint32_t *places = force->stencil.places;
    for (size_t done = 0; done < count; done += 4) {
        const spring_batch *batch = &set->batches[done / 4];
        const gz_four x = gz_load4(batch->u[0]), y = gz_load4(batch->u[1]),
                      z = gz_load4(batch->u[2]);
        const gz_four axial = gz_load4(batch->axial) * factor;
        const gz_four lateral = gz_load4(batch->lateral) * factor;
        const gz_four xy = axial * x * y, xz = axial * x * z, yz = axial * y * z;
        gz_four head[4] = {axial * x * x + lateral, xy, xz, xy};
        gz_four middle[4] = {axial * y * y + lateral, yz, xz, yz};
        const gz_four last = axial * z * z + lateral;
        gz_transpose4(head, head + 1, head + 2, head + 3);
        gz_transpose4(middle, middle + 1, middle + 2, middle + 3);
#pragma GCC unroll 4
        for (size_t lane = 0; lane < 4; lane++) {
            if (done + lane < count) {
                add_to_block(blocks + places[0], -head[lane], -middle[lane], -last[lane]);
                add_to_block(blocks + places[across], head[lane], middle[lane], last[lane]);
                add_to_block(blocks + places[down], head[lane], middle[lane], last[lane]);
                add_to_block(blocks + places[down + across], -head[lane], -middle[lane],
                             -last[lane]);
                places += each;
            }
        }
    }
}
