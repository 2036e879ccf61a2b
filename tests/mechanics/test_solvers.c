/* The ODE solvers, the conjugate gradient and solver groups, against closed forms. */
#include "support/testing.h"

/* A mass of 2 on a spring of 50 to its rest position at the origin, let go at x = 1. */
static trial *oscillator(const char *solvers) {
    return load_scene(format_text(
        "<Node dt='0.1' gravity='0 0 0'>%s<MechanicalObject translation2='1 0 0'/>"
        "<UniformMass totalMass='2'/><RestShapeSpringsForceField stiffness='50'/></Node>",
        solvers));
}

static void assert_first_step(const char *solvers, double x, double v) {
    trial *scene = oscillator(solvers);
    step_scene(scene, 1);
    assert_near(state_in(scene, "/")->x[0], x, 1e-14);
    assert_near(state_in(scene, "/")->v[0], v, 1e-14);
    close_trial(scene);
}

static void implicit_euler_solves_its_linear_equation(void **state) {
    (void)state;
    assert_first_step("<EulerImplicitSolver/><CGLinearSolver/>", 0.8, -5 / 2.5);
    assert_first_step(
        "<EulerImplicitSolver rayleighMass='1' rayleighStiffness='0.06'/><CGLinearSolver/>",
        1 - 0.5 / 3, -5 / 3.0);
    assert_first_step("<EulerImplicitSolver trapezoidalScheme='1'/><CGLinearSolver/>",
                      1 - 0.5 / 2.125, -5 / 2.125);
    assert_first_step("<EulerImplicitSolver firstOrder='1'/><CGLinearSolver/>", 1 - 5 / 7.0,
                      -50 / 7.0);
    assert_first_step("<EulerImplicitSolver vdamping='3'/><CGLinearSolver/>", 0.8, -2 * exp(-0.3));
}

/* With w h = 0.5, each is the Taylor series of the cosine and the sine, to its order. */
static void explicit_solvers_have_their_order(void **state) {
    (void)state;
    assert_first_step("<EulerExplicitSolver symplectic='0'/>", 1, -2.5);
    assert_first_step("<EulerExplicitSolver/>", 0.75, -2.5);
    assert_first_step("<RungeKutta2Solver/>", 1 - 0.25 / 2, -2.5);
    assert_first_step("<RungeKutta4Solver/>", 1 - 0.25 / 2 + 0.0625 / 24, -5 * (0.5 - 0.125 / 6));
}

static void substeps_are_whole_shorter_steps(void **state) {
    (void)state;
    assert_first_step("<MultiStepAnimationLoop integrationSteps='2'/><EulerExplicitSolver/>",
                      0.9375 - 0.05 * 1.25 * 1.9375, -1.25 * 1.9375);
}

static void two_solvers_in_a_node_each_take_a_step(void **state) {
    (void)state;
    assert_first_step("<EulerExplicitSolver symplectic='0'/><EulerExplicitSolver/>", 0.5, -5);
}

static void the_static_solver_finds_the_balance(void **state) {
    (void)state;
    trial *scene =
        load_scene("<Node gravity='0 -10 0'>"
                   "<NewtonRaphsonSolver maxNbIterationsNewton='30' maxNbIterationsLineSearch='4' "
                   "relativeInitialStoppingThreshold='0' relativeSuccessiveStoppingThreshold='0' "
                   "absoluteResidualStoppingThreshold='1e-9'/>"
                   "<StaticSolver/><CGLinearSolver threshold='0'/>"
                   "<MechanicalObject position='0 0 0 1 -1 0'/><UniformMass vertexMass='2'/>"
                   "<FixedProjectiveConstraint/><SpringForceField spring='0 1 40 0 1'/></Node>");
    step_scene(scene, 1);
    assert_vec3_near(gz_state_point(state_in(scene, "/"), 1), gz_v3(0, -1.5, 0), 1e-9);
    close_trial(scene);
}

/* Masses 1 and 3 under equal unit forces: b = (1, 1) and A = diag(1, 3). */
static trial *two_masses(const char *settings) {
    return load_scene(
        format_text("<Node dt='1' gravity='0 0 0'><EulerImplicitSolver/><CGLinearSolver %s/>"
                    "<MechanicalObject size='2'/><DiagonalMass vertexMass='1 3'/>"
                    "<ConstantForceField forces='1 0 0'/></Node>",
                    settings));
}

static void assert_speeds(const char *settings, uint64_t steps, double first, double second) {
    trial *scene = two_masses(settings);
    step_scene(scene, steps);
    assert_near(state_in(scene, "/")->v[0], first, 1e-14);
    assert_near(state_in(scene, "/")->v[3], second, 1e-14);
    close_trial(scene);
}

static void the_truncated_iterate_is_the_result(void **state) {
    (void)state;
    assert_speeds("iterations='2'", 1, 1, 1. / 3);
    assert_speeds("iterations='1'", 1, 0.5, 0.5);
    /* After one iteration the residual is half of the right side. */
    assert_speeds("tolerance='0.51'", 1, 0.5, 0.5);
    assert_speeds("tolerance='0.49'", 1, 1, 1. / 3);
    assert_speeds("iterations='1' warmStart='1'", 2, 0.5 + 0.75, 0.5 + 0.25);
}

static void only_the_very_first_iteration_ignores_the_threshold(void **state) {
    (void)state;
    assert_speeds("threshold='4'", 3, 0.5, 0.5);
    assert_speeds("threshold='3.9'", 3, 1.5, 1.5);
}

static void only_the_topmost_solver_runs_and_none_means_no_motion(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node dt='0.5' gravity='0 -2 0'><Node name='a'>"
        "<EulerExplicitSolver symplectic='0'/><Node name='b'><EulerExplicitSolver/>"
        "<MechanicalObject/><UniformMass totalMass='1'/></Node></Node><Node name='c'>"
        "<MechanicalObject velocity='1 0 0'/><UniformMass totalMass='1'/></Node></Node>");
    step_scene(scene, 2);
    assert_vec3_near(gz_state_point(state_in(scene, "/a/b"), 0), gz_v3(0, -0.5, 0), 0);
    assert_vec3_near(gz_state_point(state_in(scene, "/c"), 0), gz_v3(0, 0, 0), 0);
    close_trial(scene);
}

#define BALL(name, x)                                                                              \
    "<Node name='" name "'><EulerImplicitSolver/><CGLinearSolver threshold='0'/>"                  \
    "<MechanicalObject position='" x " 0 0'/><UniformMass totalMass='1'/>"                         \
    "<SphereCollisionModel radius='0.5' contactStiffness='10'/></Node>"

static double speed_of_second_ball(const char *before, const char *after) {
    trial *scene = load_scene(format_text("<Node dt='0.1' gravity='0 0 0'>%s" BALL("a", "0")
                                              BALL("b", "0.9") "%s</Node>",
                                          before, after));
    step_scene(scene, 1);
    const double speed = state_in(scene, "/b")->v[0];
    assert_near(state_in(scene, "/a")->v[0], -speed, 1e-15);
    close_trial(scene);
    return speed;
}

/* The contact's stiffness is 100 and its force 10. */
static void a_group_manager_makes_contacts_between_solvers_implicit(void **state) {
    (void)state;
    const char *pipeline =
        "<CollisionPipeline/><CollisionResponse response='PenalityContactForceField'/>";
    assert_near(speed_of_second_ball(pipeline, ""), 1, 1e-14);
    assert_near(speed_of_second_ball(pipeline, "<DefaultCollisionGroupManager/>"), 1. / 3, 1e-14);
}

static void a_spring_under_no_solver_is_an_outside_force(void **state) {
    (void)state;
    assert_near(speed_of_second_ball(
                    "", "<SpringForceField object1='@a' object2='@b' spring='0 0 100 0 1'/>"),
                1, 1e-14);
}

static void a_callers_force_on_a_mapped_point_reaches_its_frame_for_one_step(void **state) {
    (void)state;
    trial *scene =
        load_scene("<Node dt='0.5' gravity='0 0 0'><EulerExplicitSolver/>"
                   "<MechanicalObject template='Rigid3'/><UniformMass totalMass='2'/>"
                   "<Node name='tip'><MechanicalObject position='3 0 0'/><RigidMapping/></Node>"
                   "</Node>");
    double applied[64] = {0};
    applied[state_in(scene, "/tip")->offset + 1] = 4;
    scene->world->applied = applied;
    step_scene(scene, 3);
    scene->world->applied = NULL;
    assert_vec3_near(gz_load3(state_in(scene, "/")->v), gz_v3(0, 1, 0), 1e-15);
    assert_vec3_near(gz_load3(state_in(scene, "/")->v + 3), gz_v3(0, 0, 3), 1e-15);
    close_trial(scene);
}

static void a_solver_that_cannot_work_is_refused(void **state) {
    (void)state;
    assert_contains(refusal_of("<Node><EulerImplicitSolver/><MechanicalObject/></Node>"),
                    "needs a linear solver");

    assert_contains(
        refusal_of("<Node><EulerExplicitSolver/><RegularGridTopology/><MechanicalObject/>"
                   "<MeshMatrixMass/></Node>"),
        "couples points");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(implicit_euler_solves_its_linear_equation),
        cmocka_unit_test(explicit_solvers_have_their_order),
        cmocka_unit_test(substeps_are_whole_shorter_steps),
        cmocka_unit_test(two_solvers_in_a_node_each_take_a_step),
        cmocka_unit_test(the_static_solver_finds_the_balance),
        cmocka_unit_test(the_truncated_iterate_is_the_result),
        cmocka_unit_test(only_the_very_first_iteration_ignores_the_threshold),
        cmocka_unit_test(only_the_topmost_solver_runs_and_none_means_no_motion),
        cmocka_unit_test(a_group_manager_makes_contacts_between_solvers_implicit),
        cmocka_unit_test(a_spring_under_no_solver_is_an_outside_force),
        cmocka_unit_test(a_callers_force_on_a_mapped_point_reaches_its_frame_for_one_step),
        cmocka_unit_test(a_solver_that_cannot_work_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
