/* A warm step allocates nothing, under every solver and response, on one thread and on two. */
#include "support/testing.h"

#include <errno.h>
#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long allocations;

#if defined __GLIBC__ && !defined SANITIZED
/* The program's own malloc takes the place of the C library's for every library, so this also
 * sees what qsort or SuiteSparse allocate. */
#define EXPORTED __attribute__((visibility("default")))
void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
EXPORTED void *malloc(size_t size) {
    allocations++;
    return glibc_malloc(size);
}

EXPORTED void *calloc(size_t count, size_t size) {
    allocations++;
    return glibc_calloc(count, size);
}

EXPORTED void *realloc(void *memory, size_t size) {
    allocations++;
    return glibc_realloc(memory, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    allocations++;
    return glibc_memalign(alignment, size);
}

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t size) {
    *memory = aligned_alloc(alignment, size);
    return *memory ? 0 : ENOMEM;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void what_the_c_library_allocates_is_counted(void **state) {
    (void)state;
    const long before = allocations;
    FILE *file = fopen(__FILE__, "r");
    assert_true(allocations > before);
    if (file) {
        fclose(file);
    }
}
#endif

/* Graze's own allocations, which is all that shows where a sanitizer owns malloc. */
static bool count_allocation(void) {
    allocations++;
    return true;
}

enum {
    WARMING_STEPS = 100,
    COUNTED_STEPS = 20
};

static long allocations_when_warm(const char *path, uint32_t threads) {
    gz_set_allocation_gate(count_allocation);
    allocations = 0;
    trial *scene = load_file_on(threads, path);
    step_scene(scene, WARMING_STEPS);
    assert_true(allocations > 0);
    allocations = 0;
    step_scene(scene, COUNTED_STEPS);
    const long counted = allocations;
    gz_set_allocation_gate(NULL);

    close_trial(scene);
    return counted;
}

static void a_warm_step_allocates_nothing(void **state) {
    glob_t scenes;
    assert_int_equal(glob(*state, 0, NULL, &scenes), 0);
    long total = 0;
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        for (uint32_t threads = 1; threads <= 2; threads++) {
            const long count = allocations_when_warm(scenes.gl_pathv[i], threads);
            if (count) {
                print_error("%s on %u threads: %ld allocations\n", scenes.gl_pathv[i], threads,
                            count);
            }
            total += count;
        }
    }
    globfree(&scenes);
    assert_int_equal(total, 0);
}

#define FOLDER SOURCE_DIR "/tests/regression/"

int main(void) {
    const struct CMUnitTest tests[] = {
#ifdef EXPORTED
        cmocka_unit_test(what_the_c_library_allocates_is_counted),
#endif
        cmocka_unit_test_prestate(a_warm_step_allocates_nothing, FOLDER "scenes/*.scn"),
        cmocka_unit_test_prestate(a_warm_step_allocates_nothing, FOLDER "steady/*.scn"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
