/* Parts the boxes by their longest axis, and sweeps the parts two at a time. Any two are thin along
 * the third axis, so a sweep along it tests few boxes that do not touch. */
#include "auto/rods.h"

/* The columns need only two marks. The third bars the pairs within a part from its second sweep. */
#define ALREADY_SWEPT (UINT32_C(4) << MARK_SHIFT)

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
    graze_box *taken = graze_scratch(in->host, in->count, sizeof *taken);
    REQUIRE_MEMORY(taken);
    *gave_up = false;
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
