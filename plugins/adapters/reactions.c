/* Asks the guest about each contact, in parallel, and then sums the forces in order. */
#include "response.h"

#include "dynamics/penalty.h"
#include "step/contact_row.h"
#include "step/views.h"

enum {
    TOUCHES_PER_TASK = 512
};

/* Verlet's method is stable while dt times a spring's angular frequency is below 2, and a grain
 * has several contacts. At this share of that limit, a contact lasts about ten steps. */
static const double stable_angle = 1.5, accurate_share = 0.25;
/* Of the smaller radius: two that would sink in so far within a step may pass through each other.
 */
static const double deepest_plunge = 0.5;

/* That of the model's surface at `point`. */
static gz_vec3 velocity_at(const gz_engine *engine, const gz_touch *touch, uint32_t contact,
                           uint32_t slot, gz_vec3 point) {
    const gz_state *state = gz_model_at(&engine->world, slot)->state;
    if (!state) {
        return gz_v3(0, 0, 0);
    }
    if (state->body) {
        const gz_vec3 arm = gz_sub(point, gz_state_center(state, 0));
        return gz_add(gz_load3(state->v), gz_cross(gz_load3(state->v + 3), arm));
    }
    const gz_constraint_row row =
        gz_contact_row(engine, touch, contact, GZ_PENALTY, GZ_ON_TRIANGLES);
    return gz_anchor_motion(&engine->world, slot == touch->a ? &row.a : &row.b, engine->world.v);
}

/* `known` is the first memory of these two models, if there is one. */
static void recall(const hosted_response *self, size_t known, uint64_t models,
                   const gz_contact *contact, graze_reaction *reaction) {
    for (; known < self->memories.count && self->memories.items[known].models == models; known++) {
        const remembered *last = &self->memories.items[known];
        if (last->id == contact->id && last->element_a == contact->element_a &&
            last->element_b == contact->element_b) {
            memcpy(reaction->memory, last->memory, sizeof last->memory);
            return;
        }
    }
}

/* The spheres of an obstacle may differ in size. */
static graze_side side_at(const hosted_response *self, uint32_t slot, uint32_t element) {
    const gz_model *model = gz_model_at(&self->guest.engine->world, slot);
    graze_side side = self->sides.items[slot];
    side.radius = model->kind == GZ_SPHERE && element ? model->shapes[element].size.x : side.radius;
    return side;
}

static void react_at(hosted_response *self, const gz_touch *touch, uint32_t index, size_t known) {
    const gz_engine *engine = self->guest.engine;
    const gz_world *world = &engine->world;
    const gz_contact *contact = &world->found.contacts.items[index];
    const graze_side sides[] = {side_at(self, touch->a, contact->element_a),
                                side_at(self, touch->b, contact->element_b)};
    const graze_side *a = sides, *b = sides + 1;
    const gz_vec3 point = gz_lerp(contact->on_a, contact->on_b, 0.5);
    const gz_vec3 velocity = gz_sub(velocity_at(engine, touch, index, touch->b, point),
                                    velocity_at(engine, touch, index, touch->a, point));
    const double closing = -gz_dot(velocity, contact->normal);
    const double rest = gz_resting_gap(engine->intersection, gz_model_at(world, touch->a),
                                       gz_model_at(world, touch->b));
    const double depth = rest - contact->distance + closing * world->dt / 2;
    const double plunge = deepest_plunge * gz_min(a->radius, b->radius);
    outcome *result = &self->outcomes.items[index];
    if (closing * world->dt > plunge && depth + closing * world->dt / 2 > 0) {
        result->longest_dt = plunge / closing;
    }
    if (!(depth > 0)) {
        return;
    }
    const graze_touch shown = {
        sizeof shown, a,        b, gz_public_vec3(contact->normal), gz_public_vec3(velocity),
        depth,        world->dt};
    result->reaction = (graze_reaction){.size = sizeof result->reaction};
    recall(self, known, gz_touch_key(*touch), contact, &result->reaction);
    self->functions.react(self->guest.self, &shown, &result->reaction);
    result->reaction.size = sizeof result->reaction;
    const double squared_frequency = result->reaction.stiffness * (1 / a->mass + 1 / b->mass);
    if (squared_frequency > 0) {
        result->longest_dt = gz_min(result->longest_dt, stable_angle / sqrt(squared_frequency));
    }
}

static size_t first_memory_from(const hosted_response *self, uint64_t models) {
    size_t low = 0, high = self->memories.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (self->memories.items[middle].models < models) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void react_in_range(void *context, size_t task, uint32_t worker) {
    (void)worker;
    hosted_response *self = context;
    const gz_world *world = &self->guest.engine->world;
    const gz_touches *touches = &world->found.touches;
    const size_t first = task * TOUCHES_PER_TASK;
    size_t known = first_memory_from(self, gz_touch_key(touches->items[first]));
    for (size_t i = first; i < touches->count && i < first + TOUCHES_PER_TASK; i++) {
        const gz_touch *touch = &touches->items[i];
        const gz_model *a = gz_model_at(world, touch->a), *b = gz_model_at(world, touch->b);
        const bool responds = !((a->flags | b->flags) & GZ_MODEL_NO_RESPONSE) &&
                              (gz_is_dynamic_body(a->state) || gz_is_dynamic_body(b->state));
        while (known < self->memories.count &&
               self->memories.items[known].models < gz_touch_key(*touch)) {
            known++;
        }
        for (uint32_t k = touch->first; k < touch->first + touch->count; k++) {
            self->outcomes.items[k].reaction.size = 0;
            self->outcomes.items[k].longest_dt = INFINITY;
            if (responds) {
                react_at(self, touch, k, known);
            }
        }
    }
}

static void push(gz_world *world, uint32_t slot, gz_vec3 point, gz_vec3 force) {
    const gz_state *state = gz_model_at(world, slot)->state;
    if (gz_is_dynamic_body(state)) {
        double *applied = world->applied + state->offset;
        gz_accumulate3(applied, force);
        gz_accumulate3(applied + 3, gz_cross(gz_sub(point, gz_state_center(state, 0)), force));
    }
}

static graze_status apply_touch(hosted_response *self, gz_world *world, gz_touch touch,
                                double *longest_dt) {
    for (uint32_t k = touch.first; k < touch.first + touch.count; k++) {
        const outcome *result = &self->outcomes.items[k];
        const gz_contact *contact = &world->found.contacts.items[k];
        *longest_dt = gz_min(*longest_dt, result->longest_dt);
        world->found.forces.items[k] = gz_v3(0, 0, 0);
        if (!result->reaction.size) {
            continue;
        }
        const gz_vec3 force = gz_private_vec3(result->reaction.force);
        if (!isfinite(force.x + force.y + force.z)) {
            gz_say_of(self->guest.source, GRAZE_ERROR, "it gave a force that is not finite");
            return GRAZE_PLUGIN_FAILED;
        }
        const gz_vec3 point = gz_lerp(contact->on_a, contact->on_b, 0.5);
        world->found.forces.items[k] = force;
        push(world, touch.a, point, gz_neg(force));
        push(world, touch.b, point, force);
        remembered kept = {gz_touch_key(touch), contact->element_a, contact->element_b,
                           .id = contact->id};
        memcpy(kept.memory, result->reaction.memory, sizeof kept.memory);
        GZ_NEED(gz_array_push(&self->memories, kept));
    }
    return GRAZE_OK;
}

static graze_status judge_dt(hosted_response *self, double dt, double longest) {
    const bool unstable = dt > longest;
    if (unstable || (dt > accurate_share * longest && !self->has_warned)) {
        self->has_warned = true;
        gz_say_of(self->guest.source, unstable ? GRAZE_ERROR : GRAZE_WARNING,
                  "dt is %g, which is too long for its contacts to be %s" GZ_HINT
                  "try a dt of %.1g, or a softer material",
                  dt, unstable ? "stable" : "accurate", accurate_share * longest / 2);
    }
    return unstable ? GRAZE_DIVERGED : GRAZE_OK;
}

graze_status apply_reactions(gz_response *stage, gz_engine *engine) {
    hosted_response *self = (hosted_response *)stage;
    gz_world *world = &engine->world;
    const gz_touches *touches = &world->found.touches;
    GZ_NEED(gz_applied_forces(engine));
    GZ_NEED(gz_array_resize(&self->outcomes, world->found.contacts.count));
    gz_parallel_for(engine->runtime.pool,
                    (touches->count + TOUCHES_PER_TASK - 1) / TOUCHES_PER_TASK, react_in_range,
                    self);
    double longest_dt = INFINITY;
    self->memories.count = 0;
    for (size_t i = 0; i < touches->count; i++) {
        GZ_TRY(apply_touch(self, world, touches->items[i], &longest_dt));
    }
    return judge_dt(self, world->dt, longest_dt);
}
