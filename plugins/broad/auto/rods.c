/* Parts the boxes by their longest axis, and sweeps the parts two at a time. Any two are thin along
 * the third axis, so a sweep along it tests few boxes that do not touch. */
#include "auto/rods.h"

#include <math.h>

/* The columns need only two marks. The third bars the pairs within a part from its second sweep. */
#define ALREADY_SWEPT (UINT32_C(4) << MARK_SHIFT)

enum {
    SAMPLED_BOXES = 64,
    FEWEST_RODS = 8, /* Of those. With fewer, the tree is faster. */
    ROD_ASPECT = 4,
};

static bool has_many_rods(const intake *in) {
    size_t rods = 0;
    for (size_t i = 0; i < SAMPLED_BOXES; i++) {
        const graze_box *box = &in->boxes[sample_place(i, in->count)];
        float shortest = INFINITY, longest = 0;
        for (int k = 0; k < 3; k++) {
            const float size = box->max[k] - box->min[k];
            shortest = size < shortest ? size : shortest;
            longest = size > longest ? size : longest;
        }
        rods += longest > ROD_ASPECT * shortest;
    }
    return rods >= FEWEST_RODS;
}

static unsigned longest_axis(const graze_box *box) {
    const float x = box->max[0] - box->min[0], y = box->max[1] - box->min[1];
    const float z = box->max[2] - box->min[2];
    const bool is_y = (y > x) & (y >= z), is_z = (z > x) & (z > y); /* Branches would mispredict. */
    return is_y + 2U * is_z;
}

/* All but those that are longest along `thin`. */
static size_t take_two_parts(const intake *in, unsigned thin, graze_box *taken) {
    const unsigned guest = (thin + 1) % 3;
    size_t count = 0;
    for (size_t i = 0; i < in->count; i++) {
        const unsigned part = longest_axis(&in->boxes[i]);
        taken[count] = in->boxes[i];
        taken[count].flags = in->boxes[i].flags | ALREADY_SWEPT * (part == guest);
        count += part != thin;
    }
    return count;
}

graze_status sweep_rods(const intake *in, double most_cycles, bool *gave_up) {
    if ((*gave_up = !has_many_rods(in))) {
        return GRAZE_OK;
    }
    graze_box *taken = graze_scratch(in->host, in->count, sizeof *taken);
    REQUIRE_MEMORY(taken);
    for (unsigned thin = 0; thin < 3 && !*gave_up; thin++) {
        const intake two = with_boxes(in, taken, take_two_parts(in, thin, taken));
        if (two.count) {
            const survey found = survey_boxes(two.boxes, two.count);
            grid layout = plan_grid(&found, two.count, in->host->simd, 1);
            REQUIRE_MEMORY(sweep_columns(&two, &layout, most_cycles, NULL, gave_up) == GRAZE_OK);
        }
    }
    return GRAZE_OK;
}
