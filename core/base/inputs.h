/* The files that this process has read. Only a program turns this on, from its one thread, so that
 * its outputs can spare them, or so that later reads give the same bytes. */
#pragma once

#include "base/file.h"

typedef struct gz_input {
    const char *path; /* As it was asked for. */
    uint64_t hash;    /* Of its content, once gz_hold_inputs has been called. */
    gz_bytes held;    /* Null data if it is read anew each time. */
    uint64_t read_at; /* The value of gz_input_reads when it was last read. */
} gz_input;

void gz_start_noting_inputs(void);
/* From now on a file reads as it did the first time, and one that has changed since this call but
 * was not read before is refused. */
void gz_hold_inputs(void);
void gz_stop_noting_inputs(void);

/* In the order of their first reading. Null past the last. */
const gz_input *gz_input_at(size_t index);
const gz_input *gz_find_input(const char *path);
/* How many reads there have been. */
uint64_t gz_input_reads(void);
/* For a file that is meant to be replaced. */
void gz_forget_input(const char *path);

/* For gz_read_file. */
graze_status gz_note_input(const char *path, gz_bytes bytes);
/* Null unless the file is held. Counts as a read. */
const gz_bytes *gz_reread_input(const char *path);
struct timespec;
bool gz_is_changed_since_held(const struct timespec *changed);
