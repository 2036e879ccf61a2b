/* Ground made of flush pieces: fixed shapes, or those of one larger body. A body sinks a little
 * into one piece, and so would meet the side of the next. If a piece reaches exactly up to the
 * plane of another contact, that contact already keeps the body out of it, and its own is dropped.
 */
#include "solver.h"

#include "world/element.h"

/* How far a piece may be from flush: a part of the body's radius, and of its own distance. */
static const double flush = 1e-3;
/* Cosines between two normals. An edge's is neither the ground's own nor that of an overhang. */
static const double equal_normal = 1 - 1e-12, leaning_face = 0.999, overhang = -0.01;

enum {
    MOST_PIECES = 64 /* Under one shape. */
};

/* A manifold with the ground, by its deepest contact. */
typedef struct ground_contact {
    manifold_ref which;
    uint32_t carrier; /* The ground's body if that is dynamic; else GROUND. */
    const gz_model *piece;
    uint32_t element;
    gz_vec3 point, normal; /* On the piece, and out of it. */
    double distance;
    double spread; /* From that contact to the farthest of the others. */
    bool dropped;
} ground_contact;

static bool ground_is_a(const solver *self, const touch_link *link) {
    const bool a = is_dynamic(self, link->a), b = is_dynamic(self, link->b);
    return a == b ? self->notes[link->a].radius >= self->notes[link->b].radius : b;
}

static ground_contact ground_contact_of(const solver *self, manifold_ref which) {
    const touch_link *link = &self->now->links.items[which.link];
    const gz_contact *contacts = self->now->contacts;
    uint32_t points[MANIFOLD_POINTS] = {link->touch.first};
    const uint32_t count = manifold_contacts(self, which, points);
    const gz_contact *deepest = &contacts[points[0]];
    for (uint32_t i = 1; i < count; i++) {
        deepest = contacts[points[i]].distance < deepest->distance ? &contacts[points[i]] : deepest;
    }
    double spread = 0;
    for (uint32_t i = 0; i < count; i++) {
        spread = gz_max(spread, gz_length(gz_sub(contacts[points[i]].on_a, deepest->on_a)));
    }
    const bool on_a = ground_is_a(self, link);
    const uint32_t body = on_a ? link->a : link->b;
    return (ground_contact){.which = which,
                            .carrier = is_dynamic(self, body) ? body : GROUND,
                            .piece = gz_model_at(self->world, on_a ? link->touch.a : link->touch.b),
                            .element = on_a ? deepest->element_a : deepest->element_b,
                            .point = on_a ? deepest->on_a : deepest->on_b,
                            .normal = on_a ? deepest->normal : gz_neg(deepest->normal),
                            .distance = deepest->distance,
                            .spread = spread};
}

static bool is_hidden_by(const ground_contact *edge, const ground_contact *ground, double radius) {
    const double cosine = gz_dot(edge->normal, ground->normal);
    /* A face that leans a little may bear a load; a lone point beyond the ground's does not. */
    const bool lone = edge->spread <= flush * radius && edge->distance > ground->distance;
    if (edge->carrier != ground->carrier || ground->dropped ||
        edge->which.link == ground->which.link || cosine > (lone ? equal_normal : leaning_face) ||
        cosine < overhang || edge->piece->kind == GZ_PLANE) {
        return false;
    }
    const gz_convex piece = gz_model_element(edge->piece, edge->element);
    const gz_vec3 top =
        gz_sub(gz_add(piece.center, gz_core_support(&piece, ground->normal)), ground->point);
    const double height = gz_dot(top, ground->normal) + piece.rounding;
    const double here = gz_dot(gz_sub(edge->point, ground->point), ground->normal);
    return fabs(height) <= flush * (radius + gz_length(top)) && here <= flush * radius;
}

static void drop_manifold(solver *self, manifold_ref which) {
    touch_link *link = &self->now->links.items[which.link];
    uint32_t contacts[MANIFOLD_POINTS];
    for (uint32_t i = manifold_contacts(self, which, contacts); i--;) {
        drop_contact(self, contacts[i]);
    }
    link->manifolds = link->manifolds > 1 ? link->manifolds : 0;
    if (self->now == &self->whole && !(link->flags & LINK_ASLEEP)) {
        cache_forces(self, link);
    }
}

static void smooth_under_shape(solver *self, const collider *shape) {
    ground_contact pieces[MOST_PIECES];
    size_t count = 0;
    for (uint32_t i = shape->ground_link; i != GZ_NONE; i = self->next_ground_link.items[i]) {
        for (uint8_t k = 0; k < self->now->links.items[i].manifolds && count < MOST_PIECES; k++) {
            pieces[count++] = ground_contact_of(self, (manifold_ref){.link = i, .number = k});
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count && !pieces[i].dropped; j++) {
            pieces[i].dropped =
                is_hidden_by(&pieces[i], &pieces[j], self->notes[shape->body].radius);
        }
        if (pieces[i].dropped) {
            drop_manifold(self, pieces[i].which);
        }
    }
}

static void smooth_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (size_t i = first; i < end; i++) {
        collider *shape = &self->colliders.items[self->grounded.items[i]];
        if (self->next_ground_link.items[shape->ground_link] != GZ_NONE) {
            smooth_under_shape(self, shape);
        }
        shape->ground_link = GZ_NONE;
    }
}

/* Chains each dynamic model's links with the ground, from the last to the first. */
graze_status smooth_seams(solver *self) {
    GZ_NEED(gz_array_resize(&self->next_ground_link, self->now->links.count) &&
            gz_array_reserve(&self->grounded, self->now->links.count));
    self->grounded.count = 0;
    for (uint32_t i = (uint32_t)self->now->links.count; i--;) {
        const touch_link *link = &self->now->links.items[i];
        if (!link->manifolds) {
            continue;
        }
        const bool on_a = ground_is_a(self, link);
        const body_notes *ground = &self->notes[on_a ? link->a : link->b];
        if (ground->motion != GZ_DYNAMIC || ground->compound) {
            const uint32_t model = on_a ? link->touch.b : link->touch.a;
            collider *shape = &self->colliders.items[model];
            if (shape->ground_link == GZ_NONE) {
                self->grounded.items[self->grounded.count++] = model;
            }
            self->next_ground_link.items[i] = shape->ground_link;
            shape->ground_link = i;
        }
    }
    for_ranges(self, 0, self->grounded.count, LINK_GRAIN, smooth_range, NULL);
    return GRAZE_OK;
}
