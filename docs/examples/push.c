/* Pushes a crate along the floor, and reads the force with which the floor answers.
 *
 *     cc push.c $(pkg-config --cflags --libs graze) -o push && ./push
 */
#include <graze/graze.h>
#include <stdio.h>

static const char scene[] =
    "<Node dt='0.01' gravity='0 -10 0'>"
    "  <CollisionPipeline/>"
    "  <Node name='floor'><PlaneCollisionModel normal='0 1 0' d='0'/></Node>"
    "  <Node name='crate'>"
    "    <RigidBody position='0 0.25 0' mass='2'/>"
    "    <OBBCollisionModel extents='0.5 0.25 0.5'/>"
    "  </Node>"
    "</Node>";

static void print_message(void *user, const graze_message *message) {
    (void)user;
    fprintf(stderr, "%s:%llu: %s\n", message->file ? message->file : "graze",
            (unsigned long long)message->line, message->text);
}

static graze_status push_crate(graze_simulation *simulation) {
    const double push[6] = {14, 0, 0, 0, 0, 0}; /* A force, then a torque. */
    size_t crate = 0;
    graze_status status = graze_find_state(simulation, "/crate", &crate);
    for (int step = 0; step < 100 && !status; step++) {
        status = graze_apply_force(simulation, crate, 0, push);
        status = status ? status : graze_step(simulation, 1);
    }

    graze_state state = {.size = sizeof state};
    status = status ? status : graze_read_state(simulation, crate, &state);

    double friction = 0, support = 0;
    for (size_t i = 0; i < graze_contact_count(simulation) && !status; i++) {
        graze_contact contact = {.size = sizeof contact};
        status = graze_read_contact(simulation, i, &contact);
        friction += contact.force[0]; /* On the second model, which is the crate. */
        support += contact.force[1];
    }
    if (!status) {
        printf("speed %.1f m/s, friction %.1f N, support %.1f N\n", state.velocities[0], friction,
               support);
    }
    return status;
}

int main(void) {
    graze_context *context = NULL;
    graze_simulation *simulation = NULL;
    graze_status status = graze_context_create(&context);
    if (!status) {
        graze_context_on_message(context, print_message, NULL);
        status = graze_load_string(context, scene, "crate.scn", &simulation);
    }
    status = status ? status : push_crate(simulation);
    graze_simulation_free(simulation);
    graze_context_free(context);
    return status != GRAZE_OK;
}
