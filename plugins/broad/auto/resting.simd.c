/* Tests a few changed boxes against every box of an array. */
#include "auto/resting.h"

#include "common/box_lanes.h"

static __attribute__((noinline)) void report(const intake *in, const graze_box *own,
                                             const graze_box *others, unsigned bits) {
    for (; bits; bits &= bits - 1) {
        const graze_box *other = &others[__builtin_ctz(bits)];
        if (graze_pair_wanted(in->pass, own, other)) {
            graze_pair_sink_append(in->pass->sinks[0], own->id, other->id);
        }
    }
}

void AT_THIS_LEVEL(scan_boxes)(const intake *in, const graze_box *changed, size_t count) {
    for (size_t first = 0; first < in->count; first += GZ_LANES) {
        const size_t present = smaller(in->count - first, GZ_LANES);
        const box_lanes others = load_box_run(in->boxes + first, present);
        /* Of two changed boxes, the one with the lower id finds the other. */
        const ints rank = others.id | (((others.flags & GRAZE_BOX_UNCHANGED) != 0) & INT32_MAX);
        for (const graze_box *own = changed; own < changed + count; own++) {
            gz_mask low = and_below(EVERYWHERE, splat_ints(own->id), rank), high = EVERYWHERE;
            GZ_UNROLLED for (int k = 0; k < 3; k++) {
                low = and_at_most(low, others.min[k], gz_splat(own->max[k]));
                high = and_at_most(high, gz_splat(own->min[k]), others.max[k]);
            }
            const unsigned bits = gz_mask_bits(low & high);
            if (__builtin_expect(bits, 0)) {
                report(in, own, in->boxes + first, bits & ((1U << present) - 1));
            }
        }
    }
}
