/* A URDF file is loaded as a robot that holds itself, which takes a few steps. */
#include "fuzz/harness.h"
#include "scene/simulation.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STEPS = 2,
    MOST_STEPPED_LINKS = 50
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int file = memfd_create("robot", 0);
    fuzz_expect(file >= 0 && write(file, data, size) == (ssize_t)size);
    char scene[256];
    snprintf(
        scene, sizeof scene,
        "<Node><CollisionPipeline/><RigidSolver maxSubsteps='64'/><URDFModel filename='/proc/self/fd/%d' hold='1' fixedBase='%zu'/></Node>",
        file, size % 2);
    graze_simulation *simulation;
    const graze_status status =
        gz_simulation_load(fuzz_runtime()->context, SAMPLES "robots/fuzz.scn", scene, &simulation);
    fuzz_expect_explained(status);
    if (status == GRAZE_OK && graze_state_count(simulation) <= MOST_STEPPED_LINKS) {
        fuzz_expect_explained(graze_step(simulation, STEPS));
    }
    graze_simulation_free(simulation);
    close(file);
    return 0;
}
