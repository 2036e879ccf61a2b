/* graze.h: checkpoints in memory. */
#include "output/checkpoint.h"
#include "api/null.h"
#include "collision/gaps.h"

graze_status graze_save(graze_simulation *simulation, void **checkpoint, size_t *size) {
    GZ_REQUIRE_HANDLE(simulation);
    gz_report *report = &simulation->engine.runtime.report;
    if (!checkpoint || !size) {
        return gz_error(report, GZ_NOWHERE,
                        "graze_save needs a place for the checkpoint and for its size");
    }
    gz_bytes bytes = {0};
    const graze_status listed = gz_gaps_catch_up(gz_gaps_of(simulation->pass), &simulation->engine);
    const graze_status status = listed ? listed : gz_checkpoint_make(simulation, &bytes);
    *checkpoint = bytes.data;
    *size = bytes.size;
    return gz_conclude(report, GZ_NOWHERE, status);
}

graze_status graze_restore(graze_simulation *simulation, const void *checkpoint, size_t size) {
    GZ_REQUIRE_HANDLE(simulation);
    const graze_status status =
        gz_checkpoint_restore(simulation, NULL, checkpoint, checkpoint ? size : 0);
    return gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE, status);
}

void graze_checkpoint_free(void *checkpoint) {
    gz_free(checkpoint);
}
