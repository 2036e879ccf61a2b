/* From all the points at which two surfaces face each other, to the few that hold them apart. */
#include "geometry/concave/meeting.h"
#include "geometry/convex/patch.h"

#include <string.h>

enum {
    MOST_ANCHORS = 16,
    UNSORTED = UINT8_MAX,
};

/* Cosines between normals: of one patch, of one anchor, and of ways out that are not the same. */
static const double same_patch = 0.9995, same_anchor = 0.99, other_way = 0.9;

/* A round shape has few points, and would be lifted by each facet that it was not shown. */
static const double same_if_round = 1 - 1e-5;

/* Points are alike if their normals are within `cosine`, and their gaps within `band` or a like
 * share of the narrower. All overlaps count as no gap. */
typedef struct likeness {
    double cosine, band;
} likeness;

/* Labels each point with its group, and lists the deepest of each, from the deepest on. Returns
 * how many there are, or one more than `most` if that leaves some unsorted. */
static uint32_t group_points(const gz_meeting *self, likeness alike, uint32_t most, uint8_t *labels,
                             uint32_t *seeds) {
    const gz_mesh_point *points = self->points;
    uint32_t seed = 0, count = 0;
    memset(labels, UNSORTED, self->count);
    for (uint32_t i = 1; i < self->count; i++) {
        seed = points[i].distance < points[seed].distance ? i : seed;
    }
    for (; seed < self->count && count < most; count++) {
        const gz_mesh_point *first = &points[seeds[count] = seed];
        const double limit = gz_max(first->distance, 0) + gz_max(2 * first->distance, alike.band);
        double least = INFINITY;
        labels[seed] = (uint8_t)count;
        seed = GZ_NONE;
        for (uint32_t i = 0; i < self->count; i++) {
            if (labels[i] != UNSORTED) {
                continue;
            }
            if (points[i].distance <= limit &&
                gz_dot(points[i].normal, first->normal) >= alike.cosine) {
                labels[i] = (uint8_t)count;
            } else if (points[i].distance < least) {
                least = points[i].distance;
                seed = i;
            }
        }
    }
    return count + (seed < self->count);
}

/* How far some corners of a triangle, or the convex guest, reach along `direction`. */
static double reach_of(const gz_meeting *self, int who, uint32_t triangle, uint32_t corners,
                       gz_vec3 direction) {
    if (!self->meshes[who]) {
        const gz_convex *guest = &self->convex;
        return gz_dot(gz_add(guest->center, gz_core_support(guest, direction)), direction) +
               guest->rounding;
    }
    double most = -INFINITY;
    for (; corners; corners &= corners - 1) {
        const gz_vec3 corner = gz_corner_of(self, who, triangle, (uint32_t)__builtin_ctz(corners));
        most = gz_max(most, gz_dot(corner, direction));
    }
    return most;
}

/* An anchor has a plane on each body. If another point's features lie behind those planes, to part
 * the bodies at the anchor parts them there too. The other is then needless if it is a deeper way
 * out of one overlap, as is the side of a table to a box that has sunk into its top; and it is a
 * ghost if it lies flush with a plane, as does the far rim of a crack. */
static bool is_dismissed_by(const gz_meeting *self, const gz_mesh_point *point,
                            const gz_mesh_point *anchor) {
    const gz_vec3 up = anchor->normal;
    const double cosine = gz_dot(point->normal, up), slack = self->slack;
    const bool rolls = self->convex.rounding > 0 && point->corners[GZ_HOST] != GZ_WHOLE_FACE;
    const double level = gz_dot(anchor->at, up), here = gz_dot(point->at, up) - level;
    if (cosine > (rolls ? 1 - 1e-12 : other_way) || here > slack ||
        here + point->distance * cosine < anchor->distance - slack) {
        return false;
    }
    const double of_host =
        reach_of(self, GZ_HOST, point->triangles[GZ_HOST], point->corners[GZ_HOST], up) - level;
    const double of_guest =
        reach_of(self, GZ_GUEST, point->triangles[GZ_GUEST], point->corners[GZ_GUEST], gz_neg(up)) +
        level + anchor->distance;
    if (of_host > slack || of_guest > slack) {
        return false;
    }
    const double overlap = of_host + of_guest - anchor->distance;
    const bool flush = of_host >= -slack || (self->meshes[GZ_GUEST] && of_guest >= -slack);
    return (point->distance < 0 && -point->distance > overlap && cosine <= other_way) ||
           (flush && cosine > -other_way &&
            anchor->distance <= point->distance + (cosine <= other_way ? slack : 0));
}

/* The shallowest overlaps are the first anchors, and then the narrowest gaps. */
void gz_dismiss_points(gz_meeting *self) {
    if (self->count < 2 || self->convex.kind == GZ_PLANE) {
        return;
    }
    uint8_t labels[GZ_MOST_GATHERED];
    bool dismissed[GZ_MOST_GATHERED];
    uint32_t seeds[MOST_ANCHORS], overlaps = 0;
    uint32_t count =
        group_points(self, (likeness){same_anchor, INFINITY}, MOST_ANCHORS, labels, seeds);
    count -= count > MOST_ANCHORS;
    memset(dismissed, false, self->count);
    while (overlaps < count && self->points[seeds[overlaps]].distance < 0) {
        overlaps++;
    }
    for (uint32_t turn = 0; turn < count; turn++) {
        const uint32_t anchor = seeds[turn < overlaps ? overlaps - 1 - turn : turn];
        for (uint32_t i = 0; i < self->count && !dismissed[anchor]; i++) {
            dismissed[i] =
                dismissed[i] || is_dismissed_by(self, &self->points[i], &self->points[anchor]);
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        self->points[kept] = self->points[i];
        kept += !dismissed[i];
    }
    self->count = kept;
}

/* Marks the points of one patch that span the most. */
static void choose_points(const gz_meeting *self, const uint8_t *labels, uint32_t seed,
                          bool *chosen) {
    gz_manifold_point members[GZ_MOST_GATHERED];
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (labels[i] == labels[seed]) {
            members[count++] = (gz_manifold_point){self->points[i].at, self->points[i].distance, i};
        }
    }
    gz_manifold outline = {.normal = self->points[seed].normal};
    gz_thin_patch(members, (int)count, 1e-7 * self->size, &outline);
    /* The deepest comes on top of the outline, which then stays the same as the patch rocks. */
    for (uint32_t k = 0; k < outline.count && outline.reshaped; k++) {
        outline.points[k] = outline.corners[k];
        chosen[seed] = true;
    }
    const double same_place = 0.1 * self->slack;
    for (uint32_t k = 0; k < outline.count; k++) {
        /* The deepest may have taken the place and the id of another. */
        const gz_manifold_point *point = &outline.points[k];
        const bool is_seed = point->distance == self->points[seed].distance &&
                             point->distance != self->points[point->id].distance;
        bool repeats = false;
        for (uint32_t j = 0; j < outline.count; j++) {
            const gz_manifold_point *other = &outline.points[j];
            repeats |=
                gz_length_squared(gz_sub(other->on_a, point->on_a)) <= same_place * same_place &&
                (other->distance < point->distance ||
                 (other->distance == point->distance && j < k));
        }
        chosen[is_seed ? seed : point->id] |= !repeats;
    }
}

/* Surfaces that fit each other, as a pin does its hole, touch with very many normals. Their
 * patches are widened until they are few, so that no side is left unheld. */
static void keep_chosen_and_patches(gz_meeting *self, bool *chosen) {
    uint8_t labels[GZ_MOST_GATHERED];
    uint32_t seeds[GZ_MOST_PATCHES], count;
    likeness alike = {self->convex.rounding > 0 ? same_if_round : same_patch, self->slack};
    while ((count = group_points(self, alike, GZ_MOST_PATCHES, labels, seeds)) > GZ_MOST_PATCHES) {
        alike = (likeness){1 - 3 * (1 - alike.cosine), 2 * alike.band + self->noise};
    }
    for (uint32_t patch = 0; patch < count; patch++) {
        choose_points(self, labels, seeds[patch], chosen);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        self->points[kept] = self->points[i];
        kept += chosen[i];
    }
    self->count = kept;
}

void gz_thin_points(gz_meeting *self) {
    bool chosen[GZ_MOST_GATHERED];
    memset(chosen, false, self->count);
    keep_chosen_and_patches(self, chosen);
}

static bool overlaps(const gz_meeting *self, const gz_mesh_point *point) {
    return point->distance <= 4 * self->noise;
}

/* Overlaps may fill up to half the list, as each may have cuts beside it to explain. */
static void make_room(gz_meeting *self) {
    gz_dismiss_points(self);
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        count += overlaps(self, &self->points[i]);
    }
    bool chosen[GZ_MOST_GATHERED];
    for (uint32_t i = 0, seen = 0; i < self->count; i++) {
        chosen[i] =
            overlaps(self, &self->points[i]) && (count <= GZ_MOST_GATHERED / 2 || seen++ % 2);
    }
    keep_chosen_and_patches(self, chosen);
    self->overflowed = true;
}

void gz_add_point(gz_meeting *self, const gz_mesh_point *point) {
    if (self->count == GZ_MOST_GATHERED) {
        make_room(self);
    }
    self->points[self->count] = *point;
    self->count += isfinite(point->distance) && gz_length_squared(point->normal) > 0.5;
}

/* Whenever the list fills, every other cut is dropped, from it and from those to come. */
void gz_add_cut(gz_meeting *self, gz_cut cut) {
    if (self->cuts_seen++ & (self->cut_stride - 1)) {
        return;
    }
    if (self->cut_count == GZ_MOST_CROSSINGS) {
        self->cut_count /= 2;
        self->cut_stride *= 2;
        for (size_t i = 0; i < self->cut_count; i++) {
            self->cuts[i] = self->cuts[2 * i];
        }
    }
    self->cuts[self->cut_count++] = cut;
}

/* Whether the cut is on the rim of the overlap that this point measures: beside it; or else in its
 * plane, no further off than the cut's slope allows, and between pieces that overlap no deeper than
 * the meeting looks. */
static bool explains(const gz_meeting *self, const gz_mesh_point *point, const gz_cut *cut) {
    const double curving = 0.2; /* The rim of a curved overlap leaves the plane at this slope. */
    const gz_vec3 offset = gz_sub(cut->at, point->at);
    const double length = gz_length(offset);
    if (length <= 2 * gz_min(self->depth, -point->distance + 10 * self->slack)) {
        return true;
    }
    const bool too_far =
        (length - 2 * cut->span) * cut->steepness > 4 * (self->slack - point->distance);
    if ((too_far && !self->overflowed) ||
        fabs(gz_dot(offset, point->normal)) > self->depth + curving * length) {
        return false;
    }
    const double overlap =
        reach_of(self, GZ_HOST, cut->triangles[GZ_HOST], cut->corners[GZ_HOST], point->normal) +
        reach_of(self, GZ_GUEST, cut->triangles[GZ_GUEST], cut->corners[GZ_GUEST],
                 gz_neg(point->normal));
    return overlap <= self->depth * (self->overflowed ? 4 : 1);
}

/* Whether the move that undoes the point's overlap also undoes most of a deep cut. If not, the
 * convex guest is run through that triangle, and the point would only lead it astray. */
static bool relieves(const gz_meeting *self, const gz_mesh_point *point, const gz_cut *cut) {
    if (cut->depth <= 4 * self->slack) {
        return true;
    }
    const gz_convex triangle = gz_piece_of(self, GZ_HOST, cut->triangles[GZ_HOST]);
    gz_convex moved = self->convex;
    moved.center = gz_add_scaled(moved.center, point->normal, -point->distance);
    gz_separation left;
    return !gz_distance_within(&triangle, &moved, -cut->depth / 2, &left);
}

static bool is_between_sheets(const gz_meeting *self, const gz_cut *cut) {
    return self->margin > 0 && self->meshes[GZ_HOST]->faces[cut->triangles[GZ_HOST]].sheet &&
           self->meshes[GZ_GUEST]->faces[cut->triangles[GZ_GUEST]].sheet;
}

void gz_explain_cuts(gz_meeting *self) {
    uint32_t kept = 0, last = 0;
    for (uint32_t i = 0; i < self->cut_count; i++) {
        const gz_cut *cut = &self->cuts[i];
        const uint32_t count = is_between_sheets(self, cut) ? 0 : self->count;
        bool explained = false;
        for (uint32_t tried = 0; tried < count && !explained; tried++) {
            explained = overlaps(self, &self->points[last]) &&
                        explains(self, &self->points[last], cut) &&
                        relieves(self, &self->points[last], cut);
            last = explained ? last : last + 1 < count ? last + 1 : 0;
        }
        self->cuts[kept] = *cut;
        kept += !explained;
    }
    self->cut_count = kept;
}
