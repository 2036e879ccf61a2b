/* The CSV table of a finished batch. */
#pragma once

#include "cli/batch/ledger.h"

/* Warns of the first few failed runs. If every run was refused, that is an error, and no table is
 * written. */
graze_status gz_write_batch_table(const gz_ledger *ledger);
