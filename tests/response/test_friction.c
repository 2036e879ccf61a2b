/* Contacts as constraints, under each constraint solver and correction. */
#include "support/contact_scenes.h"

#define UNCOUPLED "<UncoupledConstraintCorrection/>"
#define TIGHT "tolerance='1e-13' maxIt='20000'"
#define GAUSS_SEIDEL "<FreeMotionAnimationLoop/><BlockGaussSeidelConstraintSolver " TIGHT "/>"
#define FRICTION "response='FrictionContactConstraint' responseParams='mu=0.5'"

static const char *const solvers[] = {
    GAUSS_SEIDEL,
    "<FreeMotionAnimationLoop solveVelocityConstraintFirst='1'/><GenericConstraintSolver " TIGHT
    "/>",
    "<FreeMotionAnimationLoop/><BlockGaussSeidelConstraintSolver sor='0.8' allVerified='1' " TIGHT
    "/>",
    "<FreeMotionAnimationLoop/><UnbuiltGaussSeidelConstraintSolver " TIGHT "/>",
    "<FreeMotionAnimationLoop/><NNCGConstraintSolver " TIGHT "/>",
    "<FreeMotionAnimationLoop/><LCPConstraintSolver mu='0.5' " TIGHT "/>",
    "<FreeMotionAnimationLoop/><LCPConstraintSolver mu='0.5' build_lcp='0' initial_guess='0' " TIGHT
    "/>",
    "<FreeMotionAnimationLoop solveVelocityConstraintFirst='1'/>"
    "<ImprovedJacobiConstraintSolver useSpectralCorrection='1' "
    "spectralCorrectionFactor='0.25' " TIGHT "/>",
};

static const char *const corrections[] = {
    "<UncoupledConstraintCorrection useOdeSolverIntegrationFactors='0'/>",
    "<LinearSolverConstraintCorrection/>",
    "<GenericConstraintCorrection/>",
    "<PrecomputedConstraintCorrection/>",
};

/* Gravity of `pull` along x and 10 downwards is an incline whose tangent is pull / 10. */
static const char *incline(double pull, const char *solver, const char *response,
                           const char *correction) {
    return format_text("<Node dt='0.01' gravity='%g -10 0'>%s" PIPELINE
                       "<CollisionResponse %s/>" FLOOR("") SLAB("%s") "</Node>",
                       pull, solver, response, correction);
}

static void assert_slab(const char *xml, double acceleration, gz_vec3 force) {
    trial *self = load_scene(xml);
    step_scene(self, 20);
    const gz_state *slab = state_in(self, "/slab");
    assert_near(slab->x[1], 0.1, 1e-7);
    assert_vec3_near(gz_load3(slab->v), gz_v3(0.2 * acceleration, 0, 0), 1e-5);
    assert_vec3_near(contact_force_on(self, "/slab/feet"), force, 1e-3);
    close_trial(self);
}

static void a_slab_sticks_below_the_angle_of_friction_and_slips_above(void **state) {
    (void)state;
    for (size_t s = 0; s < GZ_COUNT(solvers); s++) {
        for (size_t c = 0; c < GZ_COUNT(corrections); c++) {
            assert_slab(incline(4.9, solvers[s], FRICTION, corrections[c]), 0, gz_v3(-9.8, 20, 0));
            assert_slab(incline(6, solvers[s], FRICTION, corrections[c]), 1, gz_v3(-10, 20, 0));
        }
    }
}

static void without_friction_a_slab_slides_freely(void **state) {
    (void)state;
    const char *smooth = "response='FrictionContact' responseParams='mu=0'";
    const char *lcp = "<FreeMotionAnimationLoop/><LCPConstraintSolver mu='0' " TIGHT "/>";
    assert_slab(incline(3, GAUSS_SEIDEL, smooth, UNCOUPLED), 3, gz_v3(0, 20, 0));
    assert_slab(incline(3, lcp, smooth, UNCOUPLED), 3, gz_v3(0, 20, 0));
}

static void the_lcp_solvers_friction_takes_the_place_of_the_responses(void **state) {
    (void)state;
    const char *lcp = "<FreeMotionAnimationLoop/><LCPConstraintSolver mu='0.1' " TIGHT "/>";
    assert_slab(incline(3, lcp, FRICTION, UNCOUPLED), 2, gz_v3(-2, 20, 0));
}

static void the_augmented_lagrangian_meets_the_same_law(void **state) {
    (void)state;
    const char *response = "response='AugmentedLagrangianResponseConstraint' "
                           "responseParams='mu=0.5&amp;epsilon=20'";
    assert_slab(incline(6, GAUSS_SEIDEL, response, UNCOUPLED), 1, gz_v3(-10, 20, 0));
}

static void a_stuck_slab_holds_against_any_pull(void **state) {
    (void)state;
    assert_slab(incline(30, GAUSS_SEIDEL, "response='StickContactConstraint'", UNCOUPLED), 0,
                gz_v3(-60, 20, 0));
}

#define BEAD(normal_floor, gravity, position)                                                      \
    "<Node dt='0.01' gravity='" gravity "'>" GAUSS_SEIDEL PIPELINE "<CollisionResponse " FRICTION  \
    "/>" normal_floor                                                                              \
    "<Node name='bead'><EulerImplicitSolver/><CGLinearSolver threshold='1e-30'/>"                  \
    "<MechanicalObject position='" position "'/><UniformMass totalMass='3'/>"                      \
    "<PointCollisionModel/><UncoupledConstraintCorrection defaultCompliance='7'/></Node></Node>"

static void forces_are_newtons_whatever_the_compliance(void **state) {
    (void)state;
    trial *self = load_scene(BEAD(FLOOR(""), "0 -10 0", "0 0.1 0"));
    step_scene(self, 5);
    assert_vec3_near(contact_force_on(self, "/bead"), gz_v3(0, 30, 0), 1e-6);
    close_trial(self);
}

static void a_point_inside_a_cell_is_held_through_its_corners(void **state) {
    (void)state;
    trial *self = load_scene(
        "<Node dt='0.01' gravity='2 -10 0'>" GAUSS_SEIDEL PIPELINE "<CollisionResponse " FRICTION
        "/>" FLOOR(
            "") "<Node name='cell'><EulerImplicitSolver/><SparseLDLSolver/><RegularGridTopology/>"
                "<MechanicalObject/><UniformMass vertexMass='1'/>"
                "<UncoupledConstraintCorrection defaultCompliance='1'/><Node name='inside'>"
                "<MechanicalObject position='0.25 0.1 0.5'/><PointCollisionModel/>"
                "<BarycentricMapping/></Node></Node></Node>");
    step_scene(self, 1);
    const double squared_weights = (0.25 * 0.25 + 0.75 * 0.75) * (0.1 * 0.1 + 0.9 * 0.9) * 0.5;
    assert_vec3_near(gz_state_point(state_in(self, "/cell/inside"), 0), gz_v3(0.25, 0.1, 0.5),
                     1e-12);
    assert_vec3_near(contact_force_on(self, "/cell/inside"),
                     gz_scale(gz_v3(-2, 10, 0), 1 / squared_weights), 1e-6);
    close_trial(self);
}

static void a_normal_along_the_diagonal_has_tangents(void **state) {
    (void)state;
    trial *self = load_scene(
        BEAD("<Node><MechanicalObject position='6 -3 -3  -3 6 -3  -3 -3 6'/>"
             "<MeshTopology triangles='0 1 2'/><TriangleCollisionModel simulated='0'/></Node>",
             "-5 -5 -5", "0.1 0.1 0.1"));
    step_scene(self, 50);
    assert_near(state_in(self, "/bead")->x[0], 0.1 / sqrt(3), 1e-9);
    assert_vec3_near(contact_force_on(self, "/bead"), gz_v3(15, 15, 15), 1e-6);
    close_trial(self);
}

/* A block large enough for the factorisation and the compliance to be shared among threads. */
static const char *soft_block(const char *solver, const char *correction) {
    return format_text(
        "<Node dt='0.02' gravity='3 -10 0'><FreeMotionAnimationLoop/>%s" PIPELINE
        "<CollisionResponse " FRICTION "/>" FLOOR(
            "") "<Node name='block'><EulerImplicitSolver/><SparseLDLSolver/>"
                "<RegularGridTopology n='7 4 6' min='0 0.1 0' max='2 1.6 2'/><MechanicalObject/>"
                "<UniformMass totalMass='5'/><HexahedronFEMForceField youngModulus='3000'/>"
                "<PointCollisionModel/>%s</Node></Node>",
        solver, correction);
}

static void a_soft_block_comes_to_rest_on_its_weight(void **state) {
    (void)state;
    trial *self = load_scene(
        soft_block("<BlockGaussSeidelConstraintSolver tolerance='1e-9'/>", corrections[1]));
    step_scene(self, 60);
    assert_vec3_near(contact_force_on(self, "/block"), gz_v3(-15, 50, 0), 0.01);
    close_trial(self);
}

static void friction_has_the_same_bits_everywhere(void **state) {
    (void)state;
    same_bits_everywhere(soft_block("<LCPConstraintSolver tolerance='1e-6'/>", corrections[1]), 4);
    same_bits_everywhere(incline(6, solvers[4], FRICTION, UNCOUPLED), 10);
}

static void a_resumed_run_keeps_its_guesses_and_its_first_compliance(void **state) {
    (void)state;
    assert_resumes(soft_block("<LCPConstraintSolver tolerance='1e-5'/>", corrections[3]), 3, 6);
    assert_resumes(incline(30, GAUSS_SEIDEL, "response='StickContactConstraint'", UNCOUPLED), 3, 6);
    assert_resumes(incline(1, GAUSS_SEIDEL, "response='PenalityContactForceField'", UNCOUPLED), 9,
                   15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slab_sticks_below_the_angle_of_friction_and_slips_above),
        cmocka_unit_test(without_friction_a_slab_slides_freely),
        cmocka_unit_test(the_lcp_solvers_friction_takes_the_place_of_the_responses),
        cmocka_unit_test(the_augmented_lagrangian_meets_the_same_law),
        cmocka_unit_test(a_stuck_slab_holds_against_any_pull),
        cmocka_unit_test(forces_are_newtons_whatever_the_compliance),
        cmocka_unit_test(a_point_inside_a_cell_is_held_through_its_corners),
        cmocka_unit_test(a_normal_along_the_diagonal_has_tangents),
        cmocka_unit_test(a_soft_block_comes_to_rest_on_its_weight),
        cmocka_unit_test(friction_has_the_same_bits_everywhere),
        cmocka_unit_test(a_resumed_run_keeps_its_guesses_and_its_first_compliance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
