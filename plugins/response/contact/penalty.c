/* The penalty response: a spring along each contact's normal, which only pushes. */
#include "manager.h"

#include "dynamics/solver.h"

static double penalty_stiffness(const gz_model *a, const gz_model *b, double rest) {
    return a->stiffness * b->stiffness / (rest != 0 ? rest : 1);
}

double explicit_stiffness(const gz_response *response, const gz_model *a, const gz_model *b) {
    const contact_manager *self = (const contact_manager *)response;
    const bool is_explicit = a->element_count && b->element_count &&
                             law_between(self, a->index, b->index)->kind == LAW_PENALTY &&
                             !((a->flags | b->flags) & GZ_MODEL_PLACED) &&
                             !host_of(self, (graze_pair){a->index, b->index}) &&
                             self->pipeline_group == GZ_NONE;
    return is_explicit ? penalty_stiffness(a, b, gz_rest_distance(self->engine, a, 0, b, 0)) : 0;
}

static uint32_t host_group(const contact_manager *self, graze_pair models) {
    const model_entry *host = host_of(self, models);
    return host ? host->group : self->pipeline_group;
}

/* A RigidBody's side has become a fixed point, for the other side's own solver. */
uint32_t implicit_group(const contact_manager *self, const gz_constraint_row *row) {
    const gz_world *world = &self->engine->world;
    const gz_model *a = gz_model_at(world, row->models.a), *b = gz_model_at(world, row->models.b);
    const gz_state *other = is_on_body(a) ? b->state : is_on_body(b) ? a->state : NULL;
    const bool against_body = other && (row->a.state == GZ_NONE || row->b.state == GZ_NONE);
    return against_body && other->group ? other->group->index : host_group(self, row->models);
}

graze_status add_penalties(contact_manager *self, const gz_touch *touch) {
    const gz_world *world = &self->engine->world;
    const gz_model *a = gz_model_at(world, touch->a), *b = gz_model_at(world, touch->b);
    gz_penalties *penalties = gz_penalties_of(self->engine);
    GZ_TRY(keep_nearest_of_each_id(self, touch));
    GZ_NEED(gz_array_reserve(penalties, penalties->count + self->kept.count));
    const uint32_t group = host_group(self, (graze_pair){touch->a, touch->b});
    for (size_t i = 0; i < self->kept.count; i++) {
        gz_constraint_row *row = &penalties->items[penalties->count];
        *row = contact_row(self->engine, touch, self->kept.items[i], GZ_PENALTY);
        row->stiffness = penalty_stiffness(a, b, row->rest);
        row->group = group;
        if (is_on_body(a) || is_on_body(b)) {
            GZ_TRY(add_body_penalty(self, *row));
        } else {
            penalties->count++;
        }
    }
    return GRAZE_OK;
}

/* A spring that holds an offset is two opposed penalties on each axis. They are shifted by the
 * rounding error, so that one of the two is stiff even at rest. */
graze_status add_stick_springs(contact_manager *self, const bilateral_contact *held) {
    const gz_world *world = &self->engine->world;
    gz_constraint_row penalty = held->row;
    penalty.stiffness = gz_model_at(world, penalty.models.a)->stiffness +
                        gz_model_at(world, penalty.models.b)->stiffness;
    penalty.group = host_group(self, penalty.models);
    for (int axis = 0; axis < 3; axis++) {
        const double offset = gz_axis(held->offset, axis);
        for (int side = -1; side <= 1; side += 2) {
            penalty.normal = gz_scale(GZ_MAT3_IDENTITY.row[axis], side);
            penalty.rest = side * (offset + 1e-14 * (1 + fabs(offset)));
            if (moves_body(world, &penalty.a) || moves_body(world, &penalty.b)) {
                GZ_TRY(add_body_penalty(self, penalty));
            } else {
                GZ_NEED(gz_array_push(gz_penalties_of(self->engine), penalty));
            }
        }
    }
    return GRAZE_OK;
}

graze_status list_active_penalties(contact_manager *self) {
    const gz_world *world = &self->engine->world;
    const gz_penalties *penalties = gz_penalties_of(self->engine);
    self->active_penalties.count = 0;
    GZ_NEED(gz_array_reserve(&self->active_penalties, penalties->count));
    for (size_t i = 0; i < penalties->count; i++) {
        const gz_constraint_row *penalty = &penalties->items[i];
        const double gap = gz_row_gap(world, penalty);
        if (gap < 0 && penalty->contact != GZ_NONE) {
            self->active_penalties.items[self->active_penalties.count++] =
                (active_penalty){(uint32_t)i, gap};
        }
    }
    return GRAZE_OK;
}

/* An implicit solver applies the force of a gap that lies ahead by the new velocity. */
graze_status measure_penalties(gz_response *response, gz_engine *engine) {
    const contact_manager *self = (contact_manager *)response;
    gz_world *world = &engine->world;
    const gz_penalties *penalties = gz_penalties_of(self->engine);
    for (size_t i = 0; i < self->active_penalties.count; i++) {
        const gz_constraint_row *penalty = &penalties->items[self->active_penalties.items[i].row];
        double gap = self->active_penalties.items[i].gap;
        const gz_group *owner = gz_penalty_owner(self->engine, penalty);
        if (owner && !self->solves_constraints) {
            const gz_vec3 rate = gz_sub(gz_anchor_motion(world, &penalty->b, world->v),
                                        gz_anchor_motion(world, &penalty->a, world->v));
            gap += owner->ode_solver->force_lead * gz_dot(rate, penalty->normal);
        }
        gz_vec3 *force = &world->found.forces.items[penalty->contact];
        *force = gz_add_scaled(*force, penalty->normal, -penalty->stiffness * gap);
    }
    measure_body_penalties(self);
    return GRAZE_OK;
}
