/* Turns a list of springs into the batches that the kernels read. */
#include "springs.h"

#include "base/sort.h"

enum {
    SPRINGS_WORTH_A_TASK = 1024,
    /* With fewer, fetching the matrix from another core's cache costs more than threads save. */
    SPRINGS_WORTH_THREADS = 14000,
    MOST_RUNS = 32
};

graze_status build_springs(void *instance, gz_component *component, gz_engine *engine) {
    spring_set *set = instance;
    gz_force *force = &set->force;
    gz_state *second;
    force->source = component;
    set->shortest = 1e-9;
    GZ_TRY(gz_require_state(component, set->first, &force->state));
    set->second = !set->second && gz_written(component, "mstate") ? set->first : set->second;
    GZ_TRY(gz_require_state_of(component, set->second, force->state->kind, &second));
    if (second->kind == GZ_VEC6) {
        return gz_refuse(component, "springs between Vec6 points are not supported");
    }
    force->second = second != force->state ? second : NULL;
    return gz_add_force(engine, force);
}

graze_status build_mesh_springs(void *instance, gz_component *component, gz_engine *engine) {
    spring_set *set = instance;
    GZ_TRY(build_springs(set, component, engine));
    if (set->force.second) {
        return gz_refuse(component, "its two objects must be the same state");
    }
    return gz_require_topology(component, set->topology_link, set->force.state, &set->topology);
}

double rest_distance(const spring_set *set, uint32_t a, uint32_t b) {
    const gz_state *state = set->force.state;
    const size_t width = gz_position_width(state);
    return gz_length(gz_sub(gz_load3(state->rest + b * width), gz_load3(state->rest + a * width)));
}

graze_status is_new_pair(spring_set *set, uint32_t a, uint32_t b, bool *is_new) {
    const size_t known = set->pairs.corners.count;
    uint32_t number;
    set->pairs.width = 2;
    GZ_NEED(gz_cell_set_add(&set->pairs, (uint32_t[]){a, b}, &number));
    *is_new = set->pairs.corners.count > known;
    return GRAZE_OK;
}

static void put_in_lane(const spring_set *set, const spring *each, spring_batch *batch,
                        size_t lane) {
    batch->a[lane] = each->a;
    batch->b[lane] = each->b;
    batch->stiffness[lane] = each->stiffness;
    batch->damping[lane] = each->damping;
    batch->length[lane] = each->length;
    batch->slack[lane] = gz_max(set->shortest, each->tension_only ? each->length : 0);
}

static size_t first_batch(const spring_set *set, size_t run, size_t runs) {
    return ((size_t)set->force.stencil.count + 3) / 4 * run / runs;
}

static void add_run(void *context, size_t task, uint32_t worker) {
    const spring_job *job = context;
    const size_t run = 2 * task + job->parity, runs = job->set->runs;
    (void)worker;
    GZ_KERNEL_FOR(job->set->runtime->simd, add_springs)
    (job, first_batch(job->set, run, runs), first_batch(job->set, run + 1, runs));
}

static void add_all(spring_job job) {
    gz_pool *pool =
        job.set->force.stencil.count >= SPRINGS_WORTH_THREADS ? job.set->runtime->pool : NULL;
    for (job.parity = 0; job.parity < 2; job.parity++) {
        gz_parallel_for(pool, (job.set->runs + 1 - job.parity) / 2, add_run, &job);
    }
}

static void add_force(gz_force *force, double *f) {
    add_all((spring_job){(spring_set *)force, .f = f});
}

static void add_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    add_all((spring_job){(spring_set *)force, .blocks = blocks, .factor = factor});
}

static void add_both(gz_force *force, double *f, gz_mat3 *blocks) {
    add_all((spring_job){(spring_set *)force, f, blocks, .factor = 1});
}

/* Whether each run of the sorted springs ends before the next but one begins. */
static bool runs_keep_apart(const spring_set *set, size_t runs) {
    const uint32_t *ends = set->force.stencil.corners;
    for (size_t run = 0; run + 2 < runs; run++) {
        const uint32_t limit = ends[8 * first_batch(set, run + 2, runs)];
        for (size_t i = 4 * first_batch(set, run, runs); i < 4 * first_batch(set, run + 1, runs);
             i++) {
            if (ends[2 * i + 1] >= limit) {
                return false;
            }
        }
    }
    return true;
}

static uint32_t count_runs(const spring_set *set) {
    for (uint32_t runs = MOST_RUNS; !set->force.second && runs >= 4; runs /= 2) {
        if (set->springs.count / runs >= SPRINGS_WORTH_A_TASK && runs_keep_apart(set, runs)) {
            return runs;
        }
    }
    return 1;
}

/* Into the order of the matrix's blocks, so that a step writes them front to back. */
static graze_status sort_springs(const spring_set *set, uint32_t *corners) {
    const gz_force *force = &set->force;
    const size_t count = set->springs.count;
    gz_keyed *order = gz_alloc(2 * count, sizeof *order);
    GZ_NEED(order);
    for (uint32_t i = 0; i < count; i++) {
        spring *each = &set->springs.items[i];
        const uint32_t a = each->a;
        if (!force->second && a > each->b) {
            each->a = each->b;
            each->b = a;
        }
        order[i] = (gz_keyed){(uint64_t)each->a << 32 | each->b, i};
    }
    gz_sort_by_key(order, order + count, count);
    for (size_t i = 0; i < count; i++) {
        const spring *each = &set->springs.items[order[i].index];
        corners[2 * i] = each->a;
        corners[2 * i + 1] = each->b + (force->second ? force->state->size : 0);
        put_in_lane(set, each, &set->batches[i / 4], i % 4);
    }
    gz_free(order);
    return GRAZE_OK;
}

static graze_status make_batches(spring_set *set, gz_engine *engine) {
    gz_force *force = &set->force;
    const size_t count = set->springs.count;
    uint32_t *corners = GZ_NEW(&engine->arena, uint32_t, 2 * count);
    GZ_NEED(corners && (set->batches = GZ_NEW(&engine->arena, spring_batch, (count + 3) / 4)));
    for (size_t i = 0; i < count; i++) {
        const spring *each = &set->springs.items[i];
        GZ_TRY(
            gz_check_points(force->source, "spring", (graze_indices){&each->a, 1}, force->state));
        GZ_TRY(
            gz_check_points(force->source, "spring", (graze_indices){&each->b, 1}, far_state(set)));
    }
    GZ_TRY(sort_springs(set, corners));
    force->stencil =
        (gz_stencil){.corners = corners, .count = (uint32_t)count, .width = 2, .by_edges = true};
    set->runtime = &engine->runtime;
    set->runs = count_runs(set);
    force->add_force = add_force;
    force->add_stiffness = add_stiffness;
    force->add_both = add_both;
    return GRAZE_OK;
}

graze_status finish_springs(spring_set *set, gz_engine *engine, graze_status listing) {
    const graze_status status = listing == GRAZE_OK ? make_batches(set, engine) : listing;
    gz_array_free(&set->springs);
    gz_cell_set_free(&set->pairs);
    set->pairs = (gz_cell_set){0};
    return status;
}
