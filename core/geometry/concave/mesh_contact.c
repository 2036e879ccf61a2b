/* Features give the contacts of a gap or a slight overlap. Where triangles cut each other and no
 * contact says why, the search looks deeper, up to half the bodies' thickness; beyond that the
 * features of the far sides would face each other too, and exit.c takes over. */
#include "base/hash.h"
#include "base/sort.h"
#include "geometry/concave/probe.h"

#include <float.h>

/* Shares of the smaller body's radius: how far contacts are sought round a body at rest, how deep
 * they are sought at first, and what is too small to matter. */
static const double resting_gap = 0.005, first_depth = 0.01, slack = GZ_MESH_TOLERANCE;
/* Each search goes this many times further than the last. */
static const double widening = 4;
/* The cosine between two normals that work against each other. */
static const double barring = -0.3;
static const double along_exit = 1 - 1e-6;

void gz_place_guest(gz_meeting *self, gz_vec3 shift) {
    self->pose = self->pair->pose;
    self->pose.position = gz_add(self->pose.position, shift);
    self->convex.center = self->pose.position;
}

gz_vec3 gz_inside_guest(const gz_meeting *self) {
    const gz_concave_mesh *guest = self->meshes[GZ_GUEST];
    const gz_hull *hull = self->convex.hull;
    return gz_to_world(self->pose, guest ? guest->inner : hull ? hull->middle : gz_v3(0, 0, 0));
}

void gz_search_meeting(const gz_meeting *self, double reach, gz_pair_visitor *visit,
                       void *context) {
    const gz_concave_mesh *host = self->meshes[GZ_HOST], *guest = self->meshes[GZ_GUEST];
    gz_tree_search search = {.b = &host->tree,
                             .a_in_b = &self->pose,
                             .reach = reach,
                             .visit = visit,
                             .context = context};
    gz_lone_tree lone;
    if (guest) {
        search.a = &guest->tree;
    } else if (self->convex.kind == GZ_PLANE) {
        search.cones_b = host->cones;
        search.two_sided = host->sheet_faces;
        gz_tree_find_below(&search);
        return;
    } else if (self->convex.kind == GZ_SPHERE) {
        gz_lone_tree_fit(&lone, gz_ball_bounds(self->pose.position, 0), GZ_VOLUME_AABB);
        search.a = &lone.tree;
        search.a_in_b = NULL;
        search.reach += self->convex.rounding;
    } else {
        gz_lone_tree_fit(&lone, gz_shape_bounds(self->pair->shape, GZ_POSE_IDENTITY),
                         GZ_VOLUME_AABB);
        search.a = &lone.tree;
    }
    gz_tree_find_pairs(&search, self->pair->simd);
}

static void pass_edges(gz_meeting *self, int base) {
    const gz_concave_mesh *faces = self->meshes[base], *edges = self->meshes[!base];
    const bool room = self->facings[!base] == GZ_INWARDS;
    const gz_pose pose =
        base == GZ_HOST ? self->pose : gz_pose_relative(self->pose, GZ_POSE_IDENTITY);
    const double reach = gz_max(self->gap + self->margin, self->depth);
    const double extent = faces->tree.magnitude + edges->tree.magnitude + gz_length(pose.position);
    gz_probing pass = {self,  base,
                       pose,  gz_quat_matrix(pose.rotation),
                       reach, (float)(16 * FLT_EPSILON * extent + self->noise)};
    gz_tree_search search = {room ? &edges->tree : &edges->ridge_tree,
                             &faces->pack_tree,
                             &pose,
                             reach,
                             .visit = GZ_KERNEL_FOR(self->pair->simd, gz_probe_faces),
                             .context = &pass};
    if (faces->cones && edges->cones && !room && self->facings[base] == GZ_OUTWARDS) {
        search.cones_a = edges->ridge_cones;
        search.cones_b = faces->cones;
        search.two_sided = faces->sheet_faces || edges->sheet_faces;
    }
    if (search.a->depth) {
        gz_tree_find_pairs(&search, self->pair->simd);
    }
}

/* Leaves the points that matter, and the cuts that they do not explain. */
static void gather(gz_meeting *self, double gap, double depth) {
    self->gap = gap;
    self->depth = depth;
    self->count = self->cut_count = self->cuts_seen = 0;
    self->cut_stride = 1;
    self->overflowed = false;
    if (self->meshes[GZ_GUEST]) {
        pass_edges(self, GZ_HOST);
        pass_edges(self, GZ_GUEST);
    } else {
        gz_search_meeting(self, gap + self->noise, gz_meet_convex, self);
        gz_vet_foreseen(self);
    }
    gz_dismiss_points(self);
    gz_explain_cuts(self);
}

/* What a search needs to know of either body. */
typedef struct measures {
    double radius, thickness, bulk;
    double width; /* The least of its box. */
} measures;

static double width_of(gz_aabb box) {
    const gz_vec3 size = gz_sub(box.max, box.min);
    return gz_min(size.x, gz_min(size.y, size.z));
}

static measures measures_of_mesh(const gz_concave_mesh *mesh) {
    return (measures){mesh->radius, mesh->sheet_faces ? 0 : mesh->thickness, mesh->bulk,
                      width_of(mesh->shells.box)};
}

static measures measures_of_shape(const gz_shape *shape) {
    if (shape->kind == GZ_PLANE) {
        return (measures){INFINITY, INFINITY, INFINITY, INFINITY};
    }
    const gz_aabb box = gz_shape_bounds(shape, GZ_POSE_IDENTITY);
    const double width = width_of(box);
    return (measures){gz_length(gz_sub(box.max, box.min)) / 2, width, width, width};
}

static measures measures_of_guest(const gz_mesh_pair *pair) {
    return pair->guest ? measures_of_mesh(pair->guest) : measures_of_shape(pair->shape);
}

static gz_mesh_scale scale_of(const measures of[2]) {
    const double least = gz_min(of[GZ_HOST].radius, of[GZ_GUEST].radius);
    const double size = least > 0 ? least : slack * of[GZ_HOST].radius;
    const double walls = of[GZ_HOST].thickness + of[GZ_GUEST].thickness;
    return (gz_mesh_scale){size, walls > 0 ? gz_min(slack * size, walls / 16) : slack * size,
                           of[GZ_GUEST].radius < of[GZ_HOST].radius};
}

gz_mesh_scale gz_scale_of_pair(const gz_mesh_pair *pair) {
    return scale_of((measures[]){measures_of_mesh(pair->host), measures_of_guest(pair)});
}

/* Null if there is none. */
static const gz_mesh_point *deepest_point(const gz_meeting *self) {
    const gz_mesh_point *deepest = self->points;
    for (uint32_t i = 1; i < self->count; i++) {
        deepest = self->points[i].distance < deepest->distance ? &self->points[i] : deepest;
    }
    return self->count ? deepest : NULL;
}

/* Where a point is nearly as deep as the search, its neighbour may well be deeper. */
static bool may_be_deeper(const gz_meeting *self) {
    return self->cut_count || (self->count && deepest_point(self)->distance < -self->depth / 2);
}

/* A body that is run through the other is pushed both ways, and would stay so. */
static bool is_skewered(const gz_meeting *self, double depth) {
    const gz_mesh_point *deepest = deepest_point(self);
    bool opposed = false;
    for (uint32_t i = 0; i < self->count; i++) {
        const double distance = self->points[i].distance;
        opposed |= distance < -self->slack && distance + deepest->distance < -2 * depth &&
                   gz_dot(self->points[i].normal, deepest->normal) < barring;
    }
    return opposed;
}

/* False if features cannot measure some overlap within `deepest`. */
static bool gather_deeply(gz_meeting *self, double gap, double depth, double deepest) {
    gather(self, gap, depth);
    while (self->depth < deepest && may_be_deeper(self)) {
        gather(self, gap, gz_min(widening * self->depth, deepest));
    }
    return self->cut_count == 0 && (self->depth == depth || !is_skewered(self, depth));
}

/* True if features measure the whole way out, and then leaves those alone. A convex shape has few
 * cuts, and would topple over them. */
static bool gather_along(gz_meeting *self, gz_exit exit) {
    gather(self, self->gap, exit.depth + self->slack);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        self->points[kept] = self->points[i];
        kept += gz_dot(self->points[i].normal, exit.normal) > along_exit;
    }
    self->count = kept;
    return kept && deepest_point(self)->distance < self->slack - exit.depth;
}

/* A body that is deep in a wall would topple over its contacts while they push it out, until its
 * middle is through and the way out is the other way. So it is also held there, as if by the ball
 * that fits in it. */
static void hold_middle(gz_meeting *self, const measures of[2], gz_exit exit) {
    const int who = of[GZ_GUEST].radius < of[GZ_HOST].radius ? GZ_GUEST : GZ_HOST;
    const gz_vec3 inwards = who == GZ_GUEST ? gz_neg(exit.normal) : exit.normal;
    const gz_concave_mesh *mesh = self->meshes[who];
    gz_vec3 middle;
    double reach = 0;
    if (mesh) {
        const gz_pose pose = who == GZ_GUEST ? self->pose : GZ_POSE_IDENTITY;
        const gz_vec3 own = gz_lerp(mesh->shells.box.min, mesh->shells.box.max, 0.5);
        const gz_vec3 along = gz_rotate(gz_quat_inverse(pose.rotation), inwards);
        for (uint32_t side = 0; side < 3 * mesh->shells.count; side++) {
            reach = gz_max(reach, gz_dot(gz_sub(gz_side_start(&mesh->shells, side), own), along));
        }
        middle = gz_to_world(pose, own);
    } else {
        middle = gz_inside_guest(self);
        const gz_vec3 foremost =
            gz_add(self->convex.center, gz_core_support(&self->convex, inwards));
        reach = gz_dot(gz_sub(foremost, middle), inwards) + self->convex.rounding;
    }
    const double height = reach - exit.depth,
                 distance = gz_max(height - of[who].width / 2, -exit.depth);
    if (exit.found && self->count && distance <= self->gap) {
        gz_mesh_point point = *deepest_point(self);
        point.at = gz_add_scaled(middle, inwards, who == GZ_GUEST ? height : height - distance);
        point.normal = exit.normal;
        point.distance = distance;
        point.corners[GZ_HOST] = point.corners[GZ_GUEST] = GZ_WHOLE_FACE;
        point.id = UINT16_MAX;
        gz_add_point(self, &point);
    }
}

/* Adds the way out of the cuts, and drops the contacts that would bar it. */
static void add_exit(gz_meeting *self, gz_exit exit) {
    if (!self->meshes[GZ_GUEST] && exit.found) {
        const double depth = self->depth;
        if (gather_along(self, exit)) {
            return;
        }
        gather(self, self->gap, depth);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        self->points[kept] = self->points[i];
        kept +=
            exit.depth <= 2 * self->depth || gz_dot(self->points[i].normal, exit.normal) > barring;
    }
    self->count = kept;
    for (uint32_t i = 0; i < self->cut_count; i++) {
        const gz_cut *cut = &self->cuts[i];
        gz_add_point(
            self, &(gz_mesh_point){gz_add_scaled(cut->at, exit.normal, exit.depth / 2),
                                   exit.normal,
                                   -exit.depth - self->margin,
                                   {cut->triangles[GZ_HOST], cut->triangles[GZ_GUEST]},
                                   {GZ_WHOLE_FACE, GZ_WHOLE_FACE},
                                   (uint32_t)cut->corners[GZ_HOST] << 8 | cut->corners[GZ_GUEST]});
    }
}

/* A closed mesh is a room to a body that is inside it, and has at most dipped into its walls. */
static bool gather_in_room(gz_meeting *self, const measures of[2], double gap) {
    const int room = of[GZ_GUEST].radius > of[GZ_HOST].radius ? GZ_GUEST : GZ_HOST;
    const gz_concave_mesh *walls = self->meshes[room];
    const measures *inmate = &of[!room];
    if (!walls || inmate->radius >= walls->radius || inmate->thickness > 3 * walls->bulk ||
        !gz_mesh_holds(walls, room == GZ_HOST
                                  ? gz_inside_guest(self)
                                  : gz_to_local(self->pose, self->meshes[GZ_HOST]->inner))) {
        return false;
    }
    self->facings[room] = GZ_INWARDS;
    const double depth = first_depth * self->size;
    if (!gather_deeply(self, gap, depth, gz_max(depth, inmate->bulk / 4))) {
        self->facings[room] = GZ_OUTWARDS;
    }
    return self->facings[room] == GZ_INWARDS;
}

static void begin(gz_meeting *self, const gz_mesh_pair *pair, const measures of[2]) {
    const gz_concave_mesh *host = pair->host, *guest = pair->guest;
    self->pair = pair;
    self->meshes[GZ_HOST] = host;
    self->meshes[GZ_GUEST] = guest;
    self->facings[GZ_HOST] = self->facings[GZ_GUEST] = GZ_OUTWARDS;
    self->turn = gz_quat_matrix(pair->pose.rotation);
    self->convex = guest ? (gz_convex){0} : gz_place_shape(pair->shape, pair->pose);
    gz_place_guest(self, gz_v3(0, 0, 0));
    const gz_mesh_scale scale = scale_of(of);
    self->size = scale.size;
    self->slack = scale.slack;
    const double extent = host->tree.magnitude + (guest ? guest->tree.magnitude : 0) +
                          (self->convex.kind == GZ_PLANE ? 0 : gz_length(pair->pose.position));
    self->noise = 1e-9 * self->size + 1e-13 * extent;
    self->margin =
        host->sheet_faces && guest && guest->sheet_faces ? GZ_SHEET_MARGIN * self->size : 0;
}

static uint32_t put_in_order(gz_meeting *self, gz_mesh_point *found) {
    gz_keyed order[2 * GZ_MOST_MESH_POINTS];
    for (uint32_t i = 0; i < self->count; i++) {
        gz_mesh_point *point = &self->points[i];
        const uint64_t key = (uint64_t)point->triangles[GZ_HOST] << 32 | point->triangles[GZ_GUEST];
        const uint64_t detail = (uint64_t)point->id << 16 | (uint64_t)point->corners[GZ_HOST] << 8 |
                                point->corners[GZ_GUEST];
        point->id = (uint32_t)gz_splitmix64(gz_splitmix64(key) + detail);
        order[i] = (gz_keyed){key, i};
    }
    gz_sort_by_key(order, order + GZ_MOST_MESH_POINTS, self->count);
    for (uint32_t i = 0; i < self->count; i++) {
        found[i] = self->points[order[i].index];
    }
    return self->count;
}

uint32_t gz_find_mesh_contacts(const gz_mesh_pair *pair, double travel, double reach,
                               gz_mesh_point found[GZ_MOST_MESH_POINTS]) {
    const measures of[2] = {measures_of_mesh(pair->host), measures_of_guest(pair)};
    gz_meeting self; /* Not zeroed: it is large. */
    begin(&self, pair, of);
    if (!(self.size > 0 && isfinite(self.noise))) {
        return 0;
    }
    const double walls = of[GZ_HOST].thickness + of[GZ_GUEST].thickness;
    const double depth = gz_clamp(walls / 4, self.slack, first_depth * self.size);
    const double deepest = gz_max(depth, (of[GZ_HOST].bulk + of[GZ_GUEST].bulk) / 2);
    const double gap = gz_min(travel + resting_gap * self.size, reach);
    if (!gather_in_room(&self, of, gap) && !gather_deeply(&self, gap, depth, deepest)) {
        gather(&self, gap, depth);
        const gz_exit exit = gz_find_exit(&self);
        add_exit(&self, exit);
        if (travel > 0) {
            hold_middle(&self, of, exit);
        }
    }
    if (self.count == 0 && gap < reach && pair->guest) {
        gather(&self, gz_min(gz_bound_gap(&self) + self.slack, reach), depth);
    }
    while (self.count == 0 && self.gap < reach) {
        gather(&self, gz_min(widening * self.gap, reach), depth);
    }
    gz_thin_points(&self);
    return put_in_order(&self, found);
}
