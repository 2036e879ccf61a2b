/* Keeping the tables of bodies and models true to the world, through its edits. An epoch only marks
 * what it touched, as a later one may undo it. The marks take effect before the next step or
 * checkpoint. An addition wakes nothing, so one that is undone leaves no trace either. */
#include "solver.h"

#include "geometry/convex/hull.h"

/* Parts of a shape's radius. A mesh, or a shape no wider than `flat`, counts as `thinnest`. */
static const double flat = 1e-3, thinnest = 0.05;

/* A vacant slot, and the ground: static and dormant. */
static void clear_body(solver *self, uint32_t body) {
    self->notes[body] =
        (body_notes){.motion = GZ_STATIC, .slept = true, .steps_asleep = DORMANT, .edited = true};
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
        GROW(travels);
        GROW(bodies);
        GROW(drives);
        GROW(islands);
        GROW(active);
        GROW(kinematic);
        GROW(members);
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
    own->sensor = model->flags & GZ_MODEL_NO_RESPONSE;
    own->mesh = model->kind == GZ_TRIANGLE && (model->flags & GZ_MODEL_PLACED);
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

static void read_body(solver *self, uint32_t body, measured_mesh *last) {
    const gz_state *state = body == GROUND ? NULL : state_of(self, body);
    body_notes *notes = &self->notes[body];
    notes->radius = notes->spin_radius = 0;
    notes->thickness = INFINITY;
    /* A static body is never loaded, so it must not find what a dynamic one has left. */
    self->bodies[body] = (solver_body){0};
    self->travels[body] = self->centers[body] = gz_v3(0, 0, 0);
    notes->steps_asleep = state && state->source ? 0 : DORMANT;
    if (!state || !state->body) {
        return;
    }
    notes->motion = (uint8_t)state->body->motion;
    notes->mass = (float)state->body->mass;
    for (uint32_t i = state->body->first_model; i < state->body->model_end; i++) {
        const gz_model *model = gz_model_at(self->world, i);
        if (model->state == state && model->element_count && model->kind != GZ_PLANE &&
            notes->motion != GZ_STATIC) {
            measure_model(notes, model, last);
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
        if (gone ? bore_force(self, touch) : a->changes || b->changes) {
            wake(self, a->body);
            wake(self, b->body);
        }
        kept += !gone;
    }
    self->cache.touches.count = kept;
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
    if (self->cache_outdated) {
        update_cache(self);
    }
    self->edited = self->cache_outdated = false;
    self->changes = 0;
}
