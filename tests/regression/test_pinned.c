/* The hash of every bundled scene, and of a small scene for each method. One changes only in a
 * commit that says which wrong result it corrects, or which method it replaces. */
#include "support/testing.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>

enum {
    STEPS = 150
};

typedef struct pin {
    const char *scene, *hash;
} pin;

static const pin pins[] = {
    {"ball-pit.scn", "1b93b228ae862e4a"},        {"balls-on-mattress.scn", "ca29bdec16c83d6c"},
    {"bullet-and-wall.scn", "968fb8b6dfeba3e7"}, {"cart.scn", "bd1e247cd04a1c27"},
    {"cloth-on-sphere.scn", "71a4cae502516c97"}, {"diving-board.scn", "357961f76024ed12"},
    {"dominoes.scn", "7c4cada1cf91e3f4"},        {"hopper.scn", "385256690fd16da3"},
    {"jellies.scn", "6e46ee6b6da2f193"},         {"jelly-on-slope.scn", "76a47eee8255500f"},
    {"many-spheres.scn", "c9e715909a8cd4ab"},    {"newtons-cradle.scn", "c2aa9b384e9ea112"},
    {"pick-and-place.scn", "73a12858febc8804"},  {"pyramid.scn", "9fcb6a2507f14d09"},
    {"soft-gripper.scn", "bfa2a644bbf7a3a4"},    {"wrecking-ball.scn", "ae76c5c3e2e3a3d5"},
};

static const pin method_pins[] = {
    {"constraint-bilateral.scn", "2eb2d0cc4705ab3a"},
    {"constraint-gauss-seidel.scn", "37378469d0ced4a4"},
    {"constraint-jacobi.scn", "94e6f769793f5013"},
    {"constraint-lcp.scn", "999980ccc2ead92e"},
    {"constraint-nncg.scn", "c29766d9618a8cc6"},
    {"constraint-unbuilt.scn", "e67d56a0e827dc6d"},
    {"correction-generic.scn", "6e819532b4b53b2d"},
    {"correction-uncoupled.scn", "546f7b56a9945f23"},
    {"depth-1.scn", "58113b78762c3934"},
    {"depth-6.scn", "4c6f26c72c6adec8"},
    {"linear-cg.scn", "d0619af6e1fbd3b0"},
    {"linear-ldl.scn", "77933d40715cc0f0"},
    {"linear-minres.scn", "c2966b4785e3b70b"},
    {"linear-pcg-block-jacobi.scn", "382cb29ebb7d04d3"},
    {"linear-pcg-jacobi.scn", "0a0e70bf0de4454e"},
    {"linear-pcg-ssor.scn", "fdbed039fb3c5d0e"},
    {"linear-precomputed.scn", "d155066f37bf6d4e"},
    {"linear-svd.scn", "98f3903471338cd1"},
    {"loop-multi-step.scn", "88ceb1b0da0ef9dc"},
    {"loop-velocity-first.scn", "463e3c4eacfcd31b"},
    {"ode-explicit.scn", "60febbd36aa319e6"},
    {"ode-first-order.scn", "7b03973fb9030af1"},
    {"ode-forward.scn", "55b564b09cf8fe5e"},
    {"ode-implicit.scn", "6b4a7ac3cdd0107a"},
    {"ode-runge-kutta-2.scn", "e382734c04b6d605"},
    {"ode-runge-kutta-4.scn", "8d3a1a3dd712d50f"},
    {"ode-static.scn", "224e840f8f7d9b57"},
    {"ode-trapezoidal.scn", "8507091352804941"},
    {"response-augmented.scn", "40302a688daabd87"},
    {"response-penalty.scn", "416e439654f3818c"},
    {"response-rules.scn", "d6ac79bb309ddd33"},
    {"response-stick-springs.scn", "253bbadb36cc76ee"},
    {"response-stick.scn", "a4a09a1b8eb499be"},
};

static const char *pin_of(const char *path, const pin *table, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(strrchr(path, '/') + 1, table[i].scene) == 0) {
            return table[i].hash;
        }
    }
    return "not pinned";
}

static void assert_pinned(const char *pattern, const pin *table, size_t count) {
    glob_t scenes;
    assert_int_equal(glob(pattern, 0, NULL, &scenes), 0);
    assert_int_equal(scenes.gl_pathc, count);
    size_t moved = 0;
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        const char *path = scenes.gl_pathv[i];
        trial *scene = open_trial();
        assert_ok(graze_load_file(scene->context, path, &scene->simulation));
        step_scene(scene, STEPS);
        const char *hash = format_text("%016" PRIx64, graze_hash(scene->simulation));
        if (strcmp(hash, pin_of(path, table, count)) != 0) {
            print_error("%s gives %s, and is %s\n", path, hash, pin_of(path, table, count));
            moved++;
        }
        close_trial(scene);
    }
    globfree(&scenes);
    assert_int_equal(moved, 0);
}

static void every_bundled_scene_keeps_its_hash(void **state) {
    (void)state;
    assert_pinned(SOURCE_DIR "/scenes/*.scn", pins, GZ_COUNT(pins));
}

static void every_method_keeps_its_hash(void **state) {
    (void)state;
    assert_pinned(SOURCE_DIR "/tests/regression/scenes/*.scn", method_pins, GZ_COUNT(method_pins));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bundled_scene_keeps_its_hash),
        cmocka_unit_test(every_method_keeps_its_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
