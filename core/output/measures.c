/* Figures derived from the states and contacts. */
#include "output/measures.h"

#include "base/words.h"
#include "dynamics/constraint.h"
#include "dynamics/mass.h"
#include "dynamics/projection.h"
#include "dynamics/results.h"
#include "output/contact_view.h"

#include <string.h>

gz_state_summary gz_summarise_state(const gz_state *state) {
    gz_state_summary summary = {0};
    if (state->size == 0) {
        return summary;
    }
    summary.min = summary.max = gz_state_point(state, 0);
    for (size_t i = 0; i < state->size; i++) {
        const gz_vec3 point = gz_state_point(state, i);
        summary.centroid = gz_add(summary.centroid, point);
        summary.min = gz_min_each(summary.min, point);
        summary.max = gz_max_each(summary.max, point);
        summary.velocity =
            gz_add(summary.velocity, gz_load3(state->v + i * gz_velocity_width(state)));
    }
    summary.centroid = gz_scale(summary.centroid, 1.0 / state->size);
    summary.velocity = gz_scale(summary.velocity, 1.0 / state->size);
    return summary;
}

static void add_force(const gz_world *world, gz_contact_total *totals, uint32_t model,
                      gz_vec3 position, gz_vec3 force) {
    for (const gz_state *state = gz_model_at(world, model)->state; state;
         state = state->mapping ? state->mapping->input : NULL) {
        gz_contact_total *total = &totals[state->index];
        total->force = gz_add(total->force, force);
        total->torque = gz_add(total->torque, gz_cross(gz_sub(position, total->centre), force));
    }
}

void gz_total_contact_forces(const gz_world *world, gz_contact_total *totals) {
    for (uint32_t i = 0; i < world->states.count; i++) {
        const gz_state *state = gz_state_at(world, i);
        totals[i] = (gz_contact_total){.centre = state->body ? gz_state_center(state, 0)
                                                             : gz_summarise_state(state).centroid};
    }
    const gz_contact_set *found = &world->found;
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch *touch = &found->touches.items[i];
        for (uint32_t k = 0; k < touch->count; k++) {
            const gz_contact_view contact = gz_view_contact(found, touch, k);
            add_force(world, totals, contact.models[0], contact.position, gz_neg(contact.force));
            add_force(world, totals, contact.models[1], contact.position, contact.force);
        }
    }
}

typedef struct held_points {
    const gz_state *state;
    const graze_indices *list; /* Null for all. */
    uint32_t axes;             /* 0 for all. */
} held_points;

static held_points held_by(const gz_component *component) {
    if (component->product && component->builder->role == GZ_ROLE_PROJECTION) {
        const gz_projection *projection = component->product;
        return (held_points){projection->state, projection->held, projection->fixed_axes};
    }
    if (component->product && component->builder->role == GZ_ROLE_CONSTRAINT) {
        const gz_constraint *constraint = component->product;
        return (held_points){constraint->held_state, constraint->held, 0};
    }
    return (held_points){0};
}

/* Another constraint may hold the other axes of the same point. */
static gz_vec3 along_axes(const double *numbers, uint32_t axes) {
    return gz_v3(axes & 1 ? numbers[0] : 0, axes & 2 ? numbers[1] : 0, axes & 4 ? numbers[2] : 0);
}

graze_status gz_total_reaction(const gz_engine *engine, const gz_component *component,
                               gz_reaction_total *total) {
    const held_points held = held_by(component);
    const gz_state *state = held.state;
    const double *reactions = state ? gz_reactions_on(engine, state) : NULL;
    *total = (gz_reaction_total){0};
    if (!reactions) {
        return GRAZE_OK;
    }
    bool *seen = gz_alloc(state->size, sizeof *seen); /* A list may name a point twice. */
    GZ_NEED(seen);
    const uint32_t axes = held.axes ? held.axes : ~0U;
    gz_vec3 centroid = {0};
    for (size_t i = 0; i < (held.list ? held.list->count : state->size); i++) {
        const size_t point = held.list ? held.list->values[i] : i;
        if (seen[point]) {
            continue;
        }
        seen[point] = true;
        const double *own = reactions + point * gz_velocity_width(state);
        const gz_vec3 at = gz_state_point(state, point), force = along_axes(own, axes);
        const gz_vec3 rest = gz_load3(state->rest + point * gz_position_width(state));
        total->points++;
        centroid = gz_add(centroid, at);
        total->displacement = gz_add(total->displacement, gz_sub(at, rest));
        total->force = gz_add(total->force, force);
        total->torque = gz_add(total->torque, gz_cross(at, force));
        if (state->kind == GZ_RIGID3) {
            total->torque = gz_add(total->torque, along_axes(own + 3, axes >> 3));
        }
    }
    gz_free(seen);
    const double share = total->points ? 1 / (double)total->points : 0;
    total->displacement = gz_scale(total->displacement, share);
    total->torque = gz_sub(total->torque, gz_cross(gz_scale(centroid, share), total->force));
    return GRAZE_OK;
}

static double gravitational_energy(const gz_state *state, size_t index, double mass) {
    return -mass * gz_dot(*state->source->node->gravity, gz_state_center(state, index));
}

static void add_mass_energy(gz_energy *energy, const gz_mass *mass) {
    const gz_state *state = mass->state;
    for (size_t i = 0; i < state->size; i++) {
        const double *v = state->v + i * gz_velocity_width(state);
        double squared = gz_length_squared(gz_load3(v));
        if (mass->inertia) {
            squared +=
                gz_dot(gz_load3(v + 3), gz_mat3_apply(gz_inertia_of(mass, i), gz_load3(v + 3)));
        }
        energy->kinetic += mass->lumped[i] * squared / 2;
        energy->gravitational += gravitational_energy(state, i, mass->lumped[i]);
    }
}

gz_energy gz_measure_energy(const gz_engine *engine) {
    gz_energy energy = {0};
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        const gz_state *state = gz_state_at(&engine->world, i);
        if (state->body && state->body->motion == GZ_DYNAMIC) {
            energy.kinetic += gz_body_kinetic_energy(state);
            energy.gravitational += gravitational_energy(state, 0, state->body->mass);
        }
    }
    for (const gz_node *node = engine->root; node; node = gz_next_node(node, engine->root)) {
        for (const gz_component *each = node->components; each; each = each->next) {
            if (each->builder && each->builder->role == GZ_ROLE_MASS && each->product) {
                add_mass_energy(&energy, each->product);
            }
        }
    }
    return energy;
}

graze_status gz_state_in_node(const gz_world *world, const char *node, const gz_state **found) {
    *found = NULL;
    for (uint32_t i = 0; i < world->states.count && !*found; i++) {
        const gz_state *state = gz_state_at(world, i);
        if (state->source) {
            const char *path = gz_node_path(state->source->node);
            GZ_NEED(path);
            *found = strcmp(path, node) == 0 ? state : NULL;
        }
    }
    return GRAZE_OK;
}

graze_status gz_find_state(gz_engine *engine, const char *node, size_t *index) {
    const gz_world *world = &engine->world;
    const gz_state *state;
    GZ_TRY(gz_state_in_node(world, node, &state));
    if (state) {
        *index = state->index;
        return GRAZE_OK;
    }
    gz_suggestion suggestion = {.wanted = node};
    for (uint32_t i = 0; i < world->states.count; i++) {
        const gz_component *source = gz_state_at(world, i)->source;
        gz_suggest(&suggestion, source ? gz_node_path(source->node) : NULL);
    }
    char hint[GZ_HINT_SIZE];
    return gz_error(&engine->runtime.report, ((gz_place){engine->root->place.file, 0}),
                    "no node \"%s\" holds a RigidBody or MechanicalObject" GZ_HINT "%s", node,
                    suggestion.best[0] ? gz_suggestion_hint(&suggestion, hint)
                                       : "a node is named by its path, such as /arm/hand");
}
