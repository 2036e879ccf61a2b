/* A contact found across a gap stops a body at its plane, so that nothing tunnels. But the plane
 * has no end, and would also stop a body that passes by. So a contact that is about to act is
 * checked by a sweep, and is dropped, or moved to where the two will meet. */
#include "sweeps.h"

#include "geometry/convex/manifold.h"
#include "world/element.h"

#include <string.h>

/* Parts of the thinner body's thickness. */
static const double touching = 0.005, worth_a_sweep = 0.02;
/* A cosine: a contact whose normal is within a degree of that at the impact stays as it is. */
static const double same_normal = 0.9999;

/* A touch, with a mesh as the target if it has one. */
typedef struct swept_pair {
    solver *self;
    touch_link *link;
    uint32_t target, mover; /* Models. */
    bool mover_is_a;
    bool mesh_swept;
    gz_vec3 travel; /* Of the mover, as seen from the target. */
    double rest_gap, thickness;
} swept_pair;

/* The solver's own copy of a contact, made for the whole link at the first call. */
static gz_contact *swept_contact(solver *self, touch_link *link, uint32_t index) {
    if (!(link->flags & LINK_SWEPT)) {
        memcpy(self->stage.swept.items + link->touch.first,
               contacts_of(self, link) + link->touch.first, link->touch.count * sizeof(gz_contact));
        link->flags |= LINK_SWEPT;
    }
    return &self->stage.swept.items[index];
}

/* Replaces the nearest points of now by those of the impact, carried back to now. */
static uint32_t move_to_impact(const swept_pair *touch, const sweep *path, uint32_t first,
                               uint32_t count) {
    const gz_convex mover = gz_sweep_at(&path->mover, path->impact.time);
    gz_manifold met;
    if (!gz_find_manifold(&path->target, &mover, path->gap + 2 * path->slack, &met)) {
        return count;
    }
    if (met.count > count) {
        gz_vec3 middle = {0, 0, 0};
        for (uint32_t i = 0; i < met.count; i++) {
            middle = gz_add_scaled(middle, met.points[i].on_a, 1.0 / met.count);
        }
        met.points[0] = (gz_manifold_point){middle, path->impact.nearest.distance, 0};
        met.count = 1;
    }
    for (uint32_t i = 0; i < met.count; i++) {
        const gz_vec3 on_target = met.points[i].on_a;
        const gz_vec3 on_mover =
            gz_add_scaled(gz_manifold_on_b(&met, i), touch->travel, -path->impact.time);
        gz_contact *contact = swept_contact(touch->self, touch->link, first + i);
        contact->normal = touch->mover_is_a ? gz_neg(met.normal) : met.normal;
        contact->on_a = touch->mover_is_a ? on_mover : on_target;
        contact->on_b = touch->mover_is_a ? on_target : on_mover;
        contact->distance = gz_dot(gz_sub(on_mover, on_target), met.normal);
        *(touch->mover_is_a ? &contact->element_b : &contact->element_a) = path->element;
    }
    return met.count;
}

/* How many to keep of the contacts between two elements. */
static uint32_t sweep_contacts(swept_pair *touch, uint32_t first, uint32_t count) {
    const gz_contact *contacts = touch->self->world->found.contacts.items + first;
    const gz_vec3 outwards = touch->mover_is_a ? gz_neg(contacts->normal) : contacts->normal;
    const double slack = worth_a_sweep * touch->thickness;
    double gap = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        gap = gz_min(gap, contacts[i].distance - touch->rest_gap);
    }
    if (gap < slack || gap + gz_dot(outwards, touch->travel) > -slack) {
        return count;
    }
    const gz_model *target = gz_model_at(touch->self->world, touch->target);
    const gz_model *mover = gz_model_at(touch->self->world, touch->mover);
    const bool on_mesh = touch->self->colliders.items[touch->target].mesh;
    if (mover->kind < GZ_SPHERE || mover->kind == GZ_PLANE || target->kind == GZ_PLANE ||
        (target->kind < GZ_SPHERE && !on_mesh)) {
        return count;
    }
    const gz_element_pair elements =
        touch->mover_is_a ? (gz_element_pair){contacts->element_b, contacts->element_a}
                          : (gz_element_pair){contacts->element_a, contacts->element_b};
    sweep path = {.mover = {gz_model_element(mover, elements.b), touch->travel},
                  .gap = gz_max(touch->rest_gap, 0),
                  .slack = touching * touch->thickness};
    if (sweep_element(&path, target, elements.a)) {
        /* A mesh's normals have been corrected for its inner edges; a sweep's have not. */
        return on_mesh || gz_dot(path.impact.nearest.normal, outwards) > same_normal
                   ? count
                   : move_to_impact(touch, &path, first, count);
    }
    /* A triangle's contact also stands for those neighbours that gave none. */
    if (!on_mesh || touch->mesh_swept) {
        return 0;
    }
    touch->mesh_swept = true;
    return sweep_mesh(touch->self, &path, touch->target)
               ? move_to_impact(touch, &path, first, count)
               : 0;
}

bool dismiss_near_misses(solver *self, touch_link *link) {
    const gz_touch touch = link->touch;
    const gz_vec3 of_a = self->travels[link->a], of_b = self->travels[link->b];
    if (self->notes[link->a].tumbles || self->notes[link->b].tumbles) {
        return false;
    }
    const bool swap = self->colliders.items[touch.b].mesh;
    swept_pair whole = {self,
                        link,
                        .target = swap ? touch.b : touch.a,
                        .mover = swap ? touch.a : touch.b,
                        .mover_is_a = swap,
                        .travel = swap ? gz_sub(of_a, of_b) : gz_sub(of_b, of_a),
                        .rest_gap = rest_gap_of(self, link),
                        .thickness = thickness_of(self, link)};
    const gz_contact *contacts = self->world->found.contacts.items;
    const uint32_t past = touch.first + touch.count;
    bool dismissed = false;
    for (uint32_t first = touch.first, end = first + 1; first < past; first = end++) {
        while (end < past && contacts[end].element_a == contacts[first].element_a &&
               contacts[end].element_b == contacts[first].element_b) {
            end++;
        }
        for (uint32_t i = first + sweep_contacts(&whole, first, end - first); i < end; i++) {
            drop_contact(self, i);
            dismissed = true;
        }
    }
    return dismissed;
}
