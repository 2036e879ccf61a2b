/* The loops that detect and then solve, and the group manager that changes what they solve. */
#include "dynamics/solver.h"

typedef struct loop {
    gz_loop loop;
    int32_t passes, solves; /* Collision passes in a step, and solves for each; 0 is 1. */
} loop;

static graze_status detect_and_solve(gz_engine *engine, int32_t solves) {
    gz_world *world = &engine->world;
    if (engine->pipeline) {
        GZ_TRY(engine->collide(engine));
    }
    for (int32_t i = 0; i < solves; i++) {
        GZ_TRY(gz_solve_groups(engine, world->x, world->v, true));
        gz_finish_motion(engine);
        world->time += world->dt;
    }
    return GRAZE_OK;
}

static graze_status step(gz_loop *base, gz_engine *engine) {
    const loop *self = (loop *)base;
    gz_world *world = &engine->world;
    const double time = world->time, dt = world->dt;
    graze_status status = GRAZE_OK;
    world->dt /= (double)self->passes * self->solves;
    for (int32_t i = 0; status == GRAZE_OK && i < self->passes; i++) {
        status = detect_and_solve(engine, self->solves);
    }
    world->time = time;
    world->dt = dt;
    return status;
}

static graze_status build_loop(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    loop *self = component->product = instance;
    self->loop.step = step;
    self->passes += !self->passes;
    self->solves += !self->solves;
    return GRAZE_OK;
}

static graze_status refuse_bodies(void *instance, gz_component *component, gz_engine *engine) {
    (void)instance;
    return engine->rigid_solver ? gz_refuse(component, "it cannot step a RigidBody" GZ_HINT
                                                       "use a RigidSolver's \"substeps\"")
                                : GRAZE_OK;
}

static const graze_attribute multi_step_attributes[] = {
    GRAZE_ATTRIBUTE(loop, passes, "collisionSteps", GRAZE_INT, "1", "Collision passes in a step.",
                    .min = 1, .max = 1e4),
    GRAZE_ATTRIBUTE(loop, solves, "integrationSteps", GRAZE_INT, "1", "Solves after each pass.",
                    .min = 1, .max = 1e4),
    GZ_INERT("computeBoundingBox targetNode"),
};

GZ_COMPONENT(multi_step_loop, loop, "MultiStepAnimationLoop", "MultiStepMasterSolver",
             "Cuts each step into several collision passes and solves.", multi_step_attributes,
             .role = GZ_ROLE_LOOP, .build = build_loop, .prepare = refuse_bodies);

static const graze_attribute loop_attributes[] = {
    GZ_INERT("parallelODESolving computeBoundingBox targetNode"),
};

GZ_COMPONENT(default_loop, loop, "DefaultAnimationLoop",
             "DefaultAnimationMasterSolver DefaultMasterSolver",
             "Each step finds the contacts, then runs every ODE solver.", loop_attributes,
             .role = GZ_ROLE_LOOP, .build = build_loop);

static graze_status build_manager(void *instance, gz_component *component, gz_engine *engine) {
    component->product = instance;
    gz_join_touching_groups(engine);
    return GRAZE_OK;
}

static const graze_attribute manager_attributes[] = {GZ_INERT("groups")};

GZ_COMPONENT(group_manager, char, "DefaultCollisionGroupManager",
             "CollisionGroupManager CollisionGroup TreeCollisionGroupManager",
             "Solves touching objects as one system, so that their penalty contacts are implicit.",
             manager_attributes, .role = GZ_ROLE_GROUP_MANAGER, .build = build_manager);
