/* Checks of a solved step. Contacts were chosen for the paths that the bodies set out on, and a
 * blow changes a path. */
#include "sweeps.h"

#include "world/element.h"

/* Of a body's thickness: the radius of its inner sphere, which nothing may enter. */
static const double inner = 0.5;
/* A body looks this much further than it went, so that the next attempt seldom fails too. */
static const double margin = 1.25;

static void check_travel(solver *self, const void *context, size_t first, size_t end) {
    const double alarm = self->engine->intersection->alarm_distance;
    for (size_t i = first; i < end; i++) {
        const uint32_t body = self->members[i];
        const body_notes *notes = &self->notes[body];
        const double allowed = notes->speculative + alarm / 2 + (1 - inner) * notes->thickness;
        const double travel = gz_length(from_floats(self->bodies[body].moved));
        if (travel > allowed && isfinite(travel)) {
            set_speculative(self, body, margin * travel);
            *(atomic_bool *)context = true;
        }
    }
}

bool outran_contacts(solver *self) {
    atomic_bool outran = false;
    for_ranges(self, 0, self->member_count, 4 * BODY_GRAIN, check_travel, &outran);
    return outran;
}

static bool has_inner_sphere(const solver *self, uint32_t model) {
    return is_dynamic(self, self->colliders.items[model].body) &&
           gz_model_at(self->world, model)->shapes;
}

static gz_vec3 travel_of(const solver *self, uint32_t body) {
    const bool sleeps = is_dynamic(self, body) && !self->notes[body].solved;
    return sleeps ? gz_v3(0, 0, 0) : from_floats(self->bodies[body].moved);
}

/* The part of the step after which one's inner sphere meets the other; 1 if it never does. */
static double clear_time(const solver *self, const touch_link *link) {
    const gz_touch touch = link->touch;
    const gz_vec3 travel = gz_sub(travel_of(self, link->b), travel_of(self, link->a));
    const double thickness = thickness_of(self, link);
    if (!(gz_length(travel) > (1 - inner) * thickness)) {
        return 1;
    }
    const bool b_moves = has_inner_sphere(self, touch.b) &&
                         (!has_inner_sphere(self, touch.a) ||
                          self->notes[link->b].thickness <= self->notes[link->a].thickness);
    const uint32_t mover = b_moves ? touch.b : touch.a, target = b_moves ? touch.a : touch.b;
    if (!has_inner_sphere(self, mover)) {
        return 1;
    }
    const gz_hull *hull = gz_model_at(self->world, mover)->shapes->hull;
    const gz_vec3 center = gz_to_world(gz_model_pose(gz_model_at(self->world, mover), 0),
                                       hull ? hull->middle : gz_v3(0, 0, 0));
    sweep path = {.mover = {gz_place_corners(&center, 1), b_moves ? travel : gz_neg(travel)},
                  .gap = inner * thickness,
                  .slack = inner * thickness / 8,
                  .halves_gap = true};
    if (self->colliders.items[target].mesh) {
        sweep_mesh(self, &path, target);
    } else {
        const gz_contact *contacts = contacts_of(self, link) + touch.first;
        for (uint32_t i = 0; i < touch.count; i++) {
            sweep_element(&path, gz_model_at(self->world, target),
                          b_moves ? contacts[i].element_a : contacts[i].element_b);
        }
    }
    return path.met ? path.impact.time : 1;
}

static void check_links(solver *self, const void *context, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        touch_link *link = &self->links.items[i];
        if ((link->flags & (LINK_DISMISSED | LINK_MESH)) && clear_time(self, link) < 1) {
            link->flags |= LINK_TUNNELS;
            *(atomic_bool *)context = true;
        }
    }
}

/* The two keep their velocities and their common centre of mass. */
static void cut_short(solver *self, const touch_link *link) {
    const double time = clear_time(self, link);
    solver_body *a = &self->bodies[link->a], *b = &self->bodies[link->b];
    const gz_vec3 excess = gz_scale(gz_sub(from_floats(b->moved), from_floats(a->moved)),
                                    (1 - time) / (a->inverse_mass + b->inverse_mass));
    to_floats(a->moved, gz_add_scaled(from_floats(a->moved), excess, a->inverse_mass));
    to_floats(b->moved, gz_add_scaled(from_floats(b->moved), excess, -b->inverse_mass));
}

void stop_tunnelling(solver *self) {
    atomic_bool any = false;
    for_ranges(self, 0, self->links.count, 4 * LINK_GRAIN, check_links, &any);
    for (uint32_t i = 0, count = any ? (uint32_t)self->links.count : 0; i < count; i++) {
        if (self->links.items[i].flags & LINK_TUNNELS) {
            cut_short(self, &self->links.items[i]);
        }
    }
}
