/* Recording the boxes that the broad phase saw, as a box trace. */
#include "output/measures.h"
#include "output/recorder.h"
#include "output/trace.h"

#include <errno.h>

typedef struct tracer {
    GZ_ARRAY(graze_box) boxes;
    uint32_t frames;
} tracer;

/* It holds the number of frames, so it is written again at the end. */
static graze_status write_header(gz_recorder *recorder) {
    const tracer *self = recorder->state;
    FILE *stream = recorder->output.stream;
    const bool rewound = fseek(stream, 0, SEEK_SET) == 0;
    if (!rewound && errno == ESPIPE) {
        return gz_error(recorder->output.report, ((gz_place){recorder->output.path, 0}),
                        "a trace cannot go to a pipe or a terminal" GZ_HINT "name a file");
    }
    if (!rewound || !gz_trace_write_header(stream, self->frames)) {
        gz_output_fail(&recorder->output, errno);
    }
    return GRAZE_OK;
}

static graze_status start_trace(gz_recorder *recorder) {
    if (!recorder->engine->pipeline) {
        return gz_error(recorder->output.report, recorder->engine->root->place,
                        "the scene has no CollisionPipeline, so there are no boxes to trace");
    }
    recorder->usual_frames = UINT64_MAX;
    return write_header(recorder);
}

static graze_status write_boxes(gz_recorder *recorder) {
    tracer *self = recorder->state;
    const gz_world *world = &recorder->engine->world;
    if (!gz_recorder_has_boxes(recorder)) {
        return GRAZE_OK;
    }
    self->boxes.count = 0;
    for (uint32_t i = 0; i < world->models.count; i++) {
        if (gz_is_bounded(&world->boxes[i])) {
            GZ_NEED(gz_array_push(&self->boxes, world->boxes[i]));
        }
    }
    if (!gz_trace_write_frame(recorder->output.stream, self->boxes.items, self->boxes.count)) {
        gz_output_fail(&recorder->output, errno);
    }
    self->frames++;
    return GRAZE_OK;
}

static graze_status close_trace(gz_recorder *recorder, graze_status status) {
    tracer *self = recorder->state;
    gz_array_free(&self->boxes);
    return status;
}

const gz_format gz_trace_format = {.state_size = sizeof(tracer),
                                   .start = start_trace,
                                   .frame = write_boxes,
                                   .finish = write_header,
                                   .close = close_trace};
