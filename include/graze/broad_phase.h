/* The broad-phase interface: begin, add, end. */
#ifndef GRAZE_BROAD_PHASE_H
#define GRAZE_BROAD_PHASE_H

#include <graze/plugin.h>

#define GRAZE_BROAD_PHASE_ID "graze.broad_phase"
#define GRAZE_BROAD_PHASE_VERSION 1

enum {
    GRAZE_BOX_STATIC = 1,
    GRAZE_BOX_NEW = 2,
    GRAZE_BOX_UNCHANGED = 4,
};

typedef struct graze_box {
    float min[3];
    uint32_t id;
    float max[3];
    uint32_t flags;
} graze_box;

typedef struct graze_pair {
    uint32_t a, b;
} graze_pair;

#endif
