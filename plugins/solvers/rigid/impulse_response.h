/* ImpulseResponse, as the rigid solver sees it. */
#pragma once

#include "step/stages.h"

extern const graze_component impulse_response;
