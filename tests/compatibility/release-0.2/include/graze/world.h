/* What a plugin may read of a scene: its states and its collision models. The host fills these
 * views in, and they hold for the call that is given them. */
#ifndef GRAZE_WORLD_H
#define GRAZE_WORLD_H

#include <graze/broad_phase.h>
#include <graze/vector.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAZE_NONE UINT32_MAX

/* The points or frames of a MechanicalObject, or the one frame of a RigidBody. */
typedef struct graze_state_view {
    uint32_t size;
    uint32_t count;
    uint32_t position_width; /* 3 (x y z) or 7 (x y z qx qy qz qw) */
    uint32_t velocity_width; /* 3, or 6 with the angular velocity in world axes */
    const double *positions;
    const double *velocities; /* A RigidBody's is that of its centre of mass. */
    /* A bit for each number of a velocity that may be other than 0, as in a Vec2 state. */
    uint32_t axes;
    uint32_t is_body;
    double mass; /* Of a dynamic RigidBody; else 0. */
    graze_vec3 gravity;
    double time, dt; /* The start of the step, and its length. */
} graze_state_view;

static inline graze_vec3 graze_position_of(const graze_state_view *state, size_t point) {
    return graze_load3(state->positions + point * state->position_width);
}
static inline graze_vec3 graze_velocity_of(const graze_state_view *state, size_t point) {
    return graze_load3(state->velocities + point * state->velocity_width);
}

/* The kind of a model's elements. More may come. A solid has three `sizes`, about its own origin.
 */
enum {
    GRAZE_POINTS = 0,
    GRAZE_LINES = 1,
    GRAZE_TRIANGLES = 2,
    GRAZE_SPHERES = 3,    /* The radius comes first. */
    GRAZE_BOXES = 4,      /* Half extents. */
    GRAZE_CAPSULES = 5,   /* The radius; then half the length along y, unless it has `corners`. */
    GRAZE_CYLINDERS = 6,  /* The radius, and half the length along y. */
    GRAZE_ELLIPSOIDS = 7, /* Radii. */
    GRAZE_HULLS = 8,
    GRAZE_PLANES = 9,  /* Solid where its own y <= 0. */
    GRAZE_SHAPES = 10, /* Those of shape.h. */
};

/* A model's flags. */
enum {
    /* Under a RigidBody or no state: one solid, or one rigid mesh with its vertices in its own
     * frame. Any other model has an element or a vertex at each point of its state. */
    GRAZE_MODEL_PLACED = 1,
    GRAZE_MODEL_SELF_COLLIDES = 2,
    GRAZE_MODEL_TWO_SIDED = 4,
    /* Of points: a line model stands in their node or above it. */
    GRAZE_MODEL_UNDER_LINES = 8,
    /* Of points: their node has lines or triangles that collide with themselves. */
    GRAZE_MODEL_BESIDE_FACES = 16,
};

/* A list for each vertex: that of vertex v is items[first[v]] up to items[first[v + 1]]. */
typedef struct graze_lists {
    const uint32_t *first, *items;
} graze_lists;

typedef struct graze_model graze_model;
struct graze_model {
    uint32_t size;
    uint32_t id; /* As in graze.h. It stays with the model while that lives. */
    uint32_t kind, flags;
    uint32_t element_count;
    uint32_t node;  /* Equal for the models of one node. */
    uint32_t state; /* The number of the state that carries it, or GRAZE_NONE. */
    /* Vertex v is at vertices + v * vertex_stride. Null for a placed solid. */
    uint32_t vertex_stride;
    const double *vertices;
    /* 2 vertices to a line or to a capsule along an edge, and 3 to a triangle; else null. */
    const uint32_t *corners;
    const double *sizes; /* Element e's are at sizes + e * size_stride. Null unless solid. */
    size_t size_stride;
    double contact_distance; /* Its own attribute. */

    /* Any thread may call these. Where a solid element stands, or a placed mesh's frame: */
    graze_pose (*pose)(const graze_model *model, uint32_t element);
    /* A box in the world around an element grown by `margin`, with the element as its id. */
    graze_box (*bounds)(const graze_model *model, uint32_t element, double margin);

    /* How its elements join. Each is null unless an intersection method `needs` it. */
    graze_lists neighbours;    /* Of points or lines: the vertices that are one edge away. */
    graze_lists fans;          /* Of points: the `triangles` around each. */
    const uint32_t *triangles; /* Of its topology, with `fans` or `wings`: 3 vertices to each. */
    /* Of lines, 2 to each: the one of `triangles` that runs along it, and the other. The first is
     * GRAZE_NONE unless it has just two. */
    const uint32_t *wings;
    /* Of triangles: bit k is set in the first that has its corner k, and bit 3 + k in the first
     * that has the edge from that corner to the next. */
    const uint8_t *owners;
};

/* A vertex of points, lines or triangles, in the world. */
static inline graze_vec3 graze_vertex_of(const graze_model *model, size_t vertex) {
    const graze_vec3 own = graze_load3(model->vertices + vertex * model->vertex_stride);
    if (!(model->flags & GRAZE_MODEL_PLACED)) {
        return own;
    }
    const graze_pose pose = model->pose(model, 0);
    return graze_plus(pose.position, graze_rotate(pose.rotation, own));
}

#ifdef __cplusplus
}
#endif
#endif
