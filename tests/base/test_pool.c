/* The thread pool. */
#include "support/testing.h"

#include <stdatomic.h>

enum {
    TASKS = 37,
    INNER_TASKS = 3,
    THREADS = 5
};

typedef struct tally {
    gz_pool *pool;
    int runs[TASKS];
    atomic_int in_use[THREADS], clashes;
} tally;

static void count_inner(void *context, size_t task, uint32_t worker) {
    (void)task, (void)worker;
    ++*(int *)context;
}

static void count_run(void *context, size_t task, uint32_t worker) {
    tally *self = context;
    self->clashes += worker >= THREADS || self->in_use[worker]++;
    gz_parallel_for(self->pool, INNER_TASKS, count_inner, &self->runs[task]);
    self->in_use[worker % THREADS]--;
}

static void each_task_runs_once_under_a_worker_number_of_its_own(void **state) {
    (void)state;
    enum {
        JOBS = 2000
    };
    tally self = {.pool = gz_pool_create(THREADS)};
    for (int job = 0; job < JOBS; job++) {
        gz_parallel_for(self.pool, TASKS, count_run, &self);
    }
    gz_pool_free(self.pool);
    assert_int_equal(self.clashes, 0);
    for (int task = 0; task < TASKS; task++) {
        assert_int_equal(self.runs[task], JOBS * INNER_TASKS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_under_a_worker_number_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
