/* Concave meshes as bodies, at default settings. */
#include "support/parts.h"

#define SCENE "<Node dt='0.01'><CollisionPipeline/>%s</Node>"
#define FLOOR "<Node name='floor'><PlaneCollisionModel/></Node>"

static const char *body(const char *name, const char *attributes, const char *model) {
    return format_text("<Node name='%s'><RigidBody %s/><%s/></Node>", name, attributes, model);
}

static const char *two_bodies(const char *fixed, const char *attributes, const char *moving) {
    return format_text(
        SCENE, format_text("<Node name='a'><%s/></Node>%s", fixed, body("b", attributes, moving)));
}

static void assert_settles_at(const char *xml, gz_vec3 position, gz_vec3 within) {
    trial *run = load_scene(xml);
    step_scene(run, 150);
    const gz_state *rested = state_in(run, "/b");
    for (int axis = 0; axis < 3; axis++) {
        assert_near(rested->x[axis], gz_axis(position, axis), gz_axis(within, axis));
    }
    assert_near(gz_length(gz_load3(rested->v)), 0, 0.02);
    close_trial(run);
}

static void a_link_hangs_in_a_link(void **state) {
    (void)state;
    const char *ring = model_of(ring_part(0.2, 16, 8), "ring");
    /* Two polygons with their corners in line: each hole has radius 0.8 there, 0.785 between. */
    assert_settles_at(two_bodies(format_text("%s rotation='90 0 0'", ring),
                                 "position='0 -1.3 0' rotation='90 90 0'", ring),
                      gz_v3(0, -1.585, 0), gz_v3(0.1, 0.02, 0.1));
}

static void a_cup_sinks_into_a_cup_by_its_taper(void **state) {
    (void)state;
    const char *cup = model_of(cup_part(12), "cup");
    /* Walls 0.05 across, leaning by one in four. */
    assert_settles_at(two_bodies(cup, "position='0 0.25 0'", cup), gz_v3(0, 0.2, 0),
                      gz_v3(0.005, 0.005, 0.005));
}

static void a_bolt_drops_through_a_close_bore_onto_its_head(void **state) {
    (void)state;
    const double profile[] = {0, -1, 0.29, -1, 0.29, 0, 0.5, 0, 0.5, 0.2, 0, 0.2};
    const char *bolt = model_of(turned_part(profile, 6, false, 20), "bolt");
    assert_settles_at(two_bodies(model_of(gear_part(), "gear"), "position='0.004 1.3 0'", bolt),
                      gz_v3(0, 0.15, 0), gz_v3(0.012, 0.002, 0.012));
}

static void a_gear_slides_over_a_finely_cut_floor(void **state) {
    (void)state;
    double profile[2 * 30];
    for (size_t i = 0; i < 30; i++) {
        profile[2 * i] = 0.3 * (double)i;
        profile[2 * i + 1] = 0;
    }
    const char *disc = model_of(turned_part(profile, 30, false, 40), "disc");
    trial *run = load_scene(two_bodies(format_text("%s contactFriction='0'", disc),
                                       "position='-5 0.15 0.3' velocity='10 0 0'",
                                       model_of(gear_part(), "gear")));
    for (int step = 0; step < 100; step++) {
        step_scene(run, 1);
        assert_near(state_in(run, "/b")->x[1], 0.15, 1e-3);
    }
    assert_vec3_near(gz_load3(state_in(run, "/b")->v), gz_v3(10, 0, 0), 1e-3);
    close_trial(run);
}

static void a_heap_of_parts_has_the_same_bits_everywhere(void **state) {
    (void)state;
    const char *models[] = {model_of(gear_part(), "gear"), model_of(ring_part(0.2, 32, 10), "ring"),
                            model_of(ring_part(0.3, 36, 8), "tyre"),
                            model_of(bowl_part(12), "bowl"),
                            "CylinderCollisionModel radius='0.3' halfLength='0.1'"};
    static const double heights[] = {0.16, 0.53, 1.06, 2.1, 1.4};
    const char *nodes = FLOOR;
    for (size_t i = 0; i < 2 * GZ_COUNT(models); i++) {
        const size_t k = i % GZ_COUNT(models);
        const char *place = format_text("position='%g %g 0' rotation='0 %zu 0.2'", i == k ? 0 : 2.7,
                                        heights[k], 17 * i);
        nodes = format_text("%s%s", nodes, body(format_text("b%zu", i), place, models[k]));
    }
    same_bits_everywhere(format_text(SCENE, nodes), 12);
}

static void why_tells_what_was_made_of_each_mesh(void **state) {
    (void)state;
    part *bracket = bracket_part();
    bracket->corners.items[0] = bracket->corners.items[1];
    bracket->corners.items[1] = 0;
    const char *bowl = model_of(bowl_part(8), "bowl");
    write_scratch("s.scn", two_bodies(model_of(bracket, "bracket"), "", bowl));
    const char *told = run_graze("why s.scn /a /b").out;
    assert_contains(told,
                    "mesh of /a: a solid, of 20 triangles, 1 of them turned round, with walls "
                    "from about 0.1 thick");
    assert_contains(told,
                    "mesh of /b: a sheet, of 32 triangles; contacts lie on its exact surface, "
                    "but may miss a step under 0.0015");
    assert_contains(run_graze("why s.scn /a /b --json").out, "\"rewound\"");
    write_scratch("s.scn", two_bodies(bowl, "", bowl));
    assert_contains(run_graze("why s.scn /a /b").out, "two sheets touch when they are 0.015 apart");
}

static void a_quad_shaped_like_a_dart_has_no_notch_to_stand_on(void **state) {
    (void)state;
    const char *dart =
        "TriangleCollisionModel position='-2 0 0  0 0 2  2 0 0  0 0 3' quads='0 1 2 3'";
    trial *run =
        load_scene(two_bodies(dart, "position='0 0.1 0.8'", "SphereCollisionModel radius='0.1'"));
    step_scene(run, 50);
    assert_true(state_in(run, "/b")->x[1] < -1);
    close_trial(run);
}

static void a_box_that_starts_deep_in_a_sheet_comes_out_on_its_own_side(void **state) {
    (void)state;
    const char *sheet =
        "TriangleCollisionModel position='-4 0 -3  -4 0 4  4 0 4  4 0 -3' quads='0 1 2 3'";
    assert_settles_at(two_bodies(sheet,
                                 "position='0 0.0026 0' orientation='0.9386 -0.21 -0.2591 0.0887'",
                                 "OBBCollisionModel extents='0.0057 0.0064 0.0026'"),
                      gz_v3(0, 0.0045, 0), gz_v3(0.03, 0.002, 0.03));
}

/* Each has its middle above the floor, and would topple through it about its lowest point. */
static void no_shape_topples_through_a_thin_floor_that_it_starts_in(void **state) {
    (void)state;
    const char *sheet =
        "TriangleCollisionModel position='-4 0 -3  -4 0 4  4 0 4  4 0 -3' quads='0 1 2 3'";
    static const char *const starts[][2] = {
        {"position='0 0.0055 0' orientation='-0.4721 -0.7464 0.4067 -0.2338'",
         "EllipsoidCollisionModel radii='0.0079 0.0264 0.022'"},
        {"position='0 0.0026 0' orientation='-0.016 -0.161 -0.932 0.3242'",
         "OBBCollisionModel extents='0.0303 0.0077 0.0075'"},
        {"position='0 0.0074 0' orientation='-0.1118 -0.8772 -0.1882 -0.4274'",
         "CapsuleCollisionModel radius='0.0071' halfLength='0.0332'"},
        {"position='0 0.0031 0' orientation='0.2434 0.9626 0.1095 -0.0458'",
         "CylinderCollisionModel radius='0.0085' halfLength='0.0396'"}};
    for (size_t i = 0; i < 2 * GZ_COUNT(starts); i++) {
        const char *thin = i % 2 ? sheet : "OBBCollisionModel extents='4 0.0005 4'";
        trial *run = load_scene(two_bodies(thin, starts[i / 2][0], starts[i / 2][1]));
        step_scene(run, 100);
        assert_true(state_in(run, "/b")->x[1] > 0.007);
        close_trial(run);
    }
}

/* 14 teeth out to 4 cm, a bore of 12 mm, and 12 mm thick. */
static part *small_gear(void) {
    part *gear = turned_part((double[]){0.04, -0.006, 0.04, 0.006, 0.012, 0.006, 0.012, -0.006}, 4,
                             true, 56);
    for (size_t i = 0; i < 112; i++) {
        gear->vertices.items[3 * i] *= i / 2 % 2 ? 0.8 : 1;
        gear->vertices.items[3 * i + 2] *= i / 2 % 2 ? 0.8 : 1;
    }
    return gear;
}

/* From these poses, ways out that contradict each other can lead a body to and fro. */
static void a_body_that_starts_run_through_a_part_gets_free(void **state) {
    (void)state;
    const double cup[] = {0,     -0.035, 0.028,  -0.035, 0.04, 0.035,
                          0.037, 0.035,  0.0255, -0.032, 0,    -0.032};
    const double bracket[] = {-0.02,  -0.02,  0.04,   -0.02, 0.04,  -0.017,
                              -0.017, -0.017, -0.017, 0.04,  -0.02, 0.04};
    const char *rod = "CapsuleCollisionModel radius='0.005' halfLength='0.05'";
    const char *const starts[][4] = {
        {"-0.727280 -0.153790 0.613131 0.267362", model_of(turned_part(cup, 6, false, 20), "cup"),
         "'0.021247 0.021112 -0.002035' orientation='0.450546 -0.436489 0.776210 -0.063117'", rod},
        {"0.122441 -0.671770 0.082024 -0.725951", model_of(small_gear(), "gear"),
         "'-0.018983 -0.016488 0.017382' orientation='-0.44864 0.058708 -0.887475 -0.087541'", rod},
        {"-0.528746 0.842780 -0.096973 0.027299", model_of(drawn_part(bracket, 6, 0.02), "bracket"),
         "'-0.003905 0.001491 -0.015851' orientation='0.621622 -0.586669 -0.514912 -0.065353'",
         "OBBCollisionModel extents='0.04 0.004 0.02'"}};
    for (size_t i = 0; i < GZ_COUNT(starts); i++) {
        const char *fixed = format_text("motion='static' orientation='%s'", starts[i][0]);
        trial *run = load_scene(
            format_text("<Node dt='0.01' gravity='0 0 0'><CollisionPipeline/>%s%s</Node>",
                        body("a", fixed, starts[i][1]),
                        body("b", format_text("position=%s", starts[i][2]), starts[i][3])));
        step_scene(run, 150);
        const gz_contacts found = run->world->found.contacts;
        assert_true(found.count > 0);
        for (size_t k = 0; k < found.count; k++) {
            assert_true(found.items[k].distance > -1e-4);
        }
        close_trial(run);
    }
}

/* The solver's contacts come from a snapped pose, and from memory once the gear has settled. */
static void a_resting_mesh_has_its_true_depth(void **state) {
    (void)state;
    const char *gear = model_of(gear_part(), "gear");
    const char *xml = two_bodies(gear, "position='0.1234 0.31 0.0321' rotation='0.3 7 0'", gear);
    trial *run = load_scene(xml);
    for (int i = 0; i < 40; i++) {
        const gz_pose guest = gz_load_pose(state_in(run, "/b")->x);
        step_scene(run, 1);
        const gz_contacts found = run->world->found.contacts;
        assert_true(found.count > 0);
        for (const gz_contact *own = found.items; own < found.items + found.count; own++) {
            if (own->distance < 0) {
                assert_near(own->on_a.y, 0.15, 1e-6);
                assert_near(gz_to_local(guest, own->on_b).y, -0.15, 1e-6);
            }
        }
    }
    assert_near(state_in(run, "/b")->x[1], 0.3, 0.002);
    close_trial(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_hangs_in_a_link),
        cmocka_unit_test(a_cup_sinks_into_a_cup_by_its_taper),
        cmocka_unit_test(a_bolt_drops_through_a_close_bore_onto_its_head),
        cmocka_unit_test(a_gear_slides_over_a_finely_cut_floor),
        cmocka_unit_test(a_heap_of_parts_has_the_same_bits_everywhere),
        cmocka_unit_test(why_tells_what_was_made_of_each_mesh),
        cmocka_unit_test(a_quad_shaped_like_a_dart_has_no_notch_to_stand_on),
        cmocka_unit_test(a_box_that_starts_deep_in_a_sheet_comes_out_on_its_own_side),
        cmocka_unit_test(no_shape_topples_through_a_thin_floor_that_it_starts_in),
        cmocka_unit_test(a_body_that_starts_run_through_a_part_gets_free),
        cmocka_unit_test(a_resting_mesh_has_its_true_depth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
