/* Attributes, links, shorthands and what takes no part. */
#include "support/testing.h"

#include <string.h>

static void links_find_their_target_by_every_kind_of_path(void **state) {
    (void)state;
    const char *const links[] = {"position='@source.position'",
                                 "position='@../source.position'",
                                 "position='@/source.position'",
                                 "position='@/.position'",
                                 "position='@[-1].position'",
                                 "position='@../later/MechanicalObject1.position'",
                                 "src='@source'"};
    for (size_t i = 0; i < GZ_COUNT(links); i++) {
        trial *scene = load_scene(format_text(
            "<Node><MechanicalObject name='source' position='1 2 3'/><Node name='user'>"
            "<MeshTopology position='1 2 3'/><MechanicalObject useTopology='0' %s/></Node>"
            "<Node name='later'><MechanicalObject position='1 2 3'/></Node></Node>",
            links[i]));
        assert_vec3_near(gz_load3(state_in(scene, "/user")->x), gz_v3(1, 2, 3), 0);
        close_trial(scene);
    }
}

static void a_broken_link_is_an_error(void **state) {
    (void)state;
    assert_contains(
        refusal_of("<Node><MeshTopology name='loader'/><MechanicalObject src='@laoder'/></Node>"),
        "did you mean \"loader\"");
    assert_contains(
        refusal_of(
            "<Node><MeshTopology name='a'/><MechanicalObject position='@a.nothing'/></Node>"),
        "no such value");
    assert_contains(refusal_of("<Node><MeshTopology name='a' position='@b.position'/>"
                               "<MeshTopology name='b' position='@a.position'/></Node>"),
                    "cycle");
}

static void one_load_reports_every_fault_and_no_echo_of_one(void **state) {
    (void)state;
    const char *messages =
        refusal_of("<Node>\n"
                   "<Node><MechanicalObjct/>\n<UniformMass totalMass='1'/></Node>\n"
                   "<Node><MechanicalObject positon='0 0 0'/></Node>\n"
                   "<Node><MechanicalObject position='0,5 0 0'/></Node>\n"
                   "<Node><RigidBody position='0 1'/></Node>\n"
                   "<Node><RigidBody colour='red'/></Node></Node>");
    assert_contains(messages, ":2: error: unknown component \"MechanicalObjct\"\n  hint: did you "
                              "mean \"MechanicalObject\"?");
    assert_null(strstr(messages, ":3:"));
    assert_contains(messages,
                    ":4: error: MechanicalObject in /Node[2]: unknown attribute \"positon\"");
    assert_contains(messages, "decimal mark");
    assert_contains(messages,
                    ":6: error: RigidBody in /Node[4]: \"position\" has 2 numbers, but needs 3");
    assert_contains(messages, ":7: error");
}

static void a_retired_attribute_of_a_sofa_tag_only_warns(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node showBoundingTree='1'><MechanicalObject gatherPt='2' drawMode='1'/></Node>");
    assert_contains(scene->messages,
                    "warning: MechanicalObject in /: unknown attribute \"gatherPt\"");
    assert_int_equal(scene->simulation->engine.runtime.report.warnings, 1);
    close_trial(scene);
}

static void commas_separate_numbers_only_inside_the_brackets_of_a_matrix(void **state) {
    (void)state;
    trial *scene = load_scene("<Node><MechanicalObject position='[1 2 3,4 5 6]'/></Node>");
    assert_vec3_near(gz_state_point(state_in(scene, "/"), 1), gz_v3(4, 5, 6), 0);
    close_trial(scene);
    assert_contains(refusal_of("<Node><MechanicalObject position='[1 2 3] 4,5 6'/></Node>"), "4,5");
}

static void a_shorthand_with_numbers_to_spare_keeps_its_default(void **state) {
    (void)state;
    trial *scene = load_scene("<Node><MechanicalObject position='1 1 1' scale='9 9 9'/></Node>");
    assert_near(state_in(scene, "/")->x[0], 1, 0);
    assert_contains(scene->messages, "it is ignored");
    close_trial(scene);
}

static void a_model_takes_the_last_topology_of_its_node(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node><MeshTopology position='0 0 0 1 0 0 0 1 0' edges='0 1'/>"
        "<MeshTopology edges='0 1 1 2'/><MechanicalObject/><LineCollisionModel/></Node>");
    assert_int_equal(gz_model_at(scene->world, 0)->element_count, 2);
    close_trial(scene);
}

#define FALLING "<CGImplicit rayleighMass='0' threshold='0'/><UniformMass totalMass='4'/>"
#define FOUR_POINTS "<MechanicalObject position='0 0 0  1 0 0  2 0 0  3 0 0'/>"

static void shorthands_and_index_ranges_fix_the_points_they_name(void **state) {
    (void)state;
    trial *scene = load_scene("<Node dt='0.5' gravity='0 -2 0'>"
                              "<Node name='box'>" FOUR_POINTS FALLING
                              "<BoxConstraint box='0.5 -1 -1 2.5 1 1'/></Node>"
                              "<Node name='range'>" FOUR_POINTS FALLING
                              "<FixedConstraint indices='0-3-2'/></Node></Node>");
    step_scene(scene, 1);
    const double in_box[] = {-1, 0, 0, -1}, in_range[] = {0, -1, 0, -1};
    for (size_t i = 0; i < 4; i++) {
        assert_near(state_in(scene, "/box")->v[3 * i + 1], in_box[i], 1e-12);
        assert_near(state_in(scene, "/range")->v[3 * i + 1], in_range[i], 1e-12);
    }
    close_trial(scene);
}

static void only_the_root_or_a_gravity_component_sets_gravity(void **state) {
    (void)state;
    trial *scene = load_scene("<Node dt='0.5' gravity='0 -2 0'>"
                              "<Node name='a' gravity='0 9 0' dt='3'>" FOUR_POINTS FALLING "</Node>"
                              "<Node name='b'><Node name='c'>" FOUR_POINTS FALLING
                              "</Node><Gravity gravity='0 6 0'/></Node></Node>");
    step_scene(scene, 1);
    assert_near(state_in(scene, "/a")->v[1], -1, 1e-12);
    assert_near(state_in(scene, "/b/c")->v[1], 3, 1e-12);
    close_trial(scene);
}

static void pictures_and_inactive_nodes_take_no_part(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node><MechanicalObject/><Node>\n<MeshOBJLoader name='skin' filename='absent.obj'/>"
        "<OglModel name='v' src='@skin'/><BarycentricMapping output='@v'/></Node>"
        "<Node activated='0'><MechanicalObject/><Unheard/></Node></Node>");
    assert_int_equal(scene->world->states.count, 1);
    assert_contains(scene->messages, ":2: warning");
    close_trial(scene);
    assert_contains(refusal_of("<Node>\n<MeshOBJLoader name='l' "
                               "filename='absent.obj'/><MechanicalObject src='@l'/></Node>"),
                    ":2: error: MeshOBJLoader in /: cannot find the file \"absent.obj\"");
}

static void tags_that_would_hide_a_component_from_its_solver_are_an_error(void **state) {
    (void)state;
    const char *xml = "<Node tags='a b'><EulerExplicitSolver/><MechanicalObject tags='b'/>\n"
                      "<UniformMass totalMass='1' tags='%s'/></Node>";
    close_trial(load_scene(format_text(xml, "c a")));
    assert_contains(refusal_of(format_text(xml, "c")), ":2: error: UniformMass in /: it has none");
}

static uint64_t fingerprint_with(const char *corner, const char *broad_phase) {
    write_scratch("sheet.obj", format_text("v 0 0 0\nv 1 0 0\nv %s\nf 1 2 3\n", corner));
    trial *scene = load_scene(format_text(
        "<Node><CollisionPipeline/>%s<TriangleCollisionModel filename='sheet.obj'/></Node>",
        broad_phase));
    const uint64_t fingerprint = scene->simulation->fingerprint;
    close_trial(scene);
    return fingerprint;
}

static void another_mesh_makes_another_scene_but_another_broad_phase_does_not(void **state) {
    (void)state;
    assert_int_equal(fingerprint_with("0 1 0", ""), fingerprint_with("0 1 0", "<TreeBroadPhase/>"));
    assert_int_not_equal(fingerprint_with("0 1 0", ""), fingerprint_with("0 2 0", ""));
}

static void a_run_that_diverges_names_the_step_and_the_node(void **state) {
    (void)state;
    trial *scene =
        load_scene("<Node dt='1' gravity='1e308 0 0'><Node name='runaway'><EulerExplicitSolver/>"
                   "<MechanicalObject/><UniformMass totalMass='1'/></Node></Node>");
    assert_int_equal(graze_step(scene->simulation, 10), GRAZE_DIVERGED);
    assert_contains(scene->messages, "/runaway: the simulation diverged at step 2");
    assert_int_equal(graze_step(scene->simulation, 1), GRAZE_DIVERGED);
    assert_int_equal(scene->world->step, 2);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_find_their_target_by_every_kind_of_path),
        cmocka_unit_test(a_broken_link_is_an_error),
        cmocka_unit_test(one_load_reports_every_fault_and_no_echo_of_one),
        cmocka_unit_test(a_retired_attribute_of_a_sofa_tag_only_warns),
        cmocka_unit_test(commas_separate_numbers_only_inside_the_brackets_of_a_matrix),
        cmocka_unit_test(a_shorthand_with_numbers_to_spare_keeps_its_default),
        cmocka_unit_test(a_model_takes_the_last_topology_of_its_node),
        cmocka_unit_test(shorthands_and_index_ranges_fix_the_points_they_name),
        cmocka_unit_test(only_the_root_or_a_gravity_component_sets_gravity),
        cmocka_unit_test(pictures_and_inactive_nodes_take_no_part),
        cmocka_unit_test(tags_that_would_hide_a_component_from_its_solver_are_an_error),
        cmocka_unit_test(another_mesh_makes_another_scene_but_another_broad_phase_does_not),
        cmocka_unit_test(a_run_that_diverges_names_the_step_and_the_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
