#include "scene/language.h"

#include <string.h>

static const graze_attribute node_attributes[] = {
    GRAZE_ATTRIBUTE(gz_node_attributes, gravity, "gravity", GRAZE_REAL, "0 -9.81 0",
                    "Only the root's counts; a Gravity component sets it for a subtree.",
                    .unit = "m/s^2", .width = 3),
    GRAZE_ATTRIBUTE(gz_node_attributes, dt, "dt", GRAZE_REAL, "0.01",
                    "The time step. Only the root's counts.", .unit = "s",
                    .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(gz_node_attributes, time, "time", GRAZE_REAL, "0",
                    "The time at the start. Only the root's counts.", .unit = "s"),
    GRAZE_ATTRIBUTE(gz_node_attributes, activated, "activated", GRAZE_BOOL, "true",
                    "False leaves the subtree out of the simulation."),
    GRAZE_ATTRIBUTE(gz_node_attributes, sleeping, "sleeping", GRAZE_BOOL, "false",
                    "True leaves the subtree out of the simulation."),
    GZ_INERT("animate depend canChangeSleepingState multiThreadSimulation"),
};

static const gz_node_attributes node_defaults = {
    .gravity = {0, -9.81, 0}, .dt = 0.01, .activated = true};

static const graze_attribute param_attributes[] = {
    {.name = "name", .type = GRAZE_TEXT, .help = "What {...} expressions and --set call it."},
    {.name = "value",
     .type = GRAZE_TEXT,
     .help = "A number, an expression of earlier Params, or a text."},
};

static const graze_attribute repeat_attributes[] = {
    {.name = "index", .type = GRAZE_TEXT, .help = "The name of the counter, which starts at 0."},
    {.name = "count", .type = GRAZE_INT, .help = "How many times."},
};

static const graze_attribute include_attributes[] = {
    {.name = "href", .type = GRAZE_FILE, .help = "The file whose root is inserted here."},
    {.name = "name", .type = GRAZE_TEXT, .help = "A new name for that root."},
};

const gz_class gz_language[GZ_LANGUAGE_TAGS] = {
    [GZ_TAG_NODE] = {.about = {.name = "Node",
                               .summary = "Holds components and other nodes.",
                               GRAZE_ATTRIBUTES(node_attributes),
                               .instance_size = sizeof node_defaults},
                     .bundled = true,
                     .defaults = &node_defaults},
    [GZ_TAG_PARAM] = {.about = {.name = "Param",
                                .summary = "Names a value for the rest of its node.",
                                GRAZE_ATTRIBUTES(param_attributes)}},
    [GZ_TAG_REPEAT] = {.about = {.name = "Repeat",
                                 .summary = "Inserts its content again and again.",
                                 GRAZE_ATTRIBUTES(repeat_attributes)}},
    [GZ_TAG_INCLUDE] = {.about = {.name = "include",
                                  .summary =
                                      "Inserts another file. Any other attribute replaces "
                                      "its namesake on each included component that has one.",
                                  GRAZE_ATTRIBUTES(include_attributes)}},
};

int gz_language_tag(const char *tag) {
    int index = 0;
    while (index < GZ_LANGUAGE_TAGS && strcmp(gz_language[index].about.name, tag) != 0) {
        index++;
    }
    return index;
}
