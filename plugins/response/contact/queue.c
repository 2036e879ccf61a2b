/* The order in which SOFA solves the contacts of different pairs of models: by the node that it
 * puts them in, then by numbers that it gives the models as it first meets them. */
#include "manager.h"

static void number_model(model_numbers *numbers, uint32_t model) {
    if (!numbers->of_model[model]) {
        numbers->of_model[model] = ++numbers->last;
    }
}

/* A pair gets its numbers when it is first compared with another, so the very first one waits. */
static void number_pair(model_numbers *numbers, uint32_t a, uint32_t b) {
    if (!numbers->pairs_met++) {
        numbers->first = (graze_pair){a, b};
        return;
    }
    number_model(numbers, b);
    number_model(numbers, a);
    number_model(numbers, numbers->first.b);
    number_model(numbers, numbers->first.a);
}

static uint64_t pair_rank(const model_numbers *numbers, const gz_touch *touch) {
    return (uint64_t)numbers->of_model[touch->a] << 32 | numbers->of_model[touch->b];
}

static void sort_queue(contact_manager *self) {
    sort_ranked(self->queue.items, self->queue.items + self->queue.count, self->queue.count);
}

/* The broad phase meets each model with itself, and then with the earlier ones. */
static graze_status number_near_models(contact_manager *self) {
    const gz_world *world = &self->engine->world;
    GZ_NEED(gz_array_reserve(&self->queue, 2 * world->pairs.count));
    self->queue.count = 0;
    for (size_t i = 0; i < world->pairs.count; i++) {
        const graze_pair pair = world->pairs.items[i];
        if (!self->near.of_model[pair.a] || !self->near.of_model[pair.b]) {
            const uint64_t rank = (uint64_t)pair.b << 32 | (pair.a == pair.b ? 0 : pair.a + 1);
            self->queue.items[self->queue.count++] = (ranked){rank, (uint32_t)i};
        }
    }
    sort_queue(self);
    const gz_intersection *method = self->engine->intersection;
    for (size_t i = 0; i < self->queue.count; i++) {
        const graze_pair pair = world->pairs.items[self->queue.items[i].index];
        const gz_pair_order order =
            method->order(method, gz_model_at(world, pair.a), gz_model_at(world, pair.b));
        if (order != GZ_NO_TEST) {
            number_pair(&self->near, order == GZ_SWAPPED ? pair.b : pair.a,
                        order == GZ_SWAPPED ? pair.a : pair.b);
        }
    }
    return GRAZE_OK;
}

static const gz_node *node_of(const gz_engine *engine, const gz_touch *touch) {
    const gz_model *a = gz_model_at(&engine->world, touch->a),
                   *b = gz_model_at(&engine->world, touch->b);
    if (!(a->flags & GZ_MODEL_SIMULATED)) {
        return b->node;
    }
    return b->flags & GZ_MODEL_SIMULATED ? engine->pipeline->node : a->node;
}

graze_status queue_touches(contact_manager *self) {
    GZ_TRY(number_near_models(self));
    const gz_touch *touches = self->engine->world.found.touches.items;
    const size_t count = self->engine->world.found.touches.count;
    GZ_NEED(gz_array_reserve(&self->queue, 2 * count));
    ranked *queue = self->queue.items;
    self->queue.count = count;
    for (uint32_t i = 0; i < count; i++) {
        queue[i] = (ranked){pair_rank(&self->near, &touches[i]), i};
    }
    sort_queue(self);
    for (size_t i = 0; i < count; i++) {
        const gz_touch *touch = &touches[queue[i].index];
        number_pair(&self->touching, touch->a, touch->b);
    }
    for (size_t i = 0; i < count; i++) {
        queue[i].rank = pair_rank(&self->touching, &touches[queue[i].index]);
    }
    sort_queue(self);
    for (size_t i = 0; i < count; i++) {
        queue[i].rank = node_of(self->engine, &touches[queue[i].index])->order;
    }
    sort_queue(self);
    return GRAZE_OK;
}
