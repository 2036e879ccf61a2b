/* Reading and writing numbers, and the elementary functions. */
#include "support/testing.h"

#include "base/elementary.h"
#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>

static void reals_are_read_as_strtod_reads_them(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        char text[64];
        const double size = pow(10, floor(random_between(&seed, -30, 30)));
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*e", i % 19,
                 random_between(&seed, -size, size));
        double value;
        assert_true(gz_parse_real(text, &value));
        assert_near(value, strtod(text, NULL), 0);
    }
}

static void what_is_no_finite_decimal_is_refused(void **state) {
    (void)state;
    const char *const texts[] = {"",     "-",   ".",   "nan", "inf", "1e999",
                                 "0x10", "1,5", "2kg", "1e",  "1 2"};
    for (size_t i = 0; i < GZ_COUNT(texts); i++) {
        assert_false(gz_parse_real(texts[i], &(double){0}));
    }
    assert_false(gz_parse_integer("9223372036854775808", &(int64_t){0}));
    assert_true(gz_parse_integer(" 9223372036854775807 ", &(int64_t){0}));
}

static void written_reals_read_back_exactly(void **state) {
    (void)state;
    char text[GZ_REAL_TEXT_SIZE];
    assert_string_equal(gz_format_real(0.1, text), "0.1");
    assert_string_equal(gz_format_real(-1000000, text), "-1000000");
    assert_string_equal(gz_format_real(-20.0305, text), "-20.0305");
    assert_string_equal(gz_format_real(0, text), "0");
    assert_string_equal(gz_format_real(1e-9, text), "1e-09");
    uint64_t seed = 2;
    for (int i = 0; i < 2000; i++) {
        const double value = random_between(&seed, -1, 1) * pow(10, i % 60 - 30);
        assert_near(strtod(gz_format_real(value, text), NULL), value, 0);
    }
}

static void elementary_functions_agree_with_libm(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 5000; i++) {
        const double x = random_between(&seed, -1, 1), y = random_between(&seed, -1, 1);
        assert_near(gz_sin(x * i), sin(x * i), 1e-15);
        assert_near(gz_cos(x * i), cos(x * i), 1e-15);
        assert_near(gz_exp(x * 50) / exp(x * 50), 1, 1e-15);
        assert_near(gz_log(exp(x * 50)), x * 50, 2e-14);
        assert_near(gz_atan2(y, x), atan2(y, x), 2e-15);
    }
    assert_near(gz_sin(0), 0, 0);
    assert_near(gz_exp(0), 1, 0);
}

static void euler_angles_turn_about_x_first(void **state) {
    (void)state;
    const gz_quat turn = gz_quat_from_degrees(gz_v3(90, 90, 0));
    assert_vec3_near(gz_rotate(turn, gz_v3(0, 1, 0)), gz_v3(1, 0, 0), 1e-15);
    const gz_vec3 vector = {2, -1, 2};
    const gz_mat3 matrix = gz_quat_matrix(gz_quat_from_rotation_vector(vector));
    assert_vec3_near(gz_quat_rotation_vector(gz_quat_from_matrix(matrix)), vector, 1e-14);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_are_read_as_strtod_reads_them),
        cmocka_unit_test(what_is_no_finite_decimal_is_refused),
        cmocka_unit_test(written_reals_read_back_exactly),
        cmocka_unit_test(elementary_functions_agree_with_libm),
        cmocka_unit_test(euler_angles_turn_about_x_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
