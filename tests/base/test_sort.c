/* The sort by key, disjoint sets and splitmix64. */
#include "base/hash.h"
#include "base/sort.h"
#include "base/union_find.h"
#include "support/testing.h"

enum {
    MOST = 300
};

static void keys_rise_and_equal_ones_keep_their_order(void **state) {
    (void)state;
    const uint64_t masks[] = {0, 3, 0x0103, 0x8000000100000001, 0x0101010101010101, UINT64_MAX};
    for (size_t m = 0; m < sizeof masks / sizeof *masks; m++) {
        for (uint32_t count = 0; count <= MOST; count++) {
            gz_keyed items[MOST], spare[MOST];
            for (uint32_t i = 0; i < count; i++) {
                items[i] = (gz_keyed){gz_splitmix64(i) & masks[m], i};
            }
            gz_sort_by_key(items, spare, count);
            for (uint32_t i = 0; i < count; i++) {
                assert_true(items[i].index < count);
                assert_int_equal(items[i].key, gz_splitmix64(items[i].index) & masks[m]);
                assert_true(
                    i == 0 || items[i - 1].key < items[i].key ||
                    (items[i - 1].key == items[i].key && items[i - 1].index < items[i].index));
            }
        }
    }
}

static void keys_of_numbers_rise_with_them(void **state) {
    (void)state;
    const double rising[] = {-INFINITY, -2, -1, -5e-324, 0, 5e-324, 1, 2, INFINITY};
    for (size_t i = 1; i < sizeof rising / sizeof *rising; i++) {
        assert_true(gz_key_of_number(rising[i - 1]) < gz_key_of_number(rising[i]));
    }
    assert_int_equal(gz_key_of_number(-0.0), gz_key_of_number(0.0));
}

static void finding_a_root_halves_the_path(void **state) {
    (void)state;
    struct {
        double other;
        uint32_t parent;
    } nodes[] = {{0, 0}, {0, 0}, {0, 1}, {0, 2}, {0, 3}, {0, 5}};
    assert_int_equal(gz_find_root(&nodes->parent, sizeof *nodes, 4), 0);
    assert_int_equal(nodes[4].parent, 2);
    assert_int_equal(nodes[2].parent, 0);
    assert_int_equal(gz_find_root(&nodes->parent, sizeof *nodes, 5), 5);
}

static void splitmix64_gives_its_known_first_number(void **state) {
    (void)state;
    assert_int_equal(gz_splitmix64(0), 0xe220a8397b1dcdafU);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_rise_and_equal_ones_keep_their_order),
        cmocka_unit_test(keys_of_numbers_rise_with_them),
        cmocka_unit_test(finding_a_root_halves_the_path),
        cmocka_unit_test(splitmix64_gives_its_known_first_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
