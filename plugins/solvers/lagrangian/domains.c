/* The corrections' slots, and their response to the solved impulses. */
#include "domains.h"

#include <string.h>

graze_status start_domains(problem *self, gz_engine *engine) {
    if (self->engine) {
        return GRAZE_OK;
    }
    const size_t slots = engine->world.velocity_count / 3;
    GZ_NEED(self->domain_of = GZ_NEW(&engine->arena, uint32_t, slots));
    GZ_NEED(self->place_of = GZ_NEW(&engine->arena, uint32_t, slots));
    memset(self->domain_of, 0xff, slots * sizeof(uint32_t));
    if (gz_peek(engine->root, GZ_ROLE_PROJECTION, GZ_AT_OR_BELOW)) {
        GZ_NEED(self->projections = GZ_NEW(&engine->arena, gz_mat3, slots));
    }
    self->engine = engine;
    return GRAZE_OK;
}

graze_status add_domain(problem *self, const gz_component *source, const gz_correction *correction,
                        gz_yield yield) {
    const gz_state *state = correction->state;
    if (state && state->mapped) {
        return gz_refuse(source, "its state follows a mapping, so it cannot be corrected" GZ_HINT
                                 "put the correction beside the state that has the mass");
    }
    const domain added = {.correction = correction,
                          .first_slot =
                              state ? gz_slot(state, 0) : (uint32_t)(correction->group->first / 3),
                          .slot_count = state ? state->size * gz_slots_per_point(state)
                                              : (uint32_t)(correction->group->count / 3),
                          .prepares = correction->inverse && !correction->inverse->claimed,
                          .yield = yield};
    for (uint32_t slot = added.first_slot; slot < added.first_slot + added.slot_count; slot++) {
        if (self->domain_of[slot] != GZ_NONE) {
            return gz_refuse(source, "another constraint correction already moves its state");
        }
        self->domain_of[slot] = (uint32_t)self->domains.count;
    }
    if (correction->inverse) {
        correction->inverse->claimed = true;
    }
    GZ_NEED(gz_array_push(&self->domains, added));
    return GRAZE_OK;
}

graze_status prepare_domains(problem *self) {
    for (size_t i = 0; i < self->domains.count; i++) {
        domain *owner = &self->domains.items[i];
        const gz_correction *correction = owner->correction;
        owner->pushed = false;
        const graze_status status = owner->prepares && owner->slot_count
                                        ? correction->inverse->prepare(correction->inverse)
                                        : GRAZE_OK;
        if (status == GRAZE_DIVERGED) {
            gz_say(&self->engine->runtime.report, GRAZE_ERROR, correction->group->node->place,
                   "the system of this node is singular, so it has no compliance" GZ_HINT
                   "give every point a mass");
        }
        GZ_TRY(status);
    }
    return GRAZE_OK;
}

void read_projections(problem *self, double *probe) {
    const size_t slots = self->projections ? self->engine->world.velocity_count / 3 : 0;
    for (int axis = 0; axis < 3 && slots; axis++) {
        for (size_t slot = 0; slot < slots; slot++) {
            gz_store3(probe + 3 * slot, GZ_MAT3_IDENTITY.row[axis]);
        }
        gz_project_everywhere(self->engine, probe);
        for (size_t slot = 0; slot < slots; slot++) {
            self->projections[slot].row[axis] = gz_load3(probe + 3 * slot);
        }
    }
}

/* A force is what changes momentum. An uncoupled compliance need not be the inverse of the mass, so
 * a unit of impulse stands for the momentum that it really gives. */
static double newtons_per_impulse(const problem *self, const gz_block_term *terms, size_t count) {
    double sum = 0, weights = 0, fallback = 0;
    for (size_t i = 0; i < count; i++) {
        if (self->domain_of[terms[i].slot] == GZ_NONE) {
            continue;
        }
        const domain *owner = &self->domains.items[self->domain_of[terms[i].slot]];
        const gz_correction *correction = owner->correction;
        const size_t slot = terms[i].slot - owner->first_slot;
        const double momentum =
            !correction->slot_mass
                ? 1
                : correction->slot_mass[slot] * correction->slot_compliance[slot].row[0].x;
        const double weight = momentum > 0 ? gz_length_squared(terms[i].rows.row[0]) : 0;
        sum += weight * momentum * owner->yield.velocity;
        weights += weight;
        fallback = owner->yield.velocity;
    }
    return (weights > 0 ? sum / weights : fallback) / self->engine->world.dt;
}

static void apply_compliance(const domain *owner, double *change, double *spare) {
    const gz_correction *correction = owner->correction;
    const size_t first = 3 * (size_t)owner->first_slot, count = 3 * (size_t)owner->slot_count;
    if (correction->inverse) {
        gz_group_clear(correction->group, spare);
        memcpy(spare + first, change + first, count * sizeof *spare);
        correction->inverse->solve(correction->inverse, spare + correction->group->first);
        memcpy(change + first, spare + first, count * sizeof *spare);
        return;
    }
    for (size_t i = 0; i < owner->slot_count; i++) {
        double *slot = change + first + 3 * i;
        gz_store3(slot, gz_mat3_apply(correction->slot_compliance[i], gz_load3(slot)));
    }
}

static void add_impulse(problem *self, const gz_block_term *term, gz_vec3 impulse, double *change) {
    if (self->domain_of[term->slot] == GZ_NONE) {
        return;
    }
    domain *owner = &self->domains.items[self->domain_of[term->slot]];
    if (!owner->pushed) {
        owner->pushed = true;
        memset(change + 3 * (size_t)owner->first_slot, 0, sizeof(gz_vec3) * owner->slot_count);
    }
    gz_accumulate3(change + 3 * (size_t)term->slot, gz_mat3_apply_transposed(term->rows, impulse));
}

void spread_impulses(problem *self, gz_constraint_set *set, double *change, double *spare) {
    for (size_t b = 0; b < set->blocks.count; b++) {
        gz_constraint_block *block = &set->blocks.items[b];
        const gz_block_term *terms = set->terms.items + block->first_term;
        if (gz_length_squared(block->impulse) == 0) {
            continue;
        }
        block->to_newtons = newtons_per_impulse(self, terms, block->term_count);
        for (size_t i = 0; i < block->term_count; i++) {
            add_impulse(self, &terms[i], block->impulse, change);
        }
    }
    for (size_t i = 0; i < self->domains.count; i++) {
        if (self->domains.items[i].pushed) {
            apply_compliance(&self->domains.items[i], change, spare);
        }
    }
}
