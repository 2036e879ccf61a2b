/* Writing chosen steps of a simulation to a file, in one of several formats. */
#pragma once

#include "graph/engine.h"
#include "output/output.h"

typedef struct gz_recorder gz_recorder;

/* All but `frame` may be null. */
typedef struct gz_format {
    const char *heading, *ending; /* Texts that the file starts and ends with. */
    size_t state_size;
    bool every_step; /* It holds them all, whichever are sampled. */
    graze_status (*start)(gz_recorder *recorder);
    /* Adds the step at which the engine now stands. */
    graze_status (*frame)(gz_recorder *recorder);
    /* Sees a step that is not added. */
    graze_status (*pass)(gz_recorder *recorder);
    graze_status (*finish)(gz_recorder *recorder);
    /* Frees what the state holds, and keeps any further files only if `status` is GRAZE_OK.
     * Returns the first failure. */
    graze_status (*close)(gz_recorder *recorder, graze_status status);
} gz_format;

struct gz_recorder {
    const gz_format *format;
    const char *path;
    gz_engine *engine;
    gz_output output;
    const char *title;      /* The scene's name. */
    void *state;            /* The format's own, zeroed at first. */
    const char *stopped_by; /* "diverged" or "interrupted", if the run ended early. */
    uint64_t first_step;
    uint64_t frames; /* Written so far. */
    uint64_t steps;  /* That the run is to take. */
    /* Unless steps are chosen, it holds about so many; 0 for only the last. The format sets it. */
    uint64_t usual_frames;
};

extern const gz_format gz_states_format, gz_contacts_format, gz_forces_format;
extern const gz_format gz_joints_format, gz_events_format;
extern const gz_format gz_stresses_format, gz_reactions_format;
extern const gz_format gz_trace_format, gz_player_format, gz_vtk_format;

/* Takes a recorder with its format and path set, for a run of so many more steps. Close it even if
 * this fails. */
graze_status gz_recorder_open(gz_recorder *recorder, gz_engine *engine, const char *title,
                              uint64_t steps);
graze_status gz_recorder_frame(gz_recorder *recorder);
/* Completes the file, still under its temporary name. */
graze_status gz_recorder_finish(gz_recorder *recorder);
/* As gz_output_close. */
graze_status gz_recorder_close(gz_recorder *recorder, graze_status status);

/* The world has no boxes until this run has taken a step. */
static inline bool gz_recorder_has_boxes(const gz_recorder *recorder) {
    const gz_engine *engine = recorder->engine;
    return engine->pipeline && engine->world.boxes && engine->world.step > recorder->first_step;
}

/* The least stride that takes no more than `most` of `count` items. */
static inline uint64_t gz_stride_for(uint64_t count, uint64_t most) {
    return count <= most ? 1 : (count - 1) / most + 1;
}
