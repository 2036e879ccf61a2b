/* BruteForceNarrowPhase: the box of every element against that of every other. */
#include <graze/narrow_phase.h>

typedef struct brute_force {
    const graze_box **boxes; /* By model. */
} brute_force;

static graze_status begin(void *instance, const graze_narrow_pass *pass) {
    brute_force *self = instance;
    self->boxes =
        (const graze_box **)graze_scratch(pass->host, pass->id_limit, sizeof *self->boxes);
    for (size_t i = 0; self->boxes && i < pass->count; i++) {
        const graze_model *model = pass->models[i];
        graze_box *boxes = graze_scratch(pass->host, model->element_count, sizeof *boxes);
        if (!boxes) {
            return GRAZE_OUT_OF_MEMORY;
        }
        for (uint32_t element = 0; element < model->element_count; element++) {
            boxes[element] = model->bounds(model, element, 0);
        }
        self->boxes[model->id] = boxes;
    }
    return self->boxes ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static void search(const void *instance, const graze_model *a, const graze_model *b, double reach,
                   graze_pair_sink *elements) {
    const graze_box *of_b = ((const brute_force *)instance)->boxes[b->id];
    for (uint32_t i = 0; i < a->element_count; i++) {
        const graze_box grown = a->bounds(a, i, reach);
        for (uint32_t k = a == b ? i + 1 : 0; k < b->element_count; k++) {
            if (graze_boxes_overlap(&grown, &of_b[k])) {
                graze_pair_sink_append(elements, i, k);
            }
        }
    }
}

GRAZE_NARROW_PHASE_FINDER(finder, .begin = begin, .search = search)
static GRAZE_COMPONENT(component, brute_force, finder, .name = "BruteForceNarrowPhase",
                       .summary = "Tests the boxes of all pairs of elements. It is the reference.");
GRAZE_PLUGIN(&component);
