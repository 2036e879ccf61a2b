/* The numeric phase and the solves: the order of the work, and its sharing among threads. */
#include "cholesky.h"

#include <string.h>

/* An update matrix of fewer multiplications stays with one thread. */
enum {
    LEAST_SHARED_UPDATE = 60000
};

typedef struct elimination {
    const factor *self;
    const gz_mat3 *blocks;
    const front *at;
    double *scratch;
} elimination;

static void strip_task(void *context, size_t strip, uint32_t worker) {
    (void)worker;
    const elimination *job = context;
    GZ_KERNEL_FOR(job->self->simd, update_strip)(job->self, job->at, job->scratch, (uint32_t)strip);
}

static void process_front(elimination job, bool share) {
    const factor *self = job.self;
    const front *at = job.at;
    GZ_KERNEL_FOR(self->simd, eliminate_front)(self, at, job.blocks, job.scratch);
    const size_t strips = (3 * at->below + UPDATE_STRIP - 1) / UPDATE_STRIP;
    if (share && 13 * (size_t)at->pivots * at->below * at->below >= LEAST_SHARED_UPDATE) {
        gz_parallel_for(self->pool, strips, strip_task, &job);
    } else {
        for (size_t strip = 0; strip < strips; strip++) {
            strip_task(&job, strip, 0);
        }
    }
    GZ_KERNEL_FOR(self->simd, pass_on_updates)(self, at);
}

static void branch_task(void *context, size_t branch, uint32_t worker) {
    elimination job = *(const elimination *)context;
    const front *root = &job.self->fronts[job.self->branches[branch]];
    job.scratch += worker * job.self->scratch_size;
    for (job.at = &job.self->fronts[root->first_descendant]; job.at <= root; job.at++) {
        process_front(job, false);
    }
}

graze_status factorise(factor *self, const gz_block_matrix *matrix) {
    GZ_TRY(analyse(self, matrix));
    elimination job = {self, matrix->blocks, NULL, self->scratch};
    gz_parallel_for(self->pool, self->branch_count, branch_task, &job);
    for (uint32_t i = 0; i < self->front_count; i++) {
        job.at = &self->fronts[i];
        if (!self->in_branch[i]) {
            process_front(job, self->branch_count > 0);
        }
    }
    bool regular = true;
    for (size_t i = 0; i < 3 * (size_t)self->size; i++) {
        regular &= isfinite(self->inverse_pivots[i]) != 0;
    }
    return regular ? GRAZE_OK : GRAZE_DIVERGED;
}

static void forward_task(void *context, size_t branch, uint32_t worker) {
    const factor *self = context;
    const uint32_t root = self->branches[branch];
    for (uint32_t i = self->fronts[root].first_descendant; i <= root; i++) {
        GZ_KERNEL_FOR(self->simd, substitute_forward)
        (self, &self->fronts[i], self->column + (size_t)worker * self->tallest);
    }
}

static void backward_task(void *context, size_t branch, uint32_t worker) {
    const factor *self = context;
    const uint32_t root = self->branches[branch];
    for (uint32_t i = root + 1; i-- > self->fronts[root].first_descendant;) {
        GZ_KERNEL_FOR(self->simd, substitute_backward)
        (self, &self->fronts[i], self->column + (size_t)worker * self->tallest);
    }
}

static void substitute(factor *self) {
    gz_parallel_for(self->pool, self->branch_count, forward_task, self);
    for (uint32_t i = 0; i < self->front_count; i++) {
        if (!self->in_branch[i]) {
            GZ_KERNEL_FOR(self->simd, substitute_forward)(self, &self->fronts[i], self->column);
        }
    }
    for (uint32_t i = self->front_count; i-- > 0;) {
        if (!self->in_branch[i]) {
            GZ_KERNEL_FOR(self->simd, substitute_backward)(self, &self->fronts[i], self->column);
        }
    }
    gz_parallel_for(self->pool, self->branch_count, backward_task, self);
}

void solve_factorised(factor *self, const double *b, double *x) {
    for (size_t i = 0; i < self->size; i++) {
        gz_store3(self->vector + 3 * (size_t)self->position[i], gz_load3(b + 3 * i));
    }
    substitute(self);
    for (size_t i = 0; i < self->size; i++) {
        gz_store3(x + 3 * i, gz_load3(self->vector + 3 * (size_t)self->position[i]));
    }
}

enum {
    BLOCK_LANES = 3 * GZ_PANEL_LANES
};

static size_t lanes_size(const factor *self) {
    return (3 * (size_t)self->size + self->tallest) * GZ_PANEL_LANES;
}

graze_status select_rows(factor *self, const uint32_t *rows, size_t count) {
    if (!self->lanes) {
        const size_t workers = gz_pool_threads(self->pool);
        GZ_NEED(self->wanted = GZ_NEW(&self->arena, bool, self->front_count));
        GZ_NEED(self->loaded = GZ_NEW(&self->arena, bool, workers * self->front_count));
        GZ_NEED(self->lanes = GZ_NEW(&self->arena, double, workers *lanes_size(self)));
    }
    self->selected = rows;
    self->selected_count = count;
    memset(self->wanted, 0, self->front_count * sizeof(bool));
    for (size_t i = 0; i < count; i++) {
        uint32_t at = self->front_at[self->position[rows[i]]];
        for (; at != GZ_NONE && !self->wanted[at]; at = self->fronts[at].parent) {
            self->wanted[at] = true;
        }
    }
    return GRAZE_OK;
}

static bool any_load(const double *block) {
    uint64_t bits[BLOCK_LANES], any = 0;
    memcpy(bits, block, sizeof bits);
    for (size_t i = 0; i < BLOCK_LANES; i++) {
        any |= bits[i];
    }
    return any != 0;
}

void solve_panel(const factor *self, double *panel, uint32_t worker) {
    double *x = self->lanes + worker * lanes_size(self);
    bool *loaded = self->loaded + (size_t)worker * self->front_count;
    for (uint32_t i = 0; i < self->front_count; i++) {
        const front *at = &self->fronts[i];
        loaded[i] = false;
        if (self->wanted[i]) {
            memset(x + (size_t)at->first * BLOCK_LANES, 0, sizeof *x * BLOCK_LANES * at->pivots);
        }
    }
    for (size_t i = 0; i < self->selected_count; i++) {
        const size_t position = self->position[self->selected[i]];
        if (any_load(panel + i * BLOCK_LANES)) {
            loaded[self->front_at[position]] = true;
            memcpy(x + position * BLOCK_LANES, panel + i * BLOCK_LANES, sizeof *x * BLOCK_LANES);
        }
    }
    GZ_KERNEL_FOR(self->simd, substitute_lanes)(self, x, loaded);
    for (size_t i = 0; i < self->selected_count; i++) {
        const size_t position = self->position[self->selected[i]];
        memcpy(panel + i * BLOCK_LANES, x + position * BLOCK_LANES, sizeof *x * BLOCK_LANES);
    }
}
