/* graze check, why and detect. */
#include "support/testing.h"

#include <string.h>

#define PROXIMITY                                                                                  \
    "<CollisionPipeline/><MinProximityIntersection alarmDistance='0.2' contactDistance='0.1'/>"
#define PENALTY PROXIMITY "<CollisionResponse response='PenalityContactForceField'/>"
#define FLOOR "<Node name='floor'><PlaneCollisionModel/></Node>"

static const char *body(const char *name, const char *place, const char *shape) {
    return format_text(
        "\n<Node name='%s'><RigidBody %s/><SphereCollisionModel radius='1' %s/></Node>", name,
        place, shape);
}

static const char *particle(const char *name, const char *state, const char *model) {
    return format_text("\n<Node name='%s'><CGImplicit/><MechanicalObject %s/><UniformMass "
                       "totalMass='1'/><%s/></Node>",
                       name, state, model);
}

static outcome on_scene(const char *command, const char *head, const char *first,
                        const char *second) {
    write_scratch("s.scn", format_text("<Node>%s%s%s</Node>", head, first, second));
    const outcome result = run_graze("%s", command);
    assert_int_equal(result.exit_code, 0);
    return result;
}

static const char *checked(const char *head, const char *first, const char *second) {
    return on_scene("check s.scn", head, first, second).err;
}

static void a_sound_scene_gets_no_warning_and_is_told_what_was_implied(void **state) {
    (void)state;
    const outcome result =
        on_scene("check s.scn", "<CollisionPipeline/>" FLOOR, body("a", "position='0 1 0'", ""),
                 body("b", "position='2 1 0' velocity='-500 0 0'", ""));
    assert_string_equal(result.err, "");
    assert_contains(result.out, "implied: AutoBroadPhase, BVHNarrowPhase, ConvexIntersection, "
                                "ImpulseResponse, RigidSolver");
}

static void check_warns_of_overlaps_and_of_models_that_nothing_can_hit(void **state) {
    (void)state;
    assert_contains(
        checked("<CollisionPipeline/>", body("a", "", ""), body("b", "position='1.5 0 0'", "")),
        "s.scn:3: warning: SphereCollisionModel in /b: it overlaps /a (line 2) by 0.5 at the "
        "start");
    assert_contains(
        checked("<CollisionPipeline/>", body("a", "", "group='1'"), body("b", "", "group='1'")),
        "s.scn:2: warning: SphereCollisionModel in /a: nothing can ever hit it");
    assert_contains(
        checked(PENALTY,
                "<Node><MeshTopology position='0 0 0 2 0 0 0 2 0' triangles='0 1 2'/>"
                "<MechanicalObject/><TriangleCollisionModel/><PointCollisionModel/></Node>",
                "<Node><MeshTopology position='.5 .5 -1 .5 .5 1 5 5 0' triangles='0 1 2'/>"
                "<MechanicalObject/><TriangleCollisionModel/></Node>"),
        "1 pairs of triangles cross");
}

static void check_warns_of_tunnelling_from_the_speed_that_clears_both_shapes(void **state) {
    (void)state;
    const char *head = "<CollisionPipeline/><RigidSolver continuous='false'/>",
               *target = body("b", "position='9 0 0'", "");
    /* Two radii and the alarm distance are 2.02, and a step is 0.01 s. */
    assert_string_equal(checked(head, body("a", "velocity='201 0 0'", ""), target), "");
    assert_contains(checked(head, body("a", "velocity='203 0 0'", ""), target),
                    "s.scn:2: warning: SphereCollisionModel in /a: at 203 m/s");
    assert_contains(checked(head, body("a", "position='9 3000 0'", ""),
                            body("b", "position='9 0 0' motion='static'", "")),
                    "can tunnel");
}

static void check_warns_of_a_stiffness_that_an_explicit_step_cannot_hold(void **state) {
    (void)state;
    /* k = k1 k2 / 0.1 passes 4 m / dt^2 = 40,000 where k1 k2 = 4,000. */
    const char *other =
        particle("b", "position='1 0 0'", "PointCollisionModel contactStiffness='100'");
    assert_string_equal(
        checked(PENALTY, particle("a", "", "PointCollisionModel contactStiffness='39'"), other),
        "");
    assert_contains(
        checked(PENALTY, particle("a", "", "PointCollisionModel contactStiffness='41'"), other),
        "unstable at this dt");
    assert_contains(checked("<CollisionPipeline/>\n<MinProximityIntersection alarmDistance='0.1' "
                            "contactDistance='0.2'/>",
                            "", ""),
                    "s.scn:2: warning: MinProximityIntersection in /: contactDistance (0.2) is "
                    "above alarmDistance (0.1)");
}

static const char *checked_mesh(const char *triangles) {
    return checked(
        "<CollisionPipeline/>", body("a", "position='9 9 9'", ""),
        format_text(
            "<TriangleCollisionModel position='0 0 0 1 0 0 0 1 0 0 0 1 2 0 0' triangles='%s'/>",
            triangles));
}

static void check_warns_of_faulty_triangles(void **state) {
    (void)state;
    assert_string_equal(checked_mesh("0 2 1  0 1 3  1 2 3  2 0 3"), "");
    assert_contains(checked_mesh("0 1 2  0 3 1  1 3 2  2 3 0"), "closed mesh is inside-out");
    assert_contains(checked_mesh("0 2 1  0 1 3  1 2 3  2 3 0"),
                    "inside-out against their neighbour at 3 edges");
    assert_contains(checked_mesh("0 2 1  1 0 2"), "duplicate triangles: 1; the first is number 1");
    assert_contains(checked_mesh("0 2 1  0 1 4"),
                    "degenerate triangles, with no area: 1; the first is number 1");
}

static void why_names_the_stage_that_drops_a_pair(void **state) {
    (void)state;
    const char *bare = "<CollisionPipeline/>", *a = body("a", "", ""),
               *point = particle("b", "position='1 1 0.1'", "PointCollisionModel");
    const char *triangle = "<Node name='a'>"
                           "<MeshTopology position='1.1 0 0 3 0 0 1.1 2 0' triangles='0 1 2'/>"
                           "<MechanicalObject/><TriangleCollisionModel/></Node>";
    const char *const cases[][4] = {
        {"", a, body("b", "", ""), "no pipeline"},
        {bare, a, "<Node name='b' activated='0'/>", "inactive: the node b"},
        {bare, a, "<Node name='b'/>", "no models"},
        {bare, a, body("b", "", "active='0'"), "inactive"},
        {bare, body("a", "", "group='4'"), body("b", "", "group='4'"), "group"},
        {bare, body("a", "motion='static'", ""), body("b", "motion='static'", ""), "both static"},
        {bare, a, body("b", "position='0 5 0'", ""),
         "boxes apart: their boxes are 3 apart along y"},
        {bare, a, body("b", "position='1.5 2 0'", ""),
         "elements apart: the nearest elements, 0 and 0, are 0.5 apart"},
        {bare, particle("a", "", "PointCollisionModel"), point, "no test: DiscreteIntersection"},
        {PENALTY, triangle, point, "filtered"},
        {PROXIMITY, particle("a", "position='1 1 0'", "PointCollisionModel"), point, "no response"},
        {bare, a, body("b", "position='1.75 0 0'", ""),
         "contact: 1 contact, the nearest with a gap of -0.25"},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        assert_contains(on_scene("why s.scn /a b", cases[i][0], cases[i][1], cases[i][2]).out,
                        format_text("  %s", cases[i][3]));
    }
    assert_contains(on_scene("why s.scn a floor --step 100 --json", "<CollisionPipeline/>" FLOOR,
                             body("a", "position='0 2 0'", ""), "")
                        .out,
                    "\"contact\"");
    assert_contains(run_graze("why s.scn /a /flor").err, "did you mean \"/floor\"?");
}

static void detect_lists_models_pairs_and_points(void **state) {
    (void)state;
    on_scene("check s.scn", "<CollisionPipeline/>" FLOOR, body("a", "position='3 0.5 0'", ""), "");
    json_t *found = graze_json("detect s.scn --points");
    const char *node;
    int first, second;
    double top, x, y, up, distance;
    assert_int_equal(json_unpack(found, "{s[{sn}{ss s[F]}] s[[ii]!] s[{s[{s[FF] s[FF] sF}!]}!]}",
                                 "models", "min", "node", &node, "max", &top, "broad_pairs", &first,
                                 &second, "contacts", "points", "position", &x, &y, "normal",
                                 &(double){0}, &up, "distance", &distance),
                     0);
    assert_string_equal(node, "/a");
    assert_near(top, 4.01, 1e-6);
    assert_true(first == 0 && second == 1);
    assert_vec3_near(gz_v3(x, y, distance), gz_v3(3, -0.25, -0.5), 1e-12);
    assert_near(up, 1, 1e-12);
    json_decref(found);
}

static void bad_usage_gets_exit_code_2_and_a_suggestion(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"detcet", "did you mean \"detect\""},
        {"detect", "too few arguments"},
        {"detect s.scn --pionts", "--points"},
        {"detect s.scn --threads 0", "whole number from 1"},
        {"detect s.scn --set x", "KEY=VALUE"},
        {"detect absent.scn", "No such file"},
        {"describe RigidBdy", "\"RigidBody\""},
        {"detect pyramid --broad-phase RigidBody", "is no broad phase"},
        {"list >/dev/full", "No space left"},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        const outcome result = run_graze("%s", cases[i][0]);
        assert_int_equal(result.exit_code, 2);
        assert_contains(result.err, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_scene_gets_no_warning_and_is_told_what_was_implied),
        cmocka_unit_test(check_warns_of_overlaps_and_of_models_that_nothing_can_hit),
        cmocka_unit_test(check_warns_of_tunnelling_from_the_speed_that_clears_both_shapes),
        cmocka_unit_test(check_warns_of_a_stiffness_that_an_explicit_step_cannot_hold),
        cmocka_unit_test(check_warns_of_faulty_triangles),
        cmocka_unit_test(why_names_the_stage_that_drops_a_pair),
        cmocka_unit_test(detect_lists_models_pairs_and_points),
        cmocka_unit_test(bad_usage_gets_exit_code_2_and_a_suggestion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
