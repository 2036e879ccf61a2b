/* The thread pool. */
#include "support/testing.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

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

static void add_one(void *context, size_t task, uint32_t worker) {
    (void)worker;
    ((int *)context)[task]++;
}

/* Short jobs of changing length, back to back: a late worker must not take a task of the last. */
static void a_job_has_ended_when_the_call_returns(void **state) {
    (void)state;
    for (uint32_t threads = 1; threads <= THREADS; threads += 2) {
        gz_pool *pool = gz_pool_create(threads);
        for (size_t job = 0; job < 3000; job++) {
            int runs[TASKS] = {0};
            gz_parallel_for(pool, job % TASKS, add_one, runs);
            for (size_t task = 0; task < TASKS; task++) {
                assert_int_equal(runs[task], task < job % TASKS);
            }
        }
        gz_pool_free(pool);
    }
}

typedef struct nest {
    gz_pool *pool;
    uint32_t worker;
    size_t next;
    atomic_int faults;
} nest;

static void check_inner(void *context, size_t task, uint32_t worker) {
    nest *inner = context;
    inner->faults += worker != inner->worker || task != inner->next++;
}

static void run_inner(void *context, size_t task, uint32_t worker) {
    (void)task;
    nest *outer = context, inner = {.worker = worker};
    gz_parallel_for(outer->pool, TASKS, check_inner, &inner);
    outer->faults += inner.faults + (inner.next != TASKS);
}

static void a_job_inside_a_task_runs_there_and_in_order(void **state) {
    (void)state;
    nest outer = {.pool = gz_pool_create(THREADS)};
    for (int job = 0; job < 200; job++) {
        gz_parallel_for(outer.pool, TASKS, run_inner, &outer);
    }
    gz_pool_free(outer.pool);
    assert_int_equal(outer.faults, 0);
}

/* What each thread of a pool finds about itself. */
typedef struct meeting {
    atomic_int arrived;
    bool came[THREADS], deaf[THREADS];
    int rounding[THREADS];
} meeting;

/* Against the rule, a task waits for the others: only so is every thread sure to take one. */
static void meet(void *context, size_t task, uint32_t worker) {
    (void)task;
    meeting *self = context;
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    self->came[worker] = true;
    self->deaf[worker] = sigismember(&blocked, SIGUSR1);
    const volatile double tiny = 0x1p-60;
    self->rounding[worker] = 1 + tiny > 1 ? FE_UPWARD : FE_TONEAREST;
    self->arrived++;
    const time_t given_up = time(NULL) + 60;
    while (self->arrived < THREADS && time(NULL) < given_up) {
        sched_yield();
    }
}

static void gather_every_thread(gz_pool *pool, meeting *self) {
    gz_parallel_for(pool, THREADS, meet, self);
    for (int worker = 0; worker < THREADS; worker++) {
        assert_true(self->came[worker]);
    }
}

static void sleeping_workers_wake_for_a_job_and_for_the_end(void **state) {
    (void)state;
    gz_pool *pool = gz_pool_create(THREADS);
    for (int job = 0; job < 3; job++) {
        gather_every_thread(pool, &(meeting){0});
        usleep(50000);
    }
    gz_pool_free(pool);
}

static void workers_take_neither_the_signals_nor_the_rounding_of_the_caller(void **state) {
    (void)state;
    gz_pool *pool = gz_pool_create(THREADS);
    meeting seen = {0};
    fesetround(FE_UPWARD);
    gather_every_thread(pool, &seen);
    fesetround(FE_TONEAREST);
    gz_pool_free(pool);
    for (int worker = 0; worker < THREADS; worker++) {
        assert_int_equal(seen.deaf[worker], worker > 0);
        assert_int_equal(seen.rounding[worker], worker > 0 ? FE_TONEAREST : FE_UPWARD);
    }
}

/* As in a program that steps several simulations from the tasks of another. */
static void run_own_pool(void *context, size_t task, uint32_t worker) {
    (void)worker;
    tally *self = (tally *)context + task;
    for (int job = 0; job < 100; job++) {
        gz_parallel_for(self->pool, TASKS, count_run, self);
    }
}

static void pools_do_not_disturb_each_other(void **state) {
    (void)state;
    gz_pool *outer = gz_pool_create(2);
    tally tallies[] = {{.pool = gz_pool_create(2)}, {.pool = gz_pool_create(3)}};
    gz_parallel_for(outer, 2, run_own_pool, tallies);
    gz_pool_free(outer);
    for (int i = 0; i < 2; i++) {
        gz_pool_free(tallies[i].pool);
        assert_int_equal(tallies[i].clashes, 0);
        for (int task = 0; task < TASKS; task++) {
            assert_int_equal(tallies[i].runs[task], 100 * INNER_TASKS);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once_under_a_worker_number_of_its_own),
        cmocka_unit_test(a_job_has_ended_when_the_call_returns),
        cmocka_unit_test(a_job_inside_a_task_runs_there_and_in_order),
        cmocka_unit_test(sleeping_workers_wake_for_a_job_and_for_the_end),
        cmocka_unit_test(workers_take_neither_the_signals_nor_the_rounding_of_the_caller),
        cmocka_unit_test(pools_do_not_disturb_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
