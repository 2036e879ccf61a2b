/* A user's program, which calls every function that 0.2 added: program SCENE PLUGIN FOLDER. */
#include <graze/graze.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(holds)                                                                              \
    ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #holds), exit(1)))
#define NEAR(a, b) (fabs((a) - (b)) <= 0.01 * fabs(b) + 1e-9)

static void ask(graze_simulation *simulation) {
    const char *crate[] = {"/crate"}, *ball[] = {"/ball"}, *floor[] = {"/floor"}, *node;
    const graze_filter filter = {.size = sizeof filter, .ignored = floor, .ignored_count = 1};
    const graze_probe probe = {GRAZE_PROBE_SPHERE, .sizes = {1}, .pose = {0, 4, 0, 0, 0, 0, 1}};
    const double down[] = {0, -4, 0};
    graze_hit hit;
    EXPECT(!graze_cast_rays(simulation, probe.pose, down, 1, &filter, &hit));
    EXPECT(NEAR(hit.fraction, 0.75) && NEAR(hit.position[1], 1) && NEAR(hit.normal[1], 1));
    EXPECT(graze_model_count(simulation) == 4 &&
           !graze_model_nodes(simulation, &hit.model, 1, &node) && !strcmp(node, "/crate"));
    EXPECT(!graze_sweep(simulation, &probe, down, 1, NULL, &hit) && NEAR(hit.fraction, 0.5));

    const graze_filter only = {.size = sizeof only, .only = crate, .only_count = 1};
    graze_distance gap;
    EXPECT(!graze_nearest(simulation, &probe, 1, INFINITY, &only, &gap) &&
           NEAR(gap.distance, 2) && gap.models[0] == GRAZE_NO_MODEL);
    EXPECT(!graze_between(simulation, ball, floor, 1, INFINITY, NULL, &gap) &&
           NEAR(gap.distance, 5) && NEAR(gap.a[1], 5));

    const graze_probe inside = {GRAZE_PROBE_BOX, .sizes = {1, 1, 1}, .pose = {[6] = 1}};
    const graze_pair *pairs;
    size_t count;
    EXPECT(!graze_overlap(simulation, &inside, 1, &filter, &pairs, &count) && count == 1 &&
           pairs->b == hit.model);
    EXPECT(!graze_overlap_nodes(simulation, crate, 1, &filter, &pairs, &count) && count == 0);
}

static void move_many(graze_simulation *simulation) {
    size_t bodies[3], count;
    double positions[3][7], velocities[3][6], forces[3][6] = {[2] = {100}};
    EXPECT(!graze_list_bodies(simulation, "/", bodies, 3, &count) && count == 3);
    EXPECT(!graze_get_states(simulation, bodies, 3, *positions, *velocities));
    velocities[2][0] = 1;
    EXPECT(!graze_set_states(simulation, bodies, 3, *positions, *velocities) &&
           !graze_apply_forces(simulation, bodies, 3, *forces));
    EXPECT(!graze_record_events(simulation) && !graze_step(simulation, 1));
    EXPECT(!graze_get_states(simulation, bodies, 3, NULL, *velocities) &&
           NEAR(velocities[2][0], 2));

    graze_contact contacts[2] = {{.size = sizeof *contacts}};
    EXPECT(!graze_read_contacts(simulation, contacts, 2) && contacts[1].models[1] == 1);
    EXPECT(!graze_step(simulation, 110) && graze_event_count(simulation) >= 2);
    graze_event event = {.size = sizeof event};
    EXPECT(!graze_read_event(simulation, graze_event_count(simulation) - 1, &event) &&
           event.kind == GRAZE_EVENT_BEGIN && fabs(event.time - 1) < 0.03);
}

static void edit(graze_simulation *simulation) {
    const uint64_t revision = graze_revision(simulation);
    size_t bob, rod, size;
    EXPECT(!graze_add(simulation, "/",
                      "<Node name='bob'><RigidBody position='-5 3 0' mass='1'/>"
                      "<DistanceJoint name='rod' body2='@/bob' anchor='-5 4 0' anchor2='-5 3 0'/>"
                      "</Node>"));
    EXPECT(graze_revision(simulation) > revision && !graze_find_state(simulation, "/bob", &bob));
    EXPECT(!graze_set_attribute(simulation, "/bob/RigidBody.mass", "3") &&
           !graze_step(simulation, 20));
    graze_joint joint = {.size = sizeof joint};
    EXPECT(graze_joint_count(simulation) == 1 && !graze_find_joint(simulation, "/bob/rod", &rod) &&
           !graze_read_joint(simulation, rod, &joint));
    EXPECT(NEAR(joint.position, 1) && NEAR(joint.force[1], 30) && !joint.broken);

    void *saved;
    const uint64_t hash = graze_hash(simulation);
    graze_hold *hold = graze_hold_states(simulation);
    EXPECT(hold && !graze_save(simulation, &saved, &size) && !graze_remove(simulation, "/bob"));
    EXPECT(!graze_state_exists(simulation, bob) && !graze_joint_exists(simulation, rod));
    EXPECT(!graze_restore(simulation, saved, size) && graze_hash(simulation) == hash);
    graze_checkpoint_free(saved);
    graze_release_states(hold);
}

int main(int argc, char **argv) {
    graze_context *context;
    graze_simulation *simulation;
    EXPECT(argc == 4 && !graze_context_create(&context) &&
           !graze_load_file(context, argv[1], &simulation));
    ask(simulation);
    move_many(simulation);
    edit(simulation);
    graze_simulation_free(simulation);
    graze_context_free(context);
    return 0;
}
