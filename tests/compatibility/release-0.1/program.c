/* A user's program, which calls every public function: program SCENE PLUGIN FOLDER. */
#include <graze/geometry.h>
#include <graze/graze.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPECT(holds)                                                                              \
    ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #holds), exit(1)))
#define NEAR(a, b) (fabs((a) - (b)) <= 0.01 * fabs(b) + 1e-9)

static void note_error(void *user, const graze_message *message) {
    if (message->severity == GRAZE_ERROR && message->file && message->text) {
        *(uint64_t *)user = message->line;
    }
}

static void simulate(graze_context *context, const char *scene) {
    graze_simulation *simulation;
    EXPECT(!graze_context_override(context, "mass", "4") &&
           !graze_load_file(context, scene, &simulation));
    size_t crate, ball;
    EXPECT(!graze_find_state(simulation, "/crate", &crate) &&
           !graze_find_state(simulation, "/ball[2]", &ball));
    EXPECT(!graze_set_state(simulation, ball, 0, (double[]){9, 9, 9, 0, 0, 0, 1}, (double[6]){0}));
    EXPECT(!graze_step(simulation, 20));
    const uint64_t hash = graze_hash(simulation);
    EXPECT(!graze_apply_force(simulation, ball, 0, (double[6]){100}) && !graze_step(simulation, 1));
    EXPECT(hash != graze_hash(simulation) && NEAR(graze_time(simulation), 0.21) &&
           graze_state_count(simulation) == 3);

    graze_state state = {.size = sizeof state};
    EXPECT(!graze_read_state(simulation, ball, &state) && state.count == 1 &&
           state.position_width == 7);
    EXPECT(!strcmp(state.node, "/ball[2]") && NEAR(state.velocities[0], 1) &&
           NEAR(state.velocities[1], -2.1));
    double support = 0;
    for (size_t i = 0; i < graze_contact_count(simulation); i++) {
        graze_contact contact = {.size = sizeof contact};
        EXPECT(!graze_read_contact(simulation, i, &contact));
        support += strcmp(contact.nodes[1], "/crate") ? 0 : contact.force[1] * contact.normal[1];
    }
    EXPECT(NEAR(support, 40));
    graze_simulation_free(simulation);
}

static void pair_boxes(graze_context *context) {
    const graze_box boxes[] = {{{0, 0, 0}, 7, {1, 1, 1}, GRAZE_BOX_STATIC},
                               {{0, 0, 0}, 8, {0, 0, 0}, GRAZE_BOX_STATIC},
                               {{1, 1, 1}, 2, {2, 2, 2}, 0}};
    graze_broad *broad;
    const graze_pair *pairs;
    size_t count;
    EXPECT(!graze_broad_create(context, NULL, &broad) &&
           !graze_broad_find_pairs(broad, boxes, 3, &pairs, &count));
    EXPECT(count == 1 && pairs->a == 2 && pairs->b == 7);
    graze_broad_free(broad);
}

static void fit_volumes(void) {
    const double points[] = {3, 0, 0, -3, 0, 0, 0, 2, 0, 0, -2, 0, 0, 0, 1, 0, 0, -1};
    const double pose[] = {10, 0, 0, 0, 0, 0, 1};
    graze_sphere centred, smallest;
    graze_aabb box;
    graze_obb turned;
    graze_ellipsoid egg;
    EXPECT(!graze_fit_centroid_sphere(points, 6, &centred) &&
           !graze_fit_smallest_sphere(points, 6, &smallest));
    EXPECT(NEAR(centred.radius, 3) && NEAR(smallest.radius, 3) &&
           graze_spheres_overlap(&centred, &smallest));
    EXPECT(!graze_fit_aabb(points, 6, NULL, &box) && NEAR(box.max[1], 2));
    const graze_aabb moved = graze_refit_aabb(&box, pose);
    EXPECT(NEAR(moved.min[0], 7) && !graze_aabbs_overlap(&box, &moved));
    EXPECT(!graze_fit_obb(points, 6, &turned) && graze_obbs_overlap(&turned, &turned));
    EXPECT(!graze_fit_ellipsoid(points, 6, &egg) && graze_ellipsoids_overlap(&egg, &egg));
    EXPECT(!graze_obb2s_overlap(&(graze_obb2){{0, 0}, {1, 0}, {1, 1}},
                                &(graze_obb2){{3, 0}, {0, 1}, {5, 1}}));
}

int main(int argc, char **argv) {
    graze_context *context;
    graze_simulation *refused;
    uint64_t error_line = 0;
    EXPECT(argc == 4 && strchr(graze_version(), '.') && !graze_context_create(&context));
    graze_context_on_message(context, note_error, &error_line);
    EXPECT(graze_load_string(context, "<Node>\n<Nonsense/></Node>", "text", &refused) ==
               GRAZE_BAD_INPUT &&
           error_line == 2);
    EXPECT(!graze_context_set_threads(context, 2) && !graze_context_add_path(context, argv[3]));
    EXPECT(!graze_context_load_plugin(context, argv[2]) &&
           !graze_context_set_broad_phase(context, "Frozen"));
    simulate(context, argv[1]);
    pair_boxes(context);
    fit_volumes();
    graze_context_free(context);
    return 0;
}
