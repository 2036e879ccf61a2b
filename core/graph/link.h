/* Following the paths that start with @. */
#pragma once

#include "graph/graph.h"

/* The component and the attribute's name in a link such as "@../loader.position". `attribute` is
 * null if the link names none. */
graze_status gz_follow_attribute_link(const gz_component *from, const char *link,
                                      gz_component **target, const char **attribute);
/* As gz_follow_link, but null in place of an error. */
gz_component *gz_link_target(const gz_component *from, const char *link, gz_role role);
