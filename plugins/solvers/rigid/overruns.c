/* Checks of a solved step. Contacts were chosen for the paths that the bodies set out on, and a
 * blow changes a path. */
#include "sweeps.h"

#include "world/element.h"

/* Of a body's thickness: the radius of a ball at its heart, which nothing may reach. */
static const double core = 0.5;

static void check_travel(solver *self, const void *context, size_t first, size_t end) {
    const double alarm = self->engine->intersection->alarm_distance;
    for (size_t i = first; i < end; i++) {
        const uint32_t body = self->members[i];
        const body_notes *notes = &self->notes[body];
        const double allowed = notes->speculative + alarm / 2 + (1 - core) * notes->thickness;
        const double travel = gz_length(widen(self->bodies[body].moved));
        if (travel > allowed && isfinite(travel)) {
            set_speculative(self, body, 1.25 * travel);
            *(atomic_bool *)context = true;
        }
    }
}

bool outran_contacts(solver *self) {
    atomic_bool outran = false;
    for_ranges(self, 0, self->tiers[TIERS - 1].member_end, 4 * BODY_GRAIN, check_travel, &outran);
    return outran;
}

static bool has_core(const solver *self, uint32_t model) {
    return is_dynamic(self, self->surfaces[model].body) && gz_model_at(self->world, model)->shapes;
}

static gz_vec3 travel_of(const solver *self, uint32_t body) {
    const bool sleeps = is_dynamic(self, body) && self->notes[body].tier == TIERS;
    return sleeps ? gz_v3(0, 0, 0) : widen(self->bodies[body].moved);
}

/* The part of the step after which one's core meets the other; 1 if it never does. */
static double clear_time(const solver *self, uint32_t index) {
    const touch_link link = self->links.items[index];
    const gz_touch touch = self->world->found.touches.items[index];
    const gz_vec3 travel = gz_sub(travel_of(self, link.b), travel_of(self, link.a));
    const double thickness = thickness_of(self, link);
    if (!(gz_length(travel) > (1 - core) * thickness)) {
        return 1;
    }
    const bool b_moves =
        has_core(self, touch.b) && (!has_core(self, touch.a) ||
                                    self->notes[link.b].thickness <= self->notes[link.a].thickness);
    const uint32_t mover = b_moves ? touch.b : touch.a, target = b_moves ? touch.a : touch.b;
    if (!has_core(self, mover)) {
        return 1;
    }
    const gz_hull *hull = gz_model_at(self->world, mover)->shapes->hull;
    const gz_vec3 heart = gz_to_world(gz_model_pose(gz_model_at(self->world, mover), 0),
                                      hull ? hull->middle : gz_v3(0, 0, 0));
    sweep path = {.mover = {gz_place_corners(&heart, 1), b_moves ? travel : gz_neg(travel)},
                  .gap = core * thickness,
                  .slack = core * thickness / 8,
                  .halves_gap = true};
    if (self->surfaces[target].tree != GZ_NONE) {
        sweep_mesh(self, &path, target);
    } else {
        const gz_contact *contacts = self->world->found.contacts.items + touch.first;
        for (uint32_t i = 0; i < touch.count; i++) {
            sweep_element(&path, gz_model_at(self->world, target),
                          b_moves ? contacts[i].element_a : contacts[i].element_b);
        }
    }
    return path.met ? path.meeting.time : 1;
}

static void check_links(solver *self, const void *context, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        touch_link *link = &self->links.items[i];
        if ((link->flags & (LINK_DISMISSED | LINK_MESH)) && clear_time(self, (uint32_t)i) < 1) {
            link->flags |= LINK_OVERRUN;
            *(atomic_bool *)context = true;
        }
    }
}

/* The two keep their velocities and their common centre of mass. */
static void cut_short(solver *self, touch_link link, double time) {
    solver_body *a = &self->bodies[link.a], *b = &self->bodies[link.b];
    const gz_vec3 excess = gz_scale(gz_sub(widen(b->moved), widen(a->moved)),
                                    (1 - time) / (a->inverse_mass + b->inverse_mass));
    narrow(a->moved, gz_add_scaled(widen(a->moved), excess, a->inverse_mass));
    narrow(b->moved, gz_add_scaled(widen(b->moved), excess, -b->inverse_mass));
}

void stop_overruns(solver *self) {
    atomic_bool any = false;
    for_ranges(self, 0, self->links.count, 4 * TOUCH_GRAIN, check_links, &any);
    for (uint32_t i = 0, count = any ? (uint32_t)self->links.count : 0; i < count; i++) {
        if (self->links.items[i].flags & LINK_OVERRUN) {
            cut_short(self, self->links.items[i], clear_time(self, i));
        }
    }
}
