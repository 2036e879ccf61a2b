/* The stresses of all force fields, gathered on the points of the states. */
#include "dynamics/mechanics/data.h"
#include "dynamics/results.h"
#include "graph/graph.h"

#include <string.h>

void gz_stresses_free(gz_stresses *stresses) {
    gz_array_free(&stresses->of_elements);
    gz_array_free(&stresses->of_points);
    gz_arena_free(&stresses->scratch);
}

const gz_force *gz_next_stressed(const gz_engine *engine, size_t *at) {
    const gz_force *force;
    do {
        force = gz_next_part(engine, GZ_ROLE_FORCE, at);
    } while (force && !force->find_stresses);
    return force;
}

/* It need not be the product: a component may be a mass too. */
const gz_force *gz_stressed_force_of(const gz_component *component) {
    const gz_force *force;
    size_t at = 0;
    do {
        force = gz_next_stressed(component->node->graph->engine, &at);
    } while (force && force->source != component);
    return force;
}

/* A mapping between points interpolates each coordinate alike, so its J carries any number. */
static bool interpolates(const gz_mapping *mapping) {
    return mapping->input->kind == GZ_VEC3 && mapping->output->kind == GZ_VEC3 &&
           !mapping->output->axes;
}

static graze_status add_stresses(const gz_force *force, gz_stress_field *field) {
    GZ_TRY(force->find_stresses(force, &field->part));
    double *sums = field->sums.items + force->state->offset;
    for (size_t i = 0; i < force->state->size; i++) {
        if (!isnan(field->part.of_points.items[i])) {
            sums[3 * i] += field->part.of_points.items[i];
            sums[3 * i + 1] = 1;
        }
    }
    return GRAZE_OK;
}

static bool has_any(const gz_stress_field *field, const gz_state *state) {
    for (size_t i = 0; i < state->size; i++) {
        if (!isnan(gz_stress_at(field, state, i))) {
            return true;
        }
    }
    return false;
}

graze_status gz_find_stress_field(const gz_engine *engine, gz_stress_field *field,
                                  gz_stress_visitor *visit, void *context) {
    const size_t length = engine->world.deformable_velocities + 1; /* Kernels read one more. */
    GZ_NEED(gz_array_resize(&field->sums, length));
    double *sums = memset(field->sums.items, 0, length * sizeof *sums);
    const gz_force *force;
    for (size_t at = 0; (force = gz_next_stressed(engine, &at));) {
        GZ_TRY(add_stresses(force, field));
        if (visit) {
            visit(context, force, &field->part);
        }
    }
    for (size_t i = 0; i < engine->mechanics->mappings.count; i++) {
        const gz_mapping *mapping = engine->mechanics->mappings.items[i];
        if (interpolates(mapping) && !has_any(field, mapping->output)) {
            mapping->push(mapping, sums + mapping->input->offset, sums + mapping->output->offset);
        }
    }
    return GRAZE_OK;
}

double gz_stress_at(const gz_stress_field *field, const gz_state *state, size_t point) {
    if (state->kind != GZ_VEC3) {
        return NAN;
    }
    /* A point outside its element is extrapolated, and may come out below zero. */
    const double *slot = field->sums.items + state->offset + 3 * point;
    return slot[1] > 0 ? gz_max(0, slot[0] / slot[1]) : NAN;
}

void gz_stress_field_free(gz_stress_field *field) {
    gz_array_free(&field->sums);
    gz_stresses_free(&field->part);
}
