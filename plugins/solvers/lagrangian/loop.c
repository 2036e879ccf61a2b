/* FreeMotionAnimationLoop: move freely, detect, solve the constraints, correct. */
#include "coupled.h"
#include "solver.h"

#include "dynamics/projection.h"

typedef struct free_motion {
    gz_loop loop;
    bool on_velocities;
    gz_component *solver_link;

    const constraint_solver *solver;
    gz_constraint *constraints; /* The components' in document order, then the response's. */
    coupled_problem coupled;
    double *free_positions, *free_velocity;
} free_motion;

static graze_status move_freely(gz_loop *loop, gz_engine *engine) {
    free_motion *self = (free_motion *)loop;
    const gz_world *world = &engine->world;
    memcpy(self->free_velocity, world->v, world->deformable_velocities * sizeof(double));
    GZ_TRY(gz_solve_groups(engine, self->free_positions, self->free_velocity, false));
    gz_project_everywhere(engine, self->free_velocity);
    gz_push_to_mapped(engine, self->free_velocity);
    reset_inverses(&self->coupled.problem);
    return prepare_inverses(&self->coupled.problem, false);
}

static void correct_state(const free_motion *self, gz_state *state, double dt) {
    const compliance_block *owner = self->coupled.problem.compliance_of[gz_slot(state, 0)];
    const double *free_velocity = self->free_velocity + state->offset;
    const double *change = self->coupled.change + state->offset;
    for (size_t i = 0; owner && i < state->size * gz_velocity_width(state); i++) {
        state->v[i] = free_velocity[i] + (owner->pushed ? change[i] * owner->factors.velocity : 0);
    }
    if (self->on_velocities) {
        gz_move_state(state, state->x, state->v, dt, state->x);
    } else if (owner) {
        gz_move_state(state, state->x, free_velocity, dt, state->x);
        if (owner->pushed) {
            gz_move_state(state, state->x, change, owner->factors.position, state->x);
        }
    }
}

/* The written constraints' blocks come first in the set, and the sticking contacts' last. Without
 * either, it is in SOFA's order already. */
static graze_status order_blocks(problem *posed, const gz_constraint_set *set) {
    const gz_constraint_block *blocks = set->blocks.items;
    const size_t count = set->blocks.count;
    posed->order.count = 0;
    if (posed->engine->rigid_solver ||
        (blocks[0].law != GZ_BILATERAL && blocks[count - 1].law != GZ_BILATERAL)) {
        return GRAZE_OK;
    }
    GZ_NEED(gz_array_reserve(&posed->order, 2 * count));
    for (uint32_t i = 0; i < count; i++) {
        posed->order.items[posed->order.count++] = (gz_keyed){blocks[i].rank, i};
    }
    gz_sort_by_key(posed->order.items, posed->order.items + count, count);
    return GRAZE_OK;
}

static graze_status solve(gz_loop *loop, gz_engine *engine) {
    (void)engine;
    free_motion *self = (free_motion *)loop;
    gz_constraint_set *set = &self->coupled.set;
    set->blocks.count = set->terms.count = self->coupled.coupling.bodies.count = 0;
    GZ_NEED(gz_array_reserve(&set->blocks, 1) && gz_array_reserve(&set->terms, 1));
    for (gz_constraint *each = self->constraints; each; each = each->next) {
        each->first_block = set->blocks.count;
        GZ_TRY(each->add(each, set));
        for (size_t i = each->first_block; each->node && i < set->blocks.count; i++) {
            set->blocks.items[i].rank = gz_block_rank(each->node->order, 0, 0);
        }
    }
    if (!set->blocks.count) {
        return GRAZE_OK;
    }
    GZ_TRY(order_blocks(&self->coupled.problem, set));
    GZ_TRY(
        pose_coupled(&self->coupled, self->solver->selective ? 0 : self->solver->regularization));
    /* With a RigidBody, the iterations are made within the rigid solver's substeps. */
    return self->coupled.coupling.bodies.count
               ? guess_coupled(&self->coupled, INFINITY)
               : solve_constraints(self->solver, &self->coupled.problem);
}

/* Once: SOFA's LCP solver does not project its rows. */
static void warn_if_held_points_are_pushed(problem *posed) {
    for (size_t i = 0; posed->lists_held && i < posed->held.count; i++) {
        const held_term *held = &posed->held.items[i];
        const compliance_block *owner = compliance_at(posed, held->term.slot);
        const gz_vec3 push = gz_mat3_apply_transposed(held->term.rows, held->block->impulse);
        /* A contact between points that are all fixed takes no impulse here. */
        const bool unmet =
            held->block->violation.x < 0 && gz_length_squared(held->term.rows.row[0]) > 0;
        if (owner && (unmet || gz_length_squared(push) > 0)) {
            const gz_correction *correction = owner->correction;
            const gz_node *node =
                correction->state ? correction->state->source->node : correction->group->node;
            gz_warning(&posed->engine->runtime.report, node->place,
                       "in step %llu a contact pushes on fixed points of this node; under "
                       "LCPConstraintSolver they give way in SOFA, and here they hold",
                       (unsigned long long)posed->engine->world.step + 1);
            posed->lists_held = false;
        }
    }
}

static graze_status keep_impulses(free_motion *self) {
    coupled_problem *coupled = &self->coupled;
    const gz_constraint_block *blocks = coupled->set.blocks.items;
    GZ_TRY(coupled->coupling.bodies.count ? conclude_coupled(coupled) : GRAZE_OK);
    spread_impulses(&coupled->problem, &coupled->set, coupled->change, coupled->spare);
    if (coupled->set.blocks.count) {
        warn_if_held_points_are_pushed(&coupled->problem);
    }
    for (gz_constraint *each = self->constraints; each; each = each->next) {
        GZ_TRY(each->keep ? each->keep(each, blocks + each->first_block) : GRAZE_OK);
    }
    return GRAZE_OK;
}

static graze_status correct_motion(gz_loop *loop, gz_engine *engine) {
    free_motion *self = (free_motion *)loop;
    GZ_TRY(keep_impulses(self));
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

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    free_motion *self = component->product = instance;
    self->loop = (gz_loop){.passes = 1,
                           .solves = 1,
                           .solves_constraints = true,
                           .coupling = &self->coupled.coupling,
                           .predict = move_freely,
                           .solve = solve,
                           .integrate = correct_motion};
    init_coupled(&self->coupled, engine);
    self->coupled.coupling.restless = true;
    gz_component *solver = self->solver_link;
    if (!solver) {
        solver = gz_peek(component->node, GZ_ROLE_CONSTRAINT_SOLVER, GZ_AT_OR_BELOW);
    }
    GZ_TRY(solver ? gz_build(solver) : GRAZE_OK);
    self->solver = solver ? solver->product : &default_solver;
    self->coupled.problem.lists_held = self->solver->method == LCP;
    return GRAZE_OK;
}

/* Then its state follows a path, with or without a correction. */
static bool is_driven(gz_engine *engine, const gz_state *state) {
    for (gz_component *at = NULL; (at = next_product(engine, at, GZ_ROLE_PROJECTION));) {
        const gz_projection *projection = at->product;
        if (projection->state == state && projection->drives &&
            projection->held->count >= state->size) {
            return true;
        }
    }
    return false;
}

/* Once for each group: when its first state is added. */
static void warn_of_uncorrected_groups(gz_engine *engine) {
    const gz_slots *added = &engine->world.changes.states.added;
    for (size_t i = 0; i < added->count; i++) {
        const gz_state *state = gz_state_at(&engine->world, added->items[i]);
        const gz_group *group = state->group;
        if (group && state->size && !state->mapped && state->offset == group->first &&
            !gz_peek(group->node, GZ_ROLE_CORRECTION, GZ_AT_OR_BELOW) &&
            !is_driven(engine, state)) {
            gz_warning(
                &engine->runtime.report, group->node->place,
                "this node has a solver but no constraint correction, so under "
                "FreeMotionAnimationLoop no force or contact moves it" GZ_HINT
                "add an UncoupledConstraintCorrection or a LinearSolverConstraintCorrection");
        }
    }
}

/* When an epoch is undone, the mechanics put back what this made before. */
static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    free_motion *self = instance;
    const gz_changes *changes = &engine->world.changes;
    if (engine->loop != &self->loop || !changes->mechanics || changes->undo) {
        return GRAZE_OK;
    }
    GZ_TRY(gz_remember(engine, self, sizeof *self));
    GZ_NEED((self->free_positions = gz_new_vector(engine)) &&
            (self->free_velocity = gz_new_vector(engine)));
    gz_constraint **tail = &self->constraints;
    for (gz_component *at = NULL; (at = next_product(engine, at, GZ_ROLE_CONSTRAINT));) {
        *tail = at->product;
        (*tail)->node = at->node;
        tail = &(*tail)->next;
    }
    *tail = engine->response ? engine->response->constraint : NULL;
    const constraint_solver *solver = self->solver;
    self->coupled.set.free_velocity = self->free_velocity;
    self->coupled.set.guess_contacts =
        solver->guess_contacts && (solver->friction > 0 || !solver->built);
    self->coupled.set.contact_friction = solver->method == LCP ? solver->friction : -1;
    warn_of_uncorrected_groups(engine);
    GZ_TRY(prepare_coupled(&self->coupled, self->on_velocities, solver->built));
    if (!engine->rigid_solver) {
        warn_of_settings(solver, &self->coupled.problem, self->on_velocities);
    }
    return GRAZE_OK;
}

static void release(void *instance) {
    free_coupled(&((free_motion *)instance)->coupled);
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
             &sliding_constraint, &fixed_constraint, &uniform_constraint, &unilateral_constraint,
             &impulse_response_tag);
