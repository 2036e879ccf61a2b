/* Warnings of the settings of a FreeMotionAnimationLoop under which SOFA moves otherwise. */
#include "joint.h"

#include "dynamics/mapping.h"

static void warn_of_unbuilt_solver(const constraint_solver *solver, const problem *posed) {
    for (const compliance_block *at = posed->compliances; at < posed->compliances_end; at++) {
        if (at->correction->inverse) {
            gz_warn_once(solver->source,
                         "it sweeps with the whole inverse of a system; SOFA's does not when it "
                         "builds no compliance, and diverges or takes other steps" GZ_HINT
                         "use a BlockGaussSeidelConstraintSolver, or only uncoupled corrections");
            return;
        }
    }
    if (solver->relaxation != 1 || solver->regularization > 0) {
        gz_warn_once(solver->source,
                     "it heeds \"sor\" and \"regularizationTerm\" in full; SOFA's leaves them out "
                     "of the violations when it builds no compliance");
    }
}

static void warn_of_lcp_solver(const constraint_solver *solver, const problem *posed,
                               bool on_velocities) {
    if (on_velocities) {
        gz_warn_once(solver->source,
                     "it heeds \"solveVelocityConstraintFirst\"; with it, SOFA's moves every "
                     "object twice in a step" GZ_HINT "use a BlockGaussSeidelConstraintSolver");
    }
    if (solver->built && solver->friction == 0) {
        gz_warn_once(solver->source,
                     "with mu=\"0\" SOFA's writes past the end of its impulses, and may diverge or "
                     "crash" GZ_HINT "use a BlockGaussSeidelConstraintSolver");
    }
    for (const compliance_block *at = posed->compliances; at < posed->compliances_end; at++) {
        if (solver->built && !at->correction->state) {
            gz_warn_once(solver->source,
                         "it works with a GenericConstraintCorrection, whose objects stand still "
                         "in SOFA" GZ_HINT "use a LinearSolverConstraintCorrection");
        }
    }
}

/* The state may be null. */
static void warn_of_geometric_stiffness(const gz_state *state) {
    for (; state && state->mapping && state->mapping->map_constraints;
         state = state->mapping->input) {
        if (state->mapping->add_stiffness) {
            gz_warn_once(state->mapping->source,
                         "its \"geometricStiffness\" comes from forces alone; SOFA adds that of "
                         "the last step's constraints and contacts");
        }
    }
}

static void warn_of_joint(const constraint_solver *solver, const gz_component *component,
                          bool on_velocities) {
    const joint *held = component->product;
    if (solver->method == LCP) {
        gz_warn_once(component,
                     "it keeps its own law under LCPConstraintSolver; SOFA takes its rows for "
                     "contacts, which only push" GZ_HINT "use a BlockGaussSeidelConstraintSolver");
        return;
    }
    if (on_velocities && !held->sofa_has_velocities) {
        gz_warn_once(component, "it holds under \"solveVelocityConstraintFirst\", where SOFA "
                                "misreads its violation");
    }
    warn_of_geometric_stiffness(held->first);
    warn_of_geometric_stiffness(held->second);
}

void warn_of_settings(const constraint_solver *solver, const problem *posed, bool on_velocities) {
    const gz_engine *engine = posed->engine;
    if (!solver->built) {
        warn_of_unbuilt_solver(solver, posed);
    }
    if (solver->method == LCP) {
        warn_of_lcp_solver(solver, posed, on_velocities);
    }
    for (gz_component *at = NULL; (at = next_product(engine, at, GZ_ROLE_CONSTRAINT));) {
        if (((const joint *)at->product)->sofa_has_rows) {
            warn_of_joint(solver, at, on_velocities);
        }
    }
    const bool keeps_contact_forces = engine->response && solver->method != LCP;
    for (uint32_t i = 0; keeps_contact_forces && i < engine->world.models.count; i++) {
        warn_of_geometric_stiffness(gz_model_at(&engine->world, i)->state);
    }
}
