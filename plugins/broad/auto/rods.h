/* Columns for long, thin boxes that lie along different axes, which no one grid or tree suits. */
#pragma once

#include "auto/columns.h"

/* As sweep_columns, but it plans for itself. */
graze_status sweep_rods(const intake *in, double most_cycles, bool *gave_up);
