/* Keeping the contacts between still models, with their forces, from one pass to the next. */
#pragma once

#include "world/contact.h"

#include <graze/plugin.h>

/* Drops every touch with a model that is not `still`. One that has its like in `fresh`, which may
 * be null, is replaced by that in place, so that the rest need not move. Merge `fresh` next. */
void gz_keep_still_contacts(gz_contact_set *set, const bool *still, gz_contact_set *fresh);
/* Moves every touch of `from` into `set`, in order. No pair may be in both. */
graze_status gz_merge_contacts(gz_contact_set *set, gz_contact_set *from);
void gz_contact_set_free(gz_contact_set *set);
