/* Solving for the columns of C Jt that acting cells need, eight cells at a time. */
#include "cell.h"

#include <stdlib.h>
#include <string.h>

enum {
    PANEL_CELLS = GZ_PANEL_LANES / 3,
    LEAST_WEIGHTED_LINKS = 4,
};

typedef struct batch {
    const problem *self;
    const domain *owner;
    size_t count; /* Of the problem's first `urgencies`. */
    size_t panel_size;
} batch;

static void load_lanes(const problem *self, const reach *part, double *lanes) {
    for (uint32_t i = part->first_link; i < part->first_link + part->link_count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            const size_t number = self->places[i] - part->place + axis;
            gz_store3(lanes + number * GZ_PANEL_LANES,
                      gz_mat3_column(self->terms[self->link_terms[i]].rows, (int)axis));
        }
    }
}

static void store_lanes(const domain *owner, const reach *part, const double *lanes) {
    const size_t count = 3 * (size_t)owner->touched_count, length = part->length;
    const double factor = owner->yield.compliance;
    for (size_t i = 0; i < length; i++) {
        const gz_vec3 rows = i < count ? gz_load3(lanes + i * GZ_PANEL_LANES) : gz_v3(0, 0, 0);
        part->response[i] = rows.x * factor;
        part->response[length + i] = rows.y * factor;
        part->response[2 * length + i] = rows.z * factor;
    }
}

static void panel_task(void *context, size_t task, uint32_t worker) {
    const batch *job = context;
    const problem *self = job->self;
    const gz_keyed *chosen = self->urgencies + task * PANEL_CELLS;
    const size_t left = job->count - task * PANEL_CELLS;
    const size_t count = left < PANEL_CELLS ? left : PANEL_CELLS;
    double *panel = (double *)self->panels.memory + worker * job->panel_size;
    memset(panel, 0, job->panel_size * sizeof *panel);
    for (size_t i = 0; i < count; i++) {
        load_lanes(self, &self->reaches[chosen[i].index], panel + 3 * i);
    }
    gz_inverse *inverse = job->owner->correction->inverse;
    inverse->solve_panel(inverse, panel, worker);
    for (size_t i = 0; i < count; i++) {
        store_lanes(job->owner, &self->reaches[chosen[i].index], panel + 3 * i);
    }
}

/* Chooses the reach that is asked for and all that are violated, and fills the last panel with
 * those that are nearest to it. Returns their number. */
static size_t choose_reaches(problem *self, const reach *asked) {
    size_t count = 0, needed = 0;
    for (uint32_t i = 0; i < self->reach_count; i++) {
        const reach *part = &self->reaches[i];
        if (part->domain == asked->domain && !part->response) {
            const cell *at = &self->cells[part->cell];
            const double gap = part != asked && at->open && is_zero(to_quad(at->block->impulse))
                                   ? gap_of(self, at)
                                   : -INFINITY;
            self->urgencies[count++] = (gz_keyed){gz_key_of_number(isnan(gap) ? INFINITY : gap), i};
            needed += gap < 0;
        }
    }
    needed = (needed + PANEL_CELLS - 1) / PANEL_CELLS * PANEL_CELLS;
    if (needed >= count) {
        return count;
    }
    gz_sort_by_key(self->urgencies, self->urgencies + count, count);
    /* Neighbours in the list lie near each other, and share most of their forward solves. */
    for (size_t i = 0; i < needed; i++) {
        self->urgencies[i].key = self->urgencies[i].index;
    }
    gz_sort_by_key(self->urgencies, self->urgencies + count, needed);
    return needed;
}

static graze_status find_responses(problem *self, const reach *asked) {
    const domain *owner = &self->domains.items[asked->domain];
    gz_pool *pool = self->engine->runtime.pool;
    batch job = {self, owner, choose_reaches(self, asked),
                 3 * (size_t)owner->touched_count * GZ_PANEL_LANES};
    gz_inverse *inverse = owner->correction->inverse;
    GZ_TRY(inverse->select(inverse, self->touched + owner->first_touched, owner->touched_count));
    GZ_NEED(
        reserve_scratch(&self->panels, gz_pool_threads(pool) * job.panel_size * sizeof(double)));
    for (size_t i = 0; i < job.count; i++) {
        reach *part = &self->reaches[self->urgencies[i].index];
        part->response = (double *)self->responses.memory + self->responses_used;
        self->responses_used += 3 * (size_t)part->length;
    }
    gz_parallel_for(pool, (job.count + PANEL_CELLS - 1) / PANEL_CELLS, panel_task, &job);
    return GRAZE_OK;
}

static void add_compliance(const problem *self, cell *at, const reach *part) {
    for (uint32_t i = part->first_link; i < part->first_link + part->link_count; i++) {
        for (size_t row = 0; row < 3; row++) {
            const double *motion =
                part->response + row * part->length + self->places[i] - part->place;
            at->compliance[row] += combine(self->links[i].columns, motion[0], motion[1], motion[2]);
        }
    }
}

/* Where a projection has taken a direction away, the block is singular; a trace of compliance on
 * the diagonal then keeps the other directions solvable. */
static gz_mat3 bilateral_steps(const cell *at) {
    const gz_mat3 block = {
        {to_vec3(at->compliance[0]), to_vec3(at->compliance[1]), to_vec3(at->compliance[2])}};
    const double trace = block.row[0].x + block.row[1].y + block.row[2].z;
    if (!(trace > 0)) {
        return (gz_mat3){0};
    }
    const gz_mat3 unit = gz_mat3_scale(block, 1 / trace);
    if (gz_mat3_determinant(unit) > 1e-14) {
        return gz_mat3_scale(gz_mat3_inverse(unit), at->gain / trace);
    }
    const gz_mat3 eased = gz_mat3_inverse(gz_mat3_add(unit, gz_mat3_scale(GZ_MAT3_IDENTITY, 1e-4)));
    return gz_mat3_scale(gz_mat3_mul(eased, gz_mat3_mul(unit, eased)), at->gain / trace);
}

static void find_steps(const problem *self, cell *at) {
    at->friction = at->block->friction;
    at->tolerance = at->block->tolerance;
    at->gain = at->block->gain;
    for (int row = 0; row < at->rows; row++) {
        at->compliance[row][row] += at->regularization[row];
    }
    const double normal = at->compliance[0][0];
    const double tangents = at->compliance[1][1] + at->compliance[2][2];
    const bool yields = normal > gz_max(self->least_compliance, 1e-14 * tangents);
    at->normal_step = yields ? 1 / normal : 0;
    at->tangent_step = tangents > 0 ? 2 / tangents : 0;
    if (at->law == GZ_BILATERAL && at->rows == 1) {
        at->inverse[0] = (quad){at->normal_step};
        at->inverse[1] = at->inverse[2] = (quad){0};
    } else if (at->law == GZ_BILATERAL) {
        const gz_mat3 steps = bilateral_steps(at);
        for (int axis = 0; axis < 3; axis++) {
            at->inverse[axis] = to_quad(gz_mat3_column(steps, axis));
        }
    } else if (!yields) {
        at->gain = 0;
    }
}

static void fill_links(problem *self, cell *at) {
    at->compliance[0] = at->compliance[1] = at->compliance[2] = (quad){0};
    for (uint32_t i = 0; i < at->link_count; i++) {
        cell_link *link = &self->links[at->first_link + i];
        const gz_block_term *term = &self->terms[self->link_terms[at->first_link + i]];
        const gz_mat3 columns = gz_mat3_transpose(term->rows);
        for (int axis = 0; axis < 3; axis++) {
            link->columns[axis] = to_quad(columns.row[axis]);
        }
        const domain *owner = &self->domains.items[self->domain_of[term->slot]];
        for (int row = 0; row < 3 && i < at->uncoupled_count; row++) {
            const gz_mat3 compliance =
                owner->correction->slot_compliance[term->slot - owner->first_slot];
            const gz_vec3 motion =
                gz_scale(gz_mat3_apply(compliance, term->rows.row[row]), owner->yield.compliance);
            link->response[row] = to_quad(motion);
            at->compliance[row] += combine(link->columns, motion.x, motion.y, motion.z);
        }
    }
}

static double overlap(const quad a[3], const quad b[3]) {
    return quad_dot(a[0], b[0]) + quad_dot(a[1], b[1]) + quad_dot(a[2], b[2]);
}

/* Whether `part` is a multiple of `base`, to rounding. */
static bool find_weight(const quad part[3], const quad base[3], double *weight) {
    *weight = overlap(part, base) / overlap(base, base);
    const quad rest[3] = {part[0] - base[0] * *weight, part[1] - base[1] * *weight,
                          part[2] - base[2] * *weight};
    return overlap(rest, rest) <= 1e-29 * overlap(part, part);
}

static bool find_weights(problem *self, const cell *at) {
    const cell_link *links = self->links + at->first_link;
    link_weights *weights = self->weights + at->first_link;
    bool alike = !at->reach_count && at->link_count >= LEAST_WEIGHTED_LINKS;
    for (uint32_t i = 0; alike && i < at->link_count; i++) {
        alike = find_weight(links[i].columns, links->columns, &weights[i].column) &&
                find_weight(links[i].response, links->response, &weights[i].response);
    }
    return alike;
}

bool learn_cell(problem *self, cell *at) {
    fill_links(self, at);
    at->weighted = find_weights(self, at);
    for (uint32_t i = 0; i < at->reach_count && !self->status; i++) {
        const reach *part = &self->reaches[at->first_reach + i];
        if (!part->response) {
            self->status = find_responses(self, part);
        }
        if (part->response) {
            add_compliance(self, at, part);
        }
    }
    find_steps(self, at);
    at->known = !self->status;
    return at->known;
}
