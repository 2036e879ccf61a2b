/* The Lagrangian constraints that a scene writes. */
#include "support/contact_scenes.h"

#define LOOP "<FreeMotionAnimationLoop/><BlockGaussSeidelConstraintSolver tolerance='1e-12'/>"
#define BODY(name, state, parts)                                                                   \
    "<Node name='" name "'><EulerImplicitSolver/><SparseLDLSolver/><MechanicalObject " state       \
    "/>" parts "<LinearSolverConstraintCorrection/></Node>"
#define UNIT_MASS "<UniformMass totalMass='1'/>"
#define TIE(attributes)                                                                            \
    "<BilateralLagrangianConstraint object1='@a' object2='@b' first_point='0' "                    \
    "second_point='0' " attributes "/>"

static trial *run_scene(const char *gravity, const char *parts, uint64_t steps) {
    trial *self =
        load_scene(format_text("<Node dt='0.01' gravity='%s'>" LOOP "%s</Node>", gravity, parts));
    step_scene(self, steps);
    return self;
}

static gz_vec3 place_of(trial *self, const char *node) {
    return gz_state_point(state_in(self, node), 0);
}

static void tied_points_share_their_momentum(void **state) {
    (void)state;
    trial *self = run_scene("0 0 0",
                            BODY("a", "position='0 0 0' velocity='4 0 0'", UNIT_MASS)
                                BODY("b", "position='0 1 0'", "<UniformMass totalMass='3'/>")
                                    TIE("rest_vector='0 1 0'"),
                            10);
    assert_vec3_near(place_of(self, "/a"), gz_v3(0.1, 0, 0), 1e-12);
    assert_vec3_near(place_of(self, "/b"), gz_v3(0.1, 1, 0), 1e-12);
    close_trial(self);
}

static void tied_frames_turn_together_and_keep_their_difference(void **state) {
    (void)state;
    trial *self = run_scene(
        "0 0 0",
        BODY("a", "template='Rigid3' position='0 0 0 0 0 0 1' velocity='0 0 0 0 0 2'", UNIT_MASS)
            BODY("b", "template='Rigid3' position='0 0 0 0.6 0 0 0.8'", UNIT_MASS)
                TIE("keepOrientationDifference='1'"),
        50);
    const gz_pose a = gz_load_pose(state_in(self, "/a")->x),
                  b = gz_load_pose(state_in(self, "/b")->x);
    assert_near(a.rotation.z, sin(0.25), 1e-6);
    assert_near(gz_pose_relative(a, b).rotation.x, 0.6, 1e-6);
    close_trial(self);
}

#define POINT_B(position) "<Node name='b'><MechanicalObject position='" position "'/></Node>"
#define POINT_A BODY("a", "position='0 0 0'", UNIT_MASS)
#define PIN "<Node name='pin'><MechanicalObject position='-0.01 1 0'/><RigidMapping/></Node>"
#define HINGED_FRAME BODY("a", "template='Rigid3' position='0.01 -1 0 0 0 0 1'", UNIT_MASS PIN)
#define HINGE                                                                                      \
    "<BilateralLagrangianConstraint object1='@a/pin' object2='@b' first_point='0' "                \
    "second_point='0'/>"

static void a_hinged_frame_swings_with_the_period_of_a_compound_pendulum(void **state) {
    (void)state;
    const char *parts = HINGED_FRAME POINT_B("0 0 0") HINGE;
    /* The inertia about the pin is 2, so a gravity of 2 pi squared gives a period of 2 s. */
    trial *self = run_scene("0 -19.7392 0", parts, 50);
    assert_near(place_of(self, "/a").x, 0, 3e-4);
    step_scene(self, 50);
    assert_near(place_of(self, "/a").x, -0.01, 1e-4);
    assert_vec3_near(place_of(self, "/a/pin"), gz_v3(0, 0, 0), 1e-7);
    close_trial(self);
    assert_resumes(format_text("<Node><FreeMotionAnimationLoop/>%s</Node>", parts), 3, 6);
}

static void a_bead_slides_along_its_wire_and_stops_at_the_end(void **state) {
    (void)state;
    const char *parts = POINT_A "<Node name='b'><MechanicalObject position='0 0 0  0.8 -0.6 0'/>"
                                "</Node><SlidingConstraint object1='@a' object2='@b' "
                                "sliding_point='0' axis_1='0' axis_2='1'/>";
    trial *self = run_scene("0 -10 0", parts, 20);
    const double travel = 6 * 0.01 * 0.01 * 20 * 21 / 2;
    assert_vec3_near(place_of(self, "/a"), gz_v3(0.8 * travel, -0.6 * travel, 0), 1e-9);
    step_scene(self, 80);
    assert_vec3_near(place_of(self, "/a"), gz_v3(0.8, -0.6, 0), 1e-9);
    close_trial(self);
}

static void a_fixed_point_stays_while_its_neighbour_falls(void **state) {
    (void)state;
    trial *self = run_scene(
        "0 -10 0",
        BODY("a", "position='1 2 3  0 0 0'", UNIT_MASS "<FixedLagrangianConstraint indices='0'/>")
            BODY("b", "template='Rigid3' position='1 2 3 0.6 0 0 0.8' velocity='0 0 0 1 2 3'",
                 UNIT_MASS "<UniformLagrangianConstraint constrainToRestPos='1'/>"),
        10);
    assert_vec3_near(place_of(self, "/a"), gz_v3(1, 2, 3), 1e-12);
    assert_near(state_in(self, "/a")->x[4], -10 * 0.01 * 0.01 * 55, 1e-12);
    assert_vec3_near(place_of(self, "/b"), gz_v3(1, 2, 3), 1e-12);
    assert_near(state_in(self, "/b")->x[3], 0.6, 1e-9);
    close_trial(self);
}

#define FIXED_IN_X "<PartialFixedProjectiveConstraint fixedDirections='1 0 0'/>"

static void a_projected_direction_does_not_yield_to_a_constraint(void **state) {
    (void)state;
    const char *parts =
        BODY("a", "position='0 0 0'", UNIT_MASS FIXED_IN_X) POINT_B("1 1 1") TIE("");
    trial *self = run_scene("0 0 0", parts, 1);
    assert_vec3_near(place_of(self, "/a"), gz_v3(0, 1, 1), 1e-9);
    close_trial(self);
}

static void regularisation_can_be_kept_to_rows_that_repeat_others(void **state) {
    (void)state;
    const char *scene =
        "<Node dt='0.01' gravity='0 -10 0'><FreeMotionAnimationLoop/>"
        "<BlockGaussSeidelConstraintSolver tolerance='1e-14' regularizationTerm='0.01' "
        "useSVDForRegularization='%d'/>" BODY(
            "a", "position='0 0 0  1 0 0'",
            "<UniformMass vertexMass='1'/><FixedLagrangianConstraint indices='0 0 1'/>") "</Node>";
    for (int selective = 0; selective < 2; selective++) {
        trial *self = load_scene(format_text(scene, selective));
        step_scene(self, 1);
        /* Each row gives way as much as the point itself does, of a free fall of 0.001. */
        assert_near(state_in(self, "/a")->x[1], -0.001 / 3, 1e-10);
        assert_near(state_in(self, "/a")->x[4], selective ? 0 : -0.001 / 2, 1e-10);
        close_trial(self);
    }
}

static void a_driven_point_has_no_free_motion_as_in_sofa(void **state) {
    (void)state;
    const char *parts = POINT_A "<Node name='b'><MechanicalObject position='0 0 0'/>"
                                "<LinearMovementProjectiveConstraint indices='0' keyTimes='0 1' "
                                "movements='0 0 0  1 0 0'/></Node>" TIE("");
    trial *self = run_scene("0 0 0", parts, 10);
    const gz_vec3 target = place_of(self, "/b");
    step_scene(self, 1);
    assert_true(target.x > 0.08);
    assert_vec3_near(place_of(self, "/a"), target, 1e-12);
    close_trial(self);
}

static void constraints_that_cannot_act_are_refused(void **state) {
    (void)state;
    const char *bodies = BODY("a", "", UNIT_MASS) BODY("b", "", UNIT_MASS);
    assert_contains(refusal_of(format_text("<Node>%s" TIE("") "</Node>", bodies)),
                    "solves no constraints");
    assert_contains(
        refusal_of(format_text(
            "<Node>" LOOP
            "%s<SlidingLagrangianConstraint object1='@a' object2='@b' axis_2='1'/></Node>",
            bodies)),
        "\"axis_2\" holds 1");
    assert_contains(refusal_of("<Node>" LOOP BODY(
                        "a", "", UNIT_MASS "<UncoupledConstraintCorrection/>") "</Node>"),
                    "another constraint correction");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tied_points_share_their_momentum),
        cmocka_unit_test(tied_frames_turn_together_and_keep_their_difference),
        cmocka_unit_test(a_hinged_frame_swings_with_the_period_of_a_compound_pendulum),
        cmocka_unit_test(a_bead_slides_along_its_wire_and_stops_at_the_end),
        cmocka_unit_test(a_fixed_point_stays_while_its_neighbour_falls),
        cmocka_unit_test(a_projected_direction_does_not_yield_to_a_constraint),
        cmocka_unit_test(regularisation_can_be_kept_to_rows_that_repeat_others),
        cmocka_unit_test(a_driven_point_has_no_free_motion_as_in_sofa),
        cmocka_unit_test(constraints_that_cannot_act_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
