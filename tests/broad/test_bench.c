/* Box traces, and the command that replays them. */
#include "support/testing.h"

#include "output/trace.h"

#include <math.h>

/* Two frames, spelt out by the format: a pair that touches, then one box alone. */
static const struct stored {
    char magic[8];
    uint32_t version, frames, first_count;
    float first[2][6];
    uint32_t second_count;
    float second[1][6];
} sound = {{'B', 'O', 'X', 'F', 'R', 'A', 'M', 'E'},
           1,
           2,
           2,
           {{0, 0, 0, 1, 1, 1}, {1, 0, 0, 2, 1, 1}},
           1,
           {{0, 0, 0, 1, 2, 3}}};

/* splitmix64(1), the checksum of the one pair (0, 1). */
#define FIRST_CHECKSUM "910a2dec89025cc1"

static void the_writer_keeps_to_the_format(void **state) {
    (void)state;
    const graze_box boxes[] = {
        {{0, 0, 0}, 8, {1, 1, 1}, 1}, {{1, 0, 0}, 3, {2, 1, 1}, 0}, {{0, 0, 0}, 5, {1, 2, 3}, 0}};
    char bytes[2 * sizeof sound];
    FILE *file = fmemopen(bytes, sizeof bytes, "wb");
    assert_true(gz_trace_write_header(file, 2) && gz_trace_write_frame(file, boxes, 2) &&
                gz_trace_write_frame(file, boxes + 2, 1));
    assert_int_equal(ftell(file), sizeof sound);
    fclose(file);
    assert_memory_equal(bytes, &sound, sizeof sound);
}

static const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void bench_gives_each_frame_its_pairs_and_checksum(void **state) {
    (void)state;
    write_scratch_bytes("two.boxes", &sound, sizeof sound);
    json_t *answer = graze_json("bench two.boxes --broad-phase IncrementalSAP");
    const json_t *frames = json_object_get(answer, "frames");
    assert_string_equal(text_in(answer, "broad_phase"), "IncrSAP");
    assert_int_equal(json_array_size(frames), 2);
    assert_int_equal(json_integer_value(json_object_get(json_array_get(frames, 0), "pairs")), 1);
    assert_string_equal(text_in(json_array_get(frames, 0), "checksum"), FIRST_CHECKSUM);
    assert_string_equal(text_in(json_array_get(frames, 1), "checksum"), "0000000000000000");
    const double median = json_number_value(json_object_get(answer, "median_ms"));
    assert_true(median > 0 && median <= json_number_value(json_object_get(answer, "ordered_ms")));
    json_decref(answer);
}

static void bench_all_ranks_every_broad_phase_and_draws_them(void **state) {
    (void)state;
    write_scratch_bytes("a&b.boxes", &sound, sizeof sound);
    const outcome ranked = run_graze("bench 'a&b.boxes' --all");
    assert_int_equal(ranked.exit_code, 0);
    const char *plot = read_text(scratch_path("a&b.boxes.svg"));
    assert_contains(plot, "a&#38;b.boxes");
    const char *names[] = {"AutoBroadPhase", "DirectSAP", "THMPGSpatialHashing", "TreeBroadPhase"};
    for (size_t i = 0; i < GZ_COUNT(names); i++) {
        assert_contains(ranked.out, names[i]);
        assert_contains(plot, names[i]);
    }
    json_t *answer = graze_json("bench 'a&b.boxes' --all");
    const json_t *ranking = json_object_get(answer, "ranking");
    assert_true(json_array_size(ranking) >= 9);
    for (size_t i = 1; i < json_array_size(ranking); i++) {
        assert_true(
            json_number_value(json_object_get(json_array_get(ranking, i - 1), "median_ms")) <=
            json_number_value(json_object_get(json_array_get(ranking, i), "median_ms")));
    }
    json_decref(answer);
}

static void assert_refused(const struct stored *trace, size_t size, const char *message) {
    write_scratch_bytes("bad.boxes", trace, size);
    const outcome refused = run_graze("bench bad.boxes --json");
    assert_int_equal(refused.exit_code, 2);
    assert_string_equal(refused.out, "");
    assert_contains(refused.err, message);
}

static void a_damaged_trace_is_refused_with_the_place_and_cause(void **state) {
    (void)state;
    assert_refused(&sound, 0, "bad.boxes: error: this is not a box trace");
    assert_refused(&sound, sizeof sound - 1,
                   "bad.boxes:95: error: the trace is cut short in frame 2 of 2");
    struct stored trace = sound;
    trace.magic[0] = '<';
    assert_refused(&trace, sizeof trace, "does not begin with BOXFRAME");
    trace = sound;
    trace.version = 2;
    assert_refused(&trace, sizeof trace, "has version 2");
    trace = sound;
    trace.frames = 0;
    assert_refused(&trace, 16, "has no frames");
    trace = sound;
    trace.second_count = UINT32_MAX;
    assert_refused(&trace, sizeof trace, "cut short in frame 2");
    trace = sound;
    trace.first[1][4] = NAN;
    assert_refused(&trace, sizeof trace,
                   "bad.boxes:44: error: box 1 of frame 1 runs from 0 to nan along y");
    assert_contains(run_graze("bench missing.boxes").err, "missing.boxes: error: cannot read");
}

static void an_infinite_box_meets_every_other(void **state) {
    (void)state;
    struct stored trace = sound;
    memcpy(trace.first[1], (float[]){-INFINITY, -INFINITY, 1, INFINITY, INFINITY, INFINITY},
           sizeof trace.first[1]);
    write_scratch_bytes("vast.boxes", &trace, sizeof trace);
    assert_contains(run_graze("bench vast.boxes --json").out, FIRST_CHECKSUM);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_writer_keeps_to_the_format),
        cmocka_unit_test(bench_gives_each_frame_its_pairs_and_checksum),
        cmocka_unit_test(bench_all_ranks_every_broad_phase_and_draws_them),
        cmocka_unit_test(a_damaged_trace_is_refused_with_the_place_and_cause),
        cmocka_unit_test(an_infinite_box_meets_every_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
