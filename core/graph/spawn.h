/* The product of a Spawn. The loader gives it its content, and makes the copies. */
#pragma once

#include <stdint.h>

typedef struct gz_spawn {
    const struct gz_spawn_content *content; /* Until the build, this is the component's product. */
    const char *index;
    double count, every, start;
    uint64_t next; /* The copy that is due next. */
} gz_spawn;
