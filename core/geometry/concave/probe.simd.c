/* Tests an edge against the planes of eight faces at once, and leaves few for the exact tests. */
#include "geometry/concave/probe.h"
#include "geometry/tree/tree_lanes.h"

/* The pass's lengths, each with room for rounding. */
typedef struct limits {
    gz_lanes depth, reach, rounding, wedge;
    gz_lanes inset; /* How far within a side the partner of its edge may be. */
} limits;

GZ_INLINE gz_lanes height_over(const float plane[4][GZ_TREE_WIDTH], gz_lanes3 point) {
    return gz_dot3(gz_load_rows(plane), point) - gz_load_aligned(plane[3]);
}

/* Sets, for each of the GZ_TRIES, the lanes that need it. Returns the lanes that need any. */
GZ_INLINE uint32_t sift(const gz_probing *self, const limits *most, const gz_probe *probe,
                        const gz_lanes3 ends[2], const gz_face_pack *pack, uint32_t lanes,
                        uint32_t tries[GZ_TRIES]) {
    const gz_lanes heights[2] = {height_over(pack->planes[3], ends[0]),
                                 height_over(pack->planes[3], ends[1])};
    const gz_lanes low = gz_lanes_min(heights[0], heights[1]),
                   high = gz_lanes_max(heights[0], heights[1]);
    lanes &= ~gz_bits_above(gz_lanes_max(low, -high), most->reach);
    if (!lanes) {
        return 0;
    }
    const gz_facing facing = self->meeting->facings[self->base];
    gz_lanes beyond[3][2], outside = gz_splat(-INFINITY);
    GZ_UNROLLED
    for (int j = 0; j < 3; j++) {
        beyond[j][0] = height_over(pack->planes[j], ends[0]);
        beyond[j][1] = height_over(pack->planes[j], ends[1]);
        outside = gz_lanes_max(outside, gz_lanes_min(beyond[j][0], beyond[j][1]));
    }
    lanes &= ~gz_bits_above(outside, most->reach);
    if (!lanes) {
        return 0;
    }
    const uint32_t one_sided = facing == GZ_OUTWARDS ? ~(uint32_t)pack->sheets : 0;
    uint32_t any = tries[GZ_TRIES - 1] =
        lanes & ~gz_bits_above(gz_lanes_max(gz_lanes_max(low, -high), outside), most->rounding);
    uint32_t tips_near[2] = {0, 0};
    GZ_UNROLLED
    for (int end = 0; end < 2; end++) {
        tries[end] = 0;
        if (probe->tips >> end & 1) {
            const gz_lanes aside =
                gz_lanes_max(gz_lanes_max(beyond[0][end], beyond[1][end]), beyond[2][end]);
            const gz_lanes depth = -heights[end];
            const gz_lanes sunk =
                facing == GZ_OUTWARDS && !pack->sheets ? depth : gz_lanes_abs(depth);
            const gz_lanes wedge = most->wedge + GZ_WIDEST_WEDGE * gz_lanes_max(sunk, gz_splat(0));
            tips_near[end] = ~gz_bits_above(gz_lanes_max(gz_lanes_abs(depth), aside), most->reach);
            any |= tries[end] = lanes & tips_near[end] & ~gz_bits_above(aside, wedge) &
                                (pack->valleys[facing] | ~gz_bits_above(aside, most->rounding)) &
                                ~(one_sided & gz_bits_above(depth, most->depth));
        }
    }
    /* Only an edge that turns by more than a right angle pushes behind its face. */
    lanes &= ~(one_sided & ~(uint32_t)pack->acute & gz_bits_above(-high, most->inset));
    GZ_UNROLLED
    for (int j = 0; j < 3; j++) {
        const uint32_t near =
            self->base == GZ_HOST
                ? gz_bits_above(gz_lanes_max(beyond[j][0], beyond[j][1]), -most->inset)
                : (tips_near[0] & gz_bits_above(beyond[j][0], -most->rounding)) |
                      (tips_near[1] & gz_bits_above(beyond[j][1], -most->rounding));
        any |= tries[2 + j] = lanes & near & pack->sides[facing][j];
    }
    return any;
}

GZ_INLINE gz_probe place_probe(const gz_probing *self, const gz_concave_mesh *mesh, uint32_t side) {
    const gz_face *face = &mesh->faces[side / 3];
    const gz_vec3 from = gz_side_start(&mesh->shells, side);
    const gz_vec3 to = gz_side_start(&mesh->shells, gz_next_side(side));
    return (gz_probe){side / 3,
                      side % 3,
                      face->tips[self->meeting->facings[!self->base]] >> 2 * (side % 3) & 3,
                      face,
                      {gz_add(self->pose.position, gz_mat3_apply(self->turn, from)),
                       gz_add(self->pose.position, gz_mat3_apply(self->turn, to))}};
}

/* The pairs all have one `a`, and those of one pack come together. */
GZ_INLINE void pass_edge(const gz_probing *self, const limits *most, uint32_t side,
                         const gz_element_pair *pairs, size_t count) {
    const gz_concave_mesh *base = self->meeting->meshes[self->base];
    const gz_probe probe = place_probe(self, self->meeting->meshes[!self->base], side);
    const gz_lanes3 ends[2] = {gz_splat3(probe.ends[0]), gz_splat3(probe.ends[1])};
    for (size_t i = 0; i < count;) {
        const size_t pack = pairs[i].b / GZ_TREE_WIDTH;
        uint32_t lanes = 0, tries[GZ_TRIES];
        for (; i < count && pairs[i].b / GZ_TREE_WIDTH == pack; i++) {
            lanes |= 1U << pairs[i].b % GZ_TREE_WIDTH;
        }
        for (lanes = sift(self, most, &probe, ends, &base->face_packs[pack], lanes, tries); lanes;
             lanes &= lanes - 1) {
            const uint32_t lane = (uint32_t)__builtin_ctz(lanes);
            uint32_t own = 0;
            GZ_UNROLLED
            for (int k = 0; k < GZ_TRIES; k++) {
                own |= (tries[k] >> lane & 1) << k;
            }
            gz_probe_face(self, &probe, base->tree.order[pack * GZ_TREE_WIDTH + lane], own);
        }
    }
}

bool GZ_KERNEL(gz_probe_faces)(void *probing, const gz_element_pair *pairs, size_t count) {
    const gz_probing *self = probing;
    const gz_meeting *meeting = self->meeting;
    const gz_concave_mesh *mesh = meeting->meshes[!self->base];
    const gz_lanes rounding = gz_splat(self->rounding);
    const double gap = meeting->gap + meeting->margin;
    const limits most = {(float)meeting->depth + rounding, (float)self->reach + rounding, rounding,
                         (float)meeting->slack + GZ_WIDEST_WEDGE * rounding,
                         (float)gz_max(meeting->depth, GZ_MOST_LEAN * gap) + rounding};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pairs[end].a == pairs[first].a) {
            end++;
        }
        if (meeting->facings[!self->base] == GZ_OUTWARDS) {
            pass_edge(self, &most, mesh->ridges[pairs[first].a], pairs + first, end - first);
            continue;
        }
        const uint32_t triangle = mesh->tree.order[pairs[first].a];
        for (uint32_t left = mesh->faces[triangle].sides[GZ_INWARDS]; left; left &= left - 1) {
            pass_edge(self, &most, 3 * triangle + (uint32_t)__builtin_ctz(left), pairs + first,
                      end - first);
        }
    }
    return true;
}
