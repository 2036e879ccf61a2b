/* A contact manager's chunk of a checkpoint. */
#include "manager.h"

#include "dynamics/solver.h"

static bool anchor_is_sound(const gz_world *world, const gz_anchor *anchor) {
    if (anchor->state == GZ_NONE) {
        return true;
    }
    bool sound = anchor->state < world->states.count && anchor->count >= 1 && anchor->count <= 4;
    for (uint32_t i = 0; sound && i < anchor->count; i++) {
        sound = anchor->points[i] < gz_state_at(world, anchor->state)->size;
    }
    return sound;
}

/* The first `size` bytes of a row. */
static void archive_row(const gz_world *world, gz_constraint_row *row, size_t size,
                        gz_archive *chunk) {
    gz_archive_bytes(chunk, row, size);
    gz_archive_require(chunk, anchor_is_sound(world, &row->a) && anchor_is_sound(world, &row->b));
}

/* The count of a list whose items take `size` bytes or more each. Restored ones start zeroed. */
#define ARCHIVE_COUNT(list, size)                                                                  \
    do {                                                                                           \
        if (!gz_array_resize(list, gz_archive_count(chunk, (list)->count, size))) {                \
            chunk->status = GRAZE_OUT_OF_MEMORY;                                                   \
        } else if (chunk->restoring) {                                                             \
            memset((list)->items, 0, (list)->count * sizeof *(list)->items);                       \
        }                                                                                          \
    } while (0)

static void archive_numberings(contact_manager *self, gz_archive *chunk) {
    for (int kind = 0; kind < NUMBERINGS; kind++) {
        numbering *each = &self->numberings[kind];
        for (uint32_t i = 0; i < self->models.count; i++) {
            if (is_live(self, i)) {
                gz_archive_field(chunk, self->models.items[i].numbers[kind]);
            }
        }
        gz_archive_field(chunk, each->last);
        gz_archive_field(chunk, each->pairs_met);
        gz_archive_field(chunk, each->first);
        gz_archive_require(chunk, each->pairs_met != 1 || (is_live(self, each->first.a) &&
                                                           is_live(self, each->first.b)));
    }
}

/* The chunk lists each impulse after the key of its pair. */
static void archive_cache(impulse_cache *cache, gz_archive *chunk) {
    struct {
        uint64_t pair;
        cached_impulse entry;
    } record = {0};
    size_t count = 0;
    for (size_t i = 0; i < cache->touches.count; i++) {
        count += cache->touches.items[i].count;
    }
    count = gz_archive_count(chunk, count, sizeof record);
    if (chunk->restoring) {
        cache->touches.count = cache->contacts.count = 0;
        for (size_t i = 0; i < count && !chunk->status; i++) {
            gz_archive_field(chunk, record);
            if (!cache_impulse(cache, record.pair, record.entry)) {
                chunk->status = GRAZE_OUT_OF_MEMORY;
            }
        }
        return;
    }
    for (size_t i = 0; i < cache->touches.count; i++) {
        const gz_touch touch = cache->touches.items[i];
        record.pair = gz_touch_key(touch);
        for (uint32_t k = touch.first; k < touch.first + touch.count; k++) {
            record.entry = cache->contacts.items[k];
            gz_archive_field(chunk, record);
        }
    }
}

static void archive_bilaterals(contact_manager *self, gz_archive *chunk) {
    const size_t row_size = offsetof(gz_constraint_row, stiffness);
    ARCHIVE_COUNT(&self->bilaterals, row_size);
    for (size_t i = 0; i < self->bilaterals.count && !chunk->status; i++) {
        bilateral_contact *held = &self->bilaterals.items[i];
        gz_touch touch = {held->row.models.a, held->row.models.b, held->row.contact, 1};
        archive_row(&self->engine->world, &held->row, row_size, chunk);
        gz_archive_field(chunk, held->offset);
        gz_archive_field(chunk, held->impulse);
        gz_archive_field(chunk, touch);
        gz_archive_require(chunk, is_live(self, touch.a) && is_live(self, touch.b));
        held->row.models = (graze_pair){touch.a, touch.b};
        held->row.contact = touch.first;
    }
}

/* They act in the next step's free motion. */
static void archive_penalties(contact_manager *self, gz_archive *chunk) {
    const size_t row_size = offsetof(gz_constraint_row, models);
    uint32_t group_count;
    gz_groups(self->engine, &group_count);
    gz_penalties *penalties = gz_penalties_of(self->engine);
    ARCHIVE_COUNT(penalties, row_size);
    for (size_t i = 0; i < penalties->count && !chunk->status; i++) {
        gz_constraint_row *row = &penalties->items[i];
        archive_row(&self->engine->world, row, row_size, chunk);
        gz_archive_require(chunk, row->group < group_count || row->group == GZ_NONE);
    }
    /* A chunk of release 0.1 ends here. What follows matters only once the world is edited. */
    if (chunk->restoring && chunk->unread == chunk->end) {
        return;
    }
    for (size_t i = 0; i < penalties->count; i++) {
        gz_archive_field(chunk, penalties->items[i].models);
    }
    if (!has_constraint_laws(self)) {
        archive_numberings(self, chunk);
    }
}

/* A tree that was made in the run depends on positions that a replay of the edits does not have. */
static void archive_late_trees(contact_manager *self, gz_archive *chunk) {
    for (uint32_t i = 0; i < self->models.count; i++) {
        const gz_model *model = gz_model_at(&self->engine->world, i);
        tree_path *paths = self->models.items[i].paths;
        const bool late =
            paths && (model->source->remeshed || model->source->edit != self->engine->root->edit);
        for (uint32_t k = 0; late && k < model->element_count && !chunk->status; k++) {
            gz_archive_field(chunk, paths[k].splits);
            gz_archive_field(chunk, paths[k].index);
            gz_archive_field(chunk, paths[k].split_count);
            gz_archive_field(chunk, paths[k].index_bits);
            gz_archive_require(chunk,
                               paths[k].split_count <= MOST_SPLITS && paths[k].index_bits <= 32);
        }
    }
}

void archive_manager(void *instance, gz_archive *chunk) {
    contact_manager *self = instance;
    if (self->solves_constraints && has_constraint_laws(self)) {
        archive_numberings(self, chunk);
    }
    archive_cache(&self->cache, chunk);
    archive_bilaterals(self, chunk);
    if (self->solves_constraints) {
        archive_penalties(self, chunk);
    }
    archive_late_trees(self, chunk);
}
