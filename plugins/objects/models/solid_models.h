/* What the models of solids share. */
#pragma once

#include "model_tag.h"

/* One shape for each element, of the model's kind and with no size yet. */
graze_status allocate_shapes(const draft *self, gz_shape **shapes);
/* Makes the model a sphere, box or ellipsoid around the tag's file. `size` names the attribute
 * that the file replaces. */
graze_status fit_around_file(const draft *self, const char *size);
