/* From the contacts to the lanes of the blocks. It goes in the order of the contacts, which then
 * are read once, while only a few blocks of each colour are in use at a time. */
#include "lanes.h"

/* Turning makes overlap, so from this many radians in a substep the spring recovers in full. */
static const float brisk_turn = 0.025F;
static const float nearly_all = 0.999F;

/* A point with no mass does nothing. */
static void clear_points(lane_place at, uint32_t first) {
    for (uint32_t i = first; i < at.points; i++) {
        point_rows *point = &at.data->points[i];
        set_lane(point->arm_a, at.lane, gz_v3(0, 0, 0));
        set_lane(point->arm_b, at.lane, gz_v3(0, 0, 0));
        set_lane(point->friction, at.lane, gz_v3(0, 0, 0));
        point->gap.lane[at.lane] = point->normal_mass.lane[at.lane] = 0;
        if (at.extra) {
            set_lane(at.extra->points[i].inward, at.lane, gz_v3(0, 0, 0));
            set_lane(at.extra->points[i].change, at.lane, gz_v3(0, 0, 0));
        }
    }
}

static inline void clear_from(lane_row *rows, size_t count, uint32_t lane) {
    for (size_t i = 0; i < count; i++) {
        for (uint32_t k = lane; k < LANES; k++) {
            rows[i].lane[k] = 0;
        }
    }
}

static void clear_lanes_after(lane_place at) {
    const uint32_t next = at.lane + 1;
    for (uint32_t k = next; k < LANES; k++) {
        at.data->a[k] = at.data->b[k] = GROUND;
    }
    lane_row *rows = (lane_row *)at.data;
    const size_t skipped = offsetof(block_data, normal) / sizeof(lane_row);
    clear_from(rows + skipped, next < LANES ? block_rows(at.points, at.extra) - skipped : 0, next);
}

/* `friction` gets the whole impulse of the last substep, which the first pass splits. `slowest`
 * is the rate of the longest substeps. */
static inline void fill_lane(const solver *self, manifold_ref which, float slowest) {
    const interval *now = self->now;
    const touch_link *link = &now->links.items[which.link];
    const collider *a = &self->colliders.items[link->touch.a];
    const collider *b = &self->colliders.items[link->touch.b];
    const lane_place at = place_of(self, which);
    const body_notes *notes = &self->notes[dynamic_end(self, link)];
    const island_pace *pace = &self->paces.items[notes->pace];
    const float h = notes->substep, rate = 1 / h;
    float recovery = h * slowest;
    if (recovery < nearly_all) {
        recovery += h * (self->outlooks[link->a].spin + self->outlooks[link->b].spin) / brisk_turn;
    }
    at.data->a[at.lane] = a->body;
    at.data->b[at.lane] = b->body;
    at.data->friction.lane[at.lane] = a->friction_root * b->friction_root;
    at.data->push_rate.lane[at.lane] =
        (link->flags & LINK_GROUNDED ? on_ground : between_bodies).push_rate *
        (pace->bodies <= SMALL_ISLAND ? stiffness_of(self, link) : 1);
    at.data->recovery.lane[at.lane] = (recovery < 1 ? recovery : 1) * (pace->jammed ? -1.0F : 1);
    at.data->fastest_push.lane[at.lane] = between_bodies.push_rate * slowest * link->deepest_push;
    const double rest_gap = rest_gap_of(self, link);
    const gz_vec3 center_a = self->centers[a->body], center_b = self->centers[b->body];
    uint32_t contacts[MANIFOLD_POINTS];
    const uint32_t count = manifold_contacts(self, which, contacts);
    for (uint32_t i = 0; i < count; i++) {
        const gz_contact *contact = &now->contacts[contacts[i]];
        point_rows *point = &at.data->points[i];
        if (i == 0) {
            set_lane(at.data->normal, at.lane, contact->normal);
        }
        set_lane(point->arm_a, at.lane, gz_sub(contact->on_a, center_a));
        set_lane(point->arm_b, at.lane, gz_sub(contact->on_b, center_b));
        set_lane(point->friction, at.lane, gz_scale(now->warm_forces.items[contacts[i]], h));
        point->gap.lane[at.lane] = (float)(contact->distance - rest_gap) * rate;
        point->normal_mass.lane[at.lane] = 1;
    }
    if (link->flags & (LINK_MIDWAY | LINK_EXTRA)) {
        const filled_lane own = {at, which, link, contacts, count};
        if (at.extra) {
            fill_extra(self, &own);
        }
        if (link->flags & LINK_MIDWAY) {
            move_midway(self, &own);
        }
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
    const interval *now = self->now;
    const float slowest = (float)(self->substeps / self->world->dt);
    for (size_t i = first; i < end; i++) {
        if (i + FETCH_AHEAD < end) {
            const gz_touch touch =
                now->links.items[now->manifolds.items[i + FETCH_AHEAD].link].touch;
            __builtin_prefetch(&now->contacts[touch.first]);
            __builtin_prefetch(&now->contacts[touch.first].distance);
            __builtin_prefetch(&now->contacts[touch.first + touch.count - 1].distance);
        }
        fill_lane(self, now->manifolds.items[i], slowest);
    }
}

void fill_lanes(solver *self) {
    for_ranges(self, 0, self->now->manifolds.count, 2 * LINK_GRAIN, fill_range, NULL);
}
