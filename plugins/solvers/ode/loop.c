/* The loops that detect and then solve, and the group manager that changes what they solve. */
#include "dynamics/projection.h"
#include "dynamics/solver.h"
#include "graph/graph.h"
#include "step/stages.h"

static graze_status solve(gz_loop *self, gz_engine *engine) {
    (void)self;
    GZ_TRY(gz_solve_groups(engine, engine->world.x, engine->world.v, true));
    gz_finish_motion(engine);
    return GRAZE_OK;
}

static graze_status build_multi_step(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    gz_loop *self = component->product = instance;
    self->solve = solve;
    return GRAZE_OK;
}

static graze_status build_default(void *instance, gz_component *component, gz_engine *engine) {
    *(gz_loop *)instance = (gz_loop){.passes = 1, .solves = 1};
    return build_multi_step(instance, component, engine);
}

static bool has_timed_parts(const gz_engine *engine) {
    for (const gz_component *at = NULL; (at = gz_next_component(engine->root->graph, at));) {
        const gz_projection *projection = gz_role_of(at) == GZ_ROLE_PROJECTION ? at->product : NULL;
        if (projection && projection->drives && !projection->watched) {
            return true;
        }
    }
    return gz_peek(engine->root, GZ_ROLE_REMESHER, GZ_AT_OR_BELOW);
}

static graze_status prepare_multi_step(void *instance, gz_component *component, gz_engine *engine) {
    if (((const gz_loop *)instance)->passes > 1 && has_timed_parts(engine)) {
        gz_warn_once(component,
                     "each step takes dt; in SOFA the clock gains only dt / collisionSteps, "
                     "so all that is timed comes later there");
    }
    return engine->rigid_solver ? gz_refuse(component, "it cannot step a RigidBody" GZ_HINT
                                                       "use a RigidSolver's \"substeps\"")
                                : GRAZE_OK;
}

static const graze_attribute multi_step_attributes[] = {
    GRAZE_ATTRIBUTE(gz_loop, passes, "collisionSteps", GRAZE_INT, "1",
                    "Collision passes in a step.", .min = 1, .max = 1e4),
    GRAZE_ATTRIBUTE(gz_loop, solves, "integrationSteps", GRAZE_INT, "1", "Solves after each pass.",
                    .min = 1, .max = 1e4),
    GZ_INERT("computeBoundingBox targetNode"),
};

GZ_COMPONENT(multi_step_loop, gz_loop, "MultiStepAnimationLoop", "MultiStepMasterSolver",
             "Cuts each step into several collision passes and solves.", multi_step_attributes,
             .role = GZ_ROLE_LOOP, .build = build_multi_step, .prepare = prepare_multi_step,
             .changeable = "collisionSteps integrationSteps");

static const graze_attribute loop_attributes[] = {
    GZ_INERT("parallelODESolving computeBoundingBox targetNode"),
};

GZ_COMPONENT(default_loop, gz_loop, "DefaultAnimationLoop",
             "DefaultAnimationMasterSolver DefaultMasterSolver",
             "Each step finds the contacts, then runs every ODE solver.", loop_attributes,
             .role = GZ_ROLE_LOOP, .build = build_default);

static const graze_attribute manager_attributes[] = {GZ_INERT("groups")};

GZ_COMPONENT(group_manager, char, "DefaultCollisionGroupManager",
             "CollisionGroupManager CollisionGroup TreeCollisionGroupManager",
             "Solves touching objects as one system, so that their penalty contacts are implicit.",
             manager_attributes, .role = GZ_ROLE_GROUP_MANAGER);
