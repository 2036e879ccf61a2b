#include "fans.h"

#include "base/sort.h"
#include "dynamics/solver.h"
#include "geometry/shape.h"
#include "world/mesh_parts.h"

#include <string.h>

/* In pairs of corners. */
enum {
    PAIRS_TO_A_SLAB = 1500, /* The least work that is worth a task. */
    /* With fewer, fetching the matrix from another core's cache costs more than threads save. */
    PAIRS_WORTH_THREADS = 24000
};

static int longest_axis(const gz_state *state) {
    const gz_aabb box = gz_points_bounds(state->rest, state->size);
    const gz_vec3 size = gz_sub(box.max, box.min);
    return size.x > gz_max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
}

/* `order` has room for twice the elements. */
static void sort_elements(const elements *self, graze_indices corners, gz_keyed *order) {
    const gz_state *state = self->force.state;
    const double *along = state->rest + longest_axis(state);
    const size_t count = corners.count / self->width;
    for (size_t i = 0; i < count; i++) {
        double place = 0;
        for (size_t k = 0; self->slab_count > 1 && k < self->width; k++) {
            place += along[3 * (size_t)corners.values[i * self->width + k]];
        }
        order[i] = (gz_keyed){gz_key_of_number(place), (uint32_t)i};
    }
    gz_sort_by_key(order, order + count, count);
}

static void cut_slabs(elements *self, graze_indices corners, const gz_keyed *order) {
    const size_t given = corners.count / self->width;
    const size_t groups = self->count / WIDEST_LANES;
    for (size_t i = 0; i < self->count; i++) {
        self->origins[i] = order[i < given ? i : given - 1].index;
        memcpy(self->corners + i * self->width,
               corners.values + (size_t)self->origins[i] * self->width,
               self->width * sizeof *corners.values);
    }
    for (size_t i = 0; i < self->slab_count; i++) {
        self->slabs[i].first = (uint32_t)(groups * i / self->slab_count) * WIDEST_LANES;
        self->slabs[i].end = (uint32_t)(groups * (i + 1) / self->slab_count) * WIDEST_LANES;
    }
}

/* `colours` has, for each point, a bit for the colour of every slab that holds it. */
static void colour_slabs(elements *self, uint32_t *colours) {
    for (uint32_t i = 0; i < self->slab_count; i++) {
        slab part = self->slabs[i];
        const size_t first = (size_t)part.first * self->width, end = (size_t)part.end * self->width;
        uint32_t taken = 0;
        for (size_t k = first; k < end; k++) {
            taken |= colours[self->corners[k]];
        }
        part.colour = (uint32_t)__builtin_ctz(~taken);
        for (size_t k = first; k < end; k++) {
            colours[self->corners[k]] |= 1U << part.colour;
        }
        uint32_t place = i;
        for (; place > 0 && self->slabs[place - 1].colour > part.colour; place--) {
            self->slabs[place] = self->slabs[place - 1];
        }
        self->slabs[place] = part;
    }
}

static bool number_edges(elements *self, slab *part, gz_cell_set *set) {
    uint32_t *next = self->edges_of_pair + (size_t)part->first * pairs_of(self->width);
    for (size_t element = part->first; element < part->end; element++) {
        const uint32_t *corners = self->corners + element * self->width;
        for (uint32_t i = 0; i < self->width; i++) {
            for (uint32_t j = i + 1; j < self->width; j++) {
                const bool rising = corners[i] < corners[j];
                const uint32_t ends[2] = {corners[rising ? i : j], corners[rising ? j : i]};
                if (!gz_cell_set_add(set, ends, next)) {
                    return false;
                }
                *next++ += part->first_edge;
            }
        }
    }
    return true;
}

static graze_status list_edges(elements *self, gz_arena *arena) {
    GZ_ARRAY(uint32_t) all = {0};
    bool enough = true;
    for (slab *part = self->slabs; part < self->slabs + self->slab_count && enough; part++) {
        gz_cell_set set = {.width = 2};
        part->first_edge = (uint32_t)(all.count / 2);
        enough = number_edges(self, part, &set);
        for (size_t i = 0; i < set.corners.count && enough; i++) {
            enough = gz_array_push(&all, set.corners.items[i]);
        }
        part->end_edge = (uint32_t)(all.count / 2);
        gz_cell_set_free(&set);
    }
    const size_t count = all.count / 2;
    self->force.stencil = (gz_stencil){
        gz_arena_copy(arena, all.items, all.count, sizeof *all.items), (uint32_t)count, .width = 2};
    gz_array_free(&all);
    GZ_NEED(enough && self->force.stencil.corners);
    return GRAZE_OK;
}

static bool make_sums(gz_arena *arena, size_t count, block_sums *sums) {
    *sums = (block_sums){gz_arena_alloc(arena, count, sizeof *sums->eights),
                         GZ_NEW(arena, double, count)};
    return sums->eights && sums->ninths;
}

static graze_status make_room_for_sums(elements *self, gz_arena *arena) {
    const gz_stencil *stencil = &self->force.stencil;
    const uint32_t points = self->point_count = self->force.state->size;
    GZ_NEED(make_sums(arena, stencil->count, &self->edge_sums));
    GZ_NEED(make_sums(arena, points, &self->point_sums));
    GZ_NEED(self->diagonal_of_point = GZ_NEW(arena, uint32_t, points));
    memset(self->diagonal_of_point, 0xff, points * sizeof(uint32_t));
    for (uint32_t i = 0; i < 2 * stencil->count; i++) {
        self->diagonal_of_point[stencil->corners[i]] = 2 * i + i % 2;
    }
    return GRAZE_OK;
}

graze_status lay_out_elements(elements *self, graze_indices corners, gz_arena *arena) {
    const size_t given = corners.count / self->width, pairs = pairs_of(self->width);
    const size_t count = (given + WIDEST_LANES - 1) / WIDEST_LANES * WIDEST_LANES;
    /* A multiple of four, so that two colours keep two threads busy. */
    const size_t slabs = count * pairs / PAIRS_TO_A_SLAB / 4 * 4;
    self->slab_count = slabs < 4      ? 1
                       : slabs < 32   ? 4
                       : slabs < 256  ? 8
                       : slabs < 2048 ? 16
                                      : MOST_SLABS;
    self->count = (uint32_t)count;
    GZ_NEED(self->targets = self->corners = GZ_NEW(arena, uint32_t, count * self->width));
    GZ_NEED(self->origins = GZ_NEW(arena, uint32_t, count));
    GZ_NEED(self->edges_of_pair = GZ_NEW(arena, uint32_t, count * pairs));
    gz_keyed *order = gz_alloc(2 * given, sizeof *order);
    uint32_t *colours = gz_alloc(self->force.state->size, sizeof *colours);
    const bool enough = order && colours;
    if (enough) {
        sort_elements(self, corners, order);
        cut_slabs(self, corners, order);
        colour_slabs(self, colours);
    }
    gz_free(order);
    gz_free(colours);
    GZ_NEED(enough);
    GZ_TRY(list_edges(self, arena));
    return make_room_for_sums(self, arena);
}

typedef struct slab_job {
    const elements *self;
    const slab *slabs;
    double *f;
    gz_mat3 *blocks;
    double factor;
    const double *p;
} slab_job;

static void run_slab(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const slab_job *job = context;
    if (job->blocks) {
        job->self->kernels->add_stiffness(job->self, job->slabs + task, job->blocks, job->factor);
    } else if (job->p) {
        job->self->kernels->multiply(job->self, job->slabs + task, job->factor, job->p, job->f);
    } else {
        job->self->kernels->add_forces(job->self, job->slabs + task, job->f);
    }
}

static void run_colours(slab_job job) {
    const elements *self = job.self;
    for (uint32_t first = 0, end = 0; first < self->slab_count; first = end) {
        while (end < self->slab_count && self->slabs[end].colour == self->slabs[first].colour) {
            end++;
        }
        job.slabs = self->slabs + first;
        gz_parallel_for(self->pool, end - first, run_slab, &job);
    }
}

static void add_force(gz_force *force, double *f) {
    const elements *self = (const elements *)force;
    run_colours((slab_job){self, .f = f + force->state->offset});
    if (self->fans) {
        self->fans->stale = true;
    }
}

static void multiply(const gz_force *force, double factor, const double *p, double *sums) {
    const elements *self = (const elements *)force;
    run_colours((slab_job){self, .f = sums, .factor = factor, .p = p});
    if (self->fans && self->fans->stale) { /* Other threads keep the line if it is only read. */
        self->fans->stale = false;
    }
}

/* A shift strains nothing, so each diagonal block is minus the sum of the others in its row. */
static void add_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    const elements *self = (const elements *)force;
    run_colours((slab_job){self, .blocks = blocks, .factor = factor});
    const block_sums sums = self->point_sums;
    for (size_t point = 0; point < self->point_count; point++) {
        if (self->diagonal_of_point[point] != GZ_NONE) {
            const double *s = sums.eights[point];
            const gz_mat3 sum = {{gz_load3(s), gz_load3(s + 3), {s[6], s[7], sums.ninths[point]}}};
            gz_add_block(blocks + force->stencil.places[self->diagonal_of_point[point]],
                         gz_mat3_scale(sum, -1));
        }
    }
    memset(sums.eights, 0, self->point_count * sizeof *sums.eights);
    memset(sums.ninths, 0, self->point_count * sizeof *sums.ninths);
}

/* Groups are not known yet. False only if there are linear solvers at or above the node, and all
 * are built and want blocks. */
static bool may_be_multiplied(const gz_node *node) {
    bool found = false;
    for (; node; node = node->parent) {
        for (const gz_component *at = gz_peek(node, GZ_ROLE_LINEAR_SOLVER, GZ_IN_NODE); at;
             at = at->next) {
            if (at->builder && at->builder->role == GZ_ROLE_LINEAR_SOLVER) {
                const gz_linear_solver *solver = at->product;
                if (!solver || solver->only_multiplies) {
                    return true;
                }
                found = true;
            }
        }
    }
    return !found;
}

graze_status measure_elements(elements *self, gz_arena *arena) {
    const size_t matrices = self->shares_stiffness ? WIDEST_LANES : self->count;
    const size_t bytes =
        self->count * self->kernels->shape_bytes + matrices * self->kernels->stiffness_bytes;
    GZ_NEED(self->shapes = gz_arena_alloc(arena, bytes, 1));
    const size_t numbers = 3 * (size_t)self->force.state->size;
    double *rest = gz_alloc(numbers + 1, sizeof *rest);
    GZ_NEED(rest);
    if (numbers) {
        memcpy(rest, self->force.state->rest, numbers * sizeof *rest);
    }
    const uint32_t flat = self->kernels->prepare(self, rest);
    gz_free(rest);
    if (flat != GZ_NONE) {
        return gz_refuse(self->force.source,
                         "element %u has no %s at rest" GZ_HINT
                         "remove it from the mesh, or move its corners apart",
                         self->origins[flat], self->width == 3 ? "area" : "volume");
    }
    self->multiplies = false;
    self->fans = NULL;
    /* The plan of hexahedra serves their forces too. */
    const bool wanted = self->width == 8 || may_be_multiplied(self->force.source->node);
    if (self->kernels->plan_products && self->count && wanted) {
        GZ_TRY(self->kernels->plan_products(self, arena));
    }
    self->force.multiply = self->multiplies ? multiply : NULL;
    return GRAZE_OK;
}

graze_status start_elements(elements *self, gz_engine *engine) {
    const bool large = (size_t)self->count * pairs_of(self->width) >= PAIRS_WORTH_THREADS;
    self->pool = large ? engine->runtime.pool : NULL;
    self->force.add_force = add_force;
    self->force.add_stiffness = add_stiffness;
    return gz_add_force(engine, &self->force);
}
