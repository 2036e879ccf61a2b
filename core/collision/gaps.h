/* Contacts that are only reported. Among bodies smaller than the alarm distance they far outnumber
 * those that can push, and the solvers look ahead for themselves. So a step of such a scene detects
 * with no alarm distance, and if its contacts will be read, lists the other pairs on the side.
 * Where that is not known, it keeps the positions, and lists them if they are asked for. */
#pragma once

#include "base/sort.h"
#include "collision/broad/driver.h"
#include "collision/pass.h"

typedef struct gz_gaps {
    bool unread;    /* The caller's: nobody will read the next step's contacts. */
    bool on_demand; /* Likewise: whoever reads them will call gz_gaps_catch_up first. */
    bool were_read; /* Likewise: since its last step. */

    GZ_ARRAY(bool) small; /* By model. */
    size_t small_count;
    double alarm_distance; /* The scene's. */
    bool narrowed;         /* Within such a step. */
    bool complete;         /* The last step listed its gaps, so those of still models are kept. */
    uint64_t restores;
    bool owed;          /* The last step left its gaps until they are asked for. */
    GZ_ARRAY(double) x; /* Then, the world's at its detection. */

    gz_broad_driver *driver;
    GZ_ARRAY(graze_box) boxes;
    GZ_ARRAY(gz_keyed) keys;
    GZ_ARRAY(graze_pair) pairs;
    gz_contact_set found;
} gz_gaps;

gz_gaps *gz_gaps_of(gz_collision_pass *pass);
/* In every epoch of a scene with collision stages. Removals allocate nothing. */
graze_status gz_gaps_prepare(gz_gaps *self, const gz_engine *engine);
void gz_gaps_free(gz_gaps *self);

/* These three in a step: before anything looks ahead; after its detection; and at its end, also
 * after a failure. The last adds the pairs that have no touch to the world's contacts. */
void gz_gaps_begin(gz_gaps *self, gz_engine *engine);
graze_status gz_gaps_find(gz_gaps *self, gz_engine *engine);
graze_status gz_gaps_end(gz_gaps *self, gz_engine *engine);
/* Between steps, before the contacts are read or saved, and before an edit. */
graze_status gz_gaps_catch_up(gz_gaps *self, gz_engine *engine);
