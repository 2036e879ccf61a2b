/* The kinds of state. */
#include "world/state.h"

static void integrate_points(size_t count, const double *from, const double *v, double h,
                             double *to) {
    for (size_t i = 0; i < 3 * count; i++) {
        to[i] = from[i] + v[i] * h;
    }
}

static void integrate_frames(size_t count, const double *from, const double *v, double h,
                             double *to) {
    for (size_t i = 0; i < count; i++, from += 7, v += 6, to += 7) {
        const gz_pose pose = gz_load_pose(from);
        const gz_quat turn = gz_quat_from_rotation_vector(gz_scale(gz_load3(v + 3), h));
        gz_store_pose(to, (gz_pose){gz_add_scaled(pose.position, gz_load3(v), h),
                                    gz_quat_unit(gz_quat_mul(turn, pose.rotation))});
    }
}

static void integrate_sixes(size_t count, const double *from, const double *v, double h,
                            double *to) {
    integrate_points(2 * count, from, v, h, to);
}

static const double identity[] = {0, 0, 0, 0, 0, 0, 1};

_Static_assert(GZ_STATE_KINDS == 3, "every kind needs its row");
const gz_kind gz_kinds[] = {
    {"Vec3", "Vec3 Vec3d Vec3f", 3, 3, 1, identity, integrate_points},
    {"Rigid3", "Rigid Rigid3 Rigid3d Rigid3f", 7, 6, 2, identity, integrate_frames},
    {"Vec6", "Vec6 Vec6d Vec6f", 6, 6, 2, identity, integrate_sixes},
};
