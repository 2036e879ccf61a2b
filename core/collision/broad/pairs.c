/* Growing pair lists, and filtering them. */
#include "collision/broad/pairs.h"

#include "collision/broad/kernels.h"
#include "collision/broad/services.h"

enum {
    PAIRS_PER_TASK = 16384,
    MOST_TASKS = 8
};

bool gz_pair_list_reserve(gz_pair_list *list, size_t extra) {
    const size_t count = gz_pair_list_count(list);
    if (!gz_reserve_bulk(&list->pairs, &list->capacity, count + extra, count, sizeof(graze_pair))) {
        return false;
    }
    list->sink.next = list->pairs + count;
    list->sink.limit = list->pairs + list->capacity;
    return true;
}

static void grow(graze_pair_sink *sink) {
    gz_pair_list *list = (gz_pair_list *)sink;
    if (sink->limit - sink->next >= GRAZE_PAIR_SINK_ROOM) {
        return;
    }
    if (list->failed || !gz_pair_list_reserve(list, list->capacity)) {
        list->failed = true;
        gz_pair_list_cut(list, 0);
    }
}

graze_status gz_pair_list_open(gz_pair_list *list) {
    *list = (gz_pair_list){.sink.grow = grow};
    GZ_NEED(gz_pair_list_reserve(list, GRAZE_PAIR_SINK_ROOM));
    return GRAZE_OK;
}

void gz_pair_list_close(gz_pair_list *list) {
    gz_free(list->pairs);
}

typedef struct pair_filter {
    graze_pair *pairs;
    size_t count, tasks;
    const uint8_t *stays;
    graze_simd simd;
    size_t kept[MOST_TASKS];
} pair_filter;

static void filter_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    pair_filter *job = context;
    const size_t first = job->count * task / job->tasks, end = job->count * (task + 1) / job->tasks;
    job->kept[task] =
        GZ_KERNEL_FOR(job->simd, gz_keep_pairs)(job->pairs + first, end - first, job->stays);
}

size_t gz_drop_stale_pairs(const graze_host *host, graze_pair *pairs, size_t count,
                           const uint8_t *stays) {
    size_t tasks = count / PAIRS_PER_TASK + 1;
    tasks = tasks < host->threads ? tasks : host->threads;
    pair_filter job = {pairs, count,      tasks < MOST_TASKS ? tasks : MOST_TASKS,
                       stays, host->simd, {0}};
    host->parallel_for(host, job.tasks, filter_some, &job);
    size_t total = job.kept[0];
    for (size_t task = 1; task < job.tasks; task++) {
        memmove(pairs + total, pairs + count * task / job.tasks, job.kept[task] * sizeof *pairs);
        total += job.kept[task];
    }
    return total;
}
