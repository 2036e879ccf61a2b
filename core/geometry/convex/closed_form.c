/* A point or a segment against the simpler cores. */
#include "geometry/convex/closed_form.h"

#include "geometry/convex/simplex.h"

/* Below this share of the shapes' length, the direction of a gap is lost in rounding. */
static const double lost = 1e-8;

static gz_separation at_surface(gz_vec3 point, gz_vec3 normal, double distance) {
    return (gz_separation){distance, normal, gz_add_scaled(point, normal, -distance), {0, 0, 0}};
}

/* `gap` leads from the core to the point; `fallback` is the normal if it has no length. */
static gz_separation across_gap(gz_vec3 point, gz_vec3 gap, gz_vec3 fallback) {
    const double length = gz_length(gap);
    return at_surface(point, length > 1e-150 ? gz_scale(gap, 1 / length) : fallback, length);
}

/* For a gap too short to have a direction of its own. */
static gz_separation at_contact(gz_vec3 point, gz_vec3 gap, gz_vec3 either_normal) {
    const double distance = gz_dot(either_normal, gap);
    return at_surface(point, gz_scale(either_normal, copysign(1, distance)), fabs(distance));
}

static gz_separation box_to_point(gz_vec3 half, gz_vec3 p) {
    const gz_vec3 beyond = gz_sub(gz_abs_each(p), half);
    const double most = gz_max(beyond.x, gz_max(beyond.y, beyond.z));
    if (most > 1e-150) {
        const gz_vec3 clamped = gz_min_each(gz_max_each(p, gz_neg(half)), half);
        return across_gap(p, gz_sub(p, clamped), gz_v3(0, 1, 0));
    }
    const gz_vec3 normal = beyond.y == most   ? gz_v3(0, copysign(1, p.y), 0)
                           : beyond.x == most ? gz_v3(copysign(1, p.x), 0, 0)
                                              : gz_v3(0, 0, copysign(1, p.z));
    return at_surface(p, normal, most);
}

/* In the half plane through the axis and the point, a cylinder is a rectangle. */
static gz_separation cylinder_to_point(gz_vec3 size, gz_vec3 p) {
    const gz_vec3 outwards = gz_unit_or(gz_v3(p.x, 0, p.z), gz_v3(1, 0, 0));
    const gz_separation flat =
        box_to_point(gz_v3(size.x, size.y, INFINITY), gz_v3(fabs(gz_dot(p, outwards)), p.y, 0));
    const gz_vec3 normal = {outwards.x * flat.normal.x, flat.normal.y, outwards.z * flat.normal.x};
    return at_surface(p, normal, flat.distance);
}

/* The normal is p / (shift + s), where s solves a secular equation. Newton's method on its
 * reciprocal root rises to it from below (Moré and Sorensen, Computing a trust region step, 1983).
 * The point is nudged off the planes of symmetry, on which the equation has no root. */
static gz_separation ellipsoid_to_point(gz_vec3 radii, double least, gz_vec3 p) {
    double nudged[3], pull[3], shift[3], s = 0;
    for (int k = 0; k < 3; k++) {
        const double radius = gz_axis(radii, k), along = gz_axis(p, k);
        nudged[k] = copysign(gz_max(fabs(along), 1e-20 * least), along);
        pull[k] = radius * fabs(nudged[k]);
        shift[k] = (radius - least) * (radius + least);
        s = gz_max(s, pull[k] - shift[k]);
    }
    for (int step = 0; step < 200; step++) {
        double sum = 0, slope = 0;
        for (int k = 0; k < 3; k++) {
            const double inverse = 1 / (shift[k] + s), term = pull[k] * inverse;
            sum += term * term;
            slope += term * term * inverse;
        }
        const double rise = (sqrt(sum) - 1) * sum / slope;
        s += rise;
        if (rise <= 1e-9 * s) {
            break;
        }
    }
    const gz_vec3 normal = {nudged[0] / (shift[0] + s), nudged[1] / (shift[1] + s),
                            nudged[2] / (shift[2] + s)};
    const double length = gz_length(normal);
    return at_surface(p, gz_scale(normal, 1 / length), (s - least * least) * length);
}

/* False if the point is outside, where the nearest feature may be an edge or a vertex. */
static bool hull_to_point(const gz_hull *hull, gz_vec3 p, gz_separation *found) {
    if (hull->dimension < 3) {
        return false;
    }
    uint32_t nearest = 0;
    double most = -INFINITY;
    for (uint32_t i = 0; i < hull->face_count && most < 0; i++) {
        const double height = gz_dot(hull->faces[i].normal, p) - hull->faces[i].offset;
        nearest = height > most ? i : nearest;
        most = gz_max(height, most);
    }
    *found = at_surface(p, hull->faces[nearest].normal, most);
    return most < 0;
}

static bool solid_to_point(const gz_convex *solid, gz_vec3 p, gz_separation *found) {
    const gz_vec3 size = solid->size;
    switch (solid->kind) {
    case GZ_BOX:
        *found = box_to_point(size, p);
        return true;
    case GZ_CAPSULE:
        *found =
            across_gap(p, gz_v3(p.x, p.y - gz_clamp(p.y, -size.y, size.y), p.z), gz_v3(1, 0, 0));
        return true;
    case GZ_CYLINDER:
        *found = cylinder_to_point(size, p);
        return true;
    case GZ_ELLIPSOID: {
        const double least = gz_min(size.x, gz_min(size.y, size.z));
        if (least <= 1e-9 * (size.x + size.y + size.z) + 1e-50) {
            return false;
        }
        *found = ellipsoid_to_point(size, least, p);
        *found = at_surface(p, found->normal, found->distance + solid->rounding);
        return true;
    }
    default:
        return solid->kind == GZ_HULL && hull_to_point(solid->hull, p, found);
    }
}

static gz_vec3 longer_of(gz_vec3 a, gz_vec3 b) {
    return gz_length_squared(a) > gz_length_squared(b) ? a : b;
}

static gz_separation element_to_point(const gz_convex *element, gz_vec3 p) {
    const gz_vec3 *corners = element->corners;
    const gz_nearest nearest =
        gz_nearest_on_triangle(gz_sub(p, corners[0]), gz_sub(p, corners[1]), gz_sub(p, corners[2]));
    const gz_vec3 longer = longer_of(corners[1], corners[2]);
    if (gz_length_squared(nearest.point) > lost * lost * gz_length_squared(longer)) {
        return across_gap(p, nearest.point, gz_v3(0, 1, 0));
    }
    return at_contact(p, nearest.point,
                      gz_unit_or(gz_triangle_normal(element), gz_perpendicular(longer)));
}

static void leave_axes(const gz_convex *solid, gz_separation *found) {
    found->normal = gz_out_of_axes(solid, found->normal);
    found->on_a = gz_out_of_axes(solid, found->on_a);
}

/* Flattened, as passing the parts' results through memory costs more than their arithmetic. */
__attribute__((flatten)) bool gz_core_to_point(const gz_convex *a, gz_vec3 point,
                                               gz_separation *found) {
    if (a->kind == GZ_SPHERE || a->kind == GZ_POINT) {
        *found = across_gap(point, point, gz_v3(0, 1, 0));
    } else if (gz_is_element(a)) {
        *found = element_to_point(a, point);
    } else if (solid_to_point(a, gz_into_axes(a, point), found)) {
        leave_axes(a, found);
    } else {
        return false;
    }
    return true;
}

/* The parameter of the segment's point nearest to `point`. */
static double nearest_along(gz_segment segment, gz_vec3 point) {
    const double along = gz_dot(gz_sub(point, segment.start), segment.span);
    const double squared = gz_length_squared(segment.span);
    return along <= 0 ? 0 : along >= squared ? 1 : along / squared;
}

gz_separation gz_segment_to_segment(gz_segment a, gz_segment b) {
    const gz_vec3 square = gz_cross(a.span, b.span), between = gz_sub(b.start, a.start);
    const double squared = gz_length_squared(square);
    const double guess = squared > 0 ? gz_dot(gz_cross(between, b.span), square) / squared : 0.5;
    const double t = nearest_along(b, gz_add_scaled(a.start, a.span, gz_clamp(guess, 0, 1)));
    const gz_vec3 on_b = gz_add_scaled(b.start, b.span, t);
    const gz_vec3 gap = gz_sub(on_b, gz_add_scaled(a.start, a.span, nearest_along(a, on_b)));
    const gz_vec3 longer = longer_of(a.span, b.span);
    if (gz_length_squared(gap) > lost * lost * gz_length_squared(longer)) {
        return across_gap(on_b, gap, gz_v3(0, 1, 0));
    }
    /* They meet, and so part soonest at right angles to both. */
    const gz_vec3 cleaned = gz_cross(longer, gz_cross(square, longer));
    return at_contact(on_b, gap, gz_unit_or(cleaned, gz_perpendicular(longer)));
}

/* Half the slope of the squared distance to the box, at parameter t. */
static double box_slope(gz_vec3 half, gz_segment segment, double t) {
    const gz_vec3 p = gz_add_scaled(segment.start, segment.span, t);
    return gz_dot(segment.span, gz_sub(p, gz_min_each(gz_max_each(p, gz_neg(half)), half)));
}

/* That slope rises, and is straight between the places where the segment crosses a face's plane. */
static double nearest_to_box(gz_vec3 half, gz_segment segment) {
    double low = 0, high = 1;
    double at_low = box_slope(half, segment, 0), at_high = box_slope(half, segment, 1);
    if (at_low >= 0 || at_high <= 0) {
        return at_low >= 0 ? 0 : 1;
    }
    for (int k = 0; k < 6; k++) {
        const double plane = k % 2 ? gz_axis(half, k / 2) : -gz_axis(half, k / 2);
        const double t = (plane - gz_axis(segment.start, k / 2)) / gz_axis(segment.span, k / 2);
        if (t > low && t < high) {
            const double slope = box_slope(half, segment, t);
            *(slope < 0 ? &low : &high) = t;
            *(slope < 0 ? &at_low : &at_high) = slope;
        }
    }
    return low + (high - low) * at_low / (at_low - at_high);
}

/* Of a line or a capsule, from `origin`. */
static gz_segment core_segment(const gz_convex *shape, gz_vec3 origin) {
    const gz_vec3 center = gz_sub(shape->center, origin);
    if (shape->kind == GZ_LINE) {
        return (gz_segment){center, shape->corners[1]};
    }
    const gz_vec3 half = gz_scale(shape->axes[1], shape->size.y);
    return (gz_segment){gz_sub(center, half), gz_scale(half, 2)};
}

__attribute__((flatten)) bool gz_core_to_segment(const gz_convex *a, const gz_convex *segment,
                                                 double reach, gz_separation *found) {
    const gz_segment other = core_segment(segment, a->center);
    if (a->kind == GZ_CAPSULE || a->kind == GZ_LINE) {
        *found = gz_segment_to_segment(core_segment(a, a->center), other);
        return true;
    }
    if (a->kind != GZ_BOX) {
        return false;
    }
    const gz_segment local = {gz_into_axes(a, other.start), gz_into_axes(a, other.span)};
    const gz_vec3 half_span = gz_scale(local.span, 0.5);
    const gz_vec3 gaps = gz_sub(gz_abs_each(gz_add(local.start, half_span)),
                                gz_add(gz_abs_each(half_span), a->size));
    *found = (gz_separation){.distance = gz_max(gaps.x, gz_max(gaps.y, gaps.z))};
    if (found->distance > reach) {
        return true;
    }
    *found = box_to_point(a->size,
                          gz_add_scaled(local.start, local.span, nearest_to_box(a->size, local)));
    leave_axes(a, found);
    return found->distance > lost * (gz_length(local.start) + gz_length(local.span));
}
