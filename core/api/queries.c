/* The public queries. Each is cut into tasks that write their own part of the answers. */
#include "api/asking.h"
#include "api/null.h"
#include "geometry/tree/tree_cast.h"

#include <stdatomic.h>

enum {
    PROBES_PER_TASK = 32 /* Some microseconds' work. A node can take far longer, and goes alone. */
};

typedef struct job {
    gz_asking asked;
    size_t per_task;
    const double *origins, *vectors;
    double reach;
    graze_hit *hits;
    graze_distance *distances;
    atomic_bool unusable; /* A ray has a bad number. They are checked as they are read. */
} job;

static size_t task_count(const job *self) {
    return (self->asked.count + self->per_task - 1) / self->per_task;
}

static size_t task_end(const job *self, size_t task) {
    const size_t end = (task + 1) * self->per_task;
    return end < self->asked.count ? end : self->asked.count;
}

static void run(job *self, graze_task *task) {
    gz_parallel_for(self->asked.simulation->engine.runtime.pool, task_count(self), task, self);
}

size_t graze_model_count(const graze_simulation *simulation) {
    if (!simulation) {
        return 0;
    }
    return simulation->engine.world.models.count;
}

graze_status graze_model_nodes(graze_simulation *simulation, const uint32_t *models, size_t count,
                               const char **nodes) {
    GZ_REQUIRE_HANDLE(simulation);
    if (count > 0) {
        GZ_REQUIRE(gz_report_of(simulation), models);
    }
    if (count > 0) {
        GZ_REQUIRE(gz_report_of(simulation), nodes);
    }
    const gz_world *world = &simulation->engine.world;
    for (size_t i = 0; i < count; i++) {
        const bool lives = gz_table_holds(&world->models, models[i]);
        nodes[i] = lives ? gz_node_path(gz_model_at(world, models[i])->source->node) : NULL;
        if (lives && !nodes[i]) {
            return gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE, GRAZE_OUT_OF_MEMORY);
        }
    }
    return GRAZE_OK;
}

static void cast_rays(void *context, size_t task, uint32_t worker) {
    (void)worker;
    job *self = context;
    const size_t first = task * self->per_task, count = task_end(self, task) - first;
    const double *origins = self->origins + 3 * first, *vectors = self->vectors + 3 * first;
    gz_ray rays[GZ_WAVE_RAYS];
    bool usable = true;
    for (size_t i = 0; i < 3 * count; i++) {
        usable &= gz_is_usable(origins[i]) && gz_is_usable(vectors[i]);
    }
    if (!usable) {
        self->unusable = true;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        rays[i] = (gz_ray){gz_load3(origins + 3 * i), gz_load3(vectors + 3 * i)};
    }
    gz_cast(&self->asked.question, rays, NULL, (uint32_t)count, self->hits + first);
}

static graze_status ask_rays(job *self) {
    GZ_TRY(gz_require_array(&self->asked, "origin", self->origins));
    GZ_TRY(gz_require_array(&self->asked, "vector", self->vectors));
    GZ_TRY(gz_require_array(&self->asked, "hit", self->hits));
    run(self, cast_rays);
    GZ_TRY(self->unusable ? gz_check_vectors(&self->asked, "origin", self->origins) : GRAZE_OK);
    return self->unusable ? gz_check_vectors(&self->asked, "vector", self->vectors) : GRAZE_OK;
}

graze_status graze_cast_rays(graze_simulation *simulation, const double *origins,
                             const double *vectors, size_t count, const graze_filter *filter,
                             graze_hit *hits) {
    GZ_REQUIRE_HANDLE(simulation);
    job self = {.per_task = GZ_WAVE_RAYS, .origins = origins, .vectors = vectors, .hits = hits};
    const graze_status status =
        gz_begin_asking(&self.asked, simulation, count, filter, GZ_NEEDS_TREES);
    return gz_end_asking(&self.asked, status == GRAZE_OK ? ask_rays(&self) : status);
}

static void sweep_probes(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const job *self = context;
    const size_t first = task * self->per_task, count = task_end(self, task) - first;
    gz_target shapes[PROBES_PER_TASK];
    gz_ray rays[PROBES_PER_TASK];
    for (size_t i = 0; i < count; i++) {
        shapes[i] = gz_probe_target(&self->asked, first + i);
        rays[i] = (gz_ray){shapes[i].placed.center, gz_load3(self->vectors + 3 * (first + i))};
    }
    gz_cast(&self->asked.question, rays, shapes, (uint32_t)count, self->hits + first);
}

static graze_status ask_sweeps(job *self, const graze_probe *probes) {
    GZ_TRY(gz_take_probes(&self->asked, probes));
    GZ_TRY(gz_check_vectors(&self->asked, "vector", self->vectors));
    GZ_TRY(gz_require_array(&self->asked, "hit", self->hits));
    run(self, sweep_probes);
    return GRAZE_OK;
}

graze_status graze_sweep(graze_simulation *simulation, const graze_probe *probes,
                         const double *vectors, size_t count, const graze_filter *filter,
                         graze_hit *hits) {
    GZ_REQUIRE_HANDLE(simulation);
    job self = {.per_task = PROBES_PER_TASK, .vectors = vectors, .hits = hits};
    const graze_status status =
        gz_begin_asking(&self.asked, simulation, count, filter, GZ_NEEDS_INSIDES);
    return gz_end_asking(&self.asked, status == GRAZE_OK ? ask_sweeps(&self, probes) : status);
}

static void find_overlaps(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const job *self = context;
    const gz_asking *asked = &self->asked;
    gz_overlap_task found = asked->simulation->queries->tasks.items[task];
    found.pairs.count = 0;
    found.out_of_memory = false;
    for (size_t i = task * self->per_task; i < task_end(self, task); i++) {
        if (asked->probes) {
            const gz_target shape = gz_probe_target(asked, i);
            gz_find_overlaps(&asked->question, (gz_subject){.shape = &shape}, (uint32_t)i, &found);
        } else {
            gz_find_overlaps(&asked->question, (gz_subject){.node = asked->nodes[0][i]},
                             (uint32_t)i, &found);
        }
    }
    asked->simulation->queries->tasks.items[task] = found;
}

static graze_status ask_overlaps(job *self, const graze_pair **pairs, size_t *pair_count) {
    gz_query_index *index = self->asked.simulation->queries;
    if (!pairs || !pair_count) {
        return gz_refuse_query(&self->asked, "the place for the pairs or for their count is null");
    }
    while (index->tasks.count < task_count(self)) {
        GZ_NEED(gz_array_push(&index->tasks, (gz_overlap_task){0}));
    }
    run(self, find_overlaps);
    index->overlaps.count = 0;
    GZ_NEED(gz_array_reserve(&index->overlaps, 1));
    for (size_t task = 0; task < task_count(self); task++) {
        const gz_overlap_task *found = &index->tasks.items[task];
        GZ_NEED(!found->out_of_memory);
        for (size_t i = 0; i < found->pairs.count; i++) {
            GZ_NEED(gz_array_push(&index->overlaps, found->pairs.items[i]));
        }
    }
    *pairs = index->overlaps.items;
    *pair_count = index->overlaps.count;
    return GRAZE_OK;
}

graze_status graze_overlap(graze_simulation *simulation, const graze_probe *probes, size_t count,
                           const graze_filter *filter, const graze_pair **pairs,
                           size_t *pair_count) {
    GZ_REQUIRE_HANDLE(simulation);
    job self = {.per_task = PROBES_PER_TASK};
    graze_status status = gz_begin_asking(&self.asked, simulation, count, filter, GZ_NEEDS_INSIDES);
    status = status == GRAZE_OK ? gz_take_probes(&self.asked, probes) : status;
    return gz_end_asking(&self.asked,
                         status == GRAZE_OK ? ask_overlaps(&self, pairs, pair_count) : status);
}

graze_status graze_overlap_nodes(graze_simulation *simulation, const char *const *nodes,
                                 size_t count, const graze_filter *filter, const graze_pair **pairs,
                                 size_t *pair_count) {
    GZ_REQUIRE_HANDLE(simulation);
    job self = {.per_task = 1};
    graze_status status = gz_begin_asking(&self.asked, simulation, count, filter, GZ_NEEDS_INSIDES);
    status = status == GRAZE_OK ? gz_take_nodes(&self.asked, 0, nodes) : status;
    return gz_end_asking(&self.asked,
                         status == GRAZE_OK ? ask_overlaps(&self, pairs, pair_count) : status);
}

static void find_distances(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const job *self = context;
    const gz_asking *asked = &self->asked;
    for (size_t i = task * self->per_task; i < task_end(self, task); i++) {
        if (asked->probes) {
            const gz_target shape = gz_probe_target(asked, i);
            self->distances[i] = gz_find_nearest(&asked->question, &shape, self->reach);
        } else {
            self->distances[i] = gz_find_between(&asked->question, asked->nodes[0][i],
                                                 asked->nodes[1][i], self->reach);
        }
    }
}

static graze_status ask_distances(job *self) {
    if (!(self->reach >= 0)) {
        return gz_refuse_query(&self->asked, "the reach is %g, but must be 0 or more", self->reach);
    }
    GZ_TRY(gz_require_array(&self->asked, "distance", self->distances));
    run(self, find_distances);
    return GRAZE_OK;
}

graze_status graze_nearest(graze_simulation *simulation, const graze_probe *probes, size_t count,
                           double reach, const graze_filter *filter, graze_distance *distances) {
    GZ_REQUIRE_HANDLE(simulation);
    job self = {.per_task = PROBES_PER_TASK, .reach = reach, .distances = distances};
    graze_status status =
        gz_begin_asking(&self.asked, simulation, count, filter, GZ_NEEDS_ORIENTED_BOXES);
    status = status == GRAZE_OK ? gz_take_probes(&self.asked, probes) : status;
    return gz_end_asking(&self.asked, status == GRAZE_OK ? ask_distances(&self) : status);
}

static graze_status ask_between(job *self, const char *const *firsts, const char *const *seconds) {
    gz_asking *asked = &self->asked;
    GZ_TRY(gz_take_nodes(asked, 0, firsts));
    GZ_TRY(gz_take_nodes(asked, 1, seconds));
    for (size_t i = 0; i < asked->count; i++) {
        if (asked->nodes[0][i] == asked->nodes[1][i]) {
            return gz_refuse_query(asked, "a distance needs two nodes, but both are \"%s\"",
                                   firsts[i]);
        }
    }
    return ask_distances(self);
}

graze_status graze_between(graze_simulation *simulation, const char *const *firsts,
                           const char *const *seconds, size_t count, double reach,
                           const graze_filter *filter, graze_distance *distances) {
    GZ_REQUIRE_HANDLE(simulation);
    job self = {.per_task = 1, .reach = reach, .distances = distances};
    const graze_status status =
        gz_begin_asking(&self.asked, simulation, count, filter, GZ_NEEDS_ORIENTED_BOXES);
    return gz_end_asking(&self.asked,
                         status == GRAZE_OK ? ask_between(&self, firsts, seconds) : status);
}
