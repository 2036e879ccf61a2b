/* The hash of every bundled scene. One changes only in a commit that says which wrong result it
 * corrects, or which method it replaces. */
#include "support/testing.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>

enum {
    STEPS = 150
};

static const struct {
    const char *scene, *hash;
} pins[] = {
    {"ball-pit.scn", "90361d99db025c30"},        {"balls-on-mattress.scn", "778da65b70bce2db"},
    {"bullet-and-wall.scn", "e7a33a6efb6eb8b1"}, {"cloth-on-sphere.scn", "da89edc084ff9084"},
    {"diving-board.scn", "357961f76024ed12"},    {"dominoes.scn", "71ea6d2408109855"},
    {"jellies.scn", "f26b2a9ce80ae846"},         {"jelly-on-slope.scn", "76a47eee8255500f"},
    {"many-spheres.scn", "c9e715909a8cd4ab"},    {"newtons-cradle.scn", "10dd212e1d579ade"},
    {"pyramid.scn", "f88b709dc4812924"},
};

static const char *pin_of(const char *path) {
    for (size_t i = 0; i < sizeof pins / sizeof *pins; i++) {
        if (strcmp(strrchr(path, '/') + 1, pins[i].scene) == 0) {
            return pins[i].hash;
        }
    }
    return "not pinned";
}

static void every_bundled_scene_keeps_its_hash(void **state) {
    (void)state;
    glob_t scenes;
    assert_int_equal(glob(SOURCE_DIR "/scenes/*.scn", 0, NULL, &scenes), 0);
    assert_int_equal(scenes.gl_pathc, sizeof pins / sizeof *pins);
    size_t moved = 0;
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        const char *path = scenes.gl_pathv[i];
        trial *scene = open_trial();
        assert_ok(graze_load_file(scene->context, path, &scene->simulation));
        step_scene(scene, STEPS);
        const char *hash = format_text("%016" PRIx64, graze_hash(scene->simulation));
        if (strcmp(hash, pin_of(path)) != 0) {
            print_error("%s gives %s, and is %s\n", path, hash, pin_of(path));
            moved++;
        }
        close_trial(scene);
    }
    globfree(&scenes);
    assert_int_equal(moved, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_bundled_scene_keeps_its_hash)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
