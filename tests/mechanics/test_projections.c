/* Where each projective constraint leaves a point that gravity pulls along (1, 2, 3). */
#include "support/testing.h"

#define POINT "<MechanicalObject position='1 1 1'/>"

static trial *after(const char *components, uint64_t steps) {
    trial *scene = load_scene(
        format_text("<Node dt='0.5' gravity='4 8 12'><EulerImplicitSolver/><CGLinearSolver/>%s"
                    "<UniformMass vertexMass='1'/></Node>",
                    components));
    step_scene(scene, steps);
    return scene;
}

static gz_vec3 place_after(const char *components, uint64_t steps) {
    trial *scene = after(components, steps);
    const gz_vec3 place = gz_state_point(state_in(scene, "/"), 0);
    close_trial(scene);
    return place;
}

#define assert_place(components, steps, x, y, z)                                                   \
    assert_vec3_near(place_after(components, steps), gz_v3(x, y, z), 1e-13)

static void a_fixed_point_keeps_its_first_velocity_unless_told(void **state) {
    (void)state;
    assert_place(POINT, 1, 2, 3, 4);
    assert_place("<MechanicalObject velocity='1 0 0'/><FixedProjectiveConstraint/>", 2, 1, 0, 0);
    assert_place(
        "<MechanicalObject velocity='1 0 0'/><FixedConstraint activate_projectVelocity='1'/>", 2, 0,
        0, 0);
    assert_place(POINT "<PartialFixedProjectiveConstraint fixedDirections='1 0 1'/>", 1, 1, 3, 1);
}

static void points_slide_within_what_holds_them(void **state) {
    (void)state;
    assert_place(POINT "<FixedPlaneProjectiveConstraint direction='0 1 0' dmin='0.9' dmax='1.1'/>",
                 1, 2, 1, 4);
    assert_place(POINT "<FixedPlaneProjectiveConstraint direction='0 1 0' dmin='1' dmax='1.1'/>", 1,
                 2, 3, 4);
    assert_place(POINT "<PlaneProjectiveConstraint normal='0 0 2' origin='0 0 7'/>", 1, 2, 3, 7);
    assert_place(POINT "<LineProjectiveConstraint direction='1 1 0'/>", 1, 2.5, 2.5, 0);
    assert_place(POINT "<DirectionProjectiveConstraint direction='1 1 0'/>", 1, 2.5, 2.5, 1);
    assert_place(POINT "<PointProjectiveConstraint point='5 6 7'/>", 1, 5, 6, 7);
}

/* The last of n steps places them by the time (n - 1) h. */
static void driven_points_follow_their_paths(void **state) {
    (void)state;
    assert_place(
        POINT
        "<LinearMovementProjectiveConstraint keyTimes='0 1 3' movements='0 0 0 2 0 0 2 8 0'/>",
        4, 3, 3, 1);
    assert_place(POINT
                 "<LinearVelocityProjectiveConstraint keyTimes='0 2' velocities='0 0 0 8 0 0'/>",
                 3, 4, 1, 1);
    assert_place(POINT "<OscillatorProjectiveConstraint oscillators='0  5 0 0  0 2 0  3 0.25'/>", 2,
                 5, 2 * sin(1.75), 0);
    assert_place(
        POINT
        "<ParabolicProjectiveConstraint indices='0' P1='0 0 0' P2='2 4 0' P3='4 0 0' EndTime='2'/>",
        2, 1, 3, 0);
    assert_place(POINT
                 "<AffineMovementProjectiveConstraint indices='0' rotation='3 0 0 0 1 0 0 0 1' "
                 "translation='0 4 0' endConstraintTime='2'/>",
                 3, 2, 3, 1);
}

static void an_attached_frame_copies_its_leader_and_a_point_closes_half_the_gap(void **state) {
    (void)state;
    const char *scene =
        "<MechanicalObject template='%s'/><Node name='lead'>"
        "<MechanicalObject template='%s' dx='8'/><UniformMass vertexMass='3'/><Gravity/>"
        "</Node>"
        "<AttachProjectiveConstraint object1='@lead' object2='@.' indices1='0' "
        "indices2='0' %s/>";
    assert_place(format_text(scene, "Rigid3", "Rigid3", ""), 1, 8, 0, 0);
    assert_place(format_text(scene, "Vec3", "Vec3", ""), 1, 6, 0, 0);
    /* Its weight now moves four times its mass. */
    assert_place(format_text(scene, "Rigid3", "Rigid3", "twoWay='1'"), 1, 8.25, 0.5, 0.75);
}

static gz_vec3 x_axis_after(const char *constraint) {
    trial *scene = after(
        format_text("<MechanicalObject template='Rigid3' velocity='0 0 0 0 0 1'/>%s", constraint),
        2);
    const gz_vec3 axis = gz_rotate(gz_load_pose(state_in(scene, "/")->x).rotation, gz_v3(1, 0, 0));
    close_trial(scene);
    return axis;
}

static void frames_turn_as_far_as_they_are_let(void **state) {
    (void)state;
    assert_place("<MechanicalObject template='Rigid3'/><FixedTranslationProjectiveConstraint/>", 2,
                 0, 0, 0);
    assert_vec3_near(x_axis_after("<FixedRotationProjectiveConstraint FixedXRotation='1'/>"),
                     gz_v3(cos(1), sin(1), 0), 1e-14);
    assert_vec3_near(x_axis_after("<FixedRotationProjectiveConstraint FixedZRotation='1'/>"),
                     gz_v3(1, 0, 0), 1e-14);
    assert_vec3_near(x_axis_after("<LinearMovementProjectiveConstraint keyTimes='0 1' "
                                  "movements='0 0 0 0 0 0  0 0 0 0 2 0'/>"),
                     gz_v3(cos(1), 0, -sin(1)), 1e-14);
}

static void bad_constraints_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"<FixedProjectiveConstraint indices='1'/>",
         "\"indices\" holds 1, but the state has 1 points"},
        {"<PartialFixedProjectiveConstraint fixedDirections='1 0'/>", "has 2 numbers"},
        {"<LinearMovementProjectiveConstraint keyTimes='0 1' movements='0 0 0'/>", "2 key times"},
        {"<OscillatorProjectiveConstraint oscillators='1 0 0 0 0 0 0 0 0'/>", "moves point 1"},
        {"<ParabolicProjectiveConstraint EndTime='1'/>", "three distinct points"},
        {"<AttachProjectiveConstraint minDistance='1'/>", "minDistance"},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        assert_contains(refusal_of(format_text("<Node>" POINT "%s</Node>", cases[i][0])),
                        cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fixed_point_keeps_its_first_velocity_unless_told),
        cmocka_unit_test(points_slide_within_what_holds_them),
        cmocka_unit_test(driven_points_follow_their_paths),
        cmocka_unit_test(an_attached_frame_copies_its_leader_and_a_point_closes_half_the_gap),
        cmocka_unit_test(frames_turn_as_far_as_they_are_let),
        cmocka_unit_test(bad_constraints_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
