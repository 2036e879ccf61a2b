/* The fields of a CSV file (RFC 4180). */
#pragma once

#include "output/output.h"

/* Quoted where needed. A text that a spreadsheet would take for a formula gains an apostrophe. */
void gz_csv_text(gz_output *output, const char *text);
/* Each after a comma. Null `values` leaves the fields empty. */
void gz_csv_reals(gz_output *output, const double *values, size_t count);
