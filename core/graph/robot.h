/* The instance of a component with the role GZ_ROLE_ROBOT. The loader reads it while it expands the
 * scene, adds the robot's nodes, and then makes the component its own `product`. */
#pragma once

#include <stdbool.h>

typedef struct gz_robot_tag {
    const char *filename;
    double position[3], rotation[3];
    bool fixed_base, hold, self_collision;
} gz_robot_tag;
