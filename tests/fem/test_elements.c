/* The finite element force fields, against closed forms and their own finite differences. */
#include "base/elementary.h"
#include "dynamics/solver.h"
#include "support/force_check.h"

/* A unit cube and square of several cells, and meshes in which no two elements are alike. */
#define CUBE "<RegularGridTopology n='3 4 3'/><MechanicalObject/><UniformMass totalMass='1'/>"
#define SQUARE                                                                                     \
    "<RegularGridTopology n='4 3 1' max='1 1 0'/><MechanicalObject/><UniformMass totalMass='1'/>"
#define BALL                                                                                       \
    "<SphereGridTopology n='4 3 3'/><MechanicalObject rotation='10 20 30'/>"                       \
    "<UniformMass totalMass='1'/>"
#define SHELL                                                                                      \
    "<SphereGridTopology n='4 4 1'/><MechanicalObject rotation='10 20 30'/>"                       \
    "<UniformMass totalMass='1'/>"
#define ROD                                                                                        \
    "<MeshTopology edges='0 1 1 2'/><UniformMass totalMass='1'/>"                                  \
    "<MechanicalObject template='Rigid3' "                                                         \
    "position='0 0 0 0 0 0 1  1 0 0 0 0 0 1  2 0 0 0 0 0 1' "

/* Lame's parameters are both 400. */
#define MATERIAL " youngModulus='1000' poissonRatio='0.25'"

static const char *const solids[] = {
    "TetrahedronFEMForceField method='large'" MATERIAL,
    "TetrahedronFEMForceField method='polar'" MATERIAL,
    "TetrahedronFEMForceField method='svd'" MATERIAL,
    "TetrahedralCorotationalFEMForceField updateStiffnessMatrix='1'" MATERIAL,
    "FastTetrahedralCorotationalForceField method='polar'" MATERIAL,
    "HexahedronFEMForceField method='large'" MATERIAL,
    "HexahedronFEMForceField method='polar' updateStiffnessMatrix='1'" MATERIAL,
};

#define HYPERELASTIC(name, parameters)                                                             \
    "TetrahedronHyperelasticityFEMForceField materialName='" name "' ParameterSet='" parameters "'"

/* Each has the moduli of MATERIAL at rest: the bulk modulus is 2000 / 3. */
static const char *const hyperelastic[] = {
    HYPERELASTIC("StVenantKirchhoff", "400 400"),
    HYPERELASTIC("NeoHookean", "400 400"),
    HYPERELASTIC("StableNeoHookean", "400 400"),
    HYPERELASTIC("MooneyRivlin", "150 50 666.666667"),
    HYPERELASTIC("VerondaWestman", "200 2 666.666667"),
    HYPERELASTIC("ArrudaBoyce", "368.6172 666.666667"),
};

static const char *const membranes[] = {
    "TriangleFEMForceField" MATERIAL,
    "TriangularFEMForceField" MATERIAL,
    "TriangularFEMForceFieldOptim" MATERIAL,
    "TriangularQuadraticSpringsForceField" MATERIAL,
    "TriangularBiquadraticSpringsForceField compressible='0'" MATERIAL,
};

static const char *scene_of(const char *body, const char *field) {
    return under_solver(format_text("%s<%s/>", body, field));
}

static const double *forces_in(trial *scene) {
    uint32_t count;
    return gz_compute_forces(gz_groups(&scene->simulation->engine, &count), true);
}

/* Moves each point from x to F x. Returns the sum of -force (outer) x: the stress times the volume.
 */
static gz_mat3 stress_under(trial *scene, gz_mat3 deformation) {
    const gz_state *state = state_in(scene, "/");
    for (size_t i = 0; i < state->size; i++) {
        gz_store3(state->x + 3 * i, gz_mat3_apply(deformation, gz_load3(state->rest + 3 * i)));
    }
    const double *f = forces_in(scene) + state->offset;
    gz_mat3 stress = {0};
    for (size_t i = 0; i < state->size; i++) {
        stress = gz_mat3_add(stress,
                             gz_outer(gz_neg(gz_load3(f + 3 * i)), gz_load3(state->rest + 3 * i)));
    }
    return stress;
}

/* A small stretch along x and shear of xy, and then perhaps a large turn. */
static void expect_hooke(const char *body, const char *field, double lambda, double lateral,
                         bool turned) {
    const double strain = 1e-6;
    const gz_mat3 turn =
        gz_quat_matrix(gz_quat_from_degrees(gz_scale(gz_v3(50, -120, 70), turned)));
    const gz_mat3 stretch = {{{1 + strain, strain / 2, 0}, {strain / 2, 1, 0}, {0, 0, 1}}};
    const gz_mat3 wanted = {{{lambda + 800, 400, 0}, {400, lambda, 0}, {0, 0, lateral}}};
    trial *scene = load_scene(scene_of(body, field));
    const gz_mat3 stress =
        gz_mat3_mul(gz_mat3_transpose(turn), stress_under(scene, gz_mat3_mul(turn, stretch)));
    for (int row = 0; row < 3; row++) {
        assert_vec3_near(gz_scale(stress.row[row], 1 / strain), wanted.row[row], 0.02);
    }
    close_trial(scene);
}

static void solids_follow_hookes_law_however_they_are_turned(void **state) {
    (void)state;
    for (size_t i = 0; i < GZ_COUNT(solids); i++) {
        expect_hooke(CUBE, solids[i], 400, 400, true);
    }
    for (size_t i = 0; i < GZ_COUNT(hyperelastic); i++) {
        expect_hooke(CUBE, hyperelastic[i], 400, 400, true);
    }
    expect_hooke(CUBE, "HexahedronFEMForceField method='small'" MATERIAL, 400, 400, false);
    expect_hooke(CUBE, "TetrahedralTensorMassForceField" MATERIAL, 400, 400, false);
}

static void membranes_are_in_plane_stress_unless_told_otherwise(void **state) {
    (void)state;
    for (size_t i = 0; i < GZ_COUNT(membranes); i++) {
        expect_hooke(SQUARE, membranes[i], 800.0 / 3, 0, true);
    }
    expect_hooke(SQUARE, "TriangularFEMForceField method='small'" MATERIAL, 800.0 / 3, 0, false);
    expect_hooke(SQUARE,
                 "TriangleFEMForceField planeStrain='1' thickness='2' youngModulus='500' "
                 "poissonRatio='0.25'",
                 400, 0, true);
}

static void a_neo_hookean_solid_has_its_stress_at_a_large_stretch(void **state) {
    (void)state;
    trial *scene = load_scene(scene_of(CUBE, hyperelastic[1]));
    const gz_mat3 stress = stress_under(scene, gz_mat3_diagonal(gz_v3(3, 1, 1)));
    assert_near(stress.row[0].x, 400 * (3 - 1.0 / 3) + 400 * log(3) / 3, 1e-9);
    assert_near(stress.row[1].y, 400 * log(3), 1e-9);
    close_trial(scene);
}

static void each_element_may_have_its_own_modulus(void **state) {
    (void)state;
    trial *scene = load_scene(
        scene_of("<RegularGridTopology n='2 3 2'/><MechanicalObject/><UniformMass totalMass='1'/>",
                 "HexahedronFEMForceField youngModulus='100 300' poissonRatio='0'"));
    assert_near(stress_under(scene, gz_mat3_diagonal(gz_v3(1.5, 1, 1))).row[0].x, 100, 1e-10);
    assert_near(forces_in(scene)[0], 100 * 0.5 / 8, 1e-10);
    close_trial(scene);
}

/* A corotational stiffness leaves out the turning of its frame, so it is exact only at rest. */
static void stiffness_is_the_derivative_of_force(void **state) {
    (void)state;
    for (size_t i = 0; i < GZ_COUNT(solids); i++) {
        assert_stiffness_matches(scene_of(BALL, solids[i]), 0, 1e-6);
    }
    for (size_t i = 0; i < GZ_COUNT(hyperelastic); i++) {
        assert_stiffness_matches(scene_of(CUBE, hyperelastic[i]), 0.05, 1e-6);
    }
    for (size_t i = 0; i < GZ_COUNT(membranes); i++) {
        assert_stiffness_matches(scene_of(SHELL, membranes[i]), i < 3 ? 0 : 0.05, 1e-6);
    }
    assert_stiffness_matches(scene_of(SHELL, "TriangularTensorMassForceField"), 0.05, 1e-6);
    assert_stiffness_matches(scene_of(BALL, "HexahedronFEMForceField method='small'"), 0.05, 1e-6);
    assert_stiffness_matches(scene_of(ROD "rotation='10 20 30'/>", "BeamFEMForceField"), 0, 1e-6);
}

static void only_the_svd_method_pushes_an_inverted_element_back(void **state) {
    (void)state;
    const gz_mat3 inverted = gz_mat3_diagonal(gz_v3(1, 1, -0.25));
    trial *scene = load_scene(scene_of(CUBE, solids[2]));
    assert_near(stress_under(scene, inverted).row[2].z, 1200 * -1.25, 1e-6);
    assert_ok(try_scene(scene, scene_of(CUBE, solids[1])));
    assert_true(stress_under(scene, inverted).row[2].z > 0);
    close_trial(scene);
}

static void a_collapsed_element_has_a_finite_force(void **state) {
    (void)state;
    for (size_t i = 0; i < GZ_COUNT(solids) + GZ_COUNT(membranes); i++) {
        trial *scene =
            load_scene(i < GZ_COUNT(solids) ? scene_of(CUBE, solids[i])
                                            : scene_of(SQUARE, membranes[i - GZ_COUNT(solids)]));
        assert_true(isfinite(stress_under(scene, gz_mat3_diagonal(gz_v3(1, 0, 0))).row[1].y));
        assert_true(isfinite(stress_under(scene, (gz_mat3){0}).row[0].x));
        close_trial(scene);
    }
}

/* Six times the volume of this tetrahedron is 1, so its thresholds are plain strains. */
#define PLASTIC                                                                                    \
    "<MeshTopology position='0 0 0 1 0 0 0 1 0 0 0 1' tetras='0 1 2 3'/><MechanicalObject/>"       \
    "<UniformMass totalMass='1'/>",                                                                \
        "TetrahedronFEMForceField youngModulus='600' poissonRatio='0' plasticCreep='0.5' "         \
        "plasticYieldThreshold='0.1' plasticMaxThreshold='0.3'"

static void strain_past_the_yield_lasts_up_to_the_limit(void **state) {
    (void)state;
    static const double strain_and_lasting[][2] = {{0.09, 0}, {0.4, 0.2}, {0.25, 0.2}, {1, 0.3}};
    trial *scene = load_scene(scene_of(PLASTIC));
    for (size_t i = 0; i < GZ_COUNT(strain_and_lasting); i++) {
        const double *step = strain_and_lasting[i];
        assert_near(stress_under(scene, gz_mat3_diagonal(gz_v3(1 + step[0], 1, 1))).row[0].x,
                    100 * (step[0] - step[1]), 1e-10);
    }
    close_trial(scene);
}

static void a_cantilever_bends_and_twists_as_beam_theory_says(void **state) {
    (void)state;
    trial *scene =
        load_scene("<Node gravity='0 0 0' dt='10'><EulerImplicitSolver/>"
                   "<CGLinearSolver iterations='50' tolerance='1e-12' threshold='1e-40'/>" ROD
                   "/><FixedProjectiveConstraint indices='0'/>"
                   "<ConstantForceField indices='2' forces='0 1e-3 0 2e-3 0 0'/>"
                   "<BeamFEMForceField radius='0.2' radiusInner='0.1' youngModulus='1e6' "
                   "poissonRatio='0.25'/>"
                   "</Node>");
    step_scene(scene, 10);
    const gz_pose tip = gz_load_pose(state_in(scene, "/")->x + 14);
    const double moment = GZ_PI * (0.0016 - 0.0001) / 4;
    assert_near(tip.position.y / (1e-3 * 8 / (3e6 * moment)), 1, 1e-4);
    assert_near(2 * tip.rotation.x / (2e-3 * 2 / (4e5 * 2 * moment)), 1, 1e-4);
    close_trial(scene);
}

static void hexahedra_with_their_own_mass_fall_freely(void **state) {
    (void)state;
    trial *scene =
        load_scene("<Node gravity='0 -10 0' dt='0.1'><EulerImplicitSolver/>"
                   "<CGLinearSolver iterations='99' tolerance='1e-12' threshold='1e-40'/>"
                   "<RegularGridTopology n='3 2 2'/><MechanicalObject/>"
                   "<HexahedronFEMForceFieldAndMass density='3'/></Node>");
    step_scene(scene, 1);
    assert_vec3_near(gz_load3(state_in(scene, "/")->v + 3), gz_v3(0, -1, 0), 1e-9);
    close_trial(scene);
}

static const char *hanging(const char *size, const char *field) {
    return format_text(
        "<Node><EulerImplicitSolver/><CGLinearSolver iterations='4'/>"
        "<RegularGridTopology n='%s'/><MechanicalObject rotation='10 20 30'/>"
        "<UniformMass totalMass='100'/><FixedProjectiveConstraint indices='0-5'/><%s/></Node>",
        size, field);
}

/* Each mesh is large enough for threads, and no multiple of the lanes. */
static void threads_and_simd_levels_give_the_same_bits(void **state) {
    (void)state;
    same_bits_everywhere(hanging("12 10 10", solids[2]), 3);
    same_bits_everywhere(hanging("12 10 10", solids[5]), 3);
    same_bits_everywhere(hanging("12 10 10", hyperelastic[5]), 2);
    same_bits_everywhere(hanging("66 65 1", membranes[0]), 3);
    same_bits_everywhere(hanging("66 65 1", "TriangularBiquadraticSpringsForceField"), 3);
}

static void slabs_together_are_the_whole_mesh(void **state) {
    (void)state;
    const char *body =
        "<RegularGridTopology n='6 8 8'/><MechanicalObject/><UniformMass totalMass='1'/>";
    expect_hooke(body, solids[0], 400, 400, true);
    assert_stiffness_matches(scene_of(body, solids[5]), 0, 1e-6);
}

static void a_resumed_run_keeps_its_lasting_strain(void **state) {
    (void)state;
    write_scratch("plastic.scn",
                  hanging("3 3 3", "TetrahedronFEMForceField plasticMaxThreshold='1'"));
    json_decref(graze_json("run plastic.scn --steps 5 --checkpoint half"));
    json_t *resumed = graze_json("run plastic.scn --steps 10 --resume half");
    json_t *whole = graze_json("run plastic.scn --steps 10");
    assert_string_equal(json_string_value(json_object_get(resumed, "hash")),
                        json_string_value(json_object_get(whole, "hash")));
    json_decref(resumed);
    json_decref(whole);
}

static void bad_bodies_are_refused(void **state) {
    (void)state;
    static const char *const faults[][3] = {
        {SQUARE, "TetrahedronFEMForceField", "no tetrahedra"},
        {"<RegularGridTopology max='1 1 0'/><MechanicalObject/>", "HexahedronFEMForceField",
         "element 0 has no volume"},
        {"<MeshTopology position='0 0 0 1 0 0 0 1 0 2 0 0' triangles='0 1 2 0 1 3'/>"
         "<MechanicalObject/>",
         "TriangleFEMForceField", "element 1 has no area"},
        {"<MeshTopology tetras='0 1 2 3'/><MechanicalObject position='0 0 0 1 1 1'/>",
         "TetrahedronFEMForceField", "2 points"},
        {CUBE, "TetrahedronFEMForceField youngModulus='-1'", "youngModulus"},
        {CUBE, "TetrahedronFEMForceField youngModulus=''", "is empty"},
        {CUBE, "BeamFEMForceField", "Rigid3"},
        {CUBE, HYPERELASTIC("MooneyRivlin", "1 2"), "takes 3"},
        {ROD "/>", "BeamFEMForceField listSegment='2'", "there are 2 edges"},
    };
    for (size_t i = 0; i < GZ_COUNT(faults); i++) {
        assert_contains(refusal_of(scene_of(faults[i][0], faults[i][1])), faults[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solids_follow_hookes_law_however_they_are_turned),
        cmocka_unit_test(membranes_are_in_plane_stress_unless_told_otherwise),
        cmocka_unit_test(a_neo_hookean_solid_has_its_stress_at_a_large_stretch),
        cmocka_unit_test(each_element_may_have_its_own_modulus),
        cmocka_unit_test(stiffness_is_the_derivative_of_force),
        cmocka_unit_test(only_the_svd_method_pushes_an_inverted_element_back),
        cmocka_unit_test(a_collapsed_element_has_a_finite_force),
        cmocka_unit_test(strain_past_the_yield_lasts_up_to_the_limit),
        cmocka_unit_test(a_cantilever_bends_and_twists_as_beam_theory_says),
        cmocka_unit_test(hexahedra_with_their_own_mass_fall_freely),
        cmocka_unit_test(threads_and_simd_levels_give_the_same_bits),
        cmocka_unit_test(slabs_together_are_the_whole_mesh),
        cmocka_unit_test(a_resumed_run_keeps_its_lasting_strain),
        cmocka_unit_test(bad_bodies_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
