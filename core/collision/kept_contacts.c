/* Contact sets are thinned and merged in place: a second copy would double a pile's memory. */
#include "collision/kept_contacts.h"

#include "base/status.h"

#include <string.h>

static void move_touch(gz_contact_set *to, size_t slot, size_t first, const gz_contact_set *from,
                       gz_touch touch) {
    if (to != from || first != touch.first) {
        memmove(to->contacts.items + first, from->contacts.items + touch.first,
                touch.count * sizeof(gz_contact));
        memmove(to->forces.items + first, from->forces.items + touch.first,
                touch.count * sizeof(gz_vec3));
    }
    touch.first = (uint32_t)first;
    to->touches.items[slot] = touch;
}

void gz_keep_still_contacts(gz_contact_set *set, const bool *still) {
    size_t touches = 0, contacts = 0;
    for (size_t i = 0; i < set->touches.count; i++) {
        const gz_touch touch = set->touches.items[i];
        if (still[touch.a] && still[touch.b]) {
            move_touch(set, touches++, contacts, set, touch);
            contacts += touch.count;
        }
    }
    set->touches.count = touches;
    set->contacts.count = set->forces.count = contacts;
}

graze_status gz_merge_contacts(gz_contact_set *set, gz_contact_set *from) {
    size_t own = set->touches.count, added = from->touches.count;
    size_t end = set->contacts.count + from->contacts.count;
    GZ_NEED(gz_array_reserve(&set->contacts, end) && gz_array_reserve(&set->forces, end) &&
            gz_array_resize(&set->touches, own + added));
    set->contacts.count = set->forces.count = end;
    while (added) {
        const size_t slot = own + added - 1;
        const bool take_own = own && gz_touch_key(set->touches.items[own - 1]) >
                                         gz_touch_key(from->touches.items[added - 1]);
        const gz_touch touch = take_own ? set->touches.items[--own] : from->touches.items[--added];
        end -= touch.count;
        move_touch(set, slot, end, take_own ? set : from, touch);
    }
    from->touches.count = from->contacts.count = from->forces.count = 0;
    return GRAZE_OK;
}

void gz_contact_set_free(gz_contact_set *set) {
    gz_array_free(&set->touches);
    gz_array_free(&set->contacts);
    gz_array_free(&set->forces);
}
