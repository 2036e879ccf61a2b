/* What the host promises a broad phase, and what it makes of one that misbehaves. */
#include "support/testing.h"

#include "collision/broad/driver.h"
#include "collision/broad/order.h"

#include <fenv.h>
#include <math.h>

enum {
    MOST_BOXES = 256
};

/* A plugin that notes what it sees, and answers as it is told to. */
static struct {
    graze_broad_phase table;
    graze_broad_pass pass;
    const graze_broad_pass *itself;
    const graze_box *batch;
    void (*at_end)(const graze_broad_pass *pass);
    graze_box boxes[MOST_BOXES];
    uint64_t changed;
    size_t count, passes, batches;
    const graze_pair *answer;
    size_t answer_count, repeats;
    graze_status status;
} puppet;

static graze_status begin(void *self, const graze_broad_pass *pass) {
    (void)self;
    puppet.pass = *pass;
    puppet.changed = pass->changed[0];
    puppet.count = puppet.batches = 0;
    puppet.passes++;
    puppet.itself = pass;
    return GRAZE_OK;
}

static graze_status add(void *self, const graze_box *boxes, size_t count) {
    (void)self;
    memcpy(puppet.boxes + puppet.count, boxes, count * sizeof *boxes);
    puppet.batch = boxes;
    puppet.count += count;
    puppet.batches++;
    return GRAZE_OK;
}

static graze_status end(void *self, graze_pair_sink *pairs) {
    (void)self;
    for (size_t i = 0; i < puppet.answer_count * (1 + puppet.repeats); i++) {
        const graze_pair pair = puppet.answer[i % puppet.answer_count];
        graze_pair_sink_append(pairs, pair.a, pair.b);
    }
    if (puppet.at_end) {
        puppet.at_end(puppet.itself);
    }
    fesetround(FE_UPWARD);
    return puppet.status;
}

static const void *find_interface(const char *id, uint32_t version) {
    return strcmp(id, GRAZE_BROAD_PHASE_ID) == 0 && version == 1 ? &puppet.table : NULL;
}

static const gz_class puppet_class = {
    .about = {.name = "Puppet", .find_interface = find_interface}};

static trial *setting;
static gz_runtime runtime;
static gz_broad_driver *driver;
static const graze_pair *found;
static size_t found_count;

static void open_puppet(uint32_t traits) {
    memset(&puppet, 0, sizeof puppet);
    puppet.table = (graze_broad_phase){sizeof puppet.table, traits, begin, add, end};
    setting = open_trial();
    assert_ok(gz_runtime_open(&runtime, setting->context));
    assert_ok(gz_broad_driver_create(&runtime, &puppet_class, NULL, &driver));
}

static int close_puppet(void **state) {
    (void)state;
    fesetround(FE_TONEAREST);
    gz_broad_driver_free(driver);
    gz_runtime_close(&runtime);
    close_trial(setting);
    return 0;
}

static graze_status run(const graze_box *boxes, size_t count, const graze_pair *answer,
                        size_t answer_count) {
    puppet.answer = answer;
    puppet.answer_count = answer_count;
    return gz_broad_driver_find_pairs(driver, boxes, count, &found, &found_count);
}

static graze_box unit_box(uint32_t id, float x, uint32_t flags) {
    return (graze_box){{x, 0, 0}, id, {x + 1, 1, 1}, flags};
}

static void extras_and_repeats_go_and_the_rest_are_sorted(void **state) {
    (void)state;
    open_puppet(0);
    const uint32_t set = 5 << GRAZE_BOX_SET_SHIFT;
    const graze_box boxes[] = {unit_box(9, 0, GRAZE_BOX_STATIC), unit_box(4, 1, GRAZE_BOX_STATIC),
                               unit_box(7, 1, set), unit_box(2, 2, set)};
    const graze_pair answer[] = {{9, 7}, {9, 4}, {7, 2}, {4, 7}, {9, 2}, {2, 2}, {4, 2}, {7, 9}};
    const graze_pair owed[] = {{2, 4}, {4, 7}, {7, 9}};
    puppet.repeats = 300;
    assert_ok(run(boxes, 4, answer, GZ_COUNT(answer)));
    assert_int_equal(found_count, 3);
    assert_memory_equal(found, owed, sizeof owed);
    volatile float tiny = 1e-20F;
    assert_true(1 + tiny == 1); /* The plugin has left the rounding upwards. */
}

static void flags_follow_ids_from_place_to_place(void **state) {
    (void)state;
    open_puppet(0);
    const graze_box first[] = {unit_box(0, 0, 0), unit_box(1, 2, 0), unit_box(2, 4, 0),
                               unit_box(3, 6, 0)};
    const graze_box second[] = {unit_box(2, 4, GRAZE_BOX_NEW), unit_box(1, 2, GRAZE_BOX_STATIC),
                                unit_box(8, 6, 0), unit_box(0, 1, GRAZE_BOX_UNCHANGED)};
    const uint32_t flags[] = {GRAZE_BOX_UNCHANGED, GRAZE_BOX_STATIC, GRAZE_BOX_NEW, 0};
    assert_ok(run(first, 4, NULL, 0));
    assert_int_equal(puppet.boxes[3].flags, GRAZE_BOX_NEW);
    assert_ok(run(second, 4, NULL, 0));
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(puppet.boxes[i].flags, flags[i]);
    }
    assert_int_equal(puppet.changed, 0xe);
    assert_int_equal(puppet.pass.changed_count, 3);
    assert_false(puppet.pass.same_ids);
    assert_int_equal(puppet.pass.any_flags, GRAZE_BOX_STATIC);
    assert_true(puppet.pass.id_limit > 8);
    assert_ok(run(first, 4, NULL, 0));
    assert_int_equal(puppet.boxes[3].flags, GRAZE_BOX_NEW);
}

static void the_host_keeps_the_pairs_of_resting_boxes(void **state) {
    (void)state;
    open_puppet(GRAZE_BROAD_EXACT | GRAZE_BROAD_SKIPS_UNCHANGED);
    graze_box chain[200];
    graze_pair links[199];
    for (uint32_t i = 0; i < 200; i++) {
        chain[i] = unit_box(i, (float)i, 0);
        links[i ? i - 1 : 0] = (graze_pair){i - 1, i};
    }
    assert_ok(run(chain, 200, links, 199));
    assert_ok(run(chain, 200, NULL, 0));
    assert_int_equal(puppet.passes, 1);
    assert_int_equal(found_count, 199);
    chain[70] = unit_box(70, -1, 0);
    assert_ok(run(chain, 199, &(graze_pair){70, 0}, 1));
    assert_int_equal(puppet.pass.unwanted, GRAZE_BOX_STATIC | GRAZE_BOX_UNCHANGED);
    assert_int_equal(found_count, 199 - 3 + 1);
    assert_memory_equal(found, ((graze_pair[]){{0, 1}, {0, 70}, {1, 2}}), 3 * sizeof *found);
    assert_memory_equal(found + 69, ((graze_pair[]){{68, 69}, {71, 72}}), 2 * sizeof *found);
}

static void a_failing_plugin_is_named_and_then_sees_every_box_as_new(void **state) {
    (void)state;
    open_puppet(GRAZE_BROAD_EXACT);
    const graze_box boxes[] = {unit_box(0, 0, 0), unit_box(1, 1, 0)};
    puppet.status = 42;
    assert_int_equal(run(boxes, 2, NULL, 0), GRAZE_PLUGIN_FAILED);
    assert_contains(setting->messages, "Puppet failed in its \"end\", with status 42");
    puppet.status = GRAZE_OK;
    assert_ok(run(boxes, 2, &(graze_pair){1, 0}, 1));
    assert_int_equal(puppet.boxes[1].flags, GRAZE_BOX_NEW);
    assert_int_equal(found_count, 1);
}

static void an_id_that_no_box_has_is_named(void **state) {
    const graze_box boxes[] = {unit_box(0, 0, 0), unit_box(2, 1, 0)};
    const graze_pair wrong[] = {{0, 1}, {3, 0}, {2, UINT32_MAX}};
    for (uint32_t traits = 0; traits <= GRAZE_BROAD_EXACT; traits++) {
        if (traits) {
            close_puppet(state);
        }
        open_puppet(traits);
        for (size_t i = 0; i < GZ_COUNT(wrong); i++) {
            assert_int_equal(run(boxes, 2, &wrong[i], 1), GRAZE_PLUGIN_FAILED);
        }
        assert_contains(setting->messages, "Puppet reported the ids 0 and 1");
        assert_contains(setting->messages, "Puppet reported the ids 2 and 4294967295");
    }
}

static void a_box_that_turns_bad_is_refused_at_every_simd_level(void **state) {
    (void)state;
    open_puppet(0);
    graze_box boxes[130];
    const float bad[] = {NAN, INFINITY, -1};
    for (int level = (int)runtime.simd; level >= 0; level--) {
        runtime.simd = (graze_simd)level;
        for (size_t fault = 0; fault < 2 * GZ_COUNT(bad); fault++) {
            for (uint32_t i = 0; i < 130; i++) {
                boxes[i] = unit_box(i, 0, 0);
            }
            assert_ok(run(boxes, 130, NULL, 0));
            boxes[fault % 2 ? 77 : 129].max[2] = bad[fault / 2];
            assert_int_equal(run(boxes, 130, NULL, 0), GRAZE_BAD_INPUT);
        }
    }
    assert_contains(setting->messages, "the box with id 77 runs from 0 0 0 to 1 1 -1");
}

static void fill_row(graze_box *boxes, uint32_t count, float shift) {
    for (uint32_t i = 0; i < count; i++) {
        boxes[i] = unit_box(i + 3, (float)(2 * i) + shift, 0);
    }
}

static void moving_boxes_are_lent_only_to_a_plugin_that_takes_them(void **state) {
    graze_box boxes[201];
    for (int takes = 0; takes <= 1; takes++) {
        if (takes) {
            close_puppet(state);
        }
        open_puppet(takes ? GRAZE_BROAD_TAKES_RAW_BOXES : 0);
        for (int pass = 0; pass < 3; pass++) {
            fill_row(boxes, 201, (float)pass);
            boxes[7] = unit_box(10, -5, 0);
            assert_ok(run(boxes, 201, NULL, 0));
        }
        assert_int_equal(puppet.batch == boxes, takes);
        assert_int_equal(puppet.pass.changed_count, takes ? 201 : 200);
    }
    /* These are the boxes that the host last copied, but not those of the last pass. */
    fill_row(boxes, 201, 0);
    boxes[0].flags = GRAZE_BOX_UNCHANGED;
    assert_ok(run(boxes, 201, NULL, 0));
    assert_int_equal(puppet.pass.changed_count, 201);
    assert_int_equal(puppet.boxes[0].flags, 0);
    for (size_t bad = 0; bad < 201; bad += 100) {
        fill_row(boxes, 201, 1);
        assert_ok(run(boxes, 201, NULL, 0));
        fill_row(boxes, 201, 2);
        boxes[bad].min[bad / 100] = bad == 100 ? -INFINITY : NAN;
        assert_int_equal(run(boxes, 201, NULL, 0), GRAZE_BAD_INPUT);
    }
}

static void only_the_suspects_are_compared(void **state) {
    (void)state;
    open_puppet(0);
    graze_box boxes[130];
    uint64_t suspects[3] = {0};
    fill_row(boxes, 130, 0);
    boxes[129].flags = GRAZE_BOX_STATIC;
    assert_ok(run(boxes, 130, NULL, 0));
    for (size_t moved = 1; moved <= 2; moved++) {
        boxes[moved].max[1] = 7;
        suspects[0] = 1 << moved | 1 << 9;
        assert_ok(gz_broad_driver_collect(driver, (gz_given_boxes){boxes, 130, suspects}));
        assert_int_equal(puppet.changed, 1 << moved);
        assert_int_equal(puppet.pass.changed_count, 1);
        assert_int_equal(puppet.pass.any_flags, GRAZE_BOX_STATIC);
        assert_int_equal(puppet.boxes[3 - moved].flags, GRAZE_BOX_UNCHANGED);
        boxes[70].min[0] = NAN; /* Now that it is flagged as unchanged, it is not read again. */
    }
}

static void have_sorted_and_report_in_bulk(const graze_broad_pass *pass) {
    const graze_pair *sorted;
    size_t count;
    assert_true(GRAZE_PASS_HAS(pass, sort_pairs));
    assert_ok(pass->sort_pairs(pass, &sorted, &count));
    assert_int_equal(count, 2);
    assert_memory_equal(sorted, ((graze_pair[]){{3, 9}, {4, 5}}), 2 * sizeof *sorted);
    pass->discard_pairs(pass);
    graze_pair *to = pass->reserve_pairs(pass, 200 * 199 / 2);
    for (uint32_t a = 3; a < 203; a++) {
        for (uint32_t b = a + 1; b < 203; b++) {
            *to++ = (graze_pair){a, b};
        }
    }
    /* Each of the host's spans is then still in order, but not the whole. */
    graze_pair *seam = pass->sinks[0]->next + 8191;
    const graze_pair before = seam[0];
    seam[0] = seam[1];
    seam[1] = before;
    pass->sinks[0]->next = to;
}

static void a_plugin_has_pairs_sorted_and_is_not_trusted_on_their_order(void **state) {
    (void)state;
    open_puppet(GRAZE_BROAD_EXACT);
    graze_box boxes[200];
    fill_row(boxes, 200, 0);
    puppet.at_end = have_sorted_and_report_in_bulk;
    assert_ok(run(boxes, 200, (graze_pair[]){{5, 4}, {9, 3}}, 2));
    assert_int_equal(found_count, 200 * 199 / 2);
    for (size_t i = 1; i < found_count; i++) {
        assert_true(gz_pair_rank(found[i - 1]) < gz_pair_rank(found[i]));
    }
}

static bool never(void) {
    return false;
}

static void a_sink_that_cannot_grow_fails_the_pass(void **state) {
    (void)state;
    open_puppet(0);
    graze_box boxes[] = {unit_box(0, 0, 0), unit_box(1, 1, 0)};
    const graze_pair pair = {0, 1};
    assert_ok(run(boxes, 2, &pair, 1));
    boxes[0].min[0] = -1;
    puppet.repeats = 5000;
    gz_set_allocation_gate(never);
    const graze_status status = run(boxes, 2, &pair, 1);
    gz_set_allocation_gate(NULL);
    assert_int_equal(status, GRAZE_OUT_OF_MEMORY);
    assert_ok(run(boxes, 2, &pair, 1));
    assert_int_equal(found_count, 1);
}

static void a_verifier_gets_the_pairs_as_they_were_reported(void **state) {
    (void)state;
    open_puppet(0);
    const graze_box boxes[] = {unit_box(0, 0, 0), unit_box(1, 5, 0), unit_box(2, 9, 0)};
    const graze_pair answer[] = {{2, 0}, {2, 0}, {77, 1}};
    puppet.answer = answer;
    puppet.answer_count = 3;
    gz_raw_pass raw;
    assert_ok(gz_broad_driver_run_raw(driver, boxes, 3, 2, &raw));
    assert_int_equal(puppet.batches, 2);
    assert_int_equal(raw.pair_count, 3);
    assert_memory_equal(raw.pairs, answer, sizeof answer);
}

#define TEST(name) cmocka_unit_test_teardown(name, close_puppet)

GRAZE_BROAD_PHASE_FINDER(find_with_region, .traits = GRAZE_BROAD_HAS_REGION)
GRAZE_BROAD_PHASE_FINDER(find_without_region, .traits = GRAZE_BROAD_EXACT)

static void a_users_box_is_a_region_only_if_a_trait_says_so(void **state) {
    (void)state;
    const graze_attribute attributes[] = {{.name = "box", .type = GRAZE_REAL, .width = 6}};
    const double box[6] = {-1, -2, -3, 1, 2, 3}, off[6] = {0};
    gz_class users = {.about = {GRAZE_ATTRIBUTES(attributes), .find_interface = find_with_region}};
    assert_ptr_equal(gz_broad_phase_region(&users, box), box);
    assert_null(gz_broad_phase_region(&users, off));
    users.about.find_interface = find_without_region;
    assert_null(gz_broad_phase_region(&users, box));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_users_box_is_a_region_only_if_a_trait_says_so),
        TEST(extras_and_repeats_go_and_the_rest_are_sorted),
        TEST(flags_follow_ids_from_place_to_place),
        TEST(the_host_keeps_the_pairs_of_resting_boxes),
        TEST(a_failing_plugin_is_named_and_then_sees_every_box_as_new),
        TEST(an_id_that_no_box_has_is_named),
        TEST(a_box_that_turns_bad_is_refused_at_every_simd_level),
        TEST(moving_boxes_are_lent_only_to_a_plugin_that_takes_them),
        TEST(only_the_suspects_are_compared),
        TEST(a_plugin_has_pairs_sorted_and_is_not_trusted_on_their_order),
        TEST(a_sink_that_cannot_grow_fails_the_pass),
        TEST(a_verifier_gets_the_pairs_as_they_were_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
