/* Takes in the components' forces, masses, mappings and projections while a scene is built. */
#include "dynamics/mechanics/data.h"

#include <string.h>

enum {
    MOST_POINTS = 1 << 27
};

graze_status gz_mechanics_create(gz_engine *engine) {
    GZ_NEED(engine->mechanics = GZ_NEW(&engine->arena, gz_mechanics, 1));
    return GRAZE_OK;
}

static void free_group(gz_group_data *data) {
    gz_array_free(&data->forces);
    gz_array_free(&data->mappings);
    gz_array_free(&data->projections);
    gz_array_free(&data->couplings);
    gz_array_free(&data->outer);
    gz_array_free(&data->loads);
    gz_array_free(&data->rows);
    gz_array_free(&data->terms);
    gz_assembly_free(data->assembly);
}

void gz_mechanics_free(gz_engine *engine) {
    gz_mechanics *mechanics = engine->mechanics;
    if (!mechanics) {
        return;
    }
    for (uint32_t i = 0; i < mechanics->group_count; i++) {
        free_group(mechanics->groups[i].data);
    }
    gz_array_free(&mechanics->forces);
    gz_array_free(&mechanics->masses);
    gz_array_free(&mechanics->mappings);
    gz_array_free(&mechanics->projections);
    gz_array_free(&mechanics->penalties);
    gz_array_free(&mechanics->batches);
    engine->mechanics = NULL;
}

graze_status gz_require_state(const gz_component *asker, gz_component *linked, gz_state **state) {
    void *product = NULL;
    GZ_TRY(gz_require(asker, linked, GZ_ROLE_STATE, GZ_AT_OR_ABOVE, &product));
    *state = product;
    if ((*state)->body) {
        return gz_refuse(asker, "it needs a MechanicalObject, but the state is a RigidBody");
    }
    return GRAZE_OK;
}

static const char *name_of_kind(gz_state_kind kind) {
    return kind == GZ_RIGID3 ? "Rigid3" : "Vec3";
}

graze_status gz_require_state_of(const gz_component *asker, gz_component *linked,
                                 gz_state_kind kind, gz_state **state) {
    GZ_TRY(gz_require_state(asker, linked, state));
    if ((*state)->kind != kind) {
        return gz_refuse(asker, "it needs a %s state, but the one at line %llu is %s",
                         name_of_kind(kind), (unsigned long long)(*state)->source->place.line,
                         name_of_kind((*state)->kind));
    }
    return GRAZE_OK;
}

graze_status gz_check_points(const gz_component *asker, const char *attribute,
                             graze_indices indices, const gz_state *state) {
    for (size_t i = 0; i < indices.count; i++) {
        if (indices.values[i] >= state->size) {
            return gz_refuse(asker,
                             "\"%s\" holds %u, but the state has %u points" GZ_HINT
                             "indices count from 0; the state is at line %llu",
                             attribute, indices.values[i], state->size,
                             (unsigned long long)state->source->place.line);
        }
    }
    return GRAZE_OK;
}

graze_status gz_add_force(gz_engine *engine, gz_force *force) {
    const gz_stencil *stencil = &force->stencil;
    const uint32_t points = force->state->size + (force->second ? force->second->size : 0);
    const size_t corners = stencil->corners ? (size_t)stencil->count * stencil->width : 0;
    for (size_t i = 0; i < corners; i++) {
        if (stencil->corners[i] >= points) {
            return gz_refuse(force->source, "an element has point %u, but the state has %u points",
                             stencil->corners[i], points);
        }
    }
    GZ_NEED(gz_array_push(&engine->mechanics->forces, force));
    return GRAZE_OK;
}

graze_status gz_add_mass(gz_engine *engine, gz_mass *mass) {
    GZ_NEED(gz_array_push(&engine->mechanics->masses, mass));
    return GRAZE_OK;
}

graze_status gz_add_projection(gz_engine *engine, gz_projection *projection) {
    GZ_TRY(gz_check_points(projection->source, "indices", projection->fixed, projection->state));
    GZ_NEED(gz_array_push(&engine->mechanics->projections, projection));
    return GRAZE_OK;
}

graze_status gz_add_mapping(gz_engine *engine, gz_mapping *mapping) {
    gz_state *output = mapping->output;
    if (output->mapping) {
        return gz_refuse(mapping->source, "its output already follows the mapping at line %llu",
                         (unsigned long long)output->mapping->source->place.line);
    }
    if (gz_master_state(mapping->input) == output) {
        return gz_refuse(mapping->source, "it would make a state follow itself");
    }
    GZ_NEED(gz_array_push(&engine->mechanics->mappings, mapping));
    output->mapping = mapping;
    output->mapped = true;
    mapping->apply(mapping);
    return GRAZE_OK;
}

/* With one number to spare, as the kernels read points four numbers at a time. */
static double *resized(gz_arena *arena, const double *old, size_t old_size, size_t size,
                       size_t width) {
    double *numbers = GZ_NEW(arena, double, size *width + 1);
    const size_t kept = old_size < size ? old_size : size;
    if (numbers && old) {
        memcpy(numbers, old, kept * width * sizeof *old);
    }
    for (size_t i = kept; numbers && width == 7 && i < size; i++) {
        gz_store_pose(numbers + 7 * i, GZ_POSE_IDENTITY);
    }
    return numbers;
}

graze_status gz_resize_state(gz_engine *engine, gz_state *state, size_t size) {
    if (size > MOST_POINTS) {
        return gz_refuse(state->source, "%zu points are past the limit of %d", size, MOST_POINTS);
    }
    if (size == state->size && state->x) {
        return GRAZE_OK;
    }
    gz_arena *arena = &engine->arena;
    const size_t width = gz_position_width(state);
    GZ_NEED(state->x = resized(arena, state->x, state->size, size, width));
    GZ_NEED(state->rest = resized(arena, state->rest, state->size, size, width));
    GZ_NEED(state->v = resized(arena, state->v, state->size, size, gz_velocity_width(state)));
    state->size = (uint32_t)size;
    return GRAZE_OK;
}

void gz_join_touching_groups(gz_engine *engine) {
    engine->mechanics->joins_groups = true;
}

gz_penalties *gz_penalties_of(gz_engine *engine) {
    return &engine->mechanics->penalties;
}
