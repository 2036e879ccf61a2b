/* What `graze run` prints: frames and a summary as JSON, or a summary for people. */
#pragma once

#include "output/json.h"
#include "scene/simulation.h"

/* How a run ended: "ok", "refused", "diverged" or "failed". */
const char *gz_status_word(graze_status status);
/* An item of the open array of frames. */
graze_status gz_json_frame(gz_json *json, const gz_world *world);
void gz_json_summary(gz_json *json, const graze_simulation *simulation);
/* `steps` were taken by this run, which may have been resumed. */
void gz_print_summary(gz_output *output, const char *scene, const graze_simulation *simulation,
                      uint64_t steps);
