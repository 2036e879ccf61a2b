/* What a mesh bounds, however it is wound, split or holed. */
#include "geometry/shapes/moments.h"
#include "support/parts.h"

static const gz_vec3 whole = {1, 1, 1}, here = {0, 0, 0};

static gz_moments solid_of(part *mesh) {
    return gz_solid_moments(&mesh_of(mesh)->shells);
}

static void flip(part *mesh, size_t triangle) {
    uint32_t *corners = mesh->corners.items + 3 * triangle;
    const uint32_t first = corners[0];
    corners[0] = corners[1];
    corners[1] = first;
}

static void any_triangles_may_be_flipped(void **state) {
    (void)state;
    const gz_moments sound = solid_of(bracket_part());
    assert_near(sound.volume, 0.23 * 0.8, 1e-14);
    uint64_t seed = 1;
    for (int round = 0; round <= 20; round++) {
        part *bracket = bracket_part();
        for (size_t i = 0; i < 20; i++) {
            if (i == 0 || random_between(&seed, 0, 20) < round) {
                flip(bracket, i);
            }
        }
        const gz_moments found = solid_of(bracket);
        assert_near(found.volume, sound.volume, 1e-14);
        assert_vec3_near(found.center, sound.center, 1e-14);
        assert_vec3_near(found.spread.row[0], sound.spread.row[0], 1e-14);
    }
}

static void a_mirrored_part_adds_and_a_cavity_takes_away(void **state) {
    (void)state;
    const part *cube = block_part(whole);
    part *pair = block_part(whole), *hollow = block_part(whole), *island = block_part(whole);
    add_to_part(pair, cube, gz_v3(-1, 1, 1), gz_v3(3, 0, 0));
    assert_near(solid_of(pair).volume, 16, 1e-12);
    add_to_part(hollow, cube, gz_v3(-0.5, 0.5, 0.5), here);
    part *mirrored = block_part(whole);
    add_to_part(mirrored, hollow, gz_v3(-1, 1, 1), gz_v3(3, 0, 0));
    assert_near(solid_of(mirrored).volume, 15, 1e-12);
    add_to_part(island, hollow, gz_v3(-0.5, 0.5, 0.5), here);
    assert_near(solid_of(island).volume, 8 - 1 + 0.125, 1e-12);
    assert_near(solid_of(hollow).volume, 7, 1e-12);

    /* Within the bracket's box, but not within the bracket. */
    part *beside = bracket_part();
    add_to_part(beside, cube, gz_v3(-0.1, 0.1, 0.1), gz_v3(0.6, 0.6, 0));
    assert_near(solid_of(beside).volume, 0.184 + 0.008, 1e-12);
}

static void loose_and_repeated_triangles_are_joined(void **state) {
    (void)state;
    const part *cube = block_part(whole);
    part *loose = drawn_part(NULL, 0, 0);
    uint64_t seed = 2;
    for (uint32_t i = 0; i < 3 * 14; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            const double exact =
                cube->vertices.items[3 * (size_t)cube->corners.items[i % 36] + axis];
            assert_true(
                gz_array_push(&loose->vertices, exact + random_between(&seed, -2e-7, 2e-7)));
        }
        assert_true(gz_array_push(&loose->corners, i));
    }
    flip(loose, 5);
    assert_near(solid_of(loose).volume, 8, 1e-5);
}

static void flush_blocks_are_solid(void **state) {
    (void)state;
    part *blocks = block_part(whole);
    add_to_part(blocks, block_part(whole), whole, gz_v3(2, 0, 0));
    add_to_part(blocks, block_part(whole), whole, gz_v3(4, 2, 0));
    assert_near(solid_of(blocks).volume, 24, 1e-12);
}

static void a_small_hole_leaves_a_solid_and_a_wide_one_a_sheet(void **state) {
    (void)state;
    const double volume = solid_of(ring_part(0.3, 32, 16)).volume;
    part *holed = ring_part(0.3, 32, 16);
    holed->corners.count -= 6;
    assert_near(solid_of(holed).volume, volume, 0.01 * volume);

    /* The two ends of a pipe face opposite ways, but do not close each other. */
    const gz_shells *pipe = &mesh_of(turned_part((double[]){1, 0, 1, 3}, 2, false, 4))->shells;
    const double area = 12 * sqrt(2);
    assert_near(gz_solid_moments(pipe).volume, 0, 0);
    assert_near(gz_sheet_moments(pipe).volume, 0.01 * area * sqrt(area), 1e-12);
}

static void walls_are_measured_and_the_inside_is_known(void **state) {
    (void)state;
    const gz_concave_mesh *bracket = mesh_of(bracket_part());
    assert_near(bracket->thickness, 0.1, 1e-12);
    assert_true(gz_mesh_holds(bracket, bracket->inner));
    assert_true(gz_mesh_holds(bracket, gz_v3(0.099, 0.6, 0)));
    assert_false(gz_mesh_holds(bracket, gz_v3(0.101, 0.6, 0)));
    assert_false(gz_mesh_holds(mesh_of(bowl_part(16)), gz_v3(0, -0.5, 0)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_triangles_may_be_flipped),
        cmocka_unit_test(a_mirrored_part_adds_and_a_cavity_takes_away),
        cmocka_unit_test(loose_and_repeated_triangles_are_joined),
        cmocka_unit_test(flush_blocks_are_solid),
        cmocka_unit_test(a_small_hole_leaves_a_solid_and_a_wide_one_a_sheet),
        cmocka_unit_test(walls_are_measured_and_the_inside_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
