/* A contact as every output shows it: the lower model first, whatever order found it. */
#pragma once

#include "world/world.h"

typedef struct gz_contact_view {
    uint32_t models[2], elements[2];
    gz_vec3 position; /* Midway between the surfaces. */
    gz_vec3 normal;   /* From the first model to the second. */
    gz_vec3 force;    /* On the second model. */
    double distance;
} gz_contact_view;

static inline graze_pair gz_touch_models(const gz_touch *touch) {
    return touch->a <= touch->b ? (graze_pair){touch->a, touch->b}
                                : (graze_pair){touch->b, touch->a};
}

/* `index` counts within the touch. */
static inline gz_contact_view gz_view_contact(const gz_contact_set *found, const gz_touch *touch,
                                              uint32_t index) {
    const size_t at = (size_t)touch->first + index;
    const gz_contact *contact = &found->contacts.items[at];
    const gz_vec3 zero = {0, 0, 0};
    const gz_vec3 force = at < found->forces.count ? found->forces.items[at] : zero;
    const graze_pair models = gz_touch_models(touch);
    const bool swapped = touch->a > touch->b;
    /* Subtracting from zero, unlike negating, never gives -0. */
    return (gz_contact_view){
        .models = {models.a, models.b},
        .elements = {swapped ? contact->element_b : contact->element_a,
                     swapped ? contact->element_a : contact->element_b},
        .position = gz_scale(gz_add(contact->on_a, contact->on_b), 0.5),
        .normal = swapped ? gz_sub(zero, contact->normal) : contact->normal,
        .force = swapped ? gz_sub(zero, force) : force,
        .distance = contact->distance,
    };
}
