/* The RigidSolver tag, and its step as a list of stages. */
#include "impulse_response.h"
#include "sweeps.h"

#include "base/clock.h"

enum {
    /* A blow may throw a body further than it looked ahead. The step is then detected and solved
     * again, and each time the blow can pass through one more gap. */
    MOST_TRIES = 6
};

static graze_status predict(gz_rigid_solver *stage, gz_engine *engine) {
    solver *self = (solver *)stage;
    if (!self->surveyed) {
        self->surveyed = true;
        self->impulses =
            engine->response && engine->response->rigid_contacts && engine->intersection;
        survey_world(self);
        if (self->impulses && self->continuous) {
            GZ_TRY(plant_trees(self));
        }
    }
    look_ahead(self);
    return GRAZE_OK;
}

static graze_status form_constraints(solver *self) {
    const double start = gz_seconds();
    GZ_TRY(recall_forces(self));
    GZ_TRY(form_manifolds(self));
    GZ_TRY(smooth_seams(self));
    form_islands(self);
    GZ_TRY(colour_manifolds(self));
    self->engine->seconds[GZ_PHASE_RESPONSE] += gz_seconds() - start;
    return GRAZE_OK;
}

static graze_status solve(gz_rigid_solver *stage, gz_engine *engine, int attempt,
                          bool *detect_again) {
    solver *self = (solver *)stage;
    self->idle = attempt == 1 && !self->any_awake && engine->world.unchanged;
    if (self->idle) {
        return GRAZE_OK;
    }
    if (!self->impulses) {
        solve_pushes(self);
        return GRAZE_OK;
    }
    GZ_TRY(form_constraints(self));
    load_bodies(self);
    GZ_TRY(bounce(self));
    fill_lanes(self);
    run_substeps(self);
    *detect_again = self->continuous && attempt < MOST_TRIES && outran_contacts(self);
    return GRAZE_OK;
}

static graze_status integrate(gz_rigid_solver *stage, gz_engine *engine) {
    (void)engine;
    solver *self = (solver *)stage;
    if (self->idle) {
        return GRAZE_OK;
    }
    if (self->impulses) {
        if (self->continuous) {
            stop_overruns(self);
        }
        store_forces(self);
    }
    store_bodies(self);
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    solver *self = component->product = instance;
    self->stage = (gz_rigid_solver){predict, solve, integrate};
    self->engine = engine;
    self->world = &engine->world;
    self->adapts = !gz_given(component, "substeps");
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    (void)engine;
    return prepare_tables(instance);
}

static void release(void *instance) {
    solver *self = instance;
    gz_array_free(&self->kinematic);
    gz_array_free(&self->old_touches);
    gz_array_free(&self->old_contacts);
    gz_array_free(&self->links);
    gz_array_free(&self->manifold_of);
    gz_array_free(&self->on_ground);
    gz_array_free(&self->manifolds);

    gz_array_free(&self->blocks);
    gz_array_free(&self->impacts);
    gz_free(self->rows);
    free_trees(self);
}

static void archive(void *instance, gz_archive *chunk) {
    solver *self = instance;
    for (uint32_t i = 0; i < self->fixed; i++) {
        uint8_t slept = self->notes[i].slept;
        gz_archive_field(chunk, self->notes[i].rest_time);
        gz_archive_field(chunk, slept);
        self->notes[i].slept = slept;
    }
    gz_archive_array(chunk, &self->old_touches);
    gz_archive_array(chunk, &self->old_contacts);
    const uint32_t models = self->world->models.count;
    for (size_t i = 0; i < self->old_touches.count && chunk->status == GRAZE_OK; i++) {
        const gz_touch touch = self->old_touches.items[i];
        gz_archive_require(chunk,
                           touch.a < models && touch.b < models &&
                               (size_t)touch.first + touch.count <= self->old_contacts.count);
    }
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(solver, substeps, "substeps", GRAZE_INT, "4",
                    "More make contacts stiffer. If it is not given, a pile with heavy bodies on "
                    "light ones takes up to 16 times as many.",
                    .min = 1, .max = 10000),
    GRAZE_ATTRIBUTE(solver, sleep, "sleep", GRAZE_BOOL, "true",
                    "Whether a pile that has come to rest is left alone until it is disturbed."),
    GRAZE_ATTRIBUTE(solver, continuous, "continuous", GRAZE_BOOL, "true",
                    "Whether contacts are sought along the whole step, so that nothing tunnels."),
    GRAZE_ATTRIBUTE(solver, restitution_threshold, "restitutionThreshold", GRAZE_REAL, "0.5",
                    "Slower impacts do not bounce.", .unit = "m/s", .flags = GRAZE_NOT_NEGATIVE),
};

GZ_COMPONENT(rigid_solver, solver, "RigidSolver", NULL, "Moves every RigidBody.", attributes,
             .role = GZ_ROLE_RIGID_SOLVER, .flags = GZ_OWN_TAG, .build = build, .prepare = prepare,
             .release = release, .archive = archive, .archive_version = 1);

GRAZE_PLUGIN(&impulse_response, &rigid_solver);
