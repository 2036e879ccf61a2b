/* A whole scene: expansion, links, every component's attributes, and two steps. */
#include "fuzz/harness.h"
#include "scene/simulation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    graze_simulation *simulation;
    const graze_context *context = fuzz_runtime()->context;
    fuzz_ration(20000);
    graze_status status =
        gz_simulation_load(context, SAMPLES "scenes/fuzz.scn", fuzz_text(data, size), &simulation);
    if (status == GRAZE_OK && simulation->engine.world.velocity_count < 600) {
        status = graze_step(simulation, 2);
    }
    fuzz_expect_explained(status);
    graze_simulation_free(simulation);
    gz_set_allocation_gate(NULL);
    return 0;
}
