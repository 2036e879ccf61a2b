/* Users' plugins: how they are found, and what is said when they do not work. */
#include "support/testing.h"

#include <float.h>
#include <stdlib.h>

#define FOLDER BUILD_DIR "/tests/kit"
#define TWO_BALLS                                                                                  \
    "<CollisionPipeline/><Planted/><Repeat count='2'><Node><MechanicalObject/>"                    \
    "<SphereCollisionModel/></Node></Repeat></Node>"

static void a_library_that_cannot_load_gets_the_true_cause(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {FOLDER "/NEWER_VERSION.so", "version 2 of the plugin interface"},
        {FOLDER "/NO_ENTRY.so", "graze_plugin_entry is missing"},
        {FOLDER "/UNRESOLVED.so", "undefined symbol: function_that_no_library_has"},
        {write_scratch("notes.so", "only words"), "not a shared library"},
        {"absent.so", "No such file"},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        for (int verify = 0; verify < 2; verify++) {
            const outcome result =
                run_graze(verify ? "plugin verify %s" : "list --plugin %s", cases[i][0]);
            assert_int_equal(result.exit_code, 2);
            assert_contains(result.err, cases[i][1]);
        }
    }
}

static void a_required_plugin_is_found_on_the_plugin_path(void **state) {
    (void)state;
    const char *xml = "<Node><RequiredPlugin name='SOUND'/>" TWO_BALLS;
    assert_contains(refusal_of(xml), "not in a folder of GRAZE_PLUGIN_PATH");
    setenv("GRAZE_PLUGIN_PATH", "/absent:" FOLDER, 1);
    trial *scene = load_scene(xml);
    unsetenv("GRAZE_PLUGIN_PATH");
    step_scene(scene, 1);
    assert_string_equal(scene->simulation->engine.broad_phase->tag, "Planted");
    assert_int_equal(scene->world->pairs.count, 1);
    close_trial(scene);
}

static void a_plugin_that_fails_or_invents_an_id_is_named(void **state) {
    (void)state;
    write_scratch("two.scn", "<Node>" TWO_BALLS);
    for (int bad_id = 0; bad_id < 2; bad_id++) {
        const outcome result =
            run_graze("run two.scn --plugin " FOLDER "/%s.so", bad_id ? "BAD_ID" : "FAILS");
        assert_int_equal(result.exit_code, 1);
        assert_contains(result.err, "Planted");
    }
}

static void a_fast_math_plugin_leaves_subnormal_numbers_alone(void **state) {
    (void)state;
    trial *scene = open_trial();
    assert_ok(graze_context_load_plugin(scene->context, FOLDER "/FAST_MATH.so"));
    volatile double least_normal = DBL_MIN;
    assert_true(least_normal / 2 > 0);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_library_that_cannot_load_gets_the_true_cause),
        cmocka_unit_test(a_required_plugin_is_found_on_the_plugin_path),
        cmocka_unit_test(a_plugin_that_fails_or_invents_an_id_is_named),
        cmocka_unit_test(a_fast_math_plugin_leaves_subnormal_numbers_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
