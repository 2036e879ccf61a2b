/* Rigid bodies and deformable objects in one solve. */
#include "support/soft_scenes.h"

#include <string.h>

#define DOWN "0 -10 0"
#define CUBE "extents='0.1 0.1 0.1'"

/* 1 m square and 10 cm thick, of 10 kg, on the ground. */
static const char *on_a_mat(const char *gravity, const char *parts) {
    const char *mat = jelly("mat", "n='6 2 6' min='-0.5 0 -0.5' max='0.5 0.1 0.5'", 10, 1e5);
    return mixed_scene(0.01, gravity, format_text(GROUND "%s%s", mat, parts));
}

static const char *a_box_on_a_mat(void) {
    return on_a_mat(DOWN, crate("box", "position='0.03 0.21 0.02' mass='2'", CUBE));
}

static void a_ball_that_hits_a_free_block_keeps_the_momentum(void **state) {
    (void)state;
    static const struct {
        double mass, speed, dt, size;
    } throws[] = {{0.5, 3, 0.01, 0.1},  {100, 1, 0.01, 0.1},     {0.001, 10, 0.01, 0.1},
                  {0.5, 3, 0.001, 0.1}, {0.5, 0.1, 0.005, 2e-3}, {2, 30, 0.02, 5}};
    for (size_t i = 0; i < GZ_COUNT(throws); i++) {
        const double mass = throws[i].mass, speed = throws[i].speed, size = throws[i].size;
        const char *grid = format_text("n='4 4 4' min='%g %g %g' max='%g %g %g'", -size, -size,
                                       -size, size, size, size);
        trial *self = load_scene(mixed_scene(
            throws[i].dt, "0 0 0",
            format_text("<Node name='ball'><RigidBody position='%g %g 0' velocity='%g 0 0' "
                        "mass='%g'/><SphereCollisionModel radius='%g'/></Node>%s",
                        -2 * size, 0.2 * size, speed, mass, size / 2,
                        jelly("block", grid, 1, 1e4 / size))));
        step_scene(self, (uint64_t)(5 + 4 * size / speed / throws[i].dt));
        const gz_vec3 ball = mean_velocity(self, "/ball"), block = mean_velocity(self, "/block");
        assert_vec3_near(gz_add_scaled(block, ball, mass), gz_v3(mass * speed, 0, 0),
                         1e-4 * mass * speed);
        /* Between a blow that sticks and one that loses nothing. */
        const double shared = mass * speed / (mass + 1);
        assert_true(block.x > 0.9 * shared && block.x < 2 * shared);
        assert_true(centre_of(self, "/block").x - centre_of(self, "/ball").x > size);
        close_trial(self);
    }
}

static void a_stack_on_a_mat_bears_its_weight_and_sleeps(void **state) {
    (void)state;
    const char *stack = "<Repeat index='i' count='4'><Node name='box{i}'>"
                        "<RigidBody position='{0.01 * i} {0.21 + 0.205 * i} 0' mass='1'/>"
                        "<OBBCollisionModel " CUBE "/></Node></Repeat>";
    trial *self = load_scene(on_a_mat(DOWN, stack));
    step_scene(self, 300);
    assert_string_equal(self->messages, "");
    assert_true(state_in(self, "/box0")->asleep && state_in(self, "/box3")->asleep);
    assert_vec3_near(centre_of(self, "/box3"), gz_v3(0.03, 0.8, 0), 0.003);
    assert_vec3_near(contact_force_on(self, "/box0"), gz_v3(0, 10, 0), 0.4);
    assert_vec3_near(contact_force_on(self, "/mat"), gz_v3(0, 100, 0), 0.01);
    close_trial(self);
}

static void a_body_slides_on_a_mat_only_beyond_its_friction(void **state) {
    (void)state;
    const char *body = "position='-0.3 0.15 0' mass='1'";
    for (int rough = 0; rough < 2; rough++) {
        /* With the mat's 0.5, the pair has 0.3 or 0.4. The slope is a third. */
        const char *shape =
            format_text("extents='0.1 0.05 0.1' contactFriction='%g'", rough ? 0.32 : 0.18);
        trial *self = load_scene(on_a_mat("3 -9 0", crate("box", body, shape)));
        step_scene(self, 20);
        const double before = mean_velocity(self, "/box").x;
        step_scene(self, 50);
        assert_near(mean_velocity(self, "/box").x - before, rough ? 0 : 0.5 * (3 - 0.3 * 9), 0.003);
        assert_true(!rough || fabs(centre_of(self, "/box").x + 0.3) < 1e-3);
        close_trial(self);
    }
}

static void a_belt_carries_a_soft_block(void **state) {
    (void)state;
    const char *belt =
        "<ImpulseResponse/><Node><PlaneCollisionModel surfaceVelocity='0.5 0 0'/></Node>";
    const char *block = jelly("block", "n='3 2 3' min='-0.1 0 -0.1' max='0.1 0.1 0.1'", 1, 1e5);
    trial *self = load_scene(mixed_scene(0.01, DOWN, format_text("%s%s", belt, block)));
    step_scene(self, 40);
    assert_vec3_near(mean_velocity(self, "/block"), gz_v3(0.5, 0, 0), 0.002);
    close_trial(self);
}

static void a_thousandfold_load_is_borne_either_way_up(void **state) {
    (void)state;
    const char *pad =
        "<Node><EulerImplicitSolver rayleighStiffness='0.01'/><SparseLDLSolver/>"
        "<RegularGridTopology n='4 3 4' min='-0.1 0 -0.1' max='0.1 0.1 0.1'/><MechanicalObject/>"
        "<UniformMass totalMass='0.1'/><HexahedronFEMForceField youngModulus='1e6' poissonRatio='0.3'/>"
        "<Node><CubeTopology nx='4' ny='3' nz='4' min='-0.1 0 -0.1' max='0.1 0.1 0.1'/>"
        "<MechanicalObject/><BarycentricMapping/><TriangleCollisionModel/></Node></Node>";
    trial *self = load_scene(mixed_scene(
        0.01, DOWN,
        format_text(GROUND "%s%s", pad, crate("upper", "position='0 0.21 0' mass='100'", CUBE))));
    step_scene(self, 100);
    /* Hooke's law gives 2.5 mm, and a little less between faces that cannot spread. */
    assert_near(0.2 - centre_of(self, "/upper").y, 0.0022, 0.0004);
    assert_vec3_near(contact_force_on(self, "/upper"), gz_v3(0, 1000, 0), 10);
    const char *tray =
        crate("lower", "position='0 0.01 0' mass='0.05'", "extents='0.15 0.01 0.15'");
    const char *load = jelly("upper", "n='4 4 4' min='-0.1 0.03 -0.1' max='0.1 0.23 0.1'", 50, 1e6);
    assert_ok(try_scene(self, mixed_scene(0.01, DOWN, format_text(GROUND "%s%s", tray, load))));
    step_scene(self, 100);
    assert_near(centre_of(self, "/lower").y, 0.01, 2e-4);
    assert_vec3_near(contact_force_on(self, "/upper"), gz_v3(0, 500, 0), 1);
    close_trial(self);
}

/* The box weighs 2,500 times one of the cloth's points. */
static void a_box_stands_on_a_cloth_on_a_slope(void **state) {
    (void)state;
    const char *cloth = "<Node name='cloth'><EulerImplicitSolver/><SparseLDLSolver/>"
                        "<RegularGridTopology n='5 1 5' min='-0.2 0.002 -0.2' max='0.2 0.002 0.2'/>"
                        "<MechanicalObject/><UniformMass totalMass='0.05'/>"
                        "<MeshSpringForceField linesStiffness='500' noCompression='1'/>"
                        "<TriangleCollisionModel/></Node>";
    const char *box = crate("box", "position='0.02 0.11 0.01' mass='5'", "extents='0.13 0.1 0.13'");
    trial *self = load_scene(mixed_scene(0.01, "2 -10 0", format_text(GROUND "%s%s", cloth, box)));
    step_scene(self, 30);
    const gz_vec3 landed = centre_of(self, "/box");
    step_scene(self, 50);
    /* A skin of 1% of the mean edge lies on either side of the cloth. */
    assert_near(landed.y, 0.1 + 2 * 0.01 * 0.1138, 1e-4);
    assert_vec3_near(centre_of(self, "/box"), landed, 1e-4);
    close_trial(self);
}

static void springs_that_buckle_within_a_step_are_reported(void **state) {
    (void)state;
    const char *strut =
        "<ImpulseResponse/>" GROUND "<Node><EulerImplicitSolver/><SparseLDLSolver/>"
        "<MechanicalObject position='0 0.1 0  0.2 0.1 0'/><UniformMass totalMass='1'/>"
        "<SpringForceField spring='0 1 %g 0 1'/><SphereCollisionModel radius='0.1'/></Node>";
    /* Across a spring at a fifth of its length, the stiffness is -4 k; each end weighs 0.5. */
    for (int stiff = 0; stiff < 2; stiff++) {
        trial *self =
            load_scene(mixed_scene(0.01, DOWN, format_text(strut, stiff ? 700.0 : 550.0)));
        step_scene(self, 1);
        assert_int_equal(strstr(self->messages, "buckles") != NULL, stiff);
        close_trial(self);
    }
}

static void a_blow_wakes_a_sleeping_body_in_time(void **state) {
    (void)state;
    const char *block = jelly("block", "n='3 3 3' min='-1.5 -0.1 -0.1' max='-1.3 0.1 0.1'", 1, 1e5);
    trial *self = load_scene(
        mixed_scene(0.01, "0 0 0", format_text("%s%s", block, crate("box", "mass='1'", CUBE))));
    const gz_state *points = state_in(self, "/block");
    for (size_t i = 0; i < points->size; i++) {
        points->v[3 * i] = 1;
    }
    step_scene(self, 100);
    assert_true(state_in(self, "/box")->asleep);
    step_scene(self, 50);
    assert_true(mean_velocity(self, "/box").x > 0.49);
    assert_near(mean_velocity(self, "/box").x + mean_velocity(self, "/block").x, 1, 1e-4);
    close_trial(self);
}

static void a_sleeping_body_falls_when_its_mat_is_removed(void **state) {
    (void)state;
    trial *self = load_scene(a_box_on_a_mat());
    step_scene(self, 200);
    assert_true(state_in(self, "/box")->asleep);
    assert_ok(graze_remove(self->simulation, "/mat"));
    step_scene(self, 50);
    assert_near(centre_of(self, "/box").y, 0.1, 1e-3);
    close_trial(self);
}

static void a_soft_block_can_be_added_to_a_rigid_scene(void **state) {
    (void)state;
    const char *box = crate("box", "position='0 0.1 0' mass='1'", "extents='0.2 0.1 0.2'");
    trial *self = load_scene(mixed_scene(0.01, DOWN, format_text(GROUND "%s", box)));
    step_scene(self, 100);
    const char *block = jelly("block", "n='3 3 3' min='-0.1 0.3 -0.1' max='0.1 0.5 0.1'", 3, 1e5);
    assert_ok(graze_add(self->simulation, "/", block));
    step_scene(self, 100);
    assert_near(centre_of(self, "/block").y, 0.3, 0.002);
    assert_vec3_near(contact_force_on(self, "/block"), gz_v3(0, 30, 0), 0.1);
    close_trial(self);
}

static void a_stray_state_leaves_the_bodies_as_they_were(void **state) {
    (void)state;
    const char *box =
        format_text(GROUND "%s", crate("box", "position='0 0.5 0' velocity='1 0 0'", CUBE));
    const char *stray = "<Node><MechanicalObject position='100 100 100'/></Node>";
    trial *plain = load_scene(mixed_scene(0.01, DOWN, box));
    trial *self = load_scene(mixed_scene(0.01, DOWN, format_text("%s%s", box, stray)));
    step_scene(plain, 100);
    step_scene(self, 100);
    assert_near(centre_of(self, "/box").y, 0.1, 1e-3);
    assert_memory_equal(state_in(self, "/box")->x, state_in(plain, "/box")->x, 7 * sizeof(double));
    close_trial(plain);
    close_trial(self);
}

static void a_box_rests_on_a_mat_under_every_loop_and_response(void **state) {
    (void)state;
    const char *const stages[] = {
        "<DefaultAnimationLoop/>",
        "<FreeMotionAnimationLoop/>",
        "<FreeMotionAnimationLoop solveVelocityConstraintFirst='1'/>",
    };
    const char *box = crate("box", "position='0.03 0.21 0.02' mass='2'", CUBE);
    for (size_t i = 0; i < GZ_COUNT(stages); i++) {
        trial *self = load_scene(on_a_mat("1 -10 0", format_text("%s%s", stages[i], box)));
        step_scene(self, 100);
        assert_vec3_near(centre_of(self, "/box"), gz_v3(0.03, 0.2, 0.02), 0.002);
        assert_vec3_near(contact_force_on(self, "/box"), gz_v3(-2, 20, 0), 0.1);
        close_trial(self);
    }
}

static void sofas_friction_holds_and_brakes_a_body(void **state) {
    (void)state;
    for (int rough = 0; rough < 2; rough++) {
        trial *self = load_scene(mixed_scene(
            0.01, "3 -9 0",
            format_text("<FreeMotionAnimationLoop/><CollisionResponse "
                        "response='FrictionContactConstraint' responseParams='mu=%g'/>" GROUND "%s",
                        rough ? 0.4 : 0.2, crate("box", "position='0 0.1 0' mass='2'", CUBE))));
        step_scene(self, 100);
        assert_near(mean_velocity(self, "/box").x, rough ? 0 : 3 - 0.2 * 9, 0.005);
        assert_near(centre_of(self, "/box").y, 0.1, 1e-4);
        assert_vec3_near(contact_force_on(self, "/box"), gz_v3(rough ? -6 : -3.6, 18, 0), 0.05);
        close_trial(self);
    }
}

static void threads_and_checkpoints_change_no_bit(void **state) {
    (void)state;
    same_bits_everywhere(a_box_on_a_mat(), 20);
    assert_resumes(a_box_on_a_mat(), 12, 30);
    assert_resumes(a_box_on_a_mat(), 60, 160);
    assert_resumes(a_box_on_a_mat(), 150, 160);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_that_hits_a_free_block_keeps_the_momentum),
        cmocka_unit_test(a_stack_on_a_mat_bears_its_weight_and_sleeps),
        cmocka_unit_test(a_body_slides_on_a_mat_only_beyond_its_friction),
        cmocka_unit_test(a_belt_carries_a_soft_block),
        cmocka_unit_test(a_thousandfold_load_is_borne_either_way_up),
        cmocka_unit_test(a_box_stands_on_a_cloth_on_a_slope),
        cmocka_unit_test(springs_that_buckle_within_a_step_are_reported),
        cmocka_unit_test(a_blow_wakes_a_sleeping_body_in_time),
        cmocka_unit_test(a_sleeping_body_falls_when_its_mat_is_removed),
        cmocka_unit_test(a_soft_block_can_be_added_to_a_rigid_scene),
        cmocka_unit_test(a_stray_state_leaves_the_bodies_as_they_were),
        cmocka_unit_test(a_box_rests_on_a_mat_under_every_loop_and_response),
        cmocka_unit_test(sofas_friction_holds_and_brakes_a_body),
        cmocka_unit_test(threads_and_checkpoints_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
