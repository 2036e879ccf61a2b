/* MergeVectors: joins lists of indices or of numbers. */
#include "graph/engine.h"

enum {
    MOST_INPUTS = 8
};

/* Indices are held as numbers, which a link turns back. */
typedef struct joiner {
    graze_reals inputs[MOST_INPUTS], output;
    int32_t count;
} joiner;

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    joiner *self = instance;
    size_t total = 0;
    for (int i = 0; i < self->count; i++) {
        total += self->inputs[i].count;
    }
    double *next = GZ_NEW(&engine->arena, double, total);
    GZ_NEED(next);
    self->output = (graze_reals){next, total};
    for (int i = 0; i < self->count; i++) {
        for (size_t k = 0; k < self->inputs[i].count; k++) {
            *next++ = self->inputs[i].values[k];
        }
    }
    return GRAZE_OK;
}

#define INPUT(number)                                                                              \
    GRAZE_ATTRIBUTE(joiner, inputs[(number)-1], "input" #number, GRAZE_REALS, NULL,                \
                    "List " #number ".")

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(joiner, count, "nbInputs", GRAZE_INT, "2", "How many lists there are.",
                    .max = MOST_INPUTS),
    GRAZE_ATTRIBUTE(joiner, output, "output", GRAZE_REALS, NULL, "One after another.",
                    .flags = GZ_OUTPUT),
    INPUT(1),
    INPUT(2),
    INPUT(3),
    INPUT(4),
    INPUT(5),
    INPUT(6),
    INPUT(7),
    INPUT(8),
};

GZ_COMPONENT(list_joiner, joiner, "MergeVectors", NULL, "Joins lists of indices or of numbers.",
             attributes, .role = GZ_ROLE_OTHER, .build = build);
