/* The life of a recorder, whatever its format. */
#include "output/recorder.h"

graze_status gz_recorder_open(gz_recorder *recorder, gz_engine *engine, const char *title,
                              uint64_t steps) {
    const gz_format *format = recorder->format;
    recorder->engine = engine;
    recorder->title = title;
    recorder->steps = steps;
    recorder->first_step = engine->world.step;
    gz_clear_leftovers(recorder->path);
    GZ_TRY(gz_output_open(&recorder->output, &engine->runtime.report, recorder->path));
    GZ_NEED(recorder->state = gz_alloc(1, format->state_size));
    gz_output_text(&recorder->output, format->heading);
    GZ_TRY(format->start ? format->start(recorder) : GRAZE_OK);
    return gz_output_status(&recorder->output);
}

graze_status gz_recorder_frame(gz_recorder *recorder) {
    GZ_TRY(recorder->format->frame(recorder));
    recorder->frames++;
    return gz_output_status(&recorder->output);
}

graze_status gz_recorder_finish(gz_recorder *recorder) {
    /* A Spawn may have read it since it was opened. */
    GZ_TRY(gz_spare_inputs(recorder->output.report, recorder->path));
    GZ_TRY(recorder->format->finish ? recorder->format->finish(recorder) : GRAZE_OK);
    gz_output_text(&recorder->output, recorder->format->ending);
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
