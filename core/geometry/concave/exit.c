/* The way out of an overlap that is too deep for features to measure. The guest is moved along
 * each of a few likely directions until the surfaces no longer cut each other. */
#include "geometry/concave/meeting.h"
#include "geometry/convex/distance.h"

enum {
    MOST_VOTED = 32,
    MOST_TRIED = 8,
    BISECTIONS = 8,
};

static const double same_direction = 0.995; /* A cosine. */
/* A fine mesh's triangles part after a short move, so each is at least this share of the last. */
static const double least_growth = 0.5;
static const double slight_overlap = 0.03; /* Of the smaller body's radius. */

typedef struct ballot {
    gz_vec3 directions[MOST_VOTED], sum;
    uint32_t votes[MOST_VOTED], count;
} ballot;

static void vote(ballot *self, gz_vec3 direction) {
    uint32_t i = 0;
    while (i < self->count && gz_dot(self->directions[i], direction) < same_direction) {
        i++;
    }
    if (i == self->count && i < MOST_VOTED) {
        self->directions[self->count++] = direction;
    }
    if (i < MOST_VOTED) {
        self->votes[i]++;
    }
    self->sum = gz_add(self->sum, direction);
}

static void vote_for_face(ballot *box, const gz_meeting *self, int who, uint32_t triangle) {
    const gz_vec3 normal = gz_scale(gz_normal_of(self, who, triangle), who == GZ_HOST ? 1 : -1);
    const double front = gz_front_of(self, who, &self->meshes[who]->faces[triangle]);
    vote(box, front < 0 ? gz_neg(normal) : normal);
    if (front == 0) {
        vote(box, gz_neg(normal));
    }
}

typedef struct trial {
    gz_meeting *meeting;
    gz_vec3 direction;
    gz_aabb region; /* Cuts that are far from it do not count. */
    bool slight;    /* It seeks a short move, which may end in a tight place. */
    double moved;
    double further; /* To part all that still cut each other; 0 if none does. */
    double enough;  /* The search stops once `further` is more. */
    ballot box;
} trial;

static double travel_along(const gz_convex *host, const gz_convex *guest, gz_vec3 axis,
                           gz_vec3 direction) {
    axis = gz_unit_or(axis, direction);
    const double rate = gz_dot(axis, direction);
    return fabs(rate) > 1e-6
               ? -gz_gap_along(host, guest, rate > 0 ? axis : gz_neg(axis)) / fabs(rate)
               : INFINITY;
}

/* By the separating axes. It may give up once that is known to be under `known`. */
static double travel_to_part(const gz_convex *host, const gz_convex *guest, gz_vec3 other_normal,
                             gz_vec3 direction, double known) {
    double least = gz_min(travel_along(host, guest, gz_triangle_normal(host), direction),
                          travel_along(host, guest, other_normal, direction));
    const int others = guest->kind == GZ_TRIANGLE || guest->kind == GZ_BOX ? 3 : 0;
    for (int k = 0; k < others && least > known; k++) {
        const gz_vec3 edge = guest->kind == GZ_BOX
                                 ? guest->axes[k]
                                 : gz_sub(guest->corners[(k + 1) % 3], guest->corners[k]);
        least = gz_min(least, travel_along(host, guest, edge, direction));
        for (int j = 0; j < 3; j++) {
            const gz_vec3 side = gz_sub(host->corners[(j + 1) % 3], host->corners[j]);
            least = gz_min(least, travel_along(host, guest, gz_cross(side, edge), direction));
        }
    }
    return gz_min(least, travel_along(host, guest, direction, direction));
}

static bool is_in_region(const trial *self, const gz_vec3 corners[3]) {
    gz_aabb box = GZ_EMPTY_AABB;
    for (int k = 0; k < 3; k++) {
        box = gz_aabb_with(box, corners[k]);
    }
    const gz_vec3 apart =
        gz_max_each(gz_sub(box.min, self->region.max), gz_sub(self->region.min, box.max));
    return gz_max(apart.x, gz_max(apart.y, apart.z)) <= 4 * self->moved + self->meeting->depth;
}

/* Where a triangle meets a plane, given its corners' heights. False if it does not. */
static bool chord_of(const gz_vec3 corners[3], gz_vec3 shift, gz_vec3 on_plane, gz_vec3 normal,
                     gz_vec3 ends[2]) {
    double heights[3];
    for (uint32_t k = 0; k < 3; k++) {
        heights[k] = gz_dot(gz_add(gz_sub(corners[k], on_plane), shift), normal);
    }
    int count = 0;
    for (uint32_t k = 0; k < 3; k++) {
        const double here = heights[k], next = heights[(k + 1) % 3];
        if ((here > 0) != (next > 0)) {
            ends[count++] = gz_lerp(corners[k], corners[(k + 1) % 3], here / (here - next));
        }
    }
    return count > 0;
}

/* The guest is taken to stand a hair askew, so that no face lies in another's plane. */
static bool triangles_cut(const gz_meeting *self, const gz_vec3 host[3], gz_vec3 host_normal,
                          const gz_vec3 guest[3], gz_vec3 guest_normal) {
    const gz_vec3 shift = gz_scale(GZ_ASKEW, self->noise);
    gz_vec3 of_host[2], of_guest[2];
    if (!chord_of(guest, shift, host[0], host_normal, of_guest) ||
        !chord_of(host, gz_neg(shift), guest[0], guest_normal, of_host)) {
        return false;
    }
    const gz_vec3 line = gz_sub(of_host[1], of_host[0]);
    const double first = gz_dot(gz_add(gz_sub(of_guest[0], of_host[0]), shift), line);
    const double second = gz_dot(gz_add(gz_sub(of_guest[1], of_host[0]), shift), line);
    const double squared = gz_length_squared(line);
    const double from = gz_max(gz_min(first, second), 0),
                 to = gz_min(gz_max(first, second), squared);
    return from < to;
}

/* Sets `normal` to one that may separate the two. */
static bool still_cut(const trial *self, gz_element_pair pair, gz_vec3 *normal) {
    const gz_meeting *meeting = self->meeting;
    const gz_vec3 host_normal = gz_normal_of(meeting, GZ_HOST, pair.b);
    gz_vec3 host[3], guest[3];
    for (uint32_t k = 0; k < 3; k++) {
        host[k] = gz_corner_of(meeting, GZ_HOST, pair.b, k);
    }
    if (gz_length_squared(host_normal) == 0 || !is_in_region(self, host)) {
        return false;
    }
    if (!meeting->meshes[GZ_GUEST]) {
        const gz_convex triangle = gz_place_corners(host, 3);
        gz_separation nearest = {0};
        gz_distance_within(&triangle, &meeting->convex, 0, &nearest);
        *normal = nearest.normal;
        return nearest.distance < -meeting->noise;
    }
    for (uint32_t k = 0; k < 3; k++) {
        guest[k] = gz_corner_of(meeting, GZ_GUEST, pair.a, k);
    }
    *normal = gz_normal_of(meeting, GZ_GUEST, pair.a);
    return triangles_cut(meeting, host, host_normal, guest, *normal) && is_in_region(self, guest);
}

static bool measure_cuts(void *context, const gz_element_pair *pairs, size_t count) {
    trial *self = context;
    for (size_t i = 0; i < count && self->further <= self->enough; i++) {
        gz_vec3 normal;
        if (still_cut(self, pairs[i], &normal)) {
            const gz_convex host = gz_piece_of(self->meeting, GZ_HOST, pairs[i].b);
            const gz_convex guest = gz_piece_of(self->meeting, GZ_GUEST, pairs[i].a);
            const double travel =
                travel_to_part(&host, &guest, normal, self->direction, self->further);
            self->further = gz_max(self->further, gz_max(travel, 0) + 4 * self->meeting->noise);
        }
    }
    return self->further <= self->enough;
}

static bool count_votes(void *context, const gz_element_pair *pairs, size_t count) {
    trial *self = context;
    for (size_t i = 0; i < count; i++) {
        gz_vec3 normal;
        if (!still_cut(self, pairs[i], &normal)) {
            continue;
        }
        vote_for_face(&self->box, self->meeting, GZ_HOST, pairs[i].b);
        if (self->meeting->meshes[GZ_GUEST]) {
            vote_for_face(&self->box, self->meeting, GZ_GUEST, pairs[i].a);
        } else {
            vote(&self->box, normal);
        }
    }
    return true;
}

/* A body that has sunk wholly into the other cuts nothing either. */
static bool is_swallowed(const gz_meeting *self) {
    const gz_concave_mesh *host = self->meshes[GZ_HOST], *guest = self->meshes[GZ_GUEST];
    if (self->facings[GZ_HOST] == GZ_INWARDS || self->facings[GZ_GUEST] == GZ_INWARDS) {
        return false;
    }
    return gz_mesh_holds(host, gz_inside_guest(self)) ||
           (guest && gz_mesh_holds(guest, gz_to_local(self->pose, host->inner)));
}

static bool overlaps_after(trial *self, double moved, double enough) {
    self->enough = enough;
    gz_place_guest(self->meeting, gz_scale(self->direction, moved));
    self->moved = moved;
    self->further = 0;
    gz_search_meeting(self->meeting, self->meeting->noise, measure_cuts, self);
    if (self->further == 0 && is_swallowed(self->meeting)) {
        self->further = least_growth * self->meeting->size;
    }
    return self->further > 0;
}

static double stride_at(const trial *self, double moved) {
    const gz_meeting *meeting = self->meeting;
    return gz_max(least_growth * gz_max(moved, meeting->depth),
                  self->slight ? 0 : slight_overlap * meeting->size);
}

/* The next place from `from` on where nothing overlaps; INFINITY if it is `limit` or more. */
static double next_clearing(trial *self, double from, double limit) {
    /* Between triangles the travel that parts them is exact; else it may be too long. */
    const bool exact = self->meeting->meshes[GZ_GUEST];
    double low = from, high = from, guess = from;
    while (overlaps_after(self, high, stride_at(self, high))) {
        guess = high + self->further;
        low = exact ? guess : high;
        if (!(low < limit)) {
            return INFINITY;
        }
        high = gz_max(low, high + stride_at(self, high));
    }
    for (int i = 0; i < BISECTIONS && high > low && low < limit; i++) {
        /* The guess is the answer for most coarse meshes. */
        const double middle = i == 0 && guess < high ? guess : (low + high) / 2;
        if (overlaps_after(self, middle, 0)) {
            low = gz_min(middle + (exact ? self->further : 0), high);
        } else {
            high = middle;
        }
    }
    return high;
}

/* A clearing narrower than a stride is hit from one place and missed from the next, and would lead
 * the bodies to and fro. So for a long move it never counts. */
static void try_direction(trial *self, gz_vec3 direction, gz_exit *best) {
    self->direction = direction;
    if (self->slight && best->found && overlaps_after(self, best->depth, 0)) {
        return;
    }
    double depth = next_clearing(self, 0, best->depth);
    while (!self->slight && depth < best->depth &&
           overlaps_after(self, depth + stride_at(self, depth), 0)) {
        depth = next_clearing(self, depth + stride_at(self, depth), best->depth);
    }
    *best = depth < best->depth ? (gz_exit){direction, depth, true} : *best;
}

/* The best of the directions that the cut faces look in; `limit` deep if none is shorter. */
static gz_exit try_directions(trial *self, double limit) {
    gz_meeting *meeting = self->meeting;
    ballot *box = &self->box;
    gz_search_meeting(meeting, meeting->noise, count_votes, self);
    const gz_vec3 mean = gz_unit_or(box->sum, box->count ? box->directions[0] : GZ_ASKEW);
    gz_exit best = {mean, limit, false};
    for (uint32_t tried = 0; tried < MOST_TRIED && tried < box->count; tried++) {
        /* Many votes, for a direction near that of all. */
        uint32_t next = 0;
        double most = -1;
        for (uint32_t i = 0; i < box->count; i++) {
            const double worth = box->votes[i] * (3 + gz_dot(box->directions[i], mean));
            next = worth > most ? i : next;
            most = gz_max(most, worth);
        }
        box->votes[next] = 0;
        try_direction(self, box->directions[next], &best);
    }
    try_direction(self, mean, &best);
    gz_place_guest(meeting, gz_v3(0, 0, 0));
    return best;
}

/* A slight overlap need only be undone where it is: the bodies may be held elsewhere. A deep one
 * must part them wholly, or the way out of one place would lead into another. */
gz_exit gz_find_exit(gz_meeting *self) {
    trial nearby = {self, .region = GZ_EMPTY_AABB, .slight = true};
    for (uint32_t i = 0; i < self->cut_count; i++) {
        nearby.region = gz_aabb_with(nearby.region, self->cuts[i].at);
    }
    const gz_exit slight = try_directions(&nearby, slight_overlap * self->size);
    if (slight.found) {
        return slight;
    }
    const gz_concave_mesh *guest = self->meshes[GZ_GUEST];
    const double other = guest ? guest->radius : gz_convex_radius(&self->convex);
    trial whole = {self, .region = gz_ball_bounds(gz_v3(0, 0, 0), INFINITY)};
    gz_exit best = try_directions(&whole, 2 * (self->meshes[GZ_HOST]->radius + other));
    /* The faces that are cut change as the bodies part, and might lead them to and fro. The axes
     * do not change. */
    for (int k = 0; k < 12; k++) {
        const gz_vec3 axis = gz_mat3_column(k < 6 ? GZ_MAT3_IDENTITY : self->turn, k % 3);
        try_direction(&whole, k % 6 < 3 ? axis : gz_neg(axis), &best);
    }
    gz_place_guest(self, gz_v3(0, 0, 0));
    return best;
}
