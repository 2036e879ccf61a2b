/* Bodies smaller than the alarm distance: it changes what is reported, and nothing else. */
#include "support/contact_scenes.h"

#include "collision/gaps.h"

static const char *grains(const char *shape, double alarm) {
    return format_text(
        "<Node dt='0.005'><CollisionPipeline/><ConvexIntersection alarmDistance='%g'/>"
        "<Node><PlaneCollisionModel/></Node><Repeat index='i' count='27'><Node name='grain{i}'>"
        "<RigidBody position='{i %% 3 * 0.022} {0.006 + floor(i / 9) * 0.012} "
        "{floor(i / 3) %% 3 * 0.022}'/>%s</Node></Repeat></Node>",
        alarm, shape);
}

#define BALL "<SphereCollisionModel radius='0.005'/>"
#define CUBE "<OBBCollisionModel extents='0.005 0.005 0.005'/>"

static size_t touches(const trial *self) {
    graze_contact_count(self->simulation);
    return self->world->found.touches.count;
}

static void a_step_reports_every_pair_within_the_alarm_distance(void **state) {
    (void)state;
    trial *self = load_scene(grains(CUBE, 0.02));
    /* At rest each cube is within 2 cm of all in its own and the 8 columns around: 49 ordered pairs
     * of columns, of 9 pairs each. The lower two layers are as near the floor. */
    const size_t expected = (49 * 9 - 27) / 2 + 18;
    assert_ok(graze_step(self->simulation, 300));
    assert_true(state_in(self, "/grain26")->asleep);
    assert_true(touches(self) >= expected && touches(self) <= expected + 9);
    const size_t reported = touches(self);
    step_scene(self, 3);
    assert_int_equal(touches(self), reported);
    assert_vec3_near(contact_force_on(self, "/grain4"), gz_v3(0, 9.81e-3, 0), 1e-4);
    close_trial(self);
}

static void a_step_that_is_not_read_finds_only_what_can_push(void **state) {
    (void)state;
    trial *self = load_scene(grains(BALL, 0.02));
    step_scene(self, 20);
    assert_true(touches(self) > 150);
    gz_gaps_of(self->simulation->pass)->unread = true;
    assert_ok(gz_simulation_step(self->simulation));
    assert_int_equal(touches(self), 27);
    close_trial(self);
}

static void assert_same_contacts(const trial *one, const trial *other) {
    const size_t count = graze_contact_count(one->simulation);
    assert_int_equal(graze_contact_count(other->simulation), count);
    for (size_t i = 0; i < count; i++) {
        graze_contact a = {.size = sizeof a}, b = a;
        assert_ok(graze_read_contact(one->simulation, i, &a));
        assert_ok(graze_read_contact(other->simulation, i, &b));
        assert_memory_equal(a.models, b.models, sizeof a.models);
        assert_memory_equal(a.position, b.position, sizeof a.position);
        assert_memory_equal(a.force, b.force, sizeof a.force);
    }
}

/* `eager` is read after every step. `lazy` is read at once, or after a move, an edit or a restore.
 */
static void single_steps_seek_the_gaps_only_when_they_are_read(void **state) {
    (void)state;
    trial *eager = load_scene(grains(BALL, 0.02)), *lazy = load_scene(grains(BALL, 0.02));
    for (int round = 0; round < 8; round++) {
        for (int step = 0; step < (round < 4 ? 2 : 60); step++) {
            graze_contact_count(eager->simulation);
            step_scene(eager, 1);
            step_scene(lazy, 1);
        }
        assert_true(round > 3 || lazy->world->found.touches.count <= 27);
        for (trial *own = eager; own; own = own == eager ? lazy : NULL) {
            void *saved;
            size_t size;
            if (round % 4 == 1) {
                assert_ok(graze_set_state(own->simulation, 26, 0,
                                          (double[7]){0.1, 0.005, 0.01 * round, 0, 0, 0, 1}, NULL));
            } else if (round % 4 == 2) {
                assert_ok(graze_remove(own->simulation, format_text("/grain%d", 18 + round)));
            } else if (round % 4 == 3) {
                assert_ok(graze_save(own->simulation, &saved, &size));
                step_scene(own, 2);
                assert_ok(graze_restore(own->simulation, saved, size));
                graze_checkpoint_free(saved);
            }
        }
        assert_true(touches(lazy) > 100);
        assert_same_contacts(eager, lazy);
        assert_int_equal(graze_hash(eager->simulation), graze_hash(lazy->simulation));
    }
    close_trial(eager);
    close_trial(lazy);
}

static void thin_pieces_of_compounds_count_as_grains(void **state) {
    (void)state;
    trial *self =
        load_scene("<Node><CollisionPipeline/><Node><PlaneCollisionModel/></Node><Node><RigidBody "
                   "position='0 0.002 0'/><OBBCollisionModel extents='0.1 0.002 0.1'/>"
                   "<OBBCollisionModel center='0 0.01 0' extents='0.1 0.002 0.1'/></Node></Node>");
    step_scene(self, 5);
    assert_int_equal(self->world->found.touches.count, 1);
    assert_int_equal(touches(self), 2);
    close_trial(self);
}

static void reading_the_contacts_changes_no_bit(void **state) {
    (void)state;
    const char *const shapes[] = {BALL, CUBE};
    const char *stone =
        "<Node><RigidBody position='-0.05 0.02 0.001' velocity='1 0 0.3'/>" BALL "</Node>";
    for (size_t i = 0; i < GZ_COUNT(shapes); i++) {
        trial *read = load_scene(grains(shapes[i], 0.02)),
              *unread = load_scene(grains(shapes[i], 0.02));
        for (int round = 0; round < 2; round++) {
            for (int step = 0; step < 200; step++) {
                assert_ok(graze_step(read->simulation, 1));
            }
            assert_ok(graze_step(unread->simulation, 200));
            assert_int_equal(graze_hash(read->simulation), graze_hash(unread->simulation));
            assert_int_equal(touches(read), touches(unread));
            assert_ok(graze_add(read->simulation, "/", stone));
            assert_ok(graze_add(unread->simulation, "/", stone));
        }
        close_trial(read);
        close_trial(unread);
        assert_resumes(grains(shapes[i], 0.02), 15, 40);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_reports_every_pair_within_the_alarm_distance),
        cmocka_unit_test(a_step_that_is_not_read_finds_only_what_can_push),
        cmocka_unit_test(single_steps_seek_the_gaps_only_when_they_are_read),
        cmocka_unit_test(thin_pieces_of_compounds_count_as_grains),
        cmocka_unit_test(reading_the_contacts_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
