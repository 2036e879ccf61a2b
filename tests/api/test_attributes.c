/* graze_set_attribute. */
#include "graph/graph.h"
#include "scene/change.h"
#include "support/testing.h"

#include <glob.h>
#include <string.h>

#define SCENES SOURCE_DIR "/tests/api/scenes/"

static void set(trial *scene, const char *key, const char *value) {
    if (graze_set_attribute(scene->simulation, key, value) != GRAZE_OK) {
        fail_msg("%s=%s: %s", key, value, scene->messages);
    }
}

static uint64_t hash_after(trial *scene, uint64_t steps) {
    const bool diverged = graze_step(scene->simulation, steps) != GRAZE_OK;
    const uint64_t hash = diverged ? 0 : graze_hash(scene->simulation);
    close_trial(scene);
    return hash;
}

/* Whether a scene loads with this value, and then moves differently from `plain`. */
static bool compare_with_loading(const char *path, const char *key, const char *value,
                                 uint64_t plain) {
    trial *loaded = open_trial();
    assert_ok(graze_context_set_threads(loaded->context, 1));
    assert_ok(graze_context_override(loaded->context, key, value));
    if (graze_load_file(loaded->context, path, &loaded->simulation) != GRAZE_OK) {
        close_trial(loaded);
        return false;
    }
    const uint64_t expected = hash_after(loaded, 8);
    trial *changed = load_file_on(1, path);
    set(changed, key, value);
    if (hash_after(changed, 8) != expected) {
        fail_msg("%s: %s=%s", path, key, value);
    }
    return expected != plain;
}

/* Values of its type, ending with a null. */
static const char *const *values_for(const graze_attribute *row) {
    static const char *const values[][4] = {
        [GRAZE_BOOL] = {"0", "1"},
        [GRAZE_INT] = {"3"},
        [GRAZE_REAL] = {"0.03", "0.3 0.4 0.2", "0.3 0.4 0.2 0.6 0.7 0.8"},
        [GRAZE_REALS] = {"0.3", "0.3 0 0.2"},
        [GRAZE_INDICES] = {"1 2"},
        [GRAZE_TEXT] = {"1", "mu=0.1"},
        [GRAZE_CHOICE] = {"dynamic", "kinematic", "static"},
    };
    return values[row->type];
}

static size_t compare_each_attribute(const char *path, const gz_class *class, uint64_t plain) {
    size_t effective = 0;
    for (size_t i = 0; i < class->about.attribute_count; i++) {
        const graze_attribute *row = &class->about.attributes[i];
        const char *key = format_text("%s.%s", class->about.name, row->name);
        for (size_t k = 0; gz_is_changeable(class, row) && values_for(row)[k]; k++) {
            effective += compare_with_loading(path, key, values_for(row)[k], plain);
        }
    }
    return effective;
}

static void setting_at_the_start_gives_the_bits_of_loading_with_it(void **state) {
    glob_t scenes;
    assert_int_equal(glob(*state, 0, NULL, &scenes), 0);
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        const char *path = scenes.gl_pathv[i];
        const uint64_t plain = hash_after(load_file_on(1, path), 8);
        assert_true(compare_with_loading(path, "Node.gravity", "1 -2 3", plain));
        compare_with_loading(path, "/.dt", "0.004", plain);
        trial *scene = load_file_on(1, path);
        size_t effective = 0;
        for (gz_component *at = NULL; (at = gz_next_component(scene->simulation->graph, at));) {
            effective += compare_each_attribute(path, at->class, plain);
        }
        assert_true(effective > 0);
        close_trial(scene);
    }
    globfree(&scenes);
}

/* Plastic strain, warm starts and a pulse all have to come through. */
static void setting_what_it_has_changes_no_bit(void **state) {
    (void)state;
    trial *scene = load_file(SCENES "deformable.scn");
    const double *positions = state_in(scene, "/solid")->x;
    for (int i = 0; i < 10; i++) {
        step_scene(scene, 2);
        set(scene, "TetrahedronFEMForceField.youngModulus", "200");
        set(scene, "SurfacePressureForceField.pressure", "2");
        set(scene, "QuadBendingSprings.stiffness", "100");
        set(scene, "/sheet/MeshSpringForceField.stiffness", "50");
        set(scene, "/solid/FixedProjectiveConstraint.indices", "0 3");
        set(scene, "Node.dt", "0.01");
    }
    assert_ptr_equal(state_in(scene, "/solid")->x, positions);
    assert_int_equal(hash_after(scene, 5), hash_after(load_file(SCENES "deformable.scn"), 25));
}

static void a_new_force_mass_and_step_act_from_then_on(void **state) {
    (void)state;
    trial *scene = load_scene("<Node gravity='0 0 0' dt='0.5'><EulerExplicitSolver/>"
                              "<MechanicalObject/><UniformMass totalMass='2'/>"
                              "<ConstantForceField name='push' forces='4 0 0'/></Node>");
    step_scene(scene, 1);
    set(scene, "/push.forces", "0 8 0");
    step_scene(scene, 1);
    set(scene, "UniformMass.totalMass", "4");
    set(scene, "Node.dt", "0.25");
    set(scene, "Node.gravity", "0 0 -4");
    step_scene(scene, 1);
    assert_vec3_near(gz_load3(state_in(scene, "/")->v), gz_v3(1, 2.5, -1), 0);
    assert_near(graze_time(scene->simulation), 1.25, 0);
    close_trial(scene);
}

static trial *sleeping_box(void) {
    trial *scene =
        load_scene("<Node><CollisionPipeline/><Node name='floor'><PlaneCollisionModel/></Node>"
                   "<Node name='box'><RigidBody position='0 0.5 0' mass='2'/>"
                   "<OBBCollisionModel extents='0.5 0.5 0.5' layer='cargo'/></Node></Node>");
    step_scene(scene, 200);
    assert_true(state_in(scene, "/box")->asleep);
    return scene;
}

static void a_sleeping_body_feels_a_change(void **state) {
    (void)state;
    static const struct {
        const char *key, *value;
        double height; /* After a second; falling freely takes 4.9 m. */
    } changes[] = {
        {"PlaneCollisionModel.active", "0", -4.4},
        {"PlaneCollisionModel.collidesWith", "people", -4.4},
        {"PlaneCollisionModel.contactDistance", "0.25", 0.75},
        {"Node.gravity", "0 9.81 0", 5.4},
        {"RigidBody.position", "0 10 0", 5.1},
        {"RigidBody.velocity", "0 10 0", 5.6},
    };
    for (size_t i = 0; i < GZ_COUNT(changes); i++) {
        trial *scene = sleeping_box();
        set(scene, changes[i].key, changes[i].value);
        step_scene(scene, 100);
        assert_near(state_in(scene, "/box")->x[1], changes[i].height, 0.06);
        close_trial(scene);
    }
}

static void a_body_that_was_static_has_its_mass_again(void **state) {
    (void)state;
    trial *scene = sleeping_box();
    const gz_state *box = state_in(scene, "/box");
    set(scene, "RigidBody.velocity", "0 3 0");
    set(scene, "RigidBody.motion", "static");
    set(scene, "RigidBody.position", "0 2 0");
    step_scene(scene, 10);
    assert_near(box->x[1], 2, 0);
    set(scene, "RigidBody.motion", "dynamic");
    step_scene(scene, 200);
    assert_near(box->x[1], 0.5, 0.01);
    assert_near(box->body->mass, 2, 0);
    set(scene, "RigidBody.density", "7");
    assert_near(box->body->mass, 7, 0);
    close_trial(scene);
}

static void a_refused_value_says_why_and_changes_nothing(void **state) {
    (void)state;
    static const char *const refused[][4] = {
        {"deformable", "RegularGridTopology.n", "3 3 3", "\"n\" cannot change in a run"},
        {"deformable", "MechanicalObject.template", "Rigid3", "cannot change in a run"},
        {"deformable", "Node.activated", "0", "cannot change in a run"},
        {"deformable", "/sheet.dt", "0.1", "only the root's \"dt\" counts"},
        {"deformable", "Node.dt", "0", "must be above zero"},
        {"deformable", "size", "2", "nothing to set by the key \"size\""},
        {"deformable", "/rod/none.mass", "2", "nothing to set"},
        {"deformable", "UniformMass.totalMas", "2", "totalMass"},
        {"deformable", "UniformMass.totalMass", "heavy", "heavy"},
        {"deformable", "UniformMass.totalMass", "@a.b", "cannot become a link"},
        {"deformable", "ConstantForceField.totalForce", "1 2", "has 2 numbers"},
        /* The first match takes it, and the second cannot. */
        {"deformable", "FixedProjectiveConstraint.indices", "7", "the state has 3 points"},
        {"bodies", "RigidBody.velocity", "1 0 0", "a static body cannot have"},
        {"bodies", "RigidBody.mass", "1e40", "is outside"},
        {"bodies", "SphereCollisionModel.radius", "1", "cannot change in a run"},
        {"bodies", "SphereCollisionModel.contactRestitution", "2", "cannot be above 1"},
        {"bodies", NULL, "1", "key"},
        {"bodies", "Node.dt", NULL, "value"},
    };
    for (size_t i = 0; i < GZ_COUNT(refused); i++) {
        const char *path = format_text(SCENES "%s.scn", refused[i][0]);
        trial *scene = load_file(path);
        step_scene(scene, 3);
        assert_int_equal(graze_set_attribute(scene->simulation, refused[i][1], refused[i][2]),
                         GRAZE_BAD_INPUT);
        assert_contains(scene->messages, refused[i][3]);
        assert_int_equal(hash_after(scene, 5), hash_after(load_file(path), 8));
    }
}

/* The forces fit only indices that were set too, and the velocity only a motion that was. */
static void a_checkpoint_holds_what_was_set(void **state) {
    (void)state;
    static const char *const changes[][3] = {
        {SCENES "deformable.scn", "ConstantForceField.indices", "1 2"},
        {SCENES "deformable.scn", "ConstantForceField.forces", "1 0 0  0 2 0"},
        {SCENES "deformable.scn", "ConstantForceField.indices", "4 5"},
        {SCENES "deformable.scn", "TetrahedronFEMForceField.youngModulus", "90"},
        {SCENES "deformable.scn", "Node.dt", "0.02"},
        {SCENES "bodies.scn", "/floor/RigidBody.motion", "kinematic"},
        {SCENES "bodies.scn", "/floor/RigidBody.velocity", "0 1 0"},
        {SCENES "bodies.scn", "/floor/RigidBody.motion", "static"},
        {SCENES "bodies.scn", "/hammer/RigidBody.mass", "3"},
        {SCENES "bodies.scn", "OBBCollisionModel.contactFriction", "0.1"},
    };
    for (size_t first = 0; first < GZ_COUNT(changes); first += 5) {
        trial *scene = load_file(changes[first][0]), *other = load_file(changes[first][0]);
        for (size_t i = first; i < first + 5; i++) {
            step_scene(scene, 2);
            set(scene, changes[i][1], changes[i][2]);
        }
        void *saved;
        size_t size;
        assert_ok(graze_save(scene->simulation, &saved, &size));
        set(other, "Node.gravity", "0 5 0"); /* Which the checkpoint takes back. */
        assert_ok(graze_restore(other->simulation, saved, size));
        graze_checkpoint_free(saved);
        assert_int_equal(hash_after(other, 9), hash_after(scene, 9));
    }
}

static long allowed;

static bool count_down(void) {
    return allowed-- > 0;
}

static void running_out_of_memory_changes_nothing(void **state) {
    (void)state;
    static const char *const changes[][3] = {
        {SCENES "deformable.scn", "MeshSpringForceField.stiffness", "70"},
        {SCENES "deformable.scn", "FixedProjectiveConstraint.activate_projectVelocity", "1"},
        {SCENES "deformable.scn", "TetrahedronFEMForceField.youngModulus", "70"},
        {SCENES "bodies.scn", "RigidBody.motion", "dynamic"},
        {SCENES "bodies.scn", "CylinderCollisionModel.active", "1"},
    };
    for (size_t i = 0; i < GZ_COUNT(changes); i++) {
        trial *scene = load_file_on(1, changes[i][0]);
        long failures = 0;
        for (graze_status status = GRAZE_OUT_OF_MEMORY; status != GRAZE_OK; failures++) {
            allowed = failures;
            gz_set_allocation_gate(count_down);
            status = graze_set_attribute(scene->simulation, changes[i][1], changes[i][2]);
            gz_set_allocation_gate(NULL);
            assert_true(status == GRAZE_OK || status == GRAZE_OUT_OF_MEMORY);
            step_scene(scene, 1);
        }
        assert_true(failures > 3);
        trial *unbroken = load_file_on(1, changes[i][0]);
        step_scene(unbroken, (uint64_t)failures - 1);
        set(unbroken, changes[i][1], changes[i][2]);
        assert_int_equal(hash_after(scene, 2), hash_after(unbroken, 3));
    }
}

static void the_description_marks_what_can_change(void **state) {
    (void)state;
    const char *text = run_graze("describe SphereCollisionModel").out;
    assert_contains(text, "contactFriction: number, >= 0; default 0.5; can change in a run\n");
    assert_contains(text, "moving: true or false; default true\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(setting_at_the_start_gives_the_bits_of_loading_with_it,
                                  SCENES "*.scn"),
        cmocka_unit_test_prestate(setting_at_the_start_gives_the_bits_of_loading_with_it,
                                  SOURCE_DIR "/tests/regression/scenes/*.scn"),
        cmocka_unit_test(setting_what_it_has_changes_no_bit),
        cmocka_unit_test(a_new_force_mass_and_step_act_from_then_on),
        cmocka_unit_test(a_sleeping_body_feels_a_change),
        cmocka_unit_test(a_body_that_was_static_has_its_mass_again),
        cmocka_unit_test(a_refused_value_says_why_and_changes_nothing),
        cmocka_unit_test(a_checkpoint_holds_what_was_set),
        cmocka_unit_test(running_out_of_memory_changes_nothing),
        cmocka_unit_test(the_description_marks_what_can_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
