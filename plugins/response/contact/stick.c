/* Contacts that hold on: by three bilateral rows, or by springs. */
#include "manager.h"

static const contact_law *law_of(const contact_manager *self, const bilateral_contact *held) {
    return law_between(self, held->row.models.a, held->row.models.b);
}

/* The pair's earlier contacts, if it has any, start at `last`. As in SOFA, the nth of them gives
 * the nth new one its first guess. */
static graze_status stick_touch(contact_manager *self, const gz_touch *touch, law_kind kind,
                                size_t last) {
    GZ_TRY(kind == LAW_STICK ? keep_first_in_each_place(self, touch)
                             : keep_nearest_of_each_id(self, touch));
    for (size_t i = 0; i < self->kept.count; i++) {
        bilateral_contact held = {
            .row = contact_row(self->engine, touch, self->kept.items[i], GZ_BILATERAL)};
        held.offset = gz_anchor_offset(&self->engine->world, &held.row.a, &held.row.b);
        if (last + i < self->last_bilaterals.count) {
            const bilateral_contact *earlier = &self->last_bilaterals.items[last + i];
            if (pair_key(earlier->row.models) == gz_touch_key(*touch)) {
                held.impulse = earlier->impulse;
            }
        }
        GZ_NEED(gz_array_push(&self->bilaterals, held));
    }
    return GRAZE_OK;
}

/* Carries over the earlier contacts of the pairs before `pair`, which no longer touch. */
static graze_status carry_over(contact_manager *self, size_t *next, uint64_t pair) {
    for (; *next < self->last_bilaterals.count; ++*next) {
        bilateral_contact held = self->last_bilaterals.items[*next];
        if (pair_key(held.row.models) >= pair) {
            break;
        }
        if (law_of(self, &held)->keep_alive) {
            held.row.contact = GZ_NONE;
            GZ_NEED(gz_array_push(&self->bilaterals, held));
        }
    }
    return GRAZE_OK;
}

graze_status update_bilaterals(contact_manager *self) {
    const __typeof__(self->bilaterals) spare = self->last_bilaterals;
    self->last_bilaterals = self->bilaterals;
    self->bilaterals = spare;
    self->bilaterals.count = 0;
    const gz_contact_set *found = &self->engine->world.found;
    size_t next = 0;
    for (size_t i = 0; i < found->touches.count; i++) {
        const gz_touch *touch = &found->touches.items[i];
        const law_kind kind = law_between(self, touch->a, touch->b)->kind;
        if (kind == LAW_STICK_SPRINGS) {
            warn_of_stick_springs(self, touch);
        }
        if (kind == LAW_STICK || kind == LAW_STICK_SPRINGS) {
            GZ_TRY(carry_over(self, &next, gz_touch_key(*touch)));
            GZ_TRY(stick_touch(self, touch, kind, next));
            while (next < self->last_bilaterals.count &&
                   pair_key(self->last_bilaterals.items[next].row.models) == gz_touch_key(*touch)) {
                next++;
            }
        }
    }
    GZ_TRY(carry_over(self, &next, UINT64_MAX));
    for (size_t i = 0; i < self->bilaterals.count; i++) {
        bilateral_contact *held = &self->bilaterals.items[i];
        held->row.law = law_of(self, held)->kind == LAW_STICK ? GZ_BILATERAL : GZ_PENALTY;
        GZ_TRY(held->row.law == GZ_PENALTY ? add_stick_springs(self, held) : GRAZE_OK);
    }
    return GRAZE_OK;
}

graze_status constrain_bilaterals(contact_manager *self, gz_constraint_set *set) {
    const size_t first = set->blocks.count;
    for (size_t i = 0; i < self->bilaterals.count; i++) {
        const bilateral_contact *held = &self->bilaterals.items[i];
        if (held->row.law == GZ_BILATERAL) {
            GZ_NEED(gz_constrain_offset(set, &held->row.a, &held->row.b, held->offset,
                                        held->impulse, 1));
            set->blocks.items[set->blocks.count - 1].rank = block_rank(self, held->row.models);
        }
    }
    if (set->blocks.count > first) {
        warn_of_stick_rows(self, set);
    }
    return GRAZE_OK;
}

void keep_bilaterals(contact_manager *self, const gz_constraint_block *blocks) {
    for (size_t i = 0; i < self->bilaterals.count; i++) {
        bilateral_contact *held = &self->bilaterals.items[i];
        if (held->row.law != GZ_BILATERAL) {
            continue;
        }
        const gz_constraint_block *block = blocks++;
        held->impulse = block->impulse;
        if (held->row.contact != GZ_NONE) {
            self->engine->world.found.forces.items[held->row.contact] =
                gz_scale(block->impulse, block->to_newtons);
        }
    }
}
