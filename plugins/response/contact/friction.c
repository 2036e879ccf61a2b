/* Contacts as constraints: Signorini's condition with Coulomb friction. */
#include "manager.h"

graze_status find_friction_rows(contact_manager *self) {
    const gz_world *world = &self->engine->world;
    for (size_t i = 0; i < self->queue.count; i++) {
        const gz_touch *touch = &world->found.touches.items[self->queue.items[i].index];
        const law_kind kind = law_between(self, touch->a, touch->b)->kind;
        if ((kind != LAW_FRICTION && kind != LAW_AUGMENTED) ||
            gz_model_at(world, touch->a)->stiffness == 0 ||
            gz_model_at(world, touch->b)->stiffness == 0) {
            continue;
        }
        GZ_TRY(keep_first_in_each_place(self, touch));
        const gz_constraint_law law = kind == LAW_AUGMENTED ? GZ_AUGMENTED : GZ_COULOMB;
        for (size_t k = 0; k < self->kept.count; k++) {
            GZ_NEED(gz_array_push(&self->friction_rows,
                                  contact_row(self->engine, touch, self->kept.items[k], law)));
        }
    }
    return GRAZE_OK;
}

/* The part of the step that the two points spend in contact, and so under friction. The
 * thresholds are SOFA's. */
static double contact_share(double gap, double free_gap, double travel) {
    const bool grazing = fabs(gap) < 1e-5 * travel && fabs(free_gap) < 1e-5 * travel;
    if (grazing || fabs(gap - free_gap) <= 1e-3 * gap) {
        return 1;
    }
    const double impact = gap / (gap - free_gap);
    return impact > 0 && impact < 1 ? 1 - impact : free_gap < 0;
}

static gz_vec3 free_violation(const gz_constraint_set *set, const gz_constraint_row *row,
                              gz_mat3 axes) {
    const gz_world *world = set->world;
    const gz_vec3 on_a = gz_free_motion(set, &row->a), on_b = gz_free_motion(set, &row->b);
    const double gap = gz_row_gap(world, row);
    gz_vec3 violation =
        gz_violation(set, gz_v3(gap, 0, 0), gz_mat3_apply(axes, gz_sub(on_b, on_a)));
    /* A body's free motion is not known here, as the rigid solver gives it. */
    if (!set->on_velocities && !moves_body(world, &row->a) && !moves_body(world, &row->b)) {
        const double travel = world->dt * (gz_length(on_a) + gz_length(on_b));
        const double share = contact_share(gap, violation.x, travel);
        violation.y *= share;
        violation.z *= share;
    }
    return violation;
}

/* Null if the pair had no contact in the last step. */
static const gz_touch *cached_touch(const impulse_cache *cache, uint64_t pair) {
    const size_t at = gz_first_touch_from(&cache->touches, pair);
    const bool found = at < cache->touches.count && gz_touch_key(cache->touches.items[at]) == pair;
    return found ? &cache->touches.items[at] : NULL;
}

/* As in SOFA, the impulse of the touch's last contact with this id. */
static gz_vec3 first_guess(const impulse_cache *cache, const gz_touch *touch, uint32_t id) {
    const cached_impulse *entries = cache->contacts.items + touch->first;
    uint32_t low = 0, high = touch->count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (entries[middle].id <= id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && entries[low - 1].id == id ? entries[low - 1].impulse : gz_v3(0, 0, 0);
}

graze_status constrain_friction(contact_manager *self, gz_constraint_set *set) {
    self->warm_starts = set->guess_contacts;
    for (size_t i = 0; i < self->friction_rows.count; i++) {
        const gz_constraint_row *row = &self->friction_rows.items[i];
        const contact_law *law = law_between(self, row->models.a, row->models.b);
        const gz_mat3 axes = gz_contact_axes(row->normal);
        const bool own_law = set->contact_friction < 0;
        gz_constraint_block block = {.law = own_law ? row->law : GZ_COULOMB,
                                     .rows = 3,
                                     .violation = free_violation(set, row, axes),
                                     .friction = own_law ? law->friction : set->contact_friction,
                                     .tolerance = law->tolerance,
                                     .gain = law->gain};
        if ((block.friction == 0) != (law->friction == 0)) {
            gz_warn_once(self->engine->pipeline,
                         "\"mu\" is 0 in just one of the LCPConstraintSolver and the response, so "
                         "there is no friction; SOFA misreads its rows then" GZ_HINT
                         "set it to 0 in both");
        }
        if (block.friction == 0 || law->friction == 0) {
            block = (gz_constraint_block){
                .law = GZ_UNILATERAL, .rows = 1, .violation.x = block.violation.x};
        }
        block.rank = block_rank(self, row->models);
        const gz_touch *last = cached_touch(&self->cache, pair_key(row->models));
        if (last && self->warm_starts) {
            block.impulse = first_guess(&self->cache, last, row->id);
        }
        GZ_NEED(gz_constrain_pair(set, &row->a, &row->b, axes, block));
    }
    return GRAZE_OK;
}

bool cache_impulse(impulse_cache *cache, uint64_t pair, cached_impulse entry) {
    gz_touches *touches = &cache->touches;
    const gz_touch touch = {(uint32_t)(pair >> 32), (uint32_t)pair, (uint32_t)cache->contacts.count,
                            0};
    const bool is_new = !touches->count || gz_touch_key(touches->items[touches->count - 1]) != pair;
    if ((is_new && !gz_array_push(touches, touch)) || !gz_array_push(&cache->contacts, entry)) {
        return false;
    }
    touches->items[touches->count - 1].count++;
    return true;
}

/* The impulses of a pair's first step, which are those of an impact, make no guess. */
static graze_status refill_cache(contact_manager *self, const gz_constraint_block *blocks) {
    const gz_constraint_row *rows = self->friction_rows.items;
    const size_t count = self->friction_rows.count;
    GZ_NEED(gz_array_reserve(&self->queue, 2 * count));
    gz_keyed *sorted = self->queue.items;
    for (uint32_t i = 0; i < count; i++) {
        const size_t touch =
            gz_first_touch_from(&self->engine->world.found.touches, pair_key(rows[i].models));
        sorted[i] = (gz_keyed){(uint64_t)touch << 32 | rows[i].id, i};
    }
    gz_sort_by_key(sorted, sorted + count, count);
    impulse_cache *next = &self->next_cache;
    next->touches.count = next->contacts.count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t at = sorted[i].index;
        const uint64_t pair = pair_key(rows[at].models);
        const gz_vec3 impulse =
            cached_touch(&self->cache, pair) ? blocks[at].impulse : gz_v3(0, 0, 0);
        GZ_NEED(cache_impulse(next, pair, (cached_impulse){rows[at].id, impulse}));
    }
    const impulse_cache spare = self->cache;
    self->cache = *next;
    *next = spare;
    return GRAZE_OK;
}

graze_status keep_friction(contact_manager *self, const gz_constraint_block *blocks) {
    for (size_t i = 0; i < self->friction_rows.count; i++) {
        const gz_constraint_row *row = &self->friction_rows.items[i];
        if (blocks[i].impulse.x != 0) {
            const gz_vec3 force = gz_scale(blocks[i].impulse, blocks[i].to_newtons);
            self->engine->world.found.forces.items[row->contact] =
                gz_mat3_apply_transposed(gz_contact_axes(row->normal), force);
        }
    }
    return self->warm_starts ? refill_cache(self, blocks) : GRAZE_OK;
}
