/* A tree's memory, and its work shared out among the threads. */
#include "common/tree.h"

#include "common/tree_order.h"

enum {
    NODES_PER_TASK = 128,
    QUERIES_PER_TASK = 128,
    TASKS_PER_THREAD = 16,
};

typedef struct tree_job {
    const tree *self;
    const graze_host *host;
    const graze_broad_pass *pass;
    const graze_box *boxes;
    const tree_query *query;
    node_tests *stacks;
    size_t level, items, tasks;
} tree_job;

static size_t start_of(const tree_job *job, size_t task) {
    return job->items * task / job->tasks;
}

static void fit_task(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const tree_job *job = context;
    fit_nodes_kernel *fit = AT_HOST_LEVEL(job->host, fit_nodes);
    fit(job->self, job->level, start_of(job, task), start_of(job, task + 1), job->boxes);
}

void tree_refit(const tree *self, const graze_host *host, const graze_box *boxes) {
    tree_job job = {.self = self, .host = host, .boxes = boxes};
    for (; job.level < self->height; job.level++) {
        job.items = self->widths[job.level];
        job.tasks = task_count(host, job.items, NODES_PER_TASK, TASKS_PER_THREAD);
        host->parallel_for(host, job.tasks, fit_task, &job);
    }
}

graze_status tree_build(tree *self, const graze_host *host, const graze_box *boxes, size_t count) {
    size_t total = 0, width = count;
    self->count = self->height = 0;
    do {
        total += self->widths[self->height++] = width = parts_of(width, FANOUT);
    } while (width > 1);
    const size_t ticket_nodes = parts_of(self->widths[0], BOX_ROWS);
    tree_node *nodes = store_reserve(&self->memory, host, total + ticket_nodes, 0, sizeof *nodes);
    REQUIRE_MEMORY(nodes);
    for (size_t level = 0; level < self->height; nodes += self->widths[level++]) {
        self->levels[level] = nodes;
    }
    self->tickets = (uint32_t *)nodes;
    memset(self->tickets + count, 0, (self->widths[0] * FANOUT - count) * sizeof *self->tickets);
    order_for_tree(host, boxes, count, self->levels[0], self->tickets);
    self->count = count;
    tree_refit(self, host, boxes);
    return GRAZE_OK;
}

static tree_walk walk_for(const tree_job *job, uint32_t worker) {
    return (tree_walk){job->self, filter_of(job->pass), job->pass->sinks[worker],
                       job->stacks + (job->tasks > 1 ? worker * 2 * MOST_LEVELS : 0)};
}

static graze_status run_walks(tree_job *job, graze_task *task) {
    const size_t workers = job->tasks > 1 ? job->host->threads : 1;
    job->stacks = graze_scratch(job->host, workers * 2 * MOST_LEVELS, sizeof *job->stacks);
    REQUIRE_MEMORY(job->stacks);
    job->host->parallel_for(job->host, job->tasks, task, job);
    return GRAZE_OK;
}

static void self_task(void *context, size_t task, uint32_t worker) {
    const tree_job *job = context;
    const tree_walk walk = walk_for(job, worker);
    walk_self_kernel *kernel = AT_HOST_LEVEL(job->host, walk_self);
    kernel(&walk, job->level, start_of(job, task), start_of(job, task + 1));
}

graze_status tree_find_pairs(const tree *self, const graze_broad_pass *pass) {
    tree_job job = {.self = self, .host = pass->host, .pass = pass, .level = self->height - 1};
    job.tasks = task_count(pass->host, self->widths[0], NODES_PER_TASK / 2, TASKS_PER_THREAD);
    while (self->widths[job.level] < job.tasks) {
        job.level--;
    }
    job.items = self->widths[job.level];
    return run_walks(&job, self_task);
}

static void query_task(void *context, size_t task, uint32_t worker) {
    const tree_job *job = context;
    const tree_walk walk = walk_for(job, worker);
    const size_t first = start_of(job, task);
    const tree_query part = {job->query->boxes + first, start_of(job, task + 1) - first,
                             job->query->asking};
    AT_HOST_LEVEL(job->host, walk_query)(&walk, &part);
}

graze_status tree_find_partners(const tree *self, const graze_broad_pass *pass,
                                const tree_query *query) {
    tree_job job = {.self = self, .host = pass->host, .pass = pass, .query = query};
    job.items = query->count;
    job.tasks = task_count(pass->host, query->count, QUERIES_PER_TASK, 4);
    return run_walks(&job, query_task);
}
