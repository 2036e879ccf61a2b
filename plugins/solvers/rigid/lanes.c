/* Between the world's contacts and the lanes of the blocks. Both ways go in the order of the
 * contacts, which then are read once, while only a few blocks of each colour are in use at a time.
 */
#include "kernels.h"

typedef struct lane_place {
    block_data *data;
    uint32_t lane, points;
    bool last; /* In its block. */
} lane_place;

static inline lane_place place_of(const solver *self, manifold_ref which) {
    const uint32_t colour = which.bucket % BUCKETS_PER_TIER / MANIFOLD_POINTS;
    const uint32_t position = self->bucket_starts[which.bucket] + which.rank;
    const uint32_t first = self->tiers[which.bucket / BUCKETS_PER_TIER].first_block[colour];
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
        set_lane(point->drag, at.lane, gz_v3(0, 0, 0));
        point->gap.lane[at.lane] = point->normal_mass.lane[at.lane] = 0;
    }
}

static void clear_lanes_after(const solver *self, lane_place at) {
    while (++at.lane < LANES) {
        at.data->a[at.lane] = at.data->b[at.lane] = self->fixed;
        at.data->friction.lane[at.lane] = 0;
        set_lane(at.data->normal, at.lane, gz_v3(0, 0, 0));
        clear_points(at, 0);
    }
}

/* `drag` gets the whole force of the last step, which the first pass splits into impulses. */
static inline void fill_lane(const solver *self, manifold_ref which) {
    const gz_contact_set *found = &self->world->found;
    const gz_touch *touch = &found->touches.items[which.touch];
    const surface *a = &self->surfaces[touch->a], *b = &self->surfaces[touch->b];
    const lane_place at = place_of(self, which);
    at.data->a[at.lane] = a->body;
    at.data->b[at.lane] = b->body;
    at.data->friction.lane[at.lane] = a->friction_root * b->friction_root;
    const double rest_gap = rest_gap_of(self, touch);
    const gz_vec3 center_a = self->centers[a->body], center_b = self->centers[b->body];
    uint32_t contacts[MANIFOLD_POINTS];
    const uint32_t count = manifold_contacts(self, which, contacts);
    for (uint32_t i = 0; i < count; i++) {
        const gz_contact *contact = &found->contacts.items[contacts[i]];
        point_rows *point = &at.data->points[i];
        if (i == 0) {
            set_lane(at.data->normal, at.lane, contact->normal);
        }
        set_lane(point->arm_a, at.lane, gz_sub(contact->on_a, center_a));
        set_lane(point->arm_b, at.lane, gz_sub(contact->on_b, center_b));
        set_lane(point->drag, at.lane, found->forces.items[contacts[i]]);
        point->gap.lane[at.lane] = (float)(contact->distance - rest_gap);
        point->normal_mass.lane[at.lane] = 1;
    }
    if (count < at.points) {
        clear_points(at, count);
    }
    if (at.last) {
        clear_lanes_after(self, at);
    }
}

static void fill_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (size_t i = first; i < end; i++) {
        fill_lane(self, self->manifolds.items[i]);
    }
}

void fill_lanes(solver *self) {
    for_ranges(self, 0, self->manifolds.count, 2 * TOUCH_GRAIN, fill_range, NULL);
}

static void empty_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    const double rate = 1 / self->world->dt;
    for (size_t m = first; m < end; m++) {
        const manifold_ref which = self->manifolds.items[m];
        const lane_place at = place_of(self, which);
        const gz_vec3 normal = lane_of(at.data->normal, at.lane);
        const double substep_rate = rate * substeps_of(self, which.bucket / BUCKETS_PER_TIER);
        uint32_t contacts[MANIFOLD_POINTS];
        const uint32_t count = manifold_contacts(self, which, contacts);
        for (uint32_t i = 0; i < count; i++) {
            const point_rows *point = &at.data->points[i];
            const gz_vec3 last =
                gz_add_scaled(lane_of(point->drag, at.lane), normal, point->push.lane[at.lane]);
            narrow(self->old_contacts.items[contacts[i]].force, gz_scale(last, substep_rate));
            self->world->found.forces.items[contacts[i]] =
                gz_scale(lane_of(point->total, at.lane), rate);
        }
    }
}

void store_forces(solver *self) {
    for_ranges(self, 0, self->manifolds.count, 2 * TOUCH_GRAIN, empty_range, NULL);
    for (size_t i = 0; i < self->impacts.count; i++) {
        const impact *blow = &self->impacts.items[i];
        gz_vec3 *force = &self->world->found.forces.items[blow->contact];
        *force = gz_add_scaled(*force, widen(blow->impulse), 1 / self->world->dt);
    }
}
