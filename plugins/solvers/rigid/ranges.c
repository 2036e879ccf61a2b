/* The solver's parallel loop. */
#include "solver.h"

typedef struct ranges {
    solver *self;
    size_t first, end, grain;
    range_job *job;
    const void *context;
} ranges;

static void run_range(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const ranges *all = context;
    const size_t first = all->first + task * all->grain;
    all->job(all->self, all->context, first,
             all->end - first < all->grain ? all->end : first + all->grain);
}

void for_ranges(solver *self, size_t first, size_t end, size_t grain, range_job *job,
                const void *context) {
    if (first == end) { /* A list that has never had an item is a null pointer. */
        return;
    }
    if (end - first <= grain) {
        job(self, context, first, end);
        return;
    }
    ranges all = {self, first, end, grain, job, context};
    gz_parallel_for(self->engine->runtime.pool, (end - first + grain - 1) / grain, run_range, &all);
}
