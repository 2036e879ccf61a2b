/* graze query: its answers, and its errors. */
#include "support/testing.h"

#define STILL " 0 0 0 1 "

static const char *const falling_vertex =
    "vf .2 1 .2  0 0 0  1 0 0  0 0 1   .2 -3 .2  0 0 0  1 0 0  0 0 1\n";

static double number_in(const json_t *results, size_t line, const char *key) {
    const json_t *value = json_object_get(json_array_get(results, line), key);
    assert_true(json_is_number(value));
    return json_number_value(value);
}

static void each_line_gets_its_answer(void **state) {
    (void)state;
    write_scratch("a square.obj", "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nf 1 2 3 4\n");
    const char *path = write_scratch(
        "all.txt",
        format_text("\xEF\xBB\xBF# A comment, and then a blank line, ended by CR.\r\r%s"
                    "ee 0 1 0  1 1 0  0 0 0  0 0 1   0 2 0  1 2 0  0 0 0  0 0 1\n"
                    "distance hull 2 0 0 0 0 1 0  0 0 0  0 0 3 3  capsule 0.5 2  -4 0 0" STILL
                    "\r\n"
                    "mesh square a square.obj \n"
                    "meshes square 0 0 0" STILL "square 0.1 0 0.2  1 0 0 1",
                    falling_vertex));
    json_t *reply = graze_json("query %s", path);
    const json_t *results = json_object_get(reply, "results");
    assert_int_equal(json_array_size(results), 5);
    assert_true(json_is_true(json_object_get(json_array_get(results, 0), "hit")));
    assert_true(number_in(results, 0, "time") <= 0.25 && number_in(results, 0, "time") > 0.24);
    assert_true(json_is_false(json_object_get(json_array_get(results, 1), "hit")));
    assert_near(number_in(results, 2, "distance"), 2.5, 1e-12);
    assert_true(json_is_null(json_array_get(results, 3)));
    /* Along the cut, one square changes triangle at x = 0.2 and the other at 0.1. */
    assert_near(number_in(results, 4, "pairs"), 3, 0);
    assert_true(json_number_value(json_object_get(reply, "ns_per_query")) > 0);
    json_decref(reply);
}

static void a_file_in_utf16_reads_the_same(void **state) {
    (void)state;
    char bytes[256] = {(char)0xff, (char)0xfe};
    for (size_t i = 0; falling_vertex[i]; i++) {
        bytes[2 + 2 * i] = falling_vertex[i];
    }
    json_t *reply = graze_json(
        "query %s", write_scratch_bytes("wide.txt", bytes, 2 + 2 * strlen(falling_vertex)));
    assert_near(number_in(json_object_get(reply, "results"), 0, "time"), 0.25, 0.01);
    json_decref(reply);
}

static void without_json_an_answer_is_a_line(void **state) {
    (void)state;
    const char *path =
        write_scratch("one.txt", "distance box 1 1 1  0 0 0" STILL "sphere 1  0 1.5 0" STILL);
    assert_string_equal(run_graze("query %s", path).out,
                        "distance -0.5  normal 0 1 0  a 0 1 0  b 0 0.5 0\n");
}

static void every_bad_line_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"distanse sphere 1", "\"distanse\" is not a query"},
        {"distance cone 1 1", "\"cone\" is not a shape"},
        {"distance sphere -1", "a sphere (R) has a negative size"},
        {"distance box 1 nan 1", "\"nan\" in a box (HX HY HZ) is not a finite number"},
        {"distance sphere 1,5", "\"1,5\" in a sphere (R) is not a finite number"},
        {"distance sphere 1e200", "1e200 in a sphere (R) is past the limit of 1e30"},
        {"distance sphere 1 0 0 0 0 0 0 0", "a pose's quaternion is zero"},
        {"distance sphere 1 0 0 0" STILL, "the line ends before a shape"},
        {"distance hull 0", "\"0\" is not a hull's count of points"},
        {"distance hull 2000000000 1 2 3",
         "the hull needs 6000000000 numbers, but the line ends after 3"},
        {"distance sphere 1 0 0 0" STILL "sphere 1 0 0 0" STILL "7",
         "\"7\" follows the end of the query"},
        {"vf 1 2 3", "the motion needs 24 numbers, but the line ends after 3"},
        {"meshes ball", "no mesh is named \"ball\""},
        {"mesh ball", "the line ends before the mesh's file"},
        {"mesh ball missing.obj", ""},
    };
    const char *text = falling_vertex;
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        text = format_text("%s%s\n", text, cases[i][0]);
    }
    const outcome refused = run_graze("query %s --json", write_scratch("bad.txt", text));
    assert_int_equal(refused.exit_code, 2);
    assert_string_equal(refused.out, "");
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        assert_contains(refused.err, format_text("bad.txt:%zu: error: %s", i + 2, cases[i][1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_line_gets_its_answer),
        cmocka_unit_test(a_file_in_utf16_reads_the_same),
        cmocka_unit_test(without_json_an_answer_is_a_line),
        cmocka_unit_test(every_bad_line_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
