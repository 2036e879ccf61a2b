/* Contacts as constraints: Signorini's condition with Coulomb friction. */
#include "manager.h"

#include <stdlib.h>

graze_status add_frictionals(contact_manager *self, const gz_touch *touch, const contact_law *law) {
    const gz_world *world = &self->engine->world;
    if (world->models[touch->a].stiffness == 0 || world->models[touch->b].stiffness == 0) {
        return GRAZE_OK;
    }
    const gz_contact *contacts = world->found.contacts.items;
    GZ_NEED(sieve_by_place(&self->sieve, contacts, touch));
    for (size_t i = 0; i < self->sieve.kept.count; i++) {
        const uint32_t contact = self->sieve.kept.items[i];
        const contact_tie tie = tie_contact(self->engine, touch, &contacts[contact]);
        GZ_NEED(
            gz_array_push(&self->frictionals, (frictional){tie, law, pair_key(touch), contact}));
    }
    return GRAZE_OK;
}

/* The normal, then two tangents. */
static gz_mat3 contact_axes(gz_vec3 n) {
    const gz_vec3 across = gz_cross(n, gz_v3(n.z, n.x, n.y));
    const double length = gz_length(across);
    const gz_vec3 s = length > 1e-6 ? gz_scale(across, 1 / length) : gz_perpendicular(n);
    return (gz_mat3){{n, gz_cross(s, n), s}};
}

/* The part of the step that the two points spend in contact, and so under friction. */
static double rubbing_share(double gap, double free_gap, double travel) {
    const bool grazing = fabs(gap) < 1e-5 * travel && fabs(free_gap) < 1e-5 * travel;
    if (grazing || fabs(gap - free_gap) <= 1e-3 * gap) {
        return 1;
    }
    const double impact = gap / (gap - free_gap);
    return impact > 0 && impact < 1 ? 1 - impact : free_gap < 0;
}

static gz_vec3 free_violation(const gz_constraint_set *set, const contact_tie *tie, gz_mat3 axes) {
    const gz_world *world = set->world;
    const gz_vec3 on_a = gz_anchor_motion(world, &tie->a, set->free_velocity);
    const gz_vec3 on_b = gz_anchor_motion(world, &tie->b, set->free_velocity);
    const double gap = gz_dot(tie_offset(world, tie), tie->normal) - tie->rest;
    gz_vec3 violation =
        gz_violation(set, gz_v3(gap, 0, 0), gz_mat3_apply(axes, gz_sub(on_b, on_a)));
    if (!set->on_velocities) {
        const double travel = world->dt * (gz_length(on_a) + gz_length(on_b));
        const double share = rubbing_share(gap, violation.x, travel);
        violation.y *= share;
        violation.z *= share;
    }
    return violation;
}

static int compare_remembered(const void *first, const void *second) {
    const remembered *a = first, *b = second;
    return a->pair != b->pair ? (a->pair > b->pair) - (a->pair < b->pair)
                              : (a->id > b->id) - (a->id < b->id);
}

static remembered identify(const contact_manager *self, const frictional *contact) {
    const gz_contact *found = &self->engine->world.found.contacts.items[contact->contact];
    const uint32_t elements = found->element_a * 0x9e3779b1u + found->element_b;
    return (remembered){.pair = contact->pair, .id = (uint64_t)found->id << 32 | elements};
}

static gz_vec3 first_guess(const contact_manager *self, const frictional *contact) {
    const remembered key = identify(self, contact);
    const remembered *last =
        bsearch(&key, self->memory.items, self->memory.count, sizeof key, compare_remembered);
    return last ? last->impulse : gz_v3(0, 0, 0);
}

graze_status constrain_frictionals(contact_manager *self, gz_constraint_set *set) {
    self->remembers = set->guess_contacts;
    for (size_t i = 0; i < self->frictionals.count; i++) {
        const frictional *contact = &self->frictionals.items[i];
        const contact_law *law = contact->law;
        const gz_mat3 axes = contact_axes(contact->tie.normal);
        gz_constraint_block block = {.law = law->kind == LAW_AUGMENTED ? GZ_AUGMENTED : GZ_COULOMB,
                                     .rows = 3,
                                     .violation = free_violation(set, &contact->tie, axes),
                                     .friction = set->contact_friction < 0 ? law->friction
                                                                           : set->contact_friction,
                                     .tolerance = law->tolerance,
                                     .gain = law->gain};
        if (block.friction == 0 || law->friction == 0) {
            block = (gz_constraint_block){
                .law = GZ_UNILATERAL, .rows = 1, .violation.x = block.violation.x};
        }
        if (set->guess_contacts && self->memory.count) {
            block.impulse = first_guess(self, contact);
        }
        GZ_NEED(gz_constrain_pair(set, &contact->tie.a, &contact->tie.b, axes, block));
    }
    return GRAZE_OK;
}

graze_status keep_frictionals(contact_manager *self, const gz_constraint_block *blocks) {
    self->memory.count = 0;
    for (size_t i = 0; i < self->frictionals.count; i++) {
        const frictional *contact = &self->frictionals.items[i];
        if (blocks[i].impulse.x == 0) {
            continue;
        }
        const gz_vec3 impulse =
            gz_mat3_apply_transposed(contact_axes(contact->tie.normal), blocks[i].impulse);
        self->engine->world.found.forces.items[contact->contact] =
            gz_scale(impulse, blocks[i].to_newtons);
        if (self->remembers) {
            remembered entry = identify(self, contact);
            entry.impulse = blocks[i].impulse;
            GZ_NEED(gz_array_push(&self->memory, entry));
        }
    }
    if (self->memory.count) {
        qsort(self->memory.items, self->memory.count, sizeof(remembered), compare_remembered);
    }
    return GRAZE_OK;
}
