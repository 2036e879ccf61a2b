/* Robots in ROS's Unified Robot Description Format. read.c finds the tree of links, and add.c makes
 * bodies, shapes and joints of it, which keep the file's lines for messages. */
#pragma once

#include "base/pose.h"
#include "scene/expand/assembly.h"

typedef enum gz_urdf_joint {
    GZ_URDF_FIXED,
    GZ_URDF_REVOLUTE,
    GZ_URDF_CONTINUOUS,
    GZ_URDF_PRISMATIC,
} gz_urdf_joint;

typedef struct gz_urdf_link gz_urdf_link;
struct gz_urdf_link {
    const gz_element *element;
    const char *name;        /* As its node is called. */
    const gz_element *joint; /* To its parent; null at the root. */
    gz_urdf_joint type;
    gz_urdf_link *parent, *first_child, *next_child;
    gz_pose pose; /* In the world, with every joint at 0. */

    double mass; /* 0 if it has no inertial. */
    gz_pose principal;
    gz_vec3 moments;

    /* The link whose body carries it: itself if it has a mass, and null if it is the world. */
    gz_urdf_link *host;
    gz_open_node node;
};

typedef struct gz_urdf {
    gz_loader *loader;
    gz_urdf_link *links;  /* In the file's order. */
    gz_urdf_link **order; /* Each after its parent. */
    size_t count;
} gz_urdf;

/* Adds the nodes of a robot's tag, which has just been added to `parent`. */
graze_status gz_add_robot(gz_loader *loader, gz_component *tag, gz_open_node *parent);

/* Into the graph's `loading` arena. */
graze_status gz_read_urdf(gz_urdf *self, const gz_element *root, gz_pose base, bool fixed_base);

/* The first child of `element` with this tag, from `after` on; or null. `element` may be null. */
const gz_element *gz_urdf_child(const gz_element *element, const char *tag,
                                const gz_element *after);
/* Leaves the numbers alone if the element or the attribute is missing, unless it is `required`. */
graze_status gz_urdf_numbers(const gz_urdf *self, const gz_element *element, const char *name,
                             bool required, double *numbers, size_t count);
/* Of the `origin` within an element. */
graze_status gz_urdf_origin(const gz_urdf *self, const gz_element *element, gz_pose *pose);
/* A copy with _ for what cannot stand in a path. Null if memory runs out. */
const char *gz_urdf_name(const gz_urdf *self, const char *name);

/* Has the value GRAZE_BAD_INPUT. */
#define gz_urdf_error(self, element, ...)                                                          \
    gz_error((self)->loader->report, (element)->place, __VA_ARGS__)
