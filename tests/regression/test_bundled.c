/* Each scene in scenes/ does what the comment at its top says. Some are run at a smaller size. */
#include "support/testing.h"

/* `key` may be null. */
static trial *run(const char *name, const char *key, const char *value, uint64_t steps) {
    trial *self = open_trial();
    if (key) {
        assert_ok(graze_context_override(self->context, key, value));
    }
    assert_ok(try_scene(self, read_text(format_text(SOURCE_DIR "/scenes/%s.scn", name))));
    step_scene(self, steps);
    return self;
}

typedef struct summary {
    gz_vec3 centre, velocity;
    double lowest, highest;
} summary;

static summary summary_of(trial *self, const char *node) {
    const gz_state *state = state_in(self, node);
    summary sum = {.lowest = INFINITY, .highest = -INFINITY};
    for (size_t i = 0; i < state->size; i++) {
        const gz_vec3 point = gz_state_point(state, i);
        const gz_vec3 velocity = gz_load3(state->v + i * gz_velocity_width(state));
        sum.centre = gz_add(sum.centre, gz_scale(point, 1.0 / state->size));
        sum.velocity = gz_add(sum.velocity, gz_scale(velocity, 1.0 / state->size));
        sum.lowest = fmin(sum.lowest, point.y);
        sum.highest = fmax(sum.highest, point.y);
    }
    return sum;
}

static summary numbered(trial *self, const char *stem, int number) {
    return summary_of(self, format_text("/%s%d", stem, number));
}

static void the_balls_stay_in_the_pit_and_the_paddle_stirs_them(void **state) {
    (void)state;
    trial *self = run("ball-pit", "count", "144", 180);
    double turning = 0;
    for (int i = 0; i < 144; i++) {
        const summary ball = numbered(self, "ball", i);
        assert_true(fmax(fabs(ball.centre.x), fabs(ball.centre.z)) < 3 - 0.165);
        assert_true(ball.centre.y > 0.165 && ball.centre.y < 1);
        turning += gz_cross(ball.centre, ball.velocity).y / 144;
    }
    assert_true(turning > 0.2);
    close_trial(self);
}

static void a_ball_dents_the_mattress_and_bounces(void **state) {
    (void)state;
    trial *self = run("balls-on-mattress", NULL, NULL, 0);
    double lowest = INFINITY, rebound = 0;
    for (int step = 0; step < 200; step++) {
        step_scene(self, 1);
        lowest = fmin(lowest, summary_of(self, "/mattress/cover").lowest);
        rebound = fmax(rebound, summary_of(self, "/ball0").velocity.y);
    }
    assert_true(lowest > 0.1 && lowest < 0.3);
    assert_true(rebound > 0.5);
    for (int i = 0; i < 3; i++) {
        assert_true(numbered(self, "ball", i).centre.y > 0.4);
    }
    close_trial(self);
}

static void bullets_stop_bounce_and_break_the_wall_unless_they_may_tunnel(void **state) {
    (void)state;
    trial *self = run("bullet-and-wall", NULL, NULL, 10);
    assert_near(summary_of(self, "/bullet0").centre.z, 0.005 + 0.05, 1e-3);
    assert_near(summary_of(self, "/bullet2").velocity.z, 0.01 * 300, 1e-3);
    assert_true(summary_of(self, "/brick3_2").centre.z < -0.5);
    close_trial(self);
    self = run("bullet-and-wall", "RigidSolver.continuous", "false", 10);
    for (int i = 0; i < 3; i++) {
        assert_near(numbered(self, "bullet", i).velocity.z, -300, 1e-9);
    }
    close_trial(self);
}

static void the_cloth_drapes_over_the_ball(void **state) {
    (void)state;
    trial *self = run("cloth-on-sphere", "points", "13", 100);
    const summary cloth = summary_of(self, "/cloth");
    assert_near(cloth.highest, 0.82, 0.02);
    assert_near(cloth.lowest, 0.02, 0.02);
    for (size_t i = 0; i < state_in(self, "/cloth")->size; i++) {
        const gz_vec3 point = gz_state_point(state_in(self, "/cloth"), i);
        assert_true(gz_length(gz_sub(point, gz_v3(0.05, 0.4, 0.03))) > 0.4);
    }
    close_trial(self);
}

static void the_jelly_bounces_along_the_board_and_off_it(void **state) {
    (void)state;
    trial *self = run("diving-board", NULL, NULL, 100);
    assert_true(summary_of(self, "/board").lowest < 0.5);
    step_scene(self, 150);
    assert_true(summary_of(self, "/jelly").lowest > 1);
    step_scene(self, 250);
    assert_true(summary_of(self, "/jelly").centre.x > 2);
    assert_near(summary_of(self, "/jelly").lowest, 0, 0.05);
    close_trial(self);
}

static void the_dominoes_fall_in_turn(void **state) {
    (void)state;
    trial *self = run("dominoes", "count", "20", 250);
    assert_true(summary_of(self, "/domino0").centre.y < 0.05);
    assert_near(summary_of(self, "/domino19").centre.y, 0.1, 1e-3);
    step_scene(self, 250);
    for (int i = 0; i < 20; i++) {
        assert_true(numbered(self, "domino", i).centre.y < 0.05);
    }
    close_trial(self);
}

static void the_jellies_land_on_each_other(void **state) {
    (void)state;
    trial *self = run("jellies", NULL, NULL, 100);
    assert_near(summary_of(self, "/jelly0").lowest, 0.12, 0.005);
    for (int i = 1; i < 3; i++) {
        assert_true(numbered(self, "jelly", i).centre.y >
                    numbered(self, "jelly", i - 1).centre.y + 0.6);
    }
    close_trial(self);
}

static void two_jellies_slide_by_coulombs_law_and_the_third_stays(void **state) {
    (void)state;
    trial *self = run("jelly-on-slope", NULL, NULL, 100);
    const double slope = 20 * M_PI / 180, frictions[] = {0.1, 0.3};
    const summary before[] = {summary_of(self, "/jelly0"), summary_of(self, "/jelly1")};
    step_scene(self, 50);
    for (int i = 0; i < 2; i++) {
        const double gain = 0.5 * 9.81 * (sin(slope) - frictions[i] * cos(slope));
        assert_near(numbered(self, "jelly", i).velocity.x - before[i].velocity.x, gain * cos(slope),
                    0.005);
    }
    assert_near(state_in(self, "/jelly2")->v[0], 0, 1e-3);
    close_trial(self);
}

static void the_spheres_land_on_each_other_and_on_the_floor(void **state) {
    (void)state;
    trial *self = run("many-spheres", "side", "3", 100);
    double highest = 0;
    for (int i = 0; i < 45; i++) {
        assert_true(numbered(self, "sphere", i).lowest > 0.25);
        highest = fmax(highest, numbered(self, "sphere", i).highest);
    }
    assert_true(highest > 0.75 && highest < 2);
    close_trial(self);
}

static void as_many_balls_leave_the_cradle_as_were_lifted(void **state) {
    (void)state;
    for (int lifted = 1; lifted <= 2; lifted++) {
        trial *self = run("newtons-cradle", "lifted", format_text("%d", lifted), 600);
        for (int i = 0; i < 5 - lifted; i++) {
            assert_vec3_near(numbered(self, "ball", i).centre, gz_v3(0.2 * (i - 2), 0.1, 0), 5e-3);
        }
        for (int i = 5 - lifted; i < 5; i++) {
            assert_true(numbered(self, "ball", i).centre.x > 0.6);
        }
        close_trial(self);
    }
}

static void the_pyramid_stands_until_the_cannonball_knocks_it_down(void **state) {
    (void)state;
    trial *self = run("pyramid", NULL, NULL, 40);
    assert_vec3_near(summary_of(self, "/crate11_0").centre, gz_v3(0, 11.5, 0), 0.02);
    step_scene(self, 160);
    assert_true(summary_of(self, "/crate11_0").centre.y < 6);
    close_trial(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_balls_stay_in_the_pit_and_the_paddle_stirs_them),
        cmocka_unit_test(a_ball_dents_the_mattress_and_bounces),
        cmocka_unit_test(bullets_stop_bounce_and_break_the_wall_unless_they_may_tunnel),
        cmocka_unit_test(the_cloth_drapes_over_the_ball),
        cmocka_unit_test(the_jelly_bounces_along_the_board_and_off_it),
        cmocka_unit_test(the_dominoes_fall_in_turn),
        cmocka_unit_test(the_jellies_land_on_each_other),
        cmocka_unit_test(two_jellies_slide_by_coulombs_law_and_the_third_stays),
        cmocka_unit_test(the_spheres_land_on_each_other_and_on_the_floor),
        cmocka_unit_test(as_many_balls_leave_the_cradle_as_were_lifted),
        cmocka_unit_test(the_pyramid_stands_until_the_cannonball_knocks_it_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
