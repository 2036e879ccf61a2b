/* The part of building a model that is the same for every tag. */
#include "model_tag.h"

#include "base/words.h"
#include "dynamics/mechanics.h"
#include "graph/placement.h"

#include <stdlib.h>

/* More friction than this holds no better, and might overflow single precision. */
static const double roughest = 1e6;

static int by_value(const void *a, const void *b) {
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static graze_status sort_groups(const draft *self) {
    const graze_indices given = self->tag->groups;
    if (given.count) {
        uint32_t *sorted =
            gz_arena_copy(&self->engine->arena, given.values, given.count, sizeof *sorted);
        GZ_NEED(sorted);
        qsort(sorted, given.count, sizeof *sorted, by_value);
        self->model->groups = sorted;
        self->model->group_count = (uint32_t)given.count;
    }
    return GRAZE_OK;
}

/* A layer keeps its bit as long as any edit that names it. */
static graze_status layer_bits(const draft *self, const char *list, uint32_t *bits) {
    const char **names = self->engine->world.layer_names;
    *bits = list ? 0 : UINT32_MAX;
    for (gz_word word; gz_next_word(&list, &word);) {
        gz_shared *layer;
        GZ_TRY(gz_share(self->engine, names, word.text, word.length, &layer));
        for (unsigned bit = 0; !layer->listed; bit++) {
            if (bit == GZ_MOST_LAYERS) {
                return gz_refuse(self->component,
                                 "\"%.*s\" is past the limit of %d layers in a scene",
                                 (int)word.length, word.text, GZ_MOST_LAYERS);
            }
            if (!names[bit]) {
                GZ_NEED(names[bit] = gz_arena_text(layer->arena, word.text, word.length));
                layer->listed = &names[bit];
            }
        }
        *bits |= 1U << (layer->listed - names);
    }
    return GRAZE_OK;
}

static graze_status check_carrier(const draft *self, unsigned carriers) {
    static const char *const placed_only[] = {
        "center", "orientation",     "rotation",         "filename",
        "scale",  "rollingFriction", "spinningFriction", "surfaceVelocity"};
    const gz_state_kind kind = self->model->state->kind;
    if (!(carriers & (1U << kind))) {
        return gz_refuse(self->component,
                         "it cannot be carried by a %s MechanicalObject" GZ_HINT "put it under %s",
                         kind == GZ_VEC3 ? "Vec3" : "Rigid3",
                         carriers == ON_POINTS   ? "a Vec3 state, mapped from this one"
                         : carriers == ON_FRAMES ? "a Rigid3 state or a RigidBody"
                                                 : "a node with no state above it");
    }
    for (size_t i = 0; i < GZ_COUNT(placed_only); i++) {
        if (gz_written(self->component, placed_only[i])) {
            return gz_refuse(self->component,
                             "\"%s\" serves only under a RigidBody or with no state" GZ_HINT
                             "here the MechanicalObject places the elements",
                             placed_only[i]);
        }
    }
    return GRAZE_OK;
}

static graze_status require_traction(const draft *self) {
    gz_model *model = self->model;
    if (!model->traction) {
        GZ_NEED(model->traction = GZ_NEW(&self->engine->arena, gz_traction, 1));
        model->traction->axes = model->local ? model->local->rotation : GZ_QUAT_IDENTITY;
    }
    return GRAZE_OK;
}

static graze_status move_by(const draft *self, gz_pose inner) {
    const gz_pose *outer = self->model->local;
    const gz_pose pose = outer ? gz_pose_mul(*outer, inner) : inner;
    const gz_quat turn = pose.rotation;
    const bool plain =
        gz_length_squared(pose.position) == 0 && turn.x == 0 && turn.y == 0 && turn.z == 0;
    self->model->local = plain ? NULL : gz_arena_copy(&self->engine->arena, &pose, 1, sizeof pose);
    GZ_NEED(plain || self->model->local);
    return GRAZE_OK;
}

graze_status place_within(const draft *self, gz_pose inner) {
    const gz_quat turn = inner.rotation;
    GZ_TRY(turn.x != 0 || turn.y != 0 || turn.z != 0 ? require_traction(self)
                                                     : GRAZE_OK); /* For the tag's axes. */
    return move_by(self, inner);
}

static void join_body(const draft *self) {
    gz_model *model = self->model;
    gz_body *body = model->state->body;
    const uint32_t index = self->component->ordinal;
    body->first_model = body->model_end && body->first_model < index ? body->first_model : index;
    if (body->model_end <= index) {
        body->model_end = (index + 1) & 0x3fffffffU;
    }
    model->flags |= GZ_MODEL_MOVING;
    if (body->motion == GZ_STATIC) {
        model->flags &= ~(uint32_t)GZ_MODEL_SIMULATED;
    }
}

static graze_status check_bounce(const draft *self) {
    const model_tag *tag = self->tag;
    if (tag->restitution > 1) {
        return gz_refuse(self->component,
                         "\"contactRestitution\" is %g, but a bounce cannot be above 1",
                         tag->restitution);
    }
    return GRAZE_OK;
}

static graze_status place(const draft *self) {
    const model_tag *tag = self->tag;
    gz_model *model = self->model;
    GZ_TRY(check_bounce(self));
    model->flags |= GZ_MODEL_PLACED | GZ_MODEL_BOTH_SIDES;
    if (model->state) {
        join_body(self);
    } else {
        model->flags &= ~(uint32_t)(GZ_MODEL_SIMULATED | GZ_MODEL_MOVING);
    }
    gz_pose pose = {.position = gz_load3(tag->center)};
    GZ_TRY(gz_given_turn(self->component, tag->orientation, tag->rotation, &pose.rotation));
    GZ_TRY(move_by(self, pose));
    const gz_traction given = {tag->rolling, tag->spinning, gz_load3(tag->surface_velocity),
                               pose.rotation};
    GZ_NEED(!gz_has_traction(&given) ||
            (model->traction = gz_arena_copy(&self->engine->arena, &given, 1, sizeof given)));
    return GRAZE_OK;
}

graze_status begin_model(draft *started, const model_tag *tag, gz_component *component,
                         gz_engine *engine, gz_shape_kind kind, unsigned carriers) {
    gz_component *carrier;
    GZ_TRY(gz_find(component->node, GZ_ROLE_STATE, GZ_AT_OR_ABOVE, &carrier));
    if (carrier && !carrier->product) {
        return gz_refuse(component, "its state has a link back to it, so neither can come first");
    }
    const gz_state *state = carrier ? carrier->product : NULL;
    if (state && state->body && carrier->edit != component->edit) {
        return gz_refuse(
            component,
            "it would be a new shape of the RigidBody at line %llu, whose shapes cannot change in a run" GZ_HINT
            "put it under another node, or remove the body and add it anew",
            (unsigned long long)carrier->place.line);
    }
    const bool no_response = tag->response && gz_word_index("nullptr null", tag->response) >= 0;
    gz_model *model = component->product = gz_model_at(&engine->world, component->ordinal);
    *model = (gz_model){
        .source = component,
        .index = component->ordinal,
        .object = gz_peek(component->node, GZ_ROLE_MODEL, GZ_IN_NODE)->ordinal,
        .state = carrier ? carrier->product : NULL,
        .kind = kind,
        .flags = (tag->active ? GZ_MODEL_ACTIVE : 0U) | (tag->moving ? GZ_MODEL_MOVING : 0U) |
                 (tag->simulated ? GZ_MODEL_SIMULATED : GZ_MODEL_OBSTACLE) |
                 (tag->self_collision ? GZ_MODEL_SELF_COLLISION : 0U) |
                 (tag->both_sides ? GZ_MODEL_BOTH_SIDES : 0U) |
                 (no_response || tag->sensor ? GZ_MODEL_NO_RESPONSE : 0U) |
                 (tag->sensor ? GZ_MODEL_SENSOR : 0U),
        .contact_distance = tag->contact_distance + tag->margin,
        .stiffness = tag->stiffness,
        .friction = (float)gz_min(tag->friction, roughest),
        .restitution = (float)gz_min(tag->restitution, 1),
        .response = tag->sensor                       ? "nullptr"
                    : tag->response && *tag->response ? tag->response
                                                      : NULL,
    };
    *started = (draft){tag, component, engine, model, !model->state || model->state->body};
    GZ_TRY(sort_groups(started));
    GZ_TRY(layer_bits(started, tag->layer, &model->layers));
    GZ_TRY(layer_bits(started, tag->collides_with, &model->collides_with));
    if (!tag->collides_with && gz_written(component, "collidesWith")) {
        model->collides_with = 0; /* An empty list, not a missing one. */
    }
    return started->placed ? place(started) : check_carrier(started, carriers);
}

#define IS(field) (attribute->offset == offsetof(model_tag, field))

static graze_status change_traction(const draft *self, const graze_attribute *attribute) {
    if (!self->placed) {
        return gz_refuse(self->component, "\"%s\" serves only under a RigidBody or with no state",
                         attribute->name);
    }
    GZ_TRY(require_traction(self));
    gz_traction *own = self->model->traction;
    GZ_TRY(gz_remember(self->engine, own, sizeof *own));
    own->rolling = IS(rolling) ? self->tag->rolling : own->rolling;
    own->spinning = IS(spinning) ? self->tag->spinning : own->spinning;
    own->velocity = IS(surface_velocity) ? gz_load3(self->tag->surface_velocity) : own->velocity;
    return GRAZE_OK;
}

graze_status change_model(void *instance, gz_component *component, gz_engine *engine,
                          const graze_attribute *attribute) {
    const model_tag *tag = instance;
    gz_model *model = component->product;
    const draft self = {tag, component, engine, model, model->flags & GZ_MODEL_PLACED};
    GZ_TRY(gz_remember(engine, model, sizeof *model));
    if (IS(active)) {
        model->flags =
            (model->flags & ~(uint32_t)GZ_MODEL_ACTIVE) | (tag->active ? GZ_MODEL_ACTIVE : 0U);
    } else if (IS(stiffness)) {
        model->stiffness = tag->stiffness;
    } else if (IS(friction)) {
        model->friction = (float)gz_min(tag->friction, roughest);
    } else if (IS(restitution)) {
        model->restitution = (float)gz_min(tag->restitution, 1);
        return self.placed ? check_bounce(&self) : GRAZE_OK;
    } else if (IS(rolling) || IS(spinning) || IS(surface_velocity)) {
        return change_traction(&self, attribute);
    } else if (IS(layer)) {
        return layer_bits(&self, tag->layer, &model->layers);
    } else if (IS(collides_with)) {
        return layer_bits(&self, tag->collides_with ? tag->collides_with : "",
                          &model->collides_with);
    } else if (gz_given(component, "margin")) {
        return gz_refuse(component,
                         "beside a \"margin\", \"contactDistance\" cannot change in a run");
    } else {
        model->contact_distance = tag->contact_distance;
    }
    return GRAZE_OK;
}
