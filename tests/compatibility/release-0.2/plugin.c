/* A user's plugin: a component spelt out, with an attribute, memory of its own and threads. */
#include <graze/broad_phase.h>

typedef struct frozen {
    int32_t tasks;
    const graze_host *host;
    const graze_broad_pass *pass;
    graze_box *boxes;
    size_t count;
    uint64_t *passes;
} frozen;

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(frozen, tasks, "tasks", GRAZE_INT, "3", "Parts of the work.",
                    .flags = GRAZE_POSITIVE),
};

static graze_status create(void *self, const graze_host *host) {
    frozen *state = self;
    state->host = host;
    state->passes = host->allocate(host, 1, sizeof *state->passes);
    if (state->passes) {
        *state->passes = 0;
    }
    return state->passes ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static void destroy(void *self) {
    frozen *state = self;
    state->host->release(state->host, state->passes);
}

static graze_status begin(void *self, const graze_broad_pass *pass) {
    frozen *state = self;
    if ((*state->passes)++ == 0) {
        state->host->report(state->host, GRAZE_NOTE,
                            state->tasks == 5 ? "five tasks" : "first pass");
    }
    state->pass = pass;
    state->count = 0;
    state->boxes = graze_scratch(pass->host, pass->count, sizeof *state->boxes);
    return state->boxes ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static graze_status add(void *self, const graze_box *boxes, size_t count) {
    frozen *state = self;
    memcpy(state->boxes + state->count, boxes, count * sizeof *boxes);
    state->count += count;
    return GRAZE_OK;
}

static void pair_part(void *self, size_t task, uint32_t worker) {
    const frozen *state = self;
    for (size_t i = task; i < state->count; i += (size_t)state->tasks) {
        const graze_box *a = &state->boxes[i];
        for (const graze_box *b = state->boxes; b < a; b++) {
            if (graze_boxes_overlap(a, b) && graze_pair_wanted(state->pass, a, b)) {
                graze_pair_sink_append(state->pass->sinks[worker], a->id, b->id);
            }
        }
    }
}

static graze_status end(void *self, graze_pair_sink *pairs) {
    frozen *state = self;
    (void)pairs;
    state->host->parallel_for(state->host, (size_t)state->tasks, pair_part, state);
    return GRAZE_OK;
}

GRAZE_BROAD_PHASE_FINDER(find_interface, .traits = GRAZE_BROAD_EXACT | GRAZE_BROAD_SKIPS_UNCHANGED,
                         .begin = begin, .add = add, .end = end)

static const graze_component component = {.size = sizeof component,
                                          .name = "Frozen",
                                          .summary = "Tests every pair.",
                                          GRAZE_ATTRIBUTES(attributes),
                                          .instance_size = sizeof(frozen),
                                          .create = create,
                                          .destroy = destroy,
                                          .find_interface = find_interface};

GRAZE_PLUGIN(&component);
