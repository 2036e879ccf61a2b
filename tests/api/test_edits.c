/* graze_add and graze_remove. */
#include "support/testing.h"

#include "scene/journal.h"

#include <malloc.h>
#include <string.h>

#define FLOOR "<CollisionPipeline/><Node name='floor'><PlaneCollisionModel/></Node>"
#define SOLVER                                                                                     \
    "<EulerImplicitSolver/><CGLinearSolver iterations='25' tolerance='1e-12' threshold='1e-12'/>"
#define TETRAHEDRON "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"

static const char *ball(const char *name, double x, double y) {
    return format_text(
        "<Node name='%s'><RigidBody position='%g %g 0'/><SphereCollisionModel radius='0.5'/></Node>",
        name, x, y);
}

static const char *point(const char *name, double x) {
    return format_text(
        "<Node name='%s'><MechanicalObject name='dofs' position='%g 0 0'/><UniformMass totalMass='1'/></Node>",
        name, x);
}

static void add(trial *self, const char *parent, const char *xml) {
    if (graze_add(self->simulation, parent, xml) != GRAZE_OK) {
        fail_msg("%s", self->messages);
    }
}

static void drop(trial *self, const char *node) {
    if (graze_remove(self->simulation, node) != GRAZE_OK) {
        fail_msg("%s", self->messages);
    }
}

static void assert_refused(trial *self, graze_status status, const char *cause) {
    assert_int_equal(status, GRAZE_BAD_INPUT);
    assert_contains(self->messages, cause);
    self->messages[0] = '\0';
}

static void what_is_added_at_the_start_runs_as_if_loaded(void **state) {
    (void)state;
    write_scratch("tetrahedron.obj", TETRAHEDRON);
    write_scratch(
        "part.xml",
        "<Node><RigidBody position='0.2 4 0'/><ConvexHullCollisionModel filename='tetrahedron.obj'/></Node>");
    const char *const fragments[] = {
        ball("a", 0, 2),
        "<Repeat index='i' count='3'><Node><RigidBody position='0 {2 * i + 1} 0'/><OBBCollisionModel/></Node></Repeat>",
        "<Node><TriangleCollisionModel filename='tetrahedron.obj' scale='2'/></Node><include href='part.xml'/>",
        read_text(SOURCE_DIR "/tests/samples/fragments/spring.xml"),
    };
    for (size_t i = 0; i < GZ_COUNT(fragments); i++) {
        trial *loaded = load_scene(format_text("<Node>" FLOOR "%s</Node>", fragments[i]));
        trial *edited = load_scene("<Node>" FLOOR "</Node>");
        add(edited, "/", fragments[i]);
        const uint64_t start = graze_hash(edited->simulation);
        step_scene(loaded, 120);
        step_scene(edited, 120);
        assert_int_equal(graze_hash(edited->simulation), graze_hash(loaded->simulation));
        assert_int_not_equal(graze_hash(edited->simulation), start);
        close_trial(loaded);
        close_trial(edited);
    }
}

static void a_first_body_brings_its_solver_and_takes_its_parents_gravity(void **state) {
    (void)state;
    trial *self =
        load_scene("<Node dt='0.01'><Node name='moon'><Gravity gravity='0 -2 0'/></Node></Node>");
    add(self, "/moon", format_text("<?xml version='1.0'?>\n%s", ball("a", 0, 0)));
    step_scene(self, 100);
    assert_near(state_in(self, "/moon/a")->v[1], -2, 1e-5);
    close_trial(self);
}

static void a_sleeper_falls_when_its_support_goes(void **state) {
    (void)state;
    trial *self = load_scene(format_text("<Node>" FLOOR "%s</Node>", ball("a", 0, 2.5)));
    add(self, "/", "<Node name='shelf'><OBBCollisionModel center='0 1 0'/></Node>");
    step_scene(self, 200);
    assert_true(state_in(self, "/a")->asleep);
    assert_near(state_in(self, "/a")->x[1], 2.5, 0.01);
    drop(self, "/shelf");
    assert_int_equal(graze_contact_count(self->simulation), 0);
    step_scene(self, 200);
    assert_near(state_in(self, "/a")->x[1], 0.5, 0.01);
    close_trial(self);
}

static void a_state_keeps_its_number_and_path(void **state) {
    (void)state;
    trial *self = load_scene(
        format_text("<Node>%s%s%s</Node>", ball("a", 0, 0), ball("a", 2, 0), ball("a", 4, 0)));
    graze_state read = {.size = sizeof read};
    drop(self, "/a[2]");
    assert_int_equal(graze_state_count(self->simulation), 3);
    assert_false(graze_state_exists(self->simulation, 1));
    assert_true(graze_state_exists(self->simulation, 2));
    assert_false(graze_state_exists(self->simulation, 3));
    assert_refused(self, graze_read_state(self->simulation, 1, &read),
                   "no state 1: it has been removed");
    assert_refused(self, graze_remove(self->simulation, "/a[2]"), "there is no node \"/a[2]\"");
    add(self, "/", format_text("%s%s", ball("a", 6, 0), ball("a", 8, 0)));
    assert_near(state_in(self, "/a[2]")->x[0], 6, 0);
    assert_near(state_in(self, "/a[4]")->x[0], 8, 0);
    assert_ok(graze_read_state(self->simulation, 2, &read));
    assert_string_equal(read.node, "/a[3]");
    assert_near(read.positions[0], 4, 0);
    add(self, "/", ball("b", 9, 0));
    assert_int_equal(state_in(self, "/b")->index, 1);
    close_trial(self);
}

static void a_refused_call_changes_nothing(void **state) {
    (void)state;
    static const char *const additions[][3] = {
        {"/nowhere", "<Node/>", "there is no node"},
        {NULL, "<Node/>", "no node is given"},
        {"/", NULL, "holds no element"},
        {"/", "<Node>", "(fragment):1"},
        {"/", "<Node>\n<RigidBody mas='1'/></Node>", "(fragment):2"},
        {"/", "<Node><RigidBody mass='1e40'/></Node>", "is outside"},
        {"/", "<Node><Nonsense/></Node>", "unknown component"},
        {"/", "<Node><RigidSolver/></Node>", "cannot be added in a run"},
        {"/", "<RigidBody/>", "a <Node> of its own"},
        {"/a", "<SphereCollisionModel/>", "shapes cannot change"},
        {"/", "<Node><OBBCollisionModel center='@/a/body.position'/></Node>",
         "only to what is loaded with it"},
        {"/", "<Node><MechanicalObject/><SphereCollisionModel contactResponse='stick'/></Node>",
         "ImpulseResponse"},
        {"/", "<Spawn index='i' count='3'><SphereCollisionModel radius='{1 - i}'/></Spawn>",
         "copy 2"},
        {"/off", "<Node/>", "not activated"},
    };
    static const char *const removals[][2] = {{"/", "root node"},
                                              {"/a/shape", "RigidBody in /a"},
                                              {"/stage", "cannot be removed in a run"}};
    const char *scene = format_text(
        "<Node>" FLOOR "<Node name='off' activated='0'/><Node name='stage'><RigidSolver/></Node>"
        "<Node name='a'><RigidBody name='body' position='0 1 0'/><Node name='shape'><OBBCollisionModel/></Node></Node>%s</Node>",
        ball("b", 0.9, 3));
    trial *self = load_scene(scene), *twin = load_scene(scene);
    for (size_t i = 0; i < GZ_COUNT(additions) + GZ_COUNT(removals); i++) {
        if (i < GZ_COUNT(additions)) {
            assert_refused(self, graze_add(self->simulation, additions[i][0], additions[i][1]),
                           additions[i][2]);
        } else {
            const char *const *removal = removals[i - GZ_COUNT(additions)];
            assert_refused(self, graze_remove(self->simulation, removal[0]), removal[1]);
        }
        step_scene(self, 15);
        step_scene(twin, 15);
        assert_int_equal(graze_state_count(self->simulation), 2);
        assert_int_equal(graze_hash(self->simulation), graze_hash(twin->simulation));
    }
    close_trial(self);
    close_trial(twin);
}

static void a_spring_goes_with_a_point_that_it_holds(void **state) {
    (void)state;
    trial *self =
        load_scene(format_text("<Node gravity='0 0 0'>" SOLVER "%s</Node>", point("a", 0)));
    add(self, "/",
        format_text("%s<SpringForceField object1='@a/dofs' object2='@b/dofs' spring='0 0 10 0 1'/>",
                    point("b", 2)));
    step_scene(self, 5);
    const double speed = state_in(self, "/a")->v[0];
    assert_near(speed, 0.5, 0.02);
    drop(self, "/b");
    step_scene(self, 5);
    assert_near(state_in(self, "/a")->v[0], speed, 1e-12);
    close_trial(self);
}

static void what_a_survivor_needs_stays(void **state) {
    (void)state;
    write_scratch("tetrahedron.obj", TETRAHEDRON);
    trial *self = load_scene(
        "<Node><Node name='assets'><MeshOBJLoader name='rock' filename='tetrahedron.obj'/></Node></Node>");
    add(self, "/", "<Node name='rock'><MechanicalObject src='@/assets/rock'/></Node>");
    assert_int_equal(state_in(self, "/rock")->size, 4);
    assert_refused(self, graze_remove(self->simulation, "/assets"),
                   "MechanicalObject in /rock (line 1) needs it");
    drop(self, "/rock");
    drop(self, "/assets");
    close_trial(self);
}

static void a_mapping_follows_an_older_state_but_cannot_move_one(void **state) {
    (void)state;
    trial *self =
        load_scene(format_text("<Node>" SOLVER "%s%s</Node>", point("a", 0), point("b", 2)));
    assert_refused(self,
                   graze_add(self->simulation, "/a",
                             "<Node><IdentityMapping input='@/a/dofs' output='@/b/dofs'/></Node>"),
                   "its output was there before it");
    step_scene(self, 10);
    add(self, "/a", "<Node name='skin'><MechanicalObject/><IdentityMapping/></Node>");
    step_scene(self, 10);
    assert_true(state_in(self, "/a")->x[1] < -0.1);
    assert_near(state_in(self, "/a/skin")->x[1], state_in(self, "/a")->x[1], 0);
    close_trial(self);
}

static void a_mesh_outlives_the_edit_that_read_it(void **state) {
    (void)state;
    write_scratch("tetrahedron.obj", TETRAHEDRON);
    trial *self = load_scene("<Node>" FLOOR "</Node>");
    for (int i = 0; i < 2; i++) {
        add(self, "/",
            format_text(
                "<Node><RigidBody position='%d 0.1 0'/><ConvexHullCollisionModel filename='tetrahedron.obj'/></Node>",
                3 * i));
    }
    assert_ptr_equal(gz_model_at(self->world, 1)->shapes->hull,
                     gz_model_at(self->world, 2)->shapes->hull);
    drop(self, "/Node");
    step_scene(self, 100);
    assert_near(state_in(self, "/Node[2]")->x[1], 0, 0.01);
    close_trial(self);
}

/* Each body has a name, a layer and a hull of its own, and outlives the one before it. */
static void churn_leaves_memory_flat(void **state) {
    (void)state;
    trial *self = load_scene("<Node>" FLOOR "<Node name='b0'/></Node>");
    size_t used = 0;
    for (int i = 1; i <= 3000; i++) {
        char text[256];
        snprintf(
            text, sizeof text,
            "<Node name='b%d'><RigidBody/><ConvexHullCollisionModel layer='l%d' points='0 0 0 1 0 0 0 1 0 0 0 1.%04d'/></Node>",
            i, i, i);
        add(self, "/", text);
        snprintf(text, sizeof text, "/b%d", i - 1);
        drop(self, text);
        step_scene(self, 1);
        used = i == 1000 ? mallinfo2().uordblks : used;
    }
    assert_true(mallinfo2().uordblks <= used + 16000);
    assert_int_equal(graze_state_count(self->simulation), 2);
    close_trial(self);
}

static void the_journal_makes_the_same_slots_and_paths(void **state) {
    (void)state;
    const char *scene =
        format_text("<Node>" FLOOR "%s%s<Spawn index='i' every='0.02'>%s</Spawn></Node>",
                    ball("a", 0, 1), ball("b", 2, 1), ball("s", 9, 9));
    trial *self = load_scene(scene), *fresh = load_scene(scene);
    add(self, "/", format_text("%s%s", ball("b", 4, 1), ball("b", 6, 1)));
    step_scene(self, 5);
    drop(self, "/b[2]");
    drop(self, "/a");
    drop(self, "/s[2]");
    add(self, "/b[3]", ball("c", 8, 1));
    step_scene(self, 3);
    gz_archive saved = {0}, again = {0};
    gz_journal_save(self->simulation, &saved);
    gz_archive reading = {.restoring = true,
                          .unread = saved.saved.items,
                          .end = saved.saved.items + saved.saved.count};
    assert_ok(gz_journal_replay(fresh->simulation, &reading));
    gz_journal_save(fresh->simulation, &again);
    assert_int_equal(again.saved.count, saved.saved.count);
    assert_memory_equal(again.saved.items, saved.saved.items, saved.saved.count);
    static const char *const paths[] = {"/b", "/b[3]", "/b[3]/c", "/s", "/s[3]", "/s[4]"};
    for (size_t i = 0; i < GZ_COUNT(paths); i++) {
        assert_int_equal(state_in(fresh, paths[i])->index, state_in(self, paths[i])->index);
    }
    assert_refused(fresh, graze_remove(fresh->simulation, "/b[2]"), "there is no node");
    gz_array_free(&saved.saved);
    gz_array_free(&again.saved);
    close_trial(self);
    close_trial(fresh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_added_at_the_start_runs_as_if_loaded),
        cmocka_unit_test(a_first_body_brings_its_solver_and_takes_its_parents_gravity),
        cmocka_unit_test(a_sleeper_falls_when_its_support_goes),
        cmocka_unit_test(a_state_keeps_its_number_and_path),
        cmocka_unit_test(a_refused_call_changes_nothing),
        cmocka_unit_test(a_spring_goes_with_a_point_that_it_holds),
        cmocka_unit_test(what_a_survivor_needs_stays),
        cmocka_unit_test(a_mapping_follows_an_older_state_but_cannot_move_one),
        cmocka_unit_test(a_mesh_outlives_the_edit_that_read_it),
        cmocka_unit_test(churn_leaves_memory_flat),
        cmocka_unit_test(the_journal_makes_the_same_slots_and_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
