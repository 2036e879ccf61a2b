/* The ImpulseResponse tag. The contacts themselves are the constraints, which RigidSolver reads, so
 * all that is left here is to refuse what it cannot move. */
#include "solver.h"

#include "world/pair_filter.h"

#include <string.h>

typedef struct response {
    gz_response stage;
    bool any_deformable; /* There is, or was, a simulated model on a MechanicalObject. */
} response;

static graze_status build(void *self, gz_component *component, gz_engine *engine) {
    (void)engine;
    gz_response *stage = component->product = self;
    stage->rigid_contacts = true;
    return GRAZE_OK;
}

static graze_status check_deformable(const gz_world *world, const gz_model *model) {
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *other = gz_model_at(world, i);
        if (gz_judge_pair(model, other) == GZ_PAIR_KEPT && !(other->flags & GZ_MODEL_NO_RESPONSE)) {
            const char *path = gz_node_path(other->source->node);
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

static graze_status check_model(response *self, const gz_world *world, const gz_model *model) {
    if ((model->flags & GZ_MODEL_NO_RESPONSE) || !(model->flags & GZ_MODEL_ACTIVE)) {
        return GRAZE_OK;
    }
    if (model->response && strcmp(model->response, impulse_response.name) != 0) {
        return gz_refuse(model->source,
                         "\"contactResponse\" is \"%s\", but the scene's response is "
                         "ImpulseResponse" GZ_HINT "under it, only \"nullptr\" is allowed",
                         model->response);
    }
    const bool deformable =
        (model->flags & (GZ_MODEL_PLACED | GZ_MODEL_SIMULATED)) == GZ_MODEL_SIMULATED;
    self->any_deformable |= deformable;
    return deformable ? check_deformable(world, model) : GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    response *self = instance;
    const gz_world *world = &engine->world;
    const gz_slots *added = &world->changes.models.added, *changed = &world->changes.models.changed;
    const size_t edited = engine->response == instance ? added->count + changed->count : 0;
    /* An old deformable model may now meet a new one. */
    const bool all = edited && self->any_deformable;
    for (size_t i = 0; i < (all ? world->models.count : edited); i++) {
        const size_t slot =
            all ? i : (i < added->count ? added->items[i] : changed->items[i - added->count]);
        GZ_TRY(check_model(self, world, gz_model_at(world, slot)));
    }
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {GZ_INERT("")};

GZ_COMPONENT(impulse_response, response, "ImpulseResponse", NULL,
             "Hard contacts between rigid bodies, with friction and restitution.", attributes,
             .role = GZ_ROLE_RESPONSE, .flags = GZ_OWN_TAG, .build = build, .prepare = prepare);
