/* The tags that the loader itself reads, and SOFA's shorthands for several components. */
#pragma once

#include "graph/component.h"

typedef struct gz_node_attributes {
    double gravity[3];
    double dt, time;
    bool activated, sleeping;
} gz_node_attributes;

enum {
    GZ_TAG_NODE,
    GZ_TAG_PARAM,
    GZ_TAG_REPEAT,
    GZ_TAG_INCLUDE,
    GZ_LANGUAGE_TAGS
};

/* Described like components, for `graze describe` and the schema. */
extern const gz_class gz_language[GZ_LANGUAGE_TAGS];

/* One of GZ_TAG_*, or GZ_LANGUAGE_TAGS for any other. */
int gz_language_tag(const char *tag);

enum {
    GZ_SHORTHAND_PARTS = 2,
    GZ_SHORTHAND_SETTINGS = 2
};

typedef struct gz_shorthand_part {
    const char *tag;
    gz_setting settings[GZ_SHORTHAND_SETTINGS];
} gz_shorthand_part;

/* Each attribute on the tag goes to the first part that has it, or else to the first. */
typedef struct gz_shorthand {
    const char *tag;
    gz_shorthand_part parts[GZ_SHORTHAND_PARTS];
} gz_shorthand;

/* Ends with an empty row. */
extern const gz_shorthand gz_shorthands[];

const gz_shorthand *gz_find_shorthand(const char *tag);

typedef enum gz_robot_part {
    GZ_ROBOT_BODY,
    GZ_ROBOT_BOX,
    GZ_ROBOT_SPHERE,
    GZ_ROBOT_CYLINDER,
    GZ_ROBOT_HULL,
    GZ_ROBOT_HINGE,
    GZ_ROBOT_SLIDER,
    GZ_ROBOT_WELD,
    GZ_ROBOT_PARTS
} gz_robot_part;

/* The tags that a robot's file turns into. */
extern const char *const gz_robot_parts[GZ_ROBOT_PARTS];

extern const char gz_default_broad_phase[];
/* The tag that asks for libraries. */
extern const char gz_plugin_request_tag[];
/* These need no loading: what Graze lacks of one is reported where it is used. */
bool gz_is_sofa_library(const char *name);
