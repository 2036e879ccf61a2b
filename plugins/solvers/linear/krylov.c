/* Iterative solvers beside the plain conjugate gradient: its preconditioned form, and MINRES. */
#include "linear.h"

#include "base/number.h"
#include "step/stages.h"

#include <float.h>

enum {
    PCG,
    MINRES
};

typedef struct krylov_solver {
    gz_linear_solver linear;
    int32_t iterations;
    double tolerance;
    bool use_preconditioner;
    gz_component *preconditioner_link;

    inverter *preconditioner;
    GZ_ARRAY(double) last; /* The solution from which the next solve starts. */
} krylov_solver;

static void precondition(const krylov_solver *self, const gz_group *group, const double *r,
                         double *z) {
    if (self->preconditioner) {
        self->preconditioner->apply(self->preconditioner, r + group->first, z + group->first);
    } else {
        gz_group_copy(group, r, z);
    }
}

/* Sets `x`, and its residual `r`. */
static graze_status start_from_last(krylov_solver *self, gz_group *group, const double *b,
                                    double *x, double *r) {
    const bool known = self->last.count == group->count;
    GZ_NEED(gz_array_resize(&self->last, group->count));
    for (size_t i = 0; i < group->count; i++) {
        x[group->first + i] = known ? self->last.items[i] : 0;
    }
    gz_project(group, x);
    gz_multiply_system(group, x, r);
    gz_group_add_scaled(group, b, -1, r, r);
    return GRAZE_OK;
}

static void keep_solution(krylov_solver *self, const gz_group *group, const double *x) {
    for (size_t i = 0; i < group->count; i++) {
        self->last.items[i] = x[group->first + i];
    }
}

static graze_status solve_preconditioned(gz_linear_solver *linear, gz_group *group, const double *b,
                                         double *x) {
    krylov_solver *self = (krylov_solver *)linear;
    double *r = group->work->linear[0], *p = group->work->linear[1], *q = group->work->linear[2];
    if (self->preconditioner) {
        GZ_TRY(self->preconditioner->invert(self->preconditioner, group));
    }
    GZ_TRY(start_from_last(self, group, b, x, r));
    precondition(self, group, r, p);
    const double enough = self->tolerance * gz_group_dot(group, b, b);
    double residual = gz_group_dot(group, r, p);
    for (int32_t i = 0; i < self->iterations && residual > enough; i++) {
        const double curvature = gz_multiply_system(group, p, q);
        if (curvature == 0) {
            break;
        }
        gz_group_descend(group, residual / curvature, p, q, x, r);
        precondition(self, group, r, q);
        const double earlier = residual;
        residual = gz_group_dot(group, r, q);
        gz_group_add_scaled(group, q, residual / earlier, p, p);
    }
    keep_solution(self, group, x);
    return GRAZE_OK;
}

/* The plane rotations that keep the Lanczos matrix triangular. */
typedef struct rotations {
    double cosine, sine, above, two_above;
    double residual, norm_squared;
} rotations;

/* Paige and Saunders 1975. It stops once |r| <= tolerance |A| |x|, or |A r| <= tolerance |A| |r|.
 * As in SOFA, the estimate of |A| counts the first residual too. */
static graze_status solve_minres(gz_linear_solver *linear, gz_group *group, const double *b,
                                 double *x) {
    krylov_solver *self = (krylov_solver *)linear;
    double *v = group->work->linear[0], *old_v = group->work->linear[1],
           *next_v = group->work->linear[2];
    double *w = group->work->linear[3], *old_w = group->work->linear[4];
    GZ_TRY(start_from_last(self, group, b, x, next_v));
    gz_group_clear(group, v);
    gz_group_clear(group, w);
    gz_group_clear(group, old_w);
    const double tolerance = gz_max(self->tolerance, DBL_EPSILON);
    double beta = sqrt(gz_group_dot(group, next_v, next_v));
    rotations turn = {.cosine = -1, .residual = beta, .norm_squared = beta * beta};
    for (int32_t i = 0; i < self->iterations && beta > 0; i++) {
        double *spare = old_v;
        old_v = v;
        v = next_v;
        next_v = spare;
        gz_group_scale(group, v, 1 / beta, v);
        const double alpha = gz_multiply_system(group, v, next_v), old_beta = i ? beta : 0;
        gz_group_add_scaled(group, next_v, -old_beta, old_v, next_v);
        gz_group_add_scaled(group, next_v, -alpha, v, next_v);
        beta = sqrt(gz_group_dot(group, next_v, next_v));
        turn.norm_squared += alpha * alpha + old_beta * old_beta + beta * beta;

        const double delta = turn.cosine * turn.above + turn.sine * alpha;
        const double pivot = turn.sine * turn.above - turn.cosine * alpha;
        const double gamma = gz_max(sqrt(pivot * pivot + beta * beta), DBL_MIN);
        gz_group_add_scaled(group, v, -turn.two_above, old_w, old_w);
        gz_group_add_scaled(group, old_w, -delta, w, old_w);
        gz_group_scale(group, old_w, 1 / gamma, old_w);
        spare = old_w;
        old_w = w;
        w = spare;
        turn.two_above = turn.sine * beta;
        turn.above = -turn.cosine * beta;
        turn.cosine = pivot / gamma;
        turn.sine = beta / gamma;
        gz_group_add_scaled(group, x, turn.cosine * turn.residual, w, x);
        turn.residual *= turn.sine;
        const double scale = sqrt(turn.norm_squared * gz_group_dot(group, x, x));
        if (turn.residual <= tolerance * scale ||
            pivot * pivot + turn.above * turn.above <= tolerance * tolerance * turn.norm_squared) {
            break;
        }
    }
    keep_solution(self, group, x);
    return GRAZE_OK;
}

static void warn_of_assembling_rate(const gz_component *solver) {
    for (const gz_component *other = solver->node->components; other; other = other->next) {
        const char *text = gz_written(other, "assemblingRate");
        int64_t rate;
        if (text && gz_parse_integer(text, &rate) && rate > 1) {
            gz_warn_once(solver,
                         "its preconditioner is made anew in every step; SOFA heeds "
                         "\"assemblingRate\", so the two agree only as far as they converge");
        }
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    krylov_solver *self = instance;
    self->linear.solve =
        component->builder->variant == MINRES ? solve_minres : solve_preconditioned;
    component->product = &self->linear;
    gz_warn_if_cuts_drop_guess(component);
    if (!self->preconditioner_link || !self->use_preconditioner) {
        return GRAZE_OK;
    }
    warn_of_assembling_rate(component);
    GZ_TRY(gz_build(self->preconditioner_link));
    self->preconditioner = as_inverter(self->preconditioner_link);
    if (!self->preconditioner) {
        return gz_refuse(component,
                         "%s cannot be a preconditioner" GZ_HINT
                         "link a direct solver, or a Jacobi, block Jacobi or SSOR preconditioner",
                         self->preconditioner_link->tag);
    }
    if (self->preconditioner_link->node != component->node &&
        gz_peek(self->preconditioner_link->node, GZ_ROLE_ODE_SOLVER, GZ_AT_OR_ABOVE) !=
            gz_peek(component->node, GZ_ROLE_ODE_SOLVER, GZ_AT_OR_ABOVE)) {
        return gz_refuse(component, "its preconditioner stands under another ODE solver");
    }
    return GRAZE_OK;
}

static void archive(void *instance, gz_archive *chunk) {
    gz_archive_array(chunk, &((krylov_solver *)instance)->last);
}

static void release(void *instance) {
    gz_array_free(&((krylov_solver *)instance)->last);
}

#define ITERATIONS_ATTRIBUTE                                                                       \
    GRAZE_ATTRIBUTE(krylov_solver, iterations, "iterations", GRAZE_INT, "25",                      \
                    "The most iterations in a solve.", .flags = GRAZE_NOT_NEGATIVE)

static const graze_attribute pcg_attributes[] = {
    ITERATIONS_ATTRIBUTE,
    GRAZE_ATTRIBUTE(krylov_solver, tolerance, "tolerance", GRAZE_REAL, "1e-5",
                    "It stops when the residual times its preconditioned form is at most this "
                    "share of the right side squared.",
                    .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(krylov_solver, preconditioner_link, "preconditioner", GZ_LINK, NULL,
                    "The linear solver that preconditions it.",
                    .flags = GZ_LINK_TO(GZ_ROLE_LINEAR_SOLVER)),
    GRAZE_ATTRIBUTE(krylov_solver, use_preconditioner, "use_precond", GRAZE_BOOL, "1",
                    "Whether the preconditioner is used."),
    GZ_INERT("update_step build_precond preconditioners"),
    LINEAR_SYSTEM_ATTRIBUTES,
};

static const graze_attribute minres_attributes[] = {
    ITERATIONS_ATTRIBUTE,
    GRAZE_ATTRIBUTE(krylov_solver, tolerance, "tolerance", GRAZE_REAL, "1e-5",
                    "It stops when the residual is at most this share of |A| |x|.",
                    .flags = GRAZE_NOT_NEGATIVE),
    LINEAR_SYSTEM_ATTRIBUTES,
};

GZ_COMPONENT(pcg_solver, krylov_solver, "PCGLinearSolver", "ShewchukPCGLinearSolver",
             "The preconditioned conjugate gradient, from the last solution.", pcg_attributes,
             .role = GZ_ROLE_LINEAR_SOLVER, .build = build, .release = release, .archive = archive,
             .archive_version = 1, .changeable = "iterations tolerance");

GZ_COMPONENT(
    minres_solver, krylov_solver, "MinResLinearSolver", "MINRESSolver MinResSolver",
    "The minimal residual method, from the last solution. It also solves indefinite systems.",
    minres_attributes, .role = GZ_ROLE_LINEAR_SOLVER, .build = build, .variant = MINRES,
    .release = release, .archive = archive, .archive_version = GZ_OPTIONAL_CHUNK,
    .changeable = "iterations tolerance");
