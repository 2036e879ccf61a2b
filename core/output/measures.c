/* Figures derived from the states and contacts. */
#include "output/measures.h"

#include "base/words.h"
#include "dynamics/mapping.h"
#include "dynamics/mass.h"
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
