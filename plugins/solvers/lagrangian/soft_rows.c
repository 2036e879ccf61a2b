/* Which contacts of a touch become rows. Triangles that share a corner or an edge each report a
 * contact there, and which of them is the deepest changes from step to step. So a row is known by
 * the vertices that it moves, and repeats are dropped. */
#include "impulse_response.h"

#include "base/hash.h"
#include "step/contact_row.h"

static const double least_weight = 0.01; /* A vertex with less does not name the row. */
/* Two rows on the same vertices are one within this share of the model's size, and this cosine. */
static const double same_place = 0.02, same_normal = 0.95;

static uint64_t feature_of(const gz_model *model, const gz_anchor *anchor, uint32_t element) {
    if (!model->state || model->state->kind != GZ_VEC3) {
        return model->kind == GZ_TRIANGLE ? 0 : element;
    }
    uint64_t sum = 0;
    for (uint32_t i = 0; i < anchor->count; i++) {
        sum += anchor->weights[i] > least_weight ? gz_splitmix64(anchor->points[i] + 1) : 0;
    }
    return sum;
}

static graze_status list_candidates(impulse_response *self, const gz_touch *touch) {
    const gz_world *world = &self->engine->world;
    const gz_model *a = gz_model_at(world, touch->a), *b = gz_model_at(world, touch->b);
    const double rest = rest_gap(self, a, b);
    GZ_NEED(gz_array_reserve(&self->candidates, touch->count) &&
            gz_array_reserve(&self->order, 2 * (size_t)touch->count));
    uint32_t count = 0;
    for (uint32_t i = touch->first; i < touch->first + touch->count; i++) {
        const gz_contact *contact = &world->found.contacts.items[i];
        if (contact->distance - rest >
            travel_of(self, a, contact->on_a) + travel_of(self, b, contact->on_b)) {
            continue;
        }
        gz_constraint_row *row = &self->candidates.items[count];
        *row = gz_contact_row(self->engine, touch, i, GZ_COULOMB, GZ_ON_TRIANGLES);
        row->rest += gz_row_gap(world, row) - (contact->distance - rest);
        const uint64_t features = gz_splitmix64(feature_of(a, &row->a, contact->element_a)) +
                                  feature_of(b, &row->b, contact->element_b);
        row->id = (uint32_t)gz_splitmix64(features) >> 1;
        self->order.items[count] = (gz_keyed){row->id, count};
        count++;
    }
    self->order.count = count;
    gz_sort_by_key(self->order.items, self->order.items + count, count);
    return GRAZE_OK;
}

/* The row from `first` on that this one repeats, or null. */
static gz_constraint_row *find_repeat(const impulse_response *self, size_t first,
                                      const gz_constraint_row *row) {
    const gz_contact *contacts = self->engine->world.found.contacts.items;
    const double near = same_place * size_of_pair(self, row->models);
    for (size_t i = first; i < self->rows.count; i++) {
        gz_constraint_row *kept = &self->rows.items[i];
        const gz_vec3 apart = gz_sub(contacts[kept->contact].on_a, contacts[row->contact].on_a);
        if (gz_length_squared(apart) <= near * near &&
            gz_dot(kept->normal, row->normal) > same_normal) {
            return kept;
        }
    }
    return NULL;
}

/* Their ids rise: rows on the same vertices count up from those vertices' id. */
static graze_status add_rows(impulse_response *self, const gz_touch *touch) {
    const gz_contact *contacts = self->engine->world.found.contacts.items;
    GZ_TRY(list_candidates(self, touch));
    size_t first = 0;
    for (size_t i = 0; i < self->order.count; i++) {
        const gz_keyed *next = &self->order.items[i];
        first = i && next[-1].key == next->key ? first : self->rows.count;
        gz_constraint_row row = self->candidates.items[next->index];
        gz_constraint_row *repeat = find_repeat(self, first, &row);
        row.id = repeat ? repeat->id : row.id + (uint32_t)(self->rows.count - first);
        if (!repeat) {
            GZ_NEED(gz_array_push(&self->rows, row));
        } else if (contacts[row.contact].distance < contacts[repeat->contact].distance) {
            *repeat = row;
        }
    }
    return GRAZE_OK;
}

graze_status find_soft_rows(impulse_response *self) {
    const gz_world *world = &self->engine->world;
    self->rows.count = 0;
    for (size_t i = 0; self->models.count && i < world->found.touches.count; i++) {
        const gz_touch *touch = &world->found.touches.items[i];
        if ((soft_model_in(self, touch->a) || soft_model_in(self, touch->b)) &&
            !((gz_model_at(world, touch->a)->flags | gz_model_at(world, touch->b)->flags) &
              GZ_MODEL_NO_RESPONSE)) {
            GZ_TRY(add_rows(self, touch));
        }
    }
    return GRAZE_OK;
}
