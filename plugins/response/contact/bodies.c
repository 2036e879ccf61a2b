/* Penalty contacts on a RigidBody. The rigid solver takes the body's side after the loop has moved
 * the other side, which sees the body as a moving obstacle. Both are implicit. */
#include "manager.h"

#include "dynamics/solver.h"
#include "world/pair_filter.h"

static bool is_dynamic(const gz_state *state) {
    return state && state->body && state->body->motion == GZ_DYNAMIC;
}

static const gz_state *state_of(const gz_world *world, const gz_anchor *anchor) {
    return anchor->state == GZ_NONE ? NULL : gz_state_at(world, anchor->state);
}

static void swap_sides(gz_constraint_row *penalty) {
    const gz_anchor a = penalty->a;
    penalty->a = penalty->b;
    penalty->b = a;
    penalty->normal = gz_neg(penalty->normal);
}

/* The body, on side b, becomes a fixed point where the group's solver will feel it. */
static graze_status push_group(contact_manager *self, gz_constraint_row penalty,
                               const gz_group *group, bool swapped) {
    const gz_world *world = &self->engine->world;
    const gz_state *body = state_of(world, &penalty.b);
    const gz_vec3 point = gz_anchor_position(world, &penalty.b);
    const gz_vec3 arm = gz_sub(point, gz_state_center(body, 0));
    const gz_vec3 velocity = gz_add(gz_load3(body->v), gz_cross(gz_load3(body->v + 3), arm));
    penalty.b = (gz_anchor){GZ_NONE, 1, .weights = {0}};
    penalty.b.local = gz_add_scaled(point, velocity, group->ode_solver->force_lead);
    penalty.group = group->index;
    if (gz_row_gap(world, &penalty) >= 0) {
        /* The contact holds although that point has drawn back. Turned round, it is the same
         * spring, and acts. */
        penalty.normal = gz_neg(penalty.normal);
        penalty.rest = -penalty.rest;
    }
    if (is_dynamic(body)) {
        penalty.contact = GZ_NONE; /* Its force is measured on the body. */
    } else if (swapped) {
        swap_sides(&penalty);
    }
    GZ_NEED(gz_array_push(gz_penalties_of(self->engine), penalty));
    return GRAZE_OK;
}

graze_status add_body_penalty(contact_manager *self, gz_constraint_row penalty) {
    gz_world *world = &self->engine->world;
    const gz_state *second = state_of(world, &penalty.b);
    const bool swapped = !second || !second->body || is_dynamic(state_of(world, &penalty.a));
    if (swapped) {
        swap_sides(&penalty);
    }
    const gz_state *partner = state_of(world, &penalty.a);
    const gz_group *group = partner ? partner->group : NULL;
    const double gap = gz_row_gap(world, &penalty);
    if (group && gap >= 0) {
        return GRAZE_OK; /* The rigid solver would act ahead of contact, with no reaction. */
    }
    if (is_dynamic(state_of(world, &penalty.b))) {
        const gz_push push = {.body = penalty.b.state,
                              .contact = penalty.contact,
                              .other = penalty.a,
                              .position = gz_anchor_position(world, &penalty.b),
                              .normal = penalty.normal,
                              .depth = -gap,
                              .stiffness = penalty.stiffness};
        GZ_NEED(gz_array_push(&world->pushes, push));
    }
    return group ? push_group(self, penalty, group, swapped) : GRAZE_OK;
}

/* Whether the filters and the rules can tell these two models apart. */
static bool models_are_alike(const contact_manager *self, const gz_model *a, const gz_model *b) {
    const size_t rules = self->rule_count;
    const contact_law *own_a = self->models.items[a->index].own_law;
    const contact_law *own_b = self->models.items[b->index].own_law;
    return (own_a ? own_a->text_hash : 0) == (own_b ? own_b->text_hash : 0) &&
           a->flags == b->flags && a->layers == b->layers && a->collides_with == b->collides_with &&
           !a->group_count && !b->group_count &&
           memcmp(self->matches.items + a->index * rules, self->matches.items + b->index * rules,
                  rules * sizeof(rule_match)) == 0;
}

graze_status check_bodies(const contact_manager *self) {
    const gz_world *world = &self->engine->world;
    if (!has_constraint_laws(self) && !self->law_counts[LAW_STICK_SPRINGS]) {
        return GRAZE_OK;
    }
    const gz_model *checked = NULL;
    for (uint32_t a = 0; a < world->models.count; a++) {
        const gz_model *model = gz_model_at(world, a);
        if (!is_dynamic(model->state) || (checked && models_are_alike(self, checked, model))) {
            continue;
        }
        checked = model;
        for (uint32_t b = 0; b < world->models.count; b++) {
            const gz_model *other = gz_model_at(world, b);
            const law_kind kind = is_live(self, b) ? law_between(self, a, b)->kind : LAW_NONE;
            if (kind > LAW_PENALTY && gz_judge_pair(model, other) == GZ_PAIR_KEPT) {
                const char *path = gz_node_path(other->source->node);
                GZ_NEED(path);
                return gz_refuse(model->source,
                                 "it can touch %s, but %s cannot move a RigidBody" GZ_HINT
                                 "use %s, or a MechanicalObject with template=\"Rigid3\"",
                                 path, law_name(kind), law_name(LAW_PENALTY));
            }
        }
    }
    return GRAZE_OK;
}
