/* graze plugin verify, on plugins with planted faults. */
#include "support/testing.h"

#include <string.h>

#define PLANTED BUILD_DIR "/tests/kit/%s.so"

static void a_sound_plugin_passes(void **state) {
    (void)state;
    json_t *result = graze_json("plugin verify " PLANTED " --timeout 120", "SOUND");
    assert_true(json_is_true(json_object_get(result, "passed")));
    json_decref(result);
}

static void each_fault_is_caught_and_shrunk_to_a_trace_that_shows_it_again(void **state) {
    (void)state;
    const struct {
        const char *fault, *cause;
        int frames, boxes;
    } planted[] = {
        {"OPEN_INTERVALS", "missed the pair 0, 1", 1, 2},
        {"HUGE_BOX", "missed the pair 0, 1", 1, 2},
        {"STALE_COUNT", "missed the pair 0, 1", 2, 3},
        {"CELL_OVERFLOW", "missed the pair 0, 1", 1, 2},
        {"CRASH", "crashed", 1, 5},
        {"HANG", "hung", 1, 0},
        {"BAD_ID", "an id that no box has", 1, 2},
        {"REPEATS", "twice", 1, 2},
        {"FAILS", "failed with status 5", 1, 0},
    };
    for (size_t i = 0; i < GZ_COUNT(planted); i++) {
        const int patience = strcmp(planted[i].fault, "HANG") == 0 ? 3 : 120;
        const outcome found =
            run_graze("plugin verify " PLANTED " --json --timeout %d", planted[i].fault, patience);
        assert_int_equal(found.exit_code, 1);
        json_t *result = json_loads(found.out, 0, NULL);
        const char *cause;
        int frames, boxes;
        assert_int_equal(json_unpack(result, "{s[{s{ss si si}}]}", "broad_phases", "failure",
                                     "cause", &cause, "frames", &frames, "boxes", &boxes),
                         0);
        assert_contains(cause, planted[i].cause);
        assert_int_equal(frames, planted[i].frames);
        assert_int_equal(boxes, planted[i].boxes);
        json_decref(result);

        const char *replay =
            "plugin verify " PLANTED " --timeout %d --replay Planted-failure.boxes";
        assert_int_equal(run_graze(replay, "SOUND", 120).exit_code, 0);
        assert_contains(run_graze(replay, planted[i].fault, patience).out, planted[i].cause);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_plugin_passes),
        cmocka_unit_test(each_fault_is_caught_and_shrunk_to_a_trace_that_shows_it_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
