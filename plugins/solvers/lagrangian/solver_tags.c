/* The constraint solvers as a scene names them. */
#include "solver.h"

const constraint_solver default_solver = {.method = GAUSS_SEIDEL,
                                          .iterations = 1000,
                                          .tolerance = 1e-3,
                                          .relaxation = 1,
                                          .scale_tolerance = true,
                                          .built = true};

/* The variant is the method. */
static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    constraint_solver *self = component->product = instance;
    self->source = component;
    if (component->builder->variant != BY_ATTRIBUTE) {
        self->method = component->builder->variant;
    } else if (self->method == NONSMOOTH_CONJUGATE_GRADIENT) {
        self->iterations = self->old_iterations;
    }
    self->method = self->old_unbuilt ? UNBUILT_GAUSS_SEIDEL : self->method;
    self->built = self->method == LCP ? self->built : self->method != UNBUILT_GAUSS_SEIDEL;
    self->relaxation = self->method == LCP ? 1 : self->relaxation;
    return GRAZE_OK;
}

#define COMMON_ATTRIBUTES(iterations_name, iterations_alias)                                       \
    GRAZE_ATTRIBUTE(constraint_solver, iterations, iterations_name, GRAZE_INT, "1000",             \
                    "The most iterations in a step.", .aliases = (iterations_alias),               \
                    .flags = GRAZE_NOT_NEGATIVE),                                                  \
        GRAZE_ATTRIBUTE(constraint_solver, tolerance, "tolerance", GRAZE_REAL, "0.001",            \
                        "It stops once an iteration changes the violations by less.", .unit = "m", \
                        .flags = GRAZE_NOT_NEGATIVE),                                              \
        GRAZE_ATTRIBUTE(constraint_solver, regularization, "regularizationTerm", GRAZE_REAL, "0",  \
                        "Added to the compliance of each row.", .flags = GRAZE_NOT_NEGATIVE),      \
        GZ_INERT("constraintCorrections constraintForces computeConstraintForces displayTime")

#define GENERIC_ATTRIBUTES                                                                         \
    COMMON_ATTRIBUTES("maxIterations", "maxIt"),                                                   \
        GRAZE_ATTRIBUTE(constraint_solver, relaxation, "sor", GRAZE_REAL, "1",                     \
                        "The share of each Gauss-Seidel sweep's change that is kept.", .min = 0,   \
                        .max = 2),                                                                 \
        GRAZE_ATTRIBUTE(constraint_solver, scale_tolerance, "scaleTolerance", GRAZE_BOOL, "1",     \
                        "The tolerance is for each row, on average, and not for their sum."),      \
        GRAZE_ATTRIBUTE(constraint_solver, all_verified, "allVerified", GRAZE_BOOL, "0",           \
                        "Every row must meet the tolerance."),                                     \
        GRAZE_ATTRIBUTE(                                                                           \
            constraint_solver, selective, "useSVDForRegularization", GRAZE_BOOL, "0",              \
            "Only rows that repeat others are regularised. The cost is cubic in the rows."),       \
        GRAZE_ATTRIBUTE(constraint_solver, null_value, "svdSingularValueNullSpaceCriteriaFactor",  \
                        GRAZE_REAL, "0.01",                                                        \
                        "A singular value below this share of the largest counts as zero.",        \
                        .flags = GRAZE_NOT_NEGATIVE),                                              \
        GRAZE_ATTRIBUTE(constraint_solver, null_entry, "svdSingularVectorNullSpaceCriteriaFactor", \
                        GRAZE_REAL, "0.001",                                                       \
                        "A row repeats others if it has more than this in such a value's vector.", \
                        .flags = GRAZE_NOT_NEGATIVE),                                              \
        GZ_INERT("multithreading computeGraphs graphErrors graphConstraints "                      \
                 "graphForces graphViolations currentNumConstraints currentIterations "            \
                 "currentNumConstraintGroups currentError reverseAccumulateOrder")

static const graze_attribute lcp_attributes[] = {
    COMMON_ATTRIBUTES("maxIt", NULL),
    GRAZE_ATTRIBUTE(constraint_solver, friction, "mu", GRAZE_REAL, "0.6",
                    "The friction of every contact whose response has any.",
                    .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(constraint_solver, guess_contacts, "initial_guess", GRAZE_BOOL, "1",
                    "Contacts start from their last impulses."),
    GRAZE_ATTRIBUTE(constraint_solver, built, "build_lcp", GRAZE_BOOL, "1",
                    "If false, minW and maxF are off, and an UncoupledConstraintCorrection's "
                    "compliance lacks its integration factor, as in SOFA."),
    GRAZE_ATTRIBUTE(constraint_solver, least_compliance, "minW", GRAZE_REAL, "0",
                    "Contacts with no more compliance are left out.", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(constraint_solver, greatest_impulse, "maxF", GRAZE_REAL, "0",
                    "Impulses from this size on are dropped; 0 for no limit.",
                    .flags = GRAZE_NOT_NEGATIVE),
    GZ_INERT("displayDebug graph group multi_grid multi_grid_levels merge_method "
             "merge_spatial_step merge_local_levels"),
};

static const graze_attribute generic_attributes[] = {GENERIC_ATTRIBUTES};

static const graze_attribute jacobi_attributes[] = {
    GENERIC_ATTRIBUTES,
    GRAZE_ATTRIBUTE(constraint_solver, spectral, "useSpectralCorrection", GRAZE_BOOL, "0",
                    "Shortens the steps by the largest eigenvalue of the compliance."),
    GRAZE_ATTRIBUTE(constraint_solver, spectral_factor, "spectralCorrectionFactor", GRAZE_REAL, "1",
                    "Scales those steps.", .flags = GRAZE_POSITIVE),
    GRAZE_ATTRIBUTE(constraint_solver, conjugate, "useConjugateResidue", GRAZE_BOOL, "0",
                    "Adds a growing share of the last change to each iteration."),
    GRAZE_ATTRIBUTE(constraint_solver, conjugate_delay, "conjugateResidueSpeedFactor", GRAZE_REAL,
                    "10", "That share is the part of the iterations done, to this power.", .min = 0,
                    .max = 1e6),
};

static const graze_attribute old_attributes[] = {
    GENERIC_ATTRIBUTES,
    GRAZE_ATTRIBUTE(constraint_solver, method, "resolutionMethod", GRAZE_CHOICE,
                    "ProjectedGaussSeidel", "The iteration.",
                    .choices = "ProjectedGaussSeidel UnbuiltGaussSeidel "
                               "NonsmoothNonlinearConjugateGradient"),
    GRAZE_ATTRIBUTE(constraint_solver, old_iterations, "newtonIterations", GRAZE_INT, "100",
                    "The most iterations of the conjugate gradient.", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(constraint_solver, old_unbuilt, "unbuilt", GRAZE_BOOL, "0",
                    "Chooses UnbuiltGaussSeidel."),
    GZ_LACKING("schemeCorrection", "0"),
};

#define SOLVER_BUILDER                                                                             \
    .role = GZ_ROLE_CONSTRAINT_SOLVER, .derive = derive,                                           \
    .changeable =                                                                                  \
        "maxIt maxIterations tolerance regularizationTerm sor scaleTolerance allVerified mu"

GZ_COMPONENT(lcp_solver, constraint_solver, "LCPConstraintSolver", NULL,
             "Solves contacts by Gauss-Seidel sweeps, with one friction for all.", lcp_attributes,
             SOLVER_BUILDER, .variant = LCP);

GZ_COMPONENT(gauss_seidel_solver, constraint_solver, "BlockGaussSeidelConstraintSolver",
             "ProjectedGaussSeidelConstraintSolver",
             "Solves constraints by projected Gauss-Seidel sweeps.", generic_attributes,
             SOLVER_BUILDER, .variant = GAUSS_SEIDEL);

GZ_COMPONENT(unbuilt_solver, constraint_solver, "UnbuiltGaussSeidelConstraintSolver", NULL,
             "Solves constraints by projected Gauss-Seidel sweeps that start from no impulse.",
             generic_attributes, SOLVER_BUILDER, .variant = UNBUILT_GAUSS_SEIDEL);

GZ_COMPONENT(nncg_solver, constraint_solver, "NNCGConstraintSolver", NULL,
             "Solves constraints by the nonsmooth nonlinear conjugate gradient.",
             generic_attributes, SOLVER_BUILDER, .variant = NONSMOOTH_CONJUGATE_GRADIENT);

GZ_COMPONENT(jacobi_solver, constraint_solver, "ImprovedJacobiConstraintSolver", NULL,
             "Solves constraints by projected Jacobi iterations.", jacobi_attributes,
             SOLVER_BUILDER, .variant = JACOBI);

GZ_COMPONENT(generic_solver, constraint_solver, "GenericConstraintSolver", NULL,
             "The constraint solver of older scenes, which an attribute chooses.", old_attributes,
             SOLVER_BUILDER, .variant = BY_ATTRIBUTE);
