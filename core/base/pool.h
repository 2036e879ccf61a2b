/* The thread pool. Cut work into tasks by the data alone, give each task its own output, and join
 * the outputs in task order: then the thread count cannot change a result. */
#pragma once

#include <graze/plugin.h>

enum {
    GZ_MOST_THREADS = 1024
};

typedef struct gz_pool gz_pool;

/* Null if memory runs out. Threads start at the first job that can use them. */
gz_pool *gz_pool_create(uint32_t threads);
void gz_pool_free(gz_pool *pool);
uint32_t gz_pool_threads(const gz_pool *pool);

/* Returns when every task is done. The caller works upwards from task 0 and the other threads
 * downwards from the last, so repeated jobs keep their data in the same caches. Called from inside
 * a task, it runs the new tasks there, in order, under that task's worker number. A task must not
 * wait for another. With a null pool the tasks run in order, as worker 0. */
void gz_parallel_for(gz_pool *pool, size_t count, graze_task *task, void *context);
