#include "base/pose.h"

#include "base/elementary.h"

/* Shepperd's method: start from the largest of the four parts. */
gz_quat gz_quat_from_matrix(gz_mat3 m) {
    const gz_vec3 x = m.row[0], y = m.row[1], z = m.row[2];
    const double trace = x.x + y.y + z.z;
    if (trace > 0) {
        return gz_quat_unit((gz_quat){z.y - y.z, x.z - z.x, y.x - x.y, 1 + trace});
    }
    if (x.x >= y.y && x.x >= z.z) {
        return gz_quat_unit((gz_quat){1 + 2 * x.x - trace, x.y + y.x, x.z + z.x, z.y - y.z});
    }
    if (y.y >= z.z) {
        return gz_quat_unit((gz_quat){x.y + y.x, 1 + 2 * y.y - trace, y.z + z.y, x.z - z.x});
    }
    return gz_quat_unit((gz_quat){x.z + z.x, y.z + z.y, 1 + 2 * z.z - trace, y.x - x.y});
}

gz_quat gz_quat_from_rotation_vector(gz_vec3 vector) {
    const double angle = gz_length(vector);
    const gz_vec3 part = gz_scale(vector, angle > 0 ? gz_sin(angle / 2) / angle : 0.5);
    return (gz_quat){part.x, part.y, part.z, gz_cos(angle / 2)};
}

gz_vec3 gz_quat_rotation_vector(gz_quat q) {
    const gz_vec3 part = gz_scale(gz_v3(q.x, q.y, q.z), q.w < 0 ? -1 : 1);
    const double sine = gz_length(part);
    return gz_scale(part, sine > 0 ? 2 * gz_atan2(sine, fabs(q.w)) / sine : 2);
}

gz_quat gz_quat_from_degrees(gz_vec3 degrees) {
    const gz_vec3 angles = gz_scale(degrees, GZ_PI / 180);
    const gz_quat about_x = gz_quat_from_rotation_vector(gz_v3(angles.x, 0, 0));
    const gz_quat about_y = gz_quat_from_rotation_vector(gz_v3(0, angles.y, 0));
    const gz_quat about_z = gz_quat_from_rotation_vector(gz_v3(0, 0, angles.z));
    return gz_quat_mul(about_z, gz_quat_mul(about_y, about_x));
}
