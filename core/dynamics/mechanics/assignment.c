/* Hands each force and projection to its group, and turns masses and fixed points into vectors. */
#include "dynamics/mechanics/data.h"

static graze_status need_vector(gz_engine *engine, double **vector) {
    GZ_NEED(*vector || (*vector = gz_new_vector(engine)));
    return GRAZE_OK;
}

static graze_status allocate_vectors(gz_engine *engine) {
    gz_mechanics *mechanics = engine->mechanics;
    gz_work *work = &mechanics->work;
    double **const vectors[] = {&mechanics->f,        &mechanics->mass,    &mechanics->weight,
                                &mechanics->diagonal, &mechanics->scratch, &mechanics->mobility};
    for (size_t i = 0; i < GZ_COUNT(vectors); i++) {
        GZ_TRY(need_vector(engine, vectors[i]));
    }
    /* Those that no solver uses are never touched, and so take no pages. */
    for (size_t i = 0; i < GZ_COUNT(work->ode) + GZ_COUNT(work->linear); i++) {
        const size_t odes = GZ_COUNT(work->ode);
        GZ_TRY(need_vector(engine, i < odes ? &work->ode[i] : &work->linear[i - odes]));
    }
    const gz_group *last = &mechanics->groups[mechanics->group_count - 1];
    for (size_t i = 0; i < last->first + last->count; i++) {
        mechanics->mobility[i] = 1;
    }
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        const gz_state *state = gz_state_at(&engine->world, i);
        for (size_t k = 0;
             state->axes && state->group && !state->mapped && k < gz_state_numbers(state); k++) {
            mechanics->mobility[state->offset + k] =
                state->axes >> k % gz_velocity_width(state) & 1;
        }
    }
    return GRAZE_OK;
}

static bool moves_in_other_group(gz_state *state, const gz_group *group) {
    const gz_group *other = state ? gz_master_state(state)->group : NULL;
    return other && other != group;
}

static graze_status check_corners(const gz_force *force) {
    const gz_stencil *stencil = &force->stencil;
    const uint32_t points = force->state->size + (force->second ? force->second->size : 0);
    const size_t corners = stencil->corners ? (size_t)stencil->count * stencil->width : 0;
    for (size_t i = 0; i < corners; i++) {
        if (stencil->corners[i] >= points) {
            return gz_refuse(force->source, "an element has point %u, but the state has %u points",
                             stencil->corners[i], points);
        }
    }
    return GRAZE_OK;
}

/* A force belongs to the solver above it. With none, only one between two states has any effect. */
static graze_status assign_forces(gz_engine *engine) {
    gz_mechanics *mechanics = engine->mechanics;
    gz_force *force;
    for (size_t at = 0; (force = gz_next_part(engine, GZ_ROLE_FORCE, &at));) {
        GZ_TRY(check_corners(force));
        force->stencil.places = NULL;
        gz_group *group = gz_group_at(engine, force->source->node);
        if (group) {
            GZ_NEED(gz_array_push(&group->data->forces, force));
            GZ_NEED(!force->after_step || gz_array_push(&mechanics->watchful, force));
            mechanics->groups_interact |= force->state->group != group ||
                                          (force->second && force->second->group != group) ||
                                          moves_in_other_group(force->watched, group);
        } else if (force->second && (force->state->group || force->second->group)) {
            GZ_TRY(need_vector(engine, &mechanics->outside_force));
            GZ_NEED(gz_array_push(&mechanics->forces, force));
        }
    }
    return GRAZE_OK;
}

static void fix_points(double *mobility, const gz_projection *projection) {
    const gz_state *state = projection->state;
    const size_t width = gz_velocity_width(state);
    for (size_t i = 0; i < projection->fixed.count; i++) {
        for (size_t axis = 0; axis < width; axis++) {
            if (projection->fixed_axes >> axis & 1) {
                mobility[state->offset + projection->fixed.values[i] * width + axis] = 0;
            }
        }
    }
}

static graze_status assign_projections(gz_engine *engine) {
    gz_mechanics *mechanics = engine->mechanics;
    gz_projection *projection;
    for (size_t at = 0; (projection = gz_next_part(engine, GZ_ROLE_PROJECTION, &at));) {
        gz_group *group = gz_group_at(engine, projection->source->node);
        group = group == projection->state->group ? group : NULL;
        if (projection->source->node->sleeping) {
            continue;
        }
        if (projection->state->mapped) {
            if (!projection->started) {
                gz_warn(projection->source, "it has no effect on a mapped state");
            }
            projection->started = true;
            continue;
        }
        if (group) {
            fix_points(mechanics->mobility, projection);
            mechanics->groups_interact |= moves_in_other_group(projection->watched, group);
        }
        if (projection->project_change || projection->project_velocity ||
            projection->project_position) {
            GZ_NEED(gz_array_push(&mechanics->projections, projection));
            GZ_NEED(!group || gz_array_push(&group->data->projections, projection));
        }
    }
    return GRAZE_OK;
}

static bool couple(const gz_mass *mass, uint32_t row, uint32_t column, gz_mat3 block) {
    const gz_mass_block coupling = {
        {row, column}, block, mass->state, .rayleigh_mass = mass->rayleigh_mass};
    return gz_array_push(&mass->state->group->data->couplings, coupling);
}

static void add_diagonal(gz_mechanics *mechanics, const gz_mass *mass, uint32_t slot, gz_vec3 m) {
    gz_accumulate3(mechanics->mass + 3 * (size_t)slot, m);
    if (mass->rayleigh_mass != 0) {
        gz_accumulate3(mechanics->mass_damping + 3 * (size_t)slot,
                       gz_scale(m, mass->rayleigh_mass));
    }
}

static bool add_inertia(gz_mechanics *mechanics, const gz_mass *mass, uint32_t slot, double m) {
    gz_mat3 rest = gz_mat3_scale(gz_inertia_of(mass, (slot - gz_slot(mass->state, 0)) / 2), m);
    add_diagonal(mechanics, mass, slot, gz_v3(rest.row[0].x, rest.row[1].y, rest.row[2].z));
    rest.row[0].x = rest.row[1].y = rest.row[2].z = 0;
    const double size = gz_length(rest.row[0]) + gz_length(rest.row[1]) + gz_length(rest.row[2]);
    return size == 0 || couple(mass, slot, slot, rest);
}

static graze_status add_mass(gz_engine *engine, const gz_mass *mass) {
    gz_mechanics *mechanics = engine->mechanics;
    const gz_state *state = mass->state;
    const gz_vec3 gravity = *mass->source->node->gravity;
    if (mass->rayleigh_mass != 0) {
        GZ_TRY(need_vector(engine, &mechanics->mass_damping));
    }
    if (mass->separate_gravity) {
        GZ_TRY(need_vector(engine, &mechanics->separate_gravity));
    }
    for (uint32_t i = 0; i < state->size; i++) {
        const uint32_t slot = gz_slot(state, i);
        const double m = mass->diagonal ? mass->diagonal[i] : mass->lumped[i];
        add_diagonal(mechanics, mass, slot, gz_v3(m, m, m));
        GZ_NEED(state->kind == GZ_VEC3 || add_inertia(mechanics, mass, slot + 1, m));
        if (mass->separate_gravity) {
            gz_accumulate3(mechanics->separate_gravity + 3 * (size_t)slot, gravity);
        } else {
            gz_accumulate3(mechanics->weight + 3 * (size_t)slot,
                           gz_scale(gravity, mass->lumped[i]));
        }
    }
    for (size_t i = 0; i < mass->edges.count; i++) {
        const uint32_t *ends = mass->edges.values;
        GZ_NEED(couple(mass, gz_slot(state, ends[i]), gz_slot(state, ends[i ^ 1]),
                       gz_mat3_scale(GZ_MAT3_IDENTITY, mass->edge_masses[i / 2])));
    }
    gz_include_in_system(state);
    return GRAZE_OK;
}

static graze_status add_masses(gz_engine *engine) {
    const gz_mass *mass;
    for (size_t at = 0; (mass = gz_next_part(engine, GZ_ROLE_MASS, &at));) {
        if (mass->state->group && gz_group_at(engine, mass->source->node) == mass->state->group) {
            GZ_TRY(add_mass(engine, mass));
        }
    }
    return GRAZE_OK;
}

/* A group that is solved after the leader's finds its followers moved already. */
static graze_status assign_followers(gz_engine *engine) {
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        gz_state *state = gz_state_at(&engine->world, i);
        if (state->leader && state->leader->group && state->leader->size == state->size) {
            GZ_NEED(gz_array_push(&state->leader->group->data->followers, state));
            engine->mechanics->groups_interact = true;
        }
    }
    return GRAZE_OK;
}

static void mark_moving_mappings(gz_mechanics *mechanics) {
    for (size_t i = 0; i < mechanics->mappings.count; i++) {
        gz_mapping *mapping = mechanics->mappings.items[i];
        mapping->moves = mechanics->projections.count || gz_master_state(mapping->input)->group;
    }
}

graze_status gz_assign_parts(gz_engine *engine) {
    if (engine->mechanics->group_count) {
        GZ_TRY(allocate_vectors(engine));
    }
    GZ_TRY(assign_forces(engine));
    GZ_TRY(assign_projections(engine));
    GZ_TRY(add_masses(engine));
    GZ_TRY(assign_followers(engine));
    mark_moving_mappings(engine->mechanics);
    return GRAZE_OK;
}
