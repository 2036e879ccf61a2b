/* The model tags, their boxes, and which of them pair. */
#include "rigid_scenes.h"

#include "world/pair_filter.h"

static trial *detected(const char *xml) {
    trial *scene = load_scene(xml);
    assert_ok(gz_simulation_detect(scene->simulation));
    return scene;
}

/* Such as "0-1 2-2 ". */
static const char *pairs_in(const char *xml) {
    trial *scene = detected(xml);
    const char *text = "";
    for (size_t i = 0; i < scene->world->pairs.count; i++) {
        const graze_pair pair = scene->world->pairs.items[i];
        text = format_text("%s%u-%u ", text, pair.a, pair.b);
    }
    close_trial(scene);
    return text;
}

static void a_box_is_grown_by_the_margins_and_rounded_outwards(void **state) {
    (void)state;
    trial *scene = detected(SCENE(
        BODY("b", "position='0.1 -1000.1 3e7'", BALL("radius='0.3' contactDistance='0.05'"))));
    const graze_box box = scene->world->boxes[0];
    const double center[3] = {0.1, -1000.1, 3e7}, half = 0.3 + 0.05 + 0.02 / 2;
    for (int axis = 0; axis < 3; axis++) {
        assert_true(box.min[axis] <= center[axis] - half);
        assert_true(nextafterf(box.min[axis], INFINITY) > center[axis] - half);
        assert_true(box.max[axis] >= center[axis] + half);
        assert_true(nextafterf(box.max[axis], -INFINITY) < center[axis] + half);
    }
    close_trial(scene);
}

static void a_point_in_no_triangle_is_outside_the_box(void **state) {
    (void)state;
    trial *scene =
        detected(SCENE("<MechanicalObject position='0 0 0  1 0 0  0 1 0  9 9 9'/>"
                       "<MeshTopology triangles='0 1 2'/><TriangleModel/><PointModel/>"));
    assert_near(scene->world->boxes[0].max[0], 1, 0);
    assert_near(scene->world->boxes[1].max[0], 9, 0);
    close_trial(scene);
}

static void sofa_lists_are_padded_with_the_default(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node><MechanicalObject template='Rigid3d' position='0 0 0 0 0 0 1  5 0 0 0 0 0 1'/>"
        "<TSphereModel listRadius='3' radius='2'/><OBB extents='1 2 3' defaultExtent='4'/>"
        "<RigidCapsule radii='1' heights='6'/></Node>");
    const gz_world *world = scene->world;
    assert_near(gz_model_at(world, 0)->shapes[0].size.x, 3, 0);
    assert_near(gz_model_at(world, 0)->shapes[1].size.x, 2, 0);
    assert_vec3_near(gz_model_at(world, 1)->shapes[0].size, gz_v3(1, 2, 3), 0);
    assert_vec3_near(gz_model_at(world, 1)->shapes[1].size, gz_v3(4, 4, 4), 0);
    assert_near(gz_model_at(world, 2)->shapes[0].size.y, 3, 0);
    assert_near(gz_model_at(world, 2)->shapes[1].size.y, 1, 0);
    close_trial(scene);
}

static void a_capsule_on_an_edge_runs_from_end_to_end(void **state) {
    (void)state;
    trial *scene = load_scene("<Node><MechanicalObject position='0 4 0  0 0 0  3 -4 0'/>"
                              "<MeshTopology edges='0 1  1 2'/><CapsuleCollisionModel/></Node>");
    const gz_model *model = gz_model_at(scene->world, 0);
    for (uint32_t edge = 0; edge < 2; edge++) {
        const gz_vec3 end = {0, gz_model_shape(model, edge).size.y, 0};
        assert_vec3_near(gz_to_world(gz_model_pose(model, edge), end),
                         gz_state_point(model->state, edge + 1), 1e-14);
    }
    close_trial(scene);
}

#define TWO_BRICKS                                                                                 \
    "<Repeat index='i' count='2'><TriangleCollisionModel filename='brick.obj' scale='3'/></Repeat>"

static void a_file_is_fitted_and_read_once(void **state) {
    (void)state;
    write_scratch("brick.obj", "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\nv 0 0 2\nv 1 0 2\nv 1 2 2\n"
                               "v 0 2 2\nf 1 2 3 4\n");
    trial *scene = load_scene(SCENE(BALL("filename='brick.obj' scale='2' center='10 0 0'")
                                        BOX("filename='brick.obj'") TWO_BRICKS));
    const gz_world *world = scene->world;
    assert_near(gz_model_at(world, 0)->shapes->size.x, 3, 1e-9);
    assert_vec3_near(gz_model_pose(gz_model_at(world, 0), 0).position, gz_v3(11, 2, 2), 1e-9);
    assert_near(gz_length(gz_model_at(world, 1)->shapes->size), 1.5, 1e-9);
    assert_int_equal(gz_model_at(world, 2)->element_count, 2);
    assert_ptr_equal(gz_model_at(world, 2)->mesh, gz_model_at(world, 3)->mesh);
    close_trial(scene);
}

static void planes_pair_with_what_reaches_them_in_order(void **state) {
    (void)state;
    assert_string_equal(
        pairs_in(SCENE(BODY("a", "position='0 1 0'", BALL(""))
                           FLOOR BODY("near", "position='1 1.019 0'", BALL(""))
                               FIXED("wall", "<PlaneCollisionModel normal='2 0 0' d='0.5'/>")
                                   BODY("clear", "position='9 1.021 0'", BALL("")))),
        "0-1 0-2 0-3 1-2 2-3 ");
}

static void layers_must_agree_both_ways(void **state) {
    (void)state;
    assert_string_equal(pairs_in(SCENE(BODY("a", "", BALL("layer='red' collidesWith='blue'"))
                                           BODY("b", "", BALL("layer='blue green'")) BODY(
                                               "c", "", BALL("layer='blue' collidesWith='green'"))
                                               BODY("d", "", BALL("collidesWith=''")))),
                        "0-1 1-2 ");
}

static void each_filter_gives_its_own_verdict(void **state) {
    (void)state;
    trial *scene =
        detected(SCENE(BODY("a", "", BALL("group='7 1'") FIXED("part", BALL("")))
                           BODY("b", "", BALL("group='2 7'")) BODY("c", "", BALL("active='0'"))
                               BODY("d", "motion='static'", BALL("")) FIXED("e", BALL(""))));
    const gz_world *world = scene->world;
    assert_int_equal(gz_judge_pair(gz_model_at(world, 0), gz_model_at(world, 1)), GZ_PAIR_ONE_BODY);
    assert_int_equal(gz_judge_pair(gz_model_at(world, 0), gz_model_at(world, 2)),
                     GZ_PAIR_SHARED_GROUP);
    assert_int_equal(gz_judge_pair(gz_model_at(world, 0), gz_model_at(world, 3)), GZ_PAIR_INACTIVE);
    assert_int_equal(gz_judge_pair(gz_model_at(world, 4), gz_model_at(world, 5)),
                     GZ_PAIR_BOTH_STATIC);
    assert_int_equal(scene->world->pairs.count, 7); /* Of ten among the five that are active. */
    close_trial(scene);
}

static void models_outside_the_broad_phase_box_take_no_part(void **state) {
    (void)state;
    assert_string_equal(
        pairs_in(SCENE("<BruteForceBroadPhase box='-5 -5 -5 5 5 5'/>" FLOOR BODY(
            "in", "position='5.9 0 0'", BALL("")) BODY("out", "position='6.1 0 0'", BALL("")))),
        "0-1 ");
}

static void objects_with_no_test_between_them_get_a_warning(void **state) {
    (void)state;
    const char *xml = SCENE("<MinProximityIntersection/><Repeat index='i' count='2'><Node>"
                            "<MechanicalObject position='0 0 0  1 0 0  0 1 0'/>"
                            "<MeshTopology triangles='0 1 2'/><TriangleModel/>%s</Node></Repeat>");
    trial *scene = load_scene(format_text(xml, "<PointModel/>"));
    assert_string_equal(scene->messages, "");
    assert_ok(try_scene(scene, format_text(xml, "")));
    assert_contains(scene->messages, "pass through each other");
    close_trial(scene);
}

static void bad_models_are_refused_with_the_cause(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"<TriangleCollisionModel position='0 0 0  1 0 0  0 1 0' triangles='0 1 3'/>", "index 3"},
        {"<TriangleCollisionModel/>", "no mesh"},
        {"<ConvexHullCollisionModel/>", "points"},
        {BALL("contactRestitution='1.5'"), "contactRestitution"},
        {BALL("scale='2'"), "filename"},
        {BOX("extents='1 1 1  2 2 2'"), "2 shapes"},
        {"<MechanicalObject/>" BOX(""), "Vec3 MechanicalObject"},
        {"<MechanicalObject/>" BALL("center='1 0 0'"), "center"},
        {"<MechanicalObject/><LineCollisionModel/>", "no topology"},
        {"<Repeat index='i' count='33'>" BALL("layer='n{i}'") "</Repeat>", "32 layers"},
    };
    for (size_t i = 0; i < GZ_COUNT(faults); i++) {
        assert_contains(refusal_of(format_text(SCENE("%s"), faults[i][0])), faults[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_is_grown_by_the_margins_and_rounded_outwards),
        cmocka_unit_test(a_point_in_no_triangle_is_outside_the_box),
        cmocka_unit_test(sofa_lists_are_padded_with_the_default),
        cmocka_unit_test(a_capsule_on_an_edge_runs_from_end_to_end),
        cmocka_unit_test(a_file_is_fitted_and_read_once),
        cmocka_unit_test(planes_pair_with_what_reaches_them_in_order),
        cmocka_unit_test(layers_must_agree_both_ways),
        cmocka_unit_test(each_filter_gives_its_own_verdict),
        cmocka_unit_test(models_outside_the_broad_phase_box_take_no_part),
        cmocka_unit_test(objects_with_no_test_between_them_get_a_warning),
        cmocka_unit_test(bad_models_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
