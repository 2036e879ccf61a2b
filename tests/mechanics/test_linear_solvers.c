/* The direct and the preconditioned linear solvers, against a converged conjugate gradient. */
#include "support/contact_scenes.h"

#define CONVERGED "<CGLinearSolver iterations='5000' tolerance='1e-14' threshold='1e-60'/>"
#define PCG(preconditioner)                                                                        \
    "<PCGLinearSolver iterations='2000' tolerance='1e-26' preconditioner='@p'/><" preconditioner   \
    " name='p'/>"

static const char *beam(const char *points, const char *solver) {
    return format_text("<Node name='root' dt='0.02' gravity='1 -10 2'><EulerImplicitSolver/>%s"
                       "<RegularGridTopology n='%s' max='3 1 1'/><MechanicalObject/>"
                       "<UniformMass totalMass='4'/><TetrahedronFEMForceField youngModulus='900'/>"
                       "<FixedProjectiveConstraint indices='0 2'/></Node>",
                       solver, points);
}

static void assert_agree(const char *first_xml, const char *second_xml, uint64_t steps) {
    trial *first = load_scene(first_xml), *second = load_scene(second_xml);
    step_scene(first, steps);
    step_scene(second, steps);
    assert_int_equal(first->world->velocity_count, second->world->velocity_count);
    double fastest = 0;
    for (size_t i = 0; i < first->world->velocity_count; i++) {
        assert_near(first->world->v[i], second->world->v[i], 1e-8);
        fastest = fmax(fastest, fabs(first->world->v[i]));
    }
    assert_true(fastest > 0.1); /* Two scenes at rest would agree under any solver. */
    close_trial(first);
    close_trial(second);
}

static void the_factorisation_solves_meshes_of_every_shape(void **state) {
    (void)state;
    const char *const grids[] = {"2 2 2", "30 2 2", "3 7 5", "9 9 2", "8 7 7"};
    for (size_t i = 0; i < GZ_COUNT(grids); i++) {
        assert_agree(beam(grids[i], "<SparseLDLSolver/>"), beam(grids[i], CONVERGED), 2);
    }
}

static void every_solver_finds_the_same_motion(void **state) {
    (void)state;
    const char *const solvers[] = {
        "<EigenSimplicialLDLT/><NaturalOrderingMethod/><MatrixLinearSystem/>",
        "<SVDLinearSolver/>",
        "<MinResLinearSolver iterations='500' tolerance='1e-15'/>",
        "<PCGLinearSolver iterations='2000' tolerance='1e-26'/>",
        PCG("JacobiPreconditioner"),
        PCG("BlockJacobiPreconditioner"),
        PCG("SSORPreconditioner omega='1.2'"),
        "<PCGLinearSolver iterations='1' tolerance='0' preconditioner='@p'/><SparseLDLSolver name='p'/>",
    };
    for (size_t i = 0; i < GZ_COUNT(solvers); i++) {
        assert_agree(beam("4 2 2", solvers[i]), beam("4 2 2", CONVERGED), 3);
    }
    assert_agree(beam("4 2 2", "<PrecomputedLinearSolver/>"), beam("4 2 2", CONVERGED), 1);
}

static void contacts_may_change_the_pattern_from_step_to_step(void **state) {
    (void)state;
    const char *scene =
        "<Node dt='0.01' gravity='0 -10 0'>" PIPELINE
        "<CollisionResponse response='default'/><EulerImplicitSolver/>%s<Node>"
        "<MechanicalObject position='0 -9 0'/><FixedProjectiveConstraint/>"
        "<SphereCollisionModel radius='9' simulated='0' contactStiffness='999'/></Node>"
        "<Node><MechanicalObject position='0 0.6 0  0.1 1.8 0  0 3.1 0.1  2 1 0'/>"
        "<UniformMass totalMass='1'/>"
        "<SphereCollisionModel radius='0.5' selfCollision='1' contactStiffness='99'/>"
        "</Node></Node>";
    assert_agree(format_text(scene, "<SparseLDLSolver/>"), format_text(scene, CONVERGED), 50);
    assert_resumes(format_text(scene, "<SparseLDLSolver/>"), 25, 50);
}

static void a_singular_system_stops_the_direct_solver_but_not_the_pseudo_inverse(void **state) {
    (void)state;
    const char *scene = "<Node dt='0.1' gravity='0 -10 0'><EulerImplicitSolver/>%s"
                        "<MechanicalObject position='0 0 0  1 0 0'/>"
                        "<UniformMass vertexMass='1' indices='0'/></Node>";
    trial *self = load_scene(format_text(scene, "<SparseLDLSolver/>"));
    assert_int_equal(gz_simulation_step(self->simulation), GRAZE_DIVERGED);
    assert_ok(try_scene(self, format_text(scene, "<SVDLinearSolver/>")));
    step_scene(self, 1);
    assert_near(self->world->v[1], -1, 1e-12);
    assert_near(self->world->v[4], 0, 1e-12);
    close_trial(self);
}

/* The system is diagonal, with the two masses. */
static void a_singular_value_counts_only_above_the_least(void **state) {
    (void)state;
    const char *scene = "<Node dt='0.1' gravity='0 -10 0'><EulerImplicitSolver/>"
                        "<SVDLinearSolver minSingularValue='%g'/><MechanicalObject size='2'/>"
                        "<DiagonalMass vertexMass='1 0.01'/></Node>";
    for (int drops = 0; drops < 2; drops++) {
        trial *self = load_scene(format_text(scene, drops ? 0.0101 : 0.0099));
        step_scene(self, 1);
        assert_near(self->world->v[1], -1, 1e-12);
        assert_near(self->world->v[4], drops ? 0 : -1, 1e-12);
        close_trial(self);
    }
}

static void direct_solves_have_the_same_bits_everywhere(void **state) {
    (void)state;
    same_bits_everywhere(beam("9 6 5", "<SparseLDLSolver/>"), 2);
}

static void a_resumed_run_starts_from_the_last_solution(void **state) {
    (void)state;
    assert_resumes(beam("4 2 2", "<PCGLinearSolver iterations='3'/>"), 2, 4);
    assert_resumes(beam("4 2 2", "<MinResLinearSolver iterations='3'/>"), 2, 4);
    assert_resumes(beam("4 2 2", "<PrecomputedLinearSolver/>"), 2, 4);
}

static void an_iterative_solver_is_no_preconditioner(void **state) {
    (void)state;
    assert_contains(refusal_of(beam("2 2 2", PCG("CGLinearSolver"))), "cannot be a preconditioner");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_factorisation_solves_meshes_of_every_shape),
        cmocka_unit_test(every_solver_finds_the_same_motion),
        cmocka_unit_test(contacts_may_change_the_pattern_from_step_to_step),
        cmocka_unit_test(a_singular_system_stops_the_direct_solver_but_not_the_pseudo_inverse),
        cmocka_unit_test(a_singular_value_counts_only_above_the_least),
        cmocka_unit_test(direct_solves_have_the_same_bits_everywhere),
        cmocka_unit_test(a_resumed_run_starts_from_the_last_solution),
        cmocka_unit_test(an_iterative_solver_is_no_preconditioner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
