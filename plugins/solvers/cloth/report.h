/* The impulses of a step, as contacts among the world's. */
#pragma once

#include "impulses.h"

typedef struct impulse_report {
    GZ_ARRAY(gz_keyed) order;
    gz_contact_set merged;
} impulse_report;

/* Each comes after the contacts that detection found between the same two models. */
graze_status report_impulses(impulse_report *self, const impulse_solver *impulses,
                             const path_set *paths, gz_world *world);
void report_free(impulse_report *self);
