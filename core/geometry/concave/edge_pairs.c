/* Two meshes touch where a vertex meets a face or two edges cross, and each of the two lies in the
 * other's normal cone (Lozano-Perez, "Spatial planning", 1983). Across a gap, a vertex may also be
 * nearest to an edge or a vertex. Flat and hollow features never push, so no seam is felt. */
#include "geometry/concave/probe.h"

/* Sines: of edges too nearly parallel to have a sure normal, and of the shallowest notch. */
static const double parallel = 1e-6, shallow_notch = 0.02;

/* A probe and a face. */
typedef struct trial {
    const gz_probing *pass;
    gz_meeting *meeting;
    const gz_probe *probe;
    const gz_concave_mesh *base, *other;
    uint32_t triangle;
    const gz_face *face;
    gz_vec3 corners[3];
    double gap; /* The widest. */
    bool sheets;
} trial;

static inline uint32_t after(uint32_t k) {
    return k == 2 ? 0 : k + 1;
}

static inline gz_vec3 side_of(const trial *self, uint32_t j) {
    return gz_sub(self->corners[after(j)], self->corners[j]);
}

/* Unit, in the face's plane, and away from the face. */
static inline gz_vec3 away_from(const trial *self, uint32_t j) {
    return gz_scale(gz_cross(side_of(self, j), self->face->normal), self->face->inverse_lengths[j]);
}

static inline uint32_t corner_at(const gz_probe *probe, uint32_t end) {
    return end ? after(probe->side) : probe->side;
}

static inline uint32_t vertex_at(const trial *self, uint32_t end) {
    return self->other->shells.corners[3 * self->probe->triangle + corner_at(self->probe, end)];
}

static inline gz_vec3 into_other(const trial *self, gz_vec3 direction) {
    return gz_mat3_apply_transposed(self->pass->turn, direction);
}

static inline double front_of_probe(const trial *self) {
    return gz_front_of(self->meeting, !self->pass->base, self->probe->face);
}

/* Whether an end of the probe can push against `normal`. */
static bool tip_pushes(const trial *self, uint32_t end, gz_vec3 normal, double tolerance) {
    return gz_vertex_pushes(self->other, vertex_at(self, end), into_other(self, gz_neg(normal)),
                            front_of_probe(self), tolerance);
}

/* `normal` is out of the face's mesh, and `at` is on that. */
static void add_point(const trial *self, uint8_t of_face, uint8_t of_probe, gz_vec3 at,
                      gz_vec3 normal, double distance) {
    gz_meeting *meeting = self->meeting;
    const int base = self->pass->base;
    gz_mesh_point point = {at, normal, .distance = distance - (self->sheets ? meeting->margin : 0)};
    if (base == GZ_GUEST) {
        point.at = gz_add(meeting->pose.position,
                          gz_mat3_apply(meeting->turn, gz_add_scaled(at, normal, distance)));
        point.normal = gz_mat3_apply(meeting->turn, gz_neg(normal));
    }
    point.triangles[base] = self->triangle;
    point.triangles[!base] = self->probe->triangle;
    point.corners[base] = of_face;
    point.corners[!base] = of_probe;
    gz_add_point(meeting, &point);
}

/* Whether a point that is `depth` behind one side of the face is the face's to push. */
static bool lies_over(const trial *self, gz_vec3 point, double sign, double depth) {
    for (uint32_t j = 0; j < 3; j++) {
        const gz_vec3 offset = gz_sub(point, self->corners[j]);
        const double beyond = gz_dot(offset, away_from(self, j));
        if (beyond <= self->meeting->noise) {
            continue;
        }
        const gz_bend bend = self->face->bends[j];
        const double wedge = gz_min(2 * fabsf(bend.sine) / (1.0001 + bend.cosine), GZ_WIDEST_WEDGE);
        const double allowed = self->meeting->slack * gz_min(wedge, 1) + depth * wedge;
        const double inverse = self->face->inverse_lengths[j];
        const double along = gz_dot(offset, side_of(self, j)) * inverse;
        if (sign * bend.sine >= -GZ_FLAT || beyond > allowed || along < -allowed ||
            along > 1 / inverse + allowed) {
            return false;
        }
    }
    return true;
}

/* The side of a sheet that a solid's vertex belongs on is the one that its material is on. */
static double side_for(const trial *self, uint32_t end, double height) {
    const double front = gz_front_of(self->meeting, self->pass->base, self->face);
    if (front != 0 || self->sheets) {
        return front != 0 ? front : copysign(1, height);
    }
    const gz_vec3 outwards = gz_peak_normal(self->other, vertex_at(self, end));
    return copysign(1,
                    -front_of_probe(self) * gz_dot(outwards, into_other(self, self->face->normal)));
}

static void vertex_to_face(const trial *self, uint32_t end) {
    const gz_vec3 vertex = self->probe->ends[end];
    const double height = gz_dot(gz_sub(vertex, self->corners[0]), self->face->normal);
    const double sign = side_for(self, end, height), distance = sign * height;
    const gz_vec3 normal = gz_scale(self->face->normal, sign);
    if (distance >= -self->meeting->depth && distance <= self->gap &&
        tip_pushes(self, end, normal, self->other->peaks[vertex_at(self, end)].tolerance) &&
        lies_over(self, vertex, sign, gz_max(-distance, 0))) {
        add_point(self, GZ_WHOLE_FACE, (uint8_t)(1 << corner_at(self->probe, end)),
                  gz_add_scaled(vertex, normal, -distance), normal, distance);
    }
}

static void vertex_to_vertex(const trial *self, uint32_t corner, uint32_t end) {
    const gz_vec3 apart = gz_sub(self->probe->ends[end], self->corners[corner]);
    const double squared = gz_length_squared(apart), noise = self->meeting->noise;
    const gz_vec3 leaving = gz_sub(self->probe->ends[!end], self->probe->ends[end]);
    if (squared > self->gap * self->gap || squared <= noise * noise ||
        gz_dot(apart, leaving) < -noise * noise) {
        return;
    }
    const gz_vec3 normal = gz_scale(apart, 1 / sqrt(squared));
    if (gz_vertex_pushes(self->base, self->base->shells.corners[3 * self->triangle + corner],
                         normal, gz_front_of(self->meeting, GZ_HOST, self->face), GZ_FLAT) &&
        tip_pushes(self, end, normal, GZ_FLAT)) {
        add_point(self, (uint8_t)(1 << corner), (uint8_t)(1 << corner_at(self->probe, end)),
                  self->corners[corner], normal, sqrt(squared));
    }
}

static inline void vertex_to_edge(const trial *self, uint32_t j, gz_vec3 away, uint32_t end) {
    const gz_vec3 edge = side_of(self, j),
                  offset = gz_sub(self->probe->ends[end], self->corners[j]);
    const double along = gz_dot(offset, edge), length_squared = gz_length_squared(edge);
    if (along < 0 || along > length_squared) {
        const uint32_t tips = self->face->tips[self->meeting->facings[GZ_HOST]] >> 2 * j;
        if (self->pass->base == GZ_HOST && tips >> (along > 0) & 1) {
            vertex_to_vertex(self, along > 0 ? after(j) : j, end);
        }
        return;
    }
    const double beyond = gz_dot(offset, away), height = gz_dot(offset, self->face->normal);
    if (beyond <= self->meeting->noise ||
        height * height + beyond * beyond > self->gap * self->gap ||
        !gz_edge_pushes(self->face->bends[j], height, beyond, 0)) {
        return;
    }
    const gz_vec3 apart = gz_add_scaled(offset, edge, -along / length_squared);
    const double distance = gz_length(apart);
    const gz_vec3 normal = gz_scale(apart, 1 / distance);
    if (tip_pushes(self, end, normal, GZ_NEARLY_LEVEL)) {
        add_point(self, gz_corners_of_side(j), (uint8_t)(1 << corner_at(self->probe, end)),
                  gz_sub(self->probe->ends[end], apart), normal, distance);
    }
}

/* An edge that has sunk into a notch in a ridge has passed the ends of both the notch's edges. So
 * an edge goes on a little where that takes it under the surface. */
static bool lies_along(const gz_meeting *meeting, const gz_concave_mesh *mesh, uint32_t side,
                       double share, gz_vec3 direction, double depth) {
    const double beyond =
        gz_max(-share, share - 1) / mesh->faces[side / 3].inverse_lengths[side % 3];
    if (beyond <= meeting->noise + 2 * shallow_notch * depth) {
        return true;
    }
    const uint32_t end = share < 0 ? side : gz_next_side(side),
                   start = share < 0 ? gz_next_side(side) : side;
    const gz_vec3 onwards =
        gz_sub(gz_side_start(&mesh->shells, end), gz_side_start(&mesh->shells, start));
    const gz_vec3 normal = gz_peak_normal(mesh, mesh->shells.corners[end]);
    const double sinking = -gz_dot(onwards, normal) * copysign(1, gz_dot(normal, direction)) *
                           mesh->faces[side / 3].inverse_lengths[side % 3];
    return beyond <= (meeting->slack + depth) * gz_min(4 * sinking, 2) &&
           gz_rises_from(mesh, mesh->shells.corners[end], direction, shallow_notch);
}

/* As the edges come to lie along each other, the least turn swings their normal round: so their
 * tolerance falls with the `sine` between them. */
static bool edges_push(const trial *self, uint32_t j, gz_vec3 away, gz_vec3 normal, double sine) {
    const gz_bend own = self->face->bends[j];
    if (!gz_edge_pushes(own, gz_dot(normal, self->face->normal), gz_dot(normal, away),
                        sine * gz_bend_tolerance(own))) {
        return false;
    }
    const gz_probe *probe = self->probe;
    const gz_bend other = probe->face->bends[probe->side];
    const gz_vec3 up = gz_mat3_apply(self->pass->turn, probe->face->normal);
    const double out = gz_dot(normal, gz_cross(gz_sub(probe->ends[1], probe->ends[0]), up)) *
                       probe->face->inverse_lengths[probe->side];
    return gz_edge_pushes(other, -gz_dot(normal, up), -out, sine * gz_bend_tolerance(other));
}

static inline void edge_to_edge(const trial *self, uint32_t j, gz_vec3 away) {
    const gz_meeting *meeting = self->meeting;
    const gz_probe *probe = self->probe;
    const gz_vec3 u = side_of(self, j), v = gz_sub(probe->ends[1], probe->ends[0]);
    const gz_vec3 cross = gz_cross(u, v), offset = gz_sub(probe->ends[0], self->corners[j]);
    const gz_vec3 lever = gz_cross(cross, offset);
    const double squared = gz_length_squared(cross), volume = gz_dot(offset, cross);
    const double inverse_u = self->face->inverse_lengths[j];
    const double inverse_v = probe->face->inverse_lengths[probe->side];
    const double on_u = gz_dot(lever, v), on_v = gz_dot(lever, u);
    const double room = meeting->slack + 2 * meeting->depth, reach = self->pass->reach;
    if ((volume * volume > reach * reach * squared) |
        (fabs(on_u - squared / 2) >= squared * (0.5 + room * inverse_u)) |
        (fabs(on_v - squared / 2) >= squared * (0.5 + room * inverse_v))) {
        return;
    }
    const double length = sqrt(squared), sine = length * inverse_u * inverse_v;
    gz_vec3 normal = gz_scale(cross, copysign(1 / length, volume));
    if (sine < parallel) {
        return;
    }
    if (!edges_push(self, j, away, normal, sine)) {
        normal = gz_neg(normal);
        /* Edges that lean measure an overlap aslant, and overstate it. */
        const double firmness = fabs(volume) > meeting->slack * length ? GZ_NEARLY_LEVEL : 1;
        if (self->sheets || fabs(volume) > meeting->depth * length ||
            !edges_push(self, j, away, normal, sine * firmness)) {
            return;
        }
    }
    const double distance = gz_dot(offset, normal), depth = gz_max(-distance, 0);
    if (distance <= self->gap &&
        lies_along(meeting, self->base, 3 * self->triangle + j, on_u / squared, normal, depth) &&
        lies_along(meeting, self->other, 3 * probe->triangle + probe->side, on_v / squared,
                   into_other(self, gz_neg(normal)), depth)) {
        add_point(self, gz_corners_of_side(j), gz_corners_of_side(probe->side),
                  gz_add_scaled(self->corners[j], u, on_u / squared), normal, distance);
    }
}

/* The guest is taken to stand a hair askew, so that no edge lies in a face's plane. */
static void edge_through_face(const trial *self) {
    gz_meeting *meeting = self->meeting;
    const int base = self->pass->base;
    const gz_vec3 askew =
        base == GZ_HOST ? GZ_ASKEW : gz_neg(gz_mat3_apply(self->pass->turn, GZ_ASKEW));
    const gz_vec3 from = gz_add_scaled(self->probe->ends[0], askew, meeting->noise);
    const gz_vec3 edge = gz_sub(self->probe->ends[1], self->probe->ends[0]);
    const double first = gz_dot(gz_sub(from, self->corners[0]), self->face->normal);
    const double second = first + gz_dot(edge, self->face->normal);
    if ((first > 0) == (second > 0)) {
        return;
    }
    gz_cut cut = {.at = gz_add_scaled(from, edge, first / (first - second))};
    for (uint32_t j = 0; j < 3; j++) {
        if (gz_dot(gz_sub(cut.at, self->corners[j]), away_from(self, j)) > 0) {
            return;
        }
    }
    cut.at = base == GZ_HOST ? cut.at : gz_to_world(meeting->pose, cut.at);
    cut.span = gz_length(edge);
    cut.steepness = fabs(first - second) / cut.span;
    cut.triangles[base] = self->triangle;
    cut.triangles[!base] = self->probe->triangle;
    cut.corners[base] = GZ_WHOLE_FACE;
    cut.corners[!base] = gz_corners_of_side(self->probe->side);
    gz_add_cut(meeting, cut);
}

void gz_probe_face(const gz_probing *pass, const gz_probe *probe, uint32_t triangle,
                   uint32_t tries) {
    gz_meeting *meeting = pass->meeting;
    const gz_concave_mesh *base = meeting->meshes[pass->base];
    const gz_face *face = &base->faces[triangle];
    const bool sheets = face->sheet && probe->face->sheet;
    const trial self = {pass,
                        meeting,
                        probe,
                        base,
                        meeting->meshes[!pass->base],
                        triangle,
                        face,
                        {gz_mesh_corner(base, triangle, 0), gz_mesh_corner(base, triangle, 1),
                         gz_mesh_corner(base, triangle, 2)},
                        meeting->gap + (sheets ? meeting->margin : 0),
                        sheets};
    for (uint32_t ends = tries / GZ_TRY_FACE & 3; ends; ends &= ends - 1) {
        vertex_to_face(&self, (uint32_t)__builtin_ctz(ends));
    }
    for (uint32_t sides = tries / GZ_TRY_SIDE & GZ_WHOLE_FACE; sides; sides &= sides - 1) {
        const uint32_t j = (uint32_t)__builtin_ctz(sides);
        const gz_vec3 away = away_from(&self, j);
        for (uint32_t ends = probe->tips; ends; ends &= ends - 1) {
            vertex_to_edge(&self, j, away, (uint32_t)__builtin_ctz(ends));
        }
        if (pass->base == GZ_HOST) {
            edge_to_edge(&self, j, away);
        }
    }
    if (tries & GZ_TRY_CUT) {
        edge_through_face(&self);
    }
}
