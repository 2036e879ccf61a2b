/* The results of a batch so far. Each also goes to a journal beside the table, from which an
 * interrupted batch goes on. */
#pragma once

#include "cli/batch/job.h"

#include <stdio.h>

typedef struct gz_ledger {
    const gz_plan *plan;
    const char **results; /* By run, as JSON text; null while there is none. */
    size_t done, resumed, failed, refused;
    size_t next; /* No earlier run is still to be handed out. */
    const char *journal_path;
    FILE *journal; /* Null if the table is a device or a pipe. */
} gz_ledger;

/* Close it even if this fails. */
graze_status gz_ledger_open(gz_ledger *ledger, const gz_plan *plan);
/* Hands out a run that has no result. False once there is none. */
bool gz_ledger_take(gz_ledger *ledger, size_t *run);
/* Releases `result`. A null one counts as memory having run out. */
graze_status gz_ledger_add(gz_ledger *ledger, json_t *result);
/* The journal is removed if it is of no further use. */
void gz_ledger_close(gz_ledger *ledger, bool concluded);

/* As CSV. Warns of the first few failed runs. If every run was refused, that is an error, and no
 * table is written. */
graze_status gz_write_batch_table(const gz_ledger *ledger);
