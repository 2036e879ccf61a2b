/* Meshes that move on each other, at default settings. */
#include "base/elementary.h"
#include "support/parts.h"

#define SCENE "<Node dt='0.01'><CollisionPipeline/>%s</Node>"

static trial *on_fixed_part(const char *fixed, const char *attributes, const char *moving,
                            double friction) {
    return load_scene(format_text(
        SCENE, format_text("<Node name='a'><%s contactFriction='%g'/></Node><Node name='b'>"
                           "<RigidBody %s/><%s contactFriction='%g'/></Node>",
                           fixed, friction, attributes, moving, friction)));
}

enum {
    ROUND = 64 /* Segments to a turn of a thread. */
};
static const double pitch = 0.004;

/* A tube from y = -half to half. One wall has the radius `plain`; the other has a thread 2 mm
 * deep about the radius `threaded`, which climbs by `pitch` in a turn. */
static part *threaded_part(double threaded, double plain, uint32_t turns) {
    const uint32_t rows = 4 * turns + 1;
    const double half = pitch * turns / 2;
    double profile[2 * (4 * 8 + 3)];
    for (size_t i = 0; i < rows + 2; i++) {
        profile[2 * i] = i < rows ? threaded + 0.001 * (double[]){1, 0, -1, 0}[i % 4] : plain;
        profile[2 * i + 1] = i < rows ? pitch * (double)i / 4 - half : i == rows ? half : -half;
    }
    part *tube = turned_part(profile, rows + 2, true, ROUND);
    for (size_t i = 0; i < (size_t)(rows + 2) * ROUND; i++) {
        tube->vertices.items[3 * i + 1] += pitch * (double)(i % ROUND) / ROUND;
    }
    /* At the seam each row goes on as the one that is a turn higher, where there is one. */
    for (uint32_t *corner = tube->corners.items;
         corner < tube->corners.items + (size_t)6 * ROUND * (rows - 1); corner++) {
        const size_t quad = (size_t)(corner - tube->corners.items) / 6;
        if (quad % ROUND == ROUND - 1 && *corner % ROUND == 0) {
            *corner = *corner / ROUND + 4 < rows ? *corner + 4 * ROUND : (rows - 1) * ROUND;
        }
    }
    /* A fan closes the gap that this leaves at the foot. */
    for (uint32_t row = 0; row < 4; row++) {
        const uint32_t fan[] = {ROUND - 1, row * ROUND, (row + 1) * ROUND};
        for (int k = 0; k < 3; k++) {
            assert_true(gz_array_push(&tube->corners, fan[k]));
        }
    }
    return tube;
}

/* The lead is 0.08, so friction below that lets it run. Its facets slow it. */
static void a_nut_runs_down_a_slippery_bolt_and_stays_on_a_rough_one(void **state) {
    (void)state;
    const char *bolt = model_of(threaded_part(0.008, 0.003, 8), "bolt");
    const char *nut = model_of(threaded_part(0.0083, 0.016, 2), "nut");
    for (int rough = 0; rough < 2; rough++) {
        trial *run = on_fixed_part(bolt, "position='0 -0.0003 0'", nut, 0.3 * rough);
        double angle = 0;
        for (int step = 0; step < 40; step++) {
            step_scene(run, 1);
            const gz_state *moved = state_in(run, "/b");
            angle = 2 * gz_atan2(moved->x[4], moved->x[6]);
            assert_near(moved->x[1], -0.0003 - pitch * angle / (2 * GZ_PI), 1e-4);
        }
        /* With no loss it would turn by 3.1. */
        assert_near(angle, rough ? 0 : 2.3, rough ? 0.01 : 0.8);
        close_trial(run);
    }
}

static void a_ball_gains_no_energy_in_a_bowl(void **state) {
    (void)state;
    enum {
        ROWS = 25
    };
    double profile[2 * ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        profile[2 * i] = 0.2 * gz_sin((double)i * GZ_PI / 80);
        profile[2 * i + 1] = 0.2 - 0.2 * gz_cos((double)i * GZ_PI / 80);
    }
    const char *bowl = model_of(turned_part(profile, ROWS, false, 120), "bowl");
    for (int rolls = 0; rolls < 2; rolls++) {
        trial *run = on_fixed_part(bowl, "position='0.134 0.0657 0.003'",
                                   "SphereCollisionModel radius='0.01'", 0.5 * rolls);
        double head = 0.0657;
        for (int swing = 0; swing < 4; swing++) {
            step_scene(run, 50);
            const gz_state *ball = state_in(run, "/b");
            const double next = ball->x[1] + (gz_length_squared(gz_load3(ball->v)) +
                                              0.4e-4 * gz_length_squared(gz_load3(ball->v + 3))) /
                                                 (2 * 9.81);
            assert_true(next < head && next > 0.9 * head);
            head = next;
        }
        close_trial(run);
    }
}

/* On a plane it rises at up to 0.8 m/s, as it spins about the rim that struck. */
static void a_disc_that_slaps_a_mesh_is_not_thrown_back(void **state) {
    (void)state;
    double profile[2 * 12];
    for (size_t i = 0; i < 12; i++) {
        profile[2 * i] = 0.02 * (double)i;
        profile[2 * i + 1] = 0;
    }
    const char *floor = model_of(turned_part(profile, 12, false, 24), "floor");
    for (int i = 0; i < 40; i++) {
        trial *run = on_fixed_part(
            floor,
            format_text("position='0.05 %g 0.03' rotation='%d %d 0' velocity='0 -8 0' "
                        "angularVelocity='5 0 20'",
                        0.1 + 0.002 * i, 23 * i, 67 * i),
            "CylinderCollisionModel radius='0.02' halfLength='0.002'", 0.5);
        step_scene(run, 4);
        assert_near(state_in(run, "/b")->v[1], 0, 2);
        close_trial(run);
    }
}

/* Involute teeth of module 2 mm, with a little backlash. */
static part *spur_gear(uint32_t teeth) {
    enum {
        FLANK = 5
    };
    const double middle = 0.001 * teeth, base = middle * gz_cos(GZ_PI / 9);
    const double profile[] = {1, -0.004, 1, 0.004, 0.005, 0.004, 0.005, -0.004};
    const uint32_t count = 2 * FLANK * teeth;
    part *gear = turned_part(profile, 4, true, count);
    for (uint32_t i = 0; i < 2 * count; i++) {
        const uint32_t tooth = i % count / (2 * FLANK), along = i % (2 * FLANK);
        const uint32_t up = along < FLANK ? along : 2 * FLANK - 1 - along;
        const double radius = middle + (double[]){-0.0025, -0.001, 0, 0.001, 0.002}[up];
        const double roll = sqrt(gz_max(radius * radius / (base * base) - 1, 0));
        const double half = GZ_PI / 2 / teeth - 5e-5 / middle + 0.0149 - (roll - gz_atan2(roll, 1));
        const double angle = 2 * GZ_PI * (tooth + 0.5) / teeth + (along < FLANK ? -half : half);
        gear->vertices.items[3 * (size_t)i] = radius * gz_cos(angle);
        gear->vertices.items[3 * (size_t)i + 2] = radius * gz_sin(angle);
    }
    return gear;
}

/* The motor reaches its speed within the first step, in which it turns by two teeth. */
static void a_motor_drives_a_braked_gear_through_their_teeth(void **state) {
    (void)state;
    trial *run = load_scene(format_text(
        SCENE,
        format_text("<Node name='a'><RigidBody density='7800' rotation='0 9 0'/><%s/></Node>"
                    "<Node name='b'><RigidBody density='7800' position='0.06 0 0'/><%s/></Node>"
                    "<HingeJoint body2='@/a' anchor='0 0 0' axis='0 1 0' targetSpeed='60' "
                    "maxForce='1'/><HingeJoint body2='@/b' anchor='0.06 0 0' axis='0 1 0' "
                    "targetSpeed='0' maxForce='0.5'/>",
                    model_of(spur_gear(20), "small"), model_of(spur_gear(40), "large"))));
    step_scene(run, 9);
    const double *a = state_in(run, "/a")->x, *b = state_in(run, "/b")->x;
    const double driver = 2 * gz_atan2(a[4], a[6]) - GZ_PI / 20;
    assert_near(driver, 5.1, 0.3);
    assert_near(2 * gz_atan2(b[4], b[6]), -driver / 2, 0.015);
    close_trial(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nut_runs_down_a_slippery_bolt_and_stays_on_a_rough_one),
        cmocka_unit_test(a_ball_gains_no_energy_in_a_bowl),
        cmocka_unit_test(a_disc_that_slaps_a_mesh_is_not_thrown_back),
        cmocka_unit_test(a_motor_drives_a_braked_gear_through_their_teeth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
