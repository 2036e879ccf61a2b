/* The linearised backward Euler step (Baraff and Witkin, "Large steps in cloth simulation"). */
#include "base/elementary.h"
#include "dynamics/solver.h"

typedef struct damping {
    double mass, stiffness, velocity;
} damping;

typedef struct implicit_solver {
    gz_ode_solver solver;
    damping damping;
    bool first_order, trapezoidal;
} implicit_solver;

/* Groups that are solved as one take the least of each. */
static damping damping_of(const implicit_solver *self, const gz_group *group) {
    damping least = self->damping;
    while ((group = group->joined)) {
        const damping other = ((const implicit_solver *)group->ode_solver)->damping;
        least = (damping){gz_min(least.mass, other.mass), gz_min(least.stiffness, other.stiffness),
                          gz_min(least.velocity, other.velocity)};
    }
    return least;
}

static graze_status advance(gz_ode_solver *solver, gz_group *group, double *x, double *v) {
    const implicit_solver *self = (implicit_solver *)solver;
    const gz_world *world = &group->engine->world;
    const damping rayleigh = damping_of(self, group);
    const double h = world->dt, lead = self->trapezoidal ? h / 2 : h;
    double *b = group->work->ode[0], *solution = group->work->ode[1];
    const double *f = gz_compute_forces(group, true);
    GZ_NEED(f);
    if (self->first_order) {
        gz_group_copy(group, f, b);
        gz_form_system(group, (gz_weights){1, 0, -lead});
    } else {
        gz_multiply_velocity(group, -rayleigh.mass, lead + rayleigh.stiffness, b);
        gz_group_add_scaled(group, f, 1, b, b);
        gz_group_scale(group, b, h, b);
        gz_form_system(group, (gz_weights){1 + lead * rayleigh.mass, -lead,
                                           -lead * (lead + rayleigh.stiffness)});
    }
    gz_note_system(group, b, self->first_order ? NULL : world->v, self->first_order ? 1 : 1 / h);
    gz_project(group, b);
    GZ_TRY(group->linear_solver->solve(group->linear_solver, group, b, solution));
    if (self->first_order) {
        gz_group_copy(group, solution, v);
    } else {
        gz_group_add_scaled(group, world->v, 1, solution, v);
    }
    gz_move_group(group, world->x, v, h, x);
    gz_add_separate_gravity(group, h, v);
    if (rayleigh.velocity != 0) {
        gz_group_scale(group, v, gz_exp(-h * rayleigh.velocity), v);
    }
    return GRAZE_OK;
}

static void set_factors(gz_ode_solver *solver, double h) {
    const implicit_solver *self = (implicit_solver *)solver;
    solver->velocity_factor = 1;
    solver->position_factor = h;
    solver->force_lead =
        (self->trapezoidal ? h / 2 : h) + (self->first_order ? 0 : self->damping.stiffness);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    implicit_solver *self = component->product = instance;
    self->solver.advance = advance;
    self->solver.set_factors = set_factors;
    self->solver.implicit = true;
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(implicit_solver, __VA_ARGS__)
static const graze_attribute attributes[] = {
    ROW(damping.stiffness, "rayleighStiffness", GRAZE_REAL, "0",
        "Damping in proportion to stiffness.", .unit = "s"),
    ROW(damping.mass, "rayleighMass", GRAZE_REAL, "0", "Damping in proportion to mass.",
        .unit = "1/s"),
    ROW(damping.velocity, "vdamping", GRAZE_REAL, "0", "The rate at which velocities decay.",
        .unit = "1/s"),
    ROW(first_order, "firstOrder", GRAZE_BOOL, "0", "Force sets velocity, not acceleration."),
    ROW(trapezoidal, "trapezoidalScheme", GRAZE_BOOL, "0", "Take forces at the step's middle."),
    ROW(solver.linear_solver, "linearSolver", GZ_LINK, NULL,
        "Without it: the first in its node or below.", .flags = GZ_LINK_TO(GZ_ROLE_LINEAR_SOLVER)),
    GZ_LACKING("solveConstraint", "0"),
    GZ_INERT("threadSafeVisitor computeResidual residual verbose"),
};

GZ_COMPONENT(implicit_euler, implicit_solver, "EulerImplicitSolver",
             "EulerImplicit ImplicitEuler ImplicitEulerSolver",
             "Integrates its subtree with one linearised backward Euler step.", attributes,
             .role = GZ_ROLE_ODE_SOLVER, .build = build,
             .changeable = "rayleighStiffness rayleighMass vdamping firstOrder trapezoidalScheme");
