/* The pass before libxml2. It mends, with a warning, the few faults that SOFA's parser lets through
 * and its scenes therefore have, and refuses a DOCTYPE and too deep a nesting. libxml2's own
 * recovery is no substitute, as it drops content. */
#pragma once

#include "base/array.h"
#include "base/report.h"

enum {
    GZ_DEEPEST_NESTING = 256
};

typedef struct gz_repaired {
    GZ_ARRAY(char) text; /* Without comments and declarations, but with every line break. */
    /* The line at which each start tag begins. libxml2 gives where it ends, and only to 65,535. */
    GZ_ARRAY(uint32_t) tag_lines;
} gz_repaired;

/* `text` is UTF-8. The caller frees the arrays, also after a failure. */
graze_status gz_repair_xml(gz_report *report, const char *file, const char *text,
                           gz_repaired *repaired);
