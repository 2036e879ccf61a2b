/* Impact zones, after Provot, "Collision and Self-Collision Handling in Cloth Model Dedicated to
 * Design Garments". These do not turn, since straight paths would then shrink them. */
#include "zones.h"

#include "base/union_find.h"

void zones_reset(zone *zones, const particle_set *particles) {
    for (size_t i = 0; i < particles->all.count; i++) {
        zones[i].parent = GZ_NONE;
    }
}

static void add_travel(mean_travel *mean, int axis, double travel, double weight) {
    mean->sum[axis] += travel * weight;
    mean->weight[axis] += weight;
}

static void absorb(mean_travel *into, const mean_travel *other) {
    for (int axis = 0; axis < 3; axis++) {
        into->sum[axis] += other->sum[axis];
        into->weight[axis] += other->weight[axis];
    }
}

static gz_vec3 travel_of(const particle *it) {
    return gz_sub(gz_add(it->free, it->shift), it->start);
}

static zone lone_zone(const particle *it, uint32_t index) {
    zone made = {.parent = index};
    for (int axis = 0; axis < 3; axis++) {
        const double inverse_mass = gz_axis(it->inverse_mass, axis),
                     travel = gz_axis(travel_of(it), axis);
        add_travel(inverse_mass > 0 ? &made.own : &made.held, axis, travel,
                   inverse_mass > 0 ? 1 / inverse_mass : 1);
    }
    return made;
}

/* Adds a particle to the zone `root`, or starts one if that is GZ_NONE. Returns the root. */
static uint32_t join(zone *zones, const particle *all, uint32_t root, uint32_t member) {
    if (zones[member].parent == GZ_NONE) {
        zones[member] = lone_zone(&all[member], member);
    }
    const uint32_t other = gz_find_root(&zones->parent, sizeof *zones, member);
    if (root == GZ_NONE || root == other) {
        return other;
    }
    zones[other].parent = root;
    absorb(&zones[root].own, &zones[other].own);
    absorb(&zones[root].held, &zones[other].held);
    return root;
}

/* A vertex on a frame, or on nothing that a solver moves, belongs to an obstacle. */
static bool deforms(const particle_set *particles, uint32_t vertex) {
    const size_t *range = particles->first + vertex;
    if (range[0] == range[1]) {
        return false;
    }
    const gz_state *state =
        particles->all.items[particles->influences.items[range[0]].particle].state;
    return state->kind == GZ_VEC3 && state->group;
}

static void merge_impact(zone *zones, const particle_set *particles, const impact *hit) {
    uint32_t root = GZ_NONE;
    gz_vec3 travel = {0, 0, 0};
    double weight = 0;
    for (int k = 0; k < 4; k++) {
        const size_t *range = particles->first + hit->vertex[k];
        for (size_t i = range[0]; deforms(particles, hit->vertex[k]) && i < range[1]; i++) {
            const influence on = particles->influences.items[i];
            root = join(zones, particles->all.items, root, on.particle);
            travel = gz_add_scaled(travel, travel_of(&particles->all.items[on.particle]),
                                   on.weight * hit->weight[k]);
            weight += on.weight * hit->weight[k];
        }
    }
    /* The weights cancel unless one side is an obstacle, whose travel is the rest of the slip. */
    for (int axis = 0; axis < 3 && fabs(weight) > 0.5; axis++) {
        add_travel(&zones[root].held, axis, gz_axis(gz_sub(travel, hit->slip), axis) / weight, 1);
    }
}

static void follow_zone(particle *it, const zone *leader) {
    double shift[3];
    for (int axis = 0; axis < 3; axis++) {
        const mean_travel *mean = leader->held.weight[axis] > 0 ? &leader->held : &leader->own;
        const double free_travel = gz_axis(gz_sub(it->free, it->start), axis);
        shift[axis] = gz_axis(it->inverse_mass, axis) > 0
                          ? mean->sum[axis] / mean->weight[axis] - free_travel
                          : 0;
    }
    it->shift = gz_load3(shift);
}

void zones_merge(zone *zones, particle_set *particles, const impact_list *impacts) {
    for (size_t i = 0; i < impacts->count; i++) {
        merge_impact(zones, particles, &impacts->items[i]);
    }
    for (uint32_t i = 0; i < particles->all.count; i++) {
        if (zones[i].parent != GZ_NONE) {
            follow_zone(&particles->all.items[i],
                        &zones[gz_find_root(&zones->parent, sizeof *zones, i)]);
        }
    }
}
