/* The inner loops of the solvers, compiled once for each SIMD level. */
#include "dynamics/mechanics/kernels.h"

#include "base/lanes.h"

/* A block is read once for itself and for its mirror image. Its rows are multiplied by a point lane
 * by lane, and lanes are summed only once for a whole row of blocks. The fourth lane holds a
 * neighbour's number, and is dropped. */
void GZ_KERNEL(gz_multiply_blocks)(const gz_block_product *product, const gz_row_range *rows) {
    const gz_block_product in = *product;
    const size_t first = rows->first, end = rows->end;
    const double *block = &in.blocks[in.starts[first]].row[0].x;
    double *mirrored = rows->mirrored;
    for (size_t row = first, at = in.starts[first]; row < end; row++) {
        const double *p = in.p + 3 * row;
        const gz_four own = gz_load4(p), px = gz_splat4(p[0]), py = gz_splat4(p[1]),
                      pz = gz_splat4(p[2]);
        gz_four x = gz_load4(block) * own, y = gz_load4(block + 3) * own,
                z = gz_load4(block + 6) * own;
        const size_t stop = in.starts[row + 1];
        for (at++, block += 9; at < stop; at++, block += 9) {
            const size_t column = in.columns[at];
            const gz_four a = gz_load4_once(block), b = gz_load4_once(block + 3),
                          c = gz_load4_once(block + 6);
            const gz_four point = gz_load4(in.p + 3 * column);
            double *sum = mirrored + 4 * (column - first);
            x += a * point;
            y += b * point;
            z += c * point;
            gz_store4(sum, gz_load4(sum) + (a * px + b * py + c * pz));
        }
        gz_four unused = {0};
        gz_transpose4(&x, &y, &z, &unused);
        const gz_four total = x + y + (z + gz_load4(mirrored + 4 * (row - first)));
        gz_store4(mirrored + 4 * (row - first), gz_splat4(0));
        gz_store_first3(in.out + 3 * row,
                        gz_load4(in.diagonal + 3 * row) * own * in.diagonal_scale +
                            total * in.scale);
    }
}

GZ_INLINE gz_four edge_product(const gz_edge_block *block, gz_four p) {
    const gz_four across = gz_load4_once(&block->xy), turned = across * p;
    return gz_load4(&block->xx) * p + (across * __builtin_shufflevector(p, p, 1, 2, 0, 3) +
                                       __builtin_shufflevector(turned, turned, 2, 0, 1, 3));
}

/* One product with the difference of two points serves both. */
void GZ_KERNEL(gz_multiply_edges)(const gz_block_product *product, const gz_row_range *rows) {
    const gz_block_product in = *product;
    const size_t first = rows->first, end = rows->end;
    const gz_edge_block *block = in.edges + in.starts[first];
    const uint32_t *column = in.columns + in.starts[first];
    double *mirrored = rows->mirrored;
    for (size_t row = first; row < end; row++) {
        const gz_four own = gz_load4(in.p + 3 * row);
        const uint32_t *stop = in.columns + in.starts[row + 1];
        gz_four total = {0};
        if (in.blocks) {
            const gz_vec3 on_own =
                gz_mat3_apply(in.blocks[in.starts[row]], gz_load3(in.p + 3 * row));
            total = (gz_four){on_own.x, on_own.y, on_own.z, 0};
        }
        for (column++, block++; column < stop; column++, block++) {
            const gz_four pull = edge_product(block, gz_load4(in.p + 3 * (size_t)*column) - own);
            double *sum = mirrored + 4 * (*column - first);
            total += pull;
            gz_store4(sum, gz_load4(sum) - pull);
        }
        total += gz_load4(mirrored + 4 * (row - first));
        gz_store4(mirrored + 4 * (row - first), gz_splat4(0));
        gz_store_first3(in.out + 3 * row,
                        gz_load4(in.diagonal + 3 * row) * own * in.diagonal_scale +
                            total * in.scale);
    }
}

void GZ_KERNEL(gz_add_mirrored)(const gz_block_product *product, const gz_row_range *rows) {
    for (size_t row = rows->end; row < rows->end_column; row++) {
        double *sum = rows->mirrored + 4 * (row - rows->first);
        gz_accumulate_first3(product->out + 3 * row, gz_load4(sum) * product->scale);
        gz_store4(sum, gz_splat4(0));
    }
}

/* The slot's bits would be a subnormal number, which is slow to multiply. */
static inline gz_four value_of(const gz_term *term) {
    gz_four value;
    memcpy(&value, term, sizeof value);
    return gz_keep4((gz_four_mask){-1, -1, -1, 0}, value);
}

/* The commonest row: two points, or one frame. */
static inline void multiply_pair(const gz_term *terms, double stiffness, const double *p,
                                 double *out) {
    const size_t a = 3 * (size_t)terms[0].slot, b = 3 * (size_t)terms[1].slot;
    const gz_four on_a = value_of(terms), on_b = value_of(terms + 1);
    const gz_four sum = on_a * gz_load4(p + a) + on_b * gz_load4(p + b);
    const double push = stiffness * (sum[0] + sum[1] + sum[2]);
    gz_accumulate_first3(out + a, on_a * push);
    gz_accumulate_first3(out + b, on_b * push);
}

void GZ_KERNEL(gz_multiply_rows)(const gz_penalty_row *rows, size_t count, const gz_term *terms,
                                 double factor, bool is_velocity, const double *p, double *out) {
    for (const gz_penalty_row *row = rows; row < rows + count; row++) {
        const gz_term *first = terms + row->first, *end = first + row->count;
        if (row->count == 2 && !is_velocity) {
            multiply_pair(first, -factor * row->stiffness, p, out);
            continue;
        }
        gz_four sum = {0};
        for (const gz_term *term = first; term < end; term++) {
            sum += value_of(term) * gz_load4(p + 3 * (size_t)term->slot);
        }
        const double rate = sum[0] + sum[1] + sum[2] + (is_velocity ? row->outside_speed : 0);
        const double push = -factor * row->stiffness * rate;
        for (const gz_term *term = first; term < end; term++) {
            gz_accumulate_first3(out + 3 * (size_t)term->slot, value_of(term) * push);
        }
    }
}

/* Sets out[i] to `wide` for whole vectors of numbers from i, and to `one` for the rest. */
#define SET_EACH(wide, one)                                                                        \
    size_t i = 0;                                                                                  \
    for (; i + GZ_LANES <= count; i += GZ_LANES) {                                                 \
        gz_store(out + i, wide);                                                                   \
    }                                                                                              \
    for (; i < count; i++) {                                                                       \
        out[i] = (one);                                                                            \
    }

void GZ_KERNEL(gz_multiply_each)(size_t count, double s, const double *a, const double *b,
                                 double *out) {
    SET_EACH(gz_load(a + i) * gz_load(b + i) * s, a[i] * b[i] * s);
}

void GZ_KERNEL(gz_divide_each)(size_t count, const double *a, const double *b, double *out) {
    SET_EACH(gz_select(gz_load(b + i) != 0, gz_load(a + i) / gz_load(b + i), gz_splat(0)),
             b[i] != 0 ? a[i] / b[i] : 0);
}

void GZ_KERNEL(gz_add_multiple)(size_t count, const double *a, double s, const double *b,
                                double *out) {
    SET_EACH(gz_load(a + i) + gz_load(b + i) * s, a[i] + b[i] * s);
}

void GZ_KERNEL(gz_scale_each)(size_t count, const double *a, double s, double *out) {
    SET_EACH(gz_load(a + i) * s, a[i] * s);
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
