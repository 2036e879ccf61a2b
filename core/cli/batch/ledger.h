/* The results of a batch so far. Each also goes to a journal beside the table, from which an
 * interrupted batch goes on. */
#pragma once

#include "cli/batch/job.h"

#include <stdio.h>

typedef struct gz_ledger {
    const gz_plan *plan;
    off_t *results; /* By run: where in the journal its line starts; 0 while there is none. */
    size_t done, resumed, failed, refused;
    size_t left;              /* Runs that this process has yet to get a result for. */
    size_t next;              /* No earlier run is still to be handed out. */
    const char *journal_path; /* Null if the table is a device or a pipe. */
    FILE *journal;            /* A nameless file then. */
} gz_ledger;

/* Close it even if this fails. */
graze_status gz_ledger_open(gz_ledger *ledger, const gz_plan *plan);
/* Hands out a run that has no result. False once there is none. */
bool gz_ledger_take(gz_ledger *ledger, size_t *run);
/* Releases `result`. A null one counts as memory having run out. */
graze_status gz_ledger_add(gz_ledger *ledger, json_t *result);
/* For the caller to release. Null if it cannot be read back. */
json_t *gz_ledger_result(const gz_ledger *ledger, size_t run);
/* Takes in what other ranks have done, and keeps them out until the ledger is closed. `complete` is
 * true for just one rank, which is to write the tables. */
graze_status gz_ledger_gather(gz_ledger *ledger, bool *complete);
/* The journal is removed if it is of no further use. */
void gz_ledger_close(gz_ledger *ledger, bool concluded);

/* As CSV, with its series. Warns of the first few failed runs. If every run was refused, that is an
 * error, and no table is written. */
graze_status gz_write_batch_table(const gz_ledger *ledger);
