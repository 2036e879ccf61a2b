/* The inner loops of the solvers. Sums run over sixteen lanes at every SIMD level. */
#pragma once

#include "base/cpu.h"
#include "dynamics/mapping.h"

/* A penalty that is pressed, as a row on unmapped slots. It adds -stiffness * rowT row to K. */
typedef struct gz_penalty_row {
    uint32_t first, count;
    double stiffness;
    double outside_speed; /* The rate of the gap that is due to states outside the group. */
} gz_penalty_row;

/* Rows of the block product that one task takes. */
typedef struct gz_row_range {
    uint32_t first, end;
    uint32_t end_column;
    /* Four numbers for each row from `first` to `end_column`, where the mirrored blocks' products
     * gather. They are zero between products. */
    double *mirrored;
} gz_row_range;

/* out = diagonal_scale * diagonal * p + scale * blocks * p. Each row holds its diagonal block and
 * then those to the right of it, which stand for their mirror images too. */
typedef struct gz_block_product {
    const uint32_t *starts, *columns;
    const gz_mat3 *blocks;
    const double *diagonal, *p;
    double *out;
    double diagonal_scale, scale;
} gz_block_product;

GZ_DECLARE_KERNEL(void, gz_multiply_blocks,
                  (const gz_block_product *product, const gz_row_range *rows));
/* Once every range is done: adds what this one owes to the rows after it. */
GZ_DECLARE_KERNEL(void, gz_add_mirrored,
                  (const gz_block_product *product, const gz_row_range *rows));
/* out += factor * K p for the rows' K. With `is_velocity`, their outside speeds count. */
GZ_DECLARE_KERNEL(void, gz_multiply_rows,
                  (const gz_penalty_row *rows, size_t count, const gz_term *terms, double factor,
                   bool is_velocity, const double *p, double *out));
/* The same for no velocity, with four numbers to a slot. */
GZ_DECLARE_KERNEL(void, gz_multiply_rows_by_fours,
                  (const gz_penalty_row *rows, size_t count, const gz_term *terms, double factor,
                   const double *p, double *sums));
/* sums += scale * blocks * p on the listed slots, each of which has one block and four numbers. */
GZ_DECLARE_KERNEL(void, gz_multiply_listed,
                  (const uint32_t *slots, size_t count, const gz_mat3 *blocks, double scale,
                   const double *p, double *sums));
/* From three numbers to a slot to four. */
GZ_DECLARE_KERNEL(void, gz_widen_slots, (size_t count, const double *a, double *fours));
/* copies[i] = fours[slots[i]], and back: sums[slots[i]] += copies[i], which are left zero. */
GZ_DECLARE_KERNEL(void, gz_copy_fours,
                  (size_t count, const uint32_t *slots, const double *fours, double *copies));
GZ_DECLARE_KERNEL(void, gz_return_fours,
                  (size_t count, const uint32_t *slots, double *copies, double *sums));
/* out = s * a * b + sums, or out += sums if `a` is null. The sums have four numbers to a slot, and
 * are left zero. */
GZ_DECLARE_KERNEL(void, gz_take_sums,
                  (size_t count, double s, const double *a, const double *b, double *sums,
                   double *out));
/* out = s * a * b */
GZ_DECLARE_KERNEL(void, gz_multiply_each,
                  (size_t count, double s, const double *a, const double *b, double *out));
/* out = a / b, or 0 where b is 0 */
GZ_DECLARE_KERNEL(void, gz_divide_each,
                  (size_t count, const double *a, const double *b, double *out));
/* out = a + s * b */
GZ_DECLARE_KERNEL(void, gz_add_multiple,
                  (size_t count, const double *a, double s, const double *b, double *out));
GZ_DECLARE_KERNEL(void, gz_scale_each, (size_t count, const double *a, double s, double *out));
GZ_DECLARE_KERNEL(double, gz_sum_products, (size_t count, const double *a, const double *b));
/* q *= mask. Returns p . q. */
GZ_DECLARE_KERNEL(double, gz_mask_and_dot,
                  (size_t count, const double *mask, const double *p, double *q));
GZ_DECLARE_KERNEL(double, gz_descend,
                  (size_t count, double s, const double *p, const double *q, double *x, double *r));
