/* graze_save and graze_restore. */
#include "support/testing.h"

#include "output/checkpoint.h"

#define PILE                                                                                       \
    "<Node dt='0.02'><CollisionPipeline/><PlaneCollisionModel/>"                                   \
    "<Repeat index='i' count='40'><Node name='b{i}'><OBBCollisionModel extents='0.5 0.5 0.5'/>"    \
    "<RigidBody position='{i % 4 * 1.1 + 0.3 * random(i)} {0.5 + 1.05 * floor(i / 4)} 0'/>"        \
    "</Node></Repeat></Node>"
#define BALL                                                                                       \
    "<Node name='ball'><RigidBody position='1 14 0'/><SphereCollisionModel radius='1'/></Node>"

static gz_bytes save(trial *run) {
    void *bytes;
    size_t size;
    assert_ok(graze_save(run->simulation, &bytes, &size));
    return (gz_bytes){bytes, size};
}

static graze_status restore(trial *run, gz_bytes saved) {
    return graze_restore(run->simulation, saved.data, saved.size);
}

static uint64_t hash_after(trial *run, uint64_t steps) {
    step_scene(run, steps);
    return graze_hash(run->simulation);
}

static graze_state first_state(trial *run) {
    graze_state state = {.size = sizeof state};
    assert_ok(graze_read_state(run->simulation, 0, &state));
    return state;
}

/* Forwards and back, between falling, colliding and asleep. */
static void a_pile_goes_on_with_the_same_bits_and_the_same_pointers(void **state) {
    (void)state;
    enum {
        MOMENTS = 5,
        STEPS = 150
    };
    trial *run = load_scene(PILE);
    const graze_state before = first_state(run);
    gz_bytes saved[MOMENTS];
    uint64_t later[MOMENTS];
    for (size_t i = 0; i < MOMENTS; i++) {
        saved[i] = save(run);
        later[i] = hash_after(run, STEPS);
    }
    assert_true(gz_state_at(run->world, 0)->asleep);
    for (size_t turn = 0, i = 0; turn < MOMENTS; turn++, i = (i + 3) % MOMENTS) {
        assert_ok(restore(run, saved[i]));
        assert_near(graze_time(run->simulation), 0.02 * STEPS * (double)i, 1e-9);
        assert_int_equal(hash_after(run, STEPS), later[i]);
        graze_checkpoint_free(saved[i].data);
    }
    assert_ptr_equal(first_state(run).positions, before.positions);
    assert_ptr_equal(first_state(run).node, before.node);
    close_trial(run);
}

static void a_restore_undoes_edits_and_does_them_again(void **state) {
    (void)state;
    trial *run = load_scene(PILE), *other = load_scene(PILE);
    step_scene(run, 20);
    const gz_bytes plain = save(run);
    const uint64_t plain_later = hash_after(run, 30);
    assert_ok(graze_remove(run->simulation, "/b1"));
    assert_ok(graze_add(run->simulation, "/", BALL));
    assert_ok(graze_set_attribute(run->simulation, "Node.gravity", "0 -3 0"));
    const gz_bytes edited = save(run);
    const uint64_t edited_later = hash_after(run, 90);

    size_t index;
    assert_ok(restore(run, plain));
    assert_ok(graze_find_state(run->simulation, "/b1", &index));
    assert_int_equal(graze_find_state(run->simulation, "/ball", &index), GRAZE_BAD_INPUT);
    assert_int_equal(hash_after(run, 30), plain_later);
    assert_ok(restore(run, edited));
    assert_int_equal(hash_after(run, 90), edited_later);
    assert_ok(gz_checkpoint_resume(other->simulation,
                                   write_scratch_bytes("edited", edited.data, edited.size)));
    assert_int_equal(hash_after(other, 90), edited_later);
    graze_checkpoint_free(plain.data);
    graze_checkpoint_free(edited.data);
    close_trial(run);
    close_trial(other);
}

static void a_restore_revives_a_diverged_simulation(void **state) {
    (void)state;
    trial *run = load_scene(
        "<Node><CollisionPipeline/><MinProximityIntersection alarmDistance='0.2' contactDistance='0.1'/>"
        "<CollisionResponse response='PenalityContactForceField'/>"
        "<Node><EulerImplicitSolver/><SparseLDLSolver/><RegularGridTopology n='2 2 2' min='0 0.2 0' max='1 1 1'/>"
        "<MechanicalObject/><UniformMass totalMass='1'/><HexahedronFEMForceField youngModulus='300' poissonRatio='0.3'/>"
        "<PointCollisionModel/></Node>"
        "<Node><MeshTopology position='-9 0 -9  -9 0 20  20 0 -9' triangles='0 1 2'/>"
        "<MechanicalObject/><TriangleCollisionModel moving='0' simulated='0'/></Node></Node>");
    step_scene(run, 20);
    const gz_bytes saved = save(run);
    const uint64_t later = hash_after(run, 20);
    assert_ok(graze_set_state(run->simulation, 0, 0, NULL, (double[]){1e308, -1e308, 1e308}));
    assert_int_equal(graze_step(run->simulation, 50), GRAZE_DIVERGED);
    void *bytes;
    size_t size;
    assert_int_equal(graze_save(run->simulation, &bytes, &size), GRAZE_BAD_INPUT);
    assert_null(bytes);
    assert_ok(restore(run, saved));
    assert_int_equal(hash_after(run, 20), later);
    graze_checkpoint_free(saved.data);
    close_trial(run);
}

/* The checksum is made right, so that the fault is met only halfway through. */
static void a_restore_that_fails_changes_nothing(void **state) {
    (void)state;
    trial *run = load_scene(PILE), *twin = load_scene(PILE), *foreign = load_scene("<Node/>");
    step_scene(run, 30);
    step_scene(twin, 30);
    const gz_bytes cut = save(run), other = save(foreign);
    gz_checkpoint_seal(cut.data, cut.size - 1);
    for (int edits = 0; edits < 2; edits++) {
        assert_int_equal(hash_after(run, 10), hash_after(twin, 10));
        const graze_state before = first_state(run);
        assert_int_equal(graze_restore(run->simulation, cut.data, cut.size - 1), GRAZE_BAD_INPUT);
        assert_contains(run->messages, "it does not fit the scene");
        assert_int_equal(restore(run, other), GRAZE_BAD_INPUT);
        assert_contains(run->messages, "from another scene");
        assert_int_equal(graze_restore(run->simulation, NULL, 100), GRAZE_BAD_INPUT);
        assert_ptr_equal(first_state(run).positions, before.positions);
        assert_int_equal(hash_after(run, 10), hash_after(twin, 10));
        assert_ok(graze_add(run->simulation, "/", BALL));
        assert_ok(graze_add(twin->simulation, "/", BALL));
    }
    graze_checkpoint_free(cut.data);
    graze_checkpoint_free(other.data);
    close_trial(run);
    close_trial(twin);
    close_trial(foreign);
}

static void a_scene_whose_file_has_changed_is_not_built_again(void **state) {
    (void)state;
    trial *run = open_trial();
    assert_ok(graze_load_file(run->context, write_scratch("pile.scn", PILE), &run->simulation));
    const gz_bytes saved = save(run);
    write_scratch("pile.scn", "<Node/>");
    assert_ok(restore(run, saved));
    assert_ok(graze_remove(run->simulation, "/b1"));
    const uint64_t hash = graze_hash(run->simulation);
    assert_int_equal(restore(run, saved), GRAZE_BAD_INPUT);
    assert_contains(run->messages, "changed since it was loaded");
    assert_int_equal(graze_hash(run->simulation), hash);
    write_scratch("pile.scn", PILE);
    assert_ok(restore(run, saved));
    graze_checkpoint_free(saved.data);
    close_trial(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pile_goes_on_with_the_same_bits_and_the_same_pointers),
        cmocka_unit_test(a_restore_undoes_edits_and_does_them_again),
        cmocka_unit_test(a_restore_revives_a_diverged_simulation),
        cmocka_unit_test(a_restore_that_fails_changes_nothing),
        cmocka_unit_test(a_scene_whose_file_has_changed_is_not_built_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
