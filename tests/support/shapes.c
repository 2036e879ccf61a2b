/* Seeded convex shapes for the geometry tests. */
#include "support/shapes.h"

#include "geometry/convex/distance.h"

gz_vec3 random_vec3(uint64_t *seed, double low, double high) {
    const double x = random_between(seed, low, high), y = random_between(seed, low, high);
    return gz_v3(x, y, random_between(seed, low, high));
}

gz_vec3 random_direction(uint64_t *seed) {
    return gz_unit_or(random_vec3(seed, -1, 1), gz_v3(1, 0, 0));
}

gz_quat random_rotation(uint64_t *seed) {
    const gz_vec3 axis = random_vec3(seed, -1, 1);
    return gz_quat_unit((gz_quat){axis.x, axis.y, axis.z, random_between(seed, -1, 1)});
}

static int random_below(uint64_t *seed, int count) {
    return (int)random_between(seed, 0, count);
}

static gz_vec3 random_steps(uint64_t *seed, double step, int low, int high) {
    const gz_vec3 v = random_vec3(seed, low, high + 1);
    return gz_scale(gz_v3(floor(v.x), floor(v.y), floor(v.z)), step);
}

static gz_vec3 random_size(uint64_t *seed) {
    const gz_vec3 size = random_vec3(seed, 0.2, 1);
    switch (random_below(seed, 8)) {
    case 0:
        return gz_v3(size.x * 0.005, size.y, size.z);
    case 1:
        return gz_v3(size.x, size.y * 0.005, size.z);
    case 2:
        return gz_add(gz_v3(0.5, 0.5, 0.5), gz_scale(size, 0.003));
    case 3:
    case 4:
        return random_steps(seed, 0.25, 1, 3);
    default:
        return size;
    }
}

static sample sample_of_size(uint64_t *seed, gz_arena *arena, gz_shape_kind kind, gz_vec3 size) {
    sample made = {{kind, size, NULL}, {{0, 0, 0}, random_rotation(seed)}, {{0, 0, 0}}};
    const bool on_lattice = random_below(seed, 3) == 0;
    gz_vec3 points[80];
    const size_t count =
        kind == GZ_HULL ? 1 + (size_t)random_below(seed, random_below(seed, 3) ? 16 : 80) : 3;
    for (size_t i = 0; i < count; i++) {
        points[i] =
            gz_mul_each(size, on_lattice ? random_steps(seed, 1, -1, 1) : random_direction(seed));
    }
    if (kind == GZ_HULL) {
        assert_ok(gz_hull_build(arena, &points[0].x, count, &made.shape.hull));
    }
    for (int k = 0; k < 3 && kind <= GZ_TRIANGLE; k++) {
        made.corners[k] = points[k < (int)kind ? k : (int)kind];
    }
    return made;
}

sample random_sample(uint64_t *seed, gz_arena *arena, gz_shape_kind kind) {
    const gz_vec3 size = random_size(seed);
    return sample_of_size(seed, arena, kind, size);
}

void random_pair(uint64_t *seed, gz_arena *arena, int round, sample *a, sample *b) {
    *a = random_sample(seed, arena, (gz_shape_kind)(round % GZ_PLANE));
    const int family = random_below(seed, 8);
    const gz_vec3 size = gz_scale(random_size(seed), family == 0 ? 300 : 1);
    *b = sample_of_size(seed, arena, (gz_shape_kind)(round / GZ_PLANE % GZ_PLANE), size);
    const double spread = family == 1 ? 0 : sample_radius(b) + 0.5;
    b->pose.position = gz_scale(random_vec3(seed, -1, 1), spread * random_between(seed, 0, 1));
    if (family >= 5) {
        const double tilt = family == 7 ? pow(10, random_between(seed, -10, -2)) : 0;
        const gz_quat square = gz_quat_from_degrees(random_steps(seed, 90, 0, 3));
        const gz_quat tilted = gz_quat_from_rotation_vector(gz_scale(random_direction(seed), tilt));
        a->pose.rotation = family == 5 ? GZ_QUAT_IDENTITY : a->pose.rotation;
        b->pose.rotation = gz_quat_mul(a->pose.rotation, gz_quat_mul(tilted, square));
        b->pose.position = gz_rotate(a->pose.rotation, random_steps(seed, 0.25, -2, 2));
    }
    if (family == 0 || random_below(seed, 3) == 0) {
        const gz_convex first = place_sample(a), second = place_sample(b);
        const gz_separation now = gz_distance(&first, &second);
        const double gap = random_below(seed, 3) - 1;
        const double wanted = gap * pow(10, random_between(seed, -12, -1));
        b->pose.position = gz_add_scaled(b->pose.position, now.normal, wanted - now.distance);
    }
}

sample solid_at(gz_shape_kind kind, gz_vec3 size, gz_vec3 position, gz_vec3 degrees) {
    return (sample){{kind, size, NULL}, {position, gz_quat_from_degrees(degrees)}, {{0, 0, 0}}};
}

gz_convex place_sample(const sample *shape) {
    if (shape->shape.kind > GZ_TRIANGLE) {
        return gz_place_shape(&shape->shape, shape->pose);
    }
    gz_vec3 corners[3];
    for (int k = 0; k < 3; k++) {
        corners[k] = gz_to_world(shape->pose, shape->corners[k]);
    }
    return gz_place_corners(corners, (int)shape->shape.kind + 1);
}

double sample_radius(const sample *shape) {
    const gz_vec3 size = shape->shape.size;
    const gz_shape_kind kind = shape->shape.kind;
    return kind == GZ_SPHERE                           ? size.x
           : kind == GZ_CAPSULE || kind == GZ_CYLINDER ? size.x + size.y
                                                       : gz_length(size);
}

static double highest(const gz_vec3 *points, size_t count, gz_vec3 direction) {
    double most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        most = gz_max(most, gz_dot(points[i], direction));
    }
    return most;
}

static double local_height(const sample *shape, gz_vec3 d) {
    const gz_vec3 size = shape->shape.size;
    switch (shape->shape.kind) {
    case GZ_SPHERE:
        return size.x;
    case GZ_BOX:
        return size.x * fabs(d.x) + size.y * fabs(d.y) + size.z * fabs(d.z);
    case GZ_CAPSULE:
        return size.x + size.y * fabs(d.y);
    case GZ_CYLINDER:
        return size.x * hypot(d.x, d.z) + size.y * fabs(d.y);
    case GZ_ELLIPSOID:
        return hypot(size.x * d.x, hypot(size.y * d.y, size.z * d.z));
    case GZ_HULL:
        return highest(shape->shape.hull->vertices, shape->shape.hull->vertex_count, d);
    default:
        return highest(shape->corners, 3, d);
    }
}

double sample_height(const sample *shape, gz_vec3 direction) {
    return gz_dot(shape->pose.position, direction) +
           local_height(shape, gz_unrotate(shape->pose.rotation, direction));
}

double sample_gap(const sample *a, const sample *b, gz_vec3 normal) {
    return -sample_height(b, gz_neg(normal)) - sample_height(a, normal);
}

double sample_excess(const sample *shape, gz_vec3 point) {
    const gz_vec3 size = shape->shape.size, p = gz_abs_each(gz_to_local(shape->pose, point));
    switch (shape->shape.kind) {
    case GZ_SPHERE:
        return gz_length(p) - size.x;
    case GZ_BOX:
        return gz_max(p.x - size.x, gz_max(p.y - size.y, p.z - size.z));
    case GZ_CAPSULE:
        return gz_length(gz_v3(p.x, gz_max(p.y - size.y, 0), p.z)) - size.x;
    case GZ_CYLINDER:
        return gz_max(hypot(p.x, p.z) - size.x, p.y - size.y);
    default: {
        /* The gap along any direction bounds the distance, so the way to one may be the code's. */
        const gz_convex whole = place_sample(shape), dot = gz_place_corners(&point, 1);
        const gz_vec3 outwards = gz_distance(&whole, &dot).normal;
        return gz_dot(outwards, point) - sample_height(shape, outwards);
    }
    }
}
