/* Reading a batch's files at its start, so that every run finds them as they were then. */
#pragma once

#include "cli/batch/job.h"

/* Holds the scene, and the files that any varied value chooses. Shows the warnings of the first run
 * if `warns`. */
graze_status gz_survey_files(const gz_plan *plan, bool warns);
/* Holds the "files" of a result. `same` tells whether they are all as that run read them. */
graze_status gz_hold_files_of(const json_t *result, bool *same);
