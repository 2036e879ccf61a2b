/* The rows that other stages have on bodies (step/coupling.h), as passes of the substeps. */
#include "solver.h"

static void hand_over(const solver *self, gz_coupling *coupling) {
    for (size_t i = 0; i < coupling->bodies.count; i++) {
        gz_coupled_body *coupled = &coupling->bodies.items[i];
        coupled->velocity = from_floats(self->bodies[coupled->state + 1].velocity);
        coupled->spin = from_floats(self->bodies[coupled->state + 1].spin);
    }
}

static void take_back(solver *self, const gz_coupling *coupling) {
    for (size_t i = 0; i < coupling->bodies.count; i++) {
        const gz_coupled_body *coupled = &coupling->bodies.items[i];
        to_floats(self->bodies[coupled->state + 1].velocity, coupled->velocity);
        to_floats(self->bodies[coupled->state + 1].spin, coupled->spin);
    }
}

void list_couplings(solver *self) {
    const gz_engine *engine = self->engine;
    gz_coupling *const all[] = {engine->loop->coupling,
                                engine->response ? engine->response->coupling : NULL};
    self->coupling_count = 0;
    for (size_t i = 0; i < GZ_COUNT(all); i++) {
        if (all[i] && all[i]->bodies.count) {
            self->couplings[self->coupling_count++] = all[i];
        }
    }
}

/* They are all in one island, so the first stands for the rest. */
bool is_coupled_level(const solver *self, uint32_t level) {
    if (!self->coupling_count) {
        return false;
    }
    const body_notes *notes = &self->notes[first_coupled(self)];
    return notes->solved && notes->level == level && notes->divided == (self->now == &self->part) &&
           pace_of(self, first_coupled(self))->left > 0;
}

void start_couplings(solver *self, uint32_t level) {
    const island_pace *pace = pace_of(self, first_coupled(self));
    for (uint32_t i = 0; i < self->coupling_count; i++) {
        gz_coupling *coupling = self->couplings[i];
        hand_over(self, coupling);
        coupling->start(coupling, self->world->dt - pace->left,
                        pace->span / substeps_of(self, level));
        take_back(self, coupling);
    }
}

void solve_couplings(solver *self, bool ends_substep) {
    for (uint32_t i = 0; i < self->coupling_count; i++) {
        gz_coupling *coupling = self->couplings[i];
        hand_over(self, coupling);
        coupling->solve(coupling);
        take_back(self, coupling);
        if (ends_substep) {
            coupling->end_substep(coupling);
        }
    }
}

void visit_coupled(solver *self, coupled_visitor *visit) {
    for (uint32_t i = 0; i < self->coupling_count; i++) {
        const gz_coupling *coupling = self->couplings[i];
        for (size_t k = 0; k < coupling->bodies.count; k++) {
            visit(self, coupling->bodies.items[k].state + 1, coupling->bodies.items[k].load,
                  coupling->restless);
        }
    }
}
