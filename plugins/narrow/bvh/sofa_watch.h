/* The warnings where SOFA would find other contacts. */
#pragma once

#include "collision/stages.h"

typedef struct sofa_watch {
    const gz_component *method;
    uint8_t possible;  /* The differences that this method has, and that have not been told. */
    uint8_t watched;   /* Those of them that the scene's models can bring about. */
    bool spheres_only; /* Whether no other elements differ where they coincide. */
} sofa_watch;

/* In the narrow phase's `prepare`. */
graze_status sofa_watch_prepare(sofa_watch *self, const gz_component *narrow_phase,
                                gz_engine *engine);
/* After a pass, while `watched` is not zero. */
void sofa_watch_contacts(sofa_watch *self, const gz_engine *engine, const gz_contact_set *found);
