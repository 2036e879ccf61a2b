/* The broad phase as a library call. */
#include "support/testing.h"

#include "base/memory.h"

#include <math.h>

static trial *setting;
static graze_broad *broad;
static const graze_pair *pairs;
static size_t pair_count;

static int open_default(void **state) {
    (void)state;
    setting = open_trial();
    assert_ok(graze_context_set_threads(setting->context, 1));
    return graze_broad_create(setting->context, NULL, &broad);
}

static int close_all(void **state) {
    (void)state;
    graze_broad_free(broad);
    close_trial(setting);
    return 0;
}

static graze_status find(const graze_box *boxes, size_t count) {
    return graze_broad_find_pairs(broad, boxes, count, &pairs, &pair_count);
}

static void boxes_that_only_touch_are_a_pair(void **state) {
    (void)state;
    const graze_box boxes[] = {
        {.id = 0, .min = {0, 0, 0}, .max = {1, 1, 1}},
        {.id = 1, .min = {1, 0, 0}, .max = {2, 1, 1}},
        {.id = 2, .min = {nextafterf(2, 3), 0, 0}, .max = {3, 1, 1}},
    };
    assert_ok(find(boxes, 3));
    assert_int_equal(pair_count, 1);
    assert_memory_equal(pairs, &((graze_pair){0, 1}), sizeof *pairs);
    assert_ok(find(NULL, 0));
    assert_int_equal(pair_count, 0);
}

static void any_id_will_do_and_only_the_static_flag_counts(void **state) {
    (void)state;
    const graze_box boxes[] = {
        {.id = UINT32_MAX, .flags = UINT32_MAX},
        {.id = 7, .flags = UINT32_MAX - GRAZE_BOX_STATIC},
        {.id = 3000000000, .flags = GRAZE_BOX_STATIC},
    };
    const graze_pair owed[] = {{7, 3000000000}, {7, UINT32_MAX}};
    assert_ok(find(boxes, 3));
    assert_int_equal(pair_count, 2);
    assert_memory_equal(pairs, owed, sizeof owed);
}

static void bad_boxes_are_refused_by_their_id(void **state) {
    (void)state;
    assert_int_equal(find((graze_box[]){{.id = 5}, {.id = 5}}, 2), GRAZE_BAD_INPUT);
    assert_contains(setting->messages, "two boxes have the id 5");
    assert_int_equal(find((graze_box[]){{.id = 900000000}, {.id = 900000000}}, 2), GRAZE_BAD_INPUT);
    assert_contains(setting->messages, "two boxes have the id 900000000");
    assert_int_equal(find(&(graze_box){.id = 3, .min = {0, NAN, 0}}, 1), GRAZE_BAD_INPUT);
    assert_contains(setting->messages, "the box with id 3 ");
    assert_int_equal(find(&(graze_box){.id = 800000000, .min = {1, 0, 0}}, 1), GRAZE_BAD_INPUT);
    assert_contains(setting->messages, "the box with id 800000000 ");
    assert_null(pairs);
    assert_ok(find((graze_box[]){{.id = 5}, {.id = 6}}, 2));
    assert_int_equal(pair_count, 1);
}

static void a_name_must_be_that_of_a_broad_phase(void **state) {
    (void)state;
    graze_broad *other;
    assert_int_equal(graze_broad_create(setting->context, "TreeBroadPhas", &other),
                     GRAZE_BAD_INPUT);
    assert_contains(setting->messages, "TreeBroadPhase");
    assert_int_equal(graze_broad_create(setting->context, "UniformMass", &other), GRAZE_BAD_INPUT);
    assert_contains(setting->messages, "UniformMass is not a broad phase");
    assert_null(other);
}

static size_t allocations, failing_allocation;

static bool all_but_one(void) {
    return ++allocations != failing_allocation;
}

enum {
    SIDE = 10,
    CUBES = SIDE * SIDE * SIDE,
    /* Each cube of a touching lattice meets those that are at most one step away on every axis. */
    TOUCHING_PAIRS = ((3 * SIDE - 2) * (3 * SIDE - 2) * (3 * SIDE - 2) - CUBES) / 2,
};

/* Passes in which all cubes tremble, then all jump, then one does. One may run out of memory. */
static void shake_lattice(graze_broad *finder, size_t passes) {
    static graze_box cubes[CUBES];
    for (size_t pass = 0; pass < passes; pass++) {
        const float shift = pass % 6 < 2 ? (float)(pass % 6) / 1024 : (float)(pass % 6 > 2) + 7;
        for (uint32_t i = 0; i < CUBES; i++) {
            const uint32_t site[3] = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
            cubes[i].id = i;
            for (int k = 0; k < 3; k++) {
                cubes[i].min[k] = (float)site[k] + shift;
                cubes[i].max[k] = cubes[i].min[k] + 1;
            }
        }
        cubes[0].min[0] -= pass % 6 == 5 ? 50 : 0;
        const graze_status status =
            graze_broad_find_pairs(finder, cubes, CUBES, &pairs, &pair_count);
        assert_int_equal(pair_count, status == GRAZE_OUT_OF_MEMORY ? 0 : TOUCHING_PAIRS);
    }
}

static const char *const algorithms[] = {"AutoBroadPhase", "TreeBroadPhase", "SweepBroadPhase",
                                         "SpatialHashBroadPhase", "BruteForceBroadPhase"};

static void the_pass_after_a_failed_allocation_is_exact(void **state) {
    (void)state;
    for (size_t i = 0; i < GZ_COUNT(algorithms); i++) {
        failing_allocation = 0;
        do {
            graze_broad *finder;
            assert_ok(graze_broad_create(setting->context, algorithms[i], &finder));
            allocations = 0;
            failing_allocation++;
            gz_set_allocation_gate(all_but_one);
            shake_lattice(finder, 7);
            gz_set_allocation_gate(NULL);
            graze_broad_free(finder);
        } while (allocations >= failing_allocation);
        assert_true(failing_allocation > 5);
    }
}

static void a_warm_pass_does_not_allocate(void **state) {
    (void)state;
    for (size_t i = 0; i < GZ_COUNT(algorithms); i++) {
        graze_broad *finder;
        assert_ok(graze_broad_create(setting->context, algorithms[i], &finder));
        shake_lattice(finder, 18);
        allocations = failing_allocation = 0;
        gz_set_allocation_gate(all_but_one);
        shake_lattice(finder, 6);
        gz_set_allocation_gate(NULL);
        graze_broad_free(finder);
        assert_int_equal(allocations, 0);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_default, close_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(boxes_that_only_touch_are_a_pair),
        TEST(any_id_will_do_and_only_the_static_flag_counts),
        TEST(bad_boxes_are_refused_by_their_id),
        TEST(a_name_must_be_that_of_a_broad_phase),
        TEST(the_pass_after_a_failed_allocation_is_exact),
        TEST(a_warm_pass_does_not_allocate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
