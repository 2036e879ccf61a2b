/* How a contact travels over a plugin's shape, which tells no curvature: by how its nearest edge or
 * point moves as the normal tilts. */
#include "sizes.h"

#include "geometry/convex/feature.h"

/* Only a face that lies flat is shown. */
static const double flat_cosine = 1 - 1e-6;
/* Over a smooth surface half the tilt goes half the way, within this share. Else it has jumped to
 * another corner. */
static const double smooth = 0.25;

static gz_feature feature_towards(const gz_convex *shape, gz_vec3 outwards, gz_vec3 tilt) {
    gz_feature found;
    gz_find_feature(shape, tilted_by(outwards, tilt), flat_cosine, gz_v3(0, 0, 0), &found);
    return found;
}

bool lies_flat(const gz_convex *shape, gz_vec3 outwards, double least_cosine) {
    gz_feature found;
    gz_find_feature(shape, outwards, least_cosine, gz_v3(0, 0, 0), &found);
    return found.count > 2;
}

static gz_vec3 point_on(const gz_feature *feature, double share) {
    return gz_lerp(feature->corners[0].at, feature->corners[feature->count > 1].at, share);
}

gz_vec3 way_over_supported(const gz_convex *shape, gz_vec3 outwards, gz_vec3 tilt, gz_vec3 point) {
    const gz_feature now = feature_towards(shape, outwards, gz_v3(0, 0, 0)),
                     half = feature_towards(shape, outwards, gz_scale(tilt, 0.5)),
                     whole = feature_towards(shape, outwards, tilt);
    if (half.count != now.count || whole.count != now.count) {
        return gz_v3(0, 0, 0);
    }
    const gz_vec3 edge = gz_sub(point_on(&now, 1), now.corners[0].at);
    const double along = gz_dot(gz_sub(point, now.corners[0].at), edge);
    const double share = along > 0 ? gz_min(along / gz_length_squared(edge), 1) : 0;
    const gz_vec3 start = point_on(&now, share), way = gz_sub(point_on(&whole, share), start);
    const gz_vec3 uneven = gz_add_scaled(gz_sub(point_on(&half, share), start), way, -0.5);
    return gz_length(uneven) <= smooth * gz_length(way)
               ? gz_add_scaled(way, outwards, -gz_dot(way, outwards))
               : gz_v3(0, 0, 0);
}
