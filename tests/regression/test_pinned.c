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
    {"ball-pit.scn", "1b93b228ae862e4a"},        {"balls-on-mattress.scn", "589f395782107313"},
    {"bullet-and-wall.scn", "968fb8b6dfeba3e7"}, {"cart.scn", "bd1e247cd04a1c27"},
    {"cloth-on-sphere.scn", "b43379feb3a1624f"}, {"diving-board.scn", "2abc1f56e1498d21"},
    {"dominoes.scn", "7c4cada1cf91e3f4"},        {"hopper.scn", "385256690fd16da3"},
    {"jellies.scn", "5cdfe0a99671ffad"},         {"jelly-on-slope.scn", "e568c843540b2761"},
    {"many-spheres.scn", "c9e715909a8cd4ab"},    {"newtons-cradle.scn", "c2aa9b384e9ea112"},
    {"pick-and-place.scn", "73a12858febc8804"},  {"pyramid.scn", "9fcb6a2507f14d09"},
    {"soft-gripper.scn", "24010c43f2d5ebae"},    {"wrecking-ball.scn", "ae76c5c3e2e3a3d5"},
};

static const pin method_pins[] = {
    {"constraint-bilateral.scn", "2eb2d0cc4705ab3a"},
    {"constraint-gauss-seidel.scn", "b9dfd2e1a28fbba1"},
    {"constraint-jacobi.scn", "60ce829abfef21d5"},
    {"constraint-lcp.scn", "e652ebb0049ea666"},
    {"constraint-nncg.scn", "1939c6bfb6041615"},
    {"constraint-unbuilt.scn", "3ff2b61893256116"},
    {"correction-generic.scn", "594ed56ee2bea705"},
    {"correction-uncoupled.scn", "3905f3eb3c6b991f"},
    {"depth-1.scn", "ffedd7df78cc821c"},
    {"depth-6.scn", "8dbed4999932624c"},
    {"linear-cg.scn", "30e877a3704e121a"},
    {"linear-ldl.scn", "77933d40715cc0f0"},
    {"linear-minres.scn", "6eabb1e497927454"},
    {"linear-pcg-block-jacobi.scn", "382cb29ebb7d04d3"},
    {"linear-pcg-jacobi.scn", "0a0e70bf0de4454e"},
    {"linear-pcg-ssor.scn", "fdbed039fb3c5d0e"},
    {"linear-precomputed.scn", "d155066f37bf6d4e"},
    {"linear-svd.scn", "98f3903471338cd1"},
    {"loop-multi-step.scn", "0fbfd5e0a1f93bb9"},
    {"loop-velocity-first.scn", "b5287a2f9c0dfde2"},
    {"ode-explicit.scn", "60febbd36aa319e6"},
    {"ode-first-order.scn", "ce933f63ec4a2570"},
    {"ode-forward.scn", "55b564b09cf8fe5e"},
    {"ode-implicit.scn", "2c0779ca80dd17f0"},
    {"ode-runge-kutta-2.scn", "e382734c04b6d605"},
    {"ode-runge-kutta-4.scn", "8d3a1a3dd712d50f"},
    {"ode-static.scn", "224e840f8f7d9b57"},
    {"ode-trapezoidal.scn", "802664655547e966"},
    {"response-augmented.scn", "ff0558f310d6ab0c"},
    {"response-penalty.scn", "a40c36a02c4e380b"},
    {"response-rules.scn", "5adda94f3b385adb"},
    {"response-stick-springs.scn", "d770888cbdc7acf2"},
    {"response-stick.scn", "7af0dfc9b075c6ef"},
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
