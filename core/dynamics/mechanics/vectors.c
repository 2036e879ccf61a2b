/* Arithmetic on a group's part of a vector.
 *
 * A large group's passes are cut like its matrix. So each thread keeps its rows in its own cache
 * through a whole solve, which matters more than the sharing of the arithmetic. */
#include "dynamics/mechanics/data.h"

#include <string.h>

typedef enum operation {
    DOT,
    MASK_AND_DOT,
    FINISH_PRODUCT,
    DESCEND, /* The last that gives a sum. */
    MULTIPLY,
    ADD_SCALED,
    SCALE,
    COPY,
    CLEAR,
    WIDEN,
    TURN_AND_WIDEN,
    TAKE_SUMS,
} operation;

typedef struct pass {
    operation operation;
    double s;
    const double *a, *b;
    double *out, *second_out;
    const double *mask;
} pass;

static inline __attribute__((always_inline)) double run_part(pass in, graze_simd simd, size_t at,
                                                             size_t count) {
    switch (in.operation) {
    case DOT:
        return GZ_KERNEL_FOR(simd, gz_sum_products)(count, in.a + at, in.b + at);
    case MASK_AND_DOT:
        return GZ_KERNEL_FOR(simd, gz_mask_and_dot)(count, in.a + at, in.b + at, in.out + at);
    case DESCEND:
        return GZ_KERNEL_FOR(simd, gz_descend)(count, in.s, in.a + at, in.b + at, in.out + at,
                                               in.second_out + at);
    case MULTIPLY:
        GZ_KERNEL_FOR(simd, gz_multiply_each)(count, 1, in.a + at, in.b + at, in.out + at);
        break;
    case ADD_SCALED:
        GZ_KERNEL_FOR(simd, gz_add_multiple)(count, in.a + at, in.s, in.b + at, in.out + at);
        break;
    case SCALE:
        GZ_KERNEL_FOR(simd, gz_scale_each)(count, in.a + at, in.s, in.out + at);
        break;
    case FINISH_PRODUCT:
        GZ_KERNEL_FOR(simd, gz_take_sums)
        (count, 1, in.a + at, in.b + at, in.second_out + at / 3 * 4, in.out + at);
        return GZ_KERNEL_FOR(simd, gz_mask_and_dot)(count, in.mask + at, in.b + at, in.out + at);
    case TURN_AND_WIDEN:
        GZ_KERNEL_FOR(simd, gz_add_multiple)(count, in.a + at, in.s, in.out + at, in.out + at);
        GZ_KERNEL_FOR(simd, gz_widen_slots)(count, in.out + at, in.second_out + at / 3 * 4);
        break;
    case WIDEN:
        GZ_KERNEL_FOR(simd, gz_widen_slots)(count, in.a + at, in.out + at / 3 * 4);
        break;
    case TAKE_SUMS:
        GZ_KERNEL_FOR(simd, gz_take_sums)
        (count, in.s, in.a ? in.a + at : NULL, in.b + at, in.second_out + at / 3 * 4, in.out + at);
        break;
    case COPY:
        memmove(in.out + at, in.a + at, count * sizeof *in.out);
        break;
    case CLEAR:
        memset(in.out + at, 0, count * sizeof *in.out);
        break;
    }
    return 0;
}

typedef struct shared_pass {
    _Alignas(64) pass pass;
    const gz_group *group;
    size_t tasks;
    struct {
        _Alignas(64) double value;
    } sums[GZ_MOST_RANGES];
} shared_pass;

static void run_share(void *context, size_t task, uint32_t worker) {
    shared_pass *job = context;
    const gz_group *group = job->group;
    const size_t count = group->data->range_count;
    (void)worker;
    for (size_t i = count * task / job->tasks; i < count * (task + 1) / job->tasks; i++) {
        const gz_row_range *rows = &group->data->ranges[i];
        const double sum =
            run_part(job->pass, group->engine->runtime.simd, group->first + 3 * (size_t)rows->first,
                     3 * (size_t)(rows->end - rows->first));
        if (job->pass.operation <= DESCEND) {
            job->sums[i].value = sum;
        }
    }
}

/* The ranges are alike and short, so each thread takes its share of them at once. */
static double run_ranges(const gz_group *group, pass in) {
    const uint32_t count = group->data->range_count, threads = gz_pool_threads(group->data->pool);
    shared_pass job;
    job.pass = in;
    job.group = group;
    job.tasks = threads < count ? threads : count;
    gz_parallel_for(group->data->pool, job.tasks, run_share, &job);
    double sum = 0;
    for (uint32_t i = 0; in.operation <= DESCEND && i < count; i++) {
        sum += job.sums[i].value;
    }
    return sum;
}

static inline __attribute__((always_inline)) double run_member(const gz_group *part, pass in) {
    return part->data->pool ? run_ranges(part, in)
                            : run_part(in, part->engine->runtime.simd, part->first, part->count);
}

static inline __attribute__((always_inline)) double run(const gz_group *group, pass in) {
    double sum = 0;
    GZ_EACH_MEMBER(part, group) {
        sum += run_member(part, in);
    }
    return sum;
}

void gz_group_widen(const gz_group *group, const double *p) {
    run_member(group, (pass){WIDEN, .a = p, .out = group->engine->mechanics->fours});
}

void gz_group_take_sums(const gz_group *group, double s, const double *diagonal, const double *p,
                        double *out) {
    run_member(group, (pass){TAKE_SUMS, s, diagonal, p, out,
                             .second_out = group->engine->mechanics->sums});
}

void gz_group_turn_and_widen(const gz_group *group, const double *r, double s, double *p) {
    run_member(group, (pass){TURN_AND_WIDEN, s, r, .out = p,
                             .second_out = group->engine->mechanics->fours});
}

double gz_group_finish_product(const gz_group *group, const double *p, double *out) {
    const gz_mechanics *mechanics = group->engine->mechanics;
    return run_member(group, (pass){FINISH_PRODUCT, 1, mechanics->diagonal, p, out, mechanics->sums,
                                    mechanics->mobility});
}

double gz_group_dot(const gz_group *group, const double *a, const double *b) {
    return run(group, (pass){DOT, .a = a, .b = b});
}

void gz_group_mask(const gz_group *group, double *vector) {
    run(group,
        (pass){MULTIPLY, .a = group->engine->mechanics->mobility, .b = vector, .out = vector});
}

double gz_group_mask_and_dot(const gz_group *group, const double *p, double *q) {
    return run(group,
               (pass){MASK_AND_DOT, .a = group->engine->mechanics->mobility, .b = p, .out = q});
}

void gz_group_add_scaled(const gz_group *group, const double *a, double s, const double *b,
                         double *out) {
    run(group, (pass){ADD_SCALED, s, a, b, .out = out});
}

void gz_group_scale(const gz_group *group, const double *a, double s, double *out) {
    run(group, (pass){SCALE, s, a, .out = out});
}

void gz_group_copy(const gz_group *group, const double *a, double *out) {
    run(group, (pass){COPY, .a = a, .out = out});
}

void gz_group_clear(const gz_group *group, double *out) {
    run(group, (pass){CLEAR, .out = out});
}

double gz_group_descend(const gz_group *group, double s, const double *p, const double *q,
                        double *x, double *r) {
    return run(group, (pass){DESCEND, s, p, q, x, .second_out = r});
}
