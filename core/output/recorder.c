/* The life of a recorder, whatever its format. */
#include "output/recorder.h"

graze_status gz_recorder_open(gz_recorder *recorder, const char *path) {
    recorder->first_step = recorder->engine->world.step;
    GZ_TRY(gz_output_open(&recorder->output, &recorder->engine->runtime.report, path));
    GZ_NEED(recorder->state = gz_alloc(1, recorder->format->state_size));
    GZ_TRY(recorder->format->start(recorder));
    return gz_output_status(&recorder->output);
}

graze_status gz_recorder_frame(gz_recorder *recorder) {
    GZ_TRY(recorder->format->frame(recorder));
    recorder->frames++;
    return gz_output_status(&recorder->output);
}

graze_status gz_recorder_finish(gz_recorder *recorder) {
    if (recorder->format->finish) {
        GZ_TRY(recorder->format->finish(recorder));
    }
    return gz_output_flush(&recorder->output);
}

graze_status gz_recorder_close(gz_recorder *recorder, graze_status status) {
    if (recorder->state && recorder->format->close) {
        status = recorder->format->close(recorder, status);
    }
    gz_free(recorder->state);
    recorder->state = NULL;
    return gz_output_close(&recorder->output, status);
}
