/* The continuous tests of a vertex and a face, and of two edges. */
#include "random_shapes.h"

#include "geometry/mesh/continuous.h"

typedef bool impact_test(const gz_vec3 start[4], const gz_vec3 end[4], double *time);

/* Multiples of 1/64, so that sums and products with other such numbers are exact. */
static gz_vec3 exact_point(uint64_t *seed, bool flat) {
    const gz_vec3 point = random_point(seed, 200);
    return gz_scale(gz_v3(rint(point.x), flat ? 0 : rint(point.y), rint(point.z)), 1.0 / 64);
}

static double eighths(uint64_t *seed, double most) {
    return floor(random_between(seed, 0, 8 * most + 1)) / 8;
}

/* Makes the first feature touch the second exactly, often at a border. */
static void make_touch(bool edges, uint64_t *seed, gz_vec3 at[4]) {
    const double u = eighths(seed, 1), v = eighths(seed, edges ? 1 : 1 - u);
    if (edges) {
        const gz_vec3 gap = gz_sub(gz_lerp(at[2], at[3], v), gz_lerp(at[0], at[1], u));
        at[0] = gz_add(at[0], gap);
        at[1] = gz_add(at[1], gap);
    } else {
        at[0] = gz_add_scaled(gz_lerp(at[1], at[2], u), gz_sub(at[3], at[1]), v);
    }
}

static void a_planted_touch_is_never_missed_nor_late(void **unused) {
    (void)unused;
    uint64_t seed = 1;
    int prompt = 0;
    const int rounds = 40000;
    for (int round = 0; round < rounds; round++) {
        const bool edges = round & 1, flat = round % 8 >= 6;
        const double when = eighths(&seed, 1), scale = ldexp(1, 20 * (round % 3 - 1));
        gz_vec3 at[4], start[4], end[4];
        for (int k = 0; k < 4; k++) {
            at[k] = gz_add(exact_point(&seed, flat), gz_v3(round % 5 ? 0 : 1e6, 0, 0));
        }
        make_touch(edges, &seed, at);
        for (int k = 0; k < 4; k++) {
            const gz_vec3 velocity = exact_point(&seed, flat);
            start[k] = gz_scale(gz_add_scaled(at[k], velocity, -when), scale);
            end[k] = gz_scale(gz_add_scaled(at[k], velocity, 1 - when), scale);
        }
        double time;
        assert_true((edges ? gz_edge_edge_impact : gz_vertex_face_impact)(start, end, &time));
        assert_true(time >= 0 && time <= when);
        prompt += time > when - 1e-9;
    }
    assert_true(prompt > rounds * 3 / 4); /* Many of the others do touch earlier. */
}

static bool hits_after_move(impact_test *test, const gz_vec3 start[4], int movers, gz_vec3 move,
                            double *time) {
    gz_vec3 end[4];
    for (int k = 0; k < 4; k++) {
        end[k] = k < movers ? gz_add(start[k], move) : start[k];
    }
    return test(start, end, time);
}

static void a_vertex_hits_a_face_and_misses_it_by_a_hair(void **unused) {
    (void)unused;
    gz_vec3 start[4] = {{0.5, 1, 0.5}, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}};
    double time;
    assert_true(hits_after_move(gz_vertex_face_impact, start, 1, gz_v3(0, -4, 0), &time));
    assert_near(time, 0.25, 1e-12);
    assert_false(hits_after_move(gz_vertex_face_impact, start, 1, gz_v3(0, 1e-12 - 1, 0), &time));
    start[0].x += 1e-12;
    assert_false(hits_after_move(gz_vertex_face_impact, start, 1, gz_v3(0, -4, 0), &time));
}

static void parallel_edges_hit_only_if_they_overlap(void **unused) {
    (void)unused;
    gz_vec3 start[4] = {{0, 1, 0}, {1, 1, 0}, {1, 0, 0}, {2, 0, 0}};
    double time;
    assert_true(hits_after_move(gz_edge_edge_impact, start, 2, gz_v3(0, -2, 0), &time));
    assert_near(time, 0.5, 1e-12);
    start[2].x += 1e-12;
    assert_false(hits_after_move(gz_edge_edge_impact, start, 2, gz_v3(0, -2, 0), &time));
}

static void numbers_too_large_to_multiply_still_hit(void **unused) {
    (void)unused;
    const gz_vec3 start[4] = {{1e199, 1e200, 1e199}, {0, 0, 0}, {1e200, 0, 0}, {0, 0, 1e200}};
    double time;
    assert_true(hits_after_move(gz_vertex_face_impact, start, 1, gz_v3(0, -2e200, 0), &time));
    assert_true(time <= 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planted_touch_is_never_missed_nor_late),
        cmocka_unit_test(a_vertex_hits_a_face_and_misses_it_by_a_hair),
        cmocka_unit_test(parallel_edges_hit_only_if_they_overlap),
        cmocka_unit_test(numbers_too_large_to_multiply_still_hit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
