#include "sofa_watch.h"

#include "base/sort.h"
#include "base/words.h"
#include "dynamics/solver.h"
#include "step/stages.h"
#include "world/element.h"
#include "world/pair_filter.h"

enum {
    OWN_POINTS = 1,
    RIGID_SPHERES = 2,
    SOLIDS = 4,
    FLAT_TRIANGLES = 8,
    COINCIDENCE = 16,
    EARLIER_OBSTACLES = 32,
};

static const char *const texts[] = {
    "a model meets its own points, which in SOFA pass through each other",
    "a Rigid3 sphere touches with its surface; in SOFA it sinks in up to its centre",
    "a box or capsule has one exact contact for each pair of elements; SOFA's plugin may find other points and depths",
    "a triangle without area has a contact; in SOFA that is not a number",
    "two elements coincide, and are given a normal; in SOFA that is not a number",
    "a penalty takes an obstacle where its earlier ODE solver has just moved it; SOFA takes it where it was",
};

static bool is_rigid_sphere(const gz_model *model) {
    return model->kind == GZ_SPHERE && model->state->kind == GZ_RIGID3;
}

static bool is_box_or_capsule(const gz_model *model) {
    return model->kind == GZ_BOX || model->kind == GZ_CAPSULE;
}

static bool is_flat_triangle(const gz_model *model, uint32_t element) {
    gz_vec3 c[3];
    return model->kind == GZ_TRIANGLE && gz_element_corners(model, element, c) &&
           gz_length_squared(gz_cross(gz_sub(c[1], c[0]), gz_sub(c[2], c[0]))) == 0;
}

/* SOFA has no model without a state, and a contact without a response moves nothing. */
static bool counts(const gz_model *model) {
    return !(model->flags & (GZ_MODEL_PLACED | GZ_MODEL_NO_RESPONSE));
}

/* SOFA maps the contact points of these, and updates no mapping between two solvers. */
static bool is_solved_obstacle(const gz_model *model) {
    const gz_state *state = model->state;
    return !(model->flags & GZ_MODEL_SIMULATED) && state->group && !state->mapped &&
           (state->kind == GZ_RIGID3 || (model->kind != GZ_POINT && model->kind != GZ_SPHERE));
}

static bool moves_before(const gz_model *obstacle, const gz_model *other) {
    const gz_state *state = obstacle->state;
    const gz_group *later = other->state->group;
    if (!is_solved_obstacle(obstacle) || !later || later->index <= state->group->index) {
        return false;
    }
    bool moves = false;
    for (size_t i = 0; i < state->size * gz_velocity_width(state) && !moves; i++) {
        moves = state->v[i] != 0;
    }
    return moves;
}

static unsigned risks_of(const gz_model *model, unsigned possible) {
    const bool own_points = model->kind == GZ_POINT && model->flags & GZ_MODEL_SELF_COLLISION;
    bool flat = false;
    for (uint32_t i = 0; i < model->element_count && possible & FLAT_TRIANGLES; i++) {
        flat |= is_flat_triangle(model, i);
    }
    return possible & (COINCIDENCE | (own_points ? OWN_POINTS : 0) | (flat ? FLAT_TRIANGLES : 0) |
                       (is_rigid_sphere(model) ? RIGID_SPHERES : 0) |
                       (is_solved_obstacle(model) ? EARLIER_OBSTACLES : 0) |
                       (is_box_or_capsule(model) ? SOLIDS : 0));
}

static double radius_of(const gz_model *model, uint32_t element) {
    return model->kind == GZ_SPHERE ? model->shapes[element].size.x : 0;
}

static unsigned differences_in(const sofa_watch *self, const gz_engine *engine,
                               const gz_touch *touch, const gz_contact *contacts) {
    const gz_model *a = gz_model_at(&engine->world, touch->a),
                   *b = gz_model_at(&engine->world, touch->b);
    if (!counts(a) || !counts(b)) {
        return 0;
    }
    unsigned found = self->watched & EARLIER_OBSTACLES && (moves_before(a, b) || moves_before(b, a))
                         ? EARLIER_OBSTACLES
                         : 0;
    if (is_box_or_capsule(a) || is_box_or_capsule(b)) {
        return found | (a->kind == GZ_SPHERE || b->kind == GZ_SPHERE ? 0 : SOLIDS);
    }
    found |=
        (a == b && a->kind == GZ_POINT ? OWN_POINTS : 0) |
        (a->kind != GZ_TRIANGLE && (is_rigid_sphere(a) || is_rigid_sphere(b)) ? RIGID_SPHERES : 0);
    const bool may_coincide =
        self->watched & COINCIDENCE &&
        (!self->spheres_only || (a->kind == GZ_SPHERE && b->kind == GZ_SPHERE));
    for (uint32_t i = 0; i < touch->count && (may_coincide || self->watched & FLAT_TRIANGLES);
         i++) {
        const gz_contact *at = &contacts[touch->first + i];
        if (may_coincide &&
            at->distance <= -radius_of(a, at->element_a) - radius_of(b, at->element_b)) {
            found |= COINCIDENCE;
        }
        if (self->watched & FLAT_TRIANGLES &&
            (is_flat_triangle(a, at->element_a) || is_flat_triangle(b, at->element_b))) {
            found |= FLAT_TRIANGLES;
        }
    }
    return found;
}

void sofa_watch_contacts(sofa_watch *self, const gz_engine *engine, const gz_contact_set *found) {
    unsigned met = 0;
    for (size_t i = 0; i < found->touches.count; i++) {
        met |= differences_in(self, engine, &found->touches.items[i], found->contacts.items);
    }
    met &= self->watched;
    for (unsigned i = 0; i < GZ_COUNT(texts); i++) {
        if (met >> i & 1) {
            gz_warn(self->method, "in step %llu %s", (unsigned long long)engine->world.step + 1,
                    texts[i]);
        }
    }
    self->possible &= (uint8_t)~met;
    /* After the first pass, elements coincide only if the response lets them come to rest so. */
    const bool kept_apart = self->spheres_only || engine->intersection->contact_distance > 0;
    self->watched &= (uint8_t) ~(met | (kept_apart ? COINCIDENCE : 0));
}

/* Each member of a group is compared with its first, which keeps the search linear. */
static graze_status find_shared_group(const gz_world *world, bool *shared) {
    size_t count = 0;
    for (uint32_t i = 0; i < world->models.count; i++) {
        count += gz_model_at(world, i)->group_count;
    }
    gz_keyed *members = gz_alloc(2 * count + 1, sizeof *members), *next = members;
    GZ_NEED(members);
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        for (uint32_t k = 0; k < model->group_count; k++) {
            *next++ = (gz_keyed){model->groups[k], i};
        }
    }
    gz_sort_by_key(members, members + count, count);
    for (size_t i = 1, first = 0; i < count; i++) {
        first = members[i].key == members[first].key ? first : i;
        *shared |= gz_judge_pair(gz_model_at(world, members[first].index),
                                 gz_model_at(world, members[i].index)) == GZ_PAIR_SHARED_GROUP;
    }
    gz_free(members);
    return GRAZE_OK;
}

static graze_status warn_of_sweep(const gz_component *sweep, const gz_engine *engine) {
    const gz_world *world = &engine->world;
    bool shared = false, meets_itself = false;
    GZ_TRY(find_shared_group(world, &shared));
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        meets_itself |=
            model->flags & GZ_MODEL_SELF_COLLISION && gz_judge_pair(model, model) == GZ_PAIR_KEPT;
    }
    if (shared || meets_itself || engine->loop->solves_constraints) {
        gz_warn(sweep, "it gives the contacts of BVHNarrowPhase; SOFA's %s",
                shared ? "may let models collide that share a \"group\""
                : meets_itself
                    ? "also has those between neighbours in a model with \"selfCollision\""
                    : "come in another order, on which a constraint solver's result depends");
    }
    return GRAZE_OK;
}

static void warn_of_models_outside(const gz_engine *engine) {
    for (uint32_t i = 0; i < engine->world.models.count; i++) {
        const gz_component *model = gz_model_at(&engine->world, i)->source;
        if (model && !gz_node_within(model->node, engine->pipeline->node)) {
            gz_warn(engine->pipeline,
                    "it serves every model; SOFA's only those in its node and below");
            return;
        }
    }
}

static graze_status start(sofa_watch *self, const gz_component *narrow_phase,
                          const gz_engine *engine) {
    enum {
        DISCRETE,
        MIN_PROXIMITY,
        NEW_PROXIMITY,
    };
    /* The scene's own broad phase, and not one that the caller has put in its place. */
    const gz_component *broad =
        gz_peek(engine->pipeline->node, GZ_ROLE_BROAD_PHASE, GZ_AT_OR_BELOW);
    const char *broad_name = broad && !broad->implied ? broad->class->about.name : "";
    self->method = gz_peek(engine->pipeline->node, GZ_ROLE_INTERSECTION, GZ_AT_OR_BELOW);
    if (gz_word_index("BulletCollisionDetection", broad_name) >= 0 ||
        gz_word_index("BulletIntersection", self->method->tag) >= 0) {
        gz_warn(
            self->method,
            "the contacts are Graze's own; SOFA's plugin takes them from Bullet, for Bullet's models alone and with their margins");
        return GRAZE_OK;
    }
    const int method = gz_word_index(
        "DiscreteIntersection MinProximityIntersection NewProximityIntersection LocalMinDistance",
        self->method->class->about.name);
    if (method < 0) {
        return GRAZE_OK;
    }
    warn_of_models_outside(engine);
    self->possible =
        SOLIDS | COINCIDENCE | (method == NEW_PROXIMITY ? RIGID_SPHERES | FLAT_TRIANGLES : 0);
    self->possible |= engine->loop->solves_constraints ? 0 : EARLIER_OBSTACLES;
    self->spheres_only = method <= MIN_PROXIMITY;
    if (gz_word_index("DirectSAP IncrSAP", broad_name) >= 0) {
        return warn_of_sweep(broad, engine);
    }
    if (gz_word_index("DirectSAPNarrowPhase", narrow_phase->tag) >= 0) {
        return warn_of_sweep(narrow_phase, engine);
    }
    self->possible |= OWN_POINTS;
    return GRAZE_OK;
}

graze_status sofa_watch_prepare(sofa_watch *self, const gz_component *narrow_phase,
                                gz_engine *engine) {
    if (engine->rigid_solver || engine->cloth_solver || !engine->response) {
        *self = (sofa_watch){0};
        return GRAZE_OK;
    }
    GZ_TRY(engine->world.epoch <= 1 ? start(self, narrow_phase, engine) : GRAZE_OK);
    const gz_slots added = engine->world.changes.models.added;
    for (size_t i = 0; i < added.count; i++) {
        const gz_model *model = gz_model_at(&engine->world, added.items[i]);
        self->watched |= (uint8_t)(counts(model) ? risks_of(model, self->possible) : 0);
    }
    return GRAZE_OK;
}
