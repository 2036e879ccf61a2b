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
        cmocka_unit_test(reading_the_contacts_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
