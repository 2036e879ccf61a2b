#include "support/parts.h"

#include "base/elementary.h"

#include <stdio.h>

static part pool[256];
static size_t used;

__attribute__((destructor)) static void free_parts(void) {
    for (size_t i = 0; i < used; i++) {
        gz_array_free(&pool[i].vertices);
        gz_array_free(&pool[i].corners);
        gz_tree_free(&pool[i].tree);
        gz_arena_free(&pool[i].arena);
    }
}

static part *new_part(void) {
    assert_true(used < GZ_COUNT(pool));
    return &pool[used++];
}

static void add_vertex(part *self, gz_vec3 at) {
    for (int axis = 0; axis < 3; axis++) {
        assert_true(gz_array_push(&self->vertices, gz_axis(at, axis)));
    }
}

static void add_triangle(part *self, size_t a, size_t b, size_t c) {
    const size_t corners[] = {a, b, c};
    for (int k = 0; k < 3; k++) {
        assert_true(gz_array_push(&self->corners, (uint32_t)corners[k]));
    }
}

/* A point on the axis is repeated for each segment, as modelling tools leave it. */
part *turned_part(const double *profile, size_t count, bool closed, uint32_t segments) {
    part *self = new_part();
    for (size_t i = 0; i < count * segments; i++) {
        const double *point = profile + 2 * (i / segments);
        const double angle = 2 * GZ_PI * (double)(i % segments) / segments;
        add_vertex(self, gz_v3(point[0] * gz_cos(angle), point[1], point[0] * gz_sin(angle)));
    }
    for (size_t row = 0; row + !closed < count; row++) {
        const size_t low = row * segments, high = row + 1 < count ? low + segments : 0;
        for (size_t k = 0; k < segments; k++) {
            const size_t beside = k + 1 < segments ? k + 1 : 0;
            add_triangle(self, low + k, high + k, low + beside);
            add_triangle(self, low + beside, high + k, high + beside);
        }
    }
    return self;
}

part *drawn_part(const double *outline, size_t count, double half_length) {
    part *self = new_part();
    for (size_t i = 0; i < 2 * count; i++) {
        const double *point = outline + 2 * (i % count);
        add_vertex(self, gz_v3(point[0], point[1], i < count ? -half_length : half_length));
    }
    for (size_t i = 0; i < count; i++) {
        const size_t next = (i + 1) % count;
        add_triangle(self, i, next, count + next);
        add_triangle(self, i, count + next, count + i);
        if (i > 1) {
            add_triangle(self, 0, i, i - 1);
            add_triangle(self, count, count + i - 1, count + i);
        }
    }
    return self;
}

part *block_part(gz_vec3 half) {
    return drawn_part(
        (double[]){-half.x, -half.y, half.x, -half.y, half.x, half.y, -half.x, half.y}, 4, half.z);
}

part *bracket_part(void) {
    return drawn_part((double[]){0, 0, 1.2, 0, 1.2, 0.1, 0.1, 0.1, 0.1, 1.2, 0, 1.2}, 6, 0.4);
}

part *ring_part(double tube, uint32_t segments, uint32_t sides) {
    double profile[2 * 64];
    assert_true(sides <= 64);
    for (size_t i = 0; i < sides; i++) {
        profile[2 * i] = 1 + tube * gz_cos(2 * GZ_PI * (double)i / sides);
        profile[2 * i + 1] = tube * gz_sin(2 * GZ_PI * (double)i / sides);
    }
    return turned_part(profile, sides, true, segments);
}

part *cup_part(uint32_t segments) {
    return turned_part((double[]){0, 0, 0.5, 0, 0.8, 1.2, 0.75, 1.2, 0.4625, 0.05, 0, 0.05}, 6,
                       false, segments);
}

part *gear_part(void) {
    part *self = turned_part((double[]){1, -0.15, 1, 0.15, 0.3, 0.15, 0.3, -0.15}, 4, true, 48);
    for (size_t i = 0; i < 96; i++) {
        self->vertices.items[3 * i] *= i & 2 ? 0.8 : 1;
        self->vertices.items[3 * i + 2] *= i & 2 ? 0.8 : 1;
    }
    return self;
}

part *bowl_part(uint32_t segments) {
    double profile[2 * 65];
    const size_t rows = segments / 4;
    assert_true(rows <= 64);
    for (size_t i = 0; i <= rows; i++) {
        profile[2 * i] = gz_sin(GZ_PI / 2 * (double)i / (double)rows);
        profile[2 * i + 1] = -gz_cos(GZ_PI / 2 * (double)i / (double)rows);
    }
    return turned_part(profile, rows + 1, false, segments);
}

void add_to_part(part *self, const part *other, gz_vec3 scale, gz_vec3 shift) {
    const size_t first = self->vertices.count / 3;
    for (size_t i = 0; i < other->vertices.count; i += 3) {
        add_vertex(self, gz_add(gz_mul_each(gz_load3(other->vertices.items + i), scale), shift));
    }
    for (size_t i = 0; i < other->corners.count; i += 3) {
        const uint32_t *corners = other->corners.items + i;
        add_triangle(self, first + corners[0], first + corners[1], first + corners[2]);
    }
}

gz_triangles triangles_of(const part *self) {
    return (gz_triangles){self->vertices.items, self->corners.items,
                          (uint32_t)(self->vertices.count / 3),
                          (uint32_t)(self->corners.count / 3)};
}

const gz_concave_mesh *mesh_of(part *self) {
    const gz_triangles source = triangles_of(self);
    float *points = GZ_NEW(&self->arena, float, self->vertices.count + 1);
    assert_true(points && gz_tree_create(&self->tree, source.count, GZ_VOLUME_AABB));
    for (size_t i = 0; i < self->vertices.count; i++) {
        points[i] = (float)source.vertices[i];
    }
    gz_tree_fit(&self->tree, &(gz_elements){points, points, source.corners, 3}, GRAZE_SIMD_SCALAR);
    const gz_concave_mesh *mesh;
    assert_ok(gz_concave_mesh_build(&self->arena, &source, &self->tree, &mesh));
    return mesh;
}

gz_convex triangle_at(const gz_concave_mesh *mesh, uint32_t triangle, gz_pose pose) {
    gz_vec3 corners[3];
    for (uint32_t k = 0; k < 3; k++) {
        corners[k] = gz_to_world(pose, gz_mesh_corner(mesh, triangle, k));
    }
    return gz_place_corners(corners, 3);
}

const char *model_of(const part *self, const char *name) {
    FILE *file = fopen(scratch_path(format_text("%s.obj", name)), "w");
    assert_non_null(file);
    for (size_t i = 0; i < self->vertices.count; i += 3) {
        const double *at = self->vertices.items + i;
        fprintf(file, "v %.17g %.17g %.17g\n", at[0], at[1], at[2]);
    }
    for (size_t i = 0; i < self->corners.count; i += 3) {
        const uint32_t *corners = self->corners.items + i;
        fprintf(file, "f %u %u %u\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
    }
    assert_int_equal(fclose(file), 0);
    return format_text("TriangleCollisionModel filename='%s.obj'", name);
}
