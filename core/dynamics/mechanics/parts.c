/* Takes in the components' forces, masses, mappings and projections while a scene is built. */
#include "dynamics/mechanics/data.h"

#include <string.h>

enum {
    MOST_POINTS = 1 << 27
};

/* SOFA makes a component only if there is a state for it by then. */
static void warn_of_later_state(const gz_component *asker, const gz_component *state) {
    const uint64_t roles = GZ_ROLE_BIT(GZ_ROLE_MASS) | GZ_ROLE_BIT(GZ_ROLE_FORCE) |
                           GZ_ROLE_BIT(GZ_ROLE_PROJECTION) | GZ_ROLE_BIT(GZ_ROLE_MAPPING);
    const gz_node *node = asker->node;
    if (roles >> asker->builder->role & 1 && state->node == node && state->edit == asker->edit &&
        state->serial > asker->serial && !(asker->builder->flags & GZ_OWN_TAG) &&
        (asker->builder->role == GZ_ROLE_MAPPING || !node->parent ||
         !gz_peek(node->parent, GZ_ROLE_STATE, GZ_AT_OR_ABOVE))) {
        gz_warn(asker,
                "its state comes after it, so SOFA would leave it out" GZ_HINT "put the %s first",
                state->tag);
    }
}

graze_status gz_require_state(const gz_component *asker, gz_component *linked, gz_state **state) {
    void *product = NULL;
    GZ_TRY(gz_require(asker, linked, GZ_ROLE_STATE, GZ_AT_OR_ABOVE, &product));
    *state = product;
    if ((*state)->body) {
        return gz_refuse(asker, "it needs a MechanicalObject, but the state is a RigidBody");
    }
    warn_of_later_state(asker, (*state)->source);
    if (((*state)->axes || (*state)->kind == GZ_VEC6) &&
        !(asker->builder->flags & GZ_ANY_TEMPLATE)) {
        return gz_refuse(
            asker,
            "it is supported on Vec3 and Rigid3 states only, which the one at line %llu is not",
            (unsigned long long)(*state)->source->place.line);
    }
    return GRAZE_OK;
}

graze_status gz_require_state_of(const gz_component *asker, gz_component *linked,
                                 gz_state_kind kind, gz_state **state) {
    GZ_TRY(gz_require_state(asker, linked, state));
    if ((*state)->kind != kind) {
        return gz_refuse(asker, "it needs a %s state, but the one at line %llu is %s",
                         gz_kinds[kind].name, (unsigned long long)(*state)->source->place.line,
                         gz_kinds[(*state)->kind].name);
    }
    return GRAZE_OK;
}

graze_status gz_require_topology(const gz_component *asker, gz_component *linked,
                                 const gz_state *state, const gz_topology **topology) {
    void *product;
    GZ_TRY(gz_require(asker, linked, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE, &product));
    *topology = product;
    if (state && (*topology)->point_count > state->size) {
        return gz_refuse(asker, "the topology has %u points, but the state has %u",
                         (*topology)->point_count, state->size);
    }
    return GRAZE_OK;
}

graze_status gz_widen_motions(const gz_component *asker, const char *attribute,
                              const gz_state *state, gz_arena *arena, graze_reals *list) {
    const size_t own = (size_t)__builtin_popcount(state->axes), width = gz_velocity_width(state);
    if (!own) {
        return GRAZE_OK;
    }
    if (list->count % own) {
        return gz_refuse(asker, "\"%s\" has %zu numbers, which is no multiple of %zu", attribute,
                         list->count, own);
    }
    const size_t count = list->count / own * width;
    double *wide = GZ_NEW(arena, double, count);
    GZ_NEED(wide);
    for (size_t i = 0, next = 0; i < count; i++) {
        wide[i] = state->axes >> i % width & 1 ? list->values[next++] : 0;
    }
    *list = (graze_reals){wide, count};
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

static graze_status add_part(gz_engine *engine, gz_part part) {
    /* One that a remesh builds again is listed already. */
    GZ_NEED(part.source->remeshed || gz_array_push(&engine->mechanics->lasting->parts, part));
    return GRAZE_OK;
}

void *gz_next_part(const gz_engine *engine, gz_role role, size_t *at) {
    const gz_lasting *lasting = engine->mechanics->lasting;
    while (*at < lasting->parts.count) {
        const gz_part *part = &lasting->parts.items[(*at)++];
        if (part->role == role && !part->source->removed) {
            return part->product;
        }
    }
    return NULL;
}

graze_status gz_add_force(gz_engine *engine, gz_force *force) {
    force->source->product = force;
    return add_part(engine, (gz_part){GZ_ROLE_FORCE, force->source, force});
}

graze_status gz_add_mass(gz_engine *engine, gz_mass *mass) {
    mass->source->product = mass;
    return add_part(engine, (gz_part){GZ_ROLE_MASS, mass->source, mass});
}

graze_status gz_add_projection(gz_engine *engine, gz_projection *projection) {
    projection->source->product = projection;
    return add_part(engine, (gz_part){GZ_ROLE_PROJECTION, projection->source, projection});
}

static graze_status require_new(const gz_engine *engine, const gz_state *state) {
    if (gz_is_laid_out(&engine->world, state)) {
        return gz_refuse(state->source,
                         "it is in the scene already, so it cannot get a mapping or "
                         "more points" GZ_HINT "add the state together with its mapping");
    }
    return GRAZE_OK;
}

graze_status gz_add_mapping(gz_engine *engine, gz_mapping *mapping) {
    gz_state *output = mapping->output;
    if (output->mapping) {
        return gz_refuse(mapping->source, "its output already follows the mapping at line %llu",
                         (unsigned long long)output->mapping->source->place.line);
    }
    for (uint32_t i = 0; i <= mapping->other_count; i++) {
        if (gz_master_state(gz_input_of(mapping, i)) == output) {
            return gz_refuse(mapping->source, "it would make a state follow itself");
        }
    }
    GZ_TRY(require_new(engine, output));
    GZ_TRY(add_part(engine, (gz_part){GZ_ROLE_MAPPING, mapping->source, mapping}));
    output->mapping = mapping;
    output->mapped = true;
    mapping->apply(mapping);
    return GRAZE_OK;
}

/* With one number to spare, as the kernels read points four numbers at a time. */
static double *resized(gz_arena *arena, const double *old, size_t old_size, size_t size,
                       size_t width, const double *fresh) {
    double *numbers = GZ_NEW(arena, double, size *width + 1);
    const size_t kept = old_size < size ? old_size : size;
    if (numbers && old) {
        memcpy(numbers, old, kept * width * sizeof *old);
    }
    for (size_t i = kept; numbers && fresh && i < size; i++) {
        memcpy(numbers + i * width, fresh, width * sizeof *fresh);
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
    GZ_TRY(require_new(engine, state));
    gz_arena *arena = &engine->arena;
    const gz_kind *kind = &gz_kinds[state->kind];
    const size_t width = kind->position_width;
    GZ_NEED(state->x = resized(arena, state->x, state->size, size, width, kind->origin));
    GZ_NEED(state->rest = resized(arena, state->rest, state->size, size, width, kind->origin));
    GZ_NEED(state->v = resized(arena, state->v, state->size, size, kind->velocity_width, NULL));
    state->size = (uint32_t)size;
    return GRAZE_OK;
}

gz_penalties *gz_penalties_of(gz_engine *engine) {
    return &engine->mechanics->lasting->penalties;
}
