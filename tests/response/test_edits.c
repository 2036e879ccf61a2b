/* Contacts and constraints in a world that changes. */
#include "support/contact_scenes.h"

#define CONSTRAINTS "<FreeMotionAnimationLoop/><LCPConstraintSolver maxIt='2' mu='0.3'/>"
#define EXACT "<LinearSolverConstraintCorrection/>"

/* Two iterations leave much to the warm start, so a cache that is lost or stale shows. */
static const char *const pipelines[] = {
    CONSTRAINTS PIPELINE "<CollisionResponse response='FrictionContactConstraint'/>",
    CONSTRAINTS PIPELINE "<CollisionResponse response='StickContactConstraint'/>",
    CONSTRAINTS PIPELINE "<CollisionResponse response='StickContactForceField'/>",
    CONSTRAINTS PIPELINE "<CollisionResponse response='PenalityContactForceField'/>",
    CONSTRAINTS PIPELINE
    "<RuleBasedContactManager response='nullptr' rules='ground * FrictionContact'/>",
    PIPELINE "<CollisionResponse response='PenalityContactForceField'/>",
};

/* A falling point, far from every other model. */
#define BYSTANDER(model)                                                                           \
    "<Node name='bystander'><EulerImplicitSolver/><SparseLDLSolver/>"                              \
    "<MechanicalObject position='500 0 500'/><UniformMass totalMass='1'/>" EXACT model "</Node>"

static trial *scene_of(const char *stages, const char *objects) {
    return load_scene(
        format_text("<Node dt='0.01' gravity='4 -10 0'>%s%s</Node>", stages, objects));
}

static void assert_same_motion(trial *a, trial *b, const char *node) {
    const gz_state *first = state_in(a, node), *second = state_in(b, node);
    assert_memory_equal(first->x, second->x,
                        first->size * gz_position_width(first) * sizeof(double));
    assert_memory_equal(first->v, second->v,
                        first->size * gz_velocity_width(first) * sizeof(double));
}

static void objects_that_come_and_go_elsewhere_change_no_bit(void **state) {
    (void)state;
    const char *objects = BYSTANDER("<PointCollisionModel/>") FLOOR("") SLAB(EXACT);
    for (size_t i = 0; i < GZ_COUNT(pipelines); i++) {
        trial *edited = scene_of(pipelines[i], objects), *plain = scene_of(pipelines[i], objects);
        for (int round = 0; round < 3; round++) {
            step_scene(edited, 5);
            assert_ok(graze_remove(edited->simulation, "/bystander"));
            step_scene(edited, 5);
            assert_ok(graze_add(edited->simulation, "/", BYSTANDER("<PointCollisionModel/>")));
        }
        step_scene(plain, 30);
        assert_true(contact_force_on(plain, "/slab/feet").y > 0);
        assert_same_motion(edited, plain, "/slab");
        close_trial(edited);
        close_trial(plain);
    }
}

static void a_refused_addition_changes_no_bit(void **state) {
    (void)state;
    const char *const refused[] = {
        BYSTANDER("<PointCollisionModel contactResponse='Frictoin'/>"),
        BYSTANDER("<UncoupledConstraintCorrection/><FixedLagrangianConstraint fixAll='1'/>"),
        "<Node><RigidBody/><SphereCollisionModel radius='1' contactResponse='Stik'/></Node>",
    };
    for (size_t i = 0; i < GZ_COUNT(pipelines); i++) {
        trial *edited = scene_of(pipelines[i], FLOOR("") SLAB(EXACT));
        trial *plain = scene_of(pipelines[i], FLOOR("") SLAB(EXACT));
        for (size_t k = 0; k < GZ_COUNT(refused); k++) {
            step_scene(edited, 5);
            assert_int_equal(graze_add(edited->simulation, "/", refused[k]), GRAZE_BAD_INPUT);
        }
        step_scene(edited, 15);
        step_scene(plain, 30);
        assert_int_equal(gz_simulation_hash(edited->simulation),
                         gz_simulation_hash(plain->simulation));
        close_trial(edited);
        close_trial(plain);
    }
}

static void an_object_in_a_reused_slot_moves_as_in_a_fresh_scene(void **state) {
    (void)state;
    for (size_t i = 0; i < GZ_COUNT(pipelines); i++) {
        trial *edited = scene_of(pipelines[i], FLOOR("") SLAB(EXACT));
        trial *fresh = scene_of(pipelines[i], FLOOR("") SLAB(EXACT));
        step_scene(edited, 10);
        assert_ok(graze_remove(edited->simulation, "/slab"));
        assert_ok(graze_add(edited->simulation, "/", SLAB(EXACT)));
        step_scene(edited, 10);
        step_scene(fresh, 10);
        assert_same_motion(edited, fresh, "/slab");
        close_trial(edited);
        close_trial(fresh);
    }
}

static void a_removed_floor_holds_nothing_from_the_next_step_on(void **state) {
    (void)state;
    for (size_t i = 0; i < GZ_COUNT(pipelines); i++) {
        trial *self = scene_of(pipelines[i], FLOOR("") SLAB(EXACT));
        step_scene(self, 10);
        const double before = state_in(self, "/slab")->v[1];
        assert_ok(graze_remove(self->simulation, "/floor"));
        step_scene(self, 1);
        assert_near(state_in(self, "/slab")->v[1] - before, -10 * 0.01, 1e-12);
        close_trial(self);
    }
}

static uint64_t edit_and_go_on(trial *self) {
    assert_ok(graze_add(self->simulation, "/", BYSTANDER("<PointCollisionModel/>")));
    step_scene(self, 10);
    return gz_simulation_hash(self->simulation);
}

static void a_run_saved_just_after_an_edit_goes_on_with_the_same_bits(void **state) {
    (void)state;
    for (size_t i = 0; i < GZ_COUNT(pipelines); i++) {
        trial *self =
            scene_of(pipelines[i], BYSTANDER("<PointCollisionModel/>") FLOOR("") SLAB(EXACT));
        step_scene(self, 10);
        assert_ok(graze_remove(self->simulation, "/bystander"));
        void *saved;
        size_t size;
        assert_ok(graze_save(self->simulation, &saved, &size));
        const uint64_t unbroken = edit_and_go_on(self);
        assert_ok(graze_restore(self->simulation, saved, size)); /* By loading again. */
        step_scene(self, 3);
        assert_ok(graze_restore(self->simulation, saved, size)); /* In place. */
        assert_int_equal(edit_and_go_on(self), unbroken);
        graze_checkpoint_free(saved);
        close_trial(self);
    }
}

static int allocations_left;

static bool count_down(void) {
    return allocations_left-- != 0;
}

static void an_addition_that_runs_out_of_memory_changes_no_bit(void **state) {
    (void)state;
    const char *added = BYSTANDER("<PointCollisionModel contactResponse='nullptr'/>");
    for (size_t i = 0; i < GZ_COUNT(pipelines); i++) {
        trial *edited = scene_of(pipelines[i], FLOOR("") SLAB(EXACT));
        trial *plain = scene_of(pipelines[i], FLOOR("") SLAB(EXACT));
        graze_status status = GRAZE_OUT_OF_MEMORY;
        int failing = 0;
        for (; status == GRAZE_OUT_OF_MEMORY; failing++) {
            step_scene(edited, 1);
            step_scene(plain, 1);
            assert_int_equal(gz_simulation_hash(edited->simulation),
                             gz_simulation_hash(plain->simulation));
            allocations_left = failing;
            gz_set_allocation_gate(count_down);
            status = graze_add(edited->simulation, "/", added);
            gz_set_allocation_gate(NULL);
        }
        assert_ok(status);
        assert_true(failing > 10);
        close_trial(edited);
        close_trial(plain);
    }
}

static void a_constraint_acts_from_its_addition_to_its_removal(void **state) {
    (void)state;
    trial *self = scene_of("<FreeMotionAnimationLoop/>", BYSTANDER(""));
    assert_ok(graze_add(self->simulation, "/bystander",
                        "<Node name='pin'><FixedLagrangianConstraint fixAll='1'/></Node>"));
    step_scene(self, 5);
    assert_vec3_near(gz_load3(state_in(self, "/bystander")->x), gz_v3(500, 0, 500), 1e-9);
    assert_ok(graze_remove(self->simulation, "/bystander/pin"));
    step_scene(self, 5);
    assert_vec3_near(gz_load3(state_in(self, "/bystander")->v), gz_v3(0.2, -0.5, 0), 1e-9);
    close_trial(self);
}

static void a_kinematic_body_carries_what_rests_on_it_by_friction(void **state) {
    (void)state;
    trial *self = load_scene(
        "<Node dt='0.01' gravity='0 -10 0'><FreeMotionAnimationLoop/>"
        "<BlockGaussSeidelConstraintSolver tolerance='1e-12'/><CollisionPipeline/>"
        "<ConvexIntersection alarmDistance='0.5' contactDistance='0.1'/>"
        "<CollisionResponse response='FrictionContactConstraint'/>" SLAB(
            EXACT "<PartialFixedProjectiveConstraint fixedDirections='0 0 1 0 0 0'/>") "</Node>");
    assert_ok(graze_add(self->simulation, "/",
                        "<Node><RigidBody motion='kinematic' position='0 -1 0' velocity='0.5 0 0'/>"
                        "<OBBCollisionModel extents='10 1 10'/></Node>"));
    step_scene(self, 50);
    assert_vec3_near(gz_load3(state_in(self, "/slab")->v), gz_v3(0.5, 0, 0), 1e-6);
    close_trial(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_that_come_and_go_elsewhere_change_no_bit),
        cmocka_unit_test(a_refused_addition_changes_no_bit),
        cmocka_unit_test(an_object_in_a_reused_slot_moves_as_in_a_fresh_scene),
        cmocka_unit_test(a_removed_floor_holds_nothing_from_the_next_step_on),
        cmocka_unit_test(a_run_saved_just_after_an_edit_goes_on_with_the_same_bits),
        cmocka_unit_test(an_addition_that_runs_out_of_memory_changes_no_bit),
        cmocka_unit_test(a_constraint_acts_from_its_addition_to_its_removal),
        cmocka_unit_test(a_kinematic_body_carries_what_rests_on_it_by_friction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
