/* ConvexIntersection in scenes: every pair of tags, and meshes with no ghost contacts. */
#include "support/testing.h"

static const char *const solids[] = {
    "SphereCollisionModel radius='0.5'",
    "OBBCollisionModel extents='0.6 0.5 0.7'",
    "CapsuleCollisionModel radius='0.2' halfLength='0.3'",
    "CylinderCollisionModel radius='0.6' halfLength='0.5'",
    "EllipsoidCollisionModel radii='0.7 0.5 0.6'",
    "ConvexHullCollisionModel points='-1 -.5 -1  1 -.5 -1  0 -.5 1  -1 .5 -1  1 .5 -1  0 .5 1'",
};

/* A closed cube of side 2 * half. */
static const char *cube_mesh(double half) {
    const char *corners = "";
    for (int i = 0; i < 8; i++) {
        corners = format_text("%s %g %g %g", corners, i & 1 ? half : -half, i & 2 ? half : -half,
                              i & 4 ? half : -half);
    }
    return format_text(
        "TriangleCollisionModel position='%s' "
        "triangles='0 2 3 0 3 1 4 5 7 4 7 6 0 1 5 0 5 4 2 6 7 2 7 3 0 4 6 0 6 2 1 3 7 1 7 5'",
        corners);
}

/* A level sheet from -3 to 3, in squares of 0.5. Each has vertices of its own, as after a seam. */
static const char *floor_mesh(void) {
    const char *text = "";
    for (int i = 0; i < 144; i++) {
        const int row = i / 12;
        const double x = i % 12 * 0.5 - 3, z = row * 0.5 - 3;
        text = format_text("%sv %g 0 %g\nv %g 0 %g\nv %g 0 %g\nv %g 0 %g\nf -4 -3 -2 -1\n", text, x,
                           z, x, z + 0.5, x + 0.5, z + 0.5, x + 0.5, z);
    }
    write_scratch("floor.obj", text);
    return "TriangleCollisionModel filename='floor.obj'";
}

static const char *scene_of(const char *fixed, const char *body, const char *shape) {
    return format_text("<Node dt='0.01'><CollisionPipeline/><Node name='fixed'><%s/></Node>"
                       "<Node name='body'><RigidBody %s/><%s/></Node></Node>",
                       fixed, body, shape);
}

/* Every contact must have this normal, from the fixed model. Returns the least distance. */
static double depth_along(const char *xml, gz_vec3 normal, size_t *count) {
    json_t *found = graze_json("detect %s --points", write_scratch("pair.scn", xml));
    const json_t *points =
        json_object_get(json_array_get(json_object_get(found, "contacts"), 0), "points");
    double least = INFINITY;
    *count = json_array_size(points);
    for (size_t i = 0; i < *count; i++) {
        gz_vec3 along;
        double distance = 0;
        assert_int_equal(json_unpack(json_array_get(points, i), "{s[FFF] sF}", "normal", &along.x,
                                     &along.y, &along.z, "distance", &distance),
                         0);
        assert_vec3_near(along, normal, 1e-6);
        least = gz_min(least, distance);
    }
    json_decref(found);
    return least;
}

static void every_shape_meets_every_other_at_the_true_depth(void **state) {
    (void)state;
    size_t count = 0;
    for (size_t i = 0; i < GZ_COUNT(solids) + 2; i++) {
        const char *fixed = i < GZ_COUNT(solids)    ? solids[i]
                            : i == GZ_COUNT(solids) ? cube_mesh(0.5)
                                                    : "PlaneCollisionModel normal='0 1 0' d='0.5'";
        for (size_t j = 0; j <= GZ_COUNT(solids); j++) {
            const char *shape = j < GZ_COUNT(solids) ? solids[j] : cube_mesh(0.5);
            const char *xml = scene_of(fixed, "position='0 0.995 0'", shape);
            assert_near(depth_along(xml, gz_v3(0, 1, 0), &count), -0.005, 1e-7);
        }
    }
}

static void nothing_catches_on_the_inner_edges_of_a_floor(void **state) {
    (void)state;
    const char *sheet = floor_mesh();
    uint64_t seed = 61;
    size_t count = 0;
    for (size_t round = 0; round < 8 * (GZ_COUNT(solids) + 1); round++) {
        const size_t kind = round / 8;
        /* Some lie just short of an edge, and some just over it. */
        const double x =
            round & 2 ? random_between(&seed, -1, 1) : random_between(&seed, -0.003, 0.003);
        const double gap = round & 1 ? 0.01 : -0.01;
        const char *body =
            format_text("position='%.17g %.17g 0.3'", x + (kind == 1 ? 0.4 : 0), 0.5 + gap);
        const char *xml =
            scene_of(sheet, body, kind < GZ_COUNT(solids) ? solids[kind] : cube_mesh(0.5));
        assert_near(depth_along(xml, gz_v3(0, 1, 0), &count), gap, 1e-7);
    }
}

static void a_sheet_is_solid_from_below_and_at_its_rim(void **state) {
    (void)state;
    const char *sheet = floor_mesh();
    size_t count = 0;
    assert_near(
        depth_along(scene_of(sheet, "position='0.1 -0.45 0'", solids[1]), gz_v3(0, -1, 0), &count),
        -0.05, 1e-9);
    assert_near(depth_along(scene_of(sheet, "position='3.24 0.32 0'", solids[0]),
                            gz_v3(0.6, 0.8, 0), &count),
                -0.1, 1e-9);
    assert_int_equal(count, 1);
}

static void a_ball_on_a_corner_of_a_mesh_has_one_contact(void **state) {
    (void)state;
    size_t count = 0;
    const char *xml = scene_of(cube_mesh(1), "position='1.15 1.3 1.3'", solids[0]);
    assert_near(depth_along(xml, gz_v3(1.0 / 3, 2.0 / 3, 2.0 / 3), &count), -0.05, 1e-9);
    assert_int_equal(count, 1);
}

static void a_box_in_a_wall_is_not_flung_over_its_top(void **state) {
    (void)state;
    size_t count = 0;
    const char *xml =
        scene_of(cube_mesh(1), "position='1.59 0.9 0' rotation='0 0 -0.00001'", solids[1]);
    assert_near(depth_along(xml, gz_v3(1, 0, 0), &count), -0.01, 1e-6);
}

static void a_box_sunk_in_a_table_slides_off_past_its_side(void **state) {
    (void)state;
    size_t count = 0;
    assert_near(depth_along(scene_of(cube_mesh(2), "position='1.39 2.499 0'", solids[1]),
                            gz_v3(0, 1, 0), &count),
                -0.001, 1e-9);
    assert_near(depth_along(scene_of(cube_mesh(2), "position='1.49 2.499 0'", cube_mesh(0.5)),
                            gz_v3(0, 1, 0), &count),
                -0.001, 1e-9);
}

static void assert_comes_to_rest(const char *fixed, const char *body, const char *shape,
                                 double height) {
    trial *run = load_scene(scene_of(fixed, body, shape));
    step_scene(run, 300);
    const gz_state *rested = state_in(run, "/body");
    assert_near(rested->x[1], height, 0.01);
    assert_near(gz_length(gz_load3(rested->v)), 0, 0.01);
    close_trial(run);
}

static void a_mesh_lands_on_a_sheet_on_its_twin_and_inside_a_room(void **state) {
    (void)state;
    const char *tumbling = "position='0.1 1.5 0.2' rotation='20 30 10'";
    assert_comes_to_rest(floor_mesh(), tumbling, cube_mesh(0.5), 0.5);
    assert_comes_to_rest(cube_mesh(0.5), "position='0 1.3 0'", cube_mesh(0.5), 1);
    assert_comes_to_rest(cube_mesh(3), tumbling, cube_mesh(0.5), -2.5);
}

static void elements_that_share_a_point_are_no_pair(void **state) {
    (void)state;
    /* A strip of two triangles, and a third that hovers over the first. */
    const char *xml =
        "<Node><CollisionPipeline/><ConvexIntersection/><Node>"
        "<MechanicalObject position='0 0 0  0 0 4  4 0 0  4 0 4  1 .01 1  1 1 2  2 1 1'/>"
        "<MeshTopology triangles='0 1 2  2 1 3  4 5 6'/><TriangleCollisionModel selfCollision='1'/>"
        "</Node></Node>";
    size_t count = 0;
    assert_near(depth_along(xml, gz_v3(0, 1, 0), &count), 0.01, 1e-12);
    assert_int_equal(count, 1);
}

static void bullet_intersection_reaches_as_far_as_its_contact_distance(void **state) {
    (void)state;
    static const struct {
        const char *tag;
        size_t contacts;
    } cases[] = {{"ConvexIntersection", 0},
                 {"BulletIntersection", 1},
                 {"BulletIntersection contactDistance='0.1'", 0}};
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        size_t count = 0;
        depth_along(
            format_text(
                "<Node><CollisionPipeline/><%s/><Node><MechanicalObject position='0 0 0'/>"
                "<PointCollisionModel/></Node><Node>"
                "<MechanicalObject position='-1 .15 0  1 .15 0'/><MeshTopology edges='0 1'/>"
                "<LineCollisionModel/></Node></Node>",
                cases[i].tag),
            gz_v3(0, 1, 0), &count);
        assert_int_equal(count, cases[i].contacts);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_meets_every_other_at_the_true_depth),
        cmocka_unit_test(nothing_catches_on_the_inner_edges_of_a_floor),
        cmocka_unit_test(a_sheet_is_solid_from_below_and_at_its_rim),
        cmocka_unit_test(a_ball_on_a_corner_of_a_mesh_has_one_contact),
        cmocka_unit_test(a_box_in_a_wall_is_not_flung_over_its_top),
        cmocka_unit_test(a_box_sunk_in_a_table_slides_off_past_its_side),
        cmocka_unit_test(a_mesh_lands_on_a_sheet_on_its_twin_and_inside_a_room),
        cmocka_unit_test(elements_that_share_a_point_are_no_pair),
        cmocka_unit_test(bullet_intersection_reaches_as_far_as_its_contact_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
