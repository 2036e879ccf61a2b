/* The two ways in which a body or shape may give its turn. */
#pragma once

#include "base/pose.h"
#include "graph/component.h"

/* From the component's "orientation", which is normalised, or its "rotation"; both is an error. */
static inline graze_status gz_given_turn(const gz_component *component, const double q[4],
                                         const double degrees[3], gz_quat *turn) {
    const double largest = gz_max(gz_max(fabs(q[0]), fabs(q[1])), gz_max(fabs(q[2]), fabs(q[3])));
    *turn = gz_quat_unit((gz_quat){q[0] / largest, q[1] / largest, q[2] / largest, q[3] / largest});
    if (degrees[0] == 0 && degrees[1] == 0 && degrees[2] == 0) {
        return GRAZE_OK;
    }
    *turn = gz_quat_from_degrees(gz_load3(degrees));
    return gz_given(component, "orientation")
               ? gz_refuse(component, "give \"orientation\" or \"rotation\", not both")
               : GRAZE_OK;
}
