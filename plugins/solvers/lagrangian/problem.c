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
    gz_free(self->schedule.memory);
    gz_free(self->responses.memory);
    gz_free(self->panels.memory);
    gz_free(self->vectors.memory);
}

static graze_status reserve_arrays(problem *self, const gz_constraint_set *set) {
    const size_t cells = set->blocks.count, links = set->terms.count;
    const size_t motion = 4 * links + RESPONSE_GROUP * (self->domains.count + 1);
    GZ_NEED(motion < UINT32_MAX && cells < UINT32_MAX / 3);
    const size_t per_link = sizeof(cell_link) + sizeof(quad) + sizeof(link_weights) +
                            sizeof(reach) + 2 * sizeof(gz_keyed) + 3 * sizeof(uint32_t);
    self->motion = reserve_scratch(&self->fixed, motion * sizeof(double) + cells * sizeof(cell) +
                                                     links * per_link);
    GZ_NEED(self->motion);
    self->cells = (cell *)(self->motion + motion);
    self->links = (cell_link *)(self->cells + cells);
    self->normals = (quad *)(self->links + links);
    self->weights = (link_weights *)(self->normals + links);
    self->reaches = (reach *)(self->weights + links);
    self->urgencies = (gz_keyed *)(self->reaches + links);
    self->places = (uint32_t *)(self->urgencies + 2 * links);
    self->link_terms = self->places + links;
    self->touched = self->link_terms + links;
    self->terms = set->terms.items;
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
    memset(self->motion, 0, (self->motion_count + 1) * sizeof(double));
}

/* What two cells share if one can disturb the other: an uncoupled slot, or a whole domain. */
static uint32_t region_of(const problem *self, const domain *owner, uint32_t slot) {
    return (owner->correction->inverse ? owner->place : self->place_of[slot]) / 4;
}

static void add_link(problem *self, cell *at, const gz_block_term *term, uint32_t place) {
    self->normals[self->link_count] = to_quad(term->rows.row[0]);
    self->link_terms[self->link_count] = (uint32_t)(term - self->terms);
    self->places[self->link_count++] = place;
    at->link_count++;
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
            add_link(self, at, term, self->place_of[term->slot]);
        }
    }
    at->uncoupled_count = at->link_count;
    for (const gz_block_term *term = terms; term < end && at->link_count < block->term_count;
         term++) {
        const domain *owner = domain_at(self, term->slot);
        if (owner && owner->correction->inverse &&
            !has_reach(self, at, self->domain_of[term->slot])) {
            add_reach(self, at, term, end);
        }
    }
}

/* Returns each block's cell, or null if memory runs out. Cells that disturb each other keep their
 * order, so a sweep gives the same result; but independent ones come side by side, where the
 * processor overlaps them. */
static const uint32_t *schedule_cells(problem *self, const gz_constraint_set *set) {
    const size_t count = set->blocks.count, regions = self->motion_count / 4;
    const size_t size = (2 * count + 1 + regions) * sizeof(uint32_t);
    uint32_t *levels = reserve_scratch(&self->schedule, size);
    if (!levels) {
        return NULL;
    }
    memset(levels, 0, size);
    uint32_t *starts = levels + count, *next_level = starts + count + 1;
    for (size_t i = 0; i < count; i++) {
        const gz_block_term *terms = self->terms + set->blocks.items[i].first_term;
        for (int pass = 0; pass < 2; pass++) {
            for (size_t k = 0; k < set->blocks.items[i].term_count; k++) {
                const domain *owner = domain_at(self, terms[k].slot);
                uint32_t *level = owner ? &next_level[region_of(self, owner, terms[k].slot)] : NULL;
                if (level && pass) {
                    *level = levels[i] + 1;
                } else if (level && *level > levels[i]) {
                    levels[i] = *level;
                }
            }
        }
        starts[levels[i] + 1]++;
    }
    for (size_t i = 0; i < count; i++) {
        starts[i + 1] += starts[i];
    }
    for (size_t i = 0; i < count; i++) {
        levels[i] = starts[levels[i]]++;
    }
    return levels;
}

static void start_cell(problem *self, cell *at, double regularization) {
    at->free = to_quad(at->block->violation);
    at->impulse = (quad){0};
    at->first_link = self->link_count;
    at->first_reach = self->reach_count;
    at->link_count = at->reach_count = 0;
    at->law = (uint8_t)at->block->law;
    at->rows = (uint8_t)at->block->rows;
    at->open = at->law != GZ_BILATERAL;
    at->known = false;
    at->regularization = (quad){0} + regularization;
    self->row_count += at->rows;
}

graze_status pose_problem(problem *self, gz_constraint_set *set, double regularization) {
    GZ_TRY(reserve_arrays(self, set));
    for (uint32_t i = 0; i < self->domains.count; i++) {
        self->domains.items[i].touched_count = 0;
    }
    place_slots(self, set);
    const uint32_t *cell_of = schedule_cells(self, set);
    GZ_NEED(cell_of);
    for (size_t i = 0; i < set->blocks.count; i++) {
        self->cells[cell_of[i]].block = &set->blocks.items[i];
    }
    for (cell *at = self->cells; at < self->cells + self->cell_count; at++) {
        start_cell(self, at, regularization);
        add_cell(self, at, at->block, set->terms.items + at->block->first_term);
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
