/* Each file loader as a tag, the containers of points and edges, and the tags that do nothing. */
#include "support/testing.h"

#include <glob.h>

static void each_loader_gives_the_corners_of_its_box(void **state) {
    (void)state;
    static const struct {
        const char *tag, *file;
    } loaders[] = {
        {"MeshGmshLoader", "solid_4_binary.msh"}, {"MeshVTKLoader", "solid_base64_zlib.vtu"},
        {"MeshOffLoader", "surface.off"},         {"MeshPLYLoader", "surface_big_endian.ply"},
        {"MeshSTLLoader", "surface_binary.stl"},  {"MeshTrianLoader", "surface.trian"},
        {"MeshXspLoader", "points.xs3"},          {"MeshOBJLoader", "surface.obj"},
        {"SphereLoader", "points.sph"},
    };
    for (size_t i = 0; i < GZ_COUNT(loaders); i++) {
        trial *scene = load_scene(format_text(
            "<Node><%s name='file' filename='%s/tests/samples/meshes/%s' "
            "translation='10 0 0'/><MechanicalObject position='@file.position'/></Node>",
            loaders[i].tag, SOURCE_DIR, loaders[i].file));
        const gz_state *points = state_in(scene, "/");
        assert_int_equal(points->size, 8);
        unsigned corners = 0;
        for (size_t k = 0; k < 8; k++) {
            const gz_vec3 point = gz_state_point(points, k);
            const int x = point.x > 10.5, y = point.y > 1, z = point.z > 1.5;
            assert_vec3_near(point, gz_v3(10 + x, 2 * y, 3 * z), 1e-12);
            corners |= 1U << (x + 2 * y + 4 * z);
        }
        assert_int_equal(corners, 0xff);
        close_trial(scene);
    }
}

static void containers_of_points_and_edges_give_the_models_their_elements(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node><CollisionPipeline/><MinProximityIntersection/>"
        "<Node><PointSetTopologyContainer position='0 9 0  1 9 0  2 9 0'/>"
        "<MechanicalObject/><PointCollisionModel/></Node>"
        "<Node><EdgeSetTopologyContainer position='0 0 0  1 0 0  2 0 0' edges='0 1  1 2'/>"
        "<MechanicalObject/><LineCollisionModel/></Node></Node>");
    assert_int_equal(gz_model_at(scene->world, 0)->element_count, 3);
    assert_int_equal(gz_model_at(scene->world, 1)->element_count, 2);
    close_trial(scene);
}

static size_t contacts_with(const char *model) {
    trial *scene = load_scene(
        format_text("<Node><CollisionPipeline/><MinProximityIntersection/>"
                    "<Node><MechanicalObject position='0 0 0'/><SphereCollisionModel/></Node>"
                    "<Node><MechanicalObject position='0.5 0 0'/><%s/></Node></Node>",
                    model));
    step_scene(scene, 1);
    const size_t count = scene->world->found.contacts.count;
    close_trial(scene);
    return count;
}

static void cubes_and_rays_touch_nothing(void **state) {
    (void)state;
    assert_int_equal(contacts_with("PointCollisionModel"), 1);
    assert_int_equal(contacts_with("CubeCollisionModel"), 0);
    assert_int_equal(contacts_with("RayCollisionModel"), 0);
}

static void an_exporter_warns_and_writes_nothing(void **state) {
    (void)state;
    const outcome result = run_graze(
        "run %s --steps 2",
        write_scratch("export.scn", "<Node><MechanicalObject position='0 0 0'/>\n"
                                    "<VTKExporter filename='exported' everyNSteps='1'/></Node>"));
    assert_int_equal(result.exit_code, 0);
    assert_contains(result.err, "export.scn:2: warning: VTKExporter");
    glob_t files;
    assert_int_equal(glob(scratch_path("exported*"), 0, NULL, &files), GLOB_NOMATCH);
}

static uint64_t hash_with(const char *tag) {
    trial *scene = load_scene(format_text(
        "<Node><FreeMotionAnimationLoop/><EulerImplicitSolver/><SparseLDLSolver/>"
        "<RegularGridTopology n='3 2 2'/><MechanicalObject/><UniformMass totalMass='1'/>"
        "<MeshSpringForceField/><LinearSolverConstraintCorrection/>%s</Node>",
        tag));
    step_scene(scene, 3);
    const uint64_t hash = graze_hash(scene->simulation);
    close_trial(scene);
    return hash;
}

static void tags_of_no_effect_change_no_bit(void **state) {
    (void)state;
    static const char *const tags[] = {
        "<AMDOrderingMethod/>",
        "<PointSetGeometryAlgorithms/>",
        "<PointSetTopologyModifier/>",
        "<SubsetTopologicalMapping/>",
        "<UnilateralLagrangianConstraint/>",
        "<VisualModel/>",
        "<VisualStyle/>",
    };
    const uint64_t plain = hash_with("");
    assert_int_not_equal(hash_with("<ConstantForceField totalForce='1 0 0'/>"), plain);
    for (size_t i = 0; i < GZ_COUNT(tags); i++) {
        assert_int_equal(hash_with(tags[i]), plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_loader_gives_the_corners_of_its_box),
        cmocka_unit_test(containers_of_points_and_edges_give_the_models_their_elements),
        cmocka_unit_test(cubes_and_rays_touch_nothing),
        cmocka_unit_test(an_exporter_warns_and_writes_nothing),
        cmocka_unit_test(tags_of_no_effect_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
