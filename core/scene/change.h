/* Setting attributes between steps. Each call is one epoch, and changes all that it names or none.
 */
#pragma once

#include "scene/simulation.h"

bool gz_is_changeable(const gz_class *class, const graze_attribute *attribute);
/* `key` is "Class.attribute" or "/node/component.attribute", as for an override. */
graze_status gz_set_attribute(graze_simulation *simulation, const char *key, const char *value);
/* Several of one component, which are checked together. A null `component` is the root node. */
graze_status gz_change_attributes(graze_simulation *simulation, gz_component *component,
                                  const gz_setting *settings, size_t count);
