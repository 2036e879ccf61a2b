/* The mappings. */
#include <graze/plugin.h>

extern const graze_component skinning_mapping, beam_mapping, tubular_mapping, identity_mapping,
    subset_mapping, barycentric_mapping, rigid_mapping, identity_multi_mapping,
    subset_multi_mapping, floating_frame_mapping, centre_mapping, distance_mapping,
    square_distance_mapping, target_distance_mapping, plane_distance_mapping, area_mapping,
    volume_mapping, midpoint_mapping;

GRAZE_PLUGIN(&identity_mapping, &subset_mapping, &barycentric_mapping, &rigid_mapping,
             &skinning_mapping, &beam_mapping, &tubular_mapping, &identity_multi_mapping,
             &subset_multi_mapping, &floating_frame_mapping, &centre_mapping, &distance_mapping,
             &square_distance_mapping, &target_distance_mapping, &plane_distance_mapping,
             &area_mapping, &volume_mapping, &midpoint_mapping);
