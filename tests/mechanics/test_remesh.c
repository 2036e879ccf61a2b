/* Topologies that change in a run. tests/regression holds removal and addition to SOFA. */
#include "dynamics/mass.h"
#include "graph/graph.h"
#include "support/testing.h"
#include "world/element_size.h"

#define SOLVER                                                                                     \
    "<EulerImplicitSolver/><CGLinearSolver iterations='50' tolerance='1e-9' threshold='1e-20'/>"
#define COLLISIONS                                                                                 \
    "<CollisionPipeline/><MinProximityIntersection alarmDistance='0.2' contactDistance='0.1'/>"    \
    "<CollisionResponse response='PenalityContactForceField'/>"

/* Eight by eight squares of unit side, in the xy plane. */
static const char *sheet(const char *script, const char *more) {
    write_scratch("script.txt", script);
    return format_text(
        "<Node dt='0.01' gravity='0 0 0'><RegularGridTopology name='grid' n='9 9 1' max='8 8 0'/>"
        "<Node name='body'>" SOLVER "<TriangleSetTopologyContainer position='@grid.position' "
        "triangles='@grid.triangles'/><MechanicalObject/><DiagonalMass totalMass='128'/>"
        "<TriangularFEMForceField/><TopologicalChangeProcessor filename='script.txt'/>%s"
        "<Node name='rim'><EdgeSetTopologyContainer/><Triangle2EdgeTopologicalMapping/></Node>"
        "</Node></Node>",
        more);
}

/* Three cubes of unit side along x, as 18 tetrahedra, with a skin that a ball rests on. */
static const char *bar(const char *script, const char *more) {
    write_scratch("script.txt", script);
    return format_text(
        "<Node dt='0.01'>" COLLISIONS "<RegularGridTopology name='grid' n='4 2 2' max='3 1 1'/>"
        "<Node name='body'>" SOLVER "<TetrahedronSetTopologyContainer name='mesh'/>"
        "<Hexa2TetraTopologicalMapping input='@grid' output='@mesh'/><MechanicalObject/>"
        "<MeshMatrixMass massDensity='2'/><TetrahedronFEMForceField youngModulus='9000' plasticMaxThreshold='1'/>"
        "<FixedProjectiveConstraint indices='0 4 8 12'/><TopologicalChangeProcessor filename='script.txt'/>%s"
        "<Node name='skin'><TriangleSetTopologyContainer/><Tetra2TriangleTopologicalMapping/>"
        "<MechanicalObject/><IdentityMapping/><TriangleCollisionModel contactStiffness='100'/><PointCollisionModel/></Node></Node>"
        "<Node name='ball'>" SOLVER "<MechanicalObject position='2.6 1.3 0.3'/>"
        "<UniformMass totalMass='0.1'/><SphereCollisionModel radius='0.2'/></Node></Node>",
        more);
}

#define CUT_TIP "T= 0.095 REMOVE= 6 12 13 14 15 16 17\n"

static void *product_in(trial *scene, const char *node, gz_role role) {
    gz_node *found;
    assert_ok(gz_index_nodes(scene->simulation->graph));
    assert_ok(gz_require_node(scene->simulation->graph->root, node, &found));
    return gz_peek(found, role, GZ_IN_NODE)->product;
}

static const gz_mesh *mesh_in(trial *scene, const char *node) {
    return &((const gz_topology *)product_in(scene, node, GZ_ROLE_TOPOLOGY))->mesh;
}

static double total_size(trial *scene, const char *node, gz_cell_kind kind) {
    const graze_indices cells = mesh_in(scene, node)->cells[kind];
    double sum = 0;
    for (size_t i = 0; i < cells.count; i += gz_corner_count(kind)) {
        sum += gz_element_size(kind, cells.values + i, state_in(scene, "/body")->rest, 3);
    }
    return sum;
}

static double total_mass(trial *scene) {
    const gz_mass *mass = product_in(scene, "/body", GZ_ROLE_MASS);
    double sum = 0;
    for (size_t i = 0; i < mass->state->size; i++) {
        sum += mass->lumped[i];
    }
    return sum;
}

/* By the divergence theorem, so only if the skin is closed and faces outwards. */
static double volume_in_skin(trial *scene) {
    const graze_indices faces = mesh_in(scene, "/body/skin")->triangles;
    const double *x = state_in(scene, "/body/skin")->rest;
    double sum = 0;
    for (const uint32_t *at = faces.values; at < faces.values + faces.count; at += 3) {
        sum += gz_dot(gz_load3(x + 3 * (size_t)at[0]),
                      gz_cross(gz_load3(x + 3 * (size_t)at[1]), gz_load3(x + 3 * (size_t)at[2])));
    }
    return sum / 6;
}

static void a_removed_part_takes_its_points_mass_skin_and_contacts(void **state) {
    (void)state;
    trial *scene = load_scene(bar(CUT_TIP, ""));
    const double volume = volume_in_skin(scene);
    step_scene(scene, 10);
    assert_int_equal(state_in(scene, "/body")->size, 16);
    assert_true(scene->world->found.contacts.count > 0);
    step_scene(scene, 1);
    assert_int_equal(state_in(scene, "/body")->size, 12);
    assert_int_equal(state_in(scene, "/body/skin")->size, 12);
    assert_int_equal(gz_model_at(scene->world, 0)->element_count, 20);
    assert_int_equal(scene->world->found.contacts.count, 0);
    assert_near(total_mass(scene), 4, 1e-12);
    assert_near(volume_in_skin(scene), volume * 2 / 3, 1e-12);
    step_scene(scene, 50);
    const gz_state *body = state_in(scene, "/body");
    for (size_t i = 0; i < body->size; i++) {
        const bool moved =
            gz_length(gz_sub(gz_state_point(body, i), gz_load3(body->rest + 3 * i))) > 0;
        assert_int_equal(moved, body->rest[3 * i] > 0);
    }
    assert_true(state_in(scene, "/ball")->x[1] < 0.5);
    close_trial(scene);
}

static void every_element_may_go(void **state) {
    (void)state;
    trial *scene =
        load_scene(bar("T= 0.015 REMOVE= 18 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17", ""));
    step_scene(scene, 5);
    assert_int_equal(state_in(scene, "/body")->size, 0);
    assert_int_equal(gz_model_at(scene->world, 0)->element_count, 0);
    close_trial(scene);
}

static void an_embedded_point_that_loses_its_element_finds_another(void **state) {
    (void)state;
    trial *scene = load_scene(bar(
        "T= 0 REMOVE= 6 12 13 14 15 16 17",
        "<Node name='marks'><MechanicalObject position='0.5 0.4 0.3 2.7 0.4 0.3'/><BarycentricMapping/></Node>"));
    step_scene(scene, 1);
    assert_vec3_near(gz_state_point(state_in(scene, "/body/marks"), 0), gz_v3(0.5, 0.4, 0.3), 0.01);
    assert_vec3_near(gz_state_point(state_in(scene, "/body/marks"), 1), gz_v3(2.7, 0.4, 0.3), 0.01);
    close_trial(scene);
}

static void a_checkpoint_goes_back_and_forth_across_remeshes(void **state) {
    (void)state;
    trial *scene = load_scene(
        bar(CUT_TIP "T= 0.195 REMOVE= 1 7", "<ConstantForceField indices='1' forces='0 0 9'/>"));
    void *saved[3];
    size_t sizes[3];
    for (int i = 0; i < 3; i++) {
        step_scene(scene, 4);
        /* Point 13 has another number after the first removal, and 9 after none. */
        assert_ok(i == 1 ? GRAZE_OK
                         : graze_set_attribute(scene->simulation, "ConstantForceField.indices",
                                               i ? "9" : "13"));
        assert_ok(i ? GRAZE_OK : graze_save(scene->simulation, &saved[i], &sizes[i]));
        step_scene(scene, i ? 4 : 0);
        assert_ok(i ? graze_save(scene->simulation, &saved[i], &sizes[i]) : GRAZE_OK);
    }
    uint64_t hashes[3];
    for (int round = 0; round < 6; round++) {
        const int i = round < 3 ? 2 - round : round - 3;
        if (round) {
            assert_ok(graze_restore(scene->simulation, saved[i], sizes[i]));
        }
        step_scene(scene, 12);
        hashes[i] = round < 3 ? graze_hash(scene->simulation) : hashes[i];
        assert_int_equal(graze_hash(scene->simulation), hashes[i]);
    }
    for (int i = 0; i < 3; i++) {
        graze_checkpoint_free(saved[i]);
    }
    assert_ok(graze_remove(scene->simulation, "/body"));
    step_scene(scene, 1);
    close_trial(scene);
}

/* The sheet has turned by then, and so sorts its contacts otherwise than where it began. */
static void a_resumed_run_solves_contacts_in_the_order_that_a_cut_gave_them(void **state) {
    (void)state;
    const char *xml =
        "<Node dt='0.01'><FreeMotionAnimationLoop/><BlockGaussSeidelConstraintSolver maxIterations='3'/>"
        "<CollisionPipeline/><MinProximityIntersection alarmDistance='0.2' contactDistance='0.1'/>"
        "<CollisionResponse response='FrictionContactConstraint' responseParams='mu=0.3'/>"
        "<Node><MechanicalObject position='-9 0 -9 -9 0 20 20 0 -9'/><MeshTopology triangles='0 1 2'/>"
        "<TriangleCollisionModel simulated='0'/></Node>"
        "<RegularGridTopology name='grid' n='5 1 5' min='0 0.1 0' max='1 0.1 1.1'/>"
        "<Node><EulerImplicitSolver/><SparseLDLSolver/>"
        "<TriangleSetTopologyContainer position='@grid.position' triangles='@grid.triangles'/>"
        "<MechanicalObject/><UniformMass totalMass='1'/><TriangularFEMForceField/>"
        "<ConstantForceField indices='4' forces='0 0 30'/><PointCollisionModel/>"
        "<LinearSolverConstraintCorrection/><TopologicalChangeProcessor useDataInputs='1' "
        "timeToRemove='0.1' interval='9' trianglesToRemove='0 1'/></Node></Node>";
    trial *unbroken = load_scene(xml), *resumed = load_scene(xml);
    void *saved;
    size_t size;
    step_scene(unbroken, 15);
    assert_ok(graze_save(unbroken->simulation, &saved, &size));
    assert_ok(graze_restore(resumed->simulation, saved, size));
    step_scene(unbroken, 15);
    step_scene(resumed, 15);
    assert_int_equal(graze_hash(resumed->simulation), graze_hash(unbroken->simulation));
    graze_checkpoint_free(saved);
    close_trial(unbroken);
    close_trial(resumed);
}

static void remeshes_give_the_same_bits_everywhere(void **state) {
    (void)state;
    same_bits_everywhere(bar(CUT_TIP, ""), 20);
}

static void an_incision_keeps_area_and_mass_and_opens_along_its_path(void **state) {
    (void)state;
    uint64_t seed = 5;
    for (int i = 0; i < 40; i++) {
        const gz_vec3 a = {random_between(&seed, 0.5, 2.5), random_between(&seed, 0.5, 7.5), 0},
                      b = {random_between(&seed, 5.5, 7.5), random_between(&seed, 0.5, 7.5), 0};
        trial *scene = load_scene(
            sheet(format_text("T= 0 INCISE= 2 %g %g 0 %g %g 0", a.x, a.y, b.x, b.y), ""));
        step_scene(scene, 3);
        assert_near(total_size(scene, "/body", GZ_TRIANGLES), 64, 1e-11);
        assert_near(total_mass(scene), 128, 1e-11);
        assert_near((total_size(scene, "/body/rim", GZ_EDGES) - 32) / 2, gz_length(gz_sub(a, b)),
                    0.35);
        /* Euler's characteristic of a disc with one hole. */
        const gz_mesh *mesh = mesh_in(scene, "/body");
        assert_int_equal(state_in(scene, "/body")->size + gz_cell_count(mesh, GZ_TRIANGLES),
                         gz_cell_count(mesh, GZ_EDGES));
        close_trial(scene);
    }
}

static void incisions_that_join_from_border_to_border_free_a_piece(void **state) {
    (void)state;
    trial *scene = load_scene(sheet(
        "T= 0 INCISE= 2 -1 3.4 0  4.3 4.6 0\nT= 0.015 INCISE= 2 4.3 4.6 0  9 3.5 0",
        "<BoxROI name='top' box='-1 7.9 -1 9 9 1'/><FixedProjectiveConstraint indices='@top.indices'/>"
        "<ConstantForceField indices='0 8' totalForce='0 -100 0'/>"));
    step_scene(scene, 150);
    const gz_state *body = state_in(scene, "/body");
    for (size_t i = 0; i < body->size; i++) {
        const double height = body->rest[3 * i + 1], drop = height - body->x[3 * i + 1];
        assert_true(height > 5 ? fabs(drop) < 0.05 : height > 3 || drop > 1);
    }
    assert_contains(scene->messages, "in SOFA");
    close_trial(scene);
}

static void a_guided_point_keeps_its_line_when_another_goes(void **state) {
    (void)state;
    trial *scene =
        load_scene(sheet("T= 0.015 REMOVE= 2 0 1",
                         "<DirectionProjectiveConstraint indices='0 36 72' direction='1 0 0'/>"));
    step_scene(scene, 4);
    const gz_state *body = state_in(scene, "/body");
    assert_int_equal(body->size, 80);
    for (size_t i = 0; i < 3 * body->size; i++) {
        assert_true(fabs(body->x[i] - body->rest[i]) < 1e-9);
    }
    assert_contains(scene->messages, "in SOFA");
    close_trial(scene);
}

/* Point 0 goes, and point 4 takes its number. Each part holds the first and then the second. */
static void a_constraint_drops_a_point_that_goes_and_keeps_one_that_is_renumbered(void **state) {
    (void)state;
    const char *parts[] = {
        "<FixedLagrangianConstraint indices='0 4'/>",
        "<BilateralLagrangianConstraint object1='@/tool' first_point='0 1' second_point='0 4' rest_vector='0 0 0 0 0 -1'/>",
        ("<SlidingLagrangianConstraint object2='@/tool' sliding_point='0' axis_1='0' axis_2='3'/>"
         "<SlidingLagrangianConstraint object2='@/tool' sliding_point='4' axis_1='1' axis_2='2'/>"),
        "<AttachProjectiveConstraint object1='@/tool' indices1='0 2' indices2='0 4' constraintFactor='0 2'/>",
        "<OscillatorProjectiveConstraint oscillators='0 0 0 0 0 0 0 1 0  4 1 1 1 0 0 0 1 0'/>",
    };
    for (size_t i = 0; i < GZ_COUNT(parts); i++) {
        trial *scene = load_scene(format_text(
            "<Node dt='0.01' gravity='0 -10 0'><FreeMotionAnimationLoop/>"
            "<BlockGaussSeidelConstraintSolver tolerance='1e-12'/>"
            "<Node name='tool'><MechanicalObject position='0 0 0 1 1 2 1 1 1 0 0 1'/></Node>"
            "<Node name='body'>" SOLVER "<TetrahedronSetTopologyContainer "
            "position='0 0 0 1 0 0 0 1 0 0 0 1 1 1 1' tetrahedra='0 1 2 3 1 2 3 4'/>"
            "<MechanicalObject/><UniformMass totalMass='5'/>%s<LinearSolverConstraintCorrection/>"
            "<TopologicalChangeProcessor useDataInputs='1' timeToRemove='0.05' interval='9' "
            "tetrahedraToRemove='0'/></Node></Node>",
            parts[i]));
        step_scene(scene, 20);
        const gz_state *body = state_in(scene, "/body");
        assert_int_equal(body->size, 4);
        assert_vec3_near(gz_state_point(body, 0), gz_v3(1, 1, 1), 1e-6);
        for (size_t k = 1; k < 4; k++) {
            assert_near(body->v[3 * k + 1], -2, 1e-6);
        }
        close_trial(scene);
    }
}

static void the_pieces_of_a_loaded_triangle_stay_loaded(void **state) {
    (void)state;
    trial *scene =
        load_scene(sheet("T= 0 INCISE= 2 0.7 0.2 0  5.2 6.6 0",
                         "<TrianglePressureForceField triangleList='0 1' pressure='0 0 64'/>"));
    step_scene(scene, 1);
    const gz_mass *mass = product_in(scene, "/body", GZ_ROLE_MASS);
    double momentum = 0;
    for (size_t i = 0; i < mass->state->size; i++) {
        momentum += mass->lumped[i] * mass->state->v[3 * i + 2];
    }
    assert_near(momentum, 0.64, 1e-4);
    close_trial(scene);
}

static void a_file_may_have_any_line_ends_and_a_byte_order_mark(void **state) {
    (void)state;
    trial *scene =
        load_scene(sheet("\xef\xbb\xbf# corner\r\nT=0\r\n\tREMOVE= 2\r\n0 1\r\n\r\n", ""));
    step_scene(scene, 1);
    assert_int_equal(state_in(scene, "/body")->size, 80);
    close_trial(scene);
}

static void faults_are_named_with_their_line(void **state) {
    (void)state;
    assert_contains(refusal_of(sheet("T= 0\nREMOVE= 3\n1", "")),
                    "script.txt:2: error: its count needs 3");
    assert_contains(refusal_of(sheet("T= 0\n\nDELETE= 1 1", "")),
                    "script.txt:3: error: \"DELETE=\" is no command");
    assert_contains(refusal_of(sheet("REMOVE= 1 0.5", "")), "0.5 is no index");
    assert_contains(refusal_of(sheet("ADD= Quads 1 0 1 2 3", "")), "needs a topology of quads");
    assert_contains(refusal_of(sheet("", "<TriangleBendingSprings/>")),
                    "cannot follow the changes");
    trial *scene = load_scene(sheet("T= 0\nADD= Triangles 1 0 1 81", ""));
    assert_int_equal(graze_step(scene->simulation, 1), GRAZE_BAD_INPUT);
    assert_contains(scene->messages,
                    "script.txt:2: error: it has the index 81, but there are 81 points");
    close_trial(scene);
}

static long allocations_left;

static bool ration(void) {
    return allocations_left-- > 0;
}

static void running_out_of_memory_in_a_remesh_fails_the_step(void **state) {
    (void)state;
    graze_status status = GRAZE_OUT_OF_MEMORY;
    for (long limit = 0; status != GRAZE_OK; limit += 3) {
        trial *scene = load_scene(bar("T= 0 REMOVE= 6 12 13 14 15 16 17", ""));
        allocations_left = limit;
        gz_set_allocation_gate(ration);
        status = graze_step(scene->simulation, 1);
        gz_set_allocation_gate(NULL);
        assert_true(status == GRAZE_OUT_OF_MEMORY || (status == GRAZE_OK && limit > 0));
        close_trial(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_removed_part_takes_its_points_mass_skin_and_contacts),
        cmocka_unit_test(every_element_may_go),
        cmocka_unit_test(an_embedded_point_that_loses_its_element_finds_another),
        cmocka_unit_test(a_checkpoint_goes_back_and_forth_across_remeshes),
        cmocka_unit_test(a_resumed_run_solves_contacts_in_the_order_that_a_cut_gave_them),
        cmocka_unit_test(remeshes_give_the_same_bits_everywhere),
        cmocka_unit_test(an_incision_keeps_area_and_mass_and_opens_along_its_path),
        cmocka_unit_test(incisions_that_join_from_border_to_border_free_a_piece),
        cmocka_unit_test(a_guided_point_keeps_its_line_when_another_goes),
        cmocka_unit_test(a_constraint_drops_a_point_that_goes_and_keeps_one_that_is_renumbered),
        cmocka_unit_test(the_pieces_of_a_loaded_triangle_stay_loaded),
        cmocka_unit_test(a_file_may_have_any_line_ends_and_a_byte_order_mark),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(running_out_of_memory_in_a_remesh_fails_the_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
