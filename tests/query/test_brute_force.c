/* Every query against every element in turn, as loaded and after steps, moves, edits and restores.
 * The reference takes distances from gz_distance alone, and insides from solid angles. */
#include "query/crowd.h"

#include "geometry/convex/distance.h"

enum {
    QUERIES = 150
};

static bool is_seen(const gz_model *model) {
    return model->source && model->flags & GZ_MODEL_ACTIVE;
}

/* Van Oosterom and Strackee, The solid angle of a plane triangle, 1983. */
static bool is_inside(const gz_model *model, gz_vec3 point) {
    double angle = 0;
    for (uint32_t i = 0; is_closed(model) && i < model->element_count; i++) {
        gz_vec3 at[3];
        gz_element_corners(model, i, at);
        for (int k = 0; k < 3; k++) {
            at[k] = gz_unit_or(gz_sub(at[k], point), at[k]);
        }
        angle += 2 * atan2(gz_dot(at[0], gz_cross(at[1], at[2])),
                           1 + gz_dot(at[0], at[1]) + gz_dot(at[1], at[2]) + gz_dot(at[2], at[0]));
    }
    return fabs(angle) > 2 * M_PI;
}

static gz_vec3 a_point_of(const gz_convex *shape) {
    return gz_add(shape->center, gz_core_support(shape, gz_v3(0, 1, 0)));
}

/* Exact if positive and under `reach`; else only its sign counts. */
static double distance_to(const gz_convex *shape, const gz_model *model, double reach) {
    double least = reach;
    for (uint32_t i = 0; i < model->element_count && least > 0; i++) {
        const gz_convex element = gz_model_any_element(model, i);
        const double apart = gz_length(gz_sub(shape->center, element.center));
        if (!(apart - gz_convex_radius(shape) - gz_convex_radius(&element) > least)) {
            least = gz_min(least, gz_distance(shape, &element).distance);
        }
    }
    return shape->kind != GZ_PLANE && is_inside(model, a_point_of(shape)) ? -1 : least;
}

static double distance_at(gz_convex shape, gz_vec3 along, double fraction, const gz_convex *fixed) {
    shape.center = gz_add_scaled(shape.center, along, fraction);
    return gz_distance(&shape, fixed).distance;
}

/* By ternary search for the nearest approach, as the distance is convex, and then bisection. */
static double first_touch(const gz_convex *shape, gz_vec3 along, const gz_convex *fixed) {
    const double touching = 1e-9;
    const gz_vec3 between = gz_sub(fixed->center, shape->center);
    const double passing = gz_clamp(gz_dot(between, along) / gz_length_squared(along), 0, 1);
    if (gz_length(gz_add_scaled(between, along, -passing)) >
        gz_convex_radius(shape) + gz_convex_radius(fixed)) {
        return INFINITY;
    }
    double low = 0, high = 1, hit = distance_at(*shape, along, 0, fixed) < touching ? 0 : INFINITY;
    while (high - low > 1e-12 && hit > 1) {
        const double a = low + 0.45 * (high - low), b = low + 0.55 * (high - low);
        const double at_a = distance_at(*shape, along, a, fixed),
                     at_b = distance_at(*shape, along, b, fixed);
        if (gz_min(at_a, at_b) > (high - low) * gz_length(along)) {
            break;
        }
        hit = at_a < touching ? a : at_b < touching ? b : hit;
        *(at_a < at_b ? &high : &low) = at_a < at_b ? b : a;
    }
    for (low = 0; hit <= 1 && hit - low > 1e-10;) {
        const double middle = (low + hit) / 2;
        *(distance_at(*shape, along, middle, fixed) < touching ? &hit : &low) = middle;
    }
    return hit;
}

/* Returns whether it hit on the way. */
static bool check_cast(const trial *scene, const gz_convex *shape, gz_vec3 along,
                       const graze_hit *hit) {
    const bool ray = shape->kind == GZ_POINT;
    double first = INFINITY;
    for (uint32_t m = 0; m < scene->world->models.count; m++) {
        const gz_model *model = gz_model_at(scene->world, m);
        for (uint32_t i = 0; is_seen(model) && i < model->element_count; i++) {
            const gz_convex element = gz_model_any_element(model, i);
            first = gz_min(first, first_touch(shape, along, &element));
        }
        first = !ray && is_seen(model) && is_inside(model, a_point_of(shape)) ? 0 : first;
    }
    if (first > 1) {
        assert_true(isinf(hit->fraction) && hit->model == GRAZE_NO_MODEL);
        return false;
    }
    assert_near(hit->fraction, first, 1e-6);
    assert_near(gz_length(gz_load3(hit->normal)), 1, 1e-9);
    if (first > 0) {
        /* The position is on both, and the normal parts them. */
        const gz_convex element =
            gz_model_any_element(gz_model_at(scene->world, hit->model), hit->element);
        const gz_vec3 position = gz_load3(hit->position), normal = gz_load3(hit->normal);
        const gz_convex point = gz_place_corners(&position, 1);
        assert_near(gz_distance(&point, &element).distance, 0, 1e-6);
        assert_near(distance_at(*shape, along, hit->fraction, &point), 0, 1e-6);
        gz_convex moved = *shape;
        moved.center = gz_add_scaled(shape->center, along, hit->fraction);
        const double size = gz_convex_radius(&element);
        assert_true(isinf(size) || gz_gap_along(&element, &moved, normal) > -1e-4 * (1 + size));
        assert_true(gz_dot(normal, along) < 0);
    }
    return first > 0;
}

static void check_casts(trial *scene, uint64_t *seed, const graze_probe *probes,
                        const gz_convex *shapes) {
    double origins[3 * QUERIES], vectors[3 * QUERIES];
    graze_hit rays[QUERIES], sweeps[QUERIES];
    for (size_t i = 0; i < QUERIES; i++) {
        gz_store3(origins + 3 * i, shapes[i].center);
        gz_store3(vectors + 3 * i, random_vec3(seed, -4, 4));
        if (i % 4 == 0) { /* Along an axis. */
            vectors[3 * i + i % 3] = vectors[3 * i + (i + 1) % 3] = 0;
        }
    }
    assert_ok(graze_cast_rays(scene->simulation, origins, vectors, QUERIES, NULL, rays));
    assert_ok(graze_sweep(scene->simulation, probes, vectors, QUERIES, NULL, sweeps));
    int hits[2] = {0, 0};
    for (size_t i = 0; i < QUERIES; i++) {
        const gz_convex point = gz_place_corners(&shapes[i].center, 1);
        hits[0] += check_cast(scene, &point, gz_load3(vectors + 3 * i), &rays[i]);
        hits[1] += check_cast(scene, &shapes[i], gz_load3(vectors + 3 * i), &sweeps[i]);
    }
    assert_true(hits[0] > QUERIES / 6 && hits[1] > QUERIES / 6);
}

static void check_distance(const graze_distance *found, double least) {
    if (least > 0) {
        assert_near(found->distance, least, 1e-7);
    } else {
        assert_true(found->distance <= 0);
    }
    assert_vec3_near(gz_add_scaled(gz_load3(found->a), gz_load3(found->normal), found->distance),
                     gz_load3(found->b), 1e-9);
}

static void check_probes(trial *scene, const graze_probe *probes, const gz_convex *shapes) {
    graze_distance nearest[QUERIES], close[QUERIES];
    const graze_pair *pairs;
    size_t count, next = 0;
    assert_ok(graze_nearest(scene->simulation, probes, QUERIES, INFINITY, NULL, nearest));
    assert_ok(graze_nearest(scene->simulation, probes, QUERIES, 0.2, NULL, close));
    assert_ok(graze_overlap(scene->simulation, probes, QUERIES, NULL, &pairs, &count));
    for (uint32_t i = 0; i < QUERIES; i++) {
        double least = INFINITY;
        for (uint32_t m = 0; m < scene->world->models.count; m++) {
            const gz_model *model = gz_model_at(scene->world, m);
            const double distance = is_seen(model) ? distance_to(&shapes[i], model, 9) : INFINITY;
            least = gz_min(least, distance);
            if (distance <= 0) {
                assert_true(next < count && pairs[next].a == i && pairs[next].b == m);
                next++;
            }
            if (m == nearest[i].models[1]) {
                check_distance(&nearest[i], distance);
            }
        }
        check_distance(&nearest[i], least);
        assert_true(close[i].distance == (least <= 0.2 ? nearest[i].distance : INFINITY));
    }
    assert_true(next == count && count > QUERIES / 6);
}

static double distance_between(const gz_model *a, const gz_model *b) {
    double least = INFINITY;
    for (uint32_t i = 0; i < a->element_count && least > 0; i++) {
        const gz_convex element = gz_model_any_element(a, i);
        least = distance_to(&element, b, least);
    }
    for (uint32_t i = 0; i < b->element_count && b->kind != GZ_PLANE; i++) {
        const gz_convex element = gz_model_any_element(b, i);
        least = is_inside(a, a_point_of(&element)) ? -1 : least;
    }
    return least;
}

/* One model against each other, against all of them, and against the other half of the scene. */
static void check_node(trial *scene, uint32_t slot) {
    const gz_model *own = gz_model_at(scene->world, slot);
    if (!is_seen(own)) {
        return;
    }
    const char *path = gz_node_path(own->source->node), *half = path[1] == 'a' ? "/b" : "/a";
    const graze_pair *pairs;
    size_t count, next = 0;
    assert_ok(graze_overlap_nodes(scene->simulation, &path, 1, NULL, &pairs, &count));
    double least[2] = {INFINITY, INFINITY};
    graze_distance found[2];
    for (uint32_t m = 0; m < scene->world->models.count; m++) {
        const gz_model *other = gz_model_at(scene->world, m);
        if (m == slot || !is_seen(other)) {
            continue;
        }
        const char *second = gz_node_path(other->source->node);
        const double distance = distance_between(own, other);
        assert_ok(graze_between(scene->simulation, &path, &second, 1, INFINITY, NULL, found));
        check_distance(found, distance);
        assert_true(found->models[0] == slot && found->models[1] == m);
        assert_true(distance > 0 || (next < count && pairs[next++].b == m));
        least[0] = gz_min(least[0], distance);
        least[1] = strncmp(second, half, 2) == 0 ? gz_min(least[1], distance) : least[1];
    }
    assert_int_equal(next, count);
    assert_ok(graze_between(scene->simulation, (const char *[]){"/", path},
                            (const char *[]){path, half}, 2, INFINITY, NULL, found));
    check_distance(&found[0], least[0]);
    check_distance(&found[1], least[1]);
    assert_true(found[0].models[1] == slot && found[1].models[0] == slot);
}

static void check_everything(trial *scene, uint64_t *seed) {
    gz_arena arena = {0};
    graze_probe probes[QUERIES];
    gz_convex shapes[QUERIES];
    for (uint32_t i = 0; i < QUERIES; i++) {
        probes[i] = random_probe(seed, &arena, i, &shapes[i]);
    }
    check_casts(scene, seed, probes, shapes);
    check_probes(scene, probes, shapes);
    for (int i = 0; i < 3; i++) {
        check_node(scene, (uint32_t)random_between(seed, 0, scene->world->models.count));
    }
    gz_arena_free(&arena);
}

static void move_body(trial *scene, uint64_t *seed, const char *node) {
    size_t index;
    double pose[7];
    gz_store_pose(pose, (gz_pose){random_vec3(seed, -4, 4), random_rotation(seed)});
    assert_ok(graze_find_state(scene->simulation, node, &index));
    assert_ok(graze_set_state(scene->simulation, index, 0, pose, NULL));
}

static void every_query_follows_the_scene(void **state) {
    (void)state;
    const char *wanted = getenv("GRAZE_SEEDS");
    for (uint64_t round = 1; round <= (wanted ? strtoull(wanted, NULL, 10) : 1); round++) {
        uint64_t seed = round;
        trial *scene = load_scene(crowd_scene(seed));
        void *saved;
        size_t size;
        check_everything(scene, &seed);
        assert_ok(graze_save(scene->simulation, &saved, &size));
        step_scene(scene, 5);
        check_everything(scene, &seed);
        move_body(scene, &seed, "/a/n7");
        move_body(scene, &seed, "/b/n29");
        check_everything(scene, &seed);
        check_node(scene, 7);
        assert_ok(graze_restore(scene->simulation, saved, size));
        check_everything(scene, &seed);
        assert_ok(graze_remove(scene->simulation, "/a/n7"));
        assert_ok(graze_remove(scene->simulation, "/a/n9"));
        assert_ok(graze_set_attribute(scene->simulation, "CapsuleCollisionModel.active", "0"));
        assert_ok(
            graze_add(scene->simulation, "/a", "<Node name='new'><SphereCollisionModel/></Node>"));
        check_everything(scene, &seed);
        assert_ok(graze_restore(scene->simulation, saved, size));
        for (uint32_t kind = 0; kind < 14; kind++) {
            check_node(scene, kind);
        }
        check_node(scene, CROWD_NODES);
        graze_checkpoint_free(saved);
        close_trial(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_query_follows_the_scene)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
