/* The time of impact of convex shapes. */
#include "base/elementary.h"
#include "geometry/convex/impact.h"
#include "support/shapes.h"

static const gz_vec3 zero = {0, 0, 0};

static gz_sweep sweep_of(sample shape, gz_vec3 move, gz_vec3 turn) {
    return (gz_sweep){place_sample(&shape), move, turn};
}

static double distance_at(const gz_sweep *a, const gz_sweep *b, double time) {
    const gz_convex first = gz_sweep_at(a, time), second = gz_sweep_at(b, time);
    return gz_distance(&first, &second).distance;
}

static void a_time_of_impact_is_never_late(void **state) {
    (void)state;
    uint64_t seed = 31;
    int hits = 0, misses = 0;
    for (int round = 0; round < 900; round++) {
        gz_arena arena = {0};
        const gz_shape_kind kind = (gz_shape_kind)(round % (GZ_PLANE + 1));
        const sample fixed = random_sample(&seed, &arena, kind);
        sample flying =
            random_sample(&seed, &arena, (gz_shape_kind)(round / (GZ_PLANE + 1) % GZ_PLANE));
        flying.pose.position = gz_scale(random_direction(&seed), 4);
        const gz_vec3 aim = gz_add_scaled(random_vec3(&seed, -1, 1), flying.pose.position, -1.5);
        const double spin = round / 90 % 2 ? 3 : 0;
        const gz_sweep a =
            sweep_of(fixed, gz_v3(0.3, 0, 0), gz_scale(random_direction(&seed), spin));
        const gz_sweep b = sweep_of(flying, aim, gz_scale(random_direction(&seed), spin));
        gz_impact impact;
        const bool hit = gz_time_of_impact(&a, &b, 0.01, 1e-4, &impact);
        const double clear = hit ? impact.time : 1;
        for (int k = 1; k <= 40 && clear > 0; k++) {
            assert_true(distance_at(&a, &b, clear * k / 40) >= 0.01);
        }
        assert_true(!hit || distance_at(&a, &b, impact.time) <= 0.01 + 1.1e-4);
        hits += hit;
        misses += !hit;
        gz_arena_free(&arena);
    }
    assert_true(hits > 200 && misses > 100);
}

static void a_bullet_meets_a_thin_plate(void **state) {
    (void)state;
    const gz_sweep plate =
        sweep_of(solid_at(GZ_BOX, gz_v3(1e-3, 1, 1), gz_v3(400, 0, 0), zero), zero, zero);
    gz_sweep bullet = sweep_of(solid_at(GZ_SPHERE, gz_v3(0.01, 0, 0), gz_v3(0, 0.9, 0), zero),
                               gz_v3(1000, 0, 0), zero);
    gz_impact impact;
    assert_true(gz_time_of_impact(&bullet, &plate, 0, 1e-6, &impact));
    assert_true(impact.time <= 0.399989 && impact.time > 0.399989 - 1e-9);
    assert_vec3_near(impact.nearest.normal, gz_v3(1, 0, 0), 1e-12);
    bullet.start.center.y = 1.0101;
    assert_false(gz_time_of_impact(&bullet, &plate, 0, 1e-6, &impact));
}

static void a_blade_that_ends_where_it_began_still_strikes(void **state) {
    (void)state;
    const gz_sweep blade =
        sweep_of(solid_at(GZ_CAPSULE, gz_v3(0.25, 3, 0), zero, zero), zero, gz_v3(0, 0, 2 * GZ_PI));
    const gz_sweep ball =
        sweep_of(solid_at(GZ_SPHERE, gz_v3(0.75, 0, 0), gz_v3(2, 0, 0), zero), zero, zero);
    gz_impact impact;
    assert_true(gz_time_of_impact(&blade, &ball, 0, 1e-6, &impact));
    /* The ball's centre is 2 cos(angle) from the axis, which is 1 at a sixth of a turn. */
    assert_true(impact.time <= 1.0 / 6 && impact.time > 1.0 / 6 - 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_time_of_impact_is_never_late),
        cmocka_unit_test(a_bullet_meets_a_thin_plate),
        cmocka_unit_test(a_blade_that_ends_where_it_began_still_strikes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
