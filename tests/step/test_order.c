/* The order of a step's stages, as docs/architecture.md gives it. */
#include "support/testing.h"

#include <stdio.h>
#include <string.h>

static char calls[512];
static int detections_wanted;

static graze_status called(const char *stage, const gz_engine *engine) {
    const size_t length = strlen(calls);
    snprintf(calls + length, sizeof calls - length, "%s@%g+%g ", stage, engine->world.time,
             engine->world.dt);
    return GRAZE_OK;
}

#define RECORDER(name, type)                                                                       \
    static graze_status name(__typeof__(type) *self, gz_engine *engine) {                          \
        (void)self;                                                                                \
        return called(#name, engine);                                                              \
    }

RECORDER(begin, gz_cloth_solver)
RECORDER(untangle, gz_cloth_solver)
RECORDER(look_ahead, gz_rigid_solver)
RECORDER(move_bodies, gz_rigid_solver)
RECORDER(predict, gz_loop)
RECORDER(solve, gz_loop)
RECORDER(integrate, gz_loop)
RECORDER(respond, gz_response)
RECORDER(measure, gz_response)

static graze_status solve_bodies(gz_rigid_solver *self, gz_engine *engine, gz_detection *needed) {
    (void)self;
    *needed = --detections_wanted > 0 ? GZ_DETECT_ALL : GZ_DETECT_NOTHING;
    return called("solve_bodies", engine);
}

static graze_status fail_to_solve(gz_loop *self, gz_engine *engine) {
    (void)self;
    return engine->world.time > 0 ? GRAZE_OUT_OF_MEMORY : GRAZE_OK;
}

static trial *scene_with(gz_loop *loop) {
    static gz_response response = {.respond = respond, .measure = measure};
    trial *self = load_scene("<Node dt='4'/>");
    self->simulation->engine.loop = loop;
    self->simulation->engine.response = &response;
    calls[0] = '\0';
    return self;
}

static void a_rigid_solver_that_asks_gets_another_detection(void **state) {
    (void)state;
    gz_loop loop = {1, 1, .predict = predict, .solve = solve, .integrate = integrate};
    gz_rigid_solver bodies = {
        .predict = look_ahead, .solve = solve_bodies, .integrate = move_bodies};
    gz_cloth_solver cloth = {.begin = begin, .untangle = untangle};
    trial *self = scene_with(&loop);
    self->simulation->engine.rigid_solver = &bodies;
    self->simulation->engine.cloth_solver = &cloth;
    detections_wanted = 2;
    step_scene(self, 1);
    assert_string_equal(calls, "begin@0+4 look_ahead@0+4 predict@0+4 respond@0+4 solve@0+4 "
                               "solve_bodies@0+4 respond@0+4 solve_bodies@0+4 move_bodies@0+4 "
                               "integrate@0+4 untangle@0+4 measure@0+4 ");
    self->simulation->engine.cloth_solver = NULL;
    close_trial(self);
}

static void the_clock_shows_each_substep_to_the_loop_alone(void **state) {
    (void)state;
    gz_loop loop = {.passes = 2, .solves = 2, .solve = solve};
    trial *self = scene_with(&loop);
    step_scene(self, 1);
    assert_string_equal(calls, "respond@0+1 solve@0+1 solve@1+1 respond@2+1 solve@2+1 solve@3+1 "
                               "measure@0+4 ");
    assert_near(self->world->time, 4, 0);
    close_trial(self);
}

static void a_failed_substep_leaves_the_clock_where_it_was(void **state) {
    (void)state;
    gz_loop loop = {.passes = 1, .solves = 2, .solve = fail_to_solve};
    trial *self = scene_with(&loop);
    assert_int_equal(gz_simulation_step(self->simulation), GRAZE_OUT_OF_MEMORY);
    assert_near(self->world->time, 0, 0);
    assert_near(self->world->dt, 4, 0);
    assert_int_equal(self->world->step, 0);
    close_trial(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rigid_solver_that_asks_gets_another_detection),
        cmocka_unit_test(the_clock_shows_each_substep_to_the_loop_alone),
        cmocka_unit_test(a_failed_substep_leaves_the_clock_where_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
