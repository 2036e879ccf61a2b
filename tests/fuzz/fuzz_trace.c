/* Box traces; and on the frames that read, every bundled broad phase against brute force. */
#include "collision/broad/driver.h"
#include "fuzz/harness.h"
#include "output/trace.h"

static const char *const names[] = {"BruteForceBroadPhase", "AutoBroadPhase",
                                    "SpatialHashBroadPhase", "SweepBroadPhase", "TreeBroadPhase"};

static void expect_agreement(gz_broad_driver **drivers, const gz_trace_reader *reader) {
    const graze_pair *expected = NULL, *pairs;
    size_t expected_count = 0, count;
    for (size_t i = 0; i < GZ_COUNT(names); i++) {
        fuzz_expect(gz_broad_driver_find_pairs(drivers[i], reader->boxes.items, reader->boxes.count,
                                               i ? &pairs : &expected,
                                               i ? &count : &expected_count) == GRAZE_OK);
        fuzz_expect(!i || (count == expected_count &&
                           (!count || !memcmp(pairs, expected, count * sizeof *pairs))));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gz_runtime *runtime = fuzz_runtime();
    gz_broad_driver *drivers[GZ_COUNT(names)];
    for (size_t i = 0; i < GZ_COUNT(names); i++) {
        fuzz_expect(gz_broad_driver_create_named(runtime, names[i], &drivers[i]) == GRAZE_OK);
    }
    FILE *file = fmemopen(fuzz_text(data, size), size, "rb");
    gz_trace_reader reader = {0};
    graze_status status = gz_trace_open(&reader, &runtime->report, file, "fuzz");
    while (status == GRAZE_OK && reader.frames_read < reader.frames &&
           (status = gz_trace_read_frame(&reader)) == GRAZE_OK) {
        expect_agreement(drivers, &reader);
    }
    fuzz_expect_explained(status);
    gz_trace_close(&reader);
    for (size_t i = 0; i < GZ_COUNT(names); i++) {
        gz_broad_driver_free(drivers[i]);
    }
    return 0;
}
