/* The penalty response, and the choice of a response for each pair. */
#include "support/contact_scenes.h"

#define PENALTY "<CollisionResponse response='PenalityContactForceField'/>"
#define SOLVERS(attributes)                                                                        \
    "<EulerImplicitSolver " attributes "/>"                                                        \
    "<CGLinearSolver iterations='50' tolerance='1e-12' threshold='1e-30'/>"
#define BALL(place, model)                                                                         \
    "<Node name='ball'>" SOLVERS(                                                                  \
        "") "<MechanicalObject position='" place "'/>"                                             \
            "<UniformMass totalMass='2'/><SphereCollisionModel name='skin' radius='0.4' " model    \
            "/></Node>"

static trial *run_scene(const char *parts, uint64_t steps) {
    trial *self = load_scene(format_text("<Node dt='0.01' gravity='0 -10 0'>%s</Node>", parts));
    step_scene(self, steps);
    return self;
}

static double height_of(trial *self, const char *node) {
    return state_in(self, node)->x[1];
}

static void a_resting_ball_sinks_by_its_weight_over_the_stiffness(void **state) {
    (void)state;
    trial *self =
        run_scene(PIPELINE PENALTY FLOOR("contactStiffness='100'") BALL("0 0.5 0", ""), 600);
    const double stiffness = 100 * 10 / (0.1 + 0.4);
    assert_near(height_of(self, "/ball"), 0.5 - 20 / stiffness, 1e-9);
    assert_vec3_near(contact_force_on(self, "/ball"), gz_v3(0, 20, 0), 1e-6);
    close_trial(self);
}

static void an_obstacle_is_implicit_and_a_simulated_floor_is_explicit(void **state) {
    (void)state;
    const char *floor = "<Node><MechanicalObject position='-5 0 -5  -5 0 20  20 0 -5'/>"
                        "<MeshTopology triangles='0 1 2'/>"
                        "<TriangleCollisionModel contactStiffness='1000' simulated='%d'/></Node>";
    const double stiffness = 1000 * 10 / 0.5, push = stiffness * 0.1 - 20, h = 0.01;
    for (int simulated = 0; simulated < 2; simulated++) {
        const char *parts =
            format_text(PIPELINE PENALTY "%s" BALL("0 0.4 0", ""), format_text(floor, simulated));
        trial *self = run_scene(parts, 1);
        const double speed = h * push / (2 + (simulated ? 0 : h * h * stiffness));
        assert_near(state_in(self, "/ball")->v[1], speed, 1e-9);
        assert_near(contact_force_on(self, "/ball").y, 2 * speed / h + 20, 1e-6);
        close_trial(self);
    }
}

/* The velocities of a face of unit masses, after one step under a point that presses on it. */
static void assert_shares(const char *face, const char *place, const double *shares, size_t count) {
    trial *self = load_scene(format_text(
        "<Node dt='0.01' gravity='0 0 0'>" PIPELINE PENALTY "<Node name='face'>" SOLVERS(
            "") "%s<UniformMass vertexMass='1'/></Node>"
                "<Node><MechanicalObject position='%s'/><PointCollisionModel/></Node></Node>",
        face, place));
    step_scene(self, 1);
    const double force = 10 * 10 / 0.1 * 0.05;
    for (size_t i = 0; i < count; i++) {
        assert_near(state_in(self, "/face")->v[3 * i + 1], -0.01 * force * shares[i], 1e-12);
    }
    close_trial(self);
}

static void a_force_is_shared_among_the_corners_of_its_element(void **state) {
    (void)state;
    assert_shares("<MechanicalObject position='0 0 0 1 0 0'/><MeshTopology edges='0 1'/>"
                  "<LineCollisionModel/>",
                  "0.25 0.05 0", (double[]){0.75, 0.25}, 2);
    assert_shares(
        "<MechanicalObject position='0 0 0 1 0 0 0 0 1'/><MeshTopology triangles='0 1 2'/>"
        "<TriangleCollisionModel/>",
        "0.2 0.05 0.3", (double[]){0.5, 0.2, 0.3}, 3);
    assert_shares("<MechanicalObject position='0 0 0 1 0 0 1 0 1 0 0 1'/>"
                  "<MeshTopology quads='0 1 2 3'/><TriangleCollisionModel/>",
                  "0.2 0.05 0.6", (double[]){0.8 * 0.4, 0.2 * 0.4, 0.2 * 0.6, 0.8 * 0.6}, 4);
}

static void a_point_in_a_groove_keeps_only_its_nearest_contact(void **state) {
    (void)state;
    trial *self = run_scene(
        PIPELINE PENALTY "<Node><MeshTopology triangles='0 1 2 3 4 5'/><MechanicalObject position='"
                         "-5 0 -5 -5 0 20 20 0 -5  -5 -0.02 -5 -5 -0.02 20 20 -0.02 "
                         "-5'/><TriangleCollisionModel/></Node>" BALL("0 0.4 0", ""),
        1);
    assert_int_equal(self->world->found.contacts.count, 2);
    assert_near(contact_force_on(self, "/ball").y, 10 * 10 / 0.5 * 0.1, 1e-9);
    close_trial(self);
}

static double force_under(const char *manager, const char *floor, const char *ball) {
    trial *self = run_scene(
        format_text(PIPELINE "%s" FLOOR("%s") BALL("0 0.4 0", "%s"), manager, floor, ball), 1);
    const double force = contact_force_on(self, "/ball").y;
    close_trial(self);
    return force;
}

static void a_models_own_response_wins_unless_the_other_disagrees(void **state) {
    (void)state;
    const char *none = "contactResponse='nullptr'", *penalty = "contactResponse='default'";
    assert_true(force_under(PENALTY, "", none) == 0);
    assert_true(force_under(PENALTY, none, none) == 0);
    assert_true(force_under(PENALTY, penalty, none) > 1);
    assert_true(force_under("<DefaultContactManager response='nullptr'/>", penalty, "") > 1);
}

static void the_first_rule_that_fits_chooses_the_response(void **state) {
    (void)state;
    const char *manager = "<RuleBasedContactManager response='nullptr' variables='r' r='default' "
                          "rules='7 skin nullptr  skin ground $r$'/>";
    assert_true(force_under(manager, "", "") > 1);
    assert_true(force_under(manager, "own='nullptr' contactResponse='$own$'",
                            "own='nullptr' contactResponse='$own$'") == 0);
    assert_true(force_under(manager, "group='7'", "") == 0);
    assert_true(force_under(manager, "", "group='7'") > 1);
    assert_true(force_under("<RuleBasedContactManager response='nullptr' rules='* 3 default'/>", "",
                            "") == 0);
}

static void a_bad_response_is_refused_at_load(void **state) {
    (void)state;
    const char *scene = "<Node>" PIPELINE "<CollisionResponse %s/>" FLOOR("%s") "</Node>";
    assert_contains(refusal_of(format_text(scene, "response='PenaltyContactForceField'", "")),
                    "did you mean \"PenalityContactForceField\"");
    assert_contains(refusal_of(format_text(scene, "response='default'", "contactResponse='Glue'")),
                    "no response \"Glue\"");
    assert_contains(
        refusal_of(format_text(scene, "response='FrictionContact' responseParams='mu=0,5'", "")),
        "parameter \"mu\"");
    assert_contains(refusal_of(format_text(scene, "response='FrictionContactConstraint'", "")),
                    "<FreeMotionAnimationLoop/>");
}

static void stick_springs_hold_a_ball_that_gravity_pulls_away(void **state) {
    (void)state;
    const char *xml =
        "<Node dt='0.01' gravity='0 10 0'>" PIPELINE
        "<CollisionResponse response='StickContactForceField'/>" FLOOR("contactStiffness='990'")
            BALL("0 0.89 0", "") "</Node>";
    trial *self = load_scene(xml);
    step_scene(self, 1000);
    /* The springs keep the offset of the last contact, which was just within reach. */
    assert_near(height_of(self, "/ball"), 0.9 + 20.0 / 1000, 0.005);
    assert_near(state_in(self, "/ball")->v[1], 0, 1e-6);
    close_trial(self);
    assert_resumes(xml, 30, 60);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_resting_ball_sinks_by_its_weight_over_the_stiffness),
        cmocka_unit_test(an_obstacle_is_implicit_and_a_simulated_floor_is_explicit),
        cmocka_unit_test(a_force_is_shared_among_the_corners_of_its_element),
        cmocka_unit_test(a_point_in_a_groove_keeps_only_its_nearest_contact),
        cmocka_unit_test(a_models_own_response_wins_unless_the_other_disagrees),
        cmocka_unit_test(the_first_rule_that_fits_chooses_the_response),
        cmocka_unit_test(a_bad_response_is_refused_at_load),
        cmocka_unit_test(stick_springs_hold_a_ball_that_gravity_pulls_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
