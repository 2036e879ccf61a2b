/* Ground made of flush pieces. A body sinks a little into one piece, and so would meet the side of
 * the next. If a piece reaches exactly up to the plane of another contact, that contact already
 * keeps the body out of it, and its own is dropped. */
#include "solver.h"

#include "world/element.h"

#include <string.h>

/* How far a piece may be from flush: a part of the body's reach, and of its own distance. */
static const double flush = 1e-3;

enum {
    MOST_PIECES = 64 /* Under one shape. */
};

/* A touch of the ground, by the deepest contact of its first manifold. */
typedef struct footing {
    uint32_t touch;
    const gz_model *piece;
    uint32_t element;
    gz_vec3 point, normal; /* On the piece, and out of it. */
    double distance;
    double spread; /* From that contact to the farthest of the others. */
} footing;

static footing footing_of(const solver *self, uint32_t index) {
    const gz_world *world = self->world;
    const gz_touch touch = world->found.touches.items[index];
    const gz_contact *contacts = world->found.contacts.items;
    uint32_t points[MANIFOLD_POINTS] = {touch.first};
    const uint32_t count = manifold_contacts(self, (manifold_ref){.touch = index}, points);
    const gz_contact *deepest = &contacts[points[0]];
    for (uint32_t i = 1; i < count; i++) {
        deepest = contacts[points[i]].distance < deepest->distance ? &contacts[points[i]] : deepest;
    }
    double spread = 0;
    for (uint32_t i = 0; i < count; i++) {
        spread = gz_max(spread, gz_length(gz_sub(contacts[points[i]].on_a, deepest->on_a)));
    }
    if (is_dynamic(self, self->links.items[index].b)) {
        return (footing){index,
                         gz_model_at(world, touch.a),
                         deepest->element_a,
                         deepest->on_a,
                         deepest->normal,
                         deepest->distance,
                         spread};
    }
    return (footing){index,         gz_model_at(world, touch.b), deepest->element_b,
                     deepest->on_b, gz_neg(deepest->normal),     deepest->distance,
                     spread};
}

static bool is_hidden_by(const solver *self, const footing *edge, const footing *ground,
                         double reach) {
    const touch_link link = self->links.items[edge->touch];
    const double cosine = gz_dot(edge->normal, ground->normal);
    /* A face that leans a little may bear a load; a lone point beyond the ground's does not. */
    const bool lone = edge->spread <= flush * reach && edge->distance > ground->distance;
    if (link.manifolds != 1 || cosine > (lone ? 1 - 1e-12 : 0.999) || cosine < -0.01 ||
        edge->piece->kind == GZ_PLANE) {
        return false;
    }
    const gz_convex piece = gz_model_element(edge->piece, edge->element);
    const gz_vec3 top =
        gz_sub(gz_add(piece.center, gz_core_support(&piece, ground->normal)), ground->point);
    const double height = gz_dot(top, ground->normal) + gz_rounding(&piece);
    const double here = gz_dot(gz_sub(edge->point, ground->point), ground->normal);
    return fabs(height) <= flush * (reach + gz_length(top)) && here <= flush * reach;
}

static void drop_touch(solver *self, uint32_t index) {
    const gz_touch touch = self->world->found.touches.items[index];
    self->links.items[index].manifolds = 0;
    for (uint32_t i = 0; i < touch.count; i++) {
        drop_contact(self, touch.first + i);
    }
    if (!link_sleeps(self, self->links.items[index])) {
        remember_touch(self, index);
    }
}

static void smooth_under_shape(solver *self, const graze_pair *touches, size_t count) {
    footing footings[MOST_PIECES];
    count = count < MOST_PIECES ? count : MOST_PIECES;
    for (size_t i = 0; i < count; i++) {
        footings[i] = footing_of(self, touches[i].b);
    }
    const double reach = self->notes[self->surfaces[touches->a].body].reach;
    for (size_t i = 0; i < count; i++) {
        touch_link *link = &self->links.items[footings[i].touch];
        for (size_t j = 0; j < count && link->manifolds; j++) {
            if (i != j && self->links.items[footings[j].touch].manifolds &&
                is_hidden_by(self, &footings[i], &footings[j], reach)) {
                drop_touch(self, footings[i].touch);
            }
        }
    }
}

static void smooth_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    const graze_pair *touches = self->on_ground.items;
    for (size_t i = first; i < end; i++) {
        if (i && touches[i - 1].a == touches[i].a) {
            continue;
        }
        size_t count = 1;
        while (i + count < self->on_ground.count && touches[i + count].a == touches[i].a) {
            count++;
        }
        if (count > 1) {
            smooth_under_shape(self, touches + i, count);
        }
    }
}

/* The dynamic side's model, if the other side is not dynamic. */
static uint32_t model_on_ground(const solver *self, uint32_t index) {
    const touch_link link = self->links.items[index];
    if (!link.manifolds || is_dynamic(self, link.a) == is_dynamic(self, link.b)) {
        return GZ_NONE;
    }
    const gz_touch *touch = &self->world->found.touches.items[index];
    return is_dynamic(self, link.a) ? touch->a : touch->b;
}

/* Lists the touches of the ground by model, with a counting sort. */
graze_status smooth_seams(solver *self) {
    uint32_t *starts = self->ground_counts;
    GZ_NEED(gz_array_reserve(&self->on_ground, 0));
    self->on_ground.count = 0;
    for (uint32_t i = 0; i < self->links.count; i++) {
        const uint32_t model = model_on_ground(self, i);
        if (model != GZ_NONE) {
            GZ_NEED(gz_array_push(&self->on_ground, (graze_pair){model, i}));
            starts[model]++;
        }
    }
    const size_t count = self->on_ground.count;
    GZ_NEED(gz_array_reserve(&self->on_ground, 2 * count));
    graze_pair *sorted = self->on_ground.items, *listed = sorted + count;
    memcpy(listed, sorted, count * sizeof *listed);
    for (uint32_t model = 0, next = 0; model < self->world->models.count; model++) {
        const uint32_t own = starts[model];
        starts[model] = next;
        next += own;
    }
    for (size_t i = 0; i < count; i++) {
        sorted[starts[listed[i].a]++] = listed[i];
    }
    memset(starts, 0, self->world->models.count * sizeof *starts);
    for_ranges(self, 0, count, TOUCH_GRAIN, smooth_range, NULL);
    return GRAZE_OK;
}
