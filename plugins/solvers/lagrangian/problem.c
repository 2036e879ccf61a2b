/* Laying out a set of constraints as blocks, with their links and response columns. */
#include "block.h"

#include "dynamics/results.h"

void *reserve_scratch(scratch *self, size_t size) {
    if (size > self->size || !self->memory) {
        gz_free(self->memory);
        self->memory = gz_alloc_aligned(2, size + 64);
        self->size = self->memory ? 2 * size : 0;
    }
    return self->memory;
}

void free_problem(problem *self) {
    gz_free(self->fixed.memory);
    gz_free(self->schedule.memory);
    gz_free(self->responses.memory);
    gz_free(self->panels.memory);
    gz_free(self->vectors.memory);
    gz_array_free(&self->place_of);
    gz_array_free(&self->held);
    gz_array_free(&self->order);
}

static graze_status reserve_arrays(problem *self, const gz_constraint_set *set) {
    const size_t blocks = set->blocks.count, links = set->terms.count;
    const size_t motion =
        4 * links + RESPONSE_GROUP * (size_t)(self->compliances_end - self->compliances + 1);
    GZ_NEED(gz_array_reserve(&self->place_of, set->world->velocity_count / 3));
    GZ_NEED(motion < UINT32_MAX && blocks < UINT32_MAX / 3);
    const size_t per_link = sizeof(block_link) + sizeof(gz_four) + sizeof(link_weights) +
                            sizeof(response_column) + 2 * sizeof(gz_keyed) + 3 * sizeof(uint32_t);
    self->motion = reserve_scratch(
        &self->fixed, motion * sizeof(double) + blocks * sizeof(solver_block) + links * per_link);
    GZ_NEED(self->motion);
    self->blocks = (solver_block *)(self->motion + motion);
    self->links = (block_link *)(self->blocks + blocks);
    self->normals = (gz_four *)(self->links + links);
    self->weights = (link_weights *)(self->normals + links);
    self->columns = (response_column *)(self->weights + links);
    self->chosen = (gz_keyed *)(self->columns + links);
    self->places = (uint32_t *)(self->chosen + 2 * links);
    self->link_terms = self->places + links;
    self->touched = self->link_terms + links;
    self->terms = set->terms.items;
    self->block_count = (uint32_t)blocks;
    self->link_count = self->column_count = self->row_count = self->motion_count = 0;
    return GRAZE_OK;
}

/* Gives each touched slot its place in `motion`: first those of each coupled compliance side by
 * side, then the uncoupled ones, four numbers each. */
static void place_slots(problem *self, const gz_constraint_set *set) {
    const gz_block_term *terms = set->terms.items, *end = terms + set->terms.count;
    for (const gz_block_term *term = terms; term < end; term++) {
        self->place_of.items[term->slot] = GZ_NONE;
    }
    for (const gz_block_term *term = terms; term < end; term++) {
        compliance_block *owner = compliance_at(self, term->slot);
        if (owner && owner->correction->inverse && self->place_of.items[term->slot] == GZ_NONE) {
            self->place_of.items[term->slot] = owner->touched_count++;
        }
    }
    uint32_t touched = 0;
    for (compliance_block *owner = self->compliances; owner < self->compliances_end; owner++) {
        owner->first_touched = touched;
        owner->place = self->motion_count;
        touched += owner->touched_count;
        self->motion_count += response_length(owner);
    }
    for (const gz_block_term *term = terms; term < end; term++) {
        const compliance_block *owner = compliance_at(self, term->slot);
        uint32_t *place = &self->place_of.items[term->slot];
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

/* What two blocks share if one can disturb the other: an uncoupled slot, or a whole coupled
 * compliance. */
static uint32_t region_of(const problem *self, const compliance_block *owner, uint32_t slot) {
    return (owner->correction->inverse ? owner->place : self->place_of.items[slot]) / 4;
}

static void add_link(problem *self, solver_block *at, const gz_block_term *term, uint32_t place) {
    self->normals[self->link_count] = to_four(term->rows.row[0]);
    self->link_terms[self->link_count] = (uint32_t)(term - self->terms);
    self->places[self->link_count++] = place;
    at->link_count++;
}

static bool has_column(const problem *self, const solver_block *at, const compliance_block *owner) {
    for (uint32_t i = 0; i < at->column_count; i++) {
        if (self->columns[at->first_column + i].owner == owner) {
            return true;
        }
    }
    return false;
}

/* With the links of all the terms from `term` on that lie in its compliance. */
static void add_column(problem *self, solver_block *at, const gz_block_term *term,
                       const gz_block_term *end) {
    const compliance_block *owner = compliance_at(self, term->slot);
    response_column *part = &self->columns[self->column_count++];
    *part = (response_column){.block = (uint32_t)(at - self->blocks),
                              .owner = owner,
                              .first_link = self->link_count,
                              .place = owner->place,
                              .length = response_length(owner)};
    for (; term < end; term++) {
        if (compliance_at(self, term->slot) == owner) {
            add_link(self, at, term, owner->place + 3 * self->place_of.items[term->slot]);
            part->link_count++;
        }
    }
    at->column_count++;
    at->regularization += owner->correction->regularization;
}

static void add_block(problem *self, solver_block *at, const gz_constraint_block *block,
                      gz_block_term *terms) {
    const gz_block_term *end = terms + block->term_count;
    for (gz_block_term *term = terms; term < end; term++) {
        const compliance_block *owner = compliance_at(self, term->slot);
        at->on_body |= owner == &self->bodies;
        if (owner && owner != &self->bodies && self->projections) {
            term->rows = gz_mat3_mul(term->rows, self->projections[term->slot]);
        }
        if (owner && !owner->correction->inverse) {
            add_link(self, at, term, self->place_of.items[term->slot]);
        }
    }
    at->uncoupled_count = at->link_count;
    for (const gz_block_term *term = terms; term < end && at->link_count < block->term_count;
         term++) {
        const compliance_block *owner = compliance_at(self, term->slot);
        if (owner && owner->correction->inverse && !has_column(self, at, owner)) {
            add_column(self, at, term, end);
        }
    }
}

/* Level scheduling: returns each block's place, or null if memory runs out. Blocks that disturb
 * each other keep their order, so a sweep gives the same result; but independent ones come side by
 * side, where the processor overlaps them. */
static const uint32_t *schedule_blocks(problem *self, const gz_constraint_set *set) {
    const size_t count = set->blocks.count, regions = self->motion_count / 4;
    const size_t size = (2 * count + 1 + regions) * sizeof(uint32_t);
    uint32_t *levels = reserve_scratch(&self->schedule, size);
    if (!levels) {
        return NULL;
    }
    memset(levels, 0, size);
    uint32_t *starts = levels + count, *next_level = starts + count + 1;
    for (size_t nth = 0; nth < count; nth++) {
        const size_t i = self->order.count ? self->order.items[nth].index : nth;
        const gz_block_term *terms = self->terms + set->blocks.items[i].first_term;
        for (int pass = 0; pass < 2; pass++) {
            for (size_t k = 0; k < set->blocks.items[i].term_count; k++) {
                const compliance_block *owner = compliance_at(self, terms[k].slot);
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

static void start_block(problem *self, solver_block *at, double regularization) {
    at->free = to_four(at->source->violation);
    at->impulse = (gz_four){0};
    at->first_link = self->link_count;
    at->first_column = self->column_count;
    at->link_count = at->column_count = 0;
    at->law = (uint8_t)at->source->law;
    at->rows = (uint8_t)at->source->rows;
    at->open = at->law != GZ_BILATERAL;
    at->assembled = at->on_body = false;
    at->regularization = (gz_four){0} + regularization;
    self->row_count += at->rows;
}

/* Before the rows are projected. */
static graze_status list_held_terms(problem *self, const gz_constraint_set *set) {
    const bool wanted =
        self->projections && (self->lists_held || gz_records_reactions(self->engine));
    self->held.count = 0;
    for (size_t i = 0; wanted && i < set->blocks.count; i++) {
        const gz_constraint_block *block = &set->blocks.items[i];
        for (size_t k = 0; k < block->term_count; k++) {
            gz_block_term term = set->terms.items[block->first_term + k];
            if (term.slot >= self->deformable_slots) {
                continue;
            }
            const gz_mat3 kept = self->projections[term.slot];
            if (kept.row[0].x + kept.row[1].y + kept.row[2].z != 3) {
                term.rows = gz_mat3_add(term.rows, gz_mat3_scale(gz_mat3_mul(term.rows, kept), -1));
                GZ_NEED(gz_array_push(&self->held, (held_term){block, term}));
            }
        }
    }
    return GRAZE_OK;
}

graze_status pose_problem(problem *self, gz_constraint_set *set, double regularization) {
    GZ_TRY(reserve_arrays(self, set));
    GZ_TRY(list_held_terms(self, set));
    for (compliance_block *owner = self->compliances; owner < self->compliances_end; owner++) {
        owner->touched_count = 0;
    }
    place_slots(self, set);
    const uint32_t *position_of = schedule_blocks(self, set);
    GZ_NEED(position_of);
    for (size_t i = 0; i < set->blocks.count; i++) {
        self->blocks[position_of[i]].source = &set->blocks.items[i];
    }
    for (solver_block *at = self->blocks; at < self->blocks + self->block_count; at++) {
        start_block(self, at, regularization);
        add_block(self, at, at->source, set->terms.items + at->source->first_term);
    }
    size_t numbers = 0;
    for (uint32_t i = 0; i < self->column_count; i++) {
        numbers += 3 * (size_t)self->columns[i].length;
    }
    self->responses_used = 0;
    self->status = GRAZE_OK;
    GZ_NEED(reserve_scratch(&self->responses, numbers * sizeof(double)));
    return GRAZE_OK;
}
