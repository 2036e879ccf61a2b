/* What a correction may move: the points of unmapped states, and frames without turning them. */
#pragma once

#include "paths.h"

typedef struct particle {
    gz_state *state;
    uint32_t index;
    gz_vec3 inverse_mass; /* 1 / mass along each axis, or 0 where it is held. */
    gz_vec3 start, free;  /* Before and after the step, uncorrected. */
    gz_vec3 shift;        /* The correction. */
} particle;

typedef struct influence {
    uint32_t particle;
    double weight;
} influence;

typedef GZ_ARRAY(influence) influence_list;

typedef struct particle_set {
    GZ_ARRAY(particle) all;
    /* A vertex moves by the weighted shifts from `first[vertex]` up to `first[vertex + 1]`. */
    influence_list influences;
    size_t *first;
    double *ones, *inverse_masses, *projected; /* Vectors. */
} particle_set;

graze_status particles_create(particle_set *self, const gz_world *world, path_set *paths);
void particles_free(particle_set *self);
void particles_read_starts(particle_set *self);
/* Reads `free` and `inverse_mass`, and clears the shifts. */
void particles_read_ends(particle_set *self, gz_engine *engine);
/* Puts each at `free` + `shift`, and tells whether that has moved any. */
bool particles_move(particle_set *self);
void particles_update_velocities(particle_set *self, double dt);
