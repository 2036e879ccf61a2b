/* Frozen_narrow: a narrow phase for Graze. It starts by testing the boxes of all pairs of elements. */
#include <graze/narrow_phase.h>

typedef struct state {
    graze_box **boxes; /* By model. Scratch: the host takes it back at the next `begin`. */
} state;

/* On one thread, before the searches. */
static graze_status begin(void *self, const graze_narrow_pass *pass) {
    graze_box **boxes = (graze_box **)graze_scratch(pass->host, pass->id_limit, sizeof *boxes);
    ((state *)self)->boxes = boxes;
    for (size_t i = 0; boxes && i < pass->count; i++) {
        const graze_model *model = pass->models[i];
        graze_box *own = (graze_box *)graze_scratch(pass->host, model->element_count, sizeof *own);
        if (!own) {
            return GRAZE_OUT_OF_MEMORY;
        }
        for (uint32_t element = 0; element < model->element_count; element++) {
            own[element] = model->bounds(model, element, 0);
        }
        boxes[model->id] = own;
    }
    return boxes ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

/* On many threads at once. Miss no pair within reach; the host drops extras and repeats. */
static void search(const void *self, const graze_model *a, const graze_model *b, double reach,
                   graze_pair_sink *elements) {
    const graze_box *of_b = ((const state *)self)->boxes[b->id];
    for (uint32_t i = 0; i < a->element_count; i++) {
        const graze_box grown = a->bounds(a, i, reach);
        for (uint32_t k = 0; k < b->element_count; k++) {
            if (graze_boxes_overlap(&grown, &of_b[k])) {
                graze_pair_sink_append(elements, i, k);
            }
        }
    }
}

GRAZE_NARROW_PHASE_FINDER(finder, .begin = begin, .search = search)
static GRAZE_COMPONENT(component, state, finder, .name = "Frozen_narrow",
                       .summary = "A narrow phase of my own.");
GRAZE_PLUGIN(&component);
