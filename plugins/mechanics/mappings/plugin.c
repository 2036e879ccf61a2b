/* The mappings. */
#include <graze/plugin.h>

extern const graze_component identity_mapping, subset_mapping, barycentric_mapping, rigid_mapping;

GRAZE_PLUGIN(&identity_mapping, &subset_mapping, &barycentric_mapping, &rigid_mapping);
