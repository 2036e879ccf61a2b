/* Checkpoints, with the checksum made right so that the rest is read. The first byte, which
 * scripts/fuzz puts before each seed, picks the scene. */
#include "fuzz/harness.h"
#include "output/checkpoint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const scenes[] = {SAMPLES "scenes/bodies.scn", SAMPLES "scenes/cloth.scn",
                                         SAMPLES "scenes/friction.scn",
                                         SAMPLES "scenes/penalty.scn"};
    if (size < 9) {
        return 0;
    }
    graze_simulation *simulation;
    fuzz_expect(gz_simulation_load(fuzz_runtime()->context, scenes[data[0] % GZ_COUNT(scenes)],
                                   NULL, &simulation) == GRAZE_OK);
    char *bytes = fuzz_text(data + 1, size - 1);
    gz_checkpoint_seal(bytes, size - 1);
    fuzz_ration(2000);
    graze_status status = gz_checkpoint_restore(simulation, "fuzz", bytes, size - 1);
    status = status == GRAZE_OK ? graze_step(simulation, 1) : status;
    gz_set_allocation_gate(NULL);
    fuzz_expect_explained(status);
    graze_simulation_free(simulation);
    return 0;
}
