/* Keeping the tables of bodies and models true to the world, through its edits. An addition that is
 * refused comes back as a removal, perhaps of slots never seen here; so an addition wakes nothing.
 */
#include "solver.h"

#include "geometry/convex/hull.h"

#include <string.h>

/* Parts of a shape's radius. A mesh, or a shape no wider than `flat`, counts as `thinnest`. */
static const double flat = 1e-3, thinnest = 0.05;

/* A vacant slot, and the ground: static and dormant. */
static void clear_body(solver *self, uint32_t body) {
    self->notes[body] = (body_notes){
        .thickness = INFINITY, .motion = GZ_STATIC, .slept = true, .steps_asleep = DORMANT};
    self->bodies[body] = (solver_body){0};
    self->gravities[body] = self->travels[body] = self->centers[body] = gz_v3(0, 0, 0);
    self->islands[body].parent = body;
}

/* On failure the table stays as it was. */
#define GROW(table)                                                                                \
    do {                                                                                           \
        void *grown = gz_resize(self->table, capacity, sizeof *self->table);                       \
        GZ_NEED(grown);                                                                            \
        self->table = grown;                                                                       \
    } while (0)

static graze_status reserve_bodies(solver *self, size_t capacity) {
    GROW(notes);
    GROW(gravities);
    GROW(centers);
    GROW(travels);
    GROW(bodies);
    GROW(drives);
    GROW(islands);
    GROW(active);
    GROW(kinematic);
    GROW(members);
    self->body_capacity = capacity;
    return GRAZE_OK;
}

/* A slot that was only ever refused needs no entry, so undoing an addition allocates nothing. */
static graze_status grow_tables(solver *self) {
    const gz_world *world = self->world;
    if (world->changes.states.added.count || !self->body_count) {
        const size_t count = (size_t)world->states.count + 1;
        if (count > self->body_capacity) {
            GZ_TRY(reserve_bodies(self, count + self->body_capacity / 2));
        }
        for (; self->body_count < count; self->body_count++) {
            self->islands[self->body_count] = (island_node){0};
            clear_body(self, (uint32_t)self->body_count);
        }
    }
    while (world->changes.models.added.count && self->colliders.count < world->models.count) {
        GZ_NEED(gz_array_push(&self->colliders, (collider){.ground_link = GZ_NONE}));
    }
    return GRAZE_OK;
}

static void measure_later(solver *self, uint32_t body) {
    if (body != GROUND && state_of(self, body)->body) {
        self->unmeasured = self->notes[body].unmeasured = true;
    }
}

static void wake_changed(solver *self, gz_state *state) {
    wake(self, body_of(state));
    state->asleep = false;
}

static void read_state(solver *self, uint32_t slot) {
    const gz_state *state = gz_state_at(self->world, slot);
    const uint32_t body = slot + 1;
    self->notes[body].steps_asleep = 0;
    if (state->body) {
        self->notes[body].motion = (uint8_t)state->body->motion;
        self->gravities[body] = *state->source->node->gravity;
        measure_later(self, body);
    }
}

static void read_model(solver *self, uint32_t slot) {
    const gz_model *model = gz_model_at(self->world, slot);
    collider *own = &self->colliders.items[slot];
    own->body = body_of(model->state);
    own->friction_root = sqrtf(model->friction);
    own->restitution = model->restitution;
    own->rest_gap = (float)model->contact_distance;
    own->sensor = takes_no_response(model);
    own->mesh = model->kind == GZ_TRIANGLE && (model->flags & GZ_MODEL_PLACED);
    self->any_bounce |= model->restitution > 0;
    measure_later(self, own->body);
    /* An obstacle that the animation loop may move lets nothing sleep on it. */
    if (model->state && (model->flags & (GZ_MODEL_PLACED | GZ_MODEL_MOVING)) == GZ_MODEL_MOVING) {
        self->notes[own->body].disturbed = true;
    }
}

static void note_states(solver *self, const gz_slot_changes *slots) {
    for (size_t i = 0; i < slots->removed.count; i++) {
        const uint32_t body = slots->removed.items[i] + 1;
        if (body < self->body_count) {
            self->islands[self->islands[body].parent].active = true; /* It may fall apart. */
            clear_body(self, body);
        }
    }
    for (size_t i = 0; i < slots->added.count; i++) {
        read_state(self, slots->added.items[i]);
        self->notes[slots->added.items[i] + 1].slept = false;
    }
    for (size_t i = 0; i < slots->changed.count; i++) {
        read_state(self, slots->changed.items[i]);
        wake_changed(self, gz_state_at(self->world, slots->changed.items[i]));
    }
}

static void note_models(solver *self, const gz_slot_changes *slots) {
    collider *colliders = self->colliders.items;
    for (size_t i = 0; i < slots->removed.count; i++) {
        const uint32_t slot = slots->removed.items[i];
        if (slot < self->colliders.count) {
            measure_later(self, colliders[slot].body);
            colliders[slot] = (collider){.ground_link = GZ_NONE, .removed = true};
            self->cache_outdated = true;
        }
    }
    for (size_t i = 0; i < slots->added.count; i++) {
        read_model(self, slots->added.items[i]);
    }
    for (size_t i = 0; i < slots->changed.count; i++) {
        const uint32_t slot = slots->changed.items[i];
        read_model(self, slot);
        self->cache_outdated = colliders[slot].changed = true;
        if (colliders[slot].body != GROUND) {
            wake_changed(self, state_of(self, colliders[slot].body));
        }
    }
}

/* Every island is looked at again, but wakes only if its weight or its gaps at rest are new. */
static void note_settings(solver *self, bool new_gaps) {
    for (uint32_t slot = 0; slot + 1 < self->body_count; slot++) {
        gz_state *state = gz_state_at(self->world, slot);
        const gz_vec3 before = self->gravities[slot + 1];
        if (state->body) {
            read_state(self, slot);
        }
        if (is_dynamic(self, slot + 1) &&
            (new_gaps || gz_length_squared(gz_sub(self->gravities[slot + 1], before)) > 0)) {
            wake_changed(self, state);
        }
    }
}

graze_status note_edits(solver *self) {
    const gz_changes *changes = &self->world->changes;
    const gz_intersection *method = self->engine->intersection;
    const double gap_before = self->contact_distance;
    GZ_TRY(grow_tables(self));
    self->contact_distance = method ? method->contact_distance : 0;
    note_states(self, &changes->states);
    note_models(self, &changes->models);
    if (self->body_count > self->world->states.count) {
        self->body_count = (size_t)self->world->states.count + 1;
    }
    if (changes->settings) {
        note_settings(self, self->contact_distance != gap_before);
    }
    return GRAZE_OK;
}

/* Bodies in a row often share a mesh, which is then measured once. */
typedef struct measured_mesh {
    const gz_model_mesh *mesh;
    double radius;
} measured_mesh;

static double mesh_radius(const gz_model_mesh *mesh, measured_mesh *last) {
    if (mesh != last->mesh) {
        double squared = 0;
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            squared = gz_max(squared, gz_length_squared(gz_load3(mesh->vertices + 3 * i)));
        }
        *last = (measured_mesh){mesh, sqrt(squared)};
    }
    return last->radius;
}

static double half_width(const gz_shape *shape) {
    if (shape->kind == GZ_CAPSULE) {
        return shape->size.x;
    }
    if (shape->kind != GZ_HULL) {
        return gz_min(shape->size.x, gz_min(shape->size.y, shape->size.z));
    }
    double least = shape->hull->face_count ? INFINITY : 0;
    for (uint32_t i = 0; i < shape->hull->face_count; i++) {
        const gz_hull_face *face = &shape->hull->faces[i];
        least = gz_min(least, face->offset - gz_dot(face->normal, shape->hull->middle));
    }
    return least;
}

static void measure_model(body_notes *notes, const gz_model *model, measured_mesh *last) {
    const gz_body *body = model->state->body;
    const gz_vec3 none = {0, 0, 0};
    const double radius =
        model->shapes ? gz_shape_radius(model->shapes) : mesh_radius(model->mesh, last);
    const double offset = gz_length(gz_sub(model->local ? model->local->position : none,
                                           body->principal ? body->principal->position : none));
    const double width = model->shapes ? half_width(model->shapes) : 0;
    const double turning = offset + (model->kind == GZ_SPHERE ? 0 : radius);
    notes->radius = (float)gz_max(notes->radius, offset + radius);
    notes->spin_radius = (float)gz_max(notes->spin_radius, turning);
    notes->thickness =
        (float)gz_min(notes->thickness, width > flat * radius ? width : thinnest * radius);
}

static void measure_body(solver *self, uint32_t body, measured_mesh *last) {
    const gz_state *state = state_of(self, body);
    body_notes *notes = &self->notes[body];
    notes->mass = is_dynamic(self, body) ? (float)state->body->mass : 0;
    notes->radius = notes->spin_radius = notes->speculative = 0;
    notes->thickness = INFINITY;
    notes->unmeasured = false;
    /* It may have been dynamic, and a static body is never loaded. */
    self->bodies[body] = (solver_body){0};
    self->travels[body] = self->centers[body] = gz_v3(0, 0, 0);
    for (uint32_t i = state->body->first_model; i < state->body->model_end; i++) {
        gz_model *model = gz_model_at(self->world, i);
        if (model->state == state) {
            model->speculative = 0;
            if (model->element_count && model->kind != GZ_PLANE && notes->motion != GZ_STATIC) {
                measure_model(notes, model, last);
            }
        }
    }
}

/* Wakes what rested on a removed model or touches a changed one, and forgets the removed. */
static void update_cache(solver *self) {
    collider *colliders = self->colliders.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->cache.touches.count; i++) {
        const gz_touch touch = self->cache.touches.items[kept] = self->cache.touches.items[i];
        const collider *a = &colliders[touch.a], *b = &colliders[touch.b];
        const bool gone = a->removed || b->removed;
        if (gone ? bore_force(self, touch) : a->changed || b->changed) {
            wake(self, a->body);
            wake(self, b->body);
        }
        kept += !gone;
    }
    self->cache.touches.count = kept;
    for (size_t i = 0; i < self->colliders.count; i++) {
        colliders[i].removed = colliders[i].changed = false;
    }
}

void finish_edits(solver *self) {
    measured_mesh last = {0};
    for (uint32_t body = 0; self->unmeasured && body < self->body_count; body++) {
        if (self->notes[body].unmeasured) {
            measure_body(self, body, &last);
        }
    }
    if (self->cache_outdated) {
        update_cache(self);
    }
    self->unmeasured = self->cache_outdated = false;
}
