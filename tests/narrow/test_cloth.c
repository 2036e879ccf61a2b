/* A continuous pipeline: crossings are counted by brute force after every step. */
#include "support/contact_scenes.h"

#include "geometry/convex/distance.h"
#include "geometry/mesh/crossing.h"

#include <string.h>

#define SOLVERS                                                                                    \
    "<EulerImplicitSolver rayleighMass='0.1'/>"                                                    \
    "<CGLinearSolver iterations='25' tolerance='1e-9' threshold='1e-20'/>"

/* A sheet of 11 by 11 points, 2 m wide, level at this height. `rest` ends its node. */
static const char *sheet(const char *name, double height, const char *rest) {
    return format_text("<Node name='%s'>" SOLVERS
                       "<RegularGridTopology n='11 1 11' min='-1 %g -1' max='1 %g 1'/>"
                       "<MechanicalObject/><UniformMass totalMass='1'/>"
                       "<MeshSpringForceField linesStiffness='20'/>%s</Node>",
                       name, height, height, rest);
}

static const char *plain_sheet(const char *name, double height) {
    return sheet(name, height, "<TriangleCollisionModel selfCollision='1'/>");
}

static const char *scene(bool continuous, const char *first, const char *second) {
    return format_text("<Node dt='0.02'><CollisionPipeline continuous='%d'/>%s%s</Node>",
                       continuous, first, second);
}

static void throw_down(trial *self, const char *node, double speed) {
    gz_state *state = state_in(self, node);
    uint64_t seed = 5;
    for (size_t i = 0; i < state->size; i++) {
        state->v[3 * i + 1] = -speed * random_between(&seed, 0.9, 1.1);
    }
}

static void read_triangle(const gz_model *model, size_t triangle, gz_vec3 corners[3]) {
    for (size_t k = 0; k < 3; k++) {
        corners[k] = gz_model_vertex(model, model->mesh->corners[3 * triangle + k]);
    }
}

static bool share_a_vertex(const gz_model *model, size_t i, size_t j) {
    bool shared = false;
    for (size_t k = 0; k < 9; k++) {
        shared |= model->mesh->corners[3 * i + k / 3] == model->mesh->corners[3 * j + k % 3];
    }
    return shared;
}

static bool boxes_are_apart(const gz_vec3 a[3], const gz_vec3 b[3]) {
    const gz_vec3 gap = gz_sub(gz_min_each(a[0], gz_min_each(a[1], a[2])),
                               gz_max_each(b[0], gz_max_each(b[1], b[2])));
    return gap.x > 0 || gap.y > 0 || gap.z > 0;
}

static bool cuts(const gz_vec3 face[3], const gz_model *other, uint32_t element) {
    if (other->kind == GZ_TRIANGLE) {
        gz_vec3 second[3];
        read_triangle(other, element, second);
        return !boxes_are_apart(face, second) && !boxes_are_apart(second, face) &&
               gz_triangles_cross(face, second);
    }
    const gz_shape shape = gz_model_shape(other, element);
    const gz_convex solid = gz_place_shape(&shape, gz_model_pose(other, element));
    const gz_convex triangle = gz_place_corners(face, 3);
    return gz_distance(&solid, &triangle).distance <= 0;
}

/* Of the last model, which is a sheet, with itself and with all others. */
static size_t count_crossings(const gz_world *world) {
    const gz_model *cloth = gz_model_at(world, world->models.count - 1);
    size_t count = 0;
    for (uint32_t i = 0; i < cloth->element_count; i++) {
        gz_vec3 face[3];
        read_triangle(cloth, i, face);
        for (uint32_t k = 0; k <= cloth->index; k++) {
            const gz_model *other = gz_model_at(world, k);
            for (uint32_t j = other == cloth ? i : 0; j < other->element_count; j++) {
                count += !(other == cloth && share_a_vertex(cloth, i, j)) && cuts(face, other, j);
            }
        }
    }
    return count;
}

static size_t crossings_over(trial *self, int steps) {
    size_t count = 0;
    for (int step = 0; step < steps; step++) {
        step_scene(self, 1);
        count += count_crossings(self->world);
    }
    return count;
}

static double highest(const gz_state *state) {
    double top = -INFINITY;
    for (size_t i = 0; i < state->size; i++) {
        top = gz_max(top, gz_state_point(state, i).y);
    }
    return top;
}

/* Each obstacle reaches up to y = 0, under the middle of the sheet. */
static void a_fast_sheet_stops_on_every_obstacle(void **unused) {
    (void)unused;
    static const char *const obstacles[] = {
        "<SphereCollisionModel center='0 -0.5 0' radius='0.5'/>",
        "<MechanicalObject position='0 -0.5 0'/><SphereCollisionModel radius='0.5' simulated='0'/>",
        "<OBBCollisionModel center='0 -0.01 0' extents='0.45 0.01 0.45'/>",
        "<CapsuleCollisionModel center='0 -0.05 0' rotation='90 20 0' radius='0.05' "
        "halfLength='2'/>",
        "<PlaneCollisionModel/>",
        "<TriangleCollisionModel position='0.03 0 0.02  -1 -1 -1  1 -1 -1  0 -1 1' "
        "triangles='0 1 2  0 2 3  0 3 1'/>",
    };
    for (size_t i = 0; i < GZ_COUNT(obstacles); i++) {
        for (int continuous = 0; continuous < 2; continuous++) {
            trial *self = load_scene(scene(continuous, format_text("<Node>%s</Node>", obstacles[i]),
                                           plain_sheet("cloth", 0.3)));
            throw_down(self, "/cloth", 25);
            if (continuous) {
                assert_int_equal(crossings_over(self, 3), 0);
                assert_true(highest(state_in(self, "/cloth")) > -0.05);
                assert_int_equal(crossings_over(self, 12), 0);
            } else {
                step_scene(self, 3);
                assert_true(highest(state_in(self, "/cloth")) < -0.5);
            }
            close_trial(self);
        }
    }
}

static void a_crumpled_sheet_never_cuts_itself(void **unused) {
    (void)unused;
    for (int continuous = 0; continuous < 2; continuous++) {
        trial *self = load_scene(scene(continuous, "", plain_sheet("cloth", 0)));
        gz_state *state = state_in(self, "/cloth");
        uint64_t seed = 11;
        for (size_t i = 0; i < 3 * (size_t)state->size; i++) {
            state->v[i] = random_between(&seed, -60, 60) - 40 * state->x[i];
        }
        assert_int_equal(crossings_over(self, 20) == 0, continuous);
        close_trial(self);
    }
}

static void two_sheets_share_their_momentum(void **unused) {
    (void)unused;
    const char *lower = sheet("lower", 0, "<TriangleCollisionModel/>");
    trial *self = load_scene(scene(true, lower, plain_sheet("upper", 0.1)));
    throw_down(self, "/upper", 20);
    assert_int_equal(crossings_over(self, 5), 0);
    double speeds[2] = {0, 0};
    for (size_t i = 0; i < 121; i++) {
        speeds[0] += state_in(self, "/lower")->v[3 * i + 1] / 121;
        speeds[1] += state_in(self, "/upper")->v[3 * i + 1] / 121;
    }
    assert_near(speeds[0] + speeds[1], -20 - 2 * 0.981, 0.5);
    assert_near(speeds[0], speeds[1], 3);
    close_trial(self);
}

#define PINS "<FixedProjectiveConstraint indices='0 10 110 120'/>"

static void a_pinned_sheet_catches_a_fast_body(void **unused) {
    (void)unused;
    const char *ball = "<Node name='ball'>"
                       "<RigidBody position='0.05 0.4 0.02' velocity='0 -30 0' mass='0.1'/>"
                       "<SphereCollisionModel radius='0.1'/></Node>";
    trial *self = load_scene(
        scene(true, ball, sheet("cloth", 0, PINS "<TriangleCollisionModel selfCollision='1'/>")));
    assert_int_equal(crossings_over(self, 20), 0);
    assert_true(state_in(self, "/ball")->x[1] > -1);
    assert_vec3_near(gz_state_point(state_in(self, "/cloth"), 0), gz_v3(-1, 0, -1), 0);
    close_trial(self);
}

static void a_moving_obstacle_carries_a_mapped_sheet(void **unused) {
    (void)unused;
    const char *lift = "<Node>"
                       "<RigidBody motion='kinematic' position='0 -0.5 0' velocity='0 20 0' "
                       "angularVelocity='0 5 0'/>"
                       "<OBBCollisionModel extents='0.7 0.02 0.7'/></Node>";
    const char *skin = "<Node name='skin'><MechanicalObject/><IdentityMapping/>"
                       "<TriangleCollisionModel selfCollision='1'/></Node>";
    trial *self = load_scene(scene(true, lift, sheet("cloth", 0, skin)));
    assert_int_equal(crossings_over(self, 10), 0);
    assert_true(highest(state_in(self, "/cloth")) > 3.5);
    close_trial(self);
}

static void friction_holds_a_sheet_on_a_slope(void **unused) {
    (void)unused;
    for (int rough = 0; rough < 2; rough++) {
        const char *slope = format_text(
            "<Node><PlaneCollisionModel normal='0.2 1 0' d='-0.21' contactFriction='%d'/></Node>",
            rough);
        trial *self = load_scene(scene(true, slope, plain_sheet("cloth", 0)));
        step_scene(self, 60);
        const double downhill_speed = state_in(self, "/cloth")->v[3 * 60];
        assert_true(rough ? fabs(downhill_speed) < 0.05 : downhill_speed > 1);
        close_trial(self);
    }
}

/* Gravity is 20 degrees off the vertical, and a friction of 0.364 would just hold. */
static const char *two_layers(double friction) {
    const char *shape = "<TriangleCollisionModel contactFriction='%g'/>";
    return format_text("<Node dt='0.01' gravity='3.42 -9.397 0'><CollisionPipeline continuous='1'/>"
                       "<Node><PlaneCollisionModel contactFriction='1'/></Node>%s"
                       "<Node name='upper'>" SOLVERS
                       "<RegularGridTopology n='7 1 7' min='-0.4 0.012 -0.4' max='0.3 0.012 0.3'/>"
                       "<MechanicalObject/><UniformMass totalMass='2'/>"
                       "<MeshSpringForceField linesStiffness='20'/>%s</Node></Node>",
                       sheet("lower", 0.005, format_text(shape, 1.0)),
                       format_text(shape, friction * friction));
}

static void cloth_on_cloth_holds_within_its_friction_and_reports_its_forces(void **unused) {
    (void)unused;
    for (int rough = 0; rough < 2; rough++) {
        trial *self = load_scene(two_layers(rough ? 0.5 : 0.3));
        step_scene(self, 30);
        const double *middle = &state_in(self, "/upper")->x[3 * 24], before = *middle;
        step_scene(self, 50);
        assert_string_equal(self->messages, "");
        assert_true(rough ? fabs(*middle - before) < 1e-4 : *middle - before > 0.1);
        const gz_vec3 held = {rough ? -3.42 : -0.3 * 9.397, 9.397, 0};
        assert_vec3_near(contact_force_on(self, "/upper"), gz_scale(held, 2), 0.4);
        assert_vec3_near(contact_force_on(self, "/lower"), gz_v3(-3.42, 9.397, 0), 0.2);
        close_trial(self);
    }
    assert_resumes(two_layers(0.3), 10, 20);
}

static void only_a_sheet_that_is_not_swept_is_said_to_pass_through(void **unused) {
    (void)unused;
    const char *mesh = "<Node><TriangleCollisionModel position='-5 0 -5  -5 0 9  9 0 -5' "
                       "triangles='0 1 2'/></Node>";
    for (int continuous = 0; continuous < 2; continuous++) {
        trial *self = load_scene(scene(continuous, mesh, plain_sheet("cloth", 0.1)));
        step_scene(self, 20);
        assert_int_equal(strstr(self->messages, "pass through") == NULL, continuous);
        assert_int_equal(highest(state_in(self, "/cloth")) > 0, continuous);
        close_trial(self);
    }
}

static void a_sheet_that_cannot_give_way_is_reported(void **unused) {
    (void)unused;
    const char *ram = "<Node name='ram'>"
                      "<RigidBody motion='kinematic' position='0 -0.5 0' velocity='0 20 0'/>"
                      "<SphereCollisionModel radius='0.2'/></Node>";
    trial *self = load_scene(scene(
        true, ram,
        sheet("cloth", 0, "<FixedProjectiveConstraint fixAll='1'/><TriangleCollisionModel/>")));
    step_scene(self, 2);
    assert_contains(self->messages, "/cloth could not be kept from passing through /ram");
    close_trial(self);
}

static void a_scene_without_cloth_is_told_so(void **unused) {
    (void)unused;
    trial *self = load_scene(scene(true, "", sheet("net", 0, "<LineCollisionModel/>")));
    assert_contains(self->messages, "\"continuous\" has no effect");
    close_trial(self);
}

static void a_draping_sheet_has_the_same_bits_everywhere(void **unused) {
    (void)unused;
    same_bits_everywhere(
        scene(true, "<Node><SphereCollisionModel center='0.1 -0.3 0' radius='0.3'/></Node>",
              format_text("%s%s", plain_sheet("lower", 0.05), plain_sheet("upper", 0.1))),
        10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_sheet_stops_on_every_obstacle),
        cmocka_unit_test(a_crumpled_sheet_never_cuts_itself),
        cmocka_unit_test(two_sheets_share_their_momentum),
        cmocka_unit_test(a_pinned_sheet_catches_a_fast_body),
        cmocka_unit_test(a_moving_obstacle_carries_a_mapped_sheet),
        cmocka_unit_test(friction_holds_a_sheet_on_a_slope),
        cmocka_unit_test(cloth_on_cloth_holds_within_its_friction_and_reports_its_forces),
        cmocka_unit_test(only_a_sheet_that_is_not_swept_is_said_to_pass_through),
        cmocka_unit_test(a_sheet_that_cannot_give_way_is_reported),
        cmocka_unit_test(a_scene_without_cloth_is_told_so),
        cmocka_unit_test(a_draping_sheet_has_the_same_bits_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
