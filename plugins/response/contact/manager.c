/* The CollisionResponse and RuleBasedContactManager components. */
#include "manager.h"

#include "dynamics/solver.h"

static const uint32_t sticking = 1u << LAW_STICK | 1u << LAW_STICK_SPRINGS;
static const uint32_t rubbing = 1u << LAW_FRICTION | 1u << LAW_AUGMENTED;
static const uint32_t springy = 1u << LAW_PENALTY | 1u << LAW_STICK_SPRINGS;

static graze_status respond(gz_response *response, gz_engine *engine) {
    contact_manager *self = (contact_manager *)response;
    gz_penalties_of(engine)->count = 0;
    self->pushed_contacts.count = 0;
    const gz_contact_set *found = &engine->world.found;
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch *touch = &found->touches.items[i];
        if (law_between(&self->book, touch->a, touch->b)->kind == LAW_PENALTY) {
            GZ_TRY(add_penalties(self, touch));
        }
    }
    if (self->book.kinds & rubbing) {
        GZ_TRY(tie_frictionals(self));
    }
    if (self->book.kinds & sticking) {
        GZ_TRY(update_stucks(self));
    }
    return note_pressings(self);
}

static graze_status measure(gz_response *response, gz_engine *engine) {
    (void)engine;
    measure_penalties((contact_manager *)response);
    return GRAZE_OK;
}

static const char *name_for(const gz_response *response, const gz_model *a, const gz_model *b) {
    const contact_manager *self = (const contact_manager *)response;
    const law_kind kind = law_between(&self->book, a->index, b->index)->kind;
    return kind == LAW_NONE ? NULL : law_name(kind);
}

static double stiffness_for(const gz_response *response, const gz_model *a, const gz_model *b) {
    const contact_manager *self = (const contact_manager *)response;
    const bool is_penalty = a->element_count && b->element_count &&
                            law_between(&self->book, a->index, b->index)->kind == LAW_PENALTY;
    return is_penalty ? penalty_stiffness(a, b, rest_distance(self->engine, a, 0, b, 0)) : 0;
}

static contact_manager *manager_of(gz_constraint *constraint) {
    return (contact_manager *)((char *)constraint - offsetof(contact_manager, constraint));
}

static graze_status add_constraints(gz_constraint *constraint, gz_constraint_set *set) {
    GZ_TRY(constrain_frictionals(manager_of(constraint), set));
    return constrain_stucks(manager_of(constraint), set);
}

static graze_status keep_constraints(gz_constraint *constraint, const gz_constraint_block *blocks) {
    contact_manager *self = manager_of(constraint);
    keep_stucks(self, blocks + self->frictionals.count);
    return keep_frictionals(self, blocks);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    contact_manager *self = instance;
    self->response = (gz_response){.respond = respond,
                                   .measure = measure,
                                   .name_for = name_for,
                                   .stiffness_for = stiffness_for};
    self->constraint =
        (gz_constraint){.add = add_constraints, .keep = keep_constraints, .of_contacts = true};
    self->engine = engine;
    component->product = &self->response;
    if (!self->response_name || !*self->response_name) {
        self->response_name = law_name(LAW_PENALTY);
        gz_warn(component, "no \"response\" is named, so it is %s, as in older versions of SOFA",
                self->response_name);
    }
    return read_manager_laws(&self->book, component, self->response_name, self->parameters,
                             self->rules);
}

static graze_status build_with_rules(void *instance, gz_component *component, gz_engine *engine) {
    contact_manager *self = instance;
    self->rules = self->rules ? self->rules : "";
    return build(instance, component, engine);
}

static uint32_t group_index_at(gz_engine *engine, const gz_node *node) {
    const gz_group *group = gz_group_at(engine, node);
    return group ? group->index : GZ_NONE;
}

static graze_status find_groups(contact_manager *self, const gz_component *component) {
    gz_engine *engine = self->engine;
    GZ_NEED(self->model_groups = GZ_NEW(&engine->arena, uint32_t, engine->world.models.count));
    for (uint32_t i = 0; i < engine->world.models.count; i++) {
        self->model_groups[i] = group_index_at(engine, gz_model_at(&engine->world, i)->node);
    }
    self->pipeline_group = group_index_at(engine, engine->pipeline->node);
    self->solves_late = engine->loop->predict != NULL;
    if (self->solves_late && self->book.kinds & springy && self->pipeline_group == GZ_NONE) {
        gz_warn(component,
                "under " GZ_CONSTRAINT_LOOP ", penalty contacts between two simulated "
                "models have no effect" GZ_HINT "use response=\"%s\"",
                law_name(LAW_FRICTION));
    }
    return GRAZE_OK;
}

static graze_status prepare_order(contact_manager *self, gz_engine *engine) {
    GZ_NEED(self->near.of_model = GZ_NEW(&engine->arena, uint32_t, engine->world.models.count));
    GZ_NEED(self->touching.of_model = GZ_NEW(&engine->arena, uint32_t, engine->world.models.count));
    return plant_trees(&self->sieve.order, engine);
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    contact_manager *self = instance;
    if (engine->response != &self->response || !engine->pipeline) {
        return GRAZE_OK;
    }
    GZ_TRY(read_model_laws(&self->book, engine, self->rules));
    GZ_TRY(find_groups(self, component));
    GZ_TRY(check_bodies(self));
    for (size_t i = 0; i < self->book.laws.count; i++) {
        const contact_law *law = &self->book.laws.items[i];
        if (is_constraint(law->kind)) {
            GZ_TRY(prepare_order(self, engine));
            return gz_add_constraint(engine, law->source, &self->constraint);
        }
    }
    return GRAZE_OK;
}

static void archive_numbers(model_numbers *numbers, const gz_world *world, gz_archive *chunk) {
    if (numbers->of_model) {
        gz_archive_bytes(chunk, numbers->of_model, world->models.count * sizeof(uint32_t));
        gz_archive_field(chunk, numbers->last);
        gz_archive_field(chunk, numbers->pairs_met);
        gz_archive_field(chunk, numbers->first);
        gz_archive_require(chunk, !numbers->pairs_met || (numbers->first.a < world->models.count &&
                                                          numbers->first.b < world->models.count));
    }
}

static void archive(void *instance, gz_archive *chunk) {
    contact_manager *self = instance;
    const gz_world *world = &self->engine->world;
    archive_numbers(&self->near, world, chunk);
    archive_numbers(&self->touching, world, chunk);
    gz_archive_array(chunk, &self->memory);
    gz_archive_array(chunk, &self->stucks);
    for (size_t i = 0; i < self->stucks.count && !chunk->status; i++) {
        const stuck *held = &self->stucks.items[i];
        gz_archive_require(chunk, held->touch.a < world->models.count &&
                                      held->touch.b < world->models.count &&
                                      anchor_is_sound(world, &held->tie.a) &&
                                      anchor_is_sound(world, &held->tie.b));
    }
    if (!self->solves_late) {
        return;
    }
    uint32_t group_count;
    gz_groups(self->engine, &group_count);
    gz_penalties *penalties = gz_penalties_of(self->engine);
    gz_archive_array(chunk, penalties);
    for (size_t i = 0; i < penalties->count && !chunk->status; i++) {
        const gz_penalty *penalty = &penalties->items[i];
        gz_archive_require(chunk, (penalty->group < group_count || penalty->group == GZ_NONE) &&
                                      anchor_is_sound(world, &penalty->a) &&
                                      anchor_is_sound(world, &penalty->b));
    }
}

static void release(void *instance) {
    contact_manager *self = instance;
    gz_array_free(&self->book.laws);
    free_sieve(&self->sieve);
    gz_array_free(&self->pressings);
    gz_array_free(&self->pushed_contacts);
    gz_array_free(&self->queue);
    gz_array_free(&self->frictionals);
    gz_array_free(&self->memory);
    gz_array_free(&self->next_memory);
    gz_array_free(&self->stucks);
    gz_array_free(&self->earlier_stucks);
}

#define MANAGER_ATTRIBUTES                                                                         \
    GRAZE_ATTRIBUTE(contact_manager, response_name, "response", GRAZE_TEXT, NULL,                  \
                    "PenalityContactForceField, FrictionContactConstraint, "                       \
                    "StickContactConstraint, StickContactForceField, "                             \
                    "AugmentedLagrangianResponseConstraint, or nullptr for none."),                \
        GRAZE_ATTRIBUTE(contact_manager, parameters, "responseParams", GRAZE_TEXT, NULL,           \
                        "The response's parameters, such as mu=0.5&tol=0.")

static const graze_attribute plain_attributes[] = {MANAGER_ATTRIBUTES};

static const graze_attribute rule_attributes[] = {
    MANAGER_ATTRIBUTES,
    GRAZE_ATTRIBUTE(contact_manager, rules, "rules", GRAZE_TEXT, NULL,
                    "Triples \"A B Response?parameters\", where A and B are a model's name, a "
                    "group or *. The first that fits a pair is used."),
    GRAZE_ATTRIBUTE(contact_manager, variables, "variables", GRAZE_TEXT, NULL,
                    "Names of further attributes; $name$ in a response stands for the value."),
};

GZ_COMPONENT(collision_response, contact_manager, "CollisionResponse", "DefaultContactManager",
             "Answers contacts with penalty forces or with constraints.", plain_attributes,
             .role = GZ_ROLE_RESPONSE, .build = build, .prepare = prepare, .release = release,
             .archive = archive, .archive_version = 1);

GZ_COMPONENT(rule_based_manager, contact_manager, "RuleBasedContactManager",
             "RuleBasedCollisionResponse", "Chooses each pair's response by a list of rules.",
             rule_attributes, .role = GZ_ROLE_RESPONSE, .build = build_with_rules,
             .prepare = prepare, .release = release, .archive = archive, .archive_version = 1);

GRAZE_PLUGIN(&collision_response, &rule_based_manager);
