/* The order in which SOFA solves the contacts of different pairs of models: by the node that it
 * puts them in, then by numbers that it gives the models as it first meets them. */
#include "manager.h"

static void number_models(contact_manager *self, numbering_kind kind, graze_pair pair) {
    for (int side = 0; side < 2; side++) {
        uint32_t *number = &self->models.items[side ? pair.a : pair.b].numbers[kind];
        *number = *number ? *number : ++self->numberings[kind].last;
    }
}

/* A pair gets its numbers when it is first compared with another, so the very first one waits.
 * Among boxes it then comes before the second, and among contacts after it. */
static void number_pair(contact_manager *self, numbering_kind kind, uint32_t a, uint32_t b) {
    numbering *numbers = &self->numberings[kind];
    if (++numbers->pairs_met == 1) {
        numbers->first = (graze_pair){a, b};
        return;
    }
    if (numbers->pairs_met == 2 && kind == BY_BOXES) {
        number_models(self, kind, numbers->first);
    }
    number_models(self, kind, (graze_pair){a, b});
    if (numbers->pairs_met == 2) {
        number_models(self, kind, numbers->first);
    }
}

static uint64_t pair_rank(const contact_manager *self, numbering_kind kind, const gz_touch *touch) {
    const model_entry *models = self->models.items;
    return (uint64_t)models[touch->a].numbers[kind] << 32 | models[touch->b].numbers[kind];
}

static void sort_queue(contact_manager *self) {
    gz_sort_by_key(self->queue.items, self->queue.items + self->queue.count, self->queue.count);
}

/* The broad phase meets each model with itself, and then with the earlier ones. */
static graze_status number_near_models(contact_manager *self) {
    const gz_world *world = &self->engine->world;
    GZ_NEED(gz_array_reserve(&self->queue, 2 * world->pairs.count));
    self->queue.count = 0;
    for (size_t i = 0; i < world->pairs.count; i++) {
        const graze_pair pair = world->pairs.items[i];
        if (!self->models.items[pair.a].numbers[BY_BOXES] ||
            !self->models.items[pair.b].numbers[BY_BOXES]) {
            const uint64_t rank = (uint64_t)pair.b << 32 | (pair.a == pair.b ? 0 : pair.a + 1);
            self->queue.items[self->queue.count++] = (gz_keyed){rank, (uint32_t)i};
        }
    }
    sort_queue(self);
    const gz_intersection *method = self->engine->intersection;
    for (size_t i = 0; i < self->queue.count; i++) {
        const graze_pair pair = world->pairs.items[self->queue.items[i].index];
        const gz_pair_order order =
            method->order(method, gz_model_at(world, pair.a), gz_model_at(world, pair.b));
        if (order != GZ_NO_TEST) {
            number_pair(self, BY_BOXES, order == GZ_SWAPPED ? pair.b : pair.a,
                        order == GZ_SWAPPED ? pair.a : pair.b);
        }
    }
    return GRAZE_OK;
}

const model_entry *host_of(const contact_manager *self, graze_pair models) {
    const gz_world *world = &self->engine->world;
    if (!(gz_model_at(world, models.a)->flags & GZ_MODEL_SIMULATED)) {
        return &self->models.items[models.b];
    }
    return gz_model_at(world, models.b)->flags & GZ_MODEL_SIMULATED ? NULL
                                                                    : &self->models.items[models.a];
}

static uint32_t host_order(const contact_manager *self, graze_pair models) {
    const model_entry *host = host_of(self, models);
    return host ? host->node_order : self->pipeline_order;
}

uint64_t block_rank(const contact_manager *self, graze_pair models) {
    return gz_block_rank(host_order(self, models),
                         self->models.items[models.a].numbers[BY_CONTACTS],
                         self->models.items[models.b].numbers[BY_CONTACTS]);
}

graze_status order_touches(contact_manager *self) {
    GZ_TRY(number_near_models(self));
    const gz_touch *touches = self->engine->world.found.touches.items;
    const size_t count = self->engine->world.found.touches.count;
    GZ_NEED(gz_array_reserve(&self->queue, 2 * count));
    gz_keyed *queue = self->queue.items;
    self->queue.count = count;
    for (uint32_t i = 0; i < count; i++) {
        queue[i] = (gz_keyed){pair_rank(self, BY_BOXES, &touches[i]), i};
    }
    sort_queue(self);
    for (size_t i = 0; i < count; i++) {
        const gz_touch *touch = &touches[queue[i].index];
        number_pair(self, BY_CONTACTS, touch->a, touch->b);
    }
    for (size_t i = 0; i < count; i++) {
        queue[i].key = pair_rank(self, BY_CONTACTS, &touches[queue[i].index]);
    }
    sort_queue(self);
    for (size_t i = 0; i < count; i++) {
        const gz_touch *touch = &touches[queue[i].index];
        queue[i].key = host_order(self, (graze_pair){touch->a, touch->b});
    }
    sort_queue(self);
    return GRAZE_OK;
}
