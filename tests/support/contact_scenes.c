/* What the tests of contacts and constraints measure. */
#include "contact_scenes.h"

gz_vec3 contact_force_on(trial *self, const char *node) {
    const gz_state *state = state_in(self, node);
    const gz_contact_set *found = &self->world->found;
    gz_vec3 sum = {0};
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch *touch = &found->touches.items[i];
        const int sign = (gz_model_at(self->world, touch->b)->state == state) -
                         (gz_model_at(self->world, touch->a)->state == state);
        for (size_t k = touch->first; k < touch->first + touch->count; k++) {
            sum = gz_add_scaled(sum, found->forces.items[k], sign);
        }
    }
    return sum;
}

void assert_resumes(const char *xml, int pause, int steps) {
    write_scratch("paused.scn", xml);
    json_decref(graze_json("run paused.scn --steps %d --checkpoint paused.gzc", pause));
    json_t *resumed = graze_json("run paused.scn --steps %d --resume paused.gzc", steps);
    json_t *unbroken = graze_json("run paused.scn --steps %d", steps);
    assert_string_equal(json_string_value(json_object_get(resumed, "hash")),
                        json_string_value(json_object_get(unbroken, "hash")));
    json_decref(resumed);
    json_decref(unbroken);
}
