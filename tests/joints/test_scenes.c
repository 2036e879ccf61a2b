/* Joints in a scene's life: errors, edits, checkpoints, outputs, robots and the bundled scenes. */
#include "joint_scenes.h"

#include <string.h>

#define TWO LUMP("a", "0 0 0", "1") LUMP("b", "1 0 0", "1") BODY("post", "motion='static'", "")
#define AT "anchor='0 0 0' "

static void bad_joints_and_keys_are_refused_with_their_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {JOINT("Hinge", "j", AT "body1='@/c'"), "leads to no state"},
        {JOINT("Hinge", "j", AT "body1='@/a' body2='@/a'"), "are one body"},
        {JOINT("Fixed", "j", AT "body1='@/post'"), "no dynamic body"},
        {JOINT("Ball", "j", "body1='@/a'"), "\"anchor\" is missing"},
        {JOINT("Slider", "j", AT "body1='@/a' axis='0 0 0'"), "\"axis\""},
        {JOINT("Hinge", "j", AT "body1='@/a' limits='1 0'"), "above its high"},
        {JOINT("Hinge", "j", AT "body1='@/a' targetSpeed='1'"), "\"maxForce\" is missing"},
        {JOINT("Hinge", "j", AT "body1='@/a' targetSpeed='1' targetPosition='1' maxForce='1'"),
         "not both"},
        {JOINT("Distance", "j", AT "body1='@/a' anchor2='0 0 0'"), "BallJoint"},
        {JOINT("Ball", "j", AT "body1='@/a'") KEYS("j", "targetSpeed", "0", "1"), "has no motor"},
        {KEYS("/a", "position", "0", "1 2 3"), "no kinematic RigidBody"},
        {JOINT("Hinge", "j", AT "body1='@/a' maxForce='1'") KEYS("j", "targetSpeed", "1 1", "1 2"),
         "must rise"},
        {JOINT("Hinge", "j", AT "body1='@/a' maxForce='1'") KEYS("j", "targetSpeed", "1 2", "1"),
         "1 numbers"},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        assert_contains(refusal_of(format_text(SCENE(TWO "%s"), cases[i][0])), cases[i][1]);
    }
}

#define WINCH                                                                                      \
    LUMP("hook", "0 3 0", "2")                                                                     \
    BODY("load", "position='0 2 0' mass='3'", CUBE)                                                \
    FLOOR JOINT("Slider", "winch",                                                                 \
                "body2='@/hook' anchor='0 3 0' targetPosition='0' maxForce='99'")                  \
        JOINT("Ball", "eye", "body1='@/hook' body2='@/load' anchor='0 3 0'")

static void a_new_target_wakes_a_mechanism_and_a_refused_edit_does_not(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(WINCH));
    step_scene(scene, 100);
    assert_int_equal(graze_set_attribute(scene->simulation, "/winch.limits", "1 0"),
                     GRAZE_BAD_INPUT);
    assert_int_equal(
        graze_add(scene->simulation, "/", JOINT("Fixed", "k", AT "body1='@/load'") "<Nonsense/>"),
        GRAZE_BAD_INPUT);
    step_scene(scene, 1);
    assert_true(state_in(scene, "/load")->asleep);
    assert_near(joint_at(scene, "/winch").effort, 5 * G, 1e-6);
    assert_ok(graze_set_attribute(scene->simulation, "/winch.targetPosition", "0.1"));
    step_scene(scene, 200);
    assert_near(position_of(scene, "/load").y, 2.1, 1e-4);
    assert_true(state_in(scene, "/load")->asleep);
    close_trial(scene);
}

static void removing_a_body_removes_its_joints_and_their_keys(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(WINCH KEYS("winch", "targetPosition", "0", "0")));
    step_scene(scene, 100);
    assert_ok(graze_remove(scene->simulation, "/hook"));
    assert_false(graze_joint_exists(scene->simulation, 0) ||
                 graze_joint_exists(scene->simulation, 1));
    step_scene(scene, 10);
    assert_near(velocity_of(scene, "/load").y, -0.1 * G, 1e-6);
    close_trial(scene);
}

static void a_checkpoint_keeps_turns_breaks_and_edits(void **state) {
    (void)state;
    static const char xml[] = SCENE(WINCH LUMP("fan", "5 5 0", "1") JOINT(
        "Hinge", "shaft",
        "body2='@/fan' anchor='5 5 0' targetSpeed='50' maxForce='20' limits='0 100'"));
    trial *scene = load_scene(xml);
    for (int i = 0; i < 3; i++) {
        assert_resumes(scene, xml);
    }
    assert_ok(graze_add(
        scene->simulation, "/",
        FIXED(
            "tie",
            JOINT(
                "Distance", "j",
                "body1='@/fan' body2='@/load' anchor='5 5 0' anchor2='0 2.5 0' stiffness='9' rest='1'"))));
    assert_resumes(scene, xml);
    assert_ok(graze_set_attribute(scene->simulation, "/eye.breakForce", "1"));
    assert_resumes(scene, xml);
    assert_resumes(scene, xml);
    assert_ok(graze_remove(scene->simulation, "/hook"));
    assert_ok(graze_add(scene->simulation, "/", JOINT("Ball", "pin", AT "body1='@/load'")));
    assert_ok(graze_remove(scene->simulation, "/tie"));
    assert_resumes(scene, xml);
    assert_near(joint_at(scene, "/shaft").position, 100, 1e-6);
    close_trial(scene);
}

static void a_joint_between_two_sleepers_makes_them_one_and_parts_their_shapes(void **state) {
    (void)state;
    static const char xml[] =
        SCENE(FLOOR BODY("a", "position='0 0.5 0'", CUBE) BODY("b", "position='0 1.5 0'", CUBE));
    trial *scene = load_scene(xml);
    step_scene(scene, 200);
    assert_ok(graze_add(scene->simulation, "/",
                        JOINT("Slider", "s", AT "body1='@/a' body2='@/b' limits='-0.5 0'")));
    assert_resumes(scene, xml);
    step_scene(scene, 100);
    assert_near(position_of(scene, "/b").y, 1, 0.01);
    assert_ok(graze_set_attribute(scene->simulation, "/s.collide", "true"));
    step_scene(scene, 200);
    assert_near(position_of(scene, "/b").y, 1.5, 0.01);
    close_trial(scene);
}

#define PENDULUM(name, z, more)                                                                    \
    BODY(name, "position='1 1.5 " z "' " more, BALL("radius='0.1'"))                               \
    JOINT("Ball", name "_eye", "body2='@/" name "' anchor='0 1.5 " z "'")

static void a_mechanism_is_not_moved_by_another_that_divides_its_step(void **state) {
    (void)state;
    trial *alone = after(30, SCENE(PENDULUM("calm", "0", "")));
    trial *both =
        after(30, SCENE(PENDULUM("calm", "0", "") PENDULUM("wild", "5", "velocity='0 -20 0'")
                            FIXED("stop", BALL("center='0 0.5 5' radius='0.1'"))));
    assert_true(position_of(both, "/wild").x > 0);
    assert_vec3_near(position_of(both, "/calm"), position_of(alone, "/calm"), 1e-8);
    close_trial(alone);
    close_trial(both);
}

static void threads_and_simd_change_no_bit(void **state) {
    (void)state;
    same_bits_everywhere(
        SCENE(
            FLOOR
            "<Repeat index='k' count='42'><Node><Repeat index='i' count='10'>" BODY("l{i}", "position='{0.3*i} {0.2 + 0.02*k} {k}' velocity='0 {sin(i + k)} 0'", BALL("radius='0.1'")) "</Repeat><Repeat index='i' count='9'>" JOINT(
                "Ball", "j{i}",
                "body1='@./l{i}' body2='@./l{i + 1}' anchor='{0.3*i + 0.15} {0.2 + 0.02*k} {k}' axis='1 0 0' cone='0.2'") "</Repeat>" JOINT("Distance",
                                                                                                                                            "bow",
                                                                                                                                            "body1='@./l0' body2='@./l9' anchor='0 1 {k}' anchor2='3 1 {k}' stiffness='50'") "</Node></Repeat>"),
        40);
}

static void the_commands_know_joints(void **state) {
    (void)state;
    write_scratch(
        "door.scn",
        SCENE(BODY("a", "motion='static'", CUBE) BODY(
            "b", "position='0.9 0 0' mass='1'",
            CUBE) "<HingeJoint body1='@/a' body2='@/b' anchor='0.9 0 0' limits='0.1 1' breakForce='1'/>"));
    assert_contains(run_graze("why door.scn /a /b").out,
                    "the HingeJoint /HingeJoint (line 1) joins");
    assert_contains(run_graze("check door.scn").err, "outside its limits of 0.1 to 1");
    assert_int_equal(
        run_graze("run door.scn --steps 2 --sample 0,2 --joints j.csv --events e.csv").exit_code,
        0);
    assert_string_equal(
        read_text(scratch_path("j.csv")),
        "step,time,joint,position,speed,effort,fx,fy,fz,tx,ty,tz\n0,0,/HingeJoint,0,0,,0,0,0,0,0,0\n2,0.02,/HingeJoint,,,,0,0,0,0,0,0\n");
    assert_contains(read_text(scratch_path("e.csv")), "1,0.01,break,/HingeJoint,\n");
}

#define ROBOT(file, attributes)                                                                    \
    SCENE_WITH("gravity='0 0 -9.81'", FIXED("r", "<URDFModel filename='" file "' " attributes "/>"))
#define ARM SOURCE_DIR "/tests/samples/robots/arm.urdf"

static void a_robot_has_its_files_masses_shapes_and_limits(void **state) {
    (void)state;
    trial *scene = open_trial();
    assert_ok(graze_context_override(scene->context, "URDFModel.hold", "true"));
    assert_ok(graze_context_override(scene->context, "/r/ram/reach.targetPosition", "0.2"));
    assert_ok(try_scene(scene, ROBOT(ARM, "fixedBase='true'")));
    const gz_body *upper = state_in(scene, "/r/upper")->body;
    const gz_quat rpy = gz_quat_from_degrees(gz_scale(gz_v3(0.3, 0.2, 0.1), 180 / GZ_PI));
    const gz_vec3 own = gz_unrotate(upper->principal->rotation, gz_rotate(rpy, gz_v3(1, 0, 0)));
    assert_vec3_near(
        gz_unrotate(rpy, gz_rotate(upper->principal->rotation, gz_mul_each(upper->moments, own))),
        gz_v3(0.03, 0.01, 0), 1e-12);
    step_scene(scene, 200);
    assert_near(joint_at(scene, "/r/upper/shoulder").effort, -G * (4 * 0.25 + 0.7), 1e-3);
    assert_vec3_near(gz_model_pose(gz_model_at(scene->world, 2), 0).position, gz_v3(0.8, 0, 1),
                     1e-4);
    assert_near(
        fabs(gz_rotate(gz_model_pose(gz_model_at(scene->world, 1), 0).rotation, gz_v3(0, 1, 0)).x),
        1, 1e-6);
    assert_ok(graze_set_attribute(scene->simulation, "/r/upper/shoulder.maxForce", "0"));
    step_scene(scene, 200);
    assert_near(joint_at(scene, "/r/upper/shoulder").position, 0.5, 1e-6);
    close_trial(scene);
}

#define MASS                                                                                       \
    "<inertial><mass value='1'/><inertia ixx='1' ixy='0' ixz='0' iyy='1' iyz='0' izz='1'/></inertial>"
#define LINKS(type, more)                                                                          \
    "<link name='a'>" MASS "</link><link name='b'>" MASS "</link><joint name='j' type='" type      \
    "'><parent link='a'/><child link='b'/>" more "</joint>"
#define MESH(file)                                                                                 \
    "<link name='a'>" MASS "<collision><geometry><mesh filename='" file                            \
    "' scale='2 2 2'/></geometry></collision></link>"

static void what_a_robots_file_cannot_mean_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {LINKS("planar", ""), "\"planar\", which is not supported"},
        {LINKS("continuous", "<mimic joint='k'/>"), "<mimic>"},
        {LINKS("revolute", ""), "needs a <limit>"},
        {LINKS("fixed", "<origin xyz='${x} 0 0'/>"), "xacro"},
        {LINKS("fixed", "") "<link name='c'/>", "no joint ties the link \"c\""},
        {"<link name='a'/>", "has no mass"},
        {MESH("package://none/a.stl"), "cannot find the mesh \"package://none/a.stl\""},
        {MESH("shell.dae"), "shell.dae\" has no extension of a mesh format"},
    };
    write_scratch("shell.dae", "<COLLADA/>");
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        write_scratch("bad.urdf", format_text("<robot>\n%s</robot>", cases[i][0]));
        const char *refusal = refusal_of(ROBOT("bad.urdf", ""));
        assert_contains(refusal, "bad.urdf:2: error");
        assert_contains(refusal, cases[i][1]);
    }
}

static void a_link_whose_inertia_is_only_rounding_is_a_point(void **state) {
    (void)state;
    write_scratch("point.urdf",
                  "<robot><link name='a'><inertial><mass value='2'/><inertia ixx='0' ixy='2e-35' "
                  "ixz='0' iyy='0' iyz='0' izz='0'/></inertial></link></robot>");
    trial *scene = load_scene(ROBOT("point.urdf", ""));
    assert_vec3_near(state_in(scene, "/r/a")->body->moments, gz_v3(2e-8, 2e-8, 2e-8), 1e-15);
    close_trial(scene);
}

static void a_robots_mesh_is_a_hull_that_is_found_by_its_package(void **state) {
    (void)state;
    const char *mesh = write_scratch("tip.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    const char *package = strrchr(mesh, '/');
    while (package[-1] != '/') {
        package--;
    }
    write_scratch("mesh.urdf", format_text("<robot>" MESH("package://%s") "</robot>", package));
    trial *scene = load_scene(ROBOT("mesh.urdf", ""));
    assert_int_equal(gz_model_at(scene->world, 0)->kind, GZ_HULL);
    assert_near(scene->world->boxes[0].max[0], 2, 0.1);
    close_trial(scene);
}

static void the_bundled_machines_do_their_jobs(void **state) {
    (void)state;
    trial *scene = load_file(SOURCE_DIR "/scenes/wrecking-ball.scn");
    assert_near(step_for_gap(scene, 250), 0, 2e-3);
    assert_true(position_of(scene, "/brick3_2").x > 2);
    close_trial(scene);
    scene = load_file(SOURCE_DIR "/scenes/cart.scn");
    assert_near(step_for_gap(scene, 800), 0, 1e-3);
    assert_true(position_of(scene, "/chassis").x > 9 && position_of(scene, "/chassis").y > 0.4);
    close_trial(scene);
    scene = load_file(SOURCE_DIR "/scenes/pick-and-place.scn");
    const char *events = events_of(scene, 2000);
    assert_contains(events, "end /counter /part0");
    assert_contains(events, "end /counter /part1");
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_joints_and_keys_are_refused_with_their_cause),
        cmocka_unit_test(a_new_target_wakes_a_mechanism_and_a_refused_edit_does_not),
        cmocka_unit_test(removing_a_body_removes_its_joints_and_their_keys),
        cmocka_unit_test(a_checkpoint_keeps_turns_breaks_and_edits),
        cmocka_unit_test(a_joint_between_two_sleepers_makes_them_one_and_parts_their_shapes),
        cmocka_unit_test(a_mechanism_is_not_moved_by_another_that_divides_its_step),
        cmocka_unit_test(threads_and_simd_change_no_bit),
        cmocka_unit_test(the_commands_know_joints),
        cmocka_unit_test(a_robot_has_its_files_masses_shapes_and_limits),
        cmocka_unit_test(what_a_robots_file_cannot_mean_is_refused_with_its_line),
        cmocka_unit_test(a_link_whose_inertia_is_only_rounding_is_a_point),
        cmocka_unit_test(a_robots_mesh_is_a_hull_that_is_found_by_its_package),
        cmocka_unit_test(the_bundled_machines_do_their_jobs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
