/* The mesh files of SOFA's exporters. */
#pragma once

#include "output/export/values.h"
#include "output/output.h"

typedef struct gz_mesh_file {
    gz_mesh_format format; /* One may need several files. */
    const char *extension;
    void (*write)(gz_output *output, const gz_exported_mesh *gathered);
} gz_mesh_file;

/* Ends with an empty row. */
extern const gz_mesh_file gz_mesh_files[];

/* With a space between two. */
void gz_write_numbers(gz_output *output, const double *values, size_t count);
