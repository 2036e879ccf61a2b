#include "report.h"

#include "collision/kept_contacts.h"

#include <string.h>

/* The impulse pushes the first feature, so that is side b. */
static gz_touch touch_of(const path_set *paths, const impact *hit) {
    return (gz_touch){.a = owner_of_vertex(paths, hit->vertex[3])->model->index,
                      .b = owner_of_vertex(paths, hit->vertex[0])->model->index};
}

static void add_contact(gz_contact_set *set, const impulse_row *row, const path_set *paths,
                        double dt) {
    const impact *hit = &row->hit;
    gz_vec3 point = {0, 0, 0};
    for (int k = 0; k < 4; k++) {
        point = gz_add_scaled(point, paths->end[hit->vertex[k]], gz_max(hit->weight[k], 0));
    }
    const gz_vec3 other = gz_add_scaled(point, hit->normal, -hit->gap);
    const gz_vec3 impulse = gz_add_scaled(row->friction_impulse, hit->normal, row->normal_impulse);
    gz_touch *touch = &set->touches.items[set->touches.count - 1];
    const bool turned = touch->a != touch_of(paths, hit).a;
    const double sign = turned ? -1 : 1;
    touch->count++;
    set->forces.items[set->forces.count++] = gz_scale(impulse, sign / (dt * dt));
    set->contacts.items[set->contacts.count++] =
        (gz_contact){.on_a = turned ? point : other,
                     .on_b = turned ? other : point,
                     .normal = gz_scale(hit->normal, sign),
                     .distance = hit->gap,
                     .element_a = hit->element[!turned],
                     .element_b = hit->element[turned],
                     .id = (uint32_t)(hit->key ^ hit->key >> 32)};
}

static void add_touch(gz_contact_set *set, const gz_contact_set *from, gz_touch touch) {
    const size_t first = set->contacts.count;
    if (touch.count) {
        memcpy(set->contacts.items + first, from->contacts.items + touch.first,
               touch.count * sizeof(gz_contact));
        memcpy(set->forces.items + first, from->forces.items + touch.first,
               touch.count * sizeof(gz_vec3));
    }
    set->contacts.count = set->forces.count = first + touch.count;
    touch.first = (uint32_t)first;
    set->touches.items[set->touches.count++] = touch;
}

graze_status report_impulses(impulse_report *self, const impulse_solver *impulses,
                             const path_set *paths, gz_world *world) {
    const impulse_row *rows = impulses->rows.items;
    GZ_NEED(gz_array_reserve(&self->order, 2 * impulses->rows.count));
    gz_keyed *order = self->order.items;
    size_t count = 0;
    for (uint32_t i = 0; i < impulses->rows.count; i++) {
        order[count] = (gz_keyed){gz_touch_key(touch_of(paths, &rows[i].hit)), i};
        count += rows[i].normal_impulse > 0;
    }
    if (!count) {
        return GRAZE_OK;
    }
    gz_sort_by_key(order, order + count, count);
    gz_contact_set *found = &world->found, *merged = &self->merged;
    /* By all the rows, as their number changes less from step to step than that of those that act.
     */
    const size_t most = found->contacts.count + impulses->rows.count;
    GZ_NEED(gz_array_reserve(&merged->touches, found->touches.count + impulses->rows.count) &&
            gz_array_reserve(&merged->contacts, most) && gz_array_reserve(&merged->forces, most));
    merged->touches.count = merged->contacts.count = merged->forces.count = 0;
    size_t next = 0;
    for (size_t i = 0; i <= count; i++) {
        const uint64_t key = i < count ? order[i].key : UINT64_MAX;
        while (next < found->touches.count && gz_touch_key(found->touches.items[next]) <= key) {
            add_touch(merged, found, found->touches.items[next++]);
        }
        if (i == count) {
            break;
        }
        const impulse_row *row = &rows[order[i].index];
        const gz_touches *so_far = &merged->touches;
        if (!so_far->count || gz_touch_key(so_far->items[so_far->count - 1]) != key) {
            add_touch(merged, found, touch_of(paths, &row->hit));
        }
        add_contact(merged, row, paths, world->dt);
    }
    const gz_contact_set detected = *found;
    *found = *merged;
    *merged = detected;
    return GRAZE_OK;
}

void report_free(impulse_report *self) {
    gz_array_free(&self->order);
    gz_contact_set_free(&self->merged);
}
