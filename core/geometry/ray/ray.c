/* Rays against the solids that have a closed form, and any shape against any by its support. */
#include "geometry/ray/ray.h"

#include <float.h>

enum {
    MOST_STEPS = 128, /* A graze halves its distance in each, and any other cast takes few. */
    MOST_CLIPPED_FACES = 256 /* Past this, a search along a hull's edges is quicker. */
};

/* Shares of the smaller shape's radius, and of the coordinates, within which two shapes touch. */
static const double touching = 1e-10, rounding_noise = 16 * DBL_EPSILON;
/* The cosine below which a move counts as along a surface. */
static const double sliding = 1e-9;
/* The least cosine between the last two normals of a search that has settled. */
static const double steady = 0.9999;

/* Newton's method on the distance, which is convex in the fraction, so no step passes the touch
 * (van den Bergen, Ray casting against general convex objects, 2004). */
bool gz_cast_shape(const gz_convex *moving, gz_vec3 along, const gz_convex *fixed, double limit,
                   gz_first_touch *touch) {
    const double radius = gz_convex_radius(moving), other = gz_convex_radius(fixed);
    const double extent = isfinite(other) ? other : 0, length = gz_length(along);
    const double size = radius > 0 ? gz_min(radius, extent > 0 ? extent : radius) : extent;
    const double scale = gz_length(moving->center) + gz_length(fixed->center) + radius + extent;
    gz_convex now = *moving;
    double fraction = 0;
    for (int step = 0;; step++) {
        const gz_separation gap = gz_distance(fixed, &now);
        const double tolerance = touching * size + rounding_noise * (scale + fraction * length);
        const double closing = -gz_dot(along, gap.normal);
        const bool arrived = gap.distance <= tolerance || step == MOST_STEPS;
        /* Flat shapes that touch have normals on either side. The last one led to the touch. */
        const bool strays = arrived && step > 0 && gz_dot(gap.normal, touch->normal) < steady;
        *touch = (gz_first_touch){fraction, gap.on_a, strays ? touch->normal : gap.normal};
        if (arrived) {
            return step > 0 || gap.distance < -tolerance || closing > sliding * length;
        }
        /* A search may overstate the distance a little; the gap along its normal cannot. */
        const double room = fixed->kind == GZ_PLANE
                                ? gap.distance
                                : gz_max(gz_gap_along(fixed, &now, gap.normal), gap.distance / 2);
        if (!(closing * (1 - fraction) >= room - tolerance && closing > 0)) {
            return false;
        }
        fraction = gz_min(fraction + room / closing, 1);
        if (fraction > limit) {
            return false;
        }
        now.center = gz_add_scaled(moving->center, along, fraction);
    }
}

/* Where a whole line is inside a solid. It misses if `in` > `out`. */
typedef struct span {
    double in, out;
    gz_vec3 normal; /* At `in`, of any length. */
} span;

static const span whole_line = {-INFINITY, INFINITY, {0, 1, 0}},
                  no_span = {INFINITY, -INFINITY, {0, 1, 0}};

/* From the point nearest the centre, which keeps its digits for a small ball far away (Haines et
 * al., Precision improvements for ray/sphere intersection, 2019). */
static inline span ball_span(gz_vec3 from, gz_vec3 along, double radius) {
    const double squared = gz_length_squared(along);
    if (squared < DBL_MIN) {
        return gz_length_squared(from) < radius * radius ? whole_line : no_span;
    }
    const double inverse = 1 / squared, middle = -gz_dot(from, along) * inverse;
    const gz_vec3 nearest = gz_add_scaled(from, along, middle);
    const double room = radius * radius - gz_length_squared(nearest);
    if (room < 0) {
        return no_span;
    }
    const double half = sqrt(room * inverse);
    return (span){middle - half, middle + half, gz_add_scaled(nearest, along, -half)};
}

/* Keeps the part below a plane, given the start's height over it and the ray's rise. */
static inline void clip(span *kept, double height, double rise, gz_vec3 normal) {
    if (rise < 0) {
        const double in = height / -rise;
        kept->normal = in > kept->in ? normal : kept->normal;
        kept->in = gz_max(in, kept->in);
    } else if (rise > 0) {
        kept->out = gz_min(-height / rise, kept->out);
    } else if (height > 0) {
        *kept = no_span;
    }
}

/* Keeps the part within `half` of the origin along one axis. */
static inline void clip_to_slab(span *kept, double from, double along, double half, gz_vec3 axis) {
    if (along == 0) {
        *kept = fabs(from) <= half ? *kept : no_span;
        return;
    }
    const double side = copysign(1, along), in = (-side * half - from) / along;
    kept->normal = in > kept->in ? gz_scale(axis, -side) : kept->normal;
    kept->in = gz_max(in, kept->in);
    kept->out = gz_min((side * half - from) / along, kept->out);
}

static inline span barrel_span(gz_ray ray, double radius) {
    return ball_span(gz_v3(ray.from.x, 0, ray.from.z), gz_v3(ray.along.x, 0, ray.along.z), radius);
}

/* A line that enters the endless barrel beyond an end can only enter the capsule by that end. */
static inline span capsule_span(gz_ray ray, double radius, double half) {
    span kept = barrel_span(ray, radius);
    if (kept.in > kept.out) {
        return kept;
    }
    const double entry = ray.along.y != 0 ? ray.from.y + kept.in * ray.along.y : ray.from.y;
    if (fabs(entry) > half) {
        const gz_vec3 end = {0, copysign(half, entry), 0};
        kept = ball_span(gz_sub(ray.from, end), ray.along, radius);
    }
    /* Of the exit, only whether it lies ahead of a start that is past the entry matters. */
    const gz_vec3 from_core = {ray.from.x, ray.from.y - gz_clamp(ray.from.y, -half, half),
                               ray.from.z};
    if (kept.in < 0) {
        kept.out = gz_length_squared(from_core) < radius * radius ? INFINITY : 0;
    }
    return kept;
}

static inline span ellipsoid_span(gz_ray ray, gz_vec3 radii) {
    const gz_vec3 inverse = {1 / radii.x, 1 / radii.y, 1 / radii.z};
    span kept = ball_span(gz_mul_each(ray.from, inverse), gz_mul_each(ray.along, inverse), 1);
    kept.normal = gz_mul_each(kept.normal, inverse);
    return kept;
}

static span hull_span(gz_ray ray, const gz_hull *hull, double limit) {
    span kept = whole_line;
    for (uint32_t i = 0; i < hull->face_count && kept.in <= gz_min(kept.out, limit); i++) {
        const gz_hull_face *face = &hull->faces[i];
        clip(&kept, gz_dot(face->normal, ray.from) - face->offset, gz_dot(face->normal, ray.along),
             face->normal);
    }
    return kept;
}

/* In the solid's own frame. False if it has no closed form. */
static inline bool find_span(gz_ray ray, const gz_convex *solid, double limit, span *kept) {
    const gz_vec3 size = solid->size;
    *kept = whole_line;
    switch (solid->kind) {
    case GZ_BOX:
        clip_to_slab(kept, ray.from.x, ray.along.x, size.x, gz_v3(1, 0, 0));
        clip_to_slab(kept, ray.from.y, ray.along.y, size.y, gz_v3(0, 1, 0));
        clip_to_slab(kept, ray.from.z, ray.along.z, size.z, gz_v3(0, 0, 1));
        return true;
    case GZ_CAPSULE:
        *kept = capsule_span(ray, size.x, size.y);
        return true;
    case GZ_CYLINDER:
        *kept = barrel_span(ray, size.x);
        clip_to_slab(kept, ray.from.y, ray.along.y, size.y, gz_v3(0, 1, 0));
        return true;
    case GZ_ELLIPSOID:
        *kept = ellipsoid_span(ray, size);
        return solid->rounding > 0; /* Else it is flat. */
    case GZ_HULL:
        if (solid->hull->dimension < 3 || solid->hull->face_count > MOST_CLIPPED_FACES) {
            return false;
        }
        *kept = hull_span(ray, solid->hull, limit);
        return true;
    case GZ_PLANE:
        /* A ray that lies in the plane does not head inwards. */
        clip(kept, ray.along.y == 0 && ray.from.y == 0 ? 1 : ray.from.y, ray.along.y,
             gz_v3(0, 1, 0));
        return true;
    default:
        return false;
    }
}

static bool cast_by_support(const gz_ray *ray, const gz_convex *solid, double limit,
                            gz_first_touch *touch) {
    const gz_convex point = gz_place_corners(&ray->from, 1);
    if (!gz_cast_shape(&point, ray->along, solid, limit, touch)) {
        return false;
    }
    touch->position = gz_add_scaled(ray->from, ray->along, touch->fraction);
    if (touch->fraction == 0) {
        touch->normal = gz_unit_or(gz_neg(ray->along), gz_v3(0, 1, 0));
    }
    return true;
}

bool gz_cast_ray(const gz_ray *ray, const gz_convex *solid, double limit, gz_first_touch *touch) {
    const gz_vec3 from = gz_sub(ray->from, solid->center);
    span kept;
    if (solid->kind == GZ_SPHERE) {
        kept = ball_span(from, ray->along, solid->size.x);
    } else if (!find_span((gz_ray){gz_into_axes(solid, from), gz_into_axes(solid, ray->along)},
                          solid, limit, &kept)) {
        return cast_by_support(ray, solid, limit, touch);
    }
    if (!((kept.in <= kept.out) & (kept.in <= limit) & ((kept.out > 0) | (kept.in == 0)))) {
        return false;
    }
    const gz_vec3 normal = kept.in < 0 ? gz_neg(ray->along) : gz_out_of_axes(solid, kept.normal);
    touch->fraction = gz_max(kept.in, 0);
    touch->position = gz_add_scaled(ray->from, ray->along, touch->fraction);
    touch->normal = gz_unit_or(normal, gz_v3(0, 1, 0));
    return true;
}
