/* From an exporter's attributes to the values that they name.
 *
 * It works in `prepare`, when all is built, so an exporter never changes the order of the builds.
 */
#pragma once

#include "graph/exporter.h"

/* Whether the link or "component.attribute" leads to a visual component, which is never built. */
bool names_a_picture(const gz_component *asker, const char *text);
/* A link such as "@dofs.position", or else a list of this type and width. */
graze_status read_field(gz_component *asker, const char *attribute, const char *text,
                        graze_attribute row, gz_export_field *field);
/* Words such as "dofs.velocity" and "name=dofs.velocity". `text` may be null. */
graze_status read_fields(gz_component *asker, const char *text, gz_export_fields *fields);
