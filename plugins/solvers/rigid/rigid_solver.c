/* The RigidSolver tag, and its step as a list of stages. */
#include "solver.h"

#include "base/clock.h"
#include "collision/kept_contacts.h"

static graze_status predict(gz_rigid_solver *stage, gz_engine *engine) {
    (void)engine;
    solver *self = (solver *)stage;
    finish_edits(self);
    GZ_TRY(rouse_joints(self));
    self->now = &self->whole;
    predict_bodies(self);
    self->attempts = 0;
    return GRAZE_OK;
}

static graze_status form_whole_step(solver *self) {
    self->attempts++;
    self->saved.count = 0;
    list_couplings(self);
    GZ_TRY(list_links(self));
    GZ_TRY(list_active_bodies(self));
    GZ_TRY(recall_forces(self));
    GZ_TRY(recall_torques(self));
    GZ_TRY(form_manifolds(self));
    GZ_TRY(smooth_seams(self));
    GZ_TRY(form_islands(self));
    begin_joints(self);
    return GRAZE_OK;
}

static graze_status form_part(solver *self) {
    GZ_TRY(list_fresh_links(self));
    GZ_TRY(form_manifolds(self));
    GZ_TRY(smooth_seams(self));
    mark_constrained(self);
    return GRAZE_OK;
}

static graze_status solve_interval(solver *self) {
    const double start = gz_seconds();
    GZ_TRY(self->now == &self->whole ? form_whole_step(self) : form_part(self));
    self->engine->seconds[GZ_PHASE_RESPONSE] += gz_seconds() - start;
    load_bodies(self);
    GZ_TRY(choose_paces(self));
    GZ_TRY(colour_manifolds(self));
    load_drives(self);
    GZ_TRY(batch_joints(self));
    GZ_TRY(bounce(self));
    GZ_TRY(pass_shocks(self));
    fill_lanes(self);
    part_overlaps(self);
    GZ_TRY(list_watched(self));
    run_substeps(self);
    run_lone_joints(self);
    return GRAZE_OK;
}

static bool is_idle(const solver *self, const gz_engine *engine) {
    return !self->any_active && engine->world.unchanged;
}

static graze_status solve(gz_rigid_solver *stage, gz_engine *engine, gz_detection *needed) {
    solver *self = (solver *)stage;
    *needed = GZ_DETECT_NOTHING;
    if (is_idle(self, engine)) {
        return GRAZE_OK;
    }
    self->any_active = true; /* Also for the next attempt, and for `integrate`. */
    GZ_TRY(solve_interval(self));
    if (self->now == &self->part) {
        return end_interval(self, needed);
    }
    const uint32_t outrunner = find_outrunner(self);
    if (outrunner != GROUND && may_try_again(self, outrunner)) {
        *needed = GZ_DETECT_ALL;
        return GRAZE_OK;
    }
    return begin_division(self, needed);
}

static graze_status integrate(gz_rigid_solver *stage, gz_engine *engine) {
    solver *self = (solver *)stage;
    if (is_idle(self, engine)) {
        return GRAZE_OK;
    }
    if (self->impulses) {
        store_forces(self);
        GZ_TRY(cache_torques(self));
    }
    store_bodies(self);
    report_joints(self);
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

/* Under another response these attributes would do nothing. */
static graze_status refuse_traction(const solver *self, gz_slots models) {
    for (size_t i = 0; i < models.count && self->engine->response && !self->impulses; i++) {
        const gz_model *model = gz_model_at(self->world, models.items[i]);
        if (gz_has_traction(model->traction)) {
            return gz_refuse(model->source,
                             "\"rollingFriction\", \"spinningFriction\" and \"surfaceVelocity\" "
                             "need the response ImpulseResponse");
        }
    }
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    solver *self = instance;
    self->adapts = !gz_given(component, "substeps");
    self->threshold_given = gz_given(component, "restitutionThreshold");
    self->impulses = engine->response && engine->response->rigid_contacts && engine->intersection;
    GZ_TRY(note_edits(self));
    GZ_TRY(refuse_traction(self, engine->world.changes.models.added));
    return refuse_traction(self, engine->world.changes.models.changed);
}

static void free_each(void *const *blocks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gz_free(blocks[i]);
    }
}

static void release_interval(interval *own) {
    void *const blocks[] = {own->warm_forces.items, own->manifold_of.items, own->links.items,
                            own->torques.items,     own->moving.items,      own->members.items,
                            own->kinematic.items,   own->manifolds.items,   own->blocks.items,
                            own->impacts.items};
    free_each(blocks, GZ_COUNT(blocks));
}

static void release(void *instance) {
    solver *self = instance;
    void *const blocks[] = {self->stage.pairs.items,
                            self->colliders.items,
                            self->rows,
                            self->notes,
                            self->drifts,
                            self->centers,
                            self->outlooks,
                            self->bodies,
                            self->drives,
                            self->islands,
                            self->active,
                            self->paces.items,
                            self->moves.items,
                            self->cached_torques.items,
                            self->saved.items,
                            self->candidates.items,
                            self->unfinished.items,
                            self->demands.items,
                            self->watched_bodies.items,
                            self->watched_manifolds.items,
                            self->next_ground_link.items,
                            self->grounded.items,
                            self->bouncy.items};
    free_each(blocks, GZ_COUNT(blocks));
    free_joints(self);
    free_shocks(self);
    gz_warm_start_free(&self->cache);
    gz_contact_set_free(&self->stage.fresh);
    release_interval(&self->whole);
    release_interval(&self->part);
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(solver, substeps, "substeps", GRAZE_INT, "4",
                    "Of each interval; more make contacts stiffer. If it is not given, an island "
                    "takes as many more as its sizes and loads need.",
                    .min = 1, .max = 10000),
    GRAZE_ATTRIBUTE(solver, most_substeps, "maxSubsteps", GRAZE_INT, "16384",
                    "About the most that an island takes in a step. A run that needs more says so.",
                    .min = 1, .max = 1 << 24),
    GRAZE_ATTRIBUTE(solver, sleep, "sleep", GRAZE_BOOL, "true",
                    "Whether a pile that has come to rest is left alone until it is disturbed."),
    GRAZE_ATTRIBUTE(solver, sleep_speed, "sleepSpeed", GRAZE_REAL, "0.002",
                    "A body is at rest while it drifts by less than this many of its own radii a "
                    "second, and gathers no speed.",
                    .unit = "1/s", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(solver, sleep_time, "sleepTime", GRAZE_REAL, "0.5",
                    "An island sleeps when all its bodies have been at rest for this long.",
                    .unit = "s", .flags = GRAZE_POSITIVE),
    GRAZE_ATTRIBUTE(solver, stage.continuous, "continuous", GRAZE_BOOL, "true",
                    "Whether contacts are sought along the whole step, so that nothing tunnels."),
    GRAZE_ATTRIBUTE(
        solver, restitution_threshold, "restitutionThreshold", GRAZE_REAL, "0.5",
        "Slower impacts do not bounce. If it is not given, that is its value for a body "
        "of radius 1 m, and it follows each body's size and the gravity.",
        .unit = "m/s", .flags = GRAZE_NOT_NEGATIVE),
};

GZ_COMPONENT(rigid_solver, solver, "RigidSolver", NULL, "Moves every RigidBody.", attributes,
             .role = GZ_ROLE_RIGID_SOLVER, .flags = GZ_OWN_TAG, .build = build, .prepare = prepare,
             .release = release, .archive = archive_solver, .archive_version = 1,
             .changeable =
                 "substeps maxSubsteps sleep sleepSpeed sleepTime continuous restitutionThreshold");

GRAZE_PLUGIN(&rigid_solver);
