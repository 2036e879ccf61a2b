/* FreeMotionAnimationLoop: move freely, detect, solve the constraints, correct. */
#include "domains.h"
#include "solver.h"

#include <string.h>

typedef struct free_motion {
    gz_loop loop;
    bool on_velocities;
    gz_component *solver_link;

    gz_engine *engine;
    const constraint_solver *solver;
    gz_constraint *constraints, **tail;
    gz_constraint_set set;
    problem problem;
    double *free_positions, *free_velocity, *change, *spare;
} free_motion;

static graze_status move_freely(gz_loop *loop, gz_engine *engine) {
    free_motion *self = (free_motion *)loop;
    const gz_world *world = &engine->world;
    memcpy(self->free_velocity, world->v, world->deformable_velocities * sizeof(double));
    GZ_TRY(gz_solve_groups(engine, self->free_positions, self->free_velocity, false));
    gz_project_everywhere(engine, self->free_velocity);
    gz_push_to_mapped(engine, self->free_velocity);
    return prepare_domains(&self->problem);
}

static graze_status gather_constraints(free_motion *self) {
    gz_constraint_set *set = &self->set;
    set->blocks.count = set->terms.count = 0;
    GZ_NEED(gz_array_reserve(&set->blocks, 1) && gz_array_reserve(&set->terms, 1));
    *self->tail = self->engine->response ? self->engine->response->constraint : NULL;
    for (gz_constraint *each = self->constraints; each; each = each->next) {
        each->first_block = set->blocks.count;
        GZ_TRY(each->add(each, set));
    }
    return GRAZE_OK;
}

static graze_status report_impulses(const free_motion *self) {
    const gz_constraint_set *set = &self->set;
    for (gz_constraint *each = self->constraints; each; each = each->next) {
        if (each->keep) {
            GZ_TRY(each->keep(each, set->blocks.items + each->first_block));
        }
    }
    return GRAZE_OK;
}

static void correct_state(const free_motion *self, gz_state *state, double dt) {
    const uint32_t index = self->problem.domain_of[gz_slot(state, 0)];
    const domain *owner = index == GZ_NONE ? NULL : &self->problem.domains.items[index];
    const double *free_velocity = self->free_velocity + state->offset;
    const double *change = self->change + state->offset;
    for (size_t i = 0; owner && i < state->size * gz_velocity_width(state); i++) {
        state->v[i] = free_velocity[i] + (owner->pushed ? change[i] * owner->yield.velocity : 0);
    }
    if (self->on_velocities) {
        gz_move_state(state, state->x, state->v, dt, state->x);
    } else if (owner) {
        gz_move_state(state, state->x, free_velocity, dt, state->x);
        if (owner->pushed) {
            gz_move_state(state, state->x, change, owner->yield.position, state->x);
        }
    }
}

static graze_status solve(gz_loop *loop, gz_engine *engine) {
    (void)engine;
    free_motion *self = (free_motion *)loop;
    GZ_TRY(gather_constraints(self));
    if (self->set.blocks.count) {
        read_projections(&self->problem, self->spare);
        GZ_TRY(pose_problem(&self->problem, &self->set,
                            self->solver->selective ? 0 : self->solver->regularization));
        GZ_TRY(solve_constraints(self->solver, &self->problem));
        spread_impulses(&self->problem, &self->set, self->change, self->spare);
    }
    return report_impulses(self);
}

static graze_status correct_motion(gz_loop *loop, gz_engine *engine) {
    const free_motion *self = (free_motion *)loop;
    const gz_world *world = &engine->world;
    for (uint32_t i = 0; i < world->states.count; i++) {
        gz_state *state = gz_state_at(world, i);
        if (state->size && !state->mapped && !state->body) {
            correct_state(self, state, world->dt);
        }
    }
    gz_finish_motion(engine);
    return GRAZE_OK;
}

static graze_status add_constraint(gz_loop *loop, gz_constraint *constraint) {
    free_motion *self = (free_motion *)loop;
    *self->tail = constraint;
    self->tail = &constraint->next;
    return GRAZE_OK;
}

static graze_status add_correction(gz_loop *loop, const gz_component *source,
                                   const gz_correction *correction) {
    free_motion *self = (free_motion *)loop;
    gz_yield yield = self->on_velocities ? correction->on_velocities : correction->on_positions;
    if (!self->solver->built && !correction->inverse) {
        yield.compliance = 1;
    }
    GZ_TRY(start_domains(&self->problem, self->engine));
    return add_domain(&self->problem, source, correction, yield);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    free_motion *self = instance;
    self->loop =
        (gz_loop){1, 1, true, move_freely, solve, correct_motion, add_constraint, add_correction};
    self->tail = &self->constraints;
    self->engine = engine;
    component->product = &self->loop;
    gz_component *solver = self->solver_link;
    if (!solver) {
        solver = gz_peek(component->node, GZ_ROLE_CONSTRAINT_SOLVER, GZ_AT_OR_BELOW);
    }
    GZ_TRY(solver ? gz_build(solver) : GRAZE_OK);
    self->solver = solver ? solver->product : &default_solver;
    return GRAZE_OK;
}

static void warn_of_uncorrected_groups(gz_engine *engine) {
    uint32_t group_count;
    const gz_group *groups = gz_groups(engine, &group_count);
    for (uint32_t i = 0; i < group_count; i++) {
        if (groups[i].count && !gz_peek(groups[i].node, GZ_ROLE_CORRECTION, GZ_AT_OR_BELOW)) {
            gz_warning(
                &engine->runtime.report, groups[i].node->place,
                "this node has a solver but no constraint correction, so under "
                "FreeMotionAnimationLoop it never moves" GZ_HINT
                "add an UncoupledConstraintCorrection or a LinearSolverConstraintCorrection");
        }
    }
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    free_motion *self = instance;
    GZ_TRY(start_domains(&self->problem, engine));
    GZ_NEED(self->free_positions = GZ_NEW(&engine->arena, double, engine->world.position_count));
    GZ_NEED((self->free_velocity = gz_new_vector(engine)) &&
            (self->change = gz_new_vector(engine)) && (self->spare = gz_new_vector(engine)));
    const constraint_solver *solver = self->solver;
    self->set = (gz_constraint_set){
        .world = &engine->world,
        .free_velocity = self->free_velocity,
        .on_velocities = self->on_velocities,
        .guess_contacts = solver->guess_contacts && (solver->friction > 0 || !solver->built),
        .contact_friction = solver->method == LCP ? solver->friction : -1};
    warn_of_uncorrected_groups(engine);
    return GRAZE_OK;
}

static void release(void *instance) {
    free_motion *self = instance;
    gz_array_free(&self->set.blocks);
    gz_array_free(&self->set.terms);
    for (int row = 0; row < 3; row++) {
        gz_array_free(&self->set.rows[row]);
    }
    free_problem(&self->problem);
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(free_motion, on_velocities, "solveVelocityConstraintFirst", GRAZE_BOOL, "0",
                    "Solves the constraints on velocities, and then moves by those."),
    GRAZE_ATTRIBUTE(
        free_motion, solver_link, "constraintSolver", GZ_LINK, NULL,
        "By default the first in the scene, or else a BlockGaussSeidelConstraintSolver.",
        .flags = GZ_LINK_TO(GZ_ROLE_CONSTRAINT_SOLVER)),
    GZ_INERT("threadSafeVisitor parallelCollisionDetectionAndFreeMotion parallelODESolving "
             "computeBoundingBox targetNode displayTime"),
};

GZ_COMPONENT(free_motion_loop, free_motion, "FreeMotionAnimationLoop", "FreeMotionMasterSolver",
             "Moves every body freely, then corrects the motion to meet contacts and constraints.",
             attributes, .role = GZ_ROLE_LOOP, .build = build, .prepare = prepare,
             .release = release);

GRAZE_PLUGIN(&free_motion_loop, &lcp_solver, &gauss_seidel_solver, &unbuilt_solver, &nncg_solver,
             &jacobi_solver, &generic_solver, &uncoupled_correction, &bilateral_constraint,
             &sliding_constraint, &fixed_constraint, &uniform_constraint, &unilateral_constraint);
