/* Contacts that hold on: by three bilateral rows, or by springs. */
#include "manager.h"

static const contact_law *law_of(const contact_manager *self, const gz_touch *touch) {
    return law_between(&self->book, touch->a, touch->b);
}

static graze_status stick_touch(contact_manager *self, const gz_touch *touch, law_kind kind) {
    const gz_world *world = &self->engine->world;
    const gz_contact *contacts = world->found.contacts.items;
    GZ_NEED((kind == LAW_STICK ? sieve_by_place : sieve_by_id)(&self->sieve, contacts, touch));
    for (size_t i = 0; i < self->sieve.kept.count; i++) {
        const uint32_t contact = self->sieve.kept.items[i];
        stuck held = {.tie = tie_contact(self->engine, touch, &contacts[contact]),
                      .touch = {touch->a, touch->b, contact, 1}};
        held.offset = tie_offset(world, &held.tie);
        GZ_NEED(gz_array_push(&self->stucks, held));
    }
    return GRAZE_OK;
}

/* Carries over the earlier contacts of the pairs before `pair`, which no longer touch. */
static graze_status carry_over(contact_manager *self, size_t *next, uint64_t pair) {
    for (; *next < self->earlier_stucks.count; ++*next) {
        stuck held = self->earlier_stucks.items[*next];
        if (pair_key(&held.touch) > pair) {
            break;
        }
        if (pair_key(&held.touch) < pair && law_of(self, &held.touch)->keep_alive) {
            held.touch.first = GZ_NONE;
            GZ_NEED(gz_array_push(&self->stucks, held));
        }
    }
    return GRAZE_OK;
}

graze_status update_stucks(contact_manager *self) {
    const __typeof__(self->stucks) spare = self->earlier_stucks;
    self->earlier_stucks = self->stucks;
    self->stucks = spare;
    self->stucks.count = 0;
    const gz_contact_set *found = &self->engine->world.found;
    size_t next = 0;
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch *touch = &found->touches.items[i];
        const law_kind kind = law_of(self, touch)->kind;
        if (kind == LAW_STICK || kind == LAW_STICK_SPRINGS) {
            GZ_TRY(carry_over(self, &next, pair_key(touch)));
            GZ_TRY(stick_touch(self, touch, kind));
        }
    }
    GZ_TRY(carry_over(self, &next, UINT64_MAX));
    for (size_t i = 0; i < self->stucks.count; i++) {
        if (law_of(self, &self->stucks.items[i].touch)->kind == LAW_STICK_SPRINGS) {
            GZ_TRY(add_stick_springs(self, &self->stucks.items[i]));
        }
    }
    return GRAZE_OK;
}

graze_status constrain_stucks(contact_manager *self, gz_constraint_set *set) {
    for (size_t i = 0; i < self->stucks.count; i++) {
        const stuck *held = &self->stucks.items[i];
        const contact_tie *tie = &held->tie;
        if (law_of(self, &held->touch)->kind != LAW_STICK) {
            continue;
        }
        const gz_vec3 drift = gz_sub(tie_offset(set->world, tie), held->offset);
        const gz_constraint_block block = {
            .law = GZ_BILATERAL,
            .rows = 3,
            .violation = gz_violation(set, drift, gz_free_approach(set, &tie->a, &tie->b)),
            .impulse = held->impulse,
            .gain = 1};
        GZ_NEED(gz_constrain_pair(set, &tie->a, &tie->b, GZ_MAT3_IDENTITY, block));
    }
    return GRAZE_OK;
}

void keep_stucks(contact_manager *self, const gz_constraint_block *blocks) {
    for (size_t i = 0; i < self->stucks.count; i++) {
        stuck *held = &self->stucks.items[i];
        if (law_of(self, &held->touch)->kind != LAW_STICK) {
            continue;
        }
        const gz_constraint_block *block = blocks++;
        held->impulse = block->impulse;
        if (held->touch.first != GZ_NONE) {
            self->engine->world.found.forces.items[held->touch.first] =
                gz_scale(block->impulse, block->to_newtons);
        }
    }
}
