/* The exporters that add to one file through the run: states at given times, and tracks. */
#include "base/words.h"
#include "output/export/exports.h"
#include "output/export/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static graze_status compress_stream(gz_export_stream *stream) {
    const int descriptor = fcntl(fileno(stream->output.stream), F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        gz_output_fail(&stream->output, errno);
    } else if (!(stream->compressed = gzdopen(descriptor, "wb"))) {
        gz_output_fail(&stream->output, ENOMEM);
        close(descriptor);
    }
    return gz_output_status(&stream->output);
}

/* Opens it on first use, and then sets `fresh`. */
static graze_status find_stream(gz_exports *exports, const gz_exporter *exporter, const char *name,
                                gz_export_stream **found, bool *fresh) {
    GZ_NEED(name);
    const size_t length = strlen(name);
    *found = gz_name_map_get(&exports->streams_by_name, NULL, name, length);
    *fresh = !*found;
    if (*found) {
        return GRAZE_OK;
    }
    gz_export_stream *stream = *found = GZ_NEW(&exports->lasting, gz_export_stream, 1);
    const char *key = gz_arena_text(&exports->lasting, name, length);
    GZ_NEED(stream && key && gz_array_push(&exports->streams, stream) &&
            gz_name_map_put(&exports->streams_by_name, NULL, key, length, stream));
    GZ_TRY(gz_open_export(exports, exporter, name, &stream->output));
    return gz_ends_with(name, ".gz") ? compress_stream(stream) : GRAZE_OK;
}

/* Of the exporter's times. As in SOFA, one that is a tenth of a step away counts. */
static double times_reached(const gz_exporter *exporter, double time, double dt) {
    time += 0.1 * dt;
    if (exporter->period < 0) {
        double count = 0;
        for (size_t i = 0; i < exporter->times.count; i++) {
            count += time > exporter->times.values[i];
        }
        return count;
    }
    const double start = exporter->times.count ? exporter->times.values[0] : 0;
    return gz_max(0, ceil((time - start) / gz_max(exporter->period, dt)));
}

static graze_status write_record(gz_exports *exports, const gz_exporter *exporter,
                                 gz_output *output) {
    static const char *const keys[] = {[GZ_POSITIONS] = "  X= ", "  X0= ", "  V= ", "  F= "};
    gz_output_text(output, "T= ");
    gz_output_real(output, exports->engine->world.time);
    gz_output_text(output, "\n");
    for (gz_quantity quantity = GZ_POSITIONS; quantity <= GZ_FORCES; quantity++) {
        if (exporter->holds[quantity]) {
            gz_column column;
            GZ_TRY(gz_state_column(exports->engine, exporter->state->product, quantity,
                                   &exports->scratch, &column));
            gz_output_text(output, keys[quantity]);
            gz_write_numbers(output, column.values, column.count * column.width);
            gz_output_text(output, "\n");
        }
    }
    return gz_output_status(output);
}

static graze_status write_compressed_record(gz_exports *exports, const gz_exporter *exporter,
                                            gz_export_stream *stream) {
    char *text = NULL;
    size_t size = 0;
    gz_output memory = {.report = stream->output.report, .stream = open_memstream(&text, &size)};
    GZ_NEED(memory.stream);
    const graze_status status = write_record(exports, exporter, &memory);
    if (fclose(memory.stream) != 0 || gzfwrite(text, 1, size, stream->compressed) != size) {
        gz_output_fail(&stream->output, errno);
    }
    free(text);
    GZ_TRY(status);
    return gz_output_status(&stream->output);
}

/* SOFA writes a state as a step begins, so never the last one. */
static graze_status export_state(gz_exports *exports, const gz_exporter *exporter, bool skip) {
    const gz_world *world = &exports->engine->world;
    gz_export_stream *stream;
    bool fresh;
    GZ_TRY(find_stream(exports, exporter, exporter->filename, &stream, &fresh));
    const double before =
        world->step ? times_reached(exporter, world->time - world->dt, world->dt) : 0;
    if (skip || times_reached(exporter, world->time, world->dt) <= before) {
        return GRAZE_OK;
    }
    return stream->compressed ? write_compressed_record(exports, exporter, stream)
                              : write_record(exports, exporter, &stream->output);
}

static void write_track_heading(gz_output *output, const char *what, graze_indices tracked) {
    gz_output_format(output,
                     "# Gnuplot File : %s of %zu particle(s) Monitored\n"
                     "# 1st Column : time, others : particle(s) number ",
                     what, tracked.count);
    for (size_t i = 0; i < tracked.count; i++) {
        gz_output_format(output, "%u ", tracked.values[i]);
    }
    gz_output_text(output, "\n");
}

static graze_status export_track(gz_exports *exports, const gz_exporter *exporter,
                                 gz_quantity quantity, bool skip) {
    static const char *const names[][2] = {[GZ_POSITIONS] = {"x", "positions"},
                                           [GZ_VELOCITIES] = {"v", "velocities"},
                                           [GZ_FORCES] = {"f", "forces"}};
    gz_export_stream *stream;
    bool fresh;
    const char *name =
        gz_arena_format(&exports->scratch, "%s_%s.txt", exporter->filename, names[quantity][0]);
    GZ_TRY(find_stream(exports, exporter, name, &stream, &fresh));
    gz_output *output = &stream->output;
    if (fresh) {
        write_track_heading(output, names[quantity][1], exporter->tracked);
    }
    if (skip) {
        return GRAZE_OK;
    }
    gz_column column;
    GZ_TRY(gz_state_column(exports->engine, exporter->state->product, quantity, &exports->scratch,
                           &column));
    gz_output_real(output, exports->engine->world.time);
    gz_output_text(output, "\t");
    for (size_t i = 0; i < exporter->tracked.count; i++) {
        const size_t point = exporter->tracked.values[i]; /* A remesh may have taken it away. */
        static const double gone[7] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN};
        gz_write_numbers(output, point < column.count ? column.values + point * column.width : gone,
                         column.width);
        gz_output_text(output, "\t");
    }
    gz_output_text(output, "\n");
    return gz_output_status(output);
}

graze_status gz_export_series(gz_exports *exports, const gz_exporter *exporter, bool last,
                              bool dry) {
    if (exporter->kind == GZ_EXPORT_STATE) {
        return export_state(exports, exporter, last || dry);
    }
    const bool skip = dry || exports->engine->world.step == exports->first_step;
    for (gz_quantity quantity = GZ_POSITIONS; quantity <= GZ_FORCES; quantity++) {
        GZ_TRY(exporter->holds[quantity] ? export_track(exports, exporter, quantity, skip)
                                         : GRAZE_OK);
    }
    return GRAZE_OK;
}

graze_status gz_close_streams(gz_exports *exports, graze_status status) {
    for (size_t i = 0; i < exports->streams.count; i++) {
        gz_export_stream *stream = exports->streams.items[i];
        if (stream->compressed && gzclose(stream->compressed) != Z_OK) {
            gz_output_fail(&stream->output, errno);
        }
        status = status == GRAZE_OK ? gz_output_flush(&stream->output) : status;
    }
    for (size_t i = 0; i < exports->streams.count; i++) {
        status = gz_output_close(&exports->streams.items[i]->output, status);
    }
    gz_array_free(&exports->streams);
    gz_name_map_free(&exports->streams_by_name);
    return status;
}
