#include "output/player/impacts.h"

#include "output/contact_view.h"
#include "output/json.h"

enum {
    MOST_IMPACTS = 100, /* In a frame: the strongest. */
    MUCH_STRONGER = 2   /* Times. Less is the unrest of a lasting contact. */
};

typedef struct gz_impact {
    gz_vec3 position, force;
    double size;
    double last_size; /* Of the model's strongest contact in the last step. */
    uint32_t other;
} impact;

graze_status gz_impacts_note(gz_impacts *impacts, const gz_world *world) {
    while (impacts->of_models.count < world->models.count) {
        GZ_NEED(gz_array_push(&impacts->of_models, (impact){0}));
    }
    for (size_t i = 0; i < impacts->of_models.count; i++) {
        impacts->of_models.items[i].last_size = 0;
    }
    for (size_t i = 0; i < world->found.touches.count; i++) {
        const gz_touch *touch = &world->found.touches.items[i];
        for (uint32_t k = 0; k < touch->count; k++) {
            const gz_contact_view contact = gz_view_contact(&world->found, touch, k);
            const double size = gz_length(contact.force);
            for (int side = 0; side < 2; side++) {
                impact *own = &impacts->of_models.items[contact.models[side]];
                const double last_size = gz_max(own->last_size, size);
                if (size > own->size) {
                    *own =
                        (impact){contact.position, contact.force, size, 0, contact.models[!side]};
                }
                own->last_size = last_size;
            }
        }
    }
    return GRAZE_OK;
}

static bool has_passed(const impact *each) {
    return each->size > MUCH_STRONGER * each->last_size;
}

json_t *gz_impacts_take(gz_impacts *impacts, const gz_world *world) {
    if (gz_impacts_note(impacts, world) != GRAZE_OK ||
        !gz_array_reserve(&impacts->order, 2 * impacts->of_models.count + 1)) {
        return NULL;
    }
    const impact *all = impacts->of_models.items;
    gz_keyed *order = impacts->order.items;
    size_t count = 0;
    double strongest = 0;
    for (uint32_t i = 0; i < impacts->of_models.count; i++) {
        const impact *other = &all[all[i].other];
        const bool listed = all[i].other < i && other->size == all[i].size && has_passed(other);
        strongest = gz_max(strongest, all[i].size);
        if (has_passed(&all[i]) && !listed) {
            order[count++] = (gz_keyed){gz_key_of_number(-all[i].size), i};
        }
    }
    gz_sort_by_key(order, order + count, count);
    json_t *list = json_array();
    for (size_t i = 0; i < count && i < MOST_IMPACTS; i++) {
        list = gz_json_append(list, gz_json_vec3(all[order[i].index].position));
        list = gz_json_append(list, gz_json_vec3(all[order[i].index].force));
    }
    impacts->of_models.count = 0;
    return json_pack("{s:o,s:o}", "strongest", gz_json_real(strongest), "impacts", list);
}

void gz_impacts_free(gz_impacts *impacts) {
    gz_array_free(&impacts->of_models);
    gz_array_free(&impacts->order);
}
