/* Sorting each touch's contacts into manifolds. Two convex shapes give one as they stand; a mesh
 * gives many contacts, which are clustered by normal and gap and thinned to four in a cluster. */
#include "solver.h"

enum {
    MOST_MANIFOLDS = 48, /* Of one touch. Their numbers stay below the marks that follow. */
    UNSORTED = UNUSED - 1,
    CANDIDATE = UNUSED - 2
};

/* Cosines: normals within 2 degrees share a manifold, and some differ only by rounding. */
static const double same_normal = 0.9995, equal_normal = 1 - 1e-12;
/* A round shape spins far in an interval, and a point under another's normal would then lift it. */
static const double same_normal_if_round = 1 - 1e-8;
/* Of the thinner body's thickness: contacts whose gaps differ by less may stand for each other. */
static const double same_gap = 0.02;
/* An overlap is deep beyond this part of the same, plus this many times what its load explains. */
static const double deep = 0.01, explained = 4, sunk = 0.04;
/* An overlap is pushed out no faster than one of this part of the thickness, or of the radius. */
static const double deepest_push = 0.25, deepest_push_if_thin = 0.05;
/* A contact that bore a force is preferred by this factor, or the choice would flicker. */
static const double hysteresis = 1.1;
/* Against the square of the first edge: a point that adds less area is on the outline. */
static const double least_area = 1e-6;

typedef struct contact_list {
    const gz_contact *contacts;
    gz_vec3 *forces;
    uint8_t *marks;
    uint32_t count;
} contact_list;

static uint32_t deepest_unsorted(const contact_list *list) {
    uint32_t best = GZ_NONE;
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->marks[i] == UNSORTED &&
            (best == GZ_NONE || list->contacts[i].distance < list->contacts[best].distance)) {
            best = i;
        }
    }
    return best;
}

/* How far `point` lies outside the outline of the chosen: a distance from one, else an area. */
static double gain_of(gz_vec3 point, const gz_vec3 *chosen, uint32_t count, gz_vec3 normal) {
    if (count == 1) {
        return gz_length_squared(gz_sub(point, chosen[0]));
    }
    const double winding =
        count == 3
            ? gz_dot(normal, gz_cross(gz_sub(chosen[1], chosen[0]), gz_sub(chosen[2], chosen[0])))
            : 1;
    double gain = 0;
    for (uint32_t i = 0; i < count; i++) {
        const gz_vec3 edge = gz_sub(chosen[(i + 1) % count], chosen[i]);
        const double area = gz_dot(normal, gz_cross(edge, gz_sub(point, chosen[i])));
        gain = gz_max(gain, winding > 0 ? -area : area);
    }
    return gain;
}

static uint32_t nearest_of(gz_vec3 point, const gz_vec3 *chosen, uint32_t count) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++) {
        if (gz_length_squared(gz_sub(point, chosen[i])) <
            gz_length_squared(gz_sub(point, chosen[best]))) {
            best = i;
        }
    }
    return best;
}

/* The candidate that adds most to the outline of the chosen, or GZ_NONE. */
static uint32_t widest_candidate(const contact_list *list, const gz_vec3 *chosen, uint32_t count,
                                 gz_vec3 normal) {
    double most = count > 1 ? least_area * gz_length_squared(gz_sub(chosen[1], chosen[0])) : 0;
    uint32_t best = GZ_NONE;
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->marks[i] == CANDIDATE) {
            const double gain = gain_of(list->contacts[i].on_a, chosen, count, normal) *
                                (gz_length_squared(list->forces[i]) > 0 ? hysteresis : 1);
            best = gain > most ? i : best;
            most = gz_max(most, gain);
        }
    }
    return best;
}

/* A corner of the cluster, unless the deepest contact stands out from it. */
static uint32_t first_to_keep(const contact_list *list, uint32_t deepest, double tolerance) {
    const gz_contact *contacts = list->contacts;
    uint32_t any = 0;
    while (list->marks[any] != CANDIDATE) {
        any++;
    }
    const uint32_t corner = widest_candidate(list, &contacts[any].on_a, 1, contacts[any].normal);
    return corner != GZ_NONE &&
                   contacts[corner].distance - contacts[deepest].distance < tolerance / 2
               ? corner
               : deepest;
}

/* Keeps the seed and the candidates that span the most, and hands them the others' forces. */
static uint8_t thin_cluster(const contact_list *list, uint32_t seed, uint8_t number) {
    const gz_vec3 normal = list->contacts[seed].normal;
    gz_vec3 chosen[MANIFOLD_POINTS];
    uint32_t kept[MANIFOLD_POINTS], count = 0;
    for (uint32_t best = seed; best != GZ_NONE;) {
        list->marks[best] = number;
        kept[count] = best;
        chosen[count++] = list->contacts[best].on_a;
        best = count < MANIFOLD_POINTS ? widest_candidate(list, chosen, count, normal) : GZ_NONE;
    }
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->marks[i] == CANDIDATE) {
            gz_vec3 *nearest =
                &list->forces[kept[nearest_of(list->contacts[i].on_a, chosen, count)]];
            *nearest = gz_add(*nearest, list->forces[i]);
            list->forces[i] = gz_v3(0, 0, 0);
            list->marks[i] = UNUSED;
        }
    }
    return (uint8_t)count;
}

static void cluster(const contact_list *list, double tolerance, double least_cosine,
                    double rest_gap, touch_link *link) {
    for (uint32_t seed;
         link->manifolds < MOST_MANIFOLDS && (seed = deepest_unsorted(list)) != GZ_NONE;) {
        const gz_contact *first = &list->contacts[seed];
        const double gap = gz_max(first->distance - rest_gap, 0);
        const double limit = rest_gap + gap + gz_max(gap, tolerance);
        for (uint32_t i = 0; i < list->count; i++) {
            const gz_contact *other = &list->contacts[i];
            if (list->marks[i] == UNSORTED && other->distance <= limit &&
                gz_dot(other->normal, first->normal) >= least_cosine) {
                list->marks[i] = CANDIDATE;
            }
        }
        list->marks[seed] = CANDIDATE;
        link->points = thin_cluster(list, first_to_keep(list, seed, tolerance), link->manifolds++);
    }
}

static bool is_one_manifold(const contact_list *list) {
    bool one = list->count <= MANIFOLD_POINTS;
    for (uint32_t i = 1; i < list->count && one; i++) {
        one = gz_dot(list->contacts[i].normal, list->contacts[0].normal) > equal_normal;
    }
    return one;
}

/* Contacts that the bodies cannot reach are left out, so the alarm distance changes no result. */
static void sort_contacts(solver *self, touch_link *link, const contact_list *list) {
    const double rest_gap = rest_gap_of(self, link);
    const double reach =
        rest_gap + self->notes[link->a].look_ahead + self->notes[link->b].look_ahead;
    const uint8_t mark = is_one_manifold(list) ? 0 : UNSORTED;
    uint32_t near = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        list->marks[i] = mark;
        if (list->contacts[i].distance <= reach) {
            near++;
        } else {
            drop_contact(self, link->touch.first + i);
        }
    }
    link->flags |= near ? LINK_NEAR : 0;
    if (mark == 0) {
        link->manifolds = near > 0;
        link->points = (uint8_t)near;
        return;
    }
    const bool rolls = self->colliders.items[link->touch.a].curvature > 0 ||
                       self->colliders.items[link->touch.b].curvature > 0;
    cluster(list, same_gap * thickness_of(self, link), rolls ? same_normal_if_round : same_normal,
            rest_gap, link);
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->marks[i] == UNSORTED) {
            drop_contact(self, link->touch.first + i);
        }
    }
}

static uint16_t depth_flags(const solver *self, const touch_link *link, double least_distance) {
    const double overlap = rest_gap_of(self, link) - least_distance,
                 thickness = thickness_of(self, link);
    if (overlap <= deep * thickness) {
        return 0;
    }
    const double substep = self->world->dt / self->substeps;
    const double give = link->force * link->ease * substep * substep / stiffness_of(self, link);
    return (overlap > deep * thickness + explained * give ? LINK_DEEP : 0) |
           (overlap > sunk * thickness ? LINK_SUNK : 0);
}

static void describe(const solver *self, touch_link *link, const contact_list *list) {
    const collider *a = &self->colliders.items[link->touch.a];
    const collider *b = &self->colliders.items[link->touch.b];
    gz_vec3 sum = {0, 0, 0};
    double sizes = 0; /* Forces with different normals may cancel. */
    double least = INFINITY;
    for (uint32_t i = 0; i < list->count; i++) {
        least = gz_min(least, list->contacts[i].distance);
        sum = gz_add(sum, list->forces[i]);
        sizes += link->manifolds > 1 ? gz_length(list->forces[i]) : 0;
    }
    link->ease = self->notes[link->a].inverse_mass + self->notes[link->b].inverse_mass;
    link->force = (float)gz_max(gz_length(sum), sizes);
    link->deepest_push = (float)gz_max(deepest_push * thickness_of(self, link),
                                       deepest_push_if_thin * radius_of(self, link));
    link->flags |= is_dynamic(self, link->a) && is_dynamic(self, link->b) ? 0 : LINK_GROUNDED;
    link->flags |= (a->restitution > 0 || b->restitution > 0 ? LINK_BOUNCY : 0) |
                   (link->force > 0 ? LINK_PRESSED : 0) | depth_flags(self, link, least);
    if (a->traction || b->traction) {
        link->flags |=
            LINK_EXTRA | (is_driven(self, link, list->contacts->normal) ? LINK_DRIVEN : 0);
    }
    /* One is on top if the normal is within 60 degrees of the vertical. */
    const double along = gz_dot(list->contacts->normal, self->world->gravity);
    if (4 * along * along > gz_length_squared(self->world->gravity)) {
        link->flags |= along > 0 ? LINK_A_ON_TOP : LINK_B_ON_TOP;
    }
}

/* A sleeping link is cached before its forces are moved about, so that forming it again, as a
 * resumed run does, gives the same. */
static inline void form_link(solver *self, touch_link *link) {
    const interval *now = self->now;
    const gz_touch touch = link->touch;
    const collider *a = &self->colliders.items[touch.a], *b = &self->colliders.items[touch.b];
    const contact_list list = {now->contacts + touch.first, now->warm_forces.items + touch.first,
                               now->manifold_of.items + touch.first, touch.count};
    const bool whole = now == &self->whole;
    if (whole && self->notes[link->a].slept && self->notes[link->b].slept) {
        link->flags = LINK_ASLEEP;
        cache_forces(self, link);
    }
    if (list.count && !a->sensor && !b->sensor &&
        (is_dynamic(self, link->a) || is_dynamic(self, link->b))) {
        sort_contacts(self, link, &list);
    } else {
        for (uint32_t i = 0; i < touch.count; i++) {
            drop_contact(self, touch.first + i);
        }
    }
    if (link->manifolds) {
        describe(self, link, &list);
    }
    if (whole && !(link->flags & LINK_ASLEEP)) {
        cache_forces(self, link);
    }
}

static void form_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (size_t i = first; i < end; i++) {
        if (i + FETCH_AHEAD < end) {
            const gz_touch touch = self->now->links.items[i + FETCH_AHEAD].touch;
            __builtin_prefetch(&self->now->contacts[touch.first].normal);
            __builtin_prefetch(&self->now->contacts[touch.first + touch.count - 1].id);
        }
        form_link(self, &self->now->links.items[i]);
    }
}

graze_status form_manifolds(solver *self) {
    GZ_NEED(gz_array_resize(&self->now->manifold_of, self->now->contact_count));
    for_ranges(self, 0, self->now->links.count, LINK_GRAIN, form_range, NULL);
    return GRAZE_OK;
}
