/* A deformable object never sleeps. The bodies that touch one may, for as long as its load on them
 * stays as it was. */
#include "impulse_response.h"

/* Of the sizes of the forces, or of the torques, on one body. */
static const double noticed_change = 0.01;

static void add_force(impulse_response *self, const gz_anchor *anchor, gz_vec3 force) {
    const gz_coupling *coupling = &self->coupled.coupling;
    const gz_coupled_body *body = gz_coupled(coupling, anchor->state);
    if (body) {
        const size_t place = (size_t)(body - coupling->bodies.items);
        const gz_vec3 arm =
            gz_sub(gz_to_world(self->sums.items[place].frame, anchor->local), body->center);
        load_sum *sum = &self->sums.items[place];
        sum->load.force = gz_add(sum->load.force, force);
        sum->load.torque = gz_add(sum->load.torque, gz_cross(arm, force));
        sum->forces += gz_length(force);
        sum->torques += gz_length(force) * gz_length(arm);
    }
}

static bool differs(const load_sum *now, const body_load *was) {
    return gz_length(gz_sub(now->load.force, was->force)) > noticed_change * now->forces ||
           gz_length(gz_sub(now->load.torque, was->torque)) > noticed_change * now->torques;
}

graze_status start_loads(impulse_response *self) {
    const gz_coupling *coupling = &self->coupled.coupling;
    self->sums.count = 0;
    for (size_t i = 0; i < coupling->bodies.count; i++) {
        const gz_state *state = gz_state_at(&self->engine->world, coupling->bodies.items[i].state);
        GZ_NEED(gz_array_push(&self->sums, (load_sum){.frame = gz_load_pose(state->x)}));
    }
    GZ_NEED(!self->sums.count || gz_array_reserve(&self->loads, self->sums.count));
    return GRAZE_OK;
}

bool loads_have_changed(impulse_response *self) {
    const gz_coupling *coupling = &self->coupled.coupling;
    for (size_t i = 0; i < self->sums.count; i++) {
        self->sums.items[i] = (load_sum){.load.state = coupling->bodies.items[i].state,
                                         .frame = self->sums.items[i].frame};
    }
    size_t loaded = 0;
    for (size_t i = 0; self->sums.count && i < self->rows.count; i++) {
        const gz_constraint_row *row = &self->rows.items[i];
        const gz_vec3 force = force_of_row(row, &self->coupled.set.blocks.items[i]);
        add_force(self, &row->a, gz_neg(force));
        add_force(self, &row->b, force);
    }
    for (size_t i = 0; i < self->sums.count; i++) {
        loaded += self->sums.items[i].forces > 0;
    }
    bool changed = loaded != self->loads.count;
    for (size_t i = 0; i < self->loads.count; i++) {
        const body_load *was = &self->loads.items[i];
        const gz_coupled_body *body = gz_coupled(coupling, (uint32_t)was->state);
        changed |= !body || differs(&self->sums.items[body - coupling->bodies.items], was);
    }
    return changed;
}

void remember_loads(impulse_response *self) {
    for (size_t i = 0; i < self->loads.count; i++) {
        gz_state *state = gz_state_at(&self->engine->world, self->loads.items[i].state);
        if (gz_is_dynamic_body(state) && !gz_coupled(&self->coupled.coupling, state->index)) {
            state->asleep = false; /* What it lay on is gone. */
        }
    }
    self->loads.count = 0;
    for (size_t i = 0; i < self->sums.count; i++) {
        if (self->sums.items[i].forces > 0) {
            self->loads.items[self->loads.count++] = self->sums.items[i].load;
        }
    }
}
