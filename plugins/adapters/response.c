#include "response.h"

/* Contacts are sought as far out as each body may go in the step. */
static graze_status predict(gz_response *stage, gz_engine *engine) {
    const hosted_response *self = (hosted_response *)stage;
    const gz_world *world = &engine->world;
    for (uint32_t i = 0; i < self->sides.count; i++) {
        gz_model *model = gz_model_at(world, i);
        if (model->state && model->state->body) {
            const double *v = model->state->v, radius = self->sides.items[i].radius;
            const double rim =
                model->kind == GZ_SPHERE || isinf(radius) ? 0 : radius * gz_length(gz_load3(v + 3));
            model->speculative = (gz_length(gz_load3(v)) + rim) * world->dt;
        }
    }
    return GRAZE_OK;
}

static graze_status read_side(hosted_response *self, const gz_model *model) {
    const bool responds =
        (model->flags & (GZ_MODEL_NO_RESPONSE | GZ_MODEL_ACTIVE)) == GZ_MODEL_ACTIVE;
    const char *name = self->guest.source->tag;
    if (responds && gz_is_deformable(model)) {
        return gz_refuse(model->source,
                         "it is on a MechanicalObject, but %s moves only a RigidBody" GZ_HINT
                         "use a RigidBody, or mark an obstacle with simulated=\"0\"",
                         name);
    }
    if (responds && model->response && strcmp(model->response, name) != 0) {
        return gz_refuse(model->source,
                         "\"contactResponse\" is \"%s\", but the scene's response is %s" GZ_HINT
                         "under it, only \"nullptr\" is allowed",
                         model->response, name);
    }
    const bool dynamic = gz_is_dynamic_body(model->state);
    const bool round = model->shapes && model->element_count &&
                       (model->kind == GZ_SPHERE || (dynamic && model->kind != GZ_PLANE));
    self->sides.items[model->index] =
        (graze_side){.size = sizeof(graze_side),
                     .mass = dynamic ? model->state->body->mass : INFINITY,
                     .radius = round ? gz_shape_radius(model->shapes) : INFINITY,
                     .friction = model->friction,
                     .restitution = model->restitution};
    return GRAZE_OK;
}

/* A slot may be used again at once. */
static void forget_removed(hosted_response *self, const gz_table *models) {
    size_t kept = 0;
    for (size_t i = 0; i < self->memories.count; i++) {
        const uint64_t key = self->memories.items[i].models;
        self->memories.items[kept] = self->memories.items[i];
        kept += gz_table_holds(models, key >> 32) && gz_table_holds(models, (uint32_t)key);
    }
    self->memories.count = kept;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    hosted_response *self = instance;
    const gz_world *world = &engine->world;
    if (engine->response != &self->stage) {
        return GRAZE_OK;
    }
    forget_removed(self, &world->models);
    GZ_NEED(gz_array_resize(&self->sides, world->models.count));
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        GZ_TRY(model->source ? read_side(self, model) : GRAZE_OK);
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    hosted_response *self = component->product = instance;
    self->stage =
        (gz_response){.looks_ahead = true, .predict = predict, .respond = apply_reactions};
    gz_guest_table(component->class, GRAZE_RESPONSE_ID, GRAZE_RESPONSE_VERSION, &self->functions,
                   sizeof self->functions);
    return gz_create_guest(&self->guest, component, engine, self->functions.react ? NULL : "react");
}

static void release(void *instance) {
    hosted_response *self = instance;
    gz_destroy_guest(&self->guest);
    gz_array_free(&self->sides);
    gz_array_free(&self->outcomes);
    gz_array_free(&self->memories);
}

static void archive(void *instance, gz_archive *chunk) {
    gz_archive_array(chunk, &((hosted_response *)instance)->memories);
}

static const graze_attribute attributes[] = {GZ_INERT("")};

GZ_ADAPTER_COMPONENT(response_adapter, hosted_response, GRAZE_RESPONSE_ID, attributes,
                     .role = GZ_ROLE_RESPONSE, .build = build, .prepare = prepare,
                     .release = release, .archive = archive, .archive_version = 1);
