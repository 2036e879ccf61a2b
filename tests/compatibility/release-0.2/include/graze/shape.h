/* The interface of a convex shape, in its own frame. The component is a collision model.
 *
 * A plugin's one duty is its support function. The host adds the attributes of every model (center,
 * contactFriction and the rest), and derives the bounds, mass, contacts, rays, sweeps and picture.
 * Distances are good to about 1e-7 of the shape's size, and its mass to about 1e-3. The shape must
 * have a volume, and stay as it is once `create` has returned. */
#ifndef GRAZE_SHAPE_H
#define GRAZE_SHAPE_H

#include <graze/plugin.h>
#include <graze/vector.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAZE_SHAPE_ID "graze.shape"
#define GRAZE_SHAPE_VERSION 1

enum {
    GRAZE_FACE_ROOM = 32
};

/* It never grows. */
typedef struct graze_corner {
    graze_vec3 at;
    uint32_t id; /* Below 256, and the same in every face and edge that has this corner. */
} graze_corner;

typedef struct graze_shape {
    uint32_t size;
    /* A point of the shape that is farthest along the unit `direction`. */
    graze_vec3 (*support)(const void *self, graze_vec3 direction);
    /* Where it can lie flat. It writes the corners of the flat face whose normal is nearest to
     * `direction`, anticlockwise from outside, if the cosine between them is `least_cosine` or
     * more; else the two ends of the most level straight edge through the support point; and
     * returns their number, or 0 if there is neither. A round face is a polygon within its rim. May
     * be null: the shape then touches at one point, and rocks on a flat side. */
    uint32_t (*face)(const void *self, graze_vec3 direction, double least_cosine,
                     graze_corner corners[GRAZE_FACE_ROOM]);
} graze_shape;

#define GRAZE_SHAPE_FINDER(finder, ...)                                                            \
    GRAZE_FINDER(finder, graze_shape, GRAZE_SHAPE_ID, GRAZE_SHAPE_VERSION, __VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
