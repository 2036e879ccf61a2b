/* A grid broad phase with one planted fault, chosen by the build: see CMakeLists.txt. */
#include <graze/broad_phase.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

enum {
    SOUND,
    OPEN_INTERVALS,
    HUGE_BOX,
    STALE_COUNT,
    CELL_OVERFLOW,
    CRASH,
    HANG,
    BAD_ID,
    REPEATS,
    FAILS,
    NEWER_VERSION,
    NO_ENTRY,
    UNRESOLVED,
    FAST_MATH
};

#ifndef FAULT
#define FAULT SOUND
#endif
#ifndef TRAITS
#define TRAITS 0
#endif
#ifndef VERSIONS_AHEAD
#define VERSIONS_AHEAD 0
#endif

static const int fault = FAULT;

void function_that_no_library_has(void);

typedef struct planted {
    graze_box *boxes;
    size_t count, first_count;
} planted;

static graze_status begin(void *self, const graze_broad_pass *pass) {
    planted *seen = self;
    seen->boxes = graze_scratch(pass->host, pass->count, sizeof *seen->boxes);
    seen->count = 0;
    seen->first_count = seen->first_count ? seen->first_count : pass->count;
#if defined(CALL_MISSING_FUNCTION)
    function_that_no_library_has();
#endif
    return seen->boxes && fault != FAILS ? GRAZE_OK : GRAZE_PLUGIN_FAILED;
}

static graze_status add(void *self, const graze_box *boxes, size_t count) {
    planted *seen = self;
    memcpy(seen->boxes + seen->count, boxes, count * sizeof *boxes);
    seen->count += count;
    return GRAZE_OK;
}

/* What a conversion to 32 bits gives on x86, without its undefined behaviour. */
static int32_t cell_of(float x) {
    return fabsf(x) < 0x1p31F ? (int32_t)floorf(x) : INT32_MIN;
}

static bool is_found(const graze_box *a, const graze_box *b) {
    switch (fault) {
    case OPEN_INTERVALS:
        return a->min[0] < b->max[0] && b->min[0] < a->max[0];
    case HUGE_BOX:
        return a->max[0] - a->min[0] < 500 || b->min[0] - a->min[0] < 100;
    case CELL_OVERFLOW:
        return cell_of(a->min[0]) <= cell_of(b->max[0]) && cell_of(b->min[0]) <= cell_of(a->max[0]);
    default:
        return true;
    }
}

static graze_status end(void *self, graze_pair_sink *pairs) {
    const planted *seen = self;
    if (fault == CRASH && seen->count >= 5) {
        raise(SIGABRT);
    }
    while (fault == HANG) {
        pause();
    }
    const bool stale = fault == STALE_COUNT && seen->first_count < seen->count;
    const graze_box *last = seen->boxes + (stale ? seen->first_count : seen->count);
    for (const graze_box *a = seen->boxes; a < last; a++) {
        for (const graze_box *b = fault == REPEATS ? seen->boxes : a + 1; b < last; b++) {
            if (a != b && graze_boxes_overlap(a, b) && is_found(a, b)) {
                graze_pair_sink_append(pairs, a->id, fault == BAD_ID ? b->id + 1000000 : b->id);
            }
        }
    }
    return GRAZE_OK;
}

GRAZE_BROAD_PHASE_FINDER(find_interface, .traits = TRAITS, .begin = begin, .add = add, .end = end)

static const graze_component component = {.size = sizeof component,
                                          .name = "Planted",
                                          .instance_size = sizeof(planted),
                                          .find_interface = find_interface};
static const graze_component *const components[] = {&component};

GRAZE_EXPORT const graze_plugin graze_plugin_entry = {
    sizeof(graze_plugin), GRAZE_PLUGIN_VERSION + VERSIONS_AHEAD, components, 1};
