/* What every bundled broad phase starts from: a pass's boxes in one array, and a few helpers. */
#pragma once

#include <graze/broad_phase.h>

enum {
    BOXES_IN_REACH = 32768, /* More than this are worth prefetching. */
    LIST_PADDING = 1,
};

/* Memory that outlives a pass. A zeroed one is empty. */
typedef struct store {
    void *items;
    size_t bytes;
} store;

/* The first field of an instance, so that these serve as its `begin` and `add`. */
typedef struct intake {
    const graze_broad_pass *pass;
    const graze_host *host;
    const graze_box *boxes;
    size_t count;
    graze_box *copy; /* Only where the boxes come in several batches. */
    store *room;     /* If the instance has one: for each stage in turn, as scratch cannot be. */
} intake;

/* The same pass, on other boxes. */
static inline intake with_boxes(const intake *in, const graze_box *boxes, size_t count) {
    return (intake){in->pass, in->host, boxes, count, NULL, in->room};
}

graze_status intake_begin(void *self, const graze_broad_pass *pass);
graze_status intake_add(void *self, const graze_box *boxes, size_t count);

/* Defines `symbol`, for GRAZE_PLUGIN. Further fields of its descriptor come last, by designator. */
#define BROAD_PHASE(symbol, instance, name_, summary_, traits_, end_, ...)                         \
    GRAZE_BROAD_PHASE_FINDER(find_##symbol, .traits = (traits_), .begin = intake_begin,            \
                             .add = intake_add, .end = (end_))                                     \
    static const graze_component symbol = {.size = sizeof(graze_component),                        \
                                           .name = (name_),                                        \
                                           .summary = (summary_),                                  \
                                           .instance_size = sizeof(instance),                      \
                                           .find_interface = find_##symbol,                        \
                                           __VA_ARGS__}

/* How many tasks `work` items are worth, at `least` a task and `per_thread` tasks a thread. */
size_t task_count(const graze_host *host, size_t work, size_t least, size_t per_thread);

/* Writes the numbers of the bits that are set in the words from `first` to `end`, and returns how
 * many there are. LIST_PADDING of junk may follow them. */
size_t list_bits(const uint64_t *words, size_t first, size_t end, uint32_t *to);

/* The items, with room for `count`, of which the first `kept` carry over; or null. */
void *store_reserve(store *self, const graze_host *host, size_t count, size_t kept, size_t size);
/* The same, in new memory with no room to spare. */
void *store_resize(store *self, const graze_host *host, size_t count, size_t kept, size_t size);
void store_release(store *self, const graze_host *host);

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t parts_of(size_t count, size_t size) {
    return (count + size - 1) / size;
}

#define REQUIRE_MEMORY(allocated)                                                                  \
    do {                                                                                           \
        if (!(allocated)) {                                                                        \
            return GRAZE_OUT_OF_MEMORY;                                                            \
        }                                                                                          \
    } while (0)

/* A file named *.simd.c is built once for each SIMD level. It defines AT_THIS_LEVEL(name), which
 * its header declares with AT_EACH_LEVEL and a caller picks with AT_HOST_LEVEL. */
#define PASTE(name, suffix) name##_##suffix
#define WITH_SUFFIX(name, suffix) PASTE(name, suffix)
#define AT_THIS_LEVEL(name) WITH_SUFFIX(name, GRAZE_SIMD_SUFFIX)
#ifdef __x86_64__
#define AT_EACH_LEVEL(type, name) type name##_scalar, name##_avx2, name##_avx512
#define AT_HOST_LEVEL(host, name)                                                                  \
    ((host)->simd == GRAZE_SIMD_SCALAR ? name##_scalar                                             \
     : (host)->simd == GRAZE_SIMD_AVX2 ? name##_avx2                                               \
                                       : name##_avx512)
#else
#define AT_EACH_LEVEL(type, name) type name##_scalar
#define AT_HOST_LEVEL(host, name) ((void)(host), name##_scalar)
#endif
