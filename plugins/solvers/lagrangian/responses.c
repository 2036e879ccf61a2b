/* Solving for the columns of C Jt that acting blocks need, eight blocks at a time. */
#include "block.h"

enum {
    PANEL_BLOCKS = GZ_PANEL_LANES / 3,
    PANELS_WORTH_THREADS = 6, /* With fewer, fetching the factors costs another core more. */
    LEAST_WEIGHTED_LINKS = 4, /* With fewer, weights save too little arithmetic. */
};

typedef struct batch {
    const problem *self;
    const compliance_block *owner;
    size_t count; /* Of the problem's first `chosen`. */
    size_t panel_size;
} batch;

static void load_lanes(const problem *self, const response_column *part, double *lanes) {
    for (uint32_t i = part->first_link; i < part->first_link + part->link_count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            const size_t number = self->places[i] - part->place + axis;
            gz_store3(lanes + number * GZ_PANEL_LANES,
                      gz_mat3_column(self->terms[self->link_terms[i]].rows, (int)axis));
        }
    }
}

static void store_lanes(const response_column *part, const double *lanes) {
    const compliance_block *owner = part->owner;
    const size_t count = 3 * (size_t)owner->touched_count, length = part->length;
    const double factor = owner->factors.compliance;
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
    const gz_keyed *chosen = self->chosen + task * PANEL_BLOCKS;
    const size_t left = job->count - task * PANEL_BLOCKS;
    const size_t count = left < PANEL_BLOCKS ? left : PANEL_BLOCKS;
    double *panel = (double *)self->panels.memory + worker * job->panel_size;
    memset(panel, 0, job->panel_size * sizeof *panel);
    for (size_t i = 0; i < count; i++) {
        load_lanes(self, &self->columns[chosen[i].index], panel + 3 * i);
    }
    gz_inverse *inverse = job->owner->correction->inverse;
    inverse->solve_panel(inverse, panel, worker);
    for (size_t i = 0; i < count; i++) {
        store_lanes(&self->columns[chosen[i].index], panel + 3 * i);
    }
}

/* Chooses the column that is asked for and all that are violated, and fills the last panel with
 * those that are nearest to violation. Returns their number. */
static size_t choose_columns(problem *self, const response_column *asked) {
    size_t count = 0, needed = 0;
    for (uint32_t i = 0; i < self->column_count; i++) {
        const response_column *part = &self->columns[i];
        if (part->owner == asked->owner && !part->response) {
            const solver_block *at = &self->blocks[part->block];
            const double gap = part != asked && at->open && is_zero(to_four(at->source->impulse))
                                   ? gap_of(self, at)
                                   : -INFINITY;
            self->chosen[count++] = (gz_keyed){gz_key_of_number(isnan(gap) ? INFINITY : gap), i};
            needed += gap < 0;
        }
    }
    needed = (needed + PANEL_BLOCKS - 1) / PANEL_BLOCKS * PANEL_BLOCKS;
    if (needed >= count) {
        return count;
    }
    gz_sort_by_key(self->chosen, self->chosen + count, count);
    /* Neighbours in the list lie near each other, and share most of their forward solves. */
    for (size_t i = 0; i < needed; i++) {
        self->chosen[i].key = self->chosen[i].index;
    }
    gz_sort_by_key(self->chosen, self->chosen + count, needed);
    return needed;
}

static graze_status find_responses(problem *self, const response_column *asked) {
    const compliance_block *owner = asked->owner;
    gz_pool *pool = self->engine->runtime.pool;
    batch job = {self, owner, choose_columns(self, asked),
                 3 * (size_t)owner->touched_count * GZ_PANEL_LANES};
    gz_inverse *inverse = owner->correction->inverse;
    GZ_TRY(inverse->select(inverse, self->touched + owner->first_touched, owner->touched_count));
    GZ_NEED(
        reserve_scratch(&self->panels, gz_pool_threads(pool) * job.panel_size * sizeof(double)));
    for (size_t i = 0; i < job.count; i++) {
        response_column *part = &self->columns[self->chosen[i].index];
        part->response = (double *)self->responses.memory + self->responses_used;
        self->responses_used += 3 * (size_t)part->length;
    }
    const size_t panels = (job.count + PANEL_BLOCKS - 1) / PANEL_BLOCKS;
    gz_parallel_for(panels >= PANELS_WORTH_THREADS ? pool : NULL, panels, panel_task, &job);
    return GRAZE_OK;
}

static void add_compliance(const problem *self, solver_block *at, const response_column *part) {
    for (uint32_t i = part->first_link; i < part->first_link + part->link_count; i++) {
        for (size_t row = 0; row < 3; row++) {
            const double *motion =
                part->response + row * part->length + self->places[i] - part->place;
            at->delassus[row] += combine(self->links[i].jacobian, motion[0], motion[1], motion[2]);
        }
    }
}

/* Where a projection has taken a direction away, the block is singular; a trace of compliance on
 * the diagonal then keeps the other directions solvable. */
static gz_mat3 bilateral_steps(const solver_block *at) {
    const gz_mat3 matrix = {
        {to_vec3(at->delassus[0]), to_vec3(at->delassus[1]), to_vec3(at->delassus[2])}};
    const double trace = matrix.row[0].x + matrix.row[1].y + matrix.row[2].z;
    if (!(trace > 0)) {
        return (gz_mat3){0};
    }
    const gz_mat3 unit = gz_mat3_scale(matrix, 1 / trace);
    if (gz_mat3_determinant(unit) > 1e-14) {
        return gz_mat3_scale(gz_mat3_inverse(unit), at->gain / trace);
    }
    const gz_mat3 eased = gz_mat3_inverse(gz_mat3_add(unit, gz_mat3_scale(GZ_MAT3_IDENTITY, 1e-4)));
    return gz_mat3_scale(gz_mat3_mul(eased, gz_mat3_mul(unit, eased)), at->gain / trace);
}

static void find_steps(const problem *self, solver_block *at) {
    at->friction = at->source->friction;
    at->tolerance = at->source->tolerance;
    at->gain = at->source->gain;
    for (int row = 0; row < at->rows; row++) {
        at->delassus[row][row] += at->regularization[row];
    }
    const double normal = at->delassus[0][0];
    const double tangents = at->delassus[1][1] + at->delassus[2][2];
    const bool yields = normal > gz_max(self->least_compliance, 1e-14 * tangents);
    at->normal_step = yields ? 1 / normal : 0;
    at->tangent_step = tangents > 0 ? 2 / tangents : 0;
    if (at->law == GZ_BILATERAL && at->rows == 1) {
        at->inverse[0] = (gz_four){at->normal_step};
        at->inverse[1] = at->inverse[2] = (gz_four){0};
    } else if (at->law == GZ_BILATERAL) {
        const gz_mat3 steps = bilateral_steps(at);
        for (int axis = 0; axis < 3; axis++) {
            at->inverse[axis] = to_four(gz_mat3_column(steps, axis));
        }
    } else if (!yields) {
        at->gain = 0;
    }
}

static gz_mat3 slot_compliance(const problem *self, const solver_block *at, uint32_t slot) {
    const compliance_block *owner = compliance_at(self, slot);
    if (owner != &self->bodies) {
        return owner->correction->slot_compliance[slot - owner->first_slot];
    }
    const gz_coupled_body *body = gz_coupled(self->coupling, body_in_slot(self, slot));
    return gz_mat3_scale((slot - self->deformable_slots) % 2
                             ? body->inverse_inertia
                             : gz_mat3_scale(GZ_MAT3_IDENTITY, body->inverse_mass),
                         at->source->to_newtons);
}

static void fill_links(problem *self, solver_block *at) {
    at->delassus[0] = at->delassus[1] = at->delassus[2] = (gz_four){0};
    for (uint32_t i = 0; i < at->link_count; i++) {
        block_link *link = &self->links[at->first_link + i];
        const gz_block_term *term = &self->terms[self->link_terms[at->first_link + i]];
        const gz_mat3 columns = gz_mat3_transpose(term->rows);
        for (int axis = 0; axis < 3; axis++) {
            link->jacobian[axis] = to_four(columns.row[axis]);
        }
        const compliance_block *owner = compliance_at(self, term->slot);
        for (int row = 0; row < 3 && i < at->uncoupled_count; row++) {
            const gz_mat3 compliance = slot_compliance(self, at, term->slot);
            const gz_vec3 motion =
                gz_scale(gz_mat3_apply(compliance, term->rows.row[row]), owner->factors.compliance);
            link->response[row] = to_four(motion);
            at->delassus[row] += combine(link->jacobian, motion.x, motion.y, motion.z);
        }
    }
}

static double overlap(const gz_four a[3], const gz_four b[3]) {
    return four_dot(a[0], b[0]) + four_dot(a[1], b[1]) + four_dot(a[2], b[2]);
}

/* Whether `part` is a multiple of `base`, to rounding. */
static bool find_weight(const gz_four part[3], const gz_four base[3], double *weight) {
    *weight = overlap(part, base) / overlap(base, base);
    const gz_four rest[3] = {part[0] - base[0] * *weight, part[1] - base[1] * *weight,
                             part[2] - base[2] * *weight};
    return overlap(rest, rest) <= 1e-29 * overlap(part, part);
}

static bool find_weights(problem *self, const solver_block *at) {
    const block_link *links = self->links + at->first_link;
    link_weights *weights = self->weights + at->first_link;
    bool alike = !at->column_count && at->link_count >= LEAST_WEIGHTED_LINKS;
    for (uint32_t i = 0; alike && i < at->link_count; i++) {
        alike = find_weight(links[i].jacobian, links->jacobian, &weights[i].jacobian) &&
                find_weight(links[i].response, links->response, &weights[i].response);
    }
    return alike;
}

bool assemble_block(problem *self, solver_block *at) {
    fill_links(self, at);
    at->weighted = find_weights(self, at);
    for (uint32_t i = 0; i < at->column_count && !self->status; i++) {
        const response_column *part = &self->columns[at->first_column + i];
        if (!part->response) {
            self->status = find_responses(self, part);
        }
        if (part->response) {
            add_compliance(self, at, part);
        }
    }
    find_steps(self, at);
    at->assembled = !self->status;
    return at->assembled;
}
