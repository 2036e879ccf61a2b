/* Running a batch: handing out its runs, gathering the results and writing the table. */
#pragma once

#include "cli/batch/ledger.h"

/* Workers in other processes. */
typedef struct gz_remote_workers {
    /* Adds what they have finished to the ledger and gives them new runs, without waiting. */
    graze_status (*serve)(void *self, gz_ledger *ledger);
    void *self;
} gz_remote_workers;

/* Keeps `jobs` runs going here, which share `threads`. `remote` may be null. */
graze_status gz_dispatch_batch(const gz_plan *plan, uint32_t jobs, uint32_t threads,
                               const gz_remote_workers *remote);
