/* The warnings where Graze's solvers, constraints and responses part from SOFA's. */
#include "support/sofa_differences.h"

#define FREE "<FreeMotionAnimationLoop/>"
#define ON_VELOCITIES "<FreeMotionAnimationLoop solveVelocityConstraintFirst='1'/>"
#define LCP "<LCPConstraintSolver/>"
#define GAUSS_SEIDEL "<BlockGaussSeidelConstraintSolver/>"
#define COUPLED "<LinearSolverConstraintCorrection/>"
#define UNCOUPLED "<UncoupledConstraintCorrection defaultCompliance='5'/>"
#define PIN "<FixedLagrangianConstraint indices='0'/>"
#define TIE(attributes)                                                                            \
    "<BilateralLagrangianConstraint first_point='0' second_point='1' " attributes "/>"
#define SLIDE "<SlidingLagrangianConstraint sliding_point='0' axis_1='1' axis_2='2'/>"
#define ELASTIC TETRAHEDRA "<TetrahedronFEMForceField/><FixedProjectiveConstraint indices='0 1 2'/>"
#define FLOOR(response)                                                                            \
    COLLISIONS "<BVHNarrowPhase/><MinProximityIntersection alarmDistance='0.2' "                   \
               "contactDistance='0.1'/><CollisionResponse " response "/>"                          \
               "<Node><MechanicalObject position='-9 0 -9 -9 0 20 20 0 -9'/>"                      \
               "<MeshTopology triangles='0 1 2'/><TriangleCollisionModel simulated='0'/></Node>"
#define FRICTION FLOOR("response='FrictionContactConstraint'")
#define STICK FLOOR("response='StickContactConstraint'")
/* It rests on the floor, and slides. */
#define POINT(attributes)                                                                          \
    "<Node>" SOLVER "<MechanicalObject position='0 0.1 0' velocity='1 0 0'/>"                      \
    "<UniformMass totalMass='0.2'/><PointCollisionModel " attributes "/>" UNCOUPLED "</Node>"
#define FRAME(motion, parts)                                                                       \
    "<Node>" SOLVER "<MechanicalObject template='Rigid3' position='0 0.6 0 0 0 0 1' "              \
    "velocity='" motion "'/><UniformMass totalMass='1'/><UncoupledConstraintCorrection/>" parts    \
    "</Node>"
#define FOOT(stiffness)                                                                            \
    "<Node><MechanicalObject position='0.1 -0.5 0'/><RigidMapping geometricStiffness='" stiffness  \
    "'/><PointCollisionModel/></Node>"

static void linear_and_static_solvers_warn(void **state) {
    (void)state;
    static const difference differences[] = {
        {"<EulerImplicitSolver/><$SparseLDLSolver/>" ELASTIC, "Async", ""},
        {"<EulerImplicitSolver/><BTDLinearSolver/>" CUBES
         "<UniformMass totalMass='1'/><SpringForceField spring='0 $ 1 0 1'/>",
         "4", "3"},
        {"<EulerImplicitSolver/><PreconditionedMatrixFreeSystem assemblingRate='$'/>"
         "<PCGLinearSolver preconditioner='@p'/><SSORPreconditioner name='p'/>" ELASTIC,
         "5", "1"},
        {"<EulerImplicitSolver/><MinResLinearSolver/>" TETRAHEDRA "$", CUT, ""},
        {"<EulerImplicitSolver/><CGLinearSolver warmStart='$'/>" TETRAHEDRA CUT, "1", "0"},
        {"<StaticSolver $='2'/><SparseLDLSolver/>" ELASTIC, "maxNbIterationsNewton",
         "newton_iterations"},
        {"<NewtonRaphsonSolver maxNbIterationsNewton='$' relativeEstimateDifferenceThreshold='0.1'/>"
         "<StaticSolver/><SparseLDLSolver/>" ELASTIC,
         "2", "1"},
    };
    expect_one_warning_where_each_counts(differences, GZ_COUNT(differences));
}

static void corrections_warn(void **state) {
    (void)state;
    static const difference differences[] = {
        {FREE DIRECT ELASTIC "<$ConstraintCorrection/>", "Precomputed", "LinearSolver"},
        {FREE "<EulerImplicitSolver/><PCGLinearSolver preconditioner='@p'/><$ name='p'/>" ELASTIC
              "<LinearSolverConstraintCorrection linearSolver='@p'/>",
         "JacobiPreconditioner", "SparseLDLSolver"},
        {FREE "<EulerImplicitSolver/><$ template='CompressedRowSparseMatrixd'/>" ELASTIC COUPLED,
         "CGLinearSolver", "SparseLDLSolver"},
        {FREE "<$Solver/>" TETRAHEDRA PIN "<UncoupledConstraintCorrection defaultCompliance='5'/>",
         "RungeKutta4", "EulerExplicit"},
        {FREE SOLVER FRAMES("0 0 0 1")
             TIE("") "<UncoupledConstraintCorrection compliance='1 1 0 0 1 0 1$'/>",
         " 2 1 0 0 1 0 1", ""},
    };
    expect_one_warning_where_each_counts(differences, GZ_COUNT(differences));
}

static void constraint_solvers_warn(void **state) {
    (void)state;
    static const difference differences[] = {
        {FREE "$" DIRECT TETRAHEDRA COUPLED PIN, LCP, GAUSS_SEIDEL},
        {FREE LCP DIRECT TETRAHEDRA COUPLED TIE("activate='$'"), "1", "0"},
        {FREE LCP DIRECT TETRAHEDRA "<$ConstraintCorrection/>", "Generic", "LinearSolver"},
        {FREE "<LCPConstraintSolver mu='0' build_lcp='$'/>" FLOOR(
             "response='FrictionContactConstraint?mu=0'") POINT(""),
         "1", "0"},
        {FREE "<LCPConstraintSolver maxF='0.001' maxIt='$' tolerance='1e-9'/>" FRICTION POINT(""),
         "1", "9"},
        {FREE "<LCPConstraintSolver build_lcp='$'/>" DIRECT TETRAHEDRA COUPLED, "0", "1"},
        {FREE "<UnbuiltGaussSeidelConstraintSolver/>" DIRECT TETRAHEDRA PIN "$", COUPLED,
         UNCOUPLED},
        {FREE "<UnbuiltGaussSeidelConstraintSolver sor='$'/>" FRICTION POINT(""), "0.5", "1"},
        {FREE "<$ConstraintSolver regularizationTerm='0.1'/>" FRICTION POINT(""),
         "UnbuiltGaussSeidel", "BlockGaussSeidel"},
        {FREE "<ImprovedJacobiConstraintSolver/>" DIRECT TETRAHEDRA COUPLED "$", PIN, ""},
        {ON_VELOCITIES "$" FRICTION POINT(""), LCP, GAUSS_SEIDEL},
        {"$" DIRECT TETRAHEDRA COUPLED PIN, ON_VELOCITIES, FREE},
        {"$" DIRECT TETRAHEDRA COUPLED SLIDE, ON_VELOCITIES, FREE},
        {"$" DIRECT FRAMES("0 0 0 1") COUPLED TIE(""), ON_VELOCITIES, FREE},
        {ON_VELOCITIES DIRECT TETRAHEDRA COUPLED TIE("rest_vector='$ 0 0'"), "1", "0"},
    };
    expect_one_warning_where_each_counts(differences, GZ_COUNT(differences));
}

static void contacts_warn(void **state) {
    (void)state;
    static const difference differences[] = {
        {FREE "$" STICK POINT(""), LCP, GAUSS_SEIDEL},
        {"$" STICK POINT(""), ON_VELOCITIES, FREE},
        {FLOOR("response='StickContactForceField'") POINT("$"), "contactFriction='0.5'", ""},
        {FREE FLOOR("response='AugmentedLagrangianResponseConstraint' "
                    "responseParams='epsilon=5&amp;mu=$'") POINT(""),
         "0.1", "1e6"},
        {FREE FRICTION FRAME("$ 0 0 0 0 0", "<SphereCollisionModel radius='0.5'/>"), "1", "0"},
        {FREE FRICTION FRAME("0 0 0 0 0 0", FOOT("$")), "1", "0"},
        {FREE "$" FRICTION FRAME("0 0 0 0 0 0", FOOT("1")), GAUSS_SEIDEL, LCP},
    };
    expect_one_warning_where_each_counts(differences, GZ_COUNT(differences));
}

static void a_scene_with_a_rigid_body_is_not_sofas(void **state) {
    (void)state;
    const difference pinned = {FREE LCP FRICTION "<Node>" DIRECT TETRAHEDRA COUPLED PIN "</Node>$",
                               "",
                               "<Node><RigidBody position='0 5 0'/><Sphere radius='1'/></Node>"};
    expect_one_warning_where_each_counts(&pinned, 1);
}

static uint64_t hash_after_a_step(const char *settings) {
    trial *scene = load_scene(
        format_text("<Node><StaticSolver/><SparseLDLSolver/>" ELASTIC "%s</Node>", settings));
    step_scene(scene, 1);
    const uint64_t hash = graze_hash(scene->simulation);
    close_trial(scene);
    return hash;
}

static void a_static_solver_finds_its_settings_below_it(void **state) {
    (void)state;
    const char *settings = "<NewtonRaphsonSolver maxNbIterationsNewton='3'/>";
    assert_int_not_equal(hash_after_a_step(settings), hash_after_a_step(""));
    assert_int_equal(hash_after_a_step(settings),
                     hash_after_a_step(format_text("<Node>%s</Node>", settings)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_and_static_solvers_warn),
        cmocka_unit_test(corrections_warn),
        cmocka_unit_test(constraint_solvers_warn),
        cmocka_unit_test(contacts_warn),
        cmocka_unit_test(a_scene_with_a_rigid_body_is_not_sofas),
        cmocka_unit_test(a_static_solver_finds_its_settings_below_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
