/* Tests an edge against the planes of eight faces at once, and leaves few for the exact tests. */
#include "geometry/concave/probe.h"
#include "geometry/tree/tree_lanes.h"

#include <float.h>
#include <string.h>

/* The pass's lengths, each with room for rounding. */
typedef struct limits {
    gz_lanes depth, reach, rounding, wedge, notch;
    gz_lanes inset; /* How far within a side the partner of its edge may be. */
} limits;

GZ_INLINE gz_lanes height_over(const float plane[4][GZ_TREE_WIDTH], gz_lanes3 point) {
    return gz_dot3(gz_load_rows(plane), point) - gz_load_aligned(plane[3]);
}

/* A probe's ends in the frame of a side: beyond it, above its face, and along it from its middle.
 */
typedef struct section {
    gz_lanes out[2], up[2], along[2];
    gz_lanes half, cosine, sine;
} section;

GZ_INLINE section section_of(const gz_face_pack *pack, int j, const gz_lanes3 ends[2],
                             const gz_lanes out[2], const gz_lanes up[2]) {
    const gz_lanes3 side = gz_cross3(gz_load_rows(pack->planes[3]), gz_load_rows(pack->planes[j]));
    const gz_lanes middle = gz_load_aligned(pack->middles[j]);
    return (section){{out[0], out[1]},
                     {up[0], up[1]},
                     {gz_dot3(side, ends[0]) - middle, gz_dot3(side, ends[1]) - middle},
                     gz_load_aligned(pack->halves[j]),
                     gz_load_aligned(pack->cosines[j]),
                     gz_load_aligned(pack->sines[j])};
}

/* The lanes where a point is further than `room` out of the wedge in which the side can push. */
GZ_INLINE uint32_t out_of_wedge(const section *seen, gz_lanes out, gz_lanes up, gz_lanes room) {
    return gz_bits_above(gz_lanes_max(-out, out * seen->cosine - up * seen->sine), room);
}

/* The lanes where the probe may pass the side, between the ends of both. */
GZ_INLINE uint32_t crosses_side(const limits *most, const section *seen, const gz_probe *probe) {
    const float inverse = probe->face->inverse_lengths[probe->side], length = 1 / inverse;
    const gz_lanes out = seen->out[1] - seen->out[0], up = seen->up[1] - seen->up[0];
    const gz_lanes along = seen->along[1] - seen->along[0];
    const gz_lanes squared = out * out + up * up, rate = 1 / (squared + FLT_MIN);
    const gz_lanes share = -(seen->out[0] * out + seen->up[0] * up) * rate;
    /* Of that share. It grows without bound as the two come to lie along each other. */
    const gz_lanes doubt = 4 * most->rounding * ((most->reach + length) * rate);
    const gz_lanes at_out = seen->out[0] + share * out, at_up = seen->up[0] + share * up;
    const gz_lanes distance = gz_lanes_sqrt(at_out * at_out + at_up * at_up),
                   error = doubt * length;
    const gz_lanes room = most->notch + error;
    return ~(gz_bits_above(gz_lanes_abs(share - 0.5F), 0.5F + room * inverse) |
             gz_bits_above(gz_lanes_abs(seen->along[0] + share * along), seen->half + room) |
             gz_bits_above(distance, most->reach + error) |
             (gz_bits_above(distance, most->depth + error) &
              out_of_wedge(seen, at_out, at_up, GZ_MOST_LEAN * distance + 2 * error)));
}

/* The lanes where an end of the probe may be nearest to the side, or to one of the `corners`. */
GZ_INLINE uint32_t faces_side(const limits *most, const section *seen, const gz_probe *probe,
                              int end, uint32_t corners) {
    const float length = 1 / probe->face->inverse_lengths[probe->side];
    const gz_lanes out = seen->out[end], up = seen->up[end];
    const gz_lanes past = gz_lanes_max(gz_lanes_abs(seen->along[end]) - seen->half, gz_splat(0));
    const gz_lanes distance = gz_lanes_sqrt(out * out + up * up + past * past);
    const gz_lanes nearing = out * (out - seen->out[!end]) + up * (up - seen->up[!end]) -
                             past * gz_lanes_abs(seen->along[1] - seen->along[0]);
    const gz_lanes level =
        GZ_NEARLY_LEVEL * distance * length + 4 * most->rounding * (distance + length);
    return ~(gz_bits_above(distance, most->reach) |
             (~corners & gz_bits_above(past, most->rounding)) |
             out_of_wedge(seen, out, up, 2 * most->rounding) | gz_bits_above(nearing, level));
}

/* The lanes where the probe may meet the face's plane within its three sides. */
GZ_INLINE uint32_t cuts_face(const limits *most, const gz_lanes heights[2],
                             const gz_lanes beyond[3][2]) {
    const gz_lanes first = gz_lanes_abs(heights[0]), second = gz_lanes_abs(heights[1]);
    gz_lanes outside = gz_splat(-INFINITY);
    GZ_UNROLLED
    for (int j = 0; j < 3; j++) {
        const gz_lanes size = gz_lanes_abs(beyond[j][0]) + gz_lanes_abs(beyond[j][1]);
        outside = gz_lanes_max(outside, beyond[j][0] * second + beyond[j][1] * first -
                                            4 * most->rounding * size);
    }
    return ~gz_bits_above(outside, 4 * most->rounding * (first + second + most->rounding));
}

/* Two edges can push each other only if the arcs of their normals cross on the Gauss map
 * (Gregorius, "The separating axis test between convex polyhedra", 2013). These are the lanes where
 * the arc of a side reaches the probe's great circle: the probe rises over just one of its faces.
 */
GZ_INLINE uint32_t spans_side(const limits *most, const gz_face_pack *pack, int j, gz_lanes out,
                              gz_lanes up, float inverse_length) {
    const gz_lanes sine = gz_load_aligned(pack->sines[j]);
    const gz_lanes across = up * gz_load_aligned(pack->cosines[j]) + out * sine;
    const gz_lanes room =
        gz_load_aligned(pack->leans[j]) * ((out * out + up * up) * inverse_length) +
        8 * most->rounding;
    return ~gz_bits_above(gz_lanes_max(gz_lanes_min(up, across), -gz_lanes_max(up, across)), room);
}

/* Sets, for each of the GZ_TRIES, the lanes that need it. Returns the lanes that need any. */
GZ_INLINE uint32_t sift(const gz_probing *self, const limits *most, const gz_probe *probe,
                        const gz_lanes3 ends[2], const gz_face_pack *pack, uint32_t lanes,
                        uint32_t tries[GZ_TRIES]) {
    const gz_lanes heights[2] = {height_over(pack->planes[3], ends[0]),
                                 height_over(pack->planes[3], ends[1])};
    const gz_lanes low = gz_lanes_min(heights[0], heights[1]),
                   high = gz_lanes_max(heights[0], heights[1]);
    const gz_facing facing = self->meeting->facings[self->base];
    gz_lanes beyond[3][2], outside = gz_lanes_max(low, -high);
    GZ_UNROLLED
    for (int j = 0; j < 3; j++) {
        beyond[j][0] = height_over(pack->planes[j], ends[0]);
        beyond[j][1] = height_over(pack->planes[j], ends[1]);
        outside = gz_lanes_max(outside, gz_lanes_min(beyond[j][0], beyond[j][1]));
    }
    uint32_t any = lanes & ~gz_bits_above(outside, most->rounding);
    any = tries[GZ_TRIES - 1] = any ? any & cuts_face(most, heights, beyond) : 0;
    lanes &= probe->tips || self->base == GZ_HOST ? ~gz_bits_above(outside, most->reach) : 0;
    if (!lanes) {
        memset(tries, 0, (GZ_TRIES - 1) * sizeof *tries);
        return any;
    }
    const uint32_t one_sided = facing == GZ_OUTWARDS ? ~(uint32_t)pack->sheets : 0;
    const float inverse_length = probe->face->inverse_lengths[probe->side];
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
            /* A vertex does not push if its edge runs down from it. */
            const uint32_t hidden =
                gz_bits_above(heights[end] - heights[!end], probe->drops[end] + 2 * most->rounding);
            tips_near[end] = ~gz_bits_above(gz_lanes_max(gz_lanes_abs(depth), aside), most->reach);
            any |= tries[end] = lanes & tips_near[end] & ~gz_bits_above(aside, wedge) &
                                (pack->valleys[facing] | ~gz_bits_above(aside, most->rounding)) &
                                ~(one_sided & (hidden | gz_bits_above(depth, most->depth)));
        }
    }
    /* Only an edge that turns by more than a right angle pushes behind its face. */
    lanes &= ~(one_sided & ~(uint32_t)pack->acute & gz_bits_above(-high, most->inset));
    GZ_UNROLLED
    for (int j = 0; j < 3; j++) {
        const uint32_t tips[2] = {tips_near[0] & gz_bits_above(beyond[j][0], -most->rounding),
                                  tips_near[1] & gz_bits_above(beyond[j][1], -most->rounding)};
        const uint32_t edge =
            self->base == GZ_HOST
                ? gz_bits_above(gz_lanes_max(beyond[j][0], beyond[j][1]), -most->inset) &
                      spans_side(most, pack, j, beyond[j][1] - beyond[j][0],
                                 heights[1] - heights[0], inverse_length)
                : 0;
        const uint32_t near = lanes & pack->sides[facing][j] & (tips[0] | tips[1] | edge);
        tries[2 + j] = 0;
        if (near) {
            const section seen = section_of(pack, j, ends, beyond[j], heights);
            tries[2 + j] = near & edge ? edge & crosses_side(most, &seen, probe) : 0;
            for (int end = 0; end < 2; end++) {
                const uint32_t corners = self->base == GZ_HOST ? pack->tipped[j] : 0;
                tries[2 + j] |=
                    near & tips[end] ? tips[end] & faces_side(most, &seen, probe, end, corners) : 0;
            }
            any |= tries[2 + j] &= near;
        }
    }
    return any;
}

GZ_INLINE gz_probe place_probe(const gz_probing *self, const gz_concave_mesh *mesh, uint32_t side) {
    const gz_face *face = &mesh->faces[side / 3];
    const gz_vec3 from = gz_side_start(&mesh->shells, side);
    const gz_vec3 to = gz_side_start(&mesh->shells, gz_next_side(side));
    const float length = 1.001F / face->inverse_lengths[side % 3];
    return (gz_probe){side / 3,
                      side % 3,
                      face->tips[self->meeting->facings[!self->base]] >> 2 * (side % 3) & 3,
                      face,
                      {gz_add(self->pose.position, gz_mat3_apply(self->turn, from)),
                       gz_add(self->pose.position, gz_mat3_apply(self->turn, to))},
                      {length * mesh->peaks[mesh->shells.corners[side]].tolerance,
                       length * mesh->peaks[mesh->shells.corners[gz_next_side(side)]].tolerance}};
}

/* The pairs all have one `a`. */
GZ_INLINE void pass_edge(const gz_probing *self, const limits *most, uint32_t side,
                         const gz_element_pair *pairs, size_t count) {
    const gz_concave_mesh *base = self->meeting->meshes[self->base];
    const gz_probe probe = place_probe(self, self->meeting->meshes[!self->base], side);
    const gz_lanes3 ends[2] = {gz_splat3(probe.ends[0]), gz_splat3(probe.ends[1])};
    for (size_t i = 0; i < count; i++) {
        const uint32_t pack = pairs[i].b;
        uint32_t lanes = gz_live_lanes(base->tree.levels, pack), tries[GZ_TRIES];
        for (lanes = sift(self, most, &probe, ends, &base->face_packs[pack], lanes, tries); lanes;
             lanes &= lanes - 1) {
            const uint32_t lane = (uint32_t)__builtin_ctz(lanes);
            uint32_t own = 0;
            GZ_UNROLLED
            for (int k = 0; k < GZ_TRIES; k++) {
                own |= (tries[k] >> lane & 1) << k;
            }
            gz_probe_face(self, &probe, base->tree.order[(size_t)pack * GZ_TREE_WIDTH + lane], own);
        }
    }
}

bool GZ_KERNEL(gz_probe_faces)(void *probing, const gz_element_pair *pairs, size_t count) {
    const gz_probing *self = probing;
    const gz_meeting *meeting = self->meeting;
    const gz_concave_mesh *mesh = meeting->meshes[!self->base];
    const gz_lanes rounding = gz_splat(self->rounding);
    const double gap = meeting->gap + meeting->margin;
    const limits most = {(float)meeting->depth + rounding,
                         (float)self->reach + rounding,
                         rounding,
                         (float)meeting->slack + GZ_WIDEST_WEDGE * rounding,
                         (float)(meeting->slack + 2 * meeting->depth) + rounding,
                         (float)gz_max(meeting->depth, GZ_MOST_LEAN * gap) + rounding};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pairs[end].a == pairs[first].a) {
            end++;
        }
        if (meeting->facings[!self->base] == GZ_OUTWARDS) {
            pass_edge(self, &most, mesh->ridges[pairs[first].a], pairs + first, end - first);
            continue;
        }
        const uint32_t triangle = pairs[first].a;
        for (uint32_t left = mesh->faces[triangle].sides[GZ_INWARDS]; left; left &= left - 1) {
            pass_edge(self, &most, 3 * triangle + (uint32_t)__builtin_ctz(left), pairs + first,
                      end - first);
        }
    }
    return true;
}
