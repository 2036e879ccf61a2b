/* LocalMinDistance's filter: it keeps a contact only where the distance is least among the
 * element's neighbours, give or take a cone. */
#pragma once

#include "method.h"

/* Whether this element accepts a contact in the direction `towards`, of any length. */
bool cone_accepts(const method *self, const gz_model *model, uint32_t element, gz_vec3 towards);
