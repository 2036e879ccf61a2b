/* The inner loops of the solvers, compiled once for each SIMD level. */
#include "stages/mechanics/kernels.h"

#include "stages/lanes.h"

/* Each row of a block is multiplied by the point lane by lane, and lanes are summed only once for
 * a whole row of blocks. The fourth lane holds a neighbour's number, and is dropped. */
void GZ_KERNEL(gz_multiply_blocks)(const gz_block_product *product, uint32_t first_row,
                                   uint32_t end_row) {
    const gz_block_product in = *product;
    const double *block = &in.blocks[in.starts[first_row]].row[0].x;
    const uint32_t *column = in.columns + in.starts[first_row];
    for (size_t row = first_row; row < end_row; row++) {
        gz_four x = {0}, y = {0}, z = {0}, unused = {0};
        for (uint32_t left = in.starts[row + 1] - in.starts[row]; left; left--, block += 9) {
            const gz_four point = gz_load4(in.p + 3 * (size_t)*column++);
            x += gz_load4(block) * point;
            y += gz_load4(block + 3) * point;
            z += gz_load4(block + 6) * point;
        }
        gz_transpose4(&x, &y, &z, &unused);
        const gz_four own = gz_load4(in.diagonal + 3 * row) * gz_load4(in.p + 3 * row);
        gz_store_first3(in.out + 3 * row, own * in.diagonal_scale + (x + y + z) * in.scale);
    }
}

void GZ_KERNEL(gz_multiply_rows)(const gz_penalty_row *rows, size_t count, const gz_term *terms,
                                 double factor, bool is_velocity, const double *p, double *out) {
    for (const gz_penalty_row *row = rows; row < rows + count; row++) {
        const double rate =
            gz_row_dot(terms + row->first, row->count, p) + (is_velocity ? row->outside_speed : 0);
        gz_row_add(terms + row->first, row->count, -factor * row->stiffness * rate, out);
    }
}

void GZ_KERNEL(gz_multiply_each)(size_t count, double s, const double *a, const double *b,
                                 double *out) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        gz_store4(out + i, gz_load4(a + i) * gz_load4(b + i) * s);
    }
    for (; i < count; i++) {
        out[i] = a[i] * b[i] * s;
    }
}

void GZ_KERNEL(gz_add_multiple)(size_t count, const double *a, double s, const double *b,
                                double *out) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        gz_store4(out + i, gz_load4(a + i) + gz_load4(b + i) * s);
    }
    for (; i < count; i++) {
        out[i] = a[i] + b[i] * s;
    }
}

void GZ_KERNEL(gz_scale_each)(size_t count, const double *a, double s, double *out) {
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        gz_store4(out + i, gz_load4(a + i) * s);
    }
    for (; i < count; i++) {
        out[i] = a[i] * s;
    }
}

/* The sum of four(i) over whole groups of four numbers, and of one(i) over the rest. */
#define SUM_OVER(count, four, one)                                                                 \
    __extension__({                                                                                \
        gz_four sum_a = {0}, sum_b = {0}, sum_c = {0}, sum_d = {0};                                \
        size_t at = 0;                                                                             \
        for (; at + 16 <= (count); at += 16) {                                                     \
            sum_a += four(at);                                                                     \
            sum_b += four(at + 4);                                                                 \
            sum_c += four(at + 8);                                                                 \
            sum_d += four(at + 12);                                                                \
        }                                                                                          \
        for (; at + 4 <= (count); at += 4) {                                                       \
            sum_a += four(at);                                                                     \
        }                                                                                          \
        sum_a = (sum_a + sum_b) + (sum_c + sum_d);                                                 \
        double sum = (sum_a[0] + sum_a[2]) + (sum_a[1] + sum_a[3]);                                \
        for (; at < (count); at++) {                                                               \
            sum += one(at);                                                                        \
        }                                                                                          \
        sum;                                                                                       \
    })

double GZ_KERNEL(gz_sum_products)(size_t count, const double *a, const double *b) {
#define FOUR_PRODUCTS(i) (gz_load4(a + (i)) * gz_load4(b + (i)))
#define ONE_PRODUCT(i) (a[i] * b[i])
    return SUM_OVER(count, FOUR_PRODUCTS, ONE_PRODUCT);
}

static inline gz_four mask_four(const double *mask, const double *p, double *q) {
    const gz_four kept = gz_load4(q) * gz_load4(mask);
    gz_store4(q, kept);
    return kept * gz_load4(p);
}

double GZ_KERNEL(gz_mask_and_dot)(size_t count, const double *mask, const double *p, double *q) {
#define MASK_FOUR(i) mask_four(mask + (i), p + (i), q + (i))
#define MASK_ONE(i) ((q[i] *= mask[i]) * p[i])
    return SUM_OVER(count, MASK_FOUR, MASK_ONE);
}

static inline gz_four descend_four(double s, const double *p, const double *q, double *x,
                                   double *r) {
    const gz_four residual = gz_load4(r) - gz_load4(q) * s;
    gz_store4(x, gz_load4(x) + gz_load4(p) * s);
    gz_store4(r, residual);
    return residual * residual;
}

static inline double descend_one(double s, double p, double q, double *x, double *r) {
    *x += p * s;
    *r -= q * s;
    return *r * *r;
}

double GZ_KERNEL(gz_descend)(size_t count, double s, const double *p, const double *q, double *x,
                             double *r) {
#define DESCEND_FOUR(i) descend_four(s, p + (i), q + (i), x + (i), r + (i))
#define DESCEND_ONE(i) descend_one(s, p[i], q[i], x + (i), r + (i))
    return SUM_OVER(count, DESCEND_FOUR, DESCEND_ONE);
}
