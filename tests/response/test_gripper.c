/* The jointed gripper of scenes/soft-gripper.scn: its block weighs 4.905 N, and mu is 0.5. */
#include "support/soft_scenes.h"

static const double weight = 0.5 * 9.81, least_grip = 0.5 * 9.81 / (2 * 0.5);

static const char *gripper(void) {
    return read_text(SOURCE_DIR "/scenes/soft-gripper.scn");
}

static trial *lifted_with(double grip) {
    trial *self = open_trial();
    assert_ok(graze_context_override(self->context, "grip", format_text("%g", grip)));
    assert_ok(try_scene(self, gripper()));
    step_scene(self, 340);
    assert_string_equal(self->messages, "");
    assert_near(centre_of(self, "/palm").y, 0.13 + 0.15, 1e-3);
    return self;
}

static void the_jaws_friction_adds_up_to_the_weight(void **state) {
    (void)state;
    const double grips[] = {1.1 * least_grip, 8, 20};
    for (size_t i = 0; i < GZ_COUNT(grips); i++) {
        trial *self = lifted_with(grips[i]);
        const gz_vec3 held = centre_of(self, "/block");
        assert_near(held.y, 0.04 + 0.15, i ? 0.005 : 0.02); /* A weak grip slips at the jerk. */
        const gz_vec3 left = contact_force_on(self, "/jaw0"),
                      right = contact_force_on(self, "/jaw1");
        /* Each jaw is pressed down by its friction, and apart by the grip. */
        assert_near(contact_force_on(self, "/block/skin").y, weight, 0.02 * weight);
        assert_near(-left.y - right.y, weight, 0.02 * weight);
        assert_near(-left.x, grips[i], 0.02 * grips[i]);
        assert_near(right.x, grips[i], 0.02 * grips[i]);
        step_scene(self, 100);
        assert_vec3_near(centre_of(self, "/block"), held, 1e-4);
        close_trial(self);
    }
}

static void the_block_slips_under_the_least_grip(void **state) {
    (void)state;
    trial *self = lifted_with(0.95 * least_grip);
    assert_near(centre_of(self, "/block").y, 0.04, 0.002);
    close_trial(self);
}

static void threads_and_checkpoints_change_no_bit(void **state) {
    (void)state;
    same_bits_everywhere(gripper(), 50);
    assert_resumes(gripper(), 110, 130);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_jaws_friction_adds_up_to_the_weight),
        cmocka_unit_test(the_block_slips_under_the_least_grip),
        cmocka_unit_test(threads_and_checkpoints_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
