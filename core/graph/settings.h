/* Filling an instance from what the scene wrote: values, files, links and `src`. */
#pragma once

#include "graph/graph.h"

/* Reports every fault that it can. Builds the components that values are linked to. */
graze_status gz_apply_settings(gz_component *component);
/* Reads one value as if the scene had written it in place of the old one. */
graze_status gz_apply_again(gz_component *component, const graze_attribute *attribute,
                            const char *value);
/* For a component that is never built: warns of each file that it names and that is missing. */
graze_status gz_warn_of_missing_files(const gz_component *component);

/* Accepted on every tag, and of no effect unless the component's table has the name. */
#define GZ_COMMON_ATTRIBUTES "name template src tags printLog bbox listening componentState color"

/* With their texts. Null if memory runs out. */
gz_setting *gz_copy_settings(gz_arena *arena, const gz_setting *settings, uint32_t count);
/* Whether its settings are read after it is loaded: a loader that a later edit may yet need, or a
 * model whose response names them as $variables$. */
bool gz_keeps_settings(const gz_component *component);
