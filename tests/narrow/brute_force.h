/* The contacts of a world with no search at all: every element of every model against every other.
 */
#pragma once

#include "support/testing.h"
#include "world/pair_filter.h"

static inline void test_every_element(const gz_intersection *method, const gz_model *a,
                                      const gz_model *b, gz_contacts *contacts) {
    const size_t first = contacts->count;
    if (method->takes_whole && method->takes_whole(method, a, b)) {
        assert_true(method->test(method, a, b, &(gz_element_pair){0, 0}, 1, contacts));
        return;
    }
    for (uint32_t i = 0; i < a->element_count; i++) {
        for (uint32_t j = a == b ? i + 1 : 0; j < b->element_count; j++) {
            assert_true(method->test(method, a, b, &(gz_element_pair){i, j}, 1, contacts));
        }
    }
    if (method->thin && contacts->count > first && (a->element_count > 1 || b->element_count > 1)) {
        contacts->count =
            first + method->thin(method, a, b, contacts->items + first, contacts->count - first);
    }
}

static inline gz_contacts contacts_by_brute_force(const gz_engine *engine) {
    const gz_intersection *method = engine->intersection;
    gz_contacts contacts = {0};
    for (uint32_t i = 0; i < engine->world.models.count; i++) {
        for (uint32_t k = i; k < engine->world.models.count; k++) {
            const gz_model *a = gz_model_at(&engine->world, i), *b = gz_model_at(&engine->world, k);
            const gz_pair_order order =
                gz_judge_pair(a, b) == GZ_PAIR_KEPT ? method->order(method, a, b) : GZ_NO_TEST;
            if (order != GZ_NO_TEST) {
                test_every_element(method, order == GZ_SWAPPED ? b : a, order == GZ_SWAPPED ? a : b,
                                   &contacts);
            }
        }
    }
    return contacts;
}
