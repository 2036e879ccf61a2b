/* Param, Repeat, expressions, includes and overrides. */
#include "support/testing.h"

#include <string.h>
#include <sys/stat.h>

static const char *point_at(const char *x) {
    return format_text("<Node><Param name='n' value='4'/><Param name='half' value='n / 2'/>"
                       "<MechanicalObject position='%s 0 0'/></Node>",
                       x);
}

static double value_of(const char *expression) {
    trial *scene = load_scene(point_at(expression));
    const double value = state_in(scene, "/")->x[0];
    close_trial(scene);
    return value;
}

static void expressions_follow_the_usual_rules(void **state) {
    (void)state;
    assert_near(value_of("{1 + 2 * 3 - 8 / n}"), 5, 0);
    assert_near(value_of("{-(1 - half) * -3}"), -3, 0);
    assert_near(value_of("{7 % n}{-1 % n}"), 33, 0);
    assert_near(value_of("{floor(2.7) + sqrt(n) + min(5, 1, 3) + max(1, n)}"), 9, 0);
    assert_near(value_of("{sin(pi / 6) + cos(pi)}"), -0.5, 1e-15);
    /* The first output of splitmix64 from a seed of zero is 0xe220a8397b1dcdaf. */
    assert_near(value_of("{random(0)}"), (double)(0xe220a8397b1dcdafU >> 11) * 0x1p-53, 0);
}

static void a_bad_expression_is_named_with_its_cause(void **state) {
    (void)state;
    assert_contains(refusal_of(point_at("{hafl}")), "did you mean \"half\"");
    assert_contains(refusal_of(point_at("{1 / 0}")), "not a finite number");
    assert_contains(refusal_of(point_at("{(1 + 2}")), "not closed");
    assert_contains(refusal_of(point_at("{1 +}")), "missing");
    assert_contains(refusal_of(point_at("{2 n}")), "not expected");
    assert_contains(refusal_of(point_at("{tan(1)}")), "\"tan\"");
    assert_contains(refusal_of(point_at("{1")), "has no }");
}

static void repeats_nest_and_params_end_with_their_node(void **state) {
    (void)state;
    trial *scene =
        load_scene("<Node dt='{step}'><Param name='step' value='0.5'/>"
                   "<Param name='at' value='1 -2 3'/><Repeat index='i' count='3'>"
                   "<Repeat index='j' count='{i}'><Param name='step' value='{10*i+j}'/>"
                   "<Node name='p{i}'><MechanicalObject position='{step} 0 0' velocity='{at}'/>"
                   "</Node></Repeat></Repeat></Node>");
    assert_int_equal(scene->world->states.count, 3);
    assert_near(state_in(scene, "/p1")->x[0], 10, 0);
    assert_near(state_in(scene, "/p2[2]")->x[0], 21, 0);
    assert_near(state_in(scene, "/p2")->v[1], -2, 0);
    assert_near(scene->world->dt, 0.5, 0);
    close_trial(scene);
}

static void a_scene_past_the_limit_is_refused_before_it_is_built(void **state) {
    (void)state;
    assert_contains(refusal_of("<Node><Repeat count='1e12'><Node/></Repeat></Node>"), "20 million");
    assert_contains(refusal_of("<Node><Repeat index='i' count='7000'><Repeat count='{i}'>"
                               "<MechanicalObject/></Repeat></Repeat></Node>"),
                    "20 million");
    assert_contains(refusal_of("<Node><Repeat count='2.5'/></Node>"), "whole number");
}

static void a_fault_in_a_repeat_is_reported_once(void **state) {
    (void)state;
    const char *messages =
        refusal_of("<Node><Repeat index='i' count='50'><Node name='n{i}'>"
                   "<SphereCollisionModel radius='{-1-i}'/></Node></Repeat></Node>");
    assert_null(strstr(strstr(messages, "error") + 1, "error"));
}

static void an_include_replaces_only_what_is_spelt_out(void **state) {
    (void)state;
    write_scratch(
        "part.xml",
        "<Node name='part'><MechanicalObject name='a' position='1 0 0'/>"
        "<Node name='inner'><MechanicalObject name='b' position='1 0 0' dy='1'/></Node></Node>");
    trial *scene =
        load_scene("<Node><include href='part.xml' name='one' dy='5' b__position='7 0 0' dz='3'/>"
                   "<include href='part.xml'/></Node>");
    assert_vec3_near(gz_load3(state_in(scene, "/one")->x), gz_v3(1, 0, 0), 0);
    assert_vec3_near(gz_load3(state_in(scene, "/one/inner")->x), gz_v3(7, 5, 0), 0);
    assert_vec3_near(gz_load3(state_in(scene, "/part/inner")->x), gz_v3(1, 1, 0), 0);
    assert_contains(scene->messages, "warning: \"dz\" has no effect");
    close_trial(scene);
}

static void groups_are_spliced_and_merges_are_merged(void **state) {
    (void)state;
    assert_int_equal(mkdir(scratch_path("Objects"), 0700), 0);
    write_scratch("Objects/Dot.xml",
                  "<Node name='Group'><MechanicalObject name='m' position='1 0 0'/></Node>");
    write_scratch("Objects/patch.xml",
                  "<Node name='_Merge_' dt='0.25'><Node name='a'>"
                  "<MechanicalObject name='m' velocity='0 4 0'/></Node></Node>");
    trial *scene = load_scene("<Node><Node name='a'><Dot position='2 0 0'/></Node>"
                              "<include href='Objects\\patch.xml'/></Node>");
    assert_int_equal(scene->world->states.count, 1);
    assert_near(state_in(scene, "/a")->x[0], 2, 0);
    assert_near(state_in(scene, "/a")->v[1], 4, 0);
    assert_near(scene->world->dt, 0.25, 0);
    close_trial(scene);
}

static void includes_that_never_end_are_refused(void **state) {
    (void)state;
    write_scratch("a.xml", "<Node><include href='b.xml'/></Node>");
    write_scratch("b.xml", "<Node>\n<include href='./a.xml'/></Node>");
    assert_contains(refusal_of("<Node><include href='a.xml'/></Node>"), "b.xml:2: error");
    for (int i = 0; i < 70; i++) {
        write_scratch(format_text("%d.xml", i),
                      format_text("<Node><include href='%d.xml'/></Node>", i + 1));
    }
    assert_contains(refusal_of("<Node><include href='0.xml'/></Node>"), "limit of 64");
    assert_contains(refusal_of("<Node><include href='absent.xml'/></Node>"), "absent.xml");
}

static trial *overridden(const char *key, const char *value, graze_status expected) {
    trial *scene = open_trial();
    assert_ok(graze_context_override(scene->context, key, "1 1 1"));
    assert_ok(graze_context_override(scene->context, key, value));
    assert_int_equal(try_scene(scene, "<Node><Param name='at' value='1 0 0'/>"
                                      "<Node name='a'><MechanicalObject position='{at}'/></Node>"
                                      "<Node name='b'><MechanicalObject name='m'/></Node></Node>"),
                     expected);
    return scene;
}

static void the_last_override_of_a_param_class_or_component_wins(void **state) {
    (void)state;
    const struct {
        const char *key;
        double a, b;
    } cases[] = {{"at", 5, 0},
                 {"MechanicalObject.position", 5, 5},
                 {"/b/m.position", 1, 5},
                 {"/a/MechanicalObject.position", 5, 0}};
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        trial *scene = overridden(cases[i].key, "5 0 0", GRAZE_OK);
        assert_near(state_in(scene, "/a")->x[0], cases[i].a, 0);
        assert_near(state_in(scene, "/b")->x[0], cases[i].b, 0);
        close_trial(scene);
    }
    trial *scene = overridden("Node.gravity", "0 0 -3", GRAZE_OK);
    assert_near(scene->world->gravity.z, -3, 0);
    close_trial(scene);
}

static void an_override_that_sets_nothing_is_an_error(void **state) {
    (void)state;
    const char *const cases[][2] = {{"height", "nothing to set"},
                                    {"/c/m.position", "nothing to set"},
                                    {"MechanicalObject.positon", "did you mean \"position\""}};
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        trial *scene = overridden(cases[i][0], "1", GRAZE_BAD_INPUT);
        assert_contains(scene->messages, cases[i][1]);
        close_trial(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_follow_the_usual_rules),
        cmocka_unit_test(a_bad_expression_is_named_with_its_cause),
        cmocka_unit_test(repeats_nest_and_params_end_with_their_node),
        cmocka_unit_test(a_scene_past_the_limit_is_refused_before_it_is_built),
        cmocka_unit_test(a_fault_in_a_repeat_is_reported_once),
        cmocka_unit_test(an_include_replaces_only_what_is_spelt_out),
        cmocka_unit_test(groups_are_spliced_and_merges_are_merged),
        cmocka_unit_test(includes_that_never_end_are_refused),
        cmocka_unit_test(the_last_override_of_a_param_class_or_component_wins),
        cmocka_unit_test(an_override_that_sets_nothing_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
