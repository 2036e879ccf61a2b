/* Output files, and the JSON and CSV in them. */
#include "support/testing.h"

#include "output/csv.h"
#include "output/json.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static gz_report report;

static graze_status write_file(const char *path, const char *text, graze_status status) {
    gz_output output;
    assert_ok(gz_output_open(&output, &report, path));
    gz_output_text(&output, text);
    return gz_output_close(&output, status);
}

static void a_dropped_output_leaves_the_earlier_file_and_nothing_else(void **state) {
    (void)state;
    const char *path = write_scratch("kept.txt", "earlier");
    assert_int_equal(write_file(path, "later", GRAZE_BAD_INPUT), GRAZE_BAD_INPUT);
    assert_string_equal(read_text(path), "earlier");
    assert_int_equal(glob(scratch_path(".graze*"), 0, NULL, &(glob_t){0}), GLOB_NOMATCH);
}

static void a_replaced_file_keeps_its_permissions_and_its_links(void **state) {
    (void)state;
    const char *path = write_scratch("private.txt", "earlier"), *link = scratch_path("link.txt");
    assert_int_equal(chmod(path, 0640), 0);
    assert_int_equal(symlink(path, link), 0);
    assert_ok(write_file(link, "later", GRAZE_OK));
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0640);
    assert_string_equal(read_text(path), "later");
}

static void a_full_device_is_reported_once(void **state) {
    (void)state;
    gz_output output;
    report.errors = 0;
    assert_ok(gz_output_open(&output, &report, "/dev/full"));
    gz_output_text(&output, "text");
    assert_int_equal(gz_output_flush(&output), GRAZE_IO_ERROR);
    assert_int_equal(gz_output_close(&output, GRAZE_OK), GRAZE_IO_ERROR);
    assert_int_equal(report.errors, 1);
}

static void a_folder_or_a_missing_one_is_refused_at_the_start(void **state) {
    (void)state;
    assert_int_equal(gz_output_probe(&report, scratch_path("")), GRAZE_IO_ERROR);
    assert_int_equal(gz_output_probe(&report, scratch_path("missing/file")), GRAZE_IO_ERROR);
    assert_int_equal(gz_output_probe(&report, ""), GRAZE_IO_ERROR);
    assert_ok(gz_output_probe(&report, scratch_path("new")));
    assert_int_equal(access(scratch_path("new"), F_OK), -1);
}

static void streamed_json_reads_back_with_the_same_bits(void **state) {
    (void)state;
    const double reals[] = {0.1 + 0.2, 5e-324, -1.7976931348623157e308, NAN, INFINITY};
    gz_output output;
    assert_ok(gz_output_open(&output, &report, scratch_path("out.json")));
    gz_json json = gz_json_start(&output);
    gz_json_open_array(&json, "none");
    gz_json_close(&json);
    gz_json_open_array(&json, "items");
    gz_json_put(&json, NULL, gz_json_reals(reals, GZ_COUNT(reals)));
    gz_json_put(&json, NULL, gz_json_text("caf\xe9 \"x\""));
    gz_json_put(&json, NULL, gz_json_hash(0xabc));
    assert_ok(gz_output_close(&output, gz_json_finish(&json)));

    json_t *found = json_load_file(scratch_path("out.json"), 0, NULL);
    json_t *expected = json_pack("{s:[],s:[[f,f,f,n,n],s,s]}", "none", "items", reals[0], reals[1],
                                 reals[2], "caf? \"x\"", "0000000000000abc");
    assert_true(json_equal(found, expected));
    json_decref(found);
    json_decref(expected);
}

static const char *as_csv(const char *text) {
    gz_output output;
    assert_ok(gz_output_open(&output, &report, scratch_path("field.csv")));
    gz_csv_text(&output, text);
    assert_ok(gz_output_close(&output, GRAZE_OK));
    return read_text(scratch_path("field.csv"));
}

static void csv_texts_stay_text_and_numbers_stay_numbers(void **state) {
    (void)state;
    assert_string_equal(as_csv("/plain name"), "/plain name");
    assert_string_equal(as_csv("/a,\"b\"\n"), "\"/a,\"\"b\"\"\n\"");
    assert_string_equal(as_csv("/a;=1"), "\"/a;=1\"");
    assert_string_equal(as_csv("=SUM(A1,A2)"), "\"'=SUM(A1,A2)\"");
    assert_string_equal(as_csv(" @A1"), "' @A1");
    assert_string_equal(as_csv("-1 0 -2e3"), "-1 0 -2e3");
    assert_string_equal(as_csv("-1 A1"), "'-1 A1");
    assert_string_equal(as_csv("-1+2"), "'-1+2");
    assert_string_equal(as_csv("-1.5e3"), "-1.5e3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dropped_output_leaves_the_earlier_file_and_nothing_else),
        cmocka_unit_test(a_replaced_file_keeps_its_permissions_and_its_links),
        cmocka_unit_test(a_full_device_is_reported_once),
        cmocka_unit_test(a_folder_or_a_missing_one_is_refused_at_the_start),
        cmocka_unit_test(streamed_json_reads_back_with_the_same_bits),
        cmocka_unit_test(csv_texts_stay_text_and_numbers_stay_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
