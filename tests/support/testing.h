/* cmocka, and what most tests need: numbers, scenes from text, scratch files and the program. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "scene/simulation.h"

#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_vec3_near(actual, expected, tolerance)                                              \
    assert_near(gz_length(gz_sub(actual, expected)), 0, tolerance)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
#define assert_ok(status) assert_int_equal(status, GRAZE_OK)

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* Seeded, in [low, high). */
double random_between(uint64_t *seed, double low, double high);

/* A path in a folder that is removed when the test program ends, as is the text itself. */
const char *scratch_path(const char *name);
const char *write_scratch(const char *name, const char *text);
const char *write_scratch_bytes(const char *name, const void *bytes, size_t size);
const char *read_text(const char *path);
const char *format_text(const char *format, ...) GZ_PRINTF(1);

/* A context that gathers its messages as the command line prints them. */
typedef struct trial {
    graze_context *context;
    graze_simulation *simulation;
    gz_world *world;
    char messages[8192];
} trial;

trial *open_trial(void);
/* Loads the text as "scene.scn" in the scratch folder, in place of any earlier scene. */
graze_status try_scene(trial *self, const char *xml);
/* open_trial and try_scene, which must succeed. */
trial *load_scene(const char *xml);
/* The same for a file: on that many threads, or on two. */
trial *load_file_on(uint32_t threads, const char *path);
trial *load_file(const char *path);
void step_scene(trial *self, uint64_t steps);
gz_state *state_in(trial *self, const char *node);
void close_trial(trial *self);
/* The messages of a scene that must be refused. */
const char *refusal_of(const char *xml);
/* Asserts one hash after `steps` on 1, 2 and 7 threads and at each SIMD level, and returns it. */
uint64_t same_bits_everywhere(const char *xml, uint64_t steps);

typedef struct outcome {
    int exit_code; /* -1 after a signal. */
    const char *out, *err;
} outcome;

/* Runs the program in the scratch folder; the arguments are split by the shell. */
outcome run_graze(const char *format, ...) GZ_PRINTF(1);
/* The same with --json, which must succeed. The caller releases the result. */
json_t *graze_json(const char *format, ...) GZ_PRINTF(1);
