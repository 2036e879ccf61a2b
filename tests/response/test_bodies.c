/* A RigidBody under the penalty response, alone and with objects in SOFA's tags. */
#include "support/contact_scenes.h"

#define SCENE(gravity, parts)                                                                      \
    "<Node dt='0.002' gravity='" gravity "'><CollisionPipeline/><ConvexIntersection/>"             \
    "<RigidSolver sleep='false'/><CollisionResponse response='PenalityContactForceField'/>" parts  \
    "</Node>"
#define BALL(body)                                                                                 \
    "<Node name='ball'><RigidBody " body "/>"                                                      \
    "<SphereCollisionModel radius='0.5' contactStiffness='50'/></Node>"
#define BEAD(state, parts)                                                                         \
    "<Node name='bead'><EulerImplicitSolver/><CGLinearSolver threshold='1e-30'/>"                  \
    "<MechanicalObject " state "/><UniformMass totalMass='1'/>"                                    \
    "<SphereCollisionModel radius='0.5' contactStiffness='20'/>" parts "</Node>"

#define SOFT_PLANE "<Node><PlaneCollisionModel contactStiffness='40'/></Node>"

static void a_body_rests_on_a_plane_at_the_depth_of_its_weight(void **state) {
    (void)state;
    trial *self = load_scene(
        SCENE("0 -10 0", BALL("position='0 0.5 0' mass='2' linearDamping='20'") SOFT_PLANE));
    step_scene(self, 1500);
    assert_near(state_in(self, "/ball")->x[1], 0.5 - 20.0 / (50 * 40), 1e-6);
    assert_vec3_near(contact_force_on(self, "/ball"), gz_v3(0, 20, 0), 1e-3);
    close_trial(self);
}

static void a_soft_object_carries_a_bodys_weight(void **state) {
    (void)state;
    trial *self = load_scene(SCENE(
        "0 -10 0", BALL("position='0 1 0' mass='2' linearDamping='20'")
                       BEAD("position='0 0 0'", "<PlaneForceField stiffness='600' damping='0'/>")));
    step_scene(self, 3000);
    /* The spheres' radius counts in the distance at rest, which divides the stiffness. */
    assert_near(state_in(self, "/bead")->x[1], -30.0 / 600, 1e-5);
    assert_near(state_in(self, "/ball")->x[1], 1 - 30.0 / 600 - 20 / (50 * 20 / 0.5), 1e-5);
    assert_vec3_near(contact_force_on(self, "/ball"), gz_v3(0, 20, 0), 1e-2);
    close_trial(self);
}

static void an_impact_keeps_the_momentum_whichever_side_moves(void **state) {
    (void)state;
    const char *const scenes[] = {
        SCENE("0 0 0", BALL("position='-1.1 0 0' velocity='1 0 0' mass='2'") BEAD("", "")),
        SCENE("0 0 0", BEAD("position='-1.1 0 0' velocity='2 0 0'", "") BALL("mass='2'")),
    };
    for (size_t i = 0; i < GZ_COUNT(scenes); i++) {
        trial *self = load_scene(scenes[i]);
        step_scene(self, 150);
        const double ball = state_in(self, "/ball")->v[0], bead = state_in(self, "/bead")->v[0];
        assert_near(2 * ball + bead, 2, 0.02);
        assert_true(i ? ball > bead + 1.6 : bead > ball + 0.8);
        close_trial(self);
    }
}

static void a_kinematic_body_pushes_and_is_not_pushed(void **state) {
    (void)state;
    trial *self = load_scene(
        SCENE("0 0 0", BALL("position='-1 0 0' velocity='1 0 0' motion='kinematic'") BEAD("", "")));
    double impulse = 0;
    for (int step = 0; step < 100; step++) {
        step_scene(self, 1);
        impulse += 0.002 * contact_force_on(self, "/bead").x;
    }
    assert_true(state_in(self, "/ball")->v[0] == 1);
    assert_near(state_in(self, "/bead")->v[0], 2, 0.2);
    assert_near(impulse, state_in(self, "/bead")->v[0], 1e-6);
    close_trial(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_rests_on_a_plane_at_the_depth_of_its_weight),
        cmocka_unit_test(a_soft_object_carries_a_bodys_weight),
        cmocka_unit_test(an_impact_keeps_the_momentum_whichever_side_moves),
        cmocka_unit_test(a_kinematic_body_pushes_and_is_not_pushed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
