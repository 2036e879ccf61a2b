/* Contact sets are thinned and merged in place: a second copy would double a pile's memory. */
#include "collision/kept_contacts.h"

#include "base/status.h"

#include <string.h>

/* Contacts that are next to each other and travel alike, so that one copy moves them all. */
typedef struct run {
    const gz_contact_set *source;
    size_t from, to, count;
} run;

static void move_run(gz_contact_set *set, run moved) {
    if (moved.count && (moved.source != set || moved.from != moved.to)) {
        memmove(set->contacts.items + moved.to, moved.source->contacts.items + moved.from,
                moved.count * sizeof(gz_contact));
        memmove(set->forces.items + moved.to, moved.source->forces.items + moved.from,
                moved.count * sizeof(gz_vec3));
    }
}

/* Its contacts join the pending run at either end, or else start the next. */
static inline void move_touch(gz_contact_set *set, size_t slot, size_t first,
                              const gz_contact_set *source, gz_touch touch, run *pending) {
    const bool alike =
        source == pending->source && touch.first + pending->to == first + pending->from;
    if (alike && first == pending->to + pending->count) {
        pending->count += touch.count;
    } else if (alike && first + touch.count == pending->to) {
        *pending = (run){source, touch.first, first, pending->count + touch.count};
    } else {
        move_run(set, *pending);
        *pending = (run){source, touch.first, first, touch.count};
    }
    touch.first = (uint32_t)first;
    set->touches.items[slot] = touch;
}

/* Overwrites `touch` with its like in `fresh`, if that has as many contacts, and marks that one. */
static bool refresh(gz_contact_set *set, gz_touch touch, gz_contact_set *fresh, size_t *next) {
    while (*next < fresh->touches.count &&
           gz_touch_key(fresh->touches.items[*next]) < gz_touch_key(touch)) {
        ++*next;
    }
    gz_touch *like = *next < fresh->touches.count ? &fresh->touches.items[*next] : NULL;
    if (!like || like->a != touch.a || like->b != touch.b || like->count != touch.count) {
        return false;
    }
    move_run(set, (run){fresh, like->first, touch.first, touch.count});
    fresh->contacts.count -= like->count;
    like->first = GZ_NONE;
    return true;
}

void gz_keep_still_contacts(gz_contact_set *set, const bool *still, gz_contact_set *fresh) {
    size_t touches = 0, contacts = 0, next = 0;
    run pending = {0};
    for (size_t i = 0; i < set->touches.count; i++) {
        const gz_touch touch = set->touches.items[i];
        if ((still[touch.a] && still[touch.b]) || (fresh && refresh(set, touch, fresh, &next))) {
            move_touch(set, touches++, contacts, set, touch, &pending);
            contacts += touch.count;
        }
    }
    move_run(set, pending);
    set->touches.count = touches;
    set->contacts.count = set->forces.count = contacts;
    if (fresh) {
        size_t left = 0;
        for (size_t i = 0; i < fresh->touches.count; i++) {
            fresh->touches.items[left] = fresh->touches.items[i];
            left += fresh->touches.items[i].first != GZ_NONE;
        }
        fresh->touches.count = left;
    }
}

graze_status gz_merge_contacts(gz_contact_set *set, gz_contact_set *from) {
    size_t own = set->touches.count, added = from->touches.count;
    size_t end = set->contacts.count + from->contacts.count;
    GZ_NEED(gz_array_reserve(&set->contacts, end) && gz_array_reserve(&set->forces, end) &&
            gz_array_resize(&set->touches, own + added));
    set->contacts.count = set->forces.count = end;
    run pending = {0};
    while (added) {
        const size_t slot = own + added - 1;
        const bool take_own = own && gz_touch_key(set->touches.items[own - 1]) >
                                         gz_touch_key(from->touches.items[added - 1]);
        const gz_touch touch = take_own ? set->touches.items[--own] : from->touches.items[--added];
        end -= touch.count;
        move_touch(set, slot, end, take_own ? set : from, touch, &pending);
    }
    move_run(set, pending);
    from->touches.count = from->contacts.count = from->forces.count = 0;
    return GRAZE_OK;
}

void gz_contact_set_free(gz_contact_set *set) {
    gz_array_free(&set->touches);
    gz_array_free(&set->contacts);
    gz_array_free(&set->forces);
}
