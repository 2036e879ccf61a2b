/* The penalty response: a spring along each contact's normal, which only pushes. */
#include "manager.h"

#include "dynamics/solver.h"

/* The group whose solver takes these contacts implicitly, or GZ_NONE. */
static uint32_t placement(const contact_manager *self, const gz_touch *touch) {
    const gz_world *world = &self->engine->world;
    if (!(gz_model_at(world, touch->a)->flags & GZ_MODEL_SIMULATED)) {
        return self->model_groups[touch->b];
    }
    return gz_model_at(world, touch->b)->flags & GZ_MODEL_SIMULATED ? self->pipeline_group
                                                                    : self->model_groups[touch->a];
}

graze_status add_penalties(contact_manager *self, const gz_touch *touch) {
    const gz_world *world = &self->engine->world;
    const gz_model *a = gz_model_at(world, touch->a), *b = gz_model_at(world, touch->b);
    const gz_contact *contacts = world->found.contacts.items;
    gz_penalties *penalties = gz_penalties_of(self->engine);
    GZ_NEED(sieve_by_id(&self->sieve, contacts, touch));
    GZ_NEED(gz_array_reserve(penalties, penalties->count + self->sieve.kept.count));
    const bool on_body = (a->state && a->state->body) || (b->state && b->state->body);
    const uint32_t group = placement(self, touch);
    for (size_t i = 0; i < self->sieve.kept.count; i++) {
        const uint32_t contact = self->sieve.kept.items[i];
        const contact_tie tie = tie_contact(self->engine, touch, &contacts[contact]);
        const double stiffness = penalty_stiffness(a, b, tie.rest);
        const gz_penalty penalty = {tie.a, tie.b, tie.normal, tie.rest, stiffness, group, contact};
        if (on_body) {
            GZ_TRY(add_body_penalty(self, penalty));
        } else {
            penalties->items[penalties->count++] = penalty;
        }
    }
    return GRAZE_OK;
}

/* A spring that holds an offset is two opposed penalties on each axis. They are shifted by a hair,
 * so that one of the two is stiff even at rest. */
graze_status add_stick_springs(contact_manager *self, const stuck *held) {
    const gz_world *world = &self->engine->world;
    gz_penalty penalty = {.a = held->tie.a,
                          .b = held->tie.b,
                          .stiffness = gz_model_at(world, held->touch.a)->stiffness +
                                       gz_model_at(world, held->touch.b)->stiffness,
                          .group = placement(self, &held->touch),
                          .contact = held->touch.first};
    for (int axis = 0; axis < 3; axis++) {
        const double offset = gz_axis(held->offset, axis);
        for (int side = -1; side <= 1; side += 2) {
            penalty.normal = gz_scale(GZ_MAT3_IDENTITY.row[axis], side);
            penalty.rest = side * (offset + 1e-14 * (1 + fabs(offset)));
            GZ_NEED(gz_array_push(gz_penalties_of(self->engine), penalty));
        }
    }
    return GRAZE_OK;
}

graze_status note_pressings(contact_manager *self) {
    const gz_world *world = &self->engine->world;
    const gz_penalties *penalties = gz_penalties_of(self->engine);
    self->pressings.count = 0;
    GZ_NEED(gz_array_reserve(&self->pressings, penalties->count));
    for (size_t i = 0; i < penalties->count; i++) {
        const gz_penalty *penalty = &penalties->items[i];
        const double gap = gz_penalty_gap(world, penalty);
        if (gap < 0 && penalty->contact != GZ_NONE) {
            self->pressings.items[self->pressings.count++] = (pressing){(uint32_t)i, gap};
        }
    }
    return GRAZE_OK;
}

/* An implicit solver applies the force of a gap that lies ahead by the new velocity. */
void measure_penalties(const contact_manager *self) {
    gz_world *world = &self->engine->world;
    const gz_penalties *penalties = gz_penalties_of(self->engine);
    for (size_t i = 0; i < self->pressings.count; i++) {
        const gz_penalty *penalty = &penalties->items[self->pressings.items[i].penalty];
        double gap = self->pressings.items[i].gap;
        const gz_group *owner = gz_penalty_owner(self->engine, penalty);
        if (owner && !self->solves_late) {
            const gz_vec3 rate = gz_sub(gz_anchor_motion(world, &penalty->b, world->v),
                                        gz_anchor_motion(world, &penalty->a, world->v));
            gap += owner->ode_solver->force_lead * gz_dot(rate, penalty->normal);
        }
        gz_vec3 *force = &world->found.forces.items[penalty->contact];
        *force = gz_add_scaled(*force, penalty->normal, -penalty->stiffness * gap);
    }
    for (size_t i = 0; i < self->pushed_contacts.count; i++) {
        const uint32_t contact = self->pushed_contacts.items[i];
        world->found.forces.items[contact] =
            gz_scale(world->found.contacts.items[contact].normal, world->pushes.items[i].force);
    }
}
