/* A fragment is added to a running scene. If it is refused, the run must go on as without it. */
#include "fuzz/harness.h"
#include "scene/simulation.h"

static const char scene[] =
    "<Node><CollisionPipeline/><PlaneCollisionModel/>"
    "<Node name='crate'><RigidBody position='0 1 0'/><OBBCollisionModel/></Node></Node>";

static graze_simulation *start(void) {
    graze_simulation *simulation;
    const graze_context *context = fuzz_runtime()->context;
    fuzz_expect(gz_simulation_load(context, SAMPLES "scenes/fuzz.scn", scene, &simulation) ==
                    GRAZE_OK &&
                graze_step(simulation, 1) == GRAZE_OK);
    return simulation;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    graze_simulation *simulation = start();
    fuzz_ration(5000);
    const graze_status status = graze_add(simulation, "/", fuzz_text(data, size));
    fuzz_expect_explained(status);
    if (status == GRAZE_OK && simulation->engine.world.velocity_count < 600) {
        fuzz_expect_explained(graze_step(simulation, 2));
        fuzz_expect_explained(graze_remove(simulation, "/ball"));
        fuzz_expect_explained(graze_step(simulation, 1));
    }
    gz_set_allocation_gate(NULL);
    if (status != GRAZE_OK) {
        graze_simulation *twin = start();
        fuzz_expect(graze_step(simulation, 2) == GRAZE_OK && graze_step(twin, 2) == GRAZE_OK &&
                    graze_hash(simulation) == graze_hash(twin));
        graze_simulation_free(twin);
    }
    graze_simulation_free(simulation);
    return 0;
}
