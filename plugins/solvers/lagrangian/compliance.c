/* The corrections' slots, and their response to the solved impulses. */
#include "problem.h"

#include "dynamics/results.h"
#include "graph/graph.h"

gz_component *next_product(const gz_engine *engine, gz_component *after, gz_role role) {
    gz_component *at = after;
    do {
        at = gz_next_component(engine->root->graph, at);
    } while (at && (at->builder->role != role || !at->product));
    return at;
}

static graze_status claim_slots(problem *self, const gz_component *source,
                                gz_correction_factors factors) {
    const gz_correction *correction = source->product;
    const gz_state *state = correction->state;
    if (state && state->mapped) {
        return gz_refuse(source, "its state follows a mapping, so it cannot be corrected" GZ_HINT
                                 "put the correction beside the state that has the mass");
    }
    compliance_block *added = self->compliances_end++;
    *added = (compliance_block){.correction = correction,
                                .first_slot = state ? gz_slot(state, 0)
                                                    : (uint32_t)(correction->group->first / 3),
                                .slot_count = state ? state->size * gz_slots_per_point(state)
                                                    : (uint32_t)(correction->group->count / 3),
                                .factors = factors};
    for (uint32_t slot = added->first_slot; slot < added->first_slot + added->slot_count; slot++) {
        if (self->compliance_of[slot]) {
            return gz_refuse(source, "another constraint correction already moves its state");
        }
        self->compliance_of[slot] = added;
    }
    return GRAZE_OK;
}

graze_status find_compliances(problem *self, bool on_velocities, bool built) {
    static const gz_correction uncoupled;
    gz_engine *engine = self->engine;
    gz_arena *arena = gz_derived_arena(engine);
    const size_t slots = engine->world.deformable_velocities / 3;
    size_t count = 0;
    for (gz_component *at = NULL; (at = next_product(engine, at, GZ_ROLE_CORRECTION));) {
        count++;
    }
    const bool projects = gz_peek(engine->root, GZ_ROLE_PROJECTION, GZ_AT_OR_BELOW);
    self->projections = projects ? GZ_NEW(arena, gz_mat3, slots) : NULL;
    self->compliances = self->compliances_end = GZ_NEW(arena, compliance_block, count);
    self->compliance_of = GZ_NEW(arena, compliance_block *, slots);
    self->deformable_slots = (uint32_t)slots;
    self->bodies.correction = &uncoupled;
    GZ_NEED(self->compliances && self->compliance_of && (self->projections || !projects));
    for (gz_component *at = NULL; (at = next_product(engine, at, GZ_ROLE_CORRECTION));) {
        const gz_correction *correction = at->product;
        gz_correction_factors factors =
            on_velocities ? correction->on_velocities : correction->on_positions;
        factors.compliance = built || correction->inverse ? factors.compliance : 1;
        GZ_TRY(claim_slots(self, at, factors));
    }
    return GRAZE_OK;
}

void reset_inverses(problem *self) {
    for (compliance_block *owner = self->compliances; owner < self->compliances_end; owner++) {
        owner->pushed = false;
        if (owner->correction->inverse) {
            owner->correction->inverse->ready = false;
        }
    }
}

/* Several corrections may share an inverse, which is prepared once. */
graze_status prepare_inverses(problem *self, bool only_touched) {
    for (const compliance_block *owner = self->compliances; owner < self->compliances_end;
         owner++) {
        const gz_correction *correction = owner->correction;
        if (!correction->inverse || correction->inverse->ready ||
            !(only_touched ? owner->touched_count : owner->slot_count)) {
            continue;
        }
        correction->inverse->ready = true;
        const graze_status status = correction->inverse->prepare(correction->inverse);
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
    const size_t slots = self->projections ? self->engine->world.deformable_velocities / 3 : 0;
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
double newtons_per_impulse(const problem *self, const gz_constraint_block *block) {
    const gz_block_term *terms = self->terms + block->first_term;
    double sum = 0, weights = 0, fallback = 0;
    for (size_t i = 0; i < block->term_count; i++) {
        const compliance_block *owner = compliance_at(self, terms[i].slot);
        if (owner == &self->bodies) {
            fallback = fallback > 0 ? fallback : 1;
        }
        if (!owner || owner == &self->bodies) {
            continue;
        }
        const gz_correction *correction = owner->correction;
        const size_t slot = terms[i].slot - owner->first_slot;
        const double momentum =
            !correction->slot_mass
                ? 1
                : correction->slot_mass[slot] * correction->slot_compliance[slot].row[0].x;
        const double weight = momentum > 0 ? gz_length_squared(terms[i].rows.row[0]) : 0;
        sum += weight * momentum * owner->factors.velocity;
        weights += weight;
        fallback = owner->factors.velocity;
    }
    return (weights > 0 ? sum / weights : fallback) / self->engine->world.dt;
}

static void apply_compliance(const compliance_block *owner, double *change, double *spare) {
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
    compliance_block *owner = compliance_at(self, term->slot);
    if (!owner || owner == &self->bodies) {
        return;
    }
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
        block->to_newtons = newtons_per_impulse(self, block);
        for (size_t i = 0; i < block->term_count; i++) {
            add_impulse(self, &terms[i], block->impulse, change);
        }
    }
    for (size_t i = 0; set->blocks.count && i < self->held.count; i++) {
        const held_term *held = &self->held.items[i];
        const gz_vec3 push = gz_mat3_apply_transposed(held->term.rows, held->block->impulse);
        gz_add_reaction(self->engine, held->term.slot, gz_scale(push, -held->block->to_newtons));
    }
    for (const compliance_block *owner = self->compliances; owner < self->compliances_end;
         owner++) {
        if (owner->pushed) {
            apply_compliance(owner, change, spare);
        }
    }
}
