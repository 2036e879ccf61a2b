/* What keeps an output from harming other files, and from leaving any behind. */
#pragma once

#include "base/report.h"

/* A file or folder with such a name is in use only while its writer holds a lock on it. */
#define GZ_PART_NAME ".graze-%d-%u.part"
#define GZ_STAGING_NAME ".graze-frames-XXXXXX"

/* Whether writing to one path would replace the other, whether or not they exist yet. */
bool gz_is_same_file(const char *first, const char *second);
/* Whether the series `pvd` would replace or remove `path` as one of its frames, or needs that name
 * for their folder. */
bool gz_is_in_series(const char *pvd, const char *path);
/* An error if writing `path` would replace a file that the program has read, or a library of it. */
graze_status gz_spare_inputs(gz_report *report, const char *path);

/* Marks a temporary file or folder as in use. False if another process has cleared it away. */
bool gz_lock_temporary(int descriptor);
/* Removes what killed runs have left in the folder of `path`. */
void gz_clear_leftovers(const char *path);
