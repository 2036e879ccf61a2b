#include "step/step.h"

#include "base/clock.h"
#include "base/scans.h"
#include "collision/gaps.h"
#include "step/events.h"

#include <inttypes.h>
#include <string.h>

const gz_state *gz_diverged_state(const gz_engine *engine) {
    const gz_world *world = &engine->world;
    bool (*const all_finite)(const double *, size_t) =
        GZ_KERNEL_FOR(engine->runtime.simd, gz_all_finite);
    if (all_finite(world->x, world->position_count) &&
        all_finite(world->v, world->velocity_count)) {
        return NULL;
    }
    const gz_state *found = NULL;
    for (uint32_t i = 0; i < world->states.count; i++) {
        const gz_state *state = gz_state_at(world, i);
        if ((!all_finite(state->x, state->size * gz_position_width(state)) ||
             !all_finite(state->v, state->size * gz_velocity_width(state))) &&
            (!found || (found->mapped && !state->mapped))) {
            found = state;
        }
    }
    return found;
}

static graze_status detect_and_respond(gz_engine *engine, gz_collision_pass *pass) {
    GZ_TRY(gz_collision_pass_run(pass));
    if (engine->response && engine->response->respond) {
        const double start = gz_seconds();
        GZ_TRY(engine->response->respond(engine->response, engine));
        engine->seconds[GZ_PHASE_RESPONSE] += gz_seconds() - start;
    }
    return GRAZE_OK;
}

/* These contacts are not reported, so they are sought only as far as the solver looks ahead. */
static graze_status detect_pairs(gz_engine *engine) {
    gz_rigid_solver *solver = engine->rigid_solver;
    gz_intersection *method = engine->intersection;
    const double start = gz_seconds(), alarm = method->alarm_distance;
    method->alarm_distance = solver->continuous ? gz_min(alarm, method->contact_distance) : alarm;
    solver->fresh.touches.count = solver->fresh.contacts.count = 0;
    const graze_status status = engine->narrow_phase->collide(
        engine->narrow_phase, engine, solver->pairs.items, solver->pairs.count, &solver->fresh);
    method->alarm_distance = alarm;
    engine->seconds[GZ_PHASE_NARROW] += gz_seconds() - start;
    return status;
}

static graze_status untangle(gz_engine *engine) {
    const double start = gz_seconds();
    GZ_TRY(engine->cloth_solver->untangle(engine->cloth_solver, engine));
    engine->seconds[GZ_PHASE_NARROW] += gz_seconds() - start;
    return GRAZE_OK;
}

/* A stage is passed over if the scene lacks it, or it has nothing to do at that point. */
#define RUN(stage, function, ...)                                                                  \
    GZ_TRY((stage) && (stage)->function ? (stage)->function(stage, engine, ##__VA_ARGS__)          \
                                        : GRAZE_OK)

/* With bodies, a loop that solves constraints only poses them, so it can do that again. */
static graze_status detect_and_pose_again(gz_engine *engine, gz_collision_pass *pass) {
    GZ_TRY(detect_and_respond(engine, pass));
    GZ_TRY(engine->loop->solves_constraints ? engine->loop->solve(engine->loop, engine) : GRAZE_OK);
    RUN(engine->response, solve);
    return GRAZE_OK;
}

static graze_status move_bodies(gz_engine *engine, gz_collision_pass *pass) {
    for (gz_detection needed = GZ_DETECT_NOTHING;;) {
        RUN(engine->rigid_solver, solve, &needed);
        if (needed == GZ_DETECT_NOTHING) {
            break;
        }
        GZ_TRY(needed == GZ_DETECT_ALL ? detect_and_pose_again(engine, pass)
                                       : detect_pairs(engine));
    }
    RUN(engine->rigid_solver, integrate);
    return GRAZE_OK;
}

/* The step. While the loop runs, the world's clock shows the start and length of each substep; a
 * scene with bodies has only one. */
static graze_status run_stages(gz_engine *engine, gz_collision_pass *pass, double time, double dt) {
    gz_world *world = &engine->world;
    for (size_t i = 0; i < engine->controllers.count; i++) {
        RUN((gz_controller *)engine->controllers.items[i]->product, control);
    }
    GZ_TRY(engine->events ? gz_start_events(engine) : GRAZE_OK);
    RUN(engine->cloth_solver, begin);
    RUN(engine->rigid_solver, predict);

    world->dt = dt / ((double)engine->loop->passes * engine->loop->solves);
    for (int32_t i = 0; i < engine->loop->passes; i++) {
        RUN(engine->loop, predict);
        RUN(engine->response, predict);
        GZ_TRY(detect_and_respond(engine, pass));
        GZ_TRY(gz_gaps_find(gz_gaps_of(pass), engine));
        for (int32_t j = 0; j < engine->loop->solves; j++) {
            RUN(engine->loop, solve);
            RUN(engine->response, solve);
            GZ_TRY(move_bodies(engine, pass));
            RUN(engine->response, integrate);
            RUN(engine->loop, integrate);
            world->time += world->dt;
        }
    }
    world->time = time;
    world->dt = dt;

    GZ_TRY(engine->cloth_solver ? untangle(engine) : GRAZE_OK);
    RUN(engine->response, measure);
    RUN(engine->cloth_solver, measure);
    return GRAZE_OK;
}

graze_status gz_step(gz_engine *engine, gz_collision_pass *pass) {
    gz_world *world = &engine->world;
    const double time = world->time, dt = world->dt;
    if (engine->response && (engine->response->rigid_contacts || engine->response->looks_ahead)) {
        gz_gaps_begin(gz_gaps_of(pass), engine);
    }
    const graze_status stepped = run_stages(engine, pass, time, dt);
    const graze_status reported = gz_gaps_end(gz_gaps_of(pass), engine);
    const graze_status status = stepped ? stepped : reported;
    world->time = status == GRAZE_OK ? time + dt : time;
    world->dt = dt;
    GZ_TRY(status);
    world->step++;
    if (world->applied) {
        memset(world->applied, 0, world->velocity_count * sizeof *world->applied);
    }
    const gz_state *diverged = gz_diverged_state(engine);
    if (diverged) {
        gz_say_of(diverged->source, GRAZE_ERROR,
                  "the simulation diverged at step %" PRIu64 ": a position or velocity is not "
                  "finite" GZ_HINT "try a smaller dt or a lower stiffness, and see `graze check`",
                  world->step);
    }
    return diverged ? GRAZE_DIVERGED : engine->events ? gz_find_events(engine) : GRAZE_OK;
}
