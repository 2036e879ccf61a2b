/* Between the world's contacts and the lanes of the blocks. Both ways go in the order of the
 * contacts, which then are read once, while only a few blocks of each colour are in use at a time.
 */
#include "kernels.h"

#include <string.h>

typedef struct lane_place {
    block_data *data;
    uint32_t lane, points;
    bool last; /* In its block. */
} lane_place;

static inline lane_place place_of(const solver *self, manifold_ref which) {
    const uint32_t colour = which.bucket % BUCKETS_PER_LEVEL / MANIFOLD_POINTS;
    const uint32_t position = self->bucket_starts[which.bucket] + which.rank;
    const uint32_t first = self->levels[which.bucket / BUCKETS_PER_LEVEL].first_block[colour];
    const bool alone = colour == COLOURS;
    const block *own = &self->blocks.items[first + (alone ? position : position / LANES)];
    const uint32_t lane = alone ? 0 : position % LANES;
    return (lane_place){data_of(self, own), lane, own->points, lane + 1 == own->count};
}

static inline void set_lane(lane_row rows[3], uint32_t lane, gz_vec3 value) {
    rows[0].lane[lane] = (float)value.x;
    rows[1].lane[lane] = (float)value.y;
    rows[2].lane[lane] = (float)value.z;
}

static inline gz_vec3 lane_of(const lane_row rows[3], uint32_t lane) {
    return gz_v3(rows[0].lane[lane], rows[1].lane[lane], rows[2].lane[lane]);
}

/* A point with no mass does nothing. */
static void clear_points(lane_place at, uint32_t first) {
    for (point_rows *point = at.data->points + first; point < at.data->points + at.points;
         point++) {
        set_lane(point->arm_a, at.lane, gz_v3(0, 0, 0));
        set_lane(point->arm_b, at.lane, gz_v3(0, 0, 0));
        set_lane(point->friction, at.lane, gz_v3(0, 0, 0));
        point->gap.lane[at.lane] = point->normal_mass.lane[at.lane] = 0;
    }
}

static void clear_lanes_after(lane_place at) {
    while (++at.lane < LANES) {
        at.data->a[at.lane] = at.data->b[at.lane] = GROUND;
        at.data->friction.lane[at.lane] = 0;
        set_lane(at.data->normal, at.lane, gz_v3(0, 0, 0));
        clear_points(at, 0);
    }
}

/* `friction` gets the whole force of the last step, which the first pass splits into impulses. */
static inline void fill_lane(const solver *self, manifold_ref which) {
    const touch_link *link = &self->links.items[which.link];
    const collider *a = &self->colliders.items[link->touch.a];
    const collider *b = &self->colliders.items[link->touch.b];
    const gz_contact *found = contacts_of(self, link);
    const lane_place at = place_of(self, which);
    at.data->a[at.lane] = a->body;
    at.data->b[at.lane] = b->body;
    at.data->friction.lane[at.lane] = a->friction_root * b->friction_root;
    const double rest_gap = rest_gap_of(self, link);
    const gz_vec3 center_a = self->centers[a->body], center_b = self->centers[b->body];
    uint32_t contacts[MANIFOLD_POINTS];
    const uint32_t count = manifold_contacts(self, which, contacts);
    for (uint32_t i = 0; i < count; i++) {
        const gz_contact *contact = &found[contacts[i]];
        point_rows *point = &at.data->points[i];
        if (i == 0) {
            set_lane(at.data->normal, at.lane, contact->normal);
        }
        set_lane(point->arm_a, at.lane, gz_sub(contact->on_a, center_a));
        set_lane(point->arm_b, at.lane, gz_sub(contact->on_b, center_b));
        set_lane(point->friction, at.lane, self->warm_forces.items[contacts[i]]);
        point->gap.lane[at.lane] = (float)(contact->distance - rest_gap);
        point->normal_mass.lane[at.lane] = 1;
    }
    if (count < at.points) {
        clear_points(at, count);
    }
    if (at.last) {
        clear_lanes_after(at);
    }
}

static void fill_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (size_t i = first; i < end; i++) {
        fill_lane(self, self->manifolds.items[i]);
    }
}

void fill_lanes(solver *self) {
    for_ranges(self, 0, self->manifolds.count, 2 * LINK_GRAIN, fill_range, NULL);
}

static void report_solved(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    const double rate = 1 / self->world->dt;
    for (size_t m = first; m < end; m++) {
        const manifold_ref which = self->manifolds.items[m];
        const lane_place at = place_of(self, which);
        const gz_vec3 normal = lane_of(at.data->normal, at.lane);
        const double substep_rate = rate * substeps_of(self, which.bucket / BUCKETS_PER_LEVEL);
        uint32_t contacts[MANIFOLD_POINTS];
        const uint32_t count = manifold_contacts(self, which, contacts);
        for (uint32_t i = 0; i < count; i++) {
            const point_rows *point = &at.data->points[i];
            const gz_vec3 last = gz_add_scaled(lane_of(point->friction, at.lane), normal,
                                               point->impulse.lane[at.lane]);
            to_floats(self->cache.contacts.items[contacts[i]].force, gz_scale(last, substep_rate));
            self->world->found.forces.items[contacts[i]] =
                gz_scale(lane_of(point->total, at.lane), rate);
        }
    }
}

/* A link that is not solved reports its cached forces. One that has just woken does so too, until
 * its lanes are read: the pipeline has not cleared them. */
static void report_cached(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    gz_contact_set *found = &self->world->found;
    for (const touch_link *link = self->links.items + first; first < end; first++, link++) {
        const gz_touch touch = link->touch;
        if ((link->flags & LINK_ASLEEP) || !(link->flags & LINK_SOLVED)) {
            memcpy(found->forces.items + touch.first, self->warm_forces.items + touch.first,
                   touch.count * sizeof(gz_vec3));
        }
    }
}

void store_forces(solver *self) {
    for_ranges(self, 0, self->links.count, 4 * LINK_GRAIN, report_cached, NULL);
    for_ranges(self, 0, self->manifolds.count, 2 * LINK_GRAIN, report_solved, NULL);
    for (size_t i = 0; i < self->impacts.count; i++) {
        const bounce_impulse *blow = &self->impacts.items[i];
        gz_vec3 *force = &self->world->found.forces.items[blow->contact];
        *force = gz_add_scaled(*force, from_floats(blow->impulse), 1 / self->world->dt);
    }
}
