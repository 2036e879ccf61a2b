/* A small scene for each solver, loop, response and feature, against the positions that SOFA 25.12
 * computes for it. `bench/sofa/run --store` measures those again. */
#include "support/testing.h"

#include <glob.h>

#define FOLDER SOURCE_DIR "/tests/regression/"

/* In metres, for each coordinate. The values are stored to 1e-12, and the two programs' roundings
 * differ by less than that. */
static const double TOLERANCE = 1e-10;
/* Each scene ends at least this far from its start, and from the end of every other scene. */
static const double LEAST_MOTION = 0.01, LEAST_CONTRAST = 1e-6;

static json_t *measured, *scenes;

static int read_measured(void **state) {
    (void)state;
    measured = json_load_file(FOLDER "sofa-25.12.json", 0, NULL);
    scenes = json_object_get(measured, "positions");
    return scenes ? 0 : -1;
}

static int release_measured(void **state) {
    (void)state;
    json_decref(measured);
    return 0;
}

/* The largest difference of any coordinate, or infinity if the number of points differs. */
static double distance_from(trial *scene, json_t *positions) {
    assert_int_equal(json_object_size(positions), scene->world->states.count);
    double largest = 0;
    const char *node;
    json_t *values;
    json_object_foreach(positions, node, values) {
        const gz_state *state = state_in(scene, node);
        if (json_array_size(values) != 3 * (size_t)state->size) {
            return INFINITY;
        }
        for (size_t i = 0; i < json_array_size(values); i++) {
            const double own = gz_axis(gz_state_point(state, i / 3), (int)(i % 3));
            assert_true(isfinite(own));
            largest = fmax(largest, fabs(own - json_real_value(json_array_get(values, i))));
        }
    }
    return largest;
}

static void every_scene_ends_where_it_does_in_sofa(void **state) {
    (void)state;
    size_t wrong = 0;
    const char *name;
    json_t *positions;
    json_object_foreach(scenes, name, positions) {
        trial *scene = load_file(format_text(FOLDER "scenes/%s", name));
        const double motion = distance_from(scene, positions);
        step_scene(scene, (uint64_t)json_integer_value(json_object_get(measured, "steps")));
        const double error = distance_from(scene, positions);
        if (motion < LEAST_MOTION || error > TOLERANCE) {
            print_error("%s moves %g in SOFA, and Graze is off by %g\n", name, motion, error);
            wrong++;
        }
        close_trial(scene);
    }
    assert_int_equal(wrong, 0);
}

static bool ends_alike(json_t *first, json_t *second) {
    const char *node;
    json_t *values;
    json_object_foreach(first, node, values) {
        const json_t *others = json_object_get(second, node);
        for (size_t i = 0; i < json_array_size(values); i++) {
            if (!others || fabs(json_real_value(json_array_get(values, i)) -
                                json_real_value(json_array_get(others, i))) > LEAST_CONTRAST) {
                return false;
            }
        }
    }
    return json_object_size(first) == json_object_size(second);
}

/* Most scenes differ only in their method, so one method in place of another would be seen. */
static void no_two_scenes_end_alike(void **state) {
    (void)state;
    const char *name, *other_name;
    json_t *positions, *other;
    json_object_foreach(scenes, name, positions) {
        json_object_foreach(scenes, other_name, other) {
            if (other != positions && ends_alike(positions, other)) {
                fail_msg("%s cannot be told from %s", name, other_name);
            }
        }
    }
}

static void every_scene_has_been_measured(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob(FOLDER "scenes/*.scn", 0, NULL, &files), 0);
    assert_int_equal(glob(FOLDER "scenes/features/*.scn", GLOB_APPEND, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, json_object_size(scenes));
    globfree(&files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scene_ends_where_it_does_in_sofa),
        cmocka_unit_test(no_two_scenes_end_alike),
        cmocka_unit_test(every_scene_has_been_measured),
    };
    return cmocka_run_group_tests(tests, read_measured, release_measured);
}
