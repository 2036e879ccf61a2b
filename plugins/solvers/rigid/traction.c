/* Friction beyond that of points: against rolling and spinning, over a whole patch, and from
 * surfaces that move. */
#include "lanes.h"

#include "collision/index.h"
#include "world/element.h"

/* A manifold's points are the corners of a patch. Under uniform pressure, its friction against a
 * twist has a lever of this part of theirs. */
static const double lever_of_line = 0.5, lever_of_square = 0.541, lever_of_disc = 2.0 / 3;
/* A face lies in a plane within this cosine, and this part of the thickness. */
static const double level = 0.9995, in_plane = 0.1;

static gz_traction traction_of(const solver *self, uint32_t slot) {
    if (!self->colliders.items[slot].traction) {
        return (gz_traction){0};
    }
    const gz_model *model = gz_model_at(self->world, slot);
    gz_traction own = *model->traction;
    own.velocity = gz_rotate(own.axes, own.velocity);
    if (model->state) {
        own.velocity = gz_rotate(gz_load_pose(model->state->x).rotation, own.velocity);
    }
    return own;
}

gz_vec3 surface_velocity(const solver *self, const touch_link *link) {
    return gz_sub(traction_of(self, link->touch.b).velocity,
                  traction_of(self, link->touch.a).velocity);
}

bool is_driven(const solver *self, const touch_link *link, gz_vec3 normal) {
    const gz_vec3 velocity = surface_velocity(self, link);
    return gz_length_squared(gz_cross(velocity, normal)) > 1e-12 * gz_length_squared(velocity);
}

/* The integral of the distance from the origin over a triangle with a corner there, by
 * Simpson's rule. Summed over the sides of a polygon, that is the integral over the polygon. */
static double moment_of_sector(gz_vec3 from, gz_vec3 to, gz_vec3 normal) {
    const double sum = gz_length(from) + 4 * gz_length(gz_lerp(from, to, 0.25)) +
                       2 * gz_length(gz_lerp(from, to, 0.5)) +
                       4 * gz_length(gz_lerp(from, to, 0.75)) + gz_length(to);
    return gz_dot(gz_cross(from, to), normal) * (sum / 12) / 3;
}

/* From `center` to the faces of a mesh that lie in the plane there; 0 if none does. */
static double mean_radius(const solver *self, uint32_t slot, gz_vec3 center, gz_vec3 normal,
                          double tolerance) {
    const gz_concave_mesh *mesh = gz_index_mesh(self->engine->index, slot)->adjacency.rigid;
    const gz_pose pose = gz_model_pose(gz_model_at(self->world, slot), 0);
    const gz_vec3 origin = gz_to_local(pose, center), up = gz_unrotate(pose.rotation, normal);
    double moment = 0, area = 0;
    for (uint32_t i = 0; mesh && i < mesh->shells.count; i++) {
        const gz_vec3 own = mesh->faces[i].normal;
        if (fabs(gz_dot(own, up)) < level ||
            fabs(gz_dot(gz_sub(gz_mesh_corner(mesh, i, 0), origin), own)) > tolerance) {
            continue;
        }
        for (uint32_t k = 0; k < 3; k++) {
            const gz_vec3 from = gz_sub(gz_mesh_corner(mesh, i, k), origin);
            const gz_vec3 to = gz_sub(gz_mesh_corner(mesh, i, (k + 1) % 3), origin);
            moment += moment_of_sector(from, to, own);
            area += gz_dot(gz_cross(from, to), own) / 2;
        }
    }
    return area != 0 ? moment / area : 0;
}

/* A mesh may stand on a ring or on feet, so its own faces are measured. */
static double lever_of(const solver *self, const filled_lane *own, gz_vec3 center) {
    const touch_link *link = own->link;
    const bool b_is_smaller = self->notes[link->b].radius <= self->notes[link->a].radius;
    const uint32_t slot = b_is_smaller ? link->touch.b : link->touch.a;
    const uint8_t kind = self->colliders.items[slot].kind;
    if (kind != GZ_TRIANGLE) {
        return own->count == 2 ? lever_of_line : kind == GZ_BOX ? lever_of_square : lever_of_disc;
    }
    const gz_contact *contacts = self->now->contacts;
    double corners = 0;
    for (uint32_t i = 0; i < own->count; i++) {
        corners += gz_length(gz_sub(contacts[own->contacts[i]].on_a, center)) / own->count;
    }
    const double faces = own->count > 2
                             ? mean_radius(self, slot, center, contacts[own->contacts[0]].normal,
                                           in_plane * thickness_of(self, link))
                             : 0;
    return faces > 0 ? gz_min(faces / corners, 1) : 1;
}

/* Friction acts nearer to the centre of pressure than the corners are. */
static void draw_inwards(const solver *self, const filled_lane *own, double load) {
    const interval *now = self->now;
    gz_vec3 center = {0, 0, 0};
    const bool twists = (own->link->flags & LINK_TWISTS) && load > 0;
    for (uint32_t i = 0; i < own->count && twists; i++) {
        const gz_contact *contact = &now->contacts[own->contacts[i]];
        const double share =
            gz_max(gz_dot(now->warm_forces.items[own->contacts[i]], contact->normal), 0) / load;
        center = gz_add_scaled(center, contact->on_a, share);
    }
    const double part = twists ? 1 - lever_of(self, own, center) : 0;
    for (uint32_t i = 0; i < own->count; i++) {
        set_lane(own->at.extra->points[i].change, own->at.lane, gz_v3(0, 0, 0));
        set_lane(own->at.extra->points[i].inward, own->at.lane,
                 gz_scale(gz_sub(center, now->contacts[own->contacts[i]].on_a), part));
    }
}

void fill_extra(const solver *self, const filled_lane *own) {
    const interval *now = self->now;
    const touch_link *link = own->link;
    const gz_traction a = traction_of(self, link->touch.a), b = traction_of(self, link->touch.b);
    /* No torque with a longer lever than this is ever reached, and it fits single precision. */
    const double longest = 1e6 * radius_of(self, link);
    const double rolling = gz_min(gz_max(a.rolling, b.rolling), longest);
    const double spinning = gz_min(gz_max(a.spinning, b.spinning), longest);
    double load = 0;
    for (uint32_t i = 0; i < own->count; i++) {
        load += gz_max(gz_dot(now->warm_forces.items[own->contacts[i]],
                              now->contacts[own->contacts[i]].normal),
                       0);
    }
    gz_vec3 torque = {0, 0, 0};
    if (rolling + spinning > 0 && load > 0) {
        torque = gz_scale(now->torques.items[own->which.link],
                          link->manifolds > 1 ? load / link->force : 1);
        torque = gz_scale(torque, gz_min((rolling + spinning) * load / gz_length(torque), 1));
    }
    const lane_place at = own->at;
    set_lane(at.extra->surface, at.lane, gz_sub(b.velocity, a.velocity));
    set_lane(at.extra->torque, at.lane,
             gz_scale(torque, self->notes[dynamic_end(self, link)].substep));
    at.extra->moment.lane[at.lane] = 0;
    at.extra->rolling.lane[at.lane] = (float)rolling;
    at.extra->spinning.lane[at.lane] = (float)spinning;
    draw_inwards(self, own, load);
}

void gather_torques(solver *self) {
    interval *now = self->now;
    for (size_t i = 0; i < now->manifolds.count && self->any_traction; i++) {
        const manifold_ref which = now->manifolds.items[i];
        gz_vec3 *sum = &now->torques.items[which.link];
        if (i == 0 || now->manifolds.items[i - 1].link != which.link) {
            *sum = gz_v3(0, 0, 0);
        }
        const touch_link *link = &now->links.items[which.link];
        const lane_place at = place_of(self, which);
        if (at.extra) {
            *sum = gz_add_scaled(*sum, lane_of(at.extra->torque, at.lane),
                                 1 / self->notes[dynamic_end(self, link)].substep);
        }
    }
}

static uint64_t key_of(const cached_torque *own) {
    return gz_touch_key((gz_touch){.a = own->a, .b = own->b});
}

graze_status recall_torques(solver *self) {
    interval *whole = &self->whole;
    GZ_NEED(gz_array_resize(&whole->torques, self->any_traction ? whole->links.count : 0));
    const cached_torque *cached = self->cached_torques.items;
    for (size_t i = 0, next = 0; i < whole->torques.count; i++) {
        const uint64_t key = gz_touch_key(whole->links.items[i].touch);
        while (next < self->cached_torques.count && key_of(&cached[next]) < key) {
            next++;
        }
        const bool known = next < self->cached_torques.count && key_of(&cached[next]) == key;
        whole->torques.items[i] = known ? from_floats(cached[next].torque) : gz_v3(0, 0, 0);
    }
    return GRAZE_OK;
}

/* Only those of islands that are awake. */
graze_status cache_torques(solver *self) {
    const interval *whole = &self->whole;
    GZ_NEED(gz_array_reserve(&self->cached_torques, whole->torques.count));
    self->cached_torques.count = 0;
    for (size_t i = 0; i < whole->torques.count; i++) {
        const touch_link *link = &whole->links.items[i];
        if ((link->flags & (LINK_SOLVED | LINK_DIVIDED)) &&
            gz_length_squared(whole->torques.items[i]) > 0) {
            cached_torque *own = &self->cached_torques.items[self->cached_torques.count++];
            *own = (cached_torque){.a = link->touch.a, .b = link->touch.b};
            to_floats(own->torque, whole->torques.items[i]);
        }
    }
    return GRAZE_OK;
}
