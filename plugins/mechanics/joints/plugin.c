#include "tags.h"

GRAZE_PLUGIN(&hinge_joint, &slider_joint, &ball_joint, &distance_joint, &fixed_joint, &keyframes,
             &urdf_model);
