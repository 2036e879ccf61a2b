/* ImpulseResponse, as the rigid solver sees it. */
#pragma once

#include "collision/stages.h"

extern const graze_component impulse_response;

bool is_impulse_response(const gz_response *response);
