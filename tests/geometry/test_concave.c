/* The contacts of rigid meshes, against a search of every pair of triangles and known overlaps. */
#include "geometry/concave/mesh_contact.h"
#include "geometry/convex/distance.h"
#include "support/parts.h"
#include "support/shapes.h"

typedef struct contacts {
    gz_mesh_point points[GZ_MOST_MESH_POINTS], deepest;
    uint32_t count;
} contacts;

static contacts contacts_of(const gz_mesh_pair *pair, double travel, double reach) {
    contacts found = {.deepest = {.distance = INFINITY}};
    found.count = gz_find_mesh_contacts(pair, travel, reach, found.points);
    for (uint32_t i = 0; i < found.count; i++) {
        const gz_mesh_point *point = &found.points[i];
        found.deepest = point->distance < found.deepest.distance ? *point : found.deepest;
        assert_near(gz_length(point->normal), 1, 1e-9);
        for (uint32_t j = 0; j < i; j++) {
            assert_int_not_equal(point->id, found.points[j].id);
        }
    }
    return found;
}

static gz_mesh_pair meshes_at(const gz_concave_mesh *host, const gz_concave_mesh *guest,
                              gz_vec3 position, gz_vec3 degrees) {
    return (gz_mesh_pair){
        host, guest, {position, gz_quat_from_degrees(degrees)}, NULL, gz_widest_simd()};
}

/* Its distance is `reach` if none is nearer. */
static gz_separation nearest_triangles(const gz_mesh_pair *pair, double reach) {
    gz_separation best = {.distance = reach}, found;
    const gz_concave_mesh *guest = pair->guest;
    const uint32_t triangles = pair->host->shells.count;
    for (uint32_t j = 0; j < (guest ? guest->shells.count : 1); j++) {
        const gz_convex b =
            guest ? triangle_at(guest, j, pair->pose) : gz_place_shape(pair->shape, pair->pose);
        const double radius = gz_convex_radius(&b);
        for (uint32_t i = 0; i < triangles; i++) {
            const gz_vec3 corner = gz_mesh_corner(pair->host, i, 0);
            const float *inverse = pair->host->faces[i].inverse_lengths;
            const double most = radius + best.distance + 1.001 / fminf(inverse[0], inverse[2]);
            if (gz_length_squared(gz_sub(corner, b.center)) <= most * most) {
                const gz_convex a = triangle_at(pair->host, i, GZ_POSE_IDENTITY);
                best = gz_distance_within(&a, &b, best.distance, &found) ? found : best;
            }
        }
    }
    return best;
}

static void check_gap_and_dips(gz_mesh_pair pair, gz_separation nearest) {
    assert_near(contacts_of(&pair, 0, 0.2).deepest.distance, nearest.distance, 1e-6);
    assert_int_equal(contacts_of(&pair, 0, 0.99 * nearest.distance).count, 0);
    const gz_vec3 start = pair.pose.position;
    for (int k = 0; k < 2; k++) {
        /* Another way out may be shorter than the way back, but none that is longer is right. */
        const double dip = k ? 2e-3 : 1e-6;
        pair.pose.position = gz_add_scaled(start, nearest.normal, -nearest.distance - dip);
        const double depth = -contacts_of(&pair, 0, 0.2).deepest.distance;
        assert_true(depth > 0 && depth < 1.3 * dip);
    }
}

static void gaps_are_exact_and_a_dip_is_no_deeper_than_it_is(void **state) {
    (void)state;
    /* The first and the last are fine enough to have normal cones. */
    const gz_concave_mesh *meshes[] = {mesh_of(ring_part(0.25, 28, 10)),
                                       mesh_of(bracket_part()),
                                       mesh_of(cup_part(12)),
                                       mesh_of(gear_part()),
                                       mesh_of(bowl_part(12)),
                                       mesh_of(ring_part(0.1, 33, 8))};
    const size_t count = GZ_COUNT(meshes);
    uint64_t seed = 12;
    int checked = 0;
    for (size_t round = 0; round < 2 * count * (count + 6); round++) {
        const size_t host = round % count, guest = round / count % (count + 6);
        gz_arena arena = {0};
        const sample solid = random_sample(&seed, &arena, (gz_shape_kind)(GZ_SPHERE + guest % 6));
        gz_mesh_pair pair = {meshes[host],
                             guest < count ? meshes[guest] : NULL,
                             {random_vec3(&seed, -1, 1), random_rotation(&seed)},
                             &solid.shape,
                             gz_widest_simd()};
        const gz_vec3 away = gz_unit_or(pair.pose.position, GZ_ASKEW);
        while (contacts_of(&pair, 0, 0.01).count) {
            pair.pose.position = gz_add_scaled(pair.pose.position, away, 0.1);
        }
        const gz_separation nearest = nearest_triangles(&pair, 0.2);
        if (nearest.distance < 0.2 && !(host == 4 && guest == 4)) {
            check_gap_and_dips(pair, nearest);
            checked++;
        }
        gz_arena_free(&arena);
    }
    assert_true(checked > 80);
}

static void assert_overlap(const gz_mesh_pair *pair, gz_vec3 normal, double depth, double within) {
    const contacts found = contacts_of(pair, 0, 0.01);
    assert_near(found.deepest.distance, -depth, within);
    for (uint32_t i = 0; i < found.count; i++) {
        if (found.points[i].distance < 0) {
            assert_vec3_near(found.points[i].normal, normal, 1e-6);
        }
    }
}

static void a_part_in_a_wall_has_the_depth_of_its_deepest_vertex(void **state) {
    (void)state;
    const gz_concave_mesh *parts[] = {mesh_of(gear_part()), mesh_of(bracket_part()),
                                      mesh_of(ring_part(0.2, 48, 16)), mesh_of(bowl_part(16))};
    const gz_shape box = {GZ_BOX, {6, 0.5, 6}, NULL}, drum = {GZ_CYLINDER, {6, 0.5, 0}, NULL};
    const gz_concave_mesh *slab = mesh_of(block_part(box.size));
    uint64_t seed = 3;
    for (int round = 0; round < 360; round++) {
        const gz_concave_mesh *mesh = parts[round % 4];
        const gz_quat turn = round < 12 ? GZ_POSE_IDENTITY.rotation : random_rotation(&seed);
        const gz_vec3 up = gz_rotate(turn, gz_v3(0, 1, 0));
        double top = -INFINITY;
        for (uint32_t side = 0; side < 3 * mesh->shells.count; side++) {
            top = gz_max(top, gz_dot(up, gz_side_start(&mesh->shells, side)));
        }
        const double dip = (double[]){1e-3, 0.03, 0.2}[round / 12 % 3];
        const int wall = round / 4 % 3;
        const gz_mesh_pair pair = {mesh,
                                   wall ? NULL : slab,
                                   {gz_scale(up, top + 0.5 - dip), turn},
                                   wall == 1 ? &box : &drum,
                                   gz_widest_simd()};
        const gz_mesh_point deepest = contacts_of(&pair, 0, 0.01).deepest;
        assert_near(deepest.distance, -dip, 0.01 * dip);
        assert_vec3_near(deepest.normal, up, 1e-3);
    }
}

static void flush_blocks_overlap_by_their_least_move(void **state) {
    (void)state;
    const gz_concave_mesh *cube = mesh_of(block_part(gz_v3(0.5, 0.5, 0.5)));
    const gz_vec3 level = {0, 0, 0};
    static const double depths[] = {1e-7, 1e-3, 0.02, 0.3, 0.7};
    for (size_t i = 0; i < GZ_COUNT(depths); i++) {
        const gz_mesh_pair in_line = meshes_at(cube, cube, gz_v3(1 - depths[i], 0, 0), level);
        assert_overlap(&in_line, gz_v3(1, 0, 0), depths[i], 1e-8);
        const gz_mesh_pair askew = meshes_at(cube, cube, gz_v3(0.06, 0.1, depths[i] - 1), level);
        assert_overlap(&askew, gz_v3(0, 0, -1), depths[i], 1e-8);
    }
    const gz_mesh_pair as_one = meshes_at(cube, cube, level, level);
    assert_near(contacts_of(&as_one, 0, 0.01).deepest.distance, -1, 1e-8);
}

static void a_corner_sunk_in_a_corner_is_pushed_by_both_walls(void **state) {
    (void)state;
    const gz_concave_mesh *bracket = mesh_of(bracket_part());
    const gz_concave_mesh *spike =
        mesh_of(turned_part((double[]){0, 0, 0.1, 1, 0, 1}, 3, false, 4));
    const gz_mesh_pair pair = meshes_at(bracket, spike, gz_v3(0.098, 0.099, 0), gz_v3(0, 0, -45));
    const contacts found = contacts_of(&pair, 0, 0);
    assert_int_equal(found.count, 2);
    for (uint32_t i = 0; i < 2; i++) {
        const gz_mesh_point *point = &found.points[i];
        assert_near(point->distance, -0.002 * point->normal.x - 0.001 * point->normal.y, 1e-12);
    }
    assert_near(gz_dot(found.points[0].normal, found.points[1].normal), 0, 1e-12);
}

/* Blocks that lie flush in one mesh, and halves of a floor whose vertices do not match. */
static void joints_and_cracks_in_a_floor_are_not_felt(void **state) {
    (void)state;
    part *blocks = block_part(gz_v3(1, 1, 2)), *cracked = block_part(gz_v3(1, 1, 2));
    add_to_part(blocks, block_part(gz_v3(1, 1, 2)), gz_v3(1, 1, 1), gz_v3(2, 0, 0));
    add_to_part(cracked, block_part(gz_v3(1, 0.7, 1.5)), gz_v3(1, 1, 1), gz_v3(2.0001, 0.3, 0));
    const gz_concave_mesh *floors[] = {mesh_of(blocks), mesh_of(cracked)};
    const gz_concave_mesh *cube = mesh_of(block_part(gz_v3(0.3, 0.3, 0.3)));
    const gz_shape shapes[] = {{GZ_BOX, {0.3, 0.3, 0.3}, NULL},
                               {GZ_SPHERE, {0.3, 0, 0}, NULL},
                               {GZ_CYLINDER, {0.3, 0.3, 0}, NULL}};
    for (int round = 0; round < 8 * 60; round++) {
        const int guest = round / 2 % 4, place = round / 8;
        const gz_vec3 position = {0.6003 + 0.0125 * place, 1.3 - 1e-4, 0.1};
        gz_mesh_pair pair =
            meshes_at(floors[round % 2], guest ? NULL : cube, position, gz_v3(0, 0, 0));
        pair.shape = &shapes[guest ? guest - 1 : 0];
        const contacts found = contacts_of(&pair, 0.1, 0.1);
        assert_near(found.deepest.distance, -1e-4, 1e-6);
        for (uint32_t i = 0; i < found.count; i++) {
            assert_vec3_near(found.points[i].normal, gz_v3(0, 1, 0), 1e-3);
        }
    }
}

static void a_pin_in_its_bore_is_held_from_every_side(void **state) {
    (void)state;
    const gz_concave_mesh *pin =
        mesh_of(turned_part((double[]){0, -1, 0.295, -1, 0.295, 1, 0, 1}, 4, false, 40));
    const gz_mesh_pair pair = meshes_at(mesh_of(gear_part()), pin, gz_v3(0, 0, 0), gz_v3(0, 1, 0));
    const contacts found = contacts_of(&pair, 0.01, 0.01);
    uint64_t seed = 5;
    for (int round = 0; round < 50; round++) {
        const gz_vec3 side =
            gz_unit_or(gz_mul_each(random_direction(&seed), gz_v3(1, 0, 1)), GZ_ASKEW);
        double most = 0;
        for (uint32_t i = 0; i < found.count; i++) {
            assert_near(found.points[i].distance, 0.005, 0.001);
            most = gz_max(most, gz_dot(found.points[i].normal, side));
        }
        assert_true(most > 0.9);
    }
}

static void two_sheets_touch_a_margin_apart(void **state) {
    (void)state;
    const gz_concave_mesh *bowl = mesh_of(bowl_part(16));
    const gz_mesh_pair pair = meshes_at(bowl, bowl, gz_v3(0, -2.01, 0), gz_v3(180, 0, 0));
    const gz_mesh_point nearest = contacts_of(&pair, 0, 0.01).deepest;
    assert_near(nearest.distance, 0.01 - GZ_SHEET_MARGIN * 1.5, 1e-9);
    assert_vec3_near(nearest.normal, gz_v3(0, -1, 0), 1e-9);
}

static void contacts_scale_with_the_parts(void **state) {
    (void)state;
    const part *gear = gear_part();
    contacts found[3];
    for (int i = 0; i < 3; i++) {
        /* Powers of two, which change no rounding. */
        const double scale = (double[]){1, 0x1p-14, 0x1p14}[i];
        part *scaled = drawn_part(NULL, 0, 0);
        add_to_part(scaled, gear, gz_v3(scale, scale, scale), gz_v3(0, 0, 0));
        const gz_concave_mesh *mesh = mesh_of(scaled);
        const gz_mesh_pair pair =
            meshes_at(mesh, mesh, gz_scale(gz_v3(0.1, 0.299, 0), scale), gz_v3(0.01, 7, 0));
        found[i] = contacts_of(&pair, 0, 0.01 * scale);
        assert_true(found[i].count >= 4 && found[i].count == found[0].count);
        for (uint32_t k = 0; k < found[i].count; k++) {
            assert_int_equal(found[i].points[k].id, found[0].points[k].id);
            assert_near(found[i].points[k].distance / scale, found[0].points[k].distance, 1e-15);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_are_exact_and_a_dip_is_no_deeper_than_it_is),
        cmocka_unit_test(a_part_in_a_wall_has_the_depth_of_its_deepest_vertex),
        cmocka_unit_test(flush_blocks_overlap_by_their_least_move),
        cmocka_unit_test(a_corner_sunk_in_a_corner_is_pushed_by_both_walls),
        cmocka_unit_test(joints_and_cracks_in_a_floor_are_not_felt),
        cmocka_unit_test(a_pin_in_its_bore_is_held_from_every_side),
        cmocka_unit_test(two_sheets_touch_a_margin_apart),
        cmocka_unit_test(contacts_scale_with_the_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
