/* The interface of a response: a contact law for rigid bodies, as in the discrete element method.
 *
 * A plugin's one duty is to give the force at one point of contact. In each step the host asks
 * about every point that overlaps at the middle of the step, sums the forces in a fixed order and
 * holds them over the step. That is Verlet's method, so a contact must last several steps. */
#ifndef GRAZE_RESPONSE_H
#define GRAZE_RESPONSE_H

#include <graze/plugin.h>
#include <graze/vector.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAZE_RESPONSE_ID "graze.response"
#define GRAZE_RESPONSE_VERSION 1

/* What touches. A model that no dynamic RigidBody carries has an infinite mass. */
typedef struct graze_side {
    uint32_t size;
    double mass;
    /* Of a sphere; of a ball around any other solid on a dynamic body; else infinite. */
    double radius;
    double friction, restitution; /* Its contactFriction and contactRestitution. */
} graze_side;

typedef struct graze_touch {
    uint32_t size;
    const graze_side *a, *b;
    graze_vec3 normal;   /* Unit, from a to b. */
    graze_vec3 velocity; /* Of b's surface against a's. Along the normal, they part. */
    double depth;        /* Above 0: how much nearer they are than their contactDistance. */
    double dt;
} graze_touch;

typedef struct graze_reaction {
    uint32_t size;
    /* On b, and the opposite on a. It comes as zero. It must be finite, and must not point against
     * the normal. */
    graze_vec3 force;
    /* How fast the force grows with the depth, or more if the law needs a shorter step than that
     * spring. By it the host tells if dt is too long. */
    double stiffness;
    /* The law's own, such as the stretch of a tangential spring. It is zero when a contact begins,
     * and the host keeps it from step to step and in checkpoints. */
    double memory[8];
} graze_reaction;

typedef struct graze_response {
    uint32_t size;
    void (*react)(const void *self, const graze_touch *touch, graze_reaction *reaction);
} graze_response;

#define GRAZE_RESPONSE_FINDER(finder, ...)                                                         \
    GRAZE_FINDER(finder, graze_response, GRAZE_RESPONSE_ID, GRAZE_RESPONSE_VERSION, __VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
