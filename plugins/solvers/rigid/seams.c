/* Ground made of flush pieces: fixed shapes, or those of one larger body. A body sinks a little
 * into one piece, and so would meet the side of the next. If a piece reaches exactly up to the
 * plane of another contact, that contact already keeps the body out of it, and its own is dropped.
 */
#include "solver.h"

#include "geometry/convex/feature.h"
#include "world/element.h"

/* How far a piece may be from flush: a part of the body's radius, and of its own distance. */
static const double flush = 1e-3;
/* Cosines between two normals. An edge's is neither the ground's own nor that of an overhang. */
static const double equal_normal = 1 - 1e-12, leaning_face = 0.999, overhang = -0.01;

enum {
    MOST_PIECES = 192 /* Under one shape. */
};

/* A manifold with the ground. */
typedef struct ground_contact {
    manifold_ref which;
    uint32_t carrier; /* The ground's body if that is dynamic; else GROUND. */
    const gz_model *piece;
    gz_contact *contacts[MANIFOLD_POINTS];
    uint32_t count;
    bool on_a;             /* The piece is their first shape. */
    gz_vec3 point, normal; /* Of the deepest: on the piece, and out of it. */
    double distance;
    double spread; /* From that contact to the farthest of the others. */
    bool dropped;
} ground_contact;

static bool ground_is_a(const solver *self, const touch_link *link) {
    const bool a = is_dynamic(self, link->a), b = is_dynamic(self, link->b);
    return a == b ? self->notes[link->a].radius >= self->notes[link->b].radius : b;
}

static gz_vec3 point_on_piece(const ground_contact *own, uint32_t i) {
    return own->on_a ? own->contacts[i]->on_a : own->contacts[i]->on_b;
}

static gz_vec3 out_of_piece(const ground_contact *own, uint32_t i) {
    return own->on_a ? own->contacts[i]->normal : gz_neg(own->contacts[i]->normal);
}

static gz_convex element_at(const ground_contact *own, uint32_t i) {
    return gz_model_element(own->piece,
                            own->on_a ? own->contacts[i]->element_a : own->contacts[i]->element_b);
}

static ground_contact ground_contact_of(const solver *self, manifold_ref which) {
    const touch_link *link = &self->now->links.items[which.link];
    const bool on_a = ground_is_a(self, link);
    const uint32_t body = on_a ? link->a : link->b;
    uint32_t points[MANIFOLD_POINTS] = {link->touch.first}, deepest = 0;
    ground_contact own = {which, is_dynamic(self, body) ? body : GROUND,
                          gz_model_at(self->world, on_a ? link->touch.a : link->touch.b),
                          .count = manifold_contacts(self, which, points), .on_a = on_a};
    own.contacts[0] = &self->now->contacts[points[0]];
    for (uint32_t i = 1; i < own.count; i++) {
        own.contacts[i] = &self->now->contacts[points[i]];
        deepest = own.contacts[i]->distance < own.contacts[deepest]->distance ? i : deepest;
    }
    own.point = point_on_piece(&own, deepest);
    own.normal = out_of_piece(&own, deepest);
    own.distance = own.contacts[deepest]->distance;
    for (uint32_t i = 0; i < own.count; i++) {
        own.spread = gz_max(own.spread, gz_length(gz_sub(point_on_piece(&own, i), own.point)));
    }
    return own;
}

/* Whether a piece reaches exactly up to the plane through `point`. Of a mesh, each triangle that
 * has a contact must. */
static bool is_flush(const ground_contact *own, gz_vec3 point, gz_vec3 normal, double radius) {
    bool all = true;
    for (uint32_t i = 0; all && i < (gz_is_mesh(own->piece) ? own->count : 1); i++) {
        const gz_convex piece = element_at(own, i);
        const gz_vec3 top = gz_sub(gz_add(piece.center, gz_core_support(&piece, normal)), point);
        all = fabs(gz_dot(top, normal) + piece.rounding) <= flush * (radius + gz_length(top));
    }
    return all && gz_dot(gz_sub(own->point, point), normal) <= flush * radius;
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
    return is_flush(edge, ground->point, ground->normal, radius);
}

/* The normal of the piece's face at any of the contacts, or zero if it has none there. */
static gz_vec3 face_at(const ground_contact *own) {
    if (own->piece->kind == GZ_PLANE) {
        return own->normal;
    }
    for (uint32_t i = 0; i < (gz_is_mesh(own->piece) ? own->count : 1); i++) {
        const gz_convex piece = element_at(own, i);
        gz_feature found;
        gz_find_feature(&piece, own->normal, leaning_face, own->point, &found);
        if (found.count > 2 && gz_dot(found.normal, own->normal) > leaning_face) {
            return found.normal;
        }
    }
    return gz_v3(0, 0, 0);
}

/* A flat body that sinks in unevenly lies on a seam with its own, tilted face, and so would always
 * slide uphill. If two pieces share the plane of this face, their contacts take its normal. */
static void level_with(const ground_contact *face, ground_contact *pieces, size_t count,
                       double radius) {
    const gz_vec3 normal = face_at(face);
    bool leaning[MOST_PIECES], any_leans = false, shared = false;
    for (size_t i = 0; i < count; i++) {
        const double cosine = gz_dot(out_of_piece(&pieces[i], 0), normal); /* The one in use. */
        leaning[i] = !pieces[i].dropped && cosine > leaning_face && cosine < equal_normal;
        any_leans |= leaning[i];
    }
    for (size_t i = 0; i < count && any_leans; i++) {
        const bool flat = pieces[i].carrier == GROUND && pieces[i].piece->kind != GZ_PLANE &&
                          is_flush(&pieces[i], face->point, normal, radius);
        leaning[i] &= flat;
        shared |= flat && pieces[i].which.link != face->which.link;
    }
    for (size_t i = 0; i < count && shared; i++) {
        for (uint32_t k = 0; leaning[i] && k < pieces[i].count; k++) {
            pieces[i].contacts[k]->normal = pieces[i].on_a ? normal : gz_neg(normal);
        }
    }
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
    for (size_t i = 0; i < count && !self->notes[shape->body].slept; i++) {
        if (!pieces[i].dropped && pieces[i].carrier == GROUND && pieces[i].spread > 0) {
            level_with(&pieces[i], pieces, count, self->notes[shape->body].radius);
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
