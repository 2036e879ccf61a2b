/* A ParaView series: NAME.pvd lists a grid for each frame, kept in the folder NAME_frames. */
#include "base/inputs.h"
#include "output/recorder.h"
#include "output/vtk/grid.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FRAME_NAME "/%06" PRIu64 ".vtu"

enum {
    NEW_FOLDER_MODE = 0777,
    USUAL_FRAMES = 200
};

typedef struct series {
    gz_vtk_grid grid;
    char folder[PATH_MAX];
    char staging[PATH_MAX]; /* Holds the frames until the series is complete. Empty if not made. */
    int lock;               /* Open on the staging folder, if that is made. */
} series;

static const char *frame_path(char path[PATH_MAX], const char *folder, uint64_t frame) {
    snprintf(path, PATH_MAX, "%s" FRAME_NAME, folder, frame);
    return path;
}

static graze_status spare_inputs(gz_recorder *recorder) {
    const gz_input *input;
    for (size_t i = 0; (input = gz_input_at(i)); i++) {
        if (gz_is_in_series(recorder->path, input->path)) {
            return gz_error(recorder->output.report, ((gz_place){recorder->path, 0}),
                            "its frames would overwrite the input \"%s\"", input->path);
        }
    }
    return GRAZE_OK;
}

static void make_staging(series *self, gz_output *output) {
    for (;;) {
        snprintf(self->staging, sizeof self->staging, "%.*s" GZ_STAGING_NAME,
                 (int)gz_folder_length(output->path), output->path);
        if (!mkdtemp(self->staging)) {
            gz_output_fail(output, errno);
            self->staging[0] = '\0';
            return;
        }
        self->lock = open(self->staging, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (self->lock < 0 ? errno != ENOENT : gz_lock_temporary(self->lock)) {
            return;
        }
        if (self->lock >= 0) {
            close(self->lock);
        }
    }
}

static graze_status start_series(gz_recorder *recorder) {
    series *self = recorder->state;
    gz_output *output = &recorder->output;
    const int stem = (int)(strrchr(output->path, '.') - output->path);
    snprintf(self->folder, sizeof self->folder, "%.*s_frames", stem, output->path);
    if (gz_is_file(self->folder)) {
        return gz_error(output->report, ((gz_place){self->folder, 0}),
                        "the frames need a folder of this name, and it is a file");
    }
    GZ_TRY(spare_inputs(recorder));
    make_staging(self, output);
    recorder->usual_frames = USUAL_FRAMES;
    return gz_record_reactions(recorder->engine);
}

/* A failure is reported as one of the series, the file that the user named. */
static void write_grid(gz_recorder *recorder) {
    series *self = recorder->state;
    char path[PATH_MAX];
    gz_output file;
    gz_report silent = {0};
    if (gz_output_open(&file, &silent, frame_path(path, self->staging, recorder->frames)) ==
        GRAZE_OK) {
        gz_vtk_grid_write(&self->grid, &file);
    }
    const graze_status status = gz_output_flush(&file);
    const int error = file.path ? file.error : ENOMEM;
    if (gz_output_close(&file, status) != GRAZE_OK || error) {
        gz_output_fail(&recorder->output, error);
    }
}

static graze_status add_frame(gz_recorder *recorder) {
    series *self = recorder->state;
    gz_output *output = &recorder->output;
    GZ_TRY(gz_vtk_grid_fill(&self->grid, recorder->engine));
    write_grid(recorder);
    gz_output_text(output, "<DataSet timestep=\"");
    gz_output_real(output, recorder->engine->world.time);
    gz_output_text(output, "\" file=\"");
    gz_output_xml(output, self->folder + gz_folder_length(self->folder));
    gz_output_format(output, FRAME_NAME "\"/>\n", recorder->frames);
    return GRAZE_OK;
}

static graze_status move_frames(gz_recorder *recorder) {
    const series *self = recorder->state;
    char from[PATH_MAX], to[PATH_MAX];
    bool moved = mkdir(self->folder, NEW_FOLDER_MODE) == 0 || errno == EEXIST;
    for (uint64_t i = 0; i < recorder->frames && moved; i++) {
        moved = rename(frame_path(from, self->staging, i), frame_path(to, self->folder, i)) == 0;
    }
    if (!moved) {
        gz_output_fail(&recorder->output, errno);
    }
    return gz_output_status(&recorder->output);
}

/* From `first`, up to the first one that is missing. */
static void remove_frames(const char *folder, uint64_t first) {
    char path[PATH_MAX];
    while (unlink(frame_path(path, folder, first)) == 0) {
        first++;
    }
}

static graze_status close_series(gz_recorder *recorder, graze_status status) {
    series *self = recorder->state;
    gz_vtk_grid_free(&self->grid);
    status = status == GRAZE_OK ? move_frames(recorder) : status;
    if (status == GRAZE_OK) {
        remove_frames(self->folder, recorder->frames); /* Of an earlier, longer series. */
    }
    if (self->staging[0]) {
        remove_frames(self->staging, 0);
        rmdir(self->staging);
        close(self->lock);
    }
    return status;
}

const gz_format gz_vtk_format = {
    .heading =
        "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n",
    .ending = "</Collection>\n</VTKFile>\n",
    .state_size = sizeof(series),
    .start = start_series,
    .frame = add_frame,
    .finish = spare_inputs,
    .close = close_series};
