/* Two boxes face to face, as in any stack or wall: no edge can part them sooner, so one box's face
 * is cut to the other's straight away, in the larger box's frame. */
#include "geometry/convex/patch.h"

/* Faces are parallel within a quarter of a degree, and sides within half of one. */
static const double least_cosine = 1 - 1e-5, most_twist = 0.01;
/* Of unit axes, the nearest to a direction in their plane has a cosine above 0.707. */
static const double nearest_of_two = 0.7;
/* A tilt turns depth into an error of the gaps: this much of the box's size is let pass. */
static const double most_tilt_error = 2e-5;

/* The larger box's frame, with its axes renamed so that z is the normal of its best face. */
typedef struct frame {
    const gz_vec3 *x, *y;
    gz_vec3 z, half;
} frame;

/* The smaller box's face, in that frame. */
typedef struct rectangle {
    gz_vec3 middle, u, v, normal; /* The last three are unit. u is the side more nearly along x. */
    double half_u, half_v;
    uint32_t id, bit_u, bit_v; /* Of its corner at -u and -v, and what a step along each adds. */
} rectangle;

static inline gz_vec3 into_frame(const frame *self, gz_vec3 vector) {
    return gz_v3(gz_dot(*self->x, vector), gz_dot(*self->y, vector), gz_dot(self->z, vector));
}

static inline double gap_along_axis(const gz_convex *box, int axis, const gz_convex *other,
                                    gz_vec3 between) {
    const gz_vec3 along = box->axes[axis];
    return fabs(gz_dot(along, between)) - gz_axis(box->size, axis) -
           gz_dot(gz_abs_each(gz_into_axes(other, along)), other->size);
}

static inline int next_axis(int axis) {
    return axis == 2 ? 0 : axis + 1;
}

static inline rectangle facing_side(const frame *self, const gz_convex *small, int face,
                                    gz_vec3 between) {
    const int next = next_axis(face), last = next_axis(next);
    const bool in_order = fabs(gz_dot(*self->x, small->axes[next])) > nearest_of_two;
    const int first = in_order ? next : last, second = in_order ? last : next;
    const gz_vec3 normal = into_frame(self, small->axes[face]);
    const double depth = copysign(gz_axis(small->size, face), -normal.z);
    return (rectangle){.middle = gz_add_scaled(into_frame(self, between), normal, depth),
                       .u = into_frame(self, small->axes[first]),
                       .v = into_frame(self, small->axes[second]),
                       .normal = normal,
                       .half_u = gz_axis(small->size, first),
                       .half_v = gz_axis(small->size, second),
                       .id = (uint32_t)(normal.z < 0) << face,
                       .bit_u = 1U << first,
                       .bit_v = 1U << second};
}

static inline gz_corner corner_of(const rectangle *side, int index) {
    const bool along_u = index == 1 || index == 2, along_v = index >= 2;
    const gz_vec3 at = gz_add_scaled(side->middle, side->u, along_u ? side->half_u : -side->half_u);
    return (gz_corner){gz_add_scaled(at, side->v, along_v ? side->half_v : -side->half_v),
                       side->id | (along_u ? side->bit_u : 0) | (along_v ? side->bit_v : 0)};
}

/* With parallel sides the overlap has four corners: each of the rectangle's slides in along them.
 */
static inline void slide_corners(const rectangle *side, gz_vec3 half, gz_corner corners[4]) {
    const double y_per_x = side->u.y / side->u.x, x_per_y = side->v.x / side->v.y;
    const double rise = -1 / side->normal.z;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        const gz_corner corner = corner_of(side, k);
        const double slid_x = gz_clamp(corner.at.x, -half.x, half.x);
        const double slid_y = corner.at.y + (slid_x - corner.at.x) * y_per_x;
        const double y = gz_clamp(slid_y, -half.y, half.y);
        const double x = gz_clamp(slid_x + (y - slid_y) * x_per_y, -half.x, half.x);
        const double lean =
            (x - side->middle.x) * side->normal.x + (y - side->middle.y) * side->normal.y;
        corners[k] = (gz_corner){{x, y, side->middle.z + lean * rise}, corner.id};
    }
}

static int cut_corners(const rectangle *side, gz_vec3 half, gz_corner corners[8]) {
    int count = 4;
    for (int k = 0; k < 4; k++) {
        corners[k] = corner_of(side, k);
    }
    for (uint32_t cut = 0; cut < 4; cut++) {
        const double sign = cut % 2 ? -1 : 1;
        count = cut < 2 ? gz_cut_patch(corners, count, gz_v3(sign, 0, 0), half.x, cut)
                        : gz_cut_patch(corners, count, gz_v3(0, sign, 0), half.y, cut);
    }
    return count;
}

/* Returns how many are within reach. */
static inline uint32_t leave_frame(const frame *self, gz_vec3 origin, const gz_corner *corners,
                                   int count, bool small_is_a, double reach,
                                   gz_manifold_point *points) {
    uint32_t kept = 0;
    for (int k = 0; k < count; k++) {
        const gz_vec3 at = corners[k].at;
        const gz_vec3 across = gz_add_scaled(gz_scale(*self->x, at.x), *self->y, at.y);
        const gz_vec3 on_a = gz_add_scaled(across, self->z, small_is_a ? at.z : self->half.z);
        const double distance = at.z - self->half.z;
        points[kept] = (gz_manifold_point){gz_add(origin, on_a), distance,
                                           corners[k].id | (small_is_a ? GZ_CORNER_OF_A : 0)};
        kept += distance <= reach;
    }
    return kept;
}

bool gz_stacked_boxes(const gz_convex *a, const gz_convex *b, double reach, gz_manifold *manifold) {
    const bool small_is_a = gz_length_squared(b->size) > gz_length_squared(a->size);
    const gz_convex *large = small_is_a ? b : a, *small = small_is_a ? a : b;
    const gz_vec3 between = gz_sub(small->center, large->center);
    const double gaps[3] = {gap_along_axis(large, 0, small, between),
                            gap_along_axis(large, 1, small, between),
                            gap_along_axis(large, 2, small, between)};
    const int z = gaps[0] > gz_max(gaps[1], gaps[2]) ? 0 : gaps[1] >= gaps[2] ? 1 : 2;
    const int x = next_axis(z), y = next_axis(x);
    manifold->count = 0;
    if (gaps[z] > reach) {
        return true;
    }
    const gz_vec3 up = gz_scale(large->axes[z], copysign(1, gz_dot(large->axes[z], between)));
    const gz_vec3 lean = gz_abs_each(gz_into_axes(small, up));
    if (gz_max(lean.x, gz_max(lean.y, lean.z)) < least_cosine) {
        return false;
    }
    const frame self = {
        &large->axes[x],
        &large->axes[y],
        up,
        {gz_axis(large->size, x), gz_axis(large->size, y), gz_axis(large->size, z)}};
    const int face = lean.x >= least_cosine ? 0 : lean.y >= least_cosine ? 1 : 2;
    const rectangle side = facing_side(&self, small, face, between);
    const double size = small->size.x + small->size.y + small->size.z;
    const double tilt = fabs(side.normal.x) + fabs(side.normal.y);
    if (-gaps[z] * tilt > most_tilt_error * size) {
        return false;
    }
    /* The sideways gaps must be clearly the worse, by more than the tilt could hide: it moves a
     * corner by at most size * tilt, on either of two axes. */
    const double limit = gz_min(gaps[z], 0) - 2 * size * tilt;
    const double sideways = gz_max(gaps[x], gaps[y]), twist = fabs(side.u.y);
    gz_corner corners[8];
    manifold->normal = small_is_a ? gz_neg(up) : up;
    /* A corner slides along two sides, each of which a twist moves by up to 2 * size * twist. */
    if (twist < most_twist && sideways + 4 * size * twist < limit) {
        slide_corners(&side, self.half, corners);
        manifold->count =
            leave_frame(&self, large->center, corners, 4, small_is_a, reach, manifold->points);
        return true;
    }
    if (sideways >= limit || gap_along_axis(small, next_axis(face), large, between) >= limit ||
        gap_along_axis(small, next_axis(next_axis(face)), large, between) >= limit) {
        return false;
    }
    gz_manifold_point points[8];
    const int count = cut_corners(&side, self.half, corners);
    const uint32_t kept =
        leave_frame(&self, large->center, corners, count, small_is_a, reach, points);
    gz_thin_patch(points, (int)kept, 1e-7 * size, manifold);
    return count > 0;
}
