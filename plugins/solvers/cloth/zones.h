/* The last resort: particles whose impacts persist travel as one, so they cannot cross. */
#pragma once

#include "finder.h"
#include "particles.h"

/* A weighted mean in the making, for each axis. */
typedef struct mean_travel {
    double sum[3], weight[3];
} mean_travel;

typedef struct zone {
    uint32_t parent;  /* GZ_NONE for a particle that is in no zone. */
    mean_travel own;  /* Of its movable particles, by mass. */
    mean_travel held; /* Of its held particles and the obstacles that it has met. It prevails. */
} zone;

/* `zones` has one for each particle. */
void zones_reset(zone *zones, const particle_set *particles);
/* Joins the particles of each impact, and sets the shifts of all that are in a zone. */
void zones_merge(zone *zones, particle_set *particles, const impact_list *impacts);
