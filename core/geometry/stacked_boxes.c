/* Two boxes face to face, as in any stack or wall: no edge can part them sooner, so one box's face
 * is cut to the other's straight away, in the larger box's frame. */
#include "geometry/patch.h"

/* Within about a quarter of a degree. */
static const double least_cosine = 1 - 1e-5;

/* The smaller box in the larger's frame, whose axes are renamed so that z is the face's normal. */
typedef struct stack {
    gz_vec3 axes[3], half;    /* The larger's: in the world, and in the renamed frame. */
    gz_vec3 center, spans[3]; /* The smaller's centre and unit axes. */
} stack;

static double side_sum(const gz_convex *box) {
    return box->size.x + box->size.y + box->size.z;
}

static gz_vec3 renamed(gz_vec3 v, int axis, double sign) {
    return axis == 0   ? gz_v3(v.y, v.z, sign * v.x)
           : axis == 1 ? gz_v3(v.z, v.x, sign * v.y)
                       : gz_v3(v.x, v.y, sign * v.z);
}

/* Finds the larger box's best face. Returns the most that any of its other faces parts the two. */
static double face_up(const gz_convex *large, const gz_convex *small, stack *self, double *gap) {
    const gz_vec3 center = gz_into_axes(large, gz_sub(small->center, large->center));
    const gz_mat3 turn = {{gz_into_axes(large, small->axes[0]), gz_into_axes(large, small->axes[1]),
                           gz_into_axes(large, small->axes[2])}};
    const gz_mat3 lean = {
        {gz_abs_each(turn.row[0]), gz_abs_each(turn.row[1]), gz_abs_each(turn.row[2])}};
    const gz_vec3 gaps = gz_sub(gz_sub(gz_abs_each(center), large->size),
                                gz_mat3_apply_transposed(lean, small->size));
    const int axis = gaps.x > gz_max(gaps.y, gaps.z) ? 0 : gaps.y >= gaps.z ? 1 : 2;
    const double sign = copysign(1, gz_axis(center, axis));
    self->axes[0] = large->axes[axis == 2 ? 0 : axis + 1];
    self->axes[1] = large->axes[axis == 0 ? 2 : axis - 1];
    self->axes[2] = gz_scale(large->axes[axis], sign);
    self->half = renamed(large->size, axis, 1);
    self->center = renamed(center, axis, sign);
    for (int k = 0; k < 3; k++) {
        self->spans[k] = renamed(turn.row[k], axis, sign);
    }
    const gz_vec3 others = renamed(gaps, axis, 1);
    *gap = others.z;
    return gz_max(others.x, others.y);
}

/* The gap along one of the smaller box's axes. */
static double gap_along_span(const stack *self, const gz_convex *small, int k) {
    return fabs(gz_dot(self->spans[k], self->center)) - gz_axis(small->size, k) -
           gz_dot(gz_abs_each(self->spans[k]), self->half);
}

static int cut_face(const stack *self, const gz_convex *small, int face, gz_corner *corners) {
    const int next = face == 2 ? 0 : face + 1, last = face == 0 ? 2 : face - 1;
    const bool positive = self->spans[face].z < 0;
    const gz_vec3 middle = gz_add_scaled(self->center, self->spans[face],
                                         gz_axis(small->size, face) * (positive ? 1 : -1));
    const int first = positive ? next : last, second = positive ? last : next;
    const gz_vec3 u = gz_scale(self->spans[first], gz_axis(small->size, first));
    const gz_vec3 v = gz_scale(self->spans[second], gz_axis(small->size, second));
    const uint32_t id = (uint32_t)positive << face;
    corners[0] = (gz_corner){gz_sub(gz_sub(middle, u), v), id};
    corners[1] = (gz_corner){gz_sub(gz_add(middle, u), v), id | 1U << first};
    corners[2] = (gz_corner){gz_add(gz_add(middle, u), v), id | 1U << first | 1U << second};
    corners[3] = (gz_corner){gz_add(gz_sub(middle, u), v), id | 1U << second};

    /* Sides that are flush but for a little are left whole. */
    const double slack = 2e-5 * side_sum(small), x = self->half.x, y = self->half.y;
    const gz_vec3 spare =
        gz_sub(gz_v3(x + slack, y + slack, 0), gz_add(gz_abs_each(u), gz_abs_each(v)));
    int count = 4;
    count = middle.x > spare.x ? gz_cut_patch(corners, count, gz_v3(1, 0, 0), x, 0) : count;
    count = -middle.x > spare.x ? gz_cut_patch(corners, count, gz_v3(-1, 0, 0), x, 1) : count;
    count = middle.y > spare.y ? gz_cut_patch(corners, count, gz_v3(0, 1, 0), y, 2) : count;
    return -middle.y > spare.y ? gz_cut_patch(corners, count, gz_v3(0, -1, 0), y, 3) : count;
}

bool gz_stacked_boxes(const gz_convex *a, const gz_convex *b, double reach, gz_manifold *manifold) {
    const bool swapped = gz_length_squared(b->size) > gz_length_squared(a->size);
    const gz_convex *large = swapped ? b : a, *small = swapped ? a : b;
    stack self;
    double gap = 0, rival = face_up(large, small, &self, &gap);
    if (gap > reach) {
        manifold->count = 0;
        return true;
    }
    const int face = fabs(self.spans[0].z) > 0.9 ? 0 : fabs(self.spans[1].z) > 0.9 ? 1 : 2;
    if (fabs(self.spans[face].z) < least_cosine) {
        return false;
    }
    rival = gz_max(rival, gz_max(gap_along_span(&self, small, face == 2 ? 0 : face + 1),
                                 gap_along_span(&self, small, face == 0 ? 2 : face - 1)));
    const double tilt = fabs(self.spans[face].x) + fabs(self.spans[face].y);
    if (rival + 2 * tilt * side_sum(small) > gz_min(gap, 0)) {
        return false;
    }
    gz_corner corners[8];
    const int count = cut_face(&self, small, face, corners);
    gz_manifold_point spare[8];
    gz_manifold_point *points = count > GZ_MANIFOLD_POINTS ? spare : manifold->points;
    int kept = 0;
    for (int k = 0; k < count; k++) {
        const gz_vec3 at = corners[k].at;
        const gz_vec3 across = gz_add_scaled(gz_scale(self.axes[0], at.x), self.axes[1], at.y);
        const gz_vec3 on_a = gz_add_scaled(across, self.axes[2], swapped ? at.z : self.half.z);
        points[kept] = (gz_manifold_point){gz_add(large->center, on_a), at.z - self.half.z,
                                           corners[k].id | (swapped ? GZ_CORNER_OF_A : 0)};
        kept += points[kept].distance <= reach;
    }
    manifold->normal = swapped ? gz_neg(self.axes[2]) : self.axes[2];
    manifold->count = (uint32_t)kept;
    if (points == spare) {
        gz_thin_patch(spare, kept, 1e-7 * side_sum(small), manifold);
    }
    return count > 0;
}
