/* StaticSolver: seeks the positions at which the forces vanish, by Newton's method. */
#include "dynamics/solver.h"

#include "base/number.h"

enum {
    RESIDUAL,
    STEP,
    START
};

typedef struct newton {
    int32_t iterations, searches;
    double shrink;
    double residual, of_first, of_last, correction; /* Each is off at 0. */
} newton;

typedef struct static_solver {
    gz_ode_solver solver;
    newton newton;
    const newton *rule; /* That, or its settings'. */
    gz_component *settings;
} static_solver;

static graze_status measure(gz_group *group, double *size) {
    const double *f = gz_compute_forces(group, true);
    GZ_NEED(f);
    gz_group_copy(group, f, group->work->ode[RESIDUAL]);
    gz_project(group, group->work->ode[RESIDUAL]);
    *size = sqrt(gz_group_dot(group, group->work->ode[RESIDUAL], group->work->ode[RESIDUAL]));
    return GRAZE_OK;
}

static graze_status move_by(gz_group *group, double share, double *size) {
    double *x = group->engine->world.x;
    gz_move_group(group, x, group->work->ode[STEP], share, x);
    gz_update_group_mapped(group);
    return measure(group, size);
}

/* Shortens the step until the residual falls, and takes all of it if it never does. */
static graze_status search_line(const static_solver *self, gz_group *group, double *size) {
    const double before = *size;
    double taken = 1;
    GZ_TRY(move_by(group, 1, size));
    for (int32_t i = 1; i < self->rule->searches && !(*size < before); i++) {
        GZ_TRY(move_by(group, taken * (self->rule->shrink - 1), size));
        taken *= self->rule->shrink;
    }
    return *size < before || taken == 1 ? GRAZE_OK : move_by(group, 1 - taken, size);
}

static graze_status iterate(const static_solver *self, gz_group *group) {
    const newton *rule = self->rule;
    double size;
    GZ_TRY(measure(group, &size));
    const double first = size;
    for (int32_t i = 0; i < rule->iterations && size > rule->residual; i++) {
        const double last = size;
        gz_form_system(group, (gz_weights){.stiffness = -1});
        GZ_TRY(group->linear_solver->solve(group->linear_solver, group, group->work->ode[RESIDUAL],
                                           group->work->ode[STEP]));
        GZ_TRY(search_line(self, group, &size));
        if (size < rule->of_first * first || size < rule->of_last * last ||
            sqrt(gz_group_dot(group, group->work->ode[STEP], group->work->ode[STEP])) <
                rule->correction) {
            break;
        }
    }
    return GRAZE_OK;
}

static graze_status advance(gz_ode_solver *solver, gz_group *group, double *x, double *v) {
    const static_solver *self = (static_solver *)solver;
    const gz_world *world = &group->engine->world;
    gz_copy_group_positions(group, world->x, group->work->ode[START]);
    GZ_TRY(iterate(self, group));
    if (x != world->x) {
        gz_copy_group_positions(group, world->x, x);
        gz_group_copy(group, world->v, v);
        gz_copy_group_positions(group, group->work->ode[START], world->x);
        gz_update_group_mapped(group);
    }
    return GRAZE_OK;
}

extern const graze_component newton_settings;

static bool is_newton(const gz_component *component) {
    return component->class->about.find_interface == newton_settings.find_interface;
}

static gz_component *find_newton(gz_node *top) {
    for (gz_node *node = top; node; node = gz_next_node(node, top)) {
        for (gz_component *other = node->components; other; other = other->next) {
            if (is_newton(other)) {
                return other;
            }
        }
    }
    return NULL;
}

static void warn_of_relative_moves(const gz_component *settings) {
    static const char *const names[] = {"relativeEstimateDifferenceThreshold",
                                        "relative_correction_tolerance_threshold",
                                        "relative_residual_tolerance_threshold"};
    for (size_t i = 0; i < GZ_COUNT(names); i++) {
        const char *text = gz_written(settings, names[i]);
        double threshold;
        if (text && gz_parse_real(text, &threshold) && threshold > 0) {
            gz_warn_once(settings, "\"%s\" has no effect, so it may iterate longer than in SOFA",
                         names[i]);
        }
    }
}

/* SOFA's StaticSolver takes only the old names. */
static void warn_of_own_settings(const gz_component *component) {
    for (size_t i = 0; i < newton_settings.attribute_count; i++) {
        const graze_attribute *attribute = &newton_settings.attributes[i];
        if (attribute->type != GRAZE_IGNORED && gz_written(component, attribute->name)) {
            gz_warn_once(component,
                         "it heeds \"%s\", which SOFA reads only from a NewtonRaphsonSolver",
                         attribute->name);
        }
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    static_solver *self = component->product = instance;
    (void)engine;
    self->settings = self->settings ? self->settings : find_newton(component->node);
    if (self->settings && !is_newton(self->settings)) {
        return gz_refuse(component, "\"newtonSolver\" must name a NewtonRaphsonSolver");
    }
    if (self->settings) {
        GZ_TRY(gz_build(self->settings));
    } else {
        warn_of_own_settings(component);
    }
    self->rule = &(self->settings ? (static_solver *)self->settings->instance : self)->newton;
    if (self->rule->iterations > 1) {
        warn_of_relative_moves(self->settings ? self->settings : component);
    }
    self->solver.advance = advance;
    self->solver.implicit = true;
    self->solver.position_factor = 1;
    return GRAZE_OK;
}

#define ROW(field, name, type, fallback, ...)                                                      \
    GRAZE_ATTRIBUTE(static_solver, newton.field, name, type, fallback, __VA_ARGS__,                \
                    .flags = GRAZE_NOT_NEGATIVE)
#define NEWTON_ATTRIBUTES                                                                          \
    ROW(iterations, "maxNbIterationsNewton", GRAZE_INT, "1", "The most iterations in a step.",     \
        .aliases = "newton_iterations"),                                                           \
        ROW(residual, "absoluteResidualStoppingThreshold", GRAZE_REAL, "1e-5",                     \
            "Stop at a force this small.", .aliases = "absolute_residual_tolerance_threshold",     \
            .unit = "N"),                                                                          \
        ROW(of_first, "relativeInitialStoppingThreshold", GRAZE_REAL, "1e-5",                      \
            "Stop at this share of the first force."),                                             \
        ROW(of_last, "relativeSuccessiveStoppingThreshold", GRAZE_REAL, "1e-5",                    \
            "Stop at this share of the last force."),                                              \
        ROW(correction, "absoluteEstimateDifferenceThreshold", GRAZE_REAL, "0",                    \
            "Stop after a move this small.", .aliases = "absolute_correction_tolerance_threshold", \
            .unit = "m"),                                                                          \
        ROW(searches, "maxNbIterationsLineSearch", GRAZE_INT, "1",                                 \
            "The most lengths tried for a move."),                                                 \
        ROW(shrink, "lineSearchCoefficient", GRAZE_REAL, "0.5",                                    \
            "Each length, as a share of the last."),                                               \
        GZ_LACKING("updateStateWhenDiverged", "1"),                                                \
        GZ_INERT("relativeEstimateDifferenceThreshold relative_correction_tolerance_threshold "    \
                 "relative_residual_tolerance_threshold should_diverge_when_residual_is_growing "  \
                 "status residualGraph warnWhenLineSearchFails warnWhenDiverge")

static const graze_attribute newton_attributes[] = {NEWTON_ATTRIBUTES};
static const graze_attribute static_attributes[] = {
    NEWTON_ATTRIBUTES,
    GRAZE_ATTRIBUTE(static_solver, settings, "newtonSolver", GZ_LINK, NULL,
                    "Whose settings replace these. Without it: the first in its node or below."),
    GRAZE_ATTRIBUTE(static_solver, solver.linear_solver, "linearSolver", GZ_LINK, NULL,
                    "Without it: the first in its node or below.",
                    .flags = GZ_LINK_TO(GZ_ROLE_LINEAR_SOLVER)),
};

#define NEWTON_CHANGEABLE                                                                          \
    "maxNbIterationsNewton absoluteResidualStoppingThreshold relativeInitialStoppingThreshold relativeSuccessiveStoppingThreshold absoluteEstimateDifferenceThreshold maxNbIterationsLineSearch lineSearchCoefficient"

GZ_COMPONENT(static_equilibrium, static_solver, "StaticSolver", NULL,
             "Moves its subtree to where the forces balance, with no inertia.", static_attributes,
             .role = GZ_ROLE_ODE_SOLVER, .build = build, .changeable = NEWTON_CHANGEABLE);
GZ_COMPONENT(newton_settings, static_solver, "NewtonRaphsonSolver", NULL,
             "When a StaticSolver stops iterating.", newton_attributes, .role = GZ_ROLE_OTHER,
             .changeable = NEWTON_CHANGEABLE);
