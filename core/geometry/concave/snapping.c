#include "geometry/concave/snapping.h"

/* The pitch of the grid, as a share of what is too small to matter. */
static const double pitch_of_slack = 0.25;
/* Travels are rounded up to this many steps for each doubling. */
static const double travel_steps = 8;
/* The cosine between the normals of two crossing edges, at the two poses, unless they lie along
 * each other. */
static const double same_crossing = 1 - 1e-5;

bool gz_can_snap(const gz_mesh_pair *pair) {
    return pair->guest || pair->shape->kind == GZ_BOX || pair->shape->kind == GZ_HULL ||
           pair->shape->kind == GZ_PLANE;
}

static gz_vec3 middle_of(const gz_concave_mesh *mesh) {
    return gz_lerp(mesh->shells.box.min, mesh->shells.box.max, 0.5);
}

/* Adding zero drops the sign of a zero, so that equal results have equal bits. */
static double snap(double value, double pitch) {
    return rint(value / pitch) * pitch + 0.0;
}

/* Of the smaller body in the frame of the larger, about its `middle`. */
static gz_pose snap_pose(gz_pose pose, gz_vec3 middle, double pitch, double size) {
    const gz_quat q = pose.rotation;
    const double half_angle = pitch / size / 2;
    const gz_quat turn = gz_quat_unit((gz_quat){snap(q.x, half_angle), snap(q.y, half_angle),
                                                snap(q.z, half_angle), snap(q.w, half_angle)});
    const gz_vec3 at = gz_to_world(pose, middle);
    const gz_vec3 snapped = {snap(at.x, pitch), snap(at.y, pitch), snap(at.z, pitch)};
    return (gz_pose){gz_sub(snapped, gz_rotate(turn, middle)), turn};
}

static double round_up(double travel) {
    int exponent;
    const double share = frexp(travel, &exponent);
    return ldexp(ceil(share * 2 * travel_steps) / (2 * travel_steps), exponent);
}

gz_snapped_search gz_snap_search(const gz_mesh_pair *pair, gz_mesh_scale scale, double travel,
                                 double beyond) {
    const double pitch = pitch_of_slack * scale.slack, most_error = 2 * pitch;
    if (!(pitch > 0)) {
        return (gz_snapped_search){pair->pose, travel, travel + beyond};
    }
    gz_snapped_search search = {.travel = round_up(travel + most_error)};
    search.reach = search.travel + beyond;
    if (scale.guest_is_smaller) {
        const gz_hull *hull = pair->guest ? NULL : pair->shape->hull;
        const gz_vec3 middle = pair->guest ? middle_of(pair->guest)
                               : hull      ? hull->middle
                                           : gz_v3(0, 0, 0);
        search.pose = snap_pose(pair->pose, middle, pitch, scale.size);
    } else {
        const gz_pose host = snap_pose(gz_pose_relative(pair->pose, GZ_POSE_IDENTITY),
                                       middle_of(pair->host), pitch, scale.size);
        search.pose = gz_pose_relative(host, GZ_POSE_IDENTITY);
    }
    return search;
}

static bool is_edge(uint8_t corners) {
    return corners != GZ_WHOLE_FACE && (corners & (corners - 1));
}

static gz_vec3 edge_of(const gz_concave_mesh *mesh, uint32_t triangle, uint8_t corners) {
    const uint32_t first = corners & 1 ? 0 : 1, second = corners & 4 ? 2 : 1;
    return gz_sub(gz_mesh_corner(mesh, triangle, second), gz_mesh_corner(mesh, triangle, first));
}

/* A face keeps its own normal, and two edges the one across both. */
static gz_vec3 carried_normal(const gz_mesh_pair *pair, const gz_mesh_point *point, gz_quat turn) {
    if (point->corners[0] == GZ_WHOLE_FACE) {
        return point->normal;
    }
    if (is_edge(point->corners[0]) && is_edge(point->corners[1])) {
        const gz_vec3 own = edge_of(pair->guest, point->triangles[1], point->corners[1]);
        const gz_vec3 across =
            gz_unit_or(gz_cross(edge_of(pair->host, point->triangles[0], point->corners[0]),
                                gz_rotate(pair->pose.rotation, own)),
                       point->normal);
        const double cosine = gz_dot(across, point->normal);
        if (fabs(cosine) > same_crossing) {
            return gz_scale(across, copysign(1, cosine));
        }
    }
    return gz_rotate(turn, point->normal);
}

uint32_t gz_carry_points(const gz_mesh_pair *pair, gz_pose found_at, double reach,
                         gz_mesh_point *points, uint32_t count) {
    const gz_pose move = gz_pose_mul(pair->pose, gz_pose_relative(found_at, GZ_POSE_IDENTITY));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        gz_mesh_point point = points[i];
        const gz_vec3 on_guest =
            gz_to_world(move, gz_add_scaled(point.at, point.normal, point.distance));
        point.normal = carried_normal(pair, &point, move.rotation);
        point.distance = gz_dot(gz_sub(on_guest, point.at), point.normal);
        if (point.corners[0] == GZ_WHOLE_FACE) {
            point.at = gz_add_scaled(on_guest, point.normal, -point.distance);
        }
        points[kept] = point;
        kept += point.distance <= reach;
    }
    return kept;
}
