/* The default animation loops, the ODE solvers and the conjugate gradient. */
#include <graze/plugin.h>

extern const graze_component multi_step_loop, static_equilibrium, newton_settings, default_loop,
    group_manager, implicit_euler, explicit_euler, runge_kutta_2, runge_kutta_4, conjugate_gradient;

GRAZE_PLUGIN(&default_loop, &group_manager, &implicit_euler, &explicit_euler, &runge_kutta_2,
             &runge_kutta_4, &conjugate_gradient, &multi_step_loop, &static_equilibrium,
             &newton_settings);
