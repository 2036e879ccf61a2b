/* One XML file as a tree of elements, read with libxml2. */
#pragma once

#include "base/file.h"
#include "graph/component.h"

typedef struct gz_element gz_element;
struct gz_element {
    const char *tag;
    gz_setting *settings;
    uint32_t setting_count;
    gz_place place;
    gz_element *first_child, *next;

    /* Noted when it is first expanded. */
    bool looked_up;
    const gz_class *class;
    gz_element *included;
};

const char *gz_element_value(const gz_element *element, const char *name);

/* Takes over `bytes`. The elements go in `arena`, and their tags in `tag_arena`. */
graze_status gz_parse_document(gz_report *report, const char *file, gz_bytes bytes, gz_arena *arena,
                               gz_arena *tag_arena, gz_element **root);
