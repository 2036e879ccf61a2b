/* DefaultAnimationLoop: detect, then solve. And the group manager that changes what it solves. */
#include "stages/solver.h"

static graze_status step(gz_loop *self, gz_engine *engine) {
    (void)self;
    if (engine->pipeline) {
        GZ_TRY(engine->collide(engine));
    }
    GZ_TRY(gz_solve_groups(engine, engine->world.x, engine->world.v, true));
    gz_finish_motion(engine);
    return GRAZE_OK;
}

static graze_status build_loop(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    gz_loop *self = component->product = instance;
    self->step = step;
    return GRAZE_OK;
}

static const graze_attribute loop_attributes[] = {
    GZ_INERT("parallelODESolving computeBoundingBox targetNode"),
};

GZ_COMPONENT(default_loop, gz_loop, "DefaultAnimationLoop",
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
