/* The interface of a controller: it acts once before each step.
 *
 * It names the states that it reads and moves by attributes of the type GRAZE_STATE, whose views
 * are filled in before `create` and before each step; a body's mass is known from the first step
 * on. It is removed with any of them. Controllers run on one thread, in the order in which they
 * were added. What one remembers goes in its component's `archive`. */
#ifndef GRAZE_CONTROLLER_H
#define GRAZE_CONTROLLER_H

#include <graze/world.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAZE_CONTROLLER_ID "graze.controller"
#define GRAZE_CONTROLLER_VERSION 1

/* Each takes effect at once, and wakes a body. A bad point, a number that is not finite or a state
 * that cannot be moved fails the step with a message, so a plugin needs no error path. */
typedef struct graze_orders graze_orders;
struct graze_orders {
    uint32_t size;
    /* Adds a force, and for a frame a torque after it (`velocity_width` numbers), for this step. */
    void (*apply_force)(graze_orders *orders, const graze_state_view *state, size_t point,
                        const double *force);
    /* Either array may be null, to leave that part alone. */
    void (*set_state)(graze_orders *orders, const graze_state_view *state, size_t point,
                      const double *position, const double *velocity);
};

typedef struct graze_controller {
    uint32_t size;
    /* Any status but GRAZE_OK fails the step. */
    graze_status (*control)(void *self, graze_orders *orders);
} graze_controller;

#define GRAZE_CONTROLLER_FINDER(finder, ...)                                                       \
    GRAZE_FINDER(finder, graze_controller, GRAZE_CONTROLLER_ID, GRAZE_CONTROLLER_VERSION,          \
                 __VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
