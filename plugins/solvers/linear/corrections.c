/* Constraint corrections whose compliance is the inverse of the system matrix. */
#include "linear.h"
#include "ordering.h"

#include "step/stages.h"

typedef struct coupled_correction {
    direct_solver own; /* For where the scene's linear solver keeps no factors. */
    gz_correction correction;
    gz_component *linear_solver;
    double compliance_factor;
    bool follows_rotations;
} coupled_correction;

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    coupled_correction *self = instance;
    GZ_TRY(require_ordering(component));
    start_direct_solver(&self->own, engine);
    self->own.frozen = component->builder->variant == PRECOMPUTED && !self->follows_rotations;
    if (component->builder->variant == WHOLE_GROUP) {
        return GRAZE_OK;
    }
    self->compliance_factor = 1;
    return gz_require_state(component, NULL, &self->correction.state);
}

/* SOFA reports an error for an iterative solver that keeps no matrix. */
static void warn_of_differences(const gz_component *component, const gz_component *linked) {
    const gz_linear_solver *linear = linked ? linked->product : NULL;
    if (component->builder->variant == PRECOMPUTED) {
        gz_warn_once(component,
                     "it inverts the system itself; SOFA's reads a file, or else counts the first "
                     "forces as compliance and loses the first step's gravity" GZ_HINT
                     "use a LinearSolverConstraintCorrection");
    } else if (linear && !linear->direct &&
               (as_inverter(linked) || gz_has_matrix_template(linked))) {
        gz_warn_once(component,
                     "it inverts the system exactly; SOFA's takes the rough answers of %s",
                     linked->tag);
    }
}

static direct_solver *choose_solver(coupled_correction *self, const gz_component *linked,
                                    gz_engine *engine) {
    const gz_group *group = self->correction.group;
    direct_solver *solver = as_direct_solver(linked);
    const bool fits = solver && gz_group_at(engine, linked->node) == group && !self->own.frozen;
    return fits ? solver : &self->own;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    coupled_correction *self = instance;
    gz_correction *correction = &self->correction;
    const gz_component *placed = self->linear_solver ? self->linear_solver : component;
    gz_group *group =
        correction->state ? correction->state->group : gz_group_at(engine, placed->node);
    if (!group) {
        return gz_refuse(component, "no ODE solver stands at or above it" GZ_HINT
                                    "add <EulerImplicitSolver/> and <SparseLDLSolver/>");
    }
    correction->group = group;
    const gz_component *linked =
        self->linear_solver ? self->linear_solver
                            : gz_peek(component->node, GZ_ROLE_LINEAR_SOLVER, GZ_AT_OR_ABOVE);
    if (engine->loop->solves_constraints && !engine->rigid_solver) {
        warn_of_differences(component, linked);
    }
    direct_solver *solver = choose_solver(self, linked, engine);
    solver->group = group;
    correction->inverse = &solver->inverse;
    const double position = group->ode_solver->position_factor * self->compliance_factor;
    const double velocity = group->ode_solver->velocity_factor * self->compliance_factor;
    correction->on_positions = (gz_correction_factors){position, position, velocity};
    correction->on_velocities =
        (gz_correction_factors){velocity, 0, group->ode_solver->velocity_factor};
    component->product = correction;
    return GRAZE_OK;
}

#define REGULARIZATION_ATTRIBUTE                                                                   \
    GRAZE_ATTRIBUTE(coupled_correction, correction.regularization, "regularizationTerm",           \
                    GRAZE_REAL, "0", "Added to the compliance of each constraint row on it.",      \
                    .flags = GRAZE_NOT_NEGATIVE)

#define SOLVER_ATTRIBUTES                                                                          \
    GRAZE_ATTRIBUTE(coupled_correction, linear_solver, "linearSolver", GZ_LINK, NULL,              \
                    "The direct solver whose factors it shares; by default the nearest.",          \
                    .flags = GZ_LINK_TO(GZ_ROLE_LINEAR_SOLVER)),                                   \
        REGULARIZATION_ATTRIBUTE, GZ_INERT("ODESolver solverName constraintSolvers mstate")

static const graze_attribute state_attributes[] = {SOLVER_ATTRIBUTES,
                                                   GZ_INERT("wire_optimization")};

static const graze_attribute generic_attributes[] = {
    SOLVER_ATTRIBUTES,
    GRAZE_ATTRIBUTE(coupled_correction, compliance_factor, "complianceFactor", GRAZE_REAL, "1",
                    "Scales the compliance.", .flags = GRAZE_POSITIVE),
};

static const graze_attribute precomputed_attributes[] = {
    REGULARIZATION_ATTRIBUTE,
    GRAZE_ATTRIBUTE(coupled_correction, follows_rotations, "rotations", GRAZE_BOOL, "0",
                    "The compliance turns with the body: it is that of each step's own system."),
    GZ_INERT("restDeformations recompute fileCompliance filePrefix fileDir debugViewFrameScale "
             "constraintSolvers mstate"),
};

GZ_COMPONENT(linear_solver_correction, coupled_correction, "LinearSolverConstraintCorrection", NULL,
             "Lets constraints move its node's state, through the inverse of the system matrix.",
             state_attributes, .role = GZ_ROLE_CORRECTION, .build = build,
             .remesh = gz_remesh_nothing, .prepare = prepare, .release = release_direct_solver,
             .changeable = "regularizationTerm");

GZ_COMPONENT(generic_correction, coupled_correction, "GenericConstraintCorrection", NULL,
             "Lets constraints move every state of a solver, through the inverse of its system.",
             generic_attributes, .role = GZ_ROLE_CORRECTION, .build = build,
             .remesh = gz_remesh_nothing, .variant = WHOLE_GROUP, .prepare = prepare,
             .release = release_direct_solver, .changeable = "regularizationTerm complianceFactor");

GZ_COMPONENT(precomputed_correction, coupled_correction, "PrecomputedConstraintCorrection", NULL,
             "Lets constraints move its node's state, with the compliance of the first step.",
             precomputed_attributes, .role = GZ_ROLE_CORRECTION, .build = build,
             .remesh = gz_remesh_nothing, .variant = PRECOMPUTED, .prepare = prepare,
             .release = release_direct_solver, .archive = archive_direct_solver,
             .archive_version = 1, .changeable = "regularizationTerm");
