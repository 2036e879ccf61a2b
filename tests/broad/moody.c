/* A broad phase that reports every pair, counts its boxes, and misbehaves as its attribute says. */
#include <graze/broad_phase.h>
#include <signal.h>
#include <unistd.h>

enum {
    SOUND,
    CRASH,
    QUIT,
    BLIND,
    SLOW
};

typedef struct moody {
    int32_t mood;
    const graze_broad_pass *pass;
    uint32_t *ids;
    size_t count;
} moody;

static graze_status begin(void *instance, const graze_broad_pass *pass) {
    moody *self = instance;
    *self = (moody){self->mood, pass, graze_scratch(pass->host, pass->count, sizeof(uint32_t)), 0};
    return self->ids ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static graze_status add(void *instance, const graze_box *boxes, size_t count) {
    moody *self = instance;
    for (size_t i = 0; i < count; i++) {
        self->ids[self->count++] = boxes[i].id;
    }
    return GRAZE_OK;
}

static graze_status end(void *instance, graze_pair_sink *pairs) {
    const moody *self = instance;
    if (self->mood == CRASH) {
        raise(SIGABRT);
    } else if (self->mood == QUIT) {
        _exit(0);
    } else if (self->mood == SLOW) {
        sleep(1);
    }
    for (size_t i = 0; i < self->count && self->mood != BLIND; i++) {
        for (size_t j = 0; j < i; j++) {
            graze_pair_sink_append(pairs, self->ids[i], self->ids[j]);
        }
    }
    graze_count(self->pass, "boxes, seen", (double)self->count);
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(moody, mood, "mood", GRAZE_CHOICE, "sound", "How it misbehaves.",
                    .choices = "sound crash quit blind slow"),
};

GRAZE_BROAD_PHASE_FINDER(find, .begin = begin, .add = add, .end = end)

static const graze_component component = {.size = sizeof component,
                                          .name = "Moody",
                                          .summary = "For tests.",
                                          GRAZE_ATTRIBUTES(attributes),
                                          .instance_size = sizeof(moody),
                                          .find_interface = find};

GRAZE_PLUGIN(&component);
