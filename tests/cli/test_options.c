/* The options that every command reads alike. */
#include "support/testing.h"

static void options_stand_anywhere_and_take_either_form(void **state) {
    (void)state;
    const char *scene = write_scratch("empty.scn", "<Node dt='0.5'/>");
    const char *const forms[] = {"run %s --steps 3", "run --steps=3 %s", "run -steps 3 %s",
                                 "run --steps 1 %s --steps 3"};
    for (size_t i = 0; i < GZ_COUNT(forms); i++) {
        json_t *reply = graze_json(forms[i], scene);
        assert_near(json_number_value(json_object_get(reply, "steps")), 3, 0);
        json_decref(reply);
    }
    assert_contains(run_graze("run -h").out, "usage: graze run");
    assert_contains(run_graze("run -- --steps").err, "cannot read \"--steps\"");
}

static void an_abbreviation_or_a_wrong_value_is_refused(void **state) {
    (void)state;
    assert_contains(run_graze("run a.scn --step 3").err, "did you mean --steps?");
    assert_contains(run_graze("run a.scn --js").err, "unknown option --js");
    assert_contains(run_graze("run a.scn --steps").err, "--steps takes N");
    assert_contains(run_graze("run a.scn --json=1").err, "--json takes no value");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_stand_anywhere_and_take_either_form),
        cmocka_unit_test(an_abbreviation_or_a_wrong_value_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
