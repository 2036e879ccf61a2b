/* The CollisionResponse and RuleBasedContactManager components. */
#include "manager.h"

#include "base/words.h"

static void find_misplacing_method(contact_manager *self) {
    const gz_component *method =
        gz_peek(self->engine->pipeline->node, GZ_ROLE_INTERSECTION, GZ_AT_OR_BELOW);
    const int which = method ? gz_word_index("MinProximityIntersection NewProximityIntersection",
                                             method->class->about.name)
                             : -1;
    self->misplacing = which >= 0 ? method : NULL;
    self->misplaced_on = which == 0 ? GZ_LINE : GZ_TRIANGLE;
}

/* Most scenes with both kinds of model never bring them together, so this waits until one does. */
static void warn_if_misplaced_in_sofa(contact_manager *self, const gz_touch *touch) {
    const gz_world *world = &self->engine->world;
    const gz_shape_kind a = gz_model_at(world, touch->a)->kind,
                        b = gz_model_at(world, touch->b)->kind;
    if ((a == GZ_SPHERE && b == self->misplaced_on) ||
        (b == GZ_SPHERE && a == self->misplaced_on)) {
        gz_warn(
            self->misplacing,
            "from step %llu a sphere meets %s, where SOFA may misplace the nearest point and so move otherwise",
            (unsigned long long)world->step + 1,
            self->misplaced_on == GZ_LINE ? "an edge" : "a triangle");
        self->misplacing = NULL;
    }
}

static graze_status respond(gz_response *response, gz_engine *engine) {
    contact_manager *self = (contact_manager *)response;
    gz_penalties_of(engine)->count = self->friction_rows.count = 0;
    self->body_penalties.count = self->coupling.bodies.count = 0;
    const gz_contact_set *found = &engine->world.found;
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch *touch = &found->touches.items[i];
        const law_kind kind = law_between(self, touch->a, touch->b)->kind;
        if (self->misplacing && kind != LAW_NONE) {
            warn_if_misplaced_in_sofa(self, touch);
        }
        if (kind == LAW_PENALTY) {
            GZ_TRY(add_penalties(self, touch));
        }
    }
    if (has_constraint_laws(self)) {
        GZ_TRY(order_touches(self));
        GZ_TRY(find_friction_rows(self));
    }
    if (self->law_counts[LAW_STICK] || self->law_counts[LAW_STICK_SPRINGS]) {
        GZ_TRY(update_bilaterals(self));
    }
    return list_active_penalties(self);
}

static const char *name_for(const gz_response *response, const gz_model *a, const gz_model *b) {
    const law_kind kind = law_between((const contact_manager *)response, a->index, b->index)->kind;
    return kind == LAW_NONE ? NULL : law_name(kind);
}

static contact_manager *manager_of(gz_constraint *constraint) {
    return (contact_manager *)((char *)constraint - offsetof(contact_manager, constraint));
}

static graze_status add_constraints(gz_constraint *constraint, gz_constraint_set *set) {
    GZ_TRY(constrain_friction(manager_of(constraint), set));
    return constrain_bilaterals(manager_of(constraint), set);
}

static graze_status keep_constraints(gz_constraint *constraint, const gz_constraint_block *blocks) {
    contact_manager *self = manager_of(constraint);
    keep_bilaterals(self, blocks + self->friction_rows.count);
    warn_of_friction(self, blocks);
    return keep_friction(self, blocks);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    contact_manager *self = instance;
    self->response = (gz_response){.constraint = &self->constraint,
                                   .coupling = &self->coupling,
                                   .respond = respond,
                                   .measure = measure_penalties,
                                   .name_for = name_for,
                                   .explicit_stiffness = explicit_stiffness};
    self->constraint = (gz_constraint){.add = add_constraints, .keep = keep_constraints};
    self->coupling = penalty_coupling();
    self->engine = engine;
    self->source = component;
    component->product = &self->response;
    if (!self->response_name || !*self->response_name) {
        self->response_name = law_name(LAW_PENALTY);
        gz_warn(component, "no \"response\" is named, so it is %s, as in older versions of SOFA",
                self->response_name);
    }
    return read_manager_laws(self, component);
}

static graze_status build_with_rules(void *instance, gz_component *component, gz_engine *engine) {
    contact_manager *self = instance;
    self->rules = self->rules ? self->rules : "";
    return build(instance, component, engine);
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    contact_manager *self = instance;
    if (engine->response != &self->response || !engine->pipeline) {
        return GRAZE_OK;
    }
    self->solves_constraints = engine->loop->solves_constraints;
    GZ_TRY(follow_changes(self));
    if (engine->world.epoch <= 1) {
        find_misplacing_method(self);
    }
    const bool has_springs = self->law_counts[LAW_PENALTY] || self->law_counts[LAW_STICK_SPRINGS];
    if (self->solves_constraints && has_springs && self->pipeline_group == GZ_NONE) {
        gz_warn_once(component,
                     "under FreeMotionAnimationLoop, penalty contacts between two simulated "
                     "models have no effect" GZ_HINT "use response=\"%s\"",
                     law_name(LAW_FRICTION));
    }
    return has_constraint_laws(self) ? gz_require_constraint_loop(engine, component) : GRAZE_OK;
}

static void release(void *instance) {
    contact_manager *self = instance;
    for (size_t i = 0; i < self->models.count; i++) {
        gz_free(self->models.items[i].own_law);
        gz_free(self->models.items[i].paths);
    }
    gz_array_free(&self->laws);
    gz_array_free(&self->models);
    gz_array_free(&self->matches);
    gz_array_free(&self->active_penalties);
    gz_array_free(&self->body_penalties);
    gz_coupling_free(&self->coupling);
    gz_array_free(&self->friction_rows);
    gz_array_free(&self->bilaterals);
    gz_array_free(&self->last_bilaterals);
    gz_array_free(&self->queue);
    gz_array_free(&self->elements);
    gz_array_free(&self->kept);
    gz_array_free(&self->buckets);
    gz_array_free(&self->chains);
    gz_warm_start_free(&self->cache);
    gz_warm_start_free(&self->next_cache);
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
             .archive = archive_manager, .archive_version = 1, .change = change_parameters,
             .changeable = "responseParams");

GZ_COMPONENT(rule_based_manager, contact_manager, "RuleBasedContactManager",
             "RuleBasedCollisionResponse", "Chooses each pair's response by a list of rules.",
             rule_attributes, .role = GZ_ROLE_RESPONSE, .build = build_with_rules,
             .prepare = prepare, .release = release, .archive = archive_manager,
             .archive_version = 1, .change = change_parameters, .changeable = "responseParams");

GRAZE_PLUGIN(&collision_response, &rule_based_manager);
