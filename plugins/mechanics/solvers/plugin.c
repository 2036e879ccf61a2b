/* The default animation loops, the ODE solvers and the conjugate gradient. */
#include <graze/plugin.h>

extern const graze_component default_loop, group_manager, implicit_euler, explicit_euler,
    runge_kutta_2, runge_kutta_4, conjugate_gradient;

GRAZE_PLUGIN(&default_loop, &group_manager, &implicit_euler, &explicit_euler, &runge_kutta_2,
             &runge_kutta_4, &conjugate_gradient);
