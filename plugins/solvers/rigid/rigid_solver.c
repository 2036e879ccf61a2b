/* The RigidSolver tag, and its step as a list of stages. */
#include "solver.h"

#include "base/clock.h"

enum {
    /* A blow may throw a body further than it looked ahead. The step is then detected and solved
     * again, and each time the blow can pass through one more gap. */
    MOST_TRIES = 6
};

static graze_status predict(gz_rigid_solver *stage, gz_engine *engine) {
    (void)engine;
    finish_edits((solver *)stage);
    predict_bodies((solver *)stage);
    return GRAZE_OK;
}

static graze_status form_constraints(solver *self) {
    const double start = gz_seconds();
    GZ_TRY(list_links(self));
    list_active_bodies(self);
    GZ_TRY(recall_forces(self));
    GZ_TRY(form_manifolds(self));
    GZ_TRY(smooth_seams(self));
    form_islands(self);
    GZ_TRY(colour_manifolds(self));
    self->engine->seconds[GZ_PHASE_RESPONSE] += gz_seconds() - start;
    return GRAZE_OK;
}

static bool is_idle(const solver *self, const gz_engine *engine) {
    return !self->any_active && engine->world.unchanged;
}

static graze_status solve(gz_rigid_solver *stage, gz_engine *engine, int attempt,
                          bool *detect_again) {
    solver *self = (solver *)stage;
    if (is_idle(self, engine)) {
        return GRAZE_OK;
    }
    self->any_active = true; /* Also for the next attempt, and for `integrate`. */
    if (!self->impulses) {
        list_active_bodies(self);
        solve_pushes(self);
        return GRAZE_OK;
    }
    GZ_TRY(form_constraints(self));
    load_bodies(self);
    GZ_TRY(bounce(self));
    fill_lanes(self);
    run_substeps(self);
    *detect_again = stage->continuous && attempt < MOST_TRIES && outran_contacts(self);
    return GRAZE_OK;
}

static graze_status integrate(gz_rigid_solver *stage, gz_engine *engine) {
    solver *self = (solver *)stage;
    if (is_idle(self, engine)) {
        return GRAZE_OK;
    }
    if (self->impulses) {
        if (stage->continuous) {
            stop_tunnelling(self);
        }
        store_forces(self);
    }
    store_bodies(self);
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    solver *self = component->product = instance;
    self->stage.predict = predict;
    self->stage.solve = solve;
    self->stage.integrate = integrate;
    self->engine = engine;
    self->world = &engine->world;
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    solver *self = instance;
    self->adapts = !gz_given(component, "substeps");
    self->impulses = engine->response && engine->response->rigid_contacts && engine->intersection;
    return note_edits(self);
}

static void release(void *instance) {
    solver *self = instance;
    void *const blocks[] = {self->colliders.items,
                            self->notes,
                            self->centers,
                            self->travels,
                            self->bodies,
                            self->drives,
                            self->islands,
                            self->active,
                            self->kinematic,
                            self->members,
                            self->cache.touches.items,
                            self->cache.contacts.items,
                            self->moves.items,
                            self->warm_forces.items,
                            self->manifold_of.items,
                            self->stage.swept.items,
                            self->stage.swept_touches.items,
                            self->links.items,
                            self->next_ground_link.items,
                            self->grounded.items,
                            self->manifolds.items,
                            self->blocks.items,
                            self->impacts.items,
                            self->rows};
    for (size_t i = 0; i < GZ_COUNT(blocks); i++) {
        gz_free(blocks[i]);
    }
}

static void archive_body(solver *self, uint32_t body, gz_archive *chunk) {
    body_notes *notes = &self->notes[body];
    uint8_t slept = notes->slept;
    gz_archive_field(chunk, notes->rest_time);
    gz_archive_field(chunk, slept);
    if (chunk->restoring) {
        notes->slept = slept;
        notes->steps_asleep = 0; /* So its island is active, and found again. */
    }
}

static void archive(void *instance, gz_archive *chunk) {
    solver *self = instance;
    finish_edits(self);
    for (uint32_t body = GROUND + 1; body < self->body_count; body++) {
        if (state_of(self, body)->source) {
            archive_body(self, body, chunk);
        }
    }
    gz_archive_array(chunk, &self->cache.touches);
    gz_archive_array(chunk, &self->cache.contacts);
    for (size_t i = 0; i < self->cache.touches.count && chunk->status == GRAZE_OK; i++) {
        const gz_touch touch = self->cache.touches.items[i];
        gz_archive_require(chunk,
                           touch.a < self->colliders.count && touch.b < self->colliders.count &&
                               (size_t)touch.first + touch.count <= self->cache.contacts.count);
    }
    if (chunk->restoring && chunk->status != GRAZE_OK) {
        self->cache.touches.count = 0;
    }
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(solver, substeps, "substeps", GRAZE_INT, "4",
                    "More make contacts stiffer. If it is not given, a pile with heavy bodies on "
                    "light ones takes up to 16 times as many.",
                    .min = 1, .max = 10000),
    GRAZE_ATTRIBUTE(solver, sleep, "sleep", GRAZE_BOOL, "true",
                    "Whether a pile that has come to rest is left alone until it is disturbed."),
    GRAZE_ATTRIBUTE(solver, stage.continuous, "continuous", GRAZE_BOOL, "true",
                    "Whether contacts are sought along the whole step, so that nothing tunnels."),
    GRAZE_ATTRIBUTE(solver, restitution_threshold, "restitutionThreshold", GRAZE_REAL, "0.5",
                    "Slower impacts do not bounce.", .unit = "m/s", .flags = GRAZE_NOT_NEGATIVE),
};

GZ_COMPONENT(rigid_solver, solver, "RigidSolver", NULL, "Moves every RigidBody.", attributes,
             .role = GZ_ROLE_RIGID_SOLVER, .flags = GZ_OWN_TAG, .build = build, .prepare = prepare,
             .release = release, .archive = archive, .archive_version = 1,
             .changeable = "substeps sleep continuous restitutionThreshold");

GRAZE_PLUGIN(&impulse_response, &rigid_solver);
