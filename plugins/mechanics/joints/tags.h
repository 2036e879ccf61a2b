#pragma once

#include "graph/engine.h"

extern const graze_component hinge_joint, slider_joint, ball_joint, distance_joint, fixed_joint,
    keyframes, urdf_model;
