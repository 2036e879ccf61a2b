/* The plain conjugate gradient (Hestenes and Stiefel, 1952).
 *
 * Scenes seldom let it converge, so the iterate at which it stops is the motion: the order of the
 * tests below is part of what the tag means. */
#include "dynamics/solver.h"

typedef struct stop_rule {
    int32_t iterations;
    double tolerance, threshold;
} stop_rule;

typedef struct cg_solver {
    gz_linear_solver solver;
    stop_rule rule;
    bool warm_start;
    bool has_solved;
    const gz_group *group;
} cg_solver;

/* Groups that are solved as one take the strictest. */
static stop_rule rule_of(const cg_solver *self, const gz_group *group) {
    stop_rule rule = self->rule;
    while ((group = group->joined)) {
        const stop_rule other = ((const cg_solver *)group->linear_solver)->rule;
        rule = (stop_rule){rule.iterations > other.iterations ? rule.iterations : other.iterations,
                           gz_min(rule.tolerance, other.tolerance),
                           gz_min(rule.threshold, other.threshold)};
    }
    return rule;
}

static void iterate(const cg_solver *self, gz_group *group, double rho, double size, double *x) {
    const stop_rule rule = rule_of(self, group);
    const bool fresh = !self->has_solved || group->joined;
    double *p = group->work->linear[0], *q = group->work->linear[1], *r = group->work->linear[2];
    double earlier_rho = 0;
    for (int32_t i = 0; i < rule.iterations; i++) {
        const bool may_stop = i || !fresh;
        if (may_stop && sqrt(rho) / size <= rule.tolerance) {
            return;
        }
        if (!i) {
            gz_group_copy(group, r, p);
        }
        const double curvature = i ? gz_turn_and_multiply(group, r, rho / earlier_rho, p, q)
                                   : gz_multiply_system(group, p, q);
        if (curvature == 0 || (may_stop && fabs(curvature) <= rule.threshold)) {
            return;
        }
        earlier_rho = rho;
        rho = gz_group_descend(group, rho / curvature, p, q, x, r);
        if (!isfinite(rho)) {
            return;
        }
    }
}

static graze_status solve(gz_linear_solver *solver, gz_group *group, const double *b, double *x) {
    cg_solver *self = (cg_solver *)solver;
    const double size_squared = gz_group_dot(group, b, b);
    double rho = size_squared, *q = group->work->linear[1], *r = group->work->linear[2];
    if (self->warm_start) {
        gz_group_copy(group, group->work->warm_start, x);
        gz_multiply_system(group, x, q);
        gz_group_add_scaled(group, b, -1, q, r);
        rho = gz_group_dot(group, r, r);
    } else {
        gz_group_clear(group, x);
        gz_group_copy(group, b, r);
    }
    if (size_squared != 0) {
        iterate(self, group, rho, sqrt(size_squared), x);
    }
    if (self->warm_start) {
        gz_group_copy(group, x, group->work->warm_start);
    }
    self->has_solved = true;
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    cg_solver *self = component->product = instance;
    (void)engine;
    self->solver.solve = solve;
    self->solver.only_multiplies = true;
    self->solver.joins = !self->warm_start;
    if (self->warm_start) {
        gz_warn_if_cuts_drop_guess(component);
    }
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    ((cg_solver *)instance)->group = gz_group_at(engine, component->node);
    return GRAZE_OK;
}

static void archive(void *instance, gz_archive *archive) {
    cg_solver *self = instance;
    uint8_t has_solved = self->has_solved;
    gz_archive_field(archive, has_solved);
    self->has_solved = has_solved;
    if (self->warm_start && self->group) {
        gz_archive_bytes(archive, self->group->work->warm_start + self->group->first,
                         self->group->count * sizeof(double));
    }
}

#define ROW(...) GRAZE_ATTRIBUTE(cg_solver, __VA_ARGS__)
static const graze_attribute attributes[] = {
    ROW(rule.iterations, "iterations", GRAZE_INT, "25", "The most iterations in a solve.",
        .flags = GRAZE_NOT_NEGATIVE),
    ROW(rule.tolerance, "tolerance", GRAZE_REAL, "1e-5",
        "Stop when the residual's norm is this share of the right side's.",
        .flags = GRAZE_NOT_NEGATIVE),
    ROW(rule.threshold, "threshold", GRAZE_REAL, "1e-5", "Stop when p . A p is this small.",
        .flags = GRAZE_NOT_NEGATIVE),
    ROW(warm_start, "warmStart", GRAZE_BOOL, "0", "Start from the last step's solution."),
    GZ_INERT("graph verbose linearSystem parallelInverseProduct"),
};

GZ_COMPONENT(conjugate_gradient, cg_solver, "CGLinearSolver",
             "CGSolver ConjugateGradient ParallelCGLinearSolver",
             "Solves the ODE solver's system by conjugate gradients.", attributes,
             .role = GZ_ROLE_LINEAR_SOLVER, .build = build, .prepare = prepare, .archive = archive,
             .archive_version = 1, .changeable = "iterations tolerance threshold");
