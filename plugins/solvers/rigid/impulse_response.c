/* The ImpulseResponse tag. The contacts themselves are the constraints, which RigidSolver reads, so
 * all that is left here is to refuse what it cannot move. */
#include "impulse_response.h"

#include "world/pair_filter.h"

#include <string.h>

static graze_status build(void *self, gz_component *component, gz_engine *engine) {
    (void)engine;
    gz_response *response = component->product = self;
    response->rigid_contacts = true;
    return GRAZE_OK;
}

static bool only_senses(const gz_model *model) {
    return model->response && strcmp(model->response, "nullptr") == 0;
}

static graze_status check_deformable(const gz_world *world, const gz_model *model) {
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *other = gz_model_at(world, i);
        if (gz_judge_pair(model, other) == GZ_PAIR_KEPT && !only_senses(other)) {
            const char *path = gz_node_path(other->node);
            GZ_NEED(path);
            return gz_refuse(model->source,
                             "it can meet the %s in %s, but ImpulseResponse cannot move a "
                             "MechanicalObject" GZ_HINT
                             "use <CollisionResponse response=\"PenalityContactForceField\"/>, or "
                             "set simulated=\"false\" if this is an obstacle",
                             other->source->class->about.name, path);
        }
    }
    return GRAZE_OK;
}

static graze_status prepare(void *self, gz_component *component, gz_engine *engine) {
    (void)component;
    const gz_world *world = &engine->world;
    for (uint32_t i = 0; i < world->models.count && engine->response == self; i++) {
        const gz_model *model = gz_model_at(world, i);
        if (only_senses(model) || !(model->flags & GZ_MODEL_ACTIVE)) {
            continue;
        }
        if (model->response && strcmp(model->response, impulse_response.name) != 0) {
            return gz_refuse(model->source,
                             "\"contactResponse\" is \"%s\", but the scene's response is "
                             "ImpulseResponse" GZ_HINT "under it, only \"nullptr\" is allowed",
                             model->response);
        }
        if ((model->flags & (GZ_MODEL_PLACED | GZ_MODEL_SIMULATED)) == GZ_MODEL_SIMULATED) {
            GZ_TRY(check_deformable(world, model));
        }
    }
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {GZ_INERT("")};

GZ_COMPONENT(impulse_response, gz_response, "ImpulseResponse", NULL,
             "Hard contacts between rigid bodies, with friction and restitution.", attributes,
             .role = GZ_ROLE_RESPONSE, .flags = GZ_OWN_TAG, .build = build, .prepare = prepare);
