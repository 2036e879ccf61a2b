/* Continuous collision. A contact found across a gap stops a body at its plane, so nothing tunnels;
 * but the plane has no end, and would also stop a body that passes by. So contacts that are about
 * to act are checked by a sweep, and the step is checked after. */
#include "elements.h"
#include "solver.h"

#include "geometry/impact.h"
#include "geometry/manifold.h"

/* Parts of the thinner body's thickness. */
static const double touching = 0.005, worth_a_sweep = 0.02, safe_travel = 0.5;

typedef struct sweep {
    gz_sweep a, b;     /* As seen from a. */
    double gap, slack; /* They meet at the gap, give or take the slack. */
    gz_impact meeting;
} sweep;

static bool find_meeting(sweep *path) {
    return gz_time_of_impact(&path->a, &path->b, path->gap, path->slack, &path->meeting);
}

static double thickness_of(const solver *self, touch_link link) {
    return gz_min(self->notes[link.a].thickness, self->notes[link.b].thickness);
}

static sweep start_sweep(const solver *self, uint32_t index, const gz_contact *contact,
                         gz_vec3 travel) {
    const gz_touch *touch = &self->world->found.touches.items[index];
    const gz_model *models = self->world->models;
    const double slack = touching * thickness_of(self, self->links.items[index]);
    return (sweep){
        .a = {.start = placed_element(&models[touch->a], contact->element_a)},
        .b = {.start = placed_element(&models[touch->b], contact->element_b), .move = travel},
        .gap = gz_max(rest_gap_of(self, touch), 0),
        .slack = slack};
}

/* The end of the contacts from `first` on that belong to the same two elements. */
static uint32_t run_end(const gz_contact *contacts, uint32_t first, uint32_t count) {
    uint32_t end = first + 1;
    while (end < count && contacts[end].element_a == contacts[first].element_a &&
           contacts[end].element_b == contacts[first].element_b) {
        end++;
    }
    return end;
}

/* Replaces the nearest points of now by those of the meeting, carried back to now. */
static uint32_t aim_at_meeting(const sweep *path, gz_contact *contacts, uint32_t count) {
    const gz_convex b = gz_sweep_at(&path->b, path->meeting.time);
    gz_manifold met;
    if (!gz_find_manifold(&path->a.start, &b, path->gap + 2 * path->slack, &met)) {
        return count;
    }
    if (met.count > count) {

        gz_vec3 middle = {0, 0, 0};
        for (uint32_t i = 0; i < met.count; i++) {
            middle = gz_add_scaled(middle, met.points[i].on_a, 1.0 / met.count);
        }
        met.points[0] =
            (gz_manifold_point){.on_a = middle, .distance = path->meeting.nearest.distance};
        met.count = 1;
    }
    for (uint32_t i = 0; i < met.count; i++) {
        gz_contact *contact = &contacts[i];
        contact->normal = met.normal;
        contact->on_a = met.points[i].on_a;
        contact->on_b = gz_add_scaled(gz_manifold_on_b(&met, i), path->b.move, -path->meeting.time);
        contact->distance = gz_dot(gz_sub(contact->on_b, contact->on_a), met.normal);
    }
    return met.count;
}

/* How many of two elements' contacts to keep. */
static uint32_t review_run(const solver *self, uint32_t index, gz_contact *contacts, uint32_t count,
                           gz_vec3 travel) {
    const double slack = worth_a_sweep * thickness_of(self, self->links.items[index]);
    double gap = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        gap = gz_min(gap, contacts[i].distance);
    }
    gap -= rest_gap_of(self, &self->world->found.touches.items[index]);
    if (gap < slack || gap + gz_dot(contacts->normal, travel) > -slack) {
        return count;
    }
    sweep path = start_sweep(self, index, contacts, travel);
    if (path.a.start.kind == GZ_PLANE || path.b.start.kind == GZ_PLANE) {
        return count;
    }
    if (!find_meeting(&path)) {
        return 0;
    }
    /* A mesh's normals have been corrected for its inner edges, of which a sweep knows nothing. */
    const bool solids = path.a.start.kind > GZ_TRIANGLE && path.b.start.kind > GZ_TRIANGLE;
    return solids && gz_dot(path.meeting.nearest.normal, contacts->normal) < 0.9999
               ? aim_at_meeting(&path, contacts, count)
               : count;
}

/* False if a straight path does not describe the body's step. */
static bool foresee(const solver *self, uint32_t body, gz_vec3 *travel) {
    const body_notes *notes = &self->notes[body];
    *travel = gz_v3(0, 0, 0);
    if (notes->motion == GZ_STATIC) {
        return true;
    }
    const double *velocity = self->world->states[body].v, dt = self->world->dt;
    const double swing = notes->swing * dt, safe = safe_travel * notes->thickness;
    *travel = gz_scale(gz_load3(velocity), dt);
    return !atomic_load_explicit(&notes->deflected, memory_order_relaxed) &&
           gz_length_squared(gz_load3(velocity + 3)) * swing * swing <= safe * safe;
}

bool dismiss_near_misses(solver *self, uint32_t index) {
    const touch_link link = self->links.items[index];
    gz_vec3 of_a, of_b;
    if ((self->notes[link.a].speculative == 0 && self->notes[link.b].speculative == 0) ||
        !foresee(self, link.a, &of_a) || !foresee(self, link.b, &of_b)) {
        return false;
    }
    const gz_contact_set *found = &self->world->found;
    const gz_touch touch = found->touches.items[index];
    gz_contact *contacts = found->contacts.items + touch.first;
    bool dismissed = false;
    for (uint32_t first = 0, end; first < touch.count; first = end) {
        end = run_end(contacts, first, touch.count);
        const uint32_t kept =
            review_run(self, index, contacts + first, end - first, gz_sub(of_b, of_a));
        for (uint32_t i = first + kept; i < end; i++) {
            self->manifold_of.items[touch.first + i] = UNUSED;
            dismissed = true;
        }
    }
    return dismissed;
}

static gz_vec3 solved_travel(const solver *self, uint32_t body) {
    const body_notes *notes = &self->notes[body];
    if (notes->motion == GZ_DYNAMIC && notes->tier < TIERS) {
        return widen(self->bodies[body].moved);
    }
    gz_vec3 travel;
    foresee(self, body, &travel);
    return travel;
}

/* Whether the solved step goes far into a shape for which the touch has no contact left. */
static bool runs_into_dismissed(const solver *self, uint32_t index) {
    const touch_link link = self->links.items[index];
    const gz_touch touch = self->world->found.touches.items[index];
    const gz_contact *contacts = self->world->found.contacts.items + touch.first;
    const gz_vec3 travel = gz_sub(solved_travel(self, link.b), solved_travel(self, link.a));
    const double safe = safe_travel * thickness_of(self, link);
    for (uint32_t first = 0; first < touch.count; first = run_end(contacts, first, touch.count)) {
        if (self->manifold_of.items[touch.first + first] == UNUSED &&
            contacts[first].distance + gz_dot(contacts[first].normal, travel) < -safe) {
            sweep path = start_sweep(self, index, &contacts[first], travel);
            if (find_meeting(&path) &&
                -gz_dot(path.meeting.nearest.normal, travel) * (1 - path.meeting.time) > safe) {
                return true;
            }
        }
    }
    return false;
}

static void check_links(solver *self, const void *context, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const touch_link link = self->links.items[i];
        if ((link.flags & LINK_DISMISSED) && runs_into_dismissed(self, (uint32_t)i)) {
            self->notes[link.a].deflected = self->notes[link.b].deflected = true;
            *(atomic_bool *)context = true;
        }
    }
}

static void check_members(solver *self, const void *context, size_t first, size_t end) {
    const double alarm = self->engine->intersection->alarm_distance;
    for (size_t i = first; i < end; i++) {
        const uint32_t body = self->members[i];
        const body_notes *notes = &self->notes[body];
        const double allowed = notes->speculative + alarm / 2 + safe_travel * notes->thickness;
        const double travel = gz_length(widen(self->bodies[body].moved));
        if (travel > allowed && isfinite(travel)) {
            set_speculative(self, body, 1.25 * travel);
            *(atomic_bool *)context = true;
        }
    }
}

bool outran_contacts(solver *self) {
    atomic_bool outran = false;
    for_ranges(self, 0, self->links.count, 8 * TOUCH_GRAIN, check_links, &outran);
    for_ranges(self, 0, self->tiers[TIERS - 1].member_end, 4 * BODY_GRAIN, check_members, &outran);
    return outran;
}
