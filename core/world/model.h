/* A collision model: elements of one kind, carried by a state or fixed in the world. */
#pragma once

#include "geometry/shape.h"
#include "world/state.h"
#include "world/topology.h"

enum {
    GZ_MODEL_ACTIVE = 1,
    GZ_MODEL_MOVING = 2,
    GZ_MODEL_SIMULATED = 4, /* Two models without it are never a pair. */
    GZ_MODEL_SELF_COLLISION = 8,
    GZ_MODEL_BOTH_SIDES = 16,
    /* Under a RigidBody or with no state: one shape or one rigid mesh, at `local`. */
    GZ_MODEL_PLACED = 32,
    GZ_MODEL_NO_RESPONSE = 64, /* Its contacts are found, and push nothing. */
    GZ_MODEL_OBSTACLE = 128,   /* Its own tag says simulated="0", whatever its body's motion. */
    GZ_MODEL_SENSOR = 256,     /* It has no response, and no mass. */
};

/* The elements of a point, line or triangle model, or the edges under Vec3 capsules. */
typedef struct gz_model_mesh {
    /* 2 or 3 vertices to an element; null for points. Triangles cut from quads come last. */
    const uint32_t *corners;
    const gz_topology *topology; /* Null for a placed mesh, and for points without one. */
    const double *vertices;      /* Of a placed mesh, in its own frame; else null. */
    uint32_t vertex_count;
    bool bounds_tetrahedra; /* Its points only bound the topology's tetrahedra, and meet nothing. */
} gz_model_mesh;

/* What a placed model's surface does beyond sliding friction. */
typedef struct gz_traction {
    double rolling, spinning; /* The greatest torques, over the normal force. */
    gz_vec3 velocity;         /* Of the surface, in `axes`. */
    gz_quat axes;             /* Those of the model's tag, in its body or the world. */
} gz_traction;

static inline bool gz_has_traction(const gz_traction *own) {
    return own && (own->rolling > 0 || own->spinning > 0 || gz_length_squared(own->velocity) > 0);
}

/* Two cache lines. The first holds all that a collision pass reads of a lone solid. */
typedef struct gz_model {
    gz_state *state;           /* Null if it is fixed in the world. */
    const gz_model_mesh *mesh; /* Null for solids that need none. */
    const gz_shape *shapes;    /* One for each element of a solid kind; else null. */
    const gz_pose *local;      /* Of a placed model, in its body or the world; null for identity. */
    double contact_distance;
    /* How far it may move in the coming step: contacts are sought that much further out. */
    double speculative;
    gz_shape_kind kind;
    uint32_t flags;
    uint32_t element_count; /* Zero in a vacant slot. */
    uint32_t index;         /* Its slot in the world. */

    uint32_t layers, collides_with;
    float friction, restitution;
    double stiffness;
    gz_component *source; /* For messages. */
    uint32_t object;      /* The same for all the models of one node: the slot of the first. */
    uint32_t group_count;
    const uint32_t *groups; /* Sorted. */
    const char *response;   /* Its `contactResponse`, or null. */
    gz_traction *traction;  /* Null for most. */
} gz_model;

/* The shortest turn that takes the y axis, along which shapes lie, to this direction. */
gz_quat gz_turn_y_to(gz_vec3 direction);
/* Where a solid element, or a placed mesh, now stands. */
gz_pose gz_model_pose(const gz_model *model, uint32_t element);
/* A solid element. A capsule on an edge takes its length from the edge. */
gz_shape gz_model_shape(const gz_model *model, uint32_t element);

/* A vertex of a point, line or triangle model, in the world. */
static inline gz_vec3 gz_model_vertex(const gz_model *model, uint32_t vertex) {
    if (model->flags & GZ_MODEL_PLACED) {
        return gz_to_world(gz_model_pose(model, 0), gz_load3(model->mesh->vertices + 3 * vertex));
    }
    return gz_state_point(model->state, vertex);
}
