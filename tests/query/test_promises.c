/* What the queries promise, on scenes whose answers are known. */
#include "query/crowd.h"

#include <stdatomic.h>

#define CUBE_POINTS "position='-1 -1 -1 1 -1 -1 1 1 -1 -1 1 -1 -1 -1 1 1 -1 1 1 1 1 -1 1 1'"
#define FIVE_SIDES "0 3 2 1 4 5 6 7 0 1 5 4 2 3 7 6 1 2 6 5"
#define CUBE "<TriangleCollisionModel " CUBE_POINTS " quads='" FIVE_SIDES " 0 4 7 3'"
#define BALL(radius, x, y, z) (&(graze_probe){.sizes = {radius}, .pose = {x, y, z, 0, 0, 0, 1}})
#define FILTER(...) (&(graze_filter){.size = sizeof(graze_filter), __VA_ARGS__})

static graze_hit ray(trial *scene, gz_vec3 from, gz_vec3 along, const graze_filter *filter) {
    graze_hit hit;
    assert_ok(graze_cast_rays(scene->simulation, &from.x, &along.x, 1, filter, &hit));
    return hit;
}

static graze_hit sweep(trial *scene, const graze_probe *probe, gz_vec3 along,
                       const graze_filter *filter) {
    graze_hit hit;
    assert_ok(graze_sweep(scene->simulation, probe, &along.x, 1, filter, &hit));
    return hit;
}

static double nearest(trial *scene, const graze_probe *probe, const graze_filter *filter) {
    graze_distance found;
    assert_ok(graze_nearest(scene->simulation, probe, 1, INFINITY, filter, &found));
    return found.distance;
}

static double between(trial *scene, const char *a, const char *b) {
    graze_distance found;
    assert_ok(graze_between(scene->simulation, &a, &b, 1, INFINITY, NULL, &found));
    return found.distance;
}

static void no_ray_slips_through_a_corner_or_an_edge(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 12; round++) {
        char *ring = NULL;
        size_t size = 0;
        FILE *out = open_memstream(&ring, &size);
        put_ring(out, gz_v3(0, 0, 0), false, "");
        fclose(out);
        const double far = round % 3 * 1e6, scale = round % 4 ? 1 : 1e-3;
        trial *scene = load_scene(format_text(
            "<Node><TriangleCollisionModel center='%g 0 0' rotation='%d %d 0' scale='%g' %s</Node>",
            far, 31 * round, 17 * round, scale, ring));
        free(ring);
        const gz_model *model = gz_model_at(scene->world, 0);
        for (uint32_t i = 0; i < 60 * model->element_count; i++) {
            gz_vec3 at[3];
            gz_element_corners(model, i % model->element_count, at);
            const gz_vec3 own = gz_add(gz_v3(0.9, 0, 0), random_vec3(&seed, -0.2, 0.2));
            const gz_vec3 from = gz_to_world(gz_model_pose(model, 0), gz_scale(own, scale));
            const gz_vec3 aim =
                gz_lerp(at[i % 2], at[2], i % 7 < 4 ? 0 : random_between(&seed, 0, 1));
            assert_true(ray(scene, from, gz_scale(gz_sub(aim, from), 64), NULL).fraction <= 1);
        }
        close_trial(scene);
    }
}

static void a_cast_touches_at_once_from_inside_but_may_leave_a_surface(void **state) {
    (void)state;
    static const char *const solids[] = {
        "SphereCollisionModel",
        "OBBCollisionModel extents='1 1 1'",
        "CapsuleCollisionModel halfLength='0.5'",
        "CylinderCollisionModel",
        "EllipsoidCollisionModel radii='2 1 4'",
        "PlaneCollisionModel d='1'",
        "ConvexHullCollisionModel points='-1 1 -1 1 1 -1 0 1 2 0 -1 0'"};
    for (size_t i = 0; i < GZ_COUNT(solids); i++) {
        trial *scene = load_scene(format_text("<Node><%s/></Node>", solids[i]));
        const gz_vec3 up = {0, 2, 0}, down = {0, -2, 0}, none = {0, 0, 0};
        assert_true(ray(scene, gz_v3(0, 0.5, 0), up, NULL).fraction == 0);
        assert_true(ray(scene, gz_v3(0, 0.5, 0), none, NULL).fraction == 0);
        assert_true(isinf(ray(scene, gz_v3(0, 1.5, 0), none, NULL).fraction));
        assert_true(isinf(ray(scene, gz_v3(0, 1, 0), up, NULL).fraction));
        assert_true(ray(scene, gz_v3(0, 1, 0), down, NULL).fraction == 0);
        assert_true(ray(scene, gz_v3(0, 3, 0), down, NULL).fraction == 1);
        assert_true(isinf(ray(scene, gz_v3(0, 3.000001, 0), down, NULL).fraction));
        assert_near(ray(scene, gz_v3(0, 3, 0), gz_v3(0, -1e30, 0), NULL).position[1], 1, 1e-12);
        assert_true(sweep(scene, BALL(0.5, 0, 1.25, 0), up, NULL).fraction == 0);
        assert_true(sweep(scene, BALL(0.5, 0, 1.5, 0), down, NULL).fraction == 0);
        assert_true(isinf(sweep(scene, BALL(0.5, 0, 1.5, 0), up, NULL).fraction));
        assert_true(isinf(sweep(scene, BALL(0.5, 0, 1.5, 0), gz_v3(1, 0, 0), NULL).fraction));
        assert_near(sweep(scene, BALL(0.5, 0, 3.5, 0), down, NULL).fraction, 1, 1e-9);
        assert_near(sweep(scene, BALL(0.5, 0, 3.5, 0), gz_v3(0, -1e30, 0), NULL).position[1], 1,
                    1e-9);
        close_trial(scene);
    }
}

static void a_closed_mesh_is_a_solid_however_it_is_wound(void **state) {
    (void)state;
    static const char *const sides[] = {FIVE_SIDES " 0 4 7 3", FIVE_SIDES " 3 7 4 0",
                                        "1 2 3 0 7 6 5 4 4 5 1 0 6 7 3 2 5 6 2 1 3 7 4 0",
                                        FIVE_SIDES};
    for (size_t i = 0; i < GZ_COUNT(sides); i++) {
        trial *scene = load_scene(format_text(
            "<Node><TriangleCollisionModel " CUBE_POINTS " quads='%s'/></Node>", sides[i]));
        const bool closed = i < 3;
        assert_near(nearest(scene, BALL(0.1, 0.5, 0, 0), NULL), closed ? -0.6 : 0.4, 1e-12);
        assert_near(nearest(scene, BALL(0.3, 0.9, 0, 0), NULL), closed ? -0.4 : -0.2, 1e-12);
        assert_near(nearest(scene, BALL(0.3, 1.1, 0, 0), NULL), -0.2, 1e-12);
        assert_near(nearest(scene, BALL(0.1, 0.5, 0, 0), FILTER(.hollow = 1)), 0.4, 1e-12);
        assert_near(sweep(scene, BALL(0.1, 0.5, 0, 0), gz_v3(1, 0, 0), NULL).fraction,
                    closed ? 0 : 0.4, 1e-9);
        assert_near(
            sweep(scene, BALL(0.1, 0.5, 0, 0), gz_v3(1, 0, 0), FILTER(.hollow = 1)).fraction, 0.4,
            1e-9);
        assert_near(ray(scene, gz_v3(0.5, 0, 0), gz_v3(1, 0, 0), NULL).fraction, 0.5, 1e-15);
        close_trial(scene);
    }
}

static void meshes_in_overlap_have_a_negative_distance(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node><Node name='a'>" CUBE "/></Node><Node name='b'>" CUBE " center='1.8 0 0'/></Node>"
        "<Node name='c'>" CUBE " scale='0.1' center='-0.5 0 0'/></Node></Node>");
    assert_near(between(scene, "/a", "/b"), -0.2, 1e-9);
    assert_near(between(scene, "/a", "/c"), -0.6, 1e-9);
    assert_near(between(scene, "/c", "/a"), -0.6, 1e-9);
    assert_near(between(scene, "/c", "/b"), 1.2, 1e-9);
    close_trial(scene);
}

static void a_filter_chooses_by_layer_and_by_node(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node><Node name='robot'><Node name='arm'><SphereCollisionModel center='2 0 0' layer='own'/></Node></Node>"
        "<Node name='glass'><SphereCollisionModel center='5 0 0' layer='clear'/></Node>"
        "<Node name='wall'><SphereCollisionModel center='8 0 0' layer='hard own'/></Node></Node>");
    const gz_vec3 from = {0, 0, 0}, along = {10, 0, 0};
    const char *const robot[] = {"/robot", "/glass"}, *const wall[] = {"/wall"};
    assert_int_equal(ray(scene, from, along, FILTER(.layers = NULL)).model, 0);
    assert_int_equal(ray(scene, from, along, FILTER(.layers = "hard clear")).model, 1);
    assert_int_equal(ray(scene, from, along, FILTER(.ignored = robot, .ignored_count = 1)).model,
                     1);
    assert_int_equal(ray(scene, from, along, FILTER(.ignored = robot, .ignored_count = 2)).model,
                     2);
    assert_int_equal(
        sweep(scene, BALL(0.1, 0, 0, 0), along, FILTER(.only = wall, .only_count = 1)).model, 2);
    assert_near(nearest(scene, BALL(0, 0, 0, 0),
                        FILTER(.layers = "own", .ignored = robot, .ignored_count = 1)),
                7, 1e-12);
    assert_true(isinf(nearest(scene, BALL(0, 0, 0, 0),
                              FILTER(.layers = "clear", .only = wall, .only_count = 1))));
    close_trial(scene);
}

#define assert_refused(call, text)                                                                 \
    (assert_int_equal(call, GRAZE_BAD_INPUT), assert_contains(scene->messages, text))

static void a_bad_argument_is_named(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node><Node name='ball'><SphereCollisionModel layer='toys'/></Node>\n<Node name='empty'/></Node>");
    graze_simulation *simulation = scene->simulation;
    const double good[6] = {0}, bad[6] = {0, 0, 0, 0, NAN, 0};
    const char *nodes[] = {"/ball", "/empty", "/bal"};
    graze_hit hits[2];
    graze_distance found;
    assert_refused(graze_cast_rays(simulation, bad, good, 2, NULL, hits),
                   "the origin of query 1 holds nan");
    assert_refused(graze_cast_rays(simulation, good, bad, 2, NULL, hits),
                   "the vector of query 1 holds nan");
    assert_refused(graze_cast_rays(simulation, good, good, 2, NULL, NULL),
                   "the array of hits is null");
    assert_refused(graze_cast_rays(simulation, good, good, 2, FILTER(.layers = "toy"), hits),
                   "did you mean \"toys\"");
    assert_refused(graze_cast_rays(simulation, good, good, 2, &(graze_filter){0}, hits),
                   "sizeof(graze_filter)");
    assert_refused(graze_sweep(simulation, BALL(-1, 0, 0, 0), good, 1, NULL, hits),
                   "a negative size");
    assert_refused(graze_sweep(simulation, &(graze_probe){0}, good, 1, NULL, hits),
                   "quaternion of query 0 is zero");
    assert_refused(graze_sweep(simulation, &(graze_probe){.kind = 6}, good, 1, NULL, hits),
                   "unknown kind 6");
    assert_refused(graze_nearest(simulation, BALL(1, 0, 0, 0), 1, -1, NULL, &found),
                   "the reach is -1");
    assert_refused(graze_between(simulation, nodes, nodes, 1, 1, NULL, &found),
                   "both are \"/ball\"");
    assert_refused(graze_between(simulation, nodes, nodes + 1, 1, 1, NULL, &found),
                   ":2: error: there is no active collision model");
    assert_refused(graze_between(simulation, nodes, nodes + 2, 1, 1, NULL, &found),
                   "did you mean \"/ball\"");
    assert_ok(graze_cast_rays(simulation, NULL, NULL, 0, NULL, NULL));
    close_trial(scene);
}

enum {
    MANY = 300
};

typedef struct answers {
    graze_hit rays[MANY], sweeps[MANY];
    graze_distance nearest[MANY], between;
    graze_pair last_overlap;
} answers;

static graze_status ask_all(graze_simulation *simulation, const graze_probe *probes, size_t count,
                            answers *all) {
    double origins[3 * MANY], vectors[3 * MANY];
    for (size_t i = 0; i < 3 * count; i++) {
        origins[i] = probes[i / 3].pose[i % 3];
        vectors[i] = -2 * origins[i];
    }
    const graze_pair *pairs;
    size_t found;
    GZ_TRY(graze_cast_rays(simulation, origins, vectors, count, NULL, all->rays));
    GZ_TRY(graze_sweep(simulation, probes, vectors, count, NULL, all->sweeps));
    GZ_TRY(graze_nearest(simulation, probes, count, INFINITY, NULL, all->nearest));
    GZ_TRY(graze_overlap(simulation, probes, count, NULL, &pairs, &found));
    all->last_overlap = (graze_pair){(uint32_t)found, found ? pairs[found - 1].b : 0};
    return GRAZE_OK;
}

static const graze_probe *many_probes(gz_arena *arena) {
    graze_probe *probes = GZ_NEW(arena, graze_probe, MANY);
    uint64_t seed = 5;
    for (uint32_t i = 0; i < MANY; i++) {
        gz_convex unused;
        probes[i] = random_probe(&seed, arena, i, &unused);
    }
    return probes;
}

/* Asking in every step also gives the trees another history. */
static void answers_have_the_same_bits_everywhere(void **state) {
    (void)state;
    static answers first, other;
    gz_arena arena = {0};
    const graze_probe *probes = many_probes(&arena);
    const char *path = write_scratch("crowd.scn", crowd_scene(3));
    for (uint32_t run = 0; run < 3; run++) {
        trial *scene = load_file_on(1 + 3 * run, path);
        graze_simd *simd = &scene->simulation->engine.runtime.simd;
        *simd = run < *simd ? run : *simd;
        for (int step = 0; step < 20; step++) {
            assert_ok(run == 1 ? ask_all(scene->simulation, probes, 1, &other) : GRAZE_OK);
            step_scene(scene, 1);
        }
        answers *all = run ? &other : &first;
        assert_ok(ask_all(scene->simulation, probes, MANY, all));
        assert_ok(graze_between(scene->simulation, (const char *[]){"/a"}, (const char *[]){"/b"},
                                1, INFINITY, NULL, &all->between));
        assert_memory_equal(all, &first, sizeof first);
        close_trial(scene);
    }
    gz_arena_free(&arena);
}

static void rays_side_by_side_hit_what_each_would_alone(void **state) {
    (void)state;
    trial *scene = load_scene(crowd_scene(4));
    uint64_t seed = 1;
    size_t hit_count = 0;
    for (int round = 0; round < 300; round++) {
        gz_vec3 from[64], along[64];
        graze_hit hits[64];
        from[0] = random_vec3(&seed, -5, 5);
        along[0] = gz_mul_each(random_vec3(&seed, -9, 9), gz_v3(1, round % 5 != 0, 1));
        const gz_vec3 shift = gz_scale(random_direction(&seed), round % 2 ? 0.01 : 0);
        const gz_vec3 turn = gz_scale(random_direction(&seed), round % 3 ? 0.05 : 0);
        for (size_t i = 1; i < 64; i++) {
            from[i] = gz_add(from[i - 1], shift);
            along[i] = gz_add(along[i - 1], turn);
        }
        assert_ok(graze_cast_rays(scene->simulation, &from->x, &along->x, 64, NULL, hits));
        for (size_t i = 0; i < 64; i++) {
            const graze_hit alone = ray(scene, from[i], along[i], NULL);
            assert_memory_equal(&hits[i], &alone, sizeof alone);
            hit_count += alone.element > 0;
        }
    }
    assert_true(hit_count > 1000);
    close_trial(scene);
}

static void asking_changes_no_bit_of_a_run(void **state) {
    (void)state;
    static const char *const scenes[] = {"hopper", "cloth-on-sphere", "jellies",
                                         "balls-on-mattress"};
    static answers all;
    gz_arena arena = {0};
    const graze_probe *probes = many_probes(&arena);
    for (size_t i = 0; i < GZ_COUNT(scenes); i++) {
        trial *asked = load_file_on(1, scenes[i]), *left = load_file_on(1, scenes[i]);
        for (int step = 0; step < 40; step++) {
            assert_ok(ask_all(asked->simulation, probes, 5, &all));
            step_scene(asked, 1);
        }
        step_scene(left, 40);
        assert_int_equal(graze_hash(asked->simulation), graze_hash(left->simulation));
        close_trial(asked);
        close_trial(left);
    }
    gz_arena_free(&arena);
}

static atomic_long allocations_left;

static bool gate(void) {
    return --allocations_left != 0;
}

static void a_query_that_runs_out_of_memory_can_be_repeated(void **state) {
    (void)state;
    static answers expected, found;
    gz_arena arena = {0};
    const graze_probe *probes = many_probes(&arena);
    const char *xml =
        "<Node><Node name='a'>" CUBE
        " scale='4'/></Node><Node><MechanicalObject position='0 0 0 1 1 1'/>"
        "<SphereCollisionModel/></Node><Node><OBBCollisionModel extents='999 1 999'/></Node></Node>";
    long failing = 0;
    for (; allocations_left <= 0; failing++) {
        trial *scene = load_scene(xml);
        allocations_left = failing;
        gz_set_allocation_gate(gate);
        const graze_status status =
            ask_all(scene->simulation, probes, 5, failing ? &found : &expected);
        gz_set_allocation_gate(NULL);
        assert_true(status == GRAZE_OK ||
                    (status == GRAZE_OUT_OF_MEMORY && strstr(scene->messages, "out of memory")));
        assert_ok(ask_all(scene->simulation, probes, 5, &found));
        assert_memory_equal(&found, &expected, sizeof found);
        close_trial(scene);
    }
    assert_true(failing > 10);
    gz_arena_free(&arena);
}

static void the_command_answers_each_kind_of_line(void **state) {
    (void)state;
    write_scratch(
        "s.scn",
        "<Node gravity='0 0 0' dt='0.5'><Node name='my block'>" CUBE "/></Node><Node name='ball'>"
        "<RigidBody position='4 0 0' velocity='2 0 0'/><SphereCollisionModel/></Node></Node>");
    write_scratch(
        "q.txt",
        "ray 10 0 0 -10 0 0\nray 0 5 0 0 1 0\nsweep box 1 1 1 0 6 0 0 0 0 1 0 -8 0\n"
        "overlap capsule 1 9 0 0 0 0 0 1 1\nnearest hull 1 0 0 0 0 3 0 0 0 0 1\nbetween /my block /ball\n"
        "distance sphere 1 0 0 0 0 0 0 1 sphere 1 3 0 0 0 0 0 1\n");
    const char *text = run_graze("query q.txt --scene s.scn").out;
    assert_contains(text,
                    "hit /ball at 0.5  position 5 0 0  normal 1 0 0\nno hit\nhit /my block at 0.5");
    assert_contains(text, "overlaps /my block /ball\ndistance 2 to /my block  a 0 3 0  b 0 1 0\n"
                          "distance 2 from /my block to /ball  a 1 0 0  b 3 0 0\ndistance 1 ");
    assert_contains(run_graze("query q.txt --scene s.scn --step 2").out, "hit /ball at 0.3 ");
    assert_contains(run_graze("query q.txt --scene s.scn --ignore /ball").out,
                    "hit /my block at 0.9 ");
    assert_contains(run_graze("query q.txt --scene s.scn --json").out,
                    "\"nodes\": [\"/my block\", \"/ball\"], \"models\": [0, 1]");
    assert_contains(run_graze("query q.txt").err, "q.txt:1: error: this query asks a scene");
    write_scratch("q.txt", "between /ball /\nbetween /ball /block\n");
    const outcome wrong = run_graze("query q.txt --scene s.scn");
    assert_int_equal(wrong.exit_code, 2);
    assert_contains(wrong.err, "q.txt:2: error: there is no node \"/block\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_ray_slips_through_a_corner_or_an_edge),
        cmocka_unit_test(a_cast_touches_at_once_from_inside_but_may_leave_a_surface),
        cmocka_unit_test(a_closed_mesh_is_a_solid_however_it_is_wound),
        cmocka_unit_test(meshes_in_overlap_have_a_negative_distance),
        cmocka_unit_test(a_filter_chooses_by_layer_and_by_node),
        cmocka_unit_test(a_bad_argument_is_named),
        cmocka_unit_test(answers_have_the_same_bits_everywhere),
        cmocka_unit_test(rays_side_by_side_hit_what_each_would_alone),
        cmocka_unit_test(asking_changes_no_bit_of_a_run),
        cmocka_unit_test(a_query_that_runs_out_of_memory_can_be_repeated),
        cmocka_unit_test(the_command_answers_each_kind_of_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
