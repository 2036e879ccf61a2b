/* Binds each swept vertex to the unknowns that it follows, and writes corrections back. */
#include "particles.h"

#include "dynamics/mapping.h"
#include "dynamics/solver.h"
#include "world/body.h"

#include <string.h>

typedef struct binding {
    particle_set *set;
    uint32_t *particle_of_slot;
    gz_terms terms;
} binding;

static bool add_influence(binding *self, gz_state *master, gz_term term) {
    const size_t number = 3 * (size_t)term.slot - master->offset, width = gz_velocity_width(master);
    if (number >= master->size * width || number % width || term.value.x == 0) {
        return true; /* A frame's turning. */
    }
    particle_set *set = self->set;
    uint32_t *known = &self->particle_of_slot[term.slot];
    if (*known == GZ_NONE) {
        *known = (uint32_t)set->all.count;
        if (!gz_array_push(&set->all,
                           (particle){.state = master, .index = (uint32_t)(number / width)})) {
            return false;
        }
    }
    return gz_array_push(&set->influences, (influence){*known, term.value.x});
}

static bool bind_vertex(binding *self, const gz_model *model, uint32_t vertex) {
    gz_state *state = model->state;
    const bool on_edges = !gz_is_mesh(model) && model->mesh;
    if (!state || on_edges) {
        return true;
    }
    const uint32_t slot = gz_slot(state, model->flags & GZ_MODEL_PLACED ? 0 : vertex);
    self->terms.count = 0;
    bool done = gz_pull_term(state, (gz_term){{1, 0, 0}, slot}, GZ_FORCE_ROW, &self->terms, 0);
    for (size_t i = 0; done && i < self->terms.count; i++) {
        done = add_influence(self, gz_master_state(state), self->terms.items[i]);
    }
    return done;
}

static bool bind_vertices(binding *self, const path_set *paths) {
    for (uint32_t vertex = 0; vertex < paths->vertex_count; vertex++) {
        const swept_model *entry = owner_of_vertex(paths, vertex);
        if (!bind_vertex(self, entry->model, vertex - entry->first_vertex)) {
            return false;
        }
        self->set->first[vertex + 1] = self->set->influences.count;
    }
    return true;
}

graze_status particles_create(particle_set *self, const gz_world *world, path_set *paths) {
    const size_t numbers = world->deformable_velocities, slots = world->velocity_count / 3;
    GZ_NEED(self->first = GZ_NEW(&paths->arena, size_t, (size_t)paths->vertex_count + 1));
    GZ_NEED(self->ones = GZ_NEW(&paths->arena, double, numbers + 1));
    GZ_NEED(self->inverse_masses = GZ_NEW(&paths->arena, double, numbers + 1));
    GZ_NEED(self->projected = GZ_NEW(&paths->arena, double, numbers + 1));
    for (size_t i = 0; i < numbers; i++) {
        self->ones[i] = self->inverse_masses[i] = 1;
    }
    binding bound = {self, gz_alloc(slots, sizeof *bound.particle_of_slot), {0}};
    GZ_NEED(bound.particle_of_slot);
    memset(bound.particle_of_slot, 0xFF, slots * sizeof *bound.particle_of_slot);
    const bool done = bind_vertices(&bound, paths);
    gz_array_free(&bound.terms);
    gz_free(bound.particle_of_slot);
    return done ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

void particles_free(particle_set *self) {
    gz_array_free(&self->all);
    gz_array_free(&self->influences);
}

void particles_read_starts(particle_set *self) {
    for (size_t i = 0; i < self->all.count; i++) {
        particle *it = &self->all.items[i];
        it->start = gz_state_point(it->state, it->index);
    }
}

static gz_vec3 inverse_mass_of(const particle_set *self, const particle *it) {
    const gz_state *state = it->state;
    if (state->body && state->body->motion == GZ_DYNAMIC && !state->asleep) {
        return gz_scale(gz_v3(1, 1, 1), 1 / state->body->mass);
    }
    double inverse_mass[3] = {0, 0, 0};
    for (size_t axis = 0; axis < 3 && state->group; axis++) {
        const size_t number = 3 * (size_t)gz_slot(state, it->index) + axis;
        const double inverse = self->inverse_masses[number];
        if (self->projected[number] == 1) {
            inverse_mass[axis] = inverse > 0 && inverse < INFINITY ? inverse : 1;
        }
    }
    return gz_load3(inverse_mass);
}

void particles_read_ends(particle_set *self, gz_engine *engine) {
    uint32_t group_count;
    gz_group *groups = gz_groups(engine, &group_count);
    memcpy(self->projected, self->ones, engine->world.deformable_velocities * sizeof *self->ones);
    for (uint32_t i = 0; i < group_count; i++) {
        /* Where a mass couples its points, they keep a mass of 1. */
        (void)gz_divide_by_mass(&groups[i], self->ones, self->inverse_masses);
        gz_project(&groups[i], self->projected);
    }
    for (size_t i = 0; i < self->all.count; i++) {
        particle *it = &self->all.items[i];
        it->free = gz_state_point(it->state, it->index);
        it->shift = gz_v3(0, 0, 0);
        it->inverse_mass = inverse_mass_of(self, it);
    }
}

bool particles_move(particle_set *self) {
    bool moved = false;
    for (size_t i = 0; i < self->all.count; i++) {
        const particle *it = &self->all.items[i];
        double *x = it->state->x + it->index * gz_position_width(it->state);
        const gz_vec3 corrected = gz_add(it->free, it->shift);
        moved |= x[0] != corrected.x || x[1] != corrected.y || x[2] != corrected.z;
        gz_store3(x, corrected);
    }
    return moved;
}

void particles_update_velocities(particle_set *self, double dt) {
    for (size_t i = 0; i < self->all.count; i++) {
        const particle *it = &self->all.items[i];
        gz_accumulate3(it->state->v + it->index * gz_velocity_width(it->state),
                       gz_scale(it->shift, 1 / dt));
    }
}
