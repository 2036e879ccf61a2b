/* Arithmetic on a group's part of a vector. */
#include "dynamics/mechanics/data.h"

#include <string.h>

double gz_group_dot(const gz_group *group, const double *a, const double *b) {
    double sum = 0;
    GZ_EACH_MEMBER(part, group) {
        sum +=
            GZ_GROUP_KERNEL(part, gz_sum_products)(part->count, a + part->first, b + part->first);
    }
    return sum;
}

void gz_group_add_scaled(const gz_group *group, const double *a, double s, const double *b,
                         double *out) {
    GZ_EACH_MEMBER(part, group) {
        const size_t at = part->first;
        GZ_GROUP_KERNEL(part, gz_add_multiple)(part->count, a + at, s, b + at, out + at);
    }
}

void gz_group_scale(const gz_group *group, const double *a, double s, double *out) {
    GZ_EACH_MEMBER(part, group) {
        GZ_GROUP_KERNEL(part, gz_scale_each)(part->count, a + part->first, s, out + part->first);
    }
}

void gz_group_copy(const gz_group *group, const double *a, double *out) {
    GZ_EACH_MEMBER(part, group) {
        memmove(out + part->first, a + part->first, part->count * sizeof *a);
    }
}

void gz_group_clear(const gz_group *group, double *out) {
    GZ_EACH_MEMBER(part, group) {
        memset(out + part->first, 0, part->count * sizeof *out);
    }
}

double gz_group_descend(const gz_group *group, double s, const double *p, const double *q,
                        double *x, double *r) {
    double sum = 0;
    GZ_EACH_MEMBER(part, group) {
        const size_t at = part->first;
        sum += GZ_GROUP_KERNEL(part, gz_descend)(part->count, s, p + at, q + at, x + at, r + at);
    }
    return sum;
}
