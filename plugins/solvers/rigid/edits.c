/* Keeping the tables of bodies and models true to the world, through its edits. An epoch only marks
 * what it touched, as a later one may undo it. The marks take effect before the next step or
 * checkpoint. An addition wakes nothing, so one that is undone leaves no trace either. */
#include "sizes.h"

/* A vacant slot, and the ground: static and dormant. */
static void clear_body(solver *self, uint32_t body) {
    self->notes[body] =
        (body_notes){.motion = GZ_STATIC, .slept = true, .steps_asleep = DORMANT, .edited = true};
    self->drifts[body] = (body_drift){0};
    self->islands[body] = (island_node){.parent = body};
}

/* On failure the table stays as it was. */
#define GROW(table)                                                                                \
    do {                                                                                           \
        void *grown = gz_resize(self->table, capacity, sizeof *self->table);                       \
        GZ_NEED(grown);                                                                            \
        self->table = grown;                                                                       \
    } while (0)

/* Only an addition raises a count, so nothing else allocates. */
static graze_status grow_tables(solver *self) {
    const size_t count = (size_t)self->world->states.count + 1, capacity = count + count / 2;
    if (count > self->body_capacity) {
        GROW(notes);
        GROW(centers);
        GROW(drifts);
        GROW(outlooks);
        GROW(bodies);
        GROW(drives);
        GROW(islands);
        GROW(active);
        self->body_capacity = capacity;
    }
    while (self->body_count < count) {
        clear_body(self, (uint32_t)self->body_count++);
    }
    self->body_count = count;
    while (self->colliders.count < self->world->models.count) {
        GZ_NEED(gz_array_push(&self->colliders, (collider){.ground_link = GZ_NONE}));
    }
    return GRAZE_OK;
}

static void read_model(solver *self, uint32_t slot) {
    const gz_model *model = gz_model_at(self->world, slot);
    collider *own = &self->colliders.items[slot];
    own->body = body_of(model->state);
    own->friction_root = sqrtf(model->friction);
    own->restitution = model->restitution;
    own->rest_gap = (float)model->contact_distance;
    own->sensor =
        (model->flags & GZ_MODEL_NO_RESPONSE) || !self->impulses || gz_is_deformable(model);
    own->kind = (uint8_t)model->kind;
    own->convex = model->shapes && (model->flags & GZ_MODEL_PLACED);
    own->curvature = own->convex ? (float)curvature_of(model->shapes) : 0;
    own->traction = gz_has_traction(model->traction);
    self->any_traction |= own->traction;
    self->any_bounce |= model->restitution > 0;
    self->notes[own->body].edited = true;
    /* An obstacle that the animation loop may move lets nothing sleep on it. */
    if (model->state && (model->flags & (GZ_MODEL_PLACED | GZ_MODEL_MOVING)) == GZ_MODEL_MOVING) {
        self->notes[own->body].disturbed = true;
    }
}

/* An addition that failed comes back as a removal, perhaps of slots that were never seen here. */
static void note_removals(solver *self, const gz_slots *states, const gz_slots *models) {
    for (size_t i = 0; i < states->count; i++) {
        const uint32_t body = states->items[i] + 1;
        if (body < self->body_count) {
            const uint32_t root = self->islands[body].parent;
            clear_body(self, body);
            self->islands[root].active = true; /* Its island may fall apart. */
        }
    }
    for (size_t i = 0; i < models->count; i++) {
        if (models->items[i] < self->colliders.count) {
            collider *own = &self->colliders.items[models->items[i]];
            self->notes[own->body].edited = true;
            *own = (collider){.ground_link = GZ_NONE, .removed = true};
            self->cache_outdated = true;
        }
    }
}

graze_status note_edits(solver *self) {
    const gz_changes *changes = &self->world->changes;
    /* An epoch that failed before it got here has nothing to take back. */
    const int counted = !changes->undo ? 1 : self->epoch + 1 == self->world->epoch ? -1 : 0;
    note_removals(self, &changes->states.removed, &changes->models.removed);
    GZ_TRY(grow_tables(self));
    self->epoch = self->world->epoch;
    self->edited = true;
    self->changes += changes->settings ? counted : 0;
    for (size_t i = 0; i < changes->states.added.count; i++) {
        self->notes[changes->states.added.items[i] + 1].edited = true;
        self->notes[changes->states.added.items[i] + 1].slept = false;
    }
    for (size_t i = 0; i < changes->states.changed.count; i++) {
        self->notes[changes->states.changed.items[i] + 1].changes += counted;
    }
    for (size_t i = 0; i < changes->models.added.count; i++) {
        read_model(self, changes->models.added.items[i]);
    }
    for (size_t i = 0; i < changes->models.changed.count; i++) {
        read_model(self, changes->models.changed.items[i]);
        self->colliders.items[changes->models.changed.items[i]].changes += counted;
        self->cache_outdated = true;
    }
    return note_joint_edits(self, counted);
}

static void read_body(solver *self, uint32_t body, measured_mesh *last) {
    const gz_state *state = body == GROUND ? NULL : state_of(self, body);
    body_notes *notes = &self->notes[body];
    /* A static body is never loaded, so it must not find what a dynamic one has left. */
    self->bodies[body] = (solver_body){0};
    notes->slow = false;
    self->outlooks[body] = (body_outlook){0};
    self->centers[body] = gz_v3(0, 0, 0);
    notes->steps_asleep = state && state->source ? 0 : DORMANT;
    if (state && state->body) {
        notes->motion = (uint8_t)state->body->motion;
        notes->mass = (float)state->body->mass;
        notes->inverse_mass = is_dynamic(self, body) ? 1 / notes->mass : 0;
    }
    measure_body(self, body, last);
}

/* Wakes what rested on a removed model or touches a changed one, and forgets the removed. */
static void update_cache(solver *self) {
    collider *colliders = self->colliders.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->cache.touches.count; i++) {
        const gz_touch touch = self->cache.touches.items[kept] = self->cache.touches.items[i];
        const collider *a = &colliders[touch.a], *b = &colliders[touch.b];
        const bool gone = a->removed || b->removed;
        if (gone ? bore_force(self, touch) : a->changes || b->changes) {
            wake(self, a->body);
            wake(self, b->body);
        }
        kept += !gone;
    }
    self->cache.touches.count = kept;
    kept = 0;
    for (size_t i = 0; i < self->cached_torques.count; i++) {
        const cached_torque own = self->cached_torques.items[kept] = self->cached_torques.items[i];
        kept += !colliders[own.a].removed && !colliders[own.b].removed;
    }
    self->cached_torques.count = kept;
    for (size_t i = 0; i < self->colliders.count; i++) {
        colliders[i].removed = false;
        colliders[i].changes = 0;
    }
}

void finish_edits(solver *self) {
    measured_mesh last = {0};
    for (uint32_t body = 0; self->edited && body < self->body_count; body++) {
        body_notes *notes = &self->notes[body];
        if (notes->edited || notes->changes || self->changes) {
            read_body(self, body, &last);
            if (notes->changes || self->changes) {
                wake(self, body);
            }
            notes->edited = false;
            notes->changes = 0;
        }
    }
    finish_joint_edits(self);
    if (self->cache_outdated) {
        update_cache(self);
    }
    self->edited = self->cache_outdated = false;
    self->changes = 0;
}
