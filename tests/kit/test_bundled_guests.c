/* The bundled plugins that stand on the public headers, against closed forms. */
#include "support/testing.h"

#include "base/elementary.h"
#include "world/body.h"

static const double young = 1e7, poisson = 0.3, grain = 0.01, grain_mass = 0.01;

#define GRAIN(name, body, model)                                                                   \
    "<Node name='" name "'><RigidBody mass='0.01' " body "/>"                                      \
    "<SphereCollisionModel radius='0.01' " model "/></Node>"
#define FLOOR(model) "<Node name='floor'><PlaneCollisionModel normal='0 1 0' " model "/></Node>"
#define HERTZ(root) "<Node " root "><CollisionPipeline/><HertzMindlinResponse/>"

static trial *two_grains(double speed, double restitution, double dt) {
    return load_scene(format_text(HERTZ("dt='%g' gravity='0 0 0'") GRAIN("a", "", "")
                                      GRAIN("b", "position='0.0201 0 0' velocity='%g 0 0'",
                                            "contactRestitution='%g'") "</Node>",
                                  dt, -speed, restitution));
}

/* Johnson, Contact Mechanics, section 11.4. */
static void two_elastic_balls_have_the_contact_time_and_peak_force_of_hertz(void **state) {
    (void)state;
    const double modulus = young / (2 * (1 - poisson * poisson)), dt = 5e-6;
    const double stiffness = 4.0 / 3 * modulus * sqrt(grain / 2);
    for (int speed = 1; speed <= 3; speed += 2) {
        const double depth = pow(5 * (grain_mass / 2) * speed * speed / (4 * stiffness), 0.4);
        trial *scene = two_grains(speed, 1, dt);
        double peak = 0, time = 0;
        for (int i = 0; i < 500; i++) {
            step_scene(scene, 1);
            const gz_contact_set *found = &scene->world->found;
            const double force = found->forces.count ? gz_length(found->forces.items[0]) : 0;
            peak = fmax(peak, force);
            time += force > 0 ? dt : 0;
        }
        assert_near(time / (2.9433 * depth / speed), 1, 0.01);
        assert_near(peak / (stiffness * pow(depth, 1.5)), 1, 0.002);
        assert_near(state_in(scene, "/a")->v[0] / speed, -1, 1e-3);
        close_trial(scene);
    }
}

/* Where several triangles meet, and on the second sphere of an obstacle. */
static void a_grain_meets_any_obstacle_with_the_force_of_one_contact(void **state) {
    (void)state;
    const char *const obstacles[] = {
        "<OBBCollisionModel extents='1 1 1' center='0 -1 0'/>",
        "<TriangleCollisionModel position='-1 0 -1 1 0 -1 1 0 1 -1 0 1' triangles='0 2 1 0 3 2'/>",
        "<RegularGridTopology n='3 1 3' min='-1 0 -1' max='1 0 1'/><MechanicalObject/>"
        "<TriangleCollisionModel simulated='0'/>",
        "<MechanicalObject position='5 0 0  0 -0.01 0'/>"
        "<SphereCollisionModel listRadius='1 0.01' simulated='0'/>"};
    for (size_t i = 0; i < GZ_COUNT(obstacles); i++) {
        const double radius = i == 3 ? grain / 2 : grain;
        const double stiffness = 2 * young / (3 * (1 - poisson * poisson)) * sqrt(radius);
        trial *scene = load_scene(format_text(
            HERTZ("dt='2e-5' gravity='0 0 0'") "<Node>%s</Node>" GRAIN(
                "a", "position='0 0.01 0' velocity='0 -1 0'", "contactRestitution='1'") "</Node>",
            obstacles[i]));
        double depth = 0;
        for (int k = 0; k < 100; k++) {
            step_scene(scene, 1);
            depth = fmax(depth, grain - state_in(scene, "/a")->x[1]);
        }
        assert_near(depth / pow(5 * grain_mass / (4 * stiffness), 0.4), 1, 0.005);
        close_trial(scene);
    }
}

static void a_pile_of_grains_has_the_same_bits_everywhere(void **state) {
    (void)state;
    same_bits_everywhere(
        HERTZ("dt='2e-5'") FLOOR(
            "") "<Repeat index='y' count='4'><Repeat index='z' count='8'>"
                "<Repeat index='x' count='8'><Node><RigidBody mass='0.01' velocity='{random(x + y * z)} 0 0' "
                "position='{0.0199 * x} {0.0099 + 0.0199 * y} {0.0199 * z}'/>"
                "<SphereCollisionModel radius='0.01'/></Node></Repeat></Repeat></Repeat></Node>",
        4);
}

static void grains_bounce_as_their_restitution_says_at_any_speed(void **state) {
    (void)state;
    const double cases[][2] = {{0.3, 0.9}, {3, 0.9}, {0.3, 0.5}, {3, 0.5}, {1, 0.12}};
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        trial *scene = two_grains(cases[i][0], cases[i][1], 4e-6);
        step_scene(scene, 700);
        const double parting = state_in(scene, "/b")->v[0] - state_in(scene, "/a")->v[0];
        assert_near(parting / cases[i][0], cases[i][1], 0.01);
        close_trial(scene);
    }
}

static void a_sliding_grain_comes_to_roll_at_five_sevenths_of_its_speed(void **state) {
    (void)state;
    trial *scene = load_scene(HERTZ("dt='5e-5'") FLOOR("") GRAIN(
        "a", "position='0 0.01 0' velocity='0.5 0 0'", "") "</Node>");
    step_scene(scene, 1500);
    const double *v = state_in(scene, "/a")->v;
    assert_near(v[0], 0.5 * 5 / 7, 0.002);
    assert_near(v[5] * grain, -v[0], 0.002);
    assert_string_equal(scene->messages, "");
    close_trial(scene);
}

/* Only a spring that is remembered from step to step holds without creeping. */
static void friction_holds_a_box_on_a_slope_also_across_a_checkpoint(void **state) {
    (void)state;
    trial *scene =
        load_scene(HERTZ("dt='5e-5' gravity='3 -9 0'")
                       FLOOR("") "<Node name='box'><RigidBody position='0 0.01 0' mass='0.1'/>"
                                 "<OBBCollisionModel extents='0.02 0.01 0.02'/></Node></Node>");
    step_scene(scene, 1000);
    const double settled = state_in(scene, "/box")->x[0];
    void *saved;
    size_t size;
    assert_ok(graze_save(scene->simulation, &saved, &size));
    step_scene(scene, 1000);
    assert_near(state_in(scene, "/box")->x[0], settled, 1e-7);
    const uint64_t hash = graze_hash(scene->simulation);
    assert_ok(graze_remove(scene->simulation, "/box"));
    assert_ok(graze_restore(scene->simulation, saved, size));
    step_scene(scene, 1000);
    assert_int_equal(graze_hash(scene->simulation), hash);
    graze_checkpoint_free(saved);
    close_trial(scene);
}

static void a_step_too_long_for_the_grains_is_an_error_and_so_is_a_soft_model(void **state) {
    (void)state;
    for (int fast = 0; fast < 2; fast++) {
        trial *scene = two_grains(fast ? 100 : 0.1, 1, 0.002);
        assert_int_equal(graze_step(scene->simulation, 5), GRAZE_DIVERGED);
        assert_contains(scene->messages, "too long for its contacts to be stable");
        close_trial(scene);
    }
    assert_contains(
        refusal_of(HERTZ("") "<Node><MechanicalObject/><SphereCollisionModel/></Node></Node>"),
        "moves only a RigidBody");
}

static void a_cone_has_its_textbook_mass(void **state) {
    (void)state;
    for (int i = 0; i < 3; i++) {
        const double height = 0.02 * pow(40, i);
        trial *scene = load_scene(format_text("<Node><Node name='c'><RigidBody density='1'/>"
                                              "<ConeCollisionModel height='%g'/></Node></Node>",
                                              height));
        const gz_body *body = state_in(scene, "/c")->body;
        const double mass = GZ_PI * 0.25 * height / 3, along = 0.3 * mass * 0.25;
        const double across = mass * (0.15 * 0.25 + 3.0 / 80 * height * height);
        assert_near(body->mass / mass, 1, 2e-4);
        assert_near(body->principal->position.y / height, -0.25, 1e-4);
        assert_near(gz_dot(body->moments, gz_v3(1, 1, 1)) / (along + 2 * across), 1, 3e-4);
        close_trial(scene);
    }
}

static void cones_stack_and_go_to_sleep(void **state) {
    (void)state;
    trial *scene = load_scene("<Node dt='0.0166667'><CollisionPipeline/>" FLOOR(
        "") "<Repeat index='i' count='5'>"
            "<Node name='c{i}'><RigidBody position='{0.02 * i} {0.25 + 0.51 * i} 0' density='100'/>"
            "<ConeCollisionModel radius='0.5' topRadius='{0.4 * min(4 - i, 1)}' height='0.5' "
            "rotation='0 {17 * i} 0'/></Node></Repeat></Node>");
    step_scene(scene, 200);
    const gz_state *top = state_in(scene, "/c4");
    assert_vec3_near(gz_state_point(top, 0), gz_v3(0.08, 2.25, 0), 0.005);
    assert_true(top->asleep);
    close_trial(scene);
}

/* On its side with its tip at the origin, and turning about the line on which it lies. */
static void a_cone_rolls_in_a_circle_about_its_tip(void **state) {
    (void)state;
    const double lean = atan(0.3), spin = 4, height = 0.75 * sin(lean), arm = 0.75 * cos(lean);
    trial *scene = load_scene(format_text(
        "<Node dt='0.0166667'><CollisionPipeline/>" FLOOR(
            "contactFriction='1'") "<Node name='c'><RigidBody position='%.17g %.17g 0' rotation='0 0 %.17g' mass='1' "
                                   "velocity='0 0 %.17g' angularVelocity='%g 0 0'/>"
                                   "<ConeCollisionModel radius='0.3' contactFriction='1'/></Node></Node>",
        0.5 * cos(lean), 0.5 * sin(lean), 90 + lean * 180 / GZ_PI, spin * height, spin));
    const gz_state *cone = state_in(scene, "/c");
    const int steps = (int)(2 * GZ_PI * arm / (spin * height) * 60);
    double strayed = 0, least_x = 0;
    for (int i = 0; i < steps; i++) {
        step_scene(scene, 1);
        strayed = fmax(strayed, gz_length(gz_to_world(gz_load_pose(cone->x), gz_v3(0, 0.5, 0))));
        least_x = fmin(least_x, gz_state_center(cone, 0).x);
    }
    assert_near(strayed, 0, 0.003);
    assert_near(least_x, -arm, 0.003);
    assert_near(gz_length(gz_load3(cone->v)) / (spin * height), 1, 0.01);
    close_trial(scene);
}

static void queries_see_a_cone_exactly(void **state) {
    (void)state;
    trial *scene = load_scene("<Node><Node><ConeCollisionModel radius='1' height='2' "
                              "center='0 1 0'/></Node></Node>");
    const gz_vec3 out = {cos(0.1), 0, sin(0.1)}, start = {3 * out.x, 1, 3 * out.z};
    const gz_vec3 vector = gz_scale(out, -5),
                  normal = gz_unit_or(gz_v3(2 * out.x, 1, 2 * out.z), out);
    const graze_probe ball = {.sizes = {0.2}, .pose = {start.x, start.y, start.z, 0, 0, 0, 1}};
    graze_hit hit;
    assert_ok(graze_cast_rays(scene->simulation, &start.x, &vector.x, 1, NULL, &hit));
    assert_near(hit.fraction, 2.5 / 5, 1e-6);
    assert_vec3_near(gz_load3(hit.normal), normal, 1e-3);
    assert_ok(graze_sweep(scene->simulation, &ball, &vector.x, 1, NULL, &hit));
    assert_near(hit.fraction, (2.5 - 0.2 * sqrt(5) / 2) / 5, 1e-6);
    graze_probe near = {.sizes = {0.2}, .pose = {out.x, 1, out.z, 0, 0, 0, 1}};
    graze_distance gap;
    assert_ok(graze_nearest(scene->simulation, &near, 1, INFINITY, NULL, &gap));
    assert_near(gap.distance, 1 / sqrt(5) - 0.2, 1e-6);
    for (size_t inside = 0; inside < 2; inside++) {
        const graze_pair *pairs;
        size_t count;
        near.sizes[0] = 1 / sqrt(5) + (inside ? 1e-5 : -1e-5);
        assert_ok(graze_overlap(scene->simulation, &near, 1, NULL, &pairs, &count));
        assert_int_equal(count, inside);
    }
    close_trial(scene);
}

#define ON_SQUARE(body)                                                                            \
    "<Node dt='0.01'><Node name='a'><RigidBody " body "/><SphereCollisionModel/>"                  \
    "<PathController points='0 0 0  2 0 0  2 2 0  0 2 0' loop='1'/></Node></Node>"

static void a_body_follows_its_path_at_a_speed_that_changes_and_is_restored(void **state) {
    (void)state;
    for (int dynamic = 0; dynamic < 2; dynamic++) {
        trial *scene =
            load_scene(dynamic ? ON_SQUARE("mass='7'") : ON_SQUARE("motion='kinematic'"));
        step_scene(scene, 100);
        assert_ok(graze_set_attribute(scene->simulation, "PathController.speed", "2"));
        void *saved;
        size_t size;
        assert_ok(graze_save(scene->simulation, &saved, &size));
        for (int run = 0; run < 2; run++) {
            step_scene(scene, 300);
            assert_vec3_near(gz_state_point(state_in(scene, "/a"), 0), gz_v3(0, 1, 0),
                             dynamic ? 1e-3 : 1e-12);
            assert_ok(graze_restore(scene->simulation, saved, size));
        }
        graze_checkpoint_free(saved);
        close_trial(scene);
    }
    assert_contains(
        refusal_of("<Node><RigidBody mass='1'/>\n<PathController points='1 1 1'/></Node>"),
        "scene.scn:2: error: PathController in /: \"points\" needs two points");
    assert_contains(refusal_of("<Node><RigidBody mass='1'/><PathController colour='1'/></Node>"),
                    "unknown attribute");
}

static void a_controller_goes_with_its_state_and_can_be_added(void **state) {
    (void)state;
    trial *scene = load_scene("<Node dt='0.1'><Node name='a'><RigidBody motion='kinematic'/></Node>"
                              "<Node name='b'><RigidBody motion='kinematic'/></Node>"
                              "<Node><PathController object='@/a'/></Node></Node>");
    assert_ok(graze_remove(scene->simulation, "/a"));
    assert_int_equal(scene->simulation->engine.controllers.count, 0);
    assert_ok(graze_add(scene->simulation, "/b", "<PathController speed='2'/>"));
    step_scene(scene, 3);
    assert_near(state_in(scene, "/b")->x[0], 0.6, 1e-12);
    close_trial(scene);
}

static void a_load_acts_on_a_rigid_body_and_can_change(void **state) {
    (void)state;
    trial *scene =
        load_scene("<Node dt='0.01' gravity='0 0 0'><RigidBody mass='2' inertia='3 3 3'/>"
                   "<ConstantForceField totalForce='4 0 0  0 0 3'/></Node>");
    const double *v = state_in(scene, "/")->v;
    step_scene(scene, 100);
    assert_near(v[0], 2, 1e-12);
    assert_near(v[5], 1, 1e-12);
    assert_ok(
        graze_set_attribute(scene->simulation, "ConstantForceField.totalForce", "-2 0 0 0 0 0"));
    step_scene(scene, 100);
    assert_near(v[0], 1, 1e-12);
    close_trial(scene);
}

static void brute_force_gives_the_bits_of_the_trees(void **state) {
    (void)state;
    const char *const methods[] = {"NewProximityIntersection", "LocalMinDistance"};
    for (size_t i = 0; i < GZ_COUNT(methods); i++) {
        uint64_t hashes[2];
        for (int brute = 0; brute < 2; brute++) {
            trial *scene = load_scene(format_text(
                "<Node dt='0.01'><CollisionPipeline/><%sNarrowPhase/>"
                "<%s alarmDistance='0.24' contactDistance='0.1'/>"
                "<CollisionResponse response='PenalityContactForceField'/><Repeat index='i' count='3'>"
                "<Node><EulerImplicitSolver/><CGLinearSolver/><RegularGridTopology n='5 1 5' "
                "min='{0.1 * i} {0.08 * i} 0' max='{1 + 0.1 * i} {0.08 * i} 1'/><MechanicalObject rotation='{5 * i} 0 3'/>"
                "<UniformMass/><MeshSpringForceField/><TriangleCollisionModel selfCollision='1'/>"
                "<LineCollisionModel/><PointCollisionModel/></Node></Repeat></Node>",
                brute ? "BruteForce" : "BVH", methods[i]));
            step_scene(scene, 1);
            assert_true(scene->world->found.contacts.count > 0);
            hashes[brute] = graze_hash(scene->simulation);
            close_trial(scene);
        }
        assert_int_equal(hashes[0], hashes[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_elastic_balls_have_the_contact_time_and_peak_force_of_hertz),
        cmocka_unit_test(a_grain_meets_any_obstacle_with_the_force_of_one_contact),
        cmocka_unit_test(a_pile_of_grains_has_the_same_bits_everywhere),
        cmocka_unit_test(grains_bounce_as_their_restitution_says_at_any_speed),
        cmocka_unit_test(a_sliding_grain_comes_to_roll_at_five_sevenths_of_its_speed),
        cmocka_unit_test(friction_holds_a_box_on_a_slope_also_across_a_checkpoint),
        cmocka_unit_test(a_step_too_long_for_the_grains_is_an_error_and_so_is_a_soft_model),
        cmocka_unit_test(a_cone_has_its_textbook_mass),
        cmocka_unit_test(cones_stack_and_go_to_sleep),
        cmocka_unit_test(a_cone_rolls_in_a_circle_about_its_tip),
        cmocka_unit_test(queries_see_a_cone_exactly),
        cmocka_unit_test(a_body_follows_its_path_at_a_speed_that_changes_and_is_restored),
        cmocka_unit_test(a_controller_goes_with_its_state_and_can_be_added),
        cmocka_unit_test(a_load_acts_on_a_rigid_body_and_can_change),
        cmocka_unit_test(brute_force_gives_the_bits_of_the_trees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
