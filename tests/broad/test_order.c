/* The sort and the merge of pairs, against qsort. */
#include "support/testing.h"

#include "collision/broad/order.h"
#include "collision/broad/services.h"

#include <stdlib.h>

static int by_rank(const void *first, const void *second) {
    const uint64_t a = gz_pair_rank(*(const graze_pair *)first);
    const uint64_t b = gz_pair_rank(*(const graze_pair *)second);
    return (a > b) - (a < b);
}

/* A fifth are of one box, such as a floor, and a fifth crowd the highest ids and so repeat. */
static graze_pair *make_pairs(size_t count, uint32_t id_limit, graze_pair *owed) {
    graze_pair *pairs = gz_alloc(count, sizeof *pairs);
    uint64_t seed = count;
    for (size_t i = 0; i < count; i++) {
        const double lowest = i % 5 == 1 && id_limit > 40 ? id_limit - 40 : 0;
        const uint32_t a = (uint32_t)random_between(&seed, lowest, id_limit);
        const uint32_t b = i % 5 ? (uint32_t)random_between(&seed, lowest, id_limit) : id_limit / 3;
        pairs[i] = (graze_pair){a, b};
        owed[i] = a < b ? pairs[i] : (graze_pair){b, a};
    }
    qsort(owed, count, sizeof *owed, by_rank);
    return pairs;
}

static void check_sort(gz_runtime *runtime, size_t count, uint32_t id_limit) {
    gz_broad_services services;
    gz_broad_services_open(&services, runtime, "sort");
    graze_pair *owed = gz_alloc(count, sizeof *owed), *pairs = make_pairs(count, id_limit, owed);
    const gz_pair_span spans[] = {
        {pairs + count / 3, count - count / 3}, {pairs, 0}, {pairs, count / 3}};
    assert_ok(gz_sort_pairs(&services.host, spans, GZ_COUNT(spans), id_limit, pairs));
    if (memcmp(pairs, owed, count * sizeof *owed) != 0) {
        fail_msg("%zu pairs of %u ids are out of order at SIMD level %u", count, id_limit,
                 runtime->simd);
    }
    gz_free(pairs);
    gz_free(owed);
    gz_broad_services_close(&services);
}

static void pairs_are_sorted_for_any_count_ids_threads_and_simd_level(void **state) {
    (void)state;
    const size_t counts[] = {0, 1, 16, 17, 33, 700, 20000};
    const uint32_t id_limits[] = {2, 50, 32768, 32769, 1 << 20, 1 << 28};
    trial *setting = open_trial();
    for (uint32_t threads = 1; threads <= 3; threads += 2) {
        gz_runtime runtime;
        assert_ok(graze_context_set_threads(setting->context, threads));
        assert_ok(gz_runtime_open(&runtime, setting->context));
        check_sort(&runtime, 140000, 9000);
        for (int level = (int)runtime.simd; level >= 0; level--) {
            runtime.simd = (graze_simd)level;
            for (size_t i = 0; i < GZ_COUNT(counts) * GZ_COUNT(id_limits); i++) {
                check_sort(&runtime, counts[i % GZ_COUNT(counts)], id_limits[i / GZ_COUNT(counts)]);
            }
        }
        gz_runtime_close(&runtime);
    }
    close_trial(setting);
}

static void few_or_many_pairs_are_merged(void **state) {
    (void)state;
    enum {
        ALL = 1000
    };
    const uint32_t strides[] = {1, 2, 37, 333};
    for (size_t k = 0; k < GZ_COUNT(strides); k++) {
        graze_pair pairs[ALL], added[ALL];
        size_t count = 0, left = 0;
        for (uint32_t i = 0; i < ALL; i++) {
            *(i % strides[k] ? &pairs[count++] : &added[left++]) = (graze_pair){i / 7, i};
        }
        gz_merge_pairs(pairs, count, added, left);
        for (uint32_t i = 0; i < ALL; i++) {
            assert_int_equal(pairs[i].b, i);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_are_sorted_for_any_count_ids_threads_and_simd_level),
        cmocka_unit_test(few_or_many_pairs_are_merged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
