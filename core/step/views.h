/* States and models as graze/world.h shows them to a guest. */
#pragma once

#include "collision/adjacency.h"
#include "world/world.h"

#include <graze/intersection.h>

typedef struct gz_model_view {
    graze_model public; /* First, so that its functions find the model. */
    const gz_model *model;
} gz_model_view;

graze_state_view gz_view_state(const gz_world *world, const gz_state *state);
/* It holds until the model changes or the states' arrays move. It shows no adjacency. */
gz_model_view gz_view_model(const gz_model *model);
/* Works out the GRAZE_NEEDS_* parts of a mesh's adjacency, and shows them. */
graze_status gz_view_adjacency(gz_model_view *view, gz_adjacency *adjacency, uint32_t needs);

/* The `manifold` of graze_candidates. */
uint32_t gz_lend_manifold(const graze_model *a, const graze_model *b, graze_pair elements,
                          double reach, graze_contact_point contacts[GRAZE_MANIFOLD_ROOM]);

static inline graze_vec3 gz_public_vec3(gz_vec3 a) {
    return (graze_vec3){a.x, a.y, a.z};
}

static inline gz_vec3 gz_private_vec3(graze_vec3 a) {
    return (gz_vec3){a.x, a.y, a.z};
}
