/* LocalMinDistance's filter: it keeps a contact only where the distance is least among the
 * element's neighbours, give or take a cone. */
#pragma once

#include "method.h"

static inline bool has_cones(const method *self, const graze_model *points) {
    return self->cones.on && points->flags & GRAZE_MODEL_UNDER_LINES;
}

/* Whether this element accepts a contact in the direction `towards`, of any length. */
bool cone_accepts(const method *self, const graze_model *model, uint32_t element,
                  graze_vec3 towards);
