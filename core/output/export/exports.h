/* Writing the files that a scene's exporters ask for, below one folder. */
#pragma once

#include "graph/engine.h"
#include "graph/exporter.h"
#include "output/output.h"

/* A file that grows through the run. */
typedef struct gz_export_stream {
    gz_output output;
    struct gzFile_s *compressed; /* Null unless the name ends in .gz. */
} gz_export_stream;

/* The caller sets the first two. With a null folder the calls do nothing. */
typedef struct gz_exports {
    const char *folder;
    GZ_ARRAY(const char *) spared; /* The run's other outputs. */

    gz_engine *engine;
    GZ_ARRAY(const gz_exporter *) exporters; /* As of `epoch`. */
    GZ_ARRAY(gz_export_stream *) streams;
    gz_name_map streams_by_name;
    gz_arena lasting, scratch;
    uint64_t epoch, first_step;
    size_t files; /* Begun so far. */
} gz_exports;

/* Refuses all that it can foresee. The scene was loaded with the context's `exports`. */
graze_status gz_exports_open(gz_exports *exports, gz_engine *engine);
/* Before each step, and with `last` after the last. A mesh file is complete at once. */
graze_status gz_exports_write(gz_exports *exports, bool last);
/* Keeps the streams only if `status` is GRAZE_OK. Returns the first failure. */
graze_status gz_exports_close(gz_exports *exports, graze_status status);

/* Opens the file that the exporter calls `name`. End with gz_output_close, even if this fails. */
graze_status gz_open_export(gz_exports *exports, const gz_exporter *exporter, const char *name,
                            gz_output *output);
/* For exporters of the last two kinds. With `dry` it only opens the streams. */
graze_status gz_export_series(gz_exports *exports, const gz_exporter *exporter, bool last,
                              bool dry);
graze_status gz_close_streams(gz_exports *exports, graze_status status);
