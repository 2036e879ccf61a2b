/* Contacts as constraints: Signorini's condition with Coulomb friction. */
#include "manager.h"

static graze_status tie_touch(contact_manager *self, uint32_t index) {
    const gz_world *world = &self->engine->world;
    const gz_touch *touch = &world->found.touches.items[index];
    const contact_law *law = law_between(&self->book, touch->a, touch->b);
    if ((law->kind != LAW_FRICTION && law->kind != LAW_AUGMENTED) ||
        gz_model_at(world, touch->a)->stiffness == 0 ||
        gz_model_at(world, touch->b)->stiffness == 0) {
        return GRAZE_OK;
    }
    const gz_contact *contacts = world->found.contacts.items;
    GZ_NEED(sieve_by_place(&self->sieve, contacts, touch));
    for (size_t i = 0; i < self->sieve.kept.count; i++) {
        const uint32_t contact = self->sieve.kept.items[i];
        const contact_tie tie = tie_contact(self->engine, touch, &contacts[contact]);
        GZ_NEED(gz_array_push(&self->frictionals,
                              (frictional){tie, law, pair_key(touch), index, contact}));
    }
    return GRAZE_OK;
}

graze_status tie_frictionals(contact_manager *self) {
    self->frictionals.count = 0;
    GZ_TRY(queue_touches(self));
    for (size_t i = 0; i < self->queue.count; i++) {
        GZ_TRY(tie_touch(self, self->queue.items[i].index));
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

/* The first entry of the memory that is past this pair and id. */
static size_t memory_after(const contact_manager *self, uint64_t pair, uint64_t id) {
    size_t low = 0, high = self->memory.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const remembered *entry = &self->memory.items[middle];
        if (entry->pair < pair || (entry->pair == pair && entry->id <= id)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* As in SOFA, that of the last contact with its id. */
static gz_vec3 first_guess(const contact_manager *self, const frictional *contact) {
    const uint32_t id = self->engine->world.found.contacts.items[contact->contact].id;
    const size_t after = memory_after(self, contact->pair, id);
    const remembered *last = after ? &self->memory.items[after - 1] : NULL;
    return last && last->pair == contact->pair && last->id == id ? last->impulse : gz_v3(0, 0, 0);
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

/* Fills the queue with the frictionals, by pair and then by id. */
static graze_status sort_by_id(contact_manager *self) {
    const size_t count = self->frictionals.count;
    GZ_NEED(gz_array_reserve(&self->queue, 2 * count));
    for (size_t i = 0; i < count; i++) {
        const frictional *contact = &self->frictionals.items[i];
        const uint32_t id = self->engine->world.found.contacts.items[contact->contact].id;
        self->queue.items[i] = (ranked){(uint64_t)contact->touch << 32 | id, (uint32_t)i};
    }
    sort_ranked(self->queue.items, self->queue.items + count, count);
    return GRAZE_OK;
}

/* The impulses of a pair's first step, which are those of an impact, make no guess. */
static graze_status remember(contact_manager *self, const gz_constraint_block *blocks) {
    GZ_TRY(sort_by_id(self));
    GZ_NEED(gz_array_resize(&self->next_memory, self->frictionals.count));
    size_t earlier = 0;
    for (size_t i = 0; i < self->frictionals.count; i++) {
        const ranked entry = self->queue.items[i];
        const uint64_t pair = self->frictionals.items[entry.index].pair;
        while (earlier < self->memory.count && self->memory.items[earlier].pair < pair) {
            earlier++;
        }
        const bool lasting =
            earlier < self->memory.count && self->memory.items[earlier].pair == pair;
        self->next_memory.items[i] = (remembered){
            pair, (uint32_t)entry.rank, lasting ? blocks[entry.index].impulse : gz_v3(0, 0, 0)};
    }
    const __typeof__(self->memory) spare = self->memory;
    self->memory = self->next_memory;
    self->next_memory = spare;
    return GRAZE_OK;
}

graze_status keep_frictionals(contact_manager *self, const gz_constraint_block *blocks) {
    for (size_t i = 0; i < self->frictionals.count; i++) {
        const frictional *contact = &self->frictionals.items[i];
        if (blocks[i].impulse.x != 0) {
            const gz_vec3 force = gz_scale(blocks[i].impulse, blocks[i].to_newtons);
            self->engine->world.found.forces.items[contact->contact] =
                gz_mat3_apply_transposed(contact_axes(contact->tie.normal), force);
        }
    }
    return self->remembers ? remember(self, blocks) : GRAZE_OK;
}
