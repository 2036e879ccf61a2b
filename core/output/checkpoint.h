/* Saving a simulation between steps, to go on later with the same bits. docs/formats.md has the
 * format. */
#pragma once

#include "base/file.h"
#include "scene/simulation.h"

/* Release the bytes with gz_free. */
graze_status gz_checkpoint_make(graze_simulation *simulation, gz_bytes *bytes);
/* Replaces the file only once the new one is on the disk. */
graze_status gz_checkpoint_save(graze_simulation *simulation, const char *path);
/* As graze_restore. `name` stands for the file in messages, and may be null. */
graze_status gz_checkpoint_restore(graze_simulation *simulation, const char *name,
                                   const void *bytes, size_t size);
/* The same from a file. */
graze_status gz_checkpoint_resume(graze_simulation *simulation, const char *path);
/* Recomputes the checksum in the last 8 of `size` bytes, so that a test can edit the rest. */
void gz_checkpoint_seal(void *bytes, size_t size);
