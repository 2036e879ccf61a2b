/* Penalty contacts on a RigidBody. The rigid solver takes the body's side after the loop has moved
 * the other side, which sees the body as a moving obstacle. Both are implicit. */
#include "manager.h"

#include "dynamics/solver.h"
#include "world/pair_filter.h"

#include <string.h>

static bool is_dynamic(const gz_state *state) {
    return state && state->body && state->body->motion == GZ_DYNAMIC;
}

static const gz_state *state_of(const gz_world *world, const gz_anchor *anchor) {
    return anchor->state == GZ_NONE ? NULL : gz_state_at(world, anchor->state);
}

static void swap_sides(gz_penalty *penalty) {
    const gz_anchor a = penalty->a;
    penalty->a = penalty->b;
    penalty->b = a;
    penalty->normal = gz_neg(penalty->normal);
}

/* The body is on side b. */
static graze_status push_body(contact_manager *self, const gz_penalty *penalty, double gap) {
    gz_world *world = &self->engine->world;
    gz_push push = {.body = state_of(world, &penalty->b),
                    .other = state_of(world, &penalty->a),
                    .position = gz_anchor_position(world, &penalty->b),
                    .normal = penalty->normal,
                    .depth = -gap,
                    .stiffness = penalty->stiffness};
    memcpy(push.points, penalty->a.points, sizeof push.points);
    if (push.other && push.other->kind == GZ_VEC3) {
        memcpy(push.weights, penalty->a.weights, sizeof push.weights);
    }
    GZ_NEED(gz_array_push(&world->pushes, push));
    GZ_NEED(gz_array_push(&self->pushed_contacts, penalty->contact));
    return GRAZE_OK;
}

/* The body, on side b, becomes a fixed point where the group's solver will feel it. */
static graze_status push_group(contact_manager *self, gz_penalty penalty, const gz_group *group,
                               bool swapped) {
    const gz_world *world = &self->engine->world;
    const gz_state *body = state_of(world, &penalty.b);
    const gz_vec3 point = gz_anchor_position(world, &penalty.b);
    const gz_vec3 arm = gz_sub(point, gz_state_center(body, 0));
    const gz_vec3 velocity = gz_add(gz_load3(body->v), gz_cross(gz_load3(body->v + 3), arm));
    penalty.b = (gz_anchor){GZ_NONE, 1, .weights = {0}};
    penalty.b.local = gz_add_scaled(point, velocity, group->ode_solver->force_lead);
    penalty.group = group->index;
    if (gz_penalty_gap(world, &penalty) >= 0) {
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

graze_status add_body_penalty(contact_manager *self, gz_penalty penalty) {
    const gz_world *world = &self->engine->world;
    const gz_state *second = state_of(world, &penalty.b);
    const bool swapped = !second || !second->body || is_dynamic(state_of(world, &penalty.a));
    if (swapped) {
        swap_sides(&penalty);
    }
    const gz_state *partner = state_of(world, &penalty.a);
    const gz_group *group = partner ? partner->group : NULL;
    const double gap = gz_penalty_gap(world, &penalty);
    if (group && gap >= 0) {
        return GRAZE_OK; /* The rigid solver would act ahead of contact, with no reaction. */
    }
    if (is_dynamic(state_of(world, &penalty.b))) {
        GZ_TRY(push_body(self, &penalty, gap));
    }
    return group ? push_group(self, penalty, group, swapped) : GRAZE_OK;
}

/* Whether the filters and the rules can tell these two models apart. */
static bool models_are_alike(const law_book *book, const gz_world *world, uint32_t a, uint32_t b) {
    const size_t rules = book->rule_count;
    return book->own[a] == book->own[b] &&
           gz_model_at(world, a)->flags == gz_model_at(world, b)->flags &&
           gz_model_at(world, a)->layers == gz_model_at(world, b)->layers &&
           gz_model_at(world, a)->collides_with == gz_model_at(world, b)->collides_with &&
           !gz_model_at(world, a)->groups.count && !gz_model_at(world, b)->groups.count &&
           memcmp(book->matches + a * rules, book->matches + b * rules, rules) == 0;
}

graze_status check_bodies(const contact_manager *self) {
    const gz_world *world = &self->engine->world;
    if (self->book.kinds >> LAW_PENALTY <= 1) {
        return GRAZE_OK;
    }
    uint32_t checked = GZ_NONE;
    for (uint32_t a = 0; a < world->models.count; a++) {
        if (!is_dynamic(gz_model_at(world, a)->state) ||
            (checked != GZ_NONE && models_are_alike(&self->book, world, checked, a))) {
            continue;
        }
        checked = a;
        for (uint32_t b = 0; b < world->models.count; b++) {
            const law_kind kind = law_between(&self->book, a, b)->kind;
            if (kind > LAW_PENALTY &&
                gz_judge_pair(gz_model_at(world, a), gz_model_at(world, b)) == GZ_PAIR_KEPT) {
                const char *other = gz_node_path(gz_model_at(world, b)->node);
                GZ_NEED(other);
                return gz_refuse(gz_model_at(world, a)->source,
                                 "it can touch %s, but %s cannot move a RigidBody" GZ_HINT
                                 "use %s, or a MechanicalObject with template=\"Rigid3\"",
                                 other, law_name(kind), law_name(LAW_PENALTY));
            }
        }
    }
    return GRAZE_OK;
}
