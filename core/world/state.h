/* A state: the points of a MechanicalObject, its rigid frames, or the one frame of a RigidBody. */
#pragma once

#include "base/pose.h"
#include "base/status.h"

typedef enum gz_state_kind {
    GZ_VEC3,
    GZ_RIGID3,
    GZ_VEC6,
    GZ_STATE_KINDS
} gz_state_kind;

/* Vec1 and Vec2 are points, and Rigid2 is frames, that keep to these axes: bits 0 to 2 for x, y and
 * z, and 3 to 5 for turning. */
enum {
    GZ_ON_LINE = 1,
    GZ_IN_PLANE = 3,
    GZ_TURNING_IN_PLANE = 35
};

/* All that differs between the kinds. */
typedef struct gz_kind {
    const char *name;
    const char *templates; /* The words for it in a scene. */
    uint32_t position_width, velocity_width;
    /* A slot is three numbers of a vector laid out like the world's `v`. A point has one; a frame
     * has two, linear and then angular. */
    uint32_t slots;
    const double *origin; /* The position of a new point. */
    /* to = from + h * v for `count` points; a frame turns by the rotation vector. */
    void (*integrate)(size_t count, const double *from, const double *v, double h, double *to);
} gz_kind;

extern const gz_kind gz_kinds[GZ_STATE_KINDS];

typedef struct gz_body gz_body;
typedef struct gz_component gz_component;
typedef struct gz_group gz_group;
typedef struct gz_mapping gz_mapping;

typedef struct gz_state {
    gz_component *source; /* For messages. */
    const gz_vec3 *gravity;
    /* The state's own arrays while building; afterwards slices of the world's. */
    double *x, *v;
    const double *rest;            /* Null for a RigidBody. */
    gz_body *body;                 /* Null for a MechanicalObject. */
    gz_mapping *mapping;           /* The one that it follows, or null. */
    const struct gz_state *leader; /* The unmapped one that its positions are linked to, or null. */
    gz_group *group; /* Whose solver feels the forces on it, or null. Set before any `prepare`. */
    size_t offset;   /* Of its slice in the world's `v`, and in every vector laid out like it. */
    uint32_t size;   /* Zero in a vacant slot. */
    uint32_t index;  /* Its slot in the world. */
    gz_state_kind kind;
    uint32_t remeshes; /* How often its points or elements have changed. */
    uint8_t axes;      /* 0 if it moves along all that its kind has. */
    bool frozen;       /* A model that it carries, or once did, is not `moving`. */
    bool mapped;       /* It follows another state, and adds no unknowns. */
    bool asleep;       /* It has not moved since the last collision pass. */
} gz_state;

static inline size_t gz_position_width(const gz_state *state) {
    return gz_kinds[state->kind].position_width;
}

static inline size_t gz_velocity_width(const gz_state *state) {
    return gz_kinds[state->kind].velocity_width;
}

/* The numbers that a scene gives for one point's velocity or force. */
static inline size_t gz_axis_count(const gz_state *state) {
    return state->axes ? (size_t)__builtin_popcount(state->axes) : gz_velocity_width(state);
}

/* A point, or a frame's centre. */
static inline gz_vec3 gz_state_point(const gz_state *state, size_t index) {
    return gz_load3(state->x + index * gz_position_width(state));
}

static inline uint32_t gz_slots_per_point(const gz_state *state) {
    return gz_kinds[state->kind].slots;
}

static inline uint32_t gz_slot(const gz_state *state, uint32_t index) {
    return (uint32_t)(state->offset / 3) + index * gz_slots_per_point(state);
}
