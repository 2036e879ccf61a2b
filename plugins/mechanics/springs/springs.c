/* Turns a list of springs into the batches that the kernels read. */
#include "springs.h"

#include "dynamics/solver.h"

#include "base/sort.h"

enum {
    SPRINGS_WORTH_A_TASK = 4096,
    /* With fewer, fetching the points from another core's cache costs more than threads save. */
    SPRINGS_WORTH_THREADS = 16384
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

graze_status warn_if_assembled(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    const gz_force *force = instance;
    const gz_group *group = force->state->group;
    if (force->stencil.count && gz_sofa_assembles(group) && group->ode_solver->implicit) {
        gz_warn_once(
            component,
            "its stiffness is in the matrix; SOFA's assembled one lacks some or all of it");
    }
    return GRAZE_OK;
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

static void run_job(void *context, size_t task, uint32_t worker) {
    const spring_job *job = context;
    const size_t run = 2 * task + job->parity;
    (void)worker;
    if (job->p) {
        GZ_KERNEL_FOR(job->set->runtime->simd, multiply_springs)(job, run);
    } else {
        GZ_KERNEL_FOR(job->set->runtime->simd, add_spring_forces)(job, run);
    }
}

static void run_all(spring_job job) {
    if (job.set->runs == 1) {
        run_job(&job, 0, 0);
        return;
    }
    for (job.parity = 0; job.parity < 2; job.parity++) {
        gz_parallel_for(job.set->runtime->pool, job.set->runs / 2, run_job, &job);
    }
}

static void add_force(gz_force *force, double *f) {
    run_all((spring_job){(const spring_set *)force, .out = f});
}

static void multiply(const gz_force *force, double factor, const double *p, double *sums) {
    run_all((spring_job){(const spring_set *)force, p, sums, .factor = factor});
}

static void add_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    const spring_set *set = (const spring_set *)force;
    const size_t slots = gz_slots_per_point(force->state), down = 2 * slots * slots;
    const uint32_t *places = force->stencil.places;
    for (size_t i = 0; i < force->stencil.count; i++, places += 2 * down) {
        const spring_tangents *batch = &set->tangents[set->lanes[i] / SPRING_LANES];
        const size_t lane = set->lanes[i] % SPRING_LANES;
        const gz_vec3 u = {batch->u[0][lane], batch->u[1][lane], batch->u[2][lane]};
        const double lateral = batch->lateral[lane] * factor;
        gz_mat3 across = gz_mat3_scale(gz_outer(u, u), batch->axial[lane] * factor);
        gz_add_diagonal(&across, gz_v3(lateral, lateral, lateral));
        const gz_mat3 own = gz_mat3_scale(across, -1);
        gz_add_block(blocks + places[0], own);
        gz_add_block(blocks + places[down + slots], own);
        if (places[slots] != force->stencil.ignored) {
            gz_add_block(blocks + places[slots], across);
        }
        if (places[down] != force->stencil.ignored) {
            gz_add_block(blocks + places[down], across);
        }
    }
}

static size_t first_spring(const spring_set *set, size_t run, size_t runs) {
    return set->springs.count * run / runs;
}

/* Whether each run of the sorted springs ends before the next but one begins. */
static bool runs_keep_apart(const spring_set *set, size_t runs) {
    const uint32_t *ends = set->force.stencil.corners;
    for (size_t run = 0; run + 2 < runs; run++) {
        const uint32_t limit = ends[2 * first_spring(set, run + 2, runs)];
        for (size_t i = first_spring(set, run, runs); i < first_spring(set, run + 1, runs); i++) {
            if (ends[2 * i + 1] >= limit) {
                return false;
            }
        }
    }
    return true;
}

static uint32_t count_runs(const spring_set *set) {
    const bool wanted = !set->force.second && set->springs.count >= SPRINGS_WORTH_THREADS;
    for (uint32_t runs = MOST_RUNS; wanted && runs >= 4; runs /= 2) {
        if (set->springs.count / runs >= SPRINGS_WORTH_A_TASK && runs_keep_apart(set, runs)) {
            return runs;
        }
    }
    return 1;
}

/* By their first ends. `order` has room for twice the springs. */
static void sort_springs(const spring_set *set, gz_keyed *order, uint32_t *corners) {
    const gz_force *force = &set->force;
    const size_t count = set->springs.count;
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
    }
}

/* A row is the springs of one lane: its key is what it lacks of the longest, and its index is its
 * first spring. Each run's rows are sorted, and padded to whole slices with empty ones. Sets
 * `first_slice` and `batch_count`. */
static void list_rows(spring_set *set, gz_keyed *rows, gz_keyed *spare) {
    const uint32_t *ends = set->force.stencil.corners;
    size_t count = 0;
    set->batch_count = 0;
    for (size_t run = 0; run < set->runs; run++) {
        const size_t first = count, end = first_spring(set, run + 1, set->runs);
        for (size_t i = first_spring(set, run, set->runs); i < end; count++) {
            gz_keyed *row = &rows[count];
            *row = (gz_keyed){LONGEST_ROW, (uint32_t)i};
            for (; i < end && row->key && ends[2 * i] == ends[2 * (size_t)row->index]; i++) {
                row->key--;
            }
        }
        gz_sort_by_key(rows + first, spare, count - first);
        for (; count % SPRING_LANES; count++) {
            rows[count] = (gz_keyed){LONGEST_ROW, rows[count - 1].index};
        }
        for (size_t i = first; i < count; i += SPRING_LANES) {
            set->batch_count += LONGEST_ROW - (uint32_t)rows[i].key;
        }
        set->first_slice[run + 1] = (uint32_t)(count / SPRING_LANES);
    }
}

/* A spare lane has the ends of its row's first spring, so it stays within its run's points. */
static void fill_lane(const spring_set *set, spring_slice *slice, size_t lane, gz_keyed row,
                      const gz_keyed *order) {
    slice->a[lane] = 4 * set->springs.items[order[row.index].index].a;
    for (uint32_t k = 0, at = slice->first_batch; at < slice->end_batch; k++, at++) {
        const bool spare = k + row.key >= LONGEST_ROW;
        const spring *each = &set->springs.items[order[row.index + (spare ? 0 : k)].index];
        spring_batch *batch = &set->batches[at];
        set->b[at][lane] = 4 * each->b;
        batch->slack[lane] =
            spare ? INFINITY : gz_max(set->shortest, each->tension_only ? each->length : 0);
        if (!spare) {
            batch->stiffness[lane] = each->stiffness;
            batch->damping[lane] = each->damping;
            batch->length[lane] = each->length;
            set->lanes[row.index + k] = at * SPRING_LANES + (uint32_t)lane;
        }
    }
}

static graze_status fill_slices(spring_set *set, gz_arena *arena, const gz_keyed *rows,
                                const gz_keyed *order) {
    const size_t count = set->first_slice[set->runs];
    GZ_NEED(set->slices = GZ_NEW(arena, spring_slice, count));
    GZ_NEED(set->batches = GZ_NEW(arena, spring_batch, set->batch_count));
    GZ_NEED(set->tangents = GZ_NEW(arena, spring_tangents, set->batch_count));
    GZ_NEED(set->b = gz_arena_alloc(arena, set->batch_count, sizeof *set->b));
    GZ_NEED(set->lanes = GZ_NEW(arena, uint32_t, set->springs.count));
    for (uint32_t i = 0, batch = 0; i < count; i++, rows += SPRING_LANES) {
        set->slices[i].first_batch = batch;
        set->slices[i].end_batch = batch += LONGEST_ROW - (uint32_t)rows->key;
        for (size_t lane = 0; lane < SPRING_LANES; lane++) {
            fill_lane(set, &set->slices[i], lane, rows[lane], order);
        }
    }
    return GRAZE_OK;
}

static graze_status make_batches(spring_set *set, gz_engine *engine) {
    gz_force *force = &set->force;
    const size_t count = set->springs.count;
    for (size_t i = 0; i < count; i++) {
        const spring *each = &set->springs.items[i];
        GZ_TRY(
            gz_check_points(force->source, "spring", (graze_indices){&each->a, 1}, force->state));
        GZ_TRY(
            gz_check_points(force->source, "spring", (graze_indices){&each->b, 1}, far_state(set)));
    }
    uint32_t *corners = GZ_NEW(&engine->arena, uint32_t, 2 * count);
    GZ_NEED(corners);
    gz_keyed *order = gz_alloc(3 * count + (size_t)MOST_RUNS * SPRING_LANES, sizeof *order);
    GZ_NEED(order);
    sort_springs(set, order, corners);
    force->stencil = (gz_stencil){.corners = corners, .count = (uint32_t)count, .width = 2};
    set->runs = count_runs(set);
    list_rows(set, order + 2 * count, order + count);
    const graze_status status = fill_slices(set, &engine->arena, order + 2 * count, order);
    gz_free(order);
    set->runtime = &engine->runtime;
    force->add_force = add_force;
    force->add_stiffness = add_stiffness;
    force->multiply = !force->second && force->state->kind == GZ_VEC3 ? multiply : NULL;
    return status;
}

graze_status finish_springs(spring_set *set, gz_engine *engine, graze_status listing) {
    const graze_status status = listing == GRAZE_OK ? make_batches(set, engine) : listing;
    gz_array_free(&set->springs);
    gz_cell_set_free(&set->pairs);
    set->pairs = (gz_cell_set){0};
    return status;
}
