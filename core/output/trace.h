/* Box traces: the boxes that a broad phase saw, frame by frame. docs/formats.md has the
 * format. A trace keeps neither ids nor flags: a box's id is its place in its frame. */
#pragma once

#include "base/array.h"
#include "base/report.h"

#include <stdio.h>

/* These are false, with errno set, if the file takes no more. The header comes first. A writer
 * that learns the number of frames later seeks to the start and writes the header again. */
bool gz_trace_write_header(FILE *file, uint32_t frames);
bool gz_trace_write_frame(FILE *file, const graze_box *boxes, size_t count);

typedef struct gz_trace_reader {
    FILE *file;
    gz_report *report;
    const char *name;
    uint64_t offset;
    uint32_t frames, frames_read;
    GZ_ARRAY(graze_box) boxes; /* Of the frame last read. */
} gz_trace_reader;

/* Reads the header. `name` stands for the file in messages. It takes the file, which may be the
 * null of a failed fopen. Close the reader even if this fails. */
graze_status gz_trace_open(gz_trace_reader *reader, gz_report *report, FILE *file,
                           const char *name);
/* While `frames_read` is below `frames`. Memory grows with the bytes that are really there, not
 * with the counts that they claim. An infinite bound becomes the largest float. */
graze_status gz_trace_read_frame(gz_trace_reader *reader);
void gz_trace_close(gz_trace_reader *reader);

/* The format's checksum of a frame's pairs, which have the lower id first. */
uint64_t gz_pairs_checksum(const graze_pair *pairs, size_t count);
