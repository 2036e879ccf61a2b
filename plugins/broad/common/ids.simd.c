/* Compares the ids of an array of boxes with those expected. */
#include "common/ids.h"

#include "common/box_lanes.h"

size_t AT_THIS_LEVEL(skip_same_ids)(const graze_box *boxes, const uint32_t *ids, size_t first,
                                    size_t end) {
    for (; first + IDS_AT_ONCE <= end; first += IDS_AT_ONCE) {
        ints differences = {0};
        GZ_UNROLLED for (size_t i = 0; i < IDS_AT_ONCE; i += GZ_LANES) {
            const size_t place = first + i;
            ints expected = lane_numbers() + (int32_t)place;
            if (ids) {
                expected = load_ints(ids + place);
            }
            differences |= load_box_run(boxes + place, GZ_LANES).id ^ expected;
        }
        if (gz_mask_bits(and_no_common_bit(EVERYWHERE, differences, differences)) !=
            (1U << GZ_LANES) - 1) {
            break;
        }
    }
    return first;
}
