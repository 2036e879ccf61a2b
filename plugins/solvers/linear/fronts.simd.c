/* The dense arithmetic on fronts. Lanes never mix, except in sums of ROW_GROUP fixed parts. */
#include "cholesky.h"

#include "base/lanes.h"

enum {
    GROUP_VECTORS = ROW_GROUP / GZ_LANES,
    LANES = GZ_PANEL_LANES,
};

/* These need no more than a number's alignment. */
typedef gz_lanes vector __attribute__((aligned(8)));
typedef gz_two pair __attribute__((aligned(8), may_alias));

#define AT(pointer) (*(vector *)(pointer))

/* Three columns of C, less the product of A and B. A's columns are vectors; B gives three numbers
 * for each of them. */
typedef struct product {
    double *c;
    const double *a, *b;
    size_t c_stride, a_stride;
    size_t b_next_column, b_next_term;
    size_t terms; /* A multiple of 3. */
    bool fresh;   /* C counts as zero. */
} product;

GZ_INLINE void subtract_term(vector sums[3][3], const double *a, const double *b, size_t b_stride,
                             const int vectors) {
    GZ_UNROLLED for (int i = 0; i < vectors; i++) {
        vector column = AT(a + i * GZ_LANES);
#if GRAZE_SIMD_LEVEL > 0
        __asm__("" : "+v"(column)); /* Or the compiler loads it again for each product. */
#endif
        GZ_UNROLLED for (int j = 0; j < 3; j++) {
            sums[j][i] -= column * b[(size_t)j * b_stride];
        }
    }
}

GZ_INLINE void subtract_tile(const product *p, size_t row, const int vectors) {
    vector sums[3][3];
    GZ_UNROLLED for (int j = 0; j < 3; j++) {
        GZ_UNROLLED for (int i = 0; i < vectors; i++) {
            sums[j][i] =
                p->fresh ? (vector){0} : AT(p->c + (size_t)j * p->c_stride + row + i * GZ_LANES);
        }
    }
    const double *a = p->a + row, *b = p->b;
    for (size_t k = p->terms; k > 0; k -= 3) {
        GZ_UNROLLED for (int term = 0; term < 3; term++, a += p->a_stride, b += p->b_next_term) {
            subtract_term(sums, a, b, p->b_next_column, vectors);
        }
    }
    GZ_UNROLLED for (int j = 0; j < 3; j++) {
        GZ_UNROLLED for (int i = 0; i < vectors; i++) {
            AT(p->c + (size_t)j * p->c_stride + row + i * GZ_LANES) = sums[j][i];
        }
    }
}

/* On the rows from `row` to `end`, both multiples of ROW_GROUP. */
GZ_INLINE void subtract_product(const product *p, size_t row, size_t end) {
    for (; row + 3 * GZ_LANES <= end; row += 3 * GZ_LANES) {
        subtract_tile(p, row, 3);
    }
    if (row + 2 * GZ_LANES <= end) {
        subtract_tile(p, row, 2);
    } else if (row < end) {
        subtract_tile(p, row, 1);
    }
}

GZ_INLINE void add_block(double *to, size_t to_stride, const double *from, size_t from_stride) {
    GZ_UNROLLED for (size_t j = 0; j < 3; j++) {
        *(pair *)(to + j * to_stride) += *(const pair *)(from + j * from_stride);
        to[j * to_stride + 2] += from[j * from_stride + 2];
    }
}

/* Adds the columns of a child's update that fall on its parent's pivots. */
static void gather_child(const factor *self, const front *at, const front *child) {
    const uint32_t *places = self->places + child->rows;
    const size_t stride = update_height(child), height = at->height;
    for (size_t j = 0; j < child->below && places[j] < at->pivots; j++) {
        const double *from = self->updates + child->update + 3 * j * stride;
        double *to = self->panels + at->panel + 3 * (size_t)places[j] * height;
        for (size_t i = j; i < child->below; i++) {
            add_block(to + place_in_column(at, places[i]), height, from + 3 * i, stride);
        }
    }
}

void GZ_KERNEL(pass_on_updates)(const factor *self, const front *at) {
    const size_t height = update_height(at), pivots = at->pivots;
    for (uint32_t c = at->first_child; c != GZ_NONE; c = self->fronts[c].next_sibling) {
        const front *child = &self->fronts[c];
        const uint32_t *places = self->places + child->rows;
        const size_t stride = update_height(child), count = child->below;
        for (size_t j = 0; j < count; j++) {
            if (places[j] < pivots) {
                continue;
            }
            const double *from = self->updates + child->update + 3 * j * stride;
            double *to = self->updates + at->update + 3 * (places[j] - pivots) * height;
            for (size_t i = j; i < count; i++) {
                add_block(to + 3 * (places[i] - pivots), height, from + 3 * i, stride);
            }
        }
    }
}

/* Turns three updated columns, whose pivots stand at row `j`, into columns of L and of L D. */
GZ_INLINE void finish_columns(double *l, double *ld, size_t height, size_t j, size_t end,
                              double *inverse) {
    double *l0 = l, *l1 = l + height, *l2 = l + 2 * height;
    const double i0 = 1 / l0[j], l10 = l0[j + 1] * i0, l20 = l0[j + 2] * i0;
    const double i1 = 1 / (l1[j + 1] - l0[j + 1] * l10);
    const double w21 = l1[j + 2] - l0[j + 2] * l10, l21 = w21 * i1;
    const double i2 = 1 / (l2[j + 2] - l0[j + 2] * l20 - w21 * l21);
    const size_t start = j / ROW_GROUP * ROW_GROUP;
    for (size_t row = start; row < end; row += GZ_LANES) {
        const vector w0 = AT(l0 + row), w1 = AT(l1 + row) - w0 * l10;
        const vector w2 = AT(l2 + row) - w0 * l20 - w1 * l21;
        AT(ld + row) = w0;
        AT(ld + height + row) = w1;
        AT(ld + 2 * height + row) = w2;
        AT(l0 + row) = w0 * i0;
        AT(l1 + row) = w1 * i1;
        AT(l2 + row) = w2 * i2;
    }
    for (size_t row = start; row <= j; row++) { /* L is kept strictly lower. */
        l0[row] = l1[row] = l2[row] = 0;
    }
    l1[j + 1] = l2[j + 1] = l2[j + 2] = 0;
    gz_store3(inverse, gz_v3(i0, i1, i2));
}

void GZ_KERNEL(eliminate_front)(const factor *self, const front *at, const gz_mat3 *blocks,
                                double *scratch) {
    const size_t height = at->height, columns = 3 * (size_t)at->pivots;
    const size_t end = at->top + padded(3 * at->below);
    double *panel = self->panels + at->panel;
    memset(panel, 0, columns * height * sizeof *panel);
    const front_entry *entry = self->entries + at->entries;
    for (size_t i = 0; i < at->entry_count; i++) {
        __builtin_prefetch(blocks + entry[i + LOOK_AHEAD].block);
        GZ_UNROLLED for (size_t j = 0; j < 3; j++) {
            gz_store3(panel + entry[i].place + j * height, blocks[entry[i].block].row[j]);
        }
    }
    for (uint32_t c = at->first_child; c != GZ_NONE; c = self->fronts[c].next_sibling) {
        gather_child(self, at, &self->fronts[c]);
    }
    for (size_t j = 0; j < columns; j += 3) {
        const product earlier = {
            panel + j * height, panel, scratch + j, height, height, 1, height, j, false};
        if (j) {
            subtract_product(&earlier, j / ROW_GROUP * ROW_GROUP, end);
        }
        finish_columns(earlier.c, scratch + j * height, height, j, end,
                       self->inverse_pivots + 3 * (size_t)at->first + j);
    }
}

void GZ_KERNEL(update_strip)(const factor *self, const front *at, const double *scratch,
                             uint32_t strip) {
    const size_t first = (size_t)strip * UPDATE_STRIP, count = 3 * (size_t)at->below;
    const size_t end = first + UPDATE_STRIP < count ? first + UPDATE_STRIP : padded(3 * at->below);
    product p = {.c = self->updates + at->update,
                 .a = self->panels + at->panel + at->top,
                 .b = scratch + at->top,
                 .c_stride = update_height(at),
                 .a_stride = at->height,
                 .b_next_column = 1,
                 .b_next_term = at->height,
                 .terms = 3 * (size_t)at->pivots,
                 .fresh = true};
    for (size_t j = 0; j < end && j < count; j += 3, p.c += 3 * p.c_stride, p.b += 3) {
        subtract_product(&p, j > first ? j / ROW_GROUP * ROW_GROUP : first, end);
    }
}

void GZ_KERNEL(substitute_forward)(const factor *self, const front *at, double *column) {
    const size_t height = at->height, end = at->top + padded(3 * at->below);
    const size_t columns = 3 * (size_t)at->pivots;
    double *x = column, *own = self->vector + 3 * (size_t)at->first;
    memset(x, 0, end * sizeof *x);
    memcpy(x, own, columns * sizeof *x);
    for (uint32_t c = at->first_child; c != GZ_NONE; c = self->fronts[c].next_sibling) {
        const front *child = &self->fronts[c];
        for (size_t i = child->rows; i < child->rows + child->below; i++) {
            gz_accumulate3(x + place_in_column(at, self->places[i]),
                           gz_load3(self->carried + 3 * i));
        }
    }
    const double *l = self->panels + at->panel;
    for (size_t j = 0; j < columns; j += 3, l += 3 * height) {
        const double x0 = x[j], x1 = x[j + 1] - l[j + 1] * x0;
        const double x2 = x[j + 2] - l[j + 2] * x0 - l[height + j + 2] * x1;
        gz_store3(own + j, gz_v3(x0, x1, x2));
        for (size_t row = (j + 3) / ROW_GROUP * ROW_GROUP; row < end; row += GZ_LANES) {
            AT(x + row) -=
                AT(l + row) * x0 + AT(l + height + row) * x1 + AT(l + 2 * height + row) * x2;
        }
    }
    memcpy(self->carried + 3 * at->rows, x + at->top, 3 * sizeof *x * at->below);
}

GZ_INLINE double total(const vector parts[GROUP_VECTORS]) {
    double s[ROW_GROUP];
    memcpy(s, parts, sizeof s);
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

void GZ_KERNEL(substitute_backward)(const factor *self, const front *at, double *column) {
    const size_t height = at->height, end = at->top + padded(3 * at->below);
    double *x = column, *own = self->vector + 3 * (size_t)at->first;
    const double *inverse = self->inverse_pivots + 3 * (size_t)at->first;
    const uint32_t *rows = self->rows + at->rows;
    memset(x, 0, end * sizeof *x);
    for (size_t i = 0; i < at->below; i++) {
        gz_store3(x + at->top + 3 * i, gz_load3(self->vector + 3 * (size_t)rows[i]));
    }
    for (size_t j = 3 * (size_t)at->pivots; j > 0;) {
        j -= 3;
        const double *l = self->panels + at->panel + j * height;
        vector sums[3][GROUP_VECTORS] = {0};
        for (size_t row = end; row > (j + 3) / ROW_GROUP * ROW_GROUP;) {
            row -= ROW_GROUP;
            GZ_UNROLLED for (size_t k = 0; k < 3; k++) {
                GZ_UNROLLED for (size_t i = 0; i < GROUP_VECTORS; i++) {
                    sums[k][i] +=
                        AT(l + k * height + row + i * GZ_LANES) * AT(x + row + i * GZ_LANES);
                }
            }
        }
        const double x2 = own[j + 2] * inverse[j + 2] - total(sums[2]);
        const double x1 = own[j + 1] * inverse[j + 1] - total(sums[1]) - l[height + j + 2] * x2;
        const double x0 = own[j] * inverse[j] - total(sums[0]) - l[j + 2] * x2 - l[j + 1] * x1;
        gz_store3(own + j, gz_v3(x0, x1, x2));
        gz_store3(x + j, gz_v3(x0, x1, x2));
    }
}

GZ_INLINE void subtract_lanes(double *x, const double *y, double weight) {
    for (size_t i = 0; i < LANES; i += GZ_LANES) {
        AT(x + i) -= AT(y + i) * weight;
    }
}

static void forward_lanes(const factor *self, const front *at, double *x) {
    const size_t height = at->height, columns = 3 * (size_t)at->pivots;
    const double *l = self->panels + at->panel;
    double *own = x + 3 * (size_t)at->first * LANES;
    product p = {NULL, own, NULL, LANES, LANES, 1, height, 0, false};
    for (size_t j = 0; j < columns; j += 3) {
        p.c = own + j * LANES;
        p.b = l + j;
        p.terms = j;
        subtract_product(&p, 0, LANES);
        subtract_lanes(p.c + LANES, p.c, l[j * height + j + 1]);
        subtract_lanes(p.c + 2 * LANES, p.c, l[j * height + j + 2]);
        subtract_lanes(p.c + 2 * LANES, p.c + LANES, l[(j + 1) * height + j + 2]);
    }
    p.terms = columns;
    for (size_t i = 0; i < at->below; i++) {
        p.c = x + 3 * (size_t)self->rows[at->rows + i] * LANES;
        p.b = l + at->top + 3 * i;
        subtract_product(&p, 0, LANES);
    }
    const double *inverse = self->inverse_pivots + 3 * (size_t)at->first;
    for (size_t j = 0; j < columns; j++) {
        for (size_t i = 0; i < LANES; i += GZ_LANES) {
            AT(own + j * LANES + i) *= inverse[j];
        }
    }
}

static void backward_lanes(const factor *self, const front *at, double *x) {
    const size_t height = at->height, columns = 3 * (size_t)at->pivots;
    double *own = x + 3 * (size_t)at->first * LANES, *below = x + 3 * (size_t)self->size * LANES;
    for (size_t i = 0; i < at->below; i++) {
        const double *row = x + 3 * (size_t)self->rows[at->rows + i] * LANES;
        GZ_UNROLLED for (size_t k = 0; k < 3 * LANES; k += GZ_LANES) {
            AT(below + 3 * i * LANES + k) = AT(row + k);
        }
    }
    for (size_t j = columns; j > 0;) {
        j -= 3;
        const double *l = self->panels + at->panel + j * height;
        product p = {own + j * LANES, below, l + at->top,           LANES, LANES,
                     height,          1,     3 * (size_t)at->below, false};
        subtract_product(&p, 0, LANES);
        p.a = p.c + 3 * LANES;
        p.b = l + j + 3;
        p.terms = columns - j - 3;
        subtract_product(&p, 0, LANES);
        subtract_lanes(p.c + LANES, p.c + 2 * LANES, l[height + j + 2]);
        subtract_lanes(p.c, p.c + 2 * LANES, l[j + 2]);
        subtract_lanes(p.c, p.c + LANES, l[j + 1]);
    }
}

void GZ_KERNEL(substitute_lanes)(const factor *self, double *x, bool *loaded) {
    for (uint32_t i = 0; i < self->front_count; i++) {
        const front *at = &self->fronts[i];
        if (loaded[i]) {
            forward_lanes(self, at, x);
            if (at->parent != GZ_NONE) {
                loaded[at->parent] = true;
            }
        }
    }
    for (uint32_t i = self->front_count; i-- > 0;) {
        if (self->wanted[i]) {
            backward_lanes(self, &self->fronts[i], x);
        }
    }
}
