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

void GZ_KERNEL(gz_multiply_rows_by_fours)(const gz_penalty_row *rows, size_t count,
                                          const gz_term *terms, double factor, const double *p,
                                          double *sums) {
    for (const gz_penalty_row *row = rows; row < rows + count; row++) {
        const gz_term *first = terms + row->first, *end = first + row->count;
        gz_four sum = {0};
        for (const gz_term *term = first; term < end; term++) {
            sum += value_of(term) * gz_load4(p + 4 * (size_t)term->slot);
        }
        const double push = -factor * row->stiffness * (sum[0] + sum[1] + sum[2]);
        for (const gz_term *term = first; term < end; term++) {
            double *to = sums + 4 * (size_t)term->slot;
            gz_store4(to, gz_load4(to) + value_of(term) * push);
        }
    }
}

void GZ_KERNEL(gz_multiply_listed)(const uint32_t *slots, size_t count, const gz_mat3 *blocks,
                                   double scale, const double *p, double *sums) {
    for (size_t i = 0; i < count; i++) {
        const size_t at = 4 * (size_t)slots[i];
        const gz_vec3 push = gz_mat3_apply(blocks[slots[i]], gz_load3(p + at));
        gz_store4(sums + at, gz_load4(sums + at) + (gz_four){push.x, push.y, push.z, 0} * scale);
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

void GZ_KERNEL(gz_widen_slots)(size_t count, const double *a, double *fours) {
    size_t i = 0;
#if GZ_LANES == 8
    for (; i + 24 <= count; i += 24, fours += 32) {
        const gz_lanes u = gz_load(a + i), v = gz_load(a + i + 8), w = gz_load(a + i + 16);
        gz_store(fours, __builtin_shufflevector(u, u, 0, 1, 2, 2, 3, 4, 5, 5));
        gz_store(fours + 8, __builtin_shufflevector(u, v, 6, 7, 8, 8, 9, 10, 11, 11));
        gz_store(fours + 16, __builtin_shufflevector(v, w, 4, 5, 6, 6, 7, 8, 9, 9));
        gz_store(fours + 24, __builtin_shufflevector(w, w, 2, 3, 4, 4, 5, 6, 7, 7));
    }
#else
    _Pragma("GCC unroll 4") for (; i + 4 <= count; i += 3, fours += 4) {
        gz_store4(fours, gz_load4(a + i));
    }
#endif
    for (; i < count; i += 3, fours += 4) {
        gz_store4(fours, (gz_four){a[i], a[i + 1], a[i + 2], 0});
    }
}

void GZ_KERNEL(gz_copy_fours)(size_t count, const uint32_t *slots, const double *fours,
                              double *copies) {
    for (size_t i = 0; i < count; i++) {
        gz_store4(copies + 4 * i, gz_load4(fours + 4 * (size_t)slots[i]));
    }
}

void GZ_KERNEL(gz_return_fours)(size_t count, const uint32_t *slots, double *copies, double *sums) {
    for (size_t i = 0; i < count; i++) {
        double *sum = sums + 4 * (size_t)slots[i];
        gz_store4(sum, gz_load4(sum) + gz_load4(copies + 4 * i));
        gz_store4(copies + 4 * i, gz_splat4(0));
    }
}

#if GZ_LANES >= 4
/* gz_take_sums for three vectors of numbers from `first`. */
GZ_INLINE void add_packed(double s, const double *a, const double *b, size_t first,
                          const gz_lanes packed[3], double *out) {
    GZ_UNROLLED for (size_t k = 0; k < 3; k++) {
        const size_t at = first + GZ_LANES * k;
        gz_lanes start = gz_load(a ? a + at : out + at);
        if (a) {
            start = start * gz_load(b + at) * s;
        }
        gz_store(out + at, start + packed[k]);
    }
}
#endif

void GZ_KERNEL(gz_take_sums)(size_t count, double s, const double *a, const double *b, double *sums,
                             double *out) {
    size_t i = 0;
#if GZ_LANES == 8
    for (; i + 24 <= count; i += 24, sums += 32) {
        gz_lanes v[4];
        GZ_UNROLLED for (size_t k = 0; k < 4; k++) {
            v[k] = gz_load(sums + 8 * k);
            gz_store(sums + 8 * k, gz_splat(0));
        }
        const gz_lanes packed[3] = {
            __builtin_shufflevector(v[0], v[1], 0, 1, 2, 4, 5, 6, 8, 9),
            __builtin_shufflevector(v[1], v[2], 2, 4, 5, 6, 8, 9, 10, 12),
            __builtin_shufflevector(v[2], v[3], 5, 6, 8, 9, 10, 12, 13, 14)};
        add_packed(s, a, b, i, packed, out);
    }
#elif GZ_LANES == 4
    for (; i + 12 <= count; i += 12, sums += 16) {
        /* Loads that overlap leave only blends to do. */
        const gz_lanes packed[3] = {
            __builtin_shufflevector(gz_load(sums), gz_load(sums + 1), 0, 1, 2, 7),
            __builtin_shufflevector(gz_load(sums + 5), gz_load(sums + 6), 0, 1, 6, 7),
            __builtin_shufflevector(gz_load(sums + 10), gz_load(sums + 11), 0, 5, 6, 7)};
        GZ_UNROLLED for (size_t k = 0; k < 4; k++) {
            gz_store(sums + 4 * k, gz_splat(0));
        }
        add_packed(s, a, b, i, packed, out);
    }
#endif
    for (; i < count; i += 3, sums += 4) {
        const gz_vec3 start =
            a ? gz_scale(gz_mul_each(gz_load3(a + i), gz_load3(b + i)), s) : gz_load3(out + i);
        gz_store3(out + i, gz_add(start, gz_load3(sums)));
        gz_store4(sums, gz_splat4(0));
    }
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

/* Whole vectors fill sixteen lanes of sums, four numbers at a time go to the first four of those,
 * and the rest follow one by one. `terms` takes a load, a store and an index. */
#define SUM_OVER(count, terms, one)                                                                \
    __extension__({                                                                                \
        union {                                                                                    \
            gz_lanes wide[16 / GZ_LANES];                                                          \
            gz_four fours[4];                                                                      \
        } sums = {0};                                                                              \
        size_t at = 0;                                                                             \
        for (; at + 16 <= (count); at += 16) {                                                     \
            GZ_UNROLLED for (size_t k = 0; k < 16 / GZ_LANES; k++) {                               \
                sums.wide[k] += terms(gz_load, gz_store, at + k * GZ_LANES);                       \
            }                                                                                      \
        }                                                                                          \
        gz_four first = sums.fours[0];                                                             \
        for (; at + 4 <= (count); at += 4) {                                                       \
            first += terms(gz_load4, gz_store4, at);                                               \
        }                                                                                          \
        first = (first + sums.fours[1]) + (sums.fours[2] + sums.fours[3]);                         \
        double sum = (first[0] + first[2]) + (first[1] + first[3]);                                \
        for (; at < (count); at++) {                                                               \
            sum += one(at);                                                                        \
        }                                                                                          \
        sum;                                                                                       \
    })

double GZ_KERNEL(gz_sum_products)(size_t count, const double *a, const double *b) {
#define PRODUCTS(load, store, i) (load(a + (i)) * load(b + (i)))
#define ONE_PRODUCT(i) (a[i] * b[i])
    return SUM_OVER(count, PRODUCTS, ONE_PRODUCT);
}

double GZ_KERNEL(gz_mask_and_dot)(size_t count, const double *mask, const double *p, double *q) {
#define MASKED(load, store, i)                                                                     \
    ({                                                                                             \
        const __auto_type kept = load(q + (i)) * load(mask + (i));                                 \
        store(q + (i), kept);                                                                      \
        kept *load(p + (i));                                                                       \
    })
#define MASK_ONE(i) ((q[i] *= mask[i]) * p[i])
    return SUM_OVER(count, MASKED, MASK_ONE);
}

static inline double descend_one(double s, double p, double q, double *x, double *r) {
    *x += p * s;
    *r -= q * s;
    return *r * *r;
}

double GZ_KERNEL(gz_descend)(size_t count, double s, const double *p, const double *q, double *x,
                             double *r) {
#define DESCENDED(load, store, i)                                                                  \
    ({                                                                                             \
        const __auto_type residual = load(r + (i)) - load(q + (i)) * s;                            \
        store(x + (i), load(x + (i)) + load(p + (i)) * s);                                         \
        store(r + (i), residual);                                                                  \
        residual *residual;                                                                        \
    })
#define DESCEND_ONE(i) descend_one(s, p[i], q[i], x + (i), r + (i))
    return SUM_OVER(count, DESCENDED, DESCEND_ONE);
}
