/* The explicit integrators: Euler's, and Runge and Kutta's of second and fourth order. */
#include "dynamics/solver.h"

enum {
    ACCELERATION,
    PROJECTED_FORCE,
    START_X,
    START_V,
    MEAN_VELOCITY,
    MEAN_ACCELERATION
};

/* A Butcher tableau in which each stage starts from the slope of the one before. */
typedef struct tableau {
    uint32_t stages;
    double node[4], weight[4];
} tableau;

/* By the number of stages, which is the tag's variant. Euler's single stage needs none. */
static const tableau tableaus[] = {
    [2] = {2, {0, 0.5}, {0, 1}},
    [4] = {4, {0, 0.5, 0.5, 1}, {1. / 6, 1. / 3, 1. / 3, 1. / 6}},
};

typedef struct explicit_solver {
    gz_ode_solver solver;
    const tableau *tableau;
    bool symplectic;
} explicit_solver;

static graze_status accelerate(gz_group *group) {
    double *a = group->work->ode[ACCELERATION], *b = group->work->ode[PROJECTED_FORCE];
    const double *f = gz_compute_forces(group, false);
    GZ_NEED(f);
    if (gz_divide_by_mass(group, f, a)) {
        gz_project(group, a);
        return GRAZE_OK;
    }
    gz_group_copy(group, f, b);
    gz_project(group, b);
    gz_form_system(group, (gz_weights){.mass = 1});
    return group->linear_solver->solve(group->linear_solver, group, b, a);
}

static graze_status advance_euler(gz_ode_solver *solver, gz_group *group, double *x, double *v) {
    const explicit_solver *self = (explicit_solver *)solver;
    const gz_world *world = &group->engine->world;
    gz_add_separate_gravity(group, world->dt, world->v);
    GZ_TRY(accelerate(group));
    if (!self->symplectic) {
        gz_move_group(group, world->x, world->v, world->dt, x);
    }
    gz_group_add_scaled(group, world->v, world->dt, group->work->ode[ACCELERATION], v);
    if (self->symplectic) {
        gz_move_group(group, world->x, v, world->dt, x);
    }
    return GRAZE_OK;
}

/* The stages are evaluated in the world's own arrays, which a free motion must get back. */
static graze_status advance_in_stages(gz_ode_solver *solver, gz_group *group, double *x,
                                      double *v) {
    const explicit_solver *self = (explicit_solver *)solver;
    const gz_world *world = &group->engine->world;
    double *const *vectors = group->work->ode;
    const double *a = vectors[ACCELERATION], h = world->dt;
    double *mean_v = vectors[MEAN_VELOCITY], *mean_a = vectors[MEAN_ACCELERATION];
    gz_add_separate_gravity(group, h, world->v);
    gz_update_group_mapped(
        group); /* A timed constraint has placed its points by the last step's start. */
    gz_copy_group_positions(group, world->x, vectors[START_X]);
    gz_group_copy(group, world->v, vectors[START_V]);
    gz_group_clear(group, mean_v);
    gz_group_clear(group, mean_a);
    for (uint32_t stage = 0; stage < self->tableau->stages; stage++) {
        const double lead = h * self->tableau->node[stage], weight = self->tableau->weight[stage];
        if (stage) {
            gz_move_group(group, vectors[START_X], world->v, lead, world->x);
            gz_group_add_scaled(group, vectors[START_V], lead, a, world->v);
            gz_update_group_mapped(group);
        }
        GZ_TRY(accelerate(group));
        gz_group_add_scaled(group, mean_v, weight, world->v, mean_v);
        gz_group_add_scaled(group, mean_a, weight, a, mean_a);
    }
    if (x != world->x) {
        gz_copy_group_positions(group, vectors[START_X], world->x);
        gz_group_copy(group, vectors[START_V], world->v);
        gz_update_group_mapped(group);
    }
    gz_move_group(group, vectors[START_X], mean_v, h, x);
    gz_group_add_scaled(group, vectors[START_V], h, mean_a, v);
    return GRAZE_OK;
}

static void set_factors(gz_ode_solver *solver, double h) {
    const explicit_solver *self = (explicit_solver *)solver;
    solver->velocity_factor = h;
    solver->position_factor = self->tableau->stages ? h * h / 2 : self->symplectic ? h * h : 0;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    explicit_solver *self = component->product = instance;
    self->tableau = &tableaus[component->builder->variant];
    self->solver.advance = self->tableau->stages ? advance_in_stages : advance_euler;
    self->solver.in_stages = self->tableau->stages > 0;
    self->solver.set_factors = set_factors;
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)instance;
    gz_group *group = gz_group_at(engine, component->node);
    double *any = group->work->ode[ACCELERATION];
    if (group->node == component->node && !group->linear_solver &&
        !gz_divide_by_mass(group, any, any)) {
        return gz_refuse(component, "a mass that couples points needs a linear solver" GZ_HINT
                                    "add a CGLinearSolver, or set lumping=\"1\" on the mass");
    }
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(explicit_solver, __VA_ARGS__)
static const graze_attribute euler_attributes[] = {
    ROW(symplectic, "symplectic", GRAZE_BOOL, "1", "Move with the new velocity, not the old."),
    ROW(solver.linear_solver, "linearSolver", GZ_LINK, NULL, "For a mass that couples points.",
        .flags = GZ_LINK_TO(GZ_ROLE_LINEAR_SOLVER)),
    GZ_INERT("threadSafeVisitor optimizedForDiagonalMatrix"),
};
static const graze_attribute no_attributes[] = {GZ_INERT("verbose")};

GZ_COMPONENT(explicit_euler, explicit_solver, "EulerExplicitSolver",
             "Euler EulerSolver EulerExplicit ExplicitEuler ExplicitEulerSolver",
             "Integrates its subtree with a forward Euler step.", euler_attributes,
             .role = GZ_ROLE_ODE_SOLVER, .build = build, .variant = 1, .prepare = prepare,
             .changeable = "symplectic");
GZ_COMPONENT(runge_kutta_2, explicit_solver, "RungeKutta2Solver", "RungeKutta2",
             "Integrates its subtree by the explicit midpoint rule.", no_attributes,
             .role = GZ_ROLE_ODE_SOLVER, .build = build, .variant = 2, .prepare = prepare);
GZ_COMPONENT(runge_kutta_4, explicit_solver, "RungeKutta4Solver", "RungeKutta4",
             "Integrates its subtree by the classic four explicit stages.", no_attributes,
             .role = GZ_ROLE_ODE_SOLVER, .build = build, .variant = 4, .prepare = prepare);
