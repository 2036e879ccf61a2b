#include "base/pool.h"

#include "base/cpu.h"
#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

/* An idle thread polls, then yields, then sleeps: jobs within a step are microseconds apart. */
enum {
    POLLS = 2000,
    POLLS_AND_YIELDS = 2400
};

typedef struct worker {
    gz_pool *pool;
    pthread_t thread;
    uint32_t number;
} worker;

struct gz_pool {
    /* The unclaimed tasks: the end in the high half, the first in the low half. */
    _Alignas(64) _Atomic uint64_t unclaimed;
    /* Read only after a claim, when the job cannot yet have ended. A short job's cost is the
     * passing of cache lines between cores, so all that it needs lies in this one. */
    graze_task *task;
    void *context;
    _Atomic size_t done_by_workers;
    _Alignas(64) _Atomic uint32_t sleepers;
    atomic_bool stopping;
    bool started;
    uint32_t threads, running;
    uint32_t forks; /* Of the process, when its threads started. */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    worker workers[];
};

static _Thread_local const worker *current_worker __attribute__((tls_model("initial-exec")));

/* ThreadSanitizer cannot see the atomics of a library that was built without it, so a plugin that
 * was built with it would seem to race. These are null unless its runtime is loaded. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): they are its names. */
void __tsan_acquire(void *address) __attribute__((weak));
void __tsan_release(void *address) __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void tell_sanitizer(void (*event)(void *), void *address) {
    if (event) {
        event(address);
    }
}

/* Raised in the child of each fork, which has none of its parent's other threads. */
static uint32_t forks;

static void count_fork(void) {
    forks++;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, count_fork);
}

/* Makes it a pool whose threads have yet to start. */
static void reset(gz_pool *pool) {
    pool->started = false;
    pool->sleepers = 0;
    pool->running = 1;
    pool->forks = forks;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
}

static void notice_fork(gz_pool *pool) {
    if (pool->forks != forks) {
        reset(pool);
    }
}

static void relax(unsigned round) {
    if (round >= POLLS) {
        sched_yield();
        return;
    }
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

static bool any_in(uint64_t range) {
    return (uint32_t)range < range >> 32;
}

static bool claim(gz_pool *pool, bool from_end, size_t *task) {
    uint64_t range = atomic_load_explicit(&pool->unclaimed, memory_order_relaxed);
    while (any_in(range)) {
        const uint64_t rest = from_end ? range - ((uint64_t)1 << 32) : range + 1;
        if (atomic_compare_exchange_weak(&pool->unclaimed, &range, rest)) {
            *task = from_end ? rest >> 32 : (uint32_t)range;
            return true;
        }
    }
    return false;
}

static void sleep_until_needed(gz_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->sleepers++;
    if (!any_in(pool->unclaimed) && !pool->stopping) {
        pthread_cond_wait(&pool->wake, &pool->lock);
    }
    pool->sleepers--;
    pthread_mutex_unlock(&pool->lock);
}

static void wake_sleepers(gz_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
    const worker *self = current_worker = argument;
    gz_pool *pool = self->pool;
    gz_enter_float_mode();
    for (unsigned idle = 0; !pool->stopping;) {
        size_t task, done = 0;
        for (; claim(pool, true, &task); done++) {
            tell_sanitizer(__tsan_acquire, &pool->task);
            pool->task(pool->context, task, self->number);
        }
        if (done) {
            tell_sanitizer(__tsan_release, &pool->context);
            pool->done_by_workers += done;
            idle = 0;
        } else if (idle < POLLS_AND_YIELDS) {
            relax(idle++);
        } else {
            sleep_until_needed(pool);
            idle = 0;
        }
    }
    return NULL;
}

/* A thread that cannot start only makes the pool smaller. Signals stay with the caller. */
static void start_workers(gz_pool *pool) {
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pool->started = true;
    for (; pool->running < pool->threads; pool->running++) {
        worker *next = &pool->workers[pool->running];
        *next = (worker){.pool = pool, .number = pool->running};
        if (pthread_create(&next->thread, NULL, work, next) != 0) {
            break;
        }
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

gz_pool *gz_pool_create(uint32_t threads) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    threads = threads ? threads : gz_core_count();
    const size_t size = sizeof(gz_pool) + threads * sizeof(worker);
    gz_pool *pool = gz_alloc_aligned(1, size);
    if (pool) {
        memset(pool, 0, size);
        pool->threads = threads;
        pool->workers[0].pool = pool;
        reset(pool);
    }
    return pool;
}

void gz_pool_free(gz_pool *pool) {
    if (!pool) {
        return;
    }
    notice_fork(pool);
    pool->stopping = true;
    wake_sleepers(pool);
    for (uint32_t i = 1; i < pool->running; i++) {
        pthread_join(pool->workers[i].thread, NULL);
    }
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->wake);
    gz_free(pool);
}

uint32_t gz_pool_threads(const gz_pool *pool) {
    return pool->threads;
}

void gz_parallel_for(gz_pool *pool, size_t count, graze_task *task, void *context) {
    const worker *outer = current_worker;
    const bool nested = outer && outer->pool == pool;
    if (nested || count < 2 || count > UINT32_MAX || !pool || pool->threads == 1) {
        for (size_t i = 0; i < count; i++) {
            task(context, i, nested ? outer->number : 0);
        }
        return;
    }
    notice_fork(pool);
    if (!pool->started) {
        start_workers(pool);
    }
    current_worker = &pool->workers[0];
    pool->task = task;
    pool->context = context;
    atomic_store_explicit(&pool->done_by_workers, 0, memory_order_relaxed);
    tell_sanitizer(__tsan_release, &pool->task);
    /* Task 0 is the caller's. A worker that falls asleep just now misses this job, and no more. */
    atomic_store_explicit(&pool->unclaimed, (uint64_t)count << 32 | 1, memory_order_release);
    if (atomic_load_explicit(&pool->sleepers, memory_order_relaxed)) {
        wake_sleepers(pool);
    }
    task(context, 0, 0);
    size_t mine, left = count - 1;
    for (; claim(pool, false, &mine); left--) {
        task(context, mine, 0);
    }
    for (unsigned round = 0; pool->done_by_workers != left; round += round < POLLS) {
        relax(round);
    }
    tell_sanitizer(__tsan_acquire, &pool->context);
    current_worker = outer;
}
