/* From a set of constraints to cells, links and reaches. */
#include "cell.h"

#include <string.h>

void *reserve_scratch(scratch *self, size_t size) {
    if (size > self->size || !self->memory) {
        gz_free(self->memory);
        self->memory = gz_alloc_aligned(2, size + 64);
        self->size = self->memory ? 2 * size : 0;
    }
    return self->memory;
}

void free_problem(problem *self) {
    gz_array_free(&self->domains);
    gz_free(self->fixed.memory);
    gz_free(self->responses.memory);
    gz_free(self->panels.memory);
    gz_free(self->vectors.memory);
}

static graze_status reserve_arrays(problem *self, const gz_constraint_set *set) {
    const size_t cells = set->blocks.count, links = set->terms.count;
    const size_t motion = 4 * links + RESPONSE_GROUP * (self->domains.count + 1);
    GZ_NEED(motion < UINT32_MAX && cells < UINT32_MAX / 3);
    const size_t per_link =
        sizeof(cell_link) + sizeof(reach) + sizeof(urgency) + 2 * sizeof(uint32_t);
    self->motion = reserve_scratch(&self->fixed, motion * sizeof(double) + cells * sizeof(cell) +
                                                     links * per_link);
    GZ_NEED(self->motion);
    self->cells = (cell *)(self->motion + motion);
    self->links = (cell_link *)(self->cells + cells);
    self->reaches = (reach *)(self->links + links);
    self->urgencies = (urgency *)(self->reaches + links);
    self->places = (uint32_t *)(self->urgencies + links);
    self->touched = self->places + links;
    self->cell_count = (uint32_t)cells;
    self->link_count = self->reach_count = self->row_count = self->motion_count = 0;
    return GRAZE_OK;
}

static domain *domain_at(const problem *self, uint32_t slot) {
    return self->domain_of[slot] == GZ_NONE ? NULL : &self->domains.items[self->domain_of[slot]];
}

/* Gives each touched slot its place in `motion`: first those of each coupled domain side by side,
 * then the uncoupled ones, a quad each. */
static void place_slots(problem *self, const gz_constraint_set *set) {
    const gz_block_term *terms = set->terms.items, *end = terms + set->terms.count;
    for (const gz_block_term *term = terms; term < end; term++) {
        self->place_of[term->slot] = GZ_NONE;
    }
    for (const gz_block_term *term = terms; term < end; term++) {
        domain *owner = domain_at(self, term->slot);
        if (owner && owner->correction->inverse && self->place_of[term->slot] == GZ_NONE) {
            self->place_of[term->slot] = owner->touched_count++;
        }
    }
    uint32_t touched = 0;
    for (domain *owner = self->domains.items; owner < self->domains.items + self->domains.count;
         owner++) {
        owner->first_touched = touched;
        owner->place = self->motion_count;
        touched += owner->touched_count;
        self->motion_count += response_length(owner);
    }
    for (const gz_block_term *term = terms; term < end; term++) {
        const domain *owner = domain_at(self, term->slot);
        uint32_t *place = &self->place_of[term->slot];
        if (owner && owner->correction->inverse) {
            self->touched[owner->first_touched + *place] =
                term->slot - (uint32_t)(owner->correction->group->first / 3);
        } else if (owner && *place == GZ_NONE) {
            *place = self->motion_count;
            self->motion_count += 4;
        }
    }
    memset(self->motion, 0, self->motion_count * sizeof(double));
}

static cell_link *add_link(problem *self, cell *at, const gz_block_term *term, uint32_t place) {
    self->places[self->link_count] = place;
    cell_link *link = &self->links[self->link_count++];
    for (int axis = 0; axis < 3; axis++) {
        link->columns[axis] = to_quad(gz_mat3_column(term->rows, axis));
    }
    at->link_count++;
    return link;
}

static void add_uncoupled_link(problem *self, cell *at, const gz_block_term *term,
                               const domain *owner) {
    cell_link *link = add_link(self, at, term, self->place_of[term->slot]);
    const gz_mat3 compliance = owner->correction->slot_compliance[term->slot - owner->first_slot];
    for (int row = 0; row < 3; row++) {
        const gz_vec3 motion =
            gz_scale(gz_mat3_apply(compliance, term->rows.row[row]), owner->yield.compliance);
        link->response[row] = to_quad(motion);
        at->compliance[row] += combine(link->columns, motion.x, motion.y, motion.z);
    }
    at->uncoupled_count++;
}

static bool has_reach(const problem *self, const cell *at, uint32_t index) {
    for (uint32_t i = 0; i < at->reach_count; i++) {
        if (self->reaches[at->first_reach + i].domain == index) {
            return true;
        }
    }
    return false;
}

/* With the links of all the terms from `term` on that lie in its domain. */
static void add_reach(problem *self, cell *at, const gz_block_term *term,
                      const gz_block_term *end) {
    const uint32_t index = self->domain_of[term->slot];
    const domain *owner = &self->domains.items[index];
    reach *part = &self->reaches[self->reach_count++];
    *part = (reach){.cell = (uint32_t)(at - self->cells),
                    .domain = index,
                    .first_link = self->link_count,
                    .place = owner->place,
                    .length = response_length(owner)};
    for (; term < end; term++) {
        if (self->domain_of[term->slot] == index) {
            add_link(self, at, term, owner->place + 3 * self->place_of[term->slot]);
            part->link_count++;
        }
    }
    at->reach_count++;
    at->regularization += owner->correction->regularization;
}

static void add_cell(problem *self, cell *at, const gz_constraint_block *block,
                     gz_block_term *terms) {
    const gz_block_term *end = terms + block->term_count;
    for (gz_block_term *term = terms; term < end; term++) {
        const domain *owner = domain_at(self, term->slot);
        if (owner && self->projections) {
            term->rows = gz_mat3_mul(term->rows, self->projections[term->slot]);
        }
        if (owner && !owner->correction->inverse) {
            add_uncoupled_link(self, at, term, owner);
        }
    }
    for (const gz_block_term *term = terms; term < end; term++) {
        const domain *owner = domain_at(self, term->slot);
        if (owner && owner->correction->inverse &&
            !has_reach(self, at, self->domain_of[term->slot])) {
            add_reach(self, at, term, end);
        }
    }
}

graze_status pose_problem(problem *self, gz_constraint_set *set, double regularization) {
    GZ_TRY(reserve_arrays(self, set));
    for (uint32_t i = 0; i < self->domains.count; i++) {
        self->domains.items[i].touched_count = 0;
    }
    if (set->terms.count) {
        place_slots(self, set);
    }
    for (size_t i = 0; i < set->blocks.count; i++) {
        const gz_constraint_block *block = &set->blocks.items[i];
        self->cells[i] = (cell){.free = to_quad(block->violation),
                                .friction = block->friction,
                                .regularization = regularization,
                                .first_link = self->link_count,
                                .first_reach = self->reach_count,
                                .law = (uint8_t)block->law,
                                .rows = (uint8_t)block->rows,
                                .pushes_only = block->law != GZ_BILATERAL,
                                .tolerance = block->tolerance,
                                .gain = block->gain};
        add_cell(self, &self->cells[i], block, set->terms.items + block->first_term);
        self->row_count += block->rows;
    }
    size_t numbers = 0;
    for (uint32_t i = 0; i < self->reach_count; i++) {
        numbers += 3 * (size_t)self->reaches[i].length;
    }
    self->responses_used = 0;
    self->status = GRAZE_OK;
    GZ_NEED(reserve_scratch(&self->responses, numbers * sizeof(double)));
    return GRAZE_OK;
}
