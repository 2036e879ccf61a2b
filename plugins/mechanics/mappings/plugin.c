/* The mappings. */
#include <graze/plugin.h>

extern const graze_component skinning_mapping, beam_mapping, tubular_mapping, identity_mapping,
    subset_mapping, barycentric_mapping, rigid_mapping;

GRAZE_PLUGIN(&identity_mapping, &subset_mapping, &barycentric_mapping, &rigid_mapping,
             &skinning_mapping, &beam_mapping, &tubular_mapping);
