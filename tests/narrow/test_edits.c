/* Detection in a world that changes: its contacts are those of testing every pair of elements. */
#include "brute_force.h"
#include "collision/index.h"
#include "random_shapes.h"

#include <graze/graze.h>

#define GRID "<RegularGridTopology n='4 1 4' min='-1 0 -1' max='1 0 1'/>"
#define PYRAMID                                                                                    \
    "<TriangleCollisionModel position='0 1 0  -1 0 -1  1 0 -1  0 0 1' "                            \
    "triangles='0 1 2  0 2 3  0 3 1  1 3 2'/>"
#define BALL(place) "<RigidBody position='" place "'/><SphereCollisionModel radius='0.5'/>"

enum {
    NAMES = 8
};

static void add(trial *self, const char *name, const char *content) {
    assert_ok(
        graze_add(self->simulation, "/", format_text("<Node name='%s'>%s</Node>", name, content)));
}

static const char *random_object(uint64_t *seed) {
    static const char *const on_points[] = {
        "<TriangleCollisionModel selfCollision='1'/><LineCollisionModel/><PointCollisionModel/>",
        "<PointCollisionModel selfCollision='1'/>", "<SphereCollisionModel radius='0.3'/>"};
    static const char *const on_bodies[] = {PYRAMID, "<SphereCollisionModel radius='0.6'/>",
                                            "<OBBCollisionModel extents='0.8 0.1 0.3'/>",
                                            "<CapsuleCollisionModel active='0'/>"};
    const gz_vec3 at = random_point(seed, 0.7), turn = random_point(seed, 90);
    const char *pose =
        format_text("='%g %g %g' rotation='%g %g %g'", at.x, at.y, at.z, turn.x, turn.y, turn.z);
    const size_t choice = (size_t)random_between(seed, 0, 8);
    if (choice < 3) {
        return format_text(GRID "<MechanicalObject translation%s/>%s", pose, on_points[choice]);
    }
    return choice < 7
               ? format_text("<RigidBody mass='1' position%s/>%s", pose, on_bodies[choice - 3])
               : format_text("<PlaneCollisionModel normal='1 2 0' d='%g' active='%d'/>", at.x,
                             at.y > 0);
}

static void assert_no_vacant_slot_is_named(const gz_world *world) {
    for (size_t i = 0; i < world->pairs.count; i++) {
        assert_true(gz_table_holds(&world->models, world->pairs.items[i].a));
        assert_true(gz_table_holds(&world->models, world->pairs.items[i].b));
    }
    for (size_t i = 0; i < world->found.touches.count; i++) {
        assert_true(gz_table_holds(&world->models, world->found.touches.items[i].a));
        assert_true(gz_table_holds(&world->models, world->found.touches.items[i].b));
    }
}

static void check_edits(const char *stages, uint64_t seed) {
    trial *self = load_scene(format_text(
        "<Node><CollisionPipeline/><RigidSolver/>%s<Node><MechanicalObject/></Node></Node>",
        stages));
    bool present[NAMES] = {false};
    size_t contacts = 0;
    for (int round = 0; round < 60; round++) {
        for (int edits = 1 + round % 3; edits > 0; edits--) {
            const size_t i = (size_t)random_between(&seed, 0, NAMES);
            if (present[i]) {
                assert_ok(graze_remove(self->simulation, format_text("/n%zu", i)));
            } else {
                add(self, format_text("n%zu", i), random_object(&seed));
            }
            present[i] = !present[i];
            assert_no_vacant_slot_is_named(self->world);
        }
        assert_ok(gz_simulation_detect(self->simulation));
        gz_contacts expected = contacts_by_brute_force(&self->simulation->engine);
        assert_int_equal(self->world->found.contacts.count, expected.count);
        if (expected.count) {
            assert_memory_equal(self->world->found.contacts.items, expected.items,
                                expected.count * sizeof *expected.items);
        }
        contacts += expected.count;
        gz_array_free(&expected);
    }
    assert_true(contacts > 200);
    close_trial(self);
}

static void every_method_follows_adds_and_removes(void **unused) {
    (void)unused;
    check_edits("<DiscreteIntersection/><BVHNarrowPhase boundingVolume='obb'/>", 1);
    check_edits("<MinProximityIntersection alarmDistance='0.2' contactDistance='0'/><IncrSAP/>", 2);
    check_edits("<NewProximityIntersection alarmDistance='0.2' contactDistance='0'/>", 3);
    check_edits("<LocalMinDistance alarmDistance='0.3' contactDistance='0'/><DirectSAP/>", 4);
    check_edits("<ConvexIntersection/>", 5);
}

static void a_reused_slot_inherits_no_contact_of_a_sleeper(void **unused) {
    (void)unused;
    trial *self = load_scene(
        "<Node><CollisionPipeline/><PlaneCollisionModel/>"
        "<Node name='a'>" BALL("0 0.5 0") "</Node>"
                                          "<Node name='b'>" BALL("5 0.5 0") "</Node></Node>");
    step_scene(self, 200);
    assert_true(self->world->unchanged);
    assert_int_equal(self->world->found.touches.count, 2);
    assert_ok(graze_remove(self->simulation, "/a"));
    add(self, "c", BALL("0 9 0"));
    assert_ptr_equal(gz_model_at(self->world, 1)->state, state_in(self, "/c"));
    step_scene(self, 1);
    assert_int_equal(self->world->found.touches.count, 1);
    assert_int_equal(gz_touch_key(self->world->found.touches.items[0]), 2);
    assert_true(self->world->found.forces.items[0].y != 0);
    close_trial(self);
}

static void a_mesh_is_shared_by_its_instances_and_freed_with_the_last(void **unused) {
    (void)unused;
    write_scratch("one.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nv 1 0 1\nf 1 2 3\nf 2 4 3\n");
    trial *self = load_scene("<Node><CollisionPipeline/></Node>");
    const gz_index *index = self->simulation->engine.index;
    add(self, "a", "<TriangleCollisionModel filename='one.obj'/>");
    add(self, "b", "<TriangleCollisionModel filename='one.obj'/>");
    assert_int_equal(index->mesh_count, 1);
    assert_ok(graze_remove(self->simulation, "/a"));
    add(self, "ball", BALL("0.5 1 0.5"));
    step_scene(self, 200);
    assert_near(state_in(self, "/ball")->x[1], 0.5, 0.01);
    assert_ok(graze_remove(self->simulation, "/b"));
    assert_int_equal(index->mesh_count, 0);
    close_trial(self);
}

static void objects_with_no_test_are_warned_of_once(void **unused) {
    (void)unused;
    static const char sheet[] = GRID "<MechanicalObject/><TriangleCollisionModel/>";
    trial *self = load_scene(format_text(
        "<Node><CollisionPipeline/><MinProximityIntersection/><Node>%s</Node></Node>", sheet));
    assert_string_equal(self->messages, "");
    add(self, "a", sheet);
    assert_contains(self->messages, "will pass through each other");
    self->messages[0] = '\0';
    add(self, "b", sheet);
    assert_string_equal(self->messages, "");
    close_trial(self);
}

#define CLOTH                                                                                      \
    "<EulerImplicitSolver/><CGLinearSolver/>" GRID                                                 \
    "<MechanicalObject/><UniformMass totalMass='1'/>"                                              \
    "<MeshSpringForceField linesStiffness='20'/><TriangleCollisionModel/>"

static uint64_t drape(bool with_edits) {
    trial *self = load_scene("<Node dt='0.02'><CollisionPipeline continuous='1'/>"
                             "<Node name='cloth'>" CLOTH "</Node></Node>");
    add(self, "post", "<SphereCollisionModel center='0 -1 0' radius='0.5'/>");
    add(self, "floor", "<PlaneCollisionModel d='-1.2'/>");
    for (int i = 0; i < 10; i++) {
        step_scene(self, 5);
        if (with_edits) {
            add(self, "far", "<SphereCollisionModel center='50 50 0'/>");
            assert_ok(graze_remove(self->simulation, "/far"));
        }
    }
    const uint64_t hash = gz_simulation_hash(self->simulation);
    const gz_state *cloth = state_in(self, "/cloth");
    assert_true(cloth->x[1] > -1.2 && cloth->x[1] < -0.5);
    assert_ok(graze_remove(self->simulation, "/floor"));
    assert_ok(graze_remove(self->simulation, "/post"));
    step_scene(self, 50);
    assert_true(cloth->x[1] < -3);
    close_trial(self);
    return hash;
}

static void cloth_meets_what_is_added_and_is_not_changed_by_other_edits(void **unused) {
    (void)unused;
    assert_int_equal(drape(true), drape(false));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_follows_adds_and_removes),
        cmocka_unit_test(a_reused_slot_inherits_no_contact_of_a_sleeper),
        cmocka_unit_test(a_mesh_is_shared_by_its_instances_and_freed_with_the_last),
        cmocka_unit_test(objects_with_no_test_are_warned_of_once),
        cmocka_unit_test(cloth_meets_what_is_added_and_is_not_changed_by_other_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
