/* LocalMinDistance's filter: it keeps a contact only where the distance is least among the
 * element's neighbours, give or take a cone. */
#pragma once

#include "method.h"

static inline bool has_cones(const method *self, const graze_model *points) {
    return self->cones.on && points->flags & GRAZE_MODEL_UNDER_LINES;
}

/* Whether both elements accept a contact along `towards`, from a to b and of any length. */
bool cones_accept(const method *self, const graze_model *a, const graze_model *b, graze_pair pair,
                  graze_vec3 towards);
