/* The ImpulseResponse tag. The loop moves the deformable objects as if nothing touched them; this
 * then corrects that motion by their constraint corrections, which the scene implies. */
#include "impulse_response.h"

#include "solver.h"

static bool solves_alone(const impulse_response *self) {
    return self->models.count && !self->engine->loop->solves_constraints;
}

static void note_positions(impulse_response *self) {
    const gz_world *world = &self->engine->world;
    memcpy(self->other_positions, world->x, world->deformable_positions * sizeof *world->x);
}

static void swap_positions(impulse_response *self) {
    gz_world *world = &self->engine->world;
    for (size_t i = 0; i < world->deformable_positions; i++) {
        const double other = self->other_positions[i];
        self->other_positions[i] = world->x[i];
        world->x[i] = other;
    }
    self->rewound = !self->rewound;
}

static graze_status predict(gz_response *stage, gz_engine *engine) {
    (void)engine;
    impulse_response *self = (impulse_response *)stage;
    look_ahead(self);
    self->rewound = false; /* A step that failed may have left it set. */
    if (solves_alone(self)) {
        note_positions(self);
    }
    return GRAZE_OK;
}

static graze_status respond(gz_response *stage, gz_engine *engine) {
    (void)engine;
    return find_soft_rows((impulse_response *)stage);
}

static bool all_asleep(const gz_world *world, const gz_coupling *coupling) {
    for (size_t i = 0; i < coupling->bodies.count; i++) {
        if (!gz_state_at(world, coupling->bodies.items[i].state)->asleep) {
            return false;
        }
    }
    return true;
}

static double smallest_size(const impulse_response *self) {
    double least = INFINITY;
    for (size_t i = 0; i < self->rows.count; i++) {
        const double size = size_of_pair(self, self->rows.items[i].models);
        least = size > 0 ? gz_min(least, size) : least;
    }
    return least;
}

static graze_status solve(gz_response *stage, gz_engine *engine) {
    impulse_response *self = (impulse_response *)stage;
    coupled_problem *coupled = &self->coupled;
    gz_constraint_set *set = &coupled->set;
    set->blocks.count = set->terms.count = coupled->coupling.bodies.count = self->sums.count = 0;
    if (!solves_alone(self)) {
        return GRAZE_OK;
    }
    if (!self->rewound) { /* The rigid solver may ask for the step's detection again. */
        swap_positions(self);
        gz_mechanics_update_mapped(engine);
        reset_inverses(&coupled->problem);
    }
    if (!self->rows.count) {
        return GRAZE_OK;
    }
    set->free_velocity = engine->world.v;
    GZ_NEED(gz_array_reserve(&set->terms, 1));
    GZ_TRY(constrain_soft_rows(self, set));
    GZ_TRY(pose_coupled(coupled, 0));
    GZ_TRY(prepare_inverses(&coupled->problem, true));
    GZ_TRY(guess_coupled(coupled, smallest_size(self)));
    GZ_TRY(start_loads(self));
    coupled->coupling.restless = self->loads_changed;
    /* So that a blow wakes them in its own step, and not after it has bounced off. */
    if (all_asleep(&engine->world, &coupled->coupling)) {
        solve_with_bodies_held(coupled);
        coupled->coupling.restless |= loads_have_changed(self);
    }
    return coupled->problem.status;
}

static void correct_state(const impulse_response *self, gz_state *state) {
    const compliance_block *owner = compliance_at(&self->coupled.problem, gz_slot(state, 0));
    const double *change = self->coupled.change + state->offset;
    if (owner && owner->pushed) {
        for (size_t i = 0; i < state->size * gz_velocity_width(state); i++) {
            state->v[i] += change[i] * owner->factors.velocity;
        }
        gz_move_state(state, state->x, change, owner->factors.velocity * self->engine->world.dt,
                      state->x);
    }
}

static graze_status integrate(gz_response *stage, gz_engine *engine) {
    impulse_response *self = (impulse_response *)stage;
    coupled_problem *coupled = &self->coupled;
    const gz_world *world = &engine->world;
    if (!solves_alone(self)) {
        return GRAZE_OK;
    }
    if (self->rows.count) {
        GZ_TRY(conclude_coupled(coupled));
        spread_impulses(&coupled->problem, &coupled->set, coupled->change, coupled->spare);
    }
    self->loads_changed = loads_have_changed(self);
    if (self->loads_changed) {
        remember_loads(self);
    }
    swap_positions(self);
    for (uint32_t i = 0; self->rows.count && i < world->states.count; i++) {
        gz_state *state = gz_state_at(world, i);
        if (state->size && !state->mapped && !state->body) {
            correct_state(self, state);
        }
    }
    gz_finish_motion(engine);
    gz_mechanics_update_mapped(engine);
    note_positions(self); /* For a loop that solves again. */
    return keep_soft_rows(self, coupled->set.blocks.items);
}

static impulse_response *response_of(gz_constraint *constraint) {
    return (impulse_response *)((char *)constraint - offsetof(impulse_response, constraint));
}

static graze_status add_constraints(gz_constraint *constraint, gz_constraint_set *set) {
    return constrain_soft_rows(response_of(constraint), set);
}

static graze_status keep_constraints(gz_constraint *constraint, const gz_constraint_block *blocks) {
    return keep_soft_rows(response_of(constraint), blocks);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    impulse_response *self = component->product = instance;
    self->stage = (gz_response){.rigid_contacts = true,
                                .constraint = &self->constraint,
                                .coupling = &self->coupled.coupling,
                                .predict = predict,
                                .respond = respond,
                                .solve = solve,
                                .integrate = integrate};
    self->constraint = (gz_constraint){.add = add_constraints, .keep = keep_constraints};
    self->engine = engine;
    init_coupled(&self->coupled, engine);
    return GRAZE_OK;
}

static graze_status check_model(const gz_model *model) {
    const bool responds =
        (model->flags & (GZ_MODEL_NO_RESPONSE | GZ_MODEL_ACTIVE)) == GZ_MODEL_ACTIVE;
    if (responds && model->response && strcmp(model->response, impulse_response_tag.name) != 0) {
        return gz_refuse(model->source,
                         "\"contactResponse\" is \"%s\", but the scene's response is "
                         "ImpulseResponse" GZ_HINT "under it, only \"nullptr\" is allowed",
                         model->response);
    }
    return GRAZE_OK;
}

/* A slot may be used again at once. */
static void forget_removed(impulse_response *self) {
    const gz_world *world = &self->engine->world;
    const gz_slots removed = world->changes.models.removed;
    for (size_t i = 0; i < removed.count; i++) {
        if (removed.items[i] < self->models.count) {
            self->models.items[removed.items[i]].used = false;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < self->cache.touches.count; i++) {
        const gz_touch touch = self->cache.touches.items[kept] = self->cache.touches.items[i];
        kept += gz_table_holds(&world->models, touch.a) && gz_table_holds(&world->models, touch.b);
    }
    self->cache.touches.count = kept;
    kept = 0;
    for (size_t i = 0; i < self->loads.count; i++) {
        self->loads.items[kept] = self->loads.items[i];
        kept += gz_table_holds(&world->states, (uint32_t)self->loads.items[i].state);
    }
    self->loads.count = kept;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    impulse_response *self = instance;
    const gz_world *world = &engine->world;
    const gz_slot_changes *models = &world->changes.models;
    if (engine->response != &self->stage) {
        return GRAZE_OK;
    }
    forget_removed(self);
    for (size_t i = 0; i < models->added.count; i++) {
        const gz_model *model = gz_model_at(world, models->added.items[i]);
        GZ_TRY(check_model(model));
        GZ_TRY(model->state && !(model->flags & GZ_MODEL_PLACED) ? note_soft_model(self, model)
                                                                 : GRAZE_OK);
    }
    for (size_t i = 0; i < models->changed.count; i++) {
        GZ_TRY(check_model(gz_model_at(world, models->changed.items[i])));
    }
    /* When an epoch is undone, the mechanics put back what this made before. */
    if (!world->changes.mechanics || world->changes.undo || engine->loop->solves_constraints) {
        return GRAZE_OK;
    }
    GZ_TRY(gz_remember(engine, &self->coupled, sizeof self->coupled));
    GZ_TRY(gz_remember(engine, (void *)&self->other_positions, sizeof self->other_positions));
    GZ_NEED(self->other_positions = gz_new_vector(engine));
    return prepare_coupled(&self->coupled, true, true);
}

static void release(void *instance) {
    impulse_response *self = instance;
    free_coupled(&self->coupled);
    gz_array_free(&self->models);
    gz_array_free(&self->rows);
    gz_array_free(&self->candidates);
    gz_array_free(&self->order);
    gz_array_free(&self->loads);
    gz_array_free(&self->sums);
    gz_warm_start_free(&self->cache);
}

static void archive(void *instance, gz_archive *chunk) {
    impulse_response *self = instance;
    const gz_world *world = &self->engine->world;
    uint8_t changed = self->loads_changed;
    if (!chunk->restoring || chunk->unread != chunk->end) {
        gz_archive_array(chunk, &self->cache.touches);
        gz_archive_array(chunk, &self->cache.contacts);
        gz_archive_array(chunk, &self->loads);
        gz_archive_field(chunk, changed);
    } else {
        self->cache.touches.count = self->loads.count = changed = 0;
    }
    for (size_t i = 0; i < self->cache.touches.count && !chunk->status; i++) {
        const gz_touch touch = self->cache.touches.items[i];
        gz_archive_require(chunk,
                           touch.a < world->models.count && touch.b < world->models.count &&
                               (size_t)touch.first + touch.count <= self->cache.contacts.count);
    }
    for (size_t i = 0; i < self->loads.count && !chunk->status; i++) {
        gz_archive_require(chunk, self->loads.items[i].state < world->states.count);
    }
    if (chunk->restoring && chunk->status) {
        self->cache.touches.count = self->loads.count = 0;
    }
    self->loads_changed = changed;
}

static const graze_attribute attributes[] = {GZ_INERT("")};

GZ_COMPONENT(impulse_response_tag, impulse_response, "ImpulseResponse", NULL,
             "Hard contacts with friction, among rigid bodies and deformable objects.", attributes,
             .role = GZ_ROLE_RESPONSE, .flags = GZ_OWN_TAG, .build = build, .prepare = prepare,
             .release = release, .archive = archive, .archive_version = GZ_OPTIONAL_CHUNK);
