/* Saving a simulation between steps, to go on later with the same bits. docs/outputs.md has the
 * format. */
#pragma once

#include "scene/simulation.h"

/* Replaces the file only once the new one is on the disk. */
graze_status gz_checkpoint_save(graze_simulation *simulation, const char *path);
/* Into a simulation that was just loaded. After a failure it can only be freed. */
graze_status gz_checkpoint_resume(graze_simulation *simulation, const char *path);
/* The same from memory; `name` stands for the file in messages. */
graze_status gz_checkpoint_restore(graze_simulation *simulation, const char *name,
                                   const void *bytes, size_t size);
/* Recomputes the checksum in the last 8 of `size` bytes, so that a test can edit the rest. */
void gz_checkpoint_seal(void *bytes, size_t size);
